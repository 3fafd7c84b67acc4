"""A proof as plain data: numbered claims, each following from earlier ones by a named rule."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

_CLAIM_WIDTH = 48

# {0} and {1} are the first two steps used, and {all} is all of them.
_REASONS = {
    "given": "{origin}",
    "identity": "the sides are the same",
    "rearrange": "rearrange {0}",
    "apply": "by {0}",
    "continue": "continue {0} by {1}",
    "cancel": "cancel in {0}",
    "root": "take roots in {0}",
    "substitute": "substitute {all}",
    "unit": "a factor of 1 in {0}",
    "summand": "a term of 0 in {0}",
    "suppose": "suppose",
    "nonzero": "from {all}",
    "positive": "it has a positive term",
    "cases": "by cases, {all}; in any other, both sides are 0",
    "remainder": "the definition of %",
    "multiple": "take multiples of the divisor out",
    "reduce": "divide both by a common factor",
    "small": "the dividend is within one divisor of 0",
    "nested": "(a // b) // c is a // (b*c)",
    "name": "a name for this quotient",
    "exact": "it divides exactly, by {0}",
    "each": "for each remainder of {origin}",
}
# How many steps a rule's own wording cites. Any others are its conditions.
_CITED = {"cancel": 1, "exact": 1} | dict.fromkeys(
    ("remainder", "multiple", "reduce", "small", "nested", "each"), 0
)


class ProofStep(NamedTuple):
    """One line of a proof. `uses` counts steps from 1. `origin` says who gave a given step."""

    claim: str
    rule: str
    uses: tuple[int, ...] = ()
    origin: str | None = None

    @property
    def reason(self) -> str:
        used = [f"({number})" for number in self.uses]
        reason = _REASONS[self.rule].format(*used, all=", ".join(used), origin=self.origin)
        conditions = used[_CITED.get(self.rule, len(used)) :]
        return f"{reason}, given {', '.join(conditions)}" if conditions else reason


class ProofBuilder:
    """A proof that is being written. Its methods return a step's number."""

    def __init__(self) -> None:
        self._steps: list[ProofStep] = []
        self._numbers: dict[ProofStep, int] = {}

    def add(self, claim: object, rule: str, *uses: int, origin: str | None = None) -> int:
        step = ProofStep(str(claim), rule, tuple(dict.fromkeys(uses)), origin)
        if step not in self._numbers:
            self._steps.append(step)
            self._numbers[step] = len(self._steps)
        return self._numbers[step]

    def leading_to(self, last: int) -> tuple[ProofStep, ...]:
        needed = {last}
        for number in range(last, 0, -1):
            if number in needed:
                needed.update(self._steps[number - 1].uses)
        renumbered = {old: new for new, old in enumerate(sorted(needed), 1)}
        steps = [self._steps[old - 1] for old in renumbered]
        return tuple(step._replace(uses=tuple(renumbered[old] for old in step.uses)) for step in steps)

    def restate(self, number: int, left: object, right: object) -> int:
        claim, step = f"{left} == {right}", self._steps[number - 1]
        if step.claim == claim:
            return number
        return (
            self.add(claim, "identity") if step.rule == "identity" else self.add(claim, "rearrange", number)
        )

    def unless_plain(self, number: int) -> list[int]:
        """The step of this number as a list to cite, which is empty if the step only says that 2 is 2."""
        return [] if self._steps[number - 1].rule == "identity" else [number]

    def concluded(self, claim: str, *uses: int) -> int:
        """Adds the step that concludes a claim by substitution, unless the one step to put in already says so."""
        is_said = len(uses) == 1 and self._steps[uses[0] - 1].claim == claim
        return uses[0] if is_said else self.add(claim, "substitute", *uses)


@dataclass(frozen=True)
class Proof:
    """The answer to a goal, with its steps if it is proved.

    `bounded` says that a limit was met: the goal may yet hold or, if proved, has no steps to show.
    """

    goal: str
    proved: bool
    steps: tuple[ProofStep, ...] = ()
    bounded: bool = False

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def record(self) -> dict[str, Any]:
        """The proof as the data that `--json` prints."""
        steps = [step._asdict() for step in self.steps]
        return {"goal": self.goal, "proved": self.proved, "bounded": self.bounded, "steps": steps}

    def lines(self) -> list[str]:
        lines = [f"{'proved' if self.proved else 'not proved'}: {self.goal}"]
        width = max((len(step.claim) for step in self.steps if len(step.claim) <= _CLAIM_WIDTH), default=0)
        digits = len(str(len(self.steps))) + 2
        for number, step in enumerate(self.steps, 1):
            lines.append(f"  {f'({number})':>{digits}} {step.claim:{width}}  {step.reason}")
        if self.bounded and self.proved:
            lines.append("The steps are too long to show.")
        elif self.bounded:
            lines.append("The search reached one of its bounds, so the goal may still hold.")
        return lines
