"""Where each block, statement and expression stands in a dump's text: what the writers patch.

Only a writer needs this, so it comes from a second, slower reading. `start` and `end` are offsets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Value


class OpenTuple(list[Meaning]):
    """The items taken from a tuple of no stated type. It may have more."""


@dataclass(eq=False, slots=True)
class Phrase:
    """An expression. `form` is "op", "name", "literal", "item", "tuple", or "chain" for bracketed `let`s.

    A name, with any indices after it, has as `whole` what the name alone stands for.
    """

    form: str
    start: int
    end: int
    meaning: Meaning
    parts: list[Phrase | Block] = field(default_factory=list)
    op: Op | None = None
    name: str = ""
    whole: Meaning | None = None

    def ops(self) -> list[Op]:
        """Those that it makes in its own region, in order."""
        nested = [op for part in self.parts if isinstance(part, Phrase) for op in part.ops()]
        return [*nested, self.op] if self.op else nested


@dataclass(eq=False)
class Dataflow:
    """The text of the lines that open and close a `with R.dataflow():`, and the names that it lets out."""

    opening: str
    closing: str = ""
    outputs: list[str] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Statement:
    """One with no `phrase` is a comment, a blank line or a declaration."""

    start: int
    end: int
    indent: str
    dataflow: Dataflow | None
    index: int = 0
    phrase: Phrase | None = None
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


class Outline:
    """A tracing reader fills this in as it goes; `refer_to` then turns it to the graph that is edited."""

    def __init__(self, source: Source, comment_mark: str) -> None:
        self.text = source.text
        self.line_starts = source.line_starts
        self.blocks: list[Block] = []
        self.phrases: list[Phrase] = []
        self.opened: dict[Value, list[Meaning]] = {}
        self.annotations: dict[Value, str] = {}
        self.dataflow: Dataflow | None = None
        self.unclaimed: list[Phrase | Block] = []
        self.open_blocks: list[Block] = []
        self._lines = source.lines
        self._comment_mark = comment_mark

    def line_end(self, number: int) -> int:
        return self.line_starts[number] - 1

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
        """A statement that starts on line `number`. The comments just above it become statements too."""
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
        statement.index = len(self.open_blocks[-1].statements)
        self.open_blocks[-1].statements.append(statement)

    def claim(self, start: int) -> Phrase | None:
        """The last phrase, if it lies after `start` and is part of no other."""
        last = self.unclaimed[-1] if self.unclaimed else None
        if not isinstance(last, Phrase) or last.start < start:
            return None
        self.unclaimed.pop()
        return last

    def phrase(self, form: str, start: int, end: int, meaning: Meaning, op: Op | None = None) -> Phrase:
        """Phrases are noted innermost first, so each takes as its parts those that it spans."""
        phrase = Phrase(form, start, end, meaning, op=op)
        while self.unclaimed and self.unclaimed[-1].start >= start:
            phrase.parts.append(self.unclaimed.pop())
        phrase.parts.reverse()
        self.unclaimed.append(phrase)
        self.phrases.append(phrase)
        return phrase

    def refer_to(self, graph: Graph) -> None:
        """Both readings number ops, values and regions alike."""
        # Each tuple is kept beside its copy, so that its id is not used again.
        tuples: dict[int, tuple[Meaning, Meaning]] = {}

        def twin(meaning: Meaning) -> Meaning:
            if isinstance(meaning, Value) and meaning not in self.opened:
                return graph.values[meaning.id] if meaning.id >= 0 else meaning
            if id(meaning) not in tuples:
                if isinstance(meaning, Value):
                    tuples[id(meaning)] = meaning, OpenTuple(map(twin, self.opened[meaning]))
                else:
                    tuples[id(meaning)] = meaning, list(map(twin, meaning))
            return tuples[id(meaning)][1]

        for phrase in self.phrases:
            phrase.meaning, phrase.op = twin(phrase.meaning), phrase.op and graph.ops[phrase.op.id]
            phrase.whole = None if phrase.whole is None else twin(phrase.whole)
        for block in self.blocks:
            block.region = graph.regions[block.region.id]
            block.parameters = [(name, twin(meaning)) for name, meaning in block.parameters]
        self.annotations = {graph.values[v.id]: text for v, text in self.annotations.items() if v.id >= 0}

    def _whole_line(self, number: int) -> Statement:
        line = self._lines[number - 1]
        indent = line[: len(line) - len(line.lstrip())]
        return Statement(
            self.line_starts[number - 1] + len(indent), self.line_end(number), indent, self.dataflow
        )


_Traced = TypeVar("_Traced", bound=Outline)


class Tracing(Generic[_Traced]):
    """Tracing is most of a writer's time, so the outline that matches were judged by serves the printer too."""

    def __init__(self, trace: Callable[[Graph], _Traced]) -> None:
        self._trace, self._kept = trace, WeakKeyDictionary[Graph, _Traced]()

    def __call__(self, graph: Graph, *, keep: bool = False) -> _Traced:
        outline = self._kept.pop(graph, None) or self._trace(graph)
        if keep:
            self._kept[graph] = outline
        return outline
