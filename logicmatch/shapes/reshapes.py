"""The ties that `--infer` draws from reshapes."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache

from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Region, Tie, Value


def tie_reshapes(graph: Graph) -> None:
    """Ties the element counts on both sides of each reshape.

    A reshape that may not run proves nothing of the sizes outside its region.
    """
    counts: dict[tuple[dims.Dim, ...], Size] = {}
    taken: set[str] = set()
    sharing = Counter(function.scope for function in graph.functions)
    skippable = cache(lambda: _skippable_bodies(graph))

    def count(value: Value) -> Size:
        shape = value.type.shape or ()
        if None in shape:
            stem = value.name if value.name not in taken else f"{value.name}#{value.id}"
            taken.add(stem)
            shape = tuple(dims.symbol(f"?{stem}[{i}]") if d is None else d for i, d in enumerate(shape))
            graph.retype({value: value.type._replace(shape=shape)})
        if shape not in counts:
            counts[shape] = dims.product(dim for dim in shape if dim is not None)
        return counts[shape]

    def always_runs(region: Region) -> bool:
        return not region.parent and (sharing[region.function.scope] == 1 or region not in skippable())

    reshapes = [op for kind in graph.dialect.reshapes for op in graph.ops_by_kind.get(kind, ())]
    for op in sorted(reshapes, key=lambda op: op.id):
        before, after = next(iter(op.operands), None), next(iter(op.results), None)
        if before and after and before.type.shape is not None and after.type.shape is not None:
            tie, region = Tie(count(before), count(after), f"{op.kind} {op.name}", op.line), op.region
            if tie.left != tie.right and (
                (_is_private(before, region) and _is_private(after, region)) or always_runs(region)
            ):
                region.function.scope.ties.append(tie)


def _is_private(value: Value, region: Region) -> bool:
    """Whether a value's sizes are numbers, or unnamed ones that mean nothing unless `region` runs."""
    is_own = value.producer.region is region if value.producer else value in region.arguments
    return all(is_own and name[0] == "?" for size in value.type.shape or () for name in dims.symbols(size))


def _skippable_bodies(graph: Graph) -> set[Region]:
    """The functions that serve as branches or loop bodies, and all that is called from one of those."""
    found: list[Region] = []
    called: defaultdict[Region, list[Region]] = defaultdict(list)
    for op in graph.ops:
        for _, arguments, body in graph.callees(op):
            if body:
                (found if arguments is None or op.region.parent else called[op.region]).append(body)
    for body in found:
        found += called.pop(body, ())
    return set(found)
