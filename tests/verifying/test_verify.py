import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import EXAMPLES, ROOT, onnx_text, run

import logicmatch
from logicmatch.dumps import loading
from logicmatch.querying import matching
from logicmatch.testing import assert_count, assert_matches, assert_no_match
from logicmatch.verifying import judging
from logicmatch.verifying.dump_task import DumpTask, DumpToCheck
from logicmatch.verifying.suite import load_suite

NODES = ("a = Relu(x)", "b = Neg(a)", "c = Relu(b)", "d = Neg(c)", "e = Relu(d)", "y = Abs(e)")
CHECK = '[[check]]\npattern = "n = Neg(r := Relu(v))"\ndumps = ["*.onnxtxt"]\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.onnxtxt").write_text(onnx_text("x", "y", *NODES))


def verify(suite, *words):
    Path("suite.toml").write_text(suite)
    return run("verify", "suite.toml", *words)


def visit(suite, cross_check=False):
    """In this process, where a test can watch."""
    Path("suite.toml").write_text(suite)
    checks = load_suite("suite.toml").checks
    visitor = DumpTask(checks, "clingo", cross_check, frozenset())
    return list(visitor(DumpToCheck("m.onnxtxt", range(len(checks)), frozenset(), {})).verdicts.values())


@pytest.mark.parametrize(
    ("expectation", "failure"),
    [
        ("count = 2", ""),
        ("count = 0", "expected 0 matches, found 2\n  line 3: pattern in main: Relu a, Neg b"),
        ("min = 2\nmax = 2", ""),
        ("max = 1", "expected at most 1 match, found 2"),
        ("min = 3", "near miss 1, at e, y"),
        ('bindings = [{ n = "d" }, { n = "b" }]', ""),
        ('bindings = [{ n = "b" }, { n = "e" }]', "1 missing, 1 new\n  - n=e\n  + line 5"),
        ('same_count_as = "Neg(x)"', ""),
        ('same_count_as = "Relu(x)"', "near miss 1, at e, y"),
        ('prove = ["shape(n) == shape(r)"]\ninfer = true', ""),
        ('prove = ["shape(n) == shape(r)"]', "not proved for 2 of 2"),
        ('prove = "rank(v) == 2"', "not proved for 1 of 2"),
    ],
)
def test_expectations(expectation, failure):
    [verdict] = visit(CHECK + expectation)
    text = "\n".join(map(str, verdict.problems))
    assert verdict.matches == 2 and (failure in text if failure else not text)


@pytest.mark.parametrize(
    ("suite", "place", "words"),
    [
        ("", "1", "the suite is empty"),
        ("[[checks]]", "1", "Did you mean `check`?"),
        (CHECK, "1", "expects nothing"),
        (CHECK + "min = 0", "4", "expects nothing"),
        (CHECK + "count = 1\n" + CHECK + "cont = 1", "8", "Did you mean `count`?"),
        (CHECK + 'name = """\ncont = 1\n[[check]]"""\ncont = 1', "7", "unknown key"),
        (CHECK + "count = = 1", "4:9", "invalid value"),
        (CHECK + "count = true", "4", "whole number"),
        (CHECK + "count = -1", "4", "negative"),
        (CHECK + "count = 1\nmax = 2", "4", "neither"),
        (CHECK + "min = 3\nmax = 2", "4", "cannot pass"),
        (CHECK + 'bindings = [{ z = "a" }]', "4", "no label `z`"),
        (CHECK + 'prove = "rank(z) == 1"', "4:10", "binds `z`"),
        (CHECK + 'count = 1\nties = ["a = b"]', "5:12", "expected =="),
        (CHECK + 'count = 1\nformat = "onx"', "5", "Did you mean `onnx`?"),
        (CHECK.replace("*", "none/*") + "count = 0", "3", "finds no file"),
        (CHECK.replace("(v))", "(v)") + "count = 0", "2:19", "never closed"),
        ('[[check]]\npattern = "no.lm"\ndumps = "."\ncount = 0', "2", "no.lm: No such file"),
    ],
)
def test_a_bad_suite_is_located(suite, place, words):
    done = verify(suite)
    assert (done.status, done.out) == (2, "")
    assert done.err.startswith(f"error: suite.toml:{place}: ") and words in done.err


def test_nothing_is_proved_of_no_matches():
    [verdict] = visit(CHECK.replace("Neg", "Exp") + 'prove = "rank(n) == 2"')
    assert verdict.problems[0].message == "expected at least 1 match, found 0"


def test_a_dump_is_loaded_once_for_each_way_of_reading_it(monkeypatch):
    loads, load = [], loading.load
    monkeypatch.setattr(loading, "load", lambda dump, **how: loads.append(how["ties"]) or load(dump, **how))
    visit((CHECK + "count = 2\n" + CHECK + 'count = 2\nties = "a == b"\n') * 3)
    assert loads == [(), ("a == b",)]


