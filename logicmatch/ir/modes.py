"""Finds the mode that each op runs in, where ops switch one on and off, as torch's autocast does."""

from __future__ import annotations

from collections.abc import Collection

from logicmatch.ir.parts import Op, Region


def last_switches(region: Region, kinds: Collection[str]) -> dict[Op, Op]:
    """The last switch before each op that has one. `kinds` are those of the switches."""
    found, last = {}, None
    for op in region.ops if kinds else ():
        if last:
            found[op] = last
        if op.kind in kinds:
            last = op
    return found
