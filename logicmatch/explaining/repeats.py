"""Leaves out the repeats in a large graph: layers that look alike miss alike, and only a few misses are shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter

from logicmatch.compiler.plan import Plan
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value

# Operands from further back than this, such as a mask that every layer reads, count as equally far.
_NEARBY = 64
_DEEPEST_COMPARISON = 6


class Sorts:
    """The sorts of a graph's ops. Two are of one sort if their surroundings are the same as far as a plan reaches."""

    def __init__(self, plan: Plan, graph: Graph) -> None:
        self._plan, self._graph = plan, graph

    def first_of_each(self, ops: Iterable[Op], keep: int) -> set[Op]:
        """The first `keep` of each sort among `ops`."""
        groups = defaultdict(list)
        colours = self._colours
        for op in sorted(ops, key=attrgetter("id")):
            groups[colours[op.id]].append(op)
        return {op for group in groups.values() for op in group[:keep]}

    @cached_property
    def _colours(self) -> list[int]:
        plan, graph = self._plan, self._graph
        colours = _own_colours(plan, graph)
        operands = [[value.id for value in op.operands if value] for op in graph.ops]
        results = [[value.id for value in op.results if value] for op in graph.ops]
        for _ in range(min(len(plan.ops) - 1, _DEEPEST_COMPARISON)):
            around = [0] * len(graph.values)
            for colour, read, made in zip(colours, operands, results, strict=True):
                for value in read:
                    around[value] += colour
                for value in made:
                    around[value] -= colour
            colours = [
                hash((colour, *map(around.__getitem__, read + made)))
                for colour, read, made in zip(colours, operands, results, strict=True)
            ]
        return colours


def _own_colours(plan: Plan, graph: Graph) -> list[int]:
    calls = [call for inner in plan.with_inner() for call in inner.variant.calls]
    keys = {
        kind: sorted({key for call in calls if kind in (call.kinds or [kind]) for key, _ in call.attributes})
        for kind in graph.ops_by_kind
    }
    controlled = {op for edge in graph.controls for op in edge}
    looks = [
        hash((value.type, value.returned, value.is_const, value.is_arg, repr(value.scalar)))
        for value in graph.values
    ]

    def seen_from(op: Op, value: Value | None) -> tuple[int, ...]:
        if value is None:
            return ()
        maker = value.producer
        return looks[value.id], min(
            op.id - maker.id, _NEARBY
        ) if maker and maker.region is op.region else _NEARBY + 1

    return [
        hash(
            (
                op.kind,
                op in controlled,
                # As text, since -1 and -2 hash alike.
                *[repr(op.attributes.get(key)) for key in keys[op.kind]],
                *[seen_from(op, value) for value in (*op.operands, *op.results)],
            )
        )
        for op in graph.ops
    ]
