"""Words a proof. The encoding says which ties to take and how often; this puts them in a readable order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm

from logicmatch.ir.dims import Size
from logicmatch.shapes import opaque
from logicmatch.shapes.products import ONE, ZERO, Atom, Equation, Product, balance, product_of, summands
from logicmatch.shapes.proof import Proof, ProofBuilder, ProofStep
from logicmatch.shapes.solver import NUMBER_BITS, Case, Derivation, ShapeGrounding
from logicmatch.shapes.theory import Theory, is_compound, origin

_LONGEST_PRODUCT = 1_000

_Causes = dict[Atom | int, tuple[Product, int | None] | ProofStep]
"""Why each atom, or 0, is nonzero: by a step, or from a nonzero product, and perhaps a fact's index."""


class _TooLongError(Exception):
    """A proof would be too long to write out."""


def write_proof(theory: Theory, left: Size, right: Size, negative: Mapping[str, Size]) -> Proof:
    """Proves `left == right` in numbered steps. `negative` holds the symbols that are -1."""
    goal = f"{left} == {right}"
    plain = opaque.substitute(left, negative), opaque.substitute(right, negative)
    equation, rounds = balance(*plain), []
    if not theory.proved([equation]):
        rounds = theory.rewritten(*plain) if any(map(is_compound, equation.atoms)) else []
        if not rounds or not theory.proved([equation := balance(*rounds[-1][:2])]):
            return Proof(goal, False, bounded=theory.bounded)
    writer, count = _ProofWriter(theory, negative), len(theory.facts)
    forms = [plain, *(form[:2] for form in rounds)]
    try:
        last = writer.restate(writer.equation(equation, count), *forms.pop())
        for _, _, definitions in reversed(rounds):
            used = [writer.equation(definition, count) for definition in definitions]
            last = writer.add(
                "{} == {}".format(*forms.pop()), "substitute", *used, *writer.unless_plain(last)
            )
        if minus_ones := writer.minus_ones(left, right):
            last = writer.add(goal, "substitute", *minus_ones, last)
    except _TooLongError:
        return Proof(goal, True, bounded=True)
    return Proof(goal, True, writer.leading_to(last))


