"""Steps through a dump's lines, and places a parse error on the line being read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from logicmatch.base import limits
from logicmatch.base.errors import DumpError, ParseError
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source


def check_depth(depth: int) -> None:
    if depth > limits.NESTING:
        raise ParseError(f"regions or brackets nest more than {limits.NESTING} deep")


class Lines:
    """A cursor over the lines of one span. `number` is that of the last line taken, and so the index of the next."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.all = source.lines
        self.number = self.last = 0

    def enter_span(self, span: Span) -> None:
        self.number, self.last = span.first_line - 1, span.last_line
        while self.last > self.number and not self.all[self.last - 1]:
            self.last -= 1

    def next_number(self) -> int | None:
        """The number of the next line that is not blank."""
        while self.number < self.last and not self.all[self.number]:
            self.number += 1
        return self.number + 1 if self.number < self.last else None

    def take(self) -> str | None:
        """Takes the next line that is not blank."""
        while self.number < self.last:
            self.number += 1
            if line := self.all[self.number - 1]:
                return line
        return None

    def release(self) -> None:
        """Frees the lines. They take more memory than the text, which the source can split again."""
        self.all = []
        del self.source.lines

    def put_back(self) -> None:
        self.number -= 1

    def take_inside(self, unfinished: str) -> str:
        line = self.take()
        if line is None:
            raise self.cut_short(unfinished)
        return line

    def cut_short(self, unfinished: str) -> DumpError:
        return self.source.cut_short(unfinished, self.last)

    @contextmanager
    def locating_faults(self) -> Iterator[None]:
        try:
            yield
        except ParseError as fault:
            hint = "; the dump may be cut short" if self.number >= self.last else ""
            raise self.source.error(f"{fault}{hint}", max(self.number, 1)) from None
        except RecursionError:
            # Regions and brackets are each within the limit, but together they need not be.
            raise self.source.too_deep(self.number) from None
