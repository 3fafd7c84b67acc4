"""Encodes plain values as AttrValue messages. Each function raises ValueError for a value that does not fit."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from typing import Any

from logicmatch.formats.common.integers import whole
from logicmatch.formats.graphdef.attributes import DTYPES
from logicmatch.formats.graphdef.tensors import STORAGE
from logicmatch.ir.dtypes import byte_size, checked_scalar
from logicmatch.ir.edits import NewTensor
from logicmatch.ir.parts import Attribute, Type

_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b", "type": "type"}
_SORTS = {bool: "bool", int: "int", float: "float", str: "string"}
_DTYPE_KEY = re.compile(r"T|T[A-Z]?[a-z]*s|T(?:in|out|idx)|dtype|out_type")


def encode(target: Any, value: Attribute, sort: str, dtype: str | None = None) -> None:
    """Stores `value` in an AttrValue. `sort` is an attribute's declared type. `dtype` is that of a tensor."""
    if not sort.startswith("list("):
        if sort in _FIELDS:
            setattr(target, _FIELDS[sort], _scalar(value, sort))
        else:
            _fill(getattr(target, sort), value, sort, dtype)
        return
    if not isinstance(value, tuple):
        raise ValueError("it is no list")
    sort = sort[5:-1]
    target.list.SetInParent()
    for item in value:
        if sort in _FIELDS:
            getattr(target.list, _FIELDS[sort]).append(_scalar(item, sort))
        else:
            _fill(getattr(target.list, sort).add(), item, sort, dtype)


def encode_computed(tensor: Any, value: NewTensor) -> None:
    dtype, shape = value.type
    if dtype is None or dtype not in DTYPES or (byte_size(dtype, 8) or 0) < 8:  # TensorFlow packs no bits
        raise ValueError(f"{dtype} constants cannot be written")
    tensor.dtype, tensor.tensor_content = dtype_number(dtype), value.raw
    _fill(tensor.tensor_shape, tuple(size for size in shape or () if isinstance(size, int)), "shape", None)


def sort_of(value: Attribute) -> str:
    """The type of an attribute that nothing declares."""
    items = value if isinstance(value, tuple) else (value,)
    sorts = {_SORTS.get(type(item), "") for item in items} or {"int"}
    sort = "float" if sorts == {"int", "float"} else sorts.pop() if len(sorts) == 1 else ""
    if not sort:
        raise ValueError("an attribute is a number, a string, or a flat list of one of these")
    return f"list({sort})" if isinstance(value, tuple) else sort


def guessed_sort(key: str, value: Attribute) -> str:
    """The type of an undeclared attribute, where a dtype under a name that TensorFlow uses for dtypes is one."""
    items = value if isinstance(value, tuple) else (value,)
    is_dtype = _DTYPE_KEY.fullmatch(key) and all(item in DTYPES for item in items)
    return sort_of(value).replace("string", "type") if is_dtype else sort_of(value)


def natural_dtype(literal: Attribute) -> str:
    """The dtype that `tf.constant` gives."""
    sorts = set(map(type, _flattened(literal)[1]))
    return (
        "string" if str in sorts else "float32" if float in sorts else "bool" if sorts == {bool} else "int32"
    )


def dtype_number(dtype: Attribute) -> int:
    if dtype not in DTYPES[1:]:
        raise ValueError('it is no dtype, such as "float32"')
    return DTYPES.index(dtype)


def note_shapes(attributes: Any, types: Sequence[Type]) -> None:
    if any(type.shape is not None for type in types):
        shapes = tuple(
            None if shape is None else tuple(size if isinstance(size, int) else -1 for size in shape)
            for _, shape in types
        )
        encode(attributes["_output_shapes"], shapes, "list(shape)")


def _scalar(value: Attribute, sort: str) -> object:
    if sort == "type":
        return dtype_number(value)
    value = whole(value) if sort == "int" else value
    if _SORTS.get(type(value)) != sort and not (sort == "float" and type(value) is int):
        raise ValueError(f"it is no {sort}")
    return value.encode() if isinstance(value, str) else value


def _fill(message: Any, value: Attribute, sort: str, dtype: str | None) -> None:
    message.SetInParent()
    if sort == "tensor":
        _tensor(message, value, dtype or natural_dtype(value))
    elif sort == "func" and isinstance(value, str):
        message.name = value
    elif sort == "shape" and value is None:
        message.unknown_rank = True
    elif sort == "shape" and isinstance(value, tuple):
        for size in value:
            message.dim.add(size=-1 if size is None else _scalar(size, "int"))
    else:
        raise ValueError(f"it is no {sort}")


def _tensor(tensor: Any, value: Attribute, dtype: str) -> None:
    shape, elements = _flattened(value)
    if dtype not in STORAGE:
        raise ValueError(f"{dtype} constants cannot be written")
    tensor.dtype = dtype_number(dtype)
    _fill(tensor.tensor_shape, shape, "shape", None)
    getattr(tensor, STORAGE[dtype][0]).extend([_element(element, dtype) for element in elements])


def _flattened(value: Attribute) -> tuple[tuple[int, ...], list[Attribute]]:
    shape, level = [], [value]
    while rows := [item for item in level if isinstance(item, tuple)]:
        if len(rows) < len(level) or len(set(map(len, rows))) > 1:
            raise ValueError("its rows differ in length")
        shape.append(len(rows[0]))
        level = [item for row in rows for item in row]
    return tuple(shape), level


def _element(element: Attribute, dtype: str) -> object:
    if dtype in ("string", "bool"):
        return _scalar(element, dtype)
    if not isinstance(element, int | float):
        raise ValueError(f"it is no {dtype}")
    number = checked_scalar(dtype, element)
    if dtype == "float16":
        return int.from_bytes(struct.pack("<e", number), "little")
    if dtype == "bfloat16":
        bits = int.from_bytes(struct.pack("<f", number), "little")
        return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16  # to the nearest, ties to even
    return number
