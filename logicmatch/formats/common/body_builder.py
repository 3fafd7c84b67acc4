"""Builds a function's columnar body, where a line that is like an earlier one costs no objects.

A reader makes real ops for the lines that it has to parse. A line with the same template as one of those, which
is the same text but for the names, only adds a row that points to that op as its model.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from operator import attrgetter

from logicmatch.ir.columnar_body import OMITTED, ColumnarBody, Keys, int_array
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import Op, Region, Type, Value


@dataclass(slots=True, eq=False, repr=False)
class LineTemplate:
    """The op that lines of one template share. They differ in their result and their first `named` operands.

    Each of `rest` is a later operand: a value's number, or a literal, of which each line has its own.
    """

    op: Op
    named: int
    rest: Sequence[int | Value]
    result: Value
    width: int = field(init=False)

    def __post_init__(self) -> None:
        self.width = len(self.op.operands)


class Numbers(dict[str, int]):
    """The numbers of the values that have no object, by name. `find` gives the others', or raises KeyError."""

    def __init__(self, find: Callable[[str], int]) -> None:
        self._find = find

    def __missing__(self, name: str) -> int:
        return self._find(name)


class BodyBuilder:
    """A builder of one function's `ColumnarBody`.

    `body` holds the real ops. A reader's loop appends to `names` and `models`, then calls `add_rows`.
    """

    def __init__(self, body: Region) -> None:
        self._body = body
        self._columnar = ColumnarBody()
        self.names = self._columnar.names
        self.models: list[Value] = []  # one for each name
        self._ops: list[Op] = []
        self._lines = array("i")
        self._slots = array("i")
        self._bounds = array("i", [0])
        self._arguments: list[int] = []
        self._numbers: dict[Value, int] = {}
        self._rows_before: list[int] = []  # for each real op of the body
        self._all_ops: list[Op] = []
        self._all_lines = array("i")

    def add_arguments(
        self, names: Sequence[str], annotations: Sequence[str], type_in: Callable[[str], Type]
    ) -> range:
        """Adds arguments ahead of the body's own, and gives their numbers."""
        numbers = range(len(self.names), len(self.names) + len(names))
        models = {annotation: Value("", type_in(annotation), True) for annotation in set(annotations)}
        self.names += names
        self.models += map(models.__getitem__, annotations)
        self._arguments += numbers
        return numbers

    def add_rows(self, line_templates: list[LineTemplate], slots: list[int], lines: Iterable[int]) -> None:
        """Adds rows after the real ops so far. `slots` holds the operands and then the result of each."""
        self._catch_up()
        self._ops += map(attrgetter("op"), line_templates)
        widths = [1] * (2 * len(line_templates))
        widths[::2] = map(attrgetter("width"), line_templates)
        self._bounds += int_array(list(accumulate(widths, initial=self._bounds.pop())))
        self._slots += int_array(slots)
        self._lines.extend(lines)

    def _catch_up(self) -> None:
        self._rows_before += [len(self._ops)] * (len(self._body.ops) - len(self._rows_before))

    def number(self, value: Value | None) -> int:
        if value is None:
            return OMITTED
        if value not in self._numbers:
            self._numbers[value] = self.add_like(value.name, value)
        return self._numbers[value]

    def add_like(self, name: str, model: Value) -> int:
        self.names.append(name)
        self.models.append(model)
        return len(self.names) - 1

    def value(self, number: int) -> Value:
        """The `Value` object for a number, which a real op can read."""
        model = self.models[number]
        if self._numbers.get(model) != number:
            model = self.models[number] = Value(self.names[number], model.type, model.is_arg)
            self._numbers[model] = number
        return model

    def has_rows(self) -> bool:
        """Whether any row or argument was added. If not, `body` is the whole function."""
        return bool(self._ops or self._arguments)

    def finish(self) -> Callable[[int], Region]:
        """Gives a function that makes the body, with its line numbers shifted by the argument."""
        columnar, body, done = self._columnar, self._body, 0
        self._catch_up()
        columnar.open([*self._arguments, *map(self.number, body.arguments)], origin=body.origin)
        for op, rows in zip(body.ops, self._rows_before, strict=True):
            self._copy_rows(done, rows)
            self._add_op(op)
            done = rows
        self._copy_rows(done, len(self._ops))
        columnar.close(list(map(self.number, body.outputs)))
        for value, number in self._numbers.items():
            self.names[number] = value.name  # an item is named by the line that takes it
        columnar.keys = partial(_keys, self._all_ops, self.models, columnar.blocks[0].arguments)
        describe_op = partial(_describe_op, self._all_ops, self._all_lines)
        describe_value = partial(describe_like, self.models)
        return lambda shift: lazy_body(columnar, partial(describe_op, shift), describe_value)

    def _copy_rows(self, start: int, end: int) -> None:
        if start < end:
            ops, bounds = self._ops[start:end], self._bounds[2 * start : 2 * end + 1]
            self._columnar.add_ops(map(attrgetter("kind"), ops), self._slots, bounds)
            self._all_ops += ops
            self._all_lines += self._lines[start:end]

    def _add_op(self, op: Op) -> None:
        columnar, number = self._columnar, self.number
        row = columnar.add_op(op.kind, map(number, op.operands), map(number, op.results))
        self._all_ops.append(op)
        self._all_lines.append(op.line or 0)
        for region in op.regions:
            columnar.open(list(map(number, region.arguments)), row, region.origin)
            for inner in region.ops:
                self._add_op(inner)
            columnar.close(list(map(number, region.outputs)))


def _keys(ops: Sequence[Op], models: Sequence[Value], arguments: Iterable[int]) -> Keys:
    """Each function has its own models of its arguments, so plain ones go by their types' ids instead."""
    values: list[Hashable] = list(models)
    for number in arguments:
        if (model := models[number]).is_arg and not (model.is_const or model.tensor):
            values[number] = "argument", id(model.type)
    return ops, values


def _describe_op(models: Sequence[Op], lines: Sequence[int], shift: int, row: int, op: Op) -> None:
    """Fills in an op from its row's model. An op's `origin`, if it has one, is a tuple of lines."""
    model, op.line = models[row], lines[row] + shift
    op.attributes = model.attributes
    if model.origin:
        op.origin = tuple([line + op.line - (model.line or 0) for line in model.origin])
    if model.writes:
        op.writes = [value for old in model.writes if (value := op.operands[model.operands.index(old)])]


def describe_like(models: Sequence[Value], number: int, value: Value) -> None:
    """Fills in a value from the model for its number."""
    model = models[number]
    value.type, value.is_arg, value.is_const = model.type, model.is_arg, model.is_const
    value.scalar, value.tensor = model.scalar, model.tensor
