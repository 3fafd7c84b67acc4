"""How many bytes a model's weights take. Only their types are read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from logicmatch.costing import formulas
from logicmatch.costing.settings import sizes_in
from logicmatch.costing.tensors import Tensor, is_literal
from logicmatch.ir.dims import Dim
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Type, Value
from logicmatch.meaning.nodes import Nodes

# torch.export lifts parameters and buffers to inputs with these prefixes, and TVM's importer keeps them.
_LIFTED = ("p_", "b_")
_HANDLES = ("VarHandleOp", "VariableV2", "Placeholder")


def bytes_of_weights(nodes: Nodes) -> Dim:
    """Constants with an axis, globals, variables, and the inputs that the dump marks as parameters."""
    graph = dump_of(nodes.graph)
    samples = Counter(nodes.value_samples if graph is nodes.graph else graph.samples()[1])
    values = Counter({value: count for value, count in samples.items() if _is_held(value, graph)})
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
    types = Counter(_variables(nodes.graph))
    for value, count in values.items():
        types[value.type] += count
    tensors = ((Tensor(*type_), count) for type_, count in types.items())
    return formulas.plus(
        *(formulas.times(tensor.bytes_of(tensor.elements), count) for tensor, count in tensors)
    )


def _variables(graph: Graph) -> Iterator[Type]:
    """The type of each of TensorFlow's variables that has an axis. Of one that is passed in, only a read tells it."""
    for op in (op for kind in _HANDLES for op in graph.ops_by_kind.get(kind, ())):
        dtype, shape = op.attributes.get("dtype"), op.attributes.get("shape")
        handle = op.results[0] if op.results else None
        if handle and dtype == "resource":
            reads = (
                user.results[0] for user in handle.users if user.kind == "ReadVariableOp" and user.results
            )
            type_ = next((read.type for read in reads if read), Type())
        elif op.kind != "Placeholder":
            type_ = Type(str(dtype), sizes_in(shape))
        else:
            continue
        if type_.shape != ():
            yield type_


def _is_held(value: Value, graph: Graph) -> bool:
    has_axes = value.type.shape != () and value.scalar is None
    return (value.is_const or value.tensor is not None) and has_axes and not is_literal(value, graph.format)
