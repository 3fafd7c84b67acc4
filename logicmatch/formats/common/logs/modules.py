"""Collects the modules of a text dump as it is read, with their titles, functions and faults."""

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

_NO_TITLE = re.compile(
    r"""(?:from [\w.]+ )?import [\w., *]+$|(?:def|class) [@\w.<>]+[(:]|return\b"""
    r"""|[%^(@]|[\w.]+(?:: .*)? = |[\w.]+\(.*\)$"""
    r"""|[})\]]|```|File ".*", line \d|\S+:\d+: \w*Warning: |Graph signature:|Range constraints:"""
)
_FIRST_LINES = 3


def is_title(text: str) -> bool:
    """Whether a line of a log is words, and no rule of dashes or stray line of code."""
    return any(map(str.isalnum, text)) and not _NO_TITLE.match(text)


def warn_of_missing_callees(graph: Graph, callees: Sequence[str]) -> None:
    """Marks a graph as incomplete. Its callees' ops cannot be searched, so no gate may pass on it."""
    more = f" (nor {len(callees) - 1} more)" if callees[1:] else ""
    graph.may_be_cut = (
        f"the dump calls `{callees[0]}` but does not hold it{more}, so the ops in it are not searched. "
        "Print the whole module"
    )
    graph.warnings.append(graph.may_be_cut)


class ModuleList:
    """The modules read so far, and the title and first line that the next one will have."""

    def __init__(self, source: Source, decoration: str = "") -> None:
        self._source = source
        self._decoration = decoration + " \t"
        self.functions: list[Function] = []
        self.definitions: list[Definition] = []
        self.warnings: list[str] = []
        self.titles: list[str] = []
        self.first_lines: list[int] = []
        self.faults: dict[int, DumpError] = {}
        self._missing_callees: list[str] = []
        self._first_function = 0
        self.next_title, self.has_banner = "", False
        self._title_line = self._preamble_line = 0

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def current(self) -> int:
        """The number of the module that was begun last."""
        return len(self.titles) - 1

    def note_banner(self, title: str, line: int) -> None:
        """Gives the next module a compiler's own title, which no later line replaces."""
        self.forget_title()
        self.note_title(title, line)
        self.has_banner = True

    def note_title(self, title: str, line: int) -> None:
        if not self.has_banner:
            self.next_title, self._title_line = title, line

    def note_other_line(self, text: str, line: int) -> None:
        """Takes a line that belongs to no module. The last such line of words is the next module's title."""
        if is_title(text := text.strip(self._decoration)):
            self.note_title(text, line)

    def note_preamble(self, line: int) -> None:
        """Takes a line, such as an import, that belongs to the next module."""
        self._preamble_line = self._preamble_line or line

    def note_missing_callee(self, function: str) -> None:
        self._missing_callees.append(function)

    def forget_title(self) -> None:
        self.next_title, self._title_line, self.has_banner = "", 0, False
        self._preamble_line = 0

    def begin(self, line: int) -> None:
        """Adds a module. It starts at its title or its preamble, if it has them, and else on `line`."""
        self.titles.append(self.next_title)
        self.first_lines.append(min(filter(None, (self._title_line, self._preamble_line, line))))
        self._first_function = len(self.functions)
        self.forget_title()

    def fail(self, fault: DumpError) -> None:
        """Marks the current module as unreadable, and drops its functions."""
        del self.functions[self._first_function :]
        self.faults.setdefault(self.current, fault)

    def add_unreadable(self, fault: DumpError) -> None:
        """Adds a module that the log announces, but breaks off before."""
        self.begin(fault.line or 1)
        self.fail(fault)

    def is_at_head(self, line: int) -> bool:
        """Whether so little comes before `line` that it may be where a log was cut, under a title of its own."""
        if self.titles:
            return False
        earlier = filter(None, islice(self._source.lines, line - 1))
        return len(list(islice(earlier, _FIRST_LINES))) < _FIRST_LINES

    def add_headless(self, line: int) -> None:
        """Adds the unreadable module that the log starts inside of, as `line` shows."""
        self.begin(1)
        self.fail(
            self._source.error(
                "the dump starts inside a module: its first lines are missing",
                line,
                advice="Write the whole dump again, or delete what stands above its first whole module.",
            )
        )

    def graph(self, dialect: Dialect, nothing_here: Callable[[], DumpError], origin: Any = None) -> Graph:
        """The graph of all the modules. If none has a function, raises the first fault, or `nothing_here`."""
        if not self.functions:
            raise self.faults[min(self.faults)] if self.faults else nothing_here()
        definitions = [one for one in self.definitions if one.module not in self.faults]
        graph = Graph(self.functions, self.titles, origin=origin, dialect=dialect, definitions=definitions)
        graph.module_lines, graph.faults = self.first_lines, dict(sorted(self.faults.items()))
        graph.warnings += dict.fromkeys(self.warnings)
        if self._missing_callees and len(self.titles) == 1:
            warn_of_missing_callees(graph, list(dict.fromkeys(self._missing_callees)))
        return graph
