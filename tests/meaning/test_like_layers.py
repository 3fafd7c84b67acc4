"""Solving a few of a run of like layers gives what solving them all does."""

import random
import re

import pytest
from random_idioms import RULES, Model
from support import DUMPS, onnx_text

import logicmatch
from logicmatch.meaning import instances, repeats
from logicmatch.meaning.program import nodes_of
from logicmatch.meaning.repeats import Shortened
from logicmatch.meaning.value_facts import ValueFacts
from logicmatch.querying.records import match_record


class Stack(Model):
    """Each idiom reads the result of the one before, and all share one input."""

    def __init__(self):
        super().__init__(random.Random(0), spoils=False)
        self.shared = self.last = super().input(3)

    def input(self, rank):
        return (
            self.op("Reshape", self.op("ReduceSum", self.last, [0]), [4, 4]) if rank == 2 else self.laid(rank)
        )

    def laid(self, rank):
        return self.op("Expand", self.op("Cos", self.last), [4] * rank)

    def layer(self, seed, spoils=False):
        self.rng, self._may_spoil, self.is_spoiled = random.Random(seed), spoils, False
        for idiom in self.rng.sample(list(RULES), 3):
            total = self.op("Mul", self.op("ReduceSum", idiom(self), keepdims=0), self.op("Sqrt", 4.0))
            self.last = self.op("Add", self.op("Mul", self.shared, total), self.last)


def both_ways(model, monkeypatch, ask=lambda graph: instances.locate(graph, with_members=True)):
    """The answer, and how many runs had a gap in the end."""
    dump = model if isinstance(model, bytes) else model.finished(model.last)
    quick = ask(graph := logicmatch.load(dump))
    with monkeypatch.context() as patch:
        patch.setattr(repeats, "_LEAST_SPARED", 1)
        assert quick == ask(logicmatch.load(dump))
    (meaning,) = graph.meaning.values()
    return quick, len(meaning.short.runs) if meaning.short else 0


@pytest.mark.parametrize("seed", range(3))
def test_two_runs_and_an_odd_layer_between_them(seed, monkeypatch):
    model = Stack()
    for layer in [seed] * 11 + [seed + 100] + [seed + 200] * 10:
        model.layer(layer, spoils=layer >= 100)
    found, gaps = both_ways(model, monkeypatch)
    assert gaps == 2
    assert len(found) >= 33


def test_a_run_that_a_later_op_reads_from_is_solved_whole():
    model, results = Stack(), []
    for _ in range(12):
        model.layer(1)
        results.append(model.last)
    nodes = nodes_of(logicmatch.load(model.finished(model.op("Concat", *results, axis=0))))
    assert Shortened(nodes, ValueFacts(nodes)).runs == []


def test_a_size_that_grows_from_layer_to_layer_is_followed(monkeypatch):
    """Only in the layer that has 16 rows is their sum over 16 a mean."""
    model = Stack()
    x, row = model.op("ReduceSum", model.last, [0], keepdims=0), model.weight(1, 4)
    for _ in range(30):
        x = model.op("Concat", x, row, axis=0)
        mean = model.op("Div", model.op("ReduceSum", model.op("Mul", x, x), [0]), 16.0)
        x = model.last = model.op("Div", x, model.op("Sqrt", model.op("Add", mean, 0.1)))
    found, gaps = both_ways(model, monkeypatch)
    assert ([one.idiom for one in found], gaps) == (["rms_norm"], 0)


PATTERNS = [
    *(f"@{idiom}" for idiom in ("attention", "softmax", "layer_norm", "rms_norm", "gelu", "linear")),
    "y = ml.scaled(x, k); assert value(k) > 1",
    "y = ml.add(ml.mul(a, b), c); assert uses(y) == 2",
    "ml.reduce_sum(Mul(x, y), axes=axes)",
]


def described(graph, patterns=PATTERNS):
    return [
        (pattern, match_record(match, graph), [op.id for op in match.passed], dict(match.attributes))
        for pattern in patterns
        for match in logicmatch.find(pattern, graph)
    ]


@pytest.mark.parametrize("seed", range(2))
def test_matches_in_a_gap(seed, monkeypatch):
    model = Stack()
    for _ in range(10):
        model.layer(seed)
    found, gaps = both_ways(model, monkeypatch, described)
    assert (gaps, len(found) > 20) == (1, True)


def test_values_inside_kernels_are_moved_too(monkeypatch):
    text = (DUMPS / "kernels" / "neox_linalg.mlir").read_text()
    start, end = re.search(r"^  func.func.*?^  }\n", text, re.DOTALL | re.MULTILINE).span()
    copies = (re.sub(r"@\w+", f"@copy{copy}", text[start:end], count=1) for copy in range(9))
    found, gaps = both_ways("".join([text[:start], *copies, text[end:]]).encode(), monkeypatch)
    assert (gaps, len(found) >= 9) == (1, True)


def test_a_value_that_only_one_layer_in_a_gap_gives_out(monkeypatch):
    nodes = [f"v{at + 1} = Softmax(v{at})" for at in range(400)]
    dump = onnx_text("v0", "v200, v400", *nodes).encode()
    found, _ = both_ways(
        dump, monkeypatch, lambda graph: described(graph, ["y = ml.softmax(x); assert uses(y) == 1"])
    )
    assert len(found) == 399


