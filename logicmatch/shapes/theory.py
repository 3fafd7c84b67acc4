"""A set of ties with the lemmas that follow from them, and the runs that decide goals against it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from math import prod
from typing import NamedTuple

from logicmatch.base.graphs import connected_components
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.parts import Tie
from logicmatch.shapes import opaque
from logicmatch.shapes.products import (
    ONE,
    ZERO,
    Atom,
    Equation,
    Product,
    balance,
    factorise,
    parts,
    size_of,
    summands,
)
from logicmatch.shapes.solver import NUMBER_BITS, Case, Premises, ShapeGrounding

SUBSTITUTIONS = 8
SUBSTITUTED_TERMS = 256
_CASES_WORTH_SIFTING = 2


class TieOrLemma(NamedTuple):
    """A tie, or a lemma that `rule` draws from `premises`, which follow from the facts before it."""

    equation: Equation
    rule: str
    premises: tuple[Equation, ...] = ()
    tie: Tie | None = None


class Theory:
    """A set of ties, with the lemmas that follow from them.

    `goals` are those that will be asked first: stating them at once saves a run.
    """

    def __init__(
        self,
        facts: Sequence[TieOrLemma],
        nonzero: Set[Atom],
        not_one: Set[Atom],
        goals: Sequence[Equation] = (),
    ) -> None:
        self.facts = list(facts)
        self.nonzero, self._not_one = nonzero, not_one
        self.bounded = False
        self._roots = _roots([fact.equation for fact in facts])
        self._settled: tuple[ShapeGrounding, Sequence[Equation]] | None = None
        self.contradictory = (
            not self._has_plain_solution() and self.outright(self._unchained(goals)).impossible()
        )

    @property
    def run(self) -> ShapeGrounding:
        """The run of shapes.lp that derives what holds without any case split."""
        return self._settled[0] if self._settled else self.outright([])

    def given(self, count: int) -> Premises:
        """The first `count` facts as they stand, for a proof to cite."""
        return Premises([fact.equation for fact in self.facts[:count]], self.nonzero, self._not_one)

    def outright(self, goals: Sequence[Equation]) -> ShapeGrounding:
        """Decide `goals` with nothing supposed. The first call also gathers the lemmas."""
        if self._settled:
            run, asked = self._settled
            return run if goals == asked else ShapeGrounding(self._compact(), goals)
        stated = {frozenset(fact.equation) for fact in self.facts}
        for remaining in reversed(range(SUBSTITUTIONS)):
            run = ShapeGrounding(self._compact(), goals)
            self._settled = run, goals
            lemmas = [] if run.impossible() else list(self._lemmas())
            new = {key: lemma for lemma in lemmas if (key := frozenset(lemma.equation)) not in stated}
            if not new or not remaining:
                break
            stated.update(new)
            self.facts += new.values()
            self._roots = _roots([fact.equation for fact in self.facts])
        self.bounded |= run.bounded or bool(new)
        return run

    def proved(self, goals: Sequence[Equation]) -> set[Equation]:
        rest = self._unchained(goals)
        proved = set(goals).difference(rest)
        if rest:
            run = self.outright(rest)
            proved.update(rest[index] for index in run.goals("proved"))
            self.bounded |= run.bounded
            if run.undecided:
                proved |= self._proved_by_cases([goal for goal in rest if goal not in proved])
        return proved

    def rewritten(self, left: Size, right: Size) -> list[tuple[Size, Size, tuple[Equation, ...]]]:
        """The goal after each round of putting definitions in, with the definitions that the round took."""
        rounds: list[tuple[Size, Size, tuple[Equation, ...]]] = []
        while len(rounds) < SUBSTITUTIONS and left != right:
            values, premises = self._definitions([left, right])
            if not values:
                break
            left, right = opaque.substitute(left, values), opaque.substitute(right, values)
            rounds.append((left, right, premises))
            if len(dims.terms(left)) + len(dims.terms(right)) > SUBSTITUTED_TERMS:
                self.bounded = True
                break
        else:
            self.bounded |= left != right
        return rounds

    def equality_keys(self, names: Sequence[str]) -> dict[str, object]:
        """A key for each symbol, shared by any that are equal and perhaps by others."""
        keys: dict[str, object] = {name: name for name in names}
        if held := [name for name in names if name not in self.loose]:
            untied = [Equation(Product(1, (name,)), ONE) for name in held if name not in self._tied]
            run = self._mostly_nonzero(untied) if untied else self._nonzero_run
            keys |= {name: None if run.impossible() else run.form(name) for name in held}
        return keys

    def zeros(self, products: Sequence[Product]) -> set[Product]:
        """The products that are proved to be 0. One whose atoms can all be nonzero at once need not be tried."""
        if products and not (self._nonzero_run.impossible() or self._nonzero_run.bounded):
            free = {atom for atom in self._tied if self.run.values.get(atom) != ZERO}
            products = [product for product in products if not free.issuperset(product.atoms)]
        return {goal.left for goal in self.proved([Equation(product, ZERO) for product in products])}

    @cached_property
    def _nonzero_run(self) -> ShapeGrounding:
        return self._mostly_nonzero([])

    @cached_property
    def _tied(self) -> set[Atom]:
        """The atoms of the ties, and of the lemmas that the first run has gathered."""
        assert self._settled
        return {atom for tie in self._compact().ties for atom in tie.atoms}

    @cached_property
    def loose(self) -> set[str]:
        """The symbols that are tied only in products with another that may be 0.

        Where those are 0, such a symbol may be anything, so it is no constant and equals no other. Each -1 of a
        reshape gives one.
        """
        held: set[Atom] = set(self.run.nonzero)
        for product in self._roots:
            if len(may_be_zero := set(product.atoms) - self.run.nonzero) == 1:
                held |= may_be_zero
            for atom in filter(is_compound, product.atoms):
                held.update([atom, *opaque.mentioned(size_of(atom))])
        return {str(atom) for product in self._roots for atom in product.atoms if atom not in held}

    def _compact(self) -> Premises:
        """The ties restated, each product against its root: repeats and cycles go, and long chains need fewer
        rounds.
        """
        ties = [Equation(product, root) for product, root in self._roots.items() if product != root]
        return Premises(ties, self.nonzero, self._not_one)

    def _unchained(self, goals: Sequence[Equation]) -> list[Equation]:
        """Leaves out goals whose sides a chain of ties joins, or multiples of such: most true goals."""

        def chained(left: Product, right: Product) -> bool:
            return self._roots.get(left, left) == self._roots.get(right, right)

        return [goal for goal in goals if not chained(*goal) and not chained(*_without_shared(goal))]

    def _has_plain_solution(self) -> bool:
        """Whether the ties hold with every symbol 1, or every symbol 0."""
        atoms = {atom for product in self._roots for atom in product.atoms}
        if any(map(is_compound, atoms)):
            return False
        pairs = self._roots.items()
        return (
            self._not_one.isdisjoint(atoms) and all(product.factor == root.factor for product, root in pairs)
        ) or (
            self.nonzero.isdisjoint(atoms) and all(product.atoms or product == ZERO for product, _ in pairs)
        )

    def _mostly_nonzero(self, goals: Sequence[Equation]) -> ShapeGrounding:
        zero = {atom for atom, value in self.run.values.items() if value == ZERO}
        given = self._compact()
        atoms = dict.fromkeys(atom for equation in [*given.ties, *goals] for atom in equation.atoms)
        supposed = Product(1, tuple(atom for atom in atoms if atom not in zero))
        return ShapeGrounding(given, goals, [Case(supposed, range(len(goals)))])

    def _proved_by_cases(self, goals: Sequence[Equation]) -> set[Equation]:
        if len(self._cases(goals)) > _CASES_WORTH_SIFTING:
            # One case, with as much nonzero as may be, rules out most goals that do not hold.
            sieve = self._mostly_nonzero(goals)
            hopeless = set() if sieve.bounded else sieve.goals("hopeless")
            goals = [goal for index, goal in enumerate(goals) if index not in hopeless]
        if not goals:
            return set()
        run = ShapeGrounding(self._compact(), goals, self._cases(goals))
        self.bounded |= run.bounded
        return {goals[index] for index in run.goals("proved")}

    def _cases(self, goals: Sequence[Equation]) -> list[Case]:
        """A case for each side. Products that are tied are nonzero together, so they share one."""
        tied = {part for product in self._roots for atom in product.atoms for part in parts(atom)}

        def support(product: Product) -> Product:
            atoms = [atom for atom in dict.fromkeys(product.atoms) if atom in tied]
            return Product(min(product.factor, 1), tuple(atoms))

        sides = [(index, support(side)) for index, goal in enumerate(goals) for side in goal]
        classes = connected_components(
            [*(map(support, pair) for pair in self._roots.items()), *([s] for _, s in sides)]
        )
        cases: dict[int, tuple[Product, list[int]]] = {}
        for index, supposed in sides:
            cases.setdefault(classes[supposed], (supposed, []))[1].append(index)
        return [Case(*case) for case in cases.values()]

    def _lemmas(self) -> Iterator[TieOrLemma]:
        """The lemmas that the encoding cannot add for itself, as it does not look inside sums and divisions."""
        for unit in self.run.units():
            for atom in unit.atoms:
                yield TieOrLemma(Equation(Product(1, (atom,)), ONE), "unit", (Equation(unit, ONE),))
        for atom in dict.fromkeys(atom for fact in self.facts for atom in fact.equation.atoms):
            if is_compound(atom):
                for lemma in self._lemmas_about(atom):
                    if lemma.equation.left != lemma.equation.right:
                        yield lemma

    def _lemmas_about(self, atom: Atom) -> Iterator[TieOrLemma]:
        alone, size = Product(1, (atom,)), size_of(atom)
        value = self.run.values.get(atom)
        if value == ZERO:
            for term in summands(atom):
                yield TieOrLemma(Equation(term, ZERO), "summand", (Equation(alone, ZERO),))
        elif value is not None and self._is_modest(value) and opaque.is_natural(expanded := value.size):
            yield TieOrLemma(balance(size, expanded), "rearrange", (Equation(alone, value),))
        values, premises = self._definitions([size], but=atom)
        if values and opaque.is_natural(new := opaque.substitute(size, values)):
            yield TieOrLemma(Equation(alone, factorise(dims.terms(new))), "substitute", premises)

    def _definitions(
        self, sizes: Sequence[Size], but: Atom | None = None
    ) -> tuple[dict[str, Size], tuple[Equation, ...]]:
        """The values to put into `sizes`, and the equations that give them."""
        known = self.run.values
        products: dict[str, Product] = {}
        for names, factor in (term for size in sizes for term in dims.terms(size)):
            inside = opaque.mentioned(dims.from_terms({names: 1}))
            found = [(name, known[name]) for name in inside if name in known and name != but]
            atoms = (*names, *(atom for _, value in found for atom in value.atoms))
            if not self._is_modest(Product(factor * prod(value.factor or 1 for _, value in found), atoms)):
                return {}, ()
            products.update(found)
        # One that mentions what it defines, like n == n*k + k, could be put in for ever.
        values = {
            name: size for name, value in products.items() if name not in opaque.mentioned(size := value.size)
        }
        return values, tuple(Equation(Product(1, (name,)), products[name]) for name in values)

    def _is_modest(self, product: Product) -> bool:
        """Whether a product is small enough to multiply out. If not, the search has met a bound."""
        terms = prod(len(summands(atom)) or 1 for atom in product.atoms)
        bits = sum(term.factor.bit_length() for atom in product.atoms for term in summands(atom))
        modest = (
            max(terms, len(product.atoms)) <= SUBSTITUTED_TERMS
            and bits + product.factor.bit_length() <= NUMBER_BITS
        )
        self.bounded |= not modest
        return modest


def origin(tie: Tie) -> str:
    return tie.origin if tie.line is None else f"{tie.origin}, line {tie.line}"


def is_compound(atom: Atom) -> bool:
    return not isinstance(atom, str) or opaque.is_opaque(atom)


def stated_facts(ties: Sequence[Tie], negative: Mapping[str, Size]) -> list[TieOrLemma]:
    """The ties as equations, less those with a term that may be negative. `negative` holds the symbols that are -1."""
    sides = [[opaque.substitute(side, negative) if negative else side for side in tie[:2]] for tie in ties]
    equations = [balance(*pair) for pair in sides]
    signed = [opaque.signed(pair) for pair in sides]
    # A tie such as f(n) == 2*m shows that its one doubtful symbol is a size.
    vouched = {
        side.atoms[0]
        for equation, names in zip(equations, signed, strict=True)
        for side in equation
        if len(names) == 1 and side.atoms == (names[0],)
    }
    return [
        TieOrLemma(equation, "given", tie=tie)
        for tie, equation, names in zip(ties, equations, signed, strict=True)
        if equation.left != equation.right and vouched.issuperset(names)
    ]


def _roots(ties: Sequence[Equation]) -> dict[Product, Product]:
    """Maps each side of a tie to one that ties join it to: a number if possible, and a lone symbol only if need be."""
    classes = connected_components(ties)
    roots: dict[int, Product] = {}
    for product in sorted(classes, key=lambda p: (bool(p.atoms), len(p.atoms) == 1, p.factor == 1)):
        roots.setdefault(classes[product], product)
    return {product: roots[number] for product, number in classes.items()}


def _without_shared(goal: Equation) -> Equation:
    if set(goal.left.atoms).isdisjoint(goal.right.atoms):
        return goal
    left, right = Counter(goal.left.atoms), Counter(goal.right.atoms)
    return Equation(
        Product(goal.left.factor, tuple((left - right).elements())),
        Product(goal.right.factor, tuple((right - left).elements())),
    )
