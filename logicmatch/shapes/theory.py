"""A set of ties with the lemmas that follow from them, and the runs that decide goals against it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from logicmatch import dims
from logicmatch.dims import Size
from logicmatch.graph import Tie
from logicmatch.shapes import opaque
from logicmatch.shapes.products import (
    ONE,
    ZERO,
    Atom,
    Equation,
    Product,
    balance,
    factorise,
    group,
    size_of,
    summands,
)
from logicmatch.shapes.solver import Case, Given, Run

SUBSTITUTIONS = 8


class Fact(NamedTuple):
    """A tie, or a lemma that `rule` draws from `premises`, which follow from the facts before it."""

    equation: Equation
    rule: str
    premises: tuple[Equation, ...] = ()
    tie: Tie | None = None


class Theory:
    """`goals` are those that will be asked first: stating them at once saves a run."""

    def __init__(
        self, facts: Sequence[Fact], nonzero: Set[Atom], not_one: Set[Atom], goals: Sequence[Equation] = ()
    ) -> None:
        self.facts = list(facts)
        self.nonzero, self._not_one = nonzero, not_one
        self._first_goals = goals
        stated = {frozenset(fact.equation) for fact in facts}
        for remaining in reversed(range(SUBSTITUTIONS)):
            self.run = Run(self.given(), goals)
            self.contradictory = self.run.impossible()
            lemmas = [] if self.contradictory else list(self._lemmas())
            new = {key: lemma for lemma in lemmas if (key := frozenset(lemma.equation)) not in stated}
            if not new or not remaining:
                break
            stated.update(new)
            self.facts += new.values()
        self.bounded = self.run.bounded or bool(new)

    def given(self, count: int | None = None) -> Given:
        """The first `count` facts, or all."""
        return Given([fact.equation for fact in self.facts[:count]], self.nonzero, self._not_one)

    def outright(self, goals: Sequence[Equation]) -> Run:
        return self.run if goals == self._first_goals else Run(self.given(), goals)

    def proved(self, goals: Sequence[Equation]) -> set[Equation]:
        if not goals:
            return set()
        run = self.outright(goals)
        proved = {goals[index] for index in run.goals("proved")}
        self.bounded |= run.bounded
        if run.undecided and (rest := [goal for goal in goals if goal not in proved]):
            proved |= self._proved_by_cases(self._hopeful(rest))
        return proved

    def rewritten(self, left: Size, right: Size) -> list[tuple[Size, Size, tuple[Equation, ...]]]:
        """The goal after each round of putting definitions in, with the definitions that the round took."""
        rounds: list[tuple[Size, Size, tuple[Equation, ...]]] = []
        while len(rounds) < SUBSTITUTIONS and left != right:
            values, premises = self._definitions([*opaque.mentioned(left), *opaque.mentioned(right)])
            if not values:
                break
            left, right = opaque.substitute(left, values), opaque.substitute(right, values)
            rounds.append((left, right, premises))
        return rounds

    def likeness(self, names: Sequence[str]) -> dict[str, object]:
        """A key for each symbol, shared by any that are equal and perhaps by others."""
        run = self._mostly_nonzero([Equation(Product(1, (name,)), ONE) for name in names])
        return dict.fromkeys(names) if run.impossible() else {name: run.form(name) for name in names}

    def _mostly_nonzero(self, goals: Sequence[Equation]) -> Run:
        atoms = dict.fromkeys(atom for equation in [*self.given().ties, *goals] for atom in equation.atoms)
        supposed = Product(1, tuple(atom for atom in atoms if self.run.values.get(atom) != ZERO))
        return Run(self.given(), goals, [Case(supposed, range(len(goals)))])

    def _hopeful(self, goals: Sequence[Equation]) -> list[Equation]:
        """One case, with as much nonzero as may be, rules out most goals that do not hold."""
        run = self._mostly_nonzero(goals)
        hopeless = set() if run.bounded else run.goals("hopeless")
        return [goal for index, goal in enumerate(goals) if index not in hopeless]

    def _proved_by_cases(self, goals: Sequence[Equation]) -> set[Equation]:
        if not goals:
            return set()
        # The sides of a tie are nonzero together, so they can share a case.
        classes = group(
            [
                *(map(_support, tie) for tie in self.given().ties),
                *([_support(side)] for goal in goals for side in goal),
            ]
        )
        cases: dict[int, tuple[Product, list[int]]] = {}
        for index, goal in enumerate(goals):
            for support in map(_support, goal):
                cases.setdefault(classes[support], (support, []))[1].append(index)
        run = Run(self.given(), goals, [Case(*case) for case in cases.values()])
        self.bounded |= run.bounded
        return {goals[index] for index in run.goals("proved")}

    def _lemmas(self) -> Iterator[Fact]:
        """What the encoding cannot add for itself, as it does not look inside sums and divisions."""
        for unit in self.run.units():
            for atom in unit.atoms:
                yield Fact(Equation(Product(1, (atom,)), ONE), "unit", (Equation(unit, ONE),))
        for atom in dict.fromkeys(atom for fact in self.facts for atom in fact.equation.atoms):
            if is_compound(atom):
                for lemma in self._lemmas_about(atom):
                    if lemma.equation.left != lemma.equation.right:
                        yield lemma

    def _lemmas_about(self, atom: Atom) -> Iterator[Fact]:
        alone, size = Product(1, (atom,)), size_of(atom)
        value = self.run.values.get(atom)
        if value == ZERO:
            for term in summands(atom):
                yield Fact(Equation(term, ZERO), "summand", (Equation(alone, ZERO),))
        elif value is not None and is_natural(expanded := value.size):
            yield Fact(balance(size, expanded), "rearrange", (Equation(alone, value),))
        values, premises = self._definitions([name for name in opaque.mentioned(size) if name != atom])
        if values and is_natural(new := opaque.substitute(size, values)):
            yield Fact(Equation(alone, factorise(dims.terms(new))), "substitute", premises)

    def _definitions(self, names: Sequence[str]) -> tuple[dict[str, Size], tuple[Equation, ...]]:
        products = {name: self.run.values[name] for name in names if name in self.run.values}
        sizes = {name: product.size for name, product in products.items()}
        # One that mentions what it defines, like n == n*k + k, could be put in for ever.
        values = {name: size for name, size in sizes.items() if name not in opaque.mentioned(size)}
        return values, tuple(Equation(Product(1, (name,)), products[name]) for name in values)


def origin(tie: Tie) -> str:
    return tie.origin if tie.line is None else f"{tie.origin}, line {tie.line}"


def is_compound(atom: Atom) -> bool:
    return not isinstance(atom, str) or opaque.is_opaque(atom)


def is_natural(size: Size) -> bool:
    """Whether its form shows that it is not negative."""
    return all(
        factor > 0 and not any(map(opaque.may_be_negative, names)) for names, factor in dims.terms(size)
    )


def _support(product: Product) -> Product:
    return Product(min(product.factor, 1), tuple(dict.fromkeys(product.atoms)))
