"""The `rewrite` command, which replaces each match."""

from __future__ import annotations

import gc
from collections.abc import Callable
from dataclasses import replace

import click

from logicmatch.base import limits
from logicmatch.dumps.loading import LoadOptions
from logicmatch.patterns.model import Pattern
from logicmatch.transform.entry_points import rewrite
from logicmatch.transform.numeric_check import Comparison

from .. import options
from ..output import terminal
from . import changing


@click.command()
@click.argument("rules")
@click.argument("dump")
@click.option("--fixpoint", is_flag=True, help="Repeat until nothing matches.")
@click.option(
    "--max-passes",
    type=click.IntRange(1),
    default=limits.FIXPOINT_PASSES,
    show_default=True,
    help="With --fixpoint, fail after this many passes.",
)
@click.option("--frozen", is_flag=True, help="Take an ONNX input's default for a constant.")
@click.option(
    "--opset",
    type=click.IntRange(1),
    metavar="N",
    help="Convert an ONNX model to this opset, and keep to it.",
)
@changing.change_options
def command(
    rules: str,
    dump: str,
    fixpoint: bool,
    max_passes: int,
    frozen: bool,
    opset: int | None,
    output: str | None,
    optimal: bool,
    dry_run: bool,
    as_json: bool,
    read_patterns: Callable[[str], list[Pattern]],
    load_options: LoadOptions,
    compare: Comparison | bool,
) -> None:
    """Replace each match as its pattern's replace(...) says.

    RULES is a .lm file, inline text, or @fuse. Exits 1, and writes nothing, if no match was replaced
    or --check finds a difference.
    """
    if fixpoint:
        gc.enable()
    patterns, graph = read_patterns(rules), options.load_dump(dump, load_options)
    as_facts = changing.wants_facts(output, dry_run, graph)
    outcome = rewrite(
        patterns,
        graph,
        optimal=optimal,
        fixpoint=fixpoint,
        max_passes=max_passes,
        as_facts=as_facts,
        compare=replace(compare, timed=not as_json) if isinstance(compare, Comparison) else compare,
        frozen=frozen,
        opset=opset,
    )
    if outcome.times:
        print(terminal.printable(f"--check: {outcome.times}"))
    changing.finish(outcome, patterns, "replaced", output, dry_run, as_json)
