"""The walk from a residual's x to its branch ends early, and loses nothing by that."""

import os
import random

import pytest
from support import onnx_graph

import logicmatch
from logicmatch.meaning.program import Depth, Meaning, nodes_of

SEEDS = range(int(os.environ.get("LOGICMATCH_SEEDS", "6")))
OPERAND_COUNTS = {"AddV2": 2, "MatMul": 2, "Relu": 1, "Log1p": 1, "Unknown": 2}


def whole_meaning(graph):
    return Meaning(nodes_of(graph), Depth.COUNTS, may_shorten=False)


def graphdef(nodes):
    inputs = ("".join(f' input: "{one}"' for one in operands) for _, _, operands in nodes)
    lines = (
        f'node {{ name: "{name}" op: "{kind}"{its} }}'
        for (name, kind, _), its in zip(nodes, inputs, strict=True)
    )
    return logicmatch.load("\n".join([*lines, "versions { producer: 1 }\n"]))


@pytest.mark.parametrize(
    "layer",
    [
        "n{0} = my.Norm(v{0})  m{0} = MatMul(n{0}, w)  v{1} = Add(v{0}, m{0})",
        "m{0} = MatMul(v{0}, w)  v{1} = Add(v{0}, m{0})  s{0} = MatMul(m{0}, w)  skip{1} = Add(skip{0}, s{0})",
        "m{0} = MatMul(v{0}, w)  v{1} = Add(v{0}, m{0})  skip{1} = my.Join(skip{0}, m{0})",
        "m{0} = MatMul(v{0}, w)  v{1} = Gemm(m{0}, w, v{0})  skip{1} = my.Join(skip{0}, m{0})",
        "m{0} = MatMul(v{0}, w)  n{0}, a{0}, b{0}, v{1} = com.microsoft.SkipLayerNormalization(m{0}, v{0}, w)"
        "  skip{1} = my.Join(skip{0}, m{0})",
    ],
    ids=[
        "an op with no meaning",
        "a sum of skips",
        "a chain of ops with no meaning",
        "a sum inside an op",
        "a sum that is a later result",
    ],
)
def test_x_is_not_followed_through_every_later_layer(layer):
    meaning = whole_meaning(
        onnx_graph("v0, skip0, w", "v50", *(layer.format(at, at + 1) for at in range(50)))
    )
    assert len(meaning.rows("residual", 3)) == 50
    assert len(meaning.rows("reached", 2)) <= 8 * 50


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("has_loop", [False, True])
def test_the_walk_ends_in_any_order(seed, has_loop):
    nodes = [("w", "Placeholder", []), ("skip0", "Placeholder", []), ("again", "Unknown", ["v0"])]
    nodes += [("v0", "Unknown", ["w", "again"] if has_loop else ["w"])]
    for at in range(50):
        nodes += [(f"n{at}", "Unknown", [f"v{at}"]), (f"m{at}", "MatMul", [f"n{at}", "w"])]
        nodes += [(f"v{at + 1}", "AddV2", [f"v{at}", f"m{at}"])]
        nodes += [(f"skip{at + 1}", "AddV2", [f"skip{at}", f"m{at}"])]
    meaning = whole_meaning(graphdef(random.Random(seed).sample(nodes, len(nodes))))
    assert len(meaning.rows("residual", 3)) == 50
    assert len(meaning.rows("reached", 2)) <= 8 * 50


def test_a_branch_that_goes_round_a_loop():
    nodes = [("x", "Placeholder", []), ("w", "Placeholder", []), ("h", "Unknown", ["w", "back"])]
    nodes += [("y", "AddV2", ["x", "h"]), ("m", "MatMul", ["x", "y"]), ("back", "Relu", ["m"])]
    for order in (nodes, nodes[::-1]):
        assert [one.op.name for one in logicmatch.scan(graphdef(order), only="residual")] == ["y"]


@pytest.mark.parametrize("branch", ["my.Op(m)", "my.Op(w, m)", "Relu(m)"])
@pytest.mark.parametrize(("first", "count"), [("MatMul(x, w)", 1), ("Sin(x)", 0)])
def test_a_layer_counts_whatever_reads_it(branch, first, count):
    graph = onnx_graph("x, w", "y", f"m = {first}", f"b = {branch}", "y = Add(x, b)")
    assert len(logicmatch.scan(graph, only="residual")) == count


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_the_ops_changes_no_residual(seed):
    def residuals(nodes):
        return sorted(one.op.name for one in logicmatch.scan(graphdef(nodes), only="residual"))

    rng, nodes = random.Random(seed), [("x", "Placeholder", []), ("w", "Placeholder", [])]
    for at, kind in enumerate(rng.choices(list(OPERAND_COUNTS), k=200)):
        operands = [rng.choice(nodes[-2:])[0], rng.choice(nodes[-8:])[0]]
        nodes.append((f"v{at}", kind, operands[: OPERAND_COUNTS[kind]]))
    in_order = residuals(nodes)
    assert in_order
    assert residuals(rng.sample(nodes, len(nodes))) == in_order
    for at in rng.sample(range(len(nodes)), 3):
        assert residuals([*nodes[:at], *nodes[at + 1 :], nodes[at]]) == in_order


@pytest.mark.parametrize("kind", ["Log1p", "Unknown"])
def test_one_op_out_of_order_is_enough(kind):
    nodes = [("x", "Placeholder", []), ("w", "Placeholder", []), ("n", kind, ["r"])]
    nodes += [("y", "AddV2", ["x", "n"]), ("m", "MatMul", ["x", "w"]), ("r", "Relu", ["m"])]
    assert [one.op.name for one in logicmatch.scan(graphdef(nodes), only="residual")] == ["y"]
