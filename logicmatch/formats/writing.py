"""The base class of each format's writer, and how to find the writer for a dump."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.source import Source
from logicmatch.formats.table import BY_NAME
from logicmatch.ir.edits import Edit, NewOp, Objection
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.ir.tensors import Bytes

ReplacementObjection = Callable[[Sequence[NewOp], Mapping[Value, Value]], str | None]
"""Says why a match's new ops and replaced values cannot be written, if they cannot."""

CopyWeights = Callable[[str, int, int], bool]
"""Writes out so many bytes from an offset in the file of this name, if it can."""


class Draft(NamedTuple):
    """An edited graph, whose source is written when it is first read.

    `new_part` is a dump of the new ops by themselves. Only those hold what a user wrote, and so may fail to parse.
    """

    graph: Graph
    new_part: bytes


class Writer:
    """Writes an edited graph in one format, and says beforehand which edits that format cannot hold.

    A format overrides `write` and whatever else applies to it, and names an instance `WRITER`.
    """

    moves_regions = False
    """Whether an op can be lifted or removed with its regions, and with the values that they capture."""

    is_pure = False
    """Whether the format has no way to say that an op writes in place or has effects, so that no op need be asked."""

    def write(self, edit: Edit) -> bytes:
        """The whole edited dump, in the form that it was read in."""
        raise NotImplementedError

    def draft(self, edit: Edit) -> Draft | None:
        """The edited graph, if this writer can give it without writing and reading it."""
        return None

    def objection_in(self, graph: Graph) -> Objection:
        """The test by which `partition` skips the matches that cannot become functions."""
        return lambda lifted: None

    def objection_of_calls(self, graph: Graph) -> ReplacementObjection:
        """The test by which `rewrite` skips the replacements that would not suit a call of their function."""
        return lambda new_ops, replacements: None

    def too_new(self, graph: Graph, op: NewOp) -> str | None:
        """The reason why a new op that names a version cannot be in this dump, or None."""
        return None

    def restored_identities(self, edit: Edit) -> set[Value]:
        """The replaced results of identity ops that `write` would add again, to keep an output's name."""
        return set()

    def is_registered(self, kind: str) -> bool | None:
        """Whether the framework itself has ops of this kind. None if the writer has no table of them."""
        return None

    def opset_of(self, graph: Graph) -> int | None:
        """The version of the format's standard ops that a dump uses, or None if the format has no opsets."""
        return None

    def in_opset(self, graph: Graph, opset: int) -> tuple[bytes, list[str]]:
        """The dump in another opset, and a warning for each other change that this took."""
        raise NotImplementedError

    def can_be_fed(self, graph: Graph) -> bool:
        """Whether a caller may pass another value for an argument that is also a constant."""
        return True

    def with_weights_gathered(
        self, source: Source, location: str, copy: CopyWeights, write: Callable[[Bytes], object]
    ) -> bytes:
        """The dump with all its external weights moved to the file `location`, which `copy` and `write` fill."""
        raise NotImplementedError


def writer_of(format_name: str) -> Writer:
    """A format's writer. A read-only format gets the base class, which only answers questions."""
    format = BY_NAME[format_name]
    writer: Writer = format.module(format.writer).WRITER if format.writer else Writer()
    return writer


def own_writer(graph: Graph) -> Writer:
    """The writer of a graph's own form: its format's, or the one that edits the live object that it was read from."""
    writer: Writer = graph.source.writer or writer_of(graph.format)
    return writer


def writer_for(graph: Graph, as_facts: bool = False) -> Writer:
    """The writer that saves an edit of `graph`. Raises if the dump's own form is read-only."""
    if not as_facts and (what := unwritable(graph)):
        raise LogicmatchError(
            f"{what} cannot be written: only facts can",
            file=graph.file,
            advice="Name an output that ends in .lp, which every command reads."
            + " To change a live graph, use logicmatch.fx." * (graph.format == "fx"),
        )
    return writer_of("facts") if as_facts else own_writer(graph)


def unwritable(graph: Graph) -> str | None:
    """A name for the dump's form, if no writer can give it back in that form."""
    what: str | None = graph.source.read_only_as
    return what
