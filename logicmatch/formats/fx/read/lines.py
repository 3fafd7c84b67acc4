"""Steps through the lines of code in a printout, without blank lines, comments or indentation."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from logicmatch.base.errors import DumpError
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source


class CodeLines:
    """A cursor over lines of code. `line` is the number of the last one taken, and `next_line` of the next."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._texts = source.lines
        self.line = self.next_line = 1
        self._next = ""
        self._span = Span(0, 0, 1, 0)

    def enter_span(self, span: Span) -> None:
        self._span = span
        self.go_to(span.first_line - 1)

    def go_to(self, passed: int) -> None:
        """Moves to the first line of code after `passed` lines of the file."""
        texts, last, self._next = self._texts, self._span.last_line, ""
        while passed < last:
            if (code := texts[passed].lstrip()) and code[0] != "#":
                self._next = code
                break
            passed += 1
        self.next_line = passed + 1

    def upcoming(self, skipped: int) -> Iterator[str]:
        texts = (self._texts[index].lstrip() for index in range(self.next_line - 1, self._span.last_line))
        return islice((code for code in texts if code and code[0] != "#"), skipped, None)

    def peek(self, skipped: int = 0) -> str:
        return next(self.upcoming(skipped), "") if skipped else self._next

    def indent(self) -> int:
        """The indentation of the next line."""
        return len(self._texts[self.next_line - 1]) - len(self._next) if self._next else 0

    def take(self, within: str) -> str:
        if not (code := self._next):
            raise self.cut_short(within)
        self.line = self.next_line
        self.go_to(self.line)
        return code

    def may_be_cut(self) -> bool:
        """Whether the last line taken ends the span, with no newline after it."""
        return not self._next and not self._source.text.endswith("\n", 0, self._span.end)

    def cut_short(self, unfinished: str) -> DumpError:
        last = next((number for number in range(self._span.last_line, 0, -1) if self._texts[number - 1]), 1)
        return self._source.cut_short(unfinished, last)
