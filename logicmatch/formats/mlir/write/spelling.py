"""Spells MLIR's types, numbers and strings. What has no spelling raises a ValueError."""

from __future__ import annotations

import math
import re

from logicmatch.formats.common.details import details_in
from logicmatch.formats.mlir.read.syntax.types import DTYPES
from logicmatch.ir.dtypes import SUB_BYTE_BITS, Scalar, checked_scalar, numpy_dtype
from logicmatch.ir.parts import Attribute, Type, Value, plain_attribute
from logicmatch.ir.tensors import SMALL_ELEMENTS

_ELEMENTS = {dtype: spelling for spelling, dtype in reversed(DTYPES.items())}
_INTEGER = re.compile(r"(u?)int(\d+)")
_SMALL_FLOAT = re.compile(r"float([468])_(\w+)")
_BARE_EXPONENT = re.compile(r"(?<![\w.])(\d+)(?=e[-+]\d)")
_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
_ESCAPED = re.compile(rb'[^ -~]|["\\]')
_TORCH = "!torch."
# Torch's dialect prints no type after these.
_UNPRINTED = {f"torch.constant.{name}": f"!torch.{name}" for name in ("int", "float", "bool", "none", "str")}
_UNPRINTED["torch.constant.device"] = "!torch.Device"


def container_of(stated: Type) -> str:
    """What holds a type's elements: `tensor`, `memref`, `!torch.vtensor` and so on. Empty for a scalar."""
    return str(details_in(stated).get("container", "" if stated.shape == () else "tensor"))


def element_of(stated: Type) -> str:
    if own := details_in(stated).get("element"):
        return _BARE_EXPONENT.sub(r"\1.0", str(own))
    dtype = stated.dtype or ""
    if found := _INTEGER.fullmatch(dtype):
        return f"{found[1] or ('s' if container_of(stated).startswith(_TORCH) else '')}i{found[2]}"
    if found := _SMALL_FLOAT.fullmatch(dtype):
        return f"f{found[1]}{found[2].upper()}"
    if dtype not in _ELEMENTS:
        raise ValueError(f"MLIR has no dtype {dtype}" if dtype else "its dtype is unknown")
    return _ELEMENTS[dtype]


def type_text(stated: Type) -> str:
    details, container = details_in(stated), container_of(stated)
    if "type" in details and stated.dtype is None:
        return str(details["type"])
    if not container:
        return element_of(stated)
    sizes = [str(size) if isinstance(size, int) else "?" for size in stated.shape or ()]
    if container.startswith(_TORCH):
        listed = "*" if stated.shape is None else f"[{','.join(sizes)}]"
        return f"{container}<{listed},{element_of(stated)}>"
    sizes = ["*"] if stated.shape is None else [str(details["sizes"])] if "sizes" in details else sizes
    encoding = f", {details['encoding']}" if "encoding" in details else ""
    return f"{container}<{'x'.join([*sizes, element_of(stated)])}{encoding}>"


def stated_type(value: Value) -> str | None:
    """The type of one of the dump's values. None if its op's custom syntax does not show it."""
    try:
        text = type_text(value.type)
    except ValueError:
        return _UNPRINTED.get(value.producer.kind) if value.producer else None
    return None if "sha256." in text else text  # the reader's digest of a very long alias


def signature(operands: list[str], results: list[str]) -> str:
    listed = results[0] if len(results) == 1 and results[0][0] != "(" else f"({', '.join(results)})"
    return f"({', '.join(operands)}) -> {listed}"


def string(text: str) -> str:
    escaped = _ESCAPED.sub(lambda found: b"\\%02X" % found[0][0], text.encode(errors="replace"))
    return f'"{escaped.decode()}"'


def name(text: str) -> str:
    """An attribute's key or a symbol, in quotes if it needs them."""
    return text if _BARE_NAME.fullmatch(text) else string(text)


def number(given: Scalar, dtype: str) -> str:
    checked = checked_scalar("int64" if dtype == "index" else dtype, given)
    if not isinstance(checked, float):
        return str(checked).lower()
    if math.isfinite(checked):
        return _BARE_EXPONENT.sub(r"\1.0", repr(checked))
    import numpy

    bits = numpy.array(checked).astype(numpy_dtype(dtype) or "float32")
    if str(float(bits)) != str(checked):
        raise ValueError(f"{dtype} cannot hold {checked}")
    return f"0x{bits.tobytes()[::-1].hex().upper()}"


def numbers(given: Attribute, dtype: str) -> str:
    """A number, or nested lists of them."""
    if isinstance(given, tuple):
        return f"[{', '.join(numbers(item, dtype) for item in given)}]"
    if not isinstance(given, int | float):
        raise ValueError(f"{given!r} is no number")
    return f"({number(given, 'float64')}, 0.0)" if "complex" in dtype else number(given, dtype)


def typed_numbers(given: Attribute, stated: Type) -> str:
    """A constant's attribute. One number stands for all the elements."""
    listed = "" if given == () else numbers(given, stated.dtype or "")
    if container_of(stated):
        return f"dense<{listed}> : {_builtin(stated)}"
    return listed if stated.dtype == "bool" else f"{listed} : {type_text(stated)}"


def elements(tensor: Value, stated: Type) -> str:
    """The attribute that holds a computed constant."""
    array, dtype = tensor.data, stated.dtype or ""
    if array is None:
        raise ValueError("its elements are unknown")
    if dtype != "bool" and dtype not in SUB_BYTE_BITS and (array.size > SMALL_ELEMENTS or "complex" in dtype):
        return f'dense<"0x{array.tobytes().hex().upper()}"> : {_builtin(stated)}'
    exact = array if array.dtype.kind in "biu" else array.astype(int if "int" in dtype else float)
    return typed_numbers(plain_attribute(exact.tolist()) if array.size else (), stated)


def _builtin(stated: Type) -> str:
    """The type that a constant's elements have. Torch's tensors hold builtin ones."""
    if container_of(stated).startswith(_TORCH):
        return f"tensor<{'x'.join([*map(str, stated.shape or ()), element_of(stated)])}>"
    return type_text(stated)
