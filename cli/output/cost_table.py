"""What `cost` prints."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logicmatch.costing.job import Cost, CostRow
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op

from .terminal import Paint, counted, printable

_BAR_WIDTH = 10
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_PREFIXES = ("", "k", "M", "G", "T", "P", "E")
_WIDEST_NAME = 60
_WIDEST_FORMULA = 60
_WIDEST_TOTAL = 100
_NAMED = 4


class View(NamedTuple):
    """Which rows to show. A `top` of 0 is all."""

    by: str = "kind"
    depth: int | None = None
    sort: str | None = None
    top: int = 0

    def rows(self, cost: Cost) -> list[CostRow]:
        return cost.rows(self.by, depth=self.depth, sort=self.sort)


def lines(cost: Cost, view: View, state: str, paint: Paint) -> Iterator[str]:
    yield f"{paint(cost.graph.file, 'magenta')}: {paint(headline(cost), bold=True)}"
    yield from (paint(f"  {line}", dim=True) for line in preamble(cost, state))
    if rows := view.rows(cost):
        yield from _table(cost, view, rows, paint)
    yield from (paint(f"  {line}") for line in totals(cost))
    yield from (paint(f"  {line}", "yellow") for line in caveats(cost))


def headline(cost: Cost) -> str:
    total = cost.total
    flops, moved = (_rounded(int(cost.amount(total, measure))) for measure in ("flops", "bytes"))
    time = f", {duration(total.seconds)} measured" if cost.timing else ""
    least = "at least " if cost.unknown or cost.loops else ""
    return f"{least}{flops}FLOPs, {moved}B read and written{time}"


def preamble(cost: Cost, state: str) -> Iterator[str]:
    """What the numbers are about, and what was assumed for them."""
    if state:
        yield f"in the log's last state: {state}"
    if len(entries := cost.walk.entries) > 1:
        yield f"the sum of {len(entries):,} functions: {_some([function.name for function in entries])}"
    if len(signatures := list(cost.walk.signatures)) > 1:
        yield f"for the signature {signatures[0]}, and not {_some(signatures[1:])}"
    if cost.assumed:
        sizes = _some([f"{name}={size}" for name, size in cost.assumed.items()])
        yield f"the numbers assume {sizes}; set sizes with --dim"
        yield from (f"{name} is {meaning}" for name, meaning in list(cost.made_up.items())[:2])
    if cost.timing:
        yield f"times are from {cost.timing.profile.file}, the median of {counted(cost.timing.profile.runs, 'run')}"


def totals(cost: Cost) -> Iterator[str]:
    total = cost.total
    if cost.assumed:
        yield f"FLOPs = {formula(cost, total.flops, _WIDEST_TOTAL)}"
        yield f"bytes = {formula(cost, total.bytes, _WIDEST_TOTAL)}"
    parts = [
        f"products {share(cost.amount(total, 'product_flops') / (cost.amount(total, 'flops') or 1))} of FLOPs"
    ]
    for name, row in cost.moved.items():
        if row.count:
            moved = "?" if row.bytes is None else amount(cost.estimate(row.bytes), "B")
            parts.append(f"{counted(row.count, name.replace('ies', 'y').removesuffix('s'), name)} {moved}")
    yield "; ".join(
        [
            *parts,
            *[f"weights {amount(cost.weights and cost.estimate(cost.weights), 'B')}"] * (cost.weights != 0),
        ]
    )


def caveats(cost: Cost) -> Iterator[str]:
    by_reason: defaultdict[str, list[Op]] = defaultdict(list)
    for op, reason in cost.unknown:
        by_reason[reason].append(op)
    for reason, ops in by_reason.items():
        kinds = [f"{count:,} {kind}" for kind, count in Counter(op.kind for op in ops).most_common()]
        yield f"not costed, as {reason}: {_some(kinds, 2 * _NAMED)}; first at {_place(ops[0])}"
    if cost.loops:
        yield f"counted once, as the dump does not say how many trips: {_some(list(map(_place, cost.loops)))}"
    if cost.branches:
        yield f"only the dearest branch counts: {_some(list(map(_place, cost.branches)))}"
    if cost.timing and cost.timing.unmatched:
        yield (
            f"{counted(len(cost.timing.unmatched), 'node')} of the profile came from onnxruntime's optimiser. "
            "To place them, cost the model that it saves to `optimized_model_filepath`."
        )


def details(row: CostRow, graph: Graph) -> str:
    """The details of a row that is one op: its kind, what it holds, and where it came from."""
    if not row.op:
        return ""
    held = [f"{count} {kind}" if count > 1 else kind for kind, count in row.holds.items()]
    location = graph.dialect.location(row.op)
    origins = [text for text in location[:2] if text and text not in row.name] if location else []
    what = " ".join([row.op.kind, *[str(row.op.attributes.get("callee"))] * ("callee" in row.op.attributes)])
    return "  ".join([what + (f": {_some(held)}" if held else ""), *origins])


def _table(cost: Cost, view: View, rows: Sequence[CostRow], paint: Paint) -> Iterator[str]:
    measures = ["seconds"] * bool(cost.timing) + ["flops", "bytes"]
    shown, rest = (rows[: view.top], rows[view.top :]) if view.top else (rows, ())
    has_counts = view.by not in ("op", "kernel")
    titles = {"seconds": "time", "flops": "FLOPs", "bytes": "bytes"}
    cells = [
        [view.by, *["count"] * has_counts, *(text for one in measures for text in (titles[one], "", ""))]
    ]
    for row in shown:
        cells.append([_shortened(printable(row.name)), *[f"{row.count:,}"] * has_counts])
        for measure in measures:
            part = cost.share(row, measure)
            is_known = getattr(row, measure) is not None
            cells[-1] += cell(cost, row, measure), share(part) if is_known and part else "", _bar(part)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    first_bar = 3 + has_counts
    for row_cells, note in zip(cells, [None, *(_remark(cost, row) for row in shown)], strict=True):
        text = "  " + row_cells[0].ljust(widths[0])
        for at, (one, width) in enumerate(zip(row_cells[1:], widths[1:], strict=True), 1):
            is_bar = at >= first_bar and (at - first_bar) % 3 == 0
            text += (
                " " + paint(one.ljust(width), "cyan" if one else None) if is_bar else "  " + one.rjust(width)
            )
        yield paint(text.rstrip(), dim=True) if note is None else f"{text}  {paint(note, dim=True)}".rstrip()
    if rest:
        left = (f"{share(sum(cost.share(row, one) for row in rest))} of {titles[one]}" for one in measures)
        yield paint(f"  and {len(rest):,} more, with {', '.join(left)}; --top 0 shows all", dim=True)


def _remark(cost: Cost, row: CostRow) -> str:
    """The formula of its FLOPs, or of its bytes if it has none, and then its details."""
    moved = "" if row.flops else formula(cost, row.bytes)
    return "  ".join(
        filter(None, [formula(cost, row.flops), moved and f"{moved} B", details(row, cost.graph)])
    )


def cell(cost: Cost, row: CostRow, measure: str) -> str:
    if measure == "seconds":
        return duration(row.seconds)
    size = getattr(row, measure)
    text = amount(size and cost.estimate(size), "B" if measure == "bytes" else "")
    return text + "+?" * bool(row.unknown and size is not None)


def amount(number: int | None, unit: str = "") -> str:
    return "?" if number is None else (_rounded(number) + unit).rstrip() if number else "-"


def formula(cost: Cost, size: Dim, width: int = _WIDEST_FORMULA) -> str:
    """The terms of a formula that fit the width, the largest first. A number has none."""
    if size is None or isinstance(size, int):
        return ""
    ranked = sorted(size.terms, key=lambda term: -abs(term[1]) * cost.estimate(dims.from_terms({term[0]: 1})))
    text = ""
    for symbols, factor in ranked:
        powers = [name if power == 1 else f"{name}^{power}" for name, power in Counter(symbols).items()]
        term = "*".join([str(abs(factor))] * (abs(factor) != 1 or not powers) + powers)
        if text and len(text + term) > width:
            return f"{text} + ..."
        text += (" - " if factor < 0 else " + " * bool(text)) + term
    return text.lstrip()


def _rounded(number: int) -> str:
    """A number in short, with a space before its prefix or its unit."""
    for power, prefix in enumerate(_PREFIXES):
        if 2 * abs(number) < 1999 * 1000**power:
            return f"{number / 1000**power:.3g} {prefix}"
    return f"2**{number.bit_length() - 1} "


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def share(part: float) -> str:
    return "<1%" if 0 < part < 0.005 else f"{part:.0%}"


def _bar(part: float) -> str:
    whole, rest = divmod(round(min(max(part, 0), 1) * _BAR_WIDTH * 8), 8)
    if "utf" not in (sys.stdout.encoding or "").lower():
        return "#" * (whole + (rest >= 4))
    return (_EIGHTHS[-1] * whole + _EIGHTHS[rest]).rstrip()


def _shortened(name: str) -> str:
    return name if len(name) <= _WIDEST_NAME else "..." + name[3 - _WIDEST_NAME :]


def _place(op: Op) -> str:
    return op.name + (f" (line {op.line})" if op.line else "")


def _some(texts: Sequence[str], most: int = _NAMED) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
