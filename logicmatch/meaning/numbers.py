"""Numbers as encodings/idioms holds them: a sign, and a logarithm in fixed point."""

from __future__ import annotations

import math
from functools import lru_cache

from logicmatch.ir import dims
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import Attribute
from logicmatch.ir.tensors import Listed, Packed, Tensor

DOUBLING = 65536
SYMBOLIC = 20 * DOUBLING
_HUGE = 150 * DOUBLING
_FACTORED = 1 << 24
_LARGEST_SPLAT = 1 << 16


def sign_and_log(number: Scalar) -> tuple[int, int]:
    """A number's sign and scaled logarithm. Only 1 has the logarithm 0, however near another number lies."""
    size = abs(number)
    if size in (0, 1):
        return int(number), 0
    if size == math.inf:
        log = _HUGE
    elif size < _FACTORED and size == int(size):
        log = whole_log(int(size))
    else:
        log = round(math.log2(size) * DOUBLING) or (1 if size > 1 else -1)
    return 1 if number > 0 else -1, max(1 - _HUGE, min(log, _HUGE - (size != math.inf)))


@lru_cache(maxsize=4096)
def whole_log(count: int) -> int:
    """The sum of its prime factors' logarithms, so that the logarithms of whole numbers add up exactly."""
    log, factor = 0, 2
    while count > 1:
        if factor * factor > min(count, _FACTORED):
            factor = count
        while count % factor == 0:
            count //= factor
            log += round(math.log2(factor) * DOUBLING)
        factor += 1
    return log


class SizeLogs(dict[object, int]):
    """The logarithm of a size. A symbol, or a sum, gets one that no product of a few others has."""

    def __missing__(self, key: object) -> int:
        self[key] = SYMBOLIC + len(self) ** 2 * 40503 % 524287 + 1
        return self[key]

    def of(self, size: dims.Size) -> int | None:
        """The scaled logarithm of a size, or None for a size of no elements."""
        if isinstance(size, int):
            return whole_log(size) if size > 0 else None
        (symbols, factor), *others = size.terms
        if others or factor < 1:
            return self[size]
        return whole_log(factor) + sum(map(self.__getitem__, symbols))


def dequantised(stored: Attribute, scale: Attribute, zero: Attribute) -> float:
    """Rounded, as the scale is: 255 steps of 1 / 255 are 1."""
    assert (
        isinstance(stored, int | float) and isinstance(scale, int | float) and isinstance(zero, int | float)
    )
    return float(f"{(stored - zero) * scale:.6g}")


def splat(tensor: Tensor) -> Scalar | None:
    """The number that every element is. A large matrix of weights is not read to find out."""
    size = tensor.size
    if isinstance(tensor, Listed):
        numbers = tensor.read() if size <= _LARGEST_SPLAT or len(tensor.shape) != 2 else None
    elif isinstance(tensor, Packed) and 1 < size <= _LARGEST_SPLAT:
        raw = tensor.read()
        first = bytes(raw[: len(raw) // size]) if raw else b""
        is_uniform = raw and first and raw[-len(first) :] == first and raw == first * size
        return Packed(tensor.dtype, (), lambda: first).scalar() if is_uniform else None
    else:
        numbers = tensor.small()
    return numbers[0] if size and numbers and numbers.count(numbers[0]) == len(numbers) else None
