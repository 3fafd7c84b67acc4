"""Finds the matches of several patterns, in their documented order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from logicmatch.engines.interface import EngineName, engine_named
from logicmatch.ir.graph import Graph, require_graph
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.portable import is_portable
from logicmatch.patterns.text.parsing import parse_patterns
from logicmatch.querying.match import Match
from logicmatch.querying.query import Check as Check
from logicmatch.querying.query import Options as Options
from logicmatch.querying.query import Query as Query
from logicmatch.querying.query import oracle_for as oracle_for

if TYPE_CHECKING:
    from logicmatch.querying.portable import PortableQuery


@runtime_checkable
class BuilderPattern(Protocol):
    """A pattern object or a context of `logicmatch.dpl`."""

    def to_pattern(self) -> Pattern: ...


Patterns = str | Pattern | BuilderPattern | Iterable[Pattern | BuilderPattern]


def find(
    patterns: Patterns,
    graph: Graph,
    *,
    limit: int | None = None,
    disjoint: bool = False,
    permutations: bool = False,
    check: Check | None = None,
    engine: EngineName = "clingo",
    largest: bool = False,
) -> Iterator[Match]:
    """Finds matches as `logicmatch.find` does, without its checks of names and its warnings."""
    return find_with(patterns, graph, Options(limit, disjoint, permutations, check, engine, largest))


def find_with(patterns: Patterns, graph: Graph, options: Options, sliced: bool = True) -> Iterator[Match]:
    """Finds matches, with the options in one object.

    Unless `sliced`, the engine is handed the facts of every op, so that a fault of the slicer's would show.
    """
    require_graph(graph)
    engine_named(options.engine)  # refused now, not when the first match is read
    listed, spent = as_patterns(patterns), set[int]()
    if options.largest:
        return islice(largest_first(listed, graph, options, sliced=sliced), options.limit)
    found = (_query(pattern, graph, options, sliced).matches(spent) for pattern in listed)
    return islice(chain.from_iterable(found), options.limit)


def largest_first(
    patterns: Patterns, graph: Graph, options: Options, accept: Check | None = None, sliced: bool = True
) -> Iterator[Match]:
    """Matches that share no op, taken larger first and given in order. Overlaps are not made, if they are many.

    `accept` is asked about each match as its turn comes, unless it overlaps one taken.
    """
    options = options._replace(limit=None, disjoint=True)
    taken = {_query(pattern, graph, options, sliced): list[Match]() for pattern in as_patterns(patterns)}
    sizes, spent = {query: query.sizes() for query in taken}, set[int]()
    for size in sorted(set().union(*sizes.values()), reverse=True):
        for query, matches in taken.items():
            matches += query.take(size, spent, accept) if size in sizes[query] else ()
    for matches in taken.values():
        yield from sorted(matches, key=lambda match: match.ops[0].id)


def could_exceed(patterns: Patterns, graph: Graph, rows: int, for_rewrite: bool = False) -> bool:
    """Whether making every match could take more than this many rows, which is told without making any."""
    options = Options(for_rewrite=for_rewrite)  # so that the search that follows has the same view
    return sum(_query(pattern, graph, options).size(rows) for pattern in as_patterns(patterns)) > rows


def as_patterns(patterns: Patterns) -> list[Pattern]:
    if isinstance(patterns, str):
        return parse_patterns(patterns)
    given = [patterns] if isinstance(patterns, Pattern | BuilderPattern) else list(patterns)
    if not all(isinstance(one, Pattern | BuilderPattern) for one in given):
        raise TypeError(
            "expected patterns: read a text with `parse_patterns`, or a file with `load_patterns`"
        )
    return [one.to_pattern() if isinstance(one, BuilderPattern) else one for one in given]


def _query(pattern: Pattern, graph: Graph, options: Options, sliced: bool = True) -> Query | PortableQuery:
    if is_portable(pattern):
        from logicmatch.querying.portable import PortableQuery

        return PortableQuery(pattern, graph, options, sliced)
    return Query(pattern, graph, options, sliced)
