"""Checks new Relax ops against the signatures of TVMScript's functions, which scripts/relax_op_table.py lists."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from logicmatch.base.spelling import did_you_mean
from logicmatch.formats.common.integers import INTEGER_NAME
from logicmatch.formats.tvm.relax.read.expressions import FIRST_NUMBER_SLOT, is_plain_op
from logicmatch.ir.edits import Edit, NewOp, NewOpError

# How a literal is written in a slot: as it stands, as a shape, or as a tensor of int64. Other slots take any tensor.
BARE, SHAPE, INDICES = "bare", "shape", "indices"

# The slots that an op takes as one tuple.
TUPLE_SLOTS = {
    **dict.fromkeys(("concat", "stack", "einsum", "meshgrid"), slice(None)),
    **dict.fromkeys(("index_tensor", "invoke_closure", "invoke_pure_closure"), slice(1, None)),
    "index_put": slice(1, -1),
}


def sort_of(op: NewOp, slot: int) -> str | None:
    is_number = slot >= FIRST_NUMBER_SLOT.get(op.kind.removeprefix("relax."), len(op.operands))
    return BARE if is_number else _parameter(op, slot)[1]


def takes_integers(op: NewOp, slot: int) -> bool:
    key, sort = _parameter(op, slot)
    return sort in (SHAPE, INDICES) or (sort == BARE and bool(INTEGER_NAME.fullmatch(key)))


def _parameter(op: NewOp, slot: int) -> tuple[str, str | None]:
    """The name and the sort of the parameter that takes the operand in `slot`."""
    name = op.kind.removeprefix("relax.")
    row = _table().get(name) if is_plain_op(f"R.{name}") else None
    parameters: list[tuple[str, str]] = list(row[1].items()) if row else []
    joined = range(len(op.operands))[TUPLE_SLOTS.get(name, slice(0))]
    position = slot - sum(at <= slot for at in joined[1:])
    return parameters[position] if position < len(parameters) else ("", None)


def check_call(edit: Edit, op: NewOp, count: int) -> None:
    """Checks a call with `count` positional arguments. An unknown op or attribute only warns: another TVM may have
    it.
    """
    name, table = op.kind.removeprefix("relax."), _table()
    if name not in table and op.kind not in edit.graph.ops_by_kind:
        hint = did_you_mean(op.kind, [f"relax.{known}" for known in table]) or ""
        edit.warnings.append(
            f"`{op.kind}` is no known op of Relax, so TVM may refuse it. {hint}".rstrip(". ")
        )
    if not table.get(name):
        return
    needed, parameters = table[name][0], list(table[name][1])
    for key in op.attributes:
        if key not in parameters and op.carried.get(key, (op, ""))[0] is not op.like:
            edit.warnings.append(f"`{op.kind}` has no known attribute `{key}`, so TVM may refuse it")
    if count > len(parameters):
        fault = f"cannot have {count} operands"
    elif missing := [key for key in parameters[count:needed] if key not in op.attributes]:
        fault = f"needs `{missing[0]}`"
    elif twice := [key for key in parameters[:count] if key in op.attributes]:
        fault = f"is given `{twice[0]}` twice"
    else:
        return
    raise NewOpError(op, f"the new `{op.kind}` {fault}", f"It takes {', '.join(parameters) or 'nothing'}.")


@cache
def _table() -> Any:
    return json.loads(Path(__file__).with_name("ops.json").read_bytes())
