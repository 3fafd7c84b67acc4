"""Finds which ops must run before which, beyond what their operands say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Value


def predecessors(graph: Graph, samples: Sequence[Op], with_state: bool) -> dict[int, frozenset[int]]:
    """The ops that must run before each op, by id: its control inputs, and the last to change what it uses."""
    edges, dialect, distinct = list(graph.controls), graph.dialect, set(samples)
    if dialect.runs_in_order and any(sample.writes for sample in distinct):
        edges += _after_writes(graph)
    if with_state and any(map(dialect.state_access, distinct)):
        edges += (edge for region in graph.regions for edge in _after_changes(graph, region))
    first: dict[int, set[int]] = defaultdict(set)
    for source, op in edges:
        first[op.id].add(source.id)
    return {node: frozenset(first[node]) for node in sorted(first)}


def _after_writes(graph: Graph) -> Iterator[tuple[Op, Op]]:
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
        writers |= dict.fromkeys(map(base, op.writes), op)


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
