"""Tuples, their items and aliases: none is an op, so each name leads straight to values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed, details_of
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Region, Type, Value


class TupleType(NamedTuple):
    fields: tuple[Type | TupleType, ...]


Stated = Type | TupleType
"""What an annotation says."""

Meaning = Value | list["Meaning"]
"""What a name stands for. A list is a tuple."""

VOID = TupleType(())

_FIXED_COUNTS = {"nn.batch_norm": 3, "nn.dropout": 2}


def implied_type(op_name: str, attributes: Mapping[str, Attribute]) -> Stated:
    """The tuple that a common op is known to give, for dumps without types."""
    count = _FIXED_COUNTS.get(op_name)
    if op_name == "split":
        cuts = attributes.get("indices_or_sections")
        count = len(cuts) + 1 if isinstance(cuts, tuple) else cuts if isinstance(cuts, int) else None
    elif op_name == "topk" and attributes.get("ret_type") == "both":
        count = 2
    if count is None:
        return UNKNOWN_TYPE
    if not 0 < count <= limits.RESULTS_PER_OP:
        raise ParseError(f"an op may have from 1 to {limits.RESULTS_PER_OP} results")
    return TupleType((UNKNOWN_TYPE,) * count)


class Tuples:
    """Makes the values of one dump. `item_name` spells an item, given its tuple's name and its index."""

    def __init__(self, item_name: str, text_length: int) -> None:
        self._item_name = item_name
        # A few lines can double a tuple again and again, so the items handed out are bounded by the text.
        self._spare_items = 5 * limits.RESULTS_PER_OP + text_length
        self._awaiting_name: set[Value] = set()
        self.opened: dict[Value, list[Meaning]] = {}  # the items taken from values of no stated type
        self._opened_before = 0
        self.unnamed_count = 0

    def fresh_name(self, stem: str) -> str:
        """A name from a value's place among the unnamed ones of its function."""
        self.unnamed_count += 1
        return f"{stem}#{self.unnamed_count}"

    def make(self, name: str, stated: Stated, is_arg: bool = False) -> Meaning:
        """A new value, or one for each item of a tuple."""
        if isinstance(stated, Type):
            return Value(name, stated, is_arg)
        return [self._make_item(name, index, field, is_arg) for index, field in enumerate(stated.fields)]

    def item(self, whole: Meaning, index: int) -> Meaning:
        if isinstance(whole, list):
            if index >= len(whole):
                raise ParseError(f"a tuple of {len(whole)} has no item {index}")
            return whole[index]
        if whole.type != UNKNOWN_TYPE or whole.is_const:
            raise ParseError(f"`{whole.name}` is not a tuple")
        # With no type stated, taking an item is the first sign that a value is a tuple.
        if index >= limits.RESULTS_PER_OP:
            raise ParseError(f"an op may have {limits.RESULTS_PER_OP} results at most")
        items = self.opened.setdefault(whole, [])
        for missing in range(len(items), index + 1):
            items.append(self._make_item(whole.name, missing, UNKNOWN_TYPE, whole.is_arg))
        return items[index]

    def bind(self, name: str, meaning: Meaning, stated: Stated) -> None:
        """An item takes the name of its first binding, and an untyped value that binding's type."""
        if isinstance(meaning, Value) and meaning in self._awaiting_name:
            self._awaiting_name.remove(meaning)
            meaning.name = name
        self.learn_type(meaning, stated)

    def learn_type(self, meaning: Meaning, stated: Stated) -> None:
        if isinstance(stated, Type):
            if isinstance(meaning, Value) and meaning.type == UNKNOWN_TYPE:
                is_opaque = stated == UNKNOWN_TYPE  # and says nothing new of a constant
                meaning.type = (
                    meaning.type if is_opaque and meaning.is_const else detailed(stated, details_of(meaning))
                )
        elif isinstance(meaning, list):
            for item, field in zip(meaning, stated.fields, strict=False):
                self.learn_type(item, field)
        elif meaning.type == UNKNOWN_TYPE and not meaning.is_const:
            for index, field in enumerate(stated.fields):
                self.learn_type(self.item(meaning, index), field)

    def flatten(self, meaning: Meaning) -> list[Value]:
        if isinstance(meaning, Value):
            return [meaning]
        values = []
        pending = meaning[::-1]
        while pending:
            item = pending.pop()
            if isinstance(item, Value):
                values.append(item)
            else:
                self._spend(len(item))
                pending += reversed(item)
        self._spend(len(meaning))
        return values

    def finish_function(self, body: Region) -> None:
        """Put their items in place of the values that turned out to be tuples."""
        if len(self.opened) > self._opened_before:
            regions = [body]
            for op in body.walk():
                op.operands, op.results = self._spread(op.operands), self._spread(op.results)
                op.writes = self._present(op.writes)
                regions += op.regions
            for region in regions:
                region.arguments = self._present(region.arguments)
                region.outputs = self._present(region.outputs)
        self.abandon_function()

    def abandon_function(self) -> None:
        self._opened_before = len(self.opened)
        self._awaiting_name.clear()
        self.unnamed_count = 0

    def _make_item(self, tuple_name: str, index: int, stated: Stated, is_arg: bool) -> Meaning:
        self._spend(1)
        item = self.make(self._item_name.format(tuple_name, index), stated, is_arg)
        if isinstance(item, Value):
            self._awaiting_name.add(item)
        return item

    def _spread(self, values: Sequence[Value | None]) -> list[Value | None]:
        spread: list[Value | None] = []
        pending: list[Meaning | None] = list(reversed(values))
        while pending:
            value = pending.pop()
            items = value if isinstance(value, list) else self.opened.get(value) if value else None
            if items is not None:
                self._spend(len(items))
                pending += reversed(items)
            elif not isinstance(value, list):
                spread.append(value)
        return spread

    def _present(self, values: Iterable[Value]) -> list[Value]:
        return [value for value in self._spread(list(values)) if value]

    def _spend(self, count: int) -> None:
        self._spare_items -= count
        if self._spare_items < 0:
            raise ParseError("the tuples stand for far more values than the dump has text")
