"""Turns matches into functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from logicmatch.base.graphs import topological_order
from logicmatch.ir.edits import Edit, FreshNames, Item, Lifted, Objection
from logicmatch.ir.parts import Attribute, Op, Region, Value
from logicmatch.querying.match import Match
from logicmatch.transform.candidates import Candidate, Supernode, UnfitError, ops_in_dump, quoted
from logicmatch.transform.dependencies import RegionDependencies, captured
from logicmatch.transform.scheduling import schedule


class Outlining:
    """The step of `partition` that makes a function of each match, and the edit that calls them."""

    def __init__(
        self,
        regions: RegionDependencies,
        attributes: Mapping[str, Attribute],
        objection: Objection,
        takes_regions: Callable[[Op], bool],
    ) -> None:
        self._takes_regions = takes_regions
        self._regions = regions
        self._graph = graph = regions.graph
        self._writers_objection = objection
        self._lifted: dict[Candidate, Lifted] = {}
        self._attributes = attributes
        self._controlled = {op for edge in graph.controls for op in edge}

    def candidate(self, match: Match) -> Candidate:
        ops = ops_in_dump(match)
        dependencies = self._regions[ops[0].region]
        dependencies.check_one_mode(ops)
        for op in ops:
            if objection := self._objection(op, dependencies.region):
                raise UnfitError(f"{quoted(op)} {objection}")
        lifted = self._lift(ops)
        if reason := self._writers_objection(lifted):
            raise UnfitError(reason)
        inside = set(ops)
        needs: list[Op | Value] = [
            v for op in ops for v in dependencies.inputs(op) if v.producer not in inside
        ]
        needs += [one for op in ops for one in dependencies.constrained_by.get(op, ()) if one not in inside]
        candidate = Candidate(match, ops, [Supernode(needs, ops)])
        self._lifted[candidate] = lifted
        return candidate

    def edit(self, taken: Sequence[Candidate]) -> Edit:
        return self._calling(self._lifted[candidate] for candidate in taken)

    def _calling(self, functions: Iterable[Lifted]) -> Edit:
        fresh = FreshNames({f.name.partition(":")[0].rpartition(".")[2] for f in self._graph.functions})
        homes: dict[Op, Item] = {}
        added: dict[Op, list[Item]] = {}
        for function in functions:
            lifted = replace(function, name=fresh(function.name))
            homes |= dict.fromkeys(lifted.ops, lifted)
            added[max(lifted.ops, key=lambda op: op.id)] = [lifted]
        edit = Edit(self._graph)
        for region in dict.fromkeys(op.region for op in added):
            schedule(edit, self._regions[region], added, homes)
        return edit

    def _objection(self, op: Op, region: Region) -> str | None:
        if op.region is not region or (op.regions and not self._takes_regions(op)):
            return "holds or lies in a nested region"
        if op in self._controlled or op.kind in self._graph.dialect.loops_back:
            return "has a control edge"
        return "is an input of the graph" if any(result and result.is_arg for result in op.results) else None

    def _lift(self, matched: Sequence[Op]) -> Lifted:
        """The function that these ops become. Its name is only a stem until the match is taken."""
        members = sorted(matched, key=lambda op: op.id)
        inside = set(members)
        edges = ((value.producer, op) for op in members for value in op.operands if value and value.producer)
        ops = topological_order(
            members, (edge for edge in edges if edge[0] in inside and edge[0] is not edge[1]), stable=True
        )
        results = [value for op in ops for value in _escaping(op, inside)]
        visited, operands = _post_order(matched, inside)
        outside = (value for op in ops for value in captured(op) if value.producer not in inside)
        operands = list(dict.fromkeys([*operands, *outside]))
        tag = "".join(f"{op.kind}_" for op in visited)
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", f"fused_{tag}")[:60].rstrip("_")
        return Lifted(stem, ops, operands, results, {"PartitionedFromPattern": tag, **self._attributes})


def _escaping(op: Op, inside: set[Op]) -> list[Value]:
    """The results of an op that are used outside. If none is read, all count, as some formats list no outputs."""
    results = list(filter(None, op.results))
    if not any(value.users or value.returned for value in results):
        return results
    return [value for value in results if value.returned or not inside.issuperset(value.users)]


def _post_order(ops: Sequence[Op], inside: set[Op]) -> tuple[list[Op], list[Value]]:
    """The ops and the outside values in the order that an expression would spell them, as TVM takes them."""
    read = {value.producer for op in ops for value in op.operands if value}
    visited: list[Op] = []
    seen: set[Op] = set()
    operands: dict[Value, None] = {}
    for root in (op for op in ops if op not in read):
        path: list[tuple[Op, Iterator[Value]]] = [(root, filter(None, root.operands))]
        while path:
            for value in path[-1][1]:
                if value.producer is None or value.producer not in inside:
                    operands[value] = None
                elif value.producer not in seen:
                    seen.add(value.producer)
                    path.append((value.producer, filter(None, value.producer.operands)))
                    break
            else:
                visited.append(path.pop()[0])
    return visited, list(operands)
