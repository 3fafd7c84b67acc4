"""Works out the values of an ONNX model that follow from its constants, in onnxruntime or onnx.reference."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import CODES
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.running import runtime
from logicmatch.running.isolation import CrashError, in_own_process

# Each retry starts a session, so those that fail are given up once there have been so many.
_MOST_RUNS = 64

Known = Callable[[Value], Any]
"""Gives the array of a value that need not be worked out, and None for any other."""


def worked_out(graph: Graph, wanted: Sequence[Value], known: Known) -> dict[Value, Any]:
    """The array of each wanted value. One is left out if it rests on elements that are missing, or cannot be run."""
    found = {value: array for value in wanted if (array := known(value)) is not None}
    batches = [[value for value in wanted if value not in found]]
    for _, batch in zip(range(_MOST_RUNS), batches, strict=False):
        if batch and (arrays := _run(graph, batch, known)) is not None:
            found |= zip(batch, arrays, strict=True)
        elif len(batch) > 1:
            batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    return found


def _run(graph: Graph, wanted: Sequence[Value], known: Known) -> list[Any] | None:
    ops, feeds = set[Op](), dict[str, Any]()
    pending, seen = list(wanted), set(wanted)
    for value in pending:
        if (array := known(value)) is not None:
            feeds[_name(value)] = array
        elif not value.producer or value.is_const or value.producer.regions or value.producer.via:
            return None
        elif value.producer not in ops:
            ops.add(value.producer)
            pending += (one for one in dict.fromkeys(value.producer.operands) if one and one not in seen)
            seen.update(filter(None, value.producer.operands))
    if not {array.dtype.name for array in feeds.values()} <= CODES.keys():
        return None
    model = _model(graph, sorted(ops, key=lambda op: op.id), feeds, wanted)
    arrays = (_in_onnxruntime if find_spec("onnxruntime") else _in_the_reference)(model, feeds)
    return None if arrays is None else [arrays[_name(value)] for value in wanted]


def _name(value: Value | None) -> str:
    """Subgraphs may use one name for several values."""
    return f"v{value.id}" if value else ""


def _model(graph: Graph, ops: Sequence[Op], feeds: Mapping[str, Any], wanted: Sequence[Value]) -> Any:
    model = messages().ModelProto(ir_version=graph.origin.ir_version, opset_import=graph.origin.opset_import)
    model.graph.name = "constants"
    for name, array in feeds.items():
        tensor = model.graph.input.add(name=name).type.tensor_type
        tensor.elem_type = CODES[array.dtype.name]
        tensor.shape.SetInParent()
        for size in array.shape:
            tensor.shape.dim.add(dim_value=size)
    for op in ops:
        node = model.graph.node.add()
        node.CopyFrom(op.source.origin)
        node.name, node.input[:], node.output[:] = (
            f"n{op.id}",
            map(_name, op.operands),
            map(_name, op.results),
        )
    for value in wanted:
        model.graph.output.add(name=_name(value))
    return model


def _in_onnxruntime(model: Any, feeds: Mapping[str, Any]) -> Mapping[str, Any] | None:
    with TemporaryDirectory(prefix="logicmatch-") as folder:
        path = Path(folder, "constants.onnx")
        path.write_bytes(model.SerializeToString())
        try:
            runs = in_own_process(runtime.outputs, runtime.RunRequest(path, [dict(feeds)]))
        except CrashError:
            return None
    arrays = runs if isinstance(runs, runtime.RunError) else runs[0]
    return None if isinstance(arrays, runtime.RunError) else arrays


def _in_the_reference(model: Any, feeds: Mapping[str, Any]) -> Mapping[str, Any] | None:
    import numpy
    from onnx.reference import ReferenceEvaluator

    try:
        with numpy.errstate(all="ignore"):
            arrays = ReferenceEvaluator(model).run(None, dict(feeds))
    except Exception:  # its errors share no base class
        return None
    return {output.name: array for output, array in zip(model.graph.output, arrays, strict=True)}
