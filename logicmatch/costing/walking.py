"""Goes through a graph as it would run, and costs each op."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.costing import formulas, loops
from logicmatch.costing.evaluating import Counts, Evaluation
from logicmatch.costing.inference import Inference
from logicmatch.costing.recipes import Recipe, recipes_of
from logicmatch.costing.signatures import signatures_of
from logicmatch.costing.tensors import COUNTER, UNKNOWN, Tensor, has_counter
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Size
from logicmatch.ir.graph import dump_of
from logicmatch.ir.parts import Function, Op, Region, Value, op_in_dump
from logicmatch.meaning.kernel_calls import is_kernel
from logicmatch.meaning.nodes import Nodes

_ENTRY_NAMES = ("main", "forward")
_ENDLESS = 2**31 - 1


@dataclass(slots=True, eq=False)
class Work:
    """What one op of the inlined graph costs, over all the times that it runs. A count that is not known is None.

    `within` holds the dump's loops, branches, calls and kernels that it lies in, outermost first.
    """

    op: int
    within: tuple[Op, ...]
    role: str | None
    product_flops: Dim
    flops: Dim
    bytes: Dim
    pieces: tuple[tuple[int, Dim], ...]
    kernel: int = -1  # the position of its kernel in `within`

    def repeat(self, trips: Size) -> None:
        self.product_flops = formulas.times(self.product_flops, trips)
        self.flops, self.bytes = formulas.times(self.flops, trips), formulas.times(self.bytes, trips)


class Walk:
    """`uncounted` holds the loops that count once, and `branches` the ops of which only the dearest branch counts."""

    def __init__(self, nodes: Nodes, given: Mapping[str, int]) -> None:
        self.nodes, self.graph, self._columns = nodes, nodes.graph, nodes.columns
        self.recipes = recipes_of(nodes)
        calls = {call for via in self.graph.vias for call in via}
        self._kernels = {call for call in calls if is_kernel(call, dump_of(self.graph))}
        self.inference = Inference(nodes, self.recipes, given)
        self.uncounted: dict[Op, None] = {}
        self.branches: dict[Op, None] = {}
        self.passed_over: list[Work] = []  # the ops of the other branches
        self._active: list[Region] = []
        self._visited = 0
        self.entries = self._entries()
        self.signatures = signatures_of(self.graph)  # only the first counts
        self.works: list[Work] = []
        for function in self.entries:
            self.inference.enter(self._inputs(function))
            self.works += self._region(function.body, ())
        self.inference.forget_answers()

    def _entries(self) -> list[Function]:
        """The entry functions: in each module, the one that is marked or named so, or else all that no op names."""
        by_module: defaultdict[int, list[Function]] = defaultdict(list)
        for function in self.graph.functions:
            by_module[function.module].append(function)
        entries = []
        for own in by_module.values():
            marked = [one for one in own if one.attributes.get("entry")]
            named = marked or [one for one in own if one.name in _ENTRY_NAMES or len(own) == 1]
            entries += named or [one for one in own if one.body not in self._called] or own[:1]
        return entries

    @cached_property
    def _called(self) -> set[Region | None]:
        graph = self.graph
        return {one.body for op in graph.ops if graph.dialect.callees(op) for one in graph.callees(op)}

    def _inputs(self, function: Function) -> list[Value]:
        """Some formats make each input the result of an op."""
        columns, samples = self._columns, self.nodes.value_samples
        sources = (
            op for op in self._ops_by_region[function.body.id] if columns.starts[op] == columns.middles[op]
        )
        made = (id_ for op in sources for id_ in self.recipes.values[op] if id_ >= 0 and samples[id_].is_arg)
        return [*function.body.arguments, *map(self.graph.value_at, made)]

    @cached_property
    def _ops_by_region(self) -> defaultdict[int, list[int]]:
        found: defaultdict[int, list[int]] = defaultdict(list)
        for op in range(self.graph.op_count) if self.graph.dialect.runs_in_order else self._producers_first():
            found[self._columns.regions[op]].append(op)
        if served := next(iter(self.signatures.values()), None):
            for body in (function.body.id for function in self.entries):
                found[body] = [op for op in found[body] if op_in_dump(self.graph.op_at(op)) in served]
        return found

    def _producers_first(self) -> Iterator[int]:
        columns, entered = self._columns, bytearray(self.graph.op_count)
        for root in range(self.graph.op_count):
            pending = [(root, False)]
            while pending:
                op, is_ready = pending.pop()
                if is_ready:
                    yield op
                elif op >= 0 and not entered[op]:
                    entered[op] = True
                    operands = columns.slots[columns.starts[op] : columns.middles[op]]
                    pending += [(op, True), *((columns.producers[value], False) for value in operands)]

    def _region(self, region: Region, within: tuple[Op, ...], kernel: int = -1) -> list[Work]:
        ops, recipes, works = self._ops_by_region[region.id], self.recipes.of_op, list[Work]()
        self._visited += len(ops)
        if self._visited > limits.INLINED_OPS + self.graph.op_count:
            cause = f"its loops and branches would unfold to more than {limits.INLINED_OPS:,} ops"
            raise DumpError(cause, file=self.graph.file, advice="Cost a part of the model.")
        self._active.append(region)
        kernels: defaultdict[tuple[Op, ...], list[Work]] = defaultdict(list)
        for op in ops:
            recipe, own, inside = recipes[op], within, kernel
            if via := self.graph.vias[op]:
                # The calls that lead to a loop lead to the ops of its regions too.
                own = (*within, *[call for call in via if call not in within])
                if kernel < 0 and not self._kernels.isdisjoint(via):
                    inside = next(at for at, call in enumerate(own) if call in self._kernels)
            found = self._control(op, recipe, own, inside) if recipe.role in _CONTROL else None
            found = found or [self._plain(op, recipe, own, inside)]
            works += found
            if inside != kernel:
                kernels[own[: inside + 1]] += found
        for members in kernels.values():
            self._keep_boundary(members)
        self._active.pop()
        return works

    def _plain(self, op: int, recipe: Recipe, within: tuple[Op, ...], kernel: int) -> Work:
        counts, role = self.inference.run(op), recipe.role
        if self._is_source(op, recipe):
            counts, role = Counts(), "view"
        elif role in _CONTROL:
            counts, role = counts._replace(product_flops=None, flops=None), None
        if "is_flat_loop" in recipe.flags:
            self.uncounted[self.graph.op_at(op).source] = None
        return Work(op, within, role, *counts, kernel)

    def _is_source(self, op: int, recipe: Recipe) -> bool:
        """Whether it only gives a constant or an input its name."""
        if recipe.results.start or not recipe.results:
            return False
        samples = self.nodes.value_samples
        return all(id_ < 0 or samples[id_].is_const or samples[id_].is_arg for id_ in self.recipes.values[op])

    def _keep_boundary(self, members: Sequence[Work]) -> None:
        """Leaves the ops of a kernel only the bytes that enter and leave it."""
        graph, tensors, ids = self.graph, self.inference.tensors, self.recipes.values
        inside = {work.op for work in members}
        unread: dict[int, Dim] = {}
        passed = set(members[0].within[members[0].kernel].operands)
        for work in members:
            op, moved = graph.op_at(work.op), list[Dim]()
            pieces = {ids[work.op][at]: size for at, size in work.pieces}
            for value in op.operands:
                is_immediate = value and value.scalar is not None and value.source not in passed
                if value and not is_immediate and not (value.producer and value.producer.id in inside):
                    whole = tensors[value.id].bytes_of(tensors[value.id].elements)
                    left, size = unread.get(value.id, whole), pieces.get(value.id, whole)
                    if (
                        left is not None
                        and size is not None
                        and self.inference.estimate(size) > self.inference.estimate(left)
                    ):
                        size = left
                    unread[value.id] = formulas.minus(left, size)
                    moved.append(size)
            for value in filter(None, op.results):
                whole = tensors[value.id].bytes_of(tensors[value.id].elements)
                leaves = (
                    value.returned or not value.users or any(user.id not in inside for user in value.users)
                )
                if leaves or (value.is_const and tensors[value.id].elements != 1):
                    moved.append(pieces.get(value.id, whole))
            work.bytes = formulas.plus(*moved)

    def _control(self, id_: int, recipe: Recipe, within: tuple[Op, ...], kernel: int) -> list[Work] | None:
        """The work in an op's bodies, or None if the dump does not hold them or they call themselves."""
        op = self.graph.op_at(id_)
        named = [callee.body for callee in self.graph.callees(op)]
        bodies = list(op.regions) or [body for body in named if body]
        is_recursive = any(body in self._active for body in bodies) or len(self._active) > limits.NESTING
        if not bodies or is_recursive or (not op.regions and None in named):
            return None
        inner = (*within, op.source)
        if recipe.role == "loop":
            works = self._loop(op, recipe, bodies, inner, kernel)
        elif recipe.role == "branch":
            works = self._branch(op, bodies, inner, kernel)
        elif "runs_whole" in recipe.flags and kernel < 0:
            works = self._branch(op, bodies[:1], inner, len(within))
            for work in works:
                work.bytes = 0
            return [Work(id_, inner, "view", 0, 0, self.inference.run(id_).bytes, (), len(within)), *works]
        else:
            works = self._branch(op, bodies[:1], inner, kernel)
        return [Work(id_, within, "view", 0, 0, 0, (), kernel), *works]

    def _branch(self, op: Op, bodies: Sequence[Region], within: tuple[Op, ...], kernel: int) -> list[Work]:
        tensors, choices = self.inference.tensors, []
        for body in bodies:
            for argument, operand in zip(body.arguments[::-1], op.operands[::-1], strict=False):
                if operand and argument.type.shape is None:
                    self.inference.bind(argument, tensors[operand.id])
            works = self._region(body, within, kernel)
            dearness = [
                self.inference.estimate(formulas.total(getattr(one, key) for one in works))
                for key in ("flops", "bytes")
            ]
            choices.append((dearness, works, [tensors[output.id] for output in body.outputs]))
        _, works, outputs = max(choices, key=lambda choice: choice[0])
        for result, output in zip(op.results, [*outputs, *[UNKNOWN] * len(op.results)], strict=False):
            if result:
                self.inference.bind(result, output._replace(items=None) if bodies[1:] else output)
        if bodies[1:]:
            self.branches[op.source] = None
            self.passed_over += (work for _, its, _ in choices if its is not works for work in its)
        # An op that cannot be costed may make its branch the dearest.
        others = (work for _, its, _ in choices if its is not works for work in its if work.flops is None)
        return [*works, *(Work(one.op, one.within, one.role, None, None, None, ()) for one in others)]

    def _loop(
        self, op: Op, recipe: Recipe, bodies: Sequence[Region], within: tuple[Op, ...], kernel: int
    ) -> list[Work]:
        tensors = self.inference.tensors
        first_operand, first_argument, first_output = recipe.carries or (len(op.operands), 0, 0)
        starts = [tensors[value.id] if value else UNKNOWN for value in op.operands[first_operand:]]
        body = next(
            (one for one in bodies[::-1] if len(one.outputs) > 1 or not self._gives_truth(one)), bodies[-1]
        )
        names = [f"{COUNTER}{op.id}.{at}." for at in range(len(starts))]
        carried = list(zip(body.arguments[first_argument:], body.outputs[first_output:], strict=False))
        works, test = list[Work](), None
        for region in bodies:
            for at, (argument, start) in enumerate(
                zip(region.arguments[first_argument:], starts, strict=False)
            ):
                if at < len(carried) and carried[at][0] is not carried[at][1]:
                    is_counter = "int" in (start.dtype or "") and start.elements == 1
                    start = start._replace(items=(dims.symbol(names[at]),) if is_counter else None)
                self.inference.bind(argument, start)
            if first_output and first_argument == 2 and len(region.arguments) > 1:
                self.inference.bind(
                    region.arguments[0], Tensor("int64", (), (dims.symbol(f"{COUNTER}{op.id}."),))
                )
                self.inference.bind(region.arguments[1], Tensor("bool", (), (True,)))
            works += self._region(region, within, kernel)
            if region.outputs and (region is not body or first_output):
                test = tensors[region.outputs[0].id].item
        ends = [tensors[output.id] for _, output in carried]
        counters = {
            name: (start.item, end.item) for name, start, end in zip(names, starts, ends, strict=False)
        }
        counters[f"{COUNTER}{op.id}."] = 0, dims.add(dims.symbol(f"{COUNTER}{op.id}."), 1)
        trips = self._trips(op, recipe, body, test, counters)
        if trips is None or has_counter(trips):
            self.uncounted[op.source], trips = None, None
        for work in works if trips is not None else ():
            work.repeat(trips or 0)
        stacked = (
            [tensors[output.id] for output in body.outputs[first_output + len(starts) :]]
            if first_output
            else []
        )
        finals = [
            Tensor(end.dtype, end.shape if end.shape == start.shape else None)
            for start, end in zip(starts, ends, strict=False)
        ]
        finals += [Tensor(one.dtype, None if one.shape is None else (trips, *one.shape)) for one in stacked]
        for result, final in zip(op.results, [*finals, *[UNKNOWN] * len(op.results)], strict=False):
            if result:
                self.inference.bind(result, final)
        return works

    def _gives_truth(self, region: Region) -> bool:
        return bool(region.outputs) and region.outputs[0].type.dtype in ("bool", None)

    def _trips(
        self,
        op: Op,
        recipe: Recipe,
        body: Region,
        test: object,
        counters: Mapping[str, tuple[object, object]],
    ) -> Dim:
        tensors = self.inference.tensors
        values = [tensors[id_] for id_ in self.recipes.values[op.id]]
        if recipe.trips == "sliced":
            pairs = zip(values[: len(op.operands)][::-1], body.arguments[::-1], strict=False)
            rows = (whole for whole, row in pairs if len(whole.shape or ()) > len(row.type.shape or ()))
            return next(rows, UNKNOWN).size(0)
        stated, counted = Evaluation(recipe, values).count(recipe.trips), loops.passes(test, counters)
        first_operand, _, tests_last = recipe.carries or (0, 0, 0)
        if not tests_last:
            return counted if stated is None else stated
        # Such a loop stops at its stated count or when its body says so, and is told whether to start at all.
        if any(value.item is False for value in values[first_operand - 1 : first_operand]):
            return 0
        if test is True or not any(op.operands[first_operand - 1 : first_operand]):
            return stated
        counted = formulas.plus(counted, 1)
        if counted is None or stated is None or (isinstance(stated, int) and stated >= _ENDLESS):
            return counted
        return dims.apply("min", stated, counted)


_CONTROL = ("loop", "branch", "block")
