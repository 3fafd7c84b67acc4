"""Reads one field of all of a graph's nodes, initializers or types at once, leaving the rest encoded.

The parser merges messages that follow each other, so with a mark after each row, one parse lists a field of
thousands of rows. That takes a fraction of the time and the memory of a message for each.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, count, pairwise
from typing import Any, cast

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

END = "\0"
"""Follows each row's entries in a column. No name is this, and Python keeps one object for it."""

_END_BYTES = END.encode()
_CHECKED = ("doc_string",)  # every message has it, and few rows fill it
_ROWS_AT_ONCE = 1024  # few enough that each chunk reuses the memory of the last
_FIELD_NUMBERS = range(1, 26)
_class_of = cache(message_factory.GetMessageClass)


@cache
def _fields_of(inner: int | None) -> Any:
    """A message class that takes any of ONNX's messages apart, into fields that are all bytes.

    The field numbered `inner` is taken apart too, in the same parse.
    """
    file = descriptor_pb2.FileDescriptorProto(name="fields.proto")
    for name in ("Fields", "Inner"):
        message = file.message_type.add(name=name)
        for number in _FIELD_NUMBERS:
            field = message.field.add(
                name=f"f{number}", number=number, type="TYPE_BYTES", label="LABEL_REPEATED"
            )
            if name == "Fields" and number == inner:
                field.type, field.type_name, field.label = field.TYPE_MESSAGE, "Inner", field.LABEL_OPTIONAL
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Fields"))


@cache
def _merged(kind: Any) -> Any:
    """A message class like `kind`, whose text fields are all repeated, so that merging keeps each row's text."""
    name, home = kind.DESCRIPTOR.name, kind.DESCRIPTOR.file
    file = descriptor_pb2.FileDescriptorProto(
        name=f"logicmatch/{name}.proto", package="logicmatch", dependency=[home.name]
    )
    kind.DESCRIPTOR.CopyToProto(message := file.message_type.add())
    for field in message.field:
        if field.type == field.TYPE_STRING:
            field.label = field.LABEL_REPEATED
    home.pool.Add(file)
    return message_factory.GetMessageClass(home.pool.FindMessageTypeByName(f"logicmatch.{name}"))


class Rows:
    """The entries of a repeated field, which `field` describes."""

    def __init__(self, encoded: Sequence[bytes], field: Any) -> None:
        self.encoded, self._field = encoded, field
        self._kind: Any = _class_of(field.message_type)
        self._decoded: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self.encoded)

    def __getitem__(self, row: int) -> Any:
        """One row, decoded. All belong to one message, as a message of its own takes many times the memory."""
        if row not in self._decoded:
            message = self._holder.add()
            message.MergeFromString(self.encoded[row])
            self._decoded[row] = message
        return self._decoded[row]

    @cached_property
    def _holder(self) -> Any:
        return getattr(_class_of(self._field.containing_type)(), self._field.name)

    def copy_of(self, row: int) -> Any:
        return self._kind.FromString(self.encoded[row])

    def replace(self, row: int, message: Any) -> None:
        cast(list[bytes], self.encoded)[row] = message.SerializeToString()
        self._decoded.pop(row, None)

    def check(self) -> None:
        """Raises DecodeError for a row that could not be decoded later. One that is cut short swallows its END."""
        deque(self.columns(_CHECKED), 0)

    def rows_with(self, mark: re.Pattern[bytes]) -> Iterator[int]:
        """The rows whose encoding holds this."""
        for chunk, rows in enumerate(self._chunks()):
            if mark.search(b"".join(rows)):
                yield from compress(count(chunk * _ROWS_AT_ONCE), map(mark.search, rows))

    def columns(
        self, repeated: tuple[str, ...] = (), single: tuple[str, ...] = ()
    ) -> Iterator[list[list[str]]]:
        """A column for each of these fields, a chunk of rows at a time.

        That of a repeated field holds each row's entries, then END. Text that is not UTF-8 comes as bytes.
        With a repeated field, the rows are checked as by `check`.
        """
        kind, mark = _merged(self._kind), _mark(self._kind, repeated + single)
        for rows in self._chunks():
            merged = kind.FromString(mark.join(rows) + mark)
            columns = [_entries(getattr(merged, name), len(rows)) for name in repeated]
            yield columns + [_last_of_each(getattr(merged, name), len(rows)) for name in single]

    def grouped(self, *fields: str) -> Iterator[tuple[tuple[bytes, ...], ...]]:
        """Each row's entries of these fields, still encoded."""
        names, mark = _bytes_mark(self._kind, fields)
        for rows in self._chunks():
            merged = taken_apart(mark.join(rows) + mark)
            yield from zip(*[_groups(getattr(merged, name), len(rows)) for name in names], strict=True)

    def single(self, field: str) -> list[str]:
        """Each row's text in a field that is not repeated. The rows are checked as by `check`."""
        try:
            return [text for _, texts in self.columns(_CHECKED, (field,)) for text in texts]
        except DecodeError:  # a row is corrupt, or its text only looks like END
            return [getattr(self.copy_of(row), field) for row in range(len(self))]

    def _chunks(self) -> Iterator[Sequence[bytes]]:
        for start in range(0, len(self.encoded), _ROWS_AT_ONCE):
            yield self.encoded[start : start + _ROWS_AT_ONCE]


