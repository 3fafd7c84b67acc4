"""Reads printed PIR: one program, or a log of several.

The printer gives each op a line, so this reads line by line. `Op.origin` and `Region.origin` are
`Lines`, for a writer that patches the text.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.formats.common.details import LazyTally, tally
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.common.source import Source
from logicmatch.formats.pir import meaning, syntax
from logicmatch.formats.pir.banners import find_banners
from logicmatch.formats.pir.read.rows import Lines, Rows, apply_notes
from logicmatch.ir.columnar_body import OMITTED
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Region, Value

_LOOP_OPERANDS = re.compile(r"cond=([^,]+), inputs=(.*)")
_ARGUMENT = re.compile(rf"({syntax.NAME})(?: ?\{{.*\}})?")
_OPENING = re.compile(r"([^{}]*)\{(?: *//.*)?")
# Passes trace single ops as `"pd_op.add(op_7)"`; any other op belongs to a program.
_STRAY_OP = re.compile(r'\((?:%[^()]*)?\) = "?[\w.]++(?!\(op_)|\^kw:')
_WORD = (
    rf'{syntax.NAME}|"(?:[^"\\]|\\"?)*+"|//.*|\[id:\d++\]|\(op_\d++\)|origin_id:[^,}}]*+|S\d++\b|([\w.]++)'
)


def read(source: Source) -> Graph:
    return meaning.make_graph(source, _Reader(source).read(), _words, floats_are_exact=False)


def _words(source: Source, program: Region) -> LazyTally:
    text = "\n".join(source.lines[program.origin.first : program.origin.last - 1])
    return LazyTally(text, lambda text: tally("printed words", re.findall(_WORD, text)))


class _Reader(LogReader):
    """A reader of the printed programs in each span."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, find_banners, decoration="=-:")
        self._lines = source.lines
        self._line = 0  # the number of the last line taken
        self._last_line = 0  # that of the span
        self._is_skipping = self._follows_op = False
        self._names: Scopes[int] = Scopes(source)
        self._rows = Rows()

    def enter_span(self, span: Span) -> None:
        self._line, self._last_line = span.first_line - 1, span.last_line
        self._is_skipping = self._follows_op = False

    def next_line(self) -> int | None:
        return next((index + 1 for index in range(self._line, self._last_line) if self._lines[index]), None)

    def read_next(self) -> None:
        text, is_in_bad_program = self._take(), self._is_skipping and self._follows_op
        is_op = _STRAY_OP.match(text) is not None
        self._follows_op = is_op and not text.endswith("===")
        if is_op:
            self._stray_op()
        elif (label := self._opening(text)) is not None and not is_in_bad_program:
            self.modules.note_other_line(label, self._line)
            self._program()
        else:
            self.modules.note_other_line(text.removeprefix("//"), self._line)

    def skip_module(self, line: int) -> None:
        """Goes back, as the next program may have been taken for a part of this one."""
        self._line, self._is_skipping = line, True

    def _stray_op(self) -> None:
        if self._is_skipping:
            return
        if not (self.modules.is_at_head(self._line) and "\n}" in self.source.text):
            raise self.source.error("this op is outside any program's `{` and `}`", self._line)
        self.modules.add_headless(self._line)
        self._is_skipping = True

    def _opening(self, text: str) -> str | None:
        """The label before the brace, if the line opens a program."""
        opening, following = _OPENING.fullmatch(text), self._peek()
        is_program = following.startswith(("(", "^", "//")) or (text == "{" and not following)
        return opening[1] if opening and is_program else None

    def _program(self) -> None:
        self.modules.begin(self._line)
        self._is_skipping, self._rows = False, Rows()
        try:
            self._region(-1)
        except ValueError as fault:
            raise self._error(str(fault)) from None
        self.modules.functions.append(Function("main", self._rows.body(), self.modules.current))

    def _region(self, parent: int, loop_inputs: Sequence[int] = ()) -> str:
        """Reads the region that the last line opened, and gives what follows its `}`."""
        rows, first, arguments, outputs = self._rows, self._line, list[int](), list[int]()
        with self._names.nested(first):
            text = self._take_code()
            while text.startswith(("^", "%")):
                arguments += self._arguments(text)
                text = self._take_code()
            for argument, initial in zip(arguments, loop_inputs, strict=False):
                rows.values[argument].type = rows.dtype_only(initial)
            block = rows.columnar.open(arguments, parent)
            while not text.startswith("}"):
                row, operands, results = self._op(text)
                text = self._take_code()
                while text == "{" and row is not None:
                    # An op with no syntax of its own prints its regions below it.
                    self._regions(row, operands, results)
                    text = self._take_code()
                if row is None:
                    if not text.startswith("}"):
                        raise ValueError(f"expected `}}` after {meaning.TERMINATOR}")
                    outputs = [number for number in operands if number != OMITTED]
        rows.columnar.close(outputs)
        block.origin = Lines(first, self._line)
        return text[1:].strip()

    def _arguments(self, text: str) -> Sequence[int]:
        names = []
        for item in syntax.split(text.removeprefix("^kw:").removeprefix("^")):
            found = _ARGUMENT.fullmatch(item)
            if found is None:
                raise ValueError("expected a block argument, like `%arg_0 {...}`")
            names.append(found[1])
        arguments = self._rows.add_values(names, [Value("", is_arg=True) for _ in names])
        self._rows.untyped.update(arguments)
        self._define(arguments)
        return arguments

    def _op(self, text: str) -> tuple[int | None, list[int], Sequence[int]]:
        """Reads an op, and gives its row, operands and results. The terminator gets no row."""
        rows, line = self._rows, self._line
        head = syntax.HEAD.match(text)
        if head is None:
            raise ValueError('expected an op, like `(%1) = "pd_op.relu" (%0) {...} : ...`')
        result_text, quoted_kind, bare_kind, operand_text = head.groups()
        if operand_text.startswith("cond=") and (loop := _LOOP_OPERANDS.fullmatch(operand_text)):
            operand_text = f"{loop[1]}, {loop[2]}".removesuffix(", ")
        operands = list(map(self._operand, operand_text.split(", "))) if operand_text else []
        names = result_text.split(", ", limits.RESULTS_PER_OP) if result_text else []
        if len(names) > limits.RESULTS_PER_OP:
            raise ValueError(f"an op may have {limits.RESULTS_PER_OP} results at most")
        if _leaves_string_open(text):
            text = self._with_rest_of_string(text)
        rest = text[head.end() :]
        if ": (" not in rest and not rest.endswith("{") and _without_comment(self._peek()) == "{":
            rest += " " + self._take_code()
        kind, tail = quoted_kind or bare_kind, syntax.tail(rest)
        if tail.operand_types is not None:
            rows.type_operands(operands, tail.operand_types)
        row, results = rows.add_op(kind, tail, operands, names, Lines(line, self._line))
        if tail.has_regions:
            if row is None:
                raise ValueError(f"expected `}}` after {meaning.TERMINATOR}")
            self._regions(row, operands, results)
        self._define(results)
        return row, operands, results

    def _regions(self, row: int, operands: Sequence[int], results: Sequence[int]) -> None:
        op, after = self._rows.own_model(row, results), "{"
        while after in ("{", "else {"):
            after = self._region(row, operands[1:] if op.kind == meaning.WHILE else ())
            if not after and _without_comment(self._peek()) == "else {":
                after = self._take_code()
        self._rows.last_lines[row] = self._line
        if notes := syntax.NOTES.match(after):
            apply_notes(op, notes[1])
        elif after:
            raise ValueError("expected `else {`, a shape note or nothing after `}`")

    def _operand(self, name: str) -> int:
        return self._names.innermost.get(name) or (
            OMITTED if name == syntax.NULL else self._names.get(name, self._line)
        )

    def _define(self, numbers: Sequence[int]) -> None:
        defined, names = self._names.innermost, self._rows.columnar.names
        for number in numbers:
            if defined.setdefault(names[number], number) != number:
                raise ValueError(f"`{names[number]}` is defined twice")

    def _with_rest_of_string(self, text: str) -> str:
        """The line joined to those that its open string runs on to. The printer does not escape newlines."""
        for last in range(self._line, self._last_line):
            if _leaves_string_open(self._lines[last]):
                text = "\n".join([text, *self._lines[self._line : last + 1]])
                self._line = last + 1
                return text
        raise ValueError("a string in this op is never closed")

    def _peek(self) -> str:
        following = (self._lines[index] for index in range(self._line, self._last_line))
        return next(filter(None, following), "").lstrip()

    def _take(self) -> str:
        while self._line < self._last_line:
            self._line += 1
            if text := self._lines[self._line - 1]:
                return text.lstrip()
        raise self.source.cut_short("a program", self._last_text_line())

    def _take_code(self) -> str:
        """Takes the next line, without a comment. Paddle prints none, but people add them."""
        while True:
            text = self._take()
            if "//" not in text or (text := _without_comment(text)):
                return text

    def _last_text_line(self) -> int:
        return next(number for number in range(self._last_line, 0, -1) if self._lines[number - 1])

    def _error(self, cause: str) -> DumpError:
        if not self._peek() and self._lines[self._line - 1].strip() != "}":
            return self.source.cut_short("an op", self._last_text_line())
        return self.source.error(cause, self._line)


def _without_comment(text: str) -> str:
    code = syntax.BEFORE_COMMENT.match(text)
    return code[0].rstrip() if code else text


def _leaves_string_open(text: str) -> bool:
    escaped = text.count('\\"') if "\\" in text else 0
    return (text.count('"') - escaped) % 2 == 1
