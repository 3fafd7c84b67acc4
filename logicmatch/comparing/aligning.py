"""Pairs the nodes in each small spot where two graphs differ, by running encodings/alignment.lp."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import clingo

from logicmatch.base.clingo_control import grounded
from logicmatch.base.graphs import DisjointSets
from logicmatch.comparing.indexed_graph import IndexedGraph, Interner
from logicmatch.comparing.islands import is_crossed, join_islands
from logicmatch.comparing.node_pairs import Pairs
from logicmatch.facts import library

# Past these, a spot keeps the pairs that growth gave it.
_CANDIDATES = 200
_EDGES = 400
_CONFLICTS = 2000


def split_by_graph(groups: DisjointSets[int]) -> list[tuple[list[int], list[int]]]:
    """Each group's old nodes and new nodes, in order. A group holds a new node as `~node`."""
    return [
        (sorted(node for node in group if node >= 0), sorted(~node for node in group if node < 0))
        for group in groups.sets()
    ]


def align(pairs: Pairs) -> list[int]:
    """Settles the pairs in each small spot that differs, and gives the paired nodes that still differ."""
    _unpair_constants(pairs)
    _follow_owners(pairs)
    odd, (removed, added) = pairs.odd(), pairs.unpaired()
    if not (odd or removed or added):
        return odd
    old, new = pairs.old, pairs.new
    doubted = [
        node for node in odd if _is_made(old, node) and (node not in pairs.sure or is_crossed(pairs, node))
    ]
    nodes = [*doubted, *(node for node in removed if _is_made(old, node))]
    others = [other for node in doubted if (other := pairs.to_new[node]) is not None]
    others += (node for node in added if _is_made(new, node))
    groups = DisjointSets([*nodes, *(~node for node in others)])
    for node in nodes:
        for source in old.inputs[node]:
            groups.unite(node, source)
    for node in others:
        for source in new.inputs[node]:
            groups.unite(~node, ~source)
    for node in odd:
        other = pairs.to_new[node] or 0
        groups.unite(node, ~other)
        for source, other_source in zip(old.inputs[node], new.inputs[other], strict=False):
            groups.unite(source, ~other_source)
    if any([*(_decide(pairs, *spot) for spot in split_by_graph(groups)), _follow_owners(pairs)]):
        odd = pairs.odd()
    if pairs.could_pair() and join_islands(pairs, odd):
        _follow_owners(pairs)
        odd = pairs.odd()
    return odd


def _unpair_constants(pairs: Pairs) -> None:
    """Unpairs the differing constants that no op makes.

    Those are compared where they are read, unless only their pairs tell which they are.
    """
    old, new = pairs.old, pairs.new
    for node, held in old.contents.items():
        other = pairs.to_new[node]
        is_relabelled = node > old.omitted and other is not None and old.labels[node] != new.labels[other]
        if is_relabelled and (held is not None or new.contents[other or 0] is not None):
            pairs.unlink(node)


def _is_made(side: IndexedGraph, node: int) -> bool:
    """Whether a node is an op or a result of one, and may be paired anew.

    Those with regions keep their pairs, on which all inside them depend.
    """
    return node not in side.with_regions if node < side.op_count else side.is_item(node)


def _decide(pairs: Pairs, nodes: list[int], others: list[int]) -> bool:
    old, new = pairs.old, pairs.new
    kinds = [(old.kinds[node], pairs.to_new[old.homes[node]]) for node in nodes]
    other_kinds = [(new.kinds[node], new.homes[node]) for node in others]
    counts = Counter[tuple[int, int | None]](other_kinds)
    candidates = sum(counts[kind] for kind in kinds)
    before = [(node, other) for node in nodes if (other := pairs.to_new[node]) is not None]
    if candidates == len(before) and all(_keeps_an_edge(pairs, *pair) for pair in before):
        return False
    found = None
    if candidates <= _CANDIDATES and (facts := _facts(pairs, nodes, others, kinds, other_kinds)):
        found = _solved(facts)
    if found is None:
        after = [pair for pair in before if _keeps_an_edge(pairs, *pair)]
    else:
        after = [(nodes[index], others[other_index]) for index, other_index in found]
    for node in nodes:
        pairs.unlink(node)
    for pair in after:
        pairs.link(*pair)
    return after != before


