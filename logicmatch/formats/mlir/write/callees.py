"""Removes the private functions whose last call an edit removes, as it does the ops that it leaves unused."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter

from logicmatch.formats.common.patching import Patch, patched
from logicmatch.formats.mlir.meaning import plain_callee
from logicmatch.formats.mlir.write.dump_text import DumpText, symbols_in
from logicmatch.ir.edits import Edit


def without_uncalled(edit: Edit, patches: list[Patch]) -> list[Patch]:
    """The patches, in order, with more that delete those functions. Any mention of a name keeps its function."""
    called = {name for op in edit.removed if (name := plain_callee(op.kind, op.attributes))}
    if not called or len(edit.graph.modules) > 1:
        return patches
    dump = DumpText(edit.graph.source)
    mentions = Counter(symbols_in(patched(dump.text, patches)))
    counts = Counter(function.name for function in edit.graph.functions)
    private = {
        function.name: function
        for function in edit.graph.functions
        if function.attributes.get("sym_visibility") == "private" and counts[function.name] == 1
    }
    deletions, gone = [], set[int]()
    while called:
        function = private.get(called.pop())
        if function is None:
            continue
        span = dump.of_function(function)
        own = range(*(bisect_left(patches, (offset,)) for offset in span))
        inner = Counter(symbols_in(patched(dump.text, patches[own.start : own.stop], span)))
        if mentions[function.name] == inner[function.name]:
            del private[function.name]
            mentions.subtract(inner)
            called.update(inner)
            gone.update(own)
            is_followed = own.stop < len(patches) and "func.func" in patches[own.stop].text
            deletions.append(Patch(*span, "") if is_followed else dump.deletion(span))
    kept = (patch for index, patch in enumerate(patches) if index not in gone)
    return sorted([*kept, *deletions], key=lambda patch: patch[:2])
