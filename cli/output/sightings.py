"""The passes in which a value exists, as a table with the uneventful ones folded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from logicmatch.comparing.following import FIRST_SHOWN, MADE, MOVED, Sighting

from .terminal import Paint
from .timeline import place_in


def sighting_lines(log: str, sightings: Sequence[Sighting], unfolded: bool, paint: Paint) -> Iterator[str]:
    first, last = sightings[0], sightings[-1].name
    program = f", {first.program}" if first.program else ""
    yield f"{paint(log, 'magenta')}{paint(program, bold=True)}: {paint(last.name)} {_origin(first, paint)}"
    rows = [("pass", "name", "")]
    places = {one.run.number: place for place, one in enumerate(sightings)}
    shown = (one for one in sightings if unfolded or not one.run.inside or one is first)
    for is_quiet, group in groupby(shown, lambda one: not (unfolded or one.change)):
        run = list(group)
        if is_quiet and len(run) > 1:
            length = places[run[-1].run.number] - places[run[0].run.number] + 1
            text = paint(f"no change in {length} passes", dim=True)
            rows.append((f"{run[0].run.number}-{run[-1].run.number}", run[-1].name.name, text))
        else:
            rows += [(str(one.run.number), one.name.name, _text(log, one, paint)) for one in run]
    plain = paint._replace(enabled=False)
    numbers, names = (max(len(plain(row[column])) for row in rows) for column in (0, 1))
    for number, name, text in rows:
        yield f"  {number:>{numbers}}  {plain(name):<{names}}  {text}".rstrip()


def _origin(first: Sighting, paint: Paint) -> str:
    where = f"pass {first.run.number}, {paint(first.run.title, bold=True)}"
    if first.change == MADE:
        return f"was made by {where}"
    if not first.run.number:
        return "is in the input"
    return f"is first shown after {where}, which may not have made it"


def _text(log: str, one: Sighting, paint: Paint) -> str:
    if not one.change:
        return paint(one.run.title)
    name, words = one.name, one.change
    if one.change in (MADE, FIRST_SHOWN, MOVED):
        inside = f" in {name.within[-1]}" if name.within else ""
        words = f"{'now' if one.change == MOVED else one.change} as {name.kind or 'an input'}{inside}"
        words = words.replace("now as", "now", 1)
    place = place_in(log, one.run.pass_dump.file, one.run.pass_dump.line)
    parts = (paint(one.run.title, bold=True), paint(words, "green" if one.change == MADE else None))
    return "  ".join((*parts, *([paint(f"({place})", dim=True)] if place else [])))
