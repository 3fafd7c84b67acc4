"""Finds a pattern's near misses: the nearest few, or all of them."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Sequence
from functools import partial
from heapq import heappop, heappush

from logicmatch.compiler.asp import Facts
from logicmatch.compiler.joins import anchors
from logicmatch.explaining.causes import causes_of
from logicmatch.explaining.explanation import Miss
from logicmatch.explaining.neighbourhood import Candidates
from logicmatch.explaining.pieces import Solved, SolvedPieces, cut_into_pieces
from logicmatch.explaining.raw_miss import RawMiss, spent_by
from logicmatch.explaining.relaxation import ANY_WEIGHT, NEAR_ENOUGH, Relaxation
from logicmatch.explaining.requirements import candidate_facts, pattern_facts
from logicmatch.explaining.variants import MOST_VARIANTS_TRIED, variants_to_try
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Pattern
from logicmatch.slicing.slicer import Slice

# So many seeds are not cut into pieces: where every miss is wanted; and for each op of the pattern, where
# the nearest are.
_FEW_SEEDS, _FEW_SAMPLED = 100, 200
# A piece has about so many seeds for each op of the pattern, as a larger one needs a wider margin around them.
_SEEDS_FOR_AN_OP = 10
_GAVE_UP = "the search was cut short, so there may be nearer misses. --at asks about one place."


class MissFinder:
    """One search for the near misses of a pattern in a graph: the nearest `count`, or with None, all that are near.

    `taken` ops belong to matches, and so to no miss.
    """

    def __init__(self, pattern: Pattern, graph: Graph, count: int | None, taken: Collection[Op] = ()) -> None:
        self.graph, self._taken = graph, set(taken)
        variants, is_whole = variants_to_try(pattern, graph)
        self.notes = (
            [] if is_whole else [f"only the first {MOST_VARIANTS_TRIED} ways to make its choices were tried."]
        )
        self._pattern_facts = pattern_facts(variants)
        self._candidates = Candidates(variants, graph, self._taken, count is None)
        self._solved = SolvedPieces(variants, graph)
        self._gave_up = False
        self.has_more = False  # than `misses` gave
        self.has_enough = False  # near misses, with those of other finders, to look for none further off
        self.width = self._candidates.width
        self.is_anchored = any(anchors(plan.variant) for plan in variants)
        # An anchor names one place, and what is left once its ops are taken says nothing of it.
        self._count = 1 if self.is_anchored else count

    def misses(self) -> list[Miss]:
        count = self._count
        seeds = self._candidates.sample(count + 1) if count else self._candidates.seeds()
        few = _FEW_SAMPLED * self.width if count else _FEW_SEEDS
        found = self._in_pieces(seeds) if len(seeds) > few and not self.is_anchored else []
        # Pieces hold only the misses that are near enough. Any other is looked for among the first seeds.
        if (count and len(found) < count and not self.has_enough) or 0 < len(seeds) <= few:
            found += self._in_one_go(seeds[:few], found)
            self._gave_up |= len(seeds) > few and not self.is_anchored
        self.notes += [_GAVE_UP] * self._gave_up
        self.has_more = len(found[:count]) < len(found)
        self.has_enough |= sum(miss.weight <= NEAR_ENOUGH for miss in found[:count]) == count
        return [self._worded(miss) for miss in found[:count] if miss.ops and miss.faults]

    def _in_one_go(self, seeds: Sequence[Op], found: Sequence[RawMiss]) -> list[RawMiss]:
        slices = self._candidates.slices_of_all(seeds, self._most_among(seeds))
        facts = candidate_facts(slices, self.graph) | ({} if self._count else _seeded(seeds))
        return self._disjoint(self._relaxation(slices, facts, self._ceiling(found)), found)

    def _in_pieces(self, seeds: Sequence[Op]) -> list[RawMiss]:
        """The misses that are near enough, of which no two share an op, the lightest first."""
        pieces = list(cut_into_pieces(seeds, _SEEDS_FOR_AN_OP * self.width))
        queue: list[tuple[int, tuple[int, ...], int, Solved]] = []
        found: list[RawMiss] = []

        def wait(number: int, solved: Solved) -> None:
            if solved.misses:
                weight, ops = solved.misses[0].rank
                # Where all are wanted, those of one weight come piece by piece, so that few are searched again.
                heappush(queue, (weight, ops if self._count else (), number, solved))

        for number, piece in enumerate(pieces):
            wait(number, self._search(piece))
        while queue and queue[0][0] <= self._ceiling(found):
            *_, number, solved = heappop(queue)
            miss = solved.misses.popleft()
            if self._taken.isdisjoint(miss.ops.values()):
                found.append(miss)
                self._taken.update(spent_by(miss.ops.values()))
            elif not solved.overlaps:
                # Another piece has taken an op of this miss, which may have hidden others.
                solved = self._search(pieces[number])
            wait(number, solved)
        return found

    def _search(self, seeds: Sequence[Op]) -> Solved:
        # Few pieces have any use for the far readers of a value, so at first only enough for one miss are tried.
        for is_first in (True, False):
            slices, stand_ins = self._candidates.slices_of_piece(
                seeds, 1 if is_first else self._most_among(seeds)
            )
            facts = candidate_facts(slices, self.graph) | _seeded(seeds)
            solved = self._solved.solved(facts, is_first, partial(self._solve, slices, facts, is_first))
            if all(stand_ins.isdisjoint(miss.ops.values()) for miss in solved.misses):
                break
        return solved

    def _solve(self, slices: Collection[Slice], facts: Facts, may_overlap: bool) -> Solved:
        relaxation = self._relaxation(slices, facts, NEAR_ENOUGH)
        listed = relaxation.all_misses() if may_overlap else None
        misses = self._disjoint(relaxation, ()) if listed is None else listed
        return Solved(deque(misses), listed is not None, relaxation.questions)

    def _relaxation(self, slices: Collection[Slice], facts: Facts, ceiling: int) -> Relaxation:
        listing: Facts = {} if self._count else {("listing", 1): [("all",)]}
        return Relaxation(slices, facts | self._pattern_facts | listing, self.graph, ceiling)

    def _disjoint(self, relaxation: Relaxation, earlier: Sequence[RawMiss]) -> list[RawMiss]:
        found = list(earlier)
        for miss in relaxation.disjoint_misses():
            found.append(miss)
            relaxation.ceiling = min(relaxation.ceiling, self._ceiling(found))
            if relaxation.ceiling < 0 or (self._count and relaxation.gave_up):
                break  # the rest are further off still
        self._gave_up |= relaxation.gave_up
        return found[len(earlier) :]

    def _ceiling(self, found: Sequence[RawMiss]) -> int:
        """The most that a miss may weigh after these. One past the count is wanted if it is as near, to say so."""
        if self._count is None:
            return NEAR_ENOUGH
        if len(found) < self._count:
            return NEAR_ENOUGH if self.has_enough else ANY_WEIGHT
        return -1 if self.is_anchored or len(found) > self._count else max(NEAR_ENOUGH, found[-1].weight)

    def _most_among(self, seeds: Sequence[Op]) -> int:
        return self._count + 1 if self._count else len(seeds)

    def _worded(self, relaxed: RawMiss) -> Miss:
        ops = tuple(op for position, op in relaxed.ops.items() if position not in relaxed.cut_off)
        return Miss(ops, causes_of(relaxed, self.graph))


def _seeded(seeds: Sequence[Op]) -> Facts:
    return {("seed", 1): [(op.id,) for op in seeds]}
