"""Reads one field of all of a graph's nodes, initializers or types at once, leaving the rest encoded.

The parser merges messages that follow each other, so with a mark after each row, one parse lists a field of
thousands of rows. That takes a fraction of the time and the memory of a message for each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

END = "\0"
"""Follows each row's entries in a column. No name is this, and Python keeps one object for it."""

_ROWS_AT_ONCE = 4096
_PAGE = 256
_FIELD_NUMBERS = range(1, 26)
_TEXT_FIELD_NUMBERS = range(1, 9)


@cache
def _fields_of(type_: str) -> Any:
    """A message class that takes any of ONNX's messages apart, into fields that are all bytes or all text."""
    file = descriptor_pb2.FileDescriptorProto(name="fields.proto")
    message = file.message_type.add(name="Fields")
    for number in _FIELD_NUMBERS if type_ == "TYPE_BYTES" else _TEXT_FIELD_NUMBERS:
        message.field.add(name=f"f{number}", number=number, type=type_, label="LABEL_REPEATED")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Fields"))


class Rows:
    """The entries of a repeated field, which `field` describes."""

    def __init__(self, encoded: Sequence[bytes], field: Any) -> None:
        self.encoded, self._field = encoded, field
        self._kind = message_factory.GetMessageClass(field.message_type)
        self._pages: dict[int, Sequence[Any]] = {}
        self._reads = defaultdict[int, int](int)

    def __len__(self) -> int:
        return len(self.encoded)

    def __getitem__(self, row: int) -> Any:
        """One row, decoded. Rows are decoded a page at a time, in a third of the memory of a message for each."""
        page, place = divmod(row, _PAGE)
        if page not in self._pages:
            self._reads[page] += 1
            if self._reads[page] < _PAGE // 4:
                return self._kind.FromString(self.encoded[row])
            self._pages[page] = self._decoded(self.encoded[row - place : row - place + _PAGE])
        return self._pages[page][place]

    def check(self) -> None:
        """Raises DecodeError for a row that could not be decoded later."""
        for rows in self._chunks():
            self._decoded([b"".join(rows)])

    def rows_with(self, marks: Sequence[bytes]) -> Iterator[int]:
        """The rows whose encoding holds one of these."""
        for chunk, rows in enumerate(self._chunks()):
            if any(map(b"".join(rows).__contains__, marks)):
                numbered = enumerate(rows, chunk * _ROWS_AT_ONCE)
                yield from (number for number, row in numbered if any(map(row.__contains__, marks)))

    def column(self, field: str) -> Iterator[str]:
        """Each row's entries of a field, then END. One that is not UTF-8 comes as bytes."""
        return chain.from_iterable(self._entries(rows, field) for rows in self._chunks())

    def grouped(self, field: str) -> Iterator[tuple[str, ...]]:
        """Each row's entries of a field."""
        entries: list[str] = []
        for entry in self.column(field):
            if entry == END:
                yield tuple(entries)
                entries.clear()
            else:
                entries.append(entry)

    def single(self, field: str) -> Iterator[str]:
        """Each row's text in a field that is not repeated."""
        return chain.from_iterable(self._single(rows, field) for rows in self._chunks())

    def _decoded(self, rows: Sequence[bytes]) -> Any:
        encoded = _fields_of("TYPE_BYTES")(**{f"f{self._field.number}": rows}).SerializeToString()
        holder = message_factory.GetMessageClass(self._field.containing_type).FromString(encoded)
        return getattr(holder, self._field.name)

    def _single(self, rows: Sequence[bytes], field: str) -> list[str]:
        entries = self._entries(rows, field)
        if len(entries) == len(rows):
            return [""] * len(rows)
        if len(entries) == 2 * len(rows) and END not in entries[::2]:
            return entries[::2]
        return ["" if last == END else last for last, entry in pairwise([END, *entries]) if entry == END]

    def _entries(self, rows: Sequence[bytes], field: str) -> list[str]:
        number = self._kind.DESCRIPTOR.fields_by_name[field].number
        mark = _fields_of("TYPE_STRING")(**{f"f{number}": [END]}).SerializeToString()
        entries: list[str] = getattr(
            _fields_of("TYPE_STRING").FromString(mark.join(rows) + mark), f"f{number}"
        )[:]
        if entries.count(END) != len(rows):
            raise DecodeError
        return entries

    def _chunks(self) -> Iterator[Sequence[bytes]]:
        return (self.encoded[start : start + _ROWS_AT_ONCE] for start in range(0, len(self), _ROWS_AT_ONCE))


def split(encoded: bytes, kind: Any, *fields: str) -> tuple[Any, list[Rows]]:
    """A message of the class `kind` without these fields, and the rows of each."""
    whole, rows = _fields_of("TYPE_BYTES").FromString(encoded), []
    for field in map(kind.DESCRIPTOR.fields_by_name.__getitem__, fields):
        rows.append(Rows(getattr(whole, f"f{field.number}"), field))
        whole.ClearField(f"f{field.number}")
    return kind.FromString(whole.SerializeToString()), rows
