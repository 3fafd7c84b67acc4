"""A program's passes as a table, with the uneventful ones folded."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from logicmatch.comparing.history import Pass

from .terminal import Paint, counted

_WIDTH = 100


class _Row(NamedTuple):
    number: str
    total: str
    text: str


def timeline_lines(
    log: str, passes: Sequence[Pass], patterns: Sequence[str], unfolded: bool, paint: Paint
) -> Iterator[str]:
    if not passes:
        return
    program = f", {passes[0].program}" if passes[0].program else ""
    ran = counted(sum(row.number > 0 for row in passes), "pass", "passes")
    yield f"{paint(log, 'magenta')}{paint(program, bold=True)}: {ran}"
    rows = [_Row("pass", "matches" if patterns else "ops", "")]
    places = {row.number: place for place, row in enumerate(passes)}
    shown = (row for row in passes if unfolded or not row.inside or row.fault or row is passes[0])
    for is_quiet, group in groupby(
        shown, lambda row: not unfolded and _is_quiet(row) and row is not passes[0]
    ):
        run = list(group)
        if is_quiet and len(run) > 1:
            length = places[run[-1].number] - places[run[0].number] + 1
            text = f"no change in {length} passes, {_title(run[0])} to {_title(run[-1])}"
            rows.append(_Row(f"{run[0].number}-{run[-1].number}", _count(run[-1]), paint(text, dim=True)))
        else:
            rows += [line for row in run for line in _rows(log, row, patterns, paint)]
    numbers, counts = (max(len(row[column]) for row in rows) for column in (0, 1))
    for row in rows:
        yield f"  {row.number:>{numbers}}  {row.total:>{counts}}  {row.text}".rstrip()


def count_changes(change: Mapping[str, int], paint: Paint) -> Iterator[str]:
    """Formats changes in op counts, as in `-2 Div  -1 Erf  +1 Gelu`: removals first, and the largest first."""
    names = sorted(change, key=lambda name: (change[name] > 0, -abs(change[name]), name))
    words = [f"{change[name]:+,} {name}" for name in names]
    return packed_lines(words, lambda word: paint(word, "green" if word[0] == "+" else "red"))


def packed_lines(words: Iterable[str], dress: Callable[[str], str] = str) -> Iterator[str]:
    line: list[str] = []
    for word in words:
        if line and sum(map(len, line)) + 2 * len(line) + len(word) > _WIDTH:
            yield "  ".join(map(dress, line))
            line = []
        line.append(word)
    if line:
        yield "  ".join(map(dress, line))


def place_in(log: str, path: str, line: int | None) -> str:
    """Formats the place of a pass's dump in a log or a folder."""
    file = "" if path in (log, "<stdin>") else os.path.relpath(path, log)
    return f"{file}:{line}" if file and line else file or (f"line {line}" if line else "")


def _is_quiet(row: Pass) -> bool:
    is_same = row.change == {} or (row.is_aside and row.change is None)
    return is_same and not (row.destroyed or row.unlogged or row.fault or row.has_failed)


def _rows(log: str, row: Pass, patterns: Sequence[str], paint: Paint) -> Iterator[_Row]:
    may_be_its_own = row.change is None and row.counts is not None
    if not may_be_its_own:
        yield from _unlogged(row, "in passes that the log does not show:", patterns, paint)
    lost = {name: -number for name, number in row.destroyed.items()}
    parts = (lost, row.made) if patterns else (row.change or {},)
    changes = [words for part in parts for words in _changes(part, patterns, paint)]
    words = [paint(_title(row), bold=bool(changes)), *(changes if patterns else ()), _remark(row, paint)]
    if changes or (may_be_its_own and row.unlogged) or row.fault or row.has_failed:
        place = place_in(log, row.file, row.line)
        words.append(paint(f"({place})", dim=True) if place else "")
    yield _Row(str(row.number), _count(row), "  ".join(filter(None, words)))
    yield from (_Row("", "", f"  {line}") for line in changes if not patterns)
    if may_be_its_own:
        yield from _unlogged(
            row, "in this pass, or in earlier ones that the log does not show:", patterns, paint
        )


def _unlogged(row: Pass, words: str, patterns: Sequence[str], paint: Paint) -> Iterator[_Row]:
    if row.unlogged:
        yield _Row("", "", paint(words, dim=True))
        yield from (_Row("", "", f"  {line}") for line in _changes(row.unlogged, patterns, paint))


def _changes(change: Mapping[str, int], patterns: Sequence[str], paint: Paint) -> Iterator[str]:
    if not patterns:
        yield from count_changes(change, paint)
        return
    for name, number in change.items():
        words = f"{'made' if number > 0 else 'destroyed'} {abs(number):,}{f' {name}' if patterns[1:] else ''}"
        yield paint(words, "green" if number > 0 else "red", bold=True)


def _remark(row: Pass, paint: Paint) -> str:
    if row.fault:
        where = f"line {row.fault.line}: " if row.fault.line else ""
        return paint(f"cannot be read: {where}{row.fault.cause}", "red")
    if row.inside:
        return paint(f"inside pass {row.inside}", dim=True)
    if row.is_aside:
        return paint("on a side module", dim=True)
    if row.counts is None:
        return paint("the log does not show its result", dim=True)
    return paint("first shown", dim=True) if row.change is None and row.function and not row.unlogged else ""


def _title(row: Pass) -> str:
    return f"{row.title} @{row.function}" if row.function else row.title


def _count(row: Pass) -> str:
    return "?" if row.count is None else f"{row.count:,}"
