"""The `partition` command, which moves each match into a function."""

from __future__ import annotations

import json
from collections.abc import Callable

import click

from logicmatch.dumps.loading import LoadOptions
from logicmatch.ir.parts import Attribute
from logicmatch.patterns.model import Pattern
from logicmatch.transform.entry_points import partition
from logicmatch.transform.numeric_check import Comparison

from .. import options
from ..output.coverage import coverage_lines, coverage_record
from . import changing


@click.command()
@click.argument("pattern")
@click.argument("dump")
@click.option(
    "--attr", "attrs", multiple=True, metavar="KEY=VALUE", help="Tag each function, as in Composite=my.conv."
)
@click.option("--merge", is_flag=True, help="Merge the matches into as few functions as close no cycle.")
@changing.change_options
def command(
    pattern: str,
    dump: str,
    attrs: tuple[str, ...],
    merge: bool,
    output: str | None,
    optimal: bool,
    dry_run: bool,
    as_json: bool,
    read_patterns: Callable[[str], list[Pattern]],
    load_options: LoadOptions,
    compare: Comparison | bool,
) -> None:
    """Lift each match into a function.

    Exits 1, and writes nothing, if no match was lifted or --check finds a difference.
    """
    patterns, tags, graph = (
        read_patterns(pattern),
        dict(map(_tag, attrs)),
        options.load_dump(dump, load_options),
    )
    as_facts = changing.wants_facts(output, dry_run, graph)
    outcome = partition(
        patterns, graph, attrs=tags, optimal=optimal, merge=merge, as_facts=as_facts, compare=compare
    )
    report = (
        [json.dumps(coverage_record(outcome))]
        if merge and as_json
        else coverage_lines(outcome)
        if merge
        else []
    )
    changing.finish(outcome, patterns, "lifted", output, dry_run, as_json, report)


def _tag(text: str) -> tuple[str, Attribute]:
    key, equals, value = text.partition("=")
    if not equals or not key.isidentifier():
        raise click.BadParameter(f"expected KEY=VALUE, not {text!r}", param_hint="--attr")
    return key, int(value) if value.isdecimal() and len(value) < 19 else value
