"""Writers: one module for each format, named as the format is.

Each has `write(edit) -> bytes`, which gives the whole dump in the form that it was read in;
`has_effects(op)`: such an op is never removed as dead, nor moved past another like it; and
`objection_in(graph)`, which `partition` asks about each match, so as to skip those that cannot be written.
"""

from __future__ import annotations

from importlib import import_module
from typing import Protocol

from logicmatch.edits import Edit, Objection
from logicmatch.errors import LogicmatchError
from logicmatch.graph import Graph, Op

WRITABLE = ("facts", "onnx", "relax", "relay", "graphdef", "pir")


class Writer(Protocol):
    def write(self, edit: Edit) -> bytes: ...

    def has_effects(self, op: Op) -> bool: ...

    def objection_in(self, graph: Graph) -> Objection: ...


def writer_for(graph: Graph, as_facts: bool = False) -> Writer:
    if not as_facts and (what := unwritable(graph)):
        raise LogicmatchError(
            f"{what} cannot be written: only facts can",
            file=graph.file,
            advice="Name an output that ends in .lp, which every command reads.",
        )
    writer: Writer = import_module(f"{__name__}.{'facts' if as_facts else graph.format}")
    return writer


def unwritable(graph: Graph) -> str | None:
    """What sort of dump this is, if no writer can give it back in its own form."""
    if graph.format not in WRITABLE:
        return f"{graph.format} dumps"
    is_saved_pir = graph.format == "pir" and any(function.body.origin is None for function in graph.functions)
    return "PIR saved as JSON" if is_saved_pir else None
