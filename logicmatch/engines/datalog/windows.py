"""Finds matches in order without answer sets: narrows each op's candidates until the join is small."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from logicmatch.compiler import asp
from logicmatch.compiler.plan import Plan
from logicmatch.compiler.rules import atom
from logicmatch.engines.interface import Found, Key
from logicmatch.ir.graph import Graph
from logicmatch.slicing.estimate import join_size
from logicmatch.slicing.slice_facts import FactSet
from logicmatch.slicing.slicer import Slice, Slicer

_WINDOW_ROWS = 200
_ABSENT = -1
Windows = Mapping[int, range]
"""The ids that the op at a position may have."""


class WindowedSearch:
    """A search that joins one small window of candidates at a time.

    Its plans have every choice made, so that each op has one position.
    """

    def __init__(
        self, plans: Sequence[Plan], graph: Graph, solve: Callable[[Sequence[Plan], asp.Facts], Found]
    ) -> None:
        self._plans = {plan.number: _confined(plan) for plan in plans}
        self._graph = graph
        self._solve = solve
        self._taken: set[int] = set()

    def exclude(self, ops: Iterable[int]) -> None:
        self._taken.update(ops)

    def in_order(self, size: int | None = None) -> Iterator[Found]:
        """The matches, in groups that bind the same ops."""
        waiting: list[Windows] = [{}]
        while waiting:
            windows = waiting.pop()
            slices = self._slices(windows, size)
            if halves := self._halves(windows, slices):
                waiting += reversed(halves)
            elif slices:
                yield from self._groups(slices)

    def everything(self, most: int) -> Found | None:
        found: Found = {}
        for group in self.in_order():
            found |= group
            if len(found) > most:
                return None
        return found

    def _slices(self, windows: Windows, size: int | None) -> list[Slice]:
        def admits(position: int, op: int) -> bool:
            return op not in self._taken and (position not in windows or op in windows[position])

        fitting = [
            plan
            for plan in self._plans.values()
            if size in (None, len(plan.ops))
            and all(_ABSENT in window for position, window in windows.items() if position >= len(plan.ops))
        ]
        return [part for part in map(Slicer(self._graph, admits=admits).slice, fitting) if not part.is_empty]

    def _halves(self, windows: Windows, slices: Sequence[Slice]) -> list[Windows]:
        """Splits the first position that is still open, which keeps the halves in the order of their matches."""
        if (
            sum(join_size(part, self._graph, 0) * part.plan.ordering.copies for part in slices)
            <= _WINDOW_ROWS
        ):
            return []
        for position in range(max(len(part.ops) for part in slices)):
            ids = sorted({id_ for part in slices for id_ in _ids(part, position)})
            if len(ids) > 1:
                middle = ids[len(ids) // 2]
                return [
                    {**windows, position: half}
                    for half in (range(ids[0], middle), range(middle, ids[-1] + 1))
                ]
        return []

    def _groups(self, slices: Sequence[Slice]) -> Iterator[Found]:
        facts = FactSet(slices).tables(self._graph)
        facts["admitted", 3] = [
            (op, part.plan.number, at) for part in slices for at in part.ops for op in part.op_ids(at)
        ]
        found = self._solve([part.plan for part in slices], facts)

        def ops_of(key: Key) -> Key:
            return key[1 : 1 + len(self._plans[key[0]].ops)]

        for ops, keys in groupby(sorted(found, key=ops_of), ops_of):
            yield {key: found[key] for key in keys if self._taken.isdisjoint((*ops, *found[key]))}


def _ids(part: Slice, position: int) -> Sequence[int]:
    return part.op_ids(position) if position in part.ops else [_ABSENT]


def _confined(plan: Plan) -> Plan:
    """The plan, with each op held to the candidates for its own position."""
    goals = [
        goal._replace(
            literals=(*goal.literals, atom("admitted", plan.ops[goal.position], plan.number, goal.position))
        )
        if goal.position is not None
        else goal
        for goal in plan.goals
    ]
    return replace(plan, requirements=[*goals])
