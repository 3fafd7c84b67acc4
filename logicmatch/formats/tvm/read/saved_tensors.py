"""Reads the tensors that TVM saves in a dump's metadata. Only their headers are decoded at load."""

from __future__ import annotations

import struct
from binascii import a2b_base64
from functools import partial

from logicmatch.ir.parts import Type
from logicmatch.ir.tensors import Packed

LAYOUT_FAULTS = (LookupError, TypeError, ValueError, AttributeError, struct.error)
"""What walking valid JSON raises when it is not laid out as expected."""

Saved = tuple[Type, Packed | None]

# A saved tensor opens with a magic number, a spare word and a device; then its rank, dtype and shape,
# and the length of its data.
_HEADER = struct.Struct("<24xiBBH")
_HEADER_CHARACTERS = 1024
_DTYPE_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat"}
_BOOL_CODE = 6
_FLOAT8_CODES = dict(enumerate(("e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz"), 7))


def saved_tensor(encoded: str) -> Saved:
    start = a2b_base64(encoded[:_HEADER_CHARACTERS])
    rank, code, bits, lanes = _HEADER.unpack_from(start)
    shape = struct.unpack_from(f"<{rank}q", start, _HEADER.size)
    dtype = _dtype(code, bits) if lanes == 1 else None
    read = partial(_data, encoded, _HEADER.size + 8 * rank + 8)
    return Type(dtype, shape), Packed(dtype, shape, read) if dtype else None


def _dtype(code: int, bits: int) -> str | None:
    if code == _BOOL_CODE or (code, bits) == (1, 1):
        return "bool"
    if code in _FLOAT8_CODES:
        return f"float8_{_FLOAT8_CODES[code]}"
    return f"{_DTYPE_CODES[code]}{bits}" if code in _DTYPE_CODES else None


def _data(encoded: str, start: int) -> memoryview | None:
    try:
        return memoryview(a2b_base64(encoded))[start:]
    except ValueError:
        return None
