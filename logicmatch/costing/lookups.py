"""Costs as patterns and users' rules read them."""

from __future__ import annotations

from collections.abc import Iterator

from logicmatch.costing.job import MEASURES, Cost
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Op
from logicmatch.meaning.view import PortableOp

_MILLION = 1_000_000


def _cost_of_dump(graph: Graph) -> Cost:
    """The cost of the dump that `graph` is a view of. It is kept with that dump."""
    graph = dump_of(graph)
    if "cost" not in vars(graph):
        vars(graph)["cost"] = Cost(graph, {})
    cost: Cost = vars(graph)["cost"]
    return cost


def measure_of(graph: Graph, op: Op, measure: str) -> int | None:
    """An op's measure, if it is known as a number. A portable op costs what the ops that it stands for do."""
    row = _cost_of_dump(graph).of(_members(graph, op) if isinstance(op, PortableOp) else [op])
    size = getattr(row, measure)
    return size if isinstance(size, int) and not row.unknown else None


def _members(graph: Graph, op: PortableOp) -> list[Op]:
    """The ops of the inlined dump that an op of a portable view is made of."""
    while graph.viewed:
        graph = graph.viewed
        for meaning in vars(graph).get("meaning", {}).values():
            for side in (side for view in meaning.views.values() for side in view.sides.values()):
                if side.ops.get(op.node) is op and op.node in side.members:
                    return list(
                        map(meaning.graph.op_at, set(map(meaning.op_id, side.members[op.node])) - {-1})
                    )
    return [op.original]


def cost_facts(graph: Graph, predicates: frozenset[str]) -> Iterator[str]:
    """`ml_cost` where a measure is a number, and `ml_share`, in millionths, also where it is a formula."""
    cost = _cost_of_dump(graph)
    for op in graph.ops:
        row = cost.of([op])
        for measure in MEASURES if not row.unknown else ():
            if "ml_cost" in predicates and isinstance(size := getattr(row, measure), int):
                yield f"ml_cost({op.id},{measure},{attribute_term(size)})."
            if "ml_share" in predicates:
                yield f"ml_share({op.id},{measure},{round(cost.share(row, measure) * _MILLION)})."
