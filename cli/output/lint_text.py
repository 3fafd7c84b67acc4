"""The findings of `lint` and its rules, as people read them."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from logicmatch.costing.job import Cost, CostRow
from logicmatch.facts import library
from logicmatch.linting.finding import Finding
from logicmatch.linting.job import Group, Lint
from logicmatch.linting.rules import Rule
from logicmatch.transform.candidates import shortened

from .cost_table import amount, share
from .matches import place
from .terminal import Paint, counted

_WIDTH = 100


def lines(lint: Lint, findings: Sequence[Finding], state: str, top: int, paint: Paint) -> Iterator[str]:
    yield f"{paint(lint.graph.file, 'magenta')}: {paint(summary(lint, findings, state))}"
    for group in lint.grouped(findings):
        yield f"{paint(group.rule.name, 'yellow', bold=True)}: {paint(heading(group, lint.cost))}"
        for finding in group.findings[: top or None]:
            where = f"{place(lint.graph, finding.op, paint)} " if finding.op.line else ""
            yield f"  {where}{paint(subject(finding))}: {paint(finding.message)}"
        if top and len(group.findings) > top:
            yield paint(f"  and {len(group.findings) - top:,} more", dim=True)
    if findings and (note := assumed(lint.cost)):
        yield paint(note, dim=True)


def summary(lint: Lint, findings: Sequence[Finding], state: str) -> str:
    accepted, fixable = len(lint.findings) - len(findings), sum(finding.fixable for finding in findings)
    noun = "new finding" if accepted else "finding"
    parts = [counted(len(findings), noun) if findings else f"no {noun}s"]
    parts += [f"{fixable:,} of them fixable with --fix"] * bool(fixable)
    parts += [f"{accepted:,} in the baseline"] * bool(accepted)
    parts += [f"{counted(sum(len(one.ops) for one in lint.doubts), 'place')} undecided"] * bool(lint.doubts)
    return ", ".join(parts) + (f" ({state})" if state else "")


def heading(group: Group, cost: Cost) -> str:
    return f"{counted(len(group.findings), 'finding')}, {_stake(group.stake, cost)}"


def _stake(row: CostRow, cost: Cost) -> str:
    parts = [
        f"{amount(cost.estimate(size), unit)} ({share(cost.share(row, measure))})"
        for measure, size, unit in (("flops", row.flops, "FLOP"), ("bytes", row.bytes, "B"))
        if size
    ]
    is_unknown = row.unknown or None in (row.flops, row.bytes)
    if not parts:
        return "of unknown cost" if is_unknown else "no work"
    return f"{'at least ' if is_unknown else ''}{' and '.join(parts)}"


def subject(finding: Finding) -> str:
    others = len(finding.op_ids) - 1
    return f"{shortened(finding.op.name)} = {finding.op.kind}" + (
        f" and {counted(others, 'op')} more" if others else ""
    )


def assumed(cost: Cost) -> str:
    sizes = [f"{shortened(name)}={size}" for name, size in cost.assumed.items()]
    listed = ", ".join(sizes[:3]) + (f" and {len(sizes) - 3:,} more" if len(sizes) > 3 else "")
    return listed and f"Costs assume {listed}. --dim sets a size."


def listed(rules: Sequence[Rule]) -> Iterator[str]:
    width = max(len(rule.name) for rule in rules)
    return (f"{rule.name:<{width}}  {rule.summary}" for rule in rules)


def explained(rule: Rule) -> Iterator[str]:
    yield f"{rule.name}: {rule.summary}"
    for title, text in (("Why it matters", rule.why), ("How to fix it", rule.fix)):
        yield from ["", *textwrap.wrap(f"{title}: {text}", _WIDTH)] if text else ()
    for title, graphs in (("It reports:", rule.reports), ("It passes:", rule.passes)):
        yield from ["", title, *(f"  {graph}" for graph in graphs)] if graphs else ()
    if rule.own_file:
        yield from ("", f"It is in {rule.own_file}.")
        return
    logic = rule.logic.partition("\n\n")[2].rstrip()
    base = "the idioms" if rule.reads_idioms else "lints/common.lp"
    yield from ("", f"Its logic, in lints/{rule.name}.lp, builds on {base}:", "", *logic.split("\n"))
    if f"lints/{rule.name}.lm" in library.every_name():
        yield from ("", f"`logicmatch encode --show lints/{rule.name}.lm` prints its rewrites.")
