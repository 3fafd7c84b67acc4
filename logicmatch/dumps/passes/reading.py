"""Reads a log's dumps: those of one state, or each distinct one."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.dumps.passes.printouts import Printout, Read
from logicmatch.dumps.passes.states import Piece
from logicmatch.formats.common.source import Source
from logicmatch.ir.graph import Graph
from logicmatch.views.copying import copied


class Batch(NamedTuple):
    """Dumps that were read together: the module of `graph` that each is, or why it cannot be read."""

    graph: Graph | None
    modules: dict[Printout, int | DumpError]


def graph_of(pieces: Sequence[Piece], read: Read, title: str) -> Graph:
    """A graph of one module, whose ops have the log's line numbers."""
    printout = pieces[-1].printout
    graph = _alone(printout, read) if pieces == [Piece(printout)] else _joined(pieces, read)
    for fault in graph.faults.values():
        raise fault
    graph.modules = [title] * len(graph.modules)
    return graph


def batches(printouts: Sequence[Printout], read: Read) -> Iterator[Batch]:
    """A log's dumps are read at once, as a reader and a query then do their setting up once."""
    by_source: dict[object, list[Printout]] = {}
    for printout in printouts:
        by_source.setdefault(printout.source, []).append(printout)
    for own in by_source.values():
        own.sort(key=lambda printout: printout.line or 0)  # programs may take turns in a log
        if own[0].module:
            graph = own[0].module[0]
            indices = {printout: printout.module[1] for printout in own if printout.module}
            yield Batch(graph, {printout: graph.faults.get(at, at) for printout, at in indices.items()})
        elif batch := len(own) > 1 and _together(own, read):
            yield Batch(batch.graph, {key: at for key, at in batch.modules.items() if isinstance(at, int)})
            yield from (
                _single(printout, read)
                for printout in own
                if not isinstance(batch.modules.get(printout), int)
            )
        else:
            yield from (_single(printout, read) for printout in own)


def _single(printout: Printout, read: Read) -> Batch:
    try:
        graph = _alone(printout, read)
    except DumpError as fault:
        return Batch(None, {printout: fault})
    return Batch(graph, {printout: next(iter(graph.faults.values()), 0)})


def _together(printouts: Sequence[Printout], read: Read) -> Batch | None:
    """Blank lines stand for the dumps that are left out, so that the others keep their line numbers."""
    source, texts, line = printouts[0].opened(), [], 1
    spans: list[tuple[int, int]] = []
    for printout in printouts:
        assert printout.span and printout.line
        start = printout.span[0]
        for _ in range(printout.first_line - printout.line):
            start = source.text.rfind("\n", 0, start - 1) + 1
        text = source.text[start : printout.span[1]]
        texts += ["\n" * (printout.line - line), text]
        line = printout.line + text.count("\n")
        spans.append((printout.line, line + (printout is printouts[-1])))
    try:
        graph = read(_source(source.name, "".join(texts)), printouts[0].format)
    except DumpError:
        return None
    starts = [*graph.module_lines, line + 1]
    modules: dict[Printout, int | DumpError] = {}
    for printout, (first, last) in zip(printouts, spans, strict=True):
        index = bisect_left(starts, first)
        if starts[index] < last:
            modules[printout] = graph.faults.get(index, index)
    return Batch(graph, modules)


def _alone(printout: Printout, read: Read) -> Graph:
    if printout.module:
        return _module_alone(*printout.module, read)
    if printout.span is None:
        return read(printout.opened(), printout.format)
    if not printout.text.strip():
        raise printout.opened().error("the dump is cut short: nothing follows its heading", printout.line)
    graph = read(_source(printout.file, "\n" * (printout.first_line - 1) + printout.text), printout.format)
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
    text = "\n" * (first - 1) + "\n".join(graph.source.lines[first - 1 : last - 1]) + "\n"
    return read(_source(graph.file, text), graph.format)


def _joined(pieces: Sequence[Piece], read: Read) -> Graph:
    lines_of = {printout: printout.text.split("\n") for printout in {piece.printout for piece in pieces}}
    lines: list[str] = []
    places: list[tuple[str, int]] = []
    for printout, first, last in pieces:
        own = lines_of[printout][first:last]
        lines += own
        places += [(printout.file, printout.first_line + first + index) for index in range(len(own))]
    # Of several files, lines are given for the one that holds most.
    files = [file for file, _ in places]
    file = max(dict.fromkeys(files), key=files.count)
    try:
        graph = read(_source(file, "\n".join(lines) + "\n"), pieces[0].printout.format)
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


def _source(name: str, text: str) -> Source:
    source = Source(name, text.encode())
    source.text = text  # it has been cleaned
    return source
