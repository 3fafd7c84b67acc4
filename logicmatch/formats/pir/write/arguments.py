"""What Paddle makes of a new op's attributes and operands."""

from __future__ import annotations

from collections.abc import Sequence

from logicmatch.ir.parts import Attribute, Op, Value

_SIZED = (
    "argmax argmin concat cumsum expand gather max mean min pool2d prod reshape roll slice split split_with_num"
    " squeeze strided_slice sum tile topk unsqueeze"
)
TAKE_SIZES = frozenset(f"pd_op.{name}" for name in _SIZED.split())
_NOTES = ("stop_gradient", "struct_name", "op_callstack")


def significant_attributes(op: Op) -> dict[str, Attribute]:
    return {key: value for key, value in op.attributes.items() if key not in _NOTES}


def takes_integers(op: Op, slot: int) -> bool:
    return slot > 0 and op.kind in TAKE_SIZES


def agreeing(op: Op) -> Sequence[Value | None]:
    """The operands that must have one dtype. Paddle's Python casts first, but one kernel adds 16 bits to float32."""
    first, second = (value and value.type.dtype for value in op.operands)
    is_mixed = (op.kind, first) == ("pd_op.add", "float32") and second in ("float16", "bfloat16")
    return () if is_mixed else op.operands
