"""Finds the modules in a dump or a log, and the functions in each."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from logicmatch.base.errors import DumpError, ParseError
from logicmatch.formats.common.details import LazyTally, tally
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.banners import find_banners
from logicmatch.formats.tvm.read.definitions import KernelText, add_entries
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.read.repeats import FunctionCache
from logicmatch.formats.tvm.read.saved_tensors import LAYOUT_FAULTS
from logicmatch.formats.tvm.relay.defaults import DEFAULTS
from logicmatch.formats.tvm.relay.meaning import dialect, spelling
from logicmatch.formats.tvm.relay.read import notation
from logicmatch.formats.tvm.relay.read.function import HIDDEN_ATTRIBUTES, FunctionReader, Module
from logicmatch.formats.tvm.relay.read.tokens import Tokens
from logicmatch.formats.tvm.tuples import Tuples
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import SYNTAX, UNKNOWN_TYPE, Definition, Function, Op, Region

_VERSION = re.compile(r"#\[version\b|v0\.0\.[0-9]$")
_DEF = re.compile(r"def @([^\s(\[]*)")
_TYPE = re.compile(r"type (\w+) ?(?:\[[^\]]*\] ?)?\{")
_EXPRESSION = re.compile(r"free_var\b|let %|%[0-9]+ = ")
_TEMPORARY = re.compile(r"let %|%[0-9]+ = ")
_KERNEL = re.compile(r"(?:@\S+ = )?primfn\(|@T\.prim_func|# from tvm\.script")
_PRINTER_NOTES = ("/* For debugging", "* ", "*/", "// meta data")
_OPENINGS = ("def @", "type ", "fn (", "#[version", "#[metadata]", "free_var")
# An entry of the metadata that may stand in an attribute. Nearly all others are constant operands.
_ENTRY_IN_ATTRIBUTE = re.compile(r"meta\[(?:(?!relay\.Constant)|(?<=[=\[]meta\[))")
# Annotations and the comments that hold types say much again. These are their words, but for the names.
_WORD = (
    r'[%@][^\s,;=()\[\]{}]++|span=.*?\*/|/\*(?! ty=).*?\*/|//.*|"(?:[^"\\]|\\.)*+"|meta\[[\w.]++\]\[\d++\]'
    r"|(\d[\w.]*+|(?:u?int|b?float|bool)\w*+|\w++(?=[\[\]])|fn\b)|\w[\w.]*+"
)

MakeReader = Callable[[Lines, Module, Tuples, str, str], FunctionReader]


def read(source: Source, make_reader: MakeReader | None = None) -> Graph:
    """Reads a Relay dump or log. A `make_reader` gets to read every function."""
    reader = _Reader(source, make_reader)
    modules = reader.read()
    graph = modules.graph(
        dialect(modules.functions, source.lines)._replace(restated=partial(_restated, source)),
        lambda: source.error("there is no Relay function in this dump", max(reader.lines.last, 1)),
    )
    graph.spelling = spelling
    if _ENTRY_IN_ATTRIBUTE.search(source.text):
        add_entries(graph, {})
    return graph


def _restated(source: Source, part: Op | Region) -> Mapping[str, str]:
    if isinstance(part, Op) or part.parent or not part.origin:
        return {}
    text = "\n".join(source.lines[part.origin[0] - 1 : part.origin[1]])
    return LazyTally(text, lambda text: tally("words", re.findall(_WORD, text)))


class _Reader(LogReader):
    """A reader of Relay modules. Nothing closes one: the next begins at a version, a log line or a repeated name."""

    def __init__(self, source: Source, make_reader: MakeReader | None) -> None:
        super().__init__(source, find_banners)
        self._make_reader = make_reader or FunctionReader
        # Metadata changes the ops of the functions above it.
        self._may_repeat = make_reader is None and "#[metadata]" not in source.text
        self.lines = Lines(source)
        self.repeats = FunctionCache(self.lines)
        self._tuples = Tuples("{}.{}", len(source.text))
        self._module = Module()
        self._functions: list[Function] = []  # of the module that is being read
        self._is_announced = False

    def enter_span(self, span: Span) -> None:
        self.lines.enter_span(span)
        self._forget_module()

    def next_line(self) -> int | None:
        return self.lines.next_number()

    def read_next(self) -> None:
        lines = self.lines
        text, first = lines.take_inside("the log").lstrip(), lines.number
        try:
            with lines.locating_faults():
                self._top_level(text)
        except DumpError:
            if not (_TEMPORARY.match(text) and self.modules.is_at_head(first)):
                raise
            self.modules.add_headless(first)
            self._skip(first, 0, lambda name: False)

    def is_inside_module(self) -> bool:
        return bool(self._functions)

    def skip_module(self, line: int) -> None:
        opening = self.lines.all[line - 1]
        self._skip(line, len(opening) - len(opening.lstrip()), self._is_new_name)

    def leave_span(self, is_last: bool) -> None:
        if is_last and self._is_announced:
            if not self._functions:
                self.modules.begin(self.lines.last)
            self.modules.fail(self.lines.cut_short("the lines that open a module"))
        else:
            self._end_module()

    def _forget_module(self) -> None:
        self._module, self._functions, self._is_announced = Module(), [], False

    def _is_new_name(self, name: str) -> bool:
        is_new = name not in self._module.defined
        self._module.defined.add(name)
        return is_new

    def _skip(self, first: int, outer_indent: int, belongs: Callable[[str], bool]) -> None:
        """Passes over a module from below line `first`. `belongs` says whether a function of some name is in it."""
        self.lines.number = first
        self._tuples.abandon_function()
        while (line := self.lines.take()) is not None:
            text = line.lstrip()
            is_inside = len(line) - len(text) > outer_indent or text.startswith(
                ("}", "{", "%", "let %", "#[m")
            )
            header = _DEF.match(text)
            if not (belongs(header[1]) if header else is_inside):
                self.lines.put_back()
                break
        self._forget_module()

    def _top_level(self, text: str) -> None:
        if header := _DEF.match(text):
            if header[1] in self._module.defined:
                self._end_module()
            self._module.defined.add(header[1])
            if not text.startswith(" = meta[", header.end()):
                self._function(header[1], text[header.end() :], has_signature=True)
            else:
                self._define("def", header[1], text[header.end() :].lstrip(" ="))
        elif text.startswith(("fn (", "fn [")):
            self._alone(text[2:], has_signature=True)
        elif _EXPRESSION.match(text):
            self._alone(text, has_signature=False)
        elif header := _TYPE.match(text):
            self._end_module()
            self.modules.note_preamble(self.lines.number)
            constructors = self._constructors(Tokens(text[header.end() :], self.lines, "a type definition"))
            self._define("type", header[1], f"{header[0]}{constructors}}}")
        elif _VERSION.match(text):
            self._end_module()
            self.modules.note_preamble(self.lines.number)
            self._is_announced = True
        elif text == "#[metadata]":
            self._metadata()
        elif _KERNEL.match(text):
            self._module.kernel_lines.append(self.lines.all[self.lines.number - 1])
            self._is_announced = False
        elif self.lines.number == self.lines.last and _is_cut_opening(text):
            self._is_announced = True
        elif text == "}" and self.modules.is_at_head(self.lines.number):
            self.modules.add_headless(self.lines.number)
        elif not text.startswith(_PRINTER_NOTES):
            # Kernels are in another language, so their lines cannot be told from the log's.
            if self._module.kernel_lines:
                self._module.kernel_lines.append(self.lines.all[self.lines.number - 1])
                return
            self._end_module()
            if not self._is_announced:
                self.modules.note_other_line(text, self.lines.number)

    def _function(self, name: str, opening: str, has_signature: bool) -> None:
        first, calls = self.lines.number, self._module.first_calls
        key = name, frozenset(self._module.constructors)
        function = self.repeats.take(key, 0, calls)
        if function is None:
            module = replace(self._module, first_calls={})
            reader = self._make_reader(self.lines, module, self._tuples, name, opening)
            function = Function(name, reader.body, 0, reader.read(has_signature))
            for called, line in module.first_calls.items():
                calls.setdefault(called, line)
            if self._may_repeat and has_signature:
                self.repeats.keep(key, first, function, module.first_calls)
        if not self._functions:
            self.modules.begin(first)
        function.module = self.modules.current
        self._functions.append(function)
        self._is_announced = False

    def _alone(self, opening: str, has_signature: bool) -> None:
        """Reads a function or an expression printed without its module, whose other functions it may call."""
        self._end_module()
        self._function("main", opening, has_signature)
        for name in self._module.first_calls:
            self.modules.note_missing_callee(name)
        self._module.defined.update(["main", *self._module.first_calls])

    def _define(self, kind: str, name: str, text: str) -> None:
        self._module.definitions.append(Definition(kind, name, {SYNTAX: text}, line=self.lines.number))

    def _constructors(self, tokens: Tokens) -> str:
        """Notes the names of a type's constructors, and gives their text."""
        listed = []
        for _ in tokens.each_until("}"):
            if not notation.is_word(tokens.ahead()):
                raise tokens.unexpected("a constructor")
            self._module.constructors.add(name := tokens.take())
            listed.append(name + (tokens.group() if tokens.peek() == "(" else ""))
        self._is_announced = True
        return ", ".join(listed)

    def _end_module(self) -> None:
        module = self._module
        if not self._functions:
            return
        self.modules.functions += self._functions
        if module.kernel_lines:
            module.definitions.append(Definition("kernel", "", KernelText(module.kernel_lines)))
        self.modules.definitions += (replace(one, module=self.modules.current) for one in module.definitions)
        for name, line in module.first_calls.items():
            # Kernels are printed without the names that they go by.
            if name not in module.defined and not module.kernel_lines:
                self.modules.fail(
                    self.lines.source.error(f"the module has no `@{name}`; it may be cut short", line)
                )
                break
        self._module, self._functions = Module(), []

    def _metadata(self) -> None:
        from logicmatch.formats.tvm.relay.read.metadata import Metadata

        try:
            metadata = Metadata(self.lines)
            for value in self._module.entries:
                stated, value.tensor = metadata.constant(value.name)
                value.scalar = value.tensor and value.tensor.scalar()
                value.type = stated if value.type == UNKNOWN_TYPE else value.type
            for function in self._functions:
                function.attributes = {k: metadata.resolve(v) for k, v in function.attributes.items()}
                for op in function.body.walk():
                    if not op.attributes:
                        continue
                    attributes = {key: metadata.resolve(value) for key, value in op.attributes.items()}
                    hidden = op.attributes.get(HIDDEN_ATTRIBUTES)
                    if isinstance(hidden, str) and hidden.startswith("meta["):
                        del attributes[HIDDEN_ATTRIBUTES]
                        defaults = DEFAULTS.get(op.kind, {})
                        attributes = {**defaults, **metadata.fields(hidden, defaults), **attributes}
                    op.attributes = attributes
        except LAYOUT_FAULTS:
            raise ParseError("the metadata that ends here is not a table of TVM's nodes") from None
        self._end_module()


def _is_cut_opening(text: str) -> bool:
    is_type_header = re.fullmatch(r"type \w+(?:\[[\w, ]*\]?)?", text) is not None
    return is_type_header or any(opening.startswith(text) for opening in _OPENINGS)
