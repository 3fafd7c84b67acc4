"""Parses a protobuf message while leaving its large tensors' data on disk."""

from __future__ import annotations

import mmap
import struct
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from google.protobuf.message import DecodeError, Message

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.formats.common.source import Source

# Smaller parts are handed to the parser as they are, which is faster than looking inside them.
_LARGE_BYTES = 4096
_SMALL_FILE_BYTES = 2**24
_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5
# A tensor that has lost its data says where it lies in the file, in a field whose number no schema uses.
_RANGE = struct.Struct("<QQ")
_RANGE_FIELD = b"\xfa\xff\xff\xff\x0f\x10"


def parse_without_weights(source: Source, message: Message, weights: Mapping[str, Collection[str]]) -> None:
    """Fills `message`. `weights` names the fields that hold tensor data, by their message's name."""
    data = without_weights(source, message.DESCRIPTOR, weights)
    try:
        message.ParseFromString(data)
    except DecodeError:
        raise corrupt(source, message.DESCRIPTOR) from None


def without_weights(source: Source, layout: Any, weights: Mapping[str, Collection[str]]) -> bytes:
    data = source.data
    try:
        return bytes(data) if len(data) < _SMALL_FILE_BYTES else _slim(data, 0, len(data), layout, weights, 0)
    except (DecodeError, IndexError):
        raise corrupt(source, layout) from None


def corrupt(source: Source, layout: Any) -> DumpError:
    return source.error(f"this {layout.name} is cut short or corrupt")


def with_weights(message: Any, source: Source) -> Any:
    """A tensor's message as the file holds it: itself, unless its data was left on disk."""
    if not (span := _span_on_disk(message)):
        return message
    try:
        return type(message).FromString(memoryview(source.data)[slice(*span)])
    except DecodeError:
        raise corrupt(source, message.DESCRIPTOR) from None
    finally:
        _release(source.data)


def start_on_disk(message: Any, source: Source, field: str, count: int) -> bytes | None:
    """The first bytes of a field that was left on disk. None if it was not."""
    if not (span := _span_on_disk(message)):
        return None
    data, wanted, found = source.data, message.DESCRIPTOR.fields_by_name[field].number, None
    try:
        for number, _, _, start, end in _delimited(data, *span):
            found = data[start : min(start + count, end)] if number == wanted else found
    except (DecodeError, IndexError):
        raise corrupt(source, message.DESCRIPTOR) from None
    _release(data)
    return found


def _span_on_disk(message: Any) -> tuple[int, int] | None:
    encoded = message.SerializeToString() if message.ByteSize() < 2 * _LARGE_BYTES else b""
    return _RANGE.unpack(encoded[-_RANGE.size :]) if encoded[: -_RANGE.size].endswith(_RANGE_FIELD) else None


def _release(data: bytes | mmap.mmap) -> None:
    """Gives back the pages of a mapped file, which otherwise count as the process's memory."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.madvise(mmap.MADV_DONTNEED)


def _slim(
    data: bytes | mmap.mmap,
    start: int,
    end: int,
    layout: Any,
    weights: Mapping[str, Collection[str]],
    depth: int,
) -> bytes:
    """The message at `data[start:end]`, encoded again without its large weight fields."""
    if depth > limits.NESTING:
        raise DecodeError
    parts, note, kept_from = [], b"", start
    for number, tag_start, tag_end, body, body_end in _delimited(data, start, end, _LARGE_BYTES):
        field = layout.fields_by_number.get(number)
        if field and field.name in weights.get(layout.name, ()):
            parts.append(data[kept_from:tag_start])
            note, kept_from = _RANGE_FIELD + _RANGE.pack(start, end), body_end
        elif field and field.message_type is not None:
            inner = _slim(data, body, body_end, field.message_type, weights, depth + 1)
            parts += [data[kept_from:tag_end], _encode_varint(len(inner)), inner]
            _release(data)
            kept_from = body_end
    return b"".join([*parts, data[kept_from:end], note])


def with_fields_replaced(
    data: memoryview,
    path: Sequence[int],
    change: Callable[[int, int], memoryview | None],
    start: int,
    end: int,
) -> list[bytes | memoryview]:
    """The parts of the message at `data[start:end]`, with other content for some fields at a path of field numbers.

    `change` is given where such a field's content starts and ends, and gives None to keep it.
    """
    parts: list[bytes | memoryview] = []
    kept_from = start
    for number, _, tag_end, body, body_end in _delimited(data, start, end):
        if number != path[0]:
            continue
        if len(path) > 1:
            inner = with_fields_replaced(data, path[1:], change, body, body_end)
        elif (content := change(body, body_end)) is None:
            continue
        else:
            inner = [content]
        parts += [data[kept_from:tag_end], _encode_varint(sum(map(len, inner))), *inner]
        kept_from = body_end
    return [*parts, data[kept_from:end]]


def _delimited(
    data: bytes | mmap.mmap | memoryview, position: int, end: int, least: int = 0
) -> Iterator[tuple[int, int, int, int, int]]:
    """The fields of a message that state a length, if it is `least` or more.

    Each comes as its number, where its tag starts and ends, and where its content starts and ends.
    """
    short = min(least, 0x80)
    while position < end:
        # Nearly every field is a short node or name: a one-byte tag, then a one-byte length.
        if data[position] & 0x87 == _DELIMITED and (length := data[position + 1]) < short:
            position += 2 + length
            continue
        tag_start = position
        tag, tag_end = _varint(data, position)
        if tag & 7 != _DELIMITED:
            position = _skip(data, tag_end, tag & 7)
            continue
        length, body = _varint(data, tag_end)
        position = body + length
        if length >= least and position <= end:
            yield tag >> 3, tag_start, tag_end, body, position
    if position != end:
        raise DecodeError


def _skip(data: bytes | mmap.mmap | memoryview, position: int, wire_type: int) -> int:
    if wire_type == _VARINT:
        return _varint(data, position)[1]
    if wire_type not in (_FIXED32, _FIXED64):
        raise DecodeError
    return position + (4 if wire_type == _FIXED32 else 8)


def _varint(data: bytes | mmap.mmap | memoryview, position: int) -> tuple[int, int]:
    number = shift = 0
    while (byte := data[position]) & 0x80:
        number |= (byte & 0x7F) << shift
        shift += 7
        position += 1
        if shift > 63:
            raise DecodeError
    return number | byte << shift, position + 1


def _encode_varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])
