"""Protobuf's text format, field by field.

Protobuf's own parser reads some 3,000 nodes a second and keeps no lines, hence this one.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor import FieldDescriptor

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.formats.common.source import Source

_GAP = r"\s*+(?:#[^\n]*+\s*+)*+"
_ESCAPE = r"""\\(?:[0-3abfnrtv\\'"]|[4-7](?![0-7]{2})|x[0-9a-fA-F]{2})"""
_STRING = rf""""(?:[^"\\\n]++|{_ESCAPE})*+"|'(?:[^'\\\n]++|{_ESCAPE})*+'"""
_SCALAR = rf"(?:{_STRING})(?:\s*+(?:{_STRING}))*+|[\w.+-]++"
_FIELD = re.compile(
    rf"[,;]?{_GAP}(?:(\w++|\[[\w./]+\])\s*+(?::{_GAP}({_SCALAR}|[{{<[])|([{{<[]))|([}}>]))", re.ASCII
)
_ITEM = re.compile(rf"{_GAP},?{_GAP}({_SCALAR}|[{{<\]])", re.ASCII)
_STRINGS = re.compile(_STRING)
_BLANK = re.compile(rf"[,;]?{_GAP}")
_CLOSERS = {"{": "}", "<": ">"}
_BOOLEANS = {
    "true": True,
    "True": True,
    "t": True,
    "1": True,
    "false": False,
    "False": False,
    "f": False,
    "0": False,
}
# No tensor that is small enough to be decoded takes this much text.
_WEIGHTS_LENGTH = 4096


class Scanner:
    """A field comes as its name and a token: a scalar, or the bracket that opens a message.

    Whoever gets a bracket reads that message, with `fields`, `fill` or `skip`, before going on.
    """

    def __init__(self, source: Source, keeps_weights: bool = False) -> None:
        self.source = source
        self._keeps_weights = keeps_weights
        self.has_skipped_weights = False
        self.text = source.text
        self.position = 0
        self.field_start = 0
        self._depth = 0

    def restart(self, position: int) -> None:
        """Go on outside any message."""
        self.position, self._depth = position, 0

    def fields(self, opener: str) -> Iterator[tuple[str, str]]:
        closer = _CLOSERS.get(opener)
        if closer is None:
            raise self.error("expected a message in `{` and `}` here")
        self._depth += 1
        if self._depth > limits.NESTING:
            raise self.source.too_deep(self.text.count("\n", 0, self.position) + 1)
        text, match = self.text, _FIELD.match
        while found := match(text, self.position):
            name, token, bracket, end = found.groups()
            if end and end != closer:
                break
            self.position = found.end()
            if end:
                self._depth -= 1
                return
            self.field_start = found.start(1)
            token = token or bracket
            if token == "[":
                yield from ((name, item) for item in self.items())
            else:
                yield name, token
        raise self._unreadable()

    def parse_optional_field(self) -> tuple[str, str] | None:
        """The next field of the outermost message, which has no brackets."""
        found = _FIELD.match(self.text, self.position)
        if found is None or found[4]:
            return None
        self.position, self.field_start = found.end(), found.start(1)
        return found[1], found[2] or found[3]

    def opens_next(self, name: str) -> bool:
        """Takes the next line's opening of a message, if that is `name {` and nothing stands before it."""
        if not self.text.startswith(opening := f"\n{name} {{", self.position):
            return False
        self.field_start, self.position = self.position + 1, self.position + len(opening)
        return True

    def items(self) -> Iterator[str]:
        while found := _ITEM.match(self.text, self.position):
            self.position = found.end()
            if found[1] == "]":
                return
            yield found[1]
        raise self._unreadable()

    def skip(self, token: str) -> None:
        if token in _CLOSERS:
            for _, inner in self.fields(token):
                self.skip(inner)

    def fill(self, message: Any, opener: str, skips_unknown: bool = False) -> Any:
        """Reads a message into `message`, and returns that."""
        known = message.DESCRIPTOR.fields_by_name
        for name, token in self.fields(opener):
            if name not in known and skips_unknown:
                self.skip(token)
                continue
            if name not in known:
                raise self.unknown_field(name, message.DESCRIPTOR.name)
            field, content = known[name], getattr(message, name)
            if field.message_type is None:
                if name != "tensor_content" or len(token) < _WEIGHTS_LENGTH or self._keeps_weights:
                    self._set(message, field, token)
                else:
                    self.has_skipped_weights = True
            elif field.message_type.GetOptions().map_entry:
                self.fill_entry(message, name, token, skips_unknown)
            elif hasattr(content, "add"):
                self.fill(content.add(), token, skips_unknown)
            else:
                self.fill(content, token, skips_unknown).SetInParent()
        return message

    def fill_entry(self, message: Any, name: str, opener: str, skips_unknown: bool = False) -> None:
        """Reads one entry of the map `name` into `message`."""
        layout = message.DESCRIPTOR.fields_by_name[name].message_type
        entry = self.fill(message_factory.GetMessageClass(layout)(), opener, skips_unknown)
        if layout.fields_by_name["value"].message_type:
            getattr(message, name)[entry.key].CopyFrom(entry.value)
        else:
            getattr(message, name)[entry.key] = entry.value

    def string(self, token: str) -> str:
        if token[0] == '"' and "\\" not in token and token.find('"', 1) == len(token) - 1:
            return token[1:-1]
        return self._bytes(token).decode("utf-8", "backslashreplace")

    def integer(self, token: str) -> int:
        try:
            return int(token, 0)
        except ValueError:
            raise self.error(f"expected an integer, and found `{token[:40]}`") from None

    def error(self, cause: str) -> DumpError:
        if self.blank_end() == len(self.text):
            return self.source.cut_short("a message")
        return self.source.error_at(self.field_start, cause)

    def unknown_field(self, name: str, message: str) -> DumpError:
        return self.error(f"a {message} has no field `{name}`")

    def blank_end(self) -> int:
        """The offset at which the spaces and comments at this position end."""
        blank = _BLANK.match(self.text, self.position)
        return blank.end() if blank else self.position

    def _set(self, message: Any, field: Any, token: str) -> None:
        try:
            value = self._scalar(field, token)
            content = getattr(message, field.name)
            if hasattr(content, "append"):
                content.append(value)
            else:
                setattr(message, field.name, value)
        except (KeyError, OverflowError, TypeError, ValueError):
            raise self.error(f"`{token[:40]}` is no value for `{field.name}`") from None

    def _scalar(self, field: Any, token: str) -> object:
        match field.type:
            case FieldDescriptor.TYPE_STRING:
                return self.string(token)
            case FieldDescriptor.TYPE_BYTES:
                return self._bytes(token)
            case FieldDescriptor.TYPE_BOOL:
                return _BOOLEANS[token]
            case FieldDescriptor.TYPE_FLOAT | FieldDescriptor.TYPE_DOUBLE:
                return float(token if token.lower().endswith("inf") else token.rstrip("fF"))
            case FieldDescriptor.TYPE_ENUM if not token.isdigit():
                return field.enum_type.values_by_name[token].number
        return int(token, 0)

    def _bytes(self, token: str) -> bytes:
        if token[0] not in "\"'":
            raise self.error(f"expected a string, and found `{token[:40]}`")
        return b"".join(codecs.escape_decode(part[1:-1].encode())[0] for part in _STRINGS.findall(token))

    def _unreadable(self) -> DumpError:
        start = self.blank_end()
        if "\n" not in self.text[start:].rstrip():
            return self.source.cut_short("a message")
        return self.source.error_at(start, "expected `name: value`, `name {` or `}`")
