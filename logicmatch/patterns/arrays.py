"""The closed table of numpy operations behind arithmetic on constants."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from logicmatch.base import limits
from logicmatch.ir.dtypes import NARROW_FLOATS, numpy_dtype

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"//": operator.floordiv, "%": operator.mod, "**": operator.pow},
}
CALCULATION_FAULTS = (ArithmeticError, IndexError, TypeError, ValueError)


class TooLargeError(ValueError):
    """A calculation would make an array that is too large."""


def calculate(function: str, *arguments: Any) -> Any:
    """Calculates one step of an expression, on arrays, numbers and tuples. Raises one of `CALCULATION_FAULTS`.

    Arithmetic is in float64, or in int64 where it stays whole. The rest keeps its argument's dtype.
    """
    import numpy

    with numpy.errstate(divide="raise", invalid="raise", over="raise", under="ignore"):
        if function in _OPERATORS:
            return _arithmetic(function, *arguments)
        match function, arguments:
            case "tuple", items:
                return items
            case "slice", bounds:
                return slice(*map(_whole, bounds))
            case "ellipsis", _:
                return ...
            case "index", (array, *indices):
                return _indexed(_array(array), tuple(map(_whole, indices)))
            case "sqrt", (array,):
                return numpy.sqrt(widened(array))
            case "abs", (array,):
                return numpy.abs(widened(array))
            case "concat" | "stack", (pieces, axis):
                arrays = _of_one_dtype(pieces)
                check_size(sum(array.size for array in arrays))
                return (numpy.stack if function == "stack" else numpy.concatenate)(arrays, _whole(axis))
            case "transpose", (array, axes):
                return _array(array).transpose(_whole(axes))
            case "reshape", (array, shape):
                return _array(array).reshape(_whole(shape))
            case "cast", (array, str(name)) if (dtype := numpy_dtype(name)) is not None:
                return _cast(_array(array), dtype)
            case "cast", (_, name):
                raise ValueError(f"`{name}` is no dtype of numbers")
    raise TypeError(f"{function} cannot be calculated")


def _cast(array: Any, dtype: Any) -> Any:
    """Casts an array."""
    import numpy

    if array.dtype == dtype or not array.size or dtype.kind in "bc":
        return array.astype(dtype)
    wide = array if array.dtype.name == "uint64" else widened(array)
    if wide.dtype.kind == "c":
        raise TypeError(f"{dtype.name} cannot hold a complex number")
    if "int" in dtype.name:
        count = 2 ** int(dtype.name.partition("int")[2])
        held = range(count) if dtype.name.startswith("u") else range(-count // 2, count // 2)
        ends = (wide.min().item(), wide.max().item())
        outside = [end for end in ends if not (math.isfinite(end) and int(end) in held)]
    else:
        with numpy.errstate(all="ignore"):
            is_lost = numpy.isfinite(wide) & ~numpy.isfinite(wide.astype(dtype).astype("float64"))
        if dtype.name in NARROW_FLOATS:
            # The narrowest floats have no infinity, and stop at their largest number.
            is_lost |= numpy.isfinite(wide) & (
                numpy.abs(wide.astype("float64")) > NARROW_FLOATS[dtype.name].overflow
            )
        outside = wide[is_lost].tolist()
    if outside:
        raise OverflowError(f"{dtype.name} cannot hold {outside[0]}")
    return wide.astype(dtype)


def widened(numbers: Any) -> Any:
    """The numbers as an array of int64 if they are integers, or else of float64."""
    array = _array(numbers)
    check_size(array.size)
    name = array.dtype.name
    if name == "uint64" and array.size and array.max() >= 2**63:
        return array.astype("float64")
    wide = "int64" if "int" in name or name == "bool" else "complex128" if "complex" in name else "float64"
    return array.astype(wide, copy=False)


def _array(numbers: Any) -> Any:
    import numpy

    if isinstance(numbers, tuple):
        check_size(_count(numbers))
    array = numpy.asarray(numbers, None if not isinstance(numbers, tuple) or numbers else "int64")
    if array.dtype.kind in "OSU":
        raise TypeError("expected numbers")
    return array


def _count(numbers: Any) -> int:
    return sum(map(_count, numbers)) if isinstance(numbers, tuple) else int(getattr(numbers, "size", 1))


def _arithmetic(function: str, left: Any, right: Any) -> Any:
    import numpy

    left, right = widened(left), widened(right)
    check_size(math.prod(numpy.broadcast_shapes(left.shape, right.shape)))
    if function in ("/", "//", "%") and not right.all():
        raise ZeroDivisionError("division by zero")
    if left.dtype.kind == right.dtype.kind == "i" and function in ("+", "-", "*", "**"):
        # Integers would wrap in silence.
        rough = _OPERATORS[function](left.astype("float64"), right)
        if function == "**" and (right < 0).any():
            return rough
        if (numpy.abs(rough) > 2.0**63).any():
            raise OverflowError("the result does not fit 64 bits")
        exact = _OPERATORS[function](left, right)
        if (numpy.abs(rough - exact) > 2.0**62).any():
            raise OverflowError("the result does not fit 64 bits")
        return exact
    return _OPERATORS[function](left, right)


def _indexed(array: Any, indices: tuple[Any, ...]) -> Any:
    import numpy

    # Lists can repeat elements, so the selection may be larger than the array.
    if array.size and any(isinstance(index, list) for index in indices):
        picks = [numpy.shape(index) for index in indices if isinstance(index, list)]
        whole = tuple(0 if isinstance(index, list) else index for index in indices)
        check_size(math.prod(numpy.broadcast_shapes(*picks)) * numpy.size(array[whole]))
    return array[indices]


def _of_one_dtype(pieces: Any) -> list[Any]:
    arrays = [_array(piece) for piece in pieces]
    return arrays if len({array.dtype for array in arrays}) == 1 else list(map(widened, arrays))


def _whole(index: Any) -> Any:
    """An index, an axis or a shape, as Python's integers."""
    if index is None or index is ... or isinstance(index, slice):
        return index
    array = widened(index)
    if (array != array.astype("int64")).any():
        raise TypeError("expected whole numbers")
    return array.astype("int64").tolist()


def check_size(elements: int) -> None:
    if elements > limits.COMPUTED_ELEMENTS:
        raise TooLargeError(
            f"the result would have {elements:,} elements, and {limits.COMPUTED_ELEMENTS:,} is the most"
        )
