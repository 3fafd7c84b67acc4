"""A function kept as columns is the same graph as one made of objects."""

import copy
import pickle
import random

import pytest
from support import DUMPS, EXAMPLES, onnx_text

from logicmatch import find, load
from logicmatch.facts.of_graph import facts_text
from logicmatch.ir.columnar_body import OMITTED, ColumnarBody
from logicmatch.ir.graph import Graph
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import Function, Op, Region, Type, Value


def random_region(rng, visible, depth):
    def fresh(**flags):
        return Value(f"v{rng.random():.9f}", Type("float32", (rng.randrange(4),)), **flags)

    arguments = [fresh(is_arg=True) for _ in range(rng.randrange(3))]
    visible, ops = [*visible, *arguments], []
    for _ in range(rng.randrange(6)):
        operands = [rng.choice([*visible, None, fresh(is_const=True)]) for _ in range(rng.randrange(4))]
        op = Op(
            rng.choice("ABC"),
            operands,
            [rng.choice([fresh(), fresh(), None]) for _ in range(rng.randrange(3))],
        )
        op.regions = [random_region(rng, visible, depth - 1) for _ in range(rng.randrange(3) if depth else 0)]
        visible += filter(None, op.results)
        ops.append(op)
    return Region(
        arguments, ops, [rng.choice([*visible, fresh(is_const=True)]) for _ in range(rng.randrange(3))]
    )


def as_columns(body, rng):
    graph, columnar = Graph([Function("main", body)]), ColumnarBody()
    values = rng.sample(graph.values, len(graph.values))
    numbers = {value: columnar.add_value(value.name) for value in values} | {None: OMITTED}
    columnar.add_value("never mentioned")

    def add(region, parent):
        columnar.open([numbers[value] for value in region.arguments], parent)
        for op in region.ops:
            row = columnar.add_op(op.kind, map(numbers.get, op.operands), map(numbers.get, op.results))
            for inner in op.regions:
                add(inner, row)
        columnar.close([numbers[value] for value in region.outputs])

    def describe(number, value):
        value.type, value.is_arg, value.is_const = (
            values[number].type,
            values[number].is_arg,
            values[number].is_const,
        )

    add(body, -1)
    return lazy_body(columnar, lambda row, op: None, describe)


def links(graph):
    by_kind = {kind: (len(ops), ops[0].id, [op.id for op in ops]) for kind, ops in graph.ops_by_kind.items()}
    values = [(v.producer and v.producer.id, [op.id for op in v.users], v.returned) for v in graph.values]
    return by_kind, values, [[op.id for op in region.ops] for region in graph.regions]


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_columns_and_objects_give_one_graph(seed, at_once):
    def bodies():
        rng = random.Random(seed)
        return [random_region(rng, [], 2) for _ in range(4)]

    rng = random.Random(seed)
    mixed = [as_columns(body, rng) if rng.random() < 0.7 else body for body in bodies()]
    eager, lazy = (Graph([Function("f", body) for body in each]) for each in (bodies(), mixed))
    if at_once:
        some = range(0, lazy.value_count, 3)
        assert [lazy.value_at(at).type for at in some] == [eager.value_at(at).type for at in some]
        assert len(lazy.ops) == len(eager.ops)
    assert links(lazy) == links(eager)
    assert facts_text(lazy) == facts_text(eager)


def test_an_op_is_one_object_however_it_is_reached():
    graph = load(EXAMPLES / "resnet.onnx")
    match = next(find("y = Relu(Conv(x, ...))", graph))
    assert match["y"].producer is match.ops[1] is graph.ops[match.ops[1].id]
    assert match["x"] is graph.values[match["x"].id]


def test_a_query_makes_only_the_ops_near_its_candidates():
    chain = [f"v{index + 1} = Neg(v{index})" for index in range(500)]
    graph = load(onnx_text("v0", "y", *chain, "y = Relu(v500)"))
    assert len(list(find("Relu(Neg(x))", graph))) == 1
    assert sum(op is not None for op in graph._ops) < 10


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_graph_and_its_parts_can_be_copied_before_they_are_made(copied):
    text = onnx_text("x", "y", "a = Neg(x)", "b = Elu(a)", "y = Relu(b)")
    graph = copied(load(text))
    assert facts_text(graph) == facts_text(load(text))
    assert next(find("Elu(x, alpha=1.0)", graph))["x"] is graph.ops[0].results[0]
    bindings = copied(next(find("y = Relu(b)", load(text))).bindings)
    assert bindings["b"].users == [bindings["y"].producer]


def test_an_onnx_body_that_says_it_is_in_order_is():
    in_order = 0
    for path in sorted([*DUMPS.rglob("*.onnx"), *EXAMPLES.rglob("*.onnx")]):
        for function in load(path).functions:
            columnar = function.body.content()
            if columnar.is_in_order:
                in_order += 1
                columnar.is_in_order = False
                assert list(ColumnarBody.index.func(columnar).order) == list(range(len(columnar.names)))
    assert in_order > 10
