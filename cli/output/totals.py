"""The number of ops in a dump, as the headings of `stats`, `scan` and `diff` give it."""

from __future__ import annotations

from logicmatch.ir.graph import Graph

from .terminal import counted


def op_total(graph: Graph) -> str:
    """Words the total. Ops that only hold a constant do no work, so they are counted apart."""
    constants = graph.constant_op_count
    work = counted(graph.op_count - constants, "op")
    return f"{work} and {counted(constants, 'constant node')}" if constants else work
