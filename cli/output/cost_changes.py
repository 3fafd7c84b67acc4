"""What `diff --cost` and `passes --cost` print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.comparing.history import Pass
from logicmatch.costing.changes import CostChange, Summary, changes
from logicmatch.costing.job import CostRow

from .cost_table import amount
from .terminal import Paint, counted, printable

_UNITS = {"flops": "", "bytes": "B"}
_KINDS_NAMED = 3


def diff_lines(old: Summary, new: Summary, paint: Paint) -> Iterator[str]:
    total, *kinds = changes(old, new)
    rows = [["cost", "FLOPs", "", "", "bytes", "", ""]]
    for change in (total, *kinds):
        rows.append([printable(change.name)])
        for measure in _UNITS:
            before, after = (_amount(change, row, measure) for row in change[1:3])
            rows[-1] += before, f"-> {after}", _signed(change, measure)
    yield from _aligned(rows, paint)
    yield from _remarks([old, new], paint)


def pass_lines(log: str, passes: Sequence[Pass], unfolded: bool, paint: Paint) -> Iterator[str]:
    """A row for the first state, and for each pass after which the cost differs."""
    program = f", {passes[0].program}" if passes[0].program else ""
    ran = counted(sum(row.number > 0 for row in passes), "pass", "passes")
    yield f"{paint(log, 'magenta')}{paint(program, bold=True)}: {ran}"
    rows, notes, quiet = [["pass", "FLOPs", "", "bytes", ""]], [""], 0
    for row in passes:
        if not row.cost:
            quiet += not unfolded
            rows += [[str(row.number), "?", "", "?", ""]] * unfolded
            notes += [row.title] * unfolded
            continue
        total, *kinds = changes(row.cost_before or row.cost, row.cost)
        if total.is_same and row.cost_before and rows[1:] and not unfolded:
            quiet += 1
            continue
        rows.append([str(row.number)])
        for measure in _UNITS:
            rows[-1] += _amount(total, total.new, measure), _signed(total, measure)
        notes.append("  ".join(filter(None, [row.title, _cause(row, total, kinds)])))
    yield from (
        f"{line}  {paint(note)}".rstrip()
        for line, note in zip(_aligned(rows, paint, False), notes, strict=True)
    )
    if quiet:
        yield paint(
            f"  {counted(quiet, 'other pass', 'other passes')} changed no cost that the log shows", dim=True
        )
    yield from _remarks([row.cost for row in passes if row.cost], paint)


def _cause(row: Pass, total: CostChange, kinds: Sequence[CostChange]) -> str:
    words = ["or passes that the log does not show"] * bool(
        row.cost_before and (row.change is None or row.unlogged)
    )
    if total.new.unknown:
        words.append(f"{counted(total.new.unknown, 'op')} not costed")
    elif any((total.number(total.difference(measure)) or 0) > 0 for measure in _UNITS):
        grown = [
            one.name for one in kinds if any((one.number(one.difference(each)) or 0) > 0 for each in _UNITS)
        ]
        words.append(f"more in {', '.join(grown[:_KINDS_NAMED])}")
    return f"({'; '.join(words)})" if words else ""


def _amount(change: CostChange, row: CostRow, measure: str) -> str:
    number = change.number(getattr(row, measure))
    return amount(number or (None if row.unknown else 0), _UNITS[measure])


def _signed(change: CostChange, measure: str) -> str:
    number = change.number(change.difference(measure))
    if not number:
        return "?" if number is None and not change.is_same else ""
    return ("+" if number > 0 else "-") + amount(abs(number), _UNITS[measure])


def _aligned(rows: Sequence[Sequence[str]], paint: Paint, is_stripped: bool = True) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line = ""
        for at, (cell, width) in enumerate(zip(row, widths, strict=True)):
            colour = (
                "red" if cell[:1] == "+" else "green" if cell[:1] == "-" and cell[1:2].isdigit() else None
            )
            is_left = (at == 0 and is_stripped) or cell.startswith("->")
            line += "  " + paint(cell.ljust(width) if is_left else cell.rjust(width), colour if at else None)
        yield line.rstrip() if is_stripped else line


def _remarks(costs: Sequence[Summary], paint: Paint) -> Iterator[str]:
    if assumed := {name: size for cost in costs for name, size in cost.assumed.items()}:
        sizes = ", ".join(f"{name}={size}" for name, size in list(assumed.items())[:4]) + ", ..." * (
            len(assumed) > 4
        )
        yield paint(f"  the numbers assume {sizes}; set sizes with --dim", dim=True)
    if any(cost.total.unknown for cost in costs):
        yield paint(
            "  ?: some ops cannot be costed, so the totals are lower bounds. `cost` lists them.", "yellow"
        )
    if any(cost.loops for cost in costs):
        yield paint("  a loop counts once, as the dump does not say how many trips it makes", "yellow")
