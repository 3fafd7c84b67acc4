"""Finds a format's writer."""

from __future__ import annotations

from typing import Any, Protocol

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.table import BY_NAME
from logicmatch.ir.edits import Edit, Objection
from logicmatch.ir.graph import Graph


class Writer(Protocol):
    def write(self, edit: Edit) -> bytes:
        """The whole dump, in the form that it was read in."""

    def objection_in(self, graph: Graph) -> Objection:
        """What `partition` asks about each match, so as to skip those that cannot be written."""


def writer_for(graph: Graph, as_facts: bool = False) -> Writer:
    if not as_facts and (what := unwritable(graph)):
        raise LogicmatchError(
            f"{what} cannot be written: only facts can",
            file=graph.file,
            advice="Name an output that ends in .lp, which every command reads.",
        )
    format = BY_NAME["facts" if as_facts else graph.format]
    assert format.writer
    writer: Writer = format.module(format.writer)
    return writer


def offered(format_name: str, name: str) -> Any:
    """What only some writers have; None where this format's does not.

    - `put_back(edit)`: the replaced results of identities that it would have to write again.
    - `too_new(graph, op)`: why a new op that names a version cannot be in this dump, if it cannot.
    - `objection_of_calls(graph)`: tells why new ops and replacements would not suit a call of their function.
    - `is_registered(kind)`: whether the framework itself has ops of this kind.
    - `can_be_fed(graph)`: false if an argument that is also a constant cannot be given another value.
    - `with_weights_gathered(source, location, copy, write)`: the dump, with its weights in one file.
    """
    format = BY_NAME[format_name]
    return getattr(format.module(format.writer), name, None) if format.writer else None


def unwritable(graph: Graph) -> str | None:
    """What sort of dump this is, if no writer can give it back in its own form."""
    what: str | None = graph.source.read_only_as
    return what
