"""Reads a GraphDef or a SavedModel as pbtxt, or a log of several."""

from __future__ import annotations

import re

from logicmatch.base.errors import DumpError
from logicmatch.formats.common.log import is_title, lost_head
from logicmatch.formats.common.source import LineCounter, Source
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
    return link(source, _Reader(source).log())


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._scanner = Scanner(source)
        self._lines = LineCounter(source.text)
        self._fields = FieldReader(source, self._scanner, self._lines)
        self._modules: list[Module] = []
        self._title_start = 0
        self._resumed = 0  # where the reading last went on after a fault
        self._is_finished = False  # whether a further node starts a new graph

    def log(self) -> list[Module]:
        scanner, modules = self._scanner, self._modules
        while True:
            try:
                self._read_graphs()
                return modules
            except DumpError as fault:
                text = scanner.text
                following = _NEXT_GRAPH.search(
                    text, max(text.rfind("\n", 0, scanner.position), self._resumed)
                )
                if following and not modules and _PART_OF_A_NODE.search(text, 0, following.start() + 1):
                    modules.append(Module(fault=lost_head(self._source, fault.line or 1)))
                else:
                    if self._is_finished or not modules:
                        modules.append(Module(line=fault.line or 1))
                    modules[-1].fault = fault
                if following is None:
                    return modules
                scanner.restart(following.end())
                self._resumed, self._is_finished = following.end(), True

    def _read_graphs(self) -> None:
        scanner, modules = self._scanner, self._modules
        module = None  # the bare GraphDef being read
        awaits_meta_graph = False
        while (title := self._pass_log_lines(module)) is not None:
            field = scanner.parse_optional_field()
            if field is None:
                raise self._source.error_at(scanner.position, "this field is cut short or malformed")
            name, opener = field
            awaits_meta_graph = name == "saved_model_schema_version"
            for token in scanner.items() if opener == "[" else (opener,):
                if name == "meta_graphs":
                    modules.append(Module(line=self._lines.at(scanner.field_start)))
                    self._is_finished = False
                    self._fields.meta_graph(modules[-1], token)
                    self._is_finished = True
                elif name in GRAPH_FIELDS:
                    if module is None or (name == "node" and self._is_finished):
                        modules.append(
                            module := Module(
                                title, self._lines.at(self._title_start if title else scanner.field_start)
                            )
                        )
                        self._is_finished = False
                    self._fields.graph_field(module, name, token)
                    # The printer puts `versions` after the nodes and the library; people may put it first.
                    self._is_finished |= name == "versions" and bool(module.top.nodes or module.library)
        if awaits_meta_graph:
            raise self._source.cut_short("a SavedModel")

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
            raise self._source.error_at(stray.start(), "this belongs to a node whose start is missing")
        passed = text[start:end].strip()
        if found is None:
            word = passed.rpartition("\n")[2].rstrip(": ")
            if word and any(name.startswith(word) for name in _OUTER_FIELDS):
                raise self._source.cut_short("a field's name")
            return None
        if passed and module and not self._is_finished:
            raise self._source.error_at(start, "expected `node {`, `library {` or `versions {`")
        scanner.position = end
        title = next(filter(is_title, (line.strip("=-: ") for line in reversed(passed.split("\n")))), "")
        self._title_start = text.rfind(title, start, end)
        return title
