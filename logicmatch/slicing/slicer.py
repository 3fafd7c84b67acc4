"""Narrows a graph to the ops that could take part in a match, as handing facts to an engine is the main cost.

A slice is a plain superset: it follows kinds and edges outwards from the rarest op, and matches nothing.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import chain, compress
from operator import and_
from typing import Any

from logicmatch.compiler.blocks import Choice
from logicmatch.compiler.joins import Join, anchors, every_join
from logicmatch.compiler.plan import Plan
from logicmatch.ir.graph import Graph
from logicmatch.ir.names import values_called
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import ANY, OMITTED, Call, Either, Label, labels_of, mentioned
from logicmatch.patterns.variants import Branch
from logicmatch.slicing.columns import NONE, OpRows, columns_of
from logicmatch.slicing.reach import reachable as reachable

Domains = dict[Label, set[Value]]
_Ids = dict[Label, set[int]]


@dataclass(eq=False, repr=False)
class Slice:
    """The part of a graph that could take part in the matches of one plan.

    `ops` holds the candidates for each of the plan's calls, `values` those for each label. The plan lacks the
    branches for which there are none.
    """

    plan: Plan
    ops: dict[int, Sequence[Op]] = field(default_factory=dict)
    values: Domains = field(default_factory=dict)
    passed: set[Op] = field(default_factory=set)
    inner: list[Slice] = field(default_factory=list)
    is_empty: bool = False

    def op_ids(self, position: int) -> Sequence[int]:
        ops = self.ops[position]
        return ops.ids if isinstance(ops, _OpsById) else [op.id for op in ops]

    def rows(self, position: int, graph: Graph) -> OpRows:
        ops = self.ops[position]
        return ops.rows if isinstance(ops, _OpsById) else OpRows(columns_of(graph), self.op_ids(position))


class _OpsById(Sequence[Op]):
    """A sequence of ops that holds only their ids, which is all that is ever needed of most candidates."""

    def __init__(self, graph: Graph, rows: OpRows) -> None:
        self._graph, self.rows, self.ids = graph, rows, rows.ops

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Op]:
        return map(self._graph.op_at, self.ids)

    def __getitem__(self, index: Any) -> Any:
        return self._graph.op_at(self.ids[index])


class _ValuesById(Domains):
    """The candidate values of each label, made from their ids when they are first asked for."""

    def __init__(self, graph: Graph, ids: _Ids) -> None:
        self._graph, self._ids = graph, ids

    def __missing__(self, label: Label) -> set[Value]:
        self[label] = set(map(self._graph.value_at, self._ids.get(label, ())))
        return self[label]

    def get(self, label: Label, _: Any = None, /) -> set[Value]:
        return self[label]


@dataclass(eq=False, repr=False)
class _Progress:
    """The state of slicing one plan. `uncertain` holds the values of labels that only some branches bind."""

    part: Slice
    wanted: set[Label]
    uncertain: _Ids = field(default_factory=dict)
    dead: set[Branch] = field(default_factory=set)


class Slicer:
    """Slices the variants of one pattern. They mostly start alike, and what they share is looked up once.

    `known` holds the values of labels that an outer pattern binds. `admits` can bar an op from a position,
    and `span` holds the ids of the functions' ops to look at.
    """

    def __init__(
        self,
        graph: Graph,
        known: Domains | None = None,
        admits: Callable[[int, int], bool] | None = None,
        span: range | None = None,
    ) -> None:
        self._graph, self._columns, self._known, self._admits = graph, columns_of(graph), known or {}, admits
        self._span = range(graph.op_count) if span is None else span
        self._found: dict[Hashable, tuple[OpRows, _Ids]] = {}
        self._of_kinds: dict[tuple[str, ...], OpRows] = {}

    def slice(self, plan: Plan) -> Slice:
        named = anchors(plan.variant)
        given = self._known | values_named(named, self._graph)
        domains = {label: {value.id for value in values} for label, values in given.items()}
        part = Slice(plan, dict.fromkeys(range(len(plan.ops)), ()))
        progress = _Progress(part, _labels_read_later(plan))
        part.is_empty = not self._follow(plan.joins, domains, [*named.items()], progress)
        part.plan = plan if part.is_empty else plan.without(progress.dead)
        part.values = _ValuesById(self._graph, progress.uncertain | domains)
        # What a `contains` looks for may lie in any function.
        looks_further = any(need.topic == "opens" for need in plan.needs)
        slice_inner(part, self._graph, None if looks_further else self._span)
        return part

    def _follow(
        self, joins: Sequence[Join], domains: _Ids, history: list[Hashable], progress: _Progress
    ) -> bool:
        """Narrows `domains` by each join in turn. False if one of them has no candidate."""
        for join in joins:
            step, entry = join.part, join.entry
            history.append((step, entry, self._admits and join.position))
            if isinstance(step, Call):
                is_possible = self._call(step, join, domains, history, progress)
            elif isinstance(step, Choice):
                is_possible = self._choice(step, join, domains, history, progress)
            else:
                assert entry
                is_possible, ends = True, domains[entry]
                if not isinstance(step, Either):
                    starts = list(map(self._graph.value_at, ends))
                    ends = {value.id for value in reachable(join, starts, progress.part.passed)}
                for label in set(join.labels) - {entry}:
                    _narrow(domains, label, ends)
            if not is_possible:
                return False
        return True

    def _call(
        self, call: Call, join: Join, domains: _Ids, history: list[Hashable], progress: _Progress
    ) -> bool:
        """Finds the candidates for one call. `history` is all that the candidates depend on."""
        assert join.position is not None
        readers = _readers(call, progress.part.plan.joins) if join.entry is None else ()
        history.append(readers)
        key = tuple(history)
        if key not in self._found:
            ops = self._candidates(call, join.entry, domains, readers)
            ops = [op for op in ops if self._admits(join.position, op)] if self._admits else ops
            self._found[key] = OpRows(self._columns, ops), {}
        rows, found = self._found[key]
        progress.part.ops[join.position] = _OpsById(self._graph, rows)
        for label in progress.wanted.intersection(labels_of(call)):
            if label not in found:
                found[label] = set().union(*value_columns(call, label, rows))
                found[label].discard(NONE)
            _narrow(domains, label, found[label])
        return bool(rows.ops)

    def _candidates(
        self, call: Call, entry: Label | None, domains: _Ids, readers: Sequence[int]
    ) -> Sequence[int]:
        """The ops of the call's kinds that make or read a value of `entry`; with no entry, all of them."""
        columns = self._columns
        kinds = tuple(kind for kind in dict.fromkeys(call.kinds) if kind in self._graph.ops_by_kind)
        if call.kinds and not kinds:
            return []
        if entry and entry in call.results:
            ops = columns.makers(domains[entry], kinds)
            return ops[bisect_left(ops, self._span.start) : bisect_left(ops, self._span.stop)]
        if kinds not in self._of_kinds:
            self._of_kinds[kinds] = OpRows(
                columns, columns.of_kinds(kinds, self._span) if kinds else self._span
            )
        rows = self._of_kinds[kinds]
        tests = [rows.operands.having(domains[entry])] if entry else []
        tests += [
            columns.have_uses(rows.operands.at(at), count) for at, count in enumerate(readers) if count > 1
        ]
        return list(compress(rows.ops, reduce(partial(map, and_), tests))) if tests else rows.ops

    def _choice(
        self, choice: Choice, join: Join, domains: _Ids, history: list[Hashable], progress: _Progress
    ) -> bool:
        """Finds the candidates for a choice.

        Each branch is sliced alone, and a label can be whatever it is in any of them.
        """
        outcomes = []
        for option, joins in enumerate(join.branches):
            own = dict(domains)
            if self._follow(joins, own, [*history, option], progress):
                outcomes.append(own)
                continue
            progress.dead.add((choice.index, option))
            progress.part.ops |= {
                each.position: () for each in every_join(joins) if each.position is not None
            }
        for label in {label for own in outcomes for label in own}:
            first, *others = (own[label] for own in outcomes if label in own)
            union = first if all(other is first for other in others) else first.union(*others)
            if label in choice.labels or label in domains:
                domains[label] = union
            else:
                progress.uncertain[label] = union.union(progress.uncertain.get(label, ()))
        return bool(outcomes)


