"""Rewrites at places that no pattern found: each comes with its replacements, and passes the same guards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from logicmatch.ir.edits import Edit, NewOp, NewTensor
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.variants import Variant
from logicmatch.querying.match import Match
from logicmatch.querying.matching import Check
from logicmatch.transform.candidates import Candidate, Skipped, UnfitError, ops_in_dump, quoted
from logicmatch.transform.driver import Driver
from logicmatch.transform.outlining import Outlining
from logicmatch.transform.replacing import Replacing


class StatedMatch(Match):
    """An op, and the values that take the place of its results. With none, the op is only to be removed."""

    __slots__ = ("_pattern", "replacements")

    def __init__(self, pattern: Pattern, op: Op, replacements: Mapping[Value, Value]) -> None:
        self._pattern, self.ops, self.passed, self.replacements = pattern, (op,), (), replacements

    @property
    def pattern(self) -> Pattern:
        return self._pattern

    @property
    def bindings(self) -> Mapping[str, Value]:
        return {}

    @property
    def variant(self) -> Variant:
        return Variant(self._pattern, {}, {}, {}, {}, (), (), (), ())


class StatedDriver(Driver):
    """A pass that takes these matches, and those of its patterns."""

    def __init__(self, graph: Graph, as_facts: bool, stated: Sequence[StatedMatch]) -> None:
        super().__init__(graph, as_facts)
        self._stated = stated

    def _candidates(
        self, patterns: Sequence[Pattern], job: Outlining | Replacing, check: Check | None, optimal: bool
    ) -> list[Candidate | Skipped]:
        found = super()._candidates(patterns, job, check, optimal) if patterns else []
        return [*(self._candidate_for(job, match) for match in self._stated), *found]


class StatedReplacing(Replacing):
    """Takes a stated match's replacements as a `build` would give them, and a pattern's from the pattern."""

    def candidate(self, match: Match) -> Candidate:
        stated = match.replacements if isinstance(match, StatedMatch) else None
        self._build = None if stated is None else lambda _: stated
        return super().candidate(match)

    def edit(self, taken: Sequence[Candidate]) -> Edit:
        """A new constant is not stored if other matches remove all that would read it."""
        edit = super().edit(taken)
        edit.replacements = {
            old: new
            for old, new in edit.replacements.items()
            if not isinstance(new, NewTensor) or old.returned or not edit.removed.issuperset(old.users)
        }
        return edit

    def _fitted(self, match: Match) -> Match:
        return match if isinstance(match, StatedMatch) else super()._fitted(match)


class Removing(Replacing):
    """Removes the ops of stated matches, which must come with each reader before what it reads."""

    @cached_property
    def _gone(self) -> set[Op]:
        return set()

    def candidate(self, match: Match) -> Candidate:
        (op,) = ops_in_dump(match)
        if self._must_stay(op):
            raise UnfitError(f"{quoted(op)} holds a region, or has effects")
        if reader := next(
            (one for value in op.results if value for one in value.users if one not in self._gone), None
        ):
            raise UnfitError(f"{quoted(reader)} still reads it")
        self._gone.add(op)
        return Candidate(match, (op,))

    def edit(self, taken: Sequence[Candidate]) -> Edit:
        self._gone.intersection_update(op for candidate in taken for op in candidate.ops)
        return super().edit(taken)

    def _remove_dead(self, edit: Edit, new_ops: Sequence[NewOp]) -> None:
        edit.removed = set(self._gone)
        read = {value for op in self._gone for value in op.operands if value}
        held = (value for value in read if value.is_const and not value.producer and not value.returned)
        edit.unused = {value for value in held if self._gone.issuperset(value.users)}
