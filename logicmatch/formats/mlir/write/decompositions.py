"""Finds the decomposition of a new `stablehlo.composite`: the dump's own ops between its operands and its results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from logicmatch.formats.mlir.write.new_types import COMPOSITE, RESHAPE, TRANSPOSE, own_operands
from logicmatch.ir.edits import NewOp, is_new
from logicmatch.ir.parts import Op, Value

_MOST_OPS = 1000


class Route(NamedTuple):
    """The new transpositions and reshapes between a composite and a value of the dump, the composite's end first."""

    steps: list[NewOp]
    end: Value


class Decomposition(NamedTuple):
    """`ops` compute the ends of `results`. `arguments` says which operand's end each value that they read is."""

    operands: list[Route]
    ops: list[Op]
    results: list[Route]
    arguments: dict[Value, Value]


def needs_one(op: NewOp) -> bool:
    return bool(COMPOSITE.fullmatch(op.kind)) and "decomposition" not in op.attributes


def layout_readers(new_ops: Iterable[NewOp]) -> dict[Value | None, NewOp]:
    return {op.operands[0]: op for op in new_ops if _is_layout(op)}


def decomposition(
    op: NewOp,
    readers: Mapping[Value | None, NewOp],
    olds: Mapping[Value, Value],
    replacements: Mapping[Value, Value],
    has_effects: Callable[[Op], bool],
) -> Decomposition:
    """`olds` has the value whose place each new one takes. Raises a ValueError that says why there is none."""
    operands, results = [], []
    for value in own_operands(op):
        steps: list[NewOp] = []
        while value and is_new(value) and value not in olds and isinstance(maker := value.producer, NewOp):
            if not _is_layout(maker):
                raise ValueError(f"it reads a new `{maker.kind}`, which cannot be undone")
            steps.append(maker)
            value = maker.operands[0]
        if value is None:
            raise ValueError("one of its operands is absent")
        operands.append(Route(steps, value))
    for value in op.results:
        steps = []
        while value and is_new(value) and value not in olds and value in readers:
            steps.append(readers[value])
            value = readers[value].results[0]
        if value is None or (is_new(value) and value not in olds):
            raise ValueError("one of its results replaces no value")
        results.append(Route(steps, olds.get(value, value)))
    ends = {route.end for route in operands}
    ops: set[Op] = set()
    arguments: dict[Value, Value] = {}
    made = {route.end for route in results}
    waiting = list(made)
    while waiting:
        value = waiting.pop()
        given = value if value in ends else None if value in made else replacements.get(value)
        if given in ends:
            arguments[value] = given
        elif value.producer is None or len(ops) > _MOST_OPS:
            raise ValueError(f"what it replaces depends on `{value.name}`, and not only on its operands")
        elif has_effects(value.producer):
            raise ValueError(f"`{value.producer.name}` has effects")
        elif value.producer not in ops:
            ops.add(value.producer)
            waiting += read_from_outside(value.producer)
    return Decomposition(operands, sorted(ops, key=lambda one: one.id), results, arguments)


def read_from_outside(op: Op) -> list[Value]:
    """An op's operands, and the values that its regions capture or return from outside."""
    ops = [op, *(inner for region in op.regions for inner in region.walk())]
    regions = [region for one in ops for region in one.regions]
    own = {*(v for region in regions for v in region.arguments), *(v for one in ops for v in one.results)}
    read = [*(v for one in ops for v in one.operands), *(v for region in regions for v in region.outputs)]
    return [value for value in dict.fromkeys(read) if value and value not in own]


def _is_layout(op: NewOp) -> bool:
    return len(op.operands) == 1 and bool(TRANSPOSE.fullmatch(op.kind) or RESHAPE.fullmatch(op.kind))
