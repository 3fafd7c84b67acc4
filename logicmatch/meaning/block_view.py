"""A Relax graph as the vocabulary reads it, where each call of a kernel is replaced by the kernel's blocks.

A block is an op that reads buffers and gives new ones. It stands for the call, which is also the last of its `via`.
What it computes is left to the rules.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import reduce

from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Size
from logicmatch.ir.graph import Graph
from logicmatch.ir.kernels import Kernel
from logicmatch.ir.parts import NO_ATTRIBUTES, Definition, Op, Region, Type, Value
from logicmatch.meaning.block_facts import block_facts
from logicmatch.meaning.kernel_facts import KernelOp
from logicmatch.views.copying import ViewOp, ViewValue, view_of

BLOCK, CALL_TIR = "tir.block", "relax.call_tir"
KERNEL_CALLS = frozenset((CALL_TIR, "relax.Call"))


def with_blocks_opened(graph: Graph, staying: Collection[str] = ()) -> Graph:
    """`graph` itself, if it calls no kernel. Calls of the kinds in `staying` stay."""
    kinds = KERNEL_CALLS.intersection(graph.ops_by_kind).difference(staying)
    kernels = (
        {(one.module, one.name): one for one in graph.definitions if one.kind == "kernel"} if kinds else {}
    )
    if not kernels:
        return graph
    opener = _Opener(graph, kinds, kernels)
    functions = [replace(function, body=opener.region(function.body)) for function in graph.functions]
    view = view_of(graph, functions, graph.modules, opener.regions)
    view.module_lines, view.faults = graph.module_lines, graph.faults
    return view


class _Plan:
    """What all the calls of one kernel share. `last` has the last block to write each buffer."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        stored = {store.buffer for block in kernel.blocks for store in block.stores}
        given = [name for name in kernel.parameters if name in kernel.buffers and name not in stored]
        self.facts = [block_facts(block, kernel.buffers, given) for block in kernel.blocks]
        self.last: dict[str, int] = {}
        self.inputs: set[str] = set()
        self.read: set[tuple[str, int]] = set()  # each buffer that is read as this block has left it
        for number, (block, facts) in enumerate(zip(kernel.blocks, self.facts, strict=True)):
            self.inputs.update(buffer for buffer in facts.operands if buffer not in self.last)
            self.read.update((buffer, self.last[buffer]) for buffer in facts.operands if buffer in self.last)
            self.last |= {store.buffer: number for store in block.stores}
        self.outputs = [name for name in kernel.parameters if name in self.last]


class _Opener:
    def __init__(
        self, graph: Graph, kinds: Collection[str], kernels: dict[tuple[int, str], Definition]
    ) -> None:
        self.regions: dict[Region, Region] = {}
        self._graph, self._kinds, self._kernels = graph, kinds, kernels
        self._values: dict[Value, Value] = {}
        self._plans: dict[Definition, _Plan | None] = {}

    def region(self, region: Region) -> Region:
        copy = self.regions[region] = Region(list(map(self._copy_of, region.arguments)))
        copy.ops = [each for op in region.ops for each in self._standing_for(op)]
        copy.outputs = list(map(self._copy_of, region.outputs))
        return copy

    def _copy_of(self, value: Value) -> Value:
        if value not in self._values:
            self._values[value] = ViewValue(value)
        return self._values[value]

    def _standing_for(self, op: Op) -> Iterator[Op]:
        key = op.region.function.module, str(op.attributes.get("callee"))
        definition = self._kernels.get(key) if op.kind in self._kinds else None
        plan = definition and self._plan(definition)
        if definition and plan and (arguments := _arguments(op, plan)):
            yield from self._blocks(op, plan, arguments, definition.line)
            return
        copy = ViewOp(op)
        copy.kind = CALL_TIR if definition else op.kind
        copy.operands, copy.results = (
            [value and self._copy_of(value) for value in ends] for ends in (op.operands, op.results)
        )
        copy.writes = op.writes and list(map(self._copy_of, op.writes))
        copy.regions = op.regions and list(map(self.region, op.regions))
        yield copy

    def _plan(self, definition: Definition) -> _Plan | None:
        if definition not in self._plans:
            kernel = self._graph.dialect.read_kernel(definition)
            self._plans[definition] = kernel and _Plan(kernel)
        return self._plans[definition]

    def _blocks(self, call: Op, plan: _Plan, arguments: dict[str, Value], line: int | None) -> Iterator[Op]:
        buffers = plan.kernel.buffers
        sizes = _Sizes(call, [(buffers[name], value.type) for name, value in arguments.items()])
        held = {name: self._copy_of(value) for name, value in arguments.items() if name in plan.inputs}
        for name, value in held.items():
            if value.type.shape is None:  # such as a constant whose metadata is omitted
                value.type = sizes.type_of(buffers[name])
        for number, (block, facts) in enumerate(zip(plan.kernel.blocks, plan.facts, strict=True)):
            op = KernelOp(call, (call.source,))
            op.kind, op.attributes, op.rows = BLOCK, NO_ATTRIBUTES, facts.rows
            op.line = line and line + block.line
            op.operands, results = [held[name] for name in facts.operands], list[Value | None]()
            for name in (store.buffer for store in block.stores):
                stated, result = sizes.type_of(buffers[name]), None
                if name in arguments and plan.last[name] == number:
                    given = arguments[name]
                    result = ViewValue(given, stated if given.type.shape is None else None)
                    self._values[given] = result
                elif (name, number) in plan.read:
                    result = ViewValue(Value(f"{arguments[plan.outputs[0]].name}.{name}", stated))
                results.append(result)
                held |= {name: result} if result else {}
            op.results = results
            yield from [op] if any(results) else ()


