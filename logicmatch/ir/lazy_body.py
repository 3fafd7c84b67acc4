"""Makes the ops and values of a `ColumnarBody` on first touch.

A query looks at few of a dump's ops, and making an object for each would be nearly all of its time.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import cache
from typing import Any, SupportsIndex

from logicmatch.ir.columnar_body import Block, ColumnarBody, Keys
from logicmatch.ir.deferred import DeferredBody, Numbering
from logicmatch.ir.parts import Function, Op, Region, Value

_allocate = object.__new__


def lazy_body(
    columnar: ColumnarBody,
    describe_op: Callable[[int, Op], None],
    describe_value: Callable[[int, Value], None],
    classes: tuple[Any, Any] = (Op, Value),
) -> DeferredBody:
    """Makes a function's body whose ops and values come from `columnar` when they are first touched.

    The callbacks get a row or a value's number, and set the fields that the columns do not hold. A view has its
    own `classes` of ops and values.

    They may run long after loading, so a reader must have refused bad input by now. Functions that share
    `columnar` may each give their body its own `origin`.
    """
    body = _allocate(_Body)
    body.placed = _Placed(columnar, describe_op, describe_value, classes)
    body.block = columnar.blocks[0]
    body.origin, body.parent = body.block.origin, None
    return body


class _Placed:
    """A columnar body in one graph: where its ids start, and the objects made so far."""

    def __init__(
        self,
        columnar: ColumnarBody,
        describe_op: Callable[[int, Op], None],
        describe_value: Callable[[int, Value], None],
        classes: tuple[Any, Any],
    ) -> None:
        self.columnar, self._describe_op, self._describe_value = columnar, describe_op, describe_value
        self._op_class, self._value_class = self._classes = classes
        self._unfilled_op = _unfilled(self._op_class, _Placed.fill_op, "id", "kind")
        self._unfilled_value = _unfilled(self._value_class, _Placed.fill_value, "id", "name")

    def __reduce__(self) -> Any:
        """Pickles as nothing. What is copied or pickled is filled first, and then needs no filler."""
        return type(None), ()

    def place(self, body: _Body, function: Function, numbering: Numbering) -> None:
        columnar = self.columnar
        self.order, self._places = columnar.index
        self._ops, self._values = numbering.ops, numbering.values
        self.first_op, self.first_value = len(self._ops), len(self._values)
        self._ops += [None] * len(columnar.kinds)
        self._values += [None] * len(self.order)
        self.regions: dict[Block, Region] = {}
        for parent, blocks in columnar.nested.items():
            for block in blocks:
                region = self.regions[block] = body if parent < 0 else _allocate(_Body)
                region.placed, region.block = self, block
                region.id, region.function = len(numbering.regions), function
                region.parent = None if parent < 0 else self.op(parent)
                if parent >= 0 or region.origin is None:  # a body keeps one that its reader gave it
                    region.origin = block.origin
                numbering.regions.append(region)

    def body_again(self) -> Region:
        return lazy_body(self.columnar, self._describe_op, self._describe_value, self._classes)

    def op(self, row: int) -> Op:
        id_ = self.first_op + row
        op = self._ops[id_]
        if op is None:
            op = _allocate(self._unfilled_op)
            op.id, op.kind, op.filler = id_, self.columnar.kinds[row], self
            op = self._ops[id_] = self._ops[id_] or op  # another thread may have been first
        return op

    def value(self, number: int) -> Value:
        id_ = self.first_value + self._places[number]
        value = self._values[id_]
        if value is None:
            value = _allocate(self._unfilled_value)
            value.id, value.name, value.filler = id_, self.columnar.names[number], self
            value = self._values[id_] = self._values[id_] or value
        return value

    def fill_op(self, op: Op) -> None:
        columnar, row, value = self.columnar, op.id - self.first_op, self.value
        start, middle, end = columnar.bounds[2 * row : 2 * row + 3]
        values = [None if number < 0 else value(number) for number in columnar.slots[start:end]]
        region = self.regions[columnar.block_of(row)]
        regions = [self.regions[block] for block in columnar.nested[row]] if row in columnar.nested else ()
        op.__class__ = self._op_class
        op.operands, op.results = values[: middle - start], values[middle - start :]
        op.attributes, op.line, op.origin, op.own_name, op.control_inputs, op.writes = Op.UNSTATED
        op.region, op.regions = region, regions
        self._describe_op(row, op)

    def fill_all(self) -> None:
        """Fills every op and value at once, which for a walk over the whole function is quicker than one by one."""
        ops = list(map(self.op, range(len(self.columnar.kinds))))
        for op in ops:
            if type(op) is not self._op_class:
                self.fill_op(op)
        values = list(map(self.value, self.order))
        users: dict[Value | None, list[Op]] = {value: [] for value in (*values, None)}
        for op in ops:
            for operand in op.operands:
                users[operand].append(op)
        producers = {result: op for op in ops for result in op.results}
        for value, number in zip(values, self.order, strict=True):
            if type(value) is not self._value_class:
                self._describe(value, number, producers.get(value), users[value])

    def fill_value(self, value: Value) -> None:
        columnar, number = self.columnar, self.order[value.id - self.first_value]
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
        self._describe(value, number, producer, users)

    def _describe(self, value: Value, number: int, producer: Op | None, users: list[Op]) -> None:
        returned = number in self.columnar.returned
        value.__class__ = self._value_class
        value.producer, value.users, value.returned = producer, users, returned
        value.type, value.is_arg, value.is_const, value.scalar, value.tensor = Value.UNSTATED
        self._describe_value(number, value)


@cache
def _unfilled(kind: Any, fill: Callable[[_Placed, Any], None], *known: str) -> Any:
    """A subclass of `kind` that has only the `known` fields. A touch of another fills it, and makes it a `kind`."""

    def on_touch(name: str) -> property:
        def read(part: Any) -> Any:
            fill(part.filler, part)
            return getattr(part, name)

        def write(part: Any, content: Any) -> None:
            fill(part.filler, part)
            setattr(part, name, content)

        return property(read, write)

    def reduced(part: Any, protocol: SupportsIndex) -> Any:
        fill(part.filler, part)
        return part.__reduce_ex__(protocol)

    slots = (name for base in kind.__mro__[:-1] for name in base.__slots__)
    lazy = {name: on_touch(name) for name in slots if name not in ("filler", *known)}
    return type(f"_Unfilled{kind.__name__}", (kind,), {"__slots__": (), "__reduce_ex__": reduced, **lazy})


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
        body = self.placed.body_again()
        body.origin = self.origin
        return body

    def kind_counts(self) -> Counter[str]:
        return self.placed.columnar.kind_counts

    def has_regions(self) -> bool:
        return len(self.placed.columnar.blocks) > 1

    def fill(self) -> None:
        self.placed.fill_all()

    def keys(self) -> Keys:
        columnar = self.placed.columnar
        op_keys, value_keys = map(list, columnar.keys())
        for row in columnar.nested.keys() - {-1}:
            op_keys[row] = object()
        return op_keys, list(map(value_keys.__getitem__, columnar.index.order))

    def ops_of(self, kind: str) -> Iterator[Op]:
        return map(self.placed.op, self.placed.columnar.rows_by_kind.get(kind, ()))

    def op_in_row(self, row: int) -> Op:
        return self.placed.op(row)

    def op_at(self, id_: int) -> Op:
        return self.placed.op(id_ - self.placed.first_op)

    def value_at(self, id_: int) -> Value:
        placed = self.placed
        return placed.value(placed.order[id_ - placed.first_value])