def unsliced(plan: Plan, graph: Graph) -> Slice:
    """Every op and every value as a candidate for everything."""
    values = set(graph.values)
    return Slice(
        plan,
        dict.fromkeys(range(len(plan.ops)), graph.ops),
        dict.fromkeys(plan.variant.labels, values),
        set(graph.ops),
        [unsliced(inner, graph) for inner in plan.inner],
    )


def values_named(names: dict[Label, str], graph: Graph) -> Domains:
    """The values that each anchored label can be: regions and functions may reuse a name."""
    return {label: set(values_called(graph, name)) for label, name in names.items()}


def slice_inner(part: Slice, graph: Graph, span: range | None = None) -> None:
    part.inner = []
    for inner in part.plan.inner:
        known = {
            label: part.values[label] for label in inner.variant.labels if label in part.plan.variant.labels
        }
        part.inner.append(Slicer(graph, known, span=span).slice(inner))


def _labels_read_later(plan: Plan) -> set[Label]:
    entries = {join.entry for join in every_join(plan.joins) if join.entry}
    return entries.union(*(mentioned(condition.expression) for condition in plan.variant.conditions))


def _readers(call: Call, joins: Sequence[Join]) -> tuple[int, ...]:
    """The number of ops of every match that read each operand: only a value with that many users will do."""
    calls = [join.part for join in joins if isinstance(join.part, Call)]
    return tuple(
        0 if label in (ANY, OMITTED) else sum(label in other.operands for other in calls)
        for label in (() if call.commutative else call.operands)
    )


def _narrow(domains: _Ids, label: Label, values: set[int]) -> None:
    domains[label] = domains[label] & values if label in domains else values


def value_columns(call: Call, label: Label, rows: OpRows) -> list[Sequence[int]]:
    """The values that `label` could be, were `call` one of these ops: as written, then swapped if it can be."""
    if label not in call.results:
        return [rows.operands.at(call.operands.index(label) ^ swap) for swap in range(1 + call.commutative)]
    return [
        list(chain(*rows.results.each())) if call.any_result else rows.results.at(call.results.index(label))
    ]


def candidates(call: Call, entry: Label | None, domains: Domains, graph: Graph) -> list[Op]:
    """The ops of the call's kinds that make or read a value of `entry`; with no entry, all of them."""
    kinds = call.kinds
    if entry is None:
        return [op for kind in kinds for op in graph.ops_by_kind.get(kind, ())] if kinds else graph.ops
    if entry in call.results:
        near = {value.producer for value in domains[entry]}
    else:
        near = {user for value in domains[entry] for user in value.users}
    return [op for op in near if op and (not kinds or op.kind in kinds)]


def values_at(call: Call, label: Label, ops: Collection[Op]) -> set[Value]:
    """The values that `label` could be, were `call` one of `ops`."""
    assert label not in (ANY, OMITTED)
    if label in call.results:
        index = call.results.index(label)
        where = slice(None) if call.any_result else slice(index, index + 1)
        return {value for op in ops for value in op.results[where] if value}
    index = call.operands.index(label)
    where = slice(2) if call.commutative else slice(index, index + 1)
    return {value for op in ops for value in op.operands[where] if value}
