"""Assertions for pytest, or any other runner, whose failures say why.

A dump is a `Graph` or anything that `load` takes. A pattern is a `Pattern`, several, inline text or the
path of a `.lm` file. An assertion that holds only because the dump leaves out a type or a constant fails,
unless `undecided` is "no match".
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Literal

from logicmatch.api import warn
from logicmatch.dumps.loading import load
from logicmatch.ir.graph import Graph
from logicmatch.patterns.text.parsing import patterns_from
from logicmatch.querying import hints, names
from logicmatch.querying.match import Match
from logicmatch.querying.matching import Patterns, as_patterns
from logicmatch.querying.misfits import misfits
from logicmatch.verifying import certainty
from logicmatch.verifying.checks import Check
from logicmatch.verifying.claims import parse_claim
from logicmatch.verifying.judging import Judge

__all__ = ["assert_count", "assert_matches", "assert_no_match"]

Undecided = Literal["error", "no match"]

# pytest and unittest then point at the caller's line, not at ours.
__tracebackhide__ = True
__unittest = True


def assert_matches(
    pattern: Patterns | os.PathLike[str],
    dump: object,
    *,
    prove: str | Sequence[str] = (),
    undecided: Undecided = "error",
) -> list[Match]:
    """Asserts that a pattern matches, and that each condition in `prove` is proved of every match.

    Gives the matches.
    """
    return _expect(pattern, dump, undecided, [prove] if isinstance(prove, str) else prove, least=1)


def assert_no_match(
    pattern: Patterns | os.PathLike[str], dump: object, *, undecided: Undecided = "error"
) -> None:
    """Asserts that a pattern does not match.

    A name that can never match raises PatternError, since that too would find nothing.
    """
    _expect(pattern, dump, undecided, most=0)


def assert_count(
    pattern: Patterns | os.PathLike[str],
    dump: object,
    count: int,
    *,
    disjoint: bool = False,
    undecided: Undecided = "error",
) -> list[Match]:
    """Asserts that a pattern has exactly `count` matches, and gives them."""
    return _expect(pattern, dump, undecided, least=count, most=count, disjoint=disjoint)


def _expect(
    pattern: Patterns | os.PathLike[str],
    dump: object,
    undecided: Undecided,
    prove: Sequence[str] = (),
    **expected: Any,
) -> list[Match]:
    patterns = tuple(
        patterns_from(os.fspath(pattern)) if isinstance(pattern, str | os.PathLike) else as_patterns(pattern)
    )
    graph = dump if isinstance(dump, Graph) else load(dump)
    for fault in graph.faults.values():
        raise fault
    claims = tuple(parse_claim(text, patterns) for text in prove)
    check = Check(
        "assertion", patterns, claims=claims, undecided_is_no_match=undecided == "no match", **expected
    )
    groups = [(group, misfits(group, graph)) for group in (patterns, *(claim.patterns for claim in claims))]
    for group, its in groups:
        if error := names.refusal(group, [names.unknown_names(group, graph) | its.ruled_out]):
            raise error
    judge = Judge(check, graph)
    if problems := judge.problems():
        raise AssertionError("\n".join(f"{graph.file}: {problem}" for problem in problems))
    if false_pass := judge.false_pass():
        raise AssertionError(f"{graph.file}: {false_pass}")
    found = [*(() if dump is graph else graph.warnings), *certainty.dtype_warnings(check, graph)]
    found += (hint for one in patterns for hint in hints.about_pattern(one))
    if not judge.matches:
        found += groups[0][1].warnings
        found += (hint for one in patterns for hint in hints.about_what_the_dump_lacks(one, graph))
    warn(*(f"{graph.file}: {hint}" for hint in found))
    return judge.matches
