"""Makes a view of a graph in which each plain call is replaced by its callee's body. Recursive calls stay."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import count, zip_longest
from typing import Any, TypeGuard, cast

from logicmatch.base import collector
from logicmatch.ir import dims
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import (
    NO_ATTRIBUTES,
    Attribute,
    Function,
    Op,
    Referred,
    Region,
    ShapeScope,
    Type,
    Value,
)
from logicmatch.ir.tensors import Listed
from logicmatch.views.calls import InlinableCalls, PlainCall
from logicmatch.views.copying import ViewOp, ViewValue, view_of


def inlined(graph: Graph, staying: Collection[str] = ()) -> Graph:
    """A view with each plain call replaced by its callee's body, or `graph` itself if it has no such call.

    The functions that only inlined calls name are left out. Calls of the kinds in `staying` stay too.
    """
    with collector.paused():
        calls = InlinableCalls(graph, staying)
        if not (calls.entered or calls.absorbed):
            return graph
        regions: dict[Region, Region] = {}
        kept = (function for function in graph.functions if function.body not in calls.absorbed)
        inliners = [_Inliner(calls, one, regions) for one in kept]
        view = view_of(graph, [inliner.function() for inliner in inliners], graph.modules, regions)
    view.other_names = [pair for inliner in inliners for pair in inliner.results_of_calls()]
    view.module_lines, view.faults = graph.module_lines, graph.faults
    return view


def samples_of(view: Graph, ops: Sequence[Op], values: Sequence[Value]) -> tuple[list[Op], list[Value]]:
    """The samples of an inlined view, from those of the graph that it views.

    Copies of like ops and values are alike, unless a call has given them attributes or types.
    """
    referring = {op for op in set(ops) if any(map(_is_reference, op.attributes.values()))}

    def key_of_op(op: ViewOp) -> Hashable:
        return op if (sample := ops[op.original.id]) in referring else sample

    def key_of_value(value: ViewValue) -> Hashable:
        return (values[value.original.id], value.type) if value.tensor is value.original.tensor else value

    firsts: dict[Hashable, Any] = {}
    return (
        [firsts.setdefault(key_of_op(op), op) for op in cast(list[ViewOp], view.ops)],
        [firsts.setdefault(key_of_value(value), value) for value in cast(list[ViewValue], view.values)],
    )


class _Symbols(dict[str, dims.Size]):
    """The sizes that a callee's symbols have at one call. One that no argument fixes is new."""

    def __init__(self, call_number: int) -> None:
        self._suffix = f"'{call_number}"

    def __missing__(self, name: str) -> dims.Size:
        return dims.symbol(name + self._suffix)

    def size(self, size: dims.Size) -> dims.Size:
        terms = (dims.product([factor, *map(self.__getitem__, names)]) for names, factor in dims.terms(size))
        return size if isinstance(size, int) else reduce(dims.add, terms)


@dataclass(eq=False)
class _Frame:
    """One entry into a body. `outer` is where a local function finds the values that it captures."""

    via: tuple[Op, ...] = ()
    outer: _Frame | None = None
    symbols: _Symbols | None = None
    attributes: Mapping[str, Attribute] | None = None
    values: dict[Value, Value | None] = field(default_factory=dict)

    def new(self, value: Value) -> Value:
        type_ = value.type
        if self.symbols is not None and type_.shape:
            type_ = Type(type_.dtype, tuple(dim and self.symbols.size(dim) for dim in type_.shape))
        copy = self.values[value] = ViewValue(value, type_)
        return copy

    def copy_of(self, value: Value | None) -> Value | None:
        frame = self
        while value not in frame.values and frame.outer:
            frame = frame.outer
        return value and (frame.values[value] if value in frame.values else frame.new(value))


