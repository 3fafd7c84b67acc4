"""Finds the FX graphs in a printout or a log: listings, generated code and exported programs."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Iterator

from logicmatch.base.errors import NotADumpError, ParseError
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.banners import find_banners, record_title
from logicmatch.formats.fx.meaning import OUTERMOST, dialect
from logicmatch.formats.fx.read import signatures
from logicmatch.formats.fx.read.builder import Builder
from logicmatch.formats.fx.read.lines import CodeLines
from logicmatch.formats.fx.read.listing import parse_node
from logicmatch.formats.fx.read.locations import PrintedLocations
from logicmatch.formats.fx.read.nodes import GET_ATTR, OUTPUT, Node, Ref
from logicmatch.formats.fx.read.quick import QuickLines
from logicmatch.formats.fx.read.sizes import known_ranges
from logicmatch.formats.fx.read.statements import RELEASE, Body
from logicmatch.formats.fx.read.subgraphs import mark_subgraphs, mark_writing_calls, taken_subgraphs
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, ShapeScope

# TORCH_LOGS puts a file's path before the outermost class.
_CLASS = re.compile(r"(?:(\S+|<eval_with_key>.*) )?class (\S+)\(torch\.nn\.Module\):")
_FORWARD = re.compile(r"def forward\(\s*(?:self\b|$)")
_LISTING = re.compile(r"(?:.*: )?graph\((?!%).*\):")  # TorchScript names its inputs `%x`
_GENERATED = re.compile(rf'{RELEASE.pattern}|\w: "(?:[a-z]+\d+\w*\[|Sym\()')
_INSIDE_GRAPH = re.compile(rf"{_GENERATED.pattern}| = torch\.ops\.|users=\d+\] = \w+\[target=|^return [(\[]")
_LATER_GRAPH = re.compile(r"ExportedProgram:|TRACED GRAPH")
_COMMENT = re.compile(r"""(?:[^#"']++|"[^"]*+"|'[^']*+')*+(?=#)""")
_SUBGRAPH = re.compile(
    r"(?:\w*(?:graph|body|_fn)|submod|cond_true|cond_false|score_mod)(?:_\d+)+|(?:\w*graph|sdpa_score|sdpa_mask)\d+"
)
_MENTION = re.compile(r"(?m)^ *#.*|;  .*|(?<![\w.=])(\w+)")


def read(source: Source) -> Graph:
    with warnings.catch_warnings():
        # Python's parser warns about odd literals, which are the dump's business.
        warnings.simplefilter("ignore")
        reader = _Reader(source)
        modules = reader.read()
    advice = "If this is a model's source, save what print(torch.export.export(model, inputs)) prints."
    return modules.graph(
        dialect(modules.functions, PrintedLocations(source), reader.signatures),
        lambda: NotADumpError("there is no FX graph here", file=source.name, advice=advice),
    )


class _Reader(LogReader):
    """A reader of the graphs in each span of a printout or a log."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, find_banners, decoration="=-*")
        self._lines = CodeLines(source)
        self._scope = ShapeScope()
        self._builders: dict[str, Builder] = {}  # of the module's functions
        self._is_cut_at_banner = False
        self.signatures = signatures.Signatures()

    def enter_span(self, span: Span) -> None:
        self._lines.enter_span(span)
        # Too few lines for any graph follow the banner.
        self._is_cut_at_banner = bool(span.banner and self.modules) and not self._lines.peek(1)

    def next_line(self) -> int | None:
        return self._lines.next_line if self._lines.peek() else None

    def read_next(self) -> None:
        try:
            self._read_outermost()
        except ParseError as fault:
            if self._lines.may_be_cut():
                raise self._lines.cut_short("a line of the graph") from None
            raise self.source.error(str(fault), self._lines.line) from None

    def skip_module(self, line: int) -> None:
        self._lines.go_to(line - 1)
        indent = self._lines.indent()
        self._lines.go_to(line)
        self._skip_to_opening(indent)

    def leave_span(self, is_last: bool) -> None:
        if is_last and self._is_cut_at_banner and self.modules.has_banner:
            self.modules.add_unreadable(self._lines.cut_short("a graph's heading"))

    def _skip_to_opening(self, outer_indent: int) -> None:
        """Moves to the next line that can open a module."""
        lines = self._lines
        while text := lines.peek():
            indent, named = lines.indent(), _CLASS.fullmatch(text)
            if (named and named[1]) or text.endswith("ExportedProgram:") or _LISTING.fullmatch(text):
                return
            if text == "TRACED GRAPH" or (indent <= outer_indent and (named or _FORWARD.match(text))):
                return
            lines.take("the log")
            if indent <= outer_indent + 1:
                self.modules.note_other_line(record_title(text) or text, lines.line)

    def _read_outermost(self) -> None:
        lines, modules = self._lines, self.modules
        text, following = lines.peek(), lines.peek(1)
        if text.endswith("ExportedProgram:") and (not following or following.startswith("class")):
            self._read_exported_program()
        elif modules.is_at_head(lines.next_line) and self._is_inside_graph(text):
            modules.add_headless(1)
            lines.take("the log")
            self._skip_to_opening(0)
        elif _CLASS.fullmatch(text) and self._is_generated(1):
            self._start_module()
            self._read_classes()
        elif _FORWARD.match(text) and self._is_generated(0):
            self._start_module()
            for name in sorted(self._read_forward(OUTERMOST)):
                modules.note_missing_callee(name)
        elif _LISTING.fullmatch(text) and following.startswith(("%", "return")):
            self._read_listing()
        elif _LISTING.fullmatch(text) and not following:
            raise self._lines.cut_short("a graph")
        elif text == "TRACED GRAPH" and modules.titles and not lines.peek(3):
            raise self._lines.cut_short("a graph's heading")
        elif (
            text.startswith("%")
            and "users=" in text
            and "[target=" in text
            and modules.titles
            and not modules.next_title
        ):
            raise self.source.error("this node is in no graph", lines.next_line)
        else:
            modules.note_other_line(record_title(lines.take("the log")) or text, lines.line)

    def _is_inside_graph(self, text: str) -> bool:
        if _CLASS.fullmatch(text) or _FORWARD.match(text):  # a subgraph's, if it is indented as those are
            return self._lines.indent() >= 8 and _LATER_GRAPH.search(self.source.text) is not None
        return _INSIDE_GRAPH.search(text) is not None

    def _is_generated(self, ahead: int) -> bool:
        """Whether FX wrote the `forward` that starts so many lines on. People write those too."""
        lines = self._lines
        if ahead and re.search(r"class (?:GraphModule|<lambda>)\(", lines.peek()):
            return True
        if not _FORWARD.match(lines.peek(ahead)):
            return bool(self.modules.titles) and not lines.peek(ahead + 1)
        for index, text in enumerate(lines.upcoming(ahead)):
            if index and text.startswith(("def ", "class ")):
                return False
            if _GENERATED.search(text):
                return True
            if text.startswith("return"):
                return False
        return bool(self.modules.titles)

    def _start_module(self) -> None:
        self.modules.begin(self._lines.next_line)
        self._scope, self._builders = ShapeScope(), {}

    def _add_function(self, name: str, builder: Builder, output: Node, first: int) -> None:
        builder.add(output)
        if self._lines.may_be_cut() and isinstance(returned := output.arguments[0], Ref):
            self._check_last_name(builder, returned.name, first)
        builder.numbers.clear()
        self._builders[name] = builder
        body = builder.body_builder.finish()(0) if builder.body_builder.has_rows() else builder.region
        function = Function(name, body, self.modules.current, scope=self._scope, details=builder.details)
        self.modules.functions.append(function)

    def _check_last_name(self, builder: Builder, returned: str, first: int) -> None:
        """Refuses a last line that may be cut: `return relu_1`, where nothing else mentions `relu_12`."""
        mentions = Counter(_MENTION.findall("\n".join(self.source.lines[first - 1 :])))
        if any(
            name.startswith(returned) and mentions[name] < 2 for name in (*builder.names(), *builder.numbers)
        ):
            raise self._lines.cut_short("the last line")

    def _read_listing(self) -> None:
        lines, builder = self._lines, Builder(self.source)
        self._start_module()
        lines.take("a graph")
        first, miscounted = lines.line, 0
        while True:
            node, users = parse_node(lines.take("a graph"), lines.line)
            miscounted += users
            if node.kind == OUTPUT:
                break
            builder.add(node)
            if node.kind == GET_ATTR and _SUBGRAPH.fullmatch(node.name):
                self.modules.note_missing_callee(node.name)
        builder.details |= {"users stated but not shown": miscounted} if miscounted else {}
        builder.region.origin = {}
        self._add_function(OUTERMOST, builder, node, first)

    def _read_exported_program(self) -> None:
        lines = self._lines
        self._start_module()
        lines.take("an exported program")
        self._read_classes()
        heading, colon, text = lines.take("an exported program").partition(":")
        if heading != "Graph signature" or not colon:
            raise ParseError("expected `Graph signature:`")
        listed = [text.strip()] if text.strip() else []
        while not (text := lines.take("the graph signature")).startswith("Range constraints:"):
            if text.endswith("ExportedProgram:") or _FORWARD.match(text):
                raise ParseError("the exported program above has no `Range constraints:`")
            listed.append(text)
        specs, ranges = signatures.printed_specs(listed), signatures.printed_ranges(text)
        if not text.endswith("}") or ranges is None:
            raise ParseError("expected `Range constraints: {...}`")
        if specs is None:
            raise ParseError("the graph signature above has a line that is no `name: ROLE`")
        self._scope.known.update(known_ranges(ranges))
        signatures.leave_weights_unread(self._builders[OUTERMOST].arguments(), specs)
        self.signatures.texts[self.modules.current] = {"signature": signatures.roles_text(specs)}
        self.signatures.ranges[self.modules.current] = ranges

    def _read_classes(self) -> None:
        """Reads a module, then those nested in it: the branches and bodies of its higher-order ops."""
        lines = self._lines
        lines.take("a class")
        outermost = lines.indent()
        enclosing: list[tuple[int, str]] = []
        awaited = self._read_forward(OUTERMOST)
        while (nested := _CLASS.fullmatch(lines.peek())) and not nested[1] and lines.indent() >= outermost:
            indent = lines.indent()
            if indent == outermost == 0:
                break
            lines.take("a class")
            enclosing = [*(entry for entry in enclosing if entry[0] < indent), (indent, nested[2])]
            path = ".".join(name for _, name in enclosing)
            awaited.discard(path)
            awaited |= {f"{path}.{name}" for name in self._read_forward(path)}
        if awaited:
            raise self.source.error(f"the dump is cut short: it lacks subgraph `{min(awaited)}`", lines.line)
        regions = {name: builder.region for name, builder in self._builders.items()}
        mark_subgraphs(regions)
        mark_writing_calls(regions)

    def _read_forward(self, name: str) -> set[str]:
        """Reads a `forward` method, and gives the subgraphs that its higher-order ops take."""
        lines, within = self._lines, f"the graph `{name}`"
        parts = [_without_comment(lines.take(within))]
        first = lines.line
        if not _FORWARD.match(parts[0]):
            raise ParseError("expected `def forward(self, ...):`")
        while not parts[-1].endswith(":"):
            parts.append(_without_comment(lines.take(within)))
        lines.line = first
        body = Body(self.source, " ".join(parts), first)
        quick = QuickLines(body.builder, self.source.lines)
        while body.output is None:
            if quick.builder is not body.builder:
                quick = QuickLines(body.builder, self.source.lines)
            lines.go_to(quick.take(lines.next_line - 1))
            for text, line in self._statement(within):
                body.add(text, line)
                quick.learn()
        body.builder.region.origin = body.attribute_paths
        self._add_function(name, body.builder, body.output, first)
        return {
            path
            for op in body.builder.region.ops
            for path in taken_subgraphs(op, body.attribute_paths)
            if _SUBGRAPH.fullmatch(path)
        }

    def _statement(self, within: str) -> Iterator[tuple[str, int]]:
        """The next statement's text and line, unless what comes next is a node's metadata."""
        lines = self._lines
        parts, line = [lines.take(within)], lines.line
        if parts[0] == '"""':
            while lines.take(within) != '"""':
                pass
            return
        if parts[0].startswith("return") and parts[0][-1] in "([":
            while parts[-1][0] not in ")]":
                parts.append(_without_comment(lines.take(within)))
        yield " ".join(parts), line


def _without_comment(text: str) -> str:
    code = _COMMENT.match(text) if "#" in text else None
    return code[0].rstrip() if code else text
