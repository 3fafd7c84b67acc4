"""Spells a replacement's ops as lines of PIR. Raises ValueError for an op that cannot be written."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from logicmatch.formats.common.clashes import check_operands
from logicmatch.formats.common.integers import settle_integers
from logicmatch.formats.common.literals import list_as_tensor, printed_elements
from logicmatch.formats.common.new_types import type_new_values
from logicmatch.formats.pir import meaning
from logicmatch.formats.pir.write import arguments, spelling
from logicmatch.formats.pir.write.values import Values
from logicmatch.ir.dtypes import checked_scalar
from logicmatch.ir.edits import Edit, NewConstant, NewOp, NewTensor, is_new
from logicmatch.ir.parts import Attribute, Region, Type, Value

_OP_NAME = re.compile(r"[\w.]+(?:\(\w+\))?")
_WITH_REGIONS = (meaning.TERMINATOR, meaning.WHILE, "pd_op.if")


class NewOps:
    """Spells the new ops of one edit."""

    def __init__(self, edit: Edit) -> None:
        settle_integers(edit, arguments.takes_integers)
        self._inference = type_new_values(edit, arguments.significant_attributes)
        check_operands(edit, self._inference.broadcasts_pair, arguments.agreeing)
        self._edit = edit
        self._replaced = {new: old for old, new in edit.replacements.items() if is_new(new)}
        self._result_counts: dict[str, set[int]] = {}

    def lines(self, op: NewOp, region: Region, values: Values) -> list[str]:
        """The lines of a new op: a constant op for each literal, then the op itself."""
        self._check(op)
        lines = []
        operands, is_elementwise = list(op.operands), self._inference.broadcasts_pair(op)
        for index, value in enumerate(operands):
            if isinstance(value, NewConstant) and _is_tensor(value.literal, is_elementwise):
                dtype = value.type.dtype if is_elementwise else None
                value = operands[index] = list_as_tensor(value.literal, dtype)
            if isinstance(value, NewConstant):
                constant = _constant(value, is_elementwise)
                operands[index] = constant.results[0]
                lines += self.lines(constant, region, values)
            elif isinstance(value, NewTensor):
                lines += self.tensor_lines(value, region, values)
        results = list(filter(None, op.results))
        for value in filter(is_new, results):
            self._introduce(value, op, list(filter(None, operands)), values)
        names = ", ".join(values.name(value, region) for value in operands)
        line = (
            f'({", ".join(map(values.name, results))}) = "{op.kind}" ({names}) '
            f"{spelling.attribute_list(self._attributes(op, results, values))} : "
            f"({', '.join(map(values.type, operands))}) -> {', '.join(map(values.type, results))}"
        )
        return [*lines, line + notes(results, values)]

    def tensor_lines(self, tensor: NewTensor, region: Region, values: Values) -> list[str]:
        """The op that makes a computed constant, unless it has been written."""
        return [] if values.is_named(tensor) else self.lines(_maker(tensor), region, values)

    def _check(self, op: NewOp) -> None:
        if not _OP_NAME.fullmatch(op.kind) or op.kind in _WITH_REGIONS:
            raise ValueError("it is no name of a plain op")
        # A `pd_op` has a fixed number of results, as a list of tensors is one.
        if op.kind not in self._result_counts:
            others = self._edit.graph.ops_by_kind.get(op.kind, ()) if op.kind.startswith("pd_op.") else ()
            self._result_counts[op.kind] = {len(other.results) for other in others}
        if (counts := self._result_counts[op.kind]) and len(op.results) not in counts:
            raise ValueError(f"it has {min(counts)} result(s) elsewhere in the dump, not {len(op.results)}")

    def _introduce(self, value: Value, op: NewOp, operands: Sequence[Value], values: Values) -> None:
        if value in self._replaced and not isinstance(value, NewTensor):
            values.add(value, values.type(self._replaced[value]), values.note(self._replaced[value]))
        elif op.kind == "builtin.combine":
            values.add(value, f"vec[{','.join(map(values.type, operands))}]", spelling.NO_NOTE)
        else:
            values.add(value, spelling.tensor_type(value.type), values.note_for(value.type, operands))
            if value.type.shape is None:
                self._edit.warnings.append(
                    f"the type of the new {op.kind}'s result is not known, and is written as {spelling.NULL_TYPE}"
                )

    def _attributes(self, op: NewOp, results: Sequence[Value], values: Values) -> Mapping[str, str]:
        spelled = {}
        flags = tuple(_stops_gradient(self._replaced.get(value, value)) for value in results)
        if flags and None not in flags:
            spelled["stop_gradient"] = spelling.attribute(flags)
        for key, value in op.attributes.items():
            if key in op.carried:
                source, source_key = op.carried[key]
                spelled[key] = spelling.entries(values.parts(source).attributes)[source_key]
            else:
                spelled[key] = spelling.op_attribute(key, value)
        return spelled


def notes(results: Sequence[Value], values: Values) -> str:
    return f" {{ {', '.join(map(values.note, results))} }}" if values.has_notes else ""


def _stops_gradient(value: Value) -> Attribute:
    old = None if is_new(value) else value.producer
    flags = old.attributes.get("stop_gradient") if old else None
    is_listed = old and isinstance(flags, tuple) and len(flags) == len(old.results)
    return flags[old.results.index(value)] if old and isinstance(flags, tuple) and is_listed else None


def _constant(value: NewConstant, is_elementwise: bool) -> NewOp:
    literal = value.literal
    attributes: dict[str, Attribute] = {"place": "Place(cpu)", "stop_gradient": (True,)}
    if isinstance(literal, tuple):
        result = Value("", Type("int64", (len(literal),)))
        return NewOp("pd_op.full_int_array", (), [result], attributes | {"dtype": "int64", "value": literal})
    if not isinstance(literal, int | float):
        raise ValueError(f"a literal operand is a number or a list of numbers, not {literal!r}")
    dtype = "bool" if isinstance(literal, bool) else "int64" if isinstance(literal, int) else "float32"
    # Elsewhere a number is an axis or a factor, which has a dtype of its own.
    if is_elementwise and value.type.dtype:
        dtype, attributes["place"] = value.type.dtype, "Place(undefined:0)"
    checked_scalar(dtype, literal)
    number = int(literal) if isinstance(literal, bool) else literal
    result = Value("", Type(dtype, ()))
    return NewOp("pd_op.full", (), [result], attributes | {"dtype": dtype, "shape": (), "value": number})


def _is_tensor(literal: Attribute, is_elementwise: bool) -> bool:
    """Whether a list literal is a tensor. A list of integers holds sizes or axes, unless the op is elementwise."""
    return isinstance(literal, tuple) and (is_elementwise or not all(type(item) is int for item in literal))


def _maker(tensor: NewTensor) -> NewOp:
    elements, (dtype, shape) = printed_elements(tensor), tensor.type
    flat: tuple[Attribute, ...] = (elements,)
    for _ in shape or ():
        flat = tuple(item for row in flat if isinstance(row, tuple) for item in row)
    flat = tuple(int(item) if isinstance(item, bool) else item for item in flat)
    attributes: dict[str, Attribute] = {
        "dtype": dtype,
        "place": "Place(undefined:0)",
        "stop_gradient": (True,),
    }
    if dtype == "int64" and len(shape or ()) == 1:
        return NewOp(
            "pd_op.full_int_array", (), [tensor], attributes | {"place": "Place(cpu)", "value": flat}
        )
    attributes["shape"] = tuple(size for size in shape or () if isinstance(size, int))
    if len(set(map(repr, flat))) == 1:
        return NewOp("pd_op.full", (), [tensor], attributes | {"value": flat[0]})
    return NewOp("pd_op.assign_value", (), [tensor], attributes | {"values": flat})
