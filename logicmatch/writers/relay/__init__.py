"""Writes Relay text. A lifted match is an inline `fn` with its attributes, as TVM's partitioner makes it."""

from __future__ import annotations

from logicmatch.edits import Edit, Objection
from logicmatch.graph import Graph
from logicmatch.readers.relay.tracing import trace
from logicmatch.writers.relay.printer import RelayPrinter, has_effects
from logicmatch.writers.tvm.open_tuples import OpenTuples

__all__ = ["has_effects", "objection_in", "write"]


def write(edit: Edit) -> bytes:
    return RelayPrinter(edit).dump()


def objection_in(graph: Graph) -> Objection:
    return OpenTuples(trace(graph)).objection
