"""Cuts a graph into pieces and remembers the misses of each, so that a model's repeated layers are solved once."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

from logicmatch.compiler.asp import Facts
from logicmatch.compiler.plan import Plan
from logicmatch.engines.oracles.questions import Question
from logicmatch.explaining.raw_miss import RawMiss
from logicmatch.explaining.requirements import named_kinds
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import labels_of
from logicmatch.querying.matching import oracle_for

# What each column of a relation holds: the id of an op, a value or a region, a kind, or else something plain.
# A piece with a relation that is not here is solved afresh.
_COLUMNS = {
    "op": "okr",
    "arity": "o--",
    "operand_count": "o-",
    "operand": "o-v",
    "result": "o-v",
    "attribute": "o--",
    "near": "--o",
    "seed": "o",
    "beside": "oo",
    "control": "oo",
    "step": "ovv",
    "before": "vv",
    "in_module": "r-",
    "path_start": "-rv",
    "path_end": "-rv",
    "nearly_meets": "---v",
    "source": "-v",
    "target": "-v",
    "shape_id": "vv",
    "dump_digits": "-",
    **dict.fromkeys(("produced", "constant", "unread", "returned", "value", "is_const", "is_arg"), "v"),
    **dict.fromkeys(("function_output", "lacks_dtype", "lacks_shape", "lacks_scalar"), "v"),
    **dict.fromkeys(("dtype", "rank", "scalar"), "v-"),
}

Ids = dict[str, list[int]]
"""The ops, the values and the regions that some facts mention, each in order."""


class Solved(NamedTuple):
    """The misses of one piece, by rank, and the questions that the oracle was asked there.

    If it `overlaps`, it has every miss. Otherwise it leaves out those that share an op with an earlier one.
    """

    misses: deque[RawMiss]
    overlaps: bool
    questions: Sequence[Question]


def cut_into_pieces(seeds: Sequence[Op], size: int) -> Iterator[Sequence[Op]]:
    """Cuts sorted ops into runs of about `size`, so that like layers are cut at like places.

    Of the places where a run could end, it ends before the ops that come last in an arbitrary order.
    """
    marks = [(after.id - op.id, op.kind) for op, after in pairwise(seeds)]
    start = 0
    while (ends := range(start + size // 2, start + 3 * size // 2)).stop < len(seeds):
        end = max(ends, key=lambda end: marks[end : end + size])
        yield seeds[start:end]
        start = end
    yield seeds[start:]


class SolvedPieces:
    """The pieces that one pattern has been solved on.

    Two are the same if their facts differ only in their ids, and the oracle says the same of both.
    """

    def __init__(self, plans: Collection[Plan], graph: Graph) -> None:
        self._graph, self._oracle = graph, oracle_for(list(plans), graph)
        self._tests = {tag: (plan, test) for plan in plans for tag, test in plan.size_tests.items()}
        self._labels = {
            plan: {label for step in plan.variant.steps for label in labels_of(step)} for plan in plans
        }
        self._kinds = dict.fromkeys(graph.ops_by_kind.keys() - named_kinds(plans))
        self._asked: dict[Hashable, tuple[Ids, Sequence[Question]]] = {}
        self._solved: dict[Hashable, tuple[Ids, Solved]] = {}

    def solved(self, facts: Facts, search: Hashable, solve: Callable[[], Solved]) -> Solved:
        """What `solve` finds in these facts. It is called only if no like piece has had the same `search`."""
        asks_inside = self._oracle and len(self._oracle.tests) > len(self._tests)
        if asks_inside or not all(len(_columns(*signature)) == signature[1] for signature in facts):
            return solve()
        ids, shape = _numbered_from_zero(facts, self._kinds)
        fresh = None
        if shape not in self._asked:
            fresh = solve()
            self._asked[shape] = ids, fresh.questions
        key = shape, search, self._verdicts(*self._asked[shape], ids)
        if key not in self._solved:
            self._solved[key] = ids, fresh or solve()
        first_ids, solved = self._solved[key]
        ops, values = (dict(zip(first_ids[sort], ids[sort], strict=True)) for sort in "ov")
        return solved._replace(misses=deque(self._moved(miss, ops, values) for miss in solved.misses))

    def _verdicts(self, first_ids: Ids, questions: Sequence[Question], ids: Ids) -> tuple[bool, ...]:
        """The oracle's answers if the questions of one piece are asked of another."""
        if not self._oracle:
            return ()
        values: dict[Any, int] = dict(zip(first_ids["v"], ids["v"], strict=True))
        moved = []
        for tag, terms in questions:
            plan, test = self._tests[tag]
            are_ids = (
                topic == "shape_id" or (topic == "label" and label in self._labels[plan])
                for topic, label in test.keys
            )
            pairs = zip(terms, are_ids, strict=True)
            moved.append((tag, tuple(values.get(term, term) if is_id else term for term, is_id in pairs)))
        return tuple(map(set(self._oracle.proved(moved)).__contains__, moved))

    def _moved(self, miss: RawMiss, ops: dict[int, int], values: dict[int, int]) -> RawMiss:
        return miss._replace(
            ops={position: self._graph.op_at(ops[op.id]) for position, op in miss.ops.items()},
            bindings={
                label: values.get(bound, bound) if label in self._labels[miss.plan] else bound
                for label, bound in miss.bindings.items()
            },
        )


def _columns(relation: str, arity: int) -> str:
    return "okr-".ljust(arity, "v") if relation in ("call", "padded_call") else _COLUMNS.get(relation, "")


def _numbered_from_zero(facts: Facts, kinds: dict[Any, Any]) -> tuple[Ids, Hashable]:
    """The ids in some facts, and the facts with each id's place among those instead. That keeps their order.

    `kinds` gives what stands for each kind that makes no difference.
    """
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
    places = {sort: dict(zip(its, count())) for sort, its in ids.items()} | {"k": kinds}

    def rows(table: list[tuple[str, tuple[Any, ...]]]) -> Hashable:
        columns = (map(places[sort].get, cells, cells) if sort in places else cells for sort, cells in table)
        return frozenset(zip(*columns, strict=True))

    return ids, frozenset((signature, rows(table)) for signature, table in tables.items())
