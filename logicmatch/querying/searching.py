"""Runs a search as a user sees it: the matches, and then the warnings about them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Pattern
from logicmatch.querying import hints
from logicmatch.querying.match import Match
from logicmatch.querying.matching import Options, find_with
from logicmatch.querying.unknowns import Unknowns


def search(
    patterns: Sequence[Pattern], graph: Graph, options: Options, warn: Callable[[str], object]
) -> Iterator[Match]:
    """The matches. `warn` is told of undecided places and likely mistakes once they have all been read."""
    unknowns = Unknowns()
    options = options._replace(unknowns=unknowns)
    found = find_with(patterns, graph, options)  # refuses bad arguments now, not at the first match

    def matches_then_warnings() -> Iterator[Match]:
        matches = []
        for match in found:
            matches.append(match)
            yield match
        if unknowns.lacking:
            from logicmatch.querying.undecided import undecided

            if places := undecided(patterns, graph, matches, options):
                warn(places.warning())
        matched = {match.pattern.name for match in matches}
        for pattern in patterns:
            for warning in (*hints.about_domains(pattern, graph), *hints.cautions(pattern, graph)):
                warn(warning)
            for warning in () if pattern.name in matched else hints.about_a_miss(pattern, graph):
                warn(warning)

    return matches_then_warnings()
