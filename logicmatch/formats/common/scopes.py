"""Resolves names in nested regions: inner ones see outer ones, and siblings may reuse a name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from logicmatch.base import limits
from logicmatch.formats.common.source import Source

Meaning = TypeVar("Meaning")


class Scopes(Generic[Meaning]):
    """A symbol table with a scope for each open region."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._outer: list[dict[str, Meaning]] = []
        self.innermost: dict[str, Meaning] = {}

    @contextmanager
    def nested(self, line: int | None = None) -> Iterator[None]:
        if len(self._outer) >= limits.NESTING:
            raise self._source.too_deep(line)
        self._outer.append(self.innermost)
        self.innermost = {}
        try:
            yield
        finally:
            self.innermost = self._outer.pop()

    def find(self, name: str) -> Meaning | None:
        if name in self.innermost:
            return self.innermost[name]
        for names in reversed(self._outer):
            if name in names:
                return names[name]
        return None

    def get(self, name: str, line: int | None) -> Meaning:
        meaning = self.find(name)
        if meaning is None:
            raise self._source.error(f"`{name}` is used but never defined", line)
        return meaning
