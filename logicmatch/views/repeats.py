"""A log with each of its repeated functions once, for counting what does not depend on the other functions."""

from __future__ import annotations

from dataclasses import replace

from logicmatch.ir.deferred import DeferredBody
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function

Copies = dict[Function, list[tuple[Function, int]]]
"""For each function that is kept: each function that it stands for, and how far below it that lies."""


def without_repeats(graph: Graph) -> tuple[Graph, Copies] | None:
    """A view that holds each repeated function once, with the places of its copies.

    None if nothing repeats, or if a module's symbols could make the same function mean something else.
    """
    alike: dict[object, list[tuple[Function, DeferredBody]]] = {}
    for function in graph.functions:
        body = function.body
        if not isinstance(body, DeferredBody) or function.scope.ties or function.scope.known:
            return None
        if body.kind_counts():
            alike.setdefault(body.content(), []).append((function, body))
    if all(len(group) == 1 for group in alike.values()):
        return None
    copies: Copies = {}
    for group in alike.values():
        first, body = group[0]
        lines = [next(each.ops_of(next(iter(each.kind_counts())))).line or 0 for _, each in group]
        copies[replace(first, body=body.again())] = [
            (function, line - lines[0]) for (function, _), line in zip(group, lines, strict=True)
        ]
    view = Graph(list(copies), graph.modules, origin=graph.origin, dialect=graph.dialect)
    view.definitions = graph.definitions
    view.file, view.format, view.source, view.load_flags = (
        graph.file,
        graph.format,
        graph.source,
        graph.load_flags,
    )
    return view, copies
