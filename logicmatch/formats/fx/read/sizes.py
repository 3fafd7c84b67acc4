"""Parses types and symbolic sizes, as PyTorch prints and saves them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from logicmatch.formats.common import details
from logicmatch.ir import dims
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Known, Type

SCALAR = Type(None, ())

_TENSOR = re.compile(r"(\w+\()?([a-z]+\d\w*)\[([^\]]*)\](?:\[([^\]]*)\])?([a-z][\w:]*)?(.*)")
_DTYPE = re.compile(r"(bf|[fiuc])(\d+)(e\dm\d[a-z]*?)?(x2)?")
_FAMILIES = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint", "c": "complex"}
_SYMBOL = re.compile(r"Symbol\('(\w+)'[\w ,=]*\)")
_INTEGER = re.compile(r"\bInteger\((-?\d+)\)")
_POWER = re.compile(r"\bPow(?:ByNatural)?\((\w+), (\d+)\)")


def detailed(type_: Type, **given: Attribute) -> Type:
    """The type with those of these details that are not None."""
    return details.detailed(type_, {key: detail for key, detail in given.items() if detail is not None})


@lru_cache(maxsize=8192)
def parse_annotation(text: str) -> Type:
    """Parses a type such as `f32[s0, 16][16, 1]cpu` or `Sym(2*s0)`."""
    if text.startswith("Sym(") and text.endswith(")"):
        return detailed(SCALAR, size=size_attribute(dims.parse(text[4:-1])))
    found = _TENSOR.fullmatch(text)
    if found is None:
        return detailed(UNKNOWN_TYPE, annotation=text)
    subclass, dtype, shape, strides, device, rest = found.groups()
    return detailed(
        Type(_dtype(dtype), _sizes(shape)),
        strides=None if strides is None else tuple(map(size_attribute, _sizes(strides))),
        device=device,
        annotation=f"{subclass}...{rest}" if subclass else rest or None,
    )


def type_hint(text: str) -> str:
    """A Python type without its modules, which a listing and generated code spell differently."""
    return re.sub(r"\b(?:(?:torch|typing)_|(?:\w+\.)+)| ", "", text)


def with_default(type_: Type, default: object) -> Type:
    """The type of a placeholder that a caller may leave out, with its default as a detail."""
    return detailed(type_, default=repr(default))


def size_attribute(size: dims.Dim) -> Attribute:
    return size if isinstance(size, int) else str(size)


@lru_cache(maxsize=8192)
def _sizes(text: str) -> tuple[dims.Dim, ...]:
    sizes: list[str] = []
    depth = 0
    for piece in text.split(",") if text else ():
        if depth:  # a comma within Max(1, s0)
            sizes[-1] += "," + piece
        else:
            sizes.append(piece)
        depth += piece.count("(") - piece.count(")")
    return tuple(map(dims.parse, sizes))


@lru_cache(maxsize=4096)
def parse_srepr(text: str) -> dims.Size:
    """Parses a size such as `Mul(Integer(2), Symbol('s0'))`. A symbol's flags are dropped: they can be wrong."""
    return dims.parse(_POWER.sub(r"\1**\2", _INTEGER.sub(r"\1", _SYMBOL.sub(r"\1", text))))


def known_ranges(ranges: Mapping[str, tuple[int | str, int | str]]) -> dict[str, Known]:
    """The facts about each symbol that follow from the lower bound of its range.

    Torch traces every dynamic size as if it were at least 2, and prints that, but runs it with 0 and 1 too.
    """
    starts = {name: 0 if least == 2 else least for name, (least, _) in ranges.items() if name.isidentifier()}
    return {
        name: Known(non_negative=least >= 0, not_zero=least > 0, not_one=least > 1)
        for name, least in starts.items()
        if isinstance(least, int)
    }


def _dtype(abbreviation: str) -> str:
    found = _DTYPE.fullmatch(abbreviation)
    if found is None:
        return "bool" if abbreviation == "b8" else abbreviation
    return "_".join(part for part in (_FAMILIES[found[1]] + found[2], found[3], found[4]) if part)
