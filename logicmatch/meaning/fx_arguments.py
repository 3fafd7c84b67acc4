"""What an FX call says of its arguments, beyond its operands and attributes. encodings/vocabulary/aten.lp reads it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from logicmatch.ir.graph import Graph
from logicmatch.ir.keywords import OPERAND, index_in
from logicmatch.ir.parts import SYNTAX, Attribute, Op, Value

DIALECTS = ("aten", "inductor", "torch")

_WHOLE_INDEX = -1
_SLICE = re.compile(r"slice(\(.*\))")
_FLAT_INDEX = re.compile(r"\[%, \[?([^][]*)\]?\]")
_ENTRY = re.compile(r"slice\((?:%|None), (?:%|None), (?:%|None)\)|%|None")


def keywords(op: Op) -> tuple[tuple[str, int], ...]:
    """The name and the index of each operand that was passed by keyword."""
    return tuple((name, index) for name, setting in op.attributes.items() for index in _indexes(setting))


def _indexes(setting: Attribute) -> range:
    """Each item of a list that holds a value is an operand."""
    items = setting if isinstance(setting, tuple) and index_in(setting) is None else (setting,)
    firsts = [index - place for place, index in enumerate(map(index_in, items)) if index is not None]
    return range(firsts[0], firsts[0] + len(items)) if firsts else range(0)


def literals(op: Op) -> tuple[tuple[int, Attribute], ...]:
    """The index and the content of each operand that is a text, or a list of more than whole numbers."""
    if _is_subscript(op):
        return tuple((_WHOLE_INDEX, entries) for entries in _computed_index(op))
    return tuple((index, content) for index, value in enumerate(op.operands) for content in _content(value))


def literal_ids(graph: Graph, ops: Sequence[Op], values: Sequence[Value]) -> set[int]:
    """The ids of the operands that `literals` could give. `ops` and `values` are the graph's samples."""
    constants, subscripts = set(filter(_may_be_literal, set(values))), set(filter(_is_subscript, set(ops)))
    found = [graph.value_at(id_) for id_, sample in enumerate(values) if sample in constants]
    indexing = (graph.op_at(id_) for id_, sample in enumerate(ops) if sample in subscripts)
    indexes = (op.operands[index] for op in indexing for index, _ in literals(op))
    return {value.id for value in found if list(_content(value))} | {value.id for value in indexes if value}


def _is_subscript(op: Op) -> bool:
    return op.kind == "operator.getitem" and SYNTAX in op.attributes


def _may_be_literal(value: Value) -> bool:
    tensor = value.tensor
    return value.is_const and (not tensor or (tensor.dtype != "int64" and tensor.size > 1))


def _computed_index(op: Op) -> Iterator[Attribute]:
    """An index whose slices have computed bounds is spread over the operands. This puts it together again."""
    found = _FLAT_INDEX.fullmatch(str(op.attributes[SYNTAX]))
    widths = [3 if entry.startswith("slice") else 1 for entry in _ENTRY.findall(found[1])] if found else []
    if widths and sum(widths) == len(op.operands) - 1:
        parts = (_part(index, value) for index, value in enumerate(op.operands[1:], 1))
        yield tuple(
            next(parts) if width == 1 else ("slice", *[next(parts) for _ in range(3)]) for width in widths
        )


def _part(index: int, value: Value | None) -> Attribute:
    if value is None:
        return None
    return value.scalar if type(value.scalar) is int else next(_content(value), (OPERAND, index))


def _content(value: Value | None) -> Iterator[Attribute]:
    if value and _may_be_literal(value) and value.name.startswith(("'", "[")):
        try:
            yield _with_slices(ast.literal_eval(value.name))
        except (ValueError, SyntaxError, RecursionError):
            return


def _with_slices(literal: Attribute | list[Attribute]) -> Attribute:
    """A slice becomes `("slice", start, stop, step)`."""
    if isinstance(literal, list | tuple):
        return tuple(map(_with_slices, literal))
    found = _SLICE.fullmatch(literal) if isinstance(literal, str) else None
    return ("slice", *ast.literal_eval(found[1])) if found else literal
