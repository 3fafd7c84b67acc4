"""Takes a model to another opset with ONNX's own converter, and keeps all that the converter would drop."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx.attributes import canonical_domain, schema_of
from logicmatch.formats.onnx.meaning import FIRST_IR_WITH_DEFAULTS
from logicmatch.formats.onnx.write import inference, large_weights, protos
from logicmatch.formats.onnx.write.literals import is_runtime_op
from logicmatch.formats.onnx.write.partial_conversion import convert_in_part

_SET_ASIDE = "logicmatch.set_aside"
_FIRST_OPSET_WITH_ONE_SOFTMAX_AXIS = 13
_FIRST_OPSET_WITH_CHANNEL_SCALES = 21


def converted(source: Source, has_external: bool, opset: int) -> tuple[Any, list[str]]:
    """The model in this opset, and a warning for each other change that this took."""
    from onnx import defs, helper, inliner

    if not 0 < opset <= defs.onnx_opset_version():
        raise LogicmatchError(
            f"the installed onnx knows the opsets from 1 to {defs.onnx_opset_version()}, and not {opset}",
            advice="Name one of those.",
        )
    model, warnings = large_weights.parsed(source), []
    try:
        if model.functions:
            model = inliner.inline_local_functions(model, convert_version=True)
            warnings.append("the model's functions were inlined, as ONNX's converter takes none")
        bodies = list(protos.bodies_in(model.graph))
        if _changes_a_group_norm(model, bodies, opset):
            raise ValueError(
                f"a GroupNormalization has a scale for each group before opset {_FIRST_OPSET_WITH_CHANNEL_SCALES}, "
                "and for each channel from then on"
            )
        _trim_operands(model, bodies, opset)
        if not convert_in_part(model, bodies, opset):
            _convert_whole(model, has_external, opset)
    except inference.faults() as fault:
        cause = re.sub(r"^.*Assertion `.*?` failed: ", "", " ".join(str(fault).split()))
        raise LogicmatchError(
            f"ONNX's converter cannot take the model to opset {opset}: {cause[:300]}",
            file=source.name,
            advice="Export the model in that opset.",
        ) from None
    for entry in model.opset_import:
        entry.version = entry.version if canonical_domain(entry.domain) else opset
    if model.ir_version < FIRST_IR_WITH_DEFAULTS:
        # From then on, an initializer that is listed as an input could be overridden.
        for body in protos.bodies_in(model.graph):
            stored = {tensor.name for tensor in body.initializer}
            protos.discard(body.input, lambda info, stored=stored: info.name in stored)  # type: ignore[misc]
    needed = helper.find_min_ir_version_for([helper.make_opsetid("", opset)], ignore_unknown=True)
    model.ir_version = max(model.ir_version, needed, FIRST_IR_WITH_DEFAULTS)
    return model, warnings


def _convert_whole(model: Any, has_external: bool, opset: int) -> None:
    from onnx.version_converter import convert_version

    result = convert_version(_for_the_converter(model, has_external), opset)
    if _name_last_axes(model, result, opset):
        result = convert_version(_for_the_converter(model, has_external), opset)
    _graft(model.graph, result.graph.node, result.graph.initializer)


def _changes_a_group_norm(model: Any, bodies: Sequence[Any], opset: int) -> bool:
    """The converter would leave such a node as it is, and the result would not run."""
    old, new = sorted((protos.opsets_of(model).get("", 1), opset))
    nodes = (node for body in bodies for node in body.node)
    return old < _FIRST_OPSET_WITH_CHANNEL_SCALES <= new and any(
        node.op_type == "GroupNormalization" and not canonical_domain(node.domain) for node in nodes
    )


def _trim_operands(model: Any, bodies: Sequence[Any], opset: int) -> None:
    """Takes omitted operands off the end of each node whose attributes change, as the converter counts them."""
    own = protos.opsets_of(model).get("", 1)
    for node in (node for body in bodies for node in body.node if "" in node.input):
        before, after = (schema_of(node.op_type, one, "") for one in (own, opset))
        is_standard = not canonical_domain(node.domain)
        if is_standard and before and after and before.attributes.keys() != after.attributes.keys():
            while len(node.input) > before.min_input and not node.input[-1]:
                del node.input[-1]


def _for_the_converter(model: Any, has_external: bool) -> Any:
    """The model without its weights, and with onnxruntime's own ops out of the default domain."""
    light = protos.weightless(model, has_external)
    opset = protos.opsets_of(model).get("", 1)
    kinds = {node.op_type for body in protos.bodies_in(light.graph) for node in body.node if not node.domain}
    if foreign := {kind for kind in kinds if is_runtime_op(kind, opset)}:
        light = deepcopy(light)
        for node in (node for body in protos.bodies_in(light.graph) for node in body.node):
            node.domain = _SET_ASIDE if not node.domain and node.op_type in foreign else node.domain
        protos.imported(_SET_ASIDE, [light])
    return light


def _name_last_axes(model: Any, result: Any, opset: int) -> bool:
    """Gives an old softmax of the last axis `axis=-1`, and says whether there was one.

    The converter flattens around any softmax whose rank it does not know, and old opsets hide many ranks.
    """
    if not protos.opsets_of(model).get("", 1) < _FIRST_OPSET_WITH_ONE_SOFTMAX_AXIS <= opset:
        return False
    axes = [
        (node.input[0], attribute)
        for node in model.graph.node
        if node.op_type in ("Softmax", "LogSoftmax") and not node.domain
        for attribute in node.attribute
        if attribute.name == "axis" and attribute.i >= 0
    ]
    if not axes:
        return False
    from onnx import shape_inference

    types = inference.types_in(shape_inference.infer_shapes(result, data_prop=True).graph)
    last = [
        axis
        for name, axis in axes
        if types.get(name) and len(types[name].tensor_type.shape.dim) == axis.i + 1
    ]
    for axis in last:
        axis.i = -1
    return bool(last)


def _graft(body: Any, new_nodes: Sequence[Any], initializers: Sequence[Any]) -> None:
    """Gives a graph the converter's nodes. A node that it has left as it was keeps its metadata."""
    olds = {tuple(node.output): node for node in body.node}
    nodes = []
    for node in new_nodes:
        old = olds.get(tuple(node.output))
        if old is None or old.op_type != node.op_type:
            nodes.append(node)
            continue
        inner = {attribute.name: attribute for attribute in node.attribute}
        if old.input != node.input:
            old.input[:] = node.input
        for attribute in old.attribute:
            if attribute.name in inner and attribute.HasField("g"):
                graph = inner[attribute.name].g
                _graft(attribute.g, graph.node, graph.initializer)
        # The converter may hand a tensor back in another encoding, or without its file.
        protos.discard(old.attribute, lambda own, inner=inner: own.name not in inner)  # type: ignore[misc]
        for attribute in old.attribute:
            its = inner.pop(attribute.name)
            if not (attribute.HasField("g") or attribute.HasField("t")) and attribute != its:
                attribute.CopyFrom(its)
        old.attribute.extend(inner.values())
        nodes.append(old)
    count = len(body.node)
    body.node.extend(nodes)
    del body.node[:count]
    known = {one.name for one in (*body.initializer, *body.input)}
    body.initializer.extend(tensor for tensor in initializers if tensor.name not in known)
    made = {name for node in body.node for name in node.output}
    protos.discard(body.value_info, lambda info: info.name not in made and info.name not in known)
