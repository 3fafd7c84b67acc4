"""Makes a view of a graph in which each plain call is replaced by its callee's body. Recursive calls stay."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import count, zip_longest

from logicmatch.base import collector
from logicmatch.ir import dims
from logicmatch.ir.columnar_body import OMITTED
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Function, Op, Region, ShapeScope, Type, Value
from logicmatch.slicing.columns import NONE
from logicmatch.views.calls import InlinableCalls, PlainCall
from logicmatch.views.copied_body import CopiedBody, Original, Referring
from logicmatch.views.copying import view_of


def inlined(graph: Graph, staying: Collection[str] = ()) -> Graph:
    """A view with each plain call replaced by its callee's body, or `graph` itself if it has no such call.

    The functions that only inlined calls name are left out. Calls of the kinds in `staying` stay too.
    """
    with collector.paused():
        calls = InlinableCalls(graph, staying)
        if not (calls.entered or calls.absorbed):
            return graph
        original, regions = Original(graph, calls), dict[Region, Region]()
        inliners = [_Inliner(original, one) for one in graph.functions if one.body not in calls.absorbed]
        view = view_of(graph, [inliner.function() for inliner in inliners], graph.modules, regions)
        view.vias = [via for inliner in inliners for via in inliner.copy.vias]
        for inliner, ids in zip(inliners, view.value_spans, strict=True):
            inliner.copy.link(view, ids, regions)
    view.module_lines, view.faults = graph.module_lines, graph.faults
    return view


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
    copies: dict[int, int] = field(default_factory=lambda: {NONE: OMITTED})


class _Inliner:
    """Copies one function with its calls inlined. It reads ids, and gives the rows and numbers of the copy."""

    def __init__(self, original: Original, function: Function) -> None:
        self._original, self._function, self._scope = original, function, function.scope
        self._numbers = count(1)
        self.copy = CopiedBody(original)

    def function(self) -> Function:
        self._region(self._function.body, _Frame(), -1)
        return replace(self._function, body=self.copy.finish(), scope=self._scope)

    def _new(self, frame: _Frame, value: int) -> int:
        type_ = self._original.value_samples[value].type
        if frame.symbols is not None and type_.shape:
            type_ = Type(type_.dtype, tuple(dim and frame.symbols.size(dim) for dim in type_.shape))
        number = frame.copies[value] = self.copy.add_value(value, type_)
        return number

    def _copy_of(self, frame: _Frame, value: int) -> int:
        while value not in frame.copies and frame.outer:
            frame = frame.outer
        return frame.copies[value] if value in frame.copies else self._new(frame, value)

    def _copies_of(self, frame: _Frame, values: Iterable[Value | None]) -> list[int]:
        return [self._copy_of(frame, value.id) if value else OMITTED for value in values]

    def _region(self, region: Region, frame: _Frame, parent: int) -> None:
        arguments = [self._new(frame, value.id) for value in region.arguments]
        self.copy.blocks[region] = self.copy.columnar.open(arguments, parent)
        self._ops(region, frame)
        self.copy.columnar.close(self._copies_of(frame, region.outputs))

    def _ops(self, region: Region, frame: _Frame) -> list[int]:
        original, columns = self._original, self._original.columns
        ops = original.ops_in[region.id]
        for op in ops:
            for result in columns.slots[columns.middles[op] : columns.ends[op]]:
                if result != NONE:
                    self._new(frame, result)
        parts = {op: self._standing_for(op, frame) for op in ops}
        for op in parts.keys() & original.controlled:
            earlier = original.graph.op_at(op).control_inputs
            sources = [row for source in earlier for row in parts.get(source.id, ())]
            for row in parts[op]:
                self.copy.controls.setdefault(row, []).extend(sources)
        return [row for rows in parts.values() for row in rows]

    def _standing_for(self, op: int, frame: _Frame) -> Sequence[int]:
        original, columns = self._original, self._original.columns
        if op in original.entered:
            return self._enter(original.graph.op_at(op), original.entered[op], frame)
        if op in original.spent:
            return ()
        sample, middle = original.op_samples[op], columns.middles[op]
        operands = [self._copy_of(frame, value) for value in columns.slots[columns.starts[op] : middle]]
        results = [frame.copies[value] for value in columns.slots[middle : columns.ends[op]]]
        row = self.copy.add_op(op, operands, results, frame.via, frame.attributes)
        if sample.writes:
            self.copy.writes[row] = self._copies_of(frame, original.graph.op_at(op).writes)
        for region in sample.regions:  # an op that has any is its own sample
            self._region(region, frame, row)
        if frame.attributes is not None and not operands and len(results) == 1 and results != [OMITTED]:
            self.copy.fill_constant(results[0], sample.attributes, frame.attributes)
        return (row,)

    def _enter(self, op: Op, call: PlainCall, frame: _Frame) -> list[int]:
        body, via, copy, types = call.body, (*frame.via, *op.via, op.source), self.copy, self.copy.types
        arguments = list(map(copy.resolved, self._copies_of(frame, call.arguments)))
        if body.parent:
            inner = _Frame(via, frame, frame.symbols, frame.attributes)
        else:
            given = op.attributes if frame.attributes is None else Referring(op.attributes, frame.attributes)
            always_runs = not any(caller.region.parent for caller in via)
            inner = _Frame(via, None, self._symbols(body, arguments, always_runs), given)
        inner.copies.update(zip_longest([value.id for value in body.arguments], arguments, fillvalue=OMITTED))
        rows, passed = self._ops(body, inner), {*arguments, OMITTED}
        for result, output in zip(self._copies_of(frame, op.results), body.outputs, strict=False):
            if result != OMITTED:
                returned = copy.returned[result] = copy.resolved(self._copy_of(inner, output.id))
                if returned not in passed:
                    shape = types[returned].shape if types[result].shape is None else types[result].shape
                    types[returned] = Type(types[result].dtype or types[returned].dtype, shape)
        return rows

    def _symbols(self, body: Region, arguments: Sequence[int], always_runs: bool) -> _Symbols:
        symbols, scope = _Symbols(next(self._numbers)), body.function.scope
        for parameter, argument in zip(body.arguments, arguments, strict=False):
            stated = self._original.value_samples[parameter.id].type.shape or ()
            given = () if argument == OMITTED else self.copy.types[argument].shape or ()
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
