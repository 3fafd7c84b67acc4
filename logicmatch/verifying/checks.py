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
    undecided_is_no_match: bool = False
    load_options: LoadOptions = field(default_factory=LoadOptions)

    @property
    def all_patterns(self) -> tuple[Pattern, ...]:
        return (
            *self.patterns,
            *self.same_count_as,
            *(one for claim in self.claims for one in claim.patterns),
        )
