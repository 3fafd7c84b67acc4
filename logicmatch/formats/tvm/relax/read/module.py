"""Finds the modules in a dump or a log, and the Relax functions in each."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from logicmatch.base.errors import DumpError, ParseError
from logicmatch.formats.common.details import LazyTally, tally
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.repeats import RepeatCache
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.banners import find_banners
from logicmatch.formats.tvm.literals import unquote
from logicmatch.formats.tvm.read.definitions import KernelText, add_entries
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.read.repeats import FunctionCache
from logicmatch.formats.tvm.read.saved_tensors import Saved
from logicmatch.formats.tvm.relax.meaning import dialect
from logicmatch.formats.tvm.relax.read.expressions import Module
from logicmatch.formats.tvm.relax.read.function import FunctionReader, next_statement, whole_statement
from logicmatch.formats.tvm.relax.read.quick import QuickReader
from logicmatch.formats.tvm.tuples import Tuples
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import SYNTAX, Attribute, Definition, Function, Op, Region

_MODULE_DECORATORS = ("@I.ir_module", "@tvm.script.ir_module")
_IMPORTS = ("# from tvm.", "# from typing import")
_METADATA = 'metadata = tvm.ir.load_json("""'
_OPENINGS = (*_MODULE_DECORATORS, *_IMPORTS, _METADATA)
_INSIDE_MODULE = re.compile(
    r"(?:with |for .* in |\S+(?:: .*)? = )?[RTI]\.\w|return \S+$|\S+: R\.|(?:\S+ = )?cls\b|def \w+\(.*[RT]\."
)
_SYMBOL = re.compile(r"(\w+) = (?:TypeVar|[IT]\.\w+)\(.*\)")
_CLASS = re.compile(r"class (\w+):")
_MEMBER = re.compile(r"(?:def )?([^\s(\[]+)")
# An entry of the metadata that may stand in an attribute. Nearly all others are constant operands.
_ENTRY_IN_ATTRIBUTE = re.compile(r'metadata\["(?:(?![\w.]*Const)|(?<=[=\[]metadata\[")|(?<=: metadata\["))')
_PACKED_CALL = re.compile(r'R\.call_(?!tir)\w++\((?:R\.\w++\()?("[^"]*+")')
# Annotations, output types and declarations say much again. These are their words, but for the names.
_WORD = (
    r'(?:[^\w"#+*/-]++|#.*|metadata\[[^]]*+\]\[\d++\]|(?![RTI]\.|True\b|False\b)[^\W\d][\w.]*+(?!=))*+'
    r'(?:("(?:(?<=dtype=")\w++|(?:u?int|b?float|bool)\w*+)"|[RTI]\.[\w.]++|\w++(?==)|True|False'
    r'|(?<= )[-+*/](?= )|\d++(?:\.\d*+)?(?:e[-+]?\d++)?(?!\w))|"(?:[^"\\]|\\.)*+"|\w++|.|\Z)'
)

MakeReader = Callable[[Lines, Module, Tuples], FunctionReader]


def read(source: Source, make_reader: MakeReader | None = None) -> Graph:
    """Reads a Relax dump or log. A `make_reader` gets to read every line of every function."""
    reader = _Reader(source, make_reader)
    modules = reader.read()
    reader.repeats.forget()
    reader.lines.release()
    graph = modules.graph(
        dialect(modules.functions)._replace(restated=partial(_restated, source)),
        lambda: source.error("there is no Relax function in this dump", max(reader.lines.last, 1)),
    )
    last = [function for function in graph.functions if function.module == modules.current]
    if reader.ends_in_module and last and all(function.attributes.get("private") for function in last):
        graph.may_be_cut = (
            "the last module has only private functions, so it may be cut short. Print it again"
        )
        graph.warnings.append(graph.may_be_cut)
    if reader.has_entries_in_attributes:
        add_entries(graph, reader.saved)
    return graph


def _restated(source: Source, part: Op | Region) -> Mapping[str, str]:
    if isinstance(part, Op) or part.parent or not part.origin:
        return {}
    text = "\n".join(source.lines[part.origin[0] - 1 : part.origin[1]])
    return LazyTally(text, lambda text: tally("words", re.findall(_WORD, text), _in_one_spelling))


def _in_one_spelling(word: str) -> str:
    """A word as every TVM release would print it. They differ in two keywords, and in digits."""
    if word[0].isdigit():
        return f"{float(word):.15g}"
    return word.replace("out_sinfo", "out_ty").replace("sinfo_args", "ty_args")


