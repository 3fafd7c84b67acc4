"""Each idiom's share of a graph's cost, and whether fusing it could pay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from logicmatch.costing.grouping import operation_of
from logicmatch.costing.job import Cost, CostRow
from logicmatch.costing.walking import Work
from logicmatch.facts import operations
from logicmatch.scanning.instance import Instance

WORTH_A_LOOK = 0.05
"""Below this share of both FLOPs and bytes, fusing gains too little to point out."""

# Runtimes have one op for each of these. The other idioms describe a model, and nothing is wrong with them.
_FUSABLE = (
    *("attention", "softmax", "layer_norm", "rms_norm", "group_norm", "gelu", "silu", "rope"),
    *("conv_bn", "dequant_matmul", "cross_entropy"),
)


class Share(NamedTuple):
    """Parts of the whole, from 0 to 1. None is one that is not known."""

    flops: float | None
    bytes: float | None

    @property
    def may_matter(self) -> bool:
        return any(part is None or part >= WORTH_A_LOOK for part in self)


def share_of(cost: Cost, instances: Sequence[Instance]) -> Share:
    return _share(cost, cost.of_ids(_ids(cost, instances)))


def is_worth_fusing(cost: Cost, instances: Sequence[Instance]) -> bool:
    """The instances are of one idiom. A user's own pattern is taken to be something that can be fused."""
    spelled = [instance for instance in instances if not instance.fused]
    idiom = instances[0].idiom
    can_fuse = idiom in _FUSABLE or idiom not in operations.table().idioms
    return bool(spelled) and can_fuse and share_of(cost, spelled).may_matter


def outside(cost: Cost, instances: Sequence[Instance]) -> list[tuple[CostRow, Share]]:
    """The operations that matter among the ops which no instance holds, dearest first."""
    held, found = _ids(cost, instances), defaultdict[str, list[Work]](list)
    for work in cost.walk.works:
        if work.op not in held and work.role != "view":
            found[operation_of(cost.walk, work)].append(work)
    rows = [cost.summed(name, works) for name, works in found.items()]
    sizes = {row.name: max(cost.share(row, "flops"), cost.share(row, "bytes")) for row in rows}
    rows.sort(key=lambda row: -sizes[row.name])
    return [(row, _share(cost, row)) for row in rows if sizes[row.name] >= WORTH_A_LOOK]


def _ids(cost: Cost, instances: Sequence[Instance]) -> set[int]:
    ids = {op for instance in instances for op in instance.members or ()}
    return ids.union(work.op for one in instances if one.members is None for work in cost.works_of(one.ops))


def _share(cost: Cost, row: CostRow) -> Share:
    parts = (None if row.unknown else cost.share(row, measure) for measure in ("flops", "bytes"))
    return Share(*parts)