class _Inliner:
    """Copies one function with its calls inlined."""

    def __init__(self, calls: InlinableCalls, function: Function, regions: dict[Region, Region]) -> None:
        self._calls, self._function, self._copied_regions = calls, function, regions
        self._scope = function.scope
        self._numbers = count(1)
        self._returned: dict[Value, Value | None] = {}  # for each result of a call, what its callee returns
        self._regions: list[Region] = []

    def function(self) -> Function:
        body = self._region(self._function.body, _Frame())
        # Ops may stand before the calls whose results they read, so those are put in last.
        for region in self._regions if self._returned else ():
            region.outputs = self._present(region.outputs)
            for op in region.ops:
                op.operands = list(map(self._resolved, op.operands))
                op.writes = op.writes and self._present(op.writes)
        return replace(self._function, body=body, scope=self._scope)

    def results_of_calls(self) -> Iterator[tuple[str, Value]]:
        """The name of each inlined call's result, with the value that stands for it."""
        return ((result.name, value) for result in self._returned if (value := self._resolved(result)))

    def _present(self, values: Sequence[Value | None]) -> list[Value]:
        return list(filter(None, map(self._resolved, values)))

    def _resolved(self, value: Value | None) -> Value | None:
        for _ in self._returned:  # bounded, as a malformed dump may feed a call its own result
            if value is None or value not in self._returned:
                break
            value = self._returned[value]
        return value

    def _region(self, region: Region, frame: _Frame) -> Region:
        copy = self._copied_regions[region] = Region(list(map(frame.new, region.arguments)))
        copy.ops = self._ops(region, frame)
        copy.outputs = list(filter(None, map(frame.copy_of, region.outputs)))
        self._regions.append(copy)
        return copy

    def _ops(self, region: Region, frame: _Frame) -> list[Op]:
        for op in region.ops:
            for result in filter(None, op.results):
                frame.new(result)
        parts = {op: list(self._standing_for(op, frame)) for op in region.ops}
        for op, copies in parts.items():
            if op.control_inputs:
                sources = [copy for source in op.control_inputs for copy in parts.get(source, ())]
                for copy in copies:
                    copy.control_inputs = [*copy.control_inputs, *sources]
        return [copy for copies in parts.values() for copy in copies]

    def _standing_for(self, op: Op, frame: _Frame) -> Iterator[Op]:
        if op in self._calls.entered:
            yield from self._enter(op, self._calls.entered[op], frame)
        elif not (op.regions and self._calls.is_spent(op)):
            copy = ViewOp(op, frame.via)
            copy.operands = list(map(frame.copy_of, op.operands))
            copy.results = list(map(frame.copy_of, op.results))
            copy.writes = op.writes and list(filter(None, map(frame.copy_of, op.writes)))
            copy.regions = op.regions and [self._region(region, frame) for region in op.regions]
            if frame.attributes is not None and op.attributes is not NO_ATTRIBUTES:
                copy.attributes = _Referring(op.attributes, frame.attributes)
                _fill_constant(copy)
            yield copy

    def _enter(self, op: Op, call: PlainCall, frame: _Frame) -> list[Op]:
        body, via = call.body, (*frame.via, *op.via, op.source)
        arguments = [self._resolved(frame.copy_of(value)) for value in call.arguments]
        if body.parent:
            inner = _Frame(via, frame, frame.symbols, frame.attributes)
        else:
            given = op.attributes if frame.attributes is None else _Referring(op.attributes, frame.attributes)
            always_runs = not any(caller.region.parent for caller in via)
            inner = _Frame(via, None, self._symbols(body, arguments, always_runs), given)
        inner.values.update(zip_longest(body.arguments, arguments))
        ops, passed = self._ops(body, inner), set(arguments)
        for result, output in zip(map(frame.copy_of, op.results), body.outputs, strict=False):
            if result:
                returned = self._returned[result] = self._resolved(inner.copy_of(output))
                if returned and returned not in passed:
                    shape = returned.type.shape if result.type.shape is None else result.type.shape
                    returned.type = Type(result.type.dtype or returned.type.dtype, shape)
        return ops

    def _symbols(self, body: Region, arguments: Sequence[Value | None], always_runs: bool) -> _Symbols:
        symbols, scope = _Symbols(next(self._numbers)), body.function.scope
        for parameter, argument in zip(body.arguments, arguments, strict=False):
            stated, given = parameter.type.shape or (), (argument.type.shape if argument else None) or ()
            for own, size in zip(stated, given, strict=True) if len(stated) == len(given) else ():
                for name in dims.symbols(own):
                    if own == dims.symbol(name) and size is not None:
                        symbols.setdefault(name, size)
        # What a callee ties holds only if it runs.
        if always_runs and scope is not self._function.scope and (scope.ties or scope.known):
            if self._scope is self._function.scope:
                self._scope = ShapeScope(list(self._scope.ties), dict(self._scope.known))
            self._scope.ties += (
                tie._replace(left=symbols.size(tie.left), right=symbols.size(tie.right)) for tie in scope.ties
            )
            fresh = [name for name in scope.known if name not in symbols]
            self._scope.known.update((str(symbols[name]), scope.known[name]) for name in fresh)
        return symbols


class _Referring(Mapping[str, Attribute]):
    """An op's attributes, with each `@name` standing for that attribute of the call, as in ONNX's functions."""

    __slots__ = ("_given", "own")

    def __init__(self, own: Mapping[str, Attribute], given: Mapping[str, Attribute]) -> None:
        self.own, self._given = own, given

    def __getitem__(self, key: str) -> Attribute:
        value = self.own[key]
        if isinstance(value, Referred) and value[1:] not in self._given:
            if value.default is None:
                raise KeyError(key)
            return value.default
        return self._given.get(value[1:], value) if _is_reference(value) else value

    def __iter__(self) -> Iterator[str]:
        return (key for key in self.own if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _is_reference(attribute: Attribute) -> TypeGuard[str]:
    return isinstance(attribute, str) and attribute[:1] == "@"


def _fill_constant(op: Op) -> None:
    """Gives its numbers to a constant whose value was a reference."""
    result = op.results[0] if len(op.results) == 1 and not op.operands else None
    if not (result and result.is_const and result.tensor is None and isinstance(op.attributes, _Referring)):
        return
    for key, value in op.attributes.items():
        items = value if isinstance(value, tuple) else (value,)
        numbers = [item for item in items if isinstance(item, int | float)]
        if value != op.attributes.own[key] and len(numbers) == len(items):
            shape = (len(numbers),) if isinstance(value, tuple) else ()
            dtype = "float32" if float in map(type, numbers) else "int64"
            # A tensor attribute's numbers do not tell its dtype.
            result.type = Type(result.type.dtype if key == "value" else dtype, shape)
            result.tensor = Listed(dtype, shape, partial(list, numbers))
            result.scalar = result.tensor.scalar()
