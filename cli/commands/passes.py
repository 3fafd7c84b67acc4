"""The `passes` command, which follows matches or op counts through a log."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable
from itertools import groupby
from typing import NoReturn

import click

from logicmatch.base import files
from logicmatch.comparing.history import history
from logicmatch.comparing.log_search import crosses_functions
from logicmatch.dumps.loading import LoadOptions
from logicmatch.engines.interface import EngineName
from logicmatch.patterns.model import Pattern

from .. import options
from ..output import terminal
from ..output.timeline import timeline_lines


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="[PATTERN] LOG")
@options.json_option
@click.option("--all", "unfolded", is_flag=True, help="Give each pass a line, even if it changed nothing.")
@click.option("--cost", "with_cost", is_flag=True, help="Follow the FLOPs and bytes, and not the ops.")
@options.dim_option
@click.option("--follow", metavar="NAME", help="Follow this op or value back to the pass that made it.")
@click.option("--rules", metavar="FILE.lp", help="Count what your own ASP shows, in place of PATTERN.")
@options.pattern_options
@options.engine_option
@options.dump_options
def command(
    arguments: tuple[str, ...],
    as_json: bool,
    unfolded: bool,
    with_cost: bool,
    dims: dict[str, int],
    follow: str | None,
    rules: str | None,
    read_patterns: Callable[[str], list[Pattern]],
    engine: EngineName,
    load_options: LoadOptions,
) -> None:
    """Follow a pattern, one value or the ops from pass to pass.

    LOG is a file that holds a dump for each pass, or a folder of them. Exits 1 if no pass has a match.
    """
    if len(arguments) > 2:
        raise click.UsageError("Name one log, or the folder that holds the passes' dumps. Quote the pattern.")
    *pattern, log = arguments
    if dims and not with_cost:
        raise click.UsageError("--dim gives sizes for --cost. For a pattern, use --tie.")
    if pattern and with_cost and not as_json:
        raise click.UsageError("Give a pattern or --cost. Only --json shows both.")
    if len([*pattern, *filter(None, [follow is not None, rules])]) > 1 or (with_cost and (follow or rules)):
        raise click.UsageError("Give only one of a pattern, --follow, --rules and --cost.")
    if rules and engine != "clingo":
        raise click.UsageError("--rules runs only on clingo. Leave --engine out.")
    if not pattern and click.get_current_context().params.get("anchors"):
        raise click.UsageError("--at goes with a pattern. To follow one value, use --follow NAME.")
    patterns = read_patterns(pattern[0]) if pattern else []
    names = [rules] if rules else [pattern.name for pattern in patterns]
    dump = options.standard_input() if log == "-" else log
    # A plain count reads each dump once, and frees its graph by itself.
    goes_by_states = follow or rules or with_cost or any(one.conditions for one in patterns)
    if goes_by_states or crosses_functions(patterns, load_options):
        gc.enable()
    if follow is not None:
        _follow(dump, log, follow, load_options, as_json, unfolded)
    own = (rules, files.read_typed(rules)) if rules else None
    passes, warnings = history(dump, patterns, load_options, engine, dims if with_cost else None, own)
    if as_json:
        for row in passes:
            print(json.dumps(row.record(of_ops=not names)))
    else:
        paint = terminal.paint_for(sys.stdout)
        programs = (list(rows) for _, rows in groupby(passes, lambda row: row.program))
        if with_cost:
            from ..output.cost_changes import pass_lines

            tables = (pass_lines(log, rows, unfolded, paint) for rows in programs)
        else:
            tables = (timeline_lines(log, rows, names, unfolded, paint) for rows in programs)
        print("\n\n".join(map("\n".join, tables)))
    faults = dict.fromkeys(str(row.fault) for row in passes if row.fault)
    for warning in warnings:
        terminal.warn(warning)
    for message in faults:
        terminal.error(message)
    sys.exit(2 if faults else 1 if names and not any(row.count for row in passes) else 0)


def _follow(
    dump: object, log: str, name: str, load_options: LoadOptions, as_json: bool, unfolded: bool
) -> NoReturn:
    from logicmatch.comparing.following import follow

    from ..output.sightings import sighting_lines

    sightings, faults = follow(dump, name, load_options)
    if as_json:
        for one in sightings:
            print(json.dumps(one.record()))
    else:
        paint = terminal.paint_for(sys.stdout)
        programs = (list(own) for _, own in groupby(sightings, lambda one: one.program))
        print("\n\n".join("\n".join(sighting_lines(log, own, unfolded, paint)) for own in programs))
    for message in dict.fromkeys(map(str, faults)):
        terminal.error(message)
    sys.exit(2 if faults else 0)
