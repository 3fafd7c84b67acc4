"""Tells whether a check that passes would still pass if the dump stated all that the check asks about."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from logicmatch.base.errors import DumpError
from logicmatch.dumps.passes.last_states import ends_at_a_heading, holds_states
from logicmatch.ir.graph import Graph
from logicmatch.patterns.misspelt_dtypes import always_holds
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.portable import is_portable
from logicmatch.querying import hints
from logicmatch.querying.dtype_names import UnknownDtype, unknown_dtypes
from logicmatch.querying.undecided import Undecided
from logicmatch.verifying.checks import Check

_OPT_OUT = 'To count such places as no match, set undecided = "no match".'


def misspelling(check: Check, graph: Graph) -> str | None:
    """The reason why one of a check's claims can fail in no dump; or else a misspelling of one of this dump's
    dtypes.
    """
    for claim in check.claims:
        for pattern in claim.patterns:
            unknown = {dtype.name: dtype.message for dtype in unknown_dtypes(pattern, graph)}
            if unknown and all(always_holds(test, pattern, unknown) for test, _ in claim.conditions):
                return f"`{claim.text}` can never fail: {[*unknown.values()][-1]}"
    mattering = (dtype for dtype in _unknown_dtypes(check, graph) if dtype.matters and not dtype.fatal)
    return next((f"this may be a false pass: {dtype.message}" for dtype in mattering), None)


def lost_call(check: Check, graph: Graph) -> str | None:
    reasons = (hints.about_inlined_calls(one, graph) for one in (*check.patterns, *check.same_count_as))
    return next(filter(None, reasons), None)


def dtype_warnings(check: Check, graph: Graph) -> list[str]:
    """A warning for each name in the check that is no dtype."""
    return list(dict.fromkeys(dtype.message for dtype in _unknown_dtypes(check, graph)))


def _unknown_dtypes(check: Check, graph: Graph) -> list[UnknownDtype]:
    return [dtype for one in check.all_patterns for dtype in unknown_dtypes(one, graph)]


def require_one_state(check: Check, graph: Graph) -> None:
    """Refuses a check that counts matches in a whole log.

    Only "no match" means the same of a log as of each of its states. Any other count would add them up.
    """
    is_counted = (
        any(check.max_spelled_out.values())
        or check.least
        or check.most
        or check.bindings
        or check.same_count_as
        or check.cost_bounds
    )
    if (is_counted or check.lint) and holds_states(graph):
        raise DumpError(
            f"this is a log of {len(graph.modules):,} dumps, and a count needs one state of the program",
            file=graph.file,
            advice='Choose it: pass = "last" in a check, --pass last, or load(log, pass_="last").',
        )


def cut(graph: Graph) -> str | None:
    """The reason why a graph that was read without a fault may still be only a part of its dump."""
    if ends_at_a_heading(graph):
        return "the log is cut short: it ends inside a pass's heading. Write it again."
    return graph.may_be_cut


def why_matches_may_hide(check: Check, graph: Graph) -> str | None:
    """The reason why a dump may have matches that no search can find."""
    patterns = (*check.patterns, *check.same_count_as)
    for why in filter(None, (hints.about_unstated_calls(pattern, graph) for pattern in patterns)):
        return why
    if not (check.max_spelled_out or any(map(is_portable, patterns))):
        return None
    from logicmatch.meaning.coverage import about_the_dump

    return about_the_dump(graph)


def uncertainty(
    check: Check, count: int, is_pinned: bool, undecided: Callable[[Sequence[Pattern]], Undecided]
) -> str | None:
    """The reason why a pass with `count` matches may be false.

    With `is_pinned`, a snapshot lists the very matches.
    """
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
