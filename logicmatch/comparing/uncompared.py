"""Names what could differ between two graphs, and cannot be compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.comparing.definitions import PairedDefinitions
from logicmatch.comparing.indexed_graph import ComparisonTerms, IndexedGraph
from logicmatch.comparing.node_pairs import Pairs
from logicmatch.ir.parts import UNREAD

_NAMES_SHOWN = 3


def uncompared(pairs: Pairs, definitions: PairedDefinitions, terms: ComparisonTerms) -> Iterator[str]:
    sides = pairs.old, pairs.new
    constants = max((_names(side, _unheld(side.contents)) for side in sides), key=len)
    if constants := constants + [one.name for one in definitions.lacking()]:
        yield f"the elements of {len(constants):,} constant(s) are not in the dump{_some(constants)}"
    graph = pairs.new.graph
    variables = [
        op.name for kind in sorted(terms.dialect.variables) for op in graph.ops_by_kind.get(kind, ())
    ]
    if variables and terms.with_weights:
        yield f"the values of {len(variables):,} variable(s) are in a checkpoint{_some(variables)}"
    arguments = max(_unbound(*sides, pairs.to_new), _unbound(*sides[::-1], pairs.to_old), key=len)
    if arguments and terms.with_weights:
        yield f"the weights of {len(arguments):,} argument(s) are not in both dumps{_some(arguments)}"
    if callees := _absent_callees(pairs.new):
        yield f"the bodies of {len(callees):,} callee(s) are not in the dump{_some(callees)}"
    if unread := _unread(pairs.new) or _unread(pairs.old):
        key, name = unread[0]
        yield f"the `{key}` of `{name}`{f', and {len(unread) - 1:,} more,' * bool(unread[1:])} cannot be read"
    # Where any node can be fetched, each that both graphs have computes the same, wherever they end.
    if not terms.dialect.fetches_by_name:
        yield from dict.fromkeys(side.graph.may_be_cut for side in sides if side.graph.may_be_cut)
    if not terms.with_details and any(_has_details(side) for side in sides):
        yield "facts before version 3 keep no opsets, layouts, shardings, scales, globals or kernels"


def _unread(side: IndexedGraph) -> list[tuple[str, str]]:
    """The key of each detail that was not read, with the name of its op or its value."""
    of_values = ((node, key) for node, own in side.details.items() for key in own if own[key] == UNREAD)
    named = [(key, name) for node, key in of_values for name in _names(side, [node])]
    return [(key, side.op(node).name) for node, key in side.unread] + named


def _unheld(contents: dict[int, bytes | None]) -> list[int]:
    return [node for node, held in contents.items() if held is None]


def _unbound(side: IndexedGraph, other: IndexedGraph, partners: Sequence[int | None]) -> list[str]:
    """The arguments that come with weights, where one of the dumps does not hold them."""
    theirs = {
        node: other.bound.get(partner) for node in side.bound if (partner := partners[node]) is not None
    }
    return _names(side, [node for node, held in theirs.items() if None in (held, side.bound[node])])


def _names(side: IndexedGraph, nodes: Sequence[int]) -> list[str]:
    return [value.name for node in nodes if (value := side.value(node))]


def _some(names: Sequence[str]) -> str:
    shown = ", ".join(f"`{name[:80]}`" for name in names[:_NAMES_SHOWN])
    return f": {shown}{', ...' * (len(names) > _NAMES_SHOWN)}"


def _absent_callees(side: IndexedGraph) -> list[str]:
    """The names of the callees that the dump neither defines nor declares."""
    graph = side.graph
    callers = (op for op in dict.fromkeys(side.op_samples) if graph.dialect.callees(op))
    absent = (
        callee.name
        for op in callers
        if not graph.referred(op)
        for callee in graph.callees(op)
        if not callee.body
    )
    return list(dict.fromkeys(absent))


def _has_details(side: IndexedGraph) -> bool:
    dialect, ops, values = side.graph.dialect, side.op_samples, side.value_samples
    return bool(
        side.graph.definitions
        or (dialect.details and any(dialect.details(value.source) for value in set(values)))
        or (dialect.op_details and any(dialect.op_details(op.source) for op in set(ops)))
    )
