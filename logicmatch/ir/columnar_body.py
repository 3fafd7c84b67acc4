"""A function as columns, whose ops and values are made on first touch.

A query looks at few of a dump's ops, and making an object for each was nearly all of its time. A reader fills
a `ColumnarBody`, which knows only kinds, names and edges, and gives `sheet.body(...)` to a `Function`. One sheet can
be the body of many functions, as when a log repeats one.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate, chain, compress, count
from typing import Any, NamedTuple, SupportsIndex

from logicmatch.ir.deferred import DeferredBody, Numbering
from logicmatch.ir.parts import Function, Op, Region, Value

OMITTED = -1
"""In place of a value's number."""

Keys = tuple[Sequence[Hashable], Sequence[Hashable]]
"""A key for each row, and one for each value. Those of one key differ only in their names, places and edges."""

_allocate = object.__new__


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """A region of a sheet. `parent` is the row of the op that holds it."""

    parent: int
    arguments: Sequence[int]
    outputs: Sequence[int] = ()
    origin: Any = None


class _Index(NamedTuple):
    """`order` lists the values as a graph numbers them, and `places` is its inverse."""

    order: array[int]
    places: array[int]


class ColumnarBody:
    """Ops are rows, each parent before its regions' ops. A value is its index in `names`, in any order.

    `slots` holds each op's operands and then its results, and `bounds` where each of those runs ends. A hot
    loop may append to the columns as `add_op` does. With `keys`, a reader spares `diff` making most objects.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self.kinds: list[str] = []
        self.slots = array("i")
        self.bounds = array("i", [0])
        self.blocks: list[Block] = []
        self.keys: Callable[[], Keys] = lambda: (range(len(self.kinds)), range(len(self.names)))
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

    def add_ops(self, kinds: Iterable[str], runs: Sequence[bytes]) -> None:
        """Many ops at once. `runs` holds each op's operands and then its results, as an `array("i")` does."""
        self.kinds += kinds
        size = self.slots.itemsize
        ends = accumulate(map(len, runs), initial=size * self.bounds.pop())
        self.bounds.fromlist([end // size for end in ends])
        self.slots.frombytes(b"".join(runs))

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

    def body(
        self, describe_op: Callable[[int, Op], None], describe_value: Callable[[int, Value], None]
    ) -> Region:
        """The callbacks get a row or a value's number, and set the fields that the columns do not hold.

        They may run long after loading, so a reader must have refused bad input by now. Read a field of an
        op or a value before setting one anywhere else: the first read fills them all.
        """
        body = _allocate(_Body)
        body.placed = _Placed(self, describe_op, describe_value)
        body.block = self.blocks[0]
        body.origin, body.parent = body.block.origin, None
        return body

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
    def returned(self) -> set[int]:
        return {number for block in self.blocks for number in block.outputs}

    @cached_property
    def index(self) -> _Index:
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
        return _Index(array("i", order), array("i", places)[:-1])

    @cached_property
    def mentions(self) -> tuple[array[int], array[int]]:
        """The slots that mention a value form a chain: the last for each value, and the previous for each slot."""
        # One spare entry at the end, so that OMITTED needs no test.
        last, previous = array("i", [-1]) * (len(self.names) + 1), array("i", self.slots)
        for slot, number in enumerate(self.slots):
            previous[slot] = last[number]
            last[number] = slot
        return last, previous


class _Placed:
    """A sheet in one graph: where its ids start, and the objects made so far."""

    def __init__(
        self,
        columnar: ColumnarBody,
        describe_op: Callable[[int, Op], None],
        describe_value: Callable[[int, Value], None],
    ) -> None:
        self.columnar, self._describe_op, self._describe_value = columnar, describe_op, describe_value

    def __reduce__(self) -> Any:
        """What is copied or pickled is filled first, and then needs no filler."""
        return type(None), ()

    def place(self, body: _Body, function: Function, numbering: Numbering) -> None:
        columnar = self.columnar
        self._order, self._places = columnar.index
        self._ops, self._values = numbering.ops, numbering.values
        self.first_op, self.first_value = len(self._ops), len(self._values)
        self._ops += [None] * len(columnar.kinds)
        self._values += [None] * len(self._order)
        self.regions: dict[Block, Region] = {}
        for parent, blocks in columnar.nested.items():
            for block in blocks:
                region = self.regions[block] = body if parent < 0 else _allocate(_Body)
                region.placed, region.block, region.origin = self, block, block.origin
                region.id, region.function = len(numbering.regions), function
                region.parent = None if parent < 0 else self.op(parent)
                numbering.regions.append(region)

    def body_again(self) -> Region:
        return self.columnar.body(self._describe_op, self._describe_value)

    def op(self, row: int) -> Op:
        id_ = self.first_op + row
        op = self._ops[id_]
        if op is None:
            op = _allocate(_UnfilledOp)
            op.id, op.kind, op.filler = id_, self.columnar.kinds[row], self
            op = self._ops[id_] = self._ops[id_] or op  # another thread may have been first
        return op

    def value(self, number: int) -> Value:
        id_ = self.first_value + self._places[number]
        value = self._values[id_]
        if value is None:
            value = _allocate(_UnfilledValue)
            value.id, value.name, value.filler = id_, self.columnar.names[number], self
            value = self._values[id_] = self._values[id_] or value
        return value

    def value_at(self, id_: int) -> Value:
        return self.value(self._order[id_ - self.first_value])

    def fill_op(self, op: Op) -> None:
        columnar, row, value = self.columnar, op.id - self.first_op, self.value
        start, middle, end = columnar.bounds[2 * row : 2 * row + 3]
        values = [None if number < 0 else value(number) for number in columnar.slots[start:end]]
        op.operands, op.results = values[: middle - start], values[middle - start :]
        op.attributes, op.line, op.origin, op.own_name, op.control_inputs, op.writes = Op.UNSTATED
        op.region = self.regions[columnar.block_of(row)]
        op.regions = [self.regions[block] for block in columnar.nested[row]] if row in columnar.nested else ()
        op.__class__ = Op
        self._describe_op(row, op)

    def fill_all(self) -> None:
        """For a walk over the whole function, which is slower if each is filled as it is touched."""
        ops = list(map(self.op, range(len(self.columnar.kinds))))
        for op in ops:
            if type(op) is not Op:
                self.fill_op(op)
        values = {value: number for number in self._order if type(value := self.value(number)) is not Value}
        for value in values:
            value.producer, value.users = None, []
        for op in ops:
            for operand in op.operands:
                if operand in values:
                    operand.users.append(op)
            for result in op.results:
                if result in values:
                    result.producer = op
        for value, number in values.items():
            if type(value) is not Value:
                self._describe(value, number)

    def fill_value(self, value: Value) -> None:
        columnar, number = self.columnar, self._order[value.id - self.first_value]
        last, previous = columnar.mentions
        producer, users, slot = None, [], last[number]
        while slot >= 0:
            run = bisect_right(columnar.bounds, slot) - 1
            if run & 1:
                producer = self.op(run >> 1)
            else:
                users.append(self.op(run >> 1))
            slot = previous[slot]
        users.reverse()
        value.producer, value.users = producer, users
        self._describe(value, number)

    def _describe(self, value: Value, number: int) -> None:
        value.returned = number in self.columnar.returned
        value.type, value.is_arg, value.is_const, value.scalar, value.tensor = Value.UNSTATED
        value.__class__ = Value
        self._describe_value(number, value)


class _UnfilledOp(Op):
    """Has its id and kind. Asked for more, it becomes a plain op, whose fields are quicker to read."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        self.filler.fill_op(self)
        return getattr(self, name)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        self.filler.fill_op(self)
        return self.__reduce_ex__(protocol)


class _UnfilledValue(Value):
    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        self.filler.fill_value(self)
        return getattr(self, name)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        self.filler.fill_value(self)
        return self.__reduce_ex__(protocol)


class _Body(DeferredBody):
    """A region whose lists are made when first read."""

    __slots__ = ("block", "placed")
    block: Block
    placed: _Placed

    def __getattr__(self, name: str) -> Any:
        if name not in ("ops", "arguments", "outputs"):
            raise AttributeError(name)
        placed, block = self.placed, self.block
        if name == "ops":
            self.ops = [placed.op(row) for rows in placed.columnar.runs[block] for row in rows]
        else:
            setattr(self, name, list(map(placed.value, getattr(block, name))))
        return getattr(self, name)

    def __reduce__(self) -> Any:
        return Region, (), (None, {field.name: getattr(self, field.name) for field in fields(Region)})

    def place(self, function: Function, numbering: Numbering) -> None:
        self.placed.place(self, function, numbering)

    def content(self) -> ColumnarBody:
        return self.placed.columnar

    def again(self) -> Region:
        return self.placed.body_again()

    def kind_counts(self) -> Counter[str]:
        return self.placed.columnar.kind_counts

    def fill(self) -> None:
        self.placed.fill_all()

    def samples(self) -> tuple[list[Op], list[Value]]:
        placed, columnar = self.placed, self.placed.columnar
        op_keys, value_keys = map(list, columnar.keys())
        for row in columnar.nested.keys() - {-1}:
            op_keys[row] = object()
        ops = {key: placed.op(row) for key, row in dict(zip(op_keys, count())).items()}
        value_keys = list(map(value_keys.__getitem__, columnar.index.order))
        numbers = dict(zip(value_keys, columnar.index.order, strict=True))
        values = {key: placed.value(number) for key, number in numbers.items()}
        return list(map(ops.__getitem__, op_keys)), list(map(values.__getitem__, value_keys))

    def ops_of(self, kind: str) -> Iterator[Op]:
        return map(self.placed.op, compress(count(), map(kind.__eq__, self.placed.columnar.kinds)))

    def op_at(self, id_: int) -> Op:
        return self.placed.op(id_ - self.placed.first_op)

    def value_at(self, id_: int) -> Value:
        return self.placed.value_at(id_)
