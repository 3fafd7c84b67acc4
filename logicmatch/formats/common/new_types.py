"""Gives the values inside a replacement their types, so that a query of the written dump sees them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence

from logicmatch.formats.common.clashes import check_replacements, check_results, fitting
from logicmatch.ir.edits import Edit, NewConstant, NewOp, is_new
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Op, Type, Value

Rule = Callable[[Op, Sequence[Type]], Sequence[Type]]
"""The types of an op's results, given its operands'. Empty if they are not known."""

Meant = Callable[[Op], Mapping[str, Attribute]]
"""The attributes that bear on what an op computes, with their defaults."""


def type_new_values(edit: Edit, rule: Rule, meant: Meant) -> None:
    """An op that no rule knows may be one that was removed, on operands of the same types.

    A value that is replaced keeps the type that the dump states, so a replacement of another is refused.
    """
    new_ops = [item for item in edit.items() if isinstance(item, NewOp)]
    kinds = {op.kind for op in new_ops}
    removed = {
        key: op for op in edit.removed if op.kind in kinds and (key := _key(op, meant)) and _is_plain(op)
    }
    olds = {new: old for old, new in edit.replacements.items() if is_new(new)}
    for op in new_ops:
        _type_literals(op)
        with fitting(op):
            types = rule(op, _types(op.operands))
        check_results(op, types, olds)
        if any(value and is_new(value) and value.type.shape is None for value in op.results):
            like = removed.get(_key(op, meant)) if removed else None
            for value, type in zip(op.results, _types(like.results) if like else types, strict=False):
                if value and is_new(value) and value.type.shape is None and type != UNKNOWN_TYPE:
                    value.type = type
    check_replacements(edit)


def listed(value: Value | None) -> Attribute:
    """The numbers of a small constant operand."""
    if isinstance(value, NewConstant):
        return value.literal
    if value is None:
        return None
    return value.tensor.small() if value.tensor and value.scalar is None else value.scalar


def _types(values: Sequence[Value | None]) -> list[Type]:
    return [value.type if value else UNKNOWN_TYPE for value in values]


def _type_literals(op: NewOp) -> None:
    others = (value.type.dtype for value in op.operands if value and not isinstance(value, NewConstant))
    dtype = next((dtype for dtype in others if dtype not in (None, "bool")), None)
    for value in op.operands:
        if isinstance(value, NewConstant) and value.type.dtype is None:
            value.type = Type(dtype, None if value.scalar is None else ())


def _is_plain(op: Op) -> bool:
    """Whether its results' shapes have only numbers, or symbols that its operands bring."""
    brought = {size for _, shape in _types(op.operands) for size in shape or ()}
    sizes = (size for _, shape in _types(op.results) for size in (shape if shape is not None else [None]))
    return all(isinstance(size, int) or (size is not None and size in brought) for size in sizes)


def _key(op: Op, meant: Meant) -> Hashable:
    """None where its results' types may depend on more than it says. Integers can be sizes."""
    operands: list[Hashable] = []
    for value in op.operands:
        if value and value.type.shape is not None and "float" in (value.type.dtype or ""):
            operands.append(value.type)
        elif value is None or listed(value) is not None:
            operands.append(listed(value))
        else:
            return None
    return op.kind, len(op.results), tuple(operands), frozenset(meant(op).items())
