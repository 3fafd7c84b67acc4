"""The text that people read: the list of commands, a match's lines, and op totals."""

import json
import re

import pytest
from support import EXAMPLES, ROOT, onnx_text, run


@pytest.fixture
def dump(tmp_path):
    def write(*nodes, name="model"):
        path = tmp_path / f"{name}.onnxtxt"
        path.write_text(onnx_text("x", "y", *nodes))
        return path

    return write


def test_help_lists_every_command_once_under_its_job():
    text = run("--help").out
    assert re.search(r"Change a model:\n  rewrite +Replace .*\n  partition +Lift ", text)
    files = {
        path.stem for path in (ROOT / "cli" / "commands").glob("*.py") if "@click.command" in path.read_text()
    }
    assert sorted(re.findall(r"^  (\w+)  ", text, re.MULTILINE)) == sorted(files)


def test_a_match_shows_only_the_attributes_that_vary_among_its_kind(dump):
    model = dump("a = Selu<alpha=2.0, gamma=3.0>(x)", "y = Selu<alpha=4.0, gamma=3.0>(a)")
    text = run("query", "Selu(v)", model).out
    assert "a = Selu(x, alpha=2.0)" in text
    assert "y = Selu(a, alpha=4.0)  float32[4, 4]" in text


def test_an_attribute_that_only_some_ops_have_is_shown(dump):
    text = run("query", "Transpose(v)", dump("a = Transpose(x)", "y = Transpose<perm=[0, 1]>(a)")).out
    assert "a = Transpose(x)\n" in text
    assert "y = Transpose(a, perm=[0, 1])" in text


def test_a_long_attribute_is_clipped_and_cannot_steer_the_terminal(dump):
    model = dump('a = my.Op<note="b">(x)', f'y = my.Op<note="\x1b[2J{"long" * 100}">(a)')
    lines = run("query", "y = my.Op(my.Op(v))", model).out.splitlines()
    (line,) = [line for line in lines if "y = " in line]
    assert "...)" in line
    assert len(line) < 100
    assert "\x1b" not in line


def test_a_match_shows_the_type_of_each_result(tmp_path):
    model = tmp_path / "split.onnxtxt"
    model.write_text(onnx_text("x", "float[1,4] a, float[3,4] b", "a, b = Split<num_outputs=2>(x)"))
    assert "a, b = Split(x)  float32[1, 4], float32[3, 4]\n" in run("query", "Split(v)", model).out


def test_totals_count_constant_nodes_apart(dump):
    model = dump("c = Constant<value=float {2}>()", "r = RandomNormal<shape=[1]>()", "y = Sum(x, c, r)")
    for words in (["stats", model], ["scan", model], ["diff", model, dump("y = Relu(x)", name="other")]):
        assert "2 ops and 1 constant node" in run(*words).out.splitlines()[0]


def test_stats_lists_constants_last_and_its_json_keeps_every_op():
    counts = re.findall(r"^ +\d+  (\w+)$", run("stats", EXAMPLES / "bert.onnx").out, re.MULTILINE)
    assert (counts[0], counts[-1]) == ("Add", "Constant")
    record = json.loads(run("stats", EXAMPLES / "bert.onnx", "--json").out)
    assert (record["total"], record["constant_nodes"], record["ops"]["Constant"]) == (317, 97, 97)
