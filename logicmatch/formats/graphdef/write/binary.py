"""Patches a binary GraphDef or SavedModel. Fields that the message classes do not know pass through."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from google.protobuf.message import DecodeError

from logicmatch.formats.graphdef.read.binary import empty_message
from logicmatch.formats.graphdef.write.body_plan import COLOCATION, AttrValue, BodyPlan, Kept, NodeDef
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region


class BinaryDump:
    """A binary GraphDef or SavedModel, parsed whole so that it can be edited."""

    def __init__(self, graph: Graph) -> None:
        # The reader's own message lacks the large weights.
        self._message = empty_message(graph.source)
        try:
            self._message.ParseFromString(bytes(graph.source.data))
        except DecodeError:
            raise graph.source.error("a tensor's data is corrupt") from None

    def attribute(self, op: Op, key: str) -> AttrValue | None:
        return self._nodes(op.region)[op.origin].attr.get(key)

    def write(self, plans: Sequence[BodyPlan]) -> bytes:
        for plan in plans:
            nodes, library = self._nodes(plan.region), self._graph_def(plan.region).library
            for header, members in plan.functions:
                function = library.function.add()
                function.CopyFrom(header)
                function.node_def.extend(_rewired(nodes, member) for member in members)
                for node in function.node_def:
                    if COLOCATION in node.attr:
                        del node.attr[COLOCATION]
            body = [_rewired(nodes, node) if isinstance(node, Kept) else node for node in plan.nodes]
            del nodes[:]
            nodes.extend(body)
            if plan.returns:
                library.function[plan.region.origin].ret.update(plan.returns)
        return bytes(self._message.SerializeToString(deterministic=True))

    def _graph_def(self, region: Region) -> Any:
        if hasattr(self._message, "meta_graphs"):
            return self._message.meta_graphs[region.function.module].graph_def
        return self._message

    def _nodes(self, region: Region) -> Any:
        graph_def = self._graph_def(region)
        return graph_def.node if region.origin is None else graph_def.library.function[region.origin].node_def


def _rewired(nodes: Any, kept: Kept) -> NodeDef:
    node = nodes[kept.op.origin]
    if kept.inputs is not None:
        node.input[:] = kept.inputs
    return node
