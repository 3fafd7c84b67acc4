"""Operands that an op is passed by keyword, as in FX. The keyword's attribute holds `("%operand", index)`."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from logicmatch.ir.parts import Attribute, Op, Value

OPERAND = "%operand"
VALUE = "%value"
"""Facts hold `("%value", id)` in its place, so that two ops that are passed one value have equal attributes."""


def index_in(attribute: Attribute, mark: str = OPERAND) -> int | None:
    """The index in an attribute that marks an operand, or None for any other attribute."""
    match attribute:
        case (str(first), int(index)) if first == mark:
            return index
    return None


def value_in(attribute: Attribute, op: Op) -> Value | None:
    """The operand that one of `op`'s attributes stands for, if it is one."""
    index = index_in(attribute)
    return op.operands[index] if index is not None and 0 <= index < len(op.operands) else None


def as_fact(attribute: Attribute, op: Op) -> Attribute:
    """One of `op`'s attributes, with a value's id for each index of an operand."""
    return _mapped(attribute, OPERAND, lambda its: (VALUE, value.id) if (value := value_in(its, op)) else its)


def from_facts(op: Op, value_of: Callable[[int], Value]) -> dict[str, Attribute]:
    """The attributes of `op`, with `as_fact` undone. Operands that come by keyword are its last."""
    free = list(enumerate(op.operands))

    def operand(marked: Attribute) -> Attribute:
        value = value_of(index_in(marked, VALUE) or 0)
        slot = next((slot for slot in reversed(free) if slot[1] is value), None)
        if slot is None:
            return marked
        free.remove(slot)
        return OPERAND, slot[0]

    return {key: _mapped(its, VALUE, operand) for key, its in op.attributes.items()}


def in_key_order(op: Op) -> tuple[list[int], dict[str, Attribute]] | None:
    """The operand indexes and the attributes that `op` would have if its keywords were written in sorted order.

    None if it is passed no operand by keyword.
    """
    named = [index for key in sorted(op.attributes) for index in _indexes(op.attributes[key])]
    if not named or not all(0 <= index < len(op.operands) for index in named):
        return None
    order = [*sorted(set(range(len(op.operands))).difference(named)), *named]
    places: dict[Attribute, Attribute] = {(OPERAND, old): (OPERAND, new) for new, old in enumerate(order)}
    return order, {key: _mapped(its, OPERAND, places.__getitem__) for key, its in op.attributes.items()}


def _indexes(attribute: Attribute) -> Iterator[int]:
    if (index := index_in(attribute)) is not None:
        yield index
    elif isinstance(attribute, tuple):
        for item in attribute:
            yield from _indexes(item)


def _mapped(attribute: Attribute, mark: str, change: Callable[[Attribute], Attribute]) -> Attribute:
    if type(attribute) is not tuple:
        return attribute
    if index_in(attribute, mark) is not None:
        return change(attribute)
    return (
        tuple([_mapped(item, mark, change) for item in attribute])
        if tuple in map(type, attribute)
        else attribute
    )
