"""Finds the functions that have side effects, of their own or through their callees."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from logicmatch.ir.dialect import Callee
from logicmatch.ir.parts import Function, Op


def functions_with_effects(
    functions: Sequence[Function],
    has_own_effects: Callable[[Op], bool],
    callees: Callable[[Op], Sequence[Callee]],
) -> set[tuple[int, str]]:
    """The module and name of each function that holds an op with effects, or calls such a function."""
    callers = defaultdict(set)
    found = set()
    for function in functions:
        key = function.module, function.name
        for op in function.body.walk():
            if has_own_effects(op):
                found.add(key)
            for callee in callees(op):
                callers[function.module, callee.name].add(key)
    pending = list(found)
    while pending:
        reached = callers[pending.pop()] - found
        found |= reached
        pending += reached
    return found
