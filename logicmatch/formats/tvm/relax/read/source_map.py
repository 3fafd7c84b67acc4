"""Builds the source map of a Relax dump, by reading it again and recording where each expression stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.patching import TextSpan
from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.relax.read.expressions import Builder, Module, is_plain_op
from logicmatch.formats.tvm.relax.read.function import Binding, FunctionReader
from logicmatch.formats.tvm.relax.read.module import read
from logicmatch.formats.tvm.relax.read.notation import OUTPUT_KEYS, TYPE_ARGUMENT_KEYS, arguments_in, type_in
from logicmatch.formats.tvm.relax.read.syntax import PLAIN_TENSOR, Node, tokenize
from logicmatch.formats.tvm.source_map import Dataflow, SourceMap, SourceMapCache
from logicmatch.formats.tvm.tuples import Meaning, Stated, Tuples
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Function, Region, Value

_NAME = r"(?!(?:inf|nan|True|False)\b)[^\W\d]\w*+"
_CALL_OF_NAMES = re.compile(
    rf"(?P<name>\w++): (?P<type>{PLAIN_TENSOR}) = (?P<callee>R\.[\w.]++)"
    rf"\((?P<operands>{_NAME}(?:, {_NAME}(?=[,)]))*+)(?:, (?=\w++=)|(?=\)$))(?P<keywords>[^#]*)\)"
)
_DATAFLOW = re.compile(r"with\s+R\.dataflow\b")


class RelaxSourceMap(SourceMap):
    """A source map with a builder for each top-level function, which knows its module and its symbols."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, "#")
        self.builders: list[Builder] = []


@SourceMapCache
def source_map_of(graph: Graph) -> RelaxSourceMap:
    source_map = RelaxSourceMap(graph.source)
    read(graph.source, partial(_MappingReader, source_map))
    source_map.refer_to(graph)
    return source_map


class _MappingBuilder(Builder):
    """A builder that records each expression that it evaluates."""

    source_map: SourceMap
    token_spans: list[TextSpan]  # those of the statement that is being read

    def evaluate(self, node: Node, name: str | None = None, stated: Stated = UNKNOWN_TYPE) -> Meaning:
        source_map, count, (start, end) = self.source_map, len(self.region.ops), self._span_of(node)
        if node.kind == "call" and (called := self.scopes.find(node.text)):
            at = source_map.text.index(node.text, start)
            source_map.add_name(node.text, at, at + len(node.text), called, called)
        meaning = super().evaluate(node, name, stated)
        base = node
        while base.kind == "index":
            base = base.parts[0]
        if base.kind == "word" and (whole := self.scopes.find(base.text)) is not None:
            source_map.add_name(base.text, start, end, meaning, whole)
        elif node.kind in ("tuple", "list") or node.text == "R.tuple":
            source_map.add_expression("tuple", start, end, meaning)
        elif node.kind == "index" and base.kind != "word":
            source_map.add_expression("item", start, end, meaning)
        elif len(self.region.ops) > count:
            source_map.add_expression("op", start, end, meaning, self.region.ops[-1])
            for part in node.parts:
                if part.kind == "keyword" and part.text in OUTPUT_KEYS + TYPE_ARGUMENT_KEYS:
                    self.annotate(meaning, part.parts[0])
        else:
            source_map.add_expression("literal", start, end, meaning)
        return meaning

    def annotate(self, meaning: Meaning, node: Node) -> None:
        """Keeps a type as it is written, because the graph cannot express shapes, objects and devices."""
        if isinstance(meaning, Value) and node.kind not in ("list", "tuple"):
            self.source_map.annotations.setdefault(meaning, self.source_map.text[slice(*self._span_of(node))])
        elif node.kind in ("list", "tuple") or node.text == "R.Tuple":
            is_wrapped = node.kind == "tuple" and len(node.parts) == 1
            items = meaning if isinstance(meaning, list) and not is_wrapped else [meaning]
            for item, part in zip(items, node.parts, strict=False):
                self.annotate(item, part)

    def _operand(self, node: Node, prefer_number: bool) -> list[Value] | list[None]:
        count = len(self.source_map.expressions)
        values = super()._operand(node, prefer_number)
        if len(self.source_map.expressions) == count and values and (literal := values[0]):
            self.source_map.add_expression("literal", *self._span_of(node), literal)
        return values

    def _span_of(self, node: Node) -> TextSpan:
        first, stop = node.span
        return self.token_spans[first][0], self.token_spans[stop - 1][1]


