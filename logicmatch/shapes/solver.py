"""States products as facts, drives the rounds of shapes.lp, and reads back what it derives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property, lru_cache
from math import gcd, lcm
from typing import NamedTuple

import clingo

from logicmatch.base.clingo_control import grounded
from logicmatch.base.graphs import connected_components
from logicmatch.facts.library import encoding
from logicmatch.shapes.products import (
    ZERO,
    Atom,
    Equation,
    Product,
    coprime_basis,
    is_surely_prime,
    parts,
    product_of,
    summands,
)

GREATEST_POWER = 32767  # as in the encoding
ROUNDS = 2_000
NUMBER_BITS = 8_192  # Python declines to print much longer ones
_GREATEST_VALUE_DEGREE = 256
_SMALL_PROGRAM = 10_000  # letters of facts


class Premises(NamedTuple):
    """The premises of a run: the ties, and the atoms that are known not to be 0 or not to be 1."""

    ties: Sequence[Equation]
    nonzero: Set[Atom]
    not_one: Set[Atom]


class Case(NamedTuple):
    """The goals, by index, to decide where `supposed` is nonzero."""

    supposed: Product
    goals: Sequence[int]


class Derivation(NamedTuple):
    """A derivation: how often to apply each tie, left to right if positive, to the `root`th power of a product."""

    times: dict[int, int]
    root: int


class ShapeGrounding:
    """One grounding of the encoding. With `marked`, it also counts the ties behind each conclusion."""

    def __init__(
        self, given: Premises, goals: Sequence[Equation], cases: Sequence[Case] = (), marked: bool = False
    ) -> None:
        self._given, self._goals = given, goals
        self._products: dict[Product, int] = {}
        # Symbol 0 is the size 0; numbers follow the symbols, and markers the numbers.
        self._atoms: dict[Atom, int] = {}
        self._numbers: dict[int, int] = {}
        self._left_out = False
        facts = self._facts(cases or [Case(Product(1), range(len(goals)))], marked)
        text = "".join(facts)
        self._control, turn, self._scale = (_remembered if len(text) < _SMALL_PROGRAM else _concluded)(text)
        self.bounded = self._has("bounded") or self._has("busy", turn) or self._left_out
        self.undecided = self._has("undecided")

    def impossible(self, case: int = 0) -> bool:
        return self._has("impossible", case)

    def goals(self, verdict: str) -> set[int]:
        """The goals that have a verdict: `proved`, `different` or `hopeless`."""
        return {goal for (goal,) in self._read(verdict, 1)}

    @cached_property
    def nonzero(self) -> set[Atom]:
        atoms = list(self._atoms)
        return {atoms[symbol - 1] for _, symbol in self._read("nonzero", 2) if symbol}

    @cached_property
    def values(self) -> dict[Atom, Product]:
        """The definitions that are plain products, with no quotient or root."""
        atoms, definitions = list(self._atoms), self._definitions
        values = {atoms[symbol - 1]: self._product(definitions[symbol]) for symbol in sorted(definitions)}
        return {atom: value for atom, value in values.items() if value is not None}

    def form(self, atom: Atom) -> frozenset[tuple[int, int]]:
        """The normal form of an atom, good only for comparing with another."""
        symbol = self._atoms[atom]
        return frozenset(self._definitions.get(symbol, {symbol: self._scale}).items())

    def units(self) -> list[Product]:
        """Products of several symbols that are 1."""
        rows: dict[int, dict[int, int]] = {}
        for leader, symbol, power in sorted(self._read("unit", 3)):
            rows.setdefault(leader, {})[symbol] = power * self._scale
        products = [self._product(row) for row in rows.values() if len(row) > 1]
        return [product for product in products if product is not None]

    def ratios(self) -> dict[int, int]:
        """Maps each goal whose left side is a whole multiple of its right side to that multiple."""
        powers: dict[int, dict[int, int]] = {goal: {} for _, goal, _, _ in self._read("proportional", 4)}
        for _, goal, factor, power in self._read("ratio", 4):
            powers[goal][factor] = power
        products = {goal: self._product(ratio) for goal, ratio in powers.items()}
        return {goal: product.factor for goal, product in products.items() if product is not None}

    def ties_behind(self, goal: int) -> Derivation | None:
        """The recipe of ties that turns the goal's left side into its right."""
        if not self._has("alike", 0, goal):
            return None
        powers = {marker: power for _, at, marker, power in sorted(self._read("ratio", 4)) if at == goal}
        common = gcd(self._scale, *powers.values())
        times = {marker - self._first_marker: -power // common for marker, power in powers.items()}
        return Derivation(times, self._scale // common)

    def ties_behind_clash(self) -> Derivation | None:
        """The recipe of ties that turns a product into another multiple of itself."""
        powers = sorted(self._read("clash_power", 4))
        times = {
            marker - self._first_marker: power
            for _, tie, marker, power in powers
            if tie == powers[0][1] and marker >= self._first_marker
        }
        return Derivation(times, 1) if times else None

    def _facts(self, cases: Sequence[Case], marked: bool) -> Iterator[str]:
        ties, goals, number = self._given.ties, self._goals, self._number
        self._rank_atoms()
        groups = connected_components([part for atom in tie.atoms for part in parts(atom)] for tie in ties)
        for index, tie in enumerate(ties):
            home = groups[tie.atoms[0]] if tie.atoms else -1
            if self._fits(tie):
                yield f"tie({index},{number(tie.left)},{number(tie.right)},{home})."
        for index, goal in enumerate(goals):
            if self._fits(goal):
                yield f"goal({index},{number(goal.left)},{number(goal.right)})."
        for index, case in enumerate(cases):
            yield f"case({index})."
            yield from (f"asks({index},{goal})." for goal in case.goals)
            if case.supposed == ZERO:
                yield f"supposes({index},0)."
            elif case.supposed.atoms:
                yield from (f"supposes({index},{self._symbol(atom)})." for atom in case.supposed.atoms)
                atoms = [*case.supposed.atoms, *(atom for goal in case.goals for atom in goals[goal].atoms)]
                concerned = {groups[part] for atom in atoms for part in parts(atom) if part in groups}
                yield from (f"concerns({index},{home})." for home in sorted(concerned))
            else:
                yield f"concerns({index},-1..{len(groups)})."
        for atom in list(self._atoms):
            yield from (f"summand({self._atoms[atom]},{number(term)})." for term in summands(atom))
        yield from self._product_facts()
        if marked:
            yield from (f"marker({index},{self._first_marker + index})." for index in range(len(ties)))

    def _product_facts(self) -> Iterator[str]:
        yield f"symbol(0..{len(self._atoms)})."
        for atom, symbol in self._atoms.items():
            if atom in self._given.nonzero:
                yield f"given_nonzero({symbol})."
            if atom in self._given.not_one:
                yield f"given_not_one({symbol})."
        basis = coprime_basis({product.factor for product in self._products} - {0})
        members = sorted({member for powers in basis.values() for member in powers})
        for factor, member in enumerate(members, len(self._atoms) + 1):
            self._numbers[member] = factor
            yield f"number({factor})." + (f"prime({factor})." if is_surely_prime(member) else "")
        self._first_marker = len(self._atoms) + len(members) + 1
        for product, index in self._products.items():
            powers = Counter(self._atoms[atom] for atom in product.atoms) if product.factor else {0: 1}
            yield f"length({index},{len(powers)})."
            yield from (f"slot({index},{slot},{symbol})." for slot, symbol in enumerate(powers, 1))
            powers = {**powers, **{self._numbers[m]: p for m, p in basis.get(product.factor, {}).items()}}
            yield from (f"factor({index},{factor},{power})." for factor, power in powers.items())

    def _rank_atoms(self) -> None:
        """Numbers the atoms.

        Rows are solved for their highest symbol, so one that stands alone on its side ranks late.
        """
        for tie in self._given.ties:
            for atom in tie.atoms:
                if not isinstance(atom, str):
                    self._atoms.setdefault(atom, len(self._atoms) + 1)
        for tie in self._given.ties:
            for side in sorted(tie, key=lambda side: (-len(side.atoms), -side.factor)):
                for atom in side.atoms:
                    self._symbol(atom)

    def _fits(self, equation: Equation) -> bool:
        """Whether an equation has few enough factors that sums of its powers cannot wrap."""
        fits = all(len(side.atoms) + side.factor.bit_length() <= GREATEST_POWER for side in equation)
        self._left_out |= not fits
        return fits

    def _symbol(self, atom: Atom) -> int:
        return self._atoms.setdefault(atom, len(self._atoms) + 1)

    def _number(self, product: Product) -> int:
        if product not in self._products:
            self._products[product] = len(self._products)
            for atom in product.atoms:
                self._symbol(atom)
        return self._products[product]

    def _product(self, powers: dict[int, int]) -> Product | None:
        if 0 in powers:
            return ZERO
        if any(power < 0 or power % self._scale for power in powers.values()):
            return None
        number, atoms = 1, []
        for factor, power in powers.items():
            meaning, power = self._meanings[factor - 1], power // self._scale
            if not isinstance(meaning, int):
                atoms += [meaning] * power
            elif number.bit_length() + (meaning.bit_length() - 1) * power <= NUMBER_BITS:
                number *= meaning**power
            else:
                return None
        return product_of(number, atoms) if len(atoms) <= _GREATEST_VALUE_DEGREE else None

    @cached_property
    def _definitions(self) -> dict[int, dict[int, int]]:
        definitions: dict[int, dict[int, int]] = {symbol: {} for _, symbol in self._read("defined", 2)}
        for _, symbol, factor, power in self._read("definition", 4):
            definitions[symbol][factor] = power
        return definitions

    @cached_property
    def _meanings(self) -> list[Atom | int]:
        return [*self._atoms, *self._numbers]

    def _has(self, name: str, *arguments: int) -> bool:
        return _has(self._control, name, *arguments)

    def _read(self, name: str, arity: int) -> Iterator[tuple[int, ...]]:
        return _read(self._control, name, arity)


def _concluded(facts: str) -> tuple[clingo.Control, int, int]:
    """Grounds the encoding's rounds on these facts. Also gives the last round, and the scale of the powers."""
    control = grounded(facts + encoding("shapes.lp"))
    for turn in range(ROUNDS):
        for part in ("tidy", "eliminate"):
            control.ground([(part, [clingo.Number(turn)])])
        if not _has(control, "busy", turn):
            break
    scale = lcm(*(power for when, power in _read(control, "leading_power", 2) if when == turn))
    scale = scale if scale <= GREATEST_POWER else 1
    control.ground([("conclude", [clingo.Number(turn), clingo.Number(scale)])])
    return control, turn, scale


# The facts number their symbols, so a dump's like functions state the same ones.
_remembered = lru_cache(maxsize=32)(_concluded)


def _has(control: clingo.Control, name: str, *arguments: int) -> bool:
    atom = control.symbolic_atoms[clingo.Function(name, [*map(clingo.Number, arguments)])]
    return atom is not None and atom.is_fact


def _read(control: clingo.Control, name: str, arity: int) -> Iterator[tuple[int, ...]]:
    for atom in control.symbolic_atoms.by_signature(name, arity):
        # One call for the text is several times quicker than one for each argument.
        yield tuple(map(int, str(atom.symbol)[len(name) + 1 : -1].split(",")))
