"""Chooses the order in which a pattern's parts are joined: from its rarest op outwards.

It decides only how fast matches are found. The order they are reported in is their own.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from logicmatch.compiler.blocks import Choice, Part, PatternBlock, block_of, certain_labels
from logicmatch.ir.parts import Op
from logicmatch.patterns.functions import LINKS as LINKS
from logicmatch.patterns.model import (
    Apply,
    Call,
    Condition,
    Either,
    Label,
    Literal,
    Reference,
    Through,
    labels_of,
    mentioned,
)
from logicmatch.patterns.variants import Variant

OpsByKind = Mapping[str, Sequence[Op]]


class Join(NamedTuple):
    """One part of a pattern, at its place in the join order.

    `known` are the part's labels that earlier joins have bound, and `entry` the one it is reached through. A choice
    has the joins of each of its `branches`.
    """

    part: Part | Condition
    position: int | None = None  # among the variant's calls
    entry: Label | None = None
    known: frozenset[Label] = frozenset()
    branches: tuple[list[Join], ...] = ()

    @property
    def labels(self) -> list[Label]:
        part = self.part
        if isinstance(part, Choice):
            return [*part.step.results, *sorted(part.labels.difference(part.step.results))]
        return mentioned(part.expression) if isinstance(part, Condition) else labels_of(part)


def every_join(joins: Sequence[Join]) -> Iterator[Join]:
    """Yields the joins with those in their branches, each after its choice."""
    for join in joins:
        yield join
        for branch in join.branches:
            yield from every_join(branch)


def is_link(condition: Condition) -> bool:
    """Whether a condition leads from one value to another, and so can connect two parts of a pattern."""
    return isinstance(condition.expression, Apply) and condition.expression.function in LINKS


def leads_to_keyword(join: Join) -> bool:
    """Whether a join goes from an op to a value that the op is passed by keyword, as to any other operand."""
    test = join.part.expression if isinstance(join.part, Condition) else None
    return isinstance(test, Apply) and test.function == "passed_as" and join.labels[1] in join.known


def anchors(variant: Variant) -> dict[Label, str]:
    """The labels that a condition ties to a value's name."""
    found = {}
    for condition in variant.conditions:
        match condition.expression:
            case Apply("==", (Apply("name", (Reference(label),)), Literal(str(name)))):
                found[label] = name
            case Apply("is_called", (Reference(label), Literal(str(name)))):
                found[label] = name
    return found


def join_order(variant: Variant, ops_by_kind: OpsByKind, known: Collection[Label] = ()) -> list[Join]:
    """The order in which to join a variant's parts. Links join only labels that every match binds."""
    block, certain = block_of(variant), certain_labels(variant)
    links = [
        link for link in filter(is_link, variant.conditions) if certain.issuperset(mentioned(link.expression))
    ]
    orderer = _Orderer(ops_by_kind, {*known, *anchors(variant)})
    order = orderer.order(block, links, set(), set())
    # A choice may lead only one way, as from a result to operands that its branches do not share.
    for first in sorted(block.calls, key=lambda position: orderer.count(block.calls[position])):
        if not block.choices or _fresh_starts(order) == 1:
            break
        order = min(order, orderer.order(block, links, set(), set(), first), key=_fresh_starts)
    return order


def _fresh_starts(order: Sequence[Join]) -> int:
    return sum(not join.known for join in order)


class _Priority(IntEnum):
    """The sorts of join, in the order that they are made: those that add the fewest rows come first."""

    CHECK = auto()
    PRODUCER = auto()
    PATH = auto()
    CONSUMER = auto()
    LINK = auto()
    ANCHORED_START = auto()
    FRESH_START = auto()
    UNCONNECTED = auto()


class _Orderer(NamedTuple):
    """Chooses the join order. `starts` are labels that can have few values."""

    ops_by_kind: OpsByKind
    starts: set[Label]

    def order(
        self,
        block: PatternBlock,
        links: Sequence[Condition],
        bound: set[Label],
        in_a_region: set[Label],
        first: int | None = None,
    ) -> list[Join]:
        """Orders the joins of a block.

        `in_a_region` are those of the `bound` labels that something other than a link has bound.
        """
        others: list[Part | Condition] = [*block.paths, *links, *block.aliases, *block.choices]
        joins = [*(Join(call, position) for position, call in block.calls.items()), *map(Join, others)]
        waiting = [(join, join.labels) for join in joins]
        order = []
        while waiting:
            ranks = [
                (_Priority.CHECK, 0)
                if first == join.position is not None
                else self._rank(join, labels, bound, in_a_region)
                for join, labels in waiting
            ]
            join, labels = waiting.pop(ranks.index(min(ranks)))
            part = join.part
            if min(ranks)[0] >= _Priority.UNCONNECTED:
                raise (part.step if isinstance(part, Choice) else part).span.error(
                    "this is connected to no op of the pattern", "Use it as an op's operand."
                )
            usable = bound if isinstance(part, Call | Condition) else in_a_region
            # Results come first among an op's labels, and a result has just one producer.
            entry = next(
                (label for among in (usable, self.starts) for label in labels if label in among), None
            )
            branches = part.branches if isinstance(part, Choice) else ()
            inside = tuple(self.order(branch, (), set(bound), set(in_a_region)) for branch in branches)
            order.append(Join(part, join.position, entry, frozenset(bound.intersection(labels)), inside))
            bound.update(labels)
            if not isinstance(part, Condition) or (leads_to_keyword(order[-1]) and labels[1] in in_a_region):
                in_a_region.update(labels)
        return order

    def count(self, call: Call) -> int:
        return sum(len(self.ops_by_kind.get(kind, ())) for kind in call.kinds or self.ops_by_kind)

    def _rank(
        self, join: Join, labels: list[Label], bound: set[Label], in_a_region: set[Label]
    ) -> tuple[int, int]:
        """A sort key for the joins that are waiting: a `_Priority`, and then the cost among joins that share it."""
        part = join.part
        if isinstance(part, Through | Either):
            if not in_a_region.intersection(labels):
                return _Priority.UNCONNECTED, 0
            return _Priority.PATH if isinstance(part, Through) else _Priority.CHECK, 0
        if isinstance(part, Choice):
            if not part.is_reached_from(in_a_region):
                return _Priority.UNCONNECTED, 0
            if labels[0] in in_a_region:
                return _Priority.PATH, 1  # after the paths
            return _Priority.LINK, -1  # before the links
        if isinstance(part, Condition):
            known = bound.intersection(labels)
            if not known:
                return _Priority.UNCONNECTED, 0
            return _Priority.CHECK if len(known) == len(labels) else _Priority.LINK, 0
        if bound.intersection(part.results):
            return _Priority.PRODUCER, self.count(part)
        if bound.intersection(labels):
            return _Priority.CONSUMER, self.count(part)
        if self.starts.intersection(labels):
            return _Priority.ANCHORED_START, self.count(part)
        return _Priority.FRESH_START, self.count(part)


def is_connected(variant: Variant) -> bool:
    return all(join.entry for join in join_order(variant, {})[1:])
