"""Finds the ops around a value or a node for `show`, and writes a pattern that matches them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count, islice

from logicmatch.base import limits
from logicmatch.base.errors import LogicmatchError, PatternError
from logicmatch.ir.graph import Graph, require_graph
from logicmatch.ir.names import node_name, values_called
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns import notation
from logicmatch.patterns.text.parsing import parse_pattern
from logicmatch.querying.matching import find

USERS_SHOWN = 8
_LITERAL_WIDTH = 48
_ELEMENTS_STATED = 8
_MATCHES_TRIED = 2000


@dataclass(frozen=True)
class Surroundings:
    """The ops around one value or node.

    `ops` are in the dump's order. `value` is None for an op with no result, and `op` for a value that none makes.
    """

    graph: Graph
    value: Value | None
    op: Op | None
    ops: Sequence[Op]

    def as_pattern(self) -> str:
        """A pattern that matches here: of those of the ops that lie in one region, as a match's must."""
        focus = self.op or (self.value.users[0] if self.value and self.value.users else None)
        if focus is None:
            raise LogicmatchError(
                "no op makes or reads this value, so no pattern matches there",
                file=self.graph.file,
                advice="Name a value that is used.",
            )
        near = {op for op in self.ops if op.region is focus.region}
        ops = sorted(
            _reached([focus], len(near), lambda op: near.intersection(_neighbours(op))), key=lambda op: op.id
        )
        if len(ops) > limits.PATTERN_OPS:
            raise LogicmatchError(
                f"these are {len(ops):,} ops, and a pattern may have {limits.PATTERN_OPS} at most",
                file=self.graph.file,
                advice="Give a smaller --up or --down.",
            )
        # A reader may keep an attribute or a number in a way that no literal equals.
        for with_attributes, with_numbers in ((True, True), (True, False), (False, True)):
            writer = _Writer(ops, with_attributes, with_numbers)
            if self._matches(writer, focus, set(ops)):
                return writer.text
        return _Writer(ops, False, False).text

    def _matches(self, writer: _Writer, focus: Op, ops: set[Op]) -> bool:
        values = (value for value in (*focus.results, *focus.operands) if value in writer.labels)
        anchor = {writer.labels[value]: value.name for value in islice(values, 1) if value}
        try:
            found = find(parse_pattern(writer.text).at(**anchor), self.graph, limit=_MATCHES_TRIED)
            return any(set(match.ops) == ops for match in found)
        except PatternError:
            return False


def show(graph: Graph, name: str, *, up: int = 2, down: int = 1) -> list[Surroundings]:
    """The surroundings of each value or node of this name or glob: its op, and those up to so many steps away."""
    require_graph(graph)
    return list(surroundings(graph, places_called(graph, name), up, down))


def places_called(graph: Graph, name: str) -> list[Value | Op]:
    values = values_called(graph, name) or values_called(graph, f"%{name}")
    made = {value.producer or value: value for value in reversed(values)}
    places: list[Value | Op] = [*reversed(made.values())]
    if not values or any(mark in name for mark in "*?["):
        nodes = ((op, node_name(graph, op) or op.name) for op in graph.ops if not any(op.results))
        places += (op for op, own in nodes if own == name or fnmatchcase(own, name))
    return places


def surroundings(graph: Graph, places: Iterable[Value | Op], up: int, down: int) -> Iterator[Surroundings]:
    for place in places:
        value, op = (None, place) if isinstance(place, Op) else (place, place.producer)
        if op:
            ops = _reached([op], up, _makers) | _reached([op], down, _users)
        else:
            ops = _reached(_first_users(value), down - 1, _users) if down else set()
        yield Surroundings(graph, value, op, sorted(ops, key=lambda op: op.id))


def _reached(start: Iterable[Op], steps: int, onward: Callable[[Op], Iterable[Op]]) -> set[Op]:
    reached = level = set(start)
    for _ in range(steps):
        if not (level := {near for op in level for near in onward(op)} - reached):
            break
        reached |= level
    return reached


def _makers(op: Op) -> list[Op]:
    return [value.producer for value in op.operands if value and value.producer]


def _first_users(value: Value | None) -> list[Op]:
    return list(dict.fromkeys(value.users))[:USERS_SHOWN] if value else []


def _users(op: Op) -> list[Op]:
    return [user for value in op.results for user in _first_users(value)]


def _neighbours(op: Op) -> list[Op]:
    sharing = (user for value in (*op.operands, *op.results) if value for user in value.users)
    return [*_makers(op), *sharing]


class _Writer:
    """A statement for each op. A value is labelled with what can be kept of its name."""

    def __init__(self, ops: Sequence[Op], with_attributes: bool, with_numbers: bool) -> None:
        self._ops, self._with_attributes, self._with_numbers = ops, with_attributes, with_numbers
        self.labels: dict[Value | None, str] = {}
        self._taken = {op.kind.partition(".")[0] for op in ops}
        self.text = "\n".join(map(self._statement, ops))

    def _statement(self, op: Op) -> str:
        words = list(map(self._operand, op.operands))
        if self._with_attributes:
            stated = (
                (key, notation.literal(value)) for key, value in op.attributes.items() if value is not None
            )
            words += notation.keywords(entry for entry in stated if len(entry[1]) <= _LITERAL_WIDTH)
        call = f"{notation.op_name(op.kind)}({', '.join(words)})"
        results = [self._label(value) if value else "_" for value in op.results]
        return f"{', '.join(results)} = {call}" if any(op.results) else call

    def _operand(self, value: Value | None) -> str:
        if value is None:
            return "None"
        is_shared = sum(op in self._ops for op in set(value.users)) > 1
        if self._with_numbers and value.producer not in self._ops and not is_shared:
            numbers = notation.elements(value, _ELEMENTS_STATED)
            if numbers not in (None, ()):
                return notation.literal(numbers)
        return self._label(value)

    def _label(self, value: Value) -> str:
        if value not in self.labels:
            # The end of a scoped name says most.
            words = re.findall(r"[A-Za-z0-9]+", value.name.rpartition("/")[2].removesuffix("_output_0"))
            stem = "_".join(words[-3:]).lower()
            stem = stem if notation.is_name(stem) and notation.op_name(stem) == stem else f"v{stem}"
            labels = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
            self.labels[value] = next(label for label in labels if label not in self._taken)
            self._taken.add(self.labels[value])
        return self.labels[value]
