"""Scans the tokens of HLO text."""

from __future__ import annotations

import re

from logicmatch.base import limits
from logicmatch.base.errors import ParseError

NAME = r"%?[A-Za-z_][\w.-]*+"
OPERAND = rf"{NAME}(?:#\d{{1,9}})*+"
STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
ONE_LINE_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
GAP = r"(?:\s++|//.*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"

_GAP = re.compile(GAP)
_NAME = re.compile(NAME)
_MARK = re.compile(rf'{STRING}|[(\[{{}}\])"]')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
# XLA's own comments only number the items of a list.
_OTHER_COMMENT = re.compile(r"/(?:\*(?!i(?:ndex|\d++)=\d++\*/)|/(?<!\S//))")
# In a log's prose, a quote may stay open and a path may end in `/*`.
_STRING_OR_COMMENT = re.compile(
    rf"={STRING}|{ONE_LINE_STRING}|((?<!\S)//.*+|(?<![\w./*])/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/)"
)


def without_comments(text: str) -> str:
    """The text with spaces in the place of its comments, so that offsets and lines stay as they were."""
    if not _OTHER_COMMENT.search(text):
        return text
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(".", " ", found[1]) if found[1] else found[0], text)


class Cursor:
    """A position in HLO text. Each method first passes over spaces and comments."""

    def __init__(self, text: str, start: int = 0, end: int | None = None) -> None:
        self.text = text
        self.at = start
        self.end = len(text) if end is None else end

    def skip(self) -> int:
        gap = _GAP.match(self.text, self.at, self.end)
        self.at = gap.end() if gap else self.at
        return self.at

    def sees(self, token: re.Pattern[str]) -> re.Match[str] | None:
        return token.match(self.text, self.skip(), self.end)

    def take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := self.sees(token):
            self.at = found.end()
        return found

    def sees_mark(self, mark: str) -> bool:
        return self.text.startswith(mark, self.skip(), self.end)

    def take_mark(self, mark: str) -> bool:
        found = self.sees_mark(mark)
        self.at += len(mark) * found
        return found

    def expect_mark(self, mark: str) -> None:
        if not self.take_mark(mark):
            raise self.expected(f"`{mark}`")

    def expect_name(self, meaning: str, token: re.Pattern[str] = _NAME) -> str:
        if found := self.take(token):
            return found[0]
        raise self.expected(meaning)

    def bracketed(self) -> str:
        """Takes the text from the bracket that opens here to the one that closes it."""
        start, pending = self.skip(), []
        for mark in _MARK.finditer(self.text, start, self.end):
            if mark[0] in _CLOSERS:
                pending.append(_CLOSERS[mark[0]])
                self.check_depth(len(pending))
            elif mark[0] == '"':
                raise ParseError("this string is not closed", mark.start())
            elif len(mark[0]) == 1 and (not pending or mark[0] != pending.pop()):
                raise ParseError(f"this `{mark[0]}` closes nothing", mark.start())
            if not pending:
                self.at = mark.end()
                return self.text[start : self.at]
        raise ParseError("a bracket is not closed", self.end)

    def check_depth(self, depth: int) -> None:
        if depth > limits.NESTING:
            raise ParseError(f"tuples or brackets nest more than {limits.NESTING} deep", self.at)

    def expected(self, what: str) -> ParseError:
        return ParseError(f"expected {what}", self.skip())
