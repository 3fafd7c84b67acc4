"""Objects to lifting a match if a tuple of unknown length would cross the call.

Such a tuple cannot be taken apart and put together again.
"""

from __future__ import annotations

from collections import defaultdict

from logicmatch.formats.tvm.source_map import Expression, OpenTuple, SourceMap
from logicmatch.formats.tvm.write.names import values_in
from logicmatch.ir.edits import Lifted
from logicmatch.ir.parts import Op


class OpenTuples:
    """The ops that make or read a whole tuple of unknown length."""

    def __init__(self, source_map: SourceMap) -> None:
        makers = {
            id(p.meaning): p.op for p in source_map.expressions if p.op and isinstance(p.meaning, OpenTuple)
        }
        readers = {id(part): p.op for p in source_map.expressions if makers and p.op for part in p.parts}
        # For each op, the ops that it shares a whole tuple with. None is a use by no op, such as a return.
        self._partners: defaultdict[Op | None, list[tuple[Op | None, Expression]]] = defaultdict(list)
        for use in source_map.expressions:
            if use.form == "name" and id(use.meaning) in makers:
                maker, reader = makers[id(use.meaning)], readers.get(id(use))
                self._partners[maker].append((reader, use))
                self._partners[reader].append((maker, use))

    def objection(self, lifted: Lifted) -> str | None:
        inside = set(lifted.ops)
        for op in lifted.ops:
            for partner, use in self._partners.get(op, ()):
                if partner not in inside:
                    item = next(values_in(use.meaning))
                    return f"the tuple that holds `{item.name}` is used whole, and its length is not stated"
        return None
