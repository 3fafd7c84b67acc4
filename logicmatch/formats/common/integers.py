"""Turns a replacement's whole floats, such as `/` gives, into integers where they are sizes or axes."""

from __future__ import annotations

import re
from collections.abc import Callable

from logicmatch.ir.edits import Edit, NewConstant, NewOp, NewOpError
from logicmatch.ir.parts import Attribute

# These formats have no table of their attributes' types, but agree on the names.
INTEGER_NAME = re.compile(
    r"(?:\w+_)?(?:ax[ei]s|dims?|shape|size|groups|sections|padding|strides|dilations?|index|indices|k)|num(?:_\w+)?"
    r"|newshape|perm|paddings|pad_width|begin|reps|repeats|channels|units|depth|upscale_factor|ksize|[nm]"
)
_ADVICE = "Divide with //, or leave such matches out with an `assert`."


def settle_integers(edit: Edit, takes_integers: Callable[[NewOp, int], bool]) -> None:
    """Turns the whole floats in an edit's new ops into integers.

    `takes_integers` says that an op's operand holds sizes or axes, where a fraction is refused.
    """
    for op in edit.items():
        if not isinstance(op, NewOp):
            continue
        for slot, value in enumerate(op.operands):
            if isinstance(value, NewConstant) and _has_float(value.literal) and takes_integers(op, slot):
                literal = whole(value.literal)
                if _has_float(literal):
                    cause = f"operand {slot} of `{op.kind}` takes whole numbers, not {value.literal!r:.60}"
                    raise NewOpError(op, cause, _ADVICE)
                value.literal, value.scalar = literal, literal if isinstance(literal, int) else None
        for key, its in op.attributes.items():
            is_named = INTEGER_NAME.fullmatch(key) or (key == "end" and isinstance(its, tuple))
            if is_named and key not in op.carried and _has_float(its):
                op.attributes = {**op.attributes, key: whole(its)}
                if _has_float(op.attributes[key]):
                    edit.warnings.append(f"`{key}` of `{op.kind}` is {its!r:.60}, but may have to be whole")


def whole(numbers: Attribute) -> Attribute:
    if isinstance(numbers, tuple):
        return tuple(map(whole, numbers))
    return int(numbers) if isinstance(numbers, float) and numbers.is_integer() else numbers


def _has_float(numbers: Attribute) -> bool:
    return any(map(_has_float, numbers)) if isinstance(numbers, tuple) else isinstance(numbers, float)
