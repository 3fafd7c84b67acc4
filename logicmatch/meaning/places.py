"""Each op's place in an order of computing, as the facts that encodings/idioms/residuals.lp reads.

No op has an earlier place than one that it reads. In most dumps the id of an op's result will do, and is not stated.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logicmatch.base.graphs import postorder, strongly_connected_components
from logicmatch.meaning.nodes import Nodes, Rows
from logicmatch.slicing.columns import NONE, Columns


class _Op(NamedTuple):
    id: int
    operands: Sequence[int]
    results: Sequence[int]


def place_facts(nodes: Nodes, kept: Rows = list) -> list[list[str]]:
    """The atoms, in runs of one signature."""
    ops, compound = _ops(nodes.columns, kept), nodes.ops_with("shares_op")
    makers = {value: index for index, op in enumerate(ops) for value in op.results}
    if all(value < op.results[0] or value not in makers for op in ops for value in op.operands):
        stated = [(op, op.results[0]) for op in ops if len(op.results) > 1 or op.id in compound]
    else:
        inputs = [[makers[value] for value in op.operands if value in makers] for op in ops]
        stated = list(zip(ops, _places(inputs), strict=True))
    return [
        [f"op_place({op.id},{place})" for op, place in stated if op.id in compound],
        [f"result_place({value},{place})" for op, place in stated for value in op.results],
    ]


def _ops(columns: Columns, kept: Rows) -> list[_Op]:
    """The ops that make values from others, with their results sorted."""
    starts, middles, ends, found = columns.starts, columns.middles, columns.ends, []
    ids = (op for (op,) in kept(zip(range(len(starts)))) if starts[op] < middles[op])
    for op, *values in kept((op, *columns.slots[starts[op] : ends[op]]) for op in ids):
        count = middles[op] - starts[op]
        if results := sorted({*values[count:]} - {NONE}):
            found.append(_Op(op, values[:count], results))
    return found


def _places(inputs: Sequence[Sequence[int]]) -> list[int]:
    """The ops of a cycle share the place of their last."""
    indexes, places = range(len(inputs)), [0] * len(inputs)
    for place, index in enumerate(postorder(indexes, inputs)):
        places[index] = place
    for cycle in strongly_connected_components(indexes, dict(enumerate(inputs))):
        last = max(places[index] for index in cycle)
        for index in cycle:
            places[index] = last
    return places
