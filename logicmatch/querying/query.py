"""Runs one pattern on one graph: compiles it, slices the graph, and runs the form of program that fits."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from logicmatch.base import collector, limits
from logicmatch.base.errors import TooManyMatchesError
from logicmatch.compiler.asp import Facts
from logicmatch.compiler.plan import Plan
from logicmatch.compiler.planning import compile_open_choices, compile_pattern
from logicmatch.engines.interface import EngineName, NoMatches, Search, engine_named
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Pattern
from logicmatch.querying.decoding import Decoder
from logicmatch.querying.match import Match
from logicmatch.slicing.closures import check_closures
from logicmatch.slicing.columns import columns_of
from logicmatch.slicing.estimate import join_size
from logicmatch.slicing.slice_facts import FactSet
from logicmatch.slicing.slicer import Slice, Slicer, unsliced

if TYPE_CHECKING:
    from logicmatch.engines.oracles.oracle import Oracle
    from logicmatch.querying.unknowns import Unknowns

Check = Callable[[Match], object]

# Below this many rows, making every match costs less than searching for a few.
_CHEAP_JOIN = 20_000
_ROWS_A_SEARCH_COSTS = 200
# Past this many plans, it is quicker to find symmetric matches and drop them than to rule them out.
_PLANS_FOR_SYMMETRY = 32


class Options(NamedTuple):
    """The options of a search: which matches to give, and with which engine."""

    limit: int | None = None
    disjoint: bool = False
    permutations: bool = False
    check: Check | None = None
    engine: EngineName = "clingo"
    largest: bool = False
    for_rewrite: bool = False  # an `ml.` pattern's matches are to be replaced
    unknowns: Unknowns | None = None  # is told what the search wanted and the dump lacks


def oracle_for(plans: Sequence[Plan], graph: Graph) -> Oracle | None:
    if not any(plan.size_tests for top in plans for plan in top.with_inner()):
        return None
    from logicmatch.engines.oracles.oracle import Oracle

    def cost_of(op: Op, measure: str) -> int | None:
        from logicmatch.costing.lookups import measure_of

        return measure_of(graph, op, measure)

    return Oracle(plans, graph, cost_of)


def covered(match: Match) -> list[int]:
    return [op.id for op in match.ops + match.passed]


class Query:
    """The search for one pattern in one graph.

    `span` holds the ids of the ops to look at, which are those of whole functions.
    """

    def __init__(
        self, pattern: Pattern, graph: Graph, options: Options, sliced: bool = True, span: range | None = None
    ) -> None:
        self._pattern, self._graph, self._options, self._is_sliced = pattern, graph, options, sliced
        self._span = span or range(graph.op_count)
        self._engine = engine_named(options.engine)
        # A check may refuse the least of some symmetric matches, so it has to see them all.
        self._permutes = options.permutations or options.check is not None
        self._use(compile_open_choices(pattern, graph.ops_by_kind, self._permutes, most=_PLANS_FOR_SYMMETRY))

    def _use(self, plans: Sequence[Plan]) -> None:
        graph, options = self._graph, self._options
        self._sliced = self._slice(plans)
        self._slices = self._sliced if self._is_sliced else [unsliced(plan, graph) for plan in plans]
        self._plans = [part.plan for part in self._slices]
        self._oracle = oracle_for(self._plans, graph)
        self._decoded = Decoder(
            self._pattern, self._plans, graph, options.check, options.permutations
        ).matches
        if options.unknowns:
            options.unknowns.note(self._sliced, self._oracle)

    def size(self, enough: int) -> int:
        """An upper bound on the rows that making every match takes. One that is at most `enough` may be rough."""
        return sum(join_size(part, self._graph, enough) for part in self._sliced)

    def matches(self, spent: set[int]) -> Iterator[Match]:
        """The matches, in order.

        Under `disjoint`, `spent` holds the ops that are taken already, and gains those taken here.
        """
        if not self._slices:
            return iter(())
        if self._halves:
            return chain.from_iterable(half.matches(spent) for half in self._halves)
        if not self._options.disjoint:
            return self._searched(spent) if self._options.limit and not self._fits_at_once else self._all()
        return iter(self._taken(list(self._all()), spent)) if self._fits_at_once else self._searched(spent)

    def sizes(self) -> set[int]:
        """The numbers of ops that a match could cover."""
        if self._halves:
            return {size for half in self._halves for size in half.sizes()}
        if self._listed is not None:
            return set(self._listed)
        return {size for plan in self._plans for size in range(plan.fewest_ops, len(plan.ops) + 1)}

    def take(self, size: int, spent: set[int], accept: Check | None) -> list[Match]:
        """Takes, in order, the matches that cover `size` ops, none of them `spent`, and that `accept` lets in."""
        if self._halves:
            return [match for half in self._halves for match in half.take(size, spent, accept)]
        if self._listed is None:
            return list(self._searched(spent, size, accept))
        if accept is None:
            return self._taken(self._listed.get(size, ()), spent)
        taken = []
        for match in self._listed.get(size, ()):
            if spent.isdisjoint(covered(match)) and accept(match):
                spent.update(covered(match))
                taken.append(match)
        return taken

    @cached_property
    def _halves(self) -> list[Query]:
        """Two queries that each look at half of the functions, or none.

        Each step of a search costs as much as its whole slice, so a long one takes its functions apart.
        """
        if not self._options.disjoint or not self._is_sliced or self._fits_at_once:
            return []
        ops = sorted(op for part in self._sliced for position in part.ops for op in part.op_ids(position))
        spans = columns_of(self._graph).halves(self._span, ops)
        return [Query(self._pattern, self._graph, self._options, span=span) for span in spans]

    @cached_property
    def _listed(self) -> dict[int, list[Match]] | None:
        """Every match, by size; None if they are searched for. A search cannot count the ops that paths pass."""
        if not self._fits_at_once and not any(plan.crossings for plan in self._plans):
            return None
        by_size: dict[int, list[Match]] = {}
        for match in self._all():
            by_size.setdefault(len(match.ops) + len(match.passed), []).append(match)
        return by_size

    @cached_property
    def _fits_at_once(self) -> bool:
        options, most = self._options, self._engine.MATCHES_AT_ONCE
        ops = sum(len(ops) for part in self._sliced for ops in part.ops.values())
        must_list = options.largest and any(plan.crossings for plan in self._plans)
        if (options.limit is not None or options.disjoint) and not must_list:
            most = min(most, max(_CHEAP_JOIN, _ROWS_A_SEARCH_COSTS * (options.limit or ops // 2)))
        affordable = max(most, 4 * ops)
        return self.size(affordable) <= affordable

    def _slice(self, plans: Sequence[Plan], barred: Collection[int] = ()) -> list[Slice]:
        admits = (lambda _, op: op not in barred) if barred else None
        with collector.paused():
            slices = map(Slicer(self._graph, admits=admits, span=self._span).slice, plans)
            return [part for part in slices if not part.is_empty]

    def _facts(self, slices: Sequence[Slice]) -> Facts:
        with collector.paused():
            wanted = FactSet(slices)
            facts = wanted.tables(self._graph)
        if self._options.unknowns:
            self._options.unknowns.note_attributes(wanted.unstated)
        return facts

    def _all(self) -> Iterator[Match]:
        """All matches, from the form of program whose one model holds every match, unless that could be too large."""
        at_once, engine = self._fits_at_once, self._engine
        for part in self._sliced:
            check_closures(part, walks_paths=False, prunes_pairs=at_once and engine.HAS_ANSWER_SETS)
        if not self._plans:
            return iter(())
        if at_once:
            with collector.paused():
                return self._decoded(engine.all_matches(self._plans, self._facts(self._slices), self._oracle))
        found = self._search.everything(limits.MATCHES_SEARCHED)
        if found is None:
            raise TooManyMatchesError(
                f"`{self._pattern.name}` has too many matches to hold in memory",
                file=self._graph.file,
                advice="Take the first few with --limit N, or those that share no op with --disjoint.",
            )
        return self._decoded(found)

    def _taken(self, matches: Sequence[Match], spent: set[int]) -> list[Match]:
        indexes = self._engine.disjoint(list(map(covered, matches)), spent) if matches else []
        spent.update(*(covered(matches[index]) for index in indexes))
        return [matches[index] for index in indexes]

    def _searched(
        self, spent: set[int], size: int | None = None, accept: Check | None = None
    ) -> Iterator[Match]:
        """The matches from the form with one answer set a match, for when there could be too many to make them all."""
        search, is_disjoint = self._search, self._options.disjoint
        search.exclude(filter(self._span.__contains__, spent))
        for group in search.in_order(size):
            for match in islice(filter(accept, self._decoded(group)), 1 if is_disjoint else None):
                if is_disjoint:
                    spent.update(covered(match))
                    search.exclude(covered(match))
                yield match

    @cached_property
    def _search(self) -> Search:
        from logicmatch.engines.guessing import GuessingSearch

        if not self._engine.HAS_ANSWER_SETS and any(plan.has_choices for plan in self._plans):
            self._use(compile_pattern(self._pattern, self._graph.ops_by_kind, self._permutes))
        for part in self._sliced:
            check_closures(part, walks_paths=True, prunes_pairs=False)
        if self._options.disjoint and len(self._plans) == 1 and GuessingSearch.suits(self._plans[0]):
            facts = self._facts(self._slices)
            return GuessingSearch(
                self._slices[0],
                lambda plan, more: self._engine.all_matches([plan], facts | more, self._oracle),
                self._search_without,
            )
        return self._search_without(())

    def _search_without(self, ops: Collection[int]) -> Search:
        slices = self._slice(self._plans, ops) if ops and self._is_sliced else self._slices
        return (
            self._engine.search(slices, self._graph, self._facts(slices), self._oracle)
            if slices
            else NoMatches()
        )
