"""The `scan` command, which lists the idioms in some dumps."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import click

from logicmatch.costing.job import Cost
from logicmatch.dumps.loading import LoadOptions
from logicmatch.ir.graph import Graph
from logicmatch.meaning.coverage import about_the_dump
from logicmatch.meaning.program import Depth, meaning_of
from logicmatch.patterns.model import Pattern
from logicmatch.querying.records import match_record
from logicmatch.scanning.instance import Instance
from logicmatch.scanning.job import catalogue_at, chosen, scan

from .. import options
from ..output import idioms as showing
from ..output import terminal
from .each_dump import Report, Workers, answer_all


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
    answer = _Answer(wanted, own, "json" if as_json else "instances" if instances else "table", paint)
    seen = answer_all(answer, paths, load_options, Workers(jobs, scheduler, timeout), "" if as_json else "\n")
    sys.exit(2 if any(report.errors for report in seen) else 0 if any(report.found for report in seen) else 1)


@dataclass(frozen=True)
class _Answer:
    wanted: set[str]
    own: list[Pattern]
    style: str  # table, instances or json
    paint: terminal.Paint

    def __call__(self, graph: Graph, state: str) -> Report:
        if self.style != "table":
            meaning_of(graph, Depth.INSTANCES)  # spares a first grounding that only counts
        found = scan(graph, only=self.wanted, catalogue=self.own, with_members=self.style != "json")
        blind = about_the_dump(graph) if found else None
        warnings = [f"{graph.file}: there may be more: {blind}"] if blind else []
        if self.own:
            warnings += (f"{graph.file}: {warning}" for warning in self._about_own_patterns(graph))
        return Report(len(found), self._text(found, graph, state), warnings)

    def _about_own_patterns(self, graph: Graph) -> Iterator[str]:
        from logicmatch.querying import hints
        from logicmatch.querying.undecided import undecided

        for pattern in (pattern for pattern in self.own if pattern.name in self.wanted):
            yield from hints.about_op_names(pattern, graph)
            if places := undecided(pattern, graph):
                yield f"`{pattern.name}`: {places.warning()}"

    def _text(self, found: list[Instance], graph: Graph, state: str) -> str:
        if self.style == "json":
            said = {"state": state} if state else {}
            cost = Cost(graph, {})
            records = (
                match_record(one.match, graph)
                | {"idiom": one.idiom, "fused": one.fused, "exact": one.exact}
                | {"kernels": [kernel.name for kernel in one.kernels]}
                | cost.of(one.ops).measures()
                | said
                for one in found
            )
            return "".join(json.dumps(record) + "\n" for record in records)
        lines = showing.table(found, graph, self.paint, is_whole=self.wanted == chosen((), self.own))
        if state:
            lines.insert(1, self.paint(f"  in the log's last state: {state}", dim=True))
        lines += ["", *showing.each(found, graph, self.paint)] if self.style == "instances" and found else []
        return "\n".join(lines).rstrip("\n") + "\n"
