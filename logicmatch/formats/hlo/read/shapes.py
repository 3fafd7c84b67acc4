"""Parses shapes, such as `f32[8,<=16]{1,0:T(8,128)}`, and tuples of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from logicmatch.formats.common.details import detailed
from logicmatch.formats.hlo.read.cursor import Cursor
from logicmatch.ir.parts import Attribute, Type

_DIM = r"\s*+(?:/\*[^*\n]*+\*/\s*+)?(?:(?:<=)?\d{1,19}|\?)\s*+"
_ARRAY = re.compile(
    rf"([a-z]\w*+)\[((?:{_DIM}(?:,{_DIM})*+)?)\s*+\](?: ?\{{((?:\d{{1,4}}(?:, ?\d{{1,4}})*+)?)(?::([^{{}}\n]*+))?\}})?"
)
_TUPLE = re.compile(r"b?\(")
SHAPE_START = re.compile(r"b?\(|[a-z]\w*+\[")

_NUMBER = re.compile(r"(s|u|f|bf|c)(\d+)(e\w+)?")
_FAMILIES = {"s": "int", "u": "uint", "f": "float", "bf": "bfloat", "c": "complex"}


class Array(NamedTuple):
    """The shape of one array.

    `layout` lists the dimensions from minor to major. `tiling` is all that follows its colon.
    """

    type: Type
    layout: tuple[int, ...] | None = None
    tiling: str | None = None


Shape = Array | list["Shape"]
"""A list is a tuple."""


def parse_shape(cursor: Cursor, depth: int = 1) -> Shape:
    if array := cursor.take(_ARRAY):
        return _array(*array.groups())
    cursor.check_depth(depth)
    if not cursor.take(_TUPLE):
        raise cursor.expected("a shape, such as `f32[8,16]`")
    items: list[Shape] = []
    while not cursor.take_mark(")"):
        if items:
            cursor.expect_mark(",")
        items.append(parse_shape(cursor, depth + 1))
    return items


def arrays(shape: Shape) -> Iterator[Array]:
    if isinstance(shape, Array):
        yield shape
    else:
        for item in shape:
            yield from arrays(item)


def layout_attributes(shape: Shape) -> dict[str, Attribute]:
    """The layout and tiling as attributes. An op with a tuple of results has a list of each."""
    if isinstance(shape, Array):
        stated = {"layout": shape.layout, "tiling": shape.tiling}
        return {key: value for key, value in stated.items() if value is not None}
    columns: dict[str, tuple[Attribute, ...]] = {
        "layout": tuple(array.layout for array in arrays(shape)),
        "tiling": tuple(array.tiling for array in arrays(shape)),
    }
    return {key: column for key, column in columns.items() if any(item is not None for item in column)}


@lru_cache(maxsize=4096)
def _array(element: str, dims: str, layout: str | None, tiling: str | None) -> Array:
    sizes = [size.rpartition("/")[2].strip() for size in dims.split(",")] if dims else []
    shape = tuple(int(size) if size.isdecimal() else None for size in sizes)
    # A scalar has one layout, which is never printed.
    order = tuple(map(int, layout.split(","))) if layout else None if shape else ()
    bounds = tuple(int(size[2:]) if size.startswith("<=") else None for size in sizes)
    stated = detailed(Type(_dtype(element), shape), {"bounds": bounds} if "<=" in dims else {})
    return Array(stated, order, tiling)


def _dtype(element: str) -> str:
    if number := _NUMBER.fullmatch(element):
        return _FAMILIES[number[1]] + number[2] + (f"_{number[3]}" if number[3] else "")
    return "bool" if element == "pred" else element
