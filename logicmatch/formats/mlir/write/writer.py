"""The writer of MLIR."""

from __future__ import annotations

from logicmatch.formats.common.patching import patched_file
from logicmatch.formats.mlir.write.callees import without_uncalled
from logicmatch.formats.mlir.write.objections import Objections
from logicmatch.formats.mlir.write.printer import patches_of
from logicmatch.formats.writing import ReplacementObjection, Writer
from logicmatch.ir.edits import Edit, Objection
from logicmatch.ir.graph import Graph


class MlirWriter(Writer):
    """Patches the dump's text. New ops are in the generic form, and a lifted match is a private `func.func`."""

    moves_regions = True

    def write(self, edit: Edit) -> bytes:
        return patched_file(edit.graph.source, without_uncalled(edit, patches_of(edit)))

    def objection_in(self, graph: Graph) -> Objection:
        return Objections(graph).to_lifting

    def objection_of_calls(self, graph: Graph) -> ReplacementObjection:
        return Objections(graph).to_replacing


WRITER = MlirWriter()
