"""Takes the subgraphs out of the nodes that hold them, so that what lies deep is not read again at every level."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from logicmatch.formats.onnx.attributes import GRAPH, GRAPHS
from logicmatch.formats.onnx.read.rows import Rows
from logicmatch.ir.parts import Op

# An attribute that holds subgraphs has its `type`, field 20, set to GRAPH or GRAPHS.
_MARKS = (bytes([0xA0, 0x01, GRAPH]), bytes([0xA0, 0x01, GRAPHS]))


class Subgraph(NamedTuple):
    """An encoded GraphProto, and the subgraphs that were taken out of its nodes."""

    encoded: bytes
    inner: Subgraphs


Subgraphs = dict[int, list[Subgraph]]
"""The subgraphs of each row that has some, in the order of the rows."""


def take_out(nodes: Rows) -> Subgraphs:
    """Takes out all that lies under these nodes. Each subgraph stays in its place too, without its nodes."""
    found = {}
    for row in list(nodes.rows_with(_MARKS)):
        node = nodes.copy_of(row)
        if subgraphs := list(_taken_from(node)):
            found[row] = subgraphs
            nodes.replace(row, node)
    return found


def whole_node(op: Op) -> Any:
    """A copy of an op's node, with the nodes of its subgraphs put back."""
    node = type(op.origin).FromString(op.origin.SerializeToString())
    for graph, region in zip(_graphs_in(node), op.regions, strict=True):
        graph.node.extend(map(whole_node, region.ops))
    return node


def _taken_from(node: Any) -> Iterator[Subgraph]:
    """Protobuf decodes only a hundred levels of messages, which bounds this recursion."""
    for graph in _graphs_in(node):
        below = ((row, list(_taken_from(one))) for row, one in enumerate(graph.node) if one.attribute)
        inner = {row: subgraphs for row, subgraphs in below if subgraphs}
        yield Subgraph(graph.SerializeToString(), inner)
        graph.ClearField("node")


def _graphs_in(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        if attribute.type in (GRAPH, GRAPHS) and not attribute.ref_attr_name:
            yield from [attribute.g] if attribute.type == GRAPH else attribute.graphs
