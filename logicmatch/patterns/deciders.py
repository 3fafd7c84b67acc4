"""Says whether the rules, the prover or the data decide a comparison, and what the dump must state for it."""

from __future__ import annotations

from logicmatch.patterns.functions import DATA, FUNCTIONS, RULES
from logicmatch.patterns.model import Apply, Call, Exists, Expression, Label, Pattern, Reference, parts

_MAY_BE_UNSTATED = ("dtype", "shape", "data", "detail", "cost", "scope", "source")


def decider(comparison: Expression) -> int:
    """The decider of a comparison: RULES, SIZES or DATA, the last that one of its functions calls for."""
    return max((_decider(part) for part in parts(comparison) if isinstance(part, Apply)), default=RULES)


def _decider(part: Apply) -> int:
    # A shape's items may be symbols, which are the prover's. An attribute's may be texts, which are not.
    is_attribute = part.function == "index" and isinstance(part.arguments[0], Reference)
    return DATA if is_attribute else FUNCTIONS[part.function].decider


def asked_of(comparison: Expression) -> list[tuple[str, Label]]:
    """The dtypes, shapes, data, details and locations that a comparison reads, each with its value's label.

    A dump may leave these out.
    """
    asked = [
        (about, subject.label)
        for part in parts(comparison)
        if isinstance(part, Apply) and (about := FUNCTIONS[part.function].about) in _MAY_BE_UNSTATED
        if isinstance(subject := part.arguments[0], Reference)
    ]
    return list(dict.fromkeys(asked))


def may_be_undecided(pattern: Pattern) -> bool:
    """Whether a pattern reads anything that a dump may leave out."""
    tests = [test for test, _ in pattern.conditions]
    inner = (part.pattern for test in tests for part in parts(test) if isinstance(part, Exists))
    has_attributes = any(isinstance(step, Call) and step.attributes for step in pattern.steps)
    return has_attributes or any(map(asked_of, tests)) or any(map(may_be_undecided, inner))
