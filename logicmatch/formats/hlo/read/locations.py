"""Finds the source line that each instruction came from, when it is asked for."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from logicmatch.formats.common.source import Source
from logicmatch.formats.hlo.read.attributes import unquote
from logicmatch.formats.hlo.read.cursor import STRING
from logicmatch.ir.dialect import Location
from logicmatch.ir.parts import Op

_METADATA = re.compile(rf'{STRING}|\bmetadata\s*+=\s*+(\{{(?:[^"}}]++|{STRING})*+)')
_FIELD = re.compile(rf"\b(\w++)=({STRING}|\w++)")
_TABLE_OR_ROW = re.compile(
    r"^[ \t]*+(?:(FileNames|FunctionNames|FileLocations|StackFrames)$|(\d++) (.*+))", re.MULTILINE
)


class Locations:
    """The locations of instructions. Newer modules list stack frames in tables, in the text that `heads` gives."""

    def __init__(self, source: Source, heads: Sequence[slice], wrapped_metadata: Mapping[int, str]) -> None:
        self._source = source
        self._heads = heads
        self._wrapped_metadata = wrapped_metadata
        self._rows: dict[int, dict[tuple[str, str], str]] = {}

    def of(self, op: Op) -> Location | None:
        if op.line is None:
            return None
        printed = (found[1] for found in _METADATA.finditer(self._source.lines[op.line - 1]) if found[1])
        fields = _fields(self._wrapped_metadata.get(op.line) or next(printed, ""))
        file, line = fields.get("source_file"), fields.get("source_line")
        if not file and "stack_frame_id" in fields:
            rows = self._tables(op.source.region.function.module)
            frame = _fields(rows.get(("StackFrames", fields["stack_frame_id"]), ""))
            place = _fields(rows.get(("FileLocations", frame.get("file_location_id", "")), ""))
            file = unquote(rows.get(("FileNames", place.get("file_name_id", "")), ""))
            line = place.get("line")
        location = Location(f"{file}:{line}" if file and line else file or "", fields.get("op_name", ""))
        return location if any(location) else None

    def _tables(self, module: int) -> dict[tuple[str, str], str]:
        if module not in self._rows:
            rows = self._rows[module] = {}
            table = ""
            for title, number, row in _TABLE_OR_ROW.findall(self._source.text[self._heads[module]]):
                table = title or table
                rows[table, number] = row
        return self._rows[module]


def _fields(text: str) -> dict[str, str]:
    return {key: unquote(value) for key, value in _FIELD.findall(text)}
