"""Writes a GraphDef or a SavedModel in the form that it was read in.

`planning` says what becomes of each body's nodes, and `binary` or `text` carries that out.
"""

from __future__ import annotations

from functools import cache

from logicmatch.formats.graphdef.registry import registered
from logicmatch.formats.graphdef.write import functions
from logicmatch.formats.graphdef.write.binary import BinaryDump
from logicmatch.formats.graphdef.write.planning import contexts, plan
from logicmatch.formats.graphdef.write.text import TextDump
from logicmatch.formats.writing import Writer
from logicmatch.ir.edits import Edit, Objection
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value


class GraphDefWriter(Writer):
    """The writer of GraphDefs and SavedModels."""

    def write(self, edit: Edit) -> bytes:
        graph = edit.graph
        dump = BinaryDump(graph) if graph.source.is_binary else TextDump(graph)
        if any(module.fetched is not None for module in graph.origin):
            edit.warnings.append(
                "only the SavedModel's graph file is written: to load it, put it in a copy of the model's folder"
            )
        return dump.write(plan(edit, dump.attribute))

    def is_registered(self, kind: str) -> bool:
        return registered(kind) is not None

    def objection_in(self, graph: Graph) -> Objection:
        context_of = cache(contexts(Edit(graph), lambda op, key: None))
        return lambda lifted: functions.objection(context_of(lifted.ops[0].region), lifted)

    def restored_identities(self, edit: Edit) -> set[Value]:
        """The replaced results of Identities whose names must stay, and would be kept by another Identity."""
        return {
            value
            for value in edit.replacements
            if (op := value.producer) and op.kind == "Identity" and op.region.origin is None
            if not value.users
            or not {op.name, f"{op.name}:0"}.isdisjoint(
                edit.graph.origin[op.region.function.module].fetched or ()
            )
        }


WRITER = GraphDefWriter()
