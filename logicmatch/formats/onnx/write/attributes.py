"""Builds AttributeProtos of the types that an op's schema asks for. Raises ValueError for a value that does not fit."""

from __future__ import annotations

from typing import Any

from logicmatch.formats.onnx import attributes as kinds
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import CODES
from logicmatch.formats.onnx.write.literals import natural_dtype, tensor_of
from logicmatch.ir.dtypes import checked_array
from logicmatch.ir.parts import Attribute

_SINGLE = {kinds.FLOAT: "f", kinds.INT: "i", kinds.STRING: "s"}
_LISTS = {kinds.FLOATS: "floats", kinds.INTS: "ints", kinds.STRINGS: "strings"}
_DTYPES = {kinds.FLOAT: "float32", kinds.FLOATS: "float32", kinds.INT: "int64", kinds.INTS: "int64"}


def literal_attribute(key: str, value: Attribute, wanted: int | None = None, dtype: str | None = None) -> Any:
    """The AttributeProto of a literal.

    `wanted` is the schema's type for it, which says whether a 1 is a float. `dtype` is for a tensor.
    """
    items = value if isinstance(value, tuple) else (value,)
    kind = wanted or _natural_kind(value, items)
    attribute = messages().AttributeProto(name=key, type=kind)
    if kind == kinds.TENSOR:
        attribute.t.CopyFrom(tensor_of(key, checked_array(value, dtype or natural_dtype([value]))))
        return attribute
    if kind == kinds.INT and isinstance(value, str) and value in CODES:
        items = (CODES[value],)  # as in Cast(x, to="float16")
    is_text = kind in (kinds.STRING, kinds.STRINGS)
    if not all(isinstance(item, str if is_text else int | float) for item in items) or not (
        kind in _LISTS or (kind in _SINGLE and len(items) == 1)
    ):
        raise ValueError(f"it takes {type(attribute).AttributeType.Name(kind).lower()}, not {value!r:.60}")
    content = (
        [str(item).encode() for item in items] if is_text else checked_array(items, _DTYPES[kind]).tolist()
    )
    if kind in _LISTS:
        getattr(attribute, _LISTS[kind]).extend(content)
    else:
        setattr(attribute, _SINGLE[kind], content[0])
    return attribute


def _natural_kind(value: Attribute, items: tuple[Attribute, ...]) -> int:
    if any(isinstance(item, tuple) for item in items):
        return kinds.TENSOR
    if any(isinstance(item, str) for item in items):
        single, listed = kinds.STRING, kinds.STRINGS
    elif any(isinstance(item, float) for item in items):
        single, listed = kinds.FLOAT, kinds.FLOATS
    else:
        single, listed = kinds.INT, kinds.INTS
    return listed if isinstance(value, tuple) else single
