"""Leaves out the repeats in a large graph: layers that look alike miss alike, and only a few misses are shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from logicmatch.compiler.plan import Plan, SizeTest
from logicmatch.engines.oracles.data import DataOracle
from logicmatch.explaining.requirements import named_kinds
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.deciders import decider
from logicmatch.patterns.functions import DATA
from logicmatch.patterns.model import labels_of

# Operands from further back than this, such as a mask that every layer reads, count as equally far.
_NEARBY = 64
_DEEPEST_COMPARISON = 6


class Sorts:
    """The sorts of a graph's ops: those that some plans could not tell apart."""

    def __init__(self, plans: Collection[Plan], graph: Graph) -> None:
        calls = [call for plan in plans for inner in plan.with_inner() for call in inner.variant.calls]
        self._keys = {
            kind: sorted(
                {key for call in calls if kind in (call.kinds or [kind]) for key, _ in call.attributes}
            )
            for kind in graph.ops_by_kind
        }
        # What an op costs depends on its kind, and the oracle may be asked that.
        asks_oracle = any(inner.size_tests for plan in plans for inner in plan.with_inner())
        self._named = graph.ops_by_kind.keys() if asks_oracle else named_kinds(plans)
        self._oracle = DataOracle(graph)
        self._tests = list(dict.fromkeys(test for plan in plans for test in _tests_of_one_value(plan)))
        self._controlled = {op for edge in graph.controls for op in edge}
        self._graph, self._depth = graph, min(max(len(plan.ops) for plan in plans) - 1, _DEEPEST_COMPARISON)

    def by_surroundings(self, ops: Iterable[Op]) -> list[list[Op]]:
        """Groups the ops whose surroundings are the same as far as a plan reaches."""
        return _grouped(ops, lambda op: self._colours[op.id])

    def by_looks(self, ops: Iterable[Op]) -> list[list[Op]]:
        """Groups the ops that are alike in themselves and in their values. That needs no walk of the graph."""

        def looks(op: Op) -> Hashable:
            values = filter(None, (*op.operands, *op.results))
            return self._own_looks(op), *[(self._value_looks(value), len(value.users)) for value in values]

        return _grouped(ops, looks)

    def _own_looks(self, op: Op) -> Hashable:
        kind = op.kind if op.kind in self._named else None
        # As text, since -1 and -2 hash alike.
        return kind, op in self._controlled, *[repr(op.attributes.get(key)) for key in self._keys[op.kind]]

    def _value_looks(self, value: Value) -> int:
        numbers = [self._oracle.holds(test, [value.id]) for test in self._tests] if value.is_const else []
        return hash((value.type, value.returned, value.is_const, value.is_arg, repr(value.scalar), *numbers))

    @cached_property
    def _colours(self) -> list[int]:
        graph = self._graph
        looks = list(map(self._value_looks, graph.values))

        def seen_from(op: Op, value: Value | None) -> tuple[int, ...]:
            if value is None:
                return ()
            maker = value.producer
            is_beside = maker and maker.region is op.region
            return looks[value.id], min(op.id - maker.id, _NEARBY) if maker and is_beside else _NEARBY + 1

        colours = [
            hash((self._own_looks(op), *[seen_from(op, value) for value in (*op.operands, *op.results)]))
            for op in graph.ops
        ]
        operands = [[value.id for value in op.operands if value] for op in graph.ops]
        results = [[value.id for value in op.results if value] for op in graph.ops]
        for _ in range(self._depth):
            around = [0] * len(graph.values)
            for colour, read, made in zip(colours, operands, results, strict=True):
                for value in read:
                    around[value] += colour
                for value in made:
                    around[value] -= colour
            colours = [
                hash((colour, *map(around.__getitem__, read + made)))
                for colour, read, made in zip(colours, operands, results, strict=True)
            ]
        return colours


def _tests_of_one_value(plan: Plan) -> Iterator[SizeTest]:
    """The tests that read a constant's numbers, such as that it is [2, 8]."""
    for inner in plan.with_inner():
        keys = [(("label", label),) for step in inner.variant.steps for label in labels_of(step)]
        tests = inner.size_tests.values()
        yield from (test for test in tests if test.keys in keys and decider(test.comparison) == DATA)


def _grouped(ops: Iterable[Op], sort_of: Callable[[Op], Hashable]) -> list[list[Op]]:
    groups = defaultdict(list)
    for op in sorted(ops, key=attrgetter("id")):
        groups[sort_of(op)].append(op)
    return list(groups.values())
