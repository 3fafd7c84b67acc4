"""Options and arguments that several commands share."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from logicmatch.base import files
from logicmatch.base.errors import PatternError
from logicmatch.dumps.loading import LoadOptions
from logicmatch.dumps.loading import standard_input as standard_input
from logicmatch.formats.table import NAMES
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Pattern, value_labels

from .output import terminal
from .output.terminal import FAILED

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
output_option = click.option(
    "--output", "-o", default="-", metavar="FILE", help="Write here, whole or not at all."
)
engine_option = click.option(
    "--engine", type=click.Choice(["clingo", "datalog"]), default="clingo", help="What runs the rules."
)


def _sizes(_: click.Context, __: click.Parameter, words: Sequence[str]) -> dict[str, int]:
    sizes = {}
    for word in words:
        name, _equals, size = (part.strip() for part in word.rpartition("="))
        if not (name and size.isdecimal() and len(size) < 19):
            raise click.BadParameter(f"`{word}` is not a symbol and a whole number, as in batch=1.")
        sizes[name] = int(size)
    return sizes


dim_option = click.option(
    "--dim",
    "dims",
    multiple=True,
    metavar="NAME=SIZE",
    callback=_sizes,
    help="Give a symbol its size. Repeats.",
)


def dump_options(command: Command) -> Command:
    """Adds the options on how to read a dump, and passes them as `reading`."""

    @click.option(
        "--format", type=click.Choice(NAMES), help="The dump's format, if its content does not tell."
    )
    @click.option("--tie", "ties", multiple=True, metavar="'A*B == C'", help="Take these sizes to be equal.")
    @click.option("--nonzero", multiple=True, metavar="SYMBOL", help="Take this symbol not to be 0.")
    @click.option("--infer", is_flag=True, help="Add inferred shapes, and the ties that reshapes imply.")
    @click.option("--inline", is_flag=True, help="Look through calls, as if each were its callee's body.")
    @click.option("--pass", "pass_", metavar="N|TITLE|last", help="Of a log, only the state after this pass.")
    @click.option("--before", metavar="N|TITLE", help="Of a log, only the state before this pass.")
    @click.option("--program", metavar="NAME", help="Whose passes, where a log holds several programs.")
    @functools.wraps(command)
    def gathered(
        format: str | None,
        ties: tuple[str, ...],
        nonzero: tuple[str, ...],
        infer: bool,
        inline: bool,
        pass_: str | None,
        before: str | None,
        program: str | None,
        **rest: Any,
    ) -> None:
        command(
            load_options=LoadOptions(format, ties, nonzero, infer, inline, pass_, before, program), **rest
        )

    return gathered


def pattern_options(command: Command) -> Command:
    """Adds the options that change a pattern, and passes `read_patterns`, which applies them."""

    @click.option(
        "--at", "anchors", multiple=True, metavar="LABEL=VALUE", help="Only where the label is this value."
    )
    @click.option(
        "--strict", is_flag=True, help="DRR's rules: exact counts of operands, results and inner uses."
    )
    @click.option("--preserve", multiple=True, metavar="OP", help="No `del` may remove the op of this name.")
    @functools.wraps(command)
    def gathered(anchors: tuple[str, ...], strict: bool, preserve: tuple[str, ...], **rest: Any) -> None:
        command(read_patterns=functools.partial(_read_patterns, anchors, strict, preserve), **rest)

    return gathered


def worker_options(command: Command) -> Command:
    jobs = click.option(
        "--jobs", "-j", type=click.IntRange(1), default=1, metavar="N", help="Use N processes."
    )
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
    timeout = click.option(
        "--timeout",
        type=click.FloatRange(0, 10**6, min_open=True),
        metavar="SECONDS",
        help="Give up on a dump after this long.",
    )
    return jobs(scheduler(timeout(command)))


def load_dump(path: str, load_options: LoadOptions, partial: bool = False) -> Graph:
    """Loads a dump. With `partial`, a log's unreadable modules are named, and the command exits 2 at its end."""
    graph = load_options.load(standard_input() if path == "-" else path, partial)
    for fault in graph.faults.values():
        terminal.error(str(fault))
        click.get_current_context().meta[FAILED] = True
    for warning in graph.warnings:
        terminal.warn(warning)
    return graph


def emit(data: bytes, output: str) -> None:
    """Writes to a file or, for `-`, to standard output. The bytes do not depend on the locale."""
    if output == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
    else:
        files.write_whole(output, data)


def _read_patterns(
    anchors: Sequence[str], strict: bool, preserve: Sequence[str], argument: str
) -> list[Pattern]:
    # A command that is given no pattern starts sooner without the parser and the compiler.
    from logicmatch.patterns.text.parsing import patterns_from
    from logicmatch.querying import hints

    patterns = [pattern.strictly() if strict else pattern for pattern in patterns_from(argument)]
    names = {}
    for anchor in anchors:
        label, equals, name = anchor.partition("=")
        if not (label and equals and name):
            raise PatternError(f"--at {anchor}: expected LABEL=VALUE", advice="Write it as in --at y=lv3.")
        names[label.strip()] = name.strip()
    # Of a file's patterns, an anchor picks those that have its label.
    labelled = [pattern for pattern in patterns if names.keys() <= value_labels(pattern.steps)]
    patterns = [pattern.at(**names).preserving(*preserve) for pattern in labelled or patterns]
    for pattern in patterns:
        for warning in hints.about_pattern(pattern):
            terminal.warn(warning)
    return patterns
