"""Merges matches into as few functions as close no cycle, by the rules in encodings/merging.lp."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from logicmatch.base.graphs import connected_components, strongly_connected_components, topological_order
from logicmatch.compiler import asp
from logicmatch.engines.asp import grounding
from logicmatch.ir.edits import Edit, Lifted
from logicmatch.ir.modes import last_switches
from logicmatch.ir.parts import Op, Region
from logicmatch.transform.candidates import Candidate, Skipped, UnfitError
from logicmatch.transform.outlining import Outlining
from logicmatch.transform.selection import select

Merged = tuple[Lifted, list[Candidate]]


class Merging(Outlining):
    """The step of `partition --merge`. Its matches may overlap, as they only say what a device supports."""

    # The writer is asked about the regions, and then gets the same ones.
    _last_merged: tuple[Sequence[Candidate], Sequence[Merged]] = (), ()

    def select(
        self, candidates: Sequence[Candidate | Skipped], optimal: bool
    ) -> tuple[list[Candidate], list[Skipped]]:
        """Takes every match that can lie in one function."""
        refused = self._on_cycles([one for one in candidates if isinstance(one, Candidate)], optimal)
        taken = [one for one in candidates if isinstance(one, Candidate) and one not in refused]
        while unfit := {
            one: UnfitError(reason).about(one.match)
            for function, members in self._functions(taken)
            if (reason := self._writers_objection(function))
            for one in members
        }:
            refused |= unfit
            taken = [one for one in taken if one not in unfit]
        decided = [refused.get(one, one) if isinstance(one, Candidate) else one for one in candidates]
        return taken, [one for one in decided if isinstance(one, Skipped)]

    def edit(self, taken: Sequence[Candidate]) -> Edit:
        return self._calling(function for function, _ in self._functions(taken))

    def _on_cycles(self, candidates: Sequence[Candidate], optimal: bool) -> dict[Candidate, Skipped]:
        """The matches to skip, where a path from a match back to it passes an op that stays outside."""
        joined = [one for one in candidates if len(one.ops) > 1]
        followers: defaultdict[Op, list[Op]] = defaultdict(list)
        for first, second in self._edges(one.ops[0].region for one in joined):
            followers[first].append(second)
        for one in joined:
            for first, second in pairwise([*one.ops, one.ops[0]]):
                followers[first].append(second)
        supported = {op for one in candidates for op in one.ops}
        components = strongly_connected_components([one.ops[0] for one in joined], followers)
        cyclic = {op for ops in components if not supported.issuperset(ops) for op in ops}
        rivals = {id(one.match): one for one in joined if one.ops[0] in cyclic}
        _, skipped = select(list(rivals.values()), self._regions, optimal) if rivals else ((), ())
        return {rivals[id(skip.match)]: skip for skip in skipped}

    def _functions(self, taken: Sequence[Candidate]) -> Sequence[Merged]:
        """The function of each region, with its matches. One inside an op that is lifted moves with that op."""
        if self._last_merged[0] != taken:
            supported = {op for one in taken for op in one.ops}
            outermost = [one for one in taken if supported.isdisjoint(_holders(one.ops[0]))]
            levels, places = self._levels(outermost)
            members: defaultdict[tuple[Region, int | None], list[Candidate]] = defaultdict(list)
            for one in outermost:
                members[one.ops[0].region, levels.get(one.ops[0])].append(one)
            groups = sorted(members.values(), key=lambda group: min(one.ops[0].id for one in group))
            self._last_merged = list(taken), [one for its in groups for one in self._writable(its, places)]
        return self._last_merged[1]

    def _writable(self, members: list[Candidate], places: Mapping[Op, int]) -> list[Merged]:
        """One function, or else several in a row if the format cannot hold that one."""
        if not self._writers_objection(whole := self._region(members)):
            return [(whole, members)]

        def place(one: Candidate) -> int:
            return places.get(one.ops[0], -1)

        pending = [[list(node) for _, node in groupby(sorted(members, key=place), place)]]
        found: list[Merged] = []
        while pending:
            nodes = pending.pop()
            run = [one for node in nodes for one in node]
            if found and not self._writers_objection(joined := self._region([*found[-1][1], *run])):
                found[-1] = joined, [*found[-1][1], *run]
            elif len(nodes) == 1:
                found.append((self._region(run), run))
            else:
                pending += nodes[len(nodes) // 2 :], nodes[: len(nodes) // 2]
        return found

    def _region(self, members: Iterable[Candidate]) -> Lifted:
        ops = sorted({op for one in members for op in one.ops}, key=lambda op: op.id)
        return replace(self._lift(ops), name="region", attributes=self._attributes)

    def _levels(self, taken: Sequence[Candidate]) -> tuple[dict[Op, int], dict[Op, int]]:
        """Each supported op's level, and its node's place in an order in which the nodes can run."""
        regions = dict.fromkeys(one.ops[0].region for one in taken)
        edges = list(self._edges(regions))
        node = self._nodes(taken, edges)
        inputs: dict[int, dict[int, None]] = {
            node.get(op, op.id): {} for region in regions for op in region.ops
        }
        for first, second in edges:
            if (earlier := node.get(first, first.id)) != (later := node.get(second, second.id)):
                inputs[later][earlier] = None
        facts: asp.Facts = {
            ("supported", 1): [(number,) for number in set(node.values())],
            ("inputs", 2): [(number, len(its)) for number, its in inputs.items()],
            ("input", 3): [(number, *each) for number, its in inputs.items() for each in enumerate(its)],
        }
        shown = grounding.shown_numbers(grounding.ground(facts, grounding.shared_text(["merging"])))
        levels = {row[0]: row[1] for row in shown["region"]}
        waits = ((earlier, later) for later, its in inputs.items() for earlier in its if earlier in inputs)
        order = topological_order(list(inputs), waits, stable=True)
        places = {number: place for place, number in enumerate(order)}
        return (
            {op: levels[number] for op, number in node.items() if number in levels},
            {op: places[number] for op, number in node.items() if number in places},
        )

    def _nodes(self, taken: Sequence[Candidate], edges: Sequence[tuple[Op, Op]]) -> dict[Op, int]:
        """The node of each supported op. Ops share one if matches join them, or wait for each other."""
        group = connected_components(one.ops for one in taken)
        first = {number: op.id for op, number in group.items()}
        node = {op: first[number] for op, number in group.items()}
        followers: defaultdict[int, list[int]] = defaultdict(list)
        for earlier, later in edges if len(first) < len(node) else ():
            if earlier in node and later in node:
                followers[node[earlier]].append(node[later])
        joined = {
            one: its[0] for its in strongly_connected_components(list(followers), followers) for one in its
        }
        return {op: joined.get(number, number) for op, number in node.items()}

    def _edges(self, regions: Iterable[Region]) -> Iterator[tuple[Op, Op]]:
        """Each pair of ops that must keep their order. No op moves past one that switches the mode."""
        kinds = self._graph.dialect.mode_switches
        for region in dict.fromkeys(regions):
            dependencies, switches = self._regions[region], last_switches(region, kinds)
            yield from ((v.producer, op) for op in region.ops for v in dependencies.inputs(op) if v.producer)
            yield from dependencies.constraints
            yield from ((switch, op) for op, switch in switches.items())
            following = {switches.get(op): op for op in region.ops if op.kind in kinds}
            ends = ((op, following.get(switches.get(op))) for op in (region.ops if following else ()))
            yield from ((op, switch) for op, switch in ends if switch and switch is not op)


def _holders(op: Op) -> Iterator[Op]:
    while op.region.parent:
        op = op.region.parent
        yield op
