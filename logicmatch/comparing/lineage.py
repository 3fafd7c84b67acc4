"""Says which value of one state is which of the next, whatever it is called and whichever kernel holds it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from logicmatch.base import collector
from logicmatch.base.errors import DumpError
from logicmatch.comparing.aligning import align
from logicmatch.comparing.constant_keys import without_weights
from logicmatch.comparing.indexed_graph import ComparisonTerms, IndexedGraph, Interner
from logicmatch.comparing.interfaces import Interface
from logicmatch.comparing.node_pairs import Pairs, grouped, unique_pairs
from logicmatch.comparing.pairing import paired
from logicmatch.comparing.survival import is_numbered
from logicmatch.ir.digests import digest
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Value
from logicmatch.meaning.kernel_view import with_kernels_opened
from logicmatch.views.inlining import inlined


class Name(NamedTuple):
    """One of the dump's names for a value, with its function and the kind of op that makes it.

    `within` names the calls and kernels that lead to it, outermost first, and `calls` has their kinds.
    """

    name: str
    function: str
    kind: str
    within: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()

    @staticmethod
    def of(value: Value, via: Sequence[Op] = ()) -> Name:
        op = value.producer or next(iter(value.users), None)
        function, kind = op.region.function.name if op else "", value.producer.kind if value.producer else ""
        return Name(value.name, function, kind, tuple(op.name for op in via), tuple(op.kind for op in via))


class FlatState:
    """A state with the bodies of its calls and kernels in their place, so that fusing an op does not move it.

    States that are to be compared share `numbers`. One that is not `opened` keeps its calls.
    """

    def __init__(self, graph: Graph, numbers: Interner, opened: bool = True) -> None:
        self.graph, self._numbers = _flattened(graph) if opened else graph, numbers

    @cached_property
    def indexed(self) -> IndexedGraph:
        terms = ComparisonTerms(self._numbers, False, False, _spelled, self.graph.dialect, digest)
        with collector.paused():
            return IndexedGraph(self.graph, terms, Interface(), {}, {})

    def nodes_of(self, value: Value) -> list[int]:
        """The nodes that stand for a value of the dump: one for each call of its function."""
        called = (own for name, own in self.graph.other_names if name == value.name)
        near = (own for own in self.graph.values if own.source is value or _inner(own) is value)
        return [
            self.indexed.node(own)
            for own in dict.fromkeys((*near, *called))
            if any(name[:2] == Name.of(value)[:2] for name in self._names(own))
        ]

    def names(self, node: int) -> list[Name]:
        """A value's name where it is made, and then as the result of each call that returns it."""
        value = self.indexed.value(node)
        return self._names(value) if value else []

    def _names(self, value: Value) -> list[Name]:
        inner, via = _inner(value), value.producer.via if value.producer else ()
        names = [Name.of(inner, via)]
        outer = {value.name, *self._other_names.get(value, ())}
        for depth, call in reversed(list(enumerate(via))):
            results = (one for one in call.results if one and one.name in outer)
            names += (Name.of(one, via[:depth]) for one in results)
        return names

    @cached_property
    def _other_names(self) -> dict[Value, list[str]]:
        found: dict[Value, list[str]] = {}
        for name, value in self.graph.other_names:
            found.setdefault(value, []).append(name)
        return found


def origins(old: FlatState, new: FlatState) -> list[int | None]:
    """For each node of the new state, the old one that it is or is a copy of. None for one that is new."""
    with collector.paused():
        pairs = paired(old.indexed, new.indexed)
        align(pairs)
    for node in [node for node in range(pairs.old.op_count) if _is_by_chance(pairs, node)]:
        pairs.unlink(node)
    _pair_by_name(pairs)
    found = pairs.to_old.copy()
    _add_copies(pairs, found)
    return found


def _is_by_chance(pairs: Pairs, node: int) -> bool:
    """Whether an op has a partner with which it shares no operand and no user. A diff is glad of any pair."""
    old, new, other = pairs.old, pairs.new, pairs.to_new[node]
    if other is None or not (read := _read(old, node)):
        return False
    if any(pairs.to_new[source] in new.inputs[other] for source in read if source not in old.contents):
        return False
    return {pairs.to_new[user] for user, _ in old.users[node]}.isdisjoint(
        user for user, _ in new.users[other]
    )


def _pair_by_name(pairs: Pairs) -> None:
    """Pairs the ops that kept their kind, type and name, where all around them has changed."""

    def named(side: IndexedGraph, nodes: list[int]) -> dict[Hashable, list[int]]:
        ops = (node for node in nodes if node < side.op_count and not is_numbered(side.op(node).name))
        return grouped(ops, lambda node: (side.op(node).name, side.kinds[node], side.types[node]))

    nodes, others = pairs.unpaired()
    for node, other in unique_pairs(named(pairs.old, nodes), named(pairs.new, others)):
        pairs.link(node, other)


def _add_copies(pairs: Pairs, found: list[int | None]) -> None:
    """A compiler copies a cheap op into each kernel that reads it, and only one of the copies can be paired."""
    old, new = pairs.old, pairs.new
    alike: dict[object, int] = {}
    for node in range(old.op_count):
        alike.setdefault((old.labels[node], old.types[node], _read(old, node)), node)
    for node in new.order:
        if node < new.op_count and found[node] is None and new.op(node).via:
            read = tuple(found[source] for source in _read(new, node))
            found[node] = alike.get((new.labels[node], new.types[node], read))


def _read(side: IndexedGraph, node: int) -> tuple[int, ...]:
    return tuple(source for source in side.inputs[node] if not side.is_region(source))


def _flattened(graph: Graph) -> Graph:
    # The body of a `linalg` op stays, as it tells one such op from another.
    staying = {kind for kind in graph.ops_by_kind if kind.startswith(("linalg.", "iree_linalg_ext."))}
    opened = with_kernels_opened(graph, staying)
    try:
        return inlined(opened)
    except DumpError:  # it would be too large
        return opened


def _inner(value: Value) -> Value:
    """The dump's value as its op makes it. A view may have named it for the kernel's result."""
    op = value.producer
    if op is None or len(op.results) != len(op.source.results):
        return value.source
    return op.source.results[list(op.results).index(value)] or value.source


def _spelled(attribute: Attribute) -> str:
    return without_weights(repr(attribute))
