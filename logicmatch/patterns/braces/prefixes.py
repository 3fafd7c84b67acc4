"""The first nodes of an OpTypePattern, in the order that Grappler visits them. They show how far a match gets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from logicmatch.patterns.braces.lowering import MatchingDirection, NodeStatus, OpTypePattern

UNNAMED = "unnamed node "


def labelled(roots: Sequence[OpTypePattern]) -> list[OpTypePattern]:
    """Copies a pattern with a label on every node, so that each can be read off a match.

    New ones start with `UNNAMED`.
    """
    labels: dict[OpTypePattern, str] = {}

    def copy(node: OpTypePattern) -> OpTypePattern:
        label = labels.setdefault(node, node.label or f"{UNNAMED}{len(labels)}")
        return replace(node, label=label, children=list(map(copy, node.children)))

    return list(map(copy, roots))


def visited(nodes: Sequence[OpTypePattern]) -> Iterator[OpTypePattern]:
    """Yields the nodes in preorder."""
    for node in nodes:
        yield node
        yield from visited(node.children)


def prefix(roots: Sequence[OpTypePattern], length: int, direction: MatchingDirection) -> list[OpTypePattern]:
    """The first `length` nodes, none of which need be removable. An input after those may be anything."""
    places, expanded = count(), set[str]()
    has_inputs = direction is MatchingDirection.kFollowInputs

    def cut(node: OpTypePattern) -> OpTypePattern | None:
        is_kept, is_repeat = next(places) < length, node.label in expanded
        expanded.update([node.label] if node.children else [])
        children = list(map(cut, node.children))
        if has_inputs:
            children = [] if is_repeat else [child or OpTypePattern("*") for child in children]
        kept = replace(node, node_status=NodeStatus.kRemain, children=list(filter(None, children)))
        return kept if is_kept else None

    return list(filter(None, map(cut, roots)))
