"""Remembers the misses of each piece of a graph, so that a model's repeated layers are solved once."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import count
from typing import Any

from logicmatch.compiler.asp import Facts
from logicmatch.explaining.raw_miss import RawMiss
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import labels_of

# What each column of a relation holds: the id of an op, a value or a region, or else something that is no id.
# A piece with a relation that is not here is solved afresh.
_COLUMNS = {
    "op": "o-r",
    "arity": "o--",
    "operand_count": "o-",
    "operand": "o-v",
    "result": "o-v",
    "attribute": "o--",
    "near": "--o",
    "seed": "o",
    "next_op": "oo",
    "beside": "oo",
    "control": "oo",
    "step": "ovv",
    "before": "vv",
    "in_module": "r-",
    "path_start": "-rv",
    "path_end": "-rv",
    "nearly_meets": "---v",
    **dict.fromkeys(("produced", "constant", "unread", "returned", "value", "is_const", "is_arg"), "v"),
    **dict.fromkeys(("dtype", "rank", "scalar"), "v-"),
}
# These state the pattern, and hold no id.
_PLAIN = (
    "wants_",
    "names_attribute",
    "may_skip",
    "optional",
    "piece",
    "links",
    "pair",
    "commutes",
    "at_most",
)

Ids = dict[str, list[int]]
"""The ops, the values and the regions that some facts mention, each in order."""


class SolvedPieces:
    """The pieces that one pattern has been solved on. Two are the same if their facts differ only in their ids."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._solved: dict[Hashable, tuple[Ids, list[RawMiss]]] = {}

    def misses(self, facts: Facts, solve: Callable[[], list[RawMiss]]) -> list[RawMiss]:
        """The misses that `solve` finds in these facts. It is called only if no earlier piece was the same."""
        if not all(len(_columns(*signature)) == signature[1] for signature in facts):
            return solve()
        ids, key = _numbered_from_zero(facts)
        if key not in self._solved:
            self._solved[key] = ids, solve()
        first_ids, misses = self._solved[key]
        ops, values = (dict(zip(first_ids[sort], ids[sort], strict=True)) for sort in "ov")
        return [self._moved(miss, ops, values) for miss in misses]

    def _moved(self, miss: RawMiss, ops: dict[int, int], values: dict[int, int]) -> RawMiss:
        labels = {label for step in miss.plan.variant.steps for label in labels_of(step)}
        return miss._replace(
            ops={position: self._graph.op_at(ops[op.id]) for position, op in miss.ops.items()},
            bindings={
                label: values.get(bound, bound) if label in labels else bound
                for label, bound in miss.bindings.items()
            },
        )


def _columns(relation: str, arity: int) -> str:
    if relation in ("call", "padded_call"):
        return "o-r-".ljust(arity, "v")
    return "-" * arity if relation.startswith(_PLAIN) else _COLUMNS.get(relation, "")


def _numbered_from_zero(facts: Facts) -> tuple[Ids, Hashable]:
    """The ids in some facts, and the facts with each id's place among those instead. That keeps their order."""
    tables = {
        signature: list(zip(_columns(*signature), zip(*rows, strict=True), strict=True))
        for signature, rows in facts.items()
        if rows
    }
    found: dict[str, set[Any]] = {"o": set(), "v": set(), "r": set()}
    for table in tables.values():
        for sort, cells in table:
            if sort in found:
                found[sort].update(cells)
    ids = {sort: sorted(cell for cell in cells if type(cell) is int) for sort, cells in found.items()}
    places = {sort: dict(zip(its, count())) for sort, its in ids.items()}

    def rows(table: list[tuple[str, tuple[Any, ...]]]) -> Hashable:
        columns = (map(places[sort].get, cells, cells) if sort in places else cells for sort, cells in table)
        return frozenset(zip(*columns, strict=True))

    return ids, tuple((signature, rows(table)) for signature, table in tables.items())
