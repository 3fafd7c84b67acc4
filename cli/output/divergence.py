"""The report of `diff --run`."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator

from logicmatch.ir.graph import Graph
from logicmatch.running.divergence import Divergence

from .terminal import Paint

_SHOWN = 3


def divergence_lines(found: Divergence, new: Graph, as_json: bool, paint: Paint) -> Iterator[str]:
    if as_json:
        yield from (json.dumps(parting.record()) for parting in found.partings)
        if found and not found.partings:
            yield json.dumps(
                {"change": "numbers", "old": None, "new": None, "max_error": None, "detail": found.fault}
            )
        return
    yield ""
    if not found:
        yield paint(f"the outputs agree{f': {found.summary}' if found.summary else ''}", "green")
        return
    yield paint(found.fault or "", "red")
    yield paint(f"  on {found.inputs}", dim=True)
    for old, its_new, fault, _, changes in found.partings[:_SHOWN]:
        renamed = f", now `{its_new.name}`" if its_new.name != old.name else ""
        yield f"{paint(f'the numbers part at `{old.name}`{renamed}', bold=True)}: {paint(fault)}"
        for change in changes[:_SHOWN]:
            halves = (f"{sign} {text}" for sign, text in (("-", change.before), ("+", change.after)) if text)
            yield paint(f"  {'  '.join(halves)}")
    if len(found.partings) > _SHOWN:
        yield f"and at {len(found.partings) - _SHOWN:,} more places, which --json lists"
    for first in found.partings[:1]:
        words = shlex.join(["logicmatch", "show", new.file, first.new.name, "-o", "piece.onnx"])
        yield paint(f"To cut that place out: {words}", dim=True)
