"""Reads the `{-# ... #-}` after a module, which holds the bytes of its `dense_resource` constants."""

from __future__ import annotations

import re
from functools import cached_property

from logicmatch.formats.mlir.read.syntax.attributes import unquote
from logicmatch.formats.mlir.read.syntax.tokens import STRING

_ENTRY = rf'({STRING}|[\w$.-]++)\s*:\s*"0x([^"]*+)"'


class Resources:
    """The resources of one module, which are indexed when one is first asked for."""

    def __init__(self) -> None:
        self._places: list[tuple[str, int, int]] = []

    def add(self, text: str, start: int, end: int) -> None:
        self._places.append((text, start, end))

    def digits(self, name: str) -> str | None:
        return self._entries[name][2] if name in self._entries else None

    @cached_property
    def _entries(self) -> dict[str, re.Match[str]]:
        entry = re.compile(_ENTRY)
        return {unquote(found[1]): found for place in self._places for found in entry.finditer(*place)}
