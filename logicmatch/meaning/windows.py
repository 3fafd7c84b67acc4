"""Which part of a tensor one of MLIR's ops takes or writes, as encodings/vocabulary/tensor.lp reads it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from logicmatch.ir.parts import SYNTAX, Attribute, Op, Value

LOADS = frozenset(f"{dialect}.dispatch.tensor.load" for dialect in ("flow", "iree_tensor_ext"))
STORES = frozenset(f"{dialect}.dispatch.tensor.store" for dialect in ("flow", "iree_tensor_ext"))
INSERTIONS = STORES | {"tensor.insert_slice", "flow.tensor.update"}
KINDS = INSERTIONS | LOADS | {"tensor.extract_slice", "flow.tensor.slice"}

_WHOLE = "whole"
_LISTS = ("offsets", "sizes", "strides")


class Window(NamedTuple):
    """A number that is computed is None, unless it is a size that is known to be the tensor's own."""

    offsets: tuple[Attribute, ...]
    sizes: tuple[Attribute, ...]
    strides: tuple[Attribute, ...]

    def covers(self, tensor: Value) -> bool:
        shape = tuple(size if isinstance(size, int) else _WHOLE for size in tensor.type.shape or ())
        return self.sizes == shape and set(self.offsets) <= {0} and set(self.strides) <= {1}

    def spanning(self) -> Window:
        """The window, with each computed size that starts at 0 taken for the tensor's own."""
        pairs = zip(self.offsets, self.sizes, strict=True)
        return self._replace(sizes=tuple(_WHOLE if pair == (0, None) else pair[1] for pair in pairs))


def window_of(op: Op) -> Window | None:
    """The part of a tensor that an op reads or writes, or None if it does not state one."""
    others = op.operands[1 + (op.kind in INSERTIONS) :]
    if op.kind.startswith("flow.tensor."):
        part = next(iter(op.operands if op.kind in INSERTIONS else op.results), None)
        if not part or part.type.shape is None:
            return None
        sizes = tuple(size if isinstance(size, int) else None for size in part.type.shape)
        starts = tuple(value.scalar if value else None for value in others[: len(sizes)])
        window = Window(starts, sizes, (1,) * len(sizes))
    else:
        window = Window(*(_listed(op, key) for key in _LISTS))
    if not len(window.offsets) == len(window.sizes) == len(window.strides):
        return None
    return window.spanning() if op.kind in LOADS | STORES and _has_own_sizes(window, others) else window


def _listed(op: Op, key: str) -> tuple[Attribute, ...]:
    stated = op.attributes.get(f"static_{key}", op.attributes.get(key))
    if isinstance(stated, tuple):
        return tuple(item if isinstance(item, int) and item >= 0 else None for item in stated)
    found = re.search(rf"\b{key} = \[([^\]]+)\]", str(op.attributes.get(SYNTAX)))
    return (
        tuple(int(item) if item.strip().isdecimal() else None for item in found[1].split(","))
        if found
        else ()
    )


def _has_own_sizes(window: Window, others: Sequence[Value | None]) -> bool:
    """A load or a store names its tensor's computed sizes too, beside its own."""
    count = window.sizes.count(None)
    return list(others[:count]) == list(others[count:])
