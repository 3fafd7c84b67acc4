"""Extracts the new nodes of a large model as a small model, so that the checker need not go over all of it."""

from __future__ import annotations

from typing import Any

from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import CODES
from logicmatch.formats.onnx.write import protos
from logicmatch.formats.onnx.write.model import Editor
from logicmatch.ir.edits import is_new
from logicmatch.ir.parts import Value

LARGE_OPS = 20_000


def is_large_and_flat(editor: Editor) -> bool:
    """Whether only the main graph of a large model is rewritten, with no subgraph whose names could clash."""
    edit, graph = editor.edit, editor.edit.graph
    is_flat = len(graph.regions) == len(graph.functions) and set(edit.bodies) == {graph.functions[0].body}
    return graph.op_count >= LARGE_OPS and is_flat and bool(editor.maker.made or edit.replacements)


def excerpt(editor: Editor) -> Any:
    """A model of the new nodes alone.

    It is None unless the model states the type of all that they read and replace: the rest then sees no change.

    Inference also reads constants, so those that they read come along, and none may be made for an old node.
    """
    edit, model, made = editor.edit, editor.model, editor.maker.made
    if not is_large_and_flat(editor):
        return None
    if any(op.kind == "Constant" or editor.maker.is_call(new.node) for op, new in made.items()):
        return None
    if not all(
        _is_stated(old) and old.type == new.type and not new.is_const
        for old, new in edit.replacements.items()
    ):
        return None
    kept = {value: None for op in made for value in op.results if value and not is_new(value)}
    read = {
        value: None
        for op in made
        for value in op.operands
        if value and not is_new(value) and value not in kept
    }
    if not all(map(_is_stated, (*kept, *read))):
        return None
    names = {name for node in editor.new_nodes for name in node.input}
    initializers = [tensor for tensor in model.graph.initializer if tensor.name in names]
    constants = [editor.node_of(value.producer) for value in read if value.is_const and value.producer]
    given = {*(tensor.name for tensor in initializers), *(node.output[0] for node in constants)}
    infos = (_info(value, editor) for value in read)
    body = {
        "name": "excerpt",
        "node": [*constants, *editor.new_nodes],
        "input": [info for info in infos if info.name not in given],
        "value_info": [_info(value, editor) for value in kept],
    }
    part = messages().ModelProto(ir_version=model.ir_version, opset_import=model.opset_import, graph=body)
    part.graph.initializer.extend(tensor for tensor in initializers if not protos.is_weight(tensor))
    part.graph.input.extend(map(protos.info_of, filter(protos.is_weight, initializers)))
    return part


def _is_stated(value: Value) -> bool:
    return value.type.dtype in CODES and value.type.shape is not None and None not in value.type.shape


def _info(value: Value, editor: Editor) -> Any:
    sizes = [
        {"dim_value": size} if isinstance(size, int) else {"dim_param": str(size)}
        for size in value.type.shape or ()
    ]
    type_ = {"elem_type": CODES[value.type.dtype or ""], "shape": {"dim": sizes}}
    return messages().ValueInfoProto(name=editor.names.of(value), type={"tensor_type": type_})
