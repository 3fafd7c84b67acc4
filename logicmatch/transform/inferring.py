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
    has_defaults = any(one.is_const and "int" in (one.type.dtype or "") for one in graph.regions[0].arguments)
    if by_meaning and len(graph.functions) == 1 and not (graph.viewed or has_defaults):
        with suppress(DumpError):
            _work_sizes_out(graph)
    return graph


def _work_sizes_out(graph: Graph) -> None:
    """Gives a number or a formula for each size that has one, as the layouts of an idiom rest on them.

    ONNX makes a name up for a reshape's -1, for a slice with computed bounds, and for much that is broadcast.
    """
    from logicmatch.costing.walking import Walk
    from logicmatch.meaning.nodes import Nodes

    tensors = Walk(Nodes(graph), {}).inference.tensors
    graph.is_retyped = True
    graph.retype(
        {
            value: Type(tensor.dtype, tensor.shape)
            for value, tensor in zip(graph.values, tensors, strict=False)
            if value.producer and not value.is_const and not value.producer.region.parent
        }
    )