@cache
def _mark(kind: Any, fields: tuple[str, ...]) -> bytes:
    """What follows each row, so that END follows its entries in these fields. A cut row swallows the first."""
    return b"".join(_merged(kind)(**{name: [END]}).SerializeToString() for name in fields)


@cache
def _bytes_mark(kind: Any, fields: tuple[str, ...]) -> tuple[list[str], bytes]:
    """The names that these fields have once taken apart, and the mark for them."""
    names = [name for name, _ in _named(kind, fields)]
    return names, _fields_of(None)(**{name: [_END_BYTES] for name in names}).SerializeToString()


def _groups(field: Sequence[bytes], rows: int) -> list[tuple[bytes, ...]]:
    if len(field) == rows:
        return [()] * rows
    groups, entries = [], list[bytes]()
    for entry in field[:]:
        if entry == _END_BYTES:
            groups.append(tuple(entries))
            entries.clear()
        else:
            entries.append(entry)
    return groups


def _entries(field: Any, rows: int) -> list[str]:
    column: list[str] = field[:]
    if column.count(END) != rows:
        raise DecodeError
    return column


def _last_of_each(field: Any, rows: int) -> list[str]:
    """Each row's text in a field that is not repeated. Mostly no row has one, or each has, and no END is read."""
    if len(field) == rows:
        return [""] * rows
    texts: list[str] = field[::2]
    if len(field) == 2 * rows and END not in texts:
        return texts
    pairs = pairwise([END, *_entries(field, rows)])
    return ["" if last == END else last for last, entry in pairs if entry == END]


def taken_apart(encoded: bytes, inner: int | None = None) -> Any:
    """A message's fields, still encoded. The one numbered `inner` is taken apart too, which spares copying it."""
    return _fields_of(inner).FromString(encoded)


def split(whole: Any, kind: Any, *fields: str) -> tuple[Any, list[Rows]]:
    """A message that was taken apart, as the class `kind` without these fields; and the rows of each."""
    rows = []
    for name, field in _named(kind, fields):
        rows.append(Rows(getattr(whole, name), field))
        whole.ClearField(name)
    return kind.FromString(whole.SerializeToString()), rows


@cache
def _named(kind: Any, fields: tuple[str, ...]) -> list[tuple[str, Any]]:
    """These fields of a message class, each with the name that it has once taken apart."""
    return [(f"f{field.number}", field) for field in map(kind.DESCRIPTOR.fields_by_name.__getitem__, fields)]
