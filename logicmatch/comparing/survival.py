"""Tells which matches outlived a pass, so that one which destroyed a match and made another does not look idle.

A pass may rename, reorder and rewrite all around a match. So a match is known by how deep it lies in its function,
counted only in kinds of op whose number the pass left alone, and by the arguments and results that it lies between.
"""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import NamedTuple, cast

from logicmatch.ir.columnar_body import OMITTED, ColumnarBody
from logicmatch.ir.deferred import DeferredBody
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Value

is_numbered = re.compile(r"%?(?:lv|gv)?[\d#.]*|.*#\d+").fullmatch
"""Whether a name is one that printers count out afresh in each dump."""


class MatchSite(NamedTuple):
    """A match: its pattern, and the position and the name of its last op."""

    pattern: str
    op: int
    name: str


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The part that is kept of a function with matches: the columns of a `ColumnarBody`.

    The kind of an op in a region starts with its parent's, so that one which moves there counts as another.
    """

    kinds: tuple[str, ...]
    slots: bytes  # those of the array, which are quicker to copy, hash and compare than a tuple
    bounds: bytes
    arguments: tuple[int, ...]
    outputs: tuple[tuple[int, tuple[int, ...]], ...]  # each region's parent and outputs, the body's first
    callees: frozenset[str]
    sites: tuple[MatchSite, ...]


Functions = Counter[tuple[str, Skeleton]]
_Key = tuple[str, object]
# A dump of one executable shows a part of this, which cannot be paired with the whole.
_OUTSIDE_FUNCTIONS = "<module>"
_ENDS = 256  # past so many arguments or results, some share a bit


def skeleton(function: Function, matches: Iterable[tuple[Op, str]], graph: Graph) -> Skeleton:
    """The skeleton of a function. `matches` has the last op of each, with its pattern's name."""
    body, callers = function.body, function.body.walk()
    # A view numbers values that it then leaves out, so its columns could differ where its ops do not.
    if isinstance(body, DeferredBody) and not graph.viewed:
        columnar = cast(ColumnarBody, body.content())
        # Making each op's object would take longer than reading the dump.
        first, row_of_each_key = body.op_in_row(0), dict(zip(columnar.keys()[0], count()))
        kinds = {op.kind for op in map(body.op_in_row, row_of_each_key.values()) if graph.dialect.callees(op)}
        callers = (op for kind in kinds for op in body.ops_of(kind))
    else:
        first, columnar = next(body.walk()), _columnar_of(body)
    own = columnar.kinds
    parents = (columnar.block_of(row).parent for row in range(len(own))) if columnar.blocks[1:] else ()
    return Skeleton(
        tuple(kind if up < 0 else f"{own[up]}\n{kind}" for up, kind in zip(parents, own, strict=False))
        or tuple(own),
        columnar.slots.tobytes(),
        columnar.bounds.tobytes(),
        tuple(columnar.blocks[0].arguments),
        tuple((block.parent, tuple(block.outputs)) for block in columnar.blocks),
        frozenset(callee.name for op in callers for callee in graph.dialect.callees(op)),
        tuple(MatchSite(pattern, op.id - first.id, op.name) for op, pattern in matches),
    )


def _columnar_of(body: Region) -> ColumnarBody:
    columnar, numbers = ColumnarBody(), dict[Value, int]()

    def numbered(values: Iterable[Value | None]) -> list[int]:
        return [numbers.setdefault(value, len(numbers)) for value in values if value]

    def add(region: Region, parent: int) -> None:
        columnar.open(numbered(region.arguments), parent)
        for op in region.ops:
            row = columnar.add_op(op.kind, numbered(op.operands), numbered(op.results))
            for inner in op.regions:
                add(inner, row)
        columnar.close(numbered(region.outputs))

    add(body, -1)
    return columnar


