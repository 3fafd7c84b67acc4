"""Writes Relay text. A lifted match is an inline `fn` with its attributes, as TVM's partitioner makes it."""

from __future__ import annotations

from logicmatch.formats.tvm.relay.read.tracing import trace
from logicmatch.formats.tvm.relay.write.printer import RelayPrinter
from logicmatch.formats.tvm.write.open_tuples import OpenTuples
from logicmatch.formats.writing import Writer
from logicmatch.ir.edits import Edit, Objection
from logicmatch.ir.graph import Graph


class RelayWriter(Writer):
    def write(self, edit: Edit) -> bytes:
        return RelayPrinter(edit).dump()

    def objection_in(self, graph: Graph) -> Objection:
        return OpenTuples(trace(graph, keep=True)).objection


WRITER = RelayWriter()
