"""Answers for each dump of a command's arguments, and for each program of a log, here or in workers."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, nullcontext
from itertools import chain
from typing import Any, NamedTuple

import click

from logicmatch.base.errors import LogicmatchError, NotADumpError
from logicmatch.dumps.folders import DumpPath
from logicmatch.dumps.loading import LoadOptions, sendable
from logicmatch.dumps.passes.last_states import dumps_and_logs, last_states
from logicmatch.formats.common.source import Source
from logicmatch.formats.table import NAMES
from logicmatch.ir.graph import Graph

from .. import options
from ..output import terminal

Dump = DumpPath | Source


class Report(NamedTuple):
    """What a command says of one program. `text` is printed as it comes, and `section` is its part of a page."""

    found: int = 0
    text: str = ""
    warnings: Sequence[str] = ()
    errors: Sequence[str] = ()
    section: str = ""
    kept: Any = None  # whatever else the command needs once all have been answered


Answer = Callable[[Graph, str], Report]
"""Takes a graph, and the words that say which state of a log it is. A worker must be able to unpickle it."""


class Workers(NamedTuple):
    jobs: int = 1
    scheduler: str | None = None
    timeout: float | None = None


def dumps_in(paths: Sequence[str], load_options: LoadOptions) -> list[Dump]:
    return [
        options.standard_input() if one.path == "-" else one for one in dumps_and_logs(paths, load_options)
    ]


def answer_all(
    answer: Answer, paths: Sequence[str], load_options: LoadOptions, workers: Workers, gap: str = "\n"
) -> list[Report]:
    """Prints each report, with `gap` between them, and gives them without their texts."""
    dumps = dumps_in(paths, load_options)
    if len(dumps) > 1:
        gc.enable()
    with closing(_reports(_Job(answer, load_options), dumps, workers)) as reports:
        seen = _print_all(reports, len(dumps), gap)
    if not seen:
        raise LogicmatchError(
            f"there is no dump in {', '.join(paths)}",
            advice=f"The formats that are read are {', '.join(NAMES)}.",
        )
    return seen


class _Job(NamedTuple):
    answer: Answer
    load_options: LoadOptions

    def reports(self, dump: Dump) -> list[Report]:
        """A report for each program of a log. A file in a folder that is no dump has none."""
        try:
            return [
                self._report(graph, state) if isinstance(graph, Graph) else Report(errors=[str(graph)])
                for graph, state in last_states(dump, self.load_options)
            ]
        except LogicmatchError as fault:
            is_optional = isinstance(fault, NotADumpError) and isinstance(dump, DumpPath) and dump.if_a_dump
            return [] if is_optional else [Report(errors=[str(fault)])]

    def _report(self, graph: Graph, state: str) -> Report:
        try:
            report = self.answer(graph, state)
        except LogicmatchError as fault:
            which = f"\nThis is the log's last state: {state}. Choose an earlier one with --pass."
            return Report(errors=[str(fault) + which * bool(state)])
        return report._replace(
            warnings=[*graph.warnings, *report.warnings],
            errors=[*report.errors, *map(str, graph.faults.values())],
        )


def _reports(job: _Job, dumps: list[Dump], workers: Workers) -> Generator[list[Report], None, None]:
    if workers == Workers():
        yield from map(job.reports, dumps)
        return
    from logicmatch.workers import running

    with closing(running.run(job.reports, map(sendable, dumps), *workers)) as outcomes:
        for dump, outcome in outcomes:
            yield (
                [Report(errors=[outcome.message(dump.name)])]
                if isinstance(outcome, running.Lost)
                else outcome
            )


def _print_all(reports: Iterable[list[Report]], total: int, gap: str) -> list[Report]:
    """A progress bar stays below what has been printed."""
    has_bar = total > 1 and sys.stderr.isatty()
    bar = click.progressbar(reports, total, "dumps", show_pos=True, file=sys.stderr) if has_bar else None
    seen: list[Report] = []
    before = ""
    with bar or nullcontext(reports) as coming:
        for report in chain.from_iterable(coming):
            if has_bar:
                click.echo("\r\033[K", file=sys.stderr, nl=False)
            if report.text:
                sys.stdout.write(before + report.text)
                sys.stdout.flush()
                before = gap
            for warning in report.warnings:
                terminal.warn(warning)
            for error in report.errors:
                terminal.error(error)
            seen.append(report._replace(text=""))
    return seen
