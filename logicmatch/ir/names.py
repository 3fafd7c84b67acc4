"""Looks up the values that a user names, by the name of a value or a node, or by a glob of either."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value


def values_called(graph: Graph, text: str) -> list[Value]:
    """The values of this name, with or without a `%`. Or else the results of such nodes; or of either, as a glob."""
    exact = [value for value in graph.values if value.name == text]
    exact += (value for name, value in graph.other_names if name == text != value.name and value.id >= 0)
    if found := exact or _results_of_nodes(graph, text.__eq__):
        return found
    other = text.removeprefix("%") if text.startswith("%") else f"%{text}"
    if found := [value for value in graph.values if value.name == other]:
        return found
    if not is_glob(text):
        return []
    by_glob = [
        value
        for value in graph.values
        if fnmatchcase(value.name, text) or fnmatchcase(value.name.removeprefix("%"), text)
    ]
    by_glob += _results_of_nodes(graph, lambda name: fnmatchcase(name, text))
    return sorted(set(by_glob), key=lambda value: value.id)


def is_glob(text: str) -> bool:
    return any(mark in text for mark in "*?[")


def node_name(graph: Graph, op: Op) -> str | None:
    """The name that the dump gives the op itself, apart from its results."""
    location = None if op.own_name else graph.dialect.location(op)
    return op.own_name or (location.node if location else None)


def _results_of_nodes(graph: Graph, is_wanted: Callable[[str], bool]) -> list[Value]:
    nodes = (op for op in graph.ops if (name := node_name(graph, op)) and is_wanted(name))
    return [result for op in nodes for result in op.results if result]
