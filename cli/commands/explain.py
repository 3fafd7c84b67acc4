"""The `explain` command, which reports a pattern's near misses."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable

import click

from logicmatch.dumps.loading import LoadOptions
from logicmatch.explaining.explain import explain
from logicmatch.patterns.model import Pattern

from .. import options
from ..output import terminal


@click.command()
@click.argument("pattern")
@click.argument("dump")
@options.json_option
@click.option("--misses", is_flag=True, help="Group all near misses by cause, even if there are matches.")
@click.option(
    "--limit", type=click.IntRange(1, 1000), metavar="N", help="Show N near misses (3), or N causes (20)."
)
@options.pattern_options
@click.option("--picture", metavar="FILE", help="Also draw the near misses, to a .dot or .svg file.")
@options.dump_options
def command(
    pattern: str,
    dump: str,
    as_json: bool,
    misses: bool,
    limit: int | None,
    read_patterns: Callable[[str], list[Pattern]],
    picture: str | None,
    load_options: LoadOptions,
) -> None:
    """Say why a pattern does not match.

    Shows the nearest misses, and what fails in each. Exits as query would.
    """
    patterns, graph = read_patterns(pattern), options.load_dump(dump, load_options, partial=True)
    if picture and len(patterns) > 1:
        raise click.UsageError("--picture draws one pattern's near misses.")
    explanations = [explain(each, graph, limit=limit, misses=misses) for each in patterns]
    if picture:
        from logicmatch.explaining import pictures

        pictures.save(pictures.draw_explanation(explanations[0]), picture)
    paint = terminal.paint_for(sys.stdout)
    for explanation in explanations:
        if as_json:
            print(json.dumps(explanation.record()))
            continue
        for line in explanation.lines():
            is_cause = line.startswith("  ") and not line.startswith("    ") and not explanation.matches
            print(paint(line, "red" if is_cause else None, bold=not line.startswith(" ")))
    sys.exit(0 if any(explanation.matches for explanation in explanations) else 1)
