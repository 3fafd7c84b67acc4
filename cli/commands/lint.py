"""The `lint` command, which lists waste and hazards, and mends what it can."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import click

from logicmatch.base import files
from logicmatch.dumps.loading import LoadOptions
from logicmatch.ir.graph import Graph
from logicmatch.linting import baseline as baselines
from logicmatch.linting import rules as catalogues
from logicmatch.linting.job import Lint
from logicmatch.linting.rules import Rule

from .. import options
from ..input_arrays import arrays_named
from ..output import lint_text, page, terminal
from .each_dump import Report, Workers, answer_all, dumps_in

_FINDINGS_SHOWN = 3
_FOR_FIXING = ("output", "dry_run", "frozen", "check", "rtol", "atol", "inputs")
_FOR_LISTING = ("top", "baseline", "write_baseline", "sarif", "html", "scheduler", "timeout")


@click.command()
@click.argument("paths", nargs=-1, metavar="DUMP...")
@click.option("--select", multiple=True, metavar="RULE,...", help="Run only these rules. Repeats.")
@click.option("--ignore", multiple=True, metavar="RULE,...", help="Leave these rules out. Repeats.")
@click.option(
    "--catalogue", multiple=True, metavar="PATH", help="Add your own rules: a .lm or .lp file, or a folder."
)
@click.option("--list", "list_rules", is_flag=True, help="List the rules.")
@click.option("--explain", metavar="RULE", help="Print a rule: its reason, its fix, examples and logic.")
@click.option("--top", type=click.IntRange(0), metavar="N", help="Show each rule's N dearest, or with 0 all.")
@options.dim_option
@click.option("--baseline", metavar="FILE", help="Report only the findings that this file does not hold.")
@click.option("--write-baseline", metavar="FILE", help="Accept the present findings, and write them here.")
@click.option("--sarif", metavar="FILE", help="Also write the findings as SARIF 2.1.0.")
@click.option("--html", metavar="FILE", help="Also write a page with a picture of each finding.")
@options.json_option
@click.option("--fix", is_flag=True, help="Apply the fixes that keep the numbers, until none is left.")
@click.option(
    "--output", "-o", metavar="OUT", help="With --fix, the file to write: in DUMP's format, or facts if *.lp."
)
@click.option("--dry-run", is_flag=True, help="With --fix, write nothing.")
@click.option("--frozen", is_flag=True, help="With --fix, take an ONNX input's default for a constant.")
@click.option(
    "--check", is_flag=True, help="With --fix, run an ONNX model before and after, and fail if they differ."
)
@click.option("--rtol", type=click.FloatRange(0), metavar="X", help="With --check, the relative tolerance.")
@click.option("--atol", type=click.FloatRange(0), metavar="X", help="With --check, the absolute tolerance.")
@click.option(
    "--input", "inputs", multiple=True, metavar="NAME=FILE.npy", help="With --check, give an input."
)
@options.dump_options
@options.worker_options
def command(
    paths: tuple[str, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    catalogue: tuple[str, ...],
    list_rules: bool,
    explain: str | None,
    fix: bool,
    **given: Any,
) -> None:
    """List a model's waste and hazards, dearest first.

    DUMP is a file, a folder, or - for standard input. Of a log of passes, it reads the last state of each
    program. Exits 1 if there are findings, and 0 if there are none. With --fix it exits as `rewrite` does.
    """
    rules = catalogues.chosen(explain or select, () if explain else ignore, catalogue)
    if explain or list_rules:
        lines = (
            [line for rule in rules for line in lint_text.explained(rule)]
            if explain
            else lint_text.listed(rules)
        )
        print("\n".join(map(terminal.printable, lines)))
        return
    if not paths:
        raise click.UsageError("Name a dump, or use --list or --explain.")
    _refuse(
        given, _FOR_LISTING if fix else _FOR_FIXING, "does not go with --fix" if fix else "goes with --fix"
    )
    (_fix if fix else _report)(paths, rules, **given)


def _refuse(given: dict[str, Any], names: Sequence[str], fault: str) -> None:
    for parameter in click.get_current_context().command.params:
        if (
            parameter.name in names
            and (value := given[parameter.name]) is not False
            and value not in (None, ())
        ):
            raise click.UsageError(f"{parameter.opts[0]} {fault}.")


def _report(
    paths: Sequence[str],
    rules: Sequence[Rule],
    top: int | None,
    dims: dict[str, int],
    baseline: str | None,
    write_baseline: str | None,
    sarif: str | None,
    html: str | None,
    as_json: bool,
    load_options: LoadOptions,
    jobs: int,
    scheduler: str | None,
    timeout: float | None,
    **_: Any,
) -> None:
    if baseline and write_baseline:
        raise click.UsageError("--write-baseline accepts every finding, so leave out --baseline.")
    accepted = (
        baselines.read(baseline) if baseline else baselines.empty(write_baseline) if write_baseline else None
    )
    _check_outputs(paths, load_options, write_baseline, sarif, html)
    is_alone = len(paths) == 1 and not os.path.isdir(paths[0])  # noqa: PTH112 (never raises)
    shown = _FINDINGS_SHOWN if top is None else top
    parts = _Parts(as_json, bool(html), bool(sarif), bool(write_baseline))
    answer = _Answer(rules, dims, accepted, shown, parts, is_alone, terminal.paint_for(sys.stdout))
    reports = answer_all(
        answer, paths, load_options, Workers(jobs, scheduler, timeout), "" if as_json else "\n"
    )
    errors = [error for report in reports for error in report.errors]
    if html and any(report.section for report in reports):
        sections = (report.section or page.notes(report.errors, is_error=True) for report in reports)
        page.save(html, f"Findings in {', '.join(paths)}", sections)
    kept = [report.kept for report in reports if report.kept]
    if sarif:
        from ..output import lint_sarif

        warnings = [warning for report in reports for warning in report.warnings]
        lint_sarif.save(sarif, rules, [result for results, _ in kept for result in results], warnings, errors)
    if write_baseline and not errors:
        baselines.write(write_baseline, (entry for _, entries in kept for entry in entries))
    sys.exit(2 if errors else 1 if not write_baseline and any(report.found for report in reports) else 0)


def _check_outputs(
    paths: Sequence[str], load_options: LoadOptions, baseline: str | None, sarif: str | None, html: str | None
) -> None:
    named = [os.path.realpath(path) for path in (baseline, sarif, html) if path]
    if not named:
        return
    if len(set(named)) < len(named):
        raise click.UsageError("Give each report a file of its own.")
    from ..output import lint_sarif

    files.note_read(*(dump.name for dump in dumps_in([path for path in paths if path != "-"], load_options)))
    for path, kind in ((baseline, baselines.KIND), (sarif, lint_sarif.KIND), (html, page.KIND)):
        if path:
            files.check_output(path, kind)


@dataclass(frozen=True)
class _Parts:
    """What is wanted of each program beside its text, or with `json` in place of that."""

    json: bool
    page: bool
    sarif: bool
    baseline: bool


@dataclass(frozen=True)
class _Answer:
    rules: Sequence[Rule]
    dims: dict[str, int]
    accepted: baselines.Baseline | None
    top: int
    parts: _Parts
    is_alone: bool  # among several programs, each may have only some of the symbols
    paint: terminal.Paint

    def __call__(self, graph: Graph, state: str) -> Report:
        lint, parts, accepted = Lint(graph, self.rules, self.dims), self.parts, self.accepted
        fault = lint.cost.unused_dims()
        if fault and self.is_alone and not state:
            raise fault
        findings = accepted.new(lint.findings) if accepted else lint.findings
        if parts.json:
            lines = [
                json.dumps(finding.record() | ({"state": state} if state else {})) for finding in findings
            ]
        else:
            lines = list(lint_text.lines(lint, findings, state, self.top, self.paint))
        section, results = "", []
        if parts.page:
            from ..output import lint_page

            section = lint_page.section(lint, findings, state)
        if parts.sarif:
            from ..output import lint_sarif

            results = list(map(lint_sarif.result, findings))
        entries = list(map(accepted.entry, findings)) if accepted and parts.baseline else []
        text, warnings = "".join(f"{line}\n" for line in lines), [*lint.warnings, *[str(fault)] * bool(fault)]
        return Report(len(findings), text, warnings, section=section, kept=(results, entries))


def _fix(
    paths: Sequence[str],
    rules: Sequence[Rule],
    output: str | None,
    dry_run: bool,
    frozen: bool,
    check: bool,
    rtol: float | None,
    atol: float | None,
    inputs: Sequence[str],
    dims: dict[str, int],
    as_json: bool,
    load_options: LoadOptions,
    **_: Any,
) -> None:
    from logicmatch.linting.fixing import fix
    from logicmatch.transform.numeric_check import Comparison, DivergenceError

    from . import changing

    if len(paths) > 1:
        raise click.UsageError("--fix takes one dump.")
    if not check and (dims or inputs or (rtol, atol) != (None, None)):
        raise click.UsageError("With --fix, --rtol, --atol, --dim and --input go with --check.")
    compare = check and Comparison(rtol, atol, dims, arrays_named(inputs))
    graph = options.load_dump(paths[0], load_options)
    as_facts = changing.wants_facts(output, dry_run, graph)
    try:
        outcome = fix(graph, rules, as_facts=as_facts, frozen=frozen, compare=compare)
    except DivergenceError as fault:
        terminal.error(str(fault))
        sys.exit(1)
    if outcome.applied and not as_json:
        counts = Counter(match.pattern.name for match in outcome.applied).most_common()
        print(terminal.printable(", ".join(f"{count:,} {name}" for name, count in counts)))
    changing.finish(outcome, (), "fixed", output, dry_run, as_json)
