"""A near miss as clingo gives it, before it is put into words."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from logicmatch.compiler.joins import is_link
from logicmatch.compiler.plan import Plan
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Condition, Label, Through


class RawMiss(NamedTuple):
    """One near miss as clingo gives it. A fault is its kind and its place in the pattern."""

    plan: Plan
    ops: dict[int, Op]
    bindings: dict[Label, Any]
    swapped: set[int]
    faults: list[tuple[str, Any]]
    cut_off: frozenset[int] = frozenset()  # positions before an edge that was cut
    weight: int = 0  # of its faults, in explain.lp

    @property
    def rank(self) -> tuple[int, tuple[int, ...]]:
        """A sort key: by weight, then as matches are, with no op at a position before any op."""
        positions = range(max(self.ops, default=-1) + 1)
        return self.weight, tuple(self.ops[at].id if at in self.ops else -1 for at in positions)


def requirements(plan: Plan) -> list[Condition | Through]:
    """The conditions, links and paths of a plan, as `unmet(Number)` numbers them."""
    links = [join.part for join in plan.joins if isinstance(join.part, Condition | Through)]
    return [*(condition for condition in plan.variant.conditions if not is_link(condition)), *links]


def spent_by(ops: Collection[Op]) -> Collection[Op]:
    """The ops of a match or a miss that no other miss may hold. One constant may serve many."""
    return [op for op in ops if op.operands] or ops
