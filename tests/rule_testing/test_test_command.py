"""The `test` command's output, files and exit status."""

import json

import pytest
from support import run

RULES = """
def right():
    y = Neg(Neg(x))
    replace(y, x)

def wrong():
    y = Abs(Neg(x))
    replace(y, x)
"""


@pytest.fixture
def rules(tmp_path):
    (path := tmp_path / "rules.lm").write_text(RULES)
    return path


def test_a_pass_counts_its_graphs_and_is_no_proof(rules):
    status, out, _ = run("test", rules, "--only", "r*", "--graphs", "5")
    assert status == 0
    assert "`right` fired on 5 graphs" in out
    assert "not a proof" in out


def test_a_saved_counterexample_fails_the_check(rules, tmp_path):
    folder = tmp_path / "found"
    for _ in range(2):  # its own files are replaced
        status, out, _ = run("test", rules, "--graphs", "5", "-o", folder)
        assert status == 1
    assert f"{rules}:6: `wrong` changes the numbers" in out
    (saved,) = folder.iterdir()
    assert saved.name == "wrong.onnxtxt"
    assert saved.read_text() in out
    status, _, err = run("rewrite", rules, saved, "-o", tmp_path / "out.onnxtxt", "--check")
    assert status == 1
    assert "diverges" in err


def test_a_model_of_the_users_is_not_written_over(rules, tmp_path):
    (own := tmp_path / "wrong.onnxtxt").write_text("mine")
    assert run("test", rules, "-o", tmp_path)[0] == 2
    assert own.read_text() == "mine"


def test_json_has_a_line_for_each_rule(rules):
    right, wrong = map(json.loads, run("test", rules, "--graphs", "3", "--json")[1].splitlines())
    assert (right["rule"], right["graphs"], right["counterexample"]) == ("right", 3, None)
    assert wrong["counterexample"]["fault"] == "differs"


def test_a_rule_that_cannot_be_tested_does_not_stop_the_others(rules):
    rules.write_text("def other():\n    y = relax.abs(x)\n    replace(y, x)\n" + RULES)
    status, out, err = run("test", rules, "--graphs", "3")
    assert status == 2
    assert f"{rules}:2:" in err
    assert "`wrong` changes the numbers" in out


@pytest.mark.parametrize(
    ("words", "message"), [(["--only", "rihgt"], "Did you mean `right`"), (["--opset", "999"], "999")]
)
def test_a_bad_option_is_refused(rules, words, message):
    status, _, err = run("test", rules, *words)
    assert status == 2
    assert message in err
