"""A constant's elements. Readers say where they lie, and they are decoded here, only when asked for."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from logicmatch.ir.dtypes import STRUCT_CODES, SUB_BYTE_BITS, Scalar, byte_size, numpy_dtype

if TYPE_CHECKING:
    from numpy.typing import NDArray

Bytes = bytes | memoryview

SMALL_ELEMENTS = 64
"""Up to this many elements, a constant is shown, and stated in facts."""


class Tensor:
    """A constant's elements. `numbers` and `array` give None where the dump lacks them, or they are not numbers."""

    __slots__ = ("dtype", "shape")

    def __init__(self, dtype: str, shape: tuple[int, ...]) -> None:
        self.dtype = dtype
        self.shape = shape

    def __bool__(self) -> Literal[True]:
        return True

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def numbers(self) -> tuple[Scalar, ...] | None:
        """The elements in row-major order. For small tensors: each becomes a Python object."""
        raise NotImplementedError

    def array(self) -> NDArray[Any] | None:
        """The elements as a read-only array, which the tensor does not keep."""
        raise NotImplementedError

    def scalar(self) -> Scalar | None:
        """The number in a rank-0 tensor."""
        numbers = None if self.shape else self.numbers()
        return numbers[0] if numbers else None

    def small(self) -> tuple[Scalar, ...] | None:
        return self.numbers() if 0 <= self.size <= SMALL_ELEMENTS else None


class Packed(Tensor):
    """A tensor stored as little-endian bytes. Elements narrower than a byte share one, low bits first."""

    __slots__ = ("read",)

    def __init__(self, dtype: str, shape: tuple[int, ...], read: Callable[[], Bytes | None]) -> None:
        super().__init__(dtype, shape)
        self.read = read

    def start(self, count: int) -> bytes | None:
        """The tensor's first bytes. A format that keeps its weights on disk need read no others."""
        raw = self.read()
        return None if raw is None else bytes(raw[:count])

    def numbers(self) -> tuple[Scalar, ...] | None:
        if self.dtype not in STRUCT_CODES and self.dtype != "bfloat16":
            array = self.array()
            if array is None or "complex" in self.dtype:
                return None
            return tuple(array.astype(int if "int" in self.dtype else float).ravel().tolist())
        raw, count, code = self.read(), self.size, STRUCT_CODES.get(self.dtype, "H")
        if raw is None or len(raw) != count * struct.calcsize(code):
            return None
        numbers = struct.unpack(f"<{count}{code}", raw)
        if self.dtype == "bfloat16":
            return struct.unpack(f"<{count}f", struct.pack(f"<{count}I", *(bits << 16 for bits in numbers)))
        return numbers

    def array(self) -> NDArray[Any] | None:
        import numpy

        dtype = numpy_dtype(self.dtype)
        raw = None if dtype is None or min(self.shape, default=0) < 0 else self.read()
        if raw is None or len(raw) != byte_size(self.dtype, self.size):
            return None
        if bits := SUB_BYTE_BITS.get(self.dtype):
            shifts = numpy.arange(0, 8, bits, dtype=numpy.uint8)
            fields = (numpy.frombuffer(raw, numpy.uint8)[:, None] >> shifts) & (2**bits - 1)
            raw = fields.ravel()[: self.size].tobytes()
        try:
            return numpy.frombuffer(raw, dtype).reshape(self.shape)
        except ValueError:  # too many axes, or no elements and an axis too long for NumPy
            return None


class Listed(Tensor):
    """A tensor stored as numbers in row-major order, as a text prints them.

    One number stands for all the elements.
    """

    __slots__ = ("read",)

    def __init__(
        self, dtype: str, shape: tuple[int, ...], read: Callable[[], Sequence[Scalar] | None]
    ) -> None:
        super().__init__(dtype, shape)
        self.read = read

    def numbers(self) -> tuple[Scalar, ...] | None:
        numbers = self._listed()
        return None if numbers is None else tuple(numbers) * (self.size if len(numbers) == 1 else 1)

    def array(self) -> NDArray[Any] | None:
        import numpy

        dtype, numbers = numpy_dtype(self.dtype), self._listed()
        if dtype is None or numbers is None:
            return None
        try:
            with numpy.errstate(all="ignore"):
                flat = numpy.array(numbers, dtype)
            return numpy.broadcast_to(flat[0] if len(numbers) == 1 else flat.reshape(self.shape), self.shape)
        except (OverflowError, TypeError, ValueError):
            return None

    def _listed(self) -> Sequence[Scalar] | None:
        numbers = self.read() if min(self.shape, default=0) >= 0 else None
        return numbers if numbers is not None and len(numbers) in (1, self.size) else None


def packed(array: NDArray[Any]) -> bytes:
    """The bytes that `Packed` would read this array from."""
    import numpy

    bits = SUB_BYTE_BITS.get(array.dtype.name)
    if bits is None:
        return array.tobytes()
    fields = numpy.frombuffer(array.tobytes(), numpy.uint8) & (2**bits - 1)
    rows = numpy.pad(fields, (0, -len(fields) % (8 // bits))).reshape(-1, 8 // bits)
    return bytes((rows << numpy.arange(0, 8, bits)).sum(axis=1).astype(numpy.uint8).tobytes())
