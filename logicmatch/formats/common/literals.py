"""Converts between tensors and the numbers, or nested lists of numbers, that a dump writes."""

from __future__ import annotations

from functools import partial
from typing import cast

from logicmatch.base import limits
from logicmatch.ir.dtypes import Scalar, checked_array
from logicmatch.ir.edits import NewTensor
from logicmatch.ir.parts import Attribute, Value, plain_attribute
from logicmatch.ir.tensors import Listed


def literal_tensor(literal: Attribute, dtype: str | None = None) -> Listed | None:
    """The tensor that a number or nested list spells.

    None if the lists are ragged or hold other things. Without `dtype`, it has Python's own.
    """
    shape: list[int] = []
    level = [literal]
    while level and isinstance(first := level[0], tuple):
        rows = [row for row in level if isinstance(row, tuple) and len(row) == len(first)]
        if len(rows) < len(level):
            return None
        shape.append(len(first))
        level = [item for row in rows for item in row]
    sorts = set(map(type, level))
    if not sorts <= {bool, int, float}:
        return None
    dtype = dtype or ("float64" if float in sorts else "bool" if sorts == {bool} else "int64")
    return Listed(dtype, tuple(shape), partial(tuple, cast(list[Scalar], level)))


def printed_elements(value: Value) -> Attribute:
    """A computed constant as nested tuples. Raises ValueError if a text could not hold it."""
    array = value.data
    if array is None or "complex" in array.dtype.name or (array.size == 0 and array.ndim > 1):
        raise ValueError(f"a constant of the type {value.type} has no literal")
    if array.size > limits.PRINTED_ELEMENTS:
        raise ValueError(f"a constant that is printed may have {limits.PRINTED_ELEMENTS:,} elements at most")
    name = array.dtype.name
    return plain_attribute(
        (array if array.dtype.kind in "biu" else array.astype(int if "int" in name else float)).tolist()
    )


def list_as_tensor(literal: Attribute, dtype: str | None) -> NewTensor:
    """A list of numbers, nested or not, in `dtype` or else its own. A fault is a ValueError."""
    import numpy

    array, tensor = numpy.asarray(literal), NewTensor()
    tensor.hold(checked_array(array, dtype or (array.dtype.name if array.dtype.kind in "bi" else "float32")))
    return tensor
