"""Stores a printed program in columns. Ops that are spelled alike share a model, and so do their results."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from logicmatch.formats.common.body_builder import describe_like
from logicmatch.formats.common.details import detailed, details_in, details_of
from logicmatch.formats.pir import meaning, syntax
from logicmatch.ir.columnar_body import OMITTED, ColumnarBody
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Region, Type, Value


class Lines(NamedTuple):
    """The first and last line of an op or region, from 1. A region's are those of its braces."""

    first: int
    last: int


class Rows:
    """The columns of one program. `values` holds the model of each value."""

    def __init__(self) -> None:
        self.columnar = ColumnarBody()
        self.values: list[Value] = []
        # Block arguments and a loop's results are printed with no type; the ops that use them state it.
        self.untyped: set[int] = set()
        self.last_lines: list[int] = []  # for each row, as are the next two
        self._first_lines: list[int] = []
        self._ops: list[Op] = []
        self._models: dict[Hashable, Op] = {}

    def add_values(self, names: Sequence[str], models: Sequence[Value | None]) -> range:
        self.columnar.names += names
        self.values += filter(None, models)
        return range(len(self.values) - len(names), len(self.values))

    def add_op(
        self, kind: str, tail: syntax.Tail, operands: list[int], names: list[str], lines: Lines
    ) -> tuple[int | None, range]:
        """Gives the op's row, which the terminator lacks, and its results."""
        stated = tail.result_types
        if stated is not None and len(stated) != len(names):
            raise ValueError(f"this op has {len(names)} results and {len(stated)} result types")
        if stated is None:
            types = [self.dtype_only(one if kind == meaning.WHILE else OMITTED) for one in operands[1:]]
            model = _model(kind, tail, [*types, *[UNKNOWN_TYPE] * len(names)][: len(names)])
            self.untyped.update(range(len(self.values), len(self.values) + len(names)))
        else:
            # Which operands are there says whether it writes any. Equal types may differ in their details.
            present = tuple(map(OMITTED.__ne__, operands))
            key = kind, id(tail.attributes), tail.notes, present, *map(id, stated)
            model = self._models.get(key) or self._models.setdefault(key, _model(kind, tail, stated))
        results = self.add_values(names, model.results)
        if kind == meaning.TERMINATOR:
            return None, results
        self._ops.append(model)
        self._first_lines.append(lines.first)
        self.last_lines.append(lines.last)
        return self.columnar.add_op(kind, operands, results), results

    def own_model(self, row: int, results: Sequence[int]) -> Op:
        """A model whose results are this op's alone, so that their types may change."""
        for number in results:
            self.values[number] = copy(self.values[number])
        return Op(self._ops[row].kind, (), [self.values[number] for number in results])

    def dtype_only(self, number: int) -> Type:
        return Type(None if number == OMITTED else self.values[number].type.dtype)

    def type_operands(self, operands: Sequence[int], stated: Sequence[Type]) -> None:
        if len(stated) != len(operands):
            raise ValueError(f"this op has {len(operands)} operands and {len(stated)} operand types")
        if not self.untyped.isdisjoint(operands):
            for number, type in zip(operands, stated, strict=True):
                if number in self.untyped:
                    self.untyped.remove(number)
                    operand = self.values[number]
                    noted = operand.type.shape
                    fits = noted is not None and type.shape is not None and len(noted) == len(type.shape)
                    operand.type = detailed(Type(type.dtype, noted if fits else type.shape), details_in(type))

    def body(self) -> Region:
        self.columnar.keys = lambda: (self._ops, self.values)
        return lazy_body(self.columnar, self._describe_op, partial(describe_like, self.values))

    def _describe_op(self, row: int, op: Op) -> None:
        op.attributes, op.line = self._ops[row].attributes, self._first_lines[row]
        op.origin = Lines(op.line, self.last_lines[row])
        meaning.mark_writes(op)


def _model(kind: str, tail: syntax.Tail, types: Sequence[Type]) -> Op:
    """Its `origin` keeps the types alive, as models are looked up by their ids."""
    op = Op(kind, (), [Value("", type) for type in types], tail.attributes, origin=types)
    if tail.notes is not None:
        apply_notes(op, tail.notes)
    meaning.mark_leaves(op, floats_are_exact=False)
    return op


def apply_notes(op: Op, text: str) -> None:
    shapes = syntax.noted_shapes(text)
    if len(shapes) != len(op.results):
        raise ValueError(f"this op has {len(op.results)} results and {len(shapes)} shape notes")
    for result, shape in zip(op.results, shapes, strict=True):
        if result is None or shape is None or result.type == UNKNOWN_TYPE:
            continue
        # Where the two disagree on a size, the note is the later and better answer.
        stated = result.type.shape
        if op.kind == meaning.WHILE if stated is None else len(stated) == len(shape):
            result.type = detailed(Type(result.type.dtype, shape), details_of(result))
