"""Checks every pair, and gathers what differs into occurrences: changes that touch are one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from logicmatch.base.graphs import DisjointSets
from logicmatch.comparing.aligning import split_by_graph
from logicmatch.comparing.constant_keys import IGNORED
from logicmatch.comparing.indexed_graph import Attributes, IndexedGraph, differing_keys
from logicmatch.comparing.node_pairs import Pairs
from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Type, Value


@dataclass
class Hunk:
    """A group of old nodes that gave way to new ones. An op that was altered is among both, and in `altered`.

    `replaced` pairs each value that a kept op read with the one that it reads now.
    """

    old: list[int]
    new: list[int]
    replaced: dict[tuple[int, int], None] = field(default_factory=dict)
    altered: list[tuple[int, int]] = field(default_factory=list)


class Restated(NamedTuple):
    """A value that is where it was, with other elements or another type. `ops` make it, or first read it."""

    is_constant: bool
    old: Value
    new: Value
    ops: tuple[Op | None, Op | None]
    details: tuple[Attributes, Attributes]  # those that differ
    is_retyped: bool
    is_lacking: bool = False  # one of the dumps does not hold the elements
    has_other_elements: bool = False


class Occurrences:
    """The places where two paired graphs differ."""

    def __init__(self, pairs: Pairs, odd: list[int]) -> None:
        self._pairs, self._old, self._new = pairs, pairs.old, pairs.new
        self.types_unstated = 0
        removed, added = pairs.unpaired()
        self._removed = {node for node in removed if _counts(self._old, node)}
        self._added = {node for node in added if _counts(self._new, node)}
        self._altered: dict[int, int] = {}
        self._uses: list[tuple[int, int, int]] = []  # a kept op, what it read, and what it reads
        self._constants: dict[int, list[Restated]] = {}
        for node in odd:
            if node < self._old.omitted:
                self._judge(node, pairs.to_new[node] or 0)
        # A constant that changed beside an op that came or went is part of that change.
        for node in [node for node in self._constants if self._touches_a_change(node)]:
            self._altered[node] = pairs.to_new[node] or 0
        self.hunks = self._hunks()
        constants = (one for node, own in self._constants.items() if node not in self._altered for one in own)
        self.restated = [*{(one.old, one.new): one for one in reversed([*constants])}.values()][::-1]
        self.restated += [*self._retyped(), *self._rebound()]

    def _judge(self, node: int, other: int) -> None:
        old, new, to_new = self._old, self._new, self._pairs.to_new
        lost, gained = self._pairs.control_changes(node)
        is_altered = (
            to_new[old.homes[node]] != new.homes[other]
            or len(old.inputs[node]) != len(new.inputs[other])
            or not (self._removed.issuperset(lost) and self._added.issuperset(gained))
        )
        if old.labels[node] != new.labels[other]:
            if node in old.contents and other in new.contents and self._is_same_but_for_elements(node, other):
                self._compare_constants(node, old.value(node), new.value(other))
            else:
                is_altered = True
        uses, sorts = [], set()
        for slot, (source, theirs) in enumerate(zip(old.inputs[node], new.inputs[other], strict=False)):
            if to_new[source] == theirs:
                continue
            sort = old.owner(source) in self._removed, new.owner(theirs) in self._added
            if any(sort):
                uses.append((node, source, theirs))
                sorts.add(sort)
            elif self._are_comparable(source, theirs):
                self._compare_constants(node, _read(old, node, slot), _read(new, other, slot))
            else:
                is_altered = True
        # With one operand taken away and another put in, little is left of the op.
        if is_altered or sorts >= {(True, False), (False, True)}:
            self._altered[node] = other
        else:
            self._uses += uses

    def _is_same_but_for_elements(self, node: int, other: int) -> bool:
        old, new = self._old.attributes(node), self._new.attributes(other)
        held = self._old.contents[node], self._new.contents[other]
        return held[0] != held[1] and (None in held or dict(old) == dict(new))

    def _are_comparable(self, source: int, theirs: int) -> bool:
        """Whether both are constants that no op makes, and that can be compared.

        If the dump holds neither's elements, they are known by their pairs.
        """
        old, new = self._old, self._new
        are_leaves = (
            source > old.omitted
            and theirs > new.omitted
            and source in old.contents
            and theirs in new.contents
        )
        return are_leaves and (old.contents[source] is not None or new.contents[theirs] is not None)

    def _compare_constants(self, node: int, value: Value | None, other: Value | None) -> None:
        old, new = self._old, self._new
        assert value and other
        held = old.contents[old.node(value)], new.contents[new.node(other)]
        # Older facts leave large constants out. Elsewhere, elements that only one side has may be any.
        is_excused = None in held and not (
            old.graph.dialect.states_details and new.graph.dialect.states_details
        )
        # What one dump leaves out is a weight, even if the other shows that it is one number.
        is_excused |= IGNORED in held and value.type.dtype is not None and value.type == other.type
        details = self._other_details(old.node(value), new.node(other))
        if (held[0] != held[1] and not is_excused) or not _agree(value.type, other.type) or any(details):
            ops = _op_at(old, node), _op_at(new, self._pairs.to_new[node] or 0)
            is_lacking = held.count(None) == 1
            has_others = IGNORED not in held and None not in held and held[0] != held[1]
            self._constants.setdefault(node, []).append(
                Restated(True, value, other, ops, details, value.type != other.type, is_lacking, has_others)
            )

    def _other_details(self, node: int, other: int) -> tuple[Attributes, Attributes]:
        old, new = self._old.details.get(node, {}), self._new.details.get(other, {})
        optional = self._old.graph.dialect.optional_details | self._new.graph.dialect.optional_details
        keys = differing_keys(old, new, self._old.spell)
        keys = [key for key in keys if key not in optional or (key in old and key in new)]
        return {key: old[key] for key in keys if key in old}, {key: new[key] for key in keys if key in new}

    def _touches_a_change(self, node: int) -> bool:
        sides = (self._old, node, self._removed), (self._new, self._pairs.to_new[node] or 0, self._added)
        return node < self._old.op_count and any(
            near in changed
            for side, own, changed in sides
            for near in (*map(side.owner, side.inputs[own]), *(user for user, _ in side.users[own]))
        )

    def _hunks(self) -> list[Hunk]:
        old, new = self._old, self._new
        members = [*sorted(self._removed | set(self._altered))]
        members += sorted(~node for node in self._added | set(self._altered.values()))
        groups = DisjointSets(members)
        shared: dict[int, list[int]] = {}

        def attach(member: int, side: IndexedGraph, source: int, flip: int) -> None:
            source = side.owner(source)
            if source ^ flip not in groups:
                return
            # A constant or a function that many changes share does not make one change of them.
            if side.is_function(source) or not side.inputs[source]:
                shared.setdefault(source ^ flip, []).append(member)
            else:
                groups.unite(member, source ^ flip)

        for member in members:
            side, flip, changed = (old, 0, self._removed) if member >= 0 else (new, -1, self._added)
            node = member ^ flip
            if node in changed or not side.is_region(node):
                for source in (*side.inputs[node], *side.controls.get(node, ())):
                    attach(member, side, source, flip)
            if side.homes[node] in changed:
                groups.unite(member, side.homes[node] ^ flip)
        for node, other in self._altered.items():
            groups.unite(node, ~other)
        anchors = []
        for _, source, theirs in self._uses:
            ends = [end for end in (old.owner(source), ~new.owner(theirs)) if end in groups]
            ends.sort(key=lambda end: not (old.inputs[end] if end >= 0 else new.inputs[~end]))
            anchors.append(ends[0])
            if ends[1:]:
                attach(ends[0], *((old, ends[1], 0) if ends[1] >= 0 else (new, ~ends[1], -1)))
        for member, users in shared.items():
            if len(set(map(groups.find, users))) == 1:
                groups.unite(member, users[0])
        hunks = {
            groups.find(nodes[0] if nodes else ~others[0]): Hunk(nodes, others)
            for nodes, others in split_by_graph(groups)
        }
        for anchor, (_, source, theirs) in zip(anchors, self._uses, strict=True):
            hunks[groups.find(anchor)].replaced[source, theirs] = None
        for node, other in sorted(self._altered.items()):
            hunks[groups.find(node)].altered.append((node, other))
        return list(hunks.values())

    def _retyped(self) -> Iterator[Restated]:
        old, new, types = self._old, self._new, self._new.types
        for node, (other, type_) in enumerate(zip(self._pairs.to_new, old.types, strict=True)):
            if other is None or node in self._constants:
                continue
            if type_ == types[other] and old.details.get(node) == new.details.get(other):
                continue
            details = self._other_details(node, other)
            if type_ == types[other] and not any(details):
                continue
            is_argument = node > old.omitted and not old.inputs[node] and node not in old.contents
            is_signature = is_argument and UNKNOWN_TYPE not in (type_, types[other])
            if _agree(type_, types[other]) and not is_signature and not any(details):
                self.types_unstated += 1
                continue
            value, theirs = old.value(node), new.value(other)
            if value and theirs and old.owner(node) not in self._altered:
                yield Restated(
                    False, value, theirs, (value.producer, theirs.producer), details, type_ != types[other]
                )

    def _rebound(self) -> Iterator[Restated]:
        """The changes to weights that are arguments, as torch.export makes them."""
        old, new = self._old, self._new
        for node, held in old.bound.items():
            if (other := self._pairs.to_new[node]) is None or old.types[node] != new.types[other]:
                continue
            value, theirs = old.value(node), new.value(other)
            if (
                value
                and theirs
                and held not in (None, IGNORED)
                and new.bound.get(other) not in (None, IGNORED, held)
            ):
                ops = next(iter(value.users), None), next(iter(theirs.users), None)
                yield Restated(True, value, theirs, ops, ({}, {}), False, has_other_elements=True)


def _counts(side: IndexedGraph, node: int) -> bool:
    """Whether a node counts by itself, as an op, a region or an argument does.

    A constant that no op makes shows in those that read it.
    """
    return node < side.omitted or not (side.is_item(node) or node in side.contents)


def _read(side: IndexedGraph, node: int, slot: int) -> Value | None:
    return side.operands(node)[slot] if node < side.op_count else side.outputs(node)[slot]


def _op_at(side: IndexedGraph, node: int) -> Op | None:
    return side.op(node) if node < side.op_count else None


def _agree(first: Type, second: Type) -> bool:
    """Whether two types agree in what both state."""
    return all(
        left == right or left is None or right is None for left, right in zip(first, second, strict=True)
    )
