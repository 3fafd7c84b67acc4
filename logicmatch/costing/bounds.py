"""Holds a graph's FLOPs, bytes and weights to a suite's bounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from logicmatch.costing.job import Cost
from logicmatch.ir.dims import Dim

NOUNS = {"max_flops": "FLOPs", "max_bytes": "bytes read and written", "max_weights": "bytes of weights"}
_KINDS_SHOWN = 3


def _measured(cost: Cost, key: str) -> Dim:
    return cost.weights if key == "max_weights" else getattr(cost.total, key.removeprefix("max_"))


def exceeded(cost: Cost, bounds: Mapping[str, int]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each bound that is surely exceeded: its key, a message, and the dearest kinds of op."""
    for key, most in bounds.items():
        if isinstance(found := _measured(cost, key), int) and found > most:
            measure = key.removeprefix("max_")
            rows = cost.rows(sort=measure)[:_KINDS_SHOWN] if key != "max_weights" else []
            details = tuple(f"{row.name}: {getattr(row, measure):,}" for row in rows if getattr(row, measure))
            yield key, f"expected at most {most:,} {NOUNS[key]}, found {found:,}", details


def doubt(cost: Cost, bounds: Mapping[str, int]) -> str | None:
    """Why bounds that are not exceeded may not hold either."""
    for key in bounds:
        found, lead = _measured(cost, key), f"`{key}` cannot be checked, as"
        if key == "max_weights":
            if not (isinstance(found, int) and found):
                why = (
                    "marks none of its inputs as weights"
                    if found == 0
                    else "does not state every weight's size"
                )
                return f"{lead} the dump {why}."
        elif cost.unknown:
            kinds = ", ".join(
                kind for kind, _ in Counter(op.kind for op, _ in cost.unknown).most_common(_KINDS_SHOWN)
            )
            return f"{lead} some ops cannot be costed ({kinds}). `logicmatch cost` lists them."
        elif cost.loops:
            return f"{lead} the dump does not say how many trips `{cost.loops[0].name}` makes."
        elif not isinstance(found, int):
            names = list(cost.assumed)
            return f"{lead} sizes are open: {', '.join(names)}. Give them, as in dims = {{ {names[0]} = 1 }}."
    return None
