"""Expands a sparse constant into its dense elements."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy
import tflite

from logicmatch.base import limits
from logicmatch.formats.tflite.read import schema
from logicmatch.ir.tensors import Bytes, Packed, packed

if TYPE_CHECKING:
    from numpy.typing import NDArray

_INDEX_BYTES = 8


def densified(sparsity: Any, dtype: str, shape: tuple[int, ...], raw: Bytes) -> bytes | None:
    """The bytes of the dense tensor. None if the sparse parts do not fit each other.

    The levels are the tensor's axes and then those of its blocks, in the order of traversal. A dense level has
    every index under each entry of the level before it, and a compressed one lists some.
    """
    size = math.prod(shape)
    if size * _INDEX_BYTES > 4 * limits.BINARY_BYTES:
        return None
    order, blocked = schema.numbers(sparsity, "TraversalOrder"), schema.numbers(sparsity, "BlockMap")
    levels = [sparsity.DimMetadata(index) for index in range(len(order))]
    if (columns := _indices(levels, size)) is None:
        return None
    by_axis = dict(zip(order, zip(levels, columns, strict=True), strict=True))
    if sorted(by_axis) != list(range(len(shape) + len(blocked))):
        return None
    places = [by_axis[axis][1] for axis in range(len(shape))]
    for block_axis, axis in enumerate(blocked, len(shape)):
        level, within = by_axis[block_axis]
        places[axis] = places[axis] * level.DenseSize() + within
    if (stored := Packed(dtype, (len(columns[0]),), lambda: raw).array()) is None:
        return None
    dense = numpy.zeros(shape, stored.dtype)
    dense[tuple(places)] = stored
    return packed(dense)


def _indices(levels: list[Any], most: int) -> list[NDArray[Any]] | None:
    """The index of each stored element, at each level."""
    columns: list[NDArray[Any]] = []
    for level in levels:
        entries = len(columns[0]) if columns else 1
        if level.Format() == tflite.DimensionType.DENSE:
            if not 0 <= entries * level.DenseSize() <= most:
                return None
            counts = numpy.full(entries, level.DenseSize())
            own = numpy.tile(numpy.arange(level.DenseSize() if entries else 0), entries)
        else:
            counts, own = numpy.diff(_vector(level, "ArraySegments")), _vector(level, "ArrayIndices")
            if len(counts) != entries or counts.sum() != len(own) or counts.min(initial=0) < 0:
                return None
        columns = [*(column.repeat(counts) for column in columns), own]
    return columns


def _vector(level: Any, field: str) -> NDArray[Any]:
    table = getattr(tflite, schema.enum_names("SparseIndexVector")[getattr(level, f"{field}Type")()])()
    found = getattr(level, field)()
    table.Init(found.Bytes, found.Pos)
    return numpy.array(table.ValuesAsNumpy() if table.ValuesLength() else (), numpy.int64)
