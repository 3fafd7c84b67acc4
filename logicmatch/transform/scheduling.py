"""Puts what is left of a region, and what is new in it, in a valid order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from logicmatch.base.errors import DumpError
from logicmatch.base.graphs import strongly_connected_components, topological_order
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp
from logicmatch.ir.parts import Op, Value
from logicmatch.transform.dependencies import Dependencies, named_ops


def schedule(
    edit: Edit, dependencies: Dependencies, added: Mapping[Op, Sequence[Item]], homes: Mapping[Op, Item]
) -> None:
    """Sets a region's body in the edit. `added` items go after the op they are listed under, unless they must wait.

    `homes` gives the item that stands for each op that is lifted or replaced.
    """
    items: list[Item] = []
    makers: dict[Value | None, Item] = {}
    for op in dependencies.region.ops:
        if op not in edit.removed and not isinstance(homes.get(op), Lifted):
            items.append(op)
        if op in added:
            items += added[op]
            makers.update((value, item) for item in added[op] for value in item.results)
    present = set(items)

    def edges() -> Iterator[tuple[Item | None, Item | None]]:
        for item in items:
            for value in _inputs(item, edit, dependencies):
                yield makers.get(value) or value.producer, item
        for first, second in dependencies.constraints:
            yield homes.get(first, first), homes.get(second, second)

    pairs = [(a, b) for a, b in edges() if a and b and a is not b and a in present and b in present]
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
    inputs = dependencies.inputs[item]
    return [edit.replacements.get(value, value) for value in inputs] if edit.replacements else inputs
