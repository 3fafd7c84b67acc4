"""Spells types, numbers and attribute values as Relay prints them."""

from __future__ import annotations

from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.formats.tvm.write.literals import quote, tuple_of
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import Attribute, Value

_SUFFIXES = {"float32": "f", "float16": "f16", "float64": "f64", "int32": "", "bool": ""}
_SUFFIXES |= {f"int{bits}": f"i{bits}" for bits in (8, 16, 64)}


def type_text(meaning: Meaning) -> str | None:
    """The type of a value or tuple, or None unless all of it is known."""
    if isinstance(meaning, Value):
        dtype, shape = meaning.type
        if dtype is None or shape is None:
            return None
        dims = ", ".join("?" if size is None else str(size) for size in shape)
        return f"Tensor[({dims}), {dtype}]" if shape else dtype
    fields = list(filter(None, map(type_text, meaning)))
    return tuple_of(fields) if len(fields) == len(meaning) else None


def type_comment(meaning: Meaning) -> str:
    return f" /* ty={text} */" if (text := type_text(meaning)) else ""


def scalar(value: Scalar, dtype: str) -> str:
    """The literal of a number. A dtype that has no literals gets a cast of one."""
    if dtype in _SUFFIXES:
        return f"{value!r}".removesuffix(".0") + _SUFFIXES[dtype]
    plain = "float32" if isinstance(value, float) else "int32" if abs(value) < 2**31 else "int64"
    return f'cast({scalar(value, plain)}, dtype="{dtype}")'


def attribute(value: Attribute) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(attribute, value))}]"
    if isinstance(value, float):
        return f"{value!r}".removesuffix(".0") + "f"
    return quote(value) if isinstance(value, str) else str(value)
