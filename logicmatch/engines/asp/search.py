"""Searches for a pattern's matches with the form of program that has one answer set a match."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from logicmatch.compiler import answer_sets, asp
from logicmatch.compiler.shared_rules import answer_set_encodings
from logicmatch.engines.asp import grounding
from logicmatch.engines.asp.ordered_answers import AnswerSet, OrderedAnswers
from logicmatch.engines.interface import Found, Key
from logicmatch.slicing.slice_facts import op_order
from logicmatch.slicing.slicer import Slice

if TYPE_CHECKING:
    from logicmatch.engines.oracles.oracle import Oracle

_SHOWN = "#show variant/1. #show chosen/2. #show picked/2. #show binds/2. #show passed/2."


class AnswerSetSearch:
    """The matches of one pattern, from its answer sets."""

    def __init__(self, slices: Sequence[Slice], facts: asp.Facts, oracle: Oracle | None) -> None:
        self._plans = {part.plan.number: part.plan for part in slices}
        texts = [answer_sets.program(plan) for plan in self._plans.values()]
        shared = grounding.shared_text(["search", *answer_set_encodings(self._plans.values())])
        early = shared + "".join(text.early for text in texts)
        late = "".join(text.late for text in texts) + _SHOWN
        control = grounding.ground(facts | op_order(slices), early, late, oracle, ["--heuristic=Domain"])
        self._answers = OrderedAnswers(control, slices, min(plan.fewest_ops for plan in self._plans.values()))
        self._can_tie = len(slices) > 1 or any(plan.may_tie for plan in self._plans.values())
        self.exclude = self._answers.exclude

    def in_order(self, size: int | None = None) -> Iterator[Found]:
        """The matches, in groups that bind the same ops."""
        for assumptions, witness in self._answers.groups(size):
            yield self._found(self._answers.answers(assumptions) if self._can_tie else [witness])

    def everything(self, most: int) -> Found | None:
        """Finds all the matches, or gives None if there are more than `most`."""
        return None if self._answers.count(most + 1) > most else self._found(self._answers.answers(()))

    def _found(self, answers: Iterable[AnswerSet]) -> Found:
        return {self._key(answer): [op for _, op in answer.atoms.get("passed", ())] for answer in answers}

    def _key(self, answer: AnswerSet) -> Key:
        plan, values = self._plans[answer.atoms["variant"][0][0]], dict(answer.atoms.get("binds", ()))
        ops = dict(answer.atoms["picked"]) if plan.has_choices else answer.ops
        values |= {plan.ops[position].name: op for position, op in ops.items()}
        columns: list[Any] = [values.get(variable.name, plan.absence(variable)) for variable in plan.key]
        return (plan.number, *columns)
