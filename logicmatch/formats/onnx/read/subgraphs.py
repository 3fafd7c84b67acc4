"""Takes the subgraphs out of the nodes that hold them, so that what lies deep is not read again at every level."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from logicmatch.formats.onnx.attributes import GRAPH, GRAPHS
from logicmatch.formats.onnx.read.contents import Counts, counts_of
from logicmatch.formats.onnx.read.rows import Rows
from logicmatch.ir.parts import Op

# An attribute that holds subgraphs has its `type`, field 20, set to GRAPH or GRAPHS. A varint may be padded.
_MARK = re.compile(rb"\xa0(?:\x01[\x05\x0a\x85\x8a]|\x81)")


Holders = Mapping[int, int]
"""The number of subgraphs that each of a graph's nodes holds, for those that hold any, in order."""


class Subgraph(NamedTuple):
    """An encoded GraphProto, whose own subgraphs have no nodes."""

    encoded: bytes
    counts: Counts
    holders: Holders


def take_out(nodes: Rows) -> tuple[Holders, list[Subgraph]]:
    """Takes out all that lies under these nodes, parents first. Each subgraph also stays, without its nodes."""
    holders, taken = {}, list[Subgraph]()
    for row in list(nodes.rows_with(_MARK)):
        node = nodes.copy_of(row)
        if count := _take_from(node, taken):
            holders[row] = count
            nodes.replace(row, node)
    return holders, taken


def whole_node(op: Op) -> Any:
    """A copy of an op's node, with the nodes of its subgraphs put back."""
    node = type(op.origin).FromString(op.origin.SerializeToString())
    for graph, region in zip(_graphs_in(node), op.regions, strict=True):
        graph.node.extend(map(whole_node, region.ops))
    return node


def _take_from(node: Any, taken: list[Subgraph]) -> int:
    """Gives the number of the node's subgraphs. Protobuf decodes only a hundred levels, which bounds the recursion."""
    graphs = list(_graphs_in(node))
    for graph in graphs:
        place = len(taken)
        below = ((row, _take_from(one, taken)) for row, one in enumerate(graph.node) if one.attribute)
        holders = {row: count for row, count in below if count}
        taken.insert(place, Subgraph(graph.SerializeToString(), counts_of(graph), holders))
        graph.ClearField("node")
    return len(graphs)


def _graphs_in(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        if attribute.type in (GRAPH, GRAPHS) and not attribute.ref_attr_name:
            yield from [attribute.g] if attribute.type == GRAPH else attribute.graphs
