"""Cuts some ops out of an ONNX model as a model that runs by itself, for `show -o`."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.onnx.tensors import CODES, elements
from logicmatch.formats.onnx.write import protos
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Type, Value
from logicmatch.ir.tensors import packed
from logicmatch.running.changes import made_by, reads
from logicmatch.running.runner import Runner
from logicmatch.running.runtime import Arrays, RunError


class Piece(NamedTuple):
    """A model's bytes, and an .npz archive of what its inputs were in a run of the whole model.

    Where the whole could not be run there are no `inputs`, and `why_not` says so.
    """

    model: bytes
    inputs: bytes | None
    why_not: str = ""


def piece(
    graph: Graph, ops: Sequence[Op], focus: Value | None, sizes: Mapping[str, int], given: Mapping[str, Any]
) -> Piece:
    """A model of these ops and their constants. It gives out `focus`, and each result that the rest reads."""
    body = graph.functions[0].body
    ops = list(dict.fromkeys(map(_outermost, ops)))
    is_outside = any(op.region is not body for op in ops) or (focus and not _is_of_main_graph(focus, graph))
    if graph.format != "onnx" or graph.viewed or not ops or is_outside:
        advice = "Name a value there, with --up 1 at least, and without --inline."
        raise LogicmatchError("-o cuts out ops of an ONNX model's main graph", file=graph.file, advice=advice)
    model, inside = protos.parsed(graph.source), set(ops)
    results = [value for op in ops for value in op.results if value]
    own = {value.name for value in results}
    read = dict.fromkeys(name for node in model.graph.node if own & {*node.output} for name in reads(node))
    values = {
        value.name: value for value in graph.values if value.name in read and _is_of_main_graph(value, graph)
    }
    held = own | {name for name, value in values.items() if value.is_const}
    inputs = [value for name, value in values.items() if name not in held]
    outputs = [
        one
        for one in results
        if one is focus or one.returned or not inside.issuperset(map(_outermost, one.users)) or not one.users
    ]
    arrays, why_not = _arrays(graph, [value.name for value in (*inputs, *outputs)], sizes, given)
    protos.discard(model.graph.node, lambda node: held.isdisjoint(made_by([node])))
    protos.discard(model.graph.initializer, lambda tensor: tensor.name not in held)
    protos.discard(model.graph.sparse_initializer, lambda tensor: tensor.values.name not in held)
    protos.discard(model.graph.value_info, lambda info: True)
    for ports, wanted in ((model.graph.input, inputs), (model.graph.output, outputs)):
        del ports[:]
        for value in wanted:
            _state(ports.add(name=value.name), value, arrays.get(value.name), graph)
    model.ir_version = max(model.ir_version, protos.FIRST_IR_WITH_PLAIN_INITIALIZERS)
    _take_weights_in(protos.tensors_in(model), graph)
    archive = io.BytesIO()
    # numpy.savez takes the names as keywords, and has some of its own.
    with ZipFile(archive, "w") as zipped:
        for value in inputs if arrays else ():
            with zipped.open(f"{value.name}.npy", "w", force_zip64=True) as entry:
                numpy.save(entry, arrays[value.name], allow_pickle=False)
    return Piece(model.SerializeToString(), None if why_not else archive.getvalue(), why_not)


def _outermost(op: Op) -> Op:
    """An op of a branch comes with the op that holds the branch."""
    while op.region.parent:
        op = op.region.parent
    return op


def _is_of_main_graph(value: Value, graph: Graph) -> bool:
    body = graph.functions[0].body
    return value.producer.region is body if value.producer else value.is_const or value in body.arguments


def _arrays(
    graph: Graph, names: Sequence[str], sizes: Mapping[str, int], given: Mapping[str, Any]
) -> tuple[Arrays, str]:
    if not find_spec("onnxruntime"):
        return {}, "onnxruntime is not installed"
    with TemporaryDirectory(prefix="logicmatch-") as folder:
        try:
            runner = Runner(graph, Path(folder), sizes, given)
            feeds = runner.trials[0].feeds
            return {**runner.model.values(feeds, (name for name in names if name not in feeds)), **feeds}, ""
        except (LogicmatchError, RunError) as fault:
            if sizes or given:
                raise fault if isinstance(fault, LogicmatchError) else LogicmatchError(str(fault)) from None
            return {}, getattr(fault, "cause", str(fault))


def _state(info: Any, value: Value, array: Any, graph: Graph) -> None:
    """States a value's type. What the dump leaves open is taken from the run, but for the sizes."""
    seen = Type(array.dtype.name, (None,) * array.ndim) if isinstance(array, numpy.ndarray) else Type()
    dtype, shape = (
        value.type.dtype or seen.dtype,
        seen.shape if value.type.shape is None else value.type.shape,
    )
    if dtype not in CODES or shape is None:
        cause = f"`{value.name}` is not known to be a tensor of some dtype and rank"
        raise LogicmatchError(
            cause, file=graph.file, advice="Add --infer, or cut elsewhere with --up and --down."
        )
    tensor = info.type.tensor_type
    tensor.elem_type = CODES[dtype]
    tensor.shape.SetInParent()
    for size in shape:
        stated = (
            {} if size is None else {"dim_value": size} if isinstance(size, int) else {"dim_param": str(size)}
        )
        tensor.shape.dim.add(**stated)


def _take_weights_in(tensors: Iterable[Any], graph: Graph) -> None:
    """Puts the weights that lie in other files into the piece itself."""
    for tensor in (tensor for tensor in tensors if tensor.external_data):
        stored = elements(tensor, graph.source)
        if (array := stored.array() if stored else None) is None:
            advice = "Put the file of weights beside the model."
            raise LogicmatchError(
                f"the elements of `{tensor.name}` cannot be read", file=graph.file, advice=advice
            )
        tensor.raw_data = packed(array)
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
