"""Copies functions into a new graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from logicmatch.ir.dialect import Callee, Dialect
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Type, Value


class ViewOp(Op):
    """An op of a view. `original` is the op that it was made from, which may be a view's op too."""

    __slots__ = ("_via", "original")

    def __init__(self, original: Op, via: tuple[Op, ...] = ()) -> None:
        super().__init__(original.kind, (), ())
        self.copy_from(original, via + original.via)

    def copy_from(self, original: Op, via: tuple[Op, ...]) -> None:
        self.original, self._via = original, via
        self.attributes, self.line, self.own_name = original.attributes, original.line, original.own_name

    @property
    def source(self) -> Op:
        return self.original.source

    @property
    def via(self) -> tuple[Op, ...]:
        return self._via


class ViewValue(Value):
    """A value of a view, which was made from `original` and knows the dump's value that it stands for."""

    __slots__ = ("original",)

    def __init__(self, original: Value, type_: Type | None = None) -> None:
        stated = (original.is_arg, original.is_const, original.scalar, original.tensor)
        super().__init__(original.name, type_ or original.type, *stated)
        self.original = original

    @property
    def source(self) -> Value:
        return self.original.source


class _Copies(dict[Value, Value]):
    """Maps each value to its copy, which is made on first use."""

    def __missing__(self, value: Value) -> Value:
        self[value] = ViewValue(value)
        return self[value]


def copied(graph: Graph, functions: Sequence[Function], title: str = "") -> Graph:
    """Copies some functions of `graph`, from any of its modules, into a graph of one module."""
    regions: dict[Region, Region] = {}
    copies = [replace(function, body=_copy(function.body, regions), module=0) for function in functions]
    view, modules = view_of(graph, copies, [title], regions), {function.module for function in functions}
    view.definitions = [replace(one, module=0) for one in graph.definitions if one.module in modules]
    return view


def _copy(body: Region, regions: dict[Region, Region]) -> Region:
    values, ops = _Copies(), {op: ViewOp(op) for op in body.walk()}
    for region in (body, *(region for op in ops for region in op.regions)):
        arguments, outputs = (
            [values[value] for value in ends] for ends in (region.arguments, region.outputs)
        )
        regions[region] = Region(arguments, [ops[op] for op in region.ops], outputs)
    for op, copy in ops.items():
        copy.operands = [value and values[value] for value in op.operands]
        copy.results = [value and values[value] for value in op.results]
        copy.writes = [values[value] for value in op.writes]
        copy.regions = [regions[region] for region in op.regions]
        copy.control_inputs = [ops[source] for source in op.control_inputs]
    return regions[body]


def view_of(
    graph: Graph, functions: Sequence[Function], modules: Sequence[str], regions: Mapping[Region, Region]
) -> Graph:
    """A graph of copied functions that answers for `graph`. `regions` gives the copy of each region."""
    view = Graph(functions, modules, origin=graph.origin, dialect=_asking(graph.dialect, regions))
    view.definitions, view.may_be_cut = graph.definitions, graph.may_be_cut
    view.file, view.format, view.source, view.load_flags = (
        graph.file,
        graph.format,
        graph.source,
        graph.load_flags,
    )
    view.companions, view.warnings, view.viewed = graph.companions, list(graph.warnings), graph
    return view


def _asking(base: Dialect, regions: Mapping[Region, Region]) -> Dialect:
    """A dialect that asks `base` about each op's original. It takes the dump's own ops too."""

    def original(op: Op) -> Op:
        return op.original if isinstance(op, ViewOp) else op

    def copies(op: Op) -> dict[Value | None, Value | None]:
        return dict(
            zip((*original(op).operands, *original(op).results), (*op.operands, *op.results), strict=True)
        )

    def aliases(op: Op) -> list[tuple[Value, Value]]:
        pairs = [map(copies(op).get, pair) for pair in base.aliases(original(op))]
        return [(result, operand) for result, operand in pairs if result and operand]

    def callees(op: Op) -> list[Callee]:
        return [
            Callee(name, arguments and list(map(copies(op).get, arguments)), body and regions.get(body))
            for name, arguments, body in base.callees(original(op))
        ]

    return base._replace(
        has_effects=lambda op: base.has_effects(original(op)),
        state_access=lambda op: base.state_access(original(op)),
        aliases=aliases,
        callees=callees,
        location=lambda op: base.location(original(op)),
    )
