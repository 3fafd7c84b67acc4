"""Finds the modules in an HLO dump or log, and makes one graph of them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from logicmatch.base.errors import DumpError, NotADumpError, ParseError
from logicmatch.formats.common.details import LazyTally, tally
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.hlo.meaning import dialect
from logicmatch.formats.hlo.read import attributes
from logicmatch.formats.hlo.read.bodies import Body
from logicmatch.formats.hlo.read.computations import Computations
from logicmatch.formats.hlo.read.cursor import GAP, NAME, STRING, Cursor, without_comments
from logicmatch.formats.hlo.read.locations import Locations
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import SYNTAX, Attribute, Definition, Function, Op, Region

# The name is followed by nothing or by attributes, unlike in `HloModule after fusion:`.
_MODULE = re.compile(r"HloModule +([^\s,:]*+):?(?= *+(?:,|//|$)| ++ENTRY )", re.MULTILINE)
_INSTRUCTION = rf"(?:ROOT\s++)?{NAME}\s*+=\s*+(?:\(*+[a-z]\w*+\[|\(\)|[a-z-]++\()"
_SIGNATURE = rf"\(\s*+(?:\)\s*+->|{NAME}\s*+:\s*+(?:\(*+[a-z]\w*+\[|\(\)))"
_COMPUTATION = re.compile(
    rf"(?:^|(?<=\}})|(?<= )(?=ENTRY ))[ \t]*+(?:(?P<entry>ENTRY)\s++(?P<main>{NAME})?(?=\s*+(?:[({{]|\Z))"
    rf"|(?P<name>{NAME})?(?=\s*+{_SIGNATURE}|\s*+\{{{GAP}{_INSTRUCTION})"
    rf"|(?P<stray>(?:ROOT )?{NAME} = (?:\(.*\)|[a-z]\w*+\[\S*+) [a-z-]++\())",
    re.MULTILINE,
)
_CLOSING = re.compile(r"^[ \t]*+\}", re.MULTILINE)
_COMMENT = re.compile(r"/\*[^*]*+\*/")
_SHAPE_OR_INDEX = rf"{STRING}|(\b\w++\[[^\]]*+\](?:\{{[^{{}}]*+\}})?|\bindex=\d++)|[\w.-]++"
_ADVICE = "Check that this is a whole module, as XLA printed it."
_HOW_TO_PRINT = "Print one with `jax.jit(f).lower(x).compile().as_text()`, or set --xla_dump_to in XLA_FLAGS."
_ENTRY_ADVICE = "Write the dump again. If it is whole, put `ENTRY` before its last computation."


class _NoEntry(ParseError):
    """A module without `ENTRY`. XLA would take the last computation, but the module may have been cut."""


def read(source: Source) -> Graph:
    reader = _Reader(source)
    modules = reader.read()
    locations = Locations(source, reader.heads, reader.computations.wrapped_metadata)
    graph = modules.graph(
        dialect(modules.functions, locations.of)._replace(restated=partial(_restated, reader.text)),
        lambda: NotADumpError(
            "there is no HLO module or computation here", file=source.name, advice=_HOW_TO_PRINT
        ),
    )
    for op, earlier in (edge for body in reader.bodies if body.predecessors for edge in body.control_edges()):
        op.control_inputs = [*op.control_inputs, *earlier]
        graph.controls += [(predecessor, op) for predecessor in earlier]
    return graph


class _Reader(LogReader):
    """Reads a module at a time. XLA prints no banners, so the one span is the whole text."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.text = without_comments(source.text)
        self.computations = Computations(self.text, source.line_counter())
        self.heads: list[slice] = []  # for each module, the text before its first computation
        self.bodies: list[Body] = []
        self._lines = source.line_counter()
        self._names: dict[int, str] = {}  # by the offset at which each module starts
        self._bounds: list[tuple[int, int]] = []
        self._is_headless = False

    def enter_span(self, span: Span) -> None:
        text = self.text
        names = {
            found.start(): found[1]
            for found in _MODULE.finditer(text)
            if not text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2].strip()
        }
        first = _COMPUTATION.search(text, 0, next(iter(names), len(text)))
        # An instruction that no brace closes is one that a message quotes.
        if first and not (first["stray"] and names and not _CLOSING.search(text, first.end(), min(names))):
            names, self._is_headless = {first.start(): "", **names}, bool(first["stray"])
        self._names, self._bounds = names, list(pairwise([*names, len(text)]))

    def next_line(self) -> int | None:
        index = len(self.modules)
        return self._lines.at(self._bounds[index][0]) if index < len(self._bounds) else None

    def read_next(self) -> None:
        modules, index = self.modules, len(self.modules)
        start, end = self._bounds[index]
        title_start, title = self._title(start, self._names[start] if len(self._names) > 1 else "")
        modules.note_title(title, self._lines.at(title_start))
        line = self._lines.at(start)
        self.heads.append(slice(start, start))
        if self._is_headless and not index:
            modules.add_headless(line)
            return
        modules.begin(line)
        try:
            modules.functions += self._module(index, start, end)
        except ParseError as fault:
            raise self._error(fault, end) from None
        if stated := _module_attributes(self.text, self.heads[index]):
            modules.definitions.append(Definition("HloModule", "", stated, None, index, line))
        self.bodies += self.computations.bodies

    def skip_module(self, line: int) -> None:
        """Does nothing, as it is known where the next module starts."""

    def _module(self, index: int, start: int, end: int) -> list[Function]:
        reader, cursor, has_entry = self.computations, Cursor(self.text, start, end), False
        reader.functions, reader.calls, reader.bodies = [], {}, []
        starts: dict[str, int] = {}
        while found := _COMPUTATION.search(self.text, cursor.at, end):
            cursor.at = found.end()
            if found["stray"] and has_entry:
                continue  # an error message quotes it
            if found["stray"]:
                raise ParseError("this instruction is in no computation", found.start("stray"))
            if not reader.functions:
                self.heads[index] = slice(start, found.start())
            name = (found["main"] or found["name"] or "").removeprefix("%")
            if name and starts.setdefault(name, found.start()) != found.start():
                raise ParseError(f"the computation `{name}` is defined twice", found.start())
            function = reader.read(cursor, name)
            if found["entry"]:
                has_entry, function.attributes = True, {"entry": True}
        # XLA prints the entry last.
        if not reader.functions or (not has_entry and _MODULE.match(self.text, start)):
            raise _NoEntry("the module is cut short: it has no ENTRY computation", self._last_word(end))
        defined = {function.name for function in reader.functions}
        for name, offset in reader.calls.items():
            if name not in defined and has_entry:
                raise ParseError(f"the computation `{name}` is used but never defined", offset)
        for function in reader.functions:
            function.module = index
        return reader.functions

    def _error(self, fault: ParseError, end: int) -> DumpError:
        last, offset = self._last_word(end), fault.offset or 0
        if isinstance(fault, _NoEntry):
            return self.source.error_at(last, fault.cause, _ENTRY_ADVICE)
        if offset > last or (offset < last and "\n" not in self.text[offset:last]):
            name = self.computations.functions[-1].name if self.computations.functions else ""
            if self.text[last] != "}" or offset > last:
                inside = f": it ends inside `{name}`" if name else ""
                return self.source.error_at(last, f"the module is cut short{inside}", _ADVICE)
        return self.source.error_at(offset, fault.cause, _ADVICE)

    def _last_word(self, end: int) -> int:
        """The offset of the last character before `end` that is no space."""
        while end > 0 and self.text[end - 1].isspace():
            end -= 1
        return end - 1

    def _title(self, start: int, name: str) -> tuple[int, str]:
        """The offset at which a module starts, and its title: the line above it, unless that is part of another."""
        text, end = self.source.text, start  # a title may be a comment
        while end > 0 and text[end - 1].isspace():
            end -= 1
        above = text.rfind("\n", 0, end) + 1
        line = text[above:end].strip()
        title = "" if line.startswith(("}", "`")) or " = " in line else line.strip("/-*=# ")
        return (above, title) if title else (start, name)


