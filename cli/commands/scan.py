"""The `scan` command, which lists the idioms in some dumps."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from itertools import chain
from typing import NamedTuple

import click

from logicmatch.base.errors import LogicmatchError, NotADumpError
from logicmatch.dumps.folders import DumpPath
from logicmatch.dumps.loading import LoadOptions, sendable
from logicmatch.dumps.passes.last_states import dumps_and_logs, last_states
from logicmatch.formats.common.source import Source
from logicmatch.formats.table import NAMES
from logicmatch.ir.graph import Graph
from logicmatch.meaning.coverage import about_the_dump
from logicmatch.meaning.program import Depth, meaning_of
from logicmatch.patterns.model import Pattern
from logicmatch.querying import hints
from logicmatch.querying.records import match_record
from logicmatch.querying.undecided import undecided
from logicmatch.scanning.instance import Instance
from logicmatch.scanning.job import catalogue_at, chosen, scan

from .. import options
from ..output import idioms as showing
from ..output import terminal

Dump = DumpPath | Source


@click.command()
@click.argument("paths", nargs=-1, metavar="DUMP...")
@click.option("--instances", is_flag=True, help="After the table, show each instance's ops and parts.")
@options.json_option
@click.option("--only", multiple=True, metavar="NAME", help="Look for this idiom alone. Repeats.")
@click.option(
    "--catalogue", multiple=True, metavar="PATH", help="Add the patterns of a .lm file, or a folder."
)
@click.option("--list", "lists", is_flag=True, help="Print the catalogue and the vocabulary.")
@options.dump_options
@options.worker_options
def command(
    paths: tuple[str, ...],
    instances: bool,
    as_json: bool,
    only: tuple[str, ...],
    catalogue: tuple[str, ...],
    lists: bool,
    load_options: LoadOptions,
    jobs: int,
    scheduler: str | None,
    timeout: float | None,
) -> None:
    """Say what a model is made of, and how much of it is fused.

    DUMP is a file, a folder, or - for standard input. Of a log of passes, it reads the last state of each
    program. Exits 1 if no idiom is found.
    """
    own = [pattern for path in catalogue for pattern in catalogue_at(path)]
    paint = terminal.paint_for(sys.stdout)
    if lists:
        print("\n".join(showing.listing(own, paint)))
        return
    if not paths:
        raise click.UsageError("Name at least one dump, or give --list.")
    wanted = chosen([name.strip() for names in only for name in names.split(",")], own)
    job = _Job(wanted, own, load_options, "json" if as_json else "instances" if instances else "table", paint)
    dumps = [
        options.standard_input() if dump.path == "-" else dump for dump in dumps_and_logs(paths, load_options)
    ]
    if len(dumps) > 1:
        gc.enable()
    with closing(_reports(job, dumps, jobs, scheduler, timeout)) as reports:
        seen = _print_all(reports, len(dumps), as_json)
    if not seen:
        raise LogicmatchError(
            f"there is no dump in {', '.join(paths)}",
            advice=f"The formats that are read are {', '.join(NAMES)}.",
        )
    sys.exit(2 if any(report.errors for report in seen) else 0 if any(report.found for report in seen) else 1)


class _Report(NamedTuple):
    found: int = 0
    text: str = ""
    warnings: Sequence[str] = ()
    errors: Sequence[str] = ()


class _Job(NamedTuple):
    wanted: set[str]
    own: list[Pattern]
    load_options: LoadOptions
    style: str  # table, instances or json
    paint: terminal.Paint

    def reports(self, dump: Dump) -> list[_Report]:
        """Makes a report for each program of a log, and none for a file in a folder that is no dump."""
        try:
            return [
                self._report(graph, state) if isinstance(graph, Graph) else _Report(errors=[str(graph)])
                for graph, state in last_states(dump, self.load_options)
            ]
        except LogicmatchError as fault:
            is_optional = isinstance(fault, NotADumpError) and isinstance(dump, DumpPath) and dump.if_a_dump
            return [] if is_optional else [_Report(errors=[str(fault)])]

    def _report(self, graph: Graph, state: str) -> _Report:
        try:
            if self.style != "table":
                meaning_of(graph, Depth.INSTANCES)  # spares a first grounding that only counts
            found = scan(graph, only=self.wanted, catalogue=self.own)
            blind = about_the_dump(graph) if found else None
            warnings = [*graph.warnings, *([f"{graph.file}: there may be more: {blind}"] if blind else [])]
            warnings += (f"{graph.file}: {warning}" for warning in self._about_own_patterns(graph))
            return _Report(
                len(found), self._text(found, graph, state), warnings, list(map(str, graph.faults.values()))
            )
        except LogicmatchError as fault:
            which = f"\nThis is the log's last state: {state}. Choose an earlier one with --pass."
            return _Report(errors=[str(fault) + which * bool(state)])

    def _about_own_patterns(self, graph: Graph) -> Iterator[str]:
        for pattern in (pattern for pattern in self.own if pattern.name in self.wanted):
            yield from hints.about_op_names(pattern, graph)
            if places := undecided(pattern, graph):
                yield f"`{pattern.name}`: {places.warning()}"

    def _text(self, found: list[Instance], graph: Graph, state: str) -> str:
        if self.style == "json":
            said = {"state": state} if state else {}
            records = (
                match_record(one.match, graph)
                | {"idiom": one.idiom, "fused": one.fused, "exact": one.exact}
                | said
                for one in found
            )
            return "".join(json.dumps(record) + "\n" for record in records)
        lines = showing.table(found, graph, self.paint)
        if state:
            lines.insert(1, self.paint(f"  in the log's last state: {state}", dim=True))
        lines += ["", *showing.each(found, graph, self.paint)] if self.style == "instances" and found else []
        return "\n".join(lines).rstrip("\n") + "\n"


def _reports(
    job: _Job, dumps: list[Dump], jobs: int, scheduler: str | None, timeout: float | None
) -> Generator[list[_Report], None, None]:
    if jobs == 1 and scheduler is None and timeout is None:
        yield from map(job.reports, dumps)
        return
    from logicmatch.workers import running as workers

    with closing(workers.run(job.reports, map(sendable, dumps), jobs, scheduler, timeout)) as outcomes:
        for dump, outcome in outcomes:
            yield (
                [_Report(errors=[outcome.message(dump.name)])]
                if isinstance(outcome, workers.Lost)
                else outcome
            )


def _print_all(reports: Iterable[list[_Report]], total: int, as_json: bool) -> list[_Report]:
    """Prints the reports above a progress bar, and returns them without their texts."""
    has_bar = total > 1 and sys.stderr.isatty()
    bar = click.progressbar(reports, total, "dumps", show_pos=True, file=sys.stderr) if has_bar else None
    seen: list[_Report] = []
    gap = ""
    with bar or nullcontext(reports) as coming:
        for report in chain.from_iterable(coming):
            if has_bar:
                click.echo("\r\033[K", file=sys.stderr, nl=False)
            if report.text:
                sys.stdout.write(gap + report.text)
                sys.stdout.flush()
                gap = "" if as_json else "\n"
            for warning in report.warnings:
                terminal.warn(warning)
            for error in report.errors:
                terminal.error(error)
            seen.append(report._replace(text=""))
    return seen
