"""Counts the ops or the matches of every state of a log, reading and searching each distinct dump once."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

from logicmatch.base import collector
from logicmatch.base.errors import DumpError
from logicmatch.comparing import survival
from logicmatch.comparing.log_search import Found, FoundFunction, Item, Search
from logicmatch.comparing.survival import Functions
from logicmatch.dumps.passes.pass_dumps import PassDump, Read
from logicmatch.dumps.passes.reading import Batch, batches
from logicmatch.dumps.passes.states import Piece, State, assembled
from logicmatch.dumps.passes.timelines import Timeline
from logicmatch.dumps.passes.wholes import WholeStates
from logicmatch.ir.graph import Graph

Counts = Counter[str | DumpError]
"""By op or by pattern. An unreadable dump counts as its fault, for as long as a state holds some of it."""


class _DumpCounts(NamedTuple):
    """The counts of one dump in a log, in total and by where they lie."""

    total: Counts
    items: Sequence[Item] = ()  # by line, from the dump's first
    functions: Sequence[FoundFunction] = ()  # those with matches, by line
    names: Set[str] = frozenset()


class _Side(NamedTuple):
    """The functions that have matches on one side of a pass, and the names of all the functions there."""

    functions: Functions
    names: Set[str]


class StateCounter(Protocol):
    """Counts something in each state of a log. If it `has_matches`, a pass may destroy some and make others."""

    has_matches: bool

    def of(self, state: State) -> Counts: ...

    def destroyed(self, old: State, new: State) -> Counter[str]:
        """The number of one state's matches that a later state lacks, whatever others it has in their place."""


def counter_for(search: Search, timelines: Sequence[Timeline], read: Read) -> StateCounter:
    """Searches the whole log, and gives a counter of what was found."""
    return (_OfWholes if search.crosses_functions else _OfPieces)(search, timelines, read)


class _OfPieces:
    """Counts a state as the sum of its functions, each as its last dump showed it."""

    def __init__(self, search: Search, timelines: Sequence[Timeline], read: Read) -> None:
        self.has_matches = bool(search.patterns)
        self._by_content: dict[object, _DumpCounts] = {}
        self._states: dict[State, Counts] = {}
        distinct: dict[object, PassDump] = {}
        for pass_dump in (pass_dump for timeline in timelines for pass_dump in timeline.pass_dumps):
            distinct.setdefault(pass_dump.content, pass_dump)
        with collector.paused():
            for counts in map(partial(_counts_by_content, search), batches(list(distinct.values()), read)):
                self._by_content |= counts

    def of(self, state: State) -> Counts:
        chain = [state]
        while chain[-1] not in self._states and (previous := chain[-1].previous):
            chain.append(previous)
        for step in reversed(chain):
            if step not in self._states:
                counts = self._states[step.previous].copy() if step.previous else Counter()
                counts += self._of_piece(step.shown.piece)
                for piece in step.replaced:
                    counts -= self._of_piece(piece)
                self._states[step] = counts
        return self._states[state]

    def destroyed(self, old: State, new: State) -> Counter[str]:
        steps = [new]
        while (previous := steps[-1].previous) and previous is not old:
            steps.append(previous)
        if previous is old:
            replaced = [piece for step in steps for piece in step.replaced]
            return _destroyed(self._side(replaced), self._side([step.shown.piece for step in steps]))
        return _destroyed(self._side(assembled(old.history())), self._side(assembled(new.history())))

    def _side(self, pieces: Sequence[Piece]) -> _Side:
        found: Functions = Counter()
        for pass_dump, first, last in pieces:
            functions = self._by_content[pass_dump.content].functions
            start = bisect_left(functions, first, key=itemgetter(0)) if first else 0
            end = None if last is None else bisect_left(functions, last, key=itemgetter(0))
            found.update(entry[1:] for entry in functions[start:end])
        names = [self._by_content[content].names for content in {piece.pass_dump.content for piece in pieces}]
        return _Side(found, names[0] if len(names) == 1 else set().union(*names))

    def _of_piece(self, piece: Piece) -> Counts:
        (total, items, *_), outline = self._by_content[piece.pass_dump.content], piece.pass_dump.outline
        if outline is None or (piece.first, piece.last) == (outline.first, outline.last):
            return total
        counts = Counter[str | DumpError]()
        for _, name, number in items[bisect_left(items, (piece.first,)) : bisect_left(items, (piece.last,))]:
            counts[name] += number
        return counts