def _module_attributes(text: str, head: slice) -> dict[str, Attribute]:
    """The attributes after the module's name, each as its text: `input_output_alias`, `num_partitions`."""
    name = _MODULE.match(text, head.start)
    cursor = Cursor(text, name.end() if name else head.stop, head.stop)
    found: dict[str, Attribute] = {}
    try:
        while cursor.take_mark(","):
            key = cursor.expect_name("an attribute")
            cursor.expect_mark("=")
            found[key] = _COMMENT.sub("", attributes.take_value(cursor))
    except ParseError:
        found[SYNTAX] = text[cursor.at : head.stop].partition("\n")[0]
    return found


def _restated(text: str, part: Op | Region) -> Mapping[str, str]:
    """A count of the shapes that signatures, operands and tuples state again, and of unused constants."""
    if isinstance(part, Op) or not part.origin:
        return {}
    span, unused = part.origin
    return LazyTally(text[span], partial(_tallies, unused))


def _tallies(unused: Sequence[str], text: str) -> Mapping[str, str]:
    shapes = re.findall(_SHAPE_OR_INDEX, _COMMENT.sub("", text))
    return tally("shapes and indices", shapes, _unspaced) | tally("unused constants", unused, _unspaced)


def _unspaced(text: str) -> str:
    return "".join(text.split())
