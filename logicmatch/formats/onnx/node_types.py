"""The types of one node's results, by ONNX's own rule for its op. No weight is read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from logicmatch.formats.onnx.read.subgraphs import whole_node
from logicmatch.formats.onnx.tensors import CODES, DTYPES
from logicmatch.ir.dims import Dim
from logicmatch.ir.parts import Op, Type


def result_types(
    op: Op, opset: int | None, operands: Sequence[tuple[Type, Sequence[Any] | None]]
) -> list[Type]:
    """Each operand comes with its elements, if they are known. Gives nothing if ONNX has no rule, or refuses."""
    import onnx

    sizes = {str(size): size for type_, _ in operands for size in type_.shape or ()}
    try:
        node = onnx.NodeProto.FromString(whole_node(op).SerializeToString())
        schema = onnx.defs.get_schema(node.op_type, opset or 1, node.domain)
        types, data = {}, {}
        for name, (type_, items) in zip(node.input, operands, strict=False):
            if name:
                shape = [size if isinstance(size, int) else str(size) for size in type_.shape or ()]
                code = CODES[type_.dtype or ""]
                types[name] = onnx.helper.make_tensor_type_proto(code, shape)
                if items is not None and all(isinstance(item, int | float) for item in items):
                    data[name] = onnx.helper.make_tensor(name, code, shape, items)  # type: ignore[arg-type]
        found = onnx.shape_inference.infer_node_outputs(schema, node, types, data)
    except Exception:
        return []
    names = [*node.output, *[""] * len(op.results)][: len(op.results)]
    return [_type(found[name].tensor_type, sizes) if name in found else Type() for name in names]


def _type(tensor: Any, sizes: dict[str, Dim]) -> Type:
    shape = tuple(
        one.dim_value if one.HasField("dim_value") else sizes.get(one.dim_param) for one in tensor.shape.dim
    )
    return Type(DTYPES.get(tensor.elem_type), shape if tensor.HasField("shape") else None)
