"""Puts the ops of a walk into rows. Each op is in one row, so that the rows add up to the total."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from logicmatch.costing.walking import Walk, Work
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.meaning.program import Depth, meaning_of

GROUPINGS = ("kind", "idiom", "scope", "op", "kernel")
NO_SCOPE = "(no scope)"

# A number belongs to the name before it, as in `layers.0`. Nothing is split inside brackets.
_SCOPE_PART = re.compile(r"(?:[^./(]|\((?:[^()]|\([^()]*\))*\)|\(|\.(?=\d+(?:[./]|$)))+")


class Group(NamedTuple):
    name: str
    works: list[Work]
    count: int  # type: ignore[assignment]
    op: Op | None = None


def groups(graph: Graph, walk: Walk, by: str, depth: int | None = None) -> Iterator[Group]:
    if by in ("op", "kernel"):
        return _by_op(walk, opens_calls=by == "kernel" or bool(graph.load_flags.get("inline")))
    if by == "idiom":
        return _by_idiom(graph, walk)
    found: defaultdict[str, list[Work]] = defaultdict(list)
    for work in walk.works:
        name = walk.nodes.columns.kinds[work.op] if by == "kind" else "/".join(scope_of(walk, work)[:depth])
        found[name or NO_SCOPE].append(work)
    return (Group(name, works, len(works)) for name, works in found.items())


def scope_of(walk: Walk, work: Work) -> list[str]:
    """The path of modules that an op came from. One in a callee that states none has that of the call."""
    for op in (walk.graph.op_at(work.op).source, *work.within[::-1]):
        location = walk.graph.dialect.location(op)
        if location and location.scope:
            return _SCOPE_PART.findall(location.scope)
    return []


def _by_op(walk: Walk, opens_calls: bool) -> Iterator[Group]:
    found: defaultdict[tuple[Op, ...], list[Work]] = defaultdict(list)
    for work in walk.works:
        path = (*work.within, walk.graph.op_at(work.op).source)
        found[path[:1] if not opens_calls else path[: work.kernel + 1] or path].append(work)
    return (Group(path[-1].name, works, 1, path[-1]) for path, works in found.items())


def instances_of(graph: Graph) -> dict[tuple[str, object], set[int]]:
    """The ops of each instance of an idiom, by their ids in the inlined graph."""
    meaning, found = meaning_of(graph, Depth.INSTANCES), defaultdict[tuple[str, object], set[int]](set)
    for result, (idiom,), value in meaning.rows("instance_member", 3):
        found[idiom, result].add(meaning.op_id(value))
    return {
        (idiom, result): found[idiom, result] | {meaning.op_id(result)}
        for idiom, result, *_ in meaning.instances()
    }


def _by_idiom(graph: Graph, walk: Walk) -> Iterator[Group]:
    """An op goes with the largest instance that holds it. Outside any, it goes by its dearest portable operation."""
    owners: dict[int, tuple[str, object]] = {}
    for instance, ops in sorted(instances_of(graph).items(), key=lambda pair: len(pair[1])):
        owners |= dict.fromkeys(ops, instance)
    found: defaultdict[str, list[Work]] = defaultdict(list)
    seen: set[tuple[str, object]] = set()
    for work in walk.works:
        owner = owners.get(work.op) or (operation_of(walk, work), work)
        found[owner[0]].append(work)
        seen.add(owner)
    counts = Counter(name for name, _ in seen)
    return (Group(name, works, counts[name]) for name, works in found.items())


def operation_of(walk: Walk, work: Work) -> str:
    return walk.recipes.of_op[work.op].operation or walk.nodes.columns.kinds[work.op]
