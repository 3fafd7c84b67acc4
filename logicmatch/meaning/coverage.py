"""Whether the vocabulary knows enough of a graph for a miss to mean that there is none."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.meaning.nodes import Nodes
from logicmatch.meaning.program import nodes_of

_KINDS_NAMED = 3
_MOVING = ("identity", "cast", "reshape", "transpose", "broadcast", "tile", "slice", "concat", "shape")


class BlindSpot(NamedTuple):
    cause: str
    advice: str


def blind_spot(graph: Graph) -> BlindSpot | None:
    nodes, unknown = nodes_of(graph), _unknown(graph)
    known, opaque = (
        (nodes.kinds_with("node_op") + nodes.kinds_with("is_silent")).total(),
        nodes.kinds_with("is_opaque"),
    )
    total = known + unknown.total()
    unraised = _unraised(nodes)
    if opaque.keys() - nodes.kinds_with("is_unraised") and opaque.total() >= known - nodes.count_made_of(
        _MOVING
    ):
        return BlindSpot(
            f"{opaque.total():,} of its {total:,} ops are opaque kernels ({_commonest(opaque)})",
            "What a kernel computes is not in the graph. Dump the model before it is lowered to kernels.",
        )
    if unraised:
        names = [*map(_place, unraised[:_KINDS_NAMED]), *["..."] * (len(unraised) > _KINDS_NAMED)]
        return BlindSpot(
            f"{len(unraised):,} of its kernels could not be raised to portable ops ({', '.join(names)})",
            "`query` takes the dump's own op names. Or dump the model at an earlier pass.",
        )
    if 4 * known < unknown.total():
        share = f"{unknown.total():,} of its {total:,} ops" if known else "its ops"
        return BlindSpot(
            f"there is no vocabulary for {share} ({_commonest(unknown)})",
            "`logicmatch scan --list` names the IRs that have one. `query` takes the dump's own op names.",
        )
    return None


def about_the_dump(graph: Graph) -> str | None:
    """The reason why an `ml.` pattern can say nothing of this dump, if it cannot."""
    spot = blind_spot(graph)
    return spot and f"{spot.cause}. {spot.advice}"


def gone_out_of_sight(before: Graph, after: Graph) -> str | None:
    """Names the ops with no vocabulary that `after` has more of, however few they are."""
    if added := _unknown(after) - _unknown(before):
        return f"there is no vocabulary for {added.total():,} of its new ops ({_commonest(added)})."
    return None


def _unknown(graph: Graph) -> Counter[str]:
    """How many ops of each kind have operands and no meaning."""
    nodes = nodes_of(graph)
    columns = nodes.columns
    computing = Counter(
        kind
        for kind, start, end in zip(columns.kinds, columns.starts, columns.middles, strict=True)
        if start < end
    )
    return computing - nodes.kinds_with("node_op") - nodes.kinds_with("is_silent")


def _unraised(nodes: Nodes) -> list[Op]:
    """The kernels with a step that has no node. Of the blocks behind one call, the first stands for all."""
    first: dict[tuple[Op, ...], Op] = {}
    for op in map(nodes.graph.op_at, sorted(nodes.ops_with("is_unraised"))):
        first.setdefault((op.source, *op.via), op)
    return list(first.values())


def _place(kernel: Op) -> str:
    named = f"{kernel.kind} {kernel.name}" if any(kernel.results) else kernel.kind
    named = str(kernel.source.attributes.get("callee", named))
    return f"{named} at line {kernel.line}" if kernel.line else named


def _commonest(kinds: Counter[str]) -> str:
    names = sorted(kinds, key=lambda kind: (-kinds[kind], kind))
    return ", ".join(names[:_KINDS_NAMED] + ["..."] * (len(names) > _KINDS_NAMED))
