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
}


class Step(NamedTuple):
    """`uses` counts steps from 1. `origin` says who gave a given step."""

    claim: str
    rule: str
    uses: tuple[int, ...] = ()
    origin: str | None = None

    @property
    def reason(self) -> str:
        used = [f"({number})" for number in self.uses]
        reason = _REASONS[self.rule].format(*used, all=", ".join(used), origin=self.origin)
        if self.rule == "cancel" and used[1:]:
            return f"{reason}, given {', '.join(used[1:])}"
        return reason


@dataclass(frozen=True)
class Proof:
    """`bounded` says that a limit was met: the goal may yet hold or, if proved, has no steps to show."""

    goal: str
    proved: bool
    steps: tuple[Step, ...] = ()
    bounded: bool = False

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def record(self) -> dict[str, Any]:
        """What `--json` prints."""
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
