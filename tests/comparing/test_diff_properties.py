"""What must hold of every diff."""

import random
from collections import Counter

import pytest
from random_cases import random_graph
from support import EXAMPLES, onnx_text

import logicmatch
from logicmatch import diff
from logicmatch.comparing import hunks
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Type, Value
from logicmatch.views.copying import copied


def disguised(graph, rng):
    """Every value renamed, and the ops of each region, and the functions, shuffled."""
    copy = copied(graph, rng.sample(list(graph.functions), len(graph.functions)))
    for number, value in enumerate(rng.sample(copy.values, len(copy.values))):
        value.name = f"n{number}"
    for region in copy.regions:
        if not any(op.writes for op in region.walk()):
            rng.shuffle(region.ops)
    return copied(copy, copy.functions)


def with_dead_twins(rng):
    """Few kinds, no outputs, and many ops that are alike: nothing but their users tells them apart."""
    values, ops = [Value("x", is_arg=True)], []
    for number in range(rng.randint(4, 30)):
        kind = rng.choice("UUB")
        ops.append(
            Op(
                kind,
                rng.choices(values[: rng.randint(1, len(values))], k=1 + (kind == "B")),
                [Value(f"v{number}")],
            )
        )
        values += ops[-1].results
    return Graph([Function("main", Region(values[:1], ops))])


@pytest.mark.parametrize("make", [random_graph, with_dead_twins])
def test_a_renamed_and_reordered_graph_is_the_same(make):
    for seed in range(150):
        rng = random.Random(seed)
        graph = make(rng)
        assert not diff(graph, disguised(graph, rng)).changes, seed


@pytest.mark.parametrize("name", ["bert.onnx", "llama.relax", "control_flow.onnxtxt", "outside_consumer.pb"])
def test_a_renamed_and_reordered_model_is_the_same(name):
    graph = logicmatch.load(EXAMPLES / name)
    assert not diff(graph, disguised(graph, random.Random(0))).changes


def fingerprint(graph):
    """Graphs whose fingerprints differ are surely different. Each value is spelled out down to the arguments."""

    def spelled(value):
        if value is None:
            return None
        op = value.producer
        if op is None:
            return (
                value.type,
                value.scalar,
                *(region.arguments.index(value) for region in graph.regions if value in region.arguments),
            )
        return (value.type, op.results.index(value), spelled_op(op))

    def spelled_op(op):
        return (
            op.kind,
            *op.attributes.items(),
            *map(spelled, op.operands),
            *(result and result.type for result in op.results),
        )

    ops = Counter((spelled_op(op), len(op.control_inputs), op.region.parent is None) for op in graph.ops)
    return ops, Counter(tuple(map(spelled, region.outputs)) for region in graph.regions)


def damage(graph, rng):
    op = rng.choice(graph.ops)
    earlier = [
        value for other in op.region.ops[: op.region.ops.index(op)] for value in other.results if value
    ]
    earlier += graph.functions[0].body.arguments
    match rng.randrange(8):
        case 0:
            op.kind = "Other"
        case 1:
            op.attributes = {"axis": 7}
        case 2:
            op.operands = op.operands[::-1]
        case 3:
            op.operands = [rng.choice(earlier), *op.operands[1:]]
        case 4:
            op.region.outputs = [*op.region.outputs[:-1], rng.choice(earlier)]
        case 5 if op.results[0].type.dtype:
            op.results[0].type = Type("bool", (3,))
        case 6:
            for value in graph.values:
                value.scalar = value.scalar and 0.25
        case 7:
            op.control_inputs = [] if op.control_inputs else op.region.ops[:1]
    return copied(graph, graph.functions)


def test_a_difference_is_never_missed_and_the_entries_add_up():
    differing = 0
    for seed in range(400):
        rng = random.Random(seed)
        graph = random_graph(rng)
        other = damage(copied(graph, graph.functions), rng)
        difference = diff(graph, disguised(other, rng))
        if fingerprint(graph) != fingerprint(other):
            differing += 1
            assert difference, seed
        net = Counter()
        for change in difference.changes:
            net.update(list(change.added) * change.count)
            net.subtract(list(change.removed) * change.count)
        assert {kind: count for kind, count in net.items() if count} == difference.counts, seed
    assert differing > 240


def test_hunks_of_one_wiring_read_as_each_would_alone(monkeypatch):
    def entries():
        for seed in range(150):
            rng = random.Random(seed)
            graph = with_dead_twins(rng)
            for op in rng.sample(graph.ops, 2):
                op.attributes = {"axis": rng.randrange(2)}
            other = copied(graph, graph.functions)
            for op in rng.sample(other.ops, len(other.ops) // 3):
                op.operands = op.operands[:: rng.choice([1, -1])]
                op.attributes = rng.choice([op.attributes, {"axis": 0}, {"axis": 2}])
            yield [change.record() for change in diff(graph, copied(other, other.functions)).changes]

    shared = list(entries())
    assert sum(entry["count"] > 1 for own in shared for entry in own) > 10
    monkeypatch.setattr(hunks, "_are_plain", lambda side, nodes: False)
    assert list(entries()) == shared


# Each rule's pattern and replacement, as `diff` writes them, and the nodes of one site from `x` to `y`.
RULES = [
    ("Mul(x, Sigmoid(x))", "HardSwish(x)", ["t = Sigmoid(x)", "y = Mul(x, t)"]),
    ("Add(MatMul(x, y), z)", "Gemm(x, y, z)", ["t = MatMul(x, w)", "y = Add(t, b)"]),
    ("Neg(Neg(x))", "x", ["t = Neg(x)", "y = Neg(t)"]),
    ("Div(x, y)", "Mul(x, Reciprocal(y))", ["y = Div(x, w)"]),
    ("Transpose(Erf(x))", "Erf(Transpose(x))", ["t = Erf(x)", "y = Transpose(t)"]),
]


def planted(site, rng):
    """A random model with some sites. The op after each is of no kind that a rule has, so they are plainly apart."""
    nodes, values, sites = [], ["a"], rng.randint(1, 6)
    for number in range(sites):
        for step in range(rng.randint(1, 3)):
            kind = rng.choice(["Relu", "Tanh", "Max", *["Add", "Mul"] * bool(step)])
            operands = [values[-1]] + [rng.choice(values)] * (kind not in ("Relu", "Tanh"))
            values.append(f"v{number}_{step}")
            nodes.append(f"{values[-1]} = {kind}({', '.join(operands)})")
        names = {"x": values[-1], "t": f"t{number}", "y": f"y{number}"}
        for node in site:
            words = node.replace("(", "( ").replace(",", " ,").replace(")", " )").split()
            nodes.append(" ".join(names.get(word, word) for word in words))
        values.append(names["y"])
    return onnx_text("a, w, b", "out", *nodes, f"out = Relu({values[-1]})"), sites


@pytest.mark.parametrize(("before", "after", "site"), RULES, ids=[rule[0] for rule in RULES])
def test_the_diff_of_a_rewrite_gives_back_its_rule(before, after, site):
    for seed in range(15):
        rng = random.Random(seed)
        text, sites = planted(site, rng)
        graph = logicmatch.load(text)
        rewritten = logicmatch.rewrite(f"r = {before}; replace(r, {after})", graph).graph
        changes = diff(graph, disguised(rewritten, rng)).changes
        assert [(change.count, change.before, change.after) for change in changes] == [
            (sites, before, after)
        ], seed
