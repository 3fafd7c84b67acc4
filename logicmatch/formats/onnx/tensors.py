"""ONNX's types and small tensors as plain values."""

from __future__ import annotations

import math
import struct
from functools import partial
from pathlib import Path
from typing import Any

from logicmatch.formats.common.source import Source
from logicmatch.formats.common.wire import start_on_disk, with_weights
from logicmatch.ir import dims
from logicmatch.ir.dtypes import STRUCT_CODES, byte_size
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Type
from logicmatch.ir.tensors import Packed, Tensor

# In the order of TensorProto.DataType, from 1.
_NAMES = """float32 uint8 int8 uint16 int16 int32 int64 object bool float16 float64 uint32 uint64 complex64
    complex128 bfloat16 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz uint4 int4 float4_e2m1fn
    float8_e8m0fnu uint2 int2"""
DTYPES = dict(enumerate(_NAMES.split(), start=1))
CODES = {name: code for code, name in DTYPES.items()}

# The field that holds each dtype's numbers when they are not raw. Any other's bits lie in `int32_data`.
_NUMBER_FIELDS = {
    **{"float32": "float_data", "float64": "double_data", "int64": "int64_data"},
    **dict.fromkeys(("uint32", "uint64"), "uint64_data"),
    **dict.fromkeys(("bool", "int8", "uint8", "int16", "uint16", "int32"), "int32_data"),
}
_COMPLEX_FIELDS = {"complex64": ("float_data", "f"), "complex128": ("double_data", "d")}


def value_type(proto: Any) -> Type:
    if not proto.HasField("tensor_type"):
        return UNKNOWN_TYPE
    return Type(DTYPES.get(proto.tensor_type.elem_type), shape_of(proto.tensor_type))


def shape_of(stated: Any) -> tuple[dims.Dim, ...] | None:
    return tuple(map(_dim, stated.shape.dim)) if stated.HasField("shape") else None


def tensor_type(tensor: Any) -> Type:
    return Type(DTYPES.get(tensor.data_type), tuple(tensor.dims[:]))


def elements(tensor: Any, source: Source | None = None) -> Tensor | None:
    """The tensor of a TensorProto. Without `source`, it has only the elements that the message itself holds."""
    dtype, shape = DTYPES.get(tensor.data_type), tuple(tensor.dims[:])
    if dtype is None or dtype == "object":
        return None
    return _Stored(dtype, shape, tensor, source)


class _Stored(Packed):
    """The elements of a TensorProto, which may lie on disk."""

    __slots__ = ("_source", "_tensor")

    def __init__(self, dtype: str, shape: tuple[int, ...], tensor: Any, source: Source | None) -> None:
        if tensor.data_location:
            read = partial(_external, tensor, byte_size(dtype, math.prod(shape)), source)
        else:
            read = partial(_inline, tensor, dtype, source)
        super().__init__(dtype, shape, read)
        self._tensor, self._source = tensor, source

    def start(self, count: int) -> bytes | None:
        tensor, source = self._tensor, self._source
        if tensor.data_location:
            return _external(tensor, byte_size(self.dtype, self.size), source, count)
        return (source and start_on_disk(tensor, source, "raw_data", count)) or super().start(count)


def tensor_attribute(tensor: Any) -> Attribute:
    """A scalar or a short vector is its numbers; any other tensor is its type."""
    found = elements(tensor) if len(tensor.dims) < 2 else None
    numbers = found and found.small()
    if numbers is None:
        return str(tensor_type(tensor))
    return numbers if tensor.dims else numbers[0]


def _inline(tensor: Any, dtype: str, source: Source | None) -> bytes | None:
    tensor = with_weights(tensor, source) if source else tensor
    if raw := tensor.raw_data:
        return bytes(raw)
    if dtype in _COMPLEX_FIELDS:
        field, code = _COMPLEX_FIELDS[dtype]
    elif dtype in _NUMBER_FIELDS:
        field, code = _NUMBER_FIELDS[dtype], STRUCT_CODES[dtype]
    else:
        width = 2 if dtype.endswith("16") else 1
        return b"".join((bits % 256**width).to_bytes(width, "little") for bits in tensor.int32_data)
    try:
        return struct.pack(f"<{len(getattr(tensor, field))}{code}", *getattr(tensor, field))
    except struct.error:
        return None


def _external(
    tensor: Any, length: int | None, source: Source | None, most: int | None = None
) -> bytes | None:
    """Reads a tensor's bytes from another file, or only so many of them.

    As in ONNX's own loader, the file's name may not lead out of the model's folder.
    """
    entries = {entry.key: entry.value for entry in tensor.external_data}
    name = str(entries.get("location", ""))
    if source is None or length is None or Path(name).is_absolute() or ".." in Path(name).parts:
        return None
    try:
        offset = int(entries.get("offset") or 0)
        if int(entries.get("length") or length) != length:
            return None
        wanted = length if most is None else min(length, most)
        if name in source.attached:
            return bytes(source.attached[name][offset : offset + wanted])
        if source.folder is None or not (file := source.folder / name).is_file():
            return None
        with file.open("rb") as stream:
            source.check_companion(name, stream.fileno())
            stream.seek(offset)
            return stream.read(wanted) if 0 <= length <= file.stat().st_size - offset else None
    except (OSError, ValueError, OverflowError):
        return None


def _dim(proto: Any) -> dims.Dim:
    if proto.HasField("dim_value"):
        return int(proto.dim_value) if proto.dim_value >= 0 else None
    name = proto.dim_param
    # Converters write these for any unknown size, so two of them need not be equal.
    return None if name in ("", "?", "-1", "None") or not isinstance(name, str) else dims.parse(name)
