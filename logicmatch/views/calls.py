"""Finds which of a graph's calls can be inlined, and how large that would make the graph."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.base.graphs import topological_order
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.slicing.columns import columns_of


class PlainCall(NamedTuple):
    """A call whose results are what its callee's body returns for its arguments."""

    body: Region
    arguments: Sequence[Value | None]


class InlinableCalls:
    """A graph's calls, sorted by whether they can be inlined.

    `entered` holds the calls to inline, and `absorbed` the bodies that nothing else names. A composite whose
    name is in `staying` says all by that name, so its body is absorbed too.
    """

    def __init__(self, graph: Graph, staying: Collection[str] = ()) -> None:
        self.entered: dict[Op, PlainCall] = {}
        named: set[Region] = set()
        understood: set[Region] = set()
        samples = graph.samples()[0]
        calling = set(filter(graph.dialect.callees, set(samples)))
        for op in (graph.op_at(id_) for id_, sample in enumerate(samples) if sample in calling):
            for _, arguments, body in graph.callees(op):
                if body and op.kind.endswith(".composite") and op.attributes.get("name") in staying:
                    understood.add(body)
                elif body and arguments is not None and op.kind not in staying and _fits(op, body, arguments):
                    self.entered[op] = PlainCall(body, arguments)
                elif body:
                    named.add(body)
        inner = self._inner_bodies()
        if recursive := _recursive(inner):
            self.entered = {op: call for op, call in self.entered.items() if call.body not in recursive}
            inner = self._inner_bodies()
        self.absorbed = {*understood, *(call.body for call in self.entered.values())} - named
        if self.entered:
            self._check_size(graph, inner)

    def is_spent(self, op: Op) -> bool:
        """Whether an op only defines a local function, all of whose uses are inlined."""
        return (
            bool(op.regions)
            and self.absorbed.issuperset(op.regions)
            and not any(value.returned for value in op.results if value)
            and all(
                user in self.entered and value not in self.entered[user].arguments
                for value in op.results
                if value
                for user in value.users
            )
        )

    def _inner_bodies(self) -> dict[Region, list[Region]]:
        """Maps each callee to the bodies that it calls."""
        inner: dict[Region, list[Region]] = {call.body: [] for call in self.entered.values()}
        for op, call in self.entered.items():
            for region in filter(inner.__contains__, op.region.outwards()):
                inner[region].append(call.body)
        return inner

    def _check_size(self, graph: Graph, inner: Mapping[Region, Collection[Region]]) -> None:
        sizes, depths = Counter[Region](), dict[Region, int]()
        for id_, count in Counter(columns_of(graph).regions).items():
            for region in graph.regions[id_].outwards():
                sizes[region] += count
        for body in _callees_first(inner):
            sizes[body] += sum(map(sizes.__getitem__, inner[body]))
            depths[body] = 1 + max(map(depths.__getitem__, inner[body]), default=0)
        outermost = (
            call for op, call in self.entered.items() if op.region.function.body not in self.absorbed
        )
        if sum(sizes[call.body] for call in outermost) > limits.INLINED_OPS:
            cause = f"its calls would inline to more than {limits.INLINED_OPS:,} ops"
        elif max(depths.values()) > limits.NESTING:
            cause = f"its calls nest more than {limits.NESTING} deep"
        else:
            return
        raise DumpError(cause, file=graph.file, advice="Leave out --inline, and name the dump's own ops.")


def _fits(op: Op, body: Region, arguments: Sequence[Value | None]) -> bool:
    """Whether a call fits a body. A call may leave off operands and results, as ONNX's do."""
    return len(arguments) <= len(body.arguments) and len(op.results) <= len(body.outputs)


def _callees_first(callees: Mapping[Region, Collection[Region]]) -> list[Region]:
    """The bodies that lead to no recursion, each after all that it calls."""
    return topological_order(list(callees), ((callee, body) for body in callees for callee in callees[body]))


def _recursive(callees: Mapping[Region, Collection[Region]]) -> set[Region]:
    """The bodies on a cycle of calls, and any that lie between two cycles."""
    calls = ((body, callee) for body in callees for callee in callees[body])
    return callees.keys() - {*_callees_first(callees), *topological_order(list(callees), calls)}
