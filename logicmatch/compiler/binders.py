"""Finds for each label a goal that binds all the values it can have, for a path or a closure to start from."""

from __future__ import annotations

from collections.abc import Iterable

from logicmatch.compiler.plan import REGION, Goal, Plan
from logicmatch.compiler.rules import Rule, atom
from logicmatch.patterns.model import Label, Span, labels_of


class Binders(dict[Label, Goal]):
    """Maps each label to a goal that binds it."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._stated: list[tuple[Label, Goal]] = []

    def add(self, goal: Goal, labels: Iterable[Label], is_certain: bool) -> None:
        """Adds a goal that binds some labels. A goal that `is_certain` is in no branch."""
        for label in labels:
            self._stated.append((label, goal))
            if is_certain:
                self.setdefault(label, goal)

    def __missing__(self, label: Label) -> Goal:
        """A goal for a label that only choices bind: it is whatever the goals bind that a choice can make it stand
        for.
        """
        plan, linked = self._plan, {label}
        ends = [labels_of(step) for step in plan.variant.eithers]
        while more := {end for its in ends if linked.intersection(its) for end in its} - linked:
            linked |= more
        name = plan.tag("may_be")
        plan.support += [
            Rule(atom(name, REGION, plan.names.of(other)), goal.literals, (goal.span,))
            for other, goal in self._stated
            if other in linked
        ]
        return Goal((atom(name, REGION, plan.names.of(label)),), Span(), None)
