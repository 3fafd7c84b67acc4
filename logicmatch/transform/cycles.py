"""Finds where taking matches could close a cycle, and names the ops on that cycle."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from logicmatch.base.graphs import strongly_connected_components
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.transform.candidates import Candidate, Supernode
from logicmatch.transform.dependencies import Dependencies, named_ops

Followers = Mapping[Hashable, Sequence[Hashable]]


class Component(NamedTuple):
    """A strongly connected component of the graph in which all matches are taken.

    `supernodes` pairs each supernode's number with its match's rank.
    """

    edges: list[tuple[int, int]]
    supernodes: list[tuple[int, int]]
    followers: Followers


def cyclic_components_among(
    ranked: Sequence[Candidate], regions: Mapping[Region, Dependencies]
) -> Iterator[Component]:
    """The components that clingo must see. No choice of matches can put any other node on a cycle."""
    ranks = {supernode: rank for rank, candidate in enumerate(ranked) for supernode in candidate.supernodes}
    parts = [regions[region] for region in dict.fromkeys(candidate.ops[0].region for candidate in ranked)]
    if all(part.in_order for part in parts) and all(map(_points_forwards, ranks)):
        return
    followers: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for part in parts:
        followers.update((node, list(onward)) for node, onward in part.followers.items())
    for supernode in ranks:
        followers[supernode] += supernode.provides
        for need in supernode.needs:
            followers[need].append(supernode)
    numbered = 0
    for component in strongly_connected_components(ranks, followers):
        ids = {node: number for number, node in enumerate(component, numbered)}
        numbered += len(component)
        inner = {node: [follower for follower in followers[node] if follower in ids] for node in component}
        edges = [(ids[node], ids[follower]) for node in component for follower in inner[node]]
        yield Component(
            edges, [(ids[node], ranks[node]) for node in component if isinstance(node, Supernode)], inner
        )


def cycle_reason(
    candidate: Candidate, component_of: Mapping[Hashable, Component], taken: set[Supernode]
) -> str:
    """The reason why a match was skipped: the shortest cycle that it would close with the matches `taken`."""
    for supernode in filter(component_of.__contains__, candidate.supernodes):
        path = _path(
            component_of[supernode].followers[supernode],
            {supernode},
            component_of[supernode].followers,
            lambda node: not isinstance(node, Supernode) or node in taken or node in candidate.supernodes,
        )
        if path:
            return _worded(path, candidate)
    return "it would close a cycle"


def own_cycle(candidate: Candidate, dependencies: Dependencies) -> str | None:
    """The reason to skip a match that would close a cycle by itself, if it would."""
    for supernode in candidate.supernodes:
        if not (dependencies.in_order and _points_forwards(supernode)):
            last = (
                max(map(_position, supernode.needs), default=(-1, False)) if dependencies.in_order else None
            )

            def can_return(node: Hashable, last: tuple[int, bool] | None = last) -> bool:
                return last is None or _position(node) <= last

            if path := _path(supernode.provides, set(supernode.needs), dependencies.followers, can_return):
                return _worded(path, candidate)
    return None


def _path(
    starts: Iterable[Hashable], ends: set[Hashable], followers: Followers, is_open: Callable[[Hashable], bool]
) -> list[Hashable]:
    before: dict[Hashable, Hashable] = dict.fromkeys(filter(is_open, starts))
    waiting = deque(before)
    while waiting:
        node = waiting.popleft()
        if node in ends:
            path = [node]
            while before[path[-1]] is not None:
                path.append(before[path[-1]])
            return path[::-1]
        for follower in followers.get(node, ()):
            if follower not in before and is_open(follower):
                before[follower] = node
                waiting.append(follower)
    return []


def _worded(path: Sequence[Hashable], candidate: Candidate) -> str:
    makers = (node.producer if isinstance(node, Value) else node for node in path)
    ops = list(dict.fromkeys(op for op in makers if isinstance(op, Op)))
    return f"it would close a cycle through {named_ops([op for op in ops if op not in candidate.ops] or ops)}"


def _position(node: Hashable) -> tuple[int, bool]:
    op = node.producer if isinstance(node, Value) else node
    return (op.id if isinstance(op, Op) else -1), isinstance(node, Value)


def _points_forwards(supernode: Supernode) -> bool:
    return max(map(_position, supernode.needs), default=(-1, False)) < min(map(_position, supernode.provides))
