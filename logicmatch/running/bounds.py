"""Finds how much a symbolic size must grow to pass a fixed bound, such as the end of a `Slice`.

A change to such a bound shows only on inputs that are larger than the usual ones.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy

from logicmatch.dumps.loading import load
from logicmatch.formats.common.source import Source
from logicmatch.ir.parts import Op
from logicmatch.running.input_roles import MEASURES, Flow
from logicmatch.running.models import RunnableModel
from logicmatch.running.runtime import Arrays

PROBE = 32
"""How much a size is raised to see what grows with it. It is enough to show after a few strides."""

_COMPARING = frozenset(
    ("Min", "Max", "Clip", "Mod", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual")
)
_FEW_ELEMENTS = 8


def bounding(nodes: Sequence[Any]) -> list[Any]:
    """The nodes that may hold a size to a bound."""
    return [node for node in nodes if node.op_type == "Slice" or node.op_type in _COMPARING]


def rises(
    model: RunnableModel, nodes: Sequence[Any], usual: Arrays, probes: Mapping[str | None, Arrays]
) -> Iterator[tuple[str | None, int]]:
    """Each symbol that would take one of these nodes past a bound, and how much it must be raised for that.

    `probes` has, for each symbol, the inputs in which it is raised by PROBE.
    """
    names = [name for node in nodes for name in node.input if name]
    first, *others = model.run([usual, *probes.values()], names)
    for symbol, raised in zip(probes, others, strict=True):
        for node in nodes if isinstance(first, dict) and isinstance(raised, dict) else ():
            pairs = zip(_held(node, first), _held(node, raised), strict=False)
            for (size, bound), (larger, same) in pairs:
                if bound == same and size < larger and size <= bound:
                    yield symbol, math.ceil((bound + 2 - size) * PROBE / (larger - size))


def inner_rises(model: RunnableModel, nodes: Sequence[Any], most: int, most_strided: int) -> list[int]:
    """How much to raise any symbol, up to `most`, to pass the bounds of nodes in branches, loops and functions.

    A run shows none of their values. So the bound is the largest constant that goes into one, and the second rise,
    up to `most_strided`, allows for strides.
    """
    source = Source("<model>", model.proto.SerializeToString())
    source.folder = model.folder
    graph, names = load(source, format="onnx", inline=True), {node.output[0] for node in nodes}
    flow, kinds = Flow(graph), {node.op_type for node in nodes}
    alike = (op for kind in kinds for op in graph.ops_by_kind.get(kind, ()))
    ops = (op for op in alike if any(value and value.name in names for value in op.source.results))
    rises = (abs(bound) + 2 for op in ops for bound in _stated_bounds(op, flow) if bound)
    rise = max((one for one in rises if one <= most), default=0)
    return [rise, max(rise, min(rise * PROBE, most_strided))] if rise else []


def _stated_bounds(op: Op, flow: Flow) -> Iterator[int]:
    """The integers that go into an op's bounds: constants, and fixed sizes that are measured."""
    behind = flow.behind(filter(None, op.operands[1:3] if op.kind == "Slice" else op.operands))
    makers = (value.producer for value in behind if value.producer)
    measured = [value for maker in makers if maker.kind in MEASURES for value in maker.operands if value]
    if op.kind != "Slice" and not measured:
        return  # it compares data, and no size
    yield from (size for value in measured for size in value.type.shape or () if isinstance(size, int))
    for value in behind:
        yield from map(int, flow.numbers(value)) if "int" in (value.type.dtype or "") else ()
    for setting in map(op.attributes.get, ("starts", "ends")):
        yield from (one for one in setting if isinstance(one, int)) if isinstance(setting, tuple) else ()


def _held(node: Any, values: Any) -> list[tuple[int, int]]:
    """The sizes that a node holds to bounds in one run, each with its bound."""
    operands = [values.get(name) for name in node.input]
    if node.op_type != "Slice":
        small = [one for one in operands if _are_sizes(one)]
        pairs = (numpy.broadcast(one, other) for one in small for other in small if one is not other)
        return [(abs(int(size)), abs(int(bound))) for each in pairs for size, bound in each]
    # Before opset 10, the bounds are attributes.
    settings: dict[str, Any] = {one.name: one.ints for one in node.attribute}
    settings |= dict(zip(("starts", "ends", "axes"), operands[1:], strict=False))
    axes = range(len(settings["ends"])) if settings.get("axes") is None else settings["axes"]
    return [
        (operands[0].shape[axis], abs(int(bound)))
        for key in ("starts", "ends")
        for axis, bound in zip(axes, settings[key], strict=False)
    ]


def _are_sizes(value: Any) -> bool:
    return isinstance(value, numpy.ndarray) and value.dtype.kind == "i" and value.size <= _FEW_ELEMENTS
