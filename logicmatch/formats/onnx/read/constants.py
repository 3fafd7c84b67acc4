"""Reads the values of initializers and `Constant` nodes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from logicmatch.formats.common.details import with_elements
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx import details, tensors
from logicmatch.formats.onnx.read.rows import Rows
from logicmatch.ir.parts import Type, Value
from logicmatch.ir.tensors import Listed, Packed, packed

_LOCATION = re.compile(b"location")


def describe_tensor(value: Value, tensor: Any, source: Source) -> None:
    value.is_const = True
    value.type = tensors.tensor_type(tensor)
    value.tensor = tensors.elements(tensor, source)
    value.scalar = value.tensor and value.tensor.scalar()
    if value.type.dtype == "object":
        value.type = with_elements(value.type, details.strings(tensor.string_data))


def describe_sparse(value: Value, sparse: Any, source: Source) -> None:
    dtype, shape = tensors.DTYPES.get(sparse.values.data_type), tuple(sparse.dims)
    value.is_const, value.type = True, Type(dtype, shape)
    value.tensor = Packed(dtype, shape, partial(_dense, sparse, source)) if dtype else None


def describe_node(value: Value, node: Any, source: Source) -> None:
    for attribute in node.attribute:
        value.is_const = True
        match "" if attribute.ref_attr_name else attribute.name:
            case "value":
                describe_tensor(value, attribute.t, source)
            case "sparse_value":
                describe_sparse(value, attribute.sparse_tensor, source)
            case "value_float":
                value.scalar = attribute.f
                _describe_listed(value, "float32", (), [attribute.f])
            case "value_int":
                value.scalar = attribute.i
                _describe_listed(value, "int64", (), [attribute.i])
            case "value_floats":
                _describe_listed(value, "float32", (len(attribute.floats),), attribute.floats)
            case "value_ints":
                _describe_listed(value, "int64", (len(attribute.ints),), attribute.ints)
            case "value_string":
                value.type = with_elements(Type("object", ()), details.strings([attribute.s]))
            case "value_strings":
                stated = Type("object", (len(attribute.strings),))
                value.type = with_elements(stated, details.strings(attribute.strings))
            case "":
                value.type = with_elements(value.type, f"@{attribute.ref_attr_name}")


def _describe_listed(value: Value, dtype: str, shape: tuple[int, ...], numbers: Iterable[float]) -> None:
    value.type, value.tensor = Type(dtype, shape), Listed(dtype, shape, partial(list, numbers))


def _dense(sparse: Any, source: Source) -> bytes | None:
    import numpy

    parts = (tensors.elements(part, source) for part in (sparse.values, sparse.indices))
    values, indices = (None if part is None else part.array() for part in parts)
    if values is None or indices is None:
        return None
    try:
        dense = numpy.zeros(tuple(sparse.dims), values.dtype)
        dense.put(numpy.ravel_multi_index(indices.T, dense.shape) if indices.ndim > 1 else indices, values)
    except (IndexError, TypeError, ValueError):
        return None
    return packed(dense)


def weight_files(initializers: Rows, sparse: Iterable[Any], nodes: Rows) -> Iterator[str]:
    """The files that a graph's tensors lie in, those of its nodes' attributes too."""
    attributes = [attribute for row in nodes.rows_with(_LOCATION) for attribute in nodes[row].attribute]
    sparse = [*sparse, *(one for field in attributes for one in (field.sparse_tensor, *field.sparse_tensors))]
    for tensor in (
        *map(initializers.__getitem__, initializers.rows_with(_LOCATION)),
        *(one for field in attributes for one in (field.t, *field.tensors)),
        *(part for one in sparse for part in (one.values, one.indices)),
    ):
        if tensor.data_location:
            yield from (str(entry.value) for entry in tensor.external_data if entry.key == "location")
