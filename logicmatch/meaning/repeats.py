"""Finds the runs of like layers in a graph, so that the rules need see only a few layers of each.

Two ops are alike if the rules get the same facts of both, and each of their values was last mentioned equally far
back. That holds from layer to layer for a layer's own values, for those of the layer before, and for one that all
layers share, such as a mask. The symbols in a value's shape are mentioned with it, as shape inference makes up new
ones for each layer. Ops with no operands are left aside, as exporters put constants wherever they like.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, repeat
from typing import NamedTuple

from logicmatch.ir import dims
from logicmatch.meaning.nodes import Nodes
from logicmatch.meaning.value_facts import Shape, ValueFacts, with_symbols
from logicmatch.slicing.columns import NONE

KEPT_BEFORE, KEPT_AFTER = 4, 3  # more layers than any rule counts its way through
_SMALLEST_LAYER = 16
_MOST_TRIES = 200
_LEAST_SPARED = 0.1


class Run(NamedTuple):
    """`length` like layers of `period` ops each. `start` is a place in `Shortened.ops`."""

    start: int
    period: int
    length: int

    @property
    def gap(self) -> int:
        """The number of layers that are left out."""
        return self.length - KEPT_BEFORE - KEPT_AFTER

    @property
    def left_out(self) -> range:
        return range(self.layer(KEPT_BEFORE).start, self.layer(self.length - KEPT_AFTER).start)

    def layer(self, index: int) -> range:
        return range(self.start + index * self.period, self.start + (index + 1) * self.period)


class Shortened:
    """A graph without the middle of each run, which is its gap. The runs in `whole` keep theirs.

    `ops` holds the ids of all the whole graph's ops that have operands. A value's home is the place of its first
    mention among their operands and results. `hidden` holds the values that only a gap mentions, and `symbols` the
    names that symbols from a gap go by after it.
    """

    def __init__(self, nodes: Nodes, values: ValueFacts, whole: Collection[Run] = ()) -> None:
        self.whole = whole
        columns = self.columns = nodes.columns
        bounds = enumerate(zip(columns.starts, columns.middles, strict=True))
        self.ops = [op for op, (start, middle) in bounds if start < middle]
        self._leaves = set(range(len(columns.kinds))).difference(self.ops)
        slots: list[Sequence[int]] = [columns.slots[columns.starts[op] : columns.ends[op]] for op in self.ops]
        symbol_ids, symbols_of = _symbols(values)
        if symbols_of:
            slots = [[*its, *chain.from_iterable(map(symbols_of.get, its, repeat(())))] for its in slots]
        self._slots = [*chain.from_iterable(slots)]
        self._starts = [*accumulate(map(len, slots), initial=0)]
        self._renamed: dict[int, int] = {}
        runs = _runs(self._signatures(nodes, values))
        self.runs = sorted(run for run in runs if run not in whole and self._bridge(run))
        names = {id_: name for name, id_ in symbol_ids.items()}
        self.symbols = {names[id_]: names[twin] for id_, twin in self._renamed.items() if id_ in names}
        self._run_starts = [self._starts[run.start] for run in self.runs]
        self._left_out = {self.ops[place] for run in self.runs for place in run.left_out}
        self.homes = dict(zip(reversed(self._slots), reversed(range(len(self._slots))), strict=True))
        self.homes.pop(NONE, None)
        gaps = (range(self._starts[run.left_out.start], self._starts[run.left_out.stop]) for run in self.runs)
        self.hidden = {value for gap in gaps for value in self._slots[gap.start : gap.stop]}
        self.hidden.difference_update(
            *(its for op, its in zip(self.ops, slots, strict=True) if op not in self._left_out)
        )
        self.hidden.update(self._renamed)
        # An op with no operands goes with the ops that read it.
        self._left_out.update(op for op in self._leaves if self.hidden.issuperset(self._results(op)))

    def __bool__(self) -> bool:
        """Whether it spares enough to be worth the risk of having to solve the whole graph after all."""
        return bool(self.runs) and len(self._left_out) > _LEAST_SPARED * len(self.columns.kinds)

    def layer_at(self, home: int) -> tuple[Run | None, int]:
        """The run that holds a place among the mentions, and which of its layers does."""
        if index := bisect_right(self._run_starts, home):
            run = self.runs[index - 1]
            if (layer := (home - self._run_starts[index - 1]) // self._width(run)) < run.length:
                return run, layer
        return None, 0

    def twins(self, value: int, run: Run, steps: range) -> Sequence[int]:
        """What stands in the place of a run's value, each of these numbers of layers later."""
        home, width = self.homes[value], self._width(run)
        return self._slots[home + steps.start * width : home + steps.stop * width : width]

    def repeats(self, values: Container[int]) -> bool:
        """Whether these values lie alike in the layers of each gap, and in those beside it."""
        for run in self.runs:
            first, last = run.layer(KEPT_BEFORE - 2), run.layer(run.length - KEPT_AFTER)
            marks = [
                value in values for value in self._slots[self._starts[first.start] : self._starts[last.stop]]
            ]
            if marks[self._width(run) :] != marks[: -self._width(run)]:
                return False
        return True

    def result_of(self, op: int) -> int:
        return max(self._results(op), default=NONE)

    def rows(self, rows: Iterable[Sequence[int]]) -> list[Sequence[int]]:
        """Each row is an op and some of its values."""
        renamed, left_out = self._renamed, self._left_out
        return [(op, *map(renamed.get, values, values)) for op, *values in rows if op not in left_out]

    def _results(self, op: int) -> Sequence[int]:
        return self.columns.slots[self.columns.middles[op] : self.columns.ends[op]]

    def _width(self, run: Run) -> int:
        """The number of mentions in a layer."""
        return self._starts[run.start + run.period] - self._starts[run.start]

    def _signatures(self, nodes: Nodes, values: ValueFacts) -> list[int]:
        columns, numbers = nodes.columns, dict[Hashable, int]()
        sorts: list[Hashable] = [*columns.kinds]
        for table in (nodes.rows, values.of_ops):
            for number, rows in enumerate(table.values()):
                for row in rows:
                    sorts[row[0]] = number, table is nodes.rows
        described: dict[int, Hashable] = {}
        for template, ids in values.of_values.items():
            stated: Hashable = template
            if shape := values.symbolic.get(template):
                stated = with_symbols(shape, {name: str(at) for at, name in enumerate(_symbols_in(shape))})
            number = numbers.setdefault(stated, len(numbers))
            described |= {id_: (described.get(id_), number) for id_ in ids}
        for op in self._leaves:
            for value in self._results(op):
                described[value] = described.get(value), sorts[op]
        last, mentions = dict[int, int](), list[Hashable]()
        for place, value in enumerate(self._slots):
            mentions.append(value != NONE and (place - last.get(value, place), described.get(value)))
            last[value] = place
        spans = zip(self.ops, self._starts, self._starts[1:], strict=False)
        return [numbers.setdefault((sorts[op], *mentions[a:b]), len(numbers)) for op, a, b in spans]

    def _bridge(self, run: Run) -> bool:
        """Has the layers after the gap read from those before it. That fails if the gap has edges of its own."""
        slots, starts, gap = self._slots, self._starts, run.left_out
        first, resumed, end = starts[gap.start], starts[gap.stop], starts[run.layer(run.length).start]
        last = {slots[place]: place for place in range(first, resumed)}
        # Of the values from before the run, the kept layers stand only for those that they read too.
        if (last.keys() & set(slots[: starts[run.start]])).difference(slots[starts[run.start] : first]):
            return False
        twins = {value: last[value] - (resumed - first) for value in last.keys() & set(slots[resumed:])}
        if any(place < starts[run.start] for place in twins.values()):
            return False
        renamed = {value: slots[place] for value, place in twins.items() if slots[place] != value}
        if not renamed.keys().isdisjoint([*slots[:first], *slots[end:]]):
            return False
        self._renamed |= renamed
        return True


