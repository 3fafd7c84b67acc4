"""Refuses a new op that MLIR's verifier is sure to refuse. A fault is a ValueError."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from logicmatch.base.spelling import nearest
from logicmatch.ir.edits import NewOp
from logicmatch.ir.parts import Attribute, Type
from logicmatch.patterns.opcodes import CustomName
from logicmatch.registries.registry import choices, registry_of

_TAKES_FLOATS = re.compile(
    r"arith\.(?:\w+f|fpto[su]i)|math\.(?:absf|powf|exp|log|r?sqrt|tanh|erf|sin|cos)"
    r"|(?:stable|m)hlo\.(?:exponential|log|logistic|r?sqrt|tanh|sine|cosine|floor|ceil)"
)
_TAKES_INTEGERS = re.compile(
    r"arith\.(?!fpto)(?:\w+i|[su]itofp)|(?:stable|m)hlo\.(?:and|or|xor|not|shift_\w+)"
)
_NEEDS = {"arith.cmpi": "predicate", "arith.cmpf": "predicate", "stablehlo.compare": "comparison_direction"}


def check_op(
    op: NewOp, types: Sequence[Type], count: int, attributes: Mapping[str, Attribute], result: Type
) -> None:
    """`count` is how many operands it has. An op whose name was written with `custom=True` is taken on trust."""
    registry, kind = registry_of("mlir"), op.kind
    if isinstance(kind, CustomName) or (op.like and len(op.like.operands) == count and op.carried):
        return
    if registry.rules_on(kind) and not registry.has(kind):
        dialect = kind.partition(".")[0] + "."
        if meant := nearest(kind, (one for one in registry.kinds() if one.startswith(dialect))):
            raise ValueError(f'there is no such op. Write `{meant}`, or else op("{kind}", custom=True)')
    counts = registry.operand_counts(kind)
    if counts and count not in counts and not (op.like and len(op.like.operands) == count):
        raise ValueError(f"it cannot take {count} operand{'s' * (count != 1)}")
    if kind in _NEEDS and attributes.get(_NEEDS[kind]) is None:
        raise ValueError(f"it needs a `{_NEEDS[kind]}`")
    for key, text in attributes.items():
        known = choices("mlir", kind, key)
        if known and isinstance(text, str) and text.isidentifier() and text not in known:
            raise ValueError(f"its {key} must be one of {', '.join(known)}")
    dtype = (types[0].dtype or "") if types else ""
    if (_TAKES_FLOATS.fullmatch(kind) and re.fullmatch(r"u?int\d+|bool", dtype)) or (
        _TAKES_INTEGERS.fullmatch(kind) and "float" in dtype
    ):
        raise ValueError(f"it cannot take {dtype}")
    if kind == "stablehlo.broadcast_in_dim" and not all(isinstance(size, int) for size in result.shape or ()):
        raise ValueError("its result cannot have a size that is only known at run time")
