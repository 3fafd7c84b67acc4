"""One finding of `lint`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from logicmatch.costing.job import plain
from logicmatch.ir.dims import Dim
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Function, Op, Value
from logicmatch.querying.records import op_record


@dataclass(frozen=True, eq=False)
class Finding:
    """A piece of waste or a hazard. `op` is where it is reported, and `ops` are all of its ops, in the dump's order.

    They are those of the dump with its calls inlined. `flops` and `bytes` are what they cost: a number, a formula in
    the open sizes, or None if that is not known. `share` is the greater of their shares of the whole.
    """

    rule: str
    message: str
    op_id: int = field(repr=False)
    op_ids: tuple[int, ...] = field(repr=False)
    graph: Graph = field(repr=False)
    fixable: bool
    flops: Dim
    bytes: Dim
    share: float = field(repr=False)
    bindings: Mapping[str, Value] = field(default_factory=dict, repr=False)

    @property
    def op(self) -> Op:
        return self.graph.op_at(self.op_id)

    @property
    def ops(self) -> tuple[Op, ...]:
        return tuple(map(self.graph.op_at, self.op_ids))

    @property
    def function(self) -> Function:
        return self.op.region.function

    def record(self) -> dict[str, Any]:
        """The finding as `--json` prints it: a match's keys, and its own."""
        graph, function, ops = self.graph, self.function, self.ops
        dump = dump_of(graph)
        record: dict[str, Any] = {"file": graph.file, "pattern": self.rule, "function": function.name}
        if len(graph.modules) > 1:
            record |= {"module": function.module, "module_title": graph.modules[function.module]}
        record["bindings"] = {label: value.name for label, value in self.bindings.items()}
        record["ops"] = [op_record(op, dump) for op in dict.fromkeys(op.source for op in ops)]
        if calls := dict.fromkeys(call for op in ops for call in op.via):
            record["via"] = [op_record(call, dump) for call in calls]
        stake = {"flops": plain(self.flops), "bytes": plain(self.bytes)}
        return record | {"rule": self.rule, "message": self.message, "fixable": self.fixable} | stake
