"""Reads HLO constants. Only a scalar is decoded at once; other elements stay text until asked for."""

from __future__ import annotations

import re
import struct
from functools import partial

from logicmatch.formats.hlo.read.attributes import take_value
from logicmatch.formats.hlo.read.cursor import Cursor
from logicmatch.formats.hlo.read.shapes import Array, Shape
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import Type
from logicmatch.ir.tensors import Listed, Packed, Tensor

_COMMENT_OR_PAYLOAD = re.compile(r"/\*[^*]*+\*/|(?<=nan)\(\w*+\)")
_ITEM_SHAPE = re.compile(r"[a-z]\w*+\[[^\]]*+\](?:\{[^{}]*+\}(?= ))?")
_ELEMENT = re.compile(r"[^\s,{}()]+")
_CODES = {"float16": "e", "float32": "f", "float64": "d", "complex64": "f", "complex128": "d"}
_TRUTH = {"true": "1", "false": "0"}


def literal_parts(text: str, shape: Shape) -> list[str]:
    """The literal of each array in `shape`. Raises Malformed."""
    if isinstance(shape, Array):
        return [text]
    cursor, parts = Cursor(text), []
    cursor.expect_mark("(")
    for item in shape:
        cursor.take(_ITEM_SHAPE)
        parts += literal_parts(take_value(cursor), item)
        cursor.take_mark(",")
    return parts


def tensor_of(text: str, stated: Type) -> Tensor | None:
    dtype, dims = stated
    shape = tuple(size for size in dims or () if isinstance(size, int))
    if dtype is None or shape != dims:
        return None
    if dtype in _CODES or dtype == "bfloat16":
        return Packed(dtype, shape, partial(_rounded, text, dtype))
    if dtype.startswith("float"):
        return Listed(dtype, shape, partial(_narrow_floats, text, dtype))
    return Listed(dtype, shape, partial(_integers, text, bool if dtype == "bool" else int))


def _elements(text: str) -> list[str]:
    """The text of each element. A large constant is printed as `{...}`, which is taken for no number."""
    return _ELEMENT.findall(_COMMENT_OR_PAYLOAD.sub("", text))


def _integers(text: str, kind: type[int]) -> list[Scalar] | None:
    try:
        return [kind(int(_TRUTH.get(word, word))) for word in _elements(text)]
    except ValueError:
        return None


def _rounded(text: str, dtype: str) -> bytes | None:
    """The elements rounded to their dtype. XLA prints few digits: bfloat16's 1.1015625 is `1.102`."""
    try:
        numbers = [float(word) for word in _elements(text)]
        raw = struct.pack(f"<{len(numbers)}{_CODES.get(dtype, 'f')}", *numbers)
    except (ValueError, OverflowError):
        return None
    if dtype != "bfloat16":
        return raw
    halves = [(bits + 0x7FFF + (bits >> 16 & 1)) >> 16 for (bits,) in struct.iter_unpack("<I", raw)]
    return struct.pack(f"<{len(halves)}H", *halves)


def _narrow_floats(text: str, dtype: str) -> list[Scalar] | None:
    try:
        numbers = [float(word) for word in _elements(text)]
    except ValueError:
        return None
    array = Listed(dtype, (len(numbers),), lambda: numbers).array()
    return None if array is None else list(map(float, array))