class _ProofWriter(ProofBuilder):
    """Writes the steps of a proof. Its methods return the number of the step that concludes what they were asked."""

    def __init__(self, theory: Theory, negative: Mapping[str, Size]) -> None:
        super().__init__()
        self._theory, self._negative = theory, negative
        self._proved: dict[Equation, int] = {}

    def minus_ones(self, *sizes: Size) -> list[int]:
        names = [name for size in sizes for name in opaque.mentioned(size) if name in self._negative]
        return [self.add(f"{name} == -1", "given", origin="known to be -1") for name in names]

    def equation(self, goal: Equation, count: int) -> int:
        """Prove `goal` from the first `count` facts."""
        if goal not in self._proved:
            self._proved[goal] = self._equation(goal, count)
        return self._proved[goal]

    def _equation(self, goal: Equation, count: int) -> int:
        if goal.left == goal.right:
            return self.add(goal, "identity")
        given = self._theory.given(count)
        for index, tie in enumerate(given.ties):
            if tie in (goal, goal[::-1]):
                return self.restate(self._fact(index), *goal)
        for index, tie in enumerate(given.ties):
            atoms = Counter(tie.atoms)
            if ZERO in tie and all(side == ZERO or atoms <= Counter(side.atoms) for side in goal):
                return self.add(goal, "apply", self._fact(index))
        if (direct := self._case(goal, count, ONE)) is not None:
            return direct
        ends = [self._case(goal, count, side) for side in goal if side != ZERO]
        if None in ends:
            raise _TooLongError
        return self.add(goal, "cases", *filter(None, ends))

    def _case(self, goal: Equation, count: int, supposed: Product) -> int | None:
        """Reach the goal, or something false, where `supposed` is nonzero."""
        given = self._theory.given(count)
        causes = self._causes(given.ties, supposed, goal)
        if supposed.atoms:
            self.add(f"{supposed} != 0", "suppose")
        if 0 in causes:
            return self._nonzero(0, causes)
        run = ShapeGrounding(given, [goal], [Case(supposed, [0])], marked=True)
        if clash := run.ties_behind_clash():
            return self._chain(None, clash, causes)
        recipe = run.ties_behind(0)
        return self._chain(goal, recipe, causes) if recipe and ZERO not in goal else None

    def _fact(self, index: int) -> int:
        fact = self._theory.facts[index]
        if fact.tie is None:
            premises = [self.equation(premise, index) for premise in fact.premises]
            return self.add(fact.equation, fact.rule, *premises)
        left, right = fact.tie.left, fact.tie.right
        number = self.add(f"{left} == {right}", "given", origin=origin(fact.tie))
        if minus_ones := self.minus_ones(left, right):
            return self.add(fact.equation, "substitute", *minus_ones, number)
        return self.restate(number, *fact.equation)

    def _chain(self, goal: Equation | None, recipe: Derivation, causes: _Causes) -> int | None:
        """Rewrite a multiple of a power of the goal's left side, then cancel and take the root.

        With no goal, the chain starts from 1 and ends in a false equation between numbers.
        """
        start = goal.left if goal else ONE
        moves, root = recipe
        ties = {index: self._theory.facts[index].equation for index in moves}
        if any(ZERO in tie for tie in ties.values()):
            return None
        sides = [(start, root), *((side, abs(moves[index])) for index in moves for side in ties[index])]
        if sum((side.factor - 1).bit_length() * count for side, count in sides) > NUMBER_BITS // 2:
            raise _TooLongError
        borrowed, scale, path = _order(start, root, moves, ties)
        if not causes.keys() >= set(borrowed):
            return None
        facts = [self._fact(index) for index, _, _ in path]
        first = product_of(scale * start.factor**root, [*start.atoms * root, *borrowed.elements()])
        last = 0
        for fact, (_, factor, atoms) in zip(facts, path, strict=True):
            claim = Equation(first, product_of(int(factor * scale), (atoms + borrowed).elements()))
            last = self.add(claim, "continue", last, fact) if last else self._applied(claim, fact)
        ratio = path[-1][1]
        end = Equation(Product(ratio.denominator), Product(ratio.numerator))
        if goal:
            end = Equation(*(product_of(side.factor**root, side.atoms * root) for side in goal))
        if str(end) != self._steps[last - 1].claim:
            last = self.add(end, "cancel", last, *(self._nonzero(atom, causes) for atom in borrowed))
        return self.add(goal, "root", last) if goal and root > 1 else last

    def _applied(self, claim: Equation, fact: int) -> int:
        return fact if self._steps[fact - 1].claim == str(claim) else self.add(claim, "apply", fact)

    def _causes(self, ties: Sequence[Equation], supposed: Product, goal: Equation) -> _Causes:
        atoms = [atom for equation in [*ties, goal] for atom in equation.atoms]
        edges: list[tuple[Product, Sequence[Atom | int], int | None]] = [
            (term, [atom], None) for atom in dict.fromkeys(atoms) for term in summands(atom)
        ]
        for index, tie in enumerate(ties):
            edges += [(side, other.atoms if other.factor else [0], index) for side, other in (tie, tie[::-1])]
        causes: _Causes = {
            atom: ProofStep(f"{atom} != 0", "given", origin="known to be nonzero")
            for atom in sorted(self._theory.nonzero, key=str)
        }
        self._spread(edges, causes)
        for atom in supposed.atoms:
            causes.setdefault(atom, ProofStep(f"{supposed} != 0", "suppose"))
        self._spread(edges, causes)
        return causes

    @staticmethod
    def _spread(edges: Sequence[tuple[Product, Sequence[Atom | int], int | None]], causes: _Causes) -> None:
        size = -1
        while size < len(causes):
            size = len(causes)
            for source, targets, index in edges:
                if source.factor and all(atom in causes for atom in source.atoms):
                    for target in targets:
                        causes.setdefault(target, (source, index))

    def _nonzero(self, wanted: Atom | int, causes: _Causes) -> int:
        """A step that claims that `wanted`, or a product that it is a factor of, is not 0."""
        needed = {wanted}
        for atom, cause in reversed(causes.items()):
            if atom in needed and not isinstance(cause, ProofStep):
                needed.update(cause[0].atoms)
        numbers: dict[Atom | int, int] = {}
        for atom, cause in causes.items():
            if atom not in needed:
                continue
            if isinstance(cause, ProofStep):
                numbers[atom] = self.add(cause.claim, cause.rule, origin=cause.origin)
                continue
            source, index = cause
            used = [numbers[factor] for factor in source.atoms]
            if index is None:
                numbers[atom] = self.add(f"{atom} != 0", "positive", *used)
            else:
                numbers[atom] = self.add(f"{atom} != 0", "nonzero", self._fact(index), *used)
        return numbers[wanted]


def _order(
    start: Product, root: int, moves: Mapping[int, int], ties: Mapping[int, Equation]
) -> tuple[Counter[Atom], int, list[tuple[int, Fraction, Counter[Atom]]]]:
    """An order of the moves that borrows few factors.

    Returns the atoms and the number borrowed, and after each move the product without them.
    """
    factor, atoms = Fraction(start.factor**root), Counter(start.atoms * root)
    borrowed: Counter[Atom] = Counter()
    scale, path = 1, []
    pending = {
        index: (ties[index] if count > 0 else ties[index][::-1], abs(count)) for index, count in moves.items()
    }

    def lacking(index: int) -> int:
        (source, _), count = pending[index]
        return sum(max(0, n * count - atoms[a] - borrowed[a]) for a, n in Counter(source.atoms).items())

    while pending:
        index = min(pending, key=lacking)
        (source, target), count = pending.pop(index)
        if (len(source.atoms) + len(target.atoms)) * count > _LONGEST_PRODUCT:
            raise _TooLongError
        atoms.subtract(source.atoms * count)
        borrowed |= -atoms
        atoms.update(target.atoms * count)
        factor /= source.factor**count
        scale = lcm(scale, factor.denominator)
        factor *= target.factor**count
        path.append((index, factor, atoms.copy()))
    return borrowed, scale, path
