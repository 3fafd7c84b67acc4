"""Raises the opset of a large model by converting only the nodes whose definitions change.

ONNX's converter infers and checks all that it is given three times over, though most ops only gain dtypes.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from logicmatch.formats.onnx.attributes import canonical_domain, schema_of
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.write import excerpt, inference, protos, validity

# From earlier opsets, the converter replaces some nodes and renames their results.
_FIRST_OPSET = 13


def converted_in_part(model: Any, opset: int) -> tuple[dict[int, list[Any]], Sequence[Any]] | None:
    """The nodes that take the place of each one that may change, by its position, and the new initializers.

    It is None if the whole model must be converted after all, which is also how any fault is reported.
    """
    from onnx import version_converter

    graph, own = model.graph, protos.opsets_of(model).get("", 1)
    is_large_and_flat = len(graph.node) >= excerpt.LARGE_OPS and len(list(protos.bodies_in(graph))) == 1
    if not (is_large_and_flat and _FIRST_OPSET <= own < opset):
        return None
    changing = {
        place: node
        for place, node in enumerate(graph.node)
        if _may_change(node.op_type, node.domain, own, opset)
    }
    if not changing:
        return {}, ()
    faults: tuple[type[Exception], ...] = (version_converter.ConvertError, *inference.faults())
    try:
        part = _model_of(list(changing.values()), model)
        result = version_converter.convert_version(part, opset)
    except faults:
        return None
    checked = validity.run_checker(result, result.graph.node)
    if (
        checked.structure
        or checked.inference
        or not _names(result.graph).isdisjoint(_names(graph) - _names(part.graph))
    ):
        return None
    # Each node stays, after any that the converter makes for it.
    places = {tuple(node.output): place for place, node in changing.items()}
    runs, run = {}, []
    for node in result.graph.node:
        run.append(node)
        if (place := places.get(tuple(node.output))) is not None:
            runs[place], run = run, []
    return (runs, result.graph.initializer) if not run and list(runs) == list(changing) else None


@cache
def _may_change(op_type: str, domain: str, old: int, new: int) -> bool:
    """Whether two opsets define an op differently, but for dtypes that the later one adds."""
    if canonical_domain(domain):
        return False
    before, after = (schema_of(op_type, opset, "") for opset in (old, new))
    if not (before and after) or _definition(before) != _definition(after):
        return True
    pairs = zip((*before.inputs, *before.outputs), (*after.inputs, *after.outputs), strict=True)
    return not all(one.types <= other.types for one, other in pairs)


def _definition(schema: Any) -> object:
    slots = [
        [(one.name, one.option, one.type_str) for one in side] for side in (schema.inputs, schema.outputs)
    ]
    attributes = {key: (one.type, one.required, one.default_value) for key, one in schema.attributes.items()}
    return schema.doc, schema.deprecated, slots, attributes


def _model_of(nodes: Sequence[Any], whole: Any) -> Any:
    """A model of these nodes. What they read from the others are its inputs, with the types that inference finds."""
    made = {name for node in nodes for name in node.output}
    read = dict.fromkeys(name for node in nodes for name in node.input if name and name not in made)
    types = inference.inferred(whole, only=read)
    inputs = [{"name": name, "type": types.get(name)} for name in read]
    body = {"name": "part", "node": nodes, "input": inputs}
    return messages().ModelProto(ir_version=whole.ir_version, opset_import=whole.opset_import, graph=body)


def _names(graph: Any) -> set[str]:
    names = {name for node in graph.node for name in node.output}
    names.update(one.name for one in (*graph.input, *graph.initializer))
    return names | {one.values.name for one in graph.sparse_initializer}
