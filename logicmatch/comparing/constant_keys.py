"""Makes a short key of each constant's elements. Weights are read one at a time, and not kept."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from logicmatch.facts.terms import as_float32, is_rounded
from logicmatch.ir import tensors
from logicmatch.ir.parts import Attribute, Value

Digest = Callable[[tensors.Tensor], bytes | None]

IGNORED = b"ignored"
_STRUCTURAL = ("int32", "int64", "uint32", "uint64", "bool")
# An MLIR literal with its sizes and its element type.
_LITERAL = r"dense(?:_resource)?<[^<>]*+>(?=\s*:\s*(?:tensor|vector)<((?:\d+x)*+)(\w+))"


def is_weight(value: Value) -> bool:
    """Whether a constant is a weight. Scalars and short lists of sizes or axes are not: they say what is computed."""
    if value.tensor is None:
        return value.scalar is None
    most = tensors.SMALL_ELEMENTS if value.tensor.dtype in _STRUCTURAL else 1
    return not 0 <= value.tensor.size <= most


def without_weights(text: str) -> str:
    """An attribute's text without the elements of the weights inside it, such as those that IREE packs together."""

    is_packed = "#util.composite" in text

    def masked(literal: re.Match[str]) -> str:
        most = tensors.SMALL_ELEMENTS if literal[2] in ("i1", "i32", "i64", "ui32", "ui64", "index") else 1
        is_small = math.prod(map(int, literal[1].split("x")[:-1])) <= most
        return literal[0] if is_small and not is_packed else "dense<...>"

    return re.sub(_LITERAL, masked, text) if "dense" in text else text


def content(
    value: Value, with_weights: bool, spell: Callable[[Attribute], str], digest: Digest, with_doubles: bool
) -> bytes | None:
    """A key for a constant that is equal for equal elements, however they are stored.

    None if the dump does not hold them. `with_doubles` says that both sides hold all of a scalar's digits.
    """
    if (number := value.scalar) is not None:
        if with_doubles and isinstance(number, float) and is_rounded(number, value.type.dtype):
            return repr(number).encode()
        is_narrow = isinstance(number, float) and value.type.dtype in ("float32", "float16", "bfloat16")
        return spell(as_float32(number) if is_narrow else number).encode()
    # A list that is written as an operand has no dtype, so its facts may be read with another.
    if value.type.dtype is None and value.tensor and (numbers := value.tensor.small()) is not None:
        return spell(numbers).encode()
    if not with_weights and is_weight(value):
        return IGNORED
    held = digest(value.tensor) if value.tensor else None
    # What a dump leaves out is a weight, however small.
    return IGNORED if held is None and not with_weights else held
