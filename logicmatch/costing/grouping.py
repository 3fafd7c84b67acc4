"""Puts the ops of a walk into rows. Each op is in one row, so that the rows add up to the total."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from logicmatch.costing.walking import Walk, Work
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.meaning.block_view import BLOCK
from logicmatch.meaning.instances import locate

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
        name = _kind_of(walk, work) if by == "kind" else "/".join(scope_of(walk, work)[:depth])
        found[name or NO_SCOPE].append(work)
    return (Group(name, works, len(works)) for name, works in found.items())


def _kind_of(walk: Walk, work: Work) -> str:
    """All the blocks of TIR are of one kind, so each goes by its portable operation."""
    kind = walk.nodes.columns.kinds[work.op]
    return operation_of(walk, work) if kind == BLOCK else kind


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


def _by_idiom(graph: Graph, walk: Walk) -> Iterator[Group]:
    """An op goes with the largest instance that holds it. Outside any, it goes by its dearest portable operation."""
    owners: dict[int, tuple[str, object]] = {}
    instances = sorted(locate(graph, with_members=True), key=lambda one: len(one.members))
    for number, instance in enumerate(instances):
        owners |= dict.fromkeys((instance.op, *instance.members), (instance.idiom, number))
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
