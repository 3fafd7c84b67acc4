"""Equations between products, the form in which the encoding sees every tie and goal."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from logicmatch.ir import dims
from logicmatch.ir.dims import Monomial, Polynomial, Size

Atom = str | Polynomial
"""A symbol, or a sum that has positive terms and no common factor. Neither is ever negative."""


class Product(NamedTuple):
    """A whole number times some `atoms`, which are sorted, and repeated for powers."""

    factor: int
    atoms: tuple[Atom, ...] = ()

    def __str__(self) -> str:
        if self.factor == 1 and len(self.atoms) == 1:
            return str(self.atoms[0])
        shown = [atom if isinstance(atom, str) else f"({atom})" for atom in self.atoms]
        return "*".join(shown if self.factor == 1 and shown else [str(self.factor), *shown])

    @property
    def size(self) -> Size:
        return dims.product([self.factor, *map(size_of, self.atoms)])


class Equation(NamedTuple):
    """An equation between two products."""

    left: Product
    right: Product

    def __str__(self) -> str:
        return f"{self.left} == {self.right}"

    @property
    def atoms(self) -> tuple[Atom, ...]:
        return self.left.atoms + self.right.atoms


ZERO, ONE = Product(0), Product(1)


def size_of(atom: Atom) -> Size:
    return dims.symbol(atom) if isinstance(atom, str) else atom


def product_of(factor: int, atoms: Iterable[Atom]) -> Product:
    return Product(factor, tuple(sorted(atoms, key=lambda atom: (isinstance(atom, Polynomial), atom))))


def summands(atom: Atom) -> list[Product]:
    return [] if isinstance(atom, str) else [Product(factor, names) for names, factor in atom.terms]


def parts(atom: Atom) -> list[Atom]:
    """The atom, and the symbols that it adds up."""
    return [atom, *(name for term in summands(atom) for name in term.atoms)]


def balance(left: Size, right: Size) -> Equation:
    """The equation `left == right` with no subtraction and coprime factors: `2*n - 2 == 4*m` is `n == 2*m + 1`."""
    left_terms, right_terms = dims.terms(left), dims.terms(right)
    if len(left_terms) == len(right_terms) == 1 and left_terms[0][1] > 0 and right_terms[0][1] > 0:
        ((left_names, left_factor),), ((right_names, right_factor),) = left_terms, right_terms
        if left_names != right_names:
            common = gcd(left_factor, right_factor)
            return Equation(
                Product(left_factor // common, left_names), Product(right_factor // common, right_names)
            )
    difference = dims.terms(dims.subtract(left, right))
    common = gcd(*(factor for _, factor in difference))
    return Equation(
        factorise([(names, factor // common) for names, factor in difference if factor > 0]),
        factorise([(names, -factor // common) for names, factor in difference if factor < 0]),
    )


def factorise(terms: Iterable[tuple[Monomial, int]]) -> Product:
    """A sum of positive terms, with what they have in common taken out."""
    rests = [(list(names), factor) for names, factor in terms]
    if len(rests) < 2:
        return Product(rests[0][1], tuple(rests[0][0])) if rests else ZERO
    shared: list[Atom] = []
    for name in tuple(rests[0][0]):
        if all(name in names for names, _ in rests):
            shared.append(name)
            for names, _ in rests:
                names.remove(name)
    common = gcd(*(factor for _, factor in rests))
    rest = dims.from_terms({tuple(names): factor // common for names, factor in rests})
    assert isinstance(rest, Polynomial)
    return Product(common, (*shared, rest))


_TRIAL_DIVISORS = range(2, 1000)


def coprime_basis(numbers: Iterable[int]) -> dict[int, dict[int, int]]:
    """Each number as powers of pairwise coprime ones. Large primes stay together, as factoring is slow."""
    split = {number: _small_primes(number) for number in numbers}
    basis: list[int] = []
    pending = sorted({rest for _, rest in split.values()} - {1})
    while pending:
        number = pending.pop()
        other = next((other for other in basis if gcd(other, number) > 1), None)
        if other is None:
            basis.append(number)
        else:
            basis.remove(other)
            common = gcd(other, number)
            pending += [part for part in (common, other // common, number // common) if part > 1]
    return {number: dict(small) | _powers(rest, basis)[0] for number, (small, rest) in split.items()}


def is_surely_prime(member: int) -> bool:
    """Whether a member of a coprime basis is known to be prime."""
    return member < _TRIAL_DIVISORS.stop**2


@lru_cache(maxsize=4096)
def _small_primes(number: int) -> tuple[dict[int, int], int]:
    return _powers(number, _TRIAL_DIVISORS)


def _powers(number: int, divisors: Iterable[int]) -> tuple[dict[int, int], int]:
    powers: dict[int, int] = {}
    for divisor in divisors:
        if number == 1:
            break
        while number % divisor == 0:
            number //= divisor
            powers[divisor] = powers.get(divisor, 0) + 1
    return powers, number
