"""Measures how far two constants' elements are apart, and whether one is the other transposed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import TYPE_CHECKING, Any, NamedTuple

from logicmatch.ir.parts import Value

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CHUNK = 2**18
_HIGHEST_RANK_PERMUTED = 5
_GLANCE = 64


class WeightDistance(NamedTuple):
    """The distance between two constants.

    `largest` is None for elements that cannot be subtracted. With `axes`, new is `old.transpose(axes)`.
    """

    largest: float | None = None
    axes: tuple[int, ...] | None = None


def weight_distance(old: Value, new: Value) -> WeightDistance:
    before, after = old.data, new.data
    if before is None or after is None or before.size != after.size or not before.size:
        return WeightDistance()
    largest = _largest(before, after) if before.shape == after.shape else None
    if largest == 0 or before.ndim > _HIGHEST_RANK_PERMUTED:
        return WeightDistance(largest)
    for axes in list(permutations(range(before.ndim)))[1:]:
        moved = before.transpose(axes)
        is_alike = moved.shape == after.shape and _largest(moved.flat[:_GLANCE], after.flat[:_GLANCE]) == 0
        if is_alike and _largest(moved, after) == 0:
            return WeightDistance(largest, axes)
    return WeightDistance(largest)


def largest_of(gaps: Iterable[WeightDistance]) -> float | None:
    return max((one.largest for one in gaps if one.largest is not None), default=None)


def _largest(old: NDArray[Any], new: NDArray[Any]) -> float:
    """The largest difference between two arrays' elements. A number that became NaN is infinitely far from it."""
    import numpy

    if not (any(old.strides) or any(new.strides)):  # one number stands for all
        old, new = old.flat[:1], new.flat[:1]
    wide = complex if "c" in (old.dtype.kind, new.dtype.kind) else float
    largest = 0.0
    for before, after in zip(_chunks(old), _chunks(new), strict=True):
        before, after = before.astype(wide), after.astype(wide)
        differs = (before != after) & ~(numpy.isnan(before) & numpy.isnan(after))
        with numpy.errstate(all="ignore"):
            distances = abs(before[differs] - after[differs])
        largest = max(largest, numpy.where(numpy.isnan(distances), numpy.inf, distances).max(initial=0))
    return float(largest)


def _chunks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Yields an array in wide chunks. A wide copy of a whole weight would take several times its memory."""
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    return (flat[start : start + _CHUNK] for start in range(0, array.size, _CHUNK))
