"""Splits a log into spans at the banners that a compiler prints above its dumps.

A format only says where its banners are. Its reader and `passes` then share the spans.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeVar

from logicmatch.formats.common.source import LineCounter, Source

_LETTER = re.compile(r"[A-Za-z]|\Z")
_Entry = TypeVar("_Entry")


class Banner(NamedTuple):
    """The lines that announce a dump, as offsets into the log's text. `end` is past their last newline."""

    start: int
    end: int
    title: str


FindBanners = Callable[[Source], Iterable[Banner]]


class Span(NamedTuple):
    """The text from below one banner up to the next, by its offsets and by its first and last line."""

    start: int
    end: int
    first_line: int
    last_line: int
    banner: str = ""  # the text of the banner above it, if it has one
    title: str = ""

    @property
    def title_line(self) -> int:
        """The line of the banner's first word."""
        letter = _LETTER.search(self.banner)
        assert letter
        return self.first_line - self.banner.count("\n", letter.start())


def no_banners(source: Source) -> Iterable[Banner]:
    return ()


def split(source: Source, find_banners: FindBanners) -> Sequence[Span]:
    """The spans of a source, which are found once. The first of a whole log is the text above any banner."""
    if isinstance(source, Excerpt):
        return source.spans
    if find_banners not in source.known_spans:
        source.known_spans[find_banners] = list(_spans(source.text, find_banners(source)))
    spans: Sequence[Span] = source.known_spans[find_banners]
    return spans


def _spans(text: str, banners: Iterable[Banner]) -> Iterator[Span]:
    lines, above = LineCounter(text), Banner(0, 0, "")
    for below in (*banners, Banner(len(text), len(text), "")):
        start, end = above.end, max(above.end, below.start)
        first_line = lines.at(start)
        last_line = lines.at(end - 1) if start < end else first_line - 1
        yield Span(start, end, first_line, last_line, text[above.start : above.end], above.title)
        above = below


def at_cut_banner(source: Source, spans: Sequence[Span]) -> tuple[Span, Span] | None:
    """The last span divided in two, if its last line is what a crash left of one more banner."""
    last, start = spans[-1], source.text.rfind("\n") + 1
    line = source.text[start:]
    if not line or start < last.start or not any(span.banner.startswith(line) for span in spans):
        return None
    whole = last._replace(end=start, last_line=last.last_line - 1)
    return whole, Span(last.end, last.end, last.last_line, whole.last_line, line)


def span_of_lines(source: Source, first_line: int, last_line: int) -> Span:
    start, end = source.line_starts[first_line - 1], source.line_starts[last_line]
    return Span(start, min(end, len(source.text)), first_line, last_line)


class Excerpt(Source):
    """A source made of some spans of a log, in their order, which keeps the log's line numbers."""

    def __init__(self, log: Source, spans: Iterable[Span]) -> None:
        self.spans: list[Span] = []
        # For each run of adjacent spans: its offset, and how many of the log's lines above it are left out.
        self._run_starts: list[int] = []
        self._lines_left_out: list[int] = []
        texts: list[str] = []
        length, line, log_offset = 0, 1, None
        for span in spans:
            if span.start - len(span.banner) != log_offset:
                if texts and not texts[-1].endswith("\n"):
                    texts.append("\n")
                    length, line = length + 1, line + 1
                self._run_starts.append(length)
                self._lines_left_out.append(span.first_line - span.banner.count("\n") - line)
            texts.append(span.banner + log.text[span.start : span.end])
            length, line, log_offset = length + len(texts[-1]), line + texts[-1].count("\n"), span.end
            self.spans.append(span._replace(start=length - (span.end - span.start), end=length))
        self.text = "".join(texts)
        super().__init__(log.name, self.text.encode())

    def line_counter(self) -> LineCounter:
        return _ExcerptLineCounter(self.text, self._run_starts, self._lines_left_out)

    @cached_property
    def lines(self) -> list[str]:
        """The lines at their indices in the log. One that is left out is empty."""
        return self._at_log_indices(self.text.split("\n"), "")

    @cached_property
    def line_starts(self) -> list[int]:
        return self._at_log_indices([0, *accumulate(len(line) + 1 for line in self.text.split("\n"))], 0)

    def _at_log_indices(self, entries: list[_Entry], filler: _Entry) -> list[_Entry]:
        counter = LineCounter(self.text)
        firsts = [counter.at(start) - 1 for start in self._run_starts]
        placed: list[_Entry] = []
        for first, end, left_out in zip(firsts, [*firsts[1:], None], self._lines_left_out, strict=True):
            placed += [filler] * (first + left_out - len(placed))
            placed += entries[first:end]
        return placed


class _ExcerptLineCounter(LineCounter):
    def __init__(self, text: str, run_starts: Sequence[int], lines_left_out: Sequence[int]) -> None:
        super().__init__(text)
        self._run_starts, self._lines_left_out = run_starts, lines_left_out

    def at(self, offset: int) -> int:
        return super().at(offset) + self._lines_left_out[bisect_right(self._run_starts, offset) - 1]
