"""Pairs dumps by the words "before" and "after" in the titles and file names that users give them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from logicmatch.formats.common.logs.layout import Heading

_WHEN = re.compile(r"(?<![A-Za-z])(?:([Bb]efore|BEFORE)|[Aa]fter|AFTER)(?![a-z])[-_. :]*")
_ALL_PASSES = re.compile(r"^$|\b(?:all|any)\b|passes|optimi[sz]|pipeline|compil|transforms", re.IGNORECASE)


def position(path: Path) -> tuple[list[str | int], bool]:
    """A file's sort key: by name, with 2 before 10, and with `fuse_before` just ahead of `fuse_after`."""
    name, is_before = _without_when(path.stem)
    words = re.split(r"([0-9]{1,30})", str(path.parent / name))
    return [int(word) if index % 2 else word for index, word in enumerate(words)], not is_before


def paired(headings: Sequence[Heading]) -> Sequence[Heading]:
    """The headings, titled by their passes. If none says "before", each dump is a pass under its whole title."""
    parted = [_without_when(heading.title) for heading in headings]
    if not any(is_before for _, is_before in parted):
        return headings
    found = [
        heading._replace(
            title=name or "the pass",
            is_before=is_before,
            other_titles=(name.lower(), *(() if is_before else (heading.title, *heading.other_titles))),
        )
        for heading, (name, is_before) in zip(headings, parted, strict=True)
    ]
    name, is_before = parted[0]
    is_closed = any(other.lower() == name.lower() for other, _ in parted[1:])
    if is_before and not is_closed and _ALL_PASSES.search(name):
        found[0] = headings[0]._replace(is_input=True)
    return found


def _without_when(title: str) -> tuple[str, bool]:
    """A title without its "before" or "after", and whether the word was "before"."""
    when = _WHEN.search(title)
    return _WHEN.sub("", title, count=1).strip("-_. :") if when else title, bool(when and when[1])
