"""Turns a graph into numbered nodes for a comparison, with nothing left of its names.

The nodes are its ops, then its regions, then one for "omitted", then the values that are no op's first result.
An op's inputs are its operands, then its regions, then the bodies that it names. A region's are its outputs.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import count
from typing import NamedTuple

from logicmatch.base.graphs import postorder
from logicmatch.comparing.constant_keys import Digest, content
from logicmatch.comparing.control_edges import predecessors
from logicmatch.comparing.definitions import renamed
from logicmatch.comparing.interfaces import Interface
from logicmatch.comparing.symbols import Renaming
from logicmatch.ir import keywords
from logicmatch.ir.dialect import Dialect
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import ELEMENTS, UNKNOWN_TYPE, UNREAD, Attribute, Op, Region, ShapeScope, Type, Value
from logicmatch.slicing.columns import NONE, columns_of

Attributes = Mapping[str, Attribute]

_STRUCTURE = ("labels", "inputs", "homes", "types", "controls")
_NO_SCOPE = ShapeScope()
_WITH_KEYWORDS = ("fx", "facts")
_HOLDS_ELEMENTS = re.compile(r"(?:sparse_|initial_)?values?|value_(?:float|int)s?").fullmatch


class Interner(dict[Hashable, int]):
    """A number for each distinct key, shared by both sides. `hash` would vary with the seed, and can collide."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = number = len(self)
        return number


class ComparisonTerms(NamedTuple):
    """The terms on which both graphs are compared. Saved facts know less than their dump, and then set the terms."""

    numbers: Interner
    with_weights: bool
    with_details: bool
    spell: Callable[[Attribute], str]
    dialect: Dialect
    digest: Digest  # cached, as a graph is indexed again with its calls inlined or its symbols renamed


