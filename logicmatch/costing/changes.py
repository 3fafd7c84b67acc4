"""How the cost of one graph differs from that of another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from logicmatch.costing import formulas
from logicmatch.costing.job import MEASURES, Cost, CostRow, plain
from logicmatch.ir.dims import Dim

_NOTHING = CostRow("", 0, 0, 0, 0)


class CostChange(NamedTuple):
    """A row of two costs. `assumed` has the numbers that stand for open sizes in `amounts`."""

    name: str
    old: CostRow
    new: CostRow
    assumed: Mapping[str, int]

    def difference(self, measure: str) -> Dim:
        """The change in a measure, or None if an op cannot be costed, as its work may only be out of sight."""
        if self.old.unknown or self.new.unknown:
            return None
        return formulas.minus(getattr(self.new, measure), getattr(self.old, measure))

    def number(self, size: Dim) -> int | None:
        return None if size is None else formulas.estimate(size, self.assumed.__getitem__)

    @property
    def is_same(self) -> bool:
        return all(getattr(self.old, name) == getattr(self.new, name) for name in (*MEASURES, "unknown"))

    def record(self) -> dict[str, Any]:
        old, new = (row.measures() | {"unknown": row.unknown} for row in (self.old, self.new))
        return {"old": old, "new": new, "added": {name: plain(self.difference(name)) for name in MEASURES}}


class Summary(NamedTuple):
    """The part of a `Cost` that a comparison needs. It holds no graph."""

    total: CostRow
    kinds: Mapping[str, CostRow]
    assumed: Mapping[str, int]
    loops: int


def summary(cost: Cost) -> Summary:
    return Summary(cost.total, {row.name: row for row in cost.rows()}, cost.assumed, len(cost.loops))


def changes(old: Summary, new: Summary) -> list[CostChange]:
    """The totals, and then each kind of op whose cost differs, with the one that adds most work first."""
    assumed = {**old.assumed, **new.assumed}
    kinds = (
        CostChange(kind, old.kinds.get(kind, _NOTHING), new.kinds.get(kind, _NOTHING), assumed)
        for kind in {**old.kinds, **new.kinds}
    )

    def added(change: CostChange) -> list[int]:
        return [-(change.number(change.difference(measure)) or 0) for measure in ("flops", "bytes")]

    return [
        CostChange("total", old.total, new.total, assumed),
        *sorted((one for one in kinds if not one.is_same), key=added),
    ]
