"""Reads an ONNX model again, with the types that it does not state."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from logicmatch.base.errors import DumpError
from logicmatch.dumps.loading import load
from logicmatch.formats.common.source import Source
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Type


def inferred(source: Source, like: Graph, by_meaning: bool) -> Graph | None:
    """The model with inferred types, read as `like` was; or None if inference fails."""
    reading: dict[str, Any] = {**like.load_flags, "infer": True, "format": like.format}
    try:
        graph = load(source, **reading)
    except DumpError:
        return None
    if by_meaning and len(graph.functions) == 1 and not graph.viewed:
        with suppress(DumpError):
            _work_sizes_out(graph)
    return graph


def _work_sizes_out(graph: Graph) -> None:
    """Gives a number or a formula for each size that has one, as the layouts of an idiom rest on them.

    ONNX makes a name up for a reshape's -1, for a slice with computed bounds, and for much that is broadcast.
    No size may be guessed, as a replacement must hold at every run.
    """
    from logicmatch.costing.proving import proved_types
    from logicmatch.costing.recipes import recipes_of
    from logicmatch.meaning.nodes import Nodes

    nodes = Nodes(graph)
    tensors = proved_types(nodes, recipes_of(nodes), range(graph.op_count), defaults_hold=False)
    # By their samples, so that no value is made only to find that it keeps its type.
    pairs = enumerate(zip(nodes.value_samples, tensors, strict=False))
    types = {
        graph.value_at(id_): Type(tensor.dtype, tensor.shape)
        for id_, (sample, tensor) in pairs
        if not sample.is_const and sample.type != tensor[:2]
    }
    graph.is_retyped = True
    graph.retype({one: its for one, its in types.items() if one.producer and not one.producer.region.parent})
