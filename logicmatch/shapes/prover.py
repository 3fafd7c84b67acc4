"""Answers questions about sizes from the ties of one scope. Nothing false is ever proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property
from math import gcd
from typing import TYPE_CHECKING, TypeVar

from logicmatch.base.errors import LogicmatchError
from logicmatch.base.graphs import connected_components
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.parts import ShapeScope, Tie
from logicmatch.shapes import opaque
from logicmatch.shapes.products import ONE, Atom, Equation, Product, balance
from logicmatch.shapes.quotients import has_division
from logicmatch.shapes.remainders import has_no_root
from logicmatch.shapes.theory import Theory, is_compound, origin, stated_facts

if TYPE_CHECKING:
    from logicmatch.shapes.division import DivisionProver
    from logicmatch.shapes.proof import Proof

Goal = tuple[Size, Size]
_Item = TypeVar("_Item")


class ContradictionError(LogicmatchError):
    """Ties that cannot all hold. `ties` has none to spare; `flags` words what else the clash needs."""

    def __init__(self, ties: Sequence[Tie] = (), flags: Sequence[str] = (), file: str | None = None) -> None:
        lines = [*(f"{tie.left} == {tie.right}  ({origin(tie)})" for tie in ties), *flags]
        super().__init__(
            "\n    ".join(["contradiction: no whole sizes from 0 up satisfy", *lines]),
            file=file,
            advice="Drop or correct one of these.",
        )
        self.ties, self.flags = tuple(ties), tuple(flags)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.ties, self.flags, self.file)


class Prover:
    """Answers questions about the sizes of one scope.

    It reads `scope` once: make a new one after changing that. A question raises `ContradictionError` if the ties
    connected to it cannot all hold.
    """

    def __init__(self, scope: ShapeScope, file: str | None = None) -> None:
        self._ties, self._known, self._file = list(scope.ties), dict(scope.known), file
        self._nonzero: set[Atom] = {name for name, known in self._known.items() if known.not_zero}
        self._not_one: set[Atom] = {name for name, known in self._known.items() if known.not_one}
        self._negative: dict[str, Size] = {
            name: -1 for name, known in self._known.items() if known.negative_one
        }
        self._constants: dict[Size, int | None] = {}
        self._theories: dict[frozenset[int], Theory] = {}
        self._divisions: dict[frozenset[int], DivisionProver] = {}

    def equal(self, goals: Sequence[Goal]) -> list[bool]:
        verdicts: dict[Goal, bool] = {}
        pending: dict[Goal, Equation] = {}
        for goal in dict.fromkeys(goals):
            left, right = self._plain(goal)
            verdicts[goal] = left == right
            if left != right and self._groups_of(goal):
                pending[goal] = balance(left, right)
        if pending:
            equations = list(dict.fromkeys(pending.values()))
            theory = self._theory(self._groups_of(size for goal in pending for size in goal), equations)
            proved = theory.proved(equations)
            tried = set(equations)
            retried = {
                goal: balance(*self._forms(theory, goal)[-1])
                for goal, equation in pending.items()
                if equation not in proved and any(map(is_compound, equation.atoms))
            }
            proved |= theory.proved([new for new in dict.fromkeys(retried.values()) if new not in tried])
            for goal, equation in pending.items():
                verdicts[goal] = retried.get(goal, equation) in proved
        for goal, verdict in verdicts.items():
            if not verdict and (division := self._division(goal)):
                verdicts[goal] = division.holds(*goal)
        return [verdicts[goal] for goal in goals]

    def different(self, goals: Sequence[Goal]) -> list[bool]:
        """Whether the sides of each goal are proved different, which is more than not proved equal."""
        verdicts: dict[Goal, bool] = {}
        pending: dict[Goal, Equation] = {}
        for goal in dict.fromkeys(goals):
            left, right = self._plain(goal)
            verdicts[goal] = False
            if left != right and self._groups_of(goal):
                pending[goal] = balance(left, right)
            else:
                verdicts[goal] = self._never_zero(dims.subtract(left, right), self._nonzero)
        if pending:
            equations = list(dict.fromkeys(pending.values()))
            theory = self._theory(self._groups_of(size for goal in pending for size in goal), equations)
            apart = {equations[index] for index in theory.outright(equations).goals("different")}
            nonzero = self._nonzero | theory.run.nonzero
            for goal, equation in pending.items():
                forms = self._forms(theory, goal)
                verdicts[goal] = (equation in apart and not opaque.signed(forms[0])) or any(
                    self._never_zero(dims.subtract(*form), nonzero) for form in forms
                )
        for goal, verdict in verdicts.items():
            if not verdict and (division := self._division(goal)):
                verdicts[goal] = self._never_zero(division.simplified(dims.subtract(*goal)), self._nonzero)
        return [verdicts[goal] for goal in goals]

    def constants(self, sizes: Sequence[Size]) -> list[int | None]:
        """The number that each size is proved to be."""
        if new := [size for size in sizes if size not in self._constants]:
            self._constants.update(zip(new, self._find_constants(new), strict=True))
        return [self._constants[size] for size in sizes]

    def _find_constants(self, sizes: Sequence[Size]) -> list[int | None]:
        plain = dict(zip(sizes, self._plain(sizes), strict=True))
        pending = [
            size for size, form in plain.items() if not isinstance(form, int) and self._groups_of([size])
        ]
        if pending:
            theory = self._theory(self._groups_of(pending))
            loose = set(map(dims.symbol, theory.loose))
            pending = [size for size in pending if size not in loose]
            for size in pending:
                plain[size] = self._forms(theory, (size, 0))[-1][0]
            numbers = self._numbers(theory, [plain[size] for size in pending])
            plain.update({size: numbers.get(plain[size], plain[size]) for size in pending})
        for size, form in plain.items():
            if not isinstance(form, int) and (division := self._division([size])):
                plain[size] = division.simplified(size)
        return [form if isinstance(form := plain[size], int) else None for size in sizes]

    def prove(self, left: Size, right: Size) -> Proof:
        from logicmatch.shapes.wording import write_proof

        trivial = len(set(self._plain((left, right)))) == 1
        groups = frozenset() if trivial else self._groups_of((left, right))
        proof = write_proof(self._theory(groups), left, right, self._negative)
        if not proof.proved and (division := self._division((left, right))):
            other = division.prove(left, right)
            return other if other.proved or other.bounded else proof
        return proof

    def check(self) -> None:
        """Raise `ContradictionError` if any ties clash, connected to a question or not."""
        self._theory(frozenset(self._facts))

    def consistent(self, *sizes: Size) -> bool:
        """Whether no contradiction shows in the ties connected to `sizes`, or between plain numbers."""
        ties = self._ties_of(self._groups_of(sizes) | self._facts.keys() & {-1})
        return not self._clash(ties, self._nonzero, self._not_one)

    def classes(self, names: Iterable[str]) -> list[list[str]]:
        """Groups symbols that are proved equal.

        Each class is led by its root, and they come in the order of the roots.
        """
        names = sorted(set(names), key=name_order)
        sizes = [dims.symbol(name) for name in names]
        theory = self._theory(self._groups_of(sizes))
        likely = theory.equality_keys([name for name in names if name in self._groups])
        candidates: dict[object, list[str]] = {}
        for name, number in zip(names, self.constants(sizes), strict=True):
            candidates.setdefault(likely.get(name, name) if number is None else number, []).append(name)
        classes, pending = [], list(candidates.values())
        while pending:
            pairs = [(members[0], name) for members in pending for name in members]
            goals = [(dims.symbol(root), dims.symbol(name)) for root, name in pairs]
            joined = {name for (_, name), same in zip(pairs, self.equal(goals), strict=True) if same}
            classes += [[name for name in members if name in joined] for members in pending]
            pending = [rest for members in pending if (rest := [n for n in members if n not in joined])]
        return sorted(classes, key=lambda members: name_order(members[0]))

    def _plain(self, sizes: Sequence[Size]) -> Sequence[Size]:
        """The sizes with -1 put in for the symbols that are -1, so that the symbols left are sizes."""
        return [opaque.substitute(size, self._negative) for size in sizes] if self._negative else sizes

    @cached_property
    def _groups(self) -> dict[str, int]:
        return connected_components(
            [*opaque.mentioned(tie.left), *opaque.mentioned(tie.right)] for tie in self._distinct
        )

    @cached_property
    def _distinct(self) -> list[Tie]:
        first: dict[Goal, Tie] = {}
        for tie in self._ties:
            if tie.left != tie.right:
                first.setdefault((tie.left, tie.right), tie)
        return list(first.values())

    @cached_property
    def _facts(self) -> dict[int, list[Tie]]:
        """The ties of each group. Those between plain numbers, which cannot hold, are group -1."""
        ties: dict[int, list[Tie]] = {}
        for tie in self._distinct:
            names = opaque.mentioned(tie.left) or opaque.mentioned(tie.right)
            ties.setdefault(self._groups[names[0]] if names else -1, []).append(tie)
        return ties

    def _groups_of(self, sizes: Iterable[Size]) -> frozenset[int]:
        groups = self._groups
        return frozenset(groups[name] for size in sizes for name in opaque.mentioned(size) if name in groups)

    def _ties_of(self, groups: Set[int]) -> list[Tie]:
        return [tie for number in sorted(groups) for tie in self._facts[number]]

    def _theory(self, groups: frozenset[int], goals: Sequence[Equation] = ()) -> Theory:
        if groups not in self._theories:
            ties = self._ties_of(groups)
            theory = Theory(stated_facts(ties, self._negative), self._nonzero, self._not_one, goals)
            if theory.contradictory or self._divisions_clash(ties, self._nonzero):
                raise self._contradiction(ties)
            self._theories[groups] = theory
        return self._theories[groups]

    def _division(self, sizes: Sequence[Size]) -> DivisionProver | None:
        """The prover of `//` and `%` for a question, or None if neither it nor its ties have any."""
        groups = self._groups_of(sizes)
        if not has_division(sizes) and groups.isdisjoint(self._dividing_groups):
            return None
        from logicmatch.shapes.definitions import SymbolDefinitions
        from logicmatch.shapes.division import DivisionProver

        names = {name for size in sizes for name in opaque.mentioned(size)}
        if groups not in self._divisions or self._divisions[groups].definitions.quotient_names & names:
            self._divisions[groups] = DivisionProver(
                SymbolDefinitions(self._ties_of(groups), self._known, names)
            )
        return self._divisions[groups]

    @cached_property
    def _dividing_groups(self) -> set[int]:
        return {number for number, ties in self._facts.items() if _divide(ties)}

    def _divisions_clash(self, ties: Sequence[Tie], nonzero: Set[Atom]) -> bool:
        if not _divide(ties):
            return False
        from logicmatch.shapes.definitions import SymbolDefinitions

        known = {name: flags._replace(not_zero=name in nonzero) for name, flags in self._known.items()}
        return SymbolDefinitions(ties, known, set()).contradictory

    def _clash(self, ties: Sequence[Tie], nonzero: Set[Atom], not_one: Set[Atom]) -> bool:
        theory = Theory(stated_facts(ties, self._negative), nonzero, not_one)
        return theory.contradictory or self._divisions_clash(ties, nonzero)

    def _contradiction(self, ties: Sequence[Tie]) -> ContradictionError:
        def clash(some: Sequence[Tie], flags: Sequence[tuple[str, int]]) -> bool:
            nonzero, not_one = ({name for name, number in flags if number == which} for which in (0, 1))
            return self._clash(some, nonzero, not_one)

        names = sorted(
            {name for tie in ties for size in (tie.left, tie.right) for name in opaque.mentioned(size)}
        )
        flags = [(name, 0) for name in names if name in self._nonzero]
        flags += [(name, 1) for name in names if name in self._not_one]
        ties = _needed(list(ties), lambda some: clash(some, flags))
        flags = _needed(flags, lambda some: clash(ties, some))
        mentioned = {
            name for tie in ties for size in (tie.left, tie.right) for name in opaque.mentioned(size)
        }
        worded = [f"{name} != {number}  (given)" for name, number in flags]
        worded += [f"{name} == -1  (given)" for name in self._negative if name in mentioned]
        return ContradictionError(ties, worded, self._file)

    def _forms(self, theory: Theory, goal: Goal) -> list[Goal]:
        """The goal, then what each round of substitution makes of it."""
        left, right = self._plain(goal)
        return [(left, right), *(form[:2] for form in theory.rewritten(left, right))]

    def _numbers(self, theory: Theory, sizes: Sequence[Size]) -> dict[Size, int]:
        """The numbers that sizes are proved to be. Tries each size whole, then term by term."""
        wholes = {size: balance(size, 0) for size in sizes if not isinstance(size, int)}
        products = [Product(1, side.atoms) for equation in wholes.values() for side in equation]
        products += [Product(1, names) for size in wholes for names, _ in dims.terms(size)]
        products = [product for product in dict.fromkeys(products) if product.atoms]
        if not products:
            return {}
        ratios = theory.outright([Equation(product, ONE) for product in products]).ratios()
        known = {(): 1} | {products[index].atoms: number for index, number in ratios.items()}
        if theory.run.undecided:
            known |= {zero.atoms: 0 for zero in theory.zeros([p for p in products if p.atoms not in known])}
        numbers: dict[Size, int] = {}
        for size, (plus, minus) in wholes.items():
            terms = dims.terms(size)
            if plus.atoms in known and minus.atoms in known:
                difference = plus.factor * known[plus.atoms] - minus.factor * known[minus.atoms]
                numbers[size] = gcd(*(factor for _, factor in terms)) * difference
            elif all(names in known for names, _ in terms):
                numbers[size] = sum(factor * known[names] for names, factor in terms)
        return numbers

    def _never_zero(self, size: Size, nonzero: Set[Atom]) -> bool:
        """Whether a size's form alone shows that it is not 0: `2*n - 7`, `n + 1`, or `n - 1` where n is not 1."""
        if isinstance(size, int):
            return size != 0
        if has_no_root(size):
            return True
        if opaque.signed([size]):
            return False
        if len({factor > 0 for _, factor in size.terms}) == 1:
            return any(nonzero >= set(names) for names, _ in size.terms)
        plus, minus = balance(size, 0)
        return ONE in (plus, minus) and not self._not_one.isdisjoint(plus.atoms + minus.atoms)


def _divide(ties: Sequence[Tie]) -> bool:
    return has_division(side for tie in ties for side in tie[:2])


def name_order(name: str) -> tuple[bool, str, int, str]:
    """A sort key for symbols: S2 comes before S10, and a dimension that the dump leaves unnamed comes last."""
    return name.startswith("?"), name.rstrip("0123456789"), len(name), name


def _needed(items: list[_Item], suffices: Callable[[list[_Item]], bool]) -> list[_Item]:
    """A sublist that suffices and has no item to spare. Long stretches are dropped first."""
    stretch = len(items)
    while stretch:
        for start in reversed(range(0, len(items), stretch)):
            if suffices(fewer := items[:start] + items[start + stretch :]):
                items = fewer
        stretch = (stretch + 1) // 2 if stretch > 1 else 0
    return items
