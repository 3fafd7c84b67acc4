"""The options and the report that `partition` and `rewrite` share."""

from __future__ import annotations

import functools
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from logicmatch.base import files
from logicmatch.formats.writing import unwritable
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Pattern
from logicmatch.querying import hints
from logicmatch.querying.match import Match
from logicmatch.querying.records import match_record
from logicmatch.transform.candidates import Skipped, shortened
from logicmatch.transform.numeric_check import Comparison, DivergenceError
from logicmatch.transform.outcome import Outcome

from .. import options
from ..input_arrays import arrays_named
from ..output import terminal
from ..output.matches import place

_NAMES_WIDTH = 120
_TEXT_SUFFIXES = (".onnxtxt", ".pbtxt")
_BINARY_SUFFIXES = (".onnx", ".pb")


def change_options(command: options.Command) -> options.Command:
    for option in (
        options.dump_options,
        options.pattern_options,
        options.json_option,
        _comparison_options,
        click.option("--dry-run", is_flag=True, help="Show the plan, and write nothing."),
        click.option("--optimal", is_flag=True, help="Cover the most ops, not the larger match first."),
        click.option(
            "--output", "-o", metavar="OUT", help="The file to write: in DUMP's format, or facts if *.lp."
        ),
    ):
        command = option(command)
    return command


def _comparison_options(command: options.Command) -> options.Command:
    """Adds `--check` and its options, and passes them as `compare`."""
    tolerance = click.FloatRange(0)

    @click.option(
        "--check", is_flag=True, help="Run an ONNX model before and after, and fail if they differ."
    )
    @click.option("--rtol", type=tolerance, metavar="X", help="With --check, the relative tolerance.")
    @click.option("--atol", type=tolerance, metavar="X", help="With --check, the absolute tolerance.")
    @options.dim_option
    @click.option(
        "--input", "inputs", multiple=True, metavar="NAME=FILE.npy", help="With --check, give an input."
    )
    @functools.wraps(command)
    def gathered(
        check: bool,
        rtol: float | None,
        atol: float | None,
        dims: dict[str, int],
        inputs: Sequence[str],
        **rest: Any,
    ) -> None:
        if not check and (dims or inputs or (rtol, atol) != (None, None)):
            raise click.UsageError("--rtol, --atol, --dim and --input go with --check.")
        try:
            command(
                compare=check and Comparison(rtol, atol, dims, arrays_named(inputs)),
                **rest,
            )
        except DivergenceError as fault:
            terminal.error(str(fault))
            sys.exit(1)

    return gathered


def wants_facts(output: str | None, dry_run: bool, graph: Graph) -> bool:
    """Tells whether to write facts. A dry run may use them for a format that has no writer."""
    if output is None and not dry_run:
        raise click.UsageError("Name the file to write with -o, or use --dry-run.")
    if output == "-":
        raise click.UsageError("-o takes a file: the report goes to standard output.")
    if output and not dry_run:
        files.check_output(output)
    return unwritable(graph) is not None if output is None else output.endswith(".lp")


def finish(
    outcome: Outcome,
    patterns: Sequence[Pattern],
    verb: str,
    output: str | None,
    dry_run: bool,
    as_json: bool,
    report: Sequence[str] = (),
) -> None:
    for warning in [
        *outcome.warnings,
        *(hint for p in patterns for hint in hints.cautions(p, outcome.original)),
    ]:
        terminal.warn(warning)
    if outcome.applied and output and not dry_run:
        for warning in outcome.saved(output):
            terminal.warn(warning)
        _warn_of_a_misleading_name(output, outcome)
    if as_json:
        for match, reason in [*((match, None) for match in outcome.applied), *outcome.skipped]:
            print(
                json.dumps({**match_record(match, outcome.original), "applied": not reason, "reason": reason})
            )
        for line in report:
            print(line)
    else:
        for match in outcome.applied if dry_run and not report else ():
            print(_line(outcome, match, f"would be {verb}"))
        if outcome.checked:
            print(terminal.printable(f"--check: {outcome.checked}"))
        _print_skips(outcome)
        for line in report:
            print(terminal.printable(line))
        done = f"{terminal.counted(len(outcome.applied), 'match', 'matches')} {'would be ' * dry_run}{verb}"
        written = f"wrote {output}" if outcome.applied and not dry_run else "nothing was written"
        print(terminal.printable(f"{done}, {len(outcome.skipped):,} skipped; {written}"))
    sys.exit(0 if outcome.applied else 1)


def _print_skips(outcome: Outcome) -> None:
    """Prints one line for each rule and cause, which names the first such match."""
    groups: dict[tuple[str, str], list[Skipped]] = {}
    for skip in outcome.skipped:
        groups.setdefault((skip.match.pattern.name, skip.cause), []).append(skip)
    for first, *others in groups.values():
        more = f"and {len(others):,} more " if others else ""
        print(_line(outcome, first.match, f"{more}skipped, as {first.reason}"))


def _warn_of_a_misleading_name(output: str, outcome: Outcome) -> None:
    """Warns if the output's suffix does not fit its content, as frameworks choose their parser by it."""
    is_binary, suffix = outcome.original.source.is_binary, Path(output).suffix
    if suffix in (_TEXT_SUFFIXES if is_binary else _BINARY_SUFFIXES):
        form = "binary" if is_binary else "text"
        terminal.warn(f"{output} is {form}, as the input is, though its name ends in {suffix}")


def _line(outcome: Outcome, match: Match, fate: str) -> str:
    paint = terminal.paint_for(sys.stdout)
    names = ", ".join(op.name for op in match.ops)
    if len(names) > _NAMES_WIDTH:
        names = ", ".join([*["..."][: len(match.ops) - 1], shortened(match.ops[-1].name)])
    where = place(outcome.original, match.ops[0], paint)
    return f"{where} {paint(match.pattern.name, bold=True)} {paint(f'[{names}] {fate}')}"
