"""A cost as plain data, ready for JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from logicmatch.costing.job import MEASURES, Cost, plain
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op

from .cost_table import View

Record = dict[str, Any]


def records(cost: Cost, view: View, state: str) -> Iterator[Record]:
    """A JSON record for each row, and then one for the total."""
    graph = cost.graph
    about = {"file": graph.file} | ({"state": state} if state else {})
    for row in view.rows(cost)[: view.top or None]:
        record = {"name": row.name, "count": row.count, **row.measures()}
        record |= {"unknown": row.unknown} if row.unknown else {}
        record |= _op(row.op, graph) if row.op else {}
        yield record | ({"holds": row.holds} if row.holds else {}) | about
    total = cost.total
    last: Record = {
        "total": {name: plain(getattr(total, name)) for name in MEASURES},
        "unknown": total.unknown,
    }
    last |= {"seconds": total.seconds} if cost.timing else {}
    last["weights"] = plain(cost.weights)
    last |= {name: {"count": row.count, "bytes": plain(row.bytes)} for name, row in cost.moved.items()}
    listed = {
        "assumed": cost.assumed,
        "unknown_ops": [_op(op, graph) | {"reason": reason} for op, reason in cost.unknown],
        "loops_counted_once": [_op(op, graph) for op in cost.loops],
        "branches": [_op(op, graph) for op in cost.branches],
    }
    yield last | {key: items for key, items in listed.items() if items} | about


def _op(op: Op, graph: Graph) -> Record:
    location = graph.dialect.location(op)
    place = {key: text for key, text in location._asdict().items() if text} if location else {}
    return {"op": op.kind, "name": op.name, "line": op.line} | place
