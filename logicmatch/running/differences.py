"""Measures how far two runs' values are apart, and whether that is within a tolerance."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy

_SHARE = 1e-4
_LOW_PRECISION_SHARE = 1e-2
DOUBLE_SHARE = 1e-9
COARSE_DOUBLE_SHARE = 1e-6
"""The share for float64 where an attribute, which ONNX holds as float32, may have been rounded."""


class Tolerance(NamedTuple):
    """The distance within which two numbers count as equal.

    Two numbers agree within `atol + rtol * abs(before)`. What is left out is a `share` of their typical size.
    Unless it `is_strict`, anything may take the place of a number that was not finite.
    """

    rtol: float | None = None
    atol: Any = None
    share: float | None = None
    is_strict: bool = True
    double_share: float = _SHARE  # in place of the usual share, for float64


class ValueDifference(NamedTuple):
    """The result of comparing two values.

    `fault` says how two values disagree, if they do. `error` is the largest among the `compared` finite numbers.
    `size` is their typical magnitude.
    """

    fault: str | None = None
    compared: int = 0
    error: float = 0
    size: float = 0

    @property
    def relative(self) -> float:
        return self.error / (self.size or 1)


def difference(before: Any, after: Any, tolerance: Tolerance) -> ValueDifference:
    """Compares two tensors, or two sequences or maps of them."""
    parts = [_of_tensors(old, new, tolerance) for old, new in _tensors(before, after)]
    worst = max(parts, key=lambda part: (part.fault is not None, part.relative), default=ValueDifference())
    return worst._replace(compared=sum(part.compared for part in parts))


def is_float(array: Any) -> bool:
    return isinstance(array, numpy.ndarray) and "float" in array.dtype.name


def magnitudes(value: Any) -> Any:
    """The magnitudes of a value's finite numbers that are not 0."""
    arrays = [old.astype(float).ravel() for old, _ in _tensors(value, value) if _is_real(old)]
    numbers = numpy.concatenate([numpy.zeros(0), *arrays])
    return numpy.abs(numbers[numpy.isfinite(numbers) & (numbers != 0)])


def typical_magnitude(value: Any) -> float:
    sizes = magnitudes(value)
    return float(numpy.median(sizes)) if sizes.size else 0


def _is_real(array: Any) -> bool:
    return isinstance(array, numpy.ndarray) and (is_float(array) or array.dtype.kind in "iu")


def _tensors(before: Any, after: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys():
        yield numpy.array([*before.values()]), numpy.array([after[key] for key in before])
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        yield from (pair for old, new in zip(before, after, strict=True) for pair in _tensors(old, new))
    else:
        yield before, after


def _of_tensors(before: Any, after: Any, tolerance: Tolerance) -> ValueDifference:
    if not (isinstance(before, numpy.ndarray) and isinstance(after, numpy.ndarray)):
        return ValueDifference(None if before is after else "it has another form")
    if (before.dtype, before.shape) != (after.dtype, after.shape):
        return ValueDifference(
            f"it was {before.dtype}{list(before.shape)}, and is {after.dtype}{list(after.shape)}"
        )
    if not _is_real(before):
        apart = numpy.asarray(before != after)
        return ValueDifference(_worded(before, after, apart, apart), before.size)
    rtol, atol, share, is_strict, double_share = tolerance
    old, new, size = before.astype(float), after.astype(float), typical_magnitude(before)
    if is_float(before):
        share = share or {8: double_share, 4: _SHARE}.get(before.itemsize, _LOW_PRECISION_SHARE)
        # Where most numbers are all but 0, as in a softmax, the largest says what is negligible.
        least = share / 100 * min(float(magnitudes(before).max(initial=0)), 1)
        rtol = share if rtol is None else rtol
        atol = max(share * (size or share), least) if atol is None else atol
    finite = numpy.isfinite(old)
    with numpy.errstate(invalid="ignore", over="ignore"):
        equal = (before == after) | (numpy.isnan(old) & numpy.isnan(new))
        errors = numpy.where(
            equal, 0, numpy.nan_to_num(numpy.abs(new - old), nan=numpy.inf, posinf=numpy.inf)
        )
        # Wide integers that differ may be one float.
        errors = errors if is_float(before) else numpy.maximum(errors, ~equal)
        allowed = (0 if atol is None else atol) + numpy.where(
            finite & (old != 0), (rtol or 0) * numpy.abs(old), 0
        )
    apart = numpy.where(finite, errors > allowed, ~equal & is_strict)
    fault = _worded(before, after, apart, numpy.where(apart, errors, 0))
    return ValueDifference(fault, int(finite.sum()), float(errors[finite].max(initial=0)), size)


def _worded(before: Any, after: Any, apart: Any, errors: Any) -> str | None:
    if not apart.any():
        return None
    at = tuple(map(int, numpy.unravel_index(numpy.argmax(errors), errors.shape)))
    old, new = (f"{float(array[at]):.7g}" if is_float(array) else str(array[at]) for array in (before, after))
    largest = f"the largest error is {errors[at]:.3g}, where " if _is_real(before) else ""
    return (
        f"{int(apart.sum()):,} of {apart.size:,} elements differ; {largest}{list(at)} was {old}, and is {new}"
    )
