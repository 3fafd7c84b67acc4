"""Works out lower bounds on the weight of the misses that hold each candidate, from a pattern's leaves up.

A bound counts only the faults that show in an op and in the ops below it: kinds, numbers of operands, and edges.
It finds no miss: whatever it lets through, explain.lp weighs in full.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logicmatch.compiler.goals import least_operands
from logicmatch.explaining.pattern_tree import Edge, Node
from logicmatch.explaining.requirements import LONGEST_GAP
from logicmatch.facts import library
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Call, Label, Through
from logicmatch.slicing.slicer import Slice

WEIGHTS = {
    fault: int(weight)
    for fault, weight in re.findall(r"weight\((\w+), (\d+)\)", library.encoding("explain.lp"))
}
"""What each fault weighs, as explain.lp states it."""

BARRED = 2**31
"""A weight above any ceiling."""

_TWO_SKIPS = 2 * WEIGHTS["skipped"]  # gaps.lp allows no more

Pick = tuple[int, Op]
"""A candidate, with its position in the pattern."""


@dataclass(eq=False, slots=True)
class _Part:
    """A part of a miss: the least that it weighs, and each way to make it. It may put an op at a position."""

    least: int
    ways: list[_Way]
    pick: Pick | None = None


_Way = tuple[int, Sequence[_Part]]
"""A weight, and the smaller parts that go with it."""

_NOTHING = _Part(0, [])


class _Route(NamedTuple):
    """A way from a label down to a call: along `paths`, and past calls that are left out, for a `weight`."""

    position: int
    parts: Mapping[Value, _Part]  # of that call's candidates, by their results
    paths: tuple[Through, ...] = ()
    weight: int = 0
    others: tuple[_Part, ...] = ()  # below the other operands of the calls left out


class _Below(NamedTuple):
    """The part of a miss that lies below one label of the pattern."""

    routes: Sequence[_Route] = ()  # if the label's value leads to a candidate
    astray: Sequence[_Part] = (
        _NOTHING,
        _NOTHING,
    )  # if it leads to none: where no op makes it, and where one does
    anywhere: _Part = _NOTHING  # whatever the label's value
    unwanted: _Part = _NOTHING  # if nothing need be there


_FREE = _Below()


class Weighing(NamedTuple):
    """One pass over a pattern's tree, with one weight for each fault. It drops what weighs more than the ceiling."""

    weights: Mapping[str, int]
    ceiling: int
    sources: Callable[[Value], dict[Value, int]]

    def bounds(self, tree: Sequence[Node], part: Slice) -> dict[Pick, int]:
        """The least weight of a whole that has each candidate of a slice, if that is under the ceiling."""
        whole = self._whole(tree, part)
        lightest, waiting = {whole: whole.least}, [whole]
        for above in waiting:
            for weight, parts in above.ways:
                total = lightest[above] + weight - above.least
                for each in parts:
                    if total < lightest.get(each, self.ceiling + 1):
                        lightest[each] = total
                        waiting.append(each)
        return {each.pick: total for each, total in lightest.items() if each.pick}

    def _whole(self, tree: Sequence[Node], part: Slice) -> _Part:
        tops: dict[int, tuple[Node, _Below]] = {}
        for node in tree:
            children = {label: tops.pop(id(child))[1] for label, child in node.children.items()}
            if isinstance(step := node.step, Through):
                below = self._path(step, children.get(step.operands[0], _FREE))
            else:
                below = self._call(
                    node, self._placed(node, step, part.ops[node.position], children), children
                )
            tops[id(node)] = node, below
        return self._any(
            [(0, [below.unwanted if node.is_read else below.anywhere for node, below in tops.values()])]
        )

    def _path(self, path: Through, inner: _Below) -> _Below:
        astray = self._any([(0, [inner.astray[False]]), (self.weights["condition"], [inner.anywhere])])
        routes = [route._replace(paths=(path, *route.paths)) for route in inner.routes]
        return inner._replace(routes=routes, astray=(astray, astray))

    def _call(self, node: Node, placed: Mapping[Op, _Part], children: Mapping[Label, _Below]) -> _Below:
        """The part below a call's result. One of its candidates is there, or it is missing, or it is left out."""
        missing = self.weights["also_missing"]
        unmade = self.weights["unmade"] if node.is_read else missing
        rest = [child.anywhere for child in children.values()]
        there: list[_Way] = [(0, [part]) for part in placed.values()]
        # An op that makes nothing gives its label no value to differ from.
        idle: list[_Way] = [(0, [part]) for op, part in placed.items() if not (op.results and op.results[0])]
        routes = [
            _Route(
                node.position, {value: part for op, part in placed.items() for value in op.results if value}
            )
        ]
        astray = [
            [*idle, (unmade, rest)],
            [*idle, (missing if len(node.step.results) == 1 else unmade, rest)],
        ]
        anywhere = [*there, (unmade, rest)]
        weight = 0 if node.is_optional else self.weights["skipped"]
        for label in node.skips:
            inner = children.get(label, _FREE)
            others = tuple(child.unwanted for other, child in children.items() if other != label)
            routes += [
                one._replace(weight=one.weight + weight, others=one.others + others) for one in inner.routes
            ]
            for ways, part in zip((*astray, anywhere), (*inner.astray, inner.anywhere), strict=True):
                ways.append((weight, (part, *others)))
        return _Below(
            [route for route in routes if route.parts and route.weight <= _TWO_SKIPS],
            list(map(self._any, astray)),
            self._any(anywhere),
            self._any([*there, (0, [child.unwanted for child in children.values()])]),
        )

    def _placed(
        self, node: Node, call: Call, ops: Iterable[Op], children: Mapping[Label, _Below]
    ) -> dict[Op, _Part]:
        """The part that each op makes as this call, with all that lies below it."""
        edges = [(edge, children.get(edge.label, _FREE)) for edge in node.edges]
        room = self.ceiling - sum(child.anywhere.least for child in children.values())
        least, most = least_operands(call), BARRED if call.rest else len(call.operands)
        may_swap = edges and len(call.operands) == len(set(call.operands)) == 2
        swapped, padding = 0 if call.commutative else self.weights["swapped"], [None] * len(call.operands)
        placed = {}
        for op in ops:
            fits, count = not call.kinds or op.kind in call.kinds, len(op.operands)
            own = 0 if fits else self.weights["kind"]
            if count < least or (count > most and op.operands[-1]):
                own += self.weights["operands" if fits else "unlike"]
            if own > room:
                continue
            operands = [*op.operands, *padding]
            ways = [(own, [self._edge(operands, *edge) for edge in edges])]
            if may_swap and (fits or call.commutative) and own + swapped <= room:
                ways.append((own + swapped, [self._edge(operands[1::-1], *edge) for edge in edges]))
            if (part := self._any(ways)).ways:
                part.pick, placed[op] = (node.position, op), part
        return placed

    def _edge(self, operands: Sequence[Value | None], edge: Edge, below: _Below) -> _Part:
        """The part that an op's operands make on one edge, with all that lies below it."""
        first, last, broken = operands[edge.slots[0]], operands[edge.slots[-1]], self.weights["edge"]
        if not (first and last):
            return below.anywhere
        sources, least = self.sources(first), 0
        if len(edge.slots) > 1:
            others = self.sources(last)
            sources = {
                value: sources.get(value, broken) + others.get(value, broken) for value in sources | others
            }
            least, broken = min(sources.values()), 2 * broken
        ways: list[_Way] = [
            (broken, [below.anywhere]),
            (least, [below.astray[bool(first.producer and last.producer)]]),
        ]
        for route in below.routes:
            starts = _along(route.paths, sources) if route.paths else sources
            for value in starts.keys() & route.parts.keys():
                part, weight = route.parts[value], starts[value] + route.weight
                if route.position == edge.maker and value.producer and weight + part.least <= self.ceiling:
                    for own, theirs in edge.shared:
                        weight += self._apart(operands[own], value.producer.operands, theirs)
                ways.append((weight, (part, *route.others)))
        return self._any(ways)

    def _apart(self, value: Value | None, operands: Sequence[Value | None], slot: int) -> int:
        """The least weight for which a value has one label with an op's operand, which may have been swapped."""
        least = WEIGHTS["edge"]
        for at in (0, 1) if slot < 2 else (slot,):
            if not (value and at < len(operands) and (other := operands[at])):
                return 0
            least = min(self.sources(value).get(other, least), self.sources(other).get(value, least), least)
        return least

    def _any(self, ways: Iterable[_Way]) -> _Part:
        """The part that is made in any of these ways. It keeps each with the least weight of its parts added."""
        least, kept = BARRED, []
        for weight, parts in ways:
            for part in parts:
                weight += part.least
            if weight <= self.ceiling:
                kept.append((weight, parts))
                least = min(least, weight)
        return _Part(least, kept)


def sources_of(operand: Value) -> dict[Value, int]:
    """The values that a label may have where its operand is this, each with the weight of the ops in between."""
    sources, frontier = {operand: 0}, {operand}
    for steps in range(LONGEST_GAP):
        frontier = {
            source for value in frontier if (op := value.producer) for source in op.operands if source
        }
        sources = dict.fromkeys(frontier, WEIGHTS["inserted"] + steps * WEIGHTS["longer"]) | sources
    return sources


def _along(paths: Sequence[Through], ends: Mapping[Value, int]) -> dict[Value, int]:
    """The values from which these paths may lead to some ends, each with the least weight of such an end."""
    kinds = {kind for path in paths for kind in path.kinds} if all(path.kinds for path in paths) else None
    starts: dict[Value, int] = {}
    value: Value | None
    for value, weight in ends.items():
        while value and weight < starts.get(value, BARRED):
            starts[value], op = weight, value.producer
            value = op.operands[0] if op and op.operands and (kinds is None or op.kind in kinds) else None
    return starts
