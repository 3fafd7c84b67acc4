"""Reads a GraphDef or a SavedModel as pbtxt, or a log of several."""

from __future__ import annotations

import re

from logicmatch.base.errors import DumpError
from logicmatch.formats.common.logs.modules import is_title
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.graphdef.pbtxt import Scanner
from logicmatch.formats.graphdef.read.fields import GRAPH_FIELDS, FieldReader
from logicmatch.formats.graphdef.read.modules import link
from logicmatch.formats.graphdef.records import Module
from logicmatch.ir.graph import Graph

_OUTER_FIELDS = (*GRAPH_FIELDS, "meta_graphs", "saved_model_schema_version")

# A logger may put its message before the first node, on the same line.
_OUTER_FIELD = re.compile(
    r"^[ \t]*+(?:(?:node|library|versions|debug_info|meta_graphs) *:? *[{<[]|saved_model_schema_version *:)"
    r"|(?<= )node \{$",
    re.MULTILINE,
)
# A graph's first node comes after the `versions` of the last, or after a line of the log.
_NEXT_GRAPH = re.compile(r"\n(?:versions \{[^}]*+\}\s*+(?=node \{)|(?=(?!node\b)[^\s}#].*+\s*+node \{))")
_PART_OF_A_NODE = re.compile(
    r'\A(?:.*+\n)?\}|^[ \t]*+(?:(?:op|input): "|(?:attr|node_def) \{)|^  \}\n\}\n(?=\Z|versions \{)',
    re.MULTILINE,
)


def read(source: Source) -> Graph:
    reader = _Reader(source)
    listed = reader.read()
    return link(source, reader.records, listed)


class _Reader(LogReader):
    """Scans each module into `records`. TensorFlow prints no banners, so the one span is the whole text."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.records: list[Module] = []
        self._scanner = Scanner(source)
        self._lines = source.line_counter()
        self._fields = FieldReader(source, self._scanner, self._lines)
        self._title_start = 0
        self._resumed = 0  # where the reading last went on after a fault
        self._is_finished = False  # whether a further node starts a new graph
        self._is_at_end = False

    def enter_span(self, span: Span) -> None:
        self._scanner.restart(span.start)

    def next_line(self) -> int | None:
        return None if self._is_at_end else self._lines.at(self._scanner.blank_end())

    def read_next(self) -> None:
        try:
            self._read_graphs()
            self._is_at_end = True
        except DumpError as fault:
            following = None if self.records else self._next_graph()
            if following and _PART_OF_A_NODE.search(self._scanner.text, 0, following.start() + 1):
                self.modules.add_headless(fault.line or 1)
            elif self._is_finished or not self.records:
                self.modules.begin(fault.line or 1)
            raise

    def skip_module(self, line: int) -> None:
        if len(self.records) < len(self.modules):
            self.records.append(Module())
        if following := self._next_graph():
            self._scanner.restart(following.end())
            self._resumed, self._is_finished = following.end(), True
        else:
            self._is_at_end = True

    def _next_graph(self) -> re.Match[str] | None:
        text = self._scanner.text
        return _NEXT_GRAPH.search(text, max(text.rfind("\n", 0, self._scanner.position), self._resumed))

    def _begin(self, title: str, offset: int) -> Module:
        self.modules.note_title(title, 0)
        self.modules.begin(self._lines.at(offset))
        self.records.append(Module())
        self._is_finished = False
        return self.records[-1]

    def _read_graphs(self) -> None:
        scanner = self._scanner
        module = None  # the bare GraphDef being read
        awaits_meta_graph = False
        while (title := self._pass_log_lines(module)) is not None:
            field = scanner.parse_optional_field()
            if field is None:
                raise self.source.error_at(scanner.position, "this field is cut short or malformed")
            name, opener = field
            awaits_meta_graph = name == "saved_model_schema_version"
            for token in scanner.items() if opener == "[" else (opener,):
                if name == "meta_graphs":
                    meta_graph = self._begin("", scanner.field_start)
                    self._fields.meta_graph(meta_graph, token)
                    self.modules.titles[-1], self._is_finished = meta_graph.title, True
                elif name in GRAPH_FIELDS:
                    if module is None or (name == "node" and self._is_finished):
                        module = self._begin(title, self._title_start if title else scanner.field_start)
                    self._fields.graph_field(module, name, token)
                    # The printer puts `versions` after the nodes and the library; people may put it first.
                    self._is_finished |= name == "versions" and bool(module.top.nodes or module.library)
            # Most of a dump is node after node, with no line of a log to look for between them.
            while module and name == "node" and not self._is_finished and scanner.opens_next(name):
                self._fields.graph_field(module, name, "{")
        if awaits_meta_graph:
            raise self.source.cut_short("a SavedModel")

    def _pass_log_lines(self, module: Module | None) -> str | None:
        """Moves to the next outermost field, and gives the last line passed; None at the end."""
        scanner, text = self._scanner, self._scanner.text
        start = scanner.blank_end()
        if text.startswith(("node {", "node{", "versions {", "library {"), start):
            scanner.position = start
            return ""
        if module and text.startswith("version:", start) and module.producer is None:
            return ""
        found = _OUTER_FIELD.search(text, scanner.position)
        end = found.start() if found else len(text)
        if stray := _PART_OF_A_NODE.search(text, start if scanner.position else 0, end):
            raise self.source.error_at(stray.start(), "this belongs to a node whose start is missing")
        passed = text[start:end].strip()
        if found is None:
            word = passed.rpartition("\n")[2].rstrip(": ")
            if word and any(name.startswith(word) for name in _OUTER_FIELDS):
                raise self.source.cut_short("a field's name")
            return None
        if passed and module and not self._is_finished:
            raise self.source.error_at(start, "expected `node {`, `library {` or `versions {`")
        scanner.position = end
        title = next(filter(is_title, (line.strip("=-: ") for line in reversed(passed.split("\n")))), "")
        self._title_start = text.rfind(title, start, end)
        return title
