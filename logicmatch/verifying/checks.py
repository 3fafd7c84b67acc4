"""A check as plain data: what to look for in a dump, and what to expect of the matches."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from logicmatch.dumps.loading import LoadOptions
from logicmatch.patterns.model import Condition, Label, Pattern
from logicmatch.querying.records import Record


class Claim(NamedTuple):
    """A condition on `labels` that every match must meet. `patterns` are the check's, with it asserted."""

    text: str
    labels: tuple[Label, ...]
    patterns: tuple[Pattern, ...]
    conditions: tuple[Condition, ...]


class FunctionName(NamedTuple):
    """The function that a check is held to. Its label stands in one `part` of a test file that has so many `parts`,
    and `labelled` lists those that have a label of this name.
    """

    name: str
    part: int = 0
    parts: int = 1
    labelled: tuple[int, ...] = ()


@dataclass(frozen=True)
class Check:
    """A suite's check: the patterns to look for, and what to expect of their matches."""

    name: str
    patterns: tuple[Pattern, ...]
    least: int = 0
    most: int | None = None
    bindings: tuple[Record, ...] | None = None
    claims: tuple[Claim, ...] = ()
    same_count_as: tuple[Pattern, ...] = ()
    snapshot: bool = False
    disjoint: bool = False
    largest: bool = False
    allowed_ops: tuple[str, ...] | None = None
    cost_bounds: Mapping[str, int] = field(default_factory=dict)  # by their keys in a suite
    dims: Mapping[str, int] = field(default_factory=dict)
    lint: tuple[str, ...] = ()  # the rules that must find nothing
    function: FunctionName | None = None
    rules: tuple[str, str] | None = None  # a user's own ASP in place of patterns, as its file and its text
    max_spelled_out: Mapping[str, int] = field(default_factory=dict)  # by idiom
    undecided_is_no_match: bool = False
    load_options: LoadOptions = field(default_factory=LoadOptions)

    @property
    def all_patterns(self) -> tuple[Pattern, ...]:
        return *self.patterns, *self.further_patterns

    @property
    def further_patterns(self) -> tuple[Pattern, ...]:
        return *self.same_count_as, *(one for claim in self.claims for one in claim.patterns)
