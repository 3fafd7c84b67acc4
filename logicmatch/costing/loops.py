"""How many trips a loop makes, where its counter runs from a known start to a known end by a constant step."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from logicmatch.costing import formulas
from logicmatch.costing.lengths import span
from logicmatch.costing.tensors import Comparison
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Polynomial, Size


def passes(test: Any, counters: Mapping[str, tuple[Any, Any]]) -> Dim:
    """How many times in a row a loop's test holds. `counters` has each one's first value, and its next."""
    if not isinstance(test, Comparison):
        return 0 if test is False else None
    first: dict[str, Size] = {}
    second: dict[str, Size] = {}
    for name in formulas.symbols(test.difference) & counters.keys():
        start, following = counters[name]
        if not (isinstance(start, int | Polynomial) and isinstance(following, int | Polynomial)):
            return None
        step = dims.subtract(following, dims.symbol(name))
        is_linear = all(
            names == (name,) for names, _ in dims.terms(test.difference) if name in " ".join(names)
        )
        if not isinstance(step, int) or not is_linear:
            return None
        first[name], second[name] = start, dims.add(start, step)
    start = formulas.substituted(test.difference, first)
    step = dims.subtract(formulas.substituted(test.difference, second), start)
    if not isinstance(step, int):
        return None
    if (test.relation in ("LT", "LE") and step > 0) or (test.relation in ("GT", "GE") and step < 0):
        return span(start, {"LE": 1, "GE": -1}.get(test.relation, 0), step)
    if test.relation == "NE" and isinstance(start, int) and start * step < 0 and start % step == 0:
        return -start // step
    return None
