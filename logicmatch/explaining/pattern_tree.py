"""A pattern as a tree, in which each result has one reader, so that its misses can be weighed from the leaves up."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from logicmatch.compiler.plan import Plan
from logicmatch.explaining.requirements import Optionals
from logicmatch.patterns.model import ANY, OMITTED, Call, Label, Through, labels_of


class Edge(NamedTuple):
    """The `slots` in which a call reads one label.

    `maker` is the position of the call below, or -1. For each other label that both calls read, `shared` has its slot
    here and there.
    """

    label: Label
    slots: Sequence[int]
    maker: int
    shared: Sequence[tuple[int, int]]


class Node(NamedTuple):
    """A call, or with the position -1 a path. `children` are the nodes below it, by their results' labels."""

    step: Call | Through
    position: int
    children: dict[Label, Node]
    edges: list[Edge]
    skips: Sequence[Label]  # the operands that may stand for its result, if it is left out
    is_optional: bool
    is_read: bool  # by a call, without which the rules do not want it


def tree_of(plan: Plan, optionals: Optionals) -> list[Node]:
    """The nodes of a plan, each after those below it. No operand belongs to two edges, so no fault counts twice."""
    calls, positions = plan.variant.calls, count()
    read = {label for call in calls for label in call.operands} - {ANY, OMITTED}
    nodes: list[Node] = []
    unclaimed: dict[Label, Node] = {}
    spare: dict[int, dict[Label, int]] = {}
    for step in plan.variant.parts.values():
        if not isinstance(step, Call | Through):
            continue
        is_call = isinstance(step, Call)
        children = {
            label: unclaimed.pop(label)
            for label in dict.fromkeys(step.operands)
            if label in unclaimed and (is_call or not unclaimed[label].is_read)
        }
        position = next(positions) if is_call else -1
        edges = _edges(step, position, children, spare) if is_call else []
        skips = [optionals[position]] if position in optionals else _skips(calls, position) if is_call else []
        is_read = not read.isdisjoint(step.results)
        nodes.append(Node(step, position, children, edges, skips, position in optionals, is_read))
        unclaimed |= {label: nodes[-1] for label in step.results[:1] if label != ANY}
    return nodes


def value_flows(tree: Sequence[Node]) -> list[tuple[Label, Label]]:
    """The labels that may get their value only from another, past a call that is left out, each with that other."""
    skips = [(inner, node.step.results[0], node.is_optional) for node in tree for inner in node.skips]
    outers = {outer for _, outer, _ in skips}
    optional_inners = {inner for inner, _, is_free in skips if is_free}
    down = [(inner, outer) for inner, outer, is_free in reversed(skips) if is_free or inner in outers]
    return down + [(outer, inner) for inner, outer, is_free in skips if is_free or outer in optional_inners]


def _edges(
    call: Call | Through, position: int, children: dict[Label, Node], spare: dict[int, dict[Label, int]]
) -> list[Edge]:
    """The edges of a call. `spare` has the slots of each call that no edge has taken yet, by their labels."""
    slots: dict[Label, list[int]] = {}
    for slot, label in enumerate(call.operands):
        if label not in (ANY, OMITTED):
            slots.setdefault(label, []).append(slot)
    own = spare[position] = {
        label: its[0] for label, its in slots.items() if len(its) == 1 and label not in children
    }
    edges = []
    for label in [label for label in slots if label not in own]:
        maker = children[label].position if label in children else -1
        theirs = spare.get(maker, {})
        shared = [(own.pop(other), theirs.pop(other)) for other in own.keys() & theirs.keys()]
        edges.append(Edge(label, slots[label], maker, shared))
    return edges


def _skips(calls: Sequence[Call], position: int) -> list[Label]:
    """As in gaps.lp, only a call between two others may be left out."""
    call = calls[position]
    named = {label for at, other in enumerate(calls) if at != position for label in labels_of(other)}
    return [] if named.isdisjoint(call.results[:1]) else [label for label in call.operands if label in named]
