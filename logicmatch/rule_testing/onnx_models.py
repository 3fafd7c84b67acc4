"""Makes ONNX models of drawn ops, and runs them. These calls can crash, so they are made in a worker process."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy
import onnx
import onnxruntime
from onnx import helper, numpy_helper, shape_inference

from logicmatch.formats.onnx.write.attributes import literal_attribute
from logicmatch.formats.onnx.write.literals import Signature
from logicmatch.rule_testing.conditions import Tensor

MOST_ELEMENTS = 2**20
_LARGE_NUMBER = 1000


class MisfitError(Exception):
    """The reason why a drawn op or model is not valid."""


class Node(NamedTuple):
    """A drawn op."""

    kind: str
    signature: Signature
    operands: Sequence[str]
    results: Sequence[str]
    attributes: Mapping[str, Any]

    def proto(self, names: Mapping[str, str]) -> Any:
        domain, _, op_type = self.kind.rpartition(".")
        operands, results = ([names.get(one, one) for one in side] for side in (self.operands, self.results))
        node = helper.make_node(op_type, operands, results, domain=domain or None)
        for key, value in sorted(self.attributes.items()):
            if isinstance(value, numpy.ndarray):
                node.attribute.append(helper.make_attribute(key, numpy_helper.from_array(value)))
            else:
                node.attribute.append(literal_attribute(key, value, self.signature.attributes[key]))
        return node


def results_of(node: Node, opset: int, tensors: Mapping[str, Tensor]) -> list[Any]:
    """The arrays that one op gives, if ONNX's inference and onnxruntime agree that it is valid."""
    arrays = {name: tensors[name].array for name in node.operands if name}
    types = {name: _type(array) for name, array in arrays.items()}
    try:
        proto = node.proto({})
        inferred = _inferred(node, proto, opset, types, arrays)
        shapes = [_shape(inferred.get(name)) for name in node.results]
        if any(shape is not None and not 0 < math.prod(shape) <= MOST_ELEMENTS for shape in shapes):
            raise MisfitError("its result is empty or too large")
        if None in shapes and any(
            numpy.abs(one.astype(float)).max() > _LARGE_NUMBER for one in arrays.values()
        ):
            raise MisfitError("its result may be too large")
        inputs = [helper.make_value_info(name, one) for name, one in types.items()]
        graph = helper.make_graph(
            [proto], "g", inputs, [onnx.ValueInfoProto(name=name) for name in node.results]
        )
        results: list[Any] = _session(_model(graph, opset)).run(None, arrays)
    except Exception as fault:  # the errors of onnx and onnxruntime share no base class
        raise MisfitError(" ".join(str(fault).split())) from None
    for shape, array in zip(shapes, results, strict=True):
        if not isinstance(array, numpy.ndarray) or not array.size or shape not in (None, array.shape):
            raise MisfitError("its result is empty, or not what ONNX infers")
        if array.dtype.kind == "f" and not numpy.isfinite(array).all():
            raise MisfitError("its result is not finite")
    return results


def whole_model(
    nodes: Sequence[Node],
    opset: int,
    tensors: Mapping[str, Tensor],
    outputs: Sequence[str],
    names: Mapping[str, str],
) -> bytes:
    """A model of these ops that passes ONNX's full check, with every type that can be inferred."""
    made = {label for node in nodes for label in node.results}
    leaves = [label for label in dict.fromkeys(one for node in nodes for one in node.operands) if label]
    leaves = [label for label in leaves if label not in made]

    def info(label: str, has_sizes: bool = True) -> Any:
        return helper.make_value_info(names[label], _type(tensors[label].array, has_sizes))

    graph = helper.make_graph(
        [node.proto(names) for node in nodes],
        "counterexample",
        [info(label) for label in leaves if not tensors[label].is_const],
        [info(label, has_sizes=False) for label in outputs],
        [numpy_helper.from_array(tensors[one].array, names[one]) for one in leaves if tensors[one].is_const],
        value_info=[
            info(label)
            for node in nodes
            if not node.signature.schema
            for label in node.results
            if label not in outputs
        ],
    )
    try:
        model = shape_inference.infer_shapes(
            _model(graph, opset), check_type=True, strict_mode=True, data_prop=True
        )
        onnx.checker.check_model(model)
    except (onnx.checker.ValidationError, shape_inference.InferenceError) as fault:
        raise MisfitError(" ".join(str(fault).split())) from None
    for value in (*model.graph.output, *model.graph.value_info):
        for size in value.type.tensor_type.shape.dim:
            size.ClearField("dim_param")  # inference makes names up
    return bytes(model.SerializeToString())


def _inferred(node: Node, proto: Any, opset: int, types: dict[str, Any], arrays: Mapping[str, Any]) -> Any:
    if not node.signature.schema:
        return {}
    data = {name: numpy_helper.from_array(array) for name, array in arrays.items() if array.ndim <= 1}
    imports = [helper.make_opsetid("", opset)]
    return shape_inference.infer_node_outputs(
        node.signature.schema, proto, types, data, opset_imports=imports
    )


def _type(array: Any, has_sizes: bool = True) -> Any:
    shape = array.shape if has_sizes else [None] * array.ndim
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(array.dtype), shape)


def _shape(inferred: Any) -> tuple[int, ...] | None:
    if inferred is None or not inferred.tensor_type.HasField("shape"):
        return None
    sizes = inferred.tensor_type.shape.dim
    return (
        tuple(size.dim_value for size in sizes) if all(size.HasField("dim_value") for size in sizes) else None
    )


def _model(graph: Any, opset: int) -> Any:
    standard = [helper.make_opsetid("", opset)]
    others = [
        helper.make_opsetid(domain, 1) for domain in sorted({node.domain for node in graph.node} - {""})
    ]
    version = max(helper.find_min_ir_version_for(standard), 7)
    return helper.make_model(graph, opset_imports=standard + others, ir_version=version)


def _session(model: Any) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads, options.enable_cpu_mem_arena = 4, 1, False
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"], enable_fallback=False
    )
