"""Finds the modules in a dump or a log. One that cannot be read gets a fault, and the rest are still read."""

from __future__ import annotations

import re
from bisect import bisect_right

from logicmatch.base import limits
from logicmatch.base.errors import DumpError, ParseError
from logicmatch.formats.common.log import lost_head
from logicmatch.formats.common.source import Source
from logicmatch.formats.mlir.read import prose
from logicmatch.formats.mlir.read.aliases import DEFINITION, Aliases, definition_end
from logicmatch.formats.mlir.read.bodies import Body
from logicmatch.formats.mlir.read.locations import ALIAS_USE
from logicmatch.formats.mlir.read.modules import Modules
from logicmatch.formats.mlir.read.names import Misused, SsaScopes
from logicmatch.formats.mlir.read.operations import OpReader
from logicmatch.formats.mlir.read.repeats import Lifted
from logicmatch.formats.mlir.read.sections import Section, sections
from logicmatch.formats.mlir.read.statements import Cursor
from logicmatch.formats.mlir.read.syntax.tokens import Unclosed

_MODULE_LEVEL = "<module>"
# One that another follows is whole.
_LOCATION_LINE = re.compile(r"(#loc\d*) = loc(\(.*\))\n(?=#loc\d* = )")


class Log:
    """Functions and ops that stand outside any `module` form one, until a title or a repeated name.

    A module whose start or whose whole dump the log lacks has a fault too.
    """

    def __init__(self, source: Source, reads_quoted_ops: bool = False) -> None:
        self._source, self._reads_quoted_ops = source, reads_quoted_ops
        self._aliases = Aliases(len(source.text))
        self.reader = OpReader(self._aliases)
        self.modules = Modules()
        self._names: SsaScopes | None = None  # of the module that is open
        self._symbols: set[str] = set()
        self._follows_op, self._may_be_headless, self._open_braces = False, True, 0
        for section in sections(source.text):
            self._read_section(section)
        if self.modules.is_due():
            self.modules.cut_short(source.cut_short("the lines that open a module"))

    def _read_section(self, section: Section) -> None:
        cursor = self.reader.cursor = Cursor(section.text, section.line)
        if section.banner:
            self.modules.announce(section.banner, section.line)
            self._follows_op = self._may_be_headless = False
        splits = [*(offset for offset, title in section.headings if not title), len(section.text)]
        offsets, end = [offset for offset, _ in section.headings], 0
        while cursor.peek():
            start = cursor.position
            for offset, title in section.headings[
                bisect_right(offsets, end - 1) : bisect_right(offsets, start)
            ]:
                self._entitle(title, cursor.line_at(offset))
            try:
                self._read_next(cursor, starts_line=not end or "\n" in section.text[end - 1 : start])
            except (ValueError, RecursionError) as fault:
                resume = prose.next_module(section.text, start, splits[bisect_right(splits, start)])
                self._fail(self._error(fault, resume), cursor.line_at(start))
                cursor.position = resume
            end = cursor.position
        self._close()

    def _read_next(self, cursor: Cursor, starts_line: bool) -> None:
        text, start = cursor.text, cursor.position
        line = self.reader.line = cursor.line_at(start)
        if starts_line and (end := prose.echo_end(text, start)):
            cursor.position = end
        elif (is_module := bool(prose.MODULE.match(text, start))) or prose.OP.match(text, start):
            self._read_op(cursor, line, is_module)
        elif alias := DEFINITION.match(text, start):
            self._define(cursor, alias, line)
        elif text.startswith("{-#", start):
            if (end := text.find("#-}", start)) < 0:
                raise Unclosed("the resources")
            self.modules.add_resources(text, start, end)
            cursor.position = end + len("#-}")
        elif end := prose.diagnostic_end(text, start, self._reads_quoted_ops):
            cursor.position, self._follows_op = end, False
        elif text[start] == "}" and self._open_braces <= 0 and (self._follows_op or self._may_be_headless):
            self._pass_over_fragment(cursor)
        else:
            cursor.position = prose.words_end(text, start)
            words = text[start : cursor.position]
            self._open_braces += words.count("{") - words.count("}")
            if title := prose.title(words.rstrip()):
                self._entitle(title, line)

    def _entitle(self, title: str, line: int) -> None:
        self._close()
        self.modules.entitle(title, line)
        self._follows_op = False

    def _pass_over_fragment(self, cursor: Cursor) -> None:
        if not self._may_be_headless:
            raise ParseError("this brace closes nothing")
        cursor.position = prose.fragment_end(cursor.text, cursor.position)
        self.modules, self._names, self._follows_op = Modules(), None, False
        self.modules.start(1).fault = lost_head(self._source, cursor.line_at(cursor.position))

    def _read_op(self, cursor: Cursor, line: int, is_module: bool) -> None:
        text, start, reader = cursor.text, cursor.position, self.reader
        if is_module:
            self._close()
        names = self._names or self._open(line)
        self.modules.forget_preamble()
        self._follows_op, self._open_braces = True, 0
        count = len(reader.functions)
        if reader.read_outermost(names) and reader.functions[count:]:
            if reader.functions[count].name in self._symbols:
                repeated, reader.functions[count:] = reader.functions[count:], []
                self._close()
                self._open(line)
                reader.functions, count = repeated, 0
            self._symbols.add(reader.functions[count].name)
        if self._may_be_headless and (is_module or self._symbols):
            self._may_be_headless = not is_module and prose.is_indented(text, cursor.position)
        if text.find("#", start, cursor.position) >= 0:
            self.modules[-1].wanted.update(ALIAS_USE.findall(text, start, cursor.position))
        if is_module:
            self._close()

    def _open(self, line: int) -> SsaScopes:
        module = self.modules.start(line)
        self.reader.definitions, self.reader.globals = module.definitions, module.globals
        self._names, self._symbols, self.reader.functions = SsaScopes(Body()), set(), []
        self._names.body.columnar.open([])
        return self._names

    def _close(self) -> None:
        names, self._names = self._names, None
        if names is None:
            return
        try:
            names.check_all_defined()
        except Misused as fault:
            self.modules[-1].fault = self._source.error(str(fault), fault.line)
            return
        body = names.body
        self.modules[-1].functions = self.reader.functions
        if body.forms:
            body.columnar.close([])
            body.finish()
            self.reader.functions.insert(
                body.functions_before, Lifted(_MODULE_LEVEL, {}, body, body.lines[0])
            )

    def _define(self, cursor: Cursor, alias: re.Match[str], line: int) -> None:
        text, start = cursor.text, cursor.position
        while location := _LOCATION_LINE.match(text, cursor.position):
            self.modules.define_location(location[1], location[2], line)
            cursor.position, line = location.end(), line + 1
        if cursor.position > start:
            return
        cursor.position = definition_end(text, alias.end())
        meaning = text[alias.end() : cursor.position]
        if re.match(r"loc\s*\(", meaning):
            self.modules.define_location(alias[1], meaning[3:], line)
        else:
            self._aliases.define(alias[1], meaning)
            self.modules.note_alias(line)

    def _error(self, fault: Exception, resume: int) -> DumpError:
        cursor, source = self.reader.cursor, self._source
        if isinstance(fault, RecursionError):
            return source.error(
                f"regions and brackets nest more than {limits.NESTING} deep", self.reader.line
            )
        if isinstance(fault, Misused):
            return source.error(str(fault), fault.line or self.reader.line)
        last = resume
        while cursor.text[last - 1].isspace():
            last -= 1
        if isinstance(fault, Unclosed) or (cursor.position >= last and cursor.text[last - 1] != "}"):
            inside = str(fault) if isinstance(fault, Unclosed) else "an op"
            return source.error(f"the dump is cut short: it ends inside {inside}", cursor.line_at(last))
        cause = str(fault) if isinstance(fault, ParseError) else "this op holds a malformed number"
        return source.error(cause, self.reader.line)

    def _fail(self, error: DumpError, line: int) -> None:
        """The fault is that of the open module, or of the one that was just read, or else of the next."""
        module = self.modules[-1] if self._names or self._follows_op else self.modules.start(line)
        module.fault, self._names = module.fault or error, None
        self._follows_op = self._may_be_headless = False
