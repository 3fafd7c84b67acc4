"""The `Graph` of a whole dump, which every reader fills whatever its format.

A reader makes `Value`s, `Op`s, `Region`s and `Function`s with the fields that their constructors
take, then a `Graph`, which numbers them in the dump's order and fills in the links back.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, cast

from logicmatch.ir.deferred import DeferredBody, Numbering, OpsOfKind
from logicmatch.ir.dialect import Callee, Dialect
from logicmatch.ir.parts import VERSIONS, Attribute, Definition, Function, Op, Region, Type, Value

if TYPE_CHECKING:
    from logicmatch.base.errors import DumpError

SYMBOL = re.compile(r'@(?:"([^"]*)"|([\w$.-]+))')
"""How a text names a function or a definition."""

_Ids = dict[Hashable, int]


class Graph:
    """A whole dump.

    `modules` holds a title for each module, empty where the dump gives none, and `module_lines` the line
    at which each starts. A module of a log that cannot be read has no functions, and an entry in `faults`.
    """

    def __init__(
        self,
        functions: Sequence[Function],
        modules: Sequence[str] = ("",),
        reshapes: frozenset[str] = frozenset(),
        origin: Any = None,
        loops_back: frozenset[str] = frozenset(),
        *,
        dialect: Dialect | None = None,
        definitions: Sequence[Definition] = (),
    ) -> None:
        self.dialect = dialect or Dialect(reshapes, loops_back)
        self.functions = functions
        self.definitions = definitions
        self.modules = modules
        self.module_lines: Sequence[int] = ()
        self.faults: dict[int, DumpError] = {}
        self.origin = origin
        self.file = "<dump>"
        self.format = ""
        self.source: Any = None  # what it was read from, for the format's writer
        self.load_flags: dict[str, Any] = {}  # the ties and flags that it was loaded with
        self.companions: Sequence[str] = ()  # files that it refers to, relative to its own
        self.viewed: Graph | None = None  # the graph that this is a view of
        self.other_names: list[tuple[str, Value]] = []  # in a view, what the dump also calls some values
        # A key that is equal for ops of one kind that the dump spells alike, so that `samples` can share them.
        self.spelling: Callable[[Op], Hashable] | None = None
        self.is_retyped = False  # whether its sizes were worked out, beyond what ONNX's own inference gives
        self.warnings: list[str] = []
        self.may_be_cut: str | None = None  # the warning, if it lacks what a whole dump mostly has
        self.regions: list[Region] = []
        self.controls: list[tuple[Op, Op]] = []  # each control edge, from its source
        self._ops: list[Op | None] = []
        self._values: list[Value | None] = []
        self._deferred: list[DeferredBody] = []
        self._first_ops: list[int] = []
        self._first_values: list[int] = []
        self._changed: dict[int, Value] = {}  # by id, the values whose types are not as they were read
        self.value_spans: list[range] = []  # the ids of each function's values
        by_kind: dict[str, list[Op]] = {}
        for function in functions:
            first_value = len(self._values)
            if isinstance(function.body, DeferredBody):
                self._deferred.append(function.body)
                self._first_ops.append(len(self._ops))
                self._first_values.append(first_value)
                function.body.place(function, Numbering(self._ops, self._values, self.regions))
            else:
                self._link(function, by_kind)
            self.value_spans.append(range(first_value, len(self._values)))
        self.op_count, self.value_count = len(self._ops), len(self._values)
        self.ops_by_kind: Mapping[str, Sequence[Op]] = (
            self._with_deferred(by_kind) if self._deferred else by_kind
        )

    def __repr__(self) -> str:
        return f"<Graph {self.file}: {self.op_count} ops>"

    def __getstate__(self) -> dict[str, Any]:
        """The state for a copy, with all its ops and values made."""
        by_kind = {kind: list(ops) for kind, ops in self.ops_by_kind.items()}
        made = {"_ops": self.ops, "_values": self.values, "ops_by_kind": by_kind}
        return vars(self) | made | {"_deferred": [], "_first_ops": [], "_first_values": []}

    @cached_property
    def ops(self) -> list[Op]:
        """Every op, made at once. A query keeps to `op_at` and `ops_by_kind`."""
        for body in self._deferred:
            body.fill()
        return cast(list[Op], self._ops)

    @cached_property
    def values(self) -> list[Value]:
        ids = range(self.value_count)
        return list(map(self.value_at, ids)) if self._deferred else cast(list[Value], self._values)

    @cached_property
    def vias(self) -> Sequence[tuple[Op, ...]]:
        """The `via` of each op. An inlined view states them, and so makes no op for this."""
        return [op.via for op in self.ops] if self.viewed else [()] * self.op_count

    @cached_property
    def constant_kinds(self) -> frozenset[str]:
        """The kinds of op that only hold a constant, such as ONNX's `Constant`. One op of each kind tells."""
        firsts = (ops[0] for ops in self.ops_by_kind.values() if ops)
        return frozenset(
            op.kind
            for op in firsts
            if op.results and not op.operands and all(value and value.is_const for value in op.results)
        )

    @property
    def constant_op_count(self) -> int:
        return sum(len(self.ops_by_kind[kind]) for kind in self.constant_kinds)

    def op_at(self, id_: int) -> Op:
        return self._ops[id_] or self._deferred[bisect_right(self._first_ops, id_) - 1].op_at(id_)

    def value_at(self, id_: int) -> Value:
        return self._values[id_] or self._deferred[bisect_right(self._first_values, id_) - 1].value_at(id_)

    def samples(self) -> tuple[list[Op], list[Value]]:
        """A sample for each op and each value: the first of its module that differs from it at most in its name,
        its place and its edges.
        """
        ops, values = self._samples
        return ops.copy(), values.copy()

    @cached_property
    def _samples(self) -> tuple[list[Op], list[Value]]:
        ops, values = self._ops.copy(), self._values.copy()
        op_ids, value_ids = defaultdict[int, _Ids](dict), defaultdict[int, _Ids](dict)
        by_content: dict[Hashable, tuple[list[Op], list[Value]]] = {}
        for body, first_op, first_value in zip(
            self._deferred, self._first_ops, self._first_values, strict=True
        ):
            module = body.function.module
            if (content := (module, body.content())) in by_content:
                own_ops, own_values = by_content[content]
            else:
                op_keys, value_keys = body.keys()
                if self._changed:
                    value_keys = [self._changed.get(*entry) for entry in enumerate(value_keys, first_value)]
                own_ops = _sampled(first_op, op_keys, op_ids[module], self.op_at)
                own_values = _sampled(first_value, value_keys, value_ids[module], self.value_at)
                # A retyped value and an op with regions are each their own sample, which no like body can share.
                if not (self._changed or body.has_regions()):
                    by_content[content] = own_ops, own_values
            ops[first_op : first_op + len(own_ops)] = own_ops
            values[first_value : first_value + len(own_values)] = own_values
        if self.spelling:
            _share_samples(ops, values, self.spelling)
        return cast(list[Op], ops), cast(list[Value], values)

    def retype(self, types: Mapping[Value, Type]) -> None:
        """Gives values other types, before anything has been searched. The samples are then made again."""
        vars(self).pop("_samples", None)
        for value, type_ in types.items():
            if value.type != type_:
                value.type, self._changed[value.id] = type_, value

    def _with_deferred(self, made: Mapping[str, list[Op]]) -> Mapping[str, Sequence[Op]]:
        by_kind = {kind: OpsOfKind(kind, ops) for kind, ops in made.items()}
        for body in self._deferred:
            for kind, number in body.kind_counts().items():
                if kind not in by_kind:
                    by_kind[kind] = OpsOfKind(kind)
                by_kind[kind].bodies.append(body)
                by_kind[kind].length += number
        return by_kind

    def callees(self, op: Op) -> list[Callee]:
        """The functions that `op` names, each with its body where the dump holds it."""
        module = op.region.function.module
        return [
            callee if callee.body else callee._replace(body=self._bodies.get((module, callee.name)))
            for callee in self.dialect.callees(op)
        ]

    @cached_property
    def _bodies(self) -> dict[tuple[int, str], Region]:
        return {(function.module, function.name): function.body for function in self.functions}

    def referred(self, op: Op) -> list[Definition]:
        """The definitions that `op`'s attributes name, each as a whole string or as `@name` in a text."""
        if not self._definitions:
            return []
        module, named = op.region.function.module, self._definitions
        names = dict.fromkeys(names_in(tuple(op.attributes[key] for key in sorted(op.attributes))))
        return [named[module, name] for name in names if (module, name) in named]

    @cached_property
    def _definitions(self) -> dict[tuple[int, str], Definition]:
        return {(one.module, one.name): one for one in self.definitions if one.name}

    @property
    def versions(self) -> dict[str, Attribute]:
        """The versions of the IR and of each set of ops, where the format has them."""
        stated = (one.attributes for one in self.definitions if one.kind == VERSIONS)
        return {key: version for own in stated for key, version in own.items()}

    def opset(self, op: Op) -> int | None:
        """The version of its domain that an ONNX op is of. A function may have another than its model."""
        own = self.dialect.op_details(op.source).get("opset") if self.dialect.op_details else None
        version = own or self.versions.get(op.source.kind.rpartition(".")[0] or "ai.onnx")
        return version if isinstance(version, int) else None

    def details(self, value: Value) -> Mapping[str, Attribute]:
        """The details of a value beyond its type: its own, its op's, and those of the definitions that the op names."""
        if self.viewed:
            return self.viewed.details(value.source)
        op_details = self.dialect.op_details
        found = dict(op_details(value.producer)) if op_details and value.producer else {}
        for definition in self.referred(value.producer) if value.producer else ():
            found |= definition.attributes
        return {**found, **self.dialect.details(value)} if self.dialect.details else found

    def _link(self, function: Function, by_kind: dict[str, list[Op]]) -> None:
        ops, values = self._ops, self._values
        first_region = len(self.regions)
        self._enter(function.body, function, None)
        # The numbering is written out, not called: this loop runs once for each op of every dump.
        for op in function.body.walk():
            op.id = len(ops)
            ops.append(op)
            if op.kind in by_kind:
                by_kind[op.kind].append(op)
            else:
                by_kind[op.kind] = [op]
            for value in op.operands:
                if value is not None:
                    value.users.append(op)
                    if value.id < 0:
                        value.id = len(values)
                        values.append(value)
            for value in op.results:
                if value is not None:
                    value.producer = op
                    if value.id < 0:
                        value.id = len(values)
                        values.append(value)
            if op.control_inputs:
                self.controls += [(source, op) for source in op.control_inputs]
            for region in op.regions:
                self._enter(region, function, op)
        for region in self.regions[first_region:]:
            self._number(region.outputs)
            for output in region.outputs:
                output.returned = True

    def _enter(self, region: Region, function: Function, parent: Op | None) -> None:
        region.id, region.function, region.parent = len(self.regions), function, parent
        self.regions.append(region)
        self._number(region.arguments)
        for op in region.ops:
            op.region = region

    def _number(self, values: Sequence[Value]) -> None:
        for value in values:
            if value.id < 0:
                value.id = len(self._values)
                self._values.append(value)