def destroyed(old: Functions, new: Functions, is_kept: Callable[[str], bool]) -> Counter[str]:
    """Counts, for each pattern, the matches of the old functions that are not among those of the new.

    `is_kept` says whether both states have a function of some name, with matches or without.
    """
    was, now = (_by_name(side.elements()) for side in (old - new, new - old))
    was.pop(_OUTSIDE_FUNCTIONS, None)
    lost, gained = dict[str, Counter[str]](), dict[str, Counter[str]]()
    for name in sorted({*was, *now}):
        lost[name], gained[name] = _unpaired(was.get(name, []), now.get(name, []))
    # Outlining and inlining move a match between a caller and its callee, either of which may come or go.
    for side, own, other in ((was, lost, gained), (now, gained, lost)):
        for name, skeletons in side.items():
            for callee in sorted(other.keys() & {callee for one in skeletons for callee in one.callees}):
                _cancel(own[name], other[callee])
    kept = set(filter(is_kept, lost)) - {_OUTSIDE_FUNCTIONS}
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
    if (plain := _plainly_unpaired(old, new)) is not None:
        return plain
    counts = [Counter(chain.from_iterable(one.kinds for one in side)) for side in (old, new)]
    steady = {kind for kind, count in counts[0].items() if counts[1][kind] == count}
    was, now = ([keys for one in side for keys in _keys(one, steady)] for side in (old, new))
    for which in range(1, len(was[0]) if was else 0):
        shared = Counter(keys[which] for keys in was) & Counter(keys[which] for keys in now)
        was, now = (list(_without(side, which, shared.copy())) for side in (was, now))
    # Of the rest, one that is now in another kind of region has only been moved.
    lost, gained = (Counter(keys[0] for keys in side) for side in (was, now))
    swapped, lost_alone, gained_alone = (
        Counter(pattern for pattern, _ in part.elements())
        for part in (lost & gained, lost - gained, gained - lost)
    )
    _cancel(lost_alone, gained_alone)
    return swapped + lost_alone, swapped + gained_alone


def _plainly_unpaired(
    old: Sequence[Skeleton], new: Sequence[Skeleton]
) -> tuple[Counter[str], Counter[str]] | None:
    """The same without a walk, if each match of one version keeps its name, or its place among the same edges."""
    is_wired_alike = len(old) == len(new) == 1 and _edges(old[0]) == _edges(new[0])

    def key(site: MatchSite) -> _Key:
        if not is_numbered(site.name):
            return site.pattern, site.name
        return site.pattern, site.op if is_wired_alike else object()

    was, now = (Counter(key(site) for one in side for site in one.sites) for side in (old, new))
    lost, gained = (Counter(pattern for pattern, _ in rest.elements()) for rest in (was - now, now - was))
    return None if lost.keys() & gained.keys() else (lost, gained)


def _edges(function: Skeleton) -> object:
    return function.slots, function.bounds, function.arguments, function.outputs


def _without(matches: Iterable[list[_Key]], which: int, taken: Counter[_Key]) -> Iterator[list[_Key]]:
    for keys in matches:
        taken[keys[which]] -= 1
        if taken[keys[which]] < 0:
            yield keys


def _keys(function: Skeleton, steady: Collection[str]) -> Iterator[list[_Key]]:
    """Yields a list for each match: the kind of op that holds it, and then the keys by which it is known."""
    slots = tuple(array("i", function.slots))
    runs = [slots[start:end] for start, end in pairwise(array("i", function.bounds))]
    operands, results = runs[::2], runs[1::2]
    for parent, outputs in function.outputs[1:]:
        operands[parent] += outputs
    makers = {value: op for op, values in enumerate(results) for value in values if value != OMITTED}
    sources = [[makers[value] for value in values if value in makers] for values in operands]
    users: list[list[int]] = [[] for _ in sources]
    for op, own in enumerate(sources):
        for source in own:
            users[source].append(op)
    steps = [kind in steady for kind in function.kinds]
    above = _reach(sources, users, steps, _bits(function.arguments, operands))
    below = _reach(users, sources, steps, _bits(function.outputs[0][1], results))
    for pattern, op, name in function.sites:
        own_name = object() if is_numbered(name) else name
        places = (
            function.kinds[op].rpartition("\n")[0],
            (above[op], below[op]),
            own_name,
            above[op],
            below[op],
        )
        yield [(pattern, place) for place in places]


def _reach(
    before: Sequence[Sequence[int]],
    after: Sequence[Sequence[int]],
    steps: Sequence[bool],
    ends: Sequence[int],
) -> list[tuple[int, int]]:
    """The depth of each op, as the most steps on a path that leads to it, and the ends from which a path does."""
    depths, reached, waiting = [0] * len(ends), list(ends), list(map(len, before))
    ready = [op for op, count in enumerate(waiting) if not count]
    for op in ready:
        depth, own = depths[op] + steps[op], reached[op]
        for other in after[op]:
            if depth > depths[other]:
                depths[other] = depth
            reached[other] |= own
            waiting[other] -= 1
            if not waiting[other]:
                ready.append(other)
    return list(zip(depths, reached, strict=True))


def _bits(ends: Sequence[int], values_of_ops: Iterable[Sequence[int]]) -> list[int]:
    """A bit set for each op, of the arguments or outputs among `ends` that it has."""
    bits = {value: 1 << place % _ENDS for place, value in enumerate(ends)}
    has_none = bits.keys().isdisjoint
    return [0 if has_none(own) else sum({bits[one] for one in own if one in bits}) for own in values_of_ops]
