"""The identities of `//` and `%`. Each turns one division into simpler ones, and none divides by 0."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from math import gcd
from typing import NamedTuple

from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.shapes import opaque

_DIVISION_STEPS = 256


class Identity(NamedTuple):
    """The size that a division equals, by which rule of proof.py, provided that `divisors` are nonzero."""

    value: Size
    rule: str
    divisors: tuple[Size, ...]


def has_division(sizes: Iterable[Size]) -> bool:
    return any("//" in name or " % " in name for size in sizes for name in dims.symbols(size))


def identities(name: str, is_nonzero: Callable[[Size], bool]) -> Iterator[Identity]:
    """The identities that fit the symbol `name`, the one to prefer first."""
    function, arguments = opaque.call(name) or ("", ())
    if function not in ("floordiv", "mod") or len(arguments) != 2 or not is_nonzero(arguments[1]):
        return
    dividend, divisor = arguments
    if function == "mod":
        whole = dims.multiply(divisor, dims.floor_divide(dividend, divisor))
        yield Identity(dims.subtract(dividend, whole), "remainder", (divisor,))
        return
    quotient, rest = divide(dividend, divisor)
    if quotient != 0 or rest == 0:
        value = dims.add(quotient, dims.floor_divide(rest, divisor)) if rest != 0 else quotient
        yield Identity(value, "multiple", (divisor,))
    if reduced := _in_lowest_terms(dividend, divisor):
        yield Identity(dims.floor_divide(*reduced), "reduce", (divisor,))
    if not opaque.is_natural(divisor):
        return
    if (
        isinstance(dividend, int)
        and -(least := max(1, dict(dims.terms(divisor)).get((), 0))) <= dividend < least
    ):
        yield Identity(dividend // least, "small", (divisor,))
    for names, factor in dims.terms(dividend):
        inner = operands(names[0]) if len(names) == factor == 1 else None
        if inner and is_nonzero(inner[1]):
            others = dims.multiply(inner[1], dims.subtract(dividend, dims.symbol(names[0])))
            value = dims.floor_divide(dims.add(inner[0], others), dims.multiply(inner[1], divisor))
            yield Identity(value, "nested", (inner[1], divisor))


def operands(name: str) -> tuple[Size, Size] | None:
    """The dividend and the divisor, if the symbol `name` is a quotient."""
    match opaque.call(name):
        case "floordiv", (dividend, divisor):
            return dividend, divisor
    return None


def divide(dividend: Size, divisor: Size) -> tuple[Size, Size]:
    """Divides polynomials in whole numbers, and gives the quotient and the rest. `divisor` is not 0."""
    (leader, leading_factor), *_ = dims.terms(divisor)
    quotient: Size = 0
    for _ in range(_DIVISION_STEPS):
        for names, factor in dims.terms(dividend):
            if factor % leading_factor == 0 and Counter(leader) <= Counter(names):
                others = tuple((Counter(names) - Counter(leader)).elements())
                term = dims.from_terms({others: factor // leading_factor})
                quotient = dims.add(quotient, term)
                dividend = dims.subtract(dividend, dims.multiply(term, divisor))
                break
        else:
            break
    return quotient, dividend


def _in_lowest_terms(dividend: Size, divisor: Size) -> tuple[Size, Size] | None:
    """Cancels the common factor of a division, or gives None if there is none.

    With a number for a divisor, `(2*n + 1) // 4` is `n // 2`: what the common factor leaves over is too small.
    """
    top, bottom = dims.terms(dividend), dims.terms(divisor)
    if isinstance(divisor, int) and divisor > 0:
        common = gcd(divisor, *(factor for names, factor in top if names))
        floored = dims.from_terms({names: factor // common for names, factor in top})
        return (floored, divisor // common) if common > 1 else None
    shared = reduce(Counter.__and__, (Counter(names) for names, _ in top + bottom))
    whole = dims.from_terms({tuple(shared.elements()): gcd(*(factor for _, factor in top + bottom))})
    (above, rest), (below, other_rest) = divide(dividend, whole), divide(divisor, whole)
    return (above, below) if whole != 1 and rest == other_rest == 0 else None
