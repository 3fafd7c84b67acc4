"""The `encode` command, which prints the rules of a pattern, or a shipped encoding."""

from __future__ import annotations

from collections.abc import Callable

import click

from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.loading import LoadOptions
from logicmatch.engines.interface import EngineName
from logicmatch.facts import library
from logicmatch.patterns.model import Pattern
from logicmatch.querying import encoding

from .. import options
from ..output import terminal


@click.command()
@click.argument("pattern", required=False)
@click.argument("dump", required=False)
@click.option("--answer-sets", is_flag=True, help="One answer set a match, not one model with them all.")
@click.option("--permutations", is_flag=True, help="Leave out the constraints that break symmetries.")
@click.option("--list", "list_names", is_flag=True, help="List the shipped encodings.")
@click.option("--show", metavar="NAME", help="Print a shipped encoding.")
@options.pattern_options
@options.engine_option
@options.output_option
@options.dump_options
def command(
    pattern: str | None,
    dump: str | None,
    answer_sets: bool,
    permutations: bool,
    list_names: bool,
    show: str | None,
    read_patterns: Callable[[str], list[Pattern]],
    engine: EngineName,
    output: str,
    load_options: LoadOptions,
) -> None:
    """Print the rules that a pattern becomes.

    With DUMP, print a whole program that `python -m clingo FILE 0` runs to the same matches.
    """
    if list_names:
        text = "".join(f"{name:<29} {library.summary(name)}\n" for name in library.every_name())
    elif show:
        text = _shipped(show, engine)
    elif pattern is None:
        raise click.UsageError("Name a pattern, or use --list or --show.")
    elif answer_sets and engine == "datalog":
        raise click.UsageError("Datalog has no answer sets: leave out --answer-sets or --engine.")
    else:
        patterns, graph = read_patterns(pattern), options.load_dump(dump, load_options) if dump else None
        text = encoding.encode(
            patterns, graph, answer_sets=answer_sets, permutations=permutations, engine=engine
        )
        if graph is None and encoding.needs_the_dump(patterns):
            terminal.warn(
                "beside a facts file, these rules lack the verdicts on sizes, numbers and texts, or the `ml.` ops, "
                "that they read. Name the DUMP too."
            )
    options.emit(text.encode(), output)


def _shipped(name: str, engine: EngineName) -> str:
    file = name if "." in name else name + (".dl" if engine == "datalog" else ".lp")
    if file not in library.every_name():
        raise LogicmatchError(
            f"there is no encoding `{file}`", advice="`logicmatch encode --list` names them."
        )
    return library.encoding(file)
