"""A graph's kinds and edges as arrays of ids, so that slicing it makes no op and no value."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial, reduce
from itertools import accumulate, compress, count
from operator import itemgetter, or_, sub
from typing import Any
from weakref import WeakKeyDictionary

from logicmatch.ir.columnar_body import int_array, places_by_kind
from logicmatch.ir.deferred import DeferredBody
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op

NONE = -1
"""In place of a value that is omitted or left off, and of the op that makes an argument."""

_FEW_SLOTS = 4


class Columns:
    """A graph's kinds and edges as arrays of ids.

    An op's operands lie in `slots` from its entry in `starts` to that in `middles`, and its results to `ends`.
    """

    def __init__(self, graph: Graph) -> None:
        self.kinds: list[str] = []
        self.regions, self.slots, self._bounds = array("i"), array("i"), array("i", [0])
        self._function_starts: list[int] = []
        for function in graph.functions:
            self._function_starts.append(len(self.kinds))
            if isinstance(function.body, DeferredBody):
                self._add_columnar(function.body)
            else:
                self._add_ops(list(function.body.walk()))
        self.starts, self.middles, self.ends = self._bounds[:-1:2], self._bounds[1::2], self._bounds[2::2]
        self._value_count = graph.value_count

    def _add_ops(self, ops: Sequence[Op]) -> None:
        runs = [run for op in ops for run in (op.operands, op.results)]
        self._bounds += int_array(list(accumulate(map(len, runs), initial=self._bounds.pop())))
        self.slots += int_array([value.id if value else NONE for run in runs for value in run])
        self.kinds += [op.kind for op in ops]
        self.regions.extend([op.region.id for op in ops])

    def _add_columnar(self, body: Any) -> None:
        placed, columnar = body.placed, body.placed.columnar
        first_value, first_slot = placed.first_value, len(self.slots)
        bounds = columnar.bounds[1:]
        self._bounds += int_array([bound + first_slot for bound in bounds]) if first_slot else bounds
        if columnar.is_in_order and not first_value:
            self.slots += columnar.slots
        else:
            ids = [*[place + first_value for place in columnar.index.places], NONE]
            self.slots += int_array([ids[number] for number in columnar.slots])
        self.kinds += columnar.kinds
        runs = [
            (rows.start, len(rows), block) for block, its in columnar.runs.items() for rows in its if rows
        ]
        for _, length, block in sorted(runs):
            self.regions += array("i", [placed.regions[block].id]) * length

    def of_kinds(self, kinds: Iterable[str], span: range) -> list[int]:
        """The ops of these kinds whose ids lie in `span`, kind by kind."""
        found: list[int] = []
        for kind in kinds:
            ops = self._by_kind.get(kind, [])
            found += ops[bisect_left(ops, span.start) : bisect_left(ops, span.stop)]
        return found

    def halves(self, span: range, ops: Sequence[int]) -> list[range]:
        """Cuts `span` between two functions near the middle of these sorted ops.

        Gives nothing if one holds them all.
        """
        starts = self._function_starts
        after = bisect_right(self._function_starts, ops[len(ops) // 2]) if ops else 0
        cut = next(
            (start for start in starts[after - 1 : after + 1] if ops and ops[0] < start <= ops[-1]), None
        )
        return [] if cut is None else [range(span.start, cut), range(cut, span.stop)]

    def trimmed_counts(self, op: int) -> range:
        """The numbers of operands that an op would have with some of the omitted ones at its end left off."""
        start, end = self.starts[op], self.middles[op]
        while end > start and self.slots[end - 1] == NONE:
            end -= 1
        return range(end - start, self.middles[op] - start)

    def have_uses(self, values: Sequence[int], count: int) -> list[bool]:
        """Whether each value is read in `count` slots or more."""
        mentions, producers = self._mentions, self.producers
        return [value != NONE and mentions[value] - (producers[value] != NONE) >= count for value in values]

    def makers(self, values: Collection[int], kinds: Collection[str]) -> list[int]:
        """The ops that make `values`, if they are of these kinds, or there are no kinds."""
        ops = sorted(set(gatherer(values)(self.producers)) - {NONE})
        return list(compress(ops, map(set(kinds).__contains__, gatherer(ops)(self.kinds)))) if kinds else ops

    @cached_property
    def producers(self) -> array[int]:
        producers, slots = [NONE] * (self._value_count + 1), self.slots
        for op, start, end in zip(count(), self.middles, self.ends):
            if end - start == 1:
                producers[slots[start]] = op
            else:
                for value in slots[start:end]:
                    producers[value] = op
        producers[NONE] = NONE
        return int_array(producers)

    @cached_property
    def _by_kind(self) -> dict[str, list[int]]:
        return places_by_kind(self.kinds)

    @cached_property
    def _mentions(self) -> Counter[int]:
        """The number of slots that hold each value: one for each use, and one if an op makes it."""
        return Counter(self.slots)


class OpRows:
    """A table of some ops, read a column at a time: a loop in Python over each would be most of a query's time."""

    def __init__(self, columns: Columns, ops: Sequence[int]) -> None:
        self.ops, self._columns, self.gather = ops, columns, gatherer(ops)

    @cached_property
    def operands(self) -> _Runs:
        return _Runs(self._columns.slots, self.gather(self._columns.starts), self._middles)

    @cached_property
    def results(self) -> _Runs:
        return _Runs(self._columns.slots, self._middles, self.gather(self._columns.ends))

    @cached_property
    def _middles(self) -> Sequence[int]:
        return self.gather(self._columns.middles)


class _Runs:
    """A run of slots for each of some ops."""

    def __init__(self, slots: array[int], starts: Sequence[int], ends: Sequence[int]) -> None:
        self._slots, self._starts, self._ends = slots, starts, ends
        self.lengths = list(map(sub, ends, starts))
        self._shortest, self._longest = min(self.lengths, default=0), max(self.lengths, default=0)
        self._read: dict[int, Sequence[int]] = {}

    def at(self, index: int) -> Sequence[int]:
        """The value at this index of each run."""
        if index not in self._read:
            slots, runs = self._slots, zip(self._starts, self.lengths, strict=True)
            self._read[index] = (
                gatherer(self._starts)(memoryview(slots)[index:])
                if index < self._shortest
                else [slots[start + index] if index < length else NONE for start, length in runs]
            )
        return self._read[index]

    def may_end_omitted(self) -> bool:
        """False if no run's last value is omitted."""
        return bool(self._longest) and NONE in [self._slots[end - 1] for end in self._ends]

    def having(self, values: set[int]) -> Iterable[bool]:
        """Whether each run holds any of `values`."""
        if 0 < self._longest <= _FEW_SLOTS:
            hits = [map(values.__contains__, self.at(index)) for index in range(self._longest)]
            return reduce(partial(map, or_), hits)
        return (not values.isdisjoint(run) for run in self.each())

    def each(self) -> Iterable[Sequence[int]]:
        runs = zip(self._starts, self.lengths, strict=True)
        return (self._slots[start : start + length] for start, length in runs)


def gatherer(indexes: Collection[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    """Gives the items of a column at these indexes."""
    return itemgetter(*indexes) if len(indexes) > 1 else lambda column: [column[index] for index in indexes]


_MADE: WeakKeyDictionary[Graph, Columns] = WeakKeyDictionary()


def columns_of(graph: Graph) -> Columns:
    if graph not in _MADE:
        _MADE[graph] = Columns(graph)
    return _MADE[graph]
