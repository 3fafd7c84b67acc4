"""Errors that say where the fault is, what it is, and what to do next."""

from __future__ import annotations

_EXCERPT_WIDTH = 100


class LogicmatchError(Exception):
    """An error that bad input causes. `line` and `column` count from 1; `excerpt` is the text of that line."""

    def __init__(
        self,
        cause: str,
        *,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        excerpt: str | None = None,
        advice: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line
        self.column = column
        self.excerpt = excerpt
        self.advice = advice

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        lines = [f"{place}: {self.cause}" if place else self.cause]
        if self.excerpt and not self.excerpt.isspace():
            lines += _point_at(self.excerpt, self.column)
        if self.advice:
            lines.append(self.advice)
        return "\n".join(lines)


class DumpError(LogicmatchError):
    """A dump that cannot be read whole."""


class NotADumpError(DumpError):
    """A file in no known format. A search through a folder passes over these."""


class PatternError(LogicmatchError):
    """A pattern that is malformed or cannot mean anything."""


class TooManyMatchesError(LogicmatchError):
    """A search found more matches than memory should hold. `limit` and `disjoint` still work."""


class ParseError(ValueError):
    """Bad text, found by code that does not know the file or line. The reader turns it into a `DumpError`."""

    def __init__(self, cause: str, offset: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.offset = offset


class LogicmatchWarning(UserWarning):
    """A warning that a command would print."""


def _point_at(text: str, column: int | None) -> list[str]:
    """The part of a line around `column`, and a caret under it."""
    text = text.replace("\t", " ")
    indent = len(text) - len(text.lstrip())
    start = indent if column is None else max(min(indent, column - 1), column - _EXCERPT_WIDTH // 2 - 20)
    shown = "    " + text[start : start + _EXCERPT_WIDTH].rstrip()
    return [shown] if column is None else [shown, " " * (3 + column - start) + "^"]
