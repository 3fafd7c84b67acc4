"""Builds the source map of a Relay dump, by reading it again and recording where each expression stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.relay.read.function import FunctionReader, Module
from logicmatch.formats.tvm.relay.read.module import read
from logicmatch.formats.tvm.relay.read.scopes import REBOUND
from logicmatch.formats.tvm.relay.read.tokens import Tokens
from logicmatch.formats.tvm.source_map import Expression, SourceMap, SourceMapCache, Statement
from logicmatch.formats.tvm.tuples import Meaning, Stated, Tuples
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Op, Region, Value


@SourceMapCache
def source_map_of(graph: Graph) -> SourceMap:
    source_map = SourceMap(graph.source, "//")
    read(graph.source, partial(_MappingReader, source_map))
    source_map.refer_to(graph)
    return source_map


class _TokensWithSpans(Tokens):
    """Tokens that know where they stand in the dump."""

    def __init__(self, text: str, lines: Lines, source_map: SourceMap) -> None:
        self._source_map, self._cursor = source_map, lines
        self._spans = [(0, 0)]  # that of the last token of the lines before, then those of this line's
        super().__init__(text, lines)

    def load(self, line: str) -> None:
        super().load(line)
        self._spans[:] = (
            self._spans[-1],
            *self._source_map.token_spans(self._reversed[:1:-1], line, self._cursor.number),
        )

    def skip_to(self, end: int) -> None:
        """Notes that the text up to this offset was read without tokens."""
        self._spans[:] = [(end, end)]

    def end(self) -> int:
        """The offset at which the last token taken ends."""
        return self._spans[1 - len(self._reversed)][1]

    def start(self) -> int:
        """The offset at which the next token starts."""
        self.ahead()
        return self._spans[2 - len(self._reversed)][0]


class _MappingReader(FunctionReader):
    """A function reader that records each block, statement and expression."""

    _tokens: _TokensWithSpans

    def __init__(
        self, source_map: SourceMap, lines: Lines, module: Module, tuples: Tuples, name: str, opening: str
    ) -> None:
        super().__init__(lines, module, tuples, name, opening)
        self._source_map = source_map
        self._tokens = _TokensWithSpans(opening, lines, source_map)
        self._starts: list[int] = []  # of the expressions being read
        self._block_depths = [0]
        self._begun: list[Statement] = []  # what each open sequence has come to
        source_map.opened = tuples.opened

    def read(self, has_signature: bool) -> dict[str, Attribute]:
        with self._source_map.block(self.body):
            return super().read(has_signature)

    @contextmanager
    def _new_region(self) -> Iterator[Region]:
        self._block_depths.append(self._depth)
        with super()._new_region() as region, self._source_map.block(region):
            yield region
        self._block_depths.pop()

    def _ordinary(self, found: re.Match[str]) -> None:
        source_map, number = self._source_map, self._lines.number
        statement = source_map.begin(number)
        offset = statement.end - len(found.string)
        at = offset + found.start(4)
        for word in found[4].removesuffix(", ").split(", ") if found[4] else ():
            self._add_name(word, at, at + len(word), self._names.get(word))
            at += len(word) + len(", ")
        self._starts.append(offset + found.start(3))
        self._tokens.skip_to(offset + found.end(6))
        super()._ordinary(found)
        self._starts.pop()
        statement.name = found[1]
        source_map.add(statement)

    def _parameter(self, region: Region) -> tuple[str, Meaning]:
        name, meaning = super()._parameter(region)
        self._source_map.open_blocks[-1].parameters.append((name.removesuffix(REBOUND), meaning))
        return name, meaning

    def _sequence(self) -> Meaning:
        source_map, start = self._source_map, self._tokens.start()
        meaning = super()._sequence()
        last = self._begun.pop()
        if self._depth == self._block_depths[-1]:
            last.end = self._tokens.end()
            source_map.add_result(last)
        elif last.start > start:
            source_map.add_expression("chain", start, self._tokens.end(), meaning)
        return meaning

    def _statement(self) -> tuple[str, Meaning] | None:
        source_map, start = self._source_map, self._tokens.start()
        statement = source_map.begin(self._lines.number, start)
        bound = super()._statement()
        if bound is None:
            self._begun.append(statement)
            return None
        statement.name = bound[0].removesuffix(REBOUND)
        statement.end = self._tokens.end() if self._tokens.peek() else source_map.line_end(self._lines.number)
        source_map.add(statement)
        return bound

    def _expression(self, name: str | None = None, stated: Stated = UNKNOWN_TYPE) -> Meaning:
        self._starts.append(self._tokens.start())
        meaning = super()._expression(name, stated)
        start, last = self._starts.pop(), self._source_map.unclaimed[-1]
        if not isinstance(last, Expression) or last.meaning is not meaning:
            self._source_map.add_expression("item", start, self._tokens.end(), meaning)
        return meaning

    def _primary(self, name: str | None, stated: Stated) -> Meaning:
        source_map, start, token = self._source_map, self._starts[-1], self._tokens.ahead()
        meaning = super()._primary(name, stated)
        end = self._tokens.end()
        if token[0] == "%":
            self._add_name(token, start, end, meaning)
        elif token in ("(", "fn"):
            op = self._region.ops[-1] if token == "fn" else None
            source_map.add_expression("op" if op else "tuple", start, end, meaning, op)
        elif isinstance(meaning, Value) and meaning.is_const and token != "let":
            source_map.add_expression("literal", start, end, meaning)
        return meaning

    def _add_name(self, name: str, start: int, end: int, meaning: Meaning) -> None:
        while self._names.scopes.find(name) is None and name.rpartition(".")[2].isdecimal():
            name = name.rpartition(".")[0]
        self._source_map.add_name(name, start, end, meaning, self._names.get(name))

    def _variable(self) -> list[Value]:
        return self._tuples.flatten(self._expression())

    def _finish(self, op: Op, name: str | None, stated: Stated) -> Meaning:
        meaning = super()._finish(op, name, stated)
        self._source_map.add_expression("op", self._starts[-1], self._tokens.end(), meaning, op)
        return meaning
