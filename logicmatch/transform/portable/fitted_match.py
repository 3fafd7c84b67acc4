"""An `ml.` match in the dump's own ops and values, as a replacement sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from logicmatch.ir.parts import Attribute, Op, Value, op_in_dump
from logicmatch.meaning.view import PortableOp
from logicmatch.patterns.model import Call, Label, Pattern
from logicmatch.patterns.variants import Variant
from logicmatch.querying.match import Match
from logicmatch.querying.portable_match import PortableMatch
from logicmatch.transform.portable.values import Values

Way = Callable[[Value], Value]
"""The new ops that take a value to another layout."""


class FittedMatch(Match):
    """A portable match in the dump's own terms.

    Its ops and values are the dump's own. A value may be the result of new ops that lay one of those out.
    """

    __slots__ = ("_bound", "_lists", "_match", "_ways", "values")

    def __init__(
        self,
        match: PortableMatch,
        bound: Mapping[str, Value],
        lists: Mapping[str, tuple[Value | None, ...]],
        ways: Mapping[Value, Way],
        values: Values,
    ) -> None:
        self.values = values
        self._match, self._bound, self._lists, self._ways = match, bound, lists, ways
        self.ops, self.passed = (
            tuple(dict.fromkeys(map(op_in_dump, ops))) for ops in (match.ops, match.passed)
        )

    @property
    def pattern(self) -> Pattern:
        return self._match.pattern

    @property
    def bindings(self) -> Mapping[str, Value]:
        return self._bound

    @property
    def lists(self) -> Mapping[str, tuple[Value | None, ...]]:
        return self._lists

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        return self._match.attributes

    @property
    def variant(self) -> Variant:
        return self._match.variant

    def value_of(self, label: Label) -> Value | None:
        return self._match.value_of(label)

    def other_attributes(self, label: Label) -> tuple[Op, list[str]] | None:
        """The op and the keys that a `**label` binds.

        Those at their defaults are left out, as the dump's own op may not know them.
        """
        found = self._match.other_attributes(label)
        if not found or not isinstance(op := found[0], PortableOp):
            return found
        silent = {"fused", "exact", *op.defaults}
        return op, [
            key for key in found[1] if key not in silent and (key != "axes" or "axis" not in op.attributes)
        ]

    def restored(self, replacements: dict[Value, Value]) -> dict[Value, Value]:
        """The replacements, each followed by the layout steps that the match looked through."""
        return {old: self._ways[old](new) if old in self._ways else new for old, new in replacements.items()}

    def _calls(self) -> Iterator[tuple[Call, Op]]:
        return self._match._calls()