def _arguments(call: Op, plan: _Plan) -> dict[str, Value] | None:
    """The value for each buffer among the parameters. None unless the kernel only fills tensors that are new."""
    kernel, outputs = plan.kernel, plan.outputs
    if call.kind == CALL_TIR:
        if len(outputs) != len(call.results):
            return None
        others = kernel.parameters[: kernel.parameters.index(outputs[0])] if outputs else ()
        given = dict(zip((*others, *outputs), (*call.operands[: len(others)], *call.results), strict=False))
        is_fit = len(call.operands) >= len(others)
    else:
        given = dict(zip(kernel.parameters, call.operands, strict=False))
        is_fit = not call.results and all(_is_new(given.get(name), call) for name in outputs)
    arguments = {name: value for name, value in given.items() if value and name in kernel.buffers}
    is_fit = is_fit and plan.inputs.isdisjoint(outputs) and arguments.keys() >= {*plan.inputs, *outputs}
    agree = (_agree(kernel.buffers[name], value.type) for name, value in arguments.items())
    return arguments if is_fit and outputs and all(agree) else None


def _is_new(value: Value | None, call: Op) -> bool:
    """Whether it was allocated for this call, so that no view of it can have been taken."""
    maker = value and value.producer
    if not value or not maker or not maker.kind.endswith(".alloc_tensor") or maker.region is not call.region:
        return False
    return sum(user.id <= call.id for user in value.users) == 1


def _agree(own: Type, given: Type) -> bool:
    if given.shape is None or own.shape is None:
        return True
    return len(own.shape) == len(given.shape) and all(
        first == second or not (isinstance(first, int) and isinstance(second, int))
        for first, second in zip(own.shape, given.shape, strict=True)
    )


class _Sizes(dict[Dim, Size]):
    """A kernel's sizes in the symbols of one call. A symbol that no argument fixes is new."""

    def __init__(self, call: Op, types: list[tuple[Type, Type]]) -> None:
        self._suffix = f"'{call.id}"
        for own, given in types:
            for size, known in zip(own.shape or (), given.shape or (), strict=False):
                if isinstance(size, dims.Polynomial) and known is not None:
                    self.setdefault(size, known)
        # One that is only seen in larger sizes keeps its name, if the caller spells those the same.
        for size, known in list(self.items()):
            for name in dims.symbols(size) if size == known else ():
                self.setdefault(dims.symbol(name), dims.symbol(name))

    def __missing__(self, size: Size) -> Size:
        def of(name: str) -> Size:
            return self.get(dims.symbol(name), dims.symbol(name + self._suffix))

        terms = (dims.product([factor, *map(of, names)]) for names, factor in dims.terms(size))
        self[size] = size if isinstance(size, int) else reduce(dims.add, terms)
        return self[size]

    def type_of(self, own: Type) -> Type:
        return Type(own.dtype, tuple(map(self.__getitem__, own.shape or ())))
