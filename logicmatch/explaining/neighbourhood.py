"""Finds the ops that a near miss may bind: those of the right kinds, and whatever stands next to them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cache

from logicmatch.compiler.joins import anchors
from logicmatch.compiler.plan import Plan
from logicmatch.explaining.repeats import Sorts
from logicmatch.explaining.requirements import LONGEST_GAP
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Call, Label, Through, labels_of
from logicmatch.slicing.reach import reachable
from logicmatch.slicing.slicer import Domains, Slice, candidates, slice_inner, values_at, values_named

_FEW_CANDIDATES = 300
# A value with more readers than this, such as a mask, joins layers and not the ops of one place.
_FEW_READERS = 16
_MANY_READERS = 100


def relaxed_slice(
    plan: Plan, graph: Graph, sorts: Sorts, misses: int, taken: set[Op], within: set[Op] | None = None
) -> Slice:
    """The slice of the ops that a near miss may bind.

    `misses` is how many near misses are wanted at most. With `within`, those are all that lie among these ops.
    """

    @cache
    def readers(value: Value) -> Collection[Op]:
        """The readers worth trying. Of thousands of branches, a few of each sort are enough."""
        if len(value.users) <= _MANY_READERS:
            return value.users
        return sorts.first_of_each(set(value.users) - taken, misses * len(calls))

    calls = [call._replace(commutative=len(call.operands) == 2) for call in plan.variant.calls]
    anchored = values_named(anchors(plan.variant), graph)
    starts_anywhere = not anchored and not any(call.kinds for call in calls)
    near = [
        {
            op
            for op in (candidates(call, None, {}, graph) if within is None else within)
            if op not in taken and (op.kind in call.kinds or not call.kinds)
        }
        if call.kinds or starts_anywhere
        else set()
        for call in calls
    ]
    if within is None and sum(map(len, near)) > _FEW_CANDIDATES:
        kept = sorts.first_of_each(set().union(*near), misses)
        kept |= {
            op
            for values in anchored.values()
            for value in values
            for op in (value.producer, *readers(value))
            if op
        }
        kept = ops_around(kept, len(calls))
        near = [ops & kept for ops in near]
    # An op of any kind has no candidates of its own, so each takes one more round to reach.
    for _ in range(1 + bool(anchored) + sum(not call.kinds for call in calls)):
        near = _widened(calls, near, anchored, _path_ends(plan), readers)
    near = [{op for op in ops if op not in taken} for ops in near]
    part = Slice(plan, {position: sorted(ops, key=lambda op: op.id) for position, ops in enumerate(near)})
    part.values = {label: set() for label in plan.variant.labels}
    for call, ops in zip(calls, near, strict=True):
        for label in labels_of(call):
            part.values[label] |= values_at(call, label, ops)
    for join in plan.joins:
        if isinstance(join.part, Through) and join.entry:
            ends: set[Value] = reachable(join, part.values[join.entry], part.passed)
            for label in join.labels:
                part.values[label] |= ends
    slice_inner(part, graph)
    return part


def ops_around(seeds: Collection[Op], op_count: int) -> set[Op]:
    """The ops that a near miss of so many ops could hold, if it holds one of `seeds`."""
    found, frontier = set(seeds), set(seeds)
    for _ in range(op_count + LONGEST_GAP):
        values = {value for op in frontier for value in (*op.operands, *op.results) if value}
        frontier = {value.producer for value in values if value.producer}
        frontier.update(user for value in values if len(value.users) <= _FEW_READERS for user in value.users)
        frontier -= found
        found |= frontier
    return found


def _path_ends(plan: Plan) -> dict[Label, set[Label]]:
    """Maps each label to the labels that are the same value where the paths between them are empty."""
    same = {label: {label} for label in plan.variant.labels}
    for path in plan.variant.paths:
        joined = set[Label]().union(*map(same.__getitem__, labels_of(path)))
        same |= dict.fromkeys(joined, joined)
    return same


def _widened(
    calls: list[Call],
    near: list[set[Op]],
    anchored: Domains,
    same: dict[Label, set[Label]],
    readers: Callable[[Value], Collection[Op]],
) -> list[set[Op]]:
    wider = []
    for position, call in enumerate(calls):
        ops = set(near[position])
        for label in labels_of(call):
            others = [
                values_at(other, shared, near[at])
                for at, other in enumerate(calls)
                for shared in same[label].intersection(labels_of(other))
                if at != position
            ]
            values = anchored.get(label) or set().union(*others)
            if label in call.results:
                ops.update(value.producer for value in values if value.producer)
            else:
                ops.update(*map(readers, values))
        wider.append(ops)
    return wider
