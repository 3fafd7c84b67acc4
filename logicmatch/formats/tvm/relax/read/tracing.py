"""Reads Relax once more, noting where everything stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.outline import Dataflow, Outline, Statement, Tracing
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.relax.read.expressions import Builder, Module
from logicmatch.formats.tvm.relax.read.function import FunctionReader
from logicmatch.formats.tvm.relax.read.module import read
from logicmatch.formats.tvm.relax.read.notation import OUTPUT_KEYS, TYPE_ARGUMENT_KEYS, arguments_in
from logicmatch.formats.tvm.relax.read.ordinary import Binding
from logicmatch.formats.tvm.relax.read.syntax import PLAIN_TENSOR, Node, Parser, tokenize
from logicmatch.formats.tvm.tuples import Meaning, Stated, Tuples
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Function, Region, Value

_OF_NAMES = re.compile(
    rf"\w++: (?P<type>{PLAIN_TENSOR}) = (?P<call>R\.[\w.]++)"
    r"\((?P<names>[^\W\d]\w*+(?:, [^\W\d]\w*+(?=[,)]))*+)(?:, (?=\w++=)|(?=\)$))(?P<rest>[^#]*)\)"
)


class RelaxOutline(Outline):
    """`builders` holds what was known at the end of each top-level function: its module and its symbols."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, "#")
        self.builders: list[Builder] = []
        self.spans: dict[int, tuple[int, int, Node]] = {}  # holding a node keeps its id its own

    def span(self, node: Node) -> tuple[int, int]:
        return self.spans[id(node)][:2]

    def annotate(self, meaning: Meaning, node: Node) -> None:
        """Keep a type as it is written: the graph has no words for shapes, objects and devices."""
        is_tuple = node.kind in ("list", "tuple") or node.text == "R.Tuple"
        if isinstance(meaning, Value) and node.kind not in ("list", "tuple"):
            self.annotations.setdefault(meaning, self.text[slice(*self.span(node))])
        elif is_tuple:
            is_wrapped = isinstance(meaning, Value) or (node.kind == "tuple" and len(node.parts) == 1)
            items = meaning if isinstance(meaning, list) and not is_wrapped else [meaning]
            for item, part in zip(items, node.parts, strict=False):
                self.annotate(item, part)


@Tracing
def trace(graph: Graph) -> RelaxOutline:
    outline = RelaxOutline(graph.source)
    read(graph.source, partial(_Tracer, outline))
    outline.refer_to(graph)
    return outline


def _only_attributes(arguments: str) -> bool:
    try:
        return not arguments_in(arguments).operands
    except ParseError:
        return False


class _Token(str):
    start: int


class _PlacingParser(Parser):
    def __init__(self, tokens: list[str], outline: RelaxOutline) -> None:
        super().__init__(tokens)
        self._outline = outline

    def to_end(self) -> Node:
        return self._placed(self._at, super().to_end())

    def expression(self, depth: int = 0) -> Node:
        return self._placed(self._at, super().expression(depth))

    def _atom(self, depth: int) -> Node:
        return self._placed(self._at, super()._atom(depth))

    def _placed(self, start: int, node: Node) -> Node:
        first, last = self._tokens[start], self._tokens[self._at - 1] or self._tokens[self._at - 2]
        assert isinstance(first, _Token) and isinstance(last, _Token)
        self._outline.spans[id(node)] = first.start, last.start + len(last), node
        return node


class _TracingBuilder(Builder):
    outline: RelaxOutline

    def evaluate(self, node: Node, name: str | None = None, stated: Stated = UNKNOWN_TYPE) -> Meaning:
        outline, count = self.outline, len(self.region.ops)
        if id(node) not in outline.spans:  # an index that another follows
            return super().evaluate(node, name, stated)
        start, end = outline.span(node)
        if isinstance(node.text, _Token) and (called := self.scopes.find(node.text)) and node.kind == "call":
            self._name(node.text, node.text.start, node.text.start + len(node.text), called)
        meaning = super().evaluate(node, name, stated)
        base = node
        while base.kind == "index":
            base = base.parts[0]
        if base.kind == "word" and self.scopes.find(base.text) is not None:
            self._name(base.text, start, end, meaning)
        elif node.kind in ("tuple", "list") or node.text == "R.tuple":
            outline.phrase("tuple", start, end, meaning)
        elif node.kind == "index" and base.kind != "word":
            outline.phrase("item", start, end, meaning)
        elif len(self.region.ops) > count:
            outline.phrase("op", start, end, meaning, self.region.ops[-1])
            for part in node.parts:
                if part.kind == "keyword" and part.text in OUTPUT_KEYS + TYPE_ARGUMENT_KEYS:
                    outline.annotate(meaning, part.parts[0])
        else:
            outline.phrase("literal", start, end, meaning)
        return meaning

    def _operand(self, node: Node, prefer_number: bool) -> list[Value] | list[None]:
        count = len(self.outline.phrases)
        values = super()._operand(node, prefer_number)
        if len(self.outline.phrases) == count and values and (literal := values[0]):
            self.outline.phrase("literal", *self.outline.span(node), literal)
        return values

    def _name(self, name: str, start: int, end: int, meaning: Meaning) -> None:
        phrase = self.outline.phrase("name", start, end, meaning)
        phrase.name, phrase.whole = str(name), self.scopes.find(name)