def _keeps_an_edge(pairs: Pairs, node: int, other: int) -> bool:
    old, new, to_new = pairs.old, pairs.new, pairs.to_new
    if any(
        to_new[source] == theirs for source, theirs in zip(old.inputs[node], new.inputs[other], strict=False)
    ):
        return True
    return not set(new.users[other]).isdisjoint((to_new[user], slot) for user, slot in old.users[node])


def _facts(
    pairs: Pairs, nodes: list[int], others: list[int], kinds: Sequence[object], other_kinds: Sequence[object]
) -> str | None:
    """The facts of one spot for alignment.lp, or None if it is too large. Spots of one shape give one text."""
    lines, sorts = [], Interner()
    places: list[Interner] = []
    for name, side, own, own_kinds in (
        ("old", pairs.old, nodes, kinds),
        ("new", pairs.new, others, other_kinds),
    ):
        places.append(place := Interner())
        for node, kind in zip(own, own_kinds, strict=True):
            lines.append(f"{name}({place[node]},{sorts[kind]},{sorts[side.labels[node]]}).")
        if sum(len(side.inputs[node]) + len(side.users[node]) for node in own) > _EDGES:
            return None
        edges = [(source, node, slot) for node in own for slot, source in enumerate(side.inputs[node])]
        edges += [(source, node, -1) for node in own for source in sorted(side.controls.get(node, ()))]
        edges += [(node, user, slot) for node in own for user, slot in side.users[node] if user not in own]
        lines += [f"{name}_edge({place[source]},{place[user]},{slot})." for source, user, slot in edges]
    for near, index in places[0].items():
        if index >= len(nodes) and isinstance(near, int) and (other := pairs.to_new[near]) in places[1]:
            lines.append(f"settled({index},{places[1][other]}).")
    return "".join(lines)


@lru_cache(maxsize=1024)
def _solved(facts: str) -> list[tuple[int, int]] | None:
    """The best pairs for a spot's facts, or None if no answer is proved the best in time."""
    control = grounded(
        library.encoding("alignment.lp") + facts, ["--opt-strategy=usc", f"--solve-limit={_CONFLICTS}"]
    )
    best: list[clingo.Symbol] = []

    def keep(model: clingo.Model) -> None:
        best[:] = model.symbols(shown=True)

    if not control.solve(on_model=keep).exhausted:
        return None
    return sorted((atom.arguments[0].number, atom.arguments[1].number) for atom in best)


def _follow_owners(pairs: Pairs) -> bool:
    """Pairs an op's further results with its partner's, and a region's arguments with its partner's."""
    old, new, before = pairs.old, pairs.new, pairs.to_new.copy()
    for home, arguments in old.arguments.items():
        other = pairs.to_new[home]
        theirs = [] if other is None else new.arguments[other]
        for node in arguments:
            partner = pairs.to_new[node]
            if partner is not None and (new.homes[partner] != other or len(theirs) == len(arguments)):
                pairs.unlink(node)
    for home, arguments in old.arguments.items():
        if (other := pairs.to_new[home]) is not None and len(arguments) == len(new.arguments[other]):
            for pair in zip(arguments, new.arguments[other], strict=True):
                pairs.link(*pair)
    for items in old.items.values():
        for item in items:
            pairs.unlink(item)
    for node, items in old.items.items():
        other = pairs.to_new[node]
        results = {new.kinds[item]: item for item in new.items.get(-1 if other is None else other, ())}
        for item in items:
            if old.kinds[item] in results:
                pairs.link(item, results[old.kinds[item]])
    return before != pairs.to_new
