"""A cost as a section of an HTML page: a flame graph by scope, and a table for each way to group."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Sequence

from logicmatch.costing.grouping import GROUPINGS, scope_of
from logicmatch.costing.job import Cost, CostRow
from logicmatch.costing.walking import Work

from . import cost_table, page
from .cost_table import View
from .page import Cell

_TITLES = {"seconds": "time", "flops": "FLOPs", "bytes": "bytes"}
_MOST_ROWS = 1_000
_DEEPEST = 24
_THINNEST = 0.0005

Placed = tuple[Sequence[str], Work]
"""An op's work, with the path of its scope and then its kind."""


def section(cost: Cost, view: View, state: str) -> str:
    measures = ["seconds"] * bool(cost.timing) + ["flops", "bytes"]
    walk = cost.walk
    placed = [
        ([*scope_of(walk, work)[:_DEEPEST], walk.nodes.columns.kinds[work.op]], work) for work in walk.works
    ]
    flames = {
        _TITLES[one]: f"<div class=flame>{_frame(cost, one, 'all', placed, 0, 0)}</div>" for one in measures
    }
    has_kernels = any(work.within for work in walk.works)
    groupings = dict.fromkeys([view.by, *(by for by in GROUPINGS if by != "kernel" or has_kernels)])
    parts = [
        page.notes([*cost_table.preamble(cost, state), *cost_table.totals(cost)]),
        page.notes(cost_table.caveats(cost), is_error=True),
        page.heading("By scope"),
        page.tabs(flames),
        page.notes(["A box is as wide as its share. Click one to zoom in, and the top one to zoom out."]),
        page.heading("Dearest first"),
        page.tabs({f"by {by}": _table(cost, view._replace(by=by), measures) for by in groupings}),
    ]
    return page.section(cost.graph.file, cost_table.headline(cost), parts)


def _table(cost: Cost, view: View, measures: Sequence[str]) -> str:
    rows, is_by_op = view.rows(cost), view.by in ("op", "kernel")
    titles = [view.by, "what it is" if is_by_op else "count"]
    titles += (title for one in measures for title in (_TITLES[one], "share"))
    titles += ["formula of the FLOPs"] * bool(cost.assumed)

    def cells(row: CostRow) -> list[Cell]:
        second = Cell(cost_table.details(row, cost.graph)) if is_by_op else Cell(f"{row.count:,}", row.count)
        found = [Cell(row.name), second]
        for measure in measures:
            part = cost.share(row, measure)
            found.append(Cell(cost_table.cell(cost, row, measure), part))
            found.append(Cell(cost_table.share(part) if part else "", part, part))
        return found + [Cell(cost_table.formula(cost, row.flops))] * bool(cost.assumed)

    left_out = [f"{len(rows) - _MOST_ROWS:,} cheaper rows are left out."] * (len(rows) > _MOST_ROWS)
    return page.table(titles, list(map(cells, rows[:_MOST_ROWS]))) + page.notes(left_out)


def _frame(cost: Cost, measure: str, name: str, placed: Sequence[Placed], depth: int, outer: float) -> str:
    """One box with those below it. `outer` is the share of the box above."""
    row = cost.summed(name, [work for _, work in placed])
    part = cost.share(row, measure)
    if part < _THINNEST:
        return ""
    inner: defaultdict[str, list[Placed]] = defaultdict(list)
    for one in placed:
        if depth < len(one[0]):
            inner[one[0][depth]].append(one)
    below = "".join(_frame(cost, measure, key, its, depth + 1, part) for key, its in inner.items())
    label = page.escaped(f"{name} {cost_table.share(part)}")
    tip = page.escaped(f"{name}: {cost_table.cell(cost, row, measure)}, {part:.1%} of {_TITLES[measure]}")
    hue = 215 if inner else (zlib.crc32(name.encode(errors="replace")) % 150 + 350) % 360
    style = f"width:{part / (outer or part):.3%};--hue:{hue}"
    return f'<div class=frame style="{style}"><button title="{tip}">{label}</button><div>{below}</div></div>'
