"""Patches a dump's text: what an edit changes is spelled anew, and everything else is copied.

A reader records where each op stands. A writer supplies those spans, and the spelling of what it puts there.
"""

from __future__ import annotations

import codecs
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from logicmatch.formats.common.source import Source

_LINE = re.compile(rb"[^\r\n]*+(?:\r+\n?|\n|\Z)")

TextSpan = tuple[int, int]
"""The offsets at which a piece of text starts and ends."""


class Patch(NamedTuple):
    """New text for the span from `start` to `end`. An empty span inserts, and empty text deletes."""

    start: int
    end: int
    text: str


def patched(text: str, patches: Iterable[Patch], within: TextSpan | None = None) -> str:
    """Applies patches to a text, or to the span `within` of it. They come in order and do not overlap."""
    copied, stop = within or (0, len(text))
    pieces: list[str] = []
    for start, end, new in patches:
        assert copied <= start <= end <= stop
        pieces += text[copied:start], new
        copied = end
    pieces.append(text[copied:stop])
    return "".join(pieces)


def patched_file(source: Source, patches: Sequence[Patch]) -> bytes:
    """A dump's bytes with `patches` of its cleaned text applied.

    Each line that stays the same keeps what cleaning took off it, such as a CRLF or a log's prefix.
    """
    data, text = bytes(source.data), source.text
    if data == text.encode():
        return patched(text, patches).encode()
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw, starts = _LINE.findall(data, len(mark))[: len(source.lines)], source.line_starts
    if sum(map(len, raw)) != len(data) - len(mark):  # a colour code stood inside a line ending
        return patched(text, patches).encode()
    newline = "\r\n" if raw[0].endswith(b"\r\n") else "\n"
    hunks: list[tuple[int, int, list[Patch]]] = []
    for patch in patches:
        first, last = (bisect_right(starts, offset) - 1 for offset in patch[:2])
        first, _, own = hunks.pop() if hunks and hunks[-1][1] >= first else (first, last, [])
        own.append(patch)
        hunks.append((first, last, own))
    pieces, copied = [mark], 0
    for first, last, own in hunks:
        stop = min(starts[last + 1], len(text))
        # A line that is left as it was has its old bytes.
        kept = {text[starts[at] : starts[at + 1]]: raw[at] for at in range(first, last + 1)}
        lines = re.findall(r".*\n|.+", patched(text, own, (starts[first], stop)))
        pieces += raw[copied:first]
        pieces += (kept.get(line) or line.replace("\n", newline).encode() for line in lines)
        copied = last + 1
    return b"".join([*pieces, *raw[copied:]])


def body_patches(
    spans: Sequence[TextSpan],
    spelled: Iterable[tuple[int | None, str]],
    separator: str = "",
    past_separator: Callable[[int], int] = lambda end: end,
) -> list[Patch]:
    """The patches that turn a body's old ops, which stand at `spans`, into the edited body.

    `spelled` gives the text of each op of the edited body, with its index in `spans`, or None if it is new.
    An op that is still in order keeps its place. Any other follows the op before it, after a `separator`.
    A place that is left empty is deleted up to `past_separator(end)`.
    """
    places: list[list[str]] = [[] for _ in spans]
    place = 0
    for index, text in spelled:
        if index is not None and index > place:
            place = index
        places[place].append(text)
    return [
        Patch(start, end if texts else past_separator(end), separator.join(texts))
        for (start, end), texts in zip(spans, places, strict=True)
    ]
