"""Reads sizes and axes from the settings of a step."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from logicmatch.costing.recipes import Call
from logicmatch.costing.tensors import Shape
from logicmatch.ir.dims import Polynomial

Settings = Mapping[str, Any]
"""A step's settings, with the elements of each computed one in its place."""


def sizes_in(setting: object) -> Shape | None:
    if not isinstance(setting, tuple) or isinstance(setting, Call | Polynomial):
        return (setting,) if isinstance(setting, int | Polynomial) else None
    return tuple(size if isinstance(size, int | Polynomial) else None for size in setting)


def axes_in(setting: object, rank: int) -> list[int] | None:
    if setting == "all":
        return list(range(rank))
    if isinstance(setting, Call):
        return list(range(rank))[setting.arguments[0] :] if setting.name == "from" else None
    sizes = sizes_in(setting)
    axes = [axis % rank for axis in sizes or () if isinstance(axis, int) and -rank <= axis < rank]
    return axes if sizes is not None and len(axes) == len(sizes) else None


def whole(item: Any) -> Any:
    """A float counts as a size if it has no fraction."""
    return int(item) if isinstance(item, float) and item.is_integer() else item