class _Tracer(FunctionReader):
    def __init__(self, outline: RelaxOutline, lines: Lines, module: Module, tuples: Tuples) -> None:
        super().__init__(lines, module, tuples)
        self._outline = outline
        self._builder = builder = _TracingBuilder(lines.source, module, tuples)
        self._type: Node | None = None  # the last annotation read
        builder.outline, outline.opened = outline, tuples.opened
        outline.builders.append(builder)

    def read(self, decorator: str, indent: int, module_number: int) -> Function:
        with self._outline.block(self._builder.body):
            return super().read(decorator, indent, module_number)

    @contextmanager
    def _new_region(self) -> Iterator[Region]:
        with super()._new_region() as region, self._outline.block(region):
            yield region

    def _ordinary(self, text: str) -> Binding | None:
        """The short cut, for a call whose operands are all names: where those stand is plain without a parse."""
        found, outline, builder = _OF_NAMES.fullmatch(text), self._outline, self._builder
        if not found or not _only_attributes(found["rest"]):
            return None
        operands = [(name, builder.scopes.find(name)) for name in found["names"].split(", ")]
        if not (bound := super()._ordinary(text)):
            return None
        statement, meaning = outline.begin(builder.span[0]), builder.scopes.innermost[bound[0]]
        at = statement.start + found.start("names")
        for name, operand in operands:
            assert operand is not None
            phrase = outline.phrase("name", at, at + len(name), operand)
            phrase.name, phrase.whole, at = name, operand, phrase.end + len(", ")
        outline.phrase(
            "op", statement.start + found.start("call"), statement.end, meaning, builder.region.ops[-1]
        )
        assert isinstance(meaning, Value)
        outline.annotations[meaning] = found["type"]
        outline.add(self._finished(statement, bound, has_regions=False))
        return bound

    def _signature(self, text: str) -> Parser:
        return self._parser(self._tokens(text))

    def _tokens(self, text: str) -> list[str]:
        lines, first = self._lines, self._lines.number
        super()._tokens(text)
        tokens: list[str] = []
        for number, line in enumerate([text, *lines.all[first : lines.number]], first):
            offset, at = self._outline.line_end(number) - len(line), 0
            for token in map(_Token, tokenize(line)):
                at = line.index(token, at) + len(token)
                token.start = offset + at - len(token)
                tokens.append(token)
        return tokens

    def _parser(self, tokens: list[str]) -> Parser:
        return _PlacingParser(tokens, self._outline)

    def _annotation(self, parser: Parser) -> Stated:
        is_annotated = parser.peek() == ":"
        stated = super()._annotation(parser)
        self._type = next(reversed(self._outline.spans.values()))[2] if is_annotated else None
        return stated

    def _parameter(self, name: str, stated: Stated) -> None:
        super()._parameter(name, stated)
        self._outline.open_blocks[-1].parameters.append((str(name), self._annotated(name)))

    def _binding(self, parser: Parser) -> Binding | None:
        if bound := super()._binding(parser):
            self._annotated(bound[0])
        return bound

    def _annotated(self, name: str) -> Meaning:
        meaning = self._builder.scopes.innermost[name]
        if self._type:
            self._outline.annotate(meaning, self._type)
        return meaning

    def _block(self, outer_indent: int, ending: str) -> Binding | Node | None:
        last, outline = super()._block(outer_indent, ending), self._outline
        if isinstance(last, Node) and outline.dataflow:
            start = outline.begin(self._builder.span[0]).start
            outline.dataflow.closing = outline.text[start : outline.line_end(self._lines.number)]
            outline.dataflow.outputs = [str(part.text) for part in last.parts]
        return last

    def _statement(self, tokens: list[str], indent: int) -> Binding | None:
        outline = self._outline
        statement, outer = outline.begin(self._builder.span[0]), outline.dataflow
        if tokens[:2] == ["with", "R.dataflow"]:
            outline.dataflow = Dataflow(outline.text[statement.start : statement.end])
            super()._statement(tokens, indent)
            outline.dataflow = outer
            return None
        bound = super()._statement(tokens, indent)
        outline.add(self._finished(statement, bound, has_regions=tokens[-1] == ":"))
        return bound

    def _local_function(self, decorator: str, indent: int) -> Binding:
        statement = self._outline.begin(self._lines.number)
        bound = super()._local_function(decorator, indent)
        self._outline.add(self._finished(statement, bound, has_regions=True))
        return bound

    def _return(self, node: Node) -> None:
        statement, block = self._outline.begin(self._builder.span[0]), self._outline.open_blocks[-1]
        super()._return(node)
        statement.index = len(block.statements)
        block.result = self._finished(statement, None, has_regions=False)

    def _function(self, decorator: str, indent: int, own: Value | None) -> tuple[str, dict[str, Attribute]]:
        name, attributes = super()._function(decorator, indent, own)
        if own:
            self._outline.open_blocks[-1].parameters.insert(0, (name, own))
        return name, attributes

    def _finished(self, statement: Statement, bound: Binding | None, has_regions: bool) -> Statement:
        builder, outline = self._builder, self._outline
        statement.end, statement.name = outline.line_end(builder.span[1]), str(bound[0]) if bound else ""
        if has_regions:
            meaning = builder.scopes.innermost[statement.name]
            outline.phrase("op", statement.start, statement.end, meaning, builder.region.ops[-1])
        statement.phrase = outline.claim(statement.start)
        return statement
