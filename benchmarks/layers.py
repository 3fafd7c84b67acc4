"""Repeated transformer layers as plain data, from which each tool builds the same graph."""

from collections.abc import Iterator
from typing import NamedTuple

WIDTH = 4
# Each op of a layer, with its operands. `x` is the layer's input, `w*` and `b*` are its own weights.
LAYER = """
    n  norm x
    q  matmul n wq
    k  matmul n wk
    v  matmul n wv
    qb add q bq
    kt transpose k
    s  matmul qb kt
    sc mul s scale
    p  softmax sc
    a  matmul p v
    o  matmul a wo
    ob add o bo
    r  add ob x
    m  norm r
    h  matmul m wh
    hb add h bh
    g  relu hb
    d  matmul g wd
    db add d bd
    y  add db r
"""
STEPS = [line.split() for line in LAYER.strip().splitlines()]
OPS_A_LAYER = len(STEPS)


class Node(NamedTuple):
    result: str
    kind: str
    operands: list[str]


def nodes(op_count: int) -> Iterator[Node]:
    for layer in range(op_count // OPS_A_LAYER):
        names = {"x": f"y{layer - 1}" if layer else "x", "scale": "scale"}
        for result, kind, *operands in STEPS:
            yield Node(f"{result}{layer}", kind, [names.get(name, f"{name}{layer}") for name in operands])


def weights(op_count: int) -> list[str]:
    """Every one is a WIDTH by WIDTH matrix, as are all the values."""
    own = [name for step in STEPS for name in step[2:] if name[0] in "wb"]
    return ["scale", *(f"{name}{layer}" for layer in range(op_count // OPS_A_LAYER) for name in own)]


def output(op_count: int) -> str:
    return f"y{op_count // OPS_A_LAYER - 1}"
