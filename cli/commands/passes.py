"""The `passes` command, which follows matches or op counts through a log."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable
from itertools import groupby

import click

from logicmatch.comparing.history import history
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
@options.pattern_options
@options.engine_option
@options.dump_options
def command(
    arguments: tuple[str, ...],
    as_json: bool,
    unfolded: bool,
    with_cost: bool,
    dims: dict[str, int],
    read_patterns: Callable[[str], list[Pattern]],
    engine: EngineName,
    load_options: LoadOptions,
) -> None:
    """Follow a pattern, or the ops, from pass to pass.

    LOG is a file that holds a dump for each pass, or a folder of them. Exits 1 if no pass has a match.
    """
    if len(arguments) > 2:
        raise click.UsageError("Name one log, or the folder that holds the passes' dumps. Quote the pattern.")
    *pattern, log = arguments
    if dims and not with_cost:
        raise click.UsageError("--dim gives sizes for --cost. For a pattern, use --tie.")
    if pattern and with_cost and not as_json:
        raise click.UsageError("Give a pattern or --cost. Only --json shows both.")
    patterns = read_patterns(pattern[0]) if pattern else []
    gc.enable()
    passes, warnings = history(
        options.standard_input() if log == "-" else log,
        patterns,
        load_options,
        engine,
        dims if with_cost else None,
    )
    if as_json:
        for row in passes:
            print(json.dumps(row.record(of_ops=not patterns)))
    else:
        paint = terminal.paint_for(sys.stdout)
        names = [pattern.name for pattern in patterns]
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
    sys.exit(2 if faults else 1 if patterns and not any(row.count for row in passes) else 0)
