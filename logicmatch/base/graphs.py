"""Graph algorithms on any hashable nodes: topological orders and connected components. None is recursive."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import Any, Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)


def topological_order(
    nodes: Sequence[Node], edges: Iterable[tuple[Node, Node]], *, stable: bool = False
) -> list[Node]:
    """Sorts nodes so that each edge points forward, and leaves out those on a cycle or after one.

    The order is breadth first. A `stable` one keeps the nodes as they stand, but for those that must wait.
    """
    index = {node: position for position, node in enumerate(nodes)}
    pairs = [(index[first], index[second]) for first, second in edges]
    if stable and all(first < second for first, second in pairs):
        return list(nodes)
    waiting = [0] * len(nodes)
    followers: defaultdict[int, list[int]] = defaultdict(list)
    for first, second in pairs:
        followers[first].append(second)
        waiting[second] += 1
    sources = [position for position, count in enumerate(waiting) if not count]
    ready: Any = sources if stable else deque(sources)
    push: Callable[[Any, int], None] = heappush if stable else deque.append
    pop: Callable[[Any], int] = heappop if stable else deque.popleft
    order = []
    while ready:
        position = pop(ready)
        order.append(nodes[position])
        for follower in followers.get(position, ()):
            waiting[follower] -= 1
            if not waiting[follower]:
                push(ready, follower)
    return order


def postorder(starts: Iterable[int], inputs: Sequence[Sequence[int]]) -> list[int]:
    """Lists numbered nodes depth first, each after its inputs as far as cycles allow. None is left out."""
    order, seen = [], set[int]()
    for start in starts:
        if start not in seen and seen.issuperset(inputs[start]):  # as in most dumps
            seen.add(start)
            order.append(start)
            continue
        pending = [start]
        while pending:
            if (node := pending.pop()) < 0:
                order.append(~node)
            elif node not in seen:
                seen.add(node)
                pending.append(~node)
                pending += [source for source in inputs[node] if source not in seen]
    return order


class DisjointSets(Generic[Node]):
    """A union-find structure, in which each member starts in a set of its own."""

    def __init__(self, members: Iterable[Node]) -> None:
        self._parents = {member: member for member in members}

    def __contains__(self, member: Node) -> bool:
        return member in self._parents

    def find(self, member: Node) -> Node:
        """The member that stands for the set of `member`."""
        parents = self._parents
        while (parent := parents[member]) != member:
            parents[member] = parents[parent]
            member = parents[member]
        return member

    def unite(self, first: Node, second: Node) -> None:
        """Joins the sets of two members. Does nothing unless both are members."""
        if first in self._parents and second in self._parents:
            self._parents[self.find(first)] = self.find(second)

    def numbers(self) -> dict[Node, int]:
        """The number of each member's set. Sets count from 0, in the order of their first members."""
        of_root: dict[Node, int] = {}
        return {member: of_root.setdefault(self.find(member), len(of_root)) for member in self._parents}

    def sets(self) -> list[list[Node]]:
        """The members of each set, in the order in which they were given."""
        of_root: dict[Node, list[Node]] = {}
        for member in self._parents:
            of_root.setdefault(self.find(member), []).append(member)
        return list(of_root.values())


def connected_components(links: Iterable[Iterable[Node]]) -> dict[Node, int]:
    """Numbers each node by its connected component. A link joins all the nodes that it lists."""
    listed = [list(link) for link in links]
    sets = DisjointSets(node for link in listed for node in link)
    for link in listed:
        for node in link[1:]:
            sets.unite(node, link[0])
    return sets.numbers()


def strongly_connected_components(
    starts: Iterable[Node], followers: Mapping[Node, Sequence[Node]]
) -> Iterator[list[Node]]:
    """The strongly connected components of more than one node that `starts` reach, by Tarjan's algorithm."""
    number: dict[Node, int] = {}
    low: dict[Node, int] = {}  # only of the nodes still on the stack
    stack: list[Node] = []

    def enter(node: Node) -> tuple[Node, Iterator[Node], int]:
        number[node] = low[node] = len(number)
        stack.append(node)
        return node, iter(followers.get(node, ())), len(stack) - 1

    for start in starts:
        path = [] if start in number else [enter(start)]
        while path:
            node, onward, height = path[-1]
            for follower in onward:
                if follower not in number:
                    path.append(enter(follower))
                    break
                if follower in low:
                    low[node] = min(low[node], number[follower])
            else:
                path.pop()
                if low[node] < number[node]:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                component, stack[height:] = stack[height:], []
                for member in component:
                    del low[member]
                if len(component) > 1:
                    yield component
