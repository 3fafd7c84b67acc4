"""Reads matches off their keys. The rules chose the ops and the branches; labels are only looked up."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from logicmatch.compiler.blocks import Choice
from logicmatch.compiler.joins import Join
from logicmatch.compiler.plan import Plan
from logicmatch.compiler.rules import Comparison, Variable
from logicmatch.engines.interface import Key
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.patterns.model import OMITTED, Call, Either, Label, Pattern, Reference, is_reported
from logicmatch.patterns.variants import OPEN, Variant, variant_of
from logicmatch.slicing.columns import columns_of

_TESTS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}


class Place(NamedTuple):
    """The place of a label's value: in a column of the key, or else at `slot` in a run of that column's op.

    `swap` is the column that says whether the op's operands are swapped, or 0 if there is none.
    """

    column: int
    runs: Sequence[int] | None = None
    slot: int = 0
    swap: int = 0


class KeyLayout:
    """The layout of the keys of those matches of one plan that take the same branches. `key` is one of them."""

    def __init__(self, pattern: Pattern, plan: Plan, graph: Graph, key: Key) -> None:
        self.pattern, self.plan, self.graph = pattern, plan, graph
        self._columns = {variable: index for index, variable in enumerate(plan.key, 1)}
        self._graph_columns = columns_of(graph)
        self._options: dict[int, int] = {}
        self._joins = list(self._taken(plan.joins, key))
        self._positions = sorted(join.position for join in self._joins if join.position is not None)
        self.calls = [plan.variant.calls[position] for position in self._positions]
        self._open_results = [
            1 + position for position in self._positions if plan.variant.calls[position].any_result
        ]
        first, *others = (1 + position for position in self._positions)
        self.op_ids: Callable[[Key], Key] = (
            operator.itemgetter(first, *others) if others else operator.itemgetter(slice(first, first + 1))
        )

    def _taken(self, joins: Sequence[Join], key: Key) -> Iterator[Join]:
        def holds(sign: Comparison) -> bool:
            assert isinstance(sign.left, Variable) and isinstance(sign.right, int)
            return bool(_TESTS[sign.operator](key[self._columns[sign.left]], sign.right))

        for join in joins:
            if isinstance(choice := join.part, Choice):
                options = range(len(join.branches))
                option = next(
                    each for each in options if all(map(holds, self.plan.signs[choice.index, each]))
                )
                self._options[choice.index] = option
                yield from self._taken(join.branches[option], key)
            else:
                yield join

    @cached_property
    def variant(self) -> Variant:
        """The pattern with these choices made."""
        variant = self.plan.variant
        made = {index: option for index, option in variant.taken.items() if option != OPEN}
        return variant_of(variant.pattern, made | self._options) if self._options else variant

    @cached_property
    def places(self) -> dict[Label, Place]:
        """The place of each of the plan's labels that these matches bind to a value."""
        places: dict[Label, Place] = {}
        for join in self._joins:
            step = join.part
            if isinstance(step, Either) and join.entry:
                places |= dict.fromkeys(join.labels, places[join.entry])
                if step.operands == (OMITTED,):
                    del places[join.entry]
            elif not isinstance(step, Choice):
                places |= {label: self._place(join, label) for label in join.labels if label not in places}
        return places

    @cached_property
    def reported(self) -> list[tuple[Label, Place]]:
        labels = self.plan.variant.reported.items()
        return [(name, self.places[label]) for name, label in labels if label in self.places]

    @cached_property
    def keywords(self) -> list[tuple[Label, int, str]]:
        """The reported labels of attributes, each with the place of its op and its key."""
        return [
            (given.label, place, key)
            for place, call in enumerate(self.calls)
            for key, given in call.attributes
            if isinstance(given, Reference) and is_reported(given.label)
        ]

    @cached_property
    def removed(self) -> list[int]:
        """The places, among a match's ops, of those that `del` names."""
        gone = {
            position
            for position, _, branches, labels in self.plan.variant.removals
            if self._options.items() >= set(branches) and all(label in self.places for label in labels)
        }
        return [place for place, position in enumerate(self._positions) if position in gone]

    def values(self, places: Iterable[tuple[Label, Place]], key: Key) -> dict[Label, Value]:
        slots, value_at = self._graph_columns.slots, self.graph.value_at
        if self._open_results:
            places = [(label, place) for label, place in places if self._is_filled(place, key)]
        return {
            label: value_at(
                key[column]
                if runs is None
                else slots[runs[key[column]] + (slot ^ key[swap] if swap else slot)]
            )
            for label, (column, runs, slot, swap) in places
        }

    def _is_filled(self, place: Place, key: Key) -> bool:
        """Whether a label has a value in this match.

        Where any result will do and nothing reads it, the label is the first, if the op has one.
        """
        is_open = place.runs is self._graph_columns.middles and place.column in self._open_results
        return not is_open or any(self.graph.op_at(key[place.column]).results[:1])

    def _place(self, join: Join, label: Label) -> Place:
        call, plan = join.part, self.plan
        if label in plan.loose:
            return Place(self._columns[plan.names.of(label)])
        if not isinstance(call, Call) or join.position is None:
            # A link has led to it, and a later op binds it.
            calls = (other for other in self._joins if isinstance(other.part, Call))
            return self._place(next(other for other in calls if label in other.labels), label)
        if label in call.results:
            return Place(1 + join.position, self._graph_columns.middles, call.results.index(label))
        swap = self._columns[plan.swaps[join.position]] if join.position in plan.swaps else 0
        return Place(1 + join.position, self._graph_columns.starts, call.operands.index(label), swap)


class KeyLayouts:
    """Finds the layout of each of a plan's keys."""

    def __init__(self, pattern: Pattern, plan: Plan, graph: Graph) -> None:
        self._arguments = pattern, plan, graph
        telling = {sign.left for signs in plan.signs.values() for sign in signs}
        self._ops = [column for column, op in enumerate(plan.ops, 1) if op in telling]
        self._first_column = 1 + len(plan.key) - len(plan.columns)
        self._known: dict[object, KeyLayout] = {}

    def of(self, key: Key) -> KeyLayout:
        branches = (*[key[column] < 0 for column in self._ops], key[self._first_column :])
        if branches not in self._known:
            self._known[branches] = KeyLayout(*self._arguments, key)
        return self._known[branches]
