"""Reads a log's dumps: those of one state, or each distinct one."""

from __future__ import annotations

import gc
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.dumps.passes.pass_dumps import PassDump, Read
from logicmatch.dumps.passes.states import Piece
from logicmatch.formats.common.logs.splitter import Excerpt, span_of_lines
from logicmatch.formats.common.source import Source
from logicmatch.ir.graph import Graph
from logicmatch.views.copying import copied


class Batch(NamedTuple):
    """Dumps that were read together: the module of `graph` that each is, or why it cannot be read."""

    graph: Graph | None
    modules: dict[PassDump, int | DumpError]


def graph_of(pieces: Sequence[Piece], read: Read, title: str) -> Graph:
    """A graph of one module, whose ops have the log's line numbers."""
    pass_dump = pieces[-1].pass_dump
    graph = _alone(pass_dump, read) if pieces == [Piece(pass_dump)] else _joined(pieces, read)
    for fault in graph.faults.values():
        raise fault
    graph.modules = [title] * len(graph.modules)
    return graph


def batches(pass_dumps: Sequence[PassDump], read: Read) -> Iterator[Batch]:
    """Reads the dumps of each log together, so that a reader and a query set up only once."""
    by_source: dict[object, list[PassDump]] = {}
    for pass_dump in pass_dumps:
        by_source.setdefault(pass_dump.source, []).append(pass_dump)
    for index, own in enumerate(by_source.values()):
        if index:
            gc.collect(0)  # frees the last file's graph in one scan, if the collector was paused all its life
        own.sort(key=lambda pass_dump: pass_dump.line or 0)  # programs may take turns in a log
        if own[0].module:
            graph = own[0].module[0]
            indices = {pass_dump: pass_dump.module[1] for pass_dump in own if pass_dump.module}
            yield Batch(graph, {pass_dump: graph.faults.get(at, at) for pass_dump, at in indices.items()})
        elif batch := len(own) > 1 and _together(own, read):
            yield Batch(batch.graph, {key: at for key, at in batch.modules.items() if isinstance(at, int)})
            yield from (
                _single(pass_dump, read)
                for pass_dump in own
                if not isinstance(batch.modules.get(pass_dump), int)
            )
        else:
            yield from (_single(pass_dump, read) for pass_dump in own)


def _single(pass_dump: PassDump, read: Read) -> Batch:
    try:
        graph = _alone(pass_dump, read)
    except DumpError as fault:
        return Batch(None, {pass_dump: fault})
    return Batch(graph, {pass_dump: next(iter(graph.faults.values()), 0)})


def _together(pass_dumps: Sequence[PassDump], read: Read) -> Batch | None:
    spans = [pass_dump.span for pass_dump in pass_dumps if pass_dump.span]
    try:
        graph = read(Excerpt(pass_dumps[0].opened(), spans), pass_dumps[0].format)
    except DumpError:
        return None
    modules: dict[PassDump, int | DumpError] = {}
    for pass_dump, span in zip(pass_dumps, spans, strict=True):
        index = bisect_left(graph.module_lines, span.title_line)
        if index < len(graph.modules) and graph.module_lines[index] <= span.last_line:
            modules[pass_dump] = graph.faults.get(index, index)
    return Batch(graph, modules)


def _alone(pass_dump: PassDump, read: Read) -> Graph:
    if pass_dump.module:
        return _module_alone(*pass_dump.module, read)
    if pass_dump.span is None:
        return read(pass_dump.opened(), pass_dump.format)
    if not pass_dump.text.strip():
        raise pass_dump.opened().error("the dump is cut short: nothing follows its heading", pass_dump.line)
    graph = read(Excerpt(pass_dump.opened(), [pass_dump.span._replace(banner="")]), pass_dump.format)
    # The compiler's own output may follow the last pass's dump.
    return _module_alone(graph, 0, read)


def _module_alone(graph: Graph, index: int, read: Read) -> Graph:
    if index in graph.faults:
        raise graph.faults[index]
    if len(graph.modules) == 1:
        return graph
    if graph.format == "facts" or not graph.module_lines:
        return copied(graph, [function for function in graph.functions if function.module == index])
    first, last = [*graph.module_lines, len(graph.source.lines) + 1][index : index + 2]
    return read(Excerpt(graph.source, [span_of_lines(graph.source, first, last - 1)]), graph.format)


def _joined(pieces: Sequence[Piece], read: Read) -> Graph:
    lines_of = {pass_dump: pass_dump.text.split("\n") for pass_dump in {piece.pass_dump for piece in pieces}}
    lines: list[str] = []
    places: list[tuple[str, int]] = []
    for pass_dump, first, last in pieces:
        own = lines_of[pass_dump][first:last]
        lines += own
        places += [(pass_dump.file, pass_dump.first_line + first + index) for index in range(len(own))]
    # Of several files, lines are given for the one that holds most.
    files = [file for file, _ in places]
    file = max(dict.fromkeys(files), key=files.count)
    try:
        graph = read(cleaned_source(file, "\n".join(lines) + "\n"), pieces[0].pass_dump.format)
        graph = _module_alone(graph, 0, read) if len(graph.modules) > 1 and not pieces[-1].last else graph
        for fault in graph.faults.values():
            raise fault
    except DumpError as fault:
        fault.file, fault.line = places[min(fault.line or 1, len(places)) - 1]
        raise
    for op in graph.ops:
        if op.line:
            home, line = places[op.line - 1]
            op.line = line if home == file else None
    return graph


def cleaned_source(name: str, text: str) -> Source:
    """A source for text that comes from other sources, and so needs no cleaning."""
    source = Source(name, text.encode())
    source.text = text
    return source
