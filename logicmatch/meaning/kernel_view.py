"""An MLIR graph as the vocabulary reads it, where each op can be understood alone.

A dispatch is replaced by its body, as a call is, and a global that never changes by its value. A tensor that is
imported from an argument is one itself. The body of a `linalg` op becomes facts of that op.
What any of them computes is left to the rules.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import SYNTAX, Function, Op, Region, Value
from logicmatch.meaning import windows
from logicmatch.meaning.kernel_facts import KernelOp, Row, body_rows
from logicmatch.meaning.numbers import splat
from logicmatch.meaning.windows import Window, window_of
from logicmatch.views.copying import ViewOp, ViewValue, view_of

DISPATCHES = frozenset(("flow.dispatch", "flow.dispatch.workgroups", "flow.dispatch.region"))

_WITH_BODIES = frozenset(("linalg.generic", "linalg.map", "linalg.reduce", "iree_linalg_ext.attention"))
_FILLS = frozenset(("linalg.fill", "tensor.splat", "flow.tensor.splat"))
_EMPTIES = frozenset(("tensor.empty", "flow.tensor.empty"))
_LOAD, _STORE, _INITIALIZER = "util.global.load", "util.global.store", "util.initializer"
_IMPORT, _TIE = "hal.tensor.import", "flow.dispatch.tie_shape"
_CHANGED = DISPATCHES | _WITH_BODIES | windows.KINDS | {_LOAD, _IMPORT}
_WORKLOAD = re.compile(r"[^(\[]*\[([^\]]*)\]\s*\(")


def with_kernels_opened(graph: Graph, staying: Collection[str] = ()) -> Graph:
    """`graph` itself, if it has nothing to open. Ops of the kinds in `staying` keep their regions."""
    if not any(kind in _CHANGED or kind.startswith("linalg.") for kind in graph.ops_by_kind):
        return graph
    opener = _Opener(graph, staying)
    view = view_of(graph, opener.functions(), graph.modules, opener.regions)
    view.module_lines, view.faults = graph.module_lines, graph.faults
    return view


@dataclass(eq=False)
class _Frame:
    """One entry into a body. `results` holds, for each buffer of a dispatch, the result that it ends up as."""

    via: tuple[Op, ...] = ()
    values: dict[Value, Value] = field(default_factory=dict)
    body: Region | None = None
    results: dict[Value, Value] = field(default_factory=dict)

    def copy_of(self, value: Value) -> Value:
        if value not in self.values:
            self.values[value] = ViewValue(value)
        return self.values[value]

    def copies_of(self, values: Sequence[Value | None]) -> list[Value | None]:
        return [value and self.copy_of(value) for value in values]


class _Opener:
    def __init__(self, graph: Graph, staying: Collection[str]) -> None:
        self.regions: dict[Region, Region] = {}
        self._graph, self._staying = graph, staying
        self._makers: dict[Value, Op] = {}
        self._windows: dict[Op, Window] = {}
        self._defined = {(one.module, one.name): one.value for one in graph.definitions if one.value}
        self._fixed = {
            (op.region.function.module, op.attributes.get("sym_name"))
            for op in graph.ops_by_kind.get("util.global", ())
            if "is_mutable" not in op.attributes
            and "mutable" not in str(op.attributes.get(SYNTAX)).split()[:2]
        }
        self._initialised: dict[object, Value] = {}  # the globals that the present function has worked out
        self._entered: set[Region] = set()

    def functions(self) -> list[Function]:
        """What initialises a module's globals goes to the front of the first function that reads one."""
        graph, initializers = self._graph, dict[int, list[Op]]()
        for op in graph.ops_by_kind.get(_INITIALIZER, ()) if _INITIALIZER not in self._staying else ():
            initializers.setdefault(op.region.function.module, []).append(op)
        holders = {op.region.function for ops in initializers.values() for op in ops}
        hosts: dict[int, Function] = {}
        for op in graph.ops_by_kind.get(_LOAD, ()):
            if (function := op.region.function) not in holders:
                hosts.setdefault(function.module, function)
        moved = {function: initializers.get(module, []) for module, function in hosts.items()}
        self._entered.update(region for ops in moved.values() for op in ops for region in op.regions)
        called = {
            body
            for op in graph.ops_by_kind.get("flow.dispatch", ())
            if op.kind not in self._staying and (body := self._body(op)) and _binding(op, body)
        }
        return [
            replace(function, body=self._function(function, moved.get(function, [])))
            for function in graph.functions
            if function.body not in called
        ]

    def _function(self, function: Function, initializers: list[Op]) -> Region:
        self._initialised = {}
        first = [
            copy for op in initializers for body in op.regions for copy in self._ops(body, _Frame((op,)))
        ]
        return self._region(function.body, _Frame(), first)

    def _region(self, region: Region, frame: _Frame, first: Sequence[Op] = ()) -> Region:
        copy = self.regions[region] = Region(list(map(frame.copy_of, region.arguments)))
        ops = [*first, *self._ops(region, frame)]
        copy.outputs = list(map(frame.copy_of, region.outputs))
        copy.ops = self._with_insertions_joined(ops, copy.outputs)
        return copy

    def _ops(self, region: Region, frame: _Frame) -> Iterator[Op]:
        for op in region.ops:
            kind = "" if op.kind in self._staying else op.kind
            if kind in DISPATCHES:
                yield from self._dispatch(op, frame)
            elif kind in windows.KINDS:
                yield from self._windowed(op, frame)
            elif kind in (_LOAD, _STORE):
                yield from self._global(op, frame)
            elif kind == _IMPORT and all(
                value and (value.is_arg or value.type.dtype) for value in op.operands
            ):
                argument = self._copy(ViewOp(op, frame.via), frame)
                argument.operands = []
                yield argument
            elif kind.startswith("linalg.") or kind in _WITH_BODIES:
                yield self._kernel(op, frame)
            elif kind == _TIE and op.results and op.results[0] and (buffer := _untied(op.results[0])):
                frame.values[op.results[0]] = frame.copy_of(buffer)
            elif not (op.regions and op.regions[0] in self._entered):
                yield self._copy(ViewOp(op, frame.via), frame)

    def _copy(self, copy: ViewOp, frame: _Frame, has_regions: bool = True) -> Op:
        op = copy.original
        copy.operands, copy.results = frame.copies_of(op.operands), frame.copies_of(op.results)
        copy.writes = op.writes and list(map(frame.copy_of, op.writes))
        if op.regions and has_regions:
            copy.regions = [self._region(region, frame) for region in op.regions]
        if copy.results and copy.results[0]:
            self._makers[copy.results[0]] = copy
        return copy

    def _kernel(self, op: Op, frame: _Frame) -> Op:
        has_body = op.kind in _WITH_BODIES and len(op.regions) == 1
        rows, outer = body_rows(op) if has_body else ([], [])
        copy = KernelOp(op, frame.via)
        self._copy(copy, frame, has_regions=False)
        for index in range(max(len(op.operands) - len(op.results), 0), len(op.operands)):
            rows += self._filling(copy, index)
        copy.rows, copy.operands = tuple(rows), [*copy.operands, *frame.copies_of(outer)]
        return copy

    def _filling(self, op: Op, index: int) -> list[Row]:
        value = op.operands[index]
        maker = value and self._makers.get(value)
        if maker and maker.kind in _FILLS and maker.operands:
            value = maker.operands[0]
        number = splat(value.tensor) if value and value.tensor else value.scalar if value else None
        return [] if number is None else [("filled_with", (index, number))]

    def _global(self, op: Op, frame: _Frame) -> Iterator[Op]:
        key = op.region.function.module, str(op.attributes.get("global"))
        value = next(iter(op.results or op.operands), None)
        if not value or key not in self._fixed:
            yield self._copy(ViewOp(op, frame.via), frame)
        elif op.kind == _STORE:
            if op.region in self._entered:
                self._initialised[key] = frame.copy_of(value)
                self._initialised[key].name = f"@{key[1]}"
        elif key in self._initialised:
            frame.values[value] = self._initialised[key]
        else:
            constant = frame.copy_of(value)
            constant.is_const = True
            if defined := self._defined.get(key):
                constant.scalar, constant.tensor = defined.scalar, defined.tensor
            yield self._copy(ViewOp(op, frame.via), frame)

    def _body(self, op: Op) -> Region | None:
        bodies = [*op.regions[:1], *(callee.body for callee in self._graph.callees(op))]
        return bodies[0] if len(bodies) == 1 else None

    def _dispatch(self, op: Op, frame: _Frame) -> Iterator[Op]:
        is_nested = any(outer.kind in DISPATCHES for outer in frame.via)
        body, via = None if is_nested else self._body(op), (*frame.via, op.source)
        results = [value for value in op.results if value]
        if body and op.kind == "flow.dispatch.region" and len(body.outputs) == len(results):
            for result, output in zip(results, body.outputs, strict=True):
                frame.values.setdefault(output, ViewValue(result))
            yield from self._ops(body, _Frame(via, frame.values))
            frame.values.update(zip(results, map(frame.copy_of, body.outputs), strict=True))
        elif body and (binding := _binding(op, body)):
            given, buffers = binding
            inner = _Frame(via, body=body, results=dict(zip(buffers, results, strict=True)))
            inner.values |= {buffer: ViewValue(result) for buffer, result in inner.results.items()}
            inner.values.update(zip(body.arguments, map(frame.copy_of, given), strict=False))
            # What is stored whole goes by the name of the dispatch's result.
            for store in (each for each in body.ops if each.kind in windows.STORES):
                stored, buffer, *_ = *map(_untied, store.operands), None, None
                if (
                    stored
                    and buffer
                    and buffer in inner.results
                    and _fills(store, stored, inner.results[buffer])
                ):
                    inner.values.setdefault(stored, ViewValue(inner.results[buffer]))
            yield from self._ops(body, inner)
            frame.values.update(zip(results, map(inner.copy_of, buffers), strict=True))
        else:
            yield self._copy(ViewOp(op, frame.via), frame)

    def _windowed(self, op: Op, frame: _Frame) -> Iterator[Op]:
        first, buffer, *_ = *map(_untied, op.operands), None, None
        loaded, result = next(iter(op.results), None), frame.results.get(buffer) if buffer else None
        if op.kind in windows.LOADS and first and loaded and _fills(op, loaded, frame.copy_of(first)):
            frame.values[loaded] = frame.copy_of(first)
            return
        is_stored = op.kind in windows.STORES and op.region is frame.body
        if is_stored and first and buffer and result and _fills(op, first, result):
            frame.values[buffer] = frame.copy_of(first)
            return
        copy = KernelOp(op, frame.via)
        self._copy(copy, frame)
        copy.rows, copy.operands = (), frame.copies_of(list(map(_untied, op.operands)))
        if is_stored and buffer and result:
            frame.values[buffer] = ViewValue(result)
            copy.results, self._makers[frame.values[buffer]] = [frame.values[buffer]], copy
        if window := window_of(op):
            copy.rows, self._windows[copy] = (("window", (0, *window)),), window
        yield copy

    def _with_insertions_joined(self, ops: list[Op], outputs: list[Value]) -> list[Op]:
        """An insertion takes the place of the one before it, if nothing else reads that."""
        insertions = [op for op in ops if op.kind in windows.INSERTIONS and op in self._windows]
        if not insertions:
            return ops
        inner = (each for op in ops for region in op.regions for each in region.walk())
        uses = Counter([*outputs, *(value for op in (*ops, *inner) for value in op.operands)])
        runs: dict[Op, list[Op]] = {}
        for op in (op for op in insertions if len(op.operands) > 1):
            earlier = self._makers.get(op.operands[1]) if op.operands[1] else None
            is_joined = (
                earlier in runs and uses[op.operands[1]] == 1 and None not in self._windows[op].offsets
            )
            runs[op] = runs.pop(earlier) if earlier and is_joined else []
            runs[op].append(op)
        for last, run in runs.items():
            assert isinstance(last, KernelOp)
            base, others = run[0].operands[1], last.operands[2:]
            maker = base and self._makers.get(base)
            last.operands = [last.operands[0], base, *others, *(op.operands[0] for op in run[:-1])]
            places = [*range(2 + len(others), len(last.operands)), 0]
            # What is not written into an empty tensor is undefined, so the pieces span it.
            is_empty = bool(maker and maker.kind in _EMPTIES)
            parts = (self._windows[op].spanning() if is_empty else self._windows[op] for op in run)
            rows: list[Row] = [("window", (at, *part)) for at, part in zip(places, parts, strict=True)]
            last.rows = (*rows, *self._filling(last, 1))
        absorbed = {op for run in runs.values() for op in run[:-1]}
        return [op for op in ops if op not in absorbed]


