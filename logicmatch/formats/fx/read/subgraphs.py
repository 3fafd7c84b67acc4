"""Links higher-order ops to the subgraphs that they run."""

from __future__ import annotations

from collections.abc import Mapping

from logicmatch.formats.fx.meaning import OUTERMOST
from logicmatch.formats.fx.read.sizes import detailed
from logicmatch.ir.parts import ELEMENTS, UNKNOWN_TYPE, Op, Region

# In place, but only to what autograd keeps.
_KEEP_THE_ELEMENTS = ("aten.detach_.", "aten.requires_grad_.")


def taken_subgraphs(op: Op, attribute_paths: Mapping[str, str]) -> list[str]:
    """The paths of the attributes that a higher-order op takes."""
    names = (value.name for value in op.operands if value) if op.kind.startswith("higher_order.") else ()
    return [attribute_paths[name] for name in names if name in attribute_paths]


def mark_subgraphs(regions: Mapping[str, Region]) -> None:
    """Marks the operands that name a subgraph, so that they are not taken for unprinted constants."""
    for name, region in regions.items() if len(regions) > 1 else ():
        prefix = "" if name == OUTERMOST else f"{name}."
        for op in region.ops:
            for value in filter(None, op.operands) if op.kind.startswith("higher_order.") else ():
                if f"{prefix}{region.origin.get(value.name)}" in regions:
                    value.type = detailed(UNKNOWN_TYPE, **{ELEMENTS: "subgraph"})


def mark_writing_calls(regions: Mapping[str, Region]) -> None:
    """Marks an op whose subgraph writes in place as changing its operands. Callers come before callees."""
    writers: set[str] = set()
    for name, region in reversed(list(regions.items())) if len(regions) > 1 else ():
        prefix = "" if name == OUTERMOST else f"{name}."
        for op in region.ops:
            paths = (
                [op.attributes["target"]] if op.kind == "call_module" else taken_subgraphs(op, region.origin)
            )
            if any(f"{prefix}{path}" in writers for path in paths):
                op.writes = [value for value in op.operands if value and not value.is_const]
            if op.writes and not op.kind.startswith(_KEEP_THE_ELEMENTS):
                writers.add(name)
