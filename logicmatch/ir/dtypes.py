"""The element types of tensors: their widths, their ranges, and rounding numbers to them."""

from __future__ import annotations

import math
import re
import struct
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

Scalar = bool | int | float

# `struct` reads these, so that an ordinary query imports no numpy.
STRUCT_CODES = {
    **{"float16": "e", "float32": "f", "float64": "d", "bool": "?"},
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"},
}
SUB_BYTE_BITS = {"int2": 2, "uint2": 2, "int4": 4, "uint4": 4, "float4_e2m1fn": 4}


class FloatFormat(NamedTuple):
    """The precision and range of a floating-point dtype."""

    fraction_bits: int
    least_normal_exponent: int
    largest: float

    def spacing(self, number: Scalar) -> float:
        """The distance between neighbouring numbers of this format, around `number`."""
        return 2.0 ** (max(math.frexp(number)[1] - 1, self.least_normal_exponent) - self.fraction_bits)

    @property
    def overflow(self) -> float:
        """The bound past which a number no longer rounds to the largest one."""
        return self.largest + self.spacing(self.largest) / 2

    def nearest(self, number: Scalar) -> float | None:
        """The nearest number of this format. None if that is zero or not finite."""
        if not 0 < abs(number) <= min(2 * self.largest, sys.float_info.max):
            return None
        spacing = self.spacing(number)
        nearest = round(number / spacing) * spacing
        return nearest if 0 < abs(nearest) <= self.largest else None


FLOAT64 = FloatFormat(52, -1022, sys.float_info.max)
NARROW_FLOATS = {
    "float32": FloatFormat(23, -126, 3.4028234663852886e38),
    "float16": FloatFormat(10, -14, 65504.0),
    "bfloat16": FloatFormat(7, -126, 3.3895313892515355e38),
    "float8_e3m4": FloatFormat(4, -2, 15.5),
    "float8_e4m3": FloatFormat(3, -6, 240.0),
    "float8_e4m3b11fnuz": FloatFormat(3, -10, 30.0),
    "float8_e4m3fn": FloatFormat(3, -6, 448.0),
    "float8_e4m3fnuz": FloatFormat(3, -7, 240.0),
    "float8_e5m2": FloatFormat(2, -14, 57344.0),
    "float8_e5m2fnuz": FloatFormat(2, -15, 57344.0),
    "float6_e2m3fn": FloatFormat(3, 0, 7.5),
    "float6_e3m2fn": FloatFormat(2, -2, 28.0),
    "float4_e2m1fn": FloatFormat(1, 0, 6.0),
}
"""The floating-point dtypes that are narrower than Python's own."""

_STANDARD_FLOATS = {"float64": FLOAT64} | {
    name: NARROW_FLOATS[name] for name in ("float32", "float16", "bfloat16")
}
# These have no infinity and no NaN, so what rounds past their largest number becomes that number.
_SATURATING = ("float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn")


def is_lossless_cast(source: str | None, target: str | None) -> bool:
    """Whether the dtype `target` is known to hold every value of `source`."""
    if source in _STANDARD_FLOATS and target in _STANDARD_FLOATS:
        narrow, wide = _STANDARD_FLOATS[source], _STANDARD_FLOATS[target]
        return wide.fraction_bits >= narrow.fraction_bits and wide.largest >= narrow.largest
    return target is not None and target == source


def rounded(number: Scalar, dtype: str | None) -> Scalar:
    """The nearest number of a float dtype. Where that would be zero or infinity, `number` as it is."""
    return (NARROW_FLOATS[dtype].nearest(number) or number) if dtype in NARROW_FLOATS else number


def checked_scalar(dtype: str, number: Scalar) -> Scalar:
    """Converts a number to a dtype's Python type. Raises ValueError if it is out of the dtype's range."""
    if dtype == "bool" and number in (0, 1):
        return bool(number)
    if width := re.fullmatch(r"(u?)int([0-9]{1,3})", dtype):
        least = 0 if width[1] else -(2 ** (int(width[2]) - 1))
        if least <= number < least + 2 ** int(width[2]) and number == int(number):
            return int(number)
    elif dtype != "bool":
        is_special = not number or (isinstance(number, float) and not math.isfinite(number))
        if is_special or NARROW_FLOATS.get(dtype, FLOAT64).nearest(number):
            return float(number)
    raise ValueError(f"{dtype} cannot hold {number}")


def checked_array(numbers: Any, dtype: str, each: bool = True) -> NDArray[Any]:
    """Rounds numbers to an array of a dtype. Raises a ValueError that names one that is out of its range.

    A float may lose digits, but not become infinite; nor zero, unless `each` is false and another does not.
    """
    import numpy

    exact, target = numpy.asarray(numbers), numpy_dtype(dtype)
    if target is None or exact.dtype.kind in "OSU":
        raise ValueError(f"{str(numbers)[:40]!r} is no {dtype}")
    with numpy.errstate(all="ignore"):
        result = exact.astype(target)
        if "float" in dtype or "complex" in dtype:
            lost = (result == 0) & (exact != 0) & (each or not (result != 0).any())
            lost |= (numpy.isfinite(exact) != numpy.isfinite(result)) | (
                numpy.isnan(result) & (exact == exact)
            )
            if dtype in _SATURATING:
                lost |= numpy.abs(exact) >= NARROW_FLOATS[dtype].overflow
        else:
            lost = (result.astype(exact.dtype) != exact) | ((result < 0) != (exact < 0))
    if lost.any():
        raise ValueError(f"{dtype} cannot hold {exact[lost].flat[0]}")
    return result


def numpy_dtype(name: str) -> Any:
    """The numpy dtype of a name. None for a dtype that does not hold numbers."""
    import numpy

    if name in STRUCT_CODES or name in ("complex64", "complex128"):
        return numpy.dtype(name)
    import ml_dtypes

    kind = getattr(ml_dtypes, name, None) if name.startswith(("bfloat", "float", "int", "uint")) else None
    return kind and numpy.dtype(kind)


def byte_size(dtype: str, count: int) -> int | None:
    """The bytes that `count` elements take when packed; None if the dtype has no fixed width."""
    if dtype in STRUCT_CODES:
        return count * struct.calcsize(STRUCT_CODES[dtype])
    bits = {"bfloat16": 16, "complex64": 64, "complex128": 128, **SUB_BYTE_BITS}.get(dtype)
    bits = 8 if dtype.startswith("float8") else bits
    return bits and (count * bits + 7) // 8