def _sampled(first: int, keys: Sequence[Hashable], ids: _Ids, part_at: Callable[[int], Any]) -> list[Any]:
    """The samples of the ids from `first` on. `ids` has the first id with each key, and gains the new keys."""
    sample_ids = list(map(ids.setdefault, keys, count(first)))
    parts = {id_: part_at(id_) for id_ in set(sample_ids)}
    return list(map(parts.__getitem__, sample_ids))


def _share_samples(ops: list[Any], values: list[Any], spelling: Callable[[Op], Hashable]) -> None:
    """Puts the first of the ops that are spelled alike in place of the others, and its results in place of theirs."""
    firsts: dict[Hashable, Op] = {}
    for op in [op for op in ops if len(op.results) == 1 and not op.regions]:
        if result := op.results[0]:
            key = op.region.function.module, op.kind, spelling(op), id(result.type), bool(op.writes)
            first = ops[op.id] = firsts.setdefault(key, op)
            values[result.id] = first.results[0]


def names_in(attribute: Attribute) -> Iterator[str]:
    """Each string of an attribute, and each `@name` in one."""
    if isinstance(attribute, tuple):
        for item in attribute:
            yield from names_in(item)
    elif isinstance(attribute, str):
        yield attribute
        if "@" in attribute:
            yield from (quoted or plain for quoted, plain in SYMBOL.findall(attribute))


def dump_of(graph: Graph) -> Graph:
    """The graph as it was read, behind any views of it."""
    while graph.viewed:
        graph = graph.viewed
    return graph


def require_graph(given: object) -> None:
    if not isinstance(given, Graph):
        raise TypeError(f"expected a graph, not a {type(given).__name__}: pass what `logicmatch.load` gives")
