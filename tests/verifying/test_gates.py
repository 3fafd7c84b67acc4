"""A check passes only on what the dump says."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import onnx_text, run

from logicmatch import DumpError, load
from logicmatch.testing import assert_count, assert_matches, assert_no_match

UNTYPED = onnx_text("x, w", "y", "a = Relu(x)", "y = MatMul(a, w)")
FLOAT = 'MatMul(a, b); assert dtype(a) == "float32"'
NOT_HALF = 'MatMul(a, b); assert not dtype(a) == "float16"'
LOG = "".join(
    f"// -----// IR Dump After {title} (p) //----- //\nmodule {{\n  func.func @main(%a: f32) -> f32 {{\n"
    f"    %0 = math.{op} %a : f32\n    return %0 : f32\n  }}\n}}\n\n"
    for title, op in (("Expand", "exp"), ("Fuse", "tanh"))
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.onnxtxt").write_text(UNTYPED)
    Path("passes.log").write_text(LOG)


def verify(pattern, *keys, dumps="m.onnxtxt", words=()):
    lines = [f"pattern = '{pattern}'" * bool(pattern), f"dumps = ['{dumps}']" * bool(dumps), *keys]
    Path("suite.toml").write_text("\n".join(["[[check]]", *lines]))
    return run("verify", "suite.toml", *words)


@pytest.mark.parametrize(
    ("pattern", "keys", "status"),
    [
        (FLOAT, ["count = 0"], 2),
        (FLOAT, ["count = 0", "infer = true"], 1),
        (FLOAT, ["count = 0", 'undecided = "no match"'], 0),
        (FLOAT, ["max = 1"], 0),
        (FLOAT, ["min = 1"], 1),
        (FLOAT, ["bindings = []"], 2),
        (FLOAT, ["same_count_as = 'Neg(x)'"], 2),
        ("Neg(x)", [f"same_count_as = '{FLOAT}'"], 2),
        (NOT_HALF, ["min = 1"], 1),
        (NOT_HALF, ["max = 1"], 0),
        ("MatMul(a, b)", ["prove = ['not dtype(a) == \"float16\"']"], 1),
        ("MatMul(a, b)", ["prove = ['not dtype(b) == \"float16\"']"], 0),
        ('MatMul(a, b); assert dtype(a) == "float32" and dtype(b) == "int8"', ["count = 0"], 0),
        ('MatMul(a, b); assert dtype(b) == "float"', ["count = 0"], 2),
        ('MatMul(a, b); assert dtype(b) == "float16"', ["count = 0"], 0),
    ],
)
def test_a_pass_that_might_be_false_is_an_error(pattern, keys, status):
    assert verify(pattern, *keys).status == status


def test_every_report_says_undecided():
    done = verify(FLOAT, "count = 0", words=["--json", "--junit", "report.xml"])
    record = json.loads(done.out.splitlines()[0])
    assert (record["status"], "undecided" in record["error"], "infer" in done.err) == ("error", True, True)
    assert "undecided" in ElementTree.parse("report.xml").find(".//error").get("message")


def test_query_warns_and_keeps_its_status():
    done = run("query", FLOAT, "m.onnxtxt")
    assert (done.status, "1 place is undecided" in done.err) == (1, True)
    assert not run("query", FLOAT, "m.onnxtxt", "--infer").err


def test_an_undecided_assertion_fails():
    for pattern in (FLOAT, NOT_HALF):
        with pytest.raises(AssertionError, match="undecided"):
            assert_no_match(pattern, UNTYPED)
        with pytest.raises(AssertionError, match="states no type"):
            assert_matches(pattern, UNTYPED)
        assert_count(pattern, UNTYPED, 0, undecided="no match")


def test_allowed_ops_need_no_pattern():
    assert verify("", "allowed_ops = ['Relu', 'Mat*']").status == 0
    done = verify("", "allowed_ops = ['Relu']")
    assert (done.status, "1 MatMul, first `y` in main on line 4" in done.out) == (1, True)
    assert "no `pattern`" in verify("", "allowed_ops = ['Relu']", "count = 0").err


def test_given_dumps_take_the_place_of_a_checks_own():
    Path("other.onnxtxt").write_text(onnx_text("x", "y", "y = Neg(x)"))
    assert verify("Relu(x)", "count = 1", words=["other.onnxtxt"]).status == 1
    assert verify("Relu(x)", "count = 1", dumps="", words=["m.onnxtxt"]).status == 0
    assert verify("Relu(x)", "count = 1", dumps="").status == 2
    assert verify("Relu(x)", "count = 0", words=["missing.onnx"]).status == 2


def test_a_run_on_given_dumps_leaves_the_rest_of_the_snapshot():
    Path("other.onnxtxt").write_text(onnx_text("x", "y", "y = Relu(x)"))
    for words in (["--update"], ["other.onnxtxt"], ["other.onnxtxt", "--update"], []):
        assert verify("Relu(x)", "snapshot = true", dumps="*.onnxtxt", words=words).status == 0


@pytest.mark.parametrize(
    ("keys", "words", "status"),
    [
        ([], [], 1),
        (["pass = 'last'"], [], 0),
        (["pass = 1"], [], 1),
        (["before = 'Fuse'"], [], 1),
        ([], ["--pass", "Fuse"], 0),
    ],
)
def test_a_check_can_look_at_one_pass(keys, words, status):
    assert verify("math.exp(x)", "count = 0", *keys, dumps="passes.log", words=words).status == status


TF_CAST = """node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "y" op: "Cast" input: "x" attr { key: "DstT" value { type: DT_HALF } } }
versions { producer: 1 }
"""


@pytest.mark.parametrize(
    ("pattern", "key", "status", "meant"),
    [
        ('Cast(x, DstT="half")', "count = 0", 2, "float16"),
        ('Cast(x, DstT="DT_HALF")', "count = 0", 2, "float16"),
        ('Cast(x, DstT=t); assert t == "half"', "count = 0", 2, "float16"),
        ('Cast(x, DstT="float16")', "count = 0", 1, None),
        ('If(..., Tin=["bool", "float"])', "count = 0", 2, "float32"),
        ('ArgMax(..., output_type="long")', "count = 0", 2, "int64"),
        ('_(x, ..., dtype="torch.float16")', "count = 0", 2, "float16"),
        ('_(x, w, dtype="double")', "count = 0", 2, "float64"),
        ('_(x, w, dtype="void")', "count = 0", 0, None),
        ('op("compare", custom=True)(..., compare_type="FLOAT")', "count = 0", 0, None),
        ('op("pool2d", custom=True)(..., pooling_type="max")', "count = 0", 0, None),
        ('Cast(x, DstT="half")', 'count = 0\nundecided = "no match"', 2, "float16"),
        ("Cast(x)", "prove = ['dtype(x) != \"float\"']", 2, "float32"),
        ("Cast(x)", 'prove = [\'dtype(x) not in ("float", "int8")\']', 2, "float32"),
        ('Cast(x); assert dtype(x) in ["float", "float16"]', "count = 0", 2, "float32"),
        ('Cast(x); assert dtype(x) != "float"', "count = 1", 2, "float32"),
        ('Cast(x); assert dtype(x) in ["double", "float32"]', "count = 1", 0, "float64"),
    ],
)
def test_a_misspelt_dtype_never_passes_in_silence(pattern, key, status, meant):
    Path("cast.pbtxt").write_text(TF_CAST)
    done = verify(pattern, key, dumps="cast.pbtxt")
    told = done.out + done.err
    assert (done.status, "no value has the dtype" in told) == (status, bool(meant))
    assert not meant or f'Did you mean "{meant}"?' in told


def test_an_assertion_warns_of_a_misspelt_dtype_though_it_matches():
    with pytest.warns(UserWarning, match='"half"'):
        assert_matches('Relu(x); assert dtype(x) in ("half", "float32")', UNTYPED)


@pytest.mark.parametrize(
    ("pattern", "keys", "status"),
    [
        ("ml.matmul(a, w)", ["count = 1"], 0),
        ("@softmax", ["count = 0"], 0),
        ("Softmax(x, axis=1)", ["count = 0"], 0),
        ("matmul(a, w)", ["count = 0"], 2),
        ("matmul(a, w)", ["count = 0", 'undecided = "no match"'], 2),
        ("LogSoftmax(x, axiss=1)", ["count = 0"], 2),
        ("Neg(x)", ["same_count_as = 'Sofmax(x)'"], 2),
        ("y = MatMul(a, w)", ["prove = ['not exists(ReLU(y))']"], 2),
    ],
)
def test_only_a_name_that_is_wrong_is_an_error(pattern, keys, status):
    Path("m.onnxtxt").write_text(onnx_text("x, w", "y", "a = LogSoftmax(x)", "y = MatMul(a, w)"))
    done = verify(pattern, *keys)
    assert (done.status, "Did you mean" in done.err, "warning" in done.err) == (status, bool(status), False)


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        (["min = 1"], 2),
        (["count = 1"], 2),
        (["max = 1"], 2),
        (["bindings = [{ x = '%a' }]"], 2),
        (["same_count_as = 'math.tanh(x)'"], 2),
        (["min = 1", "pass = 'last'"], 1),
        (["min = 1", "pass = 'Expand'"], 0),
    ],
)
def test_a_count_on_a_log_needs_a_pass(keys, status):
    assert verify("math.exp(x)", *keys, dumps="passes.log").status == status


def test_an_assertion_on_a_log_needs_a_pass():
    with pytest.raises(DumpError, match="needs one state"):
        assert_matches("math.exp(x)", LOG)
    assert_no_match("math.sin(x)", LOG)


def test_each_program_of_a_log_is_checked():
    Path("two.log").write_text("".join(LOG.replace("module {", f"module @{name} {{") for name in "pq"))
    done = verify("math.tanh(x)", "count = 1", "pass = 'last'", dumps="two.log")
    assert (done.status, "on 2 dumps" in done.out) == (0, True)


ALONE = "// -----// IR Dump After A (a) //----- //\nfunc.func @%s() {\n  return\n}\n"


@pytest.mark.parametrize(
    ("pattern", "text", "keys"),
    [
        ("dot(a, b)", "HloModule m\n\nf {\n  a = f32[] parameter(0)\n  ROOT b = f32[] negate(a)\n}\n", []),
        ("math.sin(x)", LOG[LOG.index("    %0") :], []),
        ("math.sin(x)", LOG[:-20], []),
        ("math.sin(x)", LOG[:-20], ["pass = 'last'"]),
        ("math.sin(x)", LOG + LOG.partition("\n")[0], []),
        (
            "math.sin(x)",
            LOG[LOG.index("    %0") : LOG.rindex("// -----// IR")] + ALONE % "g",
            ["pass = 'last'"],
        ),
        ("math.sin(x)", LOG + LOG[:15], []),
        ("math.sin(x)", LOG + LOG[:15], ["pass = 'last'"]),
        ("math.sin(x)", ALONE % "f" + ALONE % "g", ["pass = 1"]),
        ("Relu(x)", TF_CAST.replace("versions { producer: 1 }", ""), []),
        ("Relu(x)", onnx_text("x", "y", "y = local.Lost(x)"), []),
    ],
    ids=[
        "hlo",
        "head",
        "tail",
        "last",
        "banner",
        "carried",
        "in a banner",
        "last banner",
        "unshown",
        "graphdef",
        "onnx",
    ],
)
def test_no_check_passes_on_a_part_of_a_dump(pattern, text, keys):
    Path("part.txt").write_text(text)
    assert verify(pattern, "count = 0", 'undecided = "no match"', *keys, dumps="part.txt").status == 2
    if not keys:
        with pytest.raises((AssertionError, DumpError)):
            assert_no_match(pattern, load(text, partial=True))


def test_an_allowed_op_is_spelled_as_in_a_pattern():
    Path("m.hlo").write_text(
        "HloModule m\nENTRY e {\n  x = f32[] parameter(0)\n  ROOT y = pred[] is-finite(x)\n}\n"
    )
    assert verify("", "allowed_ops = ['is_finite', 'parameter']", dumps="m.hlo").status == 0
    assert verify("", "allowed_ops = ['parameter']", dumps="m.hlo").status == 1


@pytest.mark.parametrize(
    ("pattern", "keys", "status"),
    [
        ("func.call(x)", ["inline = true"], 2),
        ("func.call(x)", ["inline = true", 'undecided = "no match"'], 0),
        ("func.call(x)", [], 1),
        ("math.sin(x)", ["inline = true"], 0),
    ],
)
def test_a_call_that_was_inlined_is_not_missed_in_silence(pattern, keys, status):
    Path("calls.mlir").write_text(
        "func.func @main(%x: f32) -> f32 {\n  %0 = call @g(%x) : (f32) -> f32\n  return %0 : f32\n}\n"
        "func.func private @g(%x: f32) -> f32 {\n  %0 = math.exp %x : f32\n  return %0 : f32\n}\n"
    )
    done = verify(pattern, "count = 0", *keys, dumps="calls.mlir")
    assert done.status == status and ("inlining has left no `func.call`" in done.out) == (status == 2)


def test_an_integer_of_an_odd_width_is_no_misspelling():
    Path("i8.mlir").write_text("func.func @f(%x: i8) {\n  %0 = arith.addi %x, %x : i8\n  return\n}\n")
    pattern = 'y = arith.addi(a, b); assert dtype(y) in ("int48", "int64")'
    assert verify(pattern, "count = 0", dumps="i8.mlir").status == 0
