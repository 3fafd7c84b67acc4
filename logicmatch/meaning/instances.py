"""Where the idioms' instances are. Of a run of like layers the rules see a few, and the rest get the same answer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, Protocol, Self, TypeVar

from logicmatch.base import collector
from logicmatch.facts import operations
from logicmatch.ir.graph import Graph
from logicmatch.meaning.nodes import Nodes
from logicmatch.meaning.program import Depth, Meaning, meaning_of, nodes_of, position
from logicmatch.meaning.repeats import KEPT_AFTER, KEPT_BEFORE, Shortened
from logicmatch.meaning.solving import Term
from logicmatch.meaning.value_facts import ValueFacts

_FEW_OPS = 500


class AboutAnOp(Protocol):
    """A named tuple that says something of an op and its members, by their ids."""

    @property
    def op(self) -> int: ...
    @property
    def members(self) -> tuple[int, ...]: ...

    @property
    def _replace(self) -> Callable[..., Self]: ...


Found = TypeVar("Found", bound=AboutAnOp)


class Located(NamedTuple):
    """`op` gives the instance's result, and `nth` tells it from others of its idiom that end there.

    The ids are those of the graph with its calls inlined.
    """

    idiom: str
    op: int
    nth: int
    fused: bool
    exact: bool
    members: tuple[int, ...]


def locate(graph: Graph, with_members: bool = False) -> list[Located]:
    """Every instance, in the order of the catalogue and then of the dump."""
    nodes, depth = nodes_of(graph), Depth.INSTANCES if with_members else Depth.COUNTS
    found = None
    if len(nodes.op_samples) > _FEW_OPS:
        with collector.paused():
            found = from_few_layers(
                nodes, ValueFacts(nodes), depth, partial(_located, with_members=with_members)
            )
    found = list(_located(meaning_of(graph, depth), with_members)) if found is None else found
    order = {idiom: place for place, idiom in enumerate(operations.table().idioms)}
    return sorted(found, key=lambda one: (order[one.idiom], one.op, one.nth))


def _located(meaning: Meaning, with_members: bool) -> Iterator[Located]:
    members: defaultdict[tuple[Term, Term], set[int]] = defaultdict(set)
    for result, idiom, member in meaning.rows("instance_member", 3) if with_members else ():
        members[result, idiom].add(meaning.op_id(member))
    seen: Counter[tuple[Term, int]] = Counter()
    rows = sorted(meaning.rows("instance_at", 4), key=lambda row: position(row[0], meaning.op_id(row[0])))
    for result, idiom, fused, exact in rows:
        op, its = meaning.op_id(result), tuple(sorted(members[result, idiom] - {-1}))
        yield Located(idiom[0], op, seen[idiom, op], bool(fused), bool(exact), its)
        seen[idiom, op] += 1


def from_few_layers(
    nodes: Nodes, values: ValueFacts, depth: Depth, read: Callable[[Meaning], Iterable[Found]]
) -> list[Found] | None:
    """What `read` finds in the whole graph, worked out from a few of each run of like layers.

    None if there is no run, or if the layers beside a gap get different answers, or differ in a size or number that
    the rules work out.
    """
    short = Shortened(nodes, values)
    if not short.runs:
        return None
    meaning = Meaning(nodes, depth, values, short)
    meaning.include("idioms/drift.lp")
    found, ops = list(read(meaning)), short.ops
    places = {op: place for place, op in enumerate(ops)}
    answers: list[tuple[int, object]] = [
        (one.op, one._replace(op=0, members=(len(one.members),))) for one in found
    ]
    answers += [(meaning.op_id(value), tuple(rest)) for value, *rest in meaning.rows("worked_out", 4)]

    def in_layer(layer: range) -> Counter[object]:
        return Counter(
            (places[op] - layer.start, what) for op, what in answers if places.get(op, -1) in layer
        )

    def moved(op: int, kept: range, by: int) -> int:
        return ops[places[op] + by] if places.get(op, -1) in kept else op

    for run in short.runs:
        model, before, gap = run.layer(KEPT_BEFORE - 1), range(run.start, run.left_out.start), run.left_out
        if (
            not in_layer(run.layer(KEPT_BEFORE - 2))
            == in_layer(model)
            == in_layer(run.layer(run.length - KEPT_AFTER))
        ):
            return None
        copied = [one for one in found if places.get(one.op, -1) in model]
        found = [
            one._replace(members=tuple(moved(op, before, len(gap)) for op in one.members))
            if places.get(one.op, -1) >= gap.stop
            else one
            for one in found
        ]
        found += [
            one._replace(
                op=moved(one.op, before, by), members=tuple(moved(op, before, by) for op in one.members)
            )
            for by in range(run.period, len(gap) + 1, run.period)
            for one in copied
        ]
    return found
