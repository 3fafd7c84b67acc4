"""Tracks the names, types and shape notes of one program's values while it is written."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from logicmatch.formats.pir import syntax
from logicmatch.formats.pir.write import spelling
from logicmatch.ir.dims import Dim
from logicmatch.ir.parts import Op, Region, Type, Value


class Values:
    """The spelling of each old and new value of one program."""

    def __init__(self, lines: Sequence[str], body: Region) -> None:
        self._lines = lines
        self._parts: dict[Op, spelling.Parts] = {}
        self._defined: dict[Region, dict[str, Value]] = {}
        self._names: dict[Value, str] = {}
        self._types: dict[Value, str] = {}
        self._notes: dict[Value, str] = {}
        numbers = [value.name[1:] for op in body.walk() for value in op.results if value]
        self._numbers = count(max((int(n) for n in numbers if n.isdecimal() and len(n) < 20), default=-1) + 1)
        self.has_notes = bool(body.ops and self._notes_of(body.ops[0]))

    def fresh(self) -> str:
        return f"%{next(self._numbers)}"

    def add(self, value: Value, type: str, note: str) -> None:
        self._names[value], self._types[value], self._notes[value] = self.fresh(), type, note

    def is_named(self, new: Value) -> bool:
        return new in self._names

    def name(self, value: Value | None, reader: Region | None = None) -> str:
        """The name of a value.

        `reader` is a region that did not read it before, where the name may mean something else.
        """
        if value is None or value in self._names:
            return self._names[value] if value else syntax.NULL
        while reader and value.name not in self._defined_in(reader):
            reader = reader.parent.region if reader.parent else None
        if reader and self._defined_in(reader)[value.name] is not value:
            raise ValueError(f"it would read `{value.name}`, which names another value there")
        return value.name

    def head(self, op: Op) -> str:
        """The lines of an op up to its first region."""
        last = op.regions[0].origin.first if op.regions else op.origin.last
        return "\n".join(self._lines[op.origin.first - 1 : last])

    def parts(self, op: Op) -> spelling.Parts:
        if op not in self._parts:
            text = self.head(op)
            # An op with no syntax of its own opens its regions on a line below.
            is_below = op.regions and text.rpartition("\n")[2].strip() == "{"
            self._parts[op] = spelling.parts(text.rpartition("\n")[0].rstrip() if is_below else text)
        return self._parts[op]

    def type(self, value: Value | None) -> str:
        if value is None:
            return spelling.NULL_TYPE
        if value not in self._types:
            self._types[value] = self._stated_type(value) or spelling.tensor_type(value.type)
        return self._types[value]

    def note(self, value: Value) -> str:
        if value in self._notes:
            return self._notes[value]
        notes = self._notes_of(value.producer) if value.producer else []
        return notes[value.producer.results.index(value)] if value.producer and notes else spelling.NO_NOTE

    def note_for(self, type: Type, likes: Sequence[Value]) -> str:
        """A note for a new value, with the symbols spelled as they are for one of `likes`."""
        if type.shape is None or None in type.shape:
            return spelling.NO_NOTE
        sizes: dict[Dim, str] = {size: str(size) for size in type.shape if isinstance(size, int)}
        for like in likes:
            if noted := syntax.NOTE.fullmatch(self.note(like)):
                sizes = dict(zip(like.type.shape or (), syntax.split(noted[1]), strict=False)) | sizes
        if not all(size in sizes for size in type.shape):
            return spelling.NO_NOTE
        return f"(shape[{', '.join(sizes[size] for size in type.shape)}], data[NULL])"

    def _notes_of(self, op: Op) -> list[str]:
        if op.regions and (found := syntax.NOTES.search(self._lines[op.origin.last - 1])):
            return syntax.split(found[1])
        return self.parts(op).notes

    def _stated_type(self, value: Value) -> str | None:
        """A value's type as the dump spells it. Block arguments and a loop's results have one only where used."""
        if value.producer and (types := self.parts(value.producer).result_types):
            return types[value.producer.results.index(value)]
        for user in value.users:
            if types := self.parts(user).operand_types:
                return types[user.operands.index(value)]
        return None

    def _defined_in(self, region: Region) -> dict[str, Value]:
        if region not in self._defined:
            values = [*region.arguments, *(value for op in region.ops for value in op.results if value)]
            self._defined[region] = {value.name: value for value in values}
        return self._defined[region]
