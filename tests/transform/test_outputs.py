"""No output replaces an input, and a model's weights follow it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import onnx
import pytest
from onnx_runs import outputs
from support import DUMPS, run

from logicmatch import LogicmatchError, load, load_patterns, rewrite

RULE = "y = Relu(x); replace(y, Max(x, 0))"
HALVE = "y = MatMul(x, w); replace(y, Mul(MatMul(x, const(value(w) / 2)), 2))"
MODEL = """<ir_version: 10, opset_import: ["" : 18]>
g (float[2,32] x) => (float[2,32] y) { m = MatMul(x, w)  a = Add(m, b)  y = Relu(a) }"""


def save_model(path, location="m.data"):
    model, rng = onnx.parser.parse_model(MODEL), numpy.random.default_rng(0)
    for name, shape in (("w", (32, 32)), ("b", (2, 32))):
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(rng.normal(size=shape).astype("float32"), name)
        )
    Path(path).parent.mkdir(exist_ok=True)
    onnx.save(model, path, save_as_external_data=True, location=location, size_threshold=0)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_runs_as(path, original="m.onnx"):
    onnx.checker.check_model(path, full_check=True)
    numpy.testing.assert_allclose(outputs(onnx.load(path))["y"], outputs(onnx.load(original))["y"], atol=1e-5)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model("m.onnx")
    Path("r.lm").write_text(RULE)
    Path("s.toml").write_text('[[check]]\nname = "a"\npattern = "r.lm"\ndumps = ["m.onnx"]\ncount = 1\n')
    Path("out").mkdir()


@pytest.mark.parametrize("way", ["name", "symlink", "hard link", "detour"])
@pytest.mark.parametrize(
    ("command", "victims"),
    [
        ("facts m.onnx -o", "m.onnx m.data"),
        ("encode r.lm m.onnx -o", "m.onnx r.lm"),
        ("query r.lm m.onnx --picture", "m.onnx r.lm s.toml"),
        ("explain r.lm m.onnx --picture", "m.onnx s.toml"),
        ("rewrite r.lm m.onnx -o", "m.onnx m.data r.lm"),
        ("partition r.lm m.onnx -o", "m.data r.lm"),
        ("verify s.toml --junit", "s.toml m.onnx r.lm"),
    ],
)
def test_no_input_is_replaced(command, victims, way):
    for victim in victims.split():
        name = {"name": victim, "detour": f"nowhere/../{victim}"}.get(way, f"out/{victim}.link")
        if "link" in way:
            (os.symlink if way == "symlink" else os.link)(Path(victim).absolute(), name)
        before = contents()
        assert (run(*command.split(), name).status, contents()) == (2, before)


def test_a_redirected_input_is_not_replaced():
    before = contents()
    for victim in ("m.onnx", "m.data"):
        with Path("m.onnx").open("rb") as stream:
            command = [sys.executable, "-m", "logicmatch", "facts", "-", "-o", victim]
            assert subprocess.run(command, stdin=stream, capture_output=True).returncode == 2
    assert contents() == before


def test_nothing_of_a_saved_model_is_replaced():
    Path("saved/variables").mkdir(parents=True)
    shutil.copy(DUMPS / "graphdef" / "saved_model.pb", "saved")
    Path("saved/variables/variables.index").write_bytes(b"weights")
    before = contents()
    for victim in ("saved/saved_model.pb", "saved/variables/variables.index"):
        assert (run("facts", "saved", "-o", victim).status, contents()) == (2, before)


@pytest.mark.parametrize("command", ["query r.lm m.onnx --picture", "verify s.toml --junit"])
def test_a_report_replaces_an_empty_file_and_its_own_kind(command):
    Path("report").touch()
    assert [run(*command.split(), "report").status for _ in range(2)] == [0, 0]
    assert Path("report").read_bytes()


def test_a_script_cannot_save_over_what_it_read(monkeypatch):
    outcome, home = rewrite(load_patterns("r.lm"), load("m.onnx")), Path.cwd()
    monkeypatch.chdir("out")
    for victim in ("m.onnx", "m.data", "r.lm"):
        with pytest.raises(LogicmatchError, match="never written over"):
            outcome.save(home / victim)
    outcome.save("new.onnx")
    assert_runs_as("new.onnx", home / "m.onnx")


def test_weights_follow_a_model_out_of_a_cache_of_links():
    Path("blobs").mkdir(), Path("snapshot").mkdir()
    for blob, name in enumerate(("m.onnx", "m.data")):
        shutil.copy(name, f"blobs/{blob}")
        Path("snapshot", name).symlink_to(f"../blobs/{blob}")
    assert run("rewrite", RULE, "snapshot/m.onnx", "-o", "snapshot/m.data").status == 2
    assert run("rewrite", RULE, "snapshot/m.onnx", "-o", "out/m.onnx", "--check")[::2] == (0, "")
    assert_runs_as("out/m.onnx")


@pytest.mark.parametrize("why", ["not read from a folder", "no such file", "link out of"])
def test_weights_that_cannot_follow_are_named(why):
    Path("in").mkdir()
    shutil.copy("m.onnx", "in")
    if why == "link out of":
        Path("in/m.data").symlink_to("../m.data")
    dump = "-" if why == "not read from a folder" else "in/m.onnx"
    done = run("rewrite", RULE, dump, "-o", "out/m.onnx", stdin=Path("m.onnx").read_bytes())
    assert (done.status, "`m.data` were not copied" in done.err, why in done.err) == (0, True, True)


def test_a_tensor_in_an_attribute_follows_too():
    model = onnx.parser.parse_model(
        MODEL.replace("m = MatMul(x, w)  a = Add(m, b)", "s = Shape(x)  a = ConstantOfShape(s)")
    )
    value = onnx.numpy_helper.from_array(numpy.float32([3]), "three")
    model.graph.node[1].attribute.append(onnx.helper.make_attribute("value", value))
    onnx.save(
        model,
        "c.onnx",
        save_as_external_data=True,
        location="c.data",
        size_threshold=0,
        convert_attribute=True,
    )
    assert run("rewrite", RULE, "c.onnx", "-o", "out/c.onnx")[::2] == (0, "")
    assert_runs_as("out/c.onnx", "c.onnx")


@pytest.mark.parametrize("target", ["new.onnx", "out/m.onnx"])
def test_changed_weights_go_to_one_file_with_nothing_dead_in_it(target):
    before = contents()
    for _ in range(2):
        assert run("rewrite", HALVE, "m.onnx", "-o", target, "--check")[::2] == (0, "")
    assert contents().keys() - before.keys() == {Path(target), Path(f"{target}.data")}
    assert contents().items() >= before.items()
    assert Path(f"{target}.data").stat().st_size == Path("m.data").stat().st_size
    assert_runs_as(target)


def test_new_weights_replace_no_stranger():
    Path("new.onnx.data").write_text("someone else's")
    assert run("rewrite", HALVE, "m.onnx", "-o", "new.onnx").status == 0
    assert Path("new.onnx.data").read_text() == "someone else's"
    assert_runs_as("new.onnx")


def test_new_weights_leave_those_that_another_model_shares():
    for rule, dump, target in ((HALVE, "m.onnx", "a.onnx"), (RULE, "a.onnx", "b.onnx")):
        assert run("rewrite", rule, dump, "-o", target).status == 0
    done = run("rewrite", HALVE.replace("2", "4"), "m.onnx", "-o", "a.onnx")
    assert (done.status, "in a.onnx.1.data, as a.onnx.data holds others" in done.err) == (0, True)
    assert_runs_as("a.onnx")
    assert_runs_as("b.onnx")
    before = contents()
    assert run("rewrite", HALVE.replace("2", "4"), "m.onnx", "-o", "a.onnx")[::2] == (0, "")
    assert contents() == before


@pytest.mark.parametrize("victim", ["m.data", "m.onnx", "r.lm", "s.toml"])
def test_a_snapshot_replaces_nothing_that_a_worker_or_its_parent_read(victim):
    Path("s.snapshot.json").symlink_to(victim)
    before = contents()
    done = run("verify", "s.toml", "--update")
    assert (done.status, "never written over" in done.err, contents()) == (2, True, before)


def test_a_report_does_not_replace_empty_weights():
    Path("m.data").write_bytes(b"")
    assert (run("verify", "s.toml", "--junit", "m.data").status, Path("m.data").read_bytes()) == (2, b"")


def test_a_later_pass_reads_the_weights_of_an_earlier_one():
    rules = """
def first():
    y = Add(MatMul(x, w), b)
    replace(y, Gemm(x, const(-value(w)), b, alpha=-1.0))
def second():
    y = Gemm(x, w, b, alpha=-1.0)
    replace(y, Gemm(x, const(-value(w)), b))
"""
    done = run("rewrite", rules, "m.onnx", "-o", "out/m.onnx", "--fixpoint", "--check")
    assert "2 matches replaced" in done.out
    assert_runs_as("out/m.onnx")
