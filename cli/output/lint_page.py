"""One program's part of the page that `lint --html` writes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.ir.dims import Dim
from logicmatch.linting.finding import Finding
from logicmatch.linting.job import Group, Lint

from . import lint_text, page
from .cost_table import amount
from .lint_picture import picture
from .page import Cell, escaped
from .terminal import counted

# A browser slows down with more.
_MOST_PICTURES = 200

_STYLE = """<style>
summary { cursor: pointer; overflow-wrap: anywhere; }
details { padding: 0.15rem 0; overflow-x: auto; }
.picture { margin: 0.5rem 1rem; font-size: 11px; text-anchor: middle; }
.picture path { fill: none; stroke: #888; }
.picture rect { fill: Canvas; stroke: #888; stroke-dasharray: 3 2; }
.picture text { fill: CanvasText; }
.picture text:first-of-type { font-weight: 600; }
.picture .own rect { fill: #fde68a; stroke: #d97706; stroke-dasharray: none; }
.picture .own text { fill: #111; }
</style>"""


def section(lint: Lint, findings: Sequence[Finding], state: str) -> str:
    groups, parts = lint.grouped(findings), [_STYLE, page.notes(lint.warnings, is_error=True)]
    if findings:
        tables = {"By rule": _rules(lint, groups), "Every finding": _findings(lint, findings)}
        parts += [page.notes(filter(None, [lint_text.assumed(lint.cost)])), page.tabs(tables)]
        parts += (part for group in groups for part in _pictures(group))
    return page.section(lint.graph.file, lint_text.summary(lint, findings, state), parts)


def _stake(lint: Lint, flops: Dim, bytes_: Dim) -> Iterator[Cell]:
    cost = lint.cost
    for size, whole, unit in ((flops, cost.total.flops, ""), (bytes_, cost.total.bytes, "B")):
        number = None if size is None else cost.estimate(size)
        yield Cell(amount(number, unit), number, min(1, (number or 0) / (cost.estimate(whole) or 1)))


def _rules(lint: Lint, groups: Sequence[Group]) -> str:
    rows = [
        [
            *(Cell(rule.name), Cell(rule.summary), Cell(f"{len(findings):,}", len(findings))),
            Cell(f"{(fixable := sum(finding.fixable for finding in findings)):,}", fixable),
            *_stake(lint, stake.flops, stake.bytes),
        ]
        for rule, findings, stake in groups
    ]
    return page.table(("rule", "what it finds", "findings", "fixable", "FLOPs", "bytes"), rows)


def _findings(lint: Lint, findings: Sequence[Finding]) -> str:
    rows = [
        [
            *(Cell(finding.rule), Cell(lint_text.subject(finding)), Cell(finding.message)),
            Cell(str(finding.op.line or ""), finding.op.line),
            *_stake(lint, finding.flops, finding.bytes),
        ]
        for finding in findings
    ]
    return page.table(("rule", "where", "finding", "line", "FLOPs", "bytes"), rows)


def _pictures(group: Group) -> Iterator[str]:
    yield page.heading(group.rule.name)
    yield page.notes(filter(None, (group.rule.why, group.rule.fix)))
    for at, finding in enumerate(group.findings[:_MOST_PICTURES]):
        line = f"line {finding.op.line}: " if finding.op.line else ""
        title = escaped(f"{line}{lint_text.subject(finding)}: {finding.message}")
        yield f"<details{' open' * (not at)}><summary>{title}</summary>{picture(finding)}</details>\n"
    if (left := len(group.findings) - _MOST_PICTURES) > 0:
        yield page.notes([f"The table has {counted(left, 'cheaper finding')} of this rule, with no picture."])
