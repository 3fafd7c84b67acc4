"""Finds the values that a path or a link can lead to."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from logicmatch.compiler.joins import Join
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Apply, Condition, Through
from logicmatch.patterns.variants import via_kinds


def reachable(join: Join, values: Collection[Value], passed: set[Op]) -> set[Value]:
    """The values that a path or a link can lead to from its entry's. Adds a path's ops to `passed`."""
    part = join.part
    if isinstance(part, Through):
        return _along_first_operands(values, part.kinds, join.entry in part.results, passed)
    assert isinstance(part, Condition) and isinstance(part.expression, Apply)
    link = part.expression
    forward = join.entry == join.labels[0]
    via = via_kinds(link) if link.function == "dominates" else None
    if forward:
        sources = _siblings(values) if link.function == "feeds" else values
        return {result for op in downstream(sources, via) for result in op.results if result}
    operands = _upstream(values, via)
    return _siblings(operands) if link.function == "feeds" else operands


def downstream(values: Iterable[Value], via: tuple[str, ...] | None) -> set[Op]:
    """The users of `values`, and on through ops of the `via` kinds: any if it is empty, none if it is None."""
    found: set[Op] = set()
    frontier = {user for value in values for user in value.users}
    while frontier:
        found |= frontier
        onward = [op for op in frontier if via is not None and (not via or op.kind in via)]
        frontier = {user for op in onward for result in op.results if result for user in result.users} - found
    return found


def _upstream(values: Iterable[Value], via: tuple[str, ...] | None) -> set[Value]:
    found: set[Value] = set()
    ops = {value.producer for value in values}
    while frontier := {operand for op in ops if op for operand in op.operands if operand} - found:
        found |= frontier
        ops = {
            op
            for value in frontier
            if (op := value.producer) and via is not None and (not via or op.kind in via)
        }
    return found


def _siblings(values: Iterable[Value]) -> set[Value]:
    return {result for value in values if value.producer for result in value.producer.results if result}


def _along_first_operands(
    values: Iterable[Value], kinds: tuple[str, ...], inwards: bool, passed: set[Op]
) -> set[Value]:
    found: set[Value] = set()
    frontier = set(values)
    while frontier:
        found |= frontier
        near = (
            {value.producer for value in frontier}
            if inwards
            else {op for value in frontier for op in value.users}
        )
        ops = [op for op in near if op and (not kinds or op.kind in kinds)]
        passed.update(ops)
        frontier = {
            value for op in ops for value in (op.operands if inwards else op.results)[:1] if value
        } - found
    return found