class _OfWholes:
    """Counts a state as one graph, for when a function's count depends on the others."""

    def __init__(self, search: Search, timelines: Sequence[Timeline], read: Read) -> None:
        self.has_matches = bool(search.patterns)
        self._wholes, self._counts = WholeStates(read), dict[Hashable, _DumpCounts]()
        runs = (run for timeline in timelines for run in timeline.runs)
        states = (state for run in runs for state in (run.previous, run.after) if state)
        for graph, modules, is_spliced in self._wholes.batches(states):
            alone = partial(self._alone, modules) if is_spliced else None
            found = search.by_module(graph, set(), alone) if graph and modules else {}
            for state, module in modules.items():
                self._counts[self._wholes.key(state)] = (
                    _DumpCounts(Counter([module]))
                    if isinstance(module, DumpError)
                    else _dump_counts(found.get(module))._replace(items=())
                )
        # Only a state that is read alone says what it lacks. What an early one lacks, a later dump mostly shows.
        for timeline in timelines:
            last = next((run.after for run in reversed(timeline.runs) if run.after), None)
            if last and last.shown.pass_dump.outline and (graph := self._wholes.alone(last).graph):
                search.prepared(graph)

    def of(self, state: State) -> Counts:
        return self._counts[self._wholes.key(state)].total

    def destroyed(self, old: State, new: State) -> Counter[str]:
        was, now = (self._counts[self._wholes.key(state)] for state in (old, new))
        sides = (_Side(Counter(entry[1:] for entry in one.functions), one.names) for one in (was, now))
        return _destroyed(*sides)

    def _alone(self, modules: Mapping[State, object], module: int) -> Graph | None:
        return next((self._wholes.graph(state) for state, own in modules.items() if own == module), None)


class EachAlone:
    """Counts with a function of one state's graph. It does not tell which matches are the same in two states.

    `asked` gives what the function is asked of a state, besides its graph.
    """

    has_matches = True

    def __init__(
        self,
        wholes: WholeStates,
        count: Callable[[Graph, Any], Counter[str]],
        asked: Callable[[State], Hashable] = lambda state: None,
    ) -> None:
        self._wholes, self._count, self._asked = wholes, count, asked
        self._counts: dict[Hashable, Counts] = {}

    def of(self, state: State) -> Counts:
        key = self._wholes.key(state), self._asked(state)
        if key not in self._counts:
            counts = self._counts[key] = Counter()
            try:
                counts.update(self._count(self._wholes.graph(state), key[1]))
            except DumpError as fault:
                counts[fault] = 1
        return self._counts[key]

    def destroyed(self, old: State, new: State) -> Counter[str]:
        return Counter()


def _counts_by_content(search: Search, batch: Batch) -> dict[object, _DumpCounts]:
    """The counts of each dump of a batch. They keep nothing of its graph alive."""
    graph, modules = batch
    named = {part.name for pass_dump in modules for part in pass_dump.parts()}
    found = search.by_module(graph, named) if graph and modules else {}
    counts: dict[object, _DumpCounts] = {}
    for pass_dump, module in modules.items():
        if isinstance(module, DumpError):
            counts[pass_dump.content] = _DumpCounts(Counter([module]))
            continue
        counted, shift = _dump_counts(found.get(module)), pass_dump.first_line
        placed = ((line - shift, name, number) for line, name, number in counted.items)
        counts[pass_dump.content] = counted._replace(
            items=sorted(placed) if pass_dump.outline else (),
            functions=[(line - shift, name, one) for line, name, one in counted.functions],
        )
    return counts


def _destroyed(old: _Side, new: _Side) -> Counter[str]:
    return survival.destroyed(
        old.functions, new.functions, lambda name: name in old.names and name in new.names
    )


def _dump_counts(found: Found | None) -> _DumpCounts:
    items, functions, names = found or ([], [], set())
    total = Counter[str | DumpError]()
    for _, name, number in items:
        total[name] += number
    return _DumpCounts(total, items, sorted(functions, key=itemgetter(0)), names)