class _MappingReader(FunctionReader):
    """A function reader that records each block and statement."""

    _builder: _MappingBuilder

    def __init__(self, source_map: RelaxSourceMap, lines: Lines, module: Module, tuples: Tuples) -> None:
        super().__init__(lines, module, tuples)
        self._source_map = source_map
        self._builder = _MappingBuilder(lines.source, module, tuples)
        self._builder.source_map, source_map.opened = source_map, tuples.opened
        source_map.builders.append(self._builder)

    def read(self, decorator: str, indent: int, module_number: int) -> Function:
        with self._source_map.block(self._builder.body):
            return super().read(decorator, indent, module_number)

    @contextmanager
    def _new_region(self) -> Iterator[Region]:
        with super()._new_region() as region, self._source_map.block(region):
            yield region

    def _tokens(self, text: str) -> list[str]:
        lines, first = self._lines, self._lines.number
        tokens, self._builder.token_spans = super()._tokens(text), []
        for number, line in enumerate([text, *lines.all[first : lines.number]], first):
            on_line = tokens if first == lines.number else tokenize(line)
            self._builder.token_spans += self._source_map.token_spans(on_line, line, number)
        return tokens

    def _signature(self, text: str) -> None:
        super()._signature(text)
        self._source_map.open_blocks[-1].parameters += self._builder.scopes.innermost.items()

    def _define(self, name: str, meaning: Meaning, annotation: Node | None) -> None:
        super()._define(name, meaning, annotation)
        if annotation:
            self._builder.annotate(meaning, annotation)

    def _statement(self, text: str, indent: int, ending: str) -> Binding | Node | None:
        source_map, builder = self._source_map, self._builder
        statement, ops = source_map.begin(self._lines.number), builder.region.ops
        if _DATAFLOW.match(text):
            outer, source_map.dataflow = source_map.dataflow, Dataflow(text)
            super()._statement(text, indent, ending)
            source_map.dataflow = outer
            return None
        count = len(ops)
        result = self._call_of_names(text, statement.start) or super()._statement(text, indent, ending)
        statement.end = source_map.line_end(builder.span[1])
        if not isinstance(result, Node):
            statement.name = result[0] if result else ""
            if len(ops) > count and ops[-1].regions:
                meaning = builder.scopes.innermost[statement.name]
                source_map.add_expression("op", statement.start, statement.end, meaning, ops[-1])
            source_map.add(statement)
        elif source_map.dataflow:
            source_map.dataflow.closing = source_map.text[statement.start : statement.end]
            source_map.dataflow.outputs = [part.text for part in result.parts]
        else:
            source_map.add_result(statement)
        return result

    def _call_of_names(self, text: str, start: int) -> Binding | None:
        """Reads a call whose operands are all names without parsing it, as most lines are such calls."""
        found, source_map, builder = _CALL_OF_NAMES.fullmatch(text), self._source_map, self._builder
        if not found or not is_plain_op(found["callee"]):
            return None
        try:
            keywords, stated = arguments_in(found["keywords"]), type_in(found["type"])
        except ParseError:
            return None
        name, words, at = found["name"], found["operands"].split(", "), start + found.start("operands")
        operands = [value for value in map(builder.scopes.find, words) if isinstance(value, Value)]
        if keywords.operands or len(operands) < len(words):
            return None
        for word, value in zip(words, operands, strict=True):
            source_map.add_name(word, at, at + len(word), value, value)
            at += len(word) + len(", ")
        result = builder.emit(found["callee"], [*operands], keywords, name, stated)
        source_map.add_expression(
            "op", start + found.start("callee"), start + len(text), result, builder.region.ops[-1]
        )
        assert isinstance(result, Value)
        builder.scopes.innermost[name], source_map.annotations[result] = result, found["type"]
        return name, stated
