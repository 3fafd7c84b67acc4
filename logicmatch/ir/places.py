"""Where a value comes from: its function in the dump, and its op's scope and source in the model."""

from __future__ import annotations

from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Value


def place_of(graph: Graph, value: Value, which: str) -> str | None:
    """A value's `function`, `scope` or `source`. None if no op of the dump states a scope, or a source."""
    op = value.producer or value.source.producer
    if which == "function":
        op = op or next(iter(value.source.users or value.users), None)
        return op.source.region.function.name if op else ""
    for own in (op.source, *reversed(op.via)) if op else ():
        if text := getattr(graph.dialect.location(own), which, ""):
            return str(text)
    return "" if _is_ever_stated(graph, which) else None


def _is_ever_stated(graph: Graph, which: str) -> bool:
    graph = dump_of(graph)
    known: dict[str, bool] = vars(graph).setdefault("stated_places", {})
    if which not in known:
        locations = map(graph.dialect.location, map(graph.op_at, range(graph.op_count)))
        known[which] = any(getattr(location, which, "") for location in locations)
    return known[which]
