"""The source map of a Relax or Relay dump: where each block, statement and expression stands in its text.

Only a writer needs this, so it comes from a second, slower reading. `start` and `end` are offsets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from logicmatch.formats.common.patching import TextSpan
from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Value


class OpenTuple(list[Meaning]):
    """The items taken from a tuple of no stated type. It may have more."""


@dataclass(eq=False, slots=True)
class Expression:
    """The span of an expression, and the value or tuple that it stands for.

    `form` is "op", "name", "literal", "item", "tuple", or "chain" for bracketed `let`s.
    A name, with any indices after it, has as `whole` what the name alone stands for.
    """

    form: str
    start: int
    end: int
    meaning: Meaning
    parts: list[Expression | Block] = field(default_factory=list)
    op: Op | None = None
    name: str = ""
    whole: Meaning | None = None

    def ops(self) -> list[Op]:
        """The ops that the expression makes in its own region, in order."""
        nested = [op for part in self.parts if isinstance(part, Expression) for op in part.ops()]
        return [*nested, self.op] if self.op else nested


@dataclass(eq=False)
class Dataflow:
    """The text of the lines that open and close a `with R.dataflow():`, and the names that it lets out."""

    opening: str
    closing: str = ""
    outputs: list[str] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Statement:
    """A statement of a block. One with no `expression` is a comment, a blank line or a declaration."""

    start: int
    end: int
    indent: str
    dataflow: Dataflow | None
    index: int = 0
    expression: Expression | None = None
    name: str = ""


@dataclass(eq=False)
class Block:
    """A region's text. `result` is its last expression; a Relax branch ends in a binding, and has none."""

    region: Region
    start: int = -1
    end: int = -1
    indent: str = ""
    parameters: list[tuple[str, Meaning]] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    result: Statement | None = None


class SourceMap:
    """The blocks and expressions of a dump. A reader fills it in; `refer_to` then ties it to the edited graph."""

    def __init__(self, source: Source, comment_mark: str) -> None:
        self.text = source.text
        self.line_starts = source.line_starts
        self.blocks: list[Block] = []
        self.expressions: list[Expression] = []
        self.opened: dict[Value, list[Meaning]] = {}
        self.annotations: dict[Value, str] = {}
        self.dataflow: Dataflow | None = None
        self.unclaimed: list[Expression | Block] = []
        self.open_blocks: list[Block] = []
        self._lines = source.lines
        self._comment_mark = comment_mark

    def line_end(self, number: int) -> int:
        return self.line_starts[number] - 1

    def token_spans(self, tokens: Iterable[str], line: str, number: int) -> list[TextSpan]:
        """The span of each of the `tokens` of `line`, which is line `number` or the end of it."""
        spans, offset, at = [], self.line_end(number) - len(line), 0
        for token in tokens:
            start = line.index(token, at)
            at = start + len(token)
            spans.append((offset + start, offset + at))
        return spans

    @contextmanager
    def block(self, region: Region) -> Iterator[Block]:
        block, outer = Block(region), self.dataflow
        self.blocks.append(block)
        self.open_blocks.append(block)
        self.dataflow = None
        yield block
        self.dataflow = outer
        block.end = (block.result or block.statements[-1]).end
        self.unclaimed.append(self.open_blocks.pop())

    def begin(self, number: int, start: int | None = None) -> Statement:
        """Starts a statement on line `number`. The comments just above it become statements too."""
        block, statement = self.open_blocks[-1], self._whole_line(number)
        is_first_on_line = start in (None, statement.start)
        statement.start = statement.start if start is None else start
        if block.start < 0:
            block.start, block.indent = statement.start, statement.indent
        elif is_first_on_line:
            top = number
            while (above := self._lines[top - 2].lstrip()) == "" or above.startswith(self._comment_mark):
                top -= 1
            for comment in range(top, number):
                self.add(self._whole_line(comment))
        return statement

    def add(self, statement: Statement) -> None:
        """Ends a statement of the open block. Its expression is the last one, if that lies inside it."""
        self._finish(statement)
        self.open_blocks[-1].statements.append(statement)

    def add_result(self, statement: Statement) -> None:
        """Ends the statement that gives the open block's result."""
        self._finish(statement)
        self.open_blocks[-1].result = statement

    def _finish(self, statement: Statement) -> None:
        statement.index = len(self.open_blocks[-1].statements)
        last = self.unclaimed[-1] if self.unclaimed else None
        if isinstance(last, Expression) and statement.start <= last.start < statement.end:
            statement.expression = last
            self.unclaimed.pop()

    def add_name(self, name: str, start: int, end: int, meaning: Meaning, whole: Meaning) -> None:
        """Records a use of `name`, which stands for `whole`. With the indices after it, it is `meaning`."""
        expression = self.add_expression("name", start, end, meaning)
        expression.name, expression.whole = name, whole

    def add_expression(
        self, form: str, start: int, end: int, meaning: Meaning, op: Op | None = None
    ) -> Expression:
        """Records an expression. Inner ones are recorded first, so each takes as its parts those that it spans."""
        expression = Expression(form, start, end, meaning, op=op)
        while self.unclaimed and self.unclaimed[-1].start >= start:
            expression.parts.append(self.unclaimed.pop())
        expression.parts.reverse()
        self.unclaimed.append(expression)
        self.expressions.append(expression)
        return expression

    def refer_to(self, graph: Graph) -> None:
        """Swaps the second reading's ops, values and regions for those of `graph`, which have the same ids."""
        # Each tuple is kept beside its copy, so that its id is not used again.
        tuples: dict[int, tuple[Meaning, Meaning]] = {}

        def counterpart(meaning: Meaning) -> Meaning:
            if isinstance(meaning, Value) and meaning not in self.opened:
                return graph.values[meaning.id] if meaning.id >= 0 else meaning
            if id(meaning) not in tuples:
                if isinstance(meaning, Value):
                    tuples[id(meaning)] = meaning, OpenTuple(map(counterpart, self.opened[meaning]))
                else:
                    tuples[id(meaning)] = meaning, list(map(counterpart, meaning))
            return tuples[id(meaning)][1]

        for expression in self.expressions:
            expression.meaning = counterpart(expression.meaning)
            expression.op = expression.op and graph.ops[expression.op.id]
            expression.whole = None if expression.whole is None else counterpart(expression.whole)
        for block in self.blocks:
            block.region = graph.regions[block.region.id]
            block.parameters = [(name, counterpart(meaning)) for name, meaning in block.parameters]
        self.annotations = {graph.values[v.id]: text for v, text in self.annotations.items() if v.id >= 0}

    def _whole_line(self, number: int) -> Statement:
        line = self._lines[number - 1]
        indent = line[: len(line) - len(line.lstrip())]
        return Statement(
            self.line_starts[number - 1] + len(indent), self.line_end(number), indent, self.dataflow
        )


_Map = TypeVar("_Map", bound=SourceMap)


class SourceMapCache(Generic[_Map]):
    """Builds a graph's source map, which is most of a writer's time. With `keep`, the next call reuses it."""

    def __init__(self, build: Callable[[Graph], _Map]) -> None:
        self._build, self._kept = build, WeakKeyDictionary[Graph, _Map]()

    def __call__(self, graph: Graph, *, keep: bool = False) -> _Map:
        source_map = self._kept.pop(graph, None) or self._build(graph)
        if keep:
            self._kept[graph] = source_map
        return source_map
