"""Takes a program's questions, and has each answered: by the shape prover, or from the dump's data."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from logicmatch.base import limits
from logicmatch.compiler.plan import Plan
from logicmatch.engines.oracles.data import DataOracle
from logicmatch.engines.oracles.questions import Question
from logicmatch.engines.oracles.subjects import Costs
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.patterns.deciders import decider
from logicmatch.patterns.functions import DATA

if TYPE_CHECKING:
    from logicmatch.engines.oracles.sizes import SizeJudge


class Oracle:
    """Answers the questions that some plans ask about one graph's sizes and data."""

    def __init__(self, plans: Iterable[Plan], graph: Graph, costs: Costs | None = None) -> None:
        self.tests = {
            tag: test for top in plans for plan in top.with_inner() for tag, test in plan.size_tests.items()
        }
        self._graph = graph
        self._on_data = {tag for tag, test in self.tests.items() if decider(test.comparison) == DATA}
        self._inspector = DataOracle(graph, costs)

    @property
    def lacking(self) -> dict[Value, str]:
        """The values whose data, dtype or shape the oracle was asked about in vain, each with which."""
        return self._inspector.lacking

    def check_count(self, questions: int) -> None:
        if questions > limits.SIZE_GOALS:
            about = "constants or texts" if self._on_data else "shapes"
            raise next(iter(self.tests.values())).span.error(
                f"this needs more than {limits.SIZE_GOALS:,} comparisons of {about}",
                "Tie the compared values together through ops of the pattern, or look at one place with --at.",
            )

    def proved(self, questions: Sequence[Question]) -> list[Question]:
        self.check_count(len(questions))
        on_sizes = [question for question in questions if question[0] not in self._on_data]
        return [
            *(self._sizes.proved(on_sizes) if on_sizes else ()),
            *(
                (tag, terms)
                for tag, terms in questions
                if tag in self._on_data and self._inspector.holds(self.tests[tag], terms)
            ),
        ]

    def proof(self, question: Question) -> list[str]:
        """The proof of a proved question, in lines for people."""
        if question[0] not in self._on_data:
            return self._sizes.proof(question)
        return [f"{attribute_term(question)}: read from the dump: {self.tests[question[0]].span.text}"]

    @cached_property
    def _sizes(self) -> SizeJudge:
        from logicmatch.engines.oracles.sizes import SizeJudge

        return SizeJudge(self.tests, self._graph)
