"""The `#name = ...` and `!name = ...` definitions around a module."""

from __future__ import annotations

import re

from logicmatch.formats.mlir.read.syntax.tokens import STRING, Malformed, spans, tidy

DEFINITION = re.compile(r"([#!][A-Za-z_][\w$-]*+)\s*=(?!=)\s*")
_USE = re.compile(rf"{STRING}|[#!][A-Za-z_][\w$-]*(?<!-)(?![\w$.<])")
_FOLLOWING = re.compile(r"\s*+(?:(:|->)|[(\[<])?")
# Aliases of aliases can double at each step. A longer one goes by a digest, as its name says nothing.
_EXPANDED_LENGTH = 2_000


def definition_end(text: str, start: int) -> int:
    """Where the attribute or type that starts here ends. What follows it may be any line of a log."""
    previous, end = ":", start
    while True:
        following = _FOLLOWING.match(text, end)
        assert following
        is_wanted = previous in (":", "->", "type", "loc")
        if not (is_wanted or following[1] or (following[0] and following[0] in "([<")):
            return end
        first, end = next(spans(text, end, len(text)), (0, 0))
        if not end:
            raise Malformed("expected what the alias stands for")
        previous = text[first:end]


def _digest(text: str) -> str:
    from hashlib import sha256

    return sha256(tidy(text).encode()).hexdigest()[:16]


class Aliases:
    """`generation` rises whenever one takes another meaning."""

    def __init__(self) -> None:
        self.generation = 0
        self._meanings: dict[str, str] = {}

    def define(self, name: str, text: str) -> None:
        expanded = self.expand(re.sub(r"^type\s+", "", text))
        meaning = expanded if len(expanded) <= _EXPANDED_LENGTH else f"{name[0]}sha256_{_digest(expanded)}"
        self.generation += self._meanings.get(name, meaning) != meaning
        self._meanings[name] = meaning

    def expand(self, text: str) -> str:
        if not self._meanings or ("#" not in text and "!" not in text):
            return text
        return _USE.sub(lambda use: self._meanings.get(use[0], use[0]), text)
