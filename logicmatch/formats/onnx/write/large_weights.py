"""Leaves a large model's weights where they lie while it is edited, as each copy of them takes longer than the edit."""

from __future__ import annotations

import os
import struct
from typing import Any

from google.protobuf.message import EncodeError

from logicmatch.base import limits
from logicmatch.formats.common.source import Source
from logicmatch.formats.common.wire import with_fields_replaced
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.write import protos

_RAW_DATA_OF_INITIALIZERS = (7, 5, 9)
_SMALL_FILE_BYTES = 2**24
_LARGE_BYTES = 2**17  # more than any tensor has that the checker reads
# In place of its data, a tensor holds a mark that no file has, and where the data lie.
_NOTE = struct.Struct("<16sQQ")
_MARK = os.urandom(16)


def parsed(source: Source) -> Any:
    """A fresh copy of the model, which only `serialised` makes whole again."""
    if not _is_large(source):
        return protos.parsed(source)

    def note(start: int, end: int) -> memoryview | None:
        return memoryview(_NOTE.pack(_MARK, start, end)) if end - start >= _LARGE_BYTES else None

    with memoryview(source.data) as data:
        light = b"".join(with_fields_replaced(data, _RAW_DATA_OF_INITIALIZERS, note, 0, len(data)))
    return messages().ModelProto.FromString(light)


def serialised(model: Any, source: Source) -> bytes:
    """The bytes of a model that was parsed from a binary `source`."""
    light: bytes = model.SerializeToString()
    if not _is_large(source) or _MARK not in light:
        return light
    data = memoryview(source.data)

    def weights(start: int, end: int) -> memoryview | None:
        if end - start != _NOTE.size or not light.startswith(_MARK, start):
            return None
        _, first, last = _NOTE.unpack_from(light, start)
        return data[first:last]

    parts = with_fields_replaced(memoryview(light), _RAW_DATA_OF_INITIALIZERS, weights, 0, len(light))
    if sum(map(len, parts)) >= limits.BINARY_BYTES:
        raise EncodeError
    return b"".join(parts)


def _is_large(source: Source) -> bool:
    return (
        source.is_binary and source.reader != ".read.protobuf_text" and len(source.data) >= _SMALL_FILE_BYTES
    )
