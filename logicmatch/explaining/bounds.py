"""Narrows slices to the candidates that a miss of some weight may hold, so that clingo is spared the rest."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from logicmatch.compiler.plan import Plan
from logicmatch.explaining.pattern_tree import tree_of
from logicmatch.explaining.requirements import Optionals
from logicmatch.explaining.weighing import BARRED, WEIGHTS, Pick, Weighing, sources_of
from logicmatch.ir.parts import Op
from logicmatch.slicing.slicer import Slice

_FIRST_CANDIDATES = 300
_VALUES_REMEMBERED = 4096


class Bounds:
    """The lower bounds on the misses of some plans. No miss holds an op of `taken`, which grows as they are found."""

    def __init__(self, plans: Mapping[Plan, Optionals], taken: set[Op], lists_all: bool) -> None:
        self._trees = {plan: tree_of(plan, optionals) for plan, optionals in plans.items()}
        self._taken, self._lists_all = taken, lists_all
        self._sources = lru_cache(_VALUES_REMEMBERED)(sources_of)
        # Where all are listed, a wrong kind must be the only fault, as a missing op is. So it is bounded like one.
        kind = WEIGHTS["missing" if lists_all else "kind"]
        # A miss either skips no op, or has no wrong kind or edge and lacks no other op.
        self._whole = WEIGHTS | {"skipped": BARRED, "kind": kind}
        self._skipping = WEIGHTS | dict.fromkeys(("kind", "edge", "unmade", "also_missing"), BARRED)

    def narrowed(self, slices: Collection[Slice], ceiling: int) -> list[Slice]:
        """What is left of some slices for the misses of at most this weight."""
        return self._left({part: self.of(part, ceiling) for part in slices}, ceiling)

    def rising(self, slices: Collection[Slice], ceiling: int) -> Iterator[tuple[range, Sequence[Slice]]]:
        """Cuts the weights up to a ceiling into ranges, and gives each with what is left of some slices for it.

        Each has a few times the candidates of the last, so that all together cost little more than the last alone.
        """
        bounds = {part: self.of(part, ceiling) for part in slices}
        weights = sorted(weight for its in bounds.values() for weight in its.values())
        start, size = min(weights, default=BARRED), len(weights) if self._lists_all else _FIRST_CANDIDATES
        while start <= ceiling:
            size = max(size, bisect_right(weights, start))
            stop = weights[size] if 2 * size < len(weights) else ceiling + 1
            if left := self._left(bounds, stop - 1):
                yield range(start, stop), left
            start, size = stop, 3 * size

    def of(self, part: Slice, ceiling: int) -> dict[Pick, int]:
        """The bound of each candidate of a slice that a miss under the ceiling may hold."""
        tree = self._trees[part.plan]
        bounds = Weighing(self._whole, ceiling, self._sources).bounds(tree, part)
        if any(node.skips for node in tree):
            for pick, bound in Weighing(self._skipping, ceiling, self._sources).bounds(tree, part).items():
                bounds[pick] = min(bound, bounds.get(pick, bound))
        return bounds

    def _left(self, bounds: Mapping[Slice, Mapping[Pick, int]], ceiling: int) -> list[Slice]:
        slices = []
        for part, its in bounds.items():
            if left := {
                (at, op) for (at, op), bound in its.items() if bound <= ceiling and op not in self._taken
            }:
                slices.append(
                    replace(
                        part, ops={at: [op for op in ops if (at, op) in left] for at, ops in part.ops.items()}
                    )
                )
        return slices
