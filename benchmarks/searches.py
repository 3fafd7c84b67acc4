"""Patterns with many choices, and searches that could blow up."""

from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import dumps
from against_peers import CHAIN, QKV
from layers import Node
from measuring import Bench, Row, agree, bindings, within

TWELVE_OPS = """
attended = MatMul(MatMul(Softmax(commutative(Mul(s, scale))), v), wo)
assert is_const(scale)
r = commutative(Add(optional(Add(attended, bo)), x))
hidden = Relu(commutative(Add(MatMul(LayerNormalization(r, ...), wh), bh)))
y = optional(commutative(Add(MatMul(hidden, wd), bd)))
"""
OPTIONAL_KINDS = "Add Transpose Mul Softmax Cast Reshape Identity Sub Div Neg Tanh LayerNormalization"
TWELVE_OPTIONAL = "y = Relu({})".format(
    reduce(lambda inner, kind: f"optional({kind}({inner}, ...))", OPTIONAL_KINDS.split(), "MatMul(x, w)")
)
SKIP_CONNECTION = "y = Add(p, q); assert dominates(p, y)"
LONG_RUN = "Relu(through(Relu(x), Relu))"


def residual(count: int) -> bytes:
    nodes, skip = [], "x"
    for index in range(count // 5):
        first, inner, second, total, out = (f"{name}{index}" for name in "abcde")
        nodes += [Node(first, "matmul", [skip, "w"]), Node(inner, "relu", [first])]
        nodes += [Node(second, "matmul", [inner, "w"]), Node(total, "add", [skip, second])]
        nodes.append(Node(skip := out, "relu", [total]))
    return dumps.onnx_model(nodes, ["w"], [skip]).SerializeToString()


def relus(count: int) -> bytes:
    nodes = [Node(f"r{index}", "relu", [f"r{index - 1}" if index else "x"]) for index in range(count)]
    return dumps.onnx_model(nodes, [], [nodes[-1].result]).SerializeToString()


def functions(count: int, width: int) -> bytes:
    """Each has `width` products of its argument, and one exponential."""
    type_ = "tensor<4xf32>"
    body = "".join(f"    %{index} = stablehlo.multiply %x, %x : {type_}\n" for index in range(width))
    body += f"    %e = stablehlo.exponential %0 : {type_}\n    return %e : {type_}\n"
    return (
        "module {\n"
        + "".join(f"  func.func @f{index}(%x: {type_}) -> {type_} {{\n{body}  }}\n" for index in range(count))
        + "}\n"
    ).encode()


def _dump(bench: Bench, maker: object, *sizes: int) -> Path:
    path = bench.folder / "-".join([maker.__name__, *map(str, sizes)])
    path.write_bytes(maker(*sizes))
    return path


def choices(bench: Bench) -> Iterator[Row]:
    dump = bench.dump("onnx", 100_000)
    chain, _ = bench.in_memory(dump, bindings(CHAIN))
    whole_chain = bench.command("query", CHAIN, dump, "--count").seconds
    for work, pattern, count in (
        ("12 optional ops", TWELVE_OPTIONAL, 5000),
        ("12 ops, 4 commutative and 2 optional", TWELVE_OPS, 10_000),
    ):
        elapsed, found = bench.in_memory(dump, bindings(pattern))
        agree(len(found), count, work)
        yield within(f"{work}, 100,000 ops in memory", elapsed, "3-op chain", chain, 3)
        whole = bench.command("query", pattern, dump, "--count").seconds
        yield within("the same, whole process", whole, "3-op chain", whole_chain, 3)


def blow_ups(bench: Bench) -> Iterator[Row]:
    baseline, name = (
        bench.command("query", CHAIN, bench.dump("onnx", 10_000)).seconds,
        "a 10,000-op query",
    )
    for work, words, count, target in (
        (
            "`dominates` on a 10,000-op residual network",
            [SKIP_CONNECTION, _dump(bench, residual, 10_000)],
            2000,
            10,
        ),
        ("`through --first` on a 2,000-op chain", [LONG_RUN, _dump(bench, relus, 2000), "--first"], 1, 10),
        ("QKV on 2,000 siblings, `--limit 5`", [QKV, bench.dump("siblings", 2000), "--limit", 5], 5, 3),
        ("QKV on 2,000 siblings, `--disjoint`", [QKV, bench.dump("siblings", 2000), "--disjoint"], 666, 5),
    ):
        run = bench.command("query", *words, "--json")
        agree(len(run.output.splitlines()), count, work)
        yield within(f"{work}, whole process", run.seconds, name, baseline, target)


def many_functions(bench: Bench) -> Iterator[Row]:
    apart = "a = stablehlo.multiply(x, x); b = stablehlo.exponential(y)"
    triples = "; ".join(f"{label} = stablehlo.multiply(x, x)" for label in "abc")
    for work, job, width, each, count in (
        ("two unconnected ops", bindings(apart), 1, 1, 1000),
        ("disjoint triples of 60 siblings", bindings(triples, disjoint=True), 60, 20, 20),
    ):
        few, _ = bench.in_memory(_dump(bench, functions, count, width), job)
        many, found = bench.in_memory(_dump(bench, functions, 10 * count, width), job)
        agree(len(found), 10 * count * each, work)
        yield within(f"{work} in each of {10 * count:,} functions, in memory", many, f"{count:,}", few, 12)


GROUPS = {"choices": choices, "blow-ups": blow_ups, "many-functions": many_functions}
