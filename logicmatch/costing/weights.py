"""How many bytes a model's weights take. Only their types are read."""

from __future__ import annotations

from collections import Counter

from logicmatch.costing import formulas
from logicmatch.costing.tensors import Tensor, is_literal
from logicmatch.ir.dims import Dim
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value

# torch.export lifts parameters and buffers to inputs with these prefixes, and TVM's importer keeps them.
_LIFTED = ("p_", "b_")


def bytes_of_weights(graph: Graph) -> Dim:
    """Constants with an axis, globals, and the inputs that the dump marks as parameters."""
    while graph.viewed:
        graph = graph.viewed
    values = Counter(value for value in graph.samples()[1] if _is_held(value, graph))
    # What TVM keeps as metadata is a constant or a parameter too, and has been counted as that.
    defined = (one.value for one in graph.definitions if not one.name.startswith("metadata["))
    values.update(value for value in defined if value and value.type.shape != ())
    for function in graph.functions:
        arguments, inputs = function.body.arguments, function.attributes.get("num_input")
        if isinstance(inputs, int):
            values.update(value for value in arguments[inputs:] if not _is_held(value, graph))
        elif graph.format == "fx" and function.name == "forward":
            values.update(
                value for value in arguments if value.name.startswith(_LIFTED) and not _is_held(value, graph)
            )
    tensors = ((Tensor(*value.type), count) for value, count in values.items())
    return formulas.plus(
        *(formulas.times(tensor.bytes_of(tensor.elements), count) for tensor, count in tensors)
    )


def _is_held(value: Value, graph: Graph) -> bool:
    has_axes = value.type.shape != () and value.scalar is None
    return (value.is_const or value.tensor is not None) and has_axes and not is_literal(value, graph.format)
