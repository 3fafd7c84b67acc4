"""Conditions that a check wants proved of every match."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from logicmatch.patterns.model import Pattern, Span, mentioned
from logicmatch.patterns.text import assertions
from logicmatch.patterns.text.steps import StepReader
from logicmatch.patterns.text.syntax import PatternText
from logicmatch.patterns.validation import validated
from logicmatch.querying.match import Match
from logicmatch.verifying.checks import Claim

# Above any number that a pattern's own hidden labels take.
_FIRST_HIDDEN_LABEL = 10**9


def parse_claim(claim: str, patterns: Sequence[Pattern]) -> Claim:
    """Parses a claim, which is what would follow `assert` in each of `patterns`."""
    text = PatternText(claim, "<claim>")
    reader = StepReader(text, lambda *_: None, count(_FIRST_HIDDEN_LABEL))
    match text.parse():
        case [ast.Expr(value=test)]:
            added = tuple(assertions.conditions(reader, test))
        case _:
            raise Span(excerpt=claim).error("expected one condition", "Write it as in shape(a) == shape(b).")
    labels = dict.fromkeys(label for expression, _ in added for label in mentioned(expression))
    narrowed = [validated(replace(pattern, conditions=pattern.conditions + added)) for pattern in patterns]
    return Claim(" ".join(claim.split()), tuple(labels), tuple(narrowed), added)


def unproved(
    claim: Claim, matches: list[Match], find: Callable[..., list[Match]], taking: Mapping[str, bool]
) -> list[Match]:
    """The matches that are no longer matches once the claim is asserted."""
    # The claim changes which matches are symmetric or taken, so only the costlier second search can refute.
    for options in (taking, {"permutations": True}):
        if matches:
            proved = set(map(_identity, find(claim.patterns, **options)))
            matches = [match for match in matches if _identity(match) not in proved]
    return matches


def _identity(match: Match) -> object:
    return match.pattern.name, match.ops, frozenset(match.bindings.items())
