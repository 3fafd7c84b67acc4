"""`logicmatch cost`."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass

import click

from logicmatch.base import files
from logicmatch.costing import profiles
from logicmatch.costing.grouping import GROUPINGS
from logicmatch.costing.job import Cost
from logicmatch.dumps.loading import LoadOptions
from logicmatch.ir.graph import Graph

from .. import options
from ..output import cost_records, cost_table, page, terminal
from .each_dump import Report, Workers, answer_all, dumps_in

_ROWS_SHOWN = 20


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="DUMP...")
@click.option(
    "--by", type=click.Choice(GROUPINGS), default="kind", help="What a row is. By default, a kind of op."
)
@options.dim_option
@click.option("--sort", type=click.Choice(["flops", "bytes"]), help="What ranks the rows. By default, FLOPs.")
@click.option("--top", type=click.IntRange(0), metavar="N", help="Show the N dearest rows, or with 0 all.")
@click.option(
    "--depth", type=click.IntRange(1), metavar="N", help="With --by scope, keep N levels of each scope."
)
@click.option("--profile", metavar="FILE", help="Add the times in an onnxruntime profile, and rank by them.")
@click.option("--html", metavar="FILE", help="Also write a page with sortable tables and a flame graph.")
@options.json_option
@options.dump_options
@options.worker_options
def command(
    paths: tuple[str, ...],
    by: str,
    dims: dict[str, int],
    sort: str | None,
    top: int | None,
    depth: int | None,
    profile: str | None,
    html: str | None,
    as_json: bool,
    load_options: LoadOptions,
    jobs: int,
    scheduler: str | None,
    timeout: float | None,
) -> None:
    """Say where a model's FLOPs and bytes go, dearest first.

    DUMP is a file, a folder, or - for standard input. Of a log of passes, it reads the last state of each
    program. Ops that cannot be costed are listed, and the exit status is still 0.
    """
    if depth and by != "scope":
        raise click.UsageError("--depth shortens scopes, so it needs --by scope.")
    measured = profiles.read(profile) if profile else None
    if html:
        files.note_read(
            *(dump.name for dump in dumps_in([path for path in paths if path != "-"], load_options))
        )
        files.check_output(html, page.KIND)
    shown = top if top is not None else 0 if as_json else _ROWS_SHOWN
    view = cost_table.View(by, depth, sort, shown)
    is_alone = len(paths) == 1 and not os.path.isdir(paths[0])  # noqa: PTH112 (never raises)
    answer = _Answer(view, dims, measured, as_json, bool(html), is_alone, terminal.paint_for(sys.stdout))
    reports = answer_all(
        answer, paths, load_options, Workers(jobs, scheduler, timeout), "" if as_json else "\n"
    )
    if html and any(report.section for report in reports):
        sections = (report.section or page.notes(report.errors, is_error=True) for report in reports)
        page.save(html, f"Cost of {', '.join(paths)}", sections)
    sys.exit(2 if any(report.errors for report in reports) else 0)


@dataclass(frozen=True)
class _Answer:
    view: cost_table.View
    dims: dict[str, int]
    profile: profiles.Profile | None
    as_json: bool
    has_page: bool
    is_alone: bool  # among several programs, each may have only some of the symbols
    paint: terminal.Paint

    def __call__(self, graph: Graph, state: str) -> Report:
        cost = Cost(graph, self.dims, self.profile)
        fault = cost.unused_dims()
        if fault and self.is_alone and not state:
            raise fault
        if self.as_json:
            lines = [json.dumps(record) for record in cost_records.records(cost, self.view, state)]
        else:
            lines = list(cost_table.lines(cost, self.view, state, self.paint))
        section = ""
        if self.has_page:
            from ..output import cost_page

            section = cost_page.section(cost, self.view, state)
        return Report(
            1, "".join(f"{line}\n" for line in lines), [str(fault)] if fault else [], section=section
        )
