"""The lengths of slices, of ranges and of resized axes, whose bounds may be formulas."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from logicmatch.costing.formulas import minus, over, over_rounded_up, plus, times
from logicmatch.costing.settings import sizes_in
from logicmatch.ir.dims import Dim, Polynomial

_ENDLESS = 2**31 - 1
_FINEST_SCALE = 10_000


def cut_length(size: Dim, start: Any, stop: Any, step: Any) -> Dim:
    """A bound that is a formula is taken to lie inside the axis."""
    ends = sizes_in((start, (_ENDLESS if step != -1 else -_ENDLESS) if stop == "end" else stop))
    if not isinstance(step, int) or not step or ends is None or None in ends:
        return None
    if isinstance(size, int) and isinstance(start, int) and (stop == "end" or isinstance(stop, int)):
        count = len(range(size)[start : None if stop == "end" else stop : step])
        # Runtimes clamp a backward slice's bounds in their own ways.
        return count or (0 if step > 0 else None)
    first, last = (_position(end, size) for end in ends)
    if step < 0:
        return size if step == -1 and start == -1 and last == 0 else None
    length = over_rounded_up(minus(last, first), step)
    return max(length, 0) if isinstance(length, int) else length


def _position(bound: Dim, size: Dim) -> Dim:
    if isinstance(bound, Polynomial):
        return plus(size, bound) if all(factor < 0 for _, factor in bound.terms) else bound
    if bound is None or abs(bound) >= _ENDLESS:
        return bound and (size if bound > 0 else 0)
    return plus(size, bound) if bound < 0 else min(bound, size) if isinstance(size, int) else bound


def span(start: Dim, stop: Dim, step: Dim) -> Dim:
    """How many numbers a range has."""
    if not isinstance(step, int) or not step:
        return None
    length = over_rounded_up(minus(stop, start) if step > 0 else minus(start, stop), abs(step))
    return max(length, 0) if isinstance(length, int) else length


def scaled(size: Dim, scale: object) -> Dim:
    """A float32 stands for the simple fraction that is nearest, such as 1/300."""
    if not (isinstance(scale, float) and 0 < scale < _ENDLESS):
        return None
    ratio = Fraction(scale).limit_denominator(_FINEST_SCALE)
    return over(times(size, ratio.numerator), ratio.denominator)
