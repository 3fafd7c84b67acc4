"""What sets one op or one layer apart from its like is not lost where the like are solved once."""

import random

import pytest
from support import DUMPS, onnx_graph

import logicmatch
from logicmatch.costing.tensors import is_literal
from logicmatch.facts.of_graph import facts_text
from logicmatch.meaning.op_facts import setting_in
from logicmatch.meaning.program import nodes_of


def test_a_source_makes_no_weights_of_other_values_of_its_type():
    nodes = ["r = RandomNormal <shape = [4, 4]> ()", "a = Sin(x)", "b = Cos(x)", "m = MatMul(a, b)"]
    assert logicmatch.scan(onnx_graph("x", "y", *nodes, "y = Add(m, r)")) == []


@pytest.mark.parametrize("seed", range(3))
def test_towers_that_are_listed_level_by_level(seed):
    """The later level looks the same in every tower. Only what it reads from the earlier one differs."""
    towers = range(200)
    odd = sorted(random.Random(seed).sample(towers, 2))
    first = [
        f"s{at} = {'Sigmoid' if at in odd else 'Tanh'}(x{at}) k{at} = Add(a{at}, b{at})" for at in towers
    ]
    second = [f"y{at} = Mul(x{at}, s{at}) z{at} = Relu(y{at})" for at in towers]
    inputs = ", ".join(f"x{at}, a{at}, b{at}" for at in towers)
    graph = onnx_graph(inputs, ", ".join(f"z{at}, k{at}" for at in towers), *first, *second)
    found = logicmatch.find("@silu", graph)
    assert [match.bindings["y"].name for match in found] == [f"y{at}" for at in odd]


@pytest.mark.parametrize("count", [49, 50, 51])
def test_an_instance_that_ends_where_its_run_does(count):
    """A layer is three experts, and the run starts after the swapped sum. So one count has it end with the last."""
    nodes = ["k = Constant <value = int64[1] {2}> ()", "last = Constant <value = int64[1] {-1}> ()"]
    nodes += ["x = Sin(tokens)", "r = MatMul(x, router)", "top, places = TopK(r, k)", "p = Softmax(top)"]
    nodes += ["g = ScatterElements <axis = -1> (zeros, places, p)"]
    for at in range(count):
        nodes += [
            f"c{at} = Mul(g, pick{at})",
            f"w{at} = ReduceSum(c{at}, last)",
            f"h{at} = MatMul(x, up{at})",
        ]
        nodes += [f"a{at} = Relu(h{at})", f"e{at} = MatMul(a{at}, down{at})", f"t{at} = Mul(e{at}, w{at})"]
        terms = {0: "Identity(t0)", 2: "Add(t2, s1)"}.get(at, f"Add(s{at - 1}, t{at})")
        nodes.append(f"s{at} = {terms}")
    weights = ", ".join(f"float[4] pick{at}, up{at}, down{at}" for at in range(count))
    graph = onnx_graph(f"tokens, router, zeros, {weights}", "y", *nodes, f"y = Neg(s{count - 1})")
    (match,) = logicmatch.find("@moe", graph)
    assert {op.name for op in match.ops} >= {f"e{at}" for at in range(count)}


def _said_of_op(op, graph):
    dialect = graph.dialect
    details = [dict(tell(op.source)) for tell in (dialect.op_details, dialect.restated) if tell]
    callees = [callee.name for callee in dialect.callees(op)]
    return repr((op.kind, dict(op.attributes), details, callees, graph.opset(op), bool(op.writes)))


def _said_of_value(value, graph):
    details = graph.dialect.details and dict(graph.dialect.details(value.source))
    roles = value.is_const, value.is_arg, is_literal(value, graph.format)
    return repr((value.type, details, roles, setting_in(value)))


@pytest.mark.parametrize("folder", ["blocks", "cost", "graphdef", "idioms", "kernels", "lint", "pir"])
@pytest.mark.parametrize("as_facts", [False, True])
def test_a_sample_says_what_its_op_or_value_does(folder, as_facts):
    shared = 0
    for path in sorted((DUMPS / folder).iterdir()):
        if path.suffix != ".json":
            loaded = logicmatch.load(path)
            nodes = nodes_of(logicmatch.load(facts_text(loaded)) if as_facts else loaded)
            graph = nodes.graph
            for parts, samples, said in (
                (graph.ops, nodes.op_samples, _said_of_op),
                (graph.values, nodes.value_samples, _said_of_value),
            ):
                for part, sample in zip(parts, samples, strict=True):
                    if part is not sample:
                        shared += 1
                        assert said(part, graph) == said(sample, graph), (path.name, part.name)
    assert shared
