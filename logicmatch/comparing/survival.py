"""Tells which matches outlived a pass, so that one which destroyed a match and made another does not look idle.

A pass may rename, reorder and rewrite all around a match. So a match is known by how deep it lies in its function,
counted only in kinds of op whose number the pass left alone, and by the arguments and results that it lies between.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Value

# Printers count these out afresh in each dump.
_NUMBERED = re.compile(r"%?(?:lv|gv)?[\d#.]*|.*#\d+")


class Site(NamedTuple):
    """A match: its pattern, and the position and the name of its last op."""

    pattern: str
    op: int
    name: str


class Skeleton(NamedTuple):
    """All that is kept of a function with matches. Ops go by position, and a set of ends is a bit for each."""

    kinds: tuple[str, ...] = ()
    sources: tuple[tuple[int, ...], ...] = ()
    arguments: tuple[int, ...] = ()  # those that each op reads
    results: tuple[int, ...] = ()  # those that each op gives
    callees: frozenset[str] = frozenset()
    sites: tuple[Site, ...] = ()


Functions = Counter[tuple[str, Skeleton]]
_Key = tuple[object, ...]
_ENDS = 256  # past so many arguments or results, some share a bit


def skeleton(function: Function, matches: Iterable[tuple[Op, str]], graph: Graph) -> Skeleton:
    """`matches` has the last op of each, with its pattern's name."""
    ops = list(function.body.walk())
    places = {op: place for place, op in enumerate(ops)}
    made = {value: place for place, op in enumerate(ops) for value in op.results}
    made.pop(None, None)
    arguments, results = _bits(function.body.arguments), _bits(function.body.outputs)
    return Skeleton(
        tuple(op.kind for op in ops),
        tuple(tuple(made[value] for value in op.operands if value in made) for op in ops),
        tuple(_union(arguments, op.operands) for op in ops),
        tuple(_union(results, op.results) for op in ops),
        frozenset(callee.name for op in ops for callee in graph.dialect.callees(op)),
        tuple(Site(pattern, places[op], op.name) for op, pattern in matches),
    )


def destroyed(old: Functions, new: Functions) -> Counter[str]:
    """For each pattern, how many matches of the old functions are not among those of the new."""
    kept = {name for name, _ in old} & {name for name, _ in new}
    was, now = (_by_name(side.elements()) for side in (old - new, new - old))
    lost, gained = dict[str, Counter[str]](), dict[str, Counter[str]]()
    for name in sorted({*was, *now}):
        lost[name], gained[name] = _unpaired(was.get(name, []), now.get(name, []))
    # Outlining and inlining move a match between a caller and its callee, either of which may come or go.
    for side, own, other in ((was, lost, gained), (now, gained, lost)):
        for name, skeletons in side.items():
            for callee in sorted(other.keys() & {callee for one in skeletons for callee in one.callees}):
                _cancel(own[name], other[callee])
    gone, come = (sum((side[name] for name in side.keys() - kept), Counter[str]()) for side in (lost, gained))
    stayed = [sum((side[name] for name in side.keys() & kept), Counter[str]()) for side in (lost, gained)]
    for pair in ((gone, stayed[1]), (stayed[0], come), (gone, come)):
        _cancel(*pair)
    return gone + stayed[0]


def _by_name(functions: Iterable[tuple[str, Skeleton]]) -> dict[str, list[Skeleton]]:
    found: dict[str, list[Skeleton]] = {}
    for name, one in functions:
        found.setdefault(name, []).append(one)
    return found


def _cancel(lost: Counter[str], gained: Counter[str]) -> None:
    moved = lost & gained
    lost -= moved
    gained -= moved


def _unpaired(old: Sequence[Skeleton], new: Sequence[Skeleton]) -> tuple[Counter[str], Counter[str]]:
    """The matches that only one version of a function has. Two are the same if any one of their keys is."""
    counts = [Counter(kind for one in side for kind in one.kinds) for side in (old, new)]
    steady = {kind for kind, count in counts[0].items() if counts[1][kind] == count}
    was, now = ([keys for one in side for keys in _keys(one, steady)] for side in (old, new))
    for which in range(len(was[0]) if was else 0):
        shared = Counter(keys[which] for keys in was) & Counter(keys[which] for keys in now)
        was, now = (list(_without(side, which, shared.copy())) for side in (was, now))
    return Counter(str(keys[0][0]) for keys in was), Counter(str(keys[0][0]) for keys in now)


def _without(matches: Iterable[list[_Key]], which: int, taken: Counter[_Key]) -> Iterator[list[_Key]]:
    for keys in matches:
        taken[keys[which]] -= 1
        if taken[keys[which]] < 0:
            yield keys


def _keys(function: Skeleton, steady: Collection[str]) -> Iterator[list[_Key]]:
    users: list[list[int]] = [[] for _ in function.kinds]
    for op, sources in enumerate(function.sources):
        for source in sources:
            users[source].append(op)
    steps = [kind in steady for kind in function.kinds]
    above = _reach(function.sources, users, steps, function.arguments)
    below = _reach(users, function.sources, steps, function.results)
    for pattern, op, name in function.sites:
        own_name = object() if _NUMBERED.fullmatch(name) else name
        places = ((above[op], below[op]), own_name, above[op], below[op])
        yield [(pattern, place) for place in places]


def _reach(
    before: Sequence[Sequence[int]],
    after: Sequence[Sequence[int]],
    steps: Sequence[bool],
    ends: Sequence[int],
) -> list[tuple[int, int]]:
    """For each op, the most steps on a path that leads to it, and the ends from which one does."""
    depths, reached, waiting = [0] * len(ends), list(ends), list(map(len, before))
    ready = [op for op, count in enumerate(waiting) if not count]
    for op in ready:
        for other in after[op]:
            depths[other] = max(depths[other], depths[op] + steps[op])
            reached[other] |= reached[op]
            waiting[other] -= 1
            if not waiting[other]:
                ready.append(other)
    return list(zip(depths, reached, strict=True))


def _bits(ends: Sequence[Value]) -> dict[Value | None, int]:
    return {value: 1 << place % _ENDS for place, value in enumerate(ends)}


def _union(bits: Mapping[Value | None, int], values: Iterable[Value | None]) -> int:
    found = 0
    for value in values:
        found |= bits.get(value, 0)
    return found
