"""Solves ties for symbols, and rewrites sizes step by step with those and with the identities of division."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import count
from math import prod
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.parts import Known, Tie
from logicmatch.shapes import opaque, quotients
from logicmatch.shapes.proof import ProofBuilder
from logicmatch.shapes.remainders import has_no_root, in_lowest_terms
from logicmatch.shapes.solver import NUMBER_BITS
from logicmatch.shapes.theory import SUBSTITUTED_TERMS, SUBSTITUTIONS, origin

REWRITES = 64


class ProvedEquation(NamedTuple):
    """An equation, and the step that claims it."""

    left: Size
    right: Size
    step: int

    @property
    def gap(self) -> Size:
        return dims.subtract(self.left, self.right)


class Round(NamedTuple):
    """An equation's sides once the claims of the steps `by` are put in."""

    left: Size
    right: Size
    by: tuple[int, ...] = ()


class SymbolDefinitions:
    """The symbols that ties define, with the steps that show it.

    `unsolved` holds the ties that define no symbol. `quotient_names` are new, and none is in `reserved`.
    """

    def __init__(self, ties: Sequence[Tie], known: Mapping[str, Known], reserved: Set[str]) -> None:
        self.steps = ProofBuilder()
        self.bounded = False
        self.quotient_names: set[str] = set()
        self._known = known
        self._taken = {name for tie in ties for side in tie[:2] for name in opaque.mentioned(side)} | reserved
        self._values: dict[str, ProvedEquation] = {}
        self._in_values: set[str] = set()
        self._nonzero: dict[Size, int] = {}
        self.unsolved = [self.show(tie.left, tie.right, "given", origin=origin(tie)) for tie in ties]
        for _ in range(SUBSTITUTIONS):
            before = len(self._values), len(self._nonzero)
            for tie in self.unsolved:
                self._spread_nonzero(tie)
            self.unsolved = [rest for tie in self.unsolved for rest in self._solve(tie)]
            if before == (len(self._values), len(self._nonzero)):
                break
        self.contradictory = any(has_no_root(tie.gap) for tie in self.unsolved)

    def show(
        self, left: Size, right: Size, rule: str, *uses: int, origin: str | None = None
    ) -> ProvedEquation:
        return ProvedEquation(left, right, self.steps.add(f"{left} == {right}", rule, *uses, origin=origin))

    def rewritten(
        self, left: Size, right: Size, lemmas: Mapping[str, ProvedEquation] | None = None
    ) -> list[Round]:
        """The sides as given, and then after each round, until they are alike or nothing is left to put in."""
        rounds = [Round(left, right)]
        while left != right and (found := self._innermost([left, right], lemmas or {})):
            values = {name: value.right for name, value in found.items()}
            if len(rounds) > REWRITES or not _is_modest([left, right], values):
                self.bounded = True
                break
            left, right = opaque.substitute(left, values), opaque.substitute(right, values)
            rounds.append(Round(left, right, tuple(value.step for value in found.values())))
        return rounds

    def why_nonzero(self, size: Size) -> list[int] | None:
        """The steps that show that a size is not 0, which for a number are none."""
        if isinstance(size, int):
            return [] if size else None
        if size in self._nonzero:
            return [self._nonzero[size]]
        for names, _ in size.terms if len(size.terms) == 1 or opaque.is_natural(size) else ():
            steps = [step for name in names if (step := self._nonzero_symbol(name))]
            if len(steps) == len(names):
                return steps if len(size.terms) == 1 else [self.steps.add(f"{size} != 0", "positive", *steps)]
        return None

    def _nonzero_symbol(self, name: str) -> int | None:
        if name in self._known and self._known[name].not_zero:
            return self.steps.add(f"{name} != 0", "given", origin="known to be nonzero")
        return self._nonzero.get(dims.symbol(name))

    def _spread_nonzero(self, tie: ProvedEquation) -> None:
        for side, other in (tie[:2], tie[1::-1]):
            if not isinstance(other, int) and (steps := self.why_nonzero(side)) is not None:
                for factor in map(dims.symbol, other.terms[0][0]) if len(other.terms) == 1 else [other]:
                    if self.why_nonzero(factor) is None:
                        self._nonzero[factor] = self.steps.add(f"{factor} != 0", "nonzero", tie.step, *steps)

    def _innermost(
        self, sizes: Iterable[Size], lemmas: Mapping[str, ProvedEquation]
    ) -> dict[str, ProvedEquation]:
        """A value for each symbol that has one, unless there is first something to put into its arguments."""
        found: dict[str, ProvedEquation] = {}
        for name in (name for size in sizes for name in sorted(dims.symbols(size))):
            inner = self._innermost(call[1], lemmas) if (call := opaque.call(name)) else {}
            if inner:
                found |= inner
            elif name not in found and (value := lemmas.get(name) or self._value_of(name)):
                found[name] = value
        return found

    def _value_of(self, name: str) -> ProvedEquation | None:
        if name in self._known and self._known[name].negative_one:
            return self.show(dims.symbol(name), -1, "given", origin="known to be -1")
        for value, rule, divisors in quotients.identities(
            name, lambda size: self.why_nonzero(size) is not None
        ):
            uses = [step for divisor in divisors for step in self.why_nonzero(divisor) or ()]
            return self.show(dims.symbol(name), value, rule, *uses)
        return self._values.get(name)

    def _solve(self, tie: ProvedEquation) -> list[ProvedEquation]:
        """Makes a definition of the tie if it can, and gives the equations that are left."""
        for left, right, by in self.rewritten(tie.left, tie.right)[1:]:
            tie = self.show(left, right, "substitute", *by, tie.step)
        if tie.gap == 0:
            return []
        if self._innermost(tie[:2], {}):
            return [tie]  # it met a bound, and may still mention a symbol that is defined
        if self._define(tie):
            return []
        # `h == 2*(h // 2)` defines h once the quotient has a name of its own.
        lone, names = set(_lone_symbols(tie.gap)), sorted(dims.symbols(tie.gap))
        holders = [name for name in names if name not in lone and not lone.isdisjoint(_inside(name))]
        if not holders or not all(quotients.operands(q) and not opaque.may_be_negative(q) for q in holders):
            return [tie]
        namings = {name: self.show(dims.symbol(name), self._new_name(), "name") for name in holders}
        values = {name: naming.right for name, naming in namings.items()}
        left, right = (opaque.substitute(side, values) for side in tie[:2])
        named = self.show(left, right, "substitute", *(naming.step for naming in namings.values()), tie.step)
        return list(namings.values()) if self._define(named, lone) else [tie]

    def _define(self, tie: ProvedEquation, among: Set[str] | None = None) -> bool:
        gap, choices = in_lowest_terms(tie.gap), {}
        for name, factor in _lone_symbols(gap).items():
            value = dims.subtract(dims.symbol(name), dims.multiply(factor, gap))
            if name not in opaque.mentioned(value) and (among is None or name in among):
                choices[name] = value
        if not choices:
            return False
        # A value with no minus sign shows that it is a size, and an unused symbol keeps chains short.
        name = min(choices, key=lambda name: (not opaque.is_natural(choices[name]), name in self._in_values))
        sides = dims.symbol(name), choices[name]
        self._values[name] = ProvedEquation(*sides, self.steps.restate(tie.step, *sides))
        self._in_values.update(opaque.mentioned(choices[name]))
        self._spread_nonzero(self._values[name])
        return True

    def _new_name(self) -> Size:
        names = (f"q{number}" for number in count(len(self.quotient_names) + 1))
        name = next(name for name in names if name not in self._taken and name not in self._known)
        self._taken.add(name)
        self.quotient_names.add(name)
        return dims.symbol(name)


def _lone_symbols(gap: Size) -> dict[str, int]:
    """The plain symbols that are terms by themselves in lowest terms, each with its sign."""
    terms = dims.terms(in_lowest_terms(gap))
    return {
        names[0]: factor
        for names, factor in terms
        if len(names) == abs(factor) == 1 and not opaque.is_opaque(names[0])
    }


def _inside(name: str) -> list[str]:
    return opaque.mentioned(dims.symbol(name))


def _is_modest(sizes: Sequence[Size], values: Mapping[str, Size]) -> bool:
    """Whether putting `values` in keeps every sum, number and name within bounds."""
    terms = bits = 0
    for names, factor in (term for size in sizes for term in dims.terms(size)):
        parts = [dims.terms(values[name]) for name in names if name in values]
        terms += prod(map(len, parts))
        bits = max(bits, sum(abs(f).bit_length() for part in [[((), factor)], *parts] for _, f in part))
        inner = [call[1] for name in names if name not in values and (call := opaque.call(name))]
        if len(names) > limits.DIM_DEGREE or not all(_is_modest(arguments, values) for arguments in inner):
            return False
    return terms <= SUBSTITUTED_TERMS and bits <= NUMBER_BITS // 2
