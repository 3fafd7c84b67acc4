"""The states of a log as whole programs, for questions that cannot be put to each function alone."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.dumps.passes.pass_dumps import PassDump, Read
from logicmatch.dumps.passes.reading import batches, cleaned_source, graph_of
from logicmatch.dumps.passes.states import Piece, State, StateTracker, assembled
from logicmatch.ir.graph import Graph

_CHARACTERS_AT_ONCE = 4_000_000


class StateBatch(NamedTuple):
    """States that were read together: the module of `graph` that each is, or why it cannot be read.

    The ops of a batch that `is_spliced` do not have the log's line numbers.
    """

    graph: Graph | None
    modules: dict[State, int | DumpError]
    is_spliced: bool = False


class WholeStates:
    """Puts a log's states together, and tells which are the same. It is quickest if they come in order."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self._tracker = StateTracker()
        self._last: State | None = None
        self._pieces: dict[State, list[Piece]] = {}
        self._keys: dict[State, Hashable] = {}
        self._lines: dict[object, list[str]] = {}

    def key(self, state: State) -> Hashable:
        """A key that is equal for states with the same text, whichever dumps show it."""
        if state not in self._keys:
            pass_dump = state.shown.pass_dump
            is_in_parts = pass_dump.outline is not None and state.shown.part is not None
            # A function that is printed alone has less indentation than in its module.
            lines = filter(None, map(str.strip, self._lines_of(state))) if is_in_parts else None
            self._keys[state] = sha256("\n".join(lines).encode()).digest() if lines else pass_dump.content
        return self._keys[state]

    def graph(self, state: State) -> Graph:
        return graph_of(self._pieces_of(state), self._read, "")

    def distinct(self, states: Iterable[State]) -> list[State]:
        firsts: dict[Hashable, State] = {}
        for state in states:
            firsts.setdefault(self.key(state), state)
        return list(firsts.values())

    def batches(self, states: Iterable[State]) -> Iterator[StateBatch]:
        """Reads each distinct state, many to a graph: setting the rules up takes longer than a small state does."""
        waiting: dict[State, str] = {}
        whole: dict[PassDump, State] = {}
        size = 0
        for state in self.distinct(states):
            if (text := self._separated(state)) is not None:
                waiting[state], size = text, size + len(text)
            elif self._pieces_of(state) == [Piece(state.shown.pass_dump)]:
                whole[state.shown.pass_dump] = state
            else:
                yield self.alone(state)
            if size > _CHARACTERS_AT_ONCE:
                yield from self._spliced(waiting)
                waiting, size = {}, 0
        yield from self._spliced(waiting)
        for graph, modules in batches(list(whole), self._read):
            yield StateBatch(graph, {whole[pass_dump]: module for pass_dump, module in modules.items()})

    def alone(self, state: State) -> StateBatch:
        try:
            return StateBatch(self.graph(state), {state: 0})
        except DumpError as fault:
            return StateBatch(None, {state: fault})

    def _separated(self, state: State) -> str | None:
        """A state's text as a part of a log. None if its format has no such form."""
        pass_dump = state.shown.pass_dump
        if pass_dump.layout.separator is None or pass_dump.module or pass_dump.content is pass_dump:
            return None
        try:
            text = "\n".join(self._lines_of(state)) + "\n"
        except DumpError:
            return None
        has_banner = pass_dump.span is None and any(pass_dump.layout.find_banners(cleaned_source("", text)))
        return text if has_banner else pass_dump.layout.separator + text

    def _spliced(self, texts: dict[State, str]) -> Iterator[StateBatch]:
        """A state that does not read well among the others is read alone, which also places its fault."""
        modules: dict[State, int | DumpError] = {}
        graph = self._read_as_log(texts) if len(texts) > 1 else None
        if graph and not graph.may_be_cut:
            first = 1
            for state, text in texts.items():
                last = first + text.count("\n")
                own = range(*(bisect_left(graph.module_lines, line) for line in (first, last)))
                if len(own) == 1 and own[0] not in graph.faults:
                    modules[state] = own[0]
                first = last
            yield StateBatch(graph, modules, is_spliced=True)
        yield from (self.alone(state) for state in texts if state not in modules)

    def _read_as_log(self, texts: dict[State, str]) -> Graph | None:
        pass_dump = next(iter(texts)).shown.pass_dump
        try:
            return self._read(cleaned_source(pass_dump.file, "".join(texts.values())), pass_dump.format)
        except DumpError:
            return None

    def _pieces_of(self, state: State) -> list[Piece]:
        if state not in self._pieces:
            self._pieces[state] = self._tracked_to(state) if state.previous else assembled([state.shown])
        return self._pieces[state]

    def _tracked_to(self, state: State) -> list[Piece]:
        """Goes on from the last state if it can, as starting again for each would take quadratic time."""
        steps = [state]
        while (previous := steps[-1].previous) and previous is not self._last:
            steps.append(previous)
        if previous is None:
            self._tracker = StateTracker()
        for step in reversed(steps):
            self._tracker.show(step.shown)
        self._last = state
        return self._tracker.pieces()

    def _lines_of(self, state: State) -> Sequence[str]:
        pieces = self._pieces_of(state)
        dumps = {piece.pass_dump.content: piece.pass_dump for piece in pieces}
        self._lines = {key: self._lines.get(key) or one.text.split("\n") for key, one in dumps.items()}
        return [line for one, first, last in pieces for line in self._lines[one.content][first:last]]
