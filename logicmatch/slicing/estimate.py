"""Estimates how many rows a slice's join could make, without making them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from logicmatch.compiler.blocks import Choice
from logicmatch.compiler.joins import Join
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Call, Condition, Either, Label
from logicmatch.slicing.closures import passed_ops
from logicmatch.slicing.columns import columns_of
from logicmatch.slicing.slicer import Slice, value_columns

_Ways = dict[Label, Counter[int]]
"""For a label, in how many ways the joins still to come extend each of its values."""


def join_size(part: Slice, graph: Graph, enough: int) -> int:
    """An upper bound on the rows of the join and of its paths. One that is at most `enough` may be rough."""
    estimator, joins, copies = _Estimator(part, graph), part.plan.joins, part.plan.ordering.copies
    rough = estimator.rough_bound(joins) // copies
    return passed_ops(part) + (
        rough if rough <= enough else min(rough, estimator.tree_bound(joins, {}) // copies)
    )


class _Estimator:
    """Bounds the rows of one slice's join."""

    def __init__(self, part: Slice, graph: Graph) -> None:
        self._part, self._graph = part, graph
        self._made = {label for step in part.plan.variant.parts.values() for label in step.results}

    def rough_bound(self, joins: Sequence[Join]) -> int:
        """A bound on the rows that takes every row to extend in as many ways as any row can."""
        return math.prod(map(self._most_ways, joins))

    def _most_ways(self, join: Join) -> int:
        step, entry = join.part, join.entry
        if isinstance(step, Choice):
            return sum(map(self.rough_bound, self._branches(join)))
        if isinstance(step, Call) and join.position is not None:
            rows = self._part.rows(join.position, self._graph)
            if entry not in join.known:
                return (1 + step.commutative) * self._at_a_start(join, Counter(rows.ops))
            if entry in step.results:
                return 1 + step.commutative
            assert entry
            return max(Counter(chain(*value_columns(step, entry, rows))).values(), default=1)
        if isinstance(step, Either) or not entry or join.known.issuperset(join.labels):
            return 1
        return max([1, *(len(value.users) for value in self._part.values[entry])])

    def _at_a_start(self, join: Join, weights: Counter[int]) -> int:
        """The factor by which a fresh start multiplies the rows.

        After the first start, each row has its region, and so meets only the ops of that one.
        """
        if join is self._part.plan.joins[0]:
            return weights.total()
        by_region, regions = Counter[int](), columns_of(self._graph).regions
        for op, weight in weights.items():
            by_region[regions[op]] += weight
        return max(by_region.values(), default=0)

    def _branches(self, join: Join) -> list[list[Join]]:
        return [
            joins
            for joins in join.branches
            if all(self._part.ops[each.position] for each in joins if each.position is not None)
        ]

    def tree_bound(self, joins: Sequence[Join], ways: _Ways) -> int:
        """Counts the ways to extend each value, from the last join back to the first.

        Leaves in `ways` those of the labels that are bound before these joins, and gives what is common to all.
        """
        total = 1
        for join in reversed(joins):
            step, entry = join.part, join.entry if join.entry in join.known else None
            onward = {
                label: ways.pop(label) for label in join.labels if label in ways and label not in join.known
            }
            if isinstance(step, Call):
                counts = self._call_ways(step, join, entry, onward)
            elif entry is None or (isinstance(step, Either) and not onward):
                continue
            elif isinstance(step, Choice):
                counts = self._choice_ways(join, entry, onward)
            elif isinstance(step, Either):
                (counts,) = onward.values()
            else:
                weight = math.prod(max(its.values(), default=1) for its in onward.values())
                follows_uses = (
                    isinstance(step, Condition) and entry == join.labels[0] and len(join.known) == 1
                )
                values = self._part.values[entry]
                counts = Counter({v.id: weight * (len(v.users) if follows_uses else 1) for v in values})
            if entry is None:
                total *= self._at_a_start(join, counts)
            elif before := ways.get(entry):
                ways[entry] = Counter({v: (counts[v] or 1) * (before[v] or 1) for v in {*counts, *before}})
            else:
                ways[entry] = counts
        return total

    def _call_ways(self, call: Call, join: Join, entry: Label | None, onward: _Ways) -> Counter[int]:
        """Counts the ways to match a call, by the value of `entry` or else by op."""
        assert join.position is not None
        rows = self._part.rows(join.position, self._graph)
        ops = rows.ops
        if call.any_result and (entry in call.results or call.results[0] in onward):
            weight = (1 + call.commutative) * math.prod(
                max(its.values(), default=1) for its in onward.values()
            )
            return Counter(dict.fromkeys(chain(*value_columns(call, entry, rows)) if entry else ops, weight))
        keys = value_columns(call, entry, rows) if entry else [ops]
        values = {label: value_columns(call, label, rows) for label in onward}
        counts: Counter[int] = Counter()
        for swap in range(1 + call.commutative):
            weights = [1] * len(ops)
            for label, its in onward.items():
                # A row whose operand has no fitting producer ends there, before anything multiplies it.
                least = int(label in call.results or label not in self._made)
                pairs = zip(weights, values[label][-swap], strict=True)
                weights = [weight * (its.get(value) or least) for weight, value in pairs]
            for key, weight in zip(keys[-swap], weights, strict=True):
                counts[key] = counts.get(key, 0) + weight
        return counts

    def _choice_ways(self, join: Join, entry: Label, onward: _Ways) -> Counter[int]:
        counts: Counter[int] = Counter()
        everywhere = 0
        for joins in self._branches(join):
            ways = dict(onward)
            weight = self.tree_bound(joins, ways)
            own = ways.pop(entry, None)
            weight *= math.prod(max(its.values(), default=1) for its in ways.values())
            if own is None:
                everywhere += weight
            else:
                counts.update(own if weight == 1 else {value: weight * count for value, count in own.items()})
        if everywhere:
            counts.update(dict.fromkeys((value.id for value in self._part.values[entry]), everywhere))
        return counts
