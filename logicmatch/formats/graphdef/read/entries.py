"""Turns attribute and signature messages into records, for both the text and the binary reader."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from logicmatch.formats.graphdef import registry
from logicmatch.formats.graphdef.attributes import dtype_name, plain, shape_of
from logicmatch.formats.graphdef.details import FIRST_REFERENCE_DTYPE
from logicmatch.formats.graphdef.records import Body, Module, Node, WholeAttribute
from logicmatch.formats.graphdef.tensors import Stored
from logicmatch.ir.parts import Attribute


class Entry(NamedTuple):
    """One attribute, with what its plain value no longer shows."""

    key: str
    value: Attribute
    tensor: Stored | None = None
    callees: tuple[str, ...] = ()
    whole: WholeAttribute | None = None


def entry(key: str, value: Any, whole_tensor: Callable[[], Any] | None = None) -> Entry:
    """The record of one attribute.

    `whole_tensor` gives the TensorProto, where `value` was read without its elements.
    """
    field, tensor = value.WhichOneof("value"), None
    whole_tensor = whole_tensor or partial(getattr, value, "tensor")
    if field == "tensor" and (shape := shape_of(value.tensor.tensor_shape)) is not None:
        tensor = Stored(dtype_name(value.tensor.dtype), shape, whole_tensor)
    functions = [value.func] if field == "func" else value.list.func if field == "list" else ()
    says_more = field == "tensor" or functions or value.list.tensor or value.type >= FIRST_REFERENCE_DTYPE
    whole = WholeAttribute(key, value, whole_tensor) if says_more else None
    return Entry(key, plain(value), tensor, tuple([function.name for function in functions]), whole)


def add_entry(node: Node, found: Entry) -> None:
    key, value, tensor, callees, whole = found
    if whole:
        node.whole_attributes += (whole,)
    node.attributes[key] = value
    if key == "value":
        node.tensor = tensor
    if callees:
        node.callees += callees


def set_signature(function: Body, signature: Any) -> None:
    function.name = signature.name
    function.inputs = [registry.argument(arg_def) for arg_def in signature.input_arg]
    function.definition = registry.definition(signature)


def add_definitions(module: Module, op_list: Any) -> None:
    module.definitions.update((op_def.name, registry.definition(op_def)) for op_def in op_list.op)


def add_argument_attribute(function: Body, index: int, key: str, value: Attribute) -> None:
    if key == "_output_shapes":
        function.input_shapes[index] = value
    elif key != "_user_specified_name":
        function.details[f"arg_attr.{index}.{key}"] = value


def add_signature(module: Module, key: str, signature: Any) -> None:
    """Records a SignatureDef, by whose names a SavedModel is fed and fetched."""
    fetched = module.fetched = module.fetched or set()
    for side, tensors in (("inputs", signature.inputs), ("outputs", signature.outputs)):
        for name, tensor in tensors.items():
            sparse, parts = tensor.coo_sparse, tensor.composite_tensor.components
            named = [
                tensor.name,
                *(value for _, value in sparse.ListFields()),
                *(part.name for part in parts),
            ]
            for index, reference in enumerate(named):
                if reference:
                    node, _, port = reference.partition(":")
                    role = f"{key}/{side}/{name}{f'/{index}' * bool(index)} is result {port or 0}"
                    module.signatures.setdefault(node, []).append(role)
                    fetched.add(reference)
