"""Keeps a rewrite from relying on constants that can change: inputs' defaults, and those written in place."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from copy import copy
from functools import cached_property

from logicmatch.dumps.loading import load
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.patterns.model import Exists, constants_read, parts
from logicmatch.patterns.portable import is_portable
from logicmatch.querying.match import Match
from logicmatch.querying.matching import find
from logicmatch.transform.candidates import UnfitError, identity, quoted
from logicmatch.transform.dependencies import RegionDependencies
from logicmatch.views.copying import copied


class MutableConstants:
    """The constants of a graph that can change, and the check that a match relies on none.

    `is_opaque` says that a callback decides or builds, so there is no telling what it looks at.
    """

    def __init__(
        self, graph: Graph, regions: RegionDependencies, has_defaults: bool, is_opaque: bool
    ) -> None:
        self._graph, self._regions = graph, regions
        self._has_defaults, self._is_opaque = has_defaults, is_opaque
        self._sure: dict[int, set[Hashable]] = {}

    def check(self, match: Match, computed_from: Iterable[Value], still_read: Collection[Value]) -> None:
        """Raises an UnfitError if a match relies on any. `still_read` holds what its replacement reads at run time."""
        if not self._first:
            return
        pattern = match.pattern
        tested = (label for test, _ in pattern.conditions for label in constants_read(test))
        relied_on = [*map(match.value_of, tested), *computed_from]
        if self._is_opaque or is_portable(pattern):
            kept = {*still_read, *(v for read in still_read if read.producer for v in read.producer.operands)}
            operands = (value for op in match.ops + match.passed for value in op.operands)
            relied_on += [value for value in operands if value and value.source not in kept]
        found = next(filter(self._is_mutable, filter(None, relied_on)), None)
        if found or not self._holds_without_them(match):
            value = found or self._nearest(match) or self._first
            if write := self._regions.aliases.writer_of(value.source):
                raise UnfitError(
                    f"it relies on the numbers in {quoted(value)}, which {quoted(write)} writes in place"
                )
            raise UnfitError(f"{quoted(value)} is an input that a caller can set; --frozen takes its default")

    def _is_mutable(self, value: Value) -> bool:
        """Whether a constant can change. A write counts wherever it stands, as a loop or the next run may see it."""
        if self._has_defaults and _is_default(value):
            return True
        return bool((value.is_const or value.tensor) and self._regions.aliases.writer_of(value.source))

    def _all_in(self, graph: Graph) -> list[Value]:
        return list(filter(self._is_mutable, graph.values if self._regions.aliases else _defaults_in(graph)))

    @cached_property
    def _first(self) -> Value | None:
        return next(iter(self._all_in(self._graph)), None)

    def _nearest(self, match: Match) -> Value | None:
        ops = list(match.ops)
        seen = set(ops)
        for op in ops:
            for value in filter(None, (*op.operands, *op.results)):
                if self._is_mutable(value):
                    return value
                near = [other for other in (value.producer, *value.users) if other and other not in seen]
                ops += near
                seen.update(near)
        return None

    def _holds_without_them(self, match: Match) -> bool:
        """Whether a match is still found with mutable constants hidden: `exists` and `ml.` read unbound ones."""
        pattern = match.pattern
        inner = (part for test, _ in pattern.conditions for part in parts(test) if isinstance(part, Exists))
        if not is_portable(pattern) and not any(map(constants_read, inner)):
            return True
        if id(pattern) not in self._sure:
            # A check may have refused the least of some symmetric matches.
            found = find(pattern, self._blanked, permutations=self._is_opaque)
            self._sure[id(pattern)] = set(map(identity, found))
        return identity(match) in self._sure[id(pattern)]

    @cached_property
    def _blanked(self) -> Graph:
        """A copy of the graph that does not state the numbers of its mutable constants."""
        graph = copied(self._graph, self._graph.functions)
        for value in self._all_in(graph):
            value.scalar = value.tensor = None
        return graph


def with_defaults_frozen(graph: Graph) -> Graph:
    """The graph read again with the types that follow from its inputs' defaults, if those could differ."""
    is_inferred = graph.load_flags.get("infer")
    if not any(
        value.tensor and (is_inferred or value.tensor.shape != value.type.shape)
        for value in _defaults_in(graph)
    ):
        return graph
    source = copy(graph.source)
    source.frozen = True
    return load(source, **graph.load_flags, format=graph.format)


def _is_default(value: Value) -> bool:
    return value.is_arg and value.is_const


def _defaults_in(graph: Graph) -> list[Value]:
    return [value for region in graph.regions for value in region.arguments if _is_default(value)]
