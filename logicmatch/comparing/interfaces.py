"""The names by which a caller feeds inputs and fetches outputs. They count where both dumps have the same ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

from logicmatch.ir.dialect import Dialect
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Function, Op, Region, Value
from logicmatch.slicing.columns import NONE, columns_of


@dataclass
class Interface:
    """The names by which callers know one graph's inputs and outputs.

    `arguments` and `outputs` hold those of a function's body in the other graph's order, where that differs.
    `names` holds, by an op's id, the attributes that name it to the outside.
    """

    arguments: dict[Region, list[Value]] = field(default_factory=dict)
    outputs: dict[Region, list[Value]] = field(default_factory=dict)
    names: dict[int, dict[str, Attribute]] = field(default_factory=dict)


def interfaces(old: Graph, new: Graph, dialect: Dialect) -> tuple[Interface, Interface]:
    first, second = Interface(), Interface()
    for function, other in _namesakes(old, new):
        body = other.body
        if inputs := _reordered(body.arguments, other.input_names, function.input_names):
            second.arguments[body] = inputs
        if outputs := _reordered(body.outputs, other.output_names, function.output_names):
            second.outputs[body] = outputs
    before, after = _named_ops(old, dialect), _named_ops(new, dialect)
    for role in before.keys() & after.keys():
        if {*map(repr, before[role].values())} == {*map(repr, after[role].values())}:
            first.names |= before[role]
            second.names |= after[role]
    return first, second


def _namesakes(old: Graph, new: Graph) -> list[tuple[Function, Function]]:
    before, after = (
        {(one.module, one.name): one for one in graph.functions if one.input_names or one.output_names}
        for graph in (old, new)
    )
    if len(before) == len(after) == 1:
        return list(zip(before.values(), after.values(), strict=True))
    return [(function, after[key]) for key, function in before.items() if key in after]


def _reordered(values: Sequence[Value], names: Sequence[str], wanted: Sequence[str]) -> list[Value]:
    """The values in the order of the `wanted` names; empty if the names are others, or are in that order already.

    A value whose name is empty is not fed.
    """
    given, asked = ([name for name in listed if name] for listed in (names, wanted))
    if given == asked or sorted(given) != sorted(asked) or len(names) != len(values):
        return []
    places = {name: place for place, name in enumerate(asked)}
    order = sorted(range(len(values)), key=lambda index: places.get(names[index], len(places)))
    return [values[index] for index in order]


def _named_ops(graph: Graph, dialect: Dialect) -> dict[Hashable, dict[int, dict[str, Attribute]]]:
    """The names of the ops that callers feed or fetch, by role and then by id.

    Names are compared only among the ops of one role.
    """
    found: dict[Hashable, dict[int, dict[str, Attribute]]] = defaultdict(dict)
    for op in map(graph.op_at, _may_be_named(graph, dialect)):
        if keys := dialect.naming_keys.intersection(op.attributes):
            found[op.kind][op.id] = {key: op.attributes[key] for key in sorted(keys)}
        elif dialect.fetches_by_name:
            for role in _roles(op):
                found[role,][op.id] = {role: op.own_name}
    return found


def _may_be_named(graph: Graph, dialect: Dialect) -> list[int]:
    """The ops that have a naming key, or may have a role. They are picked without making the others."""
    if not (dialect.naming_keys or dialect.fetches_by_name):
        return []
    ops, values = graph.samples()
    keyed = {op for op in set(ops) if not dialect.naming_keys.isdisjoint(op.attributes)}
    found = {id_ for id_, sample in enumerate(ops) if sample in keyed}
    if dialect.fetches_by_name:
        columns = columns_of(graph)
        read = compress(columns.producers, columns.have_uses(range(len(values)), 1))
        found |= set(range(len(ops))).difference(read)
        found.update(op for op, value in zip(columns.producers, values, strict=False) if value.is_arg)
    return sorted(found - {NONE})


def _roles(op: Op) -> Iterator[str]:
    """The roles in which callers name an op: fed, or fetched.

    Where a graph has no outputs, an op that nothing reads stands for one.
    """
    results = [value for value in op.results if value]
    if op.own_name and not (op.region.arguments or op.region.outputs):
        if any(value.is_arg for value in results):
            yield "fed_as"
        elif not any(value.users for value in results):
            yield "fetched_as"
