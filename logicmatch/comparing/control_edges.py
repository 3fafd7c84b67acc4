"""Finds which ops must run before which, beyond what their operands say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from logicmatch.ir.graph import Graph
from logicmatch.ir.modes import last_switches
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.views.custom_ops import unstated_writes


def predecessors(graph: Graph, samples: Sequence[Op], with_state: bool) -> dict[int, frozenset[int]]:
    """The ops that must run before each op, by id: its control inputs, and the last to change what it uses."""
    edges, dialect, distinct = list(graph.controls), graph.dialect, set(samples)
    presumed: dict[Op, list[Value]] = {}
    if with_state and any(map(dialect.state_access, distinct)):
        edges += (edge for region in graph.regions for edge in _after_changes(graph, region))
        presumed = {op: written for op, written in unstated_writes(graph).items() if dialect.state_access(op)}
    if dialect.runs_in_order and (presumed or any(sample.writes for sample in distinct)):
        edges += _after_writes(graph, presumed)
    if with_state and any(sample.kind in dialect.mode_switches for sample in distinct):
        for region in graph.regions:
            edges += ((switch, op) for op, switch in last_switches(region, dialect.mode_switches).items())
    first: dict[int, set[int]] = defaultdict(set)
    for source, op in edges:
        first[op.id].add(source.id)
    return {node: frozenset(first[node]) for node in sorted(first)}


def _after_writes(graph: Graph, presumed: Mapping[Op, Sequence[Value]]) -> Iterator[tuple[Op, Op]]:
    """Yields the edges that order reads and writes of memory.

    To read memory after a write in place is not the same as to read it before, whichever view is written.
    """
    bases: dict[Value, Value] = {}

    def base(value: Value) -> Value:
        while value in bases:
            bases[value] = bases.get(bases[value], bases[value])
            value = bases[value]
        return value

    writers: dict[Value, Op] = {}
    for op in graph.ops:
        for value in filter(None, op.operands):
            if (writer := writers.get(base(value))) and writer is not value.producer:
                yield writer, op
        for result, operand in graph.dialect.aliases(op):
            if (view := base(result)) is not (viewed := base(operand)):
                bases[view] = viewed
                if view in writers:
                    writers[viewed] = max(writers[view], writers.get(viewed, writers[view]), key=_position)
        writers |= dict.fromkeys(map(base, presumed.get(op, op.writes)), op)


def _position(op: Op) -> int:
    return op.id


def _after_changes(graph: Graph, region: Region) -> Iterator[tuple[Op, Op]]:
    """Yields the edges that order the uses of state.

    An op with regions changes the state if any op in them uses it.
    """
    access, last = graph.dialect.state_access, None
    for op in region.ops:
        is_nested = any(access(inner) for own in op.regions for inner in own.walk())
        use = "changes" if is_nested else access(op)
        if use and last:
            yield last, op
        if use == "changes":
            last = op
