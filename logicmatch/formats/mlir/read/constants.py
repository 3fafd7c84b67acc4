"""Makes the tensor of an MLIR constant. No element is decoded until it is asked for."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from logicmatch.formats.common.details import with_elements
from logicmatch.formats.mlir.read.syntax.attributes import parse_number, unquote, wrapped
from logicmatch.ir.dtypes import Scalar, byte_size
from logicmatch.ir.parts import Attribute, Type, Value
from logicmatch.ir.tensors import Listed, Packed, Tensor

_HOLDERS = (
    *("value", "values", "torch.onnx.value"),
    *(f"value_{kind}{plural}" for kind in ("int", "float") for plural in ("", "s")),
)
_HEX = re.compile(r'dense<\s*"0x([\dA-Fa-f]*)"\s*>')
_RESOURCE = re.compile(r"dense_resource<\s*(.*?)\s*>")
_ABSENT = re.compile(r'__elided__|\.parameter\.named<|opaque<"\w+", "0xDEADBEEF">')
_NUMBER = re.compile(r"[^\s,\[\]()]+")
_COMPLEX_PARTS = {"complex64": "float32", "complex128": "float64"}
# A resource's bytes follow four that give their alignment.
_ALIGNMENT_DIGITS = 8

Resource = Callable[[str], str | None]
"""The hexadecimal digits of a named resource, if the dump holds it."""


def describe_constant(value: Value, attributes: Mapping[str, Attribute], resource: Resource) -> None:
    elements = next((attributes[key] for key in _HOLDERS if key in attributes), None)
    value.is_const = True
    value.tensor = _tensor(elements, value.type, resource)
    if not value.type.shape:
        stated = elements if isinstance(elements, int | float) else None
        value.scalar = value.tensor.scalar() if value.tensor else stated
    if not value.tensor and value.scalar is None and not _ABSENT.search(str(elements)):
        value.type = with_elements(value.type, elements)


def tensor_shape(stated: Type) -> tuple[int, ...] | None:
    """The static shape of a type. None unless the type says enough for elements to be decoded."""
    shape = tuple(size for size in stated.shape or () if isinstance(size, int))
    return shape if stated.dtype and shape == stated.shape else None


def _tensor(value: Attribute, stated: Type, resource: Resource) -> Tensor | None:
    """The tensor for a constant's attribute: numbers, or the text of elements that were too many to parse."""
    shape = tensor_shape(stated)
    if stated.dtype is None or stated.dtype == "string" or shape is None or value is None:
        return None
    dtype = "int64" if stated.dtype == "index" else stated.dtype
    if isinstance(value, str):
        if named := _RESOURCE.fullmatch(value):
            if named[1] == "__elided__":
                return None
            return Packed(dtype, shape, partial(resource_bytes, resource, unquote(named[1]), dtype, shape))
        if not value.startswith(("dense<", "(")):
            return None
        if value[6:64].lstrip().startswith('"'):
            return Packed(dtype, shape, partial(_hex_bytes, value, dtype, shape))
    if dtype in _COMPLEX_PARTS:
        return Packed(dtype, shape, partial(_complex_bytes, value, dtype, shape))
    # No array has integers of an odd width, such as TOSA's i48.
    is_odd = "int" in dtype and not byte_size(dtype, 1)
    return Listed("int64" if is_odd else dtype, shape, partial(_numbers, value, dtype))


def _numbers(value: Attribute, dtype: str) -> Sequence[Scalar] | None:
    items = [value]
    while items and all(isinstance(item, tuple) for item in items):
        items = [part for item in items if isinstance(item, tuple) for part in item]
    if items and all(isinstance(item, str) for item in items):
        text = " ".join(map(str, items)).removeprefix("dense<").removesuffix(">")
        try:
            items = [parse_number(word, dtype) for word in _NUMBER.findall(text)]
        except ValueError:
            return None
    elif dtype.startswith("uint"):  # the elements' own type may be signless
        items = [wrapped(item, dtype) if isinstance(item, int) else item for item in items]
    numbers = [item for item in items if isinstance(item, int | float)]
    return numbers if len(numbers) == len(items) else None


def _complex_bytes(value: Attribute, dtype: str, shape: tuple[int, ...]) -> bytes | None:
    part = _COMPLEX_PARTS[dtype]
    parts = _numbers(value, part)
    array = None if parts is None else Listed(part, (len(parts),), lambda: parts).array()
    if array is None:
        return None
    return array.tobytes() * (Tensor(dtype, shape).size if len(array) == 2 else 1)


def resource_bytes(resource: Resource, name: str, dtype: str, shape: tuple[int, ...]) -> bytes | None:
    digits = resource(name)
    return None if digits is None else _as_packed(digits[_ALIGNMENT_DIGITS:], dtype, shape)


def _hex_bytes(text: str, dtype: str, shape: tuple[int, ...]) -> bytes | None:
    digits = _HEX.fullmatch(text)
    return _as_packed(digits[1], dtype, shape) if digits else None


def _as_packed(digits: str, dtype: str, shape: tuple[int, ...]) -> bytes | None:
    """The bytes of a hex literal, in our packing.

    MLIR may write one element for all, a bit for a boolean, and a whole byte for a narrower integer.
    """
    if len(digits) % 2:
        return None
    raw, count = bytes.fromhex(digits), Tensor(dtype, shape).size
    if dtype == "bool" and len(raw) != count:
        if raw in (b"\x00", b"\xff"):
            return bytes([raw[0] & 1]) * count
        bits = bytes(byte >> bit & 1 for byte in raw for bit in range(8))
        return bits[:count] if len(raw) == (count + 7) // 8 else None
    if len(raw) == byte_size(dtype, 1) and count > 1:
        raw *= count
    per_byte = 8 // (byte_size(dtype, 8) or 8)
    if per_byte > 1 and len(raw) == count:
        width = 8 // per_byte
        groups = (raw[start : start + per_byte] for start in range(0, count, per_byte))
        return bytes(sum(item % 2**width << width * i for i, item in enumerate(group)) for group in groups)
    return raw
