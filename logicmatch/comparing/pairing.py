"""Pairs most nodes of two graphs in linear time, from the surest evidence to the least sure.

A poor pair can make a diff longer, never empty: every pair is checked afterwards.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Hashable, Iterable, Sequence

from logicmatch.comparing.indexed_graph import IndexedGraph, Interner
from logicmatch.comparing.node_pairs import Growth, Pairs, by_name, grouped, unique_pairs
from logicmatch.comparing.structural_hashes import ancestry_hashes, in_order, neighbourhood_hashes

_ROUNDS = 4


def paired(old: IndexedGraph, new: IndexedGraph) -> Pairs:
    pairs = Pairs(old, new)
    if old.mirrors(new) and _outside_names(old) == _outside_names(new):
        pairs.to_new, pairs.to_old = list(range(len(old))), list(range(len(new)))
        return pairs
    for label, node in old.literals.items():
        if label in new.literals:
            pairs.link(node, new.literals[label])
    growth = Growth(pairs)
    _join_entries(growth)
    numbers = Interner()
    signatures = _signatures(old, pairs.to_new, numbers, True), _signatures(new, pairs.to_old, numbers, False)
    growth.signatures = signatures
    _join_by_outside_names(growth)
    if Counter(signatures[0]) != Counter(signatures[1]):
        _join_by_lineage(growth)
    _join_unique(growth, by_weights=True)
    for _ in range(_ROUNDS):
        joined = growth.joined
        for step in (_join_alike, _join_the_rest):
            if not pairs.could_pair():
                return pairs
            step(growth)
        if growth.joined == joined:
            break
    return pairs


def _join_alike(growth: Growth) -> None:
    _join_twins(growth, by_users=True)
    growth.grow_doubtfully(attributes_may_differ=False)
    _join_unique(growth)


def _join_the_rest(growth: Growth) -> None:
    _join_twins(growth, by_users=False)
    _join_functions(growth)
    _join_in_order(growth)
    growth.grow_down(growth.frontier(), from_constants=True)
    growth.grow_doubtfully(attributes_may_differ=True)


def _functions(side: IndexedGraph, partners: Sequence[int | None], with_called: bool) -> list[int]:
    nodes = (side.op_count + function.body.id for function in side.graph.functions)
    return [node for node in nodes if partners[node] is None and (with_called or node not in side.called)]


def _outside_names(side: IndexedGraph) -> object:
    return _known_by_name(side), [function.name for function in side.graph.functions]


def _join_entries(growth: Growth, with_called: bool = False) -> None:
    """Pairs the functions that nothing calls, by name. A called one is known by its callers."""
    pairs = growth.pairs
    old = _functions(pairs.old, pairs.to_new, with_called)
    new = _functions(pairs.new, pairs.to_old, with_called)
    if len(old) == len(new) == 1 and not with_called:
        growth.join(old[0], new[0])
    for node, other in unique_pairs(_by_function_name(pairs.old, old), _by_function_name(pairs.new, new)):
        growth.join(node, other)


def _by_function_name(side: IndexedGraph, nodes: list[int]) -> dict[Hashable, list[int]]:
    return grouped(nodes, lambda node: (side.region(node).function.module, side.region(node).function.name))


def _join_functions(growth: Growth) -> None:
    _join_entries(growth, with_called=True)
    _join_entries(growth)
    growth.grow()


def _join_by_outside_names(growth: Growth) -> None:
    """Pairs nodes by the names that callers know.

    A placeholder is fed by its name, and a weight that the dump lacks is found by it: unless all are renamed.
    """
    old, new = _known_by_name(growth.pairs.old), _known_by_name(growth.pairs.new)
    for kind, named in old.items():
        if kind in new and named.keys() == new[kind].keys():
            for node, other in unique_pairs(named, new[kind]):
                growth.join(node, other)


def _known_by_name(side: IndexedGraph) -> dict[Hashable, dict[Hashable, list[int]]]:
    """The nodes that only a name identifies, such as inputs, by kind and then by name."""
    lacking = (node for node, held in side.contents.items() if held is None and node > side.omitted)
    fed = (node for node in side.fed if not side.inputs[node] and side.op(node).own_name)
    nodes = [*fed, *side.named, *(node for node in lacking if side.types[node].shape)]
    return {kind: by_name(side, own) for kind, own in grouped(nodes, side.kinds.__getitem__).items()}


def _signatures(
    side: IndexedGraph, partners: Sequence[int | None], numbers: Interner, is_old: bool
) -> list[int]:
    """A signature for each node: its label, with what its inputs are (which argument or constant, or of what kind)."""
    sorts = side.kinds.copy()
    for node, held in side.contents.items():
        sorts[node] = (
            side.labels[node] if held is None else side.numbers["constant", (side.types[node], held)]
        )
    for arguments in side.arguments.values():
        for node in arguments:
            if (other := partners[node]) is not None:
                sorts[node] = -1 - (node if is_old else other)
    sort = sorts.__getitem__
    signatures = [
        numbers[label, *map(sort, own)] for label, own in zip(side.labels, side.inputs, strict=True)
    ]
    if len(side.graph.functions) > 1:
        members = grouped(range(side.op_count), side.homes.__getitem__)
        for node in _functions(side, partners, with_called=True):
            signatures[node] = numbers[
                signatures[node], tuple(sorted(side.labels[op] for op in members.get(node, ())))
            ]
    return signatures


def _join_by_lineage(growth: Growth) -> None:
    old, new = (_alone(numbers.keys(), numbers.values()) for numbers in ancestry_hashes(growth.pairs))
    for number, node in old.items():
        if number in new and growth.join(node, new[number]):
            growth.pairs.sure.add(node)


def _alone(nodes: Iterable[int], numbers: Collection[int]) -> dict[int, int]:
    """The node of each number that only one has."""
    counts = Counter(numbers)
    return {number: node for node, number in zip(nodes, numbers, strict=True) if counts[number] == 1}


def _join_unique(growth: Growth, by_weights: bool = False) -> None:
    """Pairs the nodes that alone have their signature.

    One of kinds alone may be so by chance, where much has changed.
    """
    side, to_new = growth.pairs.old, growth.pairs.to_new
    old, new = (
        _alone(nodes, list(map(signatures.__getitem__, nodes)))
        for nodes, signatures in zip(growth.pairs.unpaired(), growth.signatures, strict=True)
    )
    for signature, node in old.items():
        if signature not in new or node >= side.omitted:
            continue
        inputs = side.inputs[node]
        has_weight = any(
            one in side.contents or (one > side.omitted and to_new[one] is not None) for one in inputs
        )
        if side.is_function(node) or (has_weight if by_weights else inputs):
            growth.join(node, new[signature])
    growth.grow()


def _join_twins(growth: Growth, by_users: bool) -> None:
    """Pairs nodes that are the same thing of the same inputs.

    Of several, any will do if their users are alike too.
    """
    pairs, numbers = growth.pairs, Interner()
    old, new, (nodes, others) = pairs.old, pairs.new, pairs.unpaired()
    nodes = in_order(old, nodes)
    keys, other_keys = old.labels, new.labels
    if by_users:
        own = [None if partner is None else node for node, partner in enumerate(pairs.to_old)]
        keys = neighbourhood_hashes(old, nodes, pairs.to_new, numbers)
        other_keys = neighbourhood_hashes(new, in_order(new, others), own, numbers)
        for node, other in unique_pairs(
            grouped(nodes, keys.__getitem__), grouped(others, other_keys.__getitem__)
        ):
            growth.join(node, other)
        growth.grow()
    groups = grouped(
        others, lambda node: (other_keys[node], new.homes[node], new.inputs[node], new.controls.get(node))
    )
    twins = {key: deque(group) for key, group in groups.items()}
    partner = pairs.to_new.__getitem__
    for node in nodes:
        if partner(node) is None and (by_users or old.inputs[node]):
            first = frozenset(map(partner, old.controls.get(node, ()))) or None
            group = twins.get(
                (keys[node], partner(old.homes[node]), (*map(partner, old.inputs[node]),), first)
            )
            while group and not growth.join(node, group.popleft()):
                pass
            growth.grow()


def _join_in_order(growth: Growth) -> None:
    """Pairs like nodes in topological order.

    Where changes cut a stack of like layers apart, the nth piece of one side goes with the nth of the other.
    """
    pairs = growth.pairs
    nodes, others = pairs.unpaired()
    old = grouped(in_order(pairs.old, nodes), growth.signatures[0].__getitem__)
    new = grouped(in_order(pairs.new, others), growth.signatures[1].__getitem__)
    shared = [key for key, group in old.items() if key in new and group[0] < pairs.old.omitted]
    shared.sort(key=lambda key: (len(old[key]) != len(new[key]), not pairs.old.inputs[old[key][0]]))
    for key in shared:
        rest = deque(new[key])
        for node in old[key]:
            while rest and pairs.to_old[rest[0]] is not None:
                rest.popleft()
            if rest and growth.join(node, rest[0]):
                growth.grow_doubtfully(attributes_may_differ=False)
