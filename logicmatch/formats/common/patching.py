"""Patches a dump's text: what an edit changes is spelled anew, and everything else is copied.

A reader records where each op stands. A writer supplies those spans, and the spelling of what it puts there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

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
