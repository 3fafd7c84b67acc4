"""A verification's report as JUnit XML: a test suite for each check, and a test case for each dump."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from logicmatch.verifying.report import Report, Result

from .terminal import printable_lines


def junit_xml(report: Report, suite: str) -> bytes:
    # Written line by line: a tree of every test case would take ten times the memory.
    return "".join(f"{line}\n" for line in _lines(report, suite)).encode()


def _lines(report: Report, suite: str) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<testsuites name="{_safe(suite)}" {_totals(report.results)}>'
    for name, results in report.by_check().items():
        yield f'  <testsuite name="{_safe(name)}" {_totals(results)}>'
        yield from map(_case, results)
        yield "  </testsuite>"
    yield "</testsuites>"


def _case(result: Result) -> str:
    opening = f'    <testcase classname="{_safe(result.check)}" name="{_safe(result.file)}"'
    if result.status == "passed":
        return f"{opening}/>"
    tag = "error" if result.error else "failure"
    message = result.error.split("\n")[0] if result.error else result.problems[0].message
    return f'{opening}><{tag} message="{_safe(message)}">{_safe(str(result))}</{tag}></testcase>'


def _totals(results: Sequence[Result]) -> str:
    statuses = Counter(result.status for result in results)
    return f'tests="{len(results)}" failures="{statuses["failed"]}" errors="{statuses["error"]}"'


def _safe(text: str) -> str:
    """Spells out control characters, most of which XML cannot hold even as references."""
    return escape(printable_lines(text))
