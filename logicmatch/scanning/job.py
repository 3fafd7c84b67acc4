"""Finds every idiom of the catalogue in a graph."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from logicmatch.base import collector, spelling
from logicmatch.base.errors import DumpError, PatternError
from logicmatch.base.files import MACOS_METADATA
from logicmatch.facts import operations
from logicmatch.ir.graph import Graph, require_graph
from logicmatch.meaning.coverage import blind_spot
from logicmatch.meaning.instances import locate
from logicmatch.meaning.kernel_calls import kernels_by_op, kernels_of
from logicmatch.meaning.program import Depth, meaning_of, nodes_of, position
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.text.parsing import load_patterns, parse_pattern
from logicmatch.querying import names
from logicmatch.querying.match import Match
from logicmatch.querying.matching import Patterns, as_patterns, find
from logicmatch.querying.portable_match import PortableMatch
from logicmatch.scanning.instance import Instance


def scan(
    graph: Graph, *, only: str | Collection[str] = (), catalogue: Patterns = (), with_members: bool = False
) -> list[Instance]:
    """The instances of each idiom in turn, and then those of the patterns in `catalogue`.

    Raises DumpError if there are none, and most of the graph's ops have no meaning that the vocabulary knows.
    """
    require_graph(graph)
    own = as_patterns(catalogue)
    wanted = chosen([only] if isinstance(only, str) else only, own)
    own = [pattern for pattern in own if pattern.name in wanted]
    unknown = {name: why for name, why in names.unknown_names(own, graph).items() if not why.is_foreign}
    if refusal := names.refusal(own, [unknown]) if unknown else None:
        raise refusal
    replaced = {pattern.name for pattern in own}
    idioms = [idiom for idiom in operations.table().idioms if idiom in wanted - replaced]
    with collector.paused():
        found = list(_instances(graph, idioms, with_members)) if idioms else []
    found += (_as_instance(match, graph) for match in find(own, graph))
    if not found and idioms and (spot := blind_spot(graph)):
        raise DumpError(f"cannot tell what it is made of: {spot.cause}", file=graph.file, advice=spot.advice)
    return found


def chosen(only: Collection[str], own: Iterable[Pattern]) -> set[str]:
    """The names to scan for: those in `only`, or all."""
    known = [*operations.table().idioms, *(pattern.name for pattern in own)]
    wanted = {name.removeprefix("@") for name in only}
    for name in sorted(wanted.difference(known)):
        advice = spelling.did_you_mean(name, known) or f"The idioms are {', '.join(known)}."
        raise PatternError(f"there is no idiom `{name}`", advice=advice)
    return wanted or set(known)


def catalogue_at(path: str) -> list[Pattern]:
    """The patterns of a `.lm` file, or of all those under a folder."""
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        return load_patterns(Path(path))
    files = sorted(file for file in Path(path).rglob("*.lm") if not file.name.startswith(MACOS_METADATA))
    if not files:
        raise PatternError(
            "this folder holds no .lm file", file=path, advice="Name a .lm file, or a folder of them."
        )
    return [pattern for file in files for pattern in load_patterns(file)]


def census(graph: Graph) -> Counter[str]:
    """Counts each idiom, and each portable operation outside them. Transparent ones are left out."""
    meaning = meaning_of(graph, Depth.INSTANCES)
    passed = {
        row[-1]
        for row in (
            *meaning.rows("instance_member", 3, values=[0, 2]),
            *meaning.rows("is_transparent", 1, values=[0]),
        )
    }
    found = [instance.idiom for instance in locate(graph)]
    found += sorted(name for value, (name, _) in meaning.node.items() if value not in passed)
    return Counter(operations.PREFIX + name for name in found)


def _as_instance(match: Match, graph: Graph) -> Instance:
    searched = match.view.meaning.graph if isinstance(match, PortableMatch) else graph
    ids = [op.id for op in match.ops + match.passed]
    homes = set(map(kernels_by_op(searched).get, ids))
    is_fused = len(match.ops) == 1 or (len(homes) == 1 and None not in homes)
    is_exact = not isinstance(match, PortableMatch) or match.is_exact
    instance = Instance(
        match.pattern.name, is_fused, is_exact, max(match.ops, key=lambda op: op.id), lambda: match
    )
    instance.kernels = kernels_of(searched, ids)
    return instance


def _instances(graph: Graph, idioms: Collection[str], with_members: bool) -> Iterator[Instance]:
    @cache
    def matches(idiom: str) -> dict[int, list[Match]]:
        """An idiom's matches, by the op that gives the result."""
        by_op: dict[int, list[Match]] = {}
        found = [one for one in find(parse_pattern(f"@{idiom}"), graph) if isinstance(one, PortableMatch)]
        for match in sorted(found, key=lambda one: position(one.nodes[0], 0)):
            by_op.setdefault(match.view.meaning.op_id(match.nodes[0]), []).append(match)
        return by_op

    def match_at(idiom: str, op: int, nth: int) -> Match:
        return matches(idiom)[op][nth]

    inlined = nodes_of(graph).graph
    has_kernels = bool(kernels_by_op(inlined))
    with_members |= has_kernels  # only its members tell whether one kernel holds an instance
    for idiom, op, nth, fused, exact, members in locate(graph, with_members):
        if idiom in idioms:
            instance = Instance(idiom, fused, exact, inlined.op_at(op), partial(match_at, idiom, op, nth))
            instance.members = (op, *members) if with_members else None
            instance.kernels = kernels_of(inlined, instance.members or ()) if has_kernels else ()
            yield instance
