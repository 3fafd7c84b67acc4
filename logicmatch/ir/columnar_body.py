"""A function's body stored as columns of kinds, names and edges, with no object for an op or a value.

A reader fills a `ColumnarBody` and gives `lazy_body(...)` of it to a `Function`. One can be the body of many
functions, as when a log repeats a function.
"""

from __future__ import annotations

import struct
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

OMITTED = -1
"""In place of a value's number."""

_MANY = 24

Keys = tuple[Sequence[Hashable], Sequence[Hashable]]
"""A key for each row, and one for each value. Those of one key differ only in their names, places and edges,
whichever functions of a module they are in.
"""


def int_array(numbers: Sequence[int]) -> array[int]:
    """An array of these numbers. If they are many, packing them first is several times as fast."""
    return array("i", numbers if len(numbers) < _MANY else struct.pack(f"{len(numbers)}i", *numbers))


def places_by_kind(kinds: Iterable[str]) -> dict[str, list[int]]:
    """Where each kind stands in a column of kinds."""
    places = defaultdict(list)
    for place, kind in enumerate(kinds):
        places[kind].append(place)
    return dict(places)


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """A region of a columnar body. `parent` is the row of the op that holds it."""

    parent: int
    arguments: Sequence[int]
    outputs: Sequence[int] = ()
    origin: Any = None


class _Index(NamedTuple):
    """A numbering of values. `order` lists the values as a graph numbers them, and `places` is its inverse."""

    order: Sequence[int]
    places: Sequence[int]


class ColumnarBody:
    """A function's body as columns, with a row for each op.

    Ops are rows, each parent before its regions' ops. A value is its index in `names`, in any order. `slots` holds
    each op's operands and then its results, and `bounds` where each of those runs ends. A hot loop may append to
    the columns as `add_op` does. With `keys`, a reader spares `diff` making most objects.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self.kinds: list[str] = []
        self.slots = array("i")
        self.bounds = array("i", [0])
        self.blocks: list[Block] = []
        self.is_in_order = False  # whether the values are numbered as a graph would number them
        self.keys: Callable[[], Keys] = lambda: (
            [object() for _ in self.kinds],
            [object() for _ in self.names],
        )
        self._open: list[Block] = []
        self._run_starts: list[int] = []
        self._run_blocks: list[Block] = []

    def add_value(self, name: str) -> int:
        self.names.append(name)
        return len(self.names) - 1

    def add_op(self, kind: str, operands: Iterable[int], results: Iterable[int]) -> int:
        slots = self.slots
        slots.extend(operands)
        self.bounds.append(len(slots))
        slots.extend(results)
        self.bounds.append(len(slots))
        self.kinds.append(kind)
        return len(self.kinds) - 1

    def add_ops(self, kinds: Iterable[str], slots: array[int], bounds: array[int]) -> None:
        """Appends many ops at once, whose operands and results lie between `bounds` in `slots`."""
        self.kinds += kinds
        moved = self.bounds.pop() - bounds[0]
        self.bounds += int_array([bound + moved for bound in bounds]) if moved else bounds
        self.slots += slots[bounds[0] : bounds[-1]]

    def open(self, arguments: Sequence[int], parent: int = -1, origin: Any = None) -> Block:
        """Starts the function's body, or a region of the op at row `parent`."""
        self._open.append(Block(parent, arguments, (), origin))
        self.blocks.append(self._open[-1])
        self._start_run()
        return self._open[-1]

    def close(self, outputs: Sequence[int]) -> None:
        self._open.pop().outputs = outputs
        if self._open:
            self._start_run()

    def _start_run(self) -> None:
        self._run_starts.append(len(self.kinds))
        self._run_blocks.append(self._open[-1])

    def block_of(self, row: int) -> Block:
        return self._run_blocks[bisect_right(self._run_starts, row) - 1]

    @cached_property
    def runs(self) -> dict[Block, list[range]]:
        """The rows that lie directly in each block."""
        runs: dict[Block, list[range]] = {}
        ends = [*self._run_starts[1:], len(self.kinds)]
        for block, start, end in zip(self._run_blocks, self._run_starts, ends, strict=True):
            runs.setdefault(block, []).append(range(start, end))
        return runs

    @cached_property
    def nested(self) -> dict[int, list[Block]]:
        """The blocks of each row that has some, and the body under -1, in the order that a graph numbers them."""
        nested: dict[int, list[Block]] = {}
        for block in self.blocks:
            nested.setdefault(block.parent, []).append(block)
        return nested

    @cached_property
    def kind_counts(self) -> Counter[str]:
        return Counter(self.kinds)

    @cached_property
    def rows_by_kind(self) -> dict[str, list[int]]:
        return places_by_kind(self.kinds)

    @cached_property
    def returned(self) -> set[int]:
        return {number for block in self.blocks for number in block.outputs}

    @cached_property
    def index(self) -> _Index:
        if self.is_in_order:
            return _Index(range(len(self.names)), range(len(self.names)))
        runs: list[Sequence[int]] = []
        start = 0
        for parent, blocks in self.nested.items():
            end = self.bounds[2 * parent + 2]
            runs += [self.slots[start:end], *(block.arguments for block in blocks)]
            start = end
        runs += [self.slots[start:], *(block.outputs for blocks in self.nested.values() for block in blocks)]
        # One spare entry at the end, so that OMITTED needs no test.
        order, places = list[int](), [-1] * len(self.names) + [0]
        for number in chain.from_iterable(runs):
            if places[number] < 0:
                places[number] = len(order)
                order.append(number)
        return _Index(int_array(order), int_array(places)[:-1])

    @cached_property
    def mentions(self) -> tuple[array[int], array[int]]:
        """An index of the slots that mention each value.

        The slots that mention a value form a chain: the last for each value, and the previous for each slot.
        """
        # One spare entry at the end, so that OMITTED needs no test.
        last, previous = [-1] * (len(self.names) + 1), []
        for slot, number in enumerate(self.slots):
            previous.append(last[number])
            last[number] = slot
        return int_array(last), int_array(previous)
