"""Writes Relax as TVMScript. A lifted match is a private function of its module."""

from __future__ import annotations

from logicmatch.formats.tvm.relax.write.objections import objection_in
from logicmatch.formats.tvm.relax.write.printer import RelaxPrinter
from logicmatch.formats.writing import Writer
from logicmatch.ir.edits import Edit, Objection
from logicmatch.ir.graph import Graph


class RelaxWriter(Writer):
    """The writer of Relax."""

    def write(self, edit: Edit) -> bytes:
        return RelaxPrinter(edit).dump()

    def objection_in(self, graph: Graph) -> Objection:
        return objection_in(graph)


WRITER = RelaxWriter()
