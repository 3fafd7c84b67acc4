"""Compares a constant's elements with a pattern's numbers, which are first rounded as the constant was."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from logicmatch.ir.dtypes import NARROW_FLOATS, Scalar, numpy_dtype, rounded
from logicmatch.ir.tensors import SMALL_ELEMENTS
from logicmatch.patterns.arrays import check_size
from logicmatch.patterns.rounding import printed

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Elements:
    """An array that comes from constants, the first of which has `dtype`. Arithmetic leaves it unrounded."""

    array: Any
    dtype: str
    calculated: bool = False


@dataclass(frozen=True)
class Approximate:
    """A number with a relative tolerance, written `approx(centre, rel)`."""

    centre: Any
    rel: float


def is_number(found: Scalar, wanted: Scalar | Approximate, dtype: str | None, digits: int | None) -> bool:
    """Whether one element of a constant is the number that a pattern wants. Needs no numpy."""
    centre, rel = (wanted.centre, wanted.rel) if isinstance(wanted, Approximate) else (wanted, 0)
    found = rounded(found, dtype)
    if found != found:
        return bool(centre != centre)
    if found in (rounded(centre, dtype), printed(centre, dtype, digits)):
        return True
    return bool(rel and abs(found - centre) <= rel * abs(centre) < float("inf"))


def each_compared(relation: str, left: Any, right: Any, digits: int | None) -> Any:
    """A truth for each pair of elements, broadcast as numpy does."""
    import numpy

    if not isinstance(left, Elements) and (isinstance(right, Elements) or numpy.any(_margins(left))):
        left, right, relation = right, left, _MIRRORED.get(relation, relation)
    left = _affordable(left, right)
    # What does not come from a constant is an attribute, and those compare as float32.
    found = _native(
        left if isinstance(left, Elements) else Elements(_numbers(_centres(left)), "float32", True)
    )
    dtype = left.dtype if isinstance(left, Elements) else "float32" if found.dtype.kind == "f" else ""
    with numpy.errstate(all="ignore"):
        if isinstance(right, Elements):
            return RELATIONS[relation](found, _native(right))
        exact, margin = map(_numbers, (_centres(right), _margins(right)))
        wanted = _rounded(exact, dtype)
        if relation not in ("==", "!=") and not digits:
            return RELATIONS[relation](found, wanted)
        same = found == wanted
        if digits and "float" in dtype:
            shown = [printed(number, dtype, digits) for number in exact.ravel().tolist()]
            same = same | (found == numpy.reshape(shown, exact.shape))
        if margin.any():
            same = same | ((found >= exact - margin) & (found <= exact + margin))
        if relation in ("==", "!="):
            return same if relation == "==" else ~same
        strictly = RELATIONS[relation[0]](found, wanted) & ~same
        return strictly | same if relation.endswith("=") else strictly


def _affordable(left: Any, right: Any) -> Any:
    """Refuses a pairing that is far larger than what was read. One number that fills a shape is compared once."""
    import numpy

    arrays = [_numbers(_centres(side)) for side in (left, right)]
    if (
        isinstance(left, Elements)
        and arrays[0].size > SMALL_ELEMENTS
        and not any(arrays[0].strides)
        and not arrays[1].shape
    ):
        return replace(left, array=arrays[0].flat[:1])
    size = math.prod(numpy.broadcast_shapes(*(array.shape for array in arrays)))
    if not any(array.size == size and any(array.strides) for array in arrays):
        check_size(size)
    return left


def _centres(wanted: Any) -> Any:
    if isinstance(wanted, tuple):
        return tuple(map(_centres, wanted))
    return (
        _centres(wanted.centre) if isinstance(wanted, Approximate) else 0 if wanted is ... else plain(wanted)
    )


def _margins(wanted: Any) -> Any:
    """The margin around each wanted number, within which an element may lie. `_` in a list allows any."""
    import numpy

    if isinstance(wanted, tuple):
        return tuple(map(_margins, wanted))
    if isinstance(wanted, Approximate):
        return numpy.nan_to_num(numpy.abs(_numbers(_centres(wanted))) * wanted.rel, posinf=0)
    return math.inf if wanted is ... else 0


def plain(item: Any) -> Any:
    return item.array if isinstance(item, Elements) else item


def _numbers(item: Any) -> Any:
    import numpy

    array = numpy.asarray(item)
    if array.dtype.kind in "OSU":
        raise TypeError("expected numbers")
    return array


def _native(elements: Elements) -> Any:
    """The elements as an array, in a dtype that numpy compares with any other."""
    array = _numbers(elements.array)
    if array.dtype.isbuiltin != 1:
        array = array.astype("int8" if "int" in array.dtype.name else "float32")
    return _rounded(array, elements.dtype) if elements.calculated and array.dtype.kind == "f" else array


def _rounded(array: Any, dtype: str) -> Any:
    import numpy

    if dtype not in NARROW_FLOATS or array.dtype.kind == "c":
        return array
    with numpy.errstate(all="ignore"):
        wide = array.astype("float64")
        nearest = wide.astype(numpy_dtype(dtype)).astype("float64")
        # The narrowest floats have no infinity, and stop at their largest number.
        is_near = (nearest != 0) & (
            numpy.abs(nearest - wide) <= numpy.abs(nearest) / 2 ** (NARROW_FLOATS[dtype].fraction_bits + 1)
        )
        is_small = (nearest != 0) & (numpy.abs(wide) < 2.0 ** NARROW_FLOATS[dtype].least_normal_exponent)
    return numpy.where((is_near & numpy.isfinite(nearest)) | is_small, nearest, wide)
