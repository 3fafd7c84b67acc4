"""Finds the ops or the matches in the graphs that a log is read to, with the warnings that hold of all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from logicmatch.comparing import survival
from logicmatch.comparing.survival import Skeleton
from logicmatch.dumps.loading import LoadOptions
from logicmatch.engines.interface import EngineName
from logicmatch.facts import operations
from logicmatch.ir.deferred import DeferredBody
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, op_in_dump
from logicmatch.patterns.functions import PLACES
from logicmatch.patterns.model import Apply, Exists, Pattern, looks_inside, parts
from logicmatch.patterns.portable import is_portable
from logicmatch.views.repeats import without_repeats

if TYPE_CHECKING:
    from logicmatch.querying.match import Match
    from logicmatch.querying.names import UnknownNames

Item = tuple[int, str, int]
"""A line, the name of an op or a pattern, and how many are there."""

FoundFunction = tuple[int, str, Skeleton]
"""A line of a function's matches, its name, and what tells where those lie."""

Alone = Callable[[int], Graph | None]
"""Reads one module of a spliced graph by itself, so that a warning has the log's line numbers."""


class Found(NamedTuple):
    """The ops or matches found in one module of a graph."""

    items: list[Item]
    functions: list[FoundFunction]
    names: set[str]  # of all its functions


def crosses_functions(patterns: Sequence[Pattern], load_options: LoadOptions) -> bool:
    """Whether what is found in one function may depend on the others."""
    return load_options.inline or any(
        is_portable(one) or looks_inside(one) or _asks_for_places(one) for one in patterns
    )


class Search:
    """A search of a log for `patterns`, or for all ops if there are no patterns."""

    def __init__(self, patterns: Sequence[Pattern], load_options: LoadOptions, engine: EngineName) -> None:
        self.patterns, self._load_options, self._engine = patterns, load_options, engine
        self.crosses_functions = crosses_functions(patterns, load_options)
        self.warnings: list[str] = []
        self._skeletons: dict[object, Skeleton] = {}
        self._unknown: list[UnknownNames] = []
        self._absent: dict[str, str] | None = None
        self._has_undecided = False

    def prepared(self, graph: Graph) -> Graph:
        graph = self._load_options.prepare(graph)
        self.warnings += graph.warnings if graph.may_be_cut else ()
        return graph

    def by_module(self, graph: Graph, parts_named: set[str], alone: Alone | None = None) -> dict[int, Found]:
        graph = self.prepared(graph)
        is_local = self.patterns and not self.crosses_functions and not self._load_options.infer
        # The like functions of one module are each a place of their own, which warnings count.
        searched, copies = (is_local and len(graph.modules) > 1 and without_repeats(graph)) or (graph, {})
        counted = self._sites(searched, alone) if self.patterns else _ops(searched, parts_named)
        by_function: dict[Function, list[tuple[Op, str, int]]] = {}
        for entry in counted:
            by_function.setdefault(entry[0].region.function, []).append(entry)
        found = {module: Found([], [], set()) for module in range(len(graph.modules))}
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

    def matches(self, patterns: Sequence[Pattern], graph: Graph, alone: Alone | None = None) -> list[Match]:
        # Counting ops needs no matcher, which is slow to import.
        from logicmatch.querying.matching import Options, find_with
        from logicmatch.querying.undecided import undecided
        from logicmatch.querying.unknowns import Unknowns

        options = Options(engine=self._engine, unknowns=Unknowns())
        matches = list(find_with(patterns, graph, options))
        if not self._has_undecided and (places := undecided(patterns, graph, matches, options)):
            if not alone:
                self._has_undecided = True
                self.warnings.append(f"{graph.file}: {places.warning()}")
            elif own := alone(places.gained[0].function.module):
                self.matches(patterns, self.prepared(own))
        return matches

    def note_names(self, graph: Graph) -> None:
        """Notes the patterns' names that a graph lacks. A name is wrong only if no dump has it."""
        from logicmatch.querying import hints, names

        self._unknown.append(names.unknown_names(self.patterns, graph))
        if self._absent != {}:
            absent = {hint: hint for one in self.patterns for hint in hints.cautions(one, graph)}
            absent |= (entry for one in self.patterns for entry in hints.about_anchors(one, graph).items())
            self._absent = {key: hint for key, hint in (self._absent or absent).items() if key in absent}

    def finish(self) -> None:
        """Refuses a name that no dump can have, and warns of those that none has."""
        if self.patterns:
            from logicmatch.querying.names import refusal

            if error := refusal(self.patterns, self._unknown):
                raise error
        self.warnings += (self._absent or {}).values()

    def _sites(self, graph: Graph, alone: Alone | None) -> Iterator[tuple[Op, str, int]]:
        """Yields each match by its last op or, if that lies in a callee, by the call."""
        if self._engine == "clingo" and all(map(_is_bare_idiom, self.patterns)):
            ends = list(_instances(graph, [pattern.name for pattern in self.patterns]))
        else:
            found = self.matches(self.patterns, graph, alone)
            ends = [(max(match.ops, key=lambda op: op.id), match.pattern.name) for match in found]
        self.note_names(graph)
        for last, name in ends:
            own = last if graph.op_count > last.id and graph.op_at(last.id) is last else None
            yield own or op_in_dump(last), name, 1


def _instances(graph: Graph, idioms: Sequence[str]) -> Iterator[tuple[Op, str]]:
    """The op that ends each instance, with its idiom. To find their parts too would take twice as long."""
    from logicmatch.meaning.instances import locate
    from logicmatch.meaning.program import nodes_of

    return ((nodes_of(graph).graph.op_at(one.op), one.idiom) for one in locate(graph) if one.idiom in idioms)


def _ops(graph: Graph, parts_named: set[str]) -> Iterator[tuple[Op, str, int]]:
    """Yields the ops to count.

    A function that is replaced as a whole is counted at one of its ops, which spares making the others.
    """
    for function in graph.functions:
        body = function.body
        is_whole = function.name in parts_named or not parts_named
        if is_whole and isinstance(body, DeferredBody) and not graph.viewed:  # a view's ops lie apart
            counts = body.kind_counts()
            with suppress(StopIteration):
                first = next(body.ops_of(next(iter(counts))))
                yield from ((first, kind, number) for kind, number in counts.items())
        else:
            yield from ((op, op.kind, 1) for op in body.walk())


def _is_bare_idiom(pattern: Pattern) -> bool:
    from logicmatch.patterns.text.parsing import parse_pattern

    is_named_so = is_portable(pattern) and pattern.name in operations.table().idioms
    return is_named_so and pattern == parse_pattern(f"@{pattern.name}")


def _asks_for_places(pattern: Pattern) -> bool:
    """Whether a pattern reads locations or functions' names, which a function's own text does not settle."""
    return any(
        _asks_for_places(part.pattern)
        if isinstance(part, Exists)
        else isinstance(part, Apply) and part.function in PLACES
        for test, _ in pattern.conditions
        for part in parts(test)
    )