class _Reader(LogReader):
    """A reader of the Relax modules in each span."""

    def __init__(self, source: Source, make_reader: MakeReader | None) -> None:
        super().__init__(source, find_banners)
        self._make_reader = make_reader
        self.lines = Lines(source)
        self.repeats = FunctionCache(self.lines)
        self._kernels: RepeatCache[None] = RepeatCache()  # the lines of each one's body, by its signature
        self.saved: dict[tuple[int, str], Saved] = {}  # the metadata's tensors, by module
        self.ends_in_module = False
        self._has_packed_calls = self.has_entries_in_attributes = False
        self._tuples = Tuples("{}[{}]", len(source.text))
        self._member_indent = -1
        self._expect_module()

    def _expect_module(self) -> None:
        """Forgets what the lines above the last module said."""
        self._module = Module()
        self.modules.forget_title()
        self._is_announced = False
        self._imports_relax = False

    def enter_span(self, span: Span) -> None:
        self.lines.enter_span(span)
        self._member_indent, self.ends_in_module = -1, False
        self._expect_module()

    def next_line(self) -> int | None:
        return self.lines.next_number()

    def read_next(self) -> None:
        line = self.lines.take_inside("the log")
        text = line.lstrip()
        with self.lines.locating_faults():
            self._top_level(text, len(line) - len(text))

    def skip_module(self, line: int) -> None:
        self._tuples.abandon_function()
        self._expect_module()
        self.lines.number = line
        opening = self.lines.all[line - 1]
        text = opening.lstrip()
        self._skip_to_opening(len(opening) - len(text) if text.startswith("@") else 0)

    def leave_span(self, is_last: bool) -> None:
        if is_last and self._is_announced:
            self.modules.add_unreadable(self.lines.cut_short("the lines that open a module"))

    def _top_level(self, text: str, indent: int) -> None:
        lines, modules, first = self.lines, self.modules, self.lines.number
        if text.startswith(_MODULE_DECORATORS):
            modules.begin(lines.number)
            self._class(text, indent)
        elif self._has_lost_head(text, indent):
            modules.add_headless(lines.number)
            if _MODULE_DECORATORS[0] in lines.source.text:
                self._skip_to_opening(0)
            return
        elif text.startswith("@R.function"):
            if indent == self._member_indent and not self._is_announced:
                raise ParseError("a stray line parts this function from its module")
            modules.begin(lines.number)
            name = self._function(text, indent).name
            for called in self._module.first_uses:
                if called != name:
                    modules.note_missing_callee(called)
            self._member_indent = -1
        else:
            self._other_line(text)
            return
        modules.warnings += self._module.warnings
        self.saved |= {(modules.current, entry): saved for entry, saved in self._module.constants.items()}
        new_text = self.repeats.take_new_text()
        self.has_entries_in_attributes |= _ENTRY_IN_ATTRIBUTE.search(new_text) is not None
        self._has_packed_calls |= _PACKED_CALL.search(new_text) is not None
        if self._has_packed_calls:  # those functions are found by name when the module runs
            for name in map(
                unquote, dict.fromkeys(_PACKED_CALL.findall("\n".join(lines.all[first : lines.number])))
            ):
                self._define("packed function", name, {"external": name}, first)
        self._expect_module()

    def _has_lost_head(self, text: str, indent: int) -> bool:
        if self._is_announced or not indent or not self.modules.is_at_head(self.lines.number):
            return False
        if text.startswith("@"):  # a function may be printed alone, and indented
            return f"\n{_MODULE_DECORATORS[0]}" in self.lines.source.text
        return _INSIDE_MODULE.match(text) is not None

    def _skip_to_opening(self, outer_indent: int) -> None:
        """Moves to the next line that can open a module."""
        lines = self.lines
        self._member_indent = -1
        while (line := lines.take()) is not None:
            text = line.lstrip()
            is_outside = len(line) - len(text) <= outer_indent
            # A local function has imports of its own. An opening may follow the last words of a cut line.
            opens = any(text.find(opening) >= (0 if is_outside else 1) for opening in _OPENINGS)
            if (
                opens
                or (is_outside and text.startswith("@R.function"))
                or text.startswith(_MODULE_DECORATORS)
            ):
                lines.put_back()
                return
            if is_outside:
                self.modules.note_other_line(text, lines.number)

    def _other_line(self, text: str) -> None:
        """Takes a line of the preamble that the printer writes above a module, or else one of the log."""
        is_last = self.lines.number == self.lines.last
        starts = [at for opening in (*_IMPORTS, _METADATA) if (at := text.find(opening)) >= 0]
        if starts:
            self.modules.note_other_line(text[: min(starts)], self.lines.number)
            self.modules.note_preamble(self.lines.number)
            self._is_announced = True
            self._imports_relax |= text.endswith("import relax as R")
            if _METADATA in text:
                from logicmatch.formats.tvm.relax.read.metadata import read_constants

                self._module.constants = read_constants(text.partition(_METADATA)[2], self.lines)
        elif symbol := _SYMBOL.fullmatch(text):
            self.modules.note_preamble(self.lines.number)
            self._module.symbols.add(symbol[1])
        elif (
            is_last and len(text) > 1 and any(full.startswith(text) for full in _IMPORTS + _MODULE_DECORATORS)
        ):
            self._is_announced = True
        elif self._is_announced and self._imports_relax and text.startswith(("class ", "def ")):
            raise ParseError("expected `@I.ir_module` or `@R.function` above this line")
        elif text.startswith(("@T.prim_func", "@Ts.prim_func")):
            self._expect_module()
        elif not text.startswith("# Metadata omitted"):
            if not _INSIDE_MODULE.match(text):
                self.modules.note_other_line(text, self.lines.number)
            if not is_last and text[0] not in "#@":
                self._is_announced = False

    def _class(self, decorator: str, class_indent: int) -> None:
        lines, module = self.lines, self._module
        if (marker := "".join(whole_statement(decorator, lines))) not in _MODULE_DECORATORS:
            self._define("decorator", "", {SYNTAX: marker[1:]}, lines.number)
        header = _CLASS.fullmatch(next_statement(lines)[1])
        if header is None:
            raise ParseError("expected `class` under `@I.ir_module`")
        module.name = header[1]
        members: set[str] = set()
        has_relax = False
        self._member_indent = -1
        while text := self._next_inside(class_indent):
            indent = len(lines.all[lines.number - 1]) - len(text)
            if self._member_indent < 0:
                self._member_indent = indent
            if indent != self._member_indent:
                raise ParseError("this line is indented unlike the module's other members")
            if text.startswith("@R.function"):
                members.add(self._function(text, indent).name)
                has_relax = True
            elif text.startswith(("@T.prim_func", "@Ts.prim_func", "@I.pyfunc")):
                members.add(self._kernel(text, indent))
            elif "= R.ExternFunc(" in text:
                name, _, *words = whole_statement(text, lines)
                members.add(self._define("R.ExternFunc", name, {SYNTAX: "".join(words)}, lines.number))
                has_relax = True
            elif text.startswith(("I.module_attrs(", "I.module_global_infos(")):
                kind, *words = whole_statement(text, lines)
                self._define(kind, "", {SYNTAX: "".join(words)}, lines.number)
            elif text != "pass":
                raise ParseError("expected a function of the module")
        # Kernels are printed first, and nothing marks their end: only the imports tell that more was due.
        if self._member_indent < 0 or (self._imports_relax and not has_relax):
            raise ParseError("the module ends before its Relax functions")
        self.ends_in_module = lines.number >= lines.last
        for name, line in module.first_uses.items():
            if name not in members:
                raise lines.source.error(f"the module has no function `{name}`; it may be cut short", line)

    def _next_inside(self, outer_indent: int) -> str:
        """The next line that is indented further, if any. A comment further out may open another module."""
        while (line := self.lines.take()) is not None:
            text = line.lstrip()
            if len(line) - len(text) <= outer_indent:
                self.lines.put_back()
                break
            if text[0] != "#":
                return text
        return ""

    def _function(self, decorator: str, indent: int) -> Function:
        if self._make_reader:
            reader = self._make_reader(self.lines, self._module, self._tuples)
            function = reader.read(decorator, indent, self.modules.current)
        else:
            function = self._quick_function(decorator, indent)
        self.modules.functions.append(function)
        return function

    def _quick_function(self, decorator: str, indent: int) -> Function:
        lines, module, first = self.lines, self._module, self.lines.number
        header = "".join(lines.all[first : first + 1]).partition("(")[0]
        key = header, module.name, frozenset(module.symbols), bool(module.constants)
        if function := self.repeats.take(key, self.modules.current, module.first_uses):
            return function
        outer_uses, module.first_uses, warned = module.first_uses, {}, len(module.warnings)
        make_body = None
        try:
            reader = QuickReader(lines, module, self._tuples)
            function = reader.read(decorator, indent, self.modules.current)
            if make_body := reader.finish():
                function.body = make_body(0)
        except (ParseError, DumpError):
            lines.number, module.first_uses = first, {}
            del module.warnings[warned:]
            self._tuples.abandon_function()
            function = FunctionReader(lines, module, self._tuples).read(
                decorator, indent, self.modules.current
            )
        if len(module.warnings) == warned and not module.constants:
            self.repeats.keep(key, first, function, module.first_uses, make_body)
        for name, line in module.first_uses.items():
            outer_uses.setdefault(name, line)
        module.first_uses = outer_uses
        return function

    def _define(self, kind: str, name: str, attributes: Mapping[str, Attribute], line: int) -> str:
        self.modules.definitions.append(Definition(kind, name, attributes, None, self.modules.current, line))
        return name

    def _kernel(self, decorator: str, indent: int) -> str:
        """Keeps the text of a function in another language, and gives its name."""
        first = self.lines.number
        if decorator.count("(") != decorator.count(")"):
            whole_statement(decorator, self.lines)
        text = next_statement(self.lines)[1]
        header = _MEMBER.match(text)
        if header is None or not text.startswith("def "):
            raise ParseError("expected `def` under the decorator")
        if not text.endswith(":"):
            whole_statement(text, self.lines)
        lines, signature, last, end = self.lines, text, ":", 0
        start = lines.number
        if repeated := self._kernels.find(signature, lines.all, start):
            lines.number += len(repeated[0]) - 1
        while text := self._next_inside(indent):
            last, end = text, lines.number
        if last != ":":
            self._kernels.keep(signature, lines.all[start:end], None)
        if (
            last.endswith((":", ","))
            or last.count("(") > last.count(")")
            or last.count("[") > last.count("]")
        ):
            raise ParseError(f"function {header[1]} ends too early")
        kept = KernelText(lines.all[first - 1 : end])
        return self._define("kernel", header[1], kept, first)
