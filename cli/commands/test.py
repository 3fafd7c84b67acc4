"""The `test` command, which looks for a graph on which a rule is wrong."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

import click

from logicmatch.base import files
from logicmatch.base.errors import PatternError
from logicmatch.base.spelling import did_you_mean

from ..output import terminal

if TYPE_CHECKING:
    from logicmatch.patterns.model import Pattern
    from logicmatch.rule_testing.report import RuleReport

_FAULTS = {
    "differs": "changes the numbers",
    "breaks": "gives a model that does not run",
    "refused": "gives a result that rewrite refuses",
}
_COUNTEREXAMPLE = files.Kind("counterexample", rb"<[^>]*>\s*counterexample \(")
_CLEAR_LINE = "\r\033[K"


@click.command()
@click.argument("rules")
@click.option("-o", "--output", metavar="FOLDER", help="Save each counterexample there, as RULE.onnxtxt.")
@click.option("--only", multiple=True, metavar="NAME", help="Test only the rules of this name or glob.")
@click.option(
    "--graphs",
    type=click.IntRange(1),
    metavar="N",
    help="Try each rule on this many graphs.  [default: 200, or 40 for an ml. rule]",
)
@click.option("--opset", type=int, metavar="N", help="Keep to this opset.  [default: 11 to 23]")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Draw other graphs.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each rule.")
def command(
    rules: str,
    output: str | None,
    only: tuple[str, ...],
    graphs: int | None,
    opset: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Look, with no model, for a graph on which a rule is wrong.

    RULES is a .lm file, inline text, or @fuse. Exits 1 if a rule changes the numbers of a small ONNX graph
    or breaks it, and 2 if a rule could not be tested. Finding nothing is no proof.
    """
    from logicmatch.patterns.text.parsing import patterns_from
    from logicmatch.rule_testing.search import check_rules

    gc.enable()
    chosen, reports = _chosen(patterns_from(rules), only), []
    for rule in chosen if output else ():
        files.check_output(Path(output or "", f"{rule.name}.onnxtxt"), _COUNTEREXAMPLE)
    progress = _show_progress if sys.stderr.isatty() else None
    for rule in chosen:
        try:
            (report,) = check_rules(rule, graphs=graphs, seed=seed, opset=opset, progress=progress)
        finally:
            if progress:
                click.echo(_CLEAR_LINE, err=True, nl=False)
        reports.append(report)
        if report.error:
            terminal.error(str(report.error))
        for line in [_as_json(report)] if as_json else _lines(report):
            print(terminal.printable_lines(line), flush=True)
        if output and report.counterexample:
            Path(output).mkdir(parents=True, exist_ok=True)
            text = report.counterexample.text.encode()
            files.write_whole(Path(output, f"{rule.name}.onnxtxt"), text, _COUNTEREXAMPLE)
    if any(report.error for report in reports):
        sys.exit(2)
    if any(report.counterexample for report in reports):
        sys.exit(1)
    if not as_json:
        print("No counterexample was found. This is a search, not a proof.")


def _chosen(rules: list[Pattern], globs: tuple[str, ...]) -> list[Pattern]:
    names = [rule.name for rule in rules]
    for glob in globs:
        if not any(fnmatchcase(name, glob) for name in names):
            advice = did_you_mean(glob, names) or f"The rules are {', '.join(names)}."
            raise PatternError(
                f"--only {glob}: there is no such rule", file=rules[0].span.file, advice=advice
            )
    return [rule for rule in rules if not globs or any(fnmatchcase(rule.name, glob) for glob in globs)]


def _show_progress(rule: Pattern, done: int, total: int) -> None:
    click.echo(f"{_CLEAR_LINE}{terminal.clipped(rule.name, 50)}: {done}/{total} graphs", err=True, nl=False)


def _lines(report: RuleReport) -> Iterator[str]:
    rule, found = report.rule, report.counterexample
    if found:
        place = (
            f"{rule.span.file}:{rule.span.line}: "
            if rule.span.file and Path(rule.span.file).is_file()
            else ""
        )
        yield f"{place}`{rule.name}` {_FAULTS[found.fault]}: {found.cause}"
        if found.special:
            yield f"What is special: {'; '.join(found.special)}."
        if found.inputs:
            yield f"The inputs: {found.inputs}."
        yield found.text.rstrip()
    elif not report.error:
        first, last = report.opsets[0], report.opsets[-1]
        opsets = f"opset {first}" if first == last else f"opsets from {first} to {last}"
        graphs = terminal.counted(report.graphs, "graph")
        yield f"`{rule.name}` fired on {graphs} and kept their numbers ({opsets}; {', '.join(report.dtypes)})"
        if report.unreached:
            yield f"  never tried: {', '.join(report.unreached)}"


def _as_json(report: RuleReport) -> str:
    return json.dumps(
        {
            "rule": report.rule.name,
            "graphs": report.graphs,
            "opsets": report.opsets,
            "dtypes": report.dtypes,
            "unreached": report.unreached,
            "counterexample": report.counterexample and asdict(report.counterexample),
            "error": report.error and report.error.cause,
        }
    )
