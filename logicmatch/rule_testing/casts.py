"""Finds out whether a rule drops a cast that rounds, which `rewrite --check` would excuse as rounding."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.running import rounding
from logicmatch.running.changes import Changes
from logicmatch.running.models import RunnableModel
from logicmatch.running.runner import Runner, Verdict

# The significant bits of the dtypes that are drawn, but for those that no float rounds.
_BITS = {"float16": 11, "float32": 24, "float64": 53} | {
    f"{sign}int{bits}": bits - (not sign) for sign in ("", "u") for bits in (16, 32, 64)
}


def lost_rounding(graph: Graph, runner: Runner, rewritten: RunnableModel) -> Verdict | None:
    """The fault, if a value is more exact than it was by more than its own rounding.

    `--check` excuses as much as the old ops round, but no more that the new ones do. So the two change places.
    """
    if not (casts := dict(_rounding_casts(graph))):
        return None
    usual, changes = runner.trials[0], Changes(rewritten.proto, runner.model.proto)
    fed = [(value.name, exact) for value, exact in casts.items() if value.name in usual.feeds]
    # Of two inputs, each is the greater in one turn.
    turns = (
        {name: _too_close(usual.feeds[name], exact, turn * at) for at, (name, exact) in enumerate(fed, 1)}
        for turn in ((1, 2) if fed else ())
    )
    for feeds in (usual.feeds, *({**usual.feeds, **close} for close in turns)):
        with suppress(rounding.UnclearError):
            if fault := rounding.first_fault(rewritten, runner.model, changes, feeds, feeds is usual.feeds):
                name = fault.partition(": ")[0]
                return Verdict(f"{name} is no longer rounded by a cast", usual._replace(feeds=feeds))
    return None


def _rounding_casts(graph: Graph) -> Iterator[tuple[Value, int]]:
    """The operand of each cast to a float that is too narrow for it, and the last whole number that it keeps."""
    for op in (op for kind in ("Cast", "CastLike") for op in graph.ops_by_kind.get(kind, ())):
        operand, result = op.operands[0], op.results[0]
        old, new = (str(value and value.type.dtype) for value in (operand, result))
        if operand and "float" in new and _BITS.get(old, 0) > _BITS.get(new, 64):
            yield operand, 2 ** _BITS[new]


def _too_close(like: Any, exact: int, start: int) -> Any:
    """Numbers that the cast cannot keep apart: whole ones past the last that it keeps, or floats beside 1."""
    steps = 1 + (start + numpy.arange(like.size).reshape(like.shape)) % 3
    return numpy.array(1 + steps / (4 * exact) if like.dtype.kind == "f" else exact + steps, like.dtype)
