"""Says which ops went into a fusion or another call, and which came out of one."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.comparing.changes import Change, Occurrence
from logicmatch.comparing.hunks import counted_kinds
from logicmatch.comparing.indexed_graph import IndexedGraph
from logicmatch.comparing.node_pairs import Pairs, grouped
from logicmatch.comparing.occurrences import Hunk
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns import notation
from logicmatch.views.inlining import inlined

_OPS_LISTED = 8
_FUSES = re.compile(r"fus(?:ed|ion)|dispatch|\.group$", re.IGNORECASE)


def inlined_if_regrouped(pairs: Pairs, hunks: Sequence[Hunk]) -> tuple[Graph, Graph] | None:
    """The two graphs with their calls inlined, if a call came, went or has other operands, and ops may have moved."""
    # An op that moved is missing from one place and new in another.
    if not (any(hunk.old for hunk in hunks) and any(hunk.new for hunk in hunks)):
        return None
    calls = (
        _is_call(side, node)
        for hunk in hunks
        if not only_alters_calls(pairs, hunk)
        for side, own in ((pairs.old, hunk.old), (pairs.new, hunk.new))
        for node in own
    )
    try:
        return (inlined(pairs.old.graph), inlined(pairs.new.graph)) if any(calls) else None
    except DumpError:  # they would be too large
        return None


def only_alters_calls(pairs: Pairs, hunk: Hunk) -> bool:
    """Whether only the attributes of calls or functions changed, which inlining would hide."""
    old, new = pairs.old, pairs.new
    return len(hunk.altered) == len(hunk.old) == len(hunk.new) and all(
        (old.is_function(node) or _is_call(old, node))
        and dict(old.attributes(node)) != dict(new.attributes(other))
        for node, other in hunk.altered
    )


def _is_call(side: IndexedGraph, node: int) -> bool:
    callees = side.graph.callees(side.op(node)) if node < side.op_count and side.called else ()
    return any(body and arguments is not None for _, arguments, body in callees)


class _Move(NamedTuple):
    """A move of some `ops` into a `call`, or out of it."""

    is_entered: bool
    call: Op
    ops: list[str]
    occurrence: Occurrence
    is_altered: bool = False


def of_calls(pairs: Pairs) -> Iterator[Change]:
    """The changes that moved ops into calls or out of them.

    `pairs` are of inlined graphs. A call is named unless the other graph has one of just the same ops.
    """
    old, new = pairs.old, pairs.new
    before, found = _members(old), list[_Move]()
    merged: set[tuple[Op, ...]] = set()
    for via, nodes in _members(new).items():
        partners = sorted(one for node in nodes if (one := pairs.to_old[node]) is not None)
        homes = dict.fromkeys(old.op(node).via for node in partners)
        if partners and (
            len(homes) > 1 or () in homes or _stayed(before[next(iter(homes))], pairs) != partners
        ):
            gone = [home[-1] for home in homes if home and home not in merged]
            merged.update(homes)
            kept = _sources(new, [node for node in nodes if pairs.to_old[node] is not None])
            occurrence = Occurrence([*_sources(old, partners), *gone], [via[-1], *kept])
            found.append(_Move(True, via[-1], _words(new, nodes), occurrence))
    for via, nodes in before.items():
        if freed := [node for node in _stayed(nodes, pairs) if not new.op(pairs.to_new[node] or 0).via]:
            kept = _sources(new, [pairs.to_new[node] or 0 for node in freed])
            found.append(
                _Move(False, via[-1], _words(old, freed), Occurrence([via[-1], *_sources(old, freed)], kept))
            )
    return _entries(found)


def of_regions(pairs: Pairs, hunks: Sequence[Hunk]) -> tuple[list[Change], list[Hunk]]:
    """The changes in which ops went into the region of a fusion or a dispatch, and the other hunks."""
    found: list[_Move] = []
    changes, others = [], []
    for hunk in hunks:
        if not (moves := list(_into_regions(pairs, hunk))):
            others.append(hunk)
            continue
        found += moves
        moved = {op for move in moves for half in move.occurrence[:2] for op in half}
        old, new = (
            [op for node in own if node < side.op_count and (op := side.op(node)) not in moved]
            for side, own in ((pairs.old, hunk.old), (pairs.new, hunk.new))
        )
        if old or new:
            kinds = [op.kind for op in old], [op.kind for op in new]
            texts = _listed(kinds[0]), _listed(kinds[1])
            changes.append(
                Change("ops", *texts, [Occurrence(old, new)], *kinds, "beside ops that were fused")
            )
    groups = grouped(
        changes, lambda one: (one.before, one.after, *sorted(one.removed), "", *sorted(one.added))
    )
    alike = [replace(own[0], occurrences=[one.occurrences[0] for one in own]) for own in groups.values()]
    return [*alike, *_entries(found)], others


def _into_regions(pairs: Pairs, hunk: Hunk) -> Iterator[_Move]:
    """The moves of ops into regions.

    An op is known again by its label. One with a region, which fusing may reshape, also by its kind.
    """
    old, new = pairs.old, pairs.new
    came = (new.op(node) for node in hunk.new if node in new.with_regions and pairs.to_old[node] is None)
    if not (holders := [op for op in came if _FUSES.search(op.kind)]):
        return
    gone = [old.op(node) for node in reversed(hunk.old) if node < old.op_count]
    inner = [op for holder in holders for region in holder.regions for op in region.walk()]
    waiting, sources = grouped(gone, lambda op: old.labels[op.id]), dict[Op, Op]()
    for op in inner:
        if alike := waiting.get(new.labels[op.id]):
            sources[op] = alike.pop()
    waiting = grouped((op for own in waiting.values() for op in own if op.regions), lambda op: op.kind)
    for op in inner:
        if op not in sources and (alike := waiting.get(op.kind)):
            sources[op] = alike.pop()
    for holder in holders:
        copies = [op for region in holder.regions for op in region.walk() if op in sources]
        copies.sort(key=lambda op: not op.operands)
        if kinds := [op.kind for op in copies if op.operands and op.region.parent is holder]:
            is_altered = any(old.labels[sources[op].id] != new.labels[op.id] for op in copies)
            occurrence = Occurrence([sources[op] for op in copies], [holder, *copies])
            yield _Move(True, holder, kinds, occurrence, is_altered)


def _entries(moves: Sequence[_Move]) -> Iterator[Change]:
    def shape(move: _Move) -> Hashable:
        kinds = () if move.call.regions else map(_kinds, move.occurrence[:2])
        return move.is_entered, move.is_altered, move.call.kind, _listed(move.ops), *kinds

    for group in grouped(moves, shape).values():
        is_entered, call, ops, first, is_altered = group[0]
        texts = [_listed(ops), f"{notation.op_name(call.kind)}(...)"]
        before, after = texts if is_entered else texts[::-1]
        these = "these ops" if ops[1:] else "this op"
        remark = f"{these} {'went into' if is_entered else 'came out of'} this {_noun(call)}"
        remark += ", with other operands or attributes" * is_altered
        occurrences = [move.occurrence for move in group]
        kinds = [op.kind for op in first.removed], [op.kind for op in first.added]
        yield Change("fusion", before, after, occurrences, *kinds, remark, is_minor=not is_altered)


def _members(side: IndexedGraph) -> dict[tuple[Op, ...], list[int]]:
    """The ops of each inlined call, by the calls that lead to them."""
    members: dict[tuple[Op, ...], list[int]] = {}
    for op in side.graph.ops:
        if op.via:
            members.setdefault(op.via, []).append(op.id)
    return members


def _stayed(nodes: Sequence[int], pairs: Pairs) -> list[int]:
    return [node for node in nodes if pairs.to_new[node] is not None]


def _sources(side: IndexedGraph, nodes: Sequence[int]) -> list[Op]:
    return [side.op(node).source for node in nodes]


def _kinds(ops: Sequence[Op]) -> tuple[str, ...]:
    return tuple(sorted(op.kind for op in ops))


def _words(side: IndexedGraph, nodes: Sequence[int]) -> list[str]:
    """A word for each op: its kind, or the name of the kernel that it calls."""
    ops = map(side.op, nodes)
    return [next((name for name, _, body in side.graph.callees(op) if not body), op.kind) for op in ops]


def _listed(words: Sequence[str]) -> str:
    return ", ".join(words) if len(words) <= _OPS_LISTED else counted_kinds(words)


def _noun(call: Op) -> str:
    """The word for a call: "fusion" or "call". TVM has no op for a fusion, but names its function so."""
    names = (call.kind, *(value for value in call.attributes.values() if isinstance(value, str)))
    return "fusion" if any(map(_FUSES.search, names)) else "call"
