"""Pairs the ops that stayed between two changes, and so kept no edge: the Relu between two fused layers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import product

from logicmatch.comparing.indexed_graph import IndexedGraph
from logicmatch.comparing.node_pairs import Pairs, grouped, unique_pairs

_REACH = 32


def join_islands(pairs: Pairs, odd: Sequence[int]) -> bool:
    """Pairs the ops that stayed between two changes.

    Looks upwards from each operand that was replaced, through the ops that went and those that came.
    """
    old, new, to_new = pairs.old, pairs.new, pairs.to_new
    pending = [*odd, *_join_sinks(pairs)]
    tried = set()
    for node in pending:
        for ends in zip(old.inputs[node], new.inputs[to_new[node] or 0], strict=False):
            if to_new[ends[0]] != ends[1] and ends not in tried:
                tried.add(ends)
                if found := _nearest_alike(pairs, *ends):
                    pairs.link(*found)
                    pending.append(found[0])
    return len(pending) > len(odd)


def is_crossed(pairs: Pairs, node: int) -> bool:
    """Whether an op went from below a paired one to above it, or the other way: one change, not two."""
    old, new, other = pairs.old, pairs.new, pairs.to_new[node] or 0
    above = {old.labels[source] for source in old.inputs[node] if pairs.to_new[source] is None}
    other_above = {new.labels[source] for source in new.inputs[other] if pairs.to_old[source] is None}
    below = {old.labels[user] for user, _ in old.users[node] if pairs.to_new[user] is None}
    other_below = {new.labels[user] for user, _ in new.users[other] if pairs.to_old[user] is None}
    return bool((not above and below & other_above) or (not other_above and other_below & above))


def _join_sinks(pairs: Pairs) -> list[int]:
    """Pairs the ops that nothing reads. In a format that has no outputs, they stand for the outputs."""
    joined = []
    for key in (_label, _label_and_name):
        old, new = (
            grouped([node for node in nodes if not side.users[node] and _may_stay(side, node)], key(side))
            for side, nodes in zip((pairs.old, pairs.new), pairs.unpaired(), strict=True)
        )
        for node, other in unique_pairs(old, new):
            if pairs.to_new[pairs.old.homes[node]] == pairs.new.homes[other]:
                pairs.link(node, other)
                joined.append(node)
    return joined


def _label(side: IndexedGraph) -> Callable[[int], Hashable]:
    return side.labels.__getitem__


def _label_and_name(side: IndexedGraph) -> Callable[[int], Hashable]:
    return lambda node: (side.labels[node], side.op(node).name)


def _may_stay(side: IndexedGraph, node: int) -> bool:
    return node < side.op_count and bool(side.inputs[node]) and not side.has_bodies(node)


def _above(side: IndexedGraph, partners: Sequence[int | None], start: int) -> dict[int, tuple[int, ...]]:
    """The unpaired ops from `start` upwards, nearest first, each with what the ops on the way to it read."""
    nodes = [side.owner(start)]
    read: dict[int, tuple[int, ...]] = {nodes[0]: ()}
    for node in nodes:
        if partners[node] is None and node < side.op_count and len(nodes) < _REACH:
            inputs = side.inputs[node][:_REACH]
            for source in map(side.owner, inputs):
                if source not in read:
                    nodes.append(source)
                    read[source] = read[node] + inputs
    return {node: read[node] for node in nodes if partners[node] is None and _may_stay(side, node)}


def _nearest_alike(pairs: Pairs, start: int, other_start: int) -> tuple[int, int] | None:
    old, new = pairs.old, pairs.new
    others = _above(new, pairs.to_old, other_start)
    nodes = _above(old, pairs.to_new, start) if others else {}
    labels, other_labels = [old.labels[node] for node in nodes], [new.labels[node] for node in others]

    def mismatch(pair: tuple[int, int]) -> int:
        """The cost of pairing two ops.

        A fused op reads what its parts did, so the Relu above it is not the one that went into it.
        """
        read = {pairs.to_new[source] for source in nodes[pair[0]]} - {None}
        return len(read ^ {source for source in others[pair[1]] if pairs.to_old[source] is not None})

    for label in filter(labels.__contains__, dict.fromkeys(other_labels)):
        alike = [node for node in nodes if old.labels[node] == label]
        other_alike = [other for other in others if new.labels[other] == label]
        node, other = alike[0], other_alike[0]
        if mismatch((node, other)):
            node, other = min(product(alike, other_alike), key=mismatch)
        index, other_index = list(nodes).index(node), list(others).index(other)
        # An op that went from below it to above it makes one change of both.
        has_crossed = any(new.labels[source] in labels[:index] for source in new.inputs[other]) or any(
            old.labels[source] in other_labels[:other_index] for source in old.inputs[node]
        )
        if not has_crossed and pairs.to_new[old.homes[node]] == new.homes[other]:
            return node, other
    return None
