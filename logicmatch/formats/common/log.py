"""The modules of a text dump, as a reader comes to them: their titles, their functions and their faults."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from logicmatch.base.errors import DumpError
from logicmatch.formats.common.source import Source
from logicmatch.ir.dialect import Dialect
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Definition, Function

# What TVM and Paddle print above each dump. It may follow the last words of a dump that was cut.
PASS_HEADING = re.compile(r"(?:Before|After) Running Pass:|IRPrinting on ")
_NO_TITLE = re.compile(
    r"""(?:from [\w.]+ )?import [\w., *]+$|(?:def|class) [@\w.<>]+[(:]|return\b"""
    r"""|[%^(@]|[\w.]+(?:: .*)? = |[\w.]+\(.*\)$"""
    r"""|[})\]]|```|File ".*", line \d|\S+:\d+: \w*Warning: |Graph signature:|Range constraints:"""
)
_FIRST_LINES = 3


def is_title(text: str) -> bool:
    """Whether a line of a log is words, and no rule of dashes or stray line of code."""
    return any(map(str.isalnum, text)) and not _NO_TITLE.match(text)


def lost_head(source: Source, line: int) -> DumpError:
    """The fault of a module whose start is missing, at a line of it."""
    return source.error(
        "the dump starts inside a module: its first lines are missing",
        line,
        advice="Write the whole dump again, or delete what stands above its first whole module.",
    )


def note_missing(graph: Graph, callees: Sequence[str]) -> None:
    """A function may be printed alone. But then its callees' ops are not searched, so no gate may pass on it."""
    more = f" (nor {len(callees) - 1} more)" if callees[1:] else ""
    graph.may_be_cut = (
        f"the dump calls `{callees[0]}` but does not hold it{more}, so the ops in it are not searched. "
        "Print the whole module"
    )
    graph.warnings.append(graph.may_be_cut)


class Log:
    """`decoration` holds the characters that the format's logs put around a title."""

    def __init__(self, source: Source, decoration: str = "") -> None:
        self._source = source
        self._decoration = decoration + " \t"
        self.functions: list[Function] = []
        self.definitions: list[Definition] = []
        self.titles: list[str] = []
        self.warnings: list[str] = []
        self._lines: list[int] = []
        self._faults: dict[int, DumpError] = {}
        self._missing: list[str] = []
        self._first_function = 0
        self.forget_title()

    @property
    def module(self) -> int:
        """The number of the one that was begun last."""
        return len(self.titles) - 1

    def pass_over(self, text: str, line: int) -> None:
        """The next module's title is a pass's own heading, or else the last line above it that is words."""
        text = text.strip(self._decoration)
        if heading := PASS_HEADING.search(text):
            self.title, self._title_line, self._is_heading = text[heading.start() :], line, True
        elif not self._is_heading and is_title(text):
            self.title, self._title_line = text, line

    def forget_title(self) -> None:
        self.title, self._title_line, self._is_heading = "", 0, False
        self._preamble_line = 0

    def announce(self, line: int) -> None:
        """This line belongs to the next module."""
        self._preamble_line = self._preamble_line or line

    def begin(self, line: int) -> None:
        """A module starts at its title or its preamble, if it has them."""
        self.titles.append(self.title)
        self._lines.append(min(filter(None, (self._title_line, self._preamble_line, line))))
        self._first_function = len(self.functions)
        self.forget_title()

    def fail(self, fault: DumpError) -> None:
        """The module that was begun last cannot be read."""
        del self.functions[self._first_function :]
        self._faults.setdefault(self.module, fault)

    def is_at_head(self, line: int) -> bool:
        """Whether so little comes before `line` that it may be where a log was cut, under a title of its own."""
        earlier = filter(None, islice(self._source.lines, line - 1))
        return not self.titles and len(list(islice(earlier, _FIRST_LINES))) < _FIRST_LINES

    def lose_head(self, line: int = 1) -> None:
        """The log starts inside a module, which then counts as one that cannot be read."""
        if not self.titles:
            self.begin(1)
            self.fail(lost_head(self._source, line))

    def miss(self, function: str) -> None:
        """A call names a function that was not printed."""
        self._missing.append(function)

    def graph(self, dialect: Dialect, nothing_here: Callable[[], DumpError], origin: Any = None) -> Graph:
        """With no good module to answer for, the first fault is the dump's."""
        if not self.functions:
            raise next(iter(self._faults.values()), None) or nothing_here()
        definitions = [one for one in self.definitions if one.module not in self._faults]
        graph = Graph(self.functions, self.titles, origin=origin, dialect=dialect, definitions=definitions)
        graph.module_lines, graph.faults = self._lines, self._faults
        graph.warnings += dict.fromkeys(self.warnings)
        if self._missing and len(self.titles) == 1:
            note_missing(graph, list(dict.fromkeys(self._missing)))
        return graph
