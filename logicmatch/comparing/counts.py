"""Counts the ops or the matches of every state of a log, reading and searching each distinct dump once."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.comparing import survival
from logicmatch.comparing.survival import Functions, Skeleton
from logicmatch.dumps.loading import LoadOptions
from logicmatch.dumps.passes.pass_dumps import PassDump, Read
from logicmatch.dumps.passes.reading import batches, graph_of
from logicmatch.dumps.passes.states import Piece, State, assembled
from logicmatch.engines.interface import EngineName
from logicmatch.ir.deferred import DeferredBody
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op
from logicmatch.patterns.model import Pattern, looks_inside
from logicmatch.patterns.portable import is_portable
from logicmatch.views.repeats import without_repeats

if TYPE_CHECKING:
    from logicmatch.querying.names import UnknownNames

Counts = Counter[str | DumpError]
"""By op or by pattern. An unreadable dump counts as its fault, for as long as a state holds some of it."""


_Item = tuple[int, str, int]
"""A line, the name of an op or a pattern, and how many are there."""

_Function = tuple[int, str, Skeleton]
"""A line of a function's matches, its name, and what tells where those lie."""


class _Found(NamedTuple):
    """The ops or matches found in one module of a graph."""

    items: list[_Item]
    functions: list[_Function]
    names: set[str]  # of all its functions


class _DumpCounts(NamedTuple):
    """The counts of one dump in a log, in total and by where they lie."""

    total: Counts
    items: Sequence[_Item] = ()  # by line, from the dump's first
    functions: Sequence[_Function] = ()  # those with matches, by line
    names: Set[str] = frozenset()


