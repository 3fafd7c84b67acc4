"""Reads computations: the lines that XLA prints in one step each, and any other spelling token by token."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import compress, groupby
from operator import attrgetter

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.common.source import LineCounter
from logicmatch.formats.hlo.meaning import COMPUTATION_KEYS, computations_named
from logicmatch.formats.hlo.read import attributes
from logicmatch.formats.hlo.read.bodies import UNSTATED, WITHOUT_OPERANDS, Body
from logicmatch.formats.hlo.read.cursor import GAP, NAME, OPERAND, Cursor
from logicmatch.formats.hlo.read.fast_path import Lines, Template, TemplateCache, operand_names
from logicmatch.formats.hlo.read.shapes import SHAPE_START, Shape, layout_attributes, parse_shape
from logicmatch.ir.parts import Attribute, Function

_ROOT = re.compile(r"ROOT\s")
_OPERAND = re.compile(OPERAND)
_OPCODE = re.compile(r"([a-z][\w-]*+)\s*+(?=\()")
_INNER_COMPUTATIONS = re.compile(rf"(\{{{GAP})?\{{{GAP}(?:ROOT\s++)?{NAME}\s*+=")
_LINE_START = re.compile(r"\n *+(?:ROOT )?")
_SHORTEST_RUN = 4


class Computations:
    """A reader of computations. `functions` gathers one module's, and `calls` where each is first named."""

    def __init__(self, text: str, lines: LineCounter) -> None:
        self.functions: list[Function] = []
        self.calls: dict[str, int] = {}
        self.bodies: list[Body] = []
        self.wrapped_metadata: dict[int, str] = {}  # by the line of an op that does not end on that line
        self._printed = TemplateCache(text, self._template)
        self._lines = lines
        self._spare_items = 5 * limits.RESULTS_PER_OP + len(text)

    def read(self, cursor: Cursor, name: str, depth: int = 1) -> Function:
        """Reads a computation from its signature to its closing brace. One with no name is numbered."""
        first = cursor.at
        if cursor.sees_mark("("):
            cursor.bracketed()
            cursor.expect_mark("->")
            parse_shape(cursor)
        cursor.check_depth(depth)
        cursor.expect_mark("{")
        function = Function(
            name or f"computation#{len(self.functions)}", (body := Body(self._spare_items)).region
        )
        self.functions.append(function)
        root = last = ""
        while True:
            root, last = self._read_printed(cursor, body, root, last)
            start = cursor.skip()
            try:
                if last and cursor.take_mark("}"):
                    body.finish(root or last, slice(first, cursor.at))
                    self._spare_items = body.spare_items
                    self.bodies.append(body)
                    return function
                is_root = cursor.take(_ROOT)
                last = cursor.expect_name("an instruction")
                root = last if is_root else root
                cursor.expect_mark("=")
                self._instruction(cursor, body, last, self._lines.at(start), depth)
            except ParseError as fault:
                fault.offset = start if fault.offset is None else fault.offset
                raise

    def _read_printed(self, cursor: Cursor, body: Body, root: str, last: str) -> tuple[str, str]:
        """Takes the lines that follow, for as long as they are as XLA prints them. Gives the root and the last."""
        while (lines := self._printed.lines(cursor)) is not None:
            first, start, starts = self._lines.at(cursor.at) + 1, 0, list[int]()
            for role, members in groupby(lines.templates, attrgetter("role")):
                run = range(start, start := start + len(list(members)))
                if not (role and len(run) >= _SHORTEST_RUN and body.add_run(role, lines, run, first)):
                    starts = starts or _line_starts(cursor, lines)
                    self._add_each(body, lines, run, first, starts)
            root, last = next(compress(lines.names, lines.roots), root), lines.names[-1]
            cursor.at = lines.end
        return root, last

    def _add_each(self, body: Body, lines: Lines, run: range, first: int, starts: Sequence[int]) -> None:
        for index in run:
            template, listed, start = lines.templates[index], lines.operands[index], starts[index]
            operands = [listed] if template.opcode in WITHOUT_OPERANDS else operand_names(listed)
            try:
                body.add(lines.spelled[index], template, operands, first + index)
            except ParseError as fault:
                fault.offset = start if fault.offset is None else fault.offset
                raise
            if not template.role:
                self._note_calls(template.attributes, start)

    def _template(self, head: str, tail: str) -> Template | None:
        """Parses a line's template. None if the line is not a whole instruction."""
        shape_text, _, opcode = head.partition(" ")
        shapes, rest = Cursor(shape_text), Cursor(tail)
        try:
            shape = parse_shape(shapes)
            template = self._attributes(rest, opcode, shape, None, 1)
        except ParseError:
            return None
        return None if shapes.skip() < shapes.end or rest.skip() < rest.end else template

    def _instruction(self, cursor: Cursor, body: Body, name: str, line: int, depth: int) -> None:
        start = cursor.at
        shape = parse_shape(cursor) if cursor.sees(SHAPE_START) else UNSTATED
        opcode, operands = self._call(cursor, body, line, depth)
        template = self._attributes(cursor, opcode, shape, line, depth)
        self._note_calls(template.attributes, start)
        body.add(name, template, operands, line)

    def _call(self, cursor: Cursor, body: Body, line: int, depth: int) -> tuple[str, list[str]]:
        """The opcode and the operands' names. A handwritten operand can be an instruction itself."""
        cursor.check_depth(depth)
        opcode = cursor.take(_OPCODE)
        if opcode is None:
            raise cursor.expected("an opcode and its operands")
        if opcode[1] in WITHOUT_OPERANDS:
            return opcode[1], [cursor.bracketed()[1:-1]]
        cursor.expect_mark("(")
        names: list[str] = []
        while not cursor.take_mark(")"):
            if names:
                cursor.expect_mark(",")
            shape = parse_shape(cursor) if cursor.sees(SHAPE_START) else UNSTATED
            if cursor.sees(_OPCODE):
                inner, operands = self._call(cursor, body, line, depth + 1)
                names.append(f"{inner}#{body.name_count}")
                body.add(names[-1], Template(inner, shape, layout_attributes(shape)), operands, line)
            else:
                names.append(cursor.expect_name("an operand", _OPERAND))
        return opcode[1], names

    def _attributes(
        self, cursor: Cursor, opcode: str, shape: Shape, line: int | None, depth: int
    ) -> Template:
        found: dict[str, Attribute] = {}
        end = cursor.at
        while cursor.take_mark(","):
            key = cursor.take(attributes.KEY)
            if key is None:
                raise cursor.expected("an attribute, such as `dimensions={0}`")
            if key[1] in COMPUTATION_KEYS and (inner := cursor.sees(_INNER_COMPUTATIONS)):
                if line is None:
                    raise cursor.expected("the name of a computation")
                found[key[1]] = (
                    self._inner(cursor, depth) if inner[1] else self.read(cursor, "", depth + 1).name
                )
            elif key[1] != "metadata":
                found.update(attributes.decode(key[1], attributes.take_value(cursor)))
            elif (metadata := attributes.take_value(cursor)) and line and self._lines.at(cursor.at) > line:
                self.wrapped_metadata[line] = metadata
            end = cursor.at
        cursor.at = end
        return Template(opcode, shape, attributes.DEFAULTS.get(opcode, {}) | found | layout_attributes(shape))

    def _inner(self, cursor: Cursor, depth: int) -> tuple[str, ...]:
        """Reads a list of computations that are written out where they are used, and gives their names."""
        cursor.expect_mark("{")
        names = []
        while not cursor.take_mark("}"):
            names.append(self.read(cursor, "", depth + 1).name)
            cursor.take_mark(",")
        return tuple(names)

    def _note_calls(self, stated: Mapping[str, Attribute], offset: int) -> None:
        for name in computations_named(stated):
            self.calls.setdefault(name, offset)


def _line_starts(cursor: Cursor, lines: Lines) -> list[int]:
    return [found.end() for found in _LINE_START.finditer(cursor.text, cursor.at, lines.end)]
