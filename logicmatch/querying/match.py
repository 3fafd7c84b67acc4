"""One match of a pattern."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from logicmatch.engines.interface import Key
from logicmatch.ir.keywords import value_in
from logicmatch.ir.parts import Attribute, Function, Op, Value
from logicmatch.patterns.model import Call, Label, Pattern, Reference
from logicmatch.patterns.variants import Variant
from logicmatch.querying.key_layouts import KeyLayout


class Match:
    """One match of a pattern.

    `match["x"]` is the value of a label. `ops` are the ops that the pattern's own bind, in declaration order.
    `passed` are the others that `through` and `dominates` go over, in the dump's order.
    """

    __slots__ = ("_bindings", "_key", "_layout", "_ops", "passed")

    def __init__(self, layout: KeyLayout, key: Key, passed: Sequence[int] = ()) -> None:
        self._layout = layout
        self._key = key
        self._bindings: dict[str, Value] | None = None
        self._ops: tuple[Op, ...] | None = None
        others = sorted(set(passed).difference(layout.op_ids(key))) if passed else ()
        self.passed = tuple(map(layout.graph.op_at, others)) if others else ()

    @property
    def ops(self) -> tuple[Op, ...]:
        """Made when first read, as a count needs none."""
        if self._ops is None:
            self._ops = tuple(map(self._layout.graph.op_at, self._layout.op_ids(self._key)))
        return self._ops

    @ops.setter
    def ops(self, ops: tuple[Op, ...]) -> None:
        self._ops = ops

    @property
    def pattern(self) -> Pattern:
        return self._layout.pattern

    @property
    def function(self) -> Function:
        return self.ops[0].region.function

    @property
    def bindings(self) -> Mapping[str, Value]:
        """The value of each label. One that only a branch not taken binds is left out."""
        if self._bindings is None:
            self._bindings = self._layout.values(self._layout.reported, self._key)
            if self._layout.keywords:
                self._bindings |= self._by_keyword()
        return self._bindings

    @property
    def lists(self) -> Mapping[str, tuple[Value | None, ...]]:
        """The operands that each `*label` stands for."""
        found = {
            call.rest: tuple(op.operands[len(call.operands) :]) for call, op in self._calls() if call.rest
        }
        return {label: found[label] for label in self.pattern.labels if label in found} if found else {}

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        """The attribute that each `key=label` stands for; and for each `**label`, sorted pairs of key and value."""
        found: dict[Label, Attribute] = {}
        for call, op in self._calls():
            for key, value in call.attributes:
                if isinstance(value, Reference) and not value_in(op.attributes[key], op):
                    found[value.label] = op.attributes[key]
            if call.other_attributes:
                found[call.other_attributes] = tuple(
                    (key, op.attributes[key]) for key in sorted(_unnamed(call, op))
                )
        return {label: found[label] for label in self.pattern.labels if label in found} if found else {}

    @property
    def removed(self) -> tuple[Op, ...]:
        """The ops that the pattern's `del`s name."""
        return tuple(self.ops[place] for place in self._layout.removed)

    @property
    def variant(self) -> Variant:
        return self._layout.variant

    def value_of(self, label: Label) -> Value | None:
        """The value of any label of the pattern as it was read, reported or not. None if it is absent."""
        layout = self._layout
        place = layout.places.get(layout.plan.variant.names.get(label, label))
        return (
            layout.values([(label, place)], self._key).get(label) if place else self._by_keyword().get(label)
        )

    def attribute_source(self, label: Label) -> tuple[Op, str] | None:
        """The op and the key that a `key=label` binds."""
        keys = (
            (op, key) for call, op in self._calls() for key, its in call.attributes if its == Reference(label)
        )
        return next(keys, None)

    def other_attributes(self, label: Label) -> tuple[Op, list[str]] | None:
        """The op and the keys that a `**label` binds."""
        found = ((op, _unnamed(call, op)) for call, op in self._calls() if call.other_attributes == label)
        return next(found, None)

    def restored(self, replacements: dict[Value, Value]) -> dict[Value, Value]:
        """A replacement's values, with whatever the match looked through put back."""
        return replacements

    def _by_keyword(self) -> dict[Label, Value]:
        """The attributes' labels that stand for values here, as these ops are passed those by keyword."""
        places = ((label, self.ops[place], key) for label, place, key in self._layout.keywords)
        return {label: value for label, op, key in places if (value := value_in(op.attributes[key], op))}

    def _calls(self) -> Iterator[tuple[Call, Op]]:
        return zip(self._layout.calls, self.ops, strict=True)

    def __getitem__(self, label: Any) -> Value:
        """The value of a label, or of a builder's pattern object."""
        return self.bindings[label if isinstance(label, str) else label.label]

    def __contains__(self, label: Any) -> bool:
        return (label if isinstance(label, str) else label.label) in self.bindings

    def __repr__(self) -> str:
        return f"<Match {self.pattern.name}: {' '.join(f'{k}={v.name}' for k, v in self.bindings.items())}>"


def _unnamed(call: Call, op: Op) -> list[str]:
    named = dict(call.attributes)
    return [key for key in op.attributes if key not in named]
