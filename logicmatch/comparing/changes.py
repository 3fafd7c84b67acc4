"""The result of `diff`: each shape of change, with the places where it occurs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logicmatch.ir.parts import Op, Value
from logicmatch.querying.records import op_record

# A changed weight or attribute nearly always alters the numbers. Other ops may, and types mostly follow from those.
_ORDER = (
    "constant",
    "attribute",
    "edge",
    "definition",
    "ops",
    "signature",
    "opset",
    "meaning",
    "type",
    "fusion",
)


class Occurrence(NamedTuple):
    """The ops of the old graph that went, and those of the new that came. An altered op is among both.

    Where only a value's elements or type changed, `values` has it, old and new.
    """

    removed: Sequence[Op]
    added: Sequence[Op]
    values: Sequence[Value] = ()


@dataclass(frozen=True)
class Change:
    """One shape of change, `before` and `after` in pattern syntax, with every place where it occurs.

    `what` is "ops", "attribute", "edge", "type", "constant", "definition", "fusion", "signature", "opset" or
    "meaning". Where elements changed, `largest_difference` is that of all occurrences, and `transposed` has
    the axes by which each new constant is the old one transposed.
    """

    what: str
    before: str
    after: str
    occurrences: Sequence[Occurrence]
    removed: Sequence[str] = ()
    added: Sequence[str] = ()
    remark: str = ""
    largest_difference: float | None = None
    transposed: tuple[int, ...] | None = None
    is_minor: bool = False  # it moves, merges or drops work, and is listed last

    @property
    def count(self) -> int:
        return len(self.occurrences)

    def record(self) -> dict[str, Any]:
        first = self.occurrences[0]
        record: dict[str, Any] = {
            "count": self.count,
            "removed": list(self.removed),
            "added": list(self.added),
        }
        record |= {"change": self.what, "before": self.before, "after": self.after}
        record |= {"old": list(map(op_record, first.removed)), "new": list(map(op_record, first.added))}
        record |= {"values": [value.name for value in first.values]} if first.values else {}
        if (largest := self.largest_difference) is not None:
            record["largest_difference"] = "inf" if largest == float("inf") else largest
        record |= {"transposed": list(self.transposed)} if self.transposed else {}
        return record | ({"remark": self.remark} if self.remark else {})


def by_importance(changes: Sequence[Change]) -> list[Change]:
    """Sorts changes, with those that can alter the numbers first."""
    return sorted(changes, key=lambda change: (change.is_minor, _ORDER.index(change.what), -change.count))


@dataclass(frozen=True)
class Difference:
    """The differences between two graphs. It is false only if they are shown to be the same.

    `counts` has each op whose number changed. `uncompared` names what could differ and cannot be compared;
    `warnings` has that, and lesser doubts. `reordered` has "inputs" or "outputs", where those go by name and are
    listed in another order.
    """

    changes: Sequence[Change]
    counts: Mapping[str, int]
    warnings: Sequence[str] = ()
    meanings: Mapping[str, tuple[int, int]] | None = None  # of two IRs: each one's idioms and portable ops
    uncompared: Sequence[str] = ()
    reordered: Sequence[str] = ()
    partners: Sequence[int | None] = field(default=(), repr=False)  # for each old op, the id of its pair

    def __bool__(self) -> bool:
        return bool(self.changes or self.uncompared)
