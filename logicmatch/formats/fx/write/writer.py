"""The writer of a live FX graph, module or exported program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.fx import GraphModule

from logicmatch.base import collector
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.meaning import OUTERMOST
from logicmatch.formats.fx.write import fakes, reading
from logicmatch.formats.fx.write.calls import target_of
from logicmatch.formats.fx.write.committing import commit
from logicmatch.formats.fx.write.drafts import drafts_of
from logicmatch.formats.fx.write.editing import Editor
from logicmatch.formats.fx.write.nodes import NodeList
from logicmatch.formats.fx.write.strides import NEEDS_STRIDES
from logicmatch.formats.writing import ReplacementObjection, Writer
from logicmatch.ir.edits import Edit, Lifted, NewOp, NewOpError, Objection, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value

_COPIES = ("aten.clone.", "aten.contiguous.", "Tensor.clone", "Tensor.contiguous", "torch.clone")
_AUTOCAST = "higher_order.wrap_with_autocast"


class LiveWriter(Writer):
    """Edits drafts of one live object, pass after pass. The object itself changes only at `commit`."""

    def __init__(self, target: Any, frozen: bool = False) -> None:
        self._program = target if isinstance(target, ExportedProgram) else None
        module = target.graph_module if self._program else target
        if isinstance(module, GraphModule):
            self._drafts = drafts_of(module.graph, module)
        elif isinstance(module, torch.fx.Graph):
            self._drafts = drafts_of(module, module.owning_module)
        else:
            raise TypeError(
                f"expected a GraphModule, an fx.Graph or an ExportedProgram, not a {type(target).__name__}: "
                "pass what torch.export.export gives"
            )
        self._written, self._frozen = self._drafts, frozen
        self._source = Source(f"<{type(target).__name__}>", b"")
        self._source.writer, self._source.is_binary = self, True  # there is no text to read back

    def read(self) -> Graph:
        """The graph as the last edit that was written leaves it."""
        self._drafts = self._written
        with collector.paused():
            return reading.graph_of(self._drafts, self._source, self._program, self._frozen)

    def write(self, edit: Edit) -> bytes:
        """Drafts an edit of the graph that was read last. What it gives only differs from the source's no bytes."""
        drafts = dict(self._drafts)
        regions = [*edit.bodies, *(old.producer.region for old in edit.replacements if old.producer)]
        for region in dict.fromkeys(regions):
            name = region.function.name
            nodes = NodeList(drafts[name], self._program is not None, name == OUTERMOST)
            for call in edit.graph.ops_by_kind.get(_AUTOCAST, ()):
                if any(callee.body is region for callee in edit.graph.callees(call)):
                    nodes.runner.autocasts.append(call.origin.args[:4])
            drafts[name] = Editor(edit, region, drafts[name], nodes).draft()
        self._written = drafts
        return b"\n"

    def commit(self) -> None:
        commit(self._written, self._program)

    def objection_in(self, graph: Graph) -> Objection:
        return partial(self._to_lifting, graph)

    def objection_of_calls(self, graph: Graph) -> ReplacementObjection:
        return self._to_replacing

    def _to_lifting(self, graph: Graph, lifted: Lifted) -> str | None:
        if self._program and not any(value.use_count for value in lifted.results):
            return "nothing reads its results, and an exported subgraph must give one"
        if whole := next((one for one in lifted.results if one.use_count and "[" in one.name), None):
            return f"`{whole.name}` is read as a part of a whole list"
        for op in lifted.ops:
            if op.kind in graph.dialect.mode_switches:
                return f"`{op.name}` changes how the later ops compute"
            if reason := self._makes_sizes(op):
                return reason
            if self._program and (op.writes or graph.callees(op)):
                return f"`{op.name}` writes in place or has a subgraph, which an exported subgraph cannot"
        return None

    def _to_replacing(self, new_ops: Sequence[NewOp], replacements: Mapping[Value, Value]) -> str | None:
        olds = [old.producer for old in replacements if old.producer]
        for op in new_ops:
            try:
                schema = getattr(target_of(op)[1], "_schema", None)
            except NewOpError:  # it is raised when the op is written, in the name of its rule
                continue
            if schema and schema.is_mutable and not any(old.writes for old in olds):
                return f"the new `{op.kind}` writes in place, and the ops that it replaces do not"
        for old, new in replacements.items():
            if old.producer and old.producer.kind.startswith(_COPIES) and not is_new(new):
                reason = self._needs_its_copy(old, old.producer, new)
                if reason:
                    return reason
        return next(filter(None, map(self._makes_sizes, olds)), None)

    def _needs_its_copy(self, old: Value, copy: Op, new: Value) -> str | None:
        """The reason why a copy would only be put back."""
        if old.returned and (new.returned or not new.producer):
            return f"the output `{old.name}` would share memory with `{new.name}`"
        draft = self._drafts[copy.region.function.name]
        source = next((one for one in draft.inputs(copy.origin) if one.name == new.name), None)
        is_told = old.returned or any(NEEDS_STRIDES.fullmatch(user.kind) for user in old.users)
        if is_told and source and not fakes.has_same_strides(draft.fake(source), draft.fake(copy.origin)):
            return f"`{new.name}` has other strides than the readers of `{old.name}` need"
        return None

    def _makes_sizes(self, op: Op) -> str | None:
        meta = self._drafts[op.region.function.name].state(op.origin).meta
        return (
            f"`{op.name}` defines a size that depends on the data" if meta.get("unbacked_bindings") else None
        )
