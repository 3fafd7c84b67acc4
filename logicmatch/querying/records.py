"""Matches as plain data, ready for JSON."""

from __future__ import annotations

import math
from typing import Any

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op
from logicmatch.querying.match import Match

Record = dict[str, Any]


def match_record(match: Match, graph: Graph) -> Record:
    function = match.function
    record: Record = {"file": graph.file, "pattern": match.pattern.name, "function": function.name}
    if len(graph.modules) > 1:
        record |= {"module": function.module, "module_title": graph.modules[function.module]}
    ops = [op_record(op, graph) for op in match.ops]
    bindings: Record = {label: value.name for label, value in match.bindings.items()}
    variant = match.variant
    if len(bindings) < len(variant.reported):
        bindings |= {
            label: [value and value.name for value in values] for label, values in match.lists.items()
        }
        bindings |= {label: for_json(value) for label, value in match.attributes.items()}
    record |= {"bindings": bindings, "ops": ops}
    if match.passed:
        record["passed"] = [op_record(op, graph) for op in match.passed]
    if calls := entered(match):
        record["via"] = [op_record(op, graph) for op in calls]
    if variant.removed:
        record["removed"] = [op.name for op in match.removed]
    return record


def entered(match: Match) -> list[Op]:
    """The calls that lead to a match's ops, outermost first."""
    calls: list[Op] = []
    for op in match.ops + match.passed:
        calls += op.via
    return calls and list(dict.fromkeys(calls))


def op_record(op: Op, graph: Graph | None = None) -> Record:
    """An op as plain data. With `graph`, it also has what the op calls and where it came from, if the dump says."""
    op = op.source
    record: Record = {"op": op.kind, "name": op.name, "line": op.line}
    if graph and (callees := graph.dialect.callees(op)):
        record["calls"] = [callee.name for callee in callees]
    if graph and (location := graph.dialect.location(op)):
        record |= {key: text for key, text in location._asdict().items() if text}
    return record


def for_json(value: Attribute) -> Attribute:
    """An attribute in a form that JSON can hold, as JSON has no infinity."""
    if isinstance(value, tuple):
        return tuple(map(for_json, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
