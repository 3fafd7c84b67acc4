"""Reads and expands the aliases, `#name = ...` and `!name = ...`, that stand around a module."""

from __future__ import annotations

import re

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax.tokens import STRING, spans

DEFINITION = re.compile(r"([#!][A-Za-z_][\w$-]*+)\s*=(?!=)\s*")
_USE = re.compile(rf"{STRING}|[#!][A-Za-z_][\w$-]*(?<!-)(?![\w$.<])")
_FOLLOWING = re.compile(r"\s*+(?:(:|->)|[(\[<])?")
# Aliases of aliases can double at each step. So the long ones may make a text only so many times as long.
_LONG, _GROWTH = 2_000, 16
_RESOURCE = re.compile(r"dense_resource<[^>]*+>")


def definition_end(text: str, start: int) -> int:
    """The end of the attribute or type that starts here. Any line of a log may follow it."""
    previous, end = ":", start
    while True:
        following = _FOLLOWING.match(text, end)
        assert following
        is_wanted = previous in (":", "->", "type", "loc")
        if not (is_wanted or following[1] or (following[0] and following[0] in "([<")):
            return end
        first, end = next(spans(text, end, len(text)), (0, 0))
        if not end:
            raise ParseError("expected what the alias stands for")
        previous = text[first:end]


def _digest(meaning: str) -> str:
    """A hash that stands for a long alias, whose own name says nothing. It keeps the resources' names."""
    from hashlib import sha256

    resources = ", ".join(dict.fromkeys(_RESOURCE.findall(meaning)))
    return (
        f"{'!' if meaning[0] == '!' else '#'}sha256.{sha256(meaning.encode()).hexdigest()[:16]}<{resources}>"
    )


class Aliases:
    """The aliases defined so far. `generation` rises whenever one takes another meaning."""

    def __init__(self, text_length: int) -> None:
        self.generation = 0
        self._meanings: dict[str, str] = {}
        self._spare = _GROWTH * text_length + 2**18

    def define(self, name: str, text: str) -> None:
        meaning = self.expand(re.sub(r"^type\s+", "", text))
        self.generation += self._meanings.get(name, meaning) != meaning
        self._meanings[name] = meaning

    def expand(self, text: str) -> str:
        if not self._meanings or ("#" not in text and "!" not in text):
            return text
        return _USE.sub(self._meaning, text)

    def _meaning(self, use: re.Match[str]) -> str:
        meaning = self._meanings.get(use[0], use[0])
        if len(meaning) > _LONG and use[0] in self._meanings:
            self._spare -= len(meaning)
            if self._spare < 0:
                meaning = self._meanings[use[0]] = _digest(meaning)
        return meaning
