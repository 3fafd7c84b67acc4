"""Finds the ops that a near miss may bind: those of the right kinds, and whatever stands next to them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from operator import attrgetter

from logicmatch.compiler.joins import anchors
from logicmatch.compiler.plan import Plan
from logicmatch.explaining.reach import FEW_READERS, LightMisses, ops_around
from logicmatch.explaining.repeats import Sorts
from logicmatch.explaining.requirements import Optionals, value_flows
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Call, Label, Through, labels_of
from logicmatch.slicing.reach import reachable
from logicmatch.slicing.slicer import Domains, Slice, slice_inner, values_at, values_named

_FEW_CANDIDATES = 300
_MANY_READERS = 100
_NEAR_IN_THE_DUMP = 100
_PATHS_REMEMBERED = 32
_ID = attrgetter("id")

_Readers = Callable[[Value], Collection[Op]]
_Same = dict[Label, set[Label]]


class Candidates:
    """The ops that the near misses of some plans may bind. None is in `taken`, which grows as misses are found.

    The seeds are the ops of the plans' kinds, of which every miss holds one.
    """

    def __init__(
        self, plans: Mapping[Plan, Optionals], graph: Graph, taken: set[Op], lists_all: bool
    ) -> None:
        self._plans, self._graph, self._taken, self._lists_all = plans, graph, taken, lists_all
        self._sorts, self._light = Sorts(plans, graph), LightMisses(plans)
        self._sorted_readers: dict[tuple[Value, bool], list[list[Op]]] = {}
        self._takes_any_kind = not all(call.kinds for plan in plans for call in plan.variant.calls)
        # The variants of a pattern have most of their paths in common.
        self._along_paths = lru_cache(_PATHS_REMEMBERED)(self._light.along_paths)
        self._flows = {plan: value_flows(plan, optionals) for plan, optionals in plans.items()}
        self.width = max(len(plan.ops) for plan in plans)

    def seeds(self) -> list[Op]:
        graph = self._graph
        kinds = [{kind for call in plan.variant.calls for kind in call.kinds} for plan in self._plans]
        of_kinds = (op for kind in set().union(*kinds) for op in graph.ops_by_kind.get(kind, ()))
        return sorted(set(of_kinds if all(kinds) else graph.ops) - self._taken, key=_ID)

    def sample(self, misses: int) -> list[Op]:
        """The seeds; or if there are many, enough of each sort for so many misses."""
        seeds = self.seeds()
        counts = Counter(op.kind for op in seeds)
        per_plan = (
            sum(counts[kind] for call in plan.variant.calls for kind in call.kinds) or len(seeds)
            for plan in self._plans
        )
        if max(per_plan) <= _FEW_CANDIDATES:
            return seeds
        return sorted((op for sort in self._sorts.by_surroundings(seeds) for op in sort[:misses]), key=_ID)

    def slices_of_all(self, seeds: Collection[Op], misses: int) -> list[Slice]:
        """Slices for so many misses, around the anchors and the seeds, however far apart those lie."""

        @cache
        def readers(value: Value) -> Collection[Op]:
            return (
                value.users if len(value.users) <= _MANY_READERS else self._some_readers(value, misses, True)
            )

        anchored = (values_named(anchors(plan.variant), self._graph).values() for plan in self._plans)
        values = {value for its in anchored for values in its for value in values}
        named = [op for value in values for op in (value.producer, *readers(value)) if op]
        return self._slices(ops_around([*seeds, *named], self.width), readers)

    def slices_of_piece(self, seeds: Sequence[Op], misses: int) -> tuple[list[Slice], set[Op]]:
        """Slices around the seeds. Also gives the ops in them that stand for others, and last for so many misses."""
        stand_ins = set[Op]()

        @cache
        def readers(value: Value) -> Collection[Op]:
            if len(value.users) <= FEW_READERS:
                return value.users
            stand_ins.update(ops := self._some_readers(value, misses, self._takes_any_kind))
            return ops

        # The op before a cut edge touches nothing of the rest, but mostly stands near it in the dump.
        after = bisect_left(self._unread, seeds[0].id - _NEAR_IN_THE_DUMP, key=_ID)
        cut_off = self._unread[after : bisect_left(self._unread, seeds[-1].id + _NEAR_IN_THE_DUMP, key=_ID)]
        return self._slices(self._light.ops_around([*seeds, *cut_off]), readers), stand_ins

    @cached_property
    def _unread(self) -> list[Op]:
        ops = self._graph.ops if self._takes_any_kind else self.seeds()
        return [op for op in ops if not any(value.use_count for value in op.results if value)]

    def _slices(self, within: Collection[Op], readers: _Readers) -> list[Slice]:
        return [self._slice(plan, within, readers) for plan in self._plans]

    def _slice(self, plan: Plan, within: Collection[Op], readers: _Readers) -> Slice:
        """The slice of the ops that a near miss may bind, if those of the right kinds are `within` or beside them."""
        calls = [call._replace(commutative=len(call.operands) == 2) for call in plan.variant.calls]
        anchored, same = values_named(anchors(plan.variant), self._graph), _path_ends(plan)
        starts_anywhere = not anchored and not any(call.kinds for call in calls)
        near = [
            {op for op in within if starts_anywhere or op.kind in call.kinds} - self._taken for call in calls
        ]
        # An op of any kind has no candidates of its own, so each takes one more round to reach.
        for _ in range(1 + bool(anchored) + sum(not call.kinds for call in calls)):
            near = _widened(calls, near, anchored, same, readers)
        near = [ops - self._taken for ops in near]
        if self._lists_all and not self._plans[plan] and not self._takes_any_kind:
            near = self._without_misfits(calls, near, same)
        return _slice_of(plan, calls, near, self._flows[plan], self._graph)

    def _without_misfits(self, calls: list[Call], near: list[set[Op]], same: _Same) -> list[set[Op]]:
        """Where every miss is listed, a wrong kind is the only fault. So such an op is in place on all its sides."""
        fitting = [{op for op in ops if op.kind in call.kinds} for call, ops in zip(calls, near, strict=True)]
        kept = []
        for position, call in enumerate(calls):
            strangers = near[position] - fitting[position]
            for label in labels_of(call):
                if strangers and (others := _values_of_others(calls, fitting, position, same[label])):
                    values = set().union(*others)
                    values = self._along_paths(frozenset(values)) if len(same[label]) > 1 else values
                    is_result = label in call.results
                    strangers = {
                        op
                        for op in strangers
                        if not values.isdisjoint(op.results if is_result else op.operands)
                    }
            kept.append(fitting[position] | strangers)
        return kept

    def _some_readers(self, value: Value, misses: int, with_surroundings: bool) -> list[Op]:
        """The readers worth trying. Of thousands of branches, the first few of each sort are enough."""
        if (key := (value, with_surroundings)) not in self._sorted_readers:
            sort = self._sorts.by_surroundings if with_surroundings else self._sorts.by_looks
            self._sorted_readers[key] = [ops[::-1] for ops in sort(set(value.users))]
        found: list[Op] = []
        for ops in self._sorted_readers[key]:
            while ops and ops[-1] in self._taken:
                ops.pop()
            found += islice((op for op in reversed(ops) if op not in self._taken), misses * self.width)
        return found


def _slice_of(
    plan: Plan, calls: list[Call], near: list[set[Op]], flows: list[tuple[Label, Label]], graph: Graph
) -> Slice:
    part = Slice(plan, {position: sorted(ops, key=_ID) for position, ops in enumerate(near)})
    part.values = {label: set() for label in plan.variant.labels}
    for call, ops in zip(calls, near, strict=True):
        for label in labels_of(call):
            part.values[label] |= values_at(call, label, ops)
    for label, other in flows:
        part.values[label] |= part.values[other]
    for join in plan.joins:
        if isinstance(join.part, Through) and join.entry:
            ends: set[Value] = reachable(join, part.values[join.entry], part.passed)
            for label in join.labels:
                part.values[label] |= ends
    slice_inner(part, graph)
    return part


def _path_ends(plan: Plan) -> _Same:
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
    same: _Same,
    readers: _Readers,
) -> list[set[Op]]:
    wider = []
    for position, call in enumerate(calls):
        ops = set(near[position])
        for label in labels_of(call):
            others = _values_of_others(calls, near, position, same[label])
            values = anchored.get(label) or set().union(*others)
            if label in call.results:
                ops.update(value.producer for value in values if value.producer)
            else:
                ops.update(*map(readers, values))
        wider.append(ops)
    return wider


def _values_of_others(
    calls: list[Call], near: list[set[Op]], position: int, labels: set[Label]
) -> list[set[Value]]:
    """The values that these labels could be, for each of the other calls that names one."""
    return [
        values_at(other, shared, near[at])
        for at, other in enumerate(calls)
        for shared in labels.intersection(labels_of(other))
        if at != position
    ]