def _untied(value: Value | None) -> Value | None:
    """The buffer itself, if this value only states its sizes."""
    maker = value.producer if value else None
    return maker.operands[0] if maker and maker.kind == _TIE and maker.operands else value


def _fills(op: Op, part: Value, whole: Value) -> bool:
    window = window_of(op) if part.type == whole.type else None
    return bool(window and window.covers(whole))


def _binding(op: Op, body: Region) -> tuple[list[Value], list[Value]] | None:
    """The operands that a dispatch's body takes, and the argument through which it writes each result.

    A result is written to an operand that it is tied to, or else to one more argument.
    """
    stated, segments = op.attributes.get("tied_operands"), op.attributes.get("operandSegmentSizes")
    tied = [at if isinstance(at, int) else -1 for at in stated] if isinstance(stated, tuple) else []
    tied = tied or [-1] * len(op.results)
    count, origin = len(body.arguments) - tied.count(-1), op.source.origin
    if isinstance(segments, tuple) and segments and isinstance(segments[0], int):
        first = segments[0]
    elif len(op.operands) == count:
        first = 0
    elif isinstance(origin, tuple) and origin[1]:
        first = found[1].count("%") if (found := _WORKLOAD.match(origin[1].template)) else 0
        tied = [at if at < 0 else at - first for at in tied]
    else:
        return None
    given = [value for value in op.operands[first : first + count] if value]
    if len(given) != count or len(tied) != len(op.results) or not all(-1 <= at < count for at in tied):
        return None
    fresh = iter(body.arguments[count:])
    return given, [next(fresh) if at < 0 else body.arguments[at] for at in tied]
