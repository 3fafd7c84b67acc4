"""`scan`, and `@idiom` wherever a pattern goes."""

import json
import os
import subprocess
import sys
from collections import Counter

import pytest
from formulas import saved
from support import EXAMPLES, onnx_text, run, run_process

import logicmatch
from logicmatch.facts import operations

BERT, LLAMA = EXAMPLES / "bert.onnx", EXAMPLES / "llama.relax"
UNKNOWN = """func.func @main(%x: f32) -> f32 {
  %0 = "toy.logistic"(%x) : (f32) -> f32
  %1 = "toy.times"(%x, %0) : (f32, f32) -> f32
  return %1 : f32
}"""
KERNELS = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @first(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.custom_call @second(%0) : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}"""
OWN = '''def pre_norm():
    """A norm that a projection reads."""
    y = ml.linear(ml.rms_norm(x), w)
'''


def rows(table):
    """Each idiom's mark, and its counts fused and spelled out."""
    lines = (
        line for line in table.splitlines()[2:] if "in no idiom" not in line and "the shares" not in line
    )
    return {(words := line[2:].split())[0]: (line[0], *words[1:3]) for line in lines}


def test_the_table_marks_what_is_spelled_out(tmp_path):
    dump = saved("a = Gelu(x); b = Softmax(a); y = b * (Erf(b / 1.4142) + 1) * 0.5", tmp_path / "m.onnx")
    status, out, err = run("scan", dump)
    assert (status, err) == (0, "")
    assert rows(out) == {"softmax": (" ", "1", "-"), "gelu": ("*", "1", "1")}
    assert out.splitlines()[0].endswith("3 instances, 1 spelled out")
    assert out.endswith("  y\n")


def test_a_place_has_its_source_scope():
    assert "(m.encoder.stages.0.layers.1)" in run("scan", EXAMPLES / "resnet.onnx").out


def test_instances_show_the_dumps_own_ops_and_the_parts():
    out = run("scan", LLAMA, "--only", "attention", "--instances").out
    assert "attention in forward, spelled out" in out
    assert "relax.nn.softmax(astype)" in out
    assert "q=add  k=permute_dims6  v=concat3" in out


def test_json_has_a_matchs_keys_and_its_own():
    scanned = [json.loads(line) for line in run("scan", LLAMA, "--json", "--only", "rope").out.splitlines()]
    queried = [json.loads(line) for line in run("query", "@rope", LLAMA, "--json").out.splitlines()]
    for record in scanned:
        del record["product_flops"], record["flops"], record["bytes"]
    own = {"idiom": "rope", "fused": False, "exact": True, "kernels": []}
    assert scanned == [match | own for match in queried]
    assert len(scanned) == 2


@pytest.mark.parametrize("only", [("--only", "gelu", "--only", "@qkv"), ("--only", "gelu, qkv")])
def test_only_these(only):
    assert list(rows(run("scan", BERT, *only).out)) == ["gelu", "qkv"]


def test_a_catalogue_adds_patterns_that_call_idioms(tmp_path):
    (tmp_path / "own.lm").write_text(OWN)
    for path in (tmp_path, tmp_path / "own.lm"):
        assert rows(run("scan", LLAMA, "--catalogue", path).out)["pre_norm"] == ("*", "-", "5")
    assert list(rows(run("scan", LLAMA, "--catalogue", tmp_path, "--only", "pre_norm").out)) == ["pre_norm"]
    assert "pre_norm" in run("scan", "--list", "--catalogue", tmp_path).out
    assert run("query", tmp_path / "own.lm", LLAMA, "-c").out == "5\n"


def test_a_catalogues_pattern_replaces_the_idiom_of_its_name(tmp_path):
    (tmp_path / "own.lm").write_text("def rope():\n    y = relax.nn.silu(x)\n")
    assert rows(run("scan", LLAMA, "--catalogue", tmp_path).out)["rope"] == (" ", "1", "-")


def test_the_list_names_every_idiom_operation_and_vocabulary():
    status, out, _ = run("scan", "--list")
    assert status == 0
    assert not [name for name in operations.table().operands if f"ml.{name}(" not in out]
    assert "stablehlo.lp" in out


def test_jobs_print_the_same_in_the_same_order():
    alone = run("scan", BERT, LLAMA, "--json")
    assert run_process("scan", BERT, LLAMA, "--json", "--jobs", 2) == alone
    assert Counter(json.loads(line)["file"] for line in alone.out.splitlines()) == {
        str(BERT): 29,
        str(LLAMA): 20,
    }


