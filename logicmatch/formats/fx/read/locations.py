"""Finds the source line and module that torch records for each node."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property

from logicmatch.formats.common.source import Source
from logicmatch.ir.dialect import Location
from logicmatch.ir.parts import Op

# A comment holds for the nodes below it, up to the next comment or graph.
_HEADING = re.compile(
    r"\n *+(?:#.*?File: (.+?:\d+) in |# No stacktrace found|def forward\(|(?:\w.*: )?graph\(.*\):$)",
    re.MULTILINE,
)
_FRAME = re.compile(r'File "(.*)", line (\d+)')


class PrintedLocations:
    """The locations of printed nodes, from the `# File:` comments above them."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __call__(self, op: Op) -> Location | None:
        lines, places = self._headings
        place = places[bisect_left(lines, op.line or 0) - 1] if op.line else None
        return Location(place) if place else None

    @cached_property
    def _headings(self) -> tuple[list[int], list[str | None]]:
        counter = self._source.line_counter()
        found = list(_HEADING.finditer(self._source.text)) if "File: " in self._source.text else []
        return [0, *(counter.at(heading.end()) for heading in found)], [
            None,
            *(heading[1] for heading in found),
        ]


def saved_location(op: Op) -> Location | None:
    """The innermost frame and module in the node's metadata, which is its `origin`."""
    metadata = op.origin if isinstance(op.origin, dict) else {}
    frames = _FRAME.findall(str(metadata.get("stack_trace", "")))
    source = ":".join(frames[-1]) if frames else ""
    # Each module is `key,path,class`.
    scope = "".join(str(metadata.get("nn_module_stack", "")).rpartition(";")[2].split(",")[1:2])
    return Location(source, scope) if source or scope else None
