"""Gives nodes numbers that are equal for nodes in like places of two graphs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from logicmatch.base.graphs import topological_order
from logicmatch.comparing.indexed_graph import IndexedGraph, Interner
from logicmatch.comparing.node_pairs import Pairs

_SOURCES = 12


def in_order(side: IndexedGraph, nodes: Sequence[int]) -> list[int]:
    """Sorts some nodes topologically, level by level. Those that a cycle holds up come last."""
    inside = set(nodes)
    edges = ((node, user) for node in nodes for user, _ in side.users[node] if user in inside)
    order = topological_order(nodes, edges)
    inside.difference_update(order)
    return order + [node for node in nodes if node in inside]


def neighbourhood_hashes(
    side: IndexedGraph, order: list[int], settled: Sequence[int | None], numbers: Interner
) -> list[int]:
    """A number for all that lies above each node of `order` and below it, as far as the `settled` nodes."""
    above = [-1 if partner is None else -2 - partner for partner in settled]
    below, colour = above.copy(), above.__getitem__
    for node in order:
        first = tuple(sorted(map(colour, side.controls[node]))) if node in side.controls else ()
        above[node] = numbers[side.labels[node], side.types[node], first, *map(colour, side.inputs[node])]
    for node in reversed(order):
        below[node] = numbers[above[node], *sorted([(below[user], slot) for user, slot in side.users[node]])]
    return below


def ancestry_hashes(pairs: Pairs) -> tuple[dict[int, int], dict[int, int]]:
    """A number for each op's ancestry, seen through the sorts of op that the change came or went with.

    One change would renumber all that follows it. But a fused op reads what its parts did, so here it does not.
    """
    old, new, numbers = pairs.old, pairs.new, Interner()
    changing = _changing_labels(old, new)
    own = [None if partner is None else node for node, partner in enumerate(pairs.to_old)]
    return _lineages(old, pairs.to_new, changing, numbers), _lineages(new, own, changing, numbers)


def _changing_labels(old: IndexedGraph, new: IndexedGraph) -> set[int]:
    """The labels of the ops that differ in number, or that swapped places."""
    counts = Counter(new.labels[: new.op_count])
    counts.subtract(old.labels[: old.op_count])
    changing = {label for label, change in counts.items() if change}
    edges = Counter(_edges(new, changing))
    edges.subtract(Counter(_edges(old, changing)))
    swaps = {ends: min(change, -edges.get(ends[::-1], 0)) for ends, change in edges.items()}
    most = max([1, *swaps.values()])
    return changing.union(*(ends for ends, count in swaps.items() if count == most))


def _edges(side: IndexedGraph, changing: set[int]) -> Iterable[tuple[int, int]]:
    labels = side.labels
    nodes = zip(labels[: side.op_count], side.inputs, strict=False)
    return [(labels[own[0]], label) for label, own in nodes if own and label not in changing]


def _lineages(
    side: IndexedGraph, settled: Sequence[int | None], changing: set[int], numbers: Interner
) -> dict[int, int]:
    nothing = frozenset[int]()
    sources, labels, inputs, found = [nothing] * len(side), side.labels, side.inputs, {}
    for node in side.order:
        own = inputs[node]
        if not own:
            if node not in side.contents and node != side.omitted and labels[node] not in changing:
                partner = settled[node]
                sources[node] = frozenset([numbers[labels[node],] if partner is None else -1 - partner])
        elif node >= side.op_count or labels[node] in changing:
            joined = sources[own[0]] if len(own) == 1 else nothing.union(*map(sources.__getitem__, own))
            sources[node] = joined if len(joined) <= _SOURCES else frozenset([numbers[joined]])
        else:
            found[node] = number = numbers[labels[node], *map(sources.__getitem__, own)]
            sources[node] = frozenset([number])
    return found
