"""Takes the answer sets of a program in the order of their matches, without making the later ones.

Each op of a match is fixed in turn to the least that the solver cannot refute, so the order rests on
proofs of unsatisfiability. The heuristic only makes the first guess a good one.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import clingo

from logicmatch.logic import answer_sets, asp, clingo_engine
from logicmatch.logic.clingo_engine import Key
from logicmatch.logic.shared_rules import encodings_for
from logicmatch.logic.slice_facts import op_order
from logicmatch.logic.slicing import Slice
from logicmatch.terms import parse_terms

if TYPE_CHECKING:
    from logicmatch.logic.sizes import SizeOracle

_SHOWN = "#show variant/1. #show chosen/2. #show binds/2. #show passed/2."


class Answer(NamedTuple):
    """The shown atoms of one answer set: their arguments, by predicate."""

    ops: dict[int, int]
    atoms: dict[str, list[tuple[Any, ...]]]


class OrderedAnswers:
    """The answer sets of a program that includes choice.lp."""

    def __init__(self, control: clingo.Control, slices: Sequence[Slice]) -> None:
        self.control = control
        self._settings: Any = control.configuration.solve
        self._width = max(len(part.ops) for part in slices)
        self._candidates = [
            sorted({op.id for part in slices for op in part.ops.get(position, ())})
            for position in range(self._width)
        ]
        self._literals: dict[tuple[object, ...], int | None] = {}
        self._taken: set[int] = set()

    def exclude(self, ops: Iterable[int]) -> None:
        """No later answer set holds any of these ops."""
        for op in set(ops) - self._taken:
            self._taken.add(op)
            self.control.assign_external(clingo.Function("taken", [clingo.Number(op)]), True)
            for candidates in self._candidates:
                index = bisect_left(candidates, op)
                if candidates[index : index + 1] == [op]:
                    del candidates[index]

    def groups(
        self, fixed: Sequence[int] = (), witness: Answer | None = None, position: int = 0
    ) -> Iterator[list[int]]:
        """For each sequence of ops that some answer set binds, in order, the assumptions that select it."""
        if position == self._width:
            yield list(fixed)
            return
        # A match that has no op here comes before one that has.
        if (absent := self._assume(fixed, "filled", position, holds=False)) is not None:
            guess = witness if witness and position not in witness.ops else self.first(absent)
            if guess:
                exclusions = len(self._taken)
                yield from self.groups(absent, guess, position + 1)
                witness = None if guess is witness or exclusions != len(self._taken) else witness
        onward = self._assume(fixed, "filled", position)
        while onward is not None and (least := self._least(onward, position, witness)):
            op, witness = least.ops[position], None
            yield from self.groups(self._assume(fixed, "chosen", position, op) or [], least, position + 1)
            if self._taken.intersection(least.ops.get(earlier) for earlier in range(position)):
                return
            onward = self._assume(
                self._assume(fixed, "filled", position), "at_or_before", position, op, holds=False
            )

    def first(self, assumptions: Sequence[int]) -> Answer | None:
        return next(iter(self.answers(assumptions, 1)), None)

    def answers(self, assumptions: Sequence[int], most: int = 0) -> list[Answer]:
        found: list[Answer] = []
        self._settings.models = most
        self.control.solve(assumptions, on_model=lambda model: found.append(_answer(model)))
        return found

    def keep_lightest(self) -> bool:
        """Leaves only the answer sets that minimise best. False if there are none."""
        self._settings.opt_mode, self._settings.models = "opt", 0
        costs: list[list[int]] = []
        self.control.solve(on_model=lambda model: costs.append(model.cost))
        self._settings.opt_mode = f"enum,{sum(costs[-1]) if costs else 0}"
        return bool(costs)

    def count(self, most: int) -> int:
        self._settings.models = most
        self.control.solve()
        return int(self.control.statistics["summary"]["models"]["enumerated"])

    def _least(self, assumptions: Sequence[int], position: int, witness: Answer | None) -> Answer | None:
        best = witness if witness and position in witness.ops else self.first(assumptions)
        candidates, low = self._candidates[position], 0
        halve = False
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
        """`others` and one assumption more; None if that cannot be."""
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


class Search:
    """The matches of one pattern, from its answer sets."""

    def __init__(self, slices: Sequence[Slice], facts: asp.Facts, oracle: SizeOracle | None) -> None:
        self._plans = {part.plan.number: part.plan for part in slices}
        texts = [answer_sets.program(plan) for plan in self._plans.values()]
        shared = clingo_engine.shared_text(
            ["choice", "agreement", "search", *encodings_for(self._plans.values())]
        )
        early = shared + "".join(text.early for text in texts) + asp.facts(facts | op_order(slices))
        late = "".join(text.late for text in texts) + _SHOWN
        self._answers = OrderedAnswers(
            clingo_engine.ground(early, late, oracle, ["--heuristic=Domain"]), slices
        )
        self.exclude = self._answers.exclude

    def in_order(self) -> Iterator[clingo_engine.Found]:
        """The matches, in groups that bind the same ops."""
        for assumptions in self._answers.groups():
            yield self._found(self._answers.answers(assumptions))

    def everything(self, most: int) -> clingo_engine.Found | None:
        """None if there are more than `most`."""
        return None if self._answers.count(most + 1) > most else self._found(self._answers.answers(()))

    def _found(self, answers: Iterable[Answer]) -> clingo_engine.Found:
        return {self._key(answer): [op for _, op in answer.atoms.get("passed", ())] for answer in answers}

    def _key(self, answer: Answer) -> Key:
        plan, values = self._plans[answer.atoms["variant"][0][0]], dict(answer.atoms.get("binds", ()))
        ops = [op for _, op in sorted(answer.ops.items())]
        return (plan.number, *ops, *(values[variable.name] for variable in plan.key[len(ops) :]))


def _answer(model: clingo.Model) -> Answer:
    atoms: dict[str, list[tuple[Any, ...]]] = {}
    for text in map(str, model.symbols(shown=True)):
        predicate, _, arguments = text.partition("(")
        atoms.setdefault(predicate, []).append(parse_terms(arguments[:-1]))
    return Answer(dict(atoms.get("chosen", ())), atoms)
