"""Writes a GraphDef or a SavedModel in the form that it was read in.

`planning` says what becomes of each body's nodes, and `binary` or `text` carries that out.
"""

from __future__ import annotations

from functools import cache

from logicmatch.edits import Edit, Objection
from logicmatch.graph import Graph, Op
from logicmatch.readers.graphdef import registry
from logicmatch.writers.graphdef import functions
from logicmatch.writers.graphdef.binary import BinaryDump
from logicmatch.writers.graphdef.planning import contexts, plan
from logicmatch.writers.graphdef.text import TextDump

# Stateful to TensorFlow, but a read is already kept between the writes around it.
_READS = frozenset({"ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VariableShape"})


def write(edit: Edit) -> bytes:
    graph = edit.graph
    dump = BinaryDump(graph) if graph.source.is_binary else TextDump(graph)
    if any(module.fetched is not None for module in graph.origin):
        edit.warnings.append(
            "only the SavedModel's graph file is written: to load it, put it in a copy of the model's folder"
        )
    return dump.patched(plan(edit, dump.attribute))


def has_effects(op: Op) -> bool:
    definition = registry.registered(op.kind)
    return definition is None or (definition.is_stateful and op.kind not in _READS)


def objection_in(graph: Graph) -> Objection:
    context_of = cache(contexts(Edit(graph), lambda op, key: None))
    return lambda lifted: functions.objection(context_of(lifted.ops[0].region), lifted)
