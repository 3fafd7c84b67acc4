"""Reads the weights that a .pt2 archive holds as raw bytes. Those that it holds as pickles stay unknown."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from logicmatch.base import limits
from logicmatch.ir.digests import Digested, digest
from logicmatch.ir.dtypes import byte_size
from logicmatch.ir.tensors import Packed, Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

_FOLDERS = ("weights", "constants")
_LAYOUT_FAULTS = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


class MutableWeight(Digested):
    """A weight that the program changes. No condition may rely on its numbers, but its first ones can be compared."""

    is_changed = True

    def __init__(self, first: Tensor) -> None:
        Tensor.__init__(self, first.dtype, first.shape)
        self._first = first

    @cached_property
    def digest(self) -> bytes | None:  # type: ignore[override]
        return digest(self._first)


class Weights:
    """The weights of the program in `entry`. `read_entry` gives None for a missing or damaged entry."""

    def __init__(self, entry: str, read_entry: Callable[[str], bytes | None]) -> None:
        self._root, _, name = entry.rpartition("models/")
        self._model = name.removesuffix(".json")
        self._read_entry = read_entry

    def elements(self, target: str, dtype: str, shape: tuple[int, ...]) -> bytes | None:
        """A weight's bytes in row-major order. A file holds a whole storage, of which the tensor is a view."""
        try:
            path, entry = self._entries[target]
            meta, width = entry["tensor_meta"], byte_size(dtype, 1)
            storage = None if entry["use_pickle"] else self._read_entry(path + entry["path_name"])
            if storage is None or not width or self._read_entry(f"{self._root}byteorder") == b"big":
                return None
            strides = [stride["as_int"] * width for stride in meta["strides"]]
            offset = meta["storage_offset"]["as_int"] * width
            if strides == [width * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]:
                return storage[offset : offset + width * math.prod(shape)]
            import numpy

            view: NDArray[Any] = numpy.ndarray(shape, f"V{width}", storage, offset, strides)
            return view.tobytes() if view.nbytes <= limits.BINARY_BYTES else None
        except _LAYOUT_FAULTS:
            return None

    def tensor(self, target: str, dtype: str, shape: tuple[int, ...]) -> Tensor:
        return Packed(dtype, shape, lambda: self.elements(target, dtype, shape))

    @cached_property
    def _entries(self) -> dict[str, tuple[str, Any]]:
        entries: dict[str, tuple[str, Any]] = {}
        for folder in _FOLDERS:
            path = f"{self._root}data/{folder}/"
            config = json.loads(self._read_entry(f"{path}{self._model}_{folder}_config.json") or "{}")
            entries |= {target: (path, entry) for target, entry in config.get("config", {}).items()}
        return entries