def test_cross_check_fails_when_the_engines_differ(monkeypatch):
    def find_with(patterns, graph, options, sliced):
        assert sliced == (options.engine == "clingo")
        return matching.find(patterns, graph, limit=1 if options.engine == "datalog" else None)

    monkeypatch.setattr(judging, "find_with", find_with)
    [verdict] = visit(CHECK + "count = 2", cross_check=True)
    assert "the engines differ at match 2" in verdict.problems[0].message


def test_a_misspelt_op_is_an_error():
    done = verify(CHECK.replace("Relu", "relu") + "count = 0")
    assert done.status == 2 and "Did you mean `Relu`?" in done.err


def test_a_folder_must_hold_a_dump():
    Path("notes").mkdir()
    Path("notes/todo.txt").write_text("words")
    assert verify(CHECK.replace("*.onnxtxt", ".") + "count = 2").status == 0
    done = verify(CHECK.replace("*.onnxtxt", "notes") + "count = 0")
    assert done.status == 2 and "holds no dump" in done.err


def test_junit_is_well_formed_for_any_name():
    Path(os.fsdecode(b"<\xff&.onnxtxt")).write_text("broken")
    assert verify(CHECK + 'count = 1\nname = "<\\u0001\\"]]>\\uFFFE"', "--junit", "out.xml").status == 2
    top = ElementTree.parse("out.xml").getroot()
    assert [top.get(key) for key in ("tests", "failures", "errors")] == ["2", "1", "1"]
    assert "found 2" in top.find(".//failure").text


def test_a_snapshot_ignores_lines_and_the_working_directory(tmp_path, monkeypatch):
    assert "--update" in verify(CHECK + "snapshot = true").err
    assert run("verify", "suite.toml", "--update").status == 0
    Path("m.onnxtxt").write_text("\n\n" + onnx_text("x", "y", *NODES))
    monkeypatch.chdir(tmp_path.parent)
    assert logicmatch.verify(tmp_path / "suite.toml")
    (tmp_path / "m.onnxtxt").write_text(onnx_text("x", "y", *NODES).replace("d = Neg", "d = Exp"))
    done = run("verify", tmp_path / "suite.toml")
    assert done.status == 1 and "- pattern in main: Relu c, Neg d" in done.out


def test_a_snapshot_notices_new_and_missing_dumps_and_survives_errors():
    verify(CHECK + "min = 1", "--update")
    recorded = Path("suite.snapshot.json").read_bytes()
    shutil.move("m.onnxtxt", "n.onnxtxt")
    done = run("verify", "suite.toml")
    assert done.status == 1 and "lacks this dump" in done.out and "is gone" in done.out
    Path("broken.onnxtxt").write_text("broken")
    assert run("verify", "suite.toml", "--update").status == 2
    assert Path("suite.snapshot.json").read_bytes() == recorded


@pytest.mark.parametrize("text", ["{", "[]", '{"logicmatch_snapshot": 2}', '{"logicmatch_snapshot": 1}'])
def test_a_bad_snapshot_is_an_error(text):
    Path("suite.snapshot.json").write_text(text)
    done = verify(CHECK + "snapshot = true")
    assert done.status == 2 and "suite.snapshot.json" in done.err


def test_a_terminal_gets_a_progress_bar():
    Path("suite.toml").write_text(CHECK + "count = 2")
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-m", "logicmatch", "verify", "suite.toml"], stderr=terminal, check=True)
    assert b"1/1" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_the_examples_pass(capsys):
    done = run("verify", ROOT / "examples" / "suite.toml", "--cross-check", "--json")
    assert (done.status, done.err) == (0, "")
    assert json.loads(done.out.splitlines()[-1])["summary"]["passed"] == 5
    runpy.run_path(str(ROOT / "examples" / "verify_transformer.py"), run_name="__main__")
    assert "as expected" in capsys.readouterr().out


def test_assertions_carry_the_explanation():
    qkv = "q = relax.matmul(x, wq); k = relax.matmul(x, wk); v = relax.matmul(x, wv)"
    assert assert_matches(qkv, EXAMPLES / "qkv.relax")[0]["q"].name == "lv0"
    with pytest.raises(AssertionError, match=r"(?s)near miss.*x1"):
        assert_matches(qkv, EXAMPLES / "fake_qkv.relax")
    with pytest.raises(AssertionError, match="line 8: pattern in main: Abs y"):
        assert_no_match("Abs(x)", "m.onnxtxt")
    with pytest.raises(AssertionError, match="expected 2 matches, found 3"):
        assert_count("Relu(x)", "m.onnxtxt", 2)
    with pytest.raises(logicmatch.PatternError, match="Did you mean `Relu`"):
        assert_no_match("relu(x)", "m.onnxtxt")


def test_a_lone_dump_needs_no_worker_and_its_crash_is_an_error(tmp_path, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    (tmp_path / "checks.txt").write_text("// MATCH: Relu(x)\n")
    monkeypatch.setattr("logicmatch.verifying.dump_task.DumpTask.__call__", exhaust)
    report = logicmatch.verify(tmp_path / "checks.txt", EXAMPLES / "resnet.onnx")
    assert report.status == "error"
    assert "out of memory" in report.results[0].error
