"""Puts what is left of a region, and what is new in it, in a valid order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from logicmatch.base.errors import DumpError
from logicmatch.base.graphs import strongly_connected_components, topological_order
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp
from logicmatch.ir.parts import Op, Value
from logicmatch.transform.dependencies import Dependencies, named_ops


def schedule(
    edit: Edit,
    dependencies: Dependencies,
    added: Mapping[Op, Sequence[Item]],
    homes: Mapping[Op, Item],
    rewired: Container[Item] = (),
) -> None:
    """Sets a region's body in the edit. `added` items go after the op they are listed under, unless they must wait.

    `homes` gives the item that stands for each op that is lifted or replaced. The `rewired` ops read replacements.
    """
    items: list[Item] = []
    new: list[Item] = []
    for op in dependencies.region.ops:
        if op not in edit.removed and not isinstance(homes.get(op), Lifted):
            items.append(op)
        if op in added:
            items += added[op]
            new += added[op]
    makers = {value: item for item in new for value in item.results}
    places = {item: place for place, item in enumerate(items)}

    def edges(readers: Iterable[Item]) -> Iterator[tuple[Item, Item]]:
        reads = (
            (makers.get(value) or value.producer, item)
            for item in readers
            if item in places
            for value in _inputs(item, edit, dependencies)
        )
        kept = ((homes.get(a, a), homes.get(b, b)) for a, b in dependencies.constraints)
        return ((a, b) for a, b in chain(reads, kept) if a and a is not b and a in places and b in places)

    # If the ops were in order, only one that is new or reads something else now can be out of it.
    changed = {*new, *dependencies.holders, *(user for value in makers if value for user in value.users)}
    changed.update(filter(rewired.__contains__, items))
    if dependencies.in_order and all(places[first] < places[second] for first, second in edges(changed)):
        edit.bodies[dependencies.region] = items
        return
    pairs = list(edges(items))
    body = topological_order(items, pairs, stable=True)
    if len(body) < len(items):
        followers = defaultdict(list)
        for first, second in pairs:
            followers[first].append(second)
        ops = [
            item.ops[-1] if isinstance(item, Lifted) else item
            for item in next(strongly_connected_components(items, followers))
        ]
        raise DumpError(
            f"{named_ops(ops, 8)} form a cycle, so they have no order to be written in",
            file=edit.graph.file,
            line=ops[0].line,
            advice="Check the dump with its framework.",
        )
    edit.bodies[dependencies.region] = body


def _inputs(item: Item, edit: Edit, dependencies: Dependencies) -> Sequence[Value]:
    if isinstance(item, Lifted | NewOp):
        values = filter(None, item.operands)
        return [
            value
            for value in values
            if not (value.producer and value.producer.kind in edit.graph.dialect.loops_back)
        ]
    inputs = dependencies.inputs(item)
    return [edit.replacements.get(value, value) for value in inputs] if edit.replacements else inputs
