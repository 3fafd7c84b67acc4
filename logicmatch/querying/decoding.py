"""Turns the keys that the rules found into matches: in order, and each once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from logicmatch.compiler.plan import Plan
from logicmatch.engines.interface import Found
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.symmetry import symmetry_of
from logicmatch.querying.key_layouts import KeyLayouts
from logicmatch.querying.match import Match


class Decoder:
    """Turns keys into matches.

    Where the plans leave symmetric matches in, it keeps the first that `check` accepts.
    """

    def __init__(
        self,
        pattern: Pattern,
        plans: Sequence[Plan],
        graph: Graph,
        check: Callable[[Match], object] | None,
        permutations: bool,
    ) -> None:
        self._pattern, self._check, self._permutations = pattern, check, permutations
        self._layouts = {plan.number: KeyLayouts(pattern, plan, graph) for plan in plans}
        self._may_tie = len(plans) > 1 or any(plan.may_tie for plan in plans)
        self._has_rivals = check is not None or not all(plan.ordering.is_complete for plan in plans)
        self._accepted: dict[frozenset[Op], list[Match]] = {}
        self._symmetric: dict[object, bool] = {}

    def matches(self, found: Found) -> Iterator[Match]:
        matches = self._in_order(found) if self._may_tie else self._alike(found)
        return filter(self._accepts, matches) if self._has_rivals else matches

    def _alike(self, found: Found) -> Iterator[Match]:
        """The matches of one plan without choices, whose keys hold only ops."""
        keys = sorted(found)
        layout = keys and self._layouts[keys[0][0]].of(keys[0])
        return (Match(layout, key, found[key]) for key in keys) if layout else iter(())

    def _in_order(self, found: Found) -> Iterator[Match]:
        """The matches, sorted by the ops that they bind, then by the branches that they take, then by their keys."""
        layouts = (self._layouts[key[0]].of(key) for key in found)
        rows = [(layout.op_ids(key), layout, key) for layout, key in zip(layouts, found, strict=True)]
        for _, group in groupby(sorted(rows, key=itemgetter(0)), itemgetter(0)):
            tied = list(group)
            if len(tied) == 1:
                _, layout, key = tied[0]
                yield Match(layout, key, found[key])
                continue
            # Two ways to the same ops and labels, as when only unlabelled operands swap, are one match.
            firsts: dict[object, Match] = {}
            for _, layout, key in sorted(tied, key=lambda row: (row[1].variant.order, row[2])):
                match = Match(layout, key, found[key])
                firsts.setdefault(frozenset(_reported(match).items()), match)
            yield from firsts.values()

    def _accepts(self, match: Match) -> bool:
        rivals = self._accepted.get(frozenset(match.ops), [])
        if any(self._are_symmetric(rival, match) for rival in rivals):
            return False
        accepted = self._check is None or bool(self._check(match))
        if accepted and not self._permutations:
            self._accepted[frozenset(match.ops)] = [*rivals, match]
        return accepted

    def _are_symmetric(self, first: Match, second: Match) -> bool:
        """Whether a symmetry takes one match to the other.

        The answer depends only on which ops and values coincide, which is the same in every layer of a model.
        """
        positions = {position: second.ops.index(op) for position, op in enumerate(first.ops)}
        one, other = _reported(first), _reported(second)
        numbers: dict[object, int] = {}
        shape = [numbers.setdefault(bound, len(numbers)) for bound in (*one.values(), *other.values())]
        case = (first.variant, second.variant, *positions.values(), *one, *other, *shape)
        if case not in self._symmetric:
            symmetry = symmetry_of(self._pattern)
            self._symmetric[case] = symmetry.relates(first.variant, second.variant, positions, (one, other))
        return self._symmetric[case]


def _reported(match: Match) -> dict[str, object]:
    return {**match.bindings, **match.lists, **{k: attribute_term(v) for k, v in match.attributes.items()}}
