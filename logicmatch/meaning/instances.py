"""Where the idioms' instances are."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple

from logicmatch.base import collector
from logicmatch.facts import operations
from logicmatch.ir.graph import Graph
from logicmatch.meaning.program import Depth, meaning_of, position
from logicmatch.meaning.solving import Term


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
    meaning, found = meaning_of(graph, Depth.INSTANCES if with_members else Depth.COUNTS), list[Located]()
    members: defaultdict[tuple[Term, Term], set[int]] = defaultdict(set)
    seen: Counter[tuple[Term, int]] = Counter()
    with collector.paused():
        for result, idiom, member in (
            meaning.rows("instance_member", 3, values=[0, 2]) if with_members else ()
        ):
            members[result, idiom].add(meaning.op_id(member))
        rows = meaning.rows("instance_at", 4, values=[0])
        for result, idiom, fused, exact in sorted(
            rows, key=lambda row: position(row[0], meaning.op_id(row[0]))
        ):
            op, its = meaning.op_id(result), tuple(sorted(members[result, idiom] - {-1}))
            found.append(Located(idiom[0], op, seen[idiom, op], bool(fused), bool(exact), its))
            seen[idiom, op] += 1
    order = {idiom: place for place, idiom in enumerate(operations.table().idioms)}
    return sorted(found, key=lambda one: order[one.idiom])
