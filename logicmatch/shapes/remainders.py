"""Proof by cases: with `h` written as `4*k + r` for each remainder `r`, `h // 2` and `h // 4` are plain sums."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import gcd, lcm, prod

from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.shapes import opaque, quotients

CASES = 4_096


def moduli(sizes: Sequence[Size]) -> dict[str, int]:
    """A modulus for each symbol that is divided by numbers, which all of those divisors go into."""
    found: dict[str, int] = {}
    pending = [(size, 1) for size in sizes]
    while pending:
        size, outer = pending.pop()
        for name in dims.symbols(size):
            match quotients.operands(name):
                case dividend, int(divisor) if divisor > 0:
                    pending.append((dividend, outer * divisor))
                case _ if outer > 1 and not opaque.is_opaque(name):
                    found[name] = lcm(found.get(name, 1), outer)
    return dict(sorted(found.items()))


def holds_by_cases(goal: Size, ties: Sequence[Size], modulus: Mapping[str, int]) -> bool | None:
    """Whether `goal` is 0 in each case in which `ties` can be. None if there are too many to tell."""
    count = prod(modulus.values())
    for number in range(min(count, CASES)):
        case = dict(_case(number, modulus))
        gap = opaque.substitute(goal, case)
        if gap != 0 and not any(_settles(opaque.substitute(tie, case), gap) for tie in ties):
            return False
    return True if count <= CASES else None


def has_no_root(size: Size) -> bool:
    """Whether the factors of a size show that it is never 0, as those of `2*n - 7` do."""
    common = gcd(*(factor for names, factor in dims.terms(size) if names))
    number = dict(dims.terms(size)).get((), 0)
    return bool(number % common if common else number)


def in_lowest_terms(size: Size) -> Size:
    """The size divided by its common factor, which is the same for all its multiples but 0."""
    terms = dims.terms(size)
    common = gcd(*(factor for _, factor in terms)) * (-1 if terms and terms[0][1] < 0 else 1)
    return dims.from_terms({names: factor // common for names, factor in terms})


def _case(number: int, modulus: Mapping[str, int]) -> Iterator[tuple[str, Size]]:
    """The substitution for one case of the remainders. Each symbol stands for its own quotient."""
    for name, divisor in modulus.items():
        number, remainder = divmod(number, divisor)
        yield name, dims.add(dims.multiply(divisor, dims.symbol(name)), remainder)


def _settles(tie: Size, goal: Size) -> bool:
    return has_no_root(tie) or in_lowest_terms(tie) == in_lowest_terms(goal)
