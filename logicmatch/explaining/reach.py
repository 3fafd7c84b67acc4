"""Finds the ops that could be in one near miss with some seeds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import permutations

from logicmatch.compiler.plan import Plan
from logicmatch.explaining.requirements import LONGEST_GAP, first_operands, links
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Call, Through

# A value with more readers than this, such as a mask, joins layers and not the ops of one place.
FEW_READERS = 16


def ops_around(seeds: Collection[Op], op_count: int) -> set[Op]:
    """The ops that a miss of so many ops could hold, if it holds one of `seeds`, however far it is from a match."""
    found, frontier = set(seeds), set(seeds)
    for _ in range(op_count + LONGEST_GAP):
        found |= (frontier := _touching(_values(frontier)) - found)
    return found


class LightMisses:
    """The reach of the misses that have at most two faults.

    Their ops touch each other, but for two gaps at most. So from some op of each, every other lies beyond one at most.
    """

    def __init__(self, plans: Collection[Plan]) -> None:
        self._width = max(len(plan.ops) for plan in plans)
        self._has_links = any(map(links, plans))
        self._path_kinds = {kind for plan in plans for path in plan.variant.paths for kind in path.kinds}
        self._partners = defaultdict[str, set[str]](set)  # the kinds that one miss may hold beside each
        for plan in plans:
            for call, other in permutations(plan.variant.calls, 2):
                for kind in call.kinds:
                    self._partners[kind].update(other.kinds)
        steps = (step for plan in plans for step in plan.variant.steps if isinstance(step, Call | Through))
        self._takes_any_kind = not all(step.kinds for step in steps)

    def ops_around(self, seeds: Collection[Op]) -> set[Op]:
        """The ops of the plans' kinds that lie beyond no gap or one."""
        if self._takes_any_kind:
            return ops_around(seeds, self._width)
        close, far = set(seeds), set[Op]()
        new_close, new_far = set(seeds), set[Op]()
        for _ in range(self._width - 1):
            new_far = self._next(new_close, with_gap=True) | self._next(new_far, with_gap=False)
            close |= (new_close := self._next(new_close, with_gap=False) - close)
            far |= (new_far := new_far - close - far)
        return close | far

    def _next(self, ops: Collection[Op], with_gap: bool) -> set[Op]:
        by_kind = defaultdict[str, list[Op]](list)
        for op in ops:
            by_kind[op.kind].append(op)
        found = set[Op]()
        for kind, its in by_kind.items():
            values = self.along_paths(_values(its))
            near, partners = (
                _touching(self._across_a_gap(values) if with_gap else values),
                self._partners[kind],
            )
            found |= {op for op in near if op.kind in partners}
        return found

    def along_paths(self, starts: Iterable[Value]) -> set[Value]:
        """The values, and those that a short run of a path's ops leads to or from."""
        values = frontier = set(starts)
        for _ in range(self._width + LONGEST_GAP if self._path_kinds else 0):
            ops = [op for op in _touching(frontier) if op.kind in self._path_kinds]
            steps = [{*op.operands[:1], *op.results[:1]} for op in ops]
            frontier = {
                value for ends in steps if not frontier.isdisjoint(ends) for value in ends if value
            } - values
            if not frontier:
                break
            values = values | frontier
        return values

    def _across_a_gap(self, values: set[Value]) -> set[Value]:
        """The values beyond one op of another kind, a few ops in a row, or a broken path."""
        found, before, after = values | _values(_touching(values)), values, values
        for _ in range(LONGEST_GAP):
            before = {
                source for value in before if value.producer for source in value.producer.operands if source
            }
            after = {result for op in _readers(after) for result in op.results if result}
            found |= before | after
        return found.union(*map(first_operands, values)) if self._has_links else found


def _values(ops: Iterable[Op]) -> set[Value]:
    return {value for op in ops for value in (*op.operands, *op.results) if value}


def _readers(values: Iterable[Value]) -> set[Op]:
    return {user for value in values if len(value.users) <= FEW_READERS for user in value.users}


def _touching(values: Collection[Value]) -> set[Op]:
    return _readers(values) | {value.producer for value in values if value.producer}
