"""Whether a check that passes would still pass if the dump stated all that the check asks about."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from logicmatch.ir.graph import Graph
from logicmatch.patterns.misspelt import always_holds
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.portable import is_portable
from logicmatch.querying import hints
from logicmatch.querying.undecided import Undecided
from logicmatch.verifying.checks import Check

_OPT_OUT = 'To count such places as no match, set undecided = "no match".'


def misspelling(check: Check, graph: Graph) -> str | None:
    """Why one of the check's patterns can match in no dump at all, or one of its claims can fail in none;
    or else a misspelling of one of this dump's dtypes."""
    for pattern in (*check.patterns, *check.same_count_as):
        for dtype in hints.unknown_dtypes(pattern, graph):
            if dtype.fatal:
                return f"the pattern can never match: {dtype.message}"
    for claim in check.claims:
        for pattern in claim.patterns:
            unknown = {dtype.name: dtype.message for dtype in hints.unknown_dtypes(pattern, graph)}
            if unknown and all(always_holds(test, pattern, unknown) for test, _ in claim.conditions):
                return f"`{claim.text}` can never fail: {[*unknown.values()][-1]}"
    mattering = (dtype for dtype in _unknown_dtypes(check, graph) if dtype.matters)
    return next((f"this may be a false pass: {dtype.message}" for dtype in mattering), None)


def lost_call(check: Check, graph: Graph) -> str | None:
    reasons = (hints.about_inlined_calls(one, graph) for one in (*check.patterns, *check.same_count_as))
    return next(filter(None, reasons), None)


def dtype_warnings(check: Check, graph: Graph) -> list[str]:
    """One for each name in the check that is no dtype."""
    return list(dict.fromkeys(dtype.message for dtype in _unknown_dtypes(check, graph)))


def _unknown_dtypes(check: Check, graph: Graph) -> list[hints.UnknownDtype]:
    patterns = (
        *check.patterns,
        *check.same_count_as,
        *(one for claim in check.claims for one in claim.patterns),
    )
    return [dtype for one in patterns for dtype in hints.unknown_dtypes(one, graph)]


def blindness(check: Check, graph: Graph) -> str | None:
    """Why finding nothing in this dump would say nothing."""
    patterns = (*check.patterns, *check.same_count_as)
    for why in filter(None, (hints.about_unstated_calls(pattern, graph) for pattern in patterns)):
        return why
    if not any(map(is_portable, patterns)):
        return None
    from logicmatch.querying.portable_hints import about_the_dump

    return about_the_dump(graph)


def doubt(
    check: Check, count: int, is_pinned: bool, undecided: Callable[[Sequence[Pattern]], Undecided]
) -> str | None:
    """Why a pass with `count` matches may be false. With `is_pinned`, a snapshot lists the very matches."""
    own = undecided(check.patterns)
    is_exact = is_pinned or check.bindings is not None or bool(check.same_count_as)
    too_many = check.most is not None and (not own.is_complete or count + len(own.gained) > check.most)
    # A place that is no match yet has not been held to the claims.
    if (own and is_exact) or too_many or (own.gained and check.claims):
        return _worded(own)
    if check.same_count_as and (other := undecided(check.same_count_as)):
        return _worded(other)
    return None


def _worded(places: Undecided) -> str:
    return f"this may be a false pass: {places.warning()}\n{_OPT_OUT}"
