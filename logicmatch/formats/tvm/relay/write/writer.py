"""Writes Relay text. A lifted match is an inline `fn` with its attributes, as TVM's partitioner makes it."""

from __future__ import annotations

from logicmatch.formats.tvm.relay.read.source_map import source_map_of
from logicmatch.formats.tvm.relay.write.printer import RelayPrinter
from logicmatch.formats.tvm.write.open_tuples import OpenTuples
from logicmatch.formats.writing import Writer
from logicmatch.ir.edits import Edit, Objection
from logicmatch.ir.graph import Graph


class RelayWriter(Writer):
    """The writer of Relay."""

    def write(self, edit: Edit) -> bytes:
        return RelayPrinter(edit).dump()

    def objection_in(self, graph: Graph) -> Objection:
        return OpenTuples(source_map_of(graph, keep=True)).objection


WRITER = RelayWriter()
