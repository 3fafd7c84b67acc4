"""Takes the answer sets of a program in the order of their matches, without making the later ones.

Each op of a match is fixed in turn to the least that the solver cannot refute, so the order rests on
proofs of unsatisfiability. The heuristic only makes the first guess a good one.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import clingo

from logicmatch.facts.terms import parse_terms
from logicmatch.slicing.slicer import Slice


class AnswerSet(NamedTuple):
    """The shown atoms of one answer set: their arguments, by predicate."""

    ops: dict[int, int]
    atoms: dict[str, list[tuple[Any, ...]]]


class OrderedAnswers:
    """The answer sets of a program that includes choice.lp."""

    def __init__(self, control: clingo.Control, slices: Sequence[Slice], shortest: int) -> None:
        """Wraps a grounded program. Every answer set has an op at each of the first `shortest` positions."""
        self.control = control
        self._shortest = shortest
        # Nothing more is grounded, so tidying the grounder's tables after each solve would be wasted.
        control.enable_cleanup = False
        self._settings: Any = control.configuration.solve
        self._width = max(len(part.ops) for part in slices)
        self._candidates = [
            sorted({op for part in slices for slot in _slots(part, position) for op in part.op_ids(slot)})
            for position in range(self._width)
        ]
        self._literals: dict[tuple[object, ...], int | None] = {}
        self._taken: set[int] = set()

    def exclude(self, ops: Iterable[int]) -> None:
        """Rules out every later answer set that holds any of these ops."""
        new = set(ops) - self._taken
        self._taken |= new
        # As facts and not assumptions, they shrink the program for every later solve.
        with self.control.backend() as backend:
            for op in sorted(new):
                backend.add_rule([backend.add_atom(clingo.Function("taken", [clingo.Number(op)]))])
        for op in new:
            for candidates in self._candidates:
                index = bisect_left(candidates, op)
                if candidates[index : index + 1] == [op]:
                    del candidates[index]

    def groups(self, size: int | None = None) -> Iterator[tuple[list[int], AnswerSet]]:
        """Yields each sequence of ops that some answer set binds, in order, as assumptions that select it and an
        example.
        """
        fixed: list[int] | None = []
        if size is not None:
            fixed = self._assume(self._assume([], "filled", size - 1), "filled", size, holds=False)
        return iter(()) if fixed is None else self._extensions(fixed, [], None)

    def _extensions(
        self, fixed: list[int], ops: list[int | None], witness: AnswerSet | None
    ) -> Iterator[tuple[list[int], AnswerSet]]:
        """Yields the groups that start with `ops`. `fixed` selects their answer sets, of which `witness` is one."""
        position = len(ops)
        if position == self._width and witness:
            yield fixed, witness
            return
        # A match that has no op here comes before one that has.
        absent = self._assume(fixed, "filled", position, holds=False) if position >= self._shortest else None
        if absent is not None:
            guess = witness if witness and position not in witness.ops else self.first(absent)
            if guess:
                yield from self._extensions(absent, [*ops, None], guess)
                witness = None
        onward = filled = self._assume(fixed, "filled", position)
        while (
            onward is not None
            and self._taken.isdisjoint(ops)
            and (least := self._least(onward, ops, witness))
        ):
            op, witness = least.ops[position], None
            yield from self._extensions(self._assume(fixed, "chosen", position, op) or [], [*ops, op], least)
            onward = self._assume(filled, "at_or_before", position, op, holds=False)

    def first(self, assumptions: Sequence[int]) -> AnswerSet | None:
        return next(iter(self.answers(assumptions, 1)), None)

    def answers(self, assumptions: Sequence[int], most: int = 0) -> list[AnswerSet]:
        found: list[AnswerSet] = []
        self._settings.models = most
        self.control.solve(assumptions, on_model=lambda model: found.append(_answer(model)))
        return found

    def count(self, most: int) -> int:
        self._settings.models = most
        self.control.solve()
        return int(self.control.statistics["summary"]["models"]["enumerated"])

    def _least(
        self, assumptions: list[int], ops: list[int | None], witness: AnswerSet | None
    ) -> AnswerSet | None:
        position = len(ops)
        best = witness if witness and position in witness.ops else self.first(assumptions)
        candidates, low, halve = self._candidates[position], 0, False
        while low < len(candidates) and candidates[low] in ops:
            low += 1
        while best and low < (high := bisect_left(candidates, best.ops[position])):
            # The guess is usually least, so that is tried first; after that the range is halved.
            middle = (low + high - 1) // 2 if halve else high - 1
            earlier = self._assume(assumptions, "at_or_before", position, candidates[middle])
            better = None if earlier is None else self.first(earlier)
            best, low, halve = better or best, low if better else middle + 1, True
        return best

    def _assume(
        self, others: Sequence[int] | None, name: str, *arguments: int, holds: bool = True
    ) -> list[int] | None:
        """The assumptions `others` with one more; None if that one cannot hold."""
        key = (name, *arguments)
        if key not in self._literals:
            atom = self.control.symbolic_atoms[
                clingo.Function(name, [clingo.Number(number) for number in arguments])
            ]
            self._literals[key] = atom.literal or None if atom else None
        literal = self._literals[key]
        if others is None or literal is None:
            return None if holds or others is None else list(others)
        return [*others, literal if holds else -literal]


def _slots(part: Slice, position: int) -> range:
    """The pattern's ops that can stand at a position: where some are absent, later ones move up."""
    return range(position, len(part.ops) if part.plan.has_choices else min(position + 1, len(part.ops)))


def _answer(model: clingo.Model) -> AnswerSet:
    atoms: dict[str, list[tuple[Any, ...]]] = {}
    for text in map(str, model.symbols(shown=True)):
        predicate, _, arguments = text.partition("(")
        atoms.setdefault(predicate, []).append(parse_terms(arguments[:-1]))
    return AnswerSet(dict(atoms.get("chosen", ())), atoms)