def _symbols(values: ValueFacts) -> tuple[dict[str, int], dict[int, list[int]]]:
    """An id for each symbol, which no value has, and the symbols of each value."""
    ids, of_value = dict[str, int](), dict[int, list[int]]()
    for template, shape in values.symbolic.items():
        its = [ids.setdefault(name, NONE - 1 - len(ids)) for name in _symbols_in(shape)]
        of_value |= dict.fromkeys(values.of_values.get(template, ()), its)
    return ids, of_value


def _symbols_in(shape: Shape) -> Iterable[str]:
    return dict.fromkeys(name for size in shape for name in sorted(dims.symbols(size)))


def _runs(signatures: list[int]) -> Iterator[Run]:
    """Looks in the middle of the list, and then on either side of what it found there."""
    pending = [range(len(signatures))]
    while pending:
        span = pending.pop()
        if len(span) > 2 * _SMALLEST_LAYER * (KEPT_BEFORE + KEPT_AFTER):
            middle = (span.start + span.stop) // 2
            run = _run_through(signatures, middle, span)
            yield from [run] if run else ()
            start, stop = (run.start, run.layer(run.length).start) if run else (middle, middle)
            pending += [range(span.start, start), range(stop, span.stop)]


def _run_through(signatures: list[int], place: int, span: range) -> Run | None:
    """Tries the distance to each later op like this one as the length of a layer."""
    furthest = place + len(span) // (KEPT_BEFORE + KEPT_AFTER + 1)
    likes = (at for at in range(place + _SMALLEST_LAYER, furthest) if signatures[at] == signatures[place])
    for _, like in zip(range(_MOST_TRIES), likes, strict=False):
        period, start, stop = like - place, place, like
        while start > span.start and signatures[start - 1] == signatures[start - 1 + period]:
            start -= 1
        while stop < span.stop and signatures[stop] == signatures[stop - period]:
            stop += 1
        if (count := (stop - start) // period) > KEPT_BEFORE + KEPT_AFTER:
            return Run(start, period, count)
    return None