def test_an_instance_that_holds_a_whole_run(monkeypatch):
    """That run is solved whole, and the other keeps its gap."""
    nodes = ["t0 = MatMul(q, k)", *(f"t{at + 1} = Transpose(t{at})" for at in range(300))]
    nodes += ["p = Softmax(t300)", "v0 = MatMul(p, v)", *(f"v{at + 1} = Softmax(v{at})" for at in range(900))]
    found, gaps = both_ways(onnx_text("q, k, v", "v900", *nodes).encode(), monkeypatch)
    assert (found[0].idiom, len(found[0].members), gaps) == ("attention", 303, 1)


@pytest.mark.parametrize(("odd_one", "gaps_left"), [(None, 1), (60, 2)])
def test_layers_that_each_have_a_symbol_of_their_own(odd_one, gaps_left, monkeypatch):
    """A softmax is exact only if its reshape is seen to keep the rows, and so the symbol of the layer before."""
    nodes, types = ["last = Constant <value = int64[1] {-1}> ()"], []
    for at in range(120):
        nodes += [f"e{at} = Exp(v{at})", f"s{at} = ReduceSum(e{at}, last)", f"r{at} = Reshape(s{at}, sizes)"]
        nodes += [f"p{at} = Div(e{at}, r{at})", f"v{at + 1} = Compress(p{at}, rows)"]
        rows = "other" if at == odd_one else f"n{at}"
        types += [f"float[n{at},4] v{at}", f"float[n{at},4] e{at}", f"float[1,{rows},1] r{at}"]
        types += [f"float[n{at},1] s{at}", f"float[1,n{at},4] p{at}"]
    text = onnx_text("float[n0,4] v0, int64[3] sizes, bool[9] rows", "float[n120,4] v120", *nodes)
    dump = text.replace(") {\n", f") <{', '.join(types[1:])}> {{\n", 1).encode()
    found, gaps = both_ways(dump, monkeypatch)
    assert (sum(one.exact for one in found), gaps) == (120 - bool(odd_one), gaps_left)


def counted(graph):
    return [(one.idiom, one.op, one.exact) for one in instances.locate(graph)]


def chain(name, start, kind, count):
    nodes = [f"{name}{at + 1} = {kind}({name}{at})" for at in range(count)]
    return [f"{name}0 = {start}", *nodes, f"{name} = Abs({name}{count})"]


@pytest.mark.parametrize(("count", "silus"), [(320, 1), (480, 0)])
def test_chains_that_differ_only_in_length_compute_different_values(count, silus, monkeypatch):
    first, second = (chain(name, "Abs(x)", "Sin", its) for name, its in (("a", 320), ("b", count)))
    dump = onnx_text("x", "y", *first, *second, "s = Sigmoid(a)", "y = Mul(b, s)").encode()
    assert len(both_ways(dump, monkeypatch, counted)[0]) == silus


@pytest.mark.parametrize("count", range(20, 23))
def test_transpositions_add_up_along_a_run(count, monkeypatch):
    """Only if they come full circle does the softmax run along the keys."""
    nodes = ["t0 = MatMul(q, k)"]
    for at in range(count):
        nodes += [f"u{at} = Transpose <perm = [1, 2, 0]> (t{at})", f"m{at} = Custom(w{at})"]
        nodes += [f"t{at + 1} = Add(u{at}, m{at})", *(f"f{at}_{more} = Custom(q)" for more in range(13))]
    inputs = "float[4,4,4] q, float[4,4,4] k, v, " + ", ".join(f"w{at}" for at in range(count))
    dump = onnx_text(inputs, "y", *nodes, f"p = Softmax(t{count})", "y = MatMul(p, v)").encode()
    found, _ = both_ways(dump, monkeypatch, counted)
    assert [idiom for idiom, *_ in found].count("attention") == (count % 3 != 1)


def test_a_list_of_sizes_that_grows_from_layer_to_layer(monkeypatch):
    nodes = [f"s{at} = Shape(x) l{at + 1} = Concat <axis = 0> (l{at}, s{at}, s{at})" for at in range(200)]
    dump = onnx_text(
        "float[1] x", "y", "l0 = Shape(x)", *nodes, "r = Reshape(x, l200)", "y = Softmax <axis = 0> (r)"
    )
    assert both_ways(dump.encode(), monkeypatch, counted)[1] == 0


def test_a_residual_whose_walk_meets_a_fork_in_every_other_layer(monkeypatch):
    """Each layer reads from the one before the last, so the walk from x outlasts the layers that are kept."""
    nodes = ["v0 = MatMul(x, w)", "v1 = MatMul(x, w)"]
    for at in range(30):
        nodes += [f"v{at + 2} = Softmax(v{at})", f"own{at} = Add(v{at}, w{at})", f"far{at} = Add(x, v{at})"]
        nodes += [f"w{at + 1} = Custom(w{at})", *(f"f{at}_{more} = Custom(w)" for more in range(13))]
    dump = onnx_text("x, w, start", "v31", "w0 = Sin(start)", *nodes).encode()
    found, _ = both_ways(dump, monkeypatch, counted)
    assert [idiom for idiom, *_ in found].count("residual") == 8
