"""A verification's report as text and as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator

from logicmatch.verifying.report import Report, Result, worst

from .terminal import Paint, counted

_MARKS = {"passed": ("ok   ", "green"), "failed": ("FAIL ", "red"), "error": ("ERROR", "red")}
# Past this many, a check's failing dumps get one line each.
_DUMPS_IN_FULL = 10


def text_lines(report: Report, paint: Paint) -> Iterator[str]:
    for name, results in report.by_check().items():
        faulty = [result for result in results if result.status != "passed"]
        extent = (f"{len(faulty):,} of " if faulty else "") + counted(len(results), "dump")
        yield f"{paint(*_MARKS[worst(results)], bold=True)} {paint(name)} {paint(f'({extent})', dim=True)}"
        for index, result in enumerate(faulty):
            yield from _fault_lines(result, paint, index < _DUMPS_IN_FULL)
    if report.snapshot:
        yield f"recorded {paint(report.snapshot, 'magenta')}"
    totals = _totals(report)
    outcomes = f"{totals['passed']:,} passed, {totals['failed']:,} failed"
    if totals["error"]:
        outcomes += f", {totals['error']:,} with errors"
    yield paint(
        f"{counted(totals['checks'], 'check')} on {counted(totals['dumps'], 'dump')}: {outcomes}", bold=True
    )


def json_lines(report: Report) -> Iterator[str]:
    for result in report.results:
        yield json.dumps(result.record())
    closing = {"status": report.status, "warnings": report.warnings, "snapshot": report.snapshot}
    yield json.dumps({"summary": _totals(report) | closing})


def _fault_lines(result: Result, paint: Paint, in_full: bool) -> Iterator[str]:
    if result.error:  # the whole of it goes to standard error, once for all checks
        yield "  " + paint(result.error.split("\n")[0])
    for problem in result.problems:
        yield f"  {paint(result.file, 'magenta')}: {paint(problem.message)}"
        yield from (f"    {paint(line)}".rstrip() for line in problem.details if in_full)


def _totals(report: Report) -> dict[str, int]:
    """Counts the checks that passed, failed and could not be run."""
    groups = list(report.by_check().values())
    statuses = Counter[str](map(worst, groups))
    totals = {"checks": len(groups), "dumps": len({result.file for result in report.results})}
    return totals | {status: statuses[status] for status in _MARKS}
