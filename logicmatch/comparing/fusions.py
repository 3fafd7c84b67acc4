"""Says which ops went into a fusion or another call, and which came out of one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.base.errors import DumpError
from logicmatch.comparing import notation
from logicmatch.comparing.changes import Change, Occurrence
from logicmatch.comparing.growing import Pairs, grouped
from logicmatch.comparing.occurrences import Hunk
from logicmatch.comparing.sides import Side
from logicmatch.comparing.sketches import counted_kinds
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.views.inlining import inlined

_OPS_LISTED = 8


def inlined_if_regrouped(pairs: Pairs, hunks: Sequence[Hunk]) -> tuple[Graph, Graph] | None:
    """Both graphs with their calls inlined, if a call came, went or has other operands."""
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


def _is_call(side: Side, node: int) -> bool:
    callees = side.graph.callees(side.op(node)) if node < side.op_count and side.called else ()
    return any(body and arguments is not None for _, arguments, body in callees)


def moves(pairs: Pairs) -> Iterator[Change]:
    """`pairs` are of inlined graphs. A call is named unless the other graph has one of just the same ops."""
    old, new = pairs.old, pairs.new
    before, after = _members(old), _members(new)
    found: list[tuple[bool, Op, list[Op], Occurrence]] = []
    merged: set[tuple[Op, ...]] = set()
    for via, nodes in after.items():
        partners = sorted(one for node in nodes if (one := pairs.to_old[node]) is not None)
        homes = dict.fromkeys(old.op(node).via for node in partners)
        if partners and (
            len(homes) > 1 or () in homes or _stayed(before[next(iter(homes))], pairs) != partners
        ):
            gone = [home[-1] for home in homes if home and home not in merged]
            merged.update(homes)
            held, sources = _sources(new, nodes), _sources(old, partners)
            kept = _sources(new, [node for node in nodes if pairs.to_old[node] is not None])
            found.append((True, via[-1], held, Occurrence([*sources, *gone], [via[-1], *kept])))
    for via, nodes in before.items():
        freed = [node for node in _stayed(nodes, pairs) if not new.op(pairs.to_new[node] or 0).via]
        if freed:
            sources, kept = _sources(old, freed), _sources(new, [pairs.to_new[node] or 0 for node in freed])
            found.append((False, via[-1], sources, Occurrence([via[-1], *sources], kept)))
    for group in grouped(
        found, lambda one: (one[0], one[1].kind, _listed(one[2]), *map(_kinds, one[3][:2]))
    ).values():
        is_entered, call, ops, first = group[0]
        noun, texts = _noun(call), [_listed(ops), f"{notation.op_name(call.kind)}(...)"]
        these = "these ops" if ops[1:] else "this op"
        remark = f"{these} went into this {noun}" if is_entered else f"{these} came out of this {noun}"
        old_text, new_text = texts if is_entered else texts[::-1]
        occurrences = [one[3] for one in group]
        kinds = [op.kind for op in first.removed], [op.kind for op in first.added]
        yield Change("fusion", old_text, new_text, occurrences, *kinds, remark, is_minor=True)


def _members(side: Side) -> dict[tuple[Op, ...], list[int]]:
    """The ops of each inlined call, by the calls that lead to them."""
    members: dict[tuple[Op, ...], list[int]] = {}
    for op in side.graph.ops:
        if op.via:
            members.setdefault(op.via, []).append(op.id)
    return members


def _stayed(nodes: Sequence[int], pairs: Pairs) -> list[int]:
    return [node for node in nodes if pairs.to_new[node] is not None]


def _sources(side: Side, nodes: Sequence[int]) -> list[Op]:
    return [side.op(node).source for node in nodes]


def _kinds(ops: Sequence[Op]) -> tuple[str, ...]:
    return tuple(sorted(op.kind for op in ops))


def _listed(ops: Sequence[Op]) -> str:
    kinds = [op.kind for op in ops]
    return ", ".join(kinds) if len(kinds) <= _OPS_LISTED else counted_kinds(kinds)


def _noun(call: Op) -> str:
    """TVM and PIR have no op for a fusion, but name its function so."""
    names = (call.kind, *(value for value in call.attributes.values() if isinstance(value, str)))
    return "fusion" if any("fus" in name.lower() for name in names) else "call"