def test_none_found_exits_1():
    status, out, _ = run("scan", "-", stdin=onnx_text("x", "y", "y = Relu(x)"))
    assert status == 1
    assert "no idiom found" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("scan",), "Name at least one dump"),
        (("scan", "absent.onnx"), "absent.onnx: No such file"),
        (("scan", BERT, "--only", "atention"), "Did you mean `attention`?"),
        (("scan", BERT, "--catalogue", EXAMPLES), "holds no .lm file"),
        (("query", "@atention", BERT), "Did you mean `attention`?"),
        (("query", "ml.exp(a, b)", BERT), "Write ml.exp(x)."),
    ],
)
def test_bad_input_exits_2(words, message):
    status, _, err = run(*words)
    assert status == 2
    assert message in err


def test_a_bad_dump_does_not_stop_the_others():
    status, out, _ = run("scan", "absent.onnx", LLAMA)
    assert status == 2
    assert "attention" in rows(out)


@pytest.mark.parametrize(("text", "cause"), [(UNKNOWN, "no vocabulary"), (KERNELS, "opaque kernels")])
def test_a_dump_that_cannot_be_told_says_so(text, cause):
    status, out, err = run("scan", "-", stdin=text)
    assert (status, out) == (2, "")
    assert cause in err
    assert cause in run("query", "@silu", "-", stdin=text).err
    with pytest.raises(logicmatch.DumpError, match=cause):
        logicmatch.scan(logicmatch.load(text))


def test_what_is_found_among_kernels_comes_with_a_warning():
    silu = "%2 = stablehlo.logistic %1 : tensor<4xf32>\n%3 = stablehlo.multiply %1, %2 : tensor<4xf32>\nreturn %3"
    status, out, err = run("scan", "-", stdin=KERNELS.replace("return %1", silu))
    assert (status, list(rows(out))) == (0, ["silu"])
    assert "there may be more" in err


def test_a_terminal_gets_a_progress_bar():
    reader, writer = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "logicmatch", "scan", BERT, LLAMA]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=writer, text=True, timeout=120)
    shown = os.read(reader, 1 << 16)
    os.close(reader)
    os.close(writer)
    assert b"2/2" in shown
    assert run("scan", BERT, LLAMA) == (0, done.stdout, "")


def test_query_at_a_part():
    assert run("query", "@rope", LLAMA, "-c", "--at", "y=add1").out == "1\n"


def test_explain_names_the_op_that_spoils_an_idiom(tmp_path):
    dump = saved("s = q @ k; p = Relu(s); y = p @ v", tmp_path / "m.onnx")
    status, out, _ = run("explain", "@attention", dump, "--at", "y=y")
    assert status == 1
    assert "Relu(s)" in out
    assert "ml.softmax" in out
    assert run("explain", "@attention", LLAMA, "--at", "y=matmul4").status == 0


def test_a_picture_draws_the_dumps_own_ops(tmp_path):
    run("query", "@attention", LLAMA, "--picture", tmp_path / "a.dot")
    picture = (tmp_path / "a.dot").read_text()
    assert "relax.nn.softmax" in picture
    assert "ml." not in picture


@pytest.mark.parametrize(("count", "status"), [(2, 0), (3, 1)])
def test_a_suite_counts_an_idiom(count, status, tmp_path):
    check = f"[[check]]\nname = 'layers'\npattern = '@attention'\ndumps = ['{BERT}']\ncount = {count}\n"
    (tmp_path / "suite.toml").write_text(check)
    assert run("verify", tmp_path / "suite.toml").status == status


def test_partition_lifts_each_instance_whole(tmp_path):
    lifted = tmp_path / "lifted.onnx"
    assert run("partition", "@attention", BERT, "-o", lifted).status == 0
    bodies = [[op.kind for op in function.body.ops] for function in logicmatch.load(lifted).functions[1:]]
    assert bodies
    assert all(body == ["MatMul", "Mul", "Add", "Softmax", "MatMul"] for body in bodies)
    assert rows(run("scan", lifted).out) == rows(run("scan", BERT).out)


def test_a_catalogues_patterns_get_a_querys_warnings(tmp_path):
    (tmp_path / "own.lm").write_text('def wide():\n    y = MatMul(a, b)\n    assert dtype(y) == "float32"\n')
    assert "`wide`: 16 places are undecided" in run("scan", BERT, "--catalogue", tmp_path / "own.lm").err
    (tmp_path / "own.lm").write_text("def typo():\n    Sofmax(x)\n")
    status, _, err = run("scan", BERT, "--catalogue", tmp_path / "own.lm")
    assert (status, "Did you mean `Softmax`?" in err) == (2, True)


def test_each_instance_has_its_own_match():
    found = logicmatch.scan(logicmatch.load(EXAMPLES / "control_flow.onnxtxt"), only="linear")
    assert len(found) > 2 and all(one.op.results[0] is one.bindings["y"] for one in found)


def test_an_op_that_lacks_its_operand_is_no_instance():
    assert logicmatch.scan(logicmatch.load(onnx_text("x", "y", "s = Softmax()", "y = Add(s, x)"))) == []
