"""Where a TensorProto keeps its elements: as bytes in `tensor_content`, or listed in a field for its dtype."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from logicmatch.base import limits
from logicmatch.ir.dtypes import Scalar, byte_size
from logicmatch.ir.tensors import Listed, Packed, Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

Element = TypeVar("Element")

# The field that lists a dtype's elements, and their struct code in `tensor_content`.
STORAGE = {
    "float32": ("float_val", "f"),
    "float64": ("double_val", "d"),
    "float16": ("half_val", "H"),
    "bfloat16": ("half_val", "H"),
    "int8": ("int_val", "b"),
    "int16": ("int_val", "h"),
    "int32": ("int_val", "i"),
    "int64": ("int64_val", "q"),
    "uint8": ("int_val", "B"),
    "uint16": ("int_val", "H"),
    "uint32": ("uint32_val", "I"),
    "uint64": ("uint64_val", "Q"),
    "bool": ("bool_val", "?"),
    "string": ("string_val", ""),
}
# TensorFlow gives each of these a whole integer of its own.
_HELD_AS = {
    **{f"q{name}": name for name in ("int8", "uint8", "int16", "uint16", "int32")},
    **{"int4": "int8", "int2": "int8", "uint4": "uint8", "uint2": "uint8"},
}


class Stored(Tensor):
    """A tensor in a GraphDef.

    `message` gives the whole TensorProto, which may have to be read from the dump again.
    """

    __slots__ = ("message",)

    def __init__(self, dtype: str, shape: tuple[int, ...], message: Callable[[], Any]) -> None:
        super().__init__(dtype.removeprefix("q"), shape)
        self.message = message

    def numbers(self) -> tuple[Scalar, ...] | None:
        return stored_tensor(self.message(), self.dtype, self.shape).numbers()

    def array(self) -> NDArray[Any] | None:
        return stored_tensor(self.message(), self.dtype, self.shape).array()


def stored_tensor(message: Any, dtype: str, shape: tuple[int, ...]) -> Tensor:
    content = message.tensor_content if message else None
    if content and dtype in _HELD_AS:
        return Listed(dtype, shape, Packed(_HELD_AS[dtype], shape, lambda: content).numbers)
    if content or message is None:
        return Packed(dtype, shape, lambda: content)
    tensor: Listed = Listed(dtype, shape, lambda: _listed(message, dtype, tensor.size))
    return tensor


def filled(listed: Sequence[Element], count: int) -> list[Element]:
    """The last element listed stands for all the rest."""
    return [*listed, *list(listed[-1:]) * (count - len(listed))][:count] if count else []


def _listed(message: Any, dtype: str, count: int) -> Sequence[Scalar] | None:
    field, code = STORAGE.get(_HELD_AS.get(dtype, dtype), ("", ""))
    numbers: Sequence[Scalar] | None
    if field == "half_val":
        bits = [number & 0xFFFF for number in message.half_val[:count]] or [0]
        numbers = Packed(dtype, (len(bits),), lambda: struct.pack(f"<{len(bits)}H", *bits)).numbers()
    elif dtype.startswith("float8"):
        raw = getattr(message, "float8_val", b"")[:count] or b"\0"
        numbers = Packed(dtype, (len(raw),), lambda: raw).numbers()
    elif code:
        numbers = getattr(message, field)[:count] or struct.unpack_from(f"<{code}", bytes(8))
    else:
        return None
    if numbers is None or len(numbers) in (1, count):
        return numbers
    # Two elements can stand for more than memory holds.
    return filled(numbers, count) if (byte_size("int64", count) or 0) <= limits.BINARY_BYTES else None
