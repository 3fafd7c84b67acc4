"""Finds a pattern's near misses: the nearest few, or all of them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice

from logicmatch.compiler.asp import Facts
from logicmatch.compiler.joins import anchors
from logicmatch.explaining.causes import causes_of
from logicmatch.explaining.explanation import Miss
from logicmatch.explaining.neighbourhood import ops_around, relaxed_slice
from logicmatch.explaining.pieces import SolvedPieces
from logicmatch.explaining.raw_miss import RawMiss, spent_by
from logicmatch.explaining.relaxation import Relaxation
from logicmatch.explaining.repeats import Sorts
from logicmatch.explaining.requirements import Optionals, facts_for
from logicmatch.explaining.variants import MOST_VARIANTS_TRIED, variants_to_try
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Pattern
from logicmatch.slicing.slicer import Slice

# In the weights of explain.lp: two faults, or one op that is not there at all.
_NEAR_ENOUGH = 120
_SEEDS_AT_ONCE = 100
_GAVE_UP = "the search was cut short, so there may be nearer misses. --at asks about one place."


class MissFinder:
    """Finds the near misses of one pattern in one graph. `taken` ops belong to matches, and so to no miss."""

    def __init__(self, pattern: Pattern, graph: Graph, taken: Collection[Op] = ()) -> None:
        self.graph, self._taken = graph, set(taken)
        self._variants, is_whole = variants_to_try(pattern, graph)
        self.notes = (
            [] if is_whole else [f"only the first {MOST_VARIANTS_TRIED} ways to make its choices were tried."]
        )
        self._sorts = {plan: Sorts(plan, graph) for plan in self._variants}
        self.has_more = False  # than `nearest` gave
        self.is_anchored = any(anchors(plan.variant) for plan in self._variants)

    def nearest(self, count: int) -> list[Miss]:
        slices = self._slices(count + 1, self._taken)
        relaxation = Relaxation(slices, facts_for(slices, self.graph), self.graph)
        found = []
        for relaxed in islice(relaxation.misses(), count):
            found.append(relaxed)
            if relaxation.gave_up:
                break  # the rest are further off still
        self.has_more = len(found) == count and not self.is_anchored and relaxation.has_another(_NEAR_ENOUGH)
        self._note_effort(relaxation)
        return [self._worded(relaxed) for relaxed in found if relaxed.ops and relaxed.faults]

    def every_miss(self) -> Iterator[Miss]:
        graph, taken = self.graph, set(self._taken)
        kinds = {kind for plan in self._variants for call in plan.variant.calls for kind in call.kinds}
        ops = sorted(
            (op for kind in kinds or graph.ops_by_kind for op in graph.ops_by_kind.get(kind, ())),
            key=lambda op: op.id,
        )
        waiting = (op for op in ops if op not in taken)
        pieces = SolvedPieces(graph)
        # The facts do not say what the oracle will answer about sizes and weights.
        asks_oracle = any(inner.size_tests for plan in self._variants for inner in plan.with_inner())
        while seeds := list(islice(waiting, _SEEDS_AT_ONCE)):
            within = ops_around(seeds, max(len(plan.ops) for plan in self._variants))
            slices = self._slices(len(seeds), taken, within)
            facts = facts_for(slices, graph)
            facts |= {("seed", 1): [(op.id,) for op in seeds], ("at_most", 1): [(_NEAR_ENOUGH,)]}
            solve = partial(self._all_misses, slices, facts)
            for relaxed in solve() if asks_oracle else pieces.misses(facts, solve):
                taken.update(spent_by(relaxed.ops.values()))
                if relaxed.faults:
                    yield self._worded(relaxed)

    def _slices(self, misses: int, taken: set[Op], within: set[Op] | None = None) -> dict[Slice, Optionals]:
        return {
            relaxed_slice(plan, self.graph, self._sorts[plan], misses, taken, within): optionals
            for plan, optionals in self._variants.items()
        }

    def _all_misses(self, slices: Collection[Slice], facts: Facts) -> list[RawMiss]:
        relaxation = Relaxation(slices, facts, self.graph)
        misses = list(relaxation.misses())
        self._note_effort(relaxation)
        return misses

    def _note_effort(self, relaxation: Relaxation) -> None:
        if relaxation.gave_up and _GAVE_UP not in self.notes:
            self.notes.append(_GAVE_UP)

    def _worded(self, relaxed: RawMiss) -> Miss:
        ops = tuple(op for position, op in relaxed.ops.items() if position not in relaxed.cut_off)
        return Miss(ops, causes_of(relaxed, self.graph))
