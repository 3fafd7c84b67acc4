"""Reads the top level of an MLIR dump or log: modules, aliases, resources and the lines between them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import deque

from logicmatch.base import limits
from logicmatch.base.errors import DumpError, ParseError
from logicmatch.formats.common.logs.modules import ModuleList
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.mlir.banners import find_banners
from logicmatch.formats.mlir.read import prose
from logicmatch.formats.mlir.read.aliases import DEFINITION, Aliases, definition_end
from logicmatch.formats.mlir.read.bodies import Body
from logicmatch.formats.mlir.read.comments import without_comments
from logicmatch.formats.mlir.read.contents import ModuleContent, ModuleContents
from logicmatch.formats.mlir.read.locations import ALIAS_USE
from logicmatch.formats.mlir.read.operations import OpReader
from logicmatch.formats.mlir.read.repeats import ParsedFunction
from logicmatch.formats.mlir.read.resources import Resources
from logicmatch.formats.mlir.read.ssa_scopes import SsaNameError, SsaScopes
from logicmatch.formats.mlir.read.statements import Cursor
from logicmatch.formats.mlir.read.syntax.tokens import UnclosedError

_MODULE_LEVEL = "<module>"
# One that another follows is whole.
_LOCATION_LINE = re.compile(r"(#loc\d*) = loc(\(.*\))\n(?=#loc\d* = )")


class MlirReader(LogReader):
    """Reads MLIR modules. Functions and ops outside any `module` form one, until a title or a repeated name."""

    def __init__(self, source: Source, reads_quoted_ops: bool = False) -> None:
        super().__init__(source, find_banners)
        self._reads_quoted_ops = reads_quoted_ops
        self._aliases = Aliases(len(source.text))
        self.op_reader = OpReader(self._aliases)
        self.contents = ModuleContents(self.modules)
        self._names: SsaScopes | None = None  # of the module that is open
        self._symbols: set[str] = set()
        self._follows_op, self._may_be_headless, self._open_braces = False, True, 0

    def enter_span(self, span: Span) -> None:
        text, titles = without_comments(self.source.text[span.start : span.end])
        self.op_reader.cursor = Cursor(text, span.first_line)
        self._titles = deque(titles)
        # Where `// -----` parts the inputs of `--split-input-file`.
        self._splits = [*(offset for offset, title in titles if not title), len(text)]
        if span.banner:
            self.contents.forget_pending()
            self._follows_op = self._may_be_headless = False

    def next_line(self) -> int | None:
        cursor = self.op_reader.cursor
        end = cursor.position
        if not cursor.peek():
            return None
        start = cursor.position
        while self._titles and self._titles[0][0] <= start:
            offset, title = self._titles.popleft()
            if offset >= end:
                self._note_title(title, cursor.line_at(offset))
        self._starts_line = not end or "\n" in cursor.text[end - 1 : start]
        return cursor.line_at(start)

    def read_next(self) -> None:
        cursor = self.op_reader.cursor
        start = cursor.position
        try:
            self._read_outermost(cursor)
        except (ValueError, RecursionError) as fault:
            self._resume = prose.next_module(
                cursor.text, start, self._splits[bisect_right(self._splits, start)]
            )
            error = self._error(fault, self._resume)
            if not self.is_inside_module():
                self.contents.begin(cursor.line_at(start))
            raise error from None

    def is_inside_module(self) -> bool:
        """Whether a module is open, or nothing has come since its last op."""
        return self._names is not None or self._follows_op

    def skip_module(self, line: int) -> None:
        self.op_reader.cursor.position, self._names = self._resume, None
        self._follows_op = self._may_be_headless = False

    def leave_span(self, is_last: bool) -> None:
        self._close()
        if is_last and self.contents.is_another_due():
            fault = self.source.cut_short("the lines that open a module")
            self.contents.begin(fault.line or 1)
            self.modules.fail(fault)

    def _read_outermost(self, cursor: Cursor) -> None:
        text, start = cursor.text, cursor.position
        line = self.op_reader.line = cursor.line_at(start)
        if self._starts_line and (end := prose.echo_end(text, start)):
            cursor.position = end
        elif (is_module := bool(prose.MODULE.match(text, start))) or prose.OP.match(text, start):
            self._read_op(cursor, line, is_module)
        elif alias := DEFINITION.match(text, start):
            self._define(cursor, alias, line)
        elif text.startswith("{-#", start):
            if (end := text.find("#-}", start)) < 0:
                raise UnclosedError("the resources")
            self.contents.add_resources(text, start, end)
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
                self._note_title(title, line)

    def _note_title(self, title: str, line: int) -> None:
        self._close()
        self.contents.note_title(title, line)
        self._follows_op = False

    def _pass_over_fragment(self, cursor: Cursor) -> None:
        if not self._may_be_headless:
            raise ParseError("this brace closes nothing")
        cursor.position = prose.fragment_end(cursor.text, cursor.position)
        self.modules, self._names, self._follows_op = ModuleList(self.source), None, False
        self.contents = ModuleContents(self.modules)
        self.modules.add_headless(cursor.line_at(cursor.position))
        self.contents.append(ModuleContent({}, Resources()))

    def _read_op(self, cursor: Cursor, line: int, is_module: bool) -> None:
        text, start, reader = cursor.text, cursor.position, self.op_reader
        if is_module:
            self._close()
        names = self._names or self._open(line)
        self.contents.forget_preamble()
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
            self.contents[-1].wanted.update(ALIAS_USE.findall(text, start, cursor.position))
        if is_module:
            self._close()

    def _open(self, line: int) -> SsaScopes:
        module = self.contents.begin(line)
        self.op_reader.definitions, self.op_reader.globals = module.definitions, module.globals
        self._names, self._symbols, self.op_reader.functions = SsaScopes(Body()), set(), []
        self._names.body.columnar.open([])
        return self._names

    def _close(self) -> None:
        names, self._names = self._names, None
        if names is None:
            return
        try:
            names.check_all_defined()
        except SsaNameError as fault:
            self.modules.fail(self.source.error(str(fault), fault.line))
            return
        body = names.body
        self.contents[-1].functions = self.op_reader.functions
        if body.forms:
            body.columnar.close([])
            body.finish()
            self.op_reader.functions.insert(
                body.functions_before, ParsedFunction(_MODULE_LEVEL, {}, body, body.lines[0])
            )

    def _define(self, cursor: Cursor, alias: re.Match[str], line: int) -> None:
        text, start = cursor.text, cursor.position
        while location := _LOCATION_LINE.match(text, cursor.position):
            self.contents.define_location(location[1], location[2], line)
            cursor.position, line = location.end(), line + 1
        if cursor.position > start:
            return
        cursor.position = definition_end(text, alias.end())
        meaning = text[alias.end() : cursor.position]
        if re.match(r"loc\s*\(", meaning):
            self.contents.define_location(alias[1], meaning[3:], line)
        else:
            self._aliases.define(alias[1], meaning)
            self.contents.note_alias(line)

    def _error(self, fault: Exception, resume: int) -> DumpError:
        cursor, source = self.op_reader.cursor, self.source
        if isinstance(fault, RecursionError):
            return source.error(
                f"regions and brackets nest more than {limits.NESTING} deep", self.op_reader.line
            )
        if isinstance(fault, SsaNameError):
            return source.error(str(fault), fault.line or self.op_reader.line)
        last = resume
        while cursor.text[last - 1].isspace():
            last -= 1
        if isinstance(fault, UnclosedError) or (cursor.position >= last and cursor.text[last - 1] != "}"):
            inside = str(fault) if isinstance(fault, UnclosedError) else "an op"
            return source.error(f"the dump is cut short: it ends inside {inside}", cursor.line_at(last))
        cause = str(fault) if isinstance(fault, ParseError) else "this op holds a malformed number"
        return source.error(cause, self.op_reader.line)
