"""Gives the values inside a replacement their types, so that a query of the written dump sees them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from logicmatch.formats.common.clashes import check_replacements, check_results, fitting
from logicmatch.ir.edits import Edit, NewConstant, NewOp, is_new
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Op, Type, Value
from logicmatch.meaning.result_types import TypeInference
from logicmatch.meaning.type_rules import Attributes


def type_new_values(edit: Edit, attributes: Attributes, others: Iterable[Op] = ()) -> TypeInference:
    """Types the results of an edit's new ops, and gives the inference for those ops and for `others`.

    An op that no rule knows may be like one that was removed, on operands of the same types.
    A value that is replaced keeps the type that the dump states, so a replacement of another is refused.
    """
    new_ops = [item for item in edit.items() if isinstance(item, NewOp)]
    inference = TypeInference(edit.graph, [*new_ops, *others], attributes)
    kinds = {op.kind for op in new_ops}
    removed = {
        key: op for op in edit.removed if op.kind in kinds and (key := _key(op, attributes)) and _is_plain(op)
    }
    olds = {new: old for old, new in edit.replacements.items() if is_new(new)}
    for op in new_ops:
        _type_literals(op)
        with fitting(op):
            types = inference.result_types(op)
        check_results(op, types, olds)
        if any(value and is_new(value) and value.type.shape is None for value in op.results):
            like = removed.get(_key(op, attributes)) if removed else None
            for value, type in zip(op.results, _types(like.results) if like else types, strict=False):
                if value and is_new(value) and value.type.shape is None and type != UNKNOWN_TYPE:
                    value.type = type
    check_replacements(edit)
    return inference


def _listed(value: Value | None) -> Attribute:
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
    """Whether an op's result shapes have only numbers, or symbols that its operands bring."""
    brought = {size for _, shape in _types(op.operands) for size in shape or ()}
    sizes = (size for _, shape in _types(op.results) for size in (shape if shape is not None else [None]))
    return all(isinstance(size, int) or (size is not None and size in brought) for size in sizes)


def _key(op: Op, attributes: Attributes) -> Hashable:
    """All that an op's result types depend on. None if an operand is computed and no float, as it may hold sizes."""
    operands: list[Hashable] = []
    for value in op.operands:
        if value and value.type.shape is not None and "float" in (value.type.dtype or ""):
            operands.append(value.type)
        elif value is None or _listed(value) is not None:
            operands.append(_listed(value))
        else:
            return None
    return op.kind, len(op.results), tuple(operands), frozenset(attributes(op).items())
