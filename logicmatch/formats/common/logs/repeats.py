"""A cache of parsed functions. Most of each dump in a log repeats the last, and is not parsed again."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

Parsed = TypeVar("Parsed")


class RepeatCache(Generic[Parsed]):
    """The latest text under each key, and what it was parsed to. A text is a string, or a list of lines."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Sequence[str], Parsed]] = {}

    def keep(self, key: Hashable, text: Sequence[str], parsed: Parsed) -> None:
        """Stores what a text was parsed to.

        `key` holds the text's first words, and whatever else its meaning depends on.
        """
        self._kept[key] = text, parsed

    def find(self, key: Hashable, log: Sequence[str], start: int) -> tuple[Sequence[str], Parsed] | None:
        """The text under `key` and what it was parsed to, if `log` repeats it from `start`."""
        kept = self._kept.get(key)
        return kept if kept and log[start : start + len(kept[0])] == kept[0] else None

    def clear(self) -> None:
        self._kept.clear()
