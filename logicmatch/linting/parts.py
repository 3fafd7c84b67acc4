"""Cuts a slice into parts that no rule can connect. Of parts with the same facts, the rules need see only one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from itertools import pairwise
from operator import lt
from typing import NamedTuple

from logicmatch.linting.facts import Facts
from logicmatch.linting.subject import Subject
from logicmatch.slicing.columns import NONE

_FEW_COPIES = 3


class Part(NamedTuple):
    """Like parts list their ops and their values in the same order."""

    ops: list[int]
    values: list[int]


def like_parts(
    subject: Subject,
    ops: Set[int],
    links: Iterable[tuple[int, int]],
    of_op: Mapping[int, Hashable],
    of_value: Mapping[int, Hashable],
) -> list[list[Part]]:
    """The parts, in groups of like ones. An op lies with those whose results it reads, and those it is linked to.

    `of_op` and `of_value` give what the facts say of each.
    """
    columns, makers, recipes = subject.columns, subject.columns.producers, subject.recipes
    # A recipe's values include the items of the lists that its op reads.
    slots = {op: [*subject.inputs[op], *recipes.values[op]] for op in sorted(ops)}
    neighbours: dict[int, list[int]] = {op: [] for op in ops}
    edges = [(op, maker) for op, its in slots.items() for one in its if (maker := makers[one]) != op]
    for op, other in (*edges, *links):
        if op in neighbours and other in neighbours:
            neighbours[op].append(other)
            neighbours[other].append(op)
    groups: defaultdict[Hashable, list[Part]] = defaultdict(list)
    for start in slots:
        members = [start] if start in neighbours else []
        for op in members:
            members += neighbours.pop(op, ())
        if members := sorted(set(members)):
            numbers = {NONE: NONE}
            wiring = [numbers.setdefault(value, len(numbers)) for op in members for value in slots[op]]
            homes: dict[int, int] = {}
            wiring += [homes.setdefault(columns.regions[op], len(homes)) for op in members]
            sorts = [(columns.kinds[op], recipes.of_op[op], len(slots[op]), of_op[op]) for op in members]
            groups[*sorts, *wiring, *map(of_value.get, numbers)].append(Part(members, list(numbers)))
    return list(groups.values())


def like_copies(subject: Subject, links: Sequence[tuple[int, int]], facts: Facts) -> list[list[Part]]:
    """Groups of like parts that read equal values, and that `links` pair with the same earlier ops.

    The earliest of each group is left out of it: if it does not repeat those ops, it is what the others repeat.
    """
    models = {op: first for first, op in links} | {first: first for first, _ in links}
    if max(Counter(models.values()).values(), default=0) <= _FEW_COPIES:
        return []
    makers = subject.columns.producers
    ops = {op: (said, models.get(op)) for op, said in facts.of_op.items()}
    values = {
        value: said if makers[value] in ops or value in facts.with_contents else value
        for value, said in facts.of_value.items()
    }
    groups = like_parts(subject, ops.keys(), (), ops, values)
    in_turn = (its for its in groups if all(all(map(lt, a.ops, b.ops)) for a, b in pairwise(its)))
    return [its[1:] for its in in_turn if its[2:] and not models.keys().isdisjoint(its[0].ops)]
