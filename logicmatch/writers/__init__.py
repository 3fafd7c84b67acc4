"""Writers: one module for each format, named as the format is.

Each has `write(edit) -> bytes`, which gives the whole dump in the form that it was read in, and
`has_effects(op)`: such an op is never removed as dead, nor moved past another like it.
"""

from __future__ import annotations

from importlib import import_module
from typing import Protocol

from logicmatch.edits import Edit
from logicmatch.errors import LogicmatchError
from logicmatch.graph import Graph, Op

WRITABLE = ("facts", "onnx", "relax", "relay", "graphdef", "pir")


class Writer(Protocol):
    def write(self, edit: Edit) -> bytes: ...

    def has_effects(self, op: Op) -> bool: ...


def writer_for(graph: Graph, as_facts: bool = False) -> Writer:
    format = "facts" if as_facts else graph.format
    if format not in WRITABLE:
        raise only_facts(graph, f"{format} dumps")
    writer: Writer = import_module(f"{__name__}.{format}")
    return writer


def only_facts(graph: Graph, what: str) -> LogicmatchError:
    return LogicmatchError(
        f"{what} cannot be written: only facts can",
        file=graph.file,
        advice="Name an output that ends in .lp, which every command reads.",
    )
