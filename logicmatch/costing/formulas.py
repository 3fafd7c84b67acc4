"""Arithmetic on sizes that may be formulas, beyond what `ir/dims.py` has. None is a size that is not known."""

from __future__ import annotations

import ast
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Division, Monomial, Polynomial, Size


def total(sizes: Iterable[Dim]) -> Size:
    """The sum of those that are known."""
    factors = defaultdict[Monomial, int](int)
    for size, count in Counter(sizes).items():
        for monomial, factor in dims.terms(size or 0):
            factors[monomial] += factor * count
    return dims.from_terms(factors)


def plus(*sizes: Dim) -> Dim:
    if len(sizes) == 1:
        return sizes[0]
    numbers = [size for size in sizes if isinstance(size, int)]
    return sum(numbers) if len(numbers) == len(sizes) else None if None in sizes else total(sizes)


def minus(left: Dim, right: Dim) -> Dim:
    return plus(left, times(-1, right))


def times(*sizes: Dim) -> Dim:
    known = [size for size in sizes if size is not None]
    return dims.product(known) if len(known) == len(sizes) else None


def over(left: Dim, right: Dim) -> Dim:
    """The quotient, rounded down. Factors that both have are cancelled."""
    if left is None or right is None or right == 0:
        return None
    if isinstance(right, int):
        return left // right if isinstance(left, int) else dims.floor_divide(left, right)
    exact = _exact_quotient(left, right)
    return dims.floor_divide(left, right) if exact is None else exact


def over_rounded_up(left: Dim, right: Dim) -> Dim:
    return over(plus(left, right, -1), right)


def _exact_quotient(left: Size, right: Polynomial) -> Dim:
    """Long division. The terms of a size come with the highest degree first."""
    (leading, divisor), quotient = right.terms[0], list[Size]()
    for _ in range(len(dims.terms(left)) + 1):
        if left == 0:
            return total(quotient)
        monomial, factor = dims.terms(left)[0]
        rest = list(monomial)
        for name in leading:
            if name not in rest:
                return None
            rest.remove(name)
        if factor % divisor:
            return None
        quotient.append(dims.from_terms({tuple(rest): factor // divisor}))
        left = dims.subtract(left, dims.multiply(quotient[-1], right))
    return None


def symbols(size: Dim) -> set[str]:
    """The plain symbols in a size, those inside a division or a function too."""
    found: set[str] = set()
    for name in dims.symbols(size):
        call = _call(name)
        found |= {symbol for argument in call[1] for symbol in symbols(argument)} if call else {name}
    return found


def substituted(size: Size, values: Mapping[str, Size]) -> Size:
    if isinstance(size, int) or not values:
        return size
    return total(
        dims.product([factor, *(_value(name, values) for name in monomial)])
        for monomial, factor in size.terms
    )


def estimate(size: Size, assumed: Callable[[str], int]) -> int:
    """The number that a size is if its symbols are as assumed. A function that cannot be worked out counts as 1."""
    if isinstance(size, int):
        return size

    def number(name: str) -> int:
        if not _call(name):
            return assumed(name)
        sizes = {inner: assumed(inner) for inner in symbols(dims.symbol(name))}
        return sum(factor for _, factor in dims.terms(_value(name, sizes)))

    return sum(factor * math.prod(map(number, monomial)) for monomial, factor in size.terms)


def _value(name: str, values: Mapping[str, Size]) -> Size:
    if name in values:
        return values[name]
    if not (call := _call(name)):
        return dims.symbol(name)
    function, arguments = call[0], [substituted(argument, values) for argument in call[1]]
    if function.lower() in ("ceildiv", "floordiv") and len(arguments) == 2:
        quotient = (over if function.lower() == "floordiv" else over_rounded_up)(*arguments)
        return dims.symbol(name) if quotient is None else quotient
    if function in ("floor", "ceiling", "product"):
        return dims.product(arguments)
    return dims.apply(function, *arguments)


def _call(name: str) -> tuple[str, tuple[Size, ...]] | None:
    """The function and the arguments of a symbol such as `max(a, 1)`."""
    if isinstance(name, Division):
        return name.call
    if not name.endswith(")"):
        return None
    try:
        match ast.parse(name, mode="eval").body:
            case ast.Call(func=ast.Name(id=function), args=arguments) if arguments:
                return function, tuple(map(dims.evaluate, arguments))
    except (SyntaxError, ValueError, RecursionError):
        pass
    return None
