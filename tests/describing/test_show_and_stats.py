"""`show`, and what `stats` says besides counts."""

import json
import random

import pytest
from support import DUMPS, EXAMPLES, onnx_text, run

import logicmatch
from logicmatch.describing.surroundings import surroundings

MODEL = onnx_text(
    "x",
    "y",
    "c = Constant<value=int64[2] {2, 8}>()",
    "a = Exp(x)",
    "b = Reshape(a, c)",
    "[attend] s = Softmax<axis=0>(b)",
    "t = Tanh(s)",
    "y = Relu(t)",
)


def test_the_ops_around_a_value():
    assert run("show", "-", "s", "--up", 1, stdin=MODEL).out.splitlines() == [
        "<stdin>:6: s in main",
        "     a: from Exp",
        "     c: constant  int64[2]  = [2, 8]",
        "  5  b = Reshape(a, c)",
        "         allowzero=0",
        "> 6  s = Softmax(b)",
        "         axis=0",
        "         node attend",
        "  7  t = Tanh(s)",
    ]


@pytest.mark.parametrize("name", ["s", "attend", "att*"])
def test_a_value_a_node_or_a_glob(name):
    (found,) = logicmatch.show(logicmatch.load(MODEL), name, up=0, down=2)
    assert [op.kind for op in found.ops] == ["Softmax", "Tanh", "Relu"]


def test_an_argument_and_a_name_that_is_not_there():
    assert [op["op"] for op in json.loads(run("show", "-", "x", "--json", stdin=MODEL).out)["ops"]] == ["Exp"]
    done = run("show", "-", "S", stdin=MODEL)
    assert (done.status, "Did you mean `s`?" in done.err) == (1, True)


def test_as_pattern_prints_only_the_pattern():
    pattern = run("show", "-", "s", "--up", 1, "--as-pattern", stdin=MODEL).out
    assert pattern == "b = Reshape(a, [2, 8], allowzero=0)\ns = Softmax(b, axis=0)\nt = Tanh(s)\n"
    assert run("query", pattern, "-", "--count", stdin=MODEL).out == "1\n"


def first_dump(folder):
    return next(path for path in sorted((DUMPS / folder).iterdir()) if path.suffix not in (".json", ".md"))


MODELS = [EXAMPLES / name for name in ("bert.onnx", "control_flow.onnxtxt", "llama.relax")]
MODELS += map(first_dump, ["fx", "graphdef", "hlo", "mlir", "pir", "tflite"])


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_the_pattern_matches_there(path):
    graph = logicmatch.load(path)
    ops = random.Random(0).sample(graph.ops, min(4, len(graph.ops)))
    for found in surroundings(graph, ops, 2, 1):
        assert any(found.op in match.ops for match in logicmatch.find(found.as_pattern(), graph, limit=2000))


def test_stats_gives_the_ends_the_opsets_and_the_weights():
    assert run("stats", "-", stdin=MODEL).out.splitlines()[-4:] == [
        "inputs: x float32[4, 4]",
        "outputs: y float32[4, 4]",
        "opsets: ai.onnx 18",
        "weights: 16 bytes in 1 constant",
    ]


def test_stats_goes_through_a_folder_and_past_a_bad_dump(tmp_path):
    for name, text in {
        "a.onnxtxt": MODEL,
        "b.onnxtxt": MODEL[:90],
        "c.txt": MODEL,
        "notes.txt": "no dump",
    }.items():
        (tmp_path / name).write_text(text)
    done = run("stats", tmp_path, EXAMPLES / "qkv.relax", "--json")
    assert [json.loads(line)["format"] for line in done.out.splitlines()] == ["onnx", "onnx", "relax"]
    assert (done.status, done.err.count("error:")) == (2, 1)


def test_stats_says_when_it_adds_states_up():
    log = EXAMPLES / "mlp_passes.log"
    whole, last = (run("stats", log, "--json", *flags) for flags in ((), ("--pass", "last")))
    assert json.loads(whole.out)["total"] > json.loads(last.out)["total"]
    assert "--pass last gives one" in whole.err and not last.err