class StateCounter:
    """Counts the matches of `patterns` in each state of a log, or the ops if there are no patterns."""

    def __init__(
        self, patterns: Sequence[Pattern], read: Read, load_options: LoadOptions, engine: EngineName
    ) -> None:
        self.patterns, self._read, self._load_options, self._engine = patterns, read, load_options, engine
        self._crosses_calls = load_options.inline or any(map(_looks_into_calls, patterns))
        self._by_content: dict[object, _DumpCounts] = {}
        self._states: dict[State, Counts] = {}
        self._joined: dict[object, _DumpCounts] = {}
        self._skeletons: dict[object, Skeleton] = {}
        self._unknown: list[UnknownNames] = []
        self._absent: dict[str, str] | None = None
        self._undecided = False
        self.warnings: list[str] = []

    def read_all(self, pass_dumps: Iterable[PassDump]) -> None:
        distinct: dict[object, PassDump] = {}
        for pass_dump in pass_dumps:
            distinct.setdefault(pass_dump.content, pass_dump)
        for graph, modules in batches(list(distinct.values()), self._read):
            named = {part.name for pass_dump in modules for part in pass_dump.parts()}
            found = self._items(graph, named) if graph and modules else {}
            for pass_dump, module in modules.items():
                if isinstance(module, DumpError):
                    self._by_content[pass_dump.content] = _DumpCounts(Counter([module]))
                    continue
                counted, shift = _dump_counts(found.get(module)), pass_dump.first_line
                placed = ((line - shift, name, number) for line, name, number in counted.items)
                self._by_content[pass_dump.content] = counted._replace(
                    items=sorted(placed) if pass_dump.outline else (),
                    functions=[(line - shift, name, one) for line, name, one in counted.functions],
                )
        if self.patterns:
            from logicmatch.querying.names import refusal

            if error := refusal(self.patterns, self._unknown):
                raise error
        self.warnings += (self._absent or {}).values()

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
        counts = self._states[state]
        if self._crosses_calls and state.previous and not any(isinstance(key, DumpError) for key in counts):
            return self._of_joined(state).total
        return counts

    def destroyed(self, old: State, new: State) -> Counter[str]:
        """The number of one state's matches that a later state lacks, whatever others it has in their place."""
        steps = [new]
        while (previous := steps[-1].previous) and previous is not old:
            steps.append(previous)
        if previous is old and not self._crosses_calls:
            replaced = [piece for step in steps for piece in step.replaced]
            sides = self._functions(replaced), self._functions([step.shown.piece for step in steps])
        else:
            sides = self._functions_of(old), self._functions_of(new)
        (was, old_names), (now, new_names) = sides
        return survival.destroyed(was, now, lambda name: name in old_names and name in new_names)

    def _functions_of(self, state: State) -> tuple[Functions, Set[str]]:
        if self._crosses_calls and state.previous:
            counted = self._of_joined(state)
            return Counter(entry[1:] for entry in counted.functions), counted.names
        return self._functions(assembled(state.history()))

    def _functions(self, pieces: Sequence[Piece]) -> tuple[Functions, Set[str]]:
        """The pieces' functions that have matches, and the names of all the functions in their dumps."""
        found: Functions = Counter()
        for pass_dump, first, last in pieces:
            functions = self._by_content[pass_dump.content].functions
            start = bisect_left(functions, first, key=itemgetter(0)) if first else 0
            end = None if last is None else bisect_left(functions, last, key=itemgetter(0))
            found.update(entry[1:] for entry in functions[start:end])
        names = [self._by_content[content].names for content in {piece.pass_dump.content for piece in pieces}]
        return found, names[0] if len(names) == 1 else set().union(*names)

    def _of_piece(self, piece: Piece) -> Counts:
        (total, items, *_), outline = self._by_content[piece.pass_dump.content], piece.pass_dump.outline
        if outline is None or (piece.first, piece.last) == (outline.first, outline.last):
            return total
        counts = Counter[str | DumpError]()
        for _, name, number in items[bisect_left(items, (piece.first,)) : bisect_left(items, (piece.last,))]:
            counts[name] += number
        return counts

    def _of_joined(self, state: State) -> _DumpCounts:
        """Counts a state as one graph, for when a function's count depends on the others."""
        pieces = assembled(state.history())
        key = tuple((pass_dump.content, first, last) for pass_dump, first, last in pieces)
        if key not in self._joined:
            try:
                found = self._items(graph_of(pieces, self._read, ""), set()).get(0)
                self._joined[key] = _dump_counts(found)._replace(items=())
            except DumpError as fault:
                self._joined[key] = _DumpCounts(Counter([fault]))
        return self._joined[key]

    def _items(self, graph: Graph, parts_named: set[str]) -> dict[int, _Found]:
        graph = self._load_options.prepare(graph)
        self.warnings += graph.warnings if graph.may_be_cut else ()
        is_alone = self.patterns and not self._crosses_calls and not self._load_options.infer
        searched, copies = (is_alone and without_repeats(graph)) or (graph, {})
        counted = self._matches(searched) if self.patterns else _ops(searched, parts_named)
        by_function: dict[Function, list[tuple[Op, str, int]]] = {}
        for entry in counted:
            by_function.setdefault(entry[0].region.function, []).append(entry)
        found = {module: _Found([], [], set()) for module in range(len(graph.modules))}
        for function in graph.functions if self.patterns else ():
            found[function.module].names.add(function.name)
        for function, own in by_function.items():
            one = (
                survival.skeleton(function, (entry[:2] for entry in own), searched) if self.patterns else None
            )
            one = one and self._skeletons.setdefault(tuple(vars(one).values()), one)
            for copy, below in copies.get(function) or [(function, 0)]:
                items, functions, _ = found[copy.module]
                items += [((op.line or 0) + below, name, number) for op, name, number in own]
                functions += [(items[-1][0], copy.name, one)] if one else []
        return found

    def _matches(self, graph: Graph) -> Iterator[tuple[Op, str, int]]:
        """Yields each match by its last op or, if that lies in a callee, by the call."""
        # Counting ops needs no matcher, which is slow to import.
        from logicmatch.querying import hints, names
        from logicmatch.querying.matching import Options, find_with
        from logicmatch.querying.undecided import undecided
        from logicmatch.querying.unknowns import Unknowns

        options = Options(engine=self._engine, unknowns=Unknowns())
        matches = list(find_with(self.patterns, graph, options))
        if not self._undecided and (places := undecided(self.patterns, graph, matches, options)):
            self._undecided = True
            self.warnings.append(f"{graph.file}: {places.warning()}")
        # A name is wrong only if no dump has it.
        self._unknown.append(names.unknown_names(self.patterns, graph))
        if self._absent != {}:
            absent = {hint: hint for one in self.patterns for hint in hints.cautions(one, graph)}
            absent |= (entry for one in self.patterns for entry in hints.about_anchors(one, graph).items())
            self._absent = {key: hint for key, hint in (self._absent or absent).items() if key in absent}
        for match in matches:
            last = max(match.ops, key=lambda op: op.id)
            own = last if graph.op_count > last.id and graph.op_at(last.id) is last else None
            yield own or (*last.via, last.source)[0], match.pattern.name, 1


def _dump_counts(found: _Found | None) -> _DumpCounts:
    items, functions, names = found or ([], [], set())
    total = Counter[str | DumpError]()
    for _, name, number in items:
        total[name] += number
    return _DumpCounts(total, items, sorted(functions, key=itemgetter(0)), names)


def _ops(graph: Graph, parts_named: set[str]) -> Iterator[tuple[Op, str, int]]:
    """Yields the ops to count.

    A function that is replaced as a whole is counted at one of its ops, which spares making the others.
    """
    for function in graph.functions:
        body = function.body
        if isinstance(body, DeferredBody) and (function.name in parts_named or not parts_named):
            counts = body.kind_counts()
            with suppress(StopIteration):
                first = next(body.ops_of(next(iter(counts))))
                yield from ((first, kind, number) for kind, number in counts.items())
        else:
            yield from ((op, op.kind, 1) for op in body.walk())


def _looks_into_calls(pattern: Pattern) -> bool:
    return is_portable(pattern) or looks_inside(pattern)
