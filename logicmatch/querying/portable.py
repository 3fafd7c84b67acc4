"""Runs a pattern that names `ml.` operations on its view."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from logicmatch.ir.graph import Graph
from logicmatch.ir.names import values_called
from logicmatch.meaning.block_view import CALL_TIR
from logicmatch.meaning.view import LITERAL, NORMAL, Request, Side, View, view_for
from logicmatch.patterns.model import Apply, Condition, Label, Literal, Pattern, Reference, looks_inside
from logicmatch.querying.match import Match
from logicmatch.querying.portable_match import PortableMatch
from logicmatch.querying.portable_patterns import lenient, request_of
from logicmatch.querying.query import Check, Options, Query, covered


class PortableQuery:
    """What `Query` is to any other pattern."""

    def __init__(self, pattern: Pattern, graph: Graph, options: Options, sliced: bool = True) -> None:
        self._pattern, self._options, self._sliced = pattern, options, sliced
        self._view = view_of_pattern(pattern, graph, options.for_rewrite)
        # Where both views have a match, a query reports the values behind its transparent ops.
        # A rewrite takes the values as the ops read them.
        order = (LITERAL, NORMAL) if options.for_rewrite else (NORMAL, LITERAL)
        self._sides = [side for name in order if (side := self._view.sides.get(name)) and side.span]

    def size(self, enough: int) -> int:
        return max((self._query(side, self._options).size(enough) for side in self._sides), default=0)

    def matches(self, spent: set[int]) -> Iterator[Match]:
        for match in self._merged(self._options):
            if not self._options.disjoint or _takes(match, spent):
                yield match

    def sizes(self) -> set[int]:
        return set(self._by_size)

    def take(self, size: int, spent: set[int], accept: Check | None) -> list[Match]:
        return [match for match in self._by_size[size] if _takes(match, spent, accept)]

    @cached_property
    def _by_size(self) -> dict[int, list[Match]]:
        by_size: dict[int, list[Match]] = {}
        for match in self._merged(self._options._replace(disjoint=False)):
            by_size.setdefault(len(covered(match)), []).append(match)
        return by_size

    def _merged(self, options: Options) -> Iterator[PortableMatch]:
        """The matches in the first view, and those that only the second has."""
        if len(self._sides) < 2:
            return (match for side in self._sides for match in self._found(side, options))
        limit = None if options.disjoint else options.limit
        first, second = (list(islice(self._found(side, options), limit)) for side in self._sides)
        known = {match.nodes for match in first}
        more = [match for match in second if match.nodes not in known]
        return iter(sorted(first + more, key=_place) if more else first)

    def _found(self, side: Side, options: Options) -> Iterator[PortableMatch]:
        return (self._lifted(match, side) for match in self._query(side, options).matches(set()))

    def _query(self, side: Side, options: Options) -> Query:
        if check := options.check:
            options = options._replace(check=lambda match: check(self._lifted(match, side)))
        return Query(
            fitted(self._pattern, self._view, side), self._view.graph, options, self._sliced, side.span
        )

    def _lifted(self, match: Match, side: Side) -> PortableMatch:
        return PortableMatch(match, self._view, side, self._pattern)


def view_of_pattern(pattern: Pattern, graph: Graph, for_rewrite: bool = False) -> View:
    request = request_of(pattern)
    return view_for(graph, request, _staying(pattern, request), for_rewrite)


def on_its_view(pattern: Pattern, graph: Graph) -> tuple[Pattern, Graph]:
    """An ordinary pattern and a graph with every op, in which its near misses can be looked for."""
    request = request_of(pattern)._replace(whole=True, literal=False, idioms_only=True)
    view = view_for(graph, request, _staying(pattern, request))
    return fitted(pattern, view, view.sides[NORMAL]), view.graph


def _staying(pattern: Pattern, request: Request) -> frozenset[str]:
    """The kinds of call that are not opened, as the pattern looks into them or names a kernel's call."""
    return request.own_kinds if looks_inside(pattern) else request.own_kinds & {CALL_TIR}


def fitted(pattern: Pattern, view: View, side: Side) -> Pattern:
    """The pattern with each anchor moved off any transparent op, to the value that stands for it in the view."""
    conditions = []
    for condition in pattern.conditions:
        if anchor := anchor_in(condition):
            label, name = anchor
            terms = (
                side.stands_for.get(value.id, value.id) for value in values_called(view.meaning.graph, name)
            )
            names = set(map(view.name_of, terms))
            test = Apply("is_called", (Reference(label), Literal(names.pop() if len(names) == 1 else name)))
            condition = condition._replace(expression=test)
        conditions.append(condition)
    return lenient(replace(pattern, conditions=tuple(conditions)))


def anchor_in(condition: Condition) -> tuple[Label, str] | None:
    match condition.expression:
        case Apply("is_called", (Reference(label), Literal(str(name)))):
            return label, name
    return None


def _place(match: PortableMatch) -> list[int]:
    meaning = match.view.meaning
    return [
        node[1] if type(node) is tuple and node[0] == "op" else meaning.op_id(node) for node in match.nodes
    ]


def _takes(match: Match, spent: set[int], accept: Callable[[Match], object] | None = None) -> bool:
    is_taken = spent.isdisjoint(covered(match)) and (accept is None or bool(accept(match)))
    if is_taken:
        spent.update(covered(match))
    return is_taken
