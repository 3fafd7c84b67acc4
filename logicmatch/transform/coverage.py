"""How much of a model the regions of `partition --merge` hold, and why the rest falls back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logicmatch.costing.job import Cost
from logicmatch.ir.edits import Lifted
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.opcodes import spellings
from logicmatch.patterns.variants import kinds_named
from logicmatch.transform.candidates import Skipped


class Fallback(NamedTuple):
    """Ops of one kind that no region holds, for one reason."""

    kind: str
    reason: str
    ops: list[Op]


class Coverage(NamedTuple):
    """`ops` of the model's `all_ops` lie in its `regions`. Ops that only hold a constant are not counted.

    `flops` is their share of the FLOPs, or None if no op's are known; `uncosted` ops are left out of it.
    `crossing` holds the computed values that enter or leave a region.
    """

    regions: int
    ops: int
    all_ops: int
    flops: float | None
    uncosted: int
    crossing: list[Value]
    fallbacks: list[Fallback]


def coverage(
    graph: Graph, functions: Sequence[Lifted], skipped: Sequence[Skipped], patterns: Sequence[Pattern]
) -> Coverage:
    outermost = [op for function in functions for op in function.ops]
    covered = {*outermost, *(inner for op in outermost for region in op.regions for inner in region.walk())}
    working = [op for op in graph.ops if op.kind not in graph.constant_kinds]
    ends = (value for function in functions for value in (*function.operands, *function.results))
    crossing = [value for value in dict.fromkeys(ends) if not value.is_const]
    cost = Cost(graph, {})
    # The total counts only the dearest branch of an op, so the regions' part must too.
    inside = set(cost.works_of(outermost))
    part = cost.summed("", [work for work in cost.walk.works if work in inside])
    share = cost.share(part, "flops") if cost.amount(cost.total, "flops") else None
    outside = [op for op in working if op not in covered]
    fallbacks = _fallbacks(outside, skipped, patterns)
    held = len(working) - len(outside)
    return Coverage(len(functions), held, len(working), share, cost.total.unknown, crossing, fallbacks)


def _fallbacks(
    outside: Sequence[Op], skipped: Sequence[Skipped], patterns: Sequence[Pattern]
) -> list[Fallback]:
    """The commonest first."""
    skips = {op.source: skip for skip in skipped for op in skip.match.ops}
    naming = {
        name: one.name for one in patterns[::-1] for kind in kinds_named(one) for name in spellings(kind)
    }
    groups: dict[tuple[str, str | None], Fallback] = {}
    for op in outside:
        if skip := skips.get(op):
            reason = f"its match of `{skip.match.pattern.name}` is skipped, as {skip.reason}"
        elif op.kind in naming:
            reason = f"`{naming[op.kind]}` names it, but does not match there; `explain` says why"
        else:
            reason = "no pattern matches it"
        groups.setdefault((op.kind, skip.cause if skip else None), Fallback(op.kind, reason, [])).ops.append(
            op
        )
    return sorted(groups.values(), key=lambda group: (-len(group.ops), group.kind))
