"""What must come before what in a region, and an order that keeps to it."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.transform.candidates import quoted
from logicmatch.transform.memory import Memory

Node = TypeVar("Node", bound=Hashable)


def reads(op: Op) -> Iterator[Value]:
    """Its operands, and all that its regions read or return."""
    yield from filter(None, op.operands)
    for region in op.regions:
        yield from region.outputs
        for inner in region.walk():
            yield from filter(None, inner.operands)
            yield from (output for nested in inner.regions for output in nested.outputs)


def is_self_contained(op: Op) -> bool:
    """Whether its regions read nothing from outside, as a reduction's body does not."""
    inner = [inner for region in op.regions for inner in region.walk()]
    regions = [region for holder in (op, *inner) for region in holder.regions]
    own = {
        None,
        *(v for region in regions for v in region.arguments),
        *(v for one in inner for v in one.results),
    }
    return all(
        map(own.issuperset, [*(one.operands for one in inner), *(region.outputs for region in regions)])
    )


def named_ops(ops: Sequence[Op], most: int = 3) -> str:
    more = f" and {len(ops) - most:,} more" if len(ops) > most else ""
    return ", ".join(map(quoted, ops[:most])) + more


class Dependencies:
    """`constraints` holds the edges that carry no value: control edges, writes, and the order of effects."""

    def __init__(self, region: Region, graph: Graph, memory: Memory) -> None:
        self.region = region
        loops_back = graph.dialect.loops_back
        self.inputs = {
            op: [
                value
                for value in (reads(op) if op.regions else op.operands)
                if value
                and (maker := value.producer)
                and maker.region is region
                and maker.kind not in loops_back
            ]
            for op in region.ops
        }
        self.constraints = [
            (source, op) for op in region.ops for source in op.control_inputs if source.region is region
        ]
        self.in_order = all(
            value.producer and value.producer.id < op.id
            for op, values in self.inputs.items()
            for value in values
        ) and all(source.id < op.id for source, op in self.constraints)
        if self.in_order:
            self.constraints += pairwise(filter(graph.dialect.has_effects, region.ops))
            self.constraints += _around_writes(region, memory) if memory else ()
        self.constrained_by: defaultdict[Op, list[Op]] = defaultdict(list)
        for source, op in self.constraints:
            self.constrained_by[op].append(source)

    @cached_property
    def constrained(self) -> set[Op]:
        """The ops at either end of a constraint."""
        return {op for edge in self.constraints for op in edge}

    @cached_property
    def followers(self) -> Mapping[Hashable, Sequence[Hashable]]:
        """An op is followed by its results and by the ops that wait for it, and a value by its readers."""
        followers: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
        for op, inputs in self.inputs.items():
            followers[op] += filter(None, op.results)
            for value in inputs:
                followers[value].append(op)
        for first, second in self.constraints:
            followers[first].append(second)
        return followers


class Regions(dict[Region, Dependencies]):
    """Each region's dependencies, worked out when first asked for."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.graph)

    def __missing__(self, region: Region) -> Dependencies:
        self[region] = Dependencies(region, self.graph, self.memory)
        return self[region]


def _around_writes(region: Region, memory: Memory) -> Iterator[tuple[Op, Op]]:
    """A read stays between the writes that it stands between."""
    last_write: dict[Value, Op] = {}
    readers: defaultdict[Value, list[Op]] = defaultdict(list)
    for op in region.ops:
        for place in dict.fromkeys(map(memory.place, reads(op))):
            if place in last_write:
                yield last_write[place], op
            readers[place].append(op)
        for place in memory.written_by(op):
            yield from ((reader, op) for reader in readers.pop(place, ()) if reader is not op)
            last_write[place] = op


def stable_order(items: Sequence[Node], edges: Iterable[tuple[Node, Node]]) -> list[Node]:
    """`items` as they stand, but for those that must wait. Any on a cycle are left out."""
    index = {item: position for position, item in enumerate(items)}
    pairs = [(index[first], index[second]) for first, second in edges if first is not second]
    if all(first < second for first, second in pairs):
        return list(items)
    waiting = [0] * len(items)
    followers: defaultdict[int, list[int]] = defaultdict(list)
    for first, second in pairs:
        followers[first].append(second)
        waiting[second] += 1
    ready = [position for position, count in enumerate(waiting) if not count]
    order = []
    while ready:
        position = heapq.heappop(ready)
        order.append(items[position])
        for follower in followers.get(position, ()):
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, follower)
    return order


def strongly_connected_components(
    starts: Iterable[Node], followers: Mapping[Node, Sequence[Node]]
) -> Iterator[list[Node]]:
    """The strongly connected sets of more than one node that `starts` reach: Tarjan's search, without recursion."""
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
