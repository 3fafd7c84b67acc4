"""Reads the parts of Relax that need no names looked up: types, attribute values and the keywords of a call."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed
from logicmatch.formats.tvm.literals import dtype_named, unquote
from logicmatch.formats.tvm.relax.read.syntax import Node, Parser, tensor_call, tokenize
from logicmatch.formats.tvm.tuples import VOID, Stated, TupleType
from logicmatch.ir import dims
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import NO_ATTRIBUTES, SYNTAX, UNKNOWN_TYPE, Attribute, Type

_INTEGER = re.compile(r"-?[0-9]{1,100}")
_FLOAT = re.compile(r"-?(?:[0-9]++(?:\.[0-9]*+(?:e[+-]?[0-9]++)?|e[+-][0-9]++)|inf|nan)")
_TIR_DTYPE = re.compile(r"T\.(bool|(?:u?int|b?float)[0-9]\w*)")
_STATIC_TENSOR = re.compile(r'R\.Tensor\(\(((?:[0-9]{1,18}(?:, |,?(?=\))))*+)\), dtype="(\w++)"\)')
_WRAPPERS = ("R.prim_value", "R.str", "R.dtype", "R.shape")
OUTPUT_KEYS = ("out_ty", "out_sinfo")
TYPE_ARGUMENT_KEYS = ("ty_args", "sinfo_args")


class Arguments(NamedTuple):
    """The arguments of a call. `stated` is the result's type, where a keyword gives it."""

    operands: tuple[Node, ...]
    attributes: Mapping[str, Attribute]
    stated: Stated


def number(word: str) -> Scalar | None:
    if _INTEGER.fullmatch(word):
        return int(word)
    if word in ("True", "False"):
        return word == "True"
    return float(word) if _FLOAT.fullmatch(word) else None


def scalar(node: Node) -> Scalar | None:
    """The number inside a constant, where infinities and NaN are quoted."""
    value = attribute(node)
    value = number(value) if isinstance(value, str) else value
    return value if isinstance(value, int | float) else None


def tir_dtype(name: str) -> str | None:
    """The dtype that a TIR name stands for: `float32` for `T.float32`."""
    found = _TIR_DTYPE.fullmatch(name)
    return found[1] if found else None


def attribute(node: Node) -> Attribute:
    kind, text, parts, _ = node
    if kind == "word":
        value = number(text)
        return text if value is None and text != "None" else value
    if kind == "string":
        return unquote(text)
    if kind in ("tuple", "list", "dict", "pair"):
        return tuple(map(attribute, parts))
    if kind == "arithmetic":
        size = dims.parse(text)
        return size if isinstance(size, int) else str(size)
    if kind == "call" and len(parts) == 1:
        if text in _WRAPPERS:
            return attribute(parts[0])
        if (text == "float" or tir_dtype(text)) and (value := scalar(parts[0])) is not None:
            return bool(value) if text == "T.bool" else value
    return str(node)


def split_arguments(nodes: tuple[Node, ...]) -> Arguments:
    operands: list[Node] = []
    attributes: dict[str, Attribute] = {}
    stated: Stated = UNKNOWN_TYPE
    passing: list[str] = []
    for node in nodes:
        if node.kind != "keyword":
            operands.append(node)
            continue
        key, (value,) = node.text, node.parts
        if key in OUTPUT_KEYS or key in TYPE_ARGUMENT_KEYS:
            listed = value.parts if value.kind in ("list", "tuple") else (value,)
            is_single = len(listed) == 1 and (value.kind != "list" or key in TYPE_ARGUMENT_KEYS)
            stated = type_of(listed[0]) if is_single else TupleType(tuple(map(type_of, listed)))
        elif value.kind == "word" and value.text != "None" and number(value.text) is None:
            operands.append(value)  # a variable is used, even when a keyword passes it
            passing.append(f"{key}=%")
        else:
            meant = attribute(value)
            attributes[key] = (
                dtype_named(meant) if key.endswith("dtype") and isinstance(meant, str) else meant
            )
    if passing[1:]:  # their order does not say which is which
        attributes[SYNTAX] = ", ".join(passing)
    return Arguments(tuple(operands), attributes or NO_ATTRIBUTES, stated)


@lru_cache(maxsize=4096)
def arguments_in(text: str) -> Arguments:
    return split_arguments(Parser(tokenize(text)).items(""))


@lru_cache(maxsize=4096)
def type_in(text: str) -> Stated:
    if found := _STATIC_TENSOR.fullmatch(text):
        return Type(dtype_named(found[2]), tuple(map(int, found[1].replace(",", " ").split())))
    return type_of(Parser(tokenize(text)).to_end())


def tensor_type_in(text: str) -> Type:
    stated = type_in(text)
    assert isinstance(stated, Type)
    return stated


def type_of(node: Node) -> Stated:
    """The type that an annotation states.

    Shapes, objects and functions have a type that the graph has no words for, so its text is a detail.
    """
    kind, name, parts, _ = node
    if kind == "tensor":
        return _plain_tensor(name)
    if kind not in ("word", "call") or not name.startswith(("R.", "T.", "I.")):
        raise ParseError(f"`{str(node)[:40]}` is not a type")
    if name in ("R.Tensor", "R.DTensor"):
        return detailed(_tensor(parts), _placement(parts))
    if name == "R.Tuple":
        return TupleType(tuple(map(type_of, parts))) if parts else VOID
    if name == "R.Prim" and parts and parts[0].kind == "string":
        return Type(dtype_named(unquote(parts[0].text)), ())
    dtype = tir_dtype(name)
    return Type(dtype, ()) if dtype else detailed(UNKNOWN_TYPE, {"type": str(node).replace('"', "")})


@lru_cache(maxsize=4096)
def _plain_tensor(token: str) -> Stated:
    return type_in(token) if _STATIC_TENSOR.fullmatch(token) else _tensor(tensor_call(token).parts)


def _tensor(parts: tuple[Node, ...]) -> Type:
    fields = dict(zip(("shape", "dtype"), (part for part in parts if part.kind != "keyword"), strict=False))
    fields |= {part.text: part.parts[0] for part in parts if part.kind == "keyword"}
    named = attribute(fields["dtype"]) if "dtype" in fields else None
    dtype = dtype_named(named) if isinstance(named, str) else None
    if "shape" in fields and fields["shape"].kind in ("tuple", "list"):
        return Type(dtype, tuple(map(_dim, fields["shape"].parts)))
    rank = attribute(fields["ndim"]) if "ndim" in fields else None
    if not isinstance(rank, int) or rank < 0:
        return Type(dtype)
    if rank > limits.DIM_TERMS:
        raise ParseError(f"a tensor may have {limits.DIM_TERMS} dimensions at most")
    return Type(dtype, (None,) * rank)


def _placement(parts: tuple[Node, ...]) -> dict[str, Attribute]:
    """The fields after a tensor's shape and dtype: its device, or its mesh and its placement on that."""
    positional = [part for part in parts if part.kind != "keyword"][2:]
    fields = dict(
        zip(("device_mesh", "placement") if positional[1:] else ("vdevice",), positional, strict=False)
    )
    fields |= {part.text: part.parts[0] for part in parts if part.kind == "keyword"}
    return {key: attribute(node) for key, node in fields.items() if key not in ("shape", "dtype", "ndim")}


def _dim(node: Node) -> dims.Dim:
    if node.kind == "word" and _INTEGER.fullmatch(node.text):
        size = int(node.text)
        # Importers write -1 for a size that they do not know.
        return size if size >= 0 else None
    return dims.parse(unquote(node.text) if node.kind == "string" else str(node))
