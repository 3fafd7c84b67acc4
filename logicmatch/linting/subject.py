"""The graph that `lint` looks at: a dump with its calls inlined, as arrays of ids."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from logicmatch.base.graphs import postorder
from logicmatch.costing.proving import proved_types
from logicmatch.costing.recipes import Recipe, recipes_of
from logicmatch.costing.tensors import Tensor
from logicmatch.formats.writing import own_writer
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.meaning.program import nodes_of
from logicmatch.slicing.columns import NONE
from logicmatch.views.custom_ops import unstated_writes

if TYPE_CHECKING:
    from logicmatch.transform.aliasing import AliasAnalysis

_FETCHES = ("pd_op.fetch", "builtin.shadow_output")


class Subject:
    """A dump as the rules of `lint` see it. With `frozen`, an ONNX input's default is a constant.

    `inputs` has each op's operands, and then what its regions read from outside.
    """

    def __init__(self, dump: Graph, frozen: bool = False) -> None:
        self.dump, self.nodes = dump, nodes_of(dump)
        self.graph, self.columns, self.recipes = self.nodes.graph, self.nodes.columns, recipes_of(self.nodes)
        has_defaults = any(one.is_const for region in dump.regions for one in region.arguments)
        self.defaults_hold = frozen or not has_defaults or not own_writer(dump).can_be_fed(dump)
        slots, columns = self.columns.slots.tolist(), self.columns
        self.inputs = [slots[start:end] for start, end in zip(columns.starts, columns.middles, strict=True)]
        self.results = [slots[start:end] for start, end in zip(columns.middles, columns.ends, strict=True)]
        self._add_captured()
        self.returned = {value.id for region in self.graph.regions for value in region.outputs}
        self.kernel_ops: set[int] = set()  # those that lie in a kernel, where the caller knows

    def _add_captured(self) -> None:
        """Inner regions go first, so that each op is looked at once, however deep it lies."""
        held: defaultdict[int, list[Region]] = defaultdict(list)
        for region in self.graph.regions:
            if region.parent:
                held[region.parent.id].append(region)
        members: defaultdict[int, list[int]] = defaultdict(list)
        for op, home in enumerate(self.columns.regions if held else ()):
            members[home].append(op)
        for parent, regions in sorted(held.items(), reverse=True):
            read, own = list[int](), {NONE}
            for region in regions:
                own.update(value.id for value in region.arguments)
                for op in members[region.id]:
                    read += self.inputs[op]
                    own.update(self.results[op])
                read += (value.id for value in region.outputs)
            self.inputs[parent] += (value for value in dict.fromkeys(read) if value not in own)

    def captured(self, op: Op) -> list[Value]:
        """The values from outside that an op's regions read or return."""
        return list(map(self.graph.value_at, self.inputs[op.id][len(op.operands) :])) if op.regions else []

    @cached_property
    def order(self) -> Sequence[int]:
        """The ops, each after those whose results it reads."""
        ops, makers = range(self.graph.op_count), self.columns.producers
        if self.graph.dialect.runs_in_order:
            return ops
        return postorder(ops, [[makers[one] for one in its if makers[one] != NONE] for its in self.inputs])

    @cached_property
    def tensors(self) -> list[Tensor]:
        return proved_types(self.nodes, self.recipes, self.order, self.defaults_hold)

    @cached_property
    def without_outputs(self) -> set[int]:
        """The bodies of which the dump does not say what they give."""
        return {one.body.id for one in self.graph.functions if _lacks_outputs(one.body, self.graph)}

    @cached_property
    def reads(self) -> Counter[int]:
        """How many inputs each value is."""
        return Counter(chain.from_iterable(self.inputs))

    @cached_property
    def constants(self) -> set[int]:
        samples = self.nodes.value_samples
        held = {one for one in set(samples) if one.is_const and (self.defaults_hold or not one.is_arg)}
        found = {id_ for id_, sample in enumerate(samples) if sample in held}
        # A control edge may put a constant in one branch or one loop.
        found -= {value for _, op in self.graph.controls for value in self.results[op.id]}
        return {id_ for id_ in found if not self.is_overwritten(id_)} if self.aliases else found

    @cached_property
    def aliases(self) -> AliasAnalysis | None:
        """The graph's aliases, or None if nothing is written in place."""
        if not (any(sample.writes for sample in set(self.nodes.op_samples)) or unstated_writes(self.graph)):
            return None
        from logicmatch.transform.aliasing import AliasAnalysis

        return AliasAnalysis(self.graph) or None

    def is_overwritten(self, value: int) -> bool:
        return bool(self.aliases and self.aliases.writer_of(self.graph.value_at(value)))

    def ops_doing(self, *operations: str) -> list[int]:
        """The ops that have a step of one of these operations."""
        recipes = {one for one in self._recipes if any(step.operation in operations for step in one.steps)}
        return [op for op, recipe in enumerate(self.recipes.of_op) if recipe in recipes] if recipes else []

    def values_of(self, ops: Collection[int]) -> set[int]:
        return {value for op in ops for run in (self.inputs[op], self.results[op]) for value in run} - {NONE}

    def makers(self, ops: Collection[int]) -> set[int]:
        """The ops that make the inputs of these."""
        return {self.columns.producers[value] for op in ops for value in self.inputs[op]} - {NONE}

    @cached_property
    def _recipes(self) -> set[Recipe]:
        return set(self.recipes.of_op)


def _lacks_outputs(body: Region, graph: Graph) -> bool:
    """Whether a caller may fetch any of its values. Paddle marks an output with an op, and MLIR may only write."""
    if body.outputs:
        return False
    if graph.format == "mlir" and not graph.may_be_cut:
        return all(op.results for op in body.ops)
    return not any(op.region is body for kind in _FETCHES for op in graph.ops_by_kind.get(kind, ()))
