"""Finds the last state of each program in a log, so that totals count each program once."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from logicmatch.base.errors import DumpError
from logicmatch.dumps.folders import DumpPath, dump_paths
from logicmatch.dumps.loading import LoadOptions, open_log, source_of
from logicmatch.dumps.passes.log import PassLog
from logicmatch.dumps.passes.pass_dumps import dumps_under_banners, named_for_passes
from logicmatch.dumps.passes.programs import dumps_named
from logicmatch.formats.common.source import Source
from logicmatch.ir.graph import Graph

# What `--split-input-file` puts between programs, and what starts each graph of a SavedModel.
_SPLIT = re.compile(r"^(?:// -----$|meta_graphs\b)", re.MULTILINE)


def holds_states(graph: Graph) -> bool:
    """Whether a graph's modules are states of a program, and not programs that only share a file."""
    source = graph.source
    if len(graph.modules) < 2 or not isinstance(source, Source) or source.is_binary:
        return False
    if dumps_under_banners(source, graph.format):
        return True
    if _SPLIT.search(source.text):
        return False
    homes = {(function.name, function.module) for function in graph.functions}
    return len({name for name, _ in homes}) < len(homes) or all(graph.modules[1:])


def ends_at_a_heading(graph: Graph) -> bool:
    """Whether the graph is all of a log that was cut in a heading, and so has only whole dumps."""
    if not (graph.modules[0] or graph.modules[1:]) or not isinstance(graph.source, Source):
        return False
    return any(not last.text for last in dumps_under_banners(graph.source, graph.format)[-1:])


def dumps_and_logs(arguments: Iterable[str], load_options: LoadOptions) -> Iterator[DumpPath]:
    """The dumps that the arguments name. A compiler's folder of pass dumps counts as one log."""
    if load_options.chooses_a_state:
        yield from dumps_named(arguments, load_options)
        return
    for argument in arguments:
        dumps = list(dump_paths([argument]))
        of_passes = set(named_for_passes([Path(dump.path) for dump in dumps], load_options.format))
        # A folder of such folders holds several runs, whose programs may share names.
        is_log = len(of_passes) > 1 and {path.parent for path in of_passes} == {Path(argument)}
        yield from [DumpPath(argument)] if is_log else ()
        yield from (dump for dump in dumps if not (is_log and Path(dump.path) in of_passes))


def last_states(
    dump: DumpPath | Source, load_options: LoadOptions
) -> Iterator[tuple[Graph | DumpError, str]]:
    """The dump's graph; or, of a log in which no pass is chosen, each program's last state or its fault.

    With each come the words that say which state it is, if it is one that the user did not choose.
    """
    if load_options.chooses_a_state:
        yield load_options.load(dump, partial=True), ""
        return
    log = dump.path if isinstance(dump, DumpPath) else dump
    if not (isinstance(log, str) and os.path.isdir(log)):  # noqa: PTH112 (never raises)
        log = source_of(log)
        if not _has_banners(log, load_options.format):
            graph = load_options.load(log, partial=True)
            if not holds_states(graph):
                yield graph, ""
                return
    yield from _last_of(open_log(log, load_options.format, load_options.infer), load_options)


def _has_banners(source: Source, format: str | None) -> bool:
    """Whether a log has several banners. No dump is parsed, so faults are reported later, on loading."""
    with suppress(DumpError):
        return len(dumps_under_banners(source, format)) > 1
    return False


def _last_of(log: PassLog, load_options: LoadOptions) -> Iterator[tuple[Graph | DumpError, str]]:
    for timeline in log.timelines:
        try:
            graph = load_options.prepare(
                log.state("last", timeline.program, is_before=not timeline.runs[-1].after)
            )
        except DumpError as fault:
            yield fault, ""
        else:
            yield graph, graph.modules[0]
