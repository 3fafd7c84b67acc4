"""Stores a function's ops and values as columns, and makes objects of them when asked."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from logicmatch.formats.mlir.meaning import written_operands
from logicmatch.formats.mlir.read.constants import Resource, describe_constant
from logicmatch.formats.mlir.read.extents import Extent
from logicmatch.formats.mlir.read.syntax.forms import OpForm
from logicmatch.ir.columnar_body import ColumnarBody, Keys, int_array
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import Op, Region, Type, Value

_UNREAD = OpForm("", {}, ())


class Body:
    """One function as columns.

    `forms`, `lines` and `locations` have an entry for each op; `types` and `makers` one for each value.
    `lengths` holds each op's number of operands, and then its number of results. `extents` leaves out the ops
    that are a whole line. The `origin` of an op is its location, how it was printed, its extent, and how many
    lines further down it stands than its extent says. That of a region is a `RegionText`.
    """

    def __init__(self) -> None:
        self.columnar = ColumnarBody()
        self.columnar.keys = self._keys
        self.forms: list[OpForm] = []
        self.lines = array("i")
        self.locations: list[str | None] = []
        self.extents: dict[int, Extent] = {}
        self.lengths: list[int] = []
        self.types: list[Type] = []
        self.makers: list[OpForm | None] = []
        self.functions_before = 0  # how many functions of its module stand before its first op
        self._late_slots: dict[int, tuple[int, Sequence[int]]] = {}

    def add_value(self, name: str, type: Type, maker: OpForm | None) -> int:
        self.types.append(type)
        self.makers.append(maker)
        return self.columnar.add_value(name)

    def add_op(
        self, form: OpForm, line: int, location: str | None, operands: list[int], results: list[int]
    ) -> int:
        self.columnar.kinds.append(form.kind)
        self.columnar.slots.extend(operands + results)
        self.lengths += (len(operands), len(results))
        self.forms.append(form)
        self.lines.append(line)
        self.locations.append(location)
        return len(self.forms) - 1

    def reserve(self, line: int) -> int:
        """Reserves a row for an op with regions: it precedes their ops, but its text goes on after them."""
        row = self.add_op(_UNREAD, line, None, [], [])
        self._late_slots[row] = len(self.columnar.slots), ()
        return row

    def fill(
        self, row: int, form: OpForm, location: str | None, operands: list[int], results: list[int]
    ) -> None:
        self.columnar.kinds[row], self.forms[row], self.locations[row] = form.kind, form, location
        self.lengths[2 * row : 2 * row + 2] = len(operands), len(results)
        self._late_slots[row] = self._late_slots[row][0], operands + results

    def finish(self) -> None:
        columnar, slots, start = self.columnar, array("i"), 0
        for end, late in self._late_slots.values():
            slots += columnar.slots[start:end]
            slots.extend(late)
            start = end
        columnar.slots = slots + columnar.slots[start:]
        columnar.bounds = int_array(list(accumulate(self.lengths, initial=0)))
        self.lengths, self._late_slots = [], {}

    def region(self, line_shift: int, resource: Resource) -> Region:
        """The function's region, with its lines moved by `line_shift` where a log repeats it."""
        return lazy_body(
            self.columnar, partial(self._describe_op, line_shift), partial(self._describe_value, resource)
        )

    def _keys(self) -> Keys:
        return list(map(id, self.forms)), list(zip(map(id, self.types), map(id, self.makers), strict=True))

    def _describe_op(self, line_shift: int, row: int, op: Op) -> None:
        form = self.forms[row]
        op.attributes, op.line = form.attributes, self.lines[row] + line_shift
        op.origin = self.locations[row], form.printed, self.extents.get(row), line_shift
        op.writes = written_operands(op)

    def _describe_value(self, resource: Resource, number: int, value: Value) -> None:
        maker, value.type = self.makers[number], self.types[number]
        value.is_arg = maker is None
        if maker and maker.is_const:
            describe_constant(value, maker.attributes, resource)
