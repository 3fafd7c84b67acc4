"""Rewrites at places that no pattern found: each comes with its replacements, and passes the same guards."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from logicmatch.ir.edits import Edit, NewOp, NewTensor
from logicmatch.ir.parts import Op
from logicmatch.querying.match import Match
from logicmatch.transform.candidates import Candidate, UnfitError, ops_in_dump, quoted
from logicmatch.transform.replacing import Replacing


class StatedReplacing(Replacing):
    """Replaces stated matches, of which one may remove the readers of another's new constant."""

    def edit(self, taken: Sequence[Candidate]) -> Edit:
        """A new constant is not stored if other matches remove all that would read it."""
        edit = super().edit(taken)
        edit.replacements = {
            old: new
            for old, new in edit.replacements.items()
            if not isinstance(new, NewTensor) or old.returned or not edit.removed.issuperset(old.users)
        }
        return edit


class Removing(Replacing):
    """Removes the ops of stated matches, which must come with each reader before what it reads."""

    @cached_property
    def _gone(self) -> set[Op]:
        return set()

    def candidate(self, match: Match) -> Candidate:
        (op,) = ops_in_dump(match)
        if self.must_stay(op):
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

    def remove_dead(self, edit: Edit, new_ops: Sequence[NewOp]) -> None:
        edit.removed = set(self._gone)
        read = {value for op in self._gone for value in op.operands if value}
        held = (value for value in read if value.is_const and not value.producer and not value.returned)
        edit.unused = {value for value in held if self._gone.issuperset(value.users)}
