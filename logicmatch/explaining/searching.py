"""Finds a pattern's near misses: the nearest few, or all of them."""

from __future__ import annotations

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
from logicmatch.explaining.relaxation import ANY_WEIGHT, Relaxation
from logicmatch.explaining.requirements import candidate_facts, pattern_facts
from logicmatch.explaining.variants import MOST_VARIANTS_TRIED, variants_to_try
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Pattern
from logicmatch.slicing.slicer import Slice

# In the weights of explain.lp: two faults, or one op that is not there at all.
_NEAR_ENOUGH = 120
# So many seeds are not cut into pieces: where every miss is wanted, and where the nearest are.
_FEW_SEEDS, _FEW_SAMPLED = 100, 1000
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
        self.has_more = False  # than `misses` gave
        self.is_anchored = any(anchors(plan.variant) for plan in variants)
        # An anchor names one place, and what is left once its ops are taken says nothing of it.
        self._count = 1 if self.is_anchored else count

    def misses(self) -> list[Miss]:
        seeds = self._candidates.sample(self._count + 1) if self._count else self._candidates.seeds()
        if self.is_anchored or len(seeds) <= (_FEW_SAMPLED if self._count else _FEW_SEEDS):
            pieces: list[Sequence[Op]] = [seeds[:_FEW_SAMPLED] if self.is_anchored else seeds]
        else:
            pieces = list(cut_into_pieces(seeds, _SEEDS_FOR_AN_OP * self._candidates.width))
        found = self._merged(pieces) if seeds or self._count else []
        self.has_more = len(found[: self._count]) < len(found)
        return [self._worded(miss) for miss in found[: self._count] if miss.ops and miss.faults]

    def _merged(self, pieces: Sequence[Sequence[Op]]) -> list[RawMiss]:
        """The misses of all pieces, of which no two share an op: the lightest first, then piece by piece.

        Each piece is searched as if it were alone, and again if it may hold misses that it has not given.
        """
        queue = [(0, number, Solved([], 0)) for number in range(len(pieces))]
        found: list[RawMiss] = []
        likely = ANY_WEIGHT  # a guess at the most that a wanted miss weighs, which spares most pieces a long search
        while queue[0][0] <= (ceiling := self._ceiling(found)):
            weight, number, solved = heappop(queue)
            miss = solved.misses[-1] if solved.misses else None
            if miss and self._taken.isdisjoint(miss.ops.values()):
                found.append(solved.misses.pop())
                self._taken.update(spent_by(miss.ops.values()))
            elif miss and solved.overlaps:
                solved.misses.pop()
            else:
                top = min(ceiling, likely) if weight <= likely else ceiling
                solved = self._search(pieces[number], len(pieces) == 1, weight, top)
                likely = max(_NEAR_ENOUGH, min(likely, self._ceiling(solved.misses)))
                solved = solved._replace(misses=solved.misses[::-1])
            heappush(queue, (solved.misses[-1].weight if solved.misses else solved.floor, number, solved))
        return found

    def _ceiling(self, found: Sequence[RawMiss]) -> int:
        """The most that a miss may weigh after these. One more is wanted if it is as near, to say so."""
        if self._count is None:
            return _NEAR_ENOUGH
        if len(found) < self._count:
            return ANY_WEIGHT
        return -1 if self.is_anchored or len(found) > self._count else max(_NEAR_ENOUGH, found[-1].weight)

    def _search(self, seeds: Sequence[Op], is_whole: bool, floor: int, ceiling: int) -> Solved:
        misses = self._count + 1 if self._count else len(seeds)
        seeded: Facts = {("seed", 1): [(op.id,) for op in seeds]}
        if is_whole:
            slices = self._candidates.slices_of_all(seeds, misses)
            facts = candidate_facts(slices, self.graph) | ({} if self._count else seeded)
            return self._solve(slices, facts, ceiling, may_overlap=False)
        # Few pieces have any use for the far readers of a value, so at first only enough for one miss are tried.
        for is_first in (True, False):
            slices, stand_ins = self._candidates.slices_of_piece(seeds, 1 if is_first else misses)
            facts = candidate_facts(slices, self.graph) | seeded
            solve = partial(self._solve, slices, facts, ceiling, may_overlap=is_first and not self._count)
            solved = self._solved.solved(facts, (floor, is_first), solve)
            if all(stand_ins.isdisjoint(miss.ops.values()) for miss in solved.misses):
                break
        return solved

    def _solve(self, slices: Collection[Slice], facts: Facts, ceiling: int, may_overlap: bool) -> Solved:
        facts = facts | self._pattern_facts | ({} if self._count else {("listing", 1): [("all",)]})
        # Once the search for the nearest has run out of time, only what is near enough is still looked for.
        relaxation = Relaxation(
            slices, facts, self.graph, _NEAR_ENOUGH if _GAVE_UP in self.notes else ceiling
        )
        if may_overlap and (listed := relaxation.all_misses()) is not None:
            return Solved(listed, ANY_WEIGHT, relaxation.questions, overlaps=True)
        found = []
        for miss in relaxation.disjoint_misses():
            found.append(miss)
            relaxation.ceiling = min(relaxation.ceiling, self._ceiling(found))
            if relaxation.ceiling < 0 or (self._count and relaxation.gave_up):
                break
        if relaxation.gave_up and _GAVE_UP not in self.notes:
            self.notes.append(_GAVE_UP)
        floor = (ANY_WEIGHT if _GAVE_UP in self.notes else relaxation.ceiling) + 1
        return Solved(found, floor, relaxation.questions)

    def _worded(self, relaxed: RawMiss) -> Miss:
        ops = tuple(op for position, op in relaxed.ops.items() if position not in relaxed.cut_off)
        return Miss(ops, causes_of(relaxed, self.graph))
