"""Spells the ops that a replacement adds."""

from __future__ import annotations

import math
import re

from logicmatch.formats.common.literals import list_as_tensor, printed_elements
from logicmatch.formats.tvm.relax.read.expressions import is_plain_op
from logicmatch.formats.tvm.relax.write.printer_state import RelaxState
from logicmatch.formats.tvm.relax.write.signatures import (
    BARE,
    INDICES,
    SHAPE,
    TUPLE_SLOTS,
    check_call,
    sort_of,
)
from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.formats.tvm.write.literals import keyword, quote, refusal, tuple_of, typed_number
from logicmatch.formats.tvm.write.names import values_in
from logicmatch.ir.edits import NewConstant, NewOp, NewOpError, NewTensor
from logicmatch.ir.parts import Attribute, Value

_PACKED = ("call_packed", "call_pure_packed", "call_inplace_packed")


def attribute(value: Attribute) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(attribute, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return quote(value) if isinstance(value, str) else repr(value)


def new_call(printer: RelaxState, op: NewOp, meaning: Meaning) -> str:
    name, attributes, edit = op.kind.removeprefix("relax."), dict(op.attributes), printer.edit
    if not re.fullmatch(r"relax(\.[^\W\d]\w*)+", op.kind) or name in ("If", "Function"):
        advice = 'Name an op as in relax.nn.gelu, or call out with relax.call_dps_packed(x, callee="f").'
        raise refusal(edit, f"`{op.kind}` cannot be written as a Relax op", advice)
    arguments = [_operand(printer, op, slot, value) for slot, value in enumerate(op.operands)]
    callee, typed = f"R.{name}", []
    if name in TUPLE_SLOTS:
        arguments[TUPLE_SLOTS[name]] = [tuple_of(arguments[TUPLE_SLOTS[name]])]
        typed = _result_keyword(printer, op, meaning) if "closure" in name else []
    elif name == "match_cast":
        arguments += _result_types(printer, op, meaning)
    elif name == "Call" or not is_plain_op(callee):
        if not isinstance(called := attributes.pop("callee", None), str):
            raise refusal(edit, f"the new `{op.kind}` does not say what it calls", 'Give it callee="name".')
        if name == "Call":
            is_local = bool(arguments) and (first := op.operands[0]) is not None and first.name == called
            callee = arguments.pop(0) if is_local else printer.global_name(called)
        else:
            target = printer.global_name(called) if "tir" in name or name == "make_closure" else quote(called)
            arguments = [target, *(arguments if name in _PACKED else [tuple_of(arguments)])]
            typed = [] if name == "make_closure" else _result_keyword(printer, op, meaning)
    if is_plain_op(f"R.{name}") and name != "Call" and not typed:
        check_call(edit, op, len(arguments))
    for key, value in attributes.items():
        arguments.append(keyword(edit, key, printer.carried_text(op, key) or attribute(value)))
    return f"{callee}({', '.join([*arguments, *typed])})"


def _result_keyword(printer: RelaxState, op: NewOp, meaning: Meaning) -> list[str]:
    types = _result_types(printer, op, meaning)
    if op.kind.endswith(("call_tir", "call_tir_inplace", "call_tir_with_grad", "call_dps_packed", "py_func")):
        key = "out_sinfo" if printer.uses_sinfo else "out_ty"
        return [f"{key}={types[0] if isinstance(meaning, Value) else '[' + ', '.join(types) + ']'}"]
    whole = types[0] if isinstance(meaning, Value) else f"R.Tuple({', '.join(types)})"
    return [f"{'sinfo_args' if printer.uses_sinfo else 'ty_args'}=({whole},)"]


def _result_types(printer: RelaxState, op: NewOp, meaning: Meaning) -> list[str]:
    types = [printer.annotations.known(value) for value in values_in(meaning)]
    if None in types:
        raise refusal(
            printer.edit,
            f"`{op.kind}` must state the type of its result, which is not known",
            "Let it replace a value whose type the dump states.",
        )
    return list(filter(None, types))


def _operand(printer: RelaxState, op: NewOp, slot: int, value: Value | None) -> str:
    if value is None:
        return "None"
    sort = sort_of(op, slot)
    if isinstance(value, NewConstant):
        literal = value.literal
    elif isinstance(value, NewTensor) and value.scalar is None and sort in (BARE, SHAPE):
        literal = printed_elements(value)
    else:
        literal, written = value.scalar, printer.index.literals.get(value, "")
        takes_tensors = printer.inference.needs_one_dtype(op) or op.kind == "relax.full"
        is_misfit = takes_tensors if printer.is_bare(value) else sort == BARE
        if literal is None or not written or not is_misfit:
            return printer.spell_value(value)
    return _literal(printer, op, slot, literal)


def _literal(printer: RelaxState, op: NewOp, slot: int, literal: Attribute) -> str:
    """The text of a literal as the op takes it in `slot`. Where that is not known, a list of integers is a shape."""
    sort, dtype = sort_of(op, slot), _dtype(printer, op)
    if sort == BARE or (sort == SHAPE and not isinstance(literal, tuple)):
        return tuple_of(list(map(attribute, literal))) if isinstance(literal, tuple) else attribute(literal)
    if isinstance(literal, str):
        return f"R.str({quote(literal)})"
    if isinstance(literal, int | float) and sort != INDICES:
        number, own = typed_number(printer.edit, op, literal, dtype, printer.inference.needs_one_dtype(op))
        return f"R.const({attribute(number)}, {quote(own)})"
    are_integers = isinstance(literal, tuple) and all(isinstance(item, int) for item in literal)
    if are_integers and sort in (SHAPE, None):
        return f"R.shape({attribute(literal)})"
    if sort == INDICES:
        dtype = "int64"
    elif (op.kind, slot) == ("relax.where", 0):
        dtype = "bool"
    elif not (are_integers or printer.inference.needs_one_dtype(op) or "float" in (dtype or "")):
        dtype = None  # such as the scales of quantised integers
    try:
        return printer.constant(list_as_tensor(literal, dtype))
    except ValueError as fault:
        raise NewOpError(op, f"operand {slot} of `{op.kind}` cannot be {literal!r:.60}: {fault}") from None


def _dtype(printer: RelaxState, op: NewOp) -> str | None:
    """The dtype of an op's first tensor, not counting a condition."""
    tensors = [value for value in op.operands if value and not isinstance(value, NewConstant)]
    tensors.sort(key=lambda value: value.scalar is not None)
    dtypes = [printer.annotations.type_of(value).dtype for value in (*tensors, *filter(None, op.results))]
    return next((dtype for dtype in dtypes if dtype not in (None, "bool")), next(filter(None, dtypes), None))
