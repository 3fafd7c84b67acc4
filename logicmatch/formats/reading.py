"""Opens a dump, and has its format's reader fill the graph."""

from __future__ import annotations

import os
from pathlib import Path

from logicmatch.base import collector, files, limits
from logicmatch.base.errors import DumpError, NotADumpError
from logicmatch.formats.common.source import Source
from logicmatch.formats.recognition import recognise
from logicmatch.formats.table import NAMES, Form, Format
from logicmatch.ir.graph import Graph

_MAPPED_FROM_BYTES = 2**24
SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")


def read(source: Source, format: str | None = None) -> Graph:
    """Reads a dump in whichever format it has.

    Only a reader that finds nothing of its own hands on: a title can look like another format.
    """
    refusals = []
    for found, form in recognise(source, format):
        try:
            return _read_as(source, found, form)
        except NotADumpError as refusal:
            refusals.append(refusal)
        except DumpError as fault:
            raise _unread(source, found.name) or fault from None
    if named := _unread(source):
        raise named
    if refusals:
        raise refusals[0]
    raise NotADumpError(
        "this is no dump in a known format",
        file=source.name,
        advice=f"If it is one, name its format with --format ({', '.join(NAMES)}).",
    )


def _unread(source: Source, taken_for: str | None = None) -> NotADumpError | None:
    from logicmatch.formats.unread import refusal

    return refusal(source, taken_for)


def _read_as(source: Source, format: Format, form: Form) -> Graph:
    source.is_binary, source.reader = form.is_binary, form.reader
    source.read_only_as = form.read_only_as if format.writer else f"{format.name} dumps"
    if form.has_size_limit and len(source.data) > limits.BINARY_BYTES:
        raise source.error(
            f"a dump may hold {limits.BINARY_BYTES >> 30} GiB at most",
            advice="Save the model with its weights in a separate file.",
        )
    with collector.paused():
        graph: Graph = format.module(form.reader).read(source)
    graph.file, graph.format = source.name, format.name
    graph.source = source
    source.note_companions(graph.companions)
    files.note_dump(source.name, graph.companions)
    return graph


def open_source(path: str | os.PathLike[str], infer: bool = False) -> Source:
    """The content of a file, or of the file that a SavedModel's folder stands for."""
    name, file = os.fspath(path), Path(path)
    try:
        if file.is_dir():
            file = next((file / entry for entry in SAVED_MODEL_FILES if (file / entry).is_file()), file)
        with file.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            if size < _MAPPED_FROM_BYTES:
                return Source(name, stream.read(size or limits.BINARY_BYTES + 1), infer)
            return Source.mapped(name, stream.fileno(), infer)
    except OSError as fault:
        raise DumpError(
            fault.strerror or str(fault), file=name, advice="Name a dump file that can be read."
        ) from None