class IndexedGraph:
    """A graph as numbered nodes, for one side of a comparison.

    A node's `kind` says what it can pair with, and its `label` all that it is but for its type and edges.
    `renamings` give size symbols their names on the other side, and `old_names` each module's definitions.
    """

    def __init__(
        self,
        graph: Graph,
        terms: ComparisonTerms,
        interface: Interface,
        renamings: Mapping[ShapeScope, Renaming],
        old_names: Mapping[int, Mapping[str, str]],
    ) -> None:
        numbers, with_weights, with_details, spell, dialect, digest = terms
        self.graph, self.spell, self.numbers, self._dialect = graph, spell, numbers, dialect
        self._interface, self._renamings, self._old_names = interface, renamings, old_names
        self._with_details = with_details
        self._details_of = graph.dialect.details if with_details else None
        op_details = graph.dialect.op_details if with_details else None
        self._op_details = op_details and cache(op_details)
        restated = graph.dialect.restated
        self._restated = restated and cache(restated)
        self._globals = {(one.module, one.name) for one in graph.definitions if one.value and with_details}
        self._region_keys = cache(dialect.region_keys)
        self._unnamed = dialect.naming_keys | dialect.location_keys
        self.op_count, self.omitted = graph.op_count, graph.op_count + len(graph.regions)
        self.kinds = [numbers[None]] * (self.omitted + 1)
        self.labels = self.kinds.copy()
        self.types: list[Type] = [UNKNOWN_TYPE] * len(self)
        self.inputs: list[tuple[int, ...]] = [()] * len(self)
        self.homes = [self.omitted] * len(self)
        self.contents: dict[int, bytes | None] = {}  # of each constant
        self.bound: dict[int, bytes | None] = {}  # the contents of the arguments that come with their weights
        # By label: one node stands for all equal constants that no op makes.
        self.literals: dict[int, int] = {}
        self.items: dict[int, list[int]] = {}  # an op's results after the first
        self.arguments: dict[int, list[int]] = {}
        self.details: dict[int, Attributes] = {}  # of the values that have any
        self.named: list[int] = []  # the ops with an attribute that the outside knows them by
        self.fed: list[int] = []  # the ops whose first result is an argument
        self.unread: list[tuple[int, str]] = []  # the ops with a detail that was not read, and its key
        self.called: set[int] = set()
        self.with_regions = {region.parent.id for region in graph.regions if region.parent}
        self._names: dict[int, set[str]] = {}
        self._value_ids: dict[int, int] = {}  # of the nodes that are values
        self._nodes = [-1] * graph.value_count + [self.omitted]  # by value; NONE finds the last
        self._columns = columns_of(graph)
        self._content = cache(
            partial(
                content,
                with_weights=with_weights,
                spell=spell,
                digest=digest,
                with_doubles=terms.with_details,
            )
        )
        ops, values = self.op_samples, self.value_samples = graph.samples()
        callers = set(ops) if graph.format in _WITH_KEYWORDS else ()
        self._by_keyword = {op: ordered for op in callers if (ordered := keywords.in_key_order(op))}
        self.controls = predecessors(graph, ops, with_details)  # the ops that must run first, in no order
        self._add_results(values)
        self._add_leaves(values)
        self._add_ops(ops)
        self._add_regions()
        for node in range(len(self)) if renamings else ():
            if renaming := renamings.get(self.scope(node)):
                self.types[node] = renaming.of_type(self.types[node])

    def __len__(self) -> int:
        return len(self.kinds)

    def mirrors(self, other: IndexedGraph) -> bool:
        """Whether two graphs are the same node for node, as a dump and its renamed copy are."""
        return all(getattr(self, part) == getattr(other, part) for part in _STRUCTURE)

    def is_region(self, node: int) -> bool:
        return self.op_count <= node < self.omitted

    def is_function(self, node: int) -> bool:
        return self.is_region(node) and self.homes[node] == self.omitted

    def has_bodies(self, op: int) -> bool:
        """Whether an op holds a region or names a function. Those come last among its inputs."""
        return any(map(self.is_region, self.inputs[op][-1:]))

    def is_item(self, node: int) -> bool:
        return node > self.omitted and bool(self.inputs[node])

    def owner(self, node: int) -> int:
        """The op that makes a further result; any other node is its own owner."""
        return self.inputs[node][0] if self.is_item(node) else node

    def op(self, node: int) -> Op:
        return self.graph.op_at(node)

    def region(self, node: int) -> Region:
        return self.graph.regions[node - self.op_count]

    def operands(self, node: int) -> Sequence[Value | None]:
        """The operands of an op. Those that it is passed by keyword are in the order of their keys."""
        operands, ordered = self.op(node).operands, self._by_keyword.get(self.op_samples[node])
        return [operands[index] for index in ordered[0]] if ordered else operands

    def outputs(self, node: int) -> list[Value]:
        """The outputs of a region, in the order of the other side's names."""
        region = self.region(node)
        return self._interface.outputs.get(region, region.outputs)

    def scope(self, node: int) -> ShapeScope:
        home = node if self.is_region(node) else self.homes[node]
        return _NO_SCOPE if home == self.omitted else self.region(home).function.scope

    def outside_name(self, node: int) -> Attribute:
        stated = self.op(node).attributes if node < self.op_count else {}
        names = tuple(stated[key] for key in sorted(self._dialect.naming_keys) if key in stated)
        return names or (value.name if (value := self.value(node)) else None)

    def value(self, node: int) -> Value | None:
        if node < self.op_count:
            return next(iter(self.op(node).results), None)
        return self.graph.value_at(self._value_ids[node]) if node > self.omitted else None

    def node(self, value: Value | None) -> int:
        return self.omitted if value is None else self._nodes[value.id]

    def attributes(self, node: int) -> Attributes:
        """A node's attributes, without a constant's elements or the names of functions and regions, which edges
        stand for.
        """
        names = self._names.get(node)
        if node < self.op_count:
            attributes = (op := self.op(node)).attributes
            if ordered := self._by_keyword.get(self.op_samples[node]):
                attributes = ordered[1]
            if self._unnamed:
                attributes = {key: value for key, value in attributes.items() if key not in self._unnamed}
            if node in self.with_regions:
                held = dict.fromkeys(self._region_keys(op.source), "@")
                attributes = {key: held.get(key) or attributes[key] for key in attributes} | held
            function = op.region.function
            is_global = self._globals and (function.module, attributes.get("sym_name")) in self._globals
            if is_global or self.contents.get(node) is not None:
                attributes = {key: value for key, value in attributes.items() if not _HOLDS_ELEMENTS(key)}
            if details := self._op_details and self._op_details(self.op_samples[node].source):
                attributes = {**attributes, **details}
        elif self.is_region(node) and (region := self.region(node)).parent is None:
            function = region.function
            stated, names = function.attributes, {function.name}
            attributes = {key: stated[key] for key in stated if key not in self._dialect.signature_keys}
            attributes = {**attributes, **function.details} if self._with_details else attributes
        else:
            return {}
        if names:
            attributes = {key: _without(names, value) for key, value in attributes.items()}
        if old_names := self._old_names.get(function.module):
            attributes = {key: renamed(value, old_names) for key, value in attributes.items()}
        if node in self._interface.names:
            attributes = {**attributes, **self._interface.names[node]}
        if self._renamings and (renaming := self._renamings.get(self.scope(node))):
            keys = self._dialect.size_keys & attributes.keys()
            return {**attributes, **{key: renaming.of_attribute(attributes[key]) for key in keys}}
        return attributes

    def restated(self, node: int) -> Mapping[str, str]:
        """What the dump says a second time of an op or a region. A view's regions are not the dump's."""
        if self._restated and node < self.op_count:
            return self._restated(self.op_samples[node].source)
        return self._restated(self.region(node)) if self._restated and not self.graph.viewed else {}

    @cached_property
    def users(self) -> list[list[tuple[int, int]]]:
        """The users of each node, each with its slot, which is -1 for a control edge."""
        users: list[list[tuple[int, int]]] = [[] for _ in self.kinds]
        for node, inputs in enumerate(self.inputs):
            for slot, source in enumerate(inputs):
                users[source].append((node, slot))
        for node, sources in self.controls.items():
            for source in sources:
                users[source].append((node, -1))
        return users

    @cached_property
    def order(self) -> list[int]:
        """The nodes in topological order, as far as cycles allow."""
        return postorder((*range(self.omitted, len(self)), *range(self.omitted)), self.inputs)

    def _add_results(self, samples: Sequence[Value]) -> None:
        columns, nodes, types = self._columns, self._nodes, self.types
        details_of = self._details_of
        self.homes[: self.op_count] = map(self.op_count.__add__, columns.regions)
        for op, start, middle, end in zip(count(), columns.starts, columns.middles, columns.ends):
            for slot in range(middle, end):
                if (value := columns.slots[slot]) == NONE:
                    continue
                sample = samples[value]
                if slot > middle:
                    node = self._add(value, sample, ("item", slot - middle), (), self.homes[op], (op,))
                    self.items.setdefault(op, []).append(node)
                else:
                    node = nodes[value] = op
                    types[node] = sample.type
                    if sample.is_arg:
                        self.fed.append(op)
                if details_of and (details := details_of(sample.source)):
                    self.details[node] = self._in_old_names(details, self.homes[op])
                if start == middle and sample.is_const:
                    self.contents[node] = self._held(sample, self.details.get(node, {}), op)

    def _add_leaves(self, samples: Sequence[Value]) -> None:
        nodes, literals, details_of = self._nodes, dict[Value, int](), self._details_of
        for home, region in enumerate(self.graph.regions, self.op_count):
            arguments = self._interface.arguments.get(region, region.arguments)
            own = (value.id for value in arguments if not samples[value.id].is_const)
            self.arguments[home] = [
                self._add(value, samples[value], "argument", (), home) for value in own if nodes[value] < 0
            ]
            for node in self.arguments[home]:
                if (sample := samples[self._value_ids[node]]).tensor:
                    self.bound[node] = self._content(sample)
            for value in (argument.id for argument in region.arguments):
                if details_of and nodes[value] >= 0 and (details := details_of(samples[value].source)):
                    self.details[nodes[value]] = self._in_old_names(details, home)
        for value in [value for value, node in enumerate(nodes) if node < 0]:
            sample = samples[value]
            if not sample.is_const:
                node = self._add(value, sample, "free", (), self.omitted)
                if details_of and (details := details_of(sample.source)):
                    self.details[node] = details
            elif sample in literals:
                nodes[value] = literals[sample]
            elif self.contents[node := self._constant(value, sample)] is not None:
                nodes[value] = literals[sample] = node

    def _in_old_names(self, details: Attributes, home: int) -> Attributes:
        """A value's details, in the old graph's names.

        A value's details may name definitions, as a sharding names its mesh, and size symbols.
        """
        if not (self._old_names or self._renamings):
            return details
        function = self.region(home).function
        names, renaming = self._old_names.get(function.module, {}), self._renamings.get(function.scope)
        if ELEMENTS in details and ELEMENTS not in self._dialect.size_keys:
            return details
        details = {key: renamed(value, names) for key, value in details.items()}
        return {key: renaming.of_attribute(value) for key, value in details.items()} if renaming else details

    def _held(self, sample: Value, details: Attributes, op: int | None = None) -> bytes | None:
        """A constant's content. Elements that are no numbers are compared as a detail or an attribute."""
        held = self._content(sample)
        if held is None and op is not None:
            maker = self.op_samples[op]
            details = {
                **details,
                **maker.attributes,
                **(self._op_details(maker.source) if self._op_details else {}),
            }
        return b"" if held is None and ELEMENTS in details else held

    def _constant(self, value: int, sample: Value) -> int:
        details = self._details_of(sample.source) if self._details_of else {}
        if details and sample.scope and (renaming := self._renamings.get(sample.scope)):
            sized = self._dialect.size_keys & details.keys()
            details = {**details, **{key: renaming.of_attribute(details[key]) for key in sized}}
        spelled = self.spell(tuple(sorted(details.items()))) if details else ""
        stated = (sample.type, held := self._held(sample, details), spelled)
        label = self.numbers["constant", stated]
        if label in self.literals:
            return self.literals[label]
        node = self._add(value, sample, "constant", stated, self.omitted)
        self.details |= {node: details} if details else {}
        self.contents[node] = held
        if held is not None:
            self.literals[label] = node
        return node

    def _add(
        self,
        value: int,
        sample: Value,
        kind: Hashable,
        stated: Hashable,
        home: int,
        inputs: tuple[int, ...] = (),
    ) -> int:
        node = self._nodes[value] = len(self)
        self._value_ids[node] = value
        self.kinds.append(self.numbers[(kind,)])
        self.labels.append(self.numbers[kind, stated])
        self.types.append(sample.type)
        self.inputs.append(inputs)
        self.homes.append(home)
        return node

    def _add_ops(self, samples: Sequence[Op]) -> None:
        graph, numbers, columns, omitted = self.graph, self.numbers, self._columns, self.omitted
        self.kinds[: self.op_count] = map(numbers.__getitem__, columns.kinds)
        slots, trims = tuple(map(self._nodes.__getitem__, columns.slots)), graph.dialect.trims_operands
        may_call = len(graph.regions) > 1
        opening = {op for op in set(samples) if may_call and (op.regions or graph.dialect.callees(op))}
        if keys := self._dialect.naming_keys:
            self.named = [node for node, op in enumerate(samples) if not keys.isdisjoint(op.attributes)]
        spelled: dict[Hashable, str] = {}
        named = self._interface.names
        rows = zip(count(), samples, columns.starts, columns.middles, columns.ends)
        for node, sample, start, middle, end in rows:
            results = None if end - middle == 1 else tuple([one != omitted for one in slots[middle:end]])
            while trims and middle > start and slots[middle - 1] == omitted:
                middle -= 1
            self.inputs[node] = slots[start:middle]
            if sample in self._by_keyword:
                self.inputs[node] = tuple(map(self.node, self.operands(node)))
            if sample in opening:
                self.inputs[node] += tuple(self._bodies(self.op(node)))
            held = self.contents.get(node)
            scope = self.scope(node) if self._renamings or self._old_names else None
            key = node if node in named else (sample, held is None, node in self._names, scope)
            if key not in spelled:
                spelled[key] = self._spelled(node)
                if UNREAD in spelled[key]:
                    self.unread += [
                        (node, key) for key, its in self.attributes(node).items() if its == UNREAD
                    ]
            self.labels[node] = numbers[sample.kind, middle - start, results, spelled[key], held]

    def _bodies(self, op: Op) -> list[int]:
        called = {name: self.op_count + body.id for name, _, body in self.graph.callees(op) if body}
        if called:
            self._names[op.id] = set(called)
            self.called.update(called.values())
        regions = [self.op_count + region.id for region in op.regions]
        if regions[1:] and len(keys := self._region_keys(op.source)) == len(regions):
            regions = [region for _, region in sorted(zip(keys, regions, strict=True))]
        return [*regions, *called.values()]

    def _add_regions(self) -> None:
        for node, region in enumerate(self.graph.regions, self.op_count):
            kind = "region" if region.parent else "function"
            self.kinds[node] = self.numbers[(kind,)]
            spelled = "" if region.parent else self._spelled(node)
            self.labels[node] = self.numbers[kind, len(region.outputs), spelled]
            self.inputs[node] = tuple(map(self.node, self.outputs(node)))
            if region.parent:
                self.homes[node] = self.op_count + region.parent.region.id

    def _spelled(self, node: int) -> str:
        attributes = self.attributes(node)
        return self.spell(tuple(sorted(attributes.items()))) if attributes else ""


def differing_keys(old: Attributes, new: Attributes, spell: Callable[[Attribute], str]) -> list[str]:
    keys = {**old, **new}
    return [key for key in keys if key not in old or key not in new or spell(old[key]) != spell(new[key])]


def _without(names: set[str], value: Attribute) -> Attribute:
    if isinstance(value, tuple):
        return tuple(_without(names, item) for item in value)
    return "@" if isinstance(value, str) and value in names else value
