"""Adds and drops initializers, and gathers a model's external tensors in one file."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from typing import Any

from logicmatch.base import limits
from logicmatch.formats.onnx.meaning import FIRST_IR_WITH_DEFAULTS
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import DTYPES
from logicmatch.formats.onnx.write import protos
from logicmatch.formats.writing import CopyWeights
from logicmatch.ir.dtypes import byte_size
from logicmatch.ir.edits import Edit, FreshNames
from logicmatch.ir.tensors import Bytes

# As `onnx.save` has it. Runtimes need shapes and axes in the model itself.
_EXTERNAL_FROM_BYTES = 1024
_ALIGNMENT = 64
_SPARE_BYTES = 2**26


class Weights:
    """The initializers that an edit adds and drops.

    New weights are external if the model's are, or if it could not hold them. `finish` attaches their file.
    """

    def __init__(self, edit: Edit, model: Any) -> None:
        self._edit, self._model = edit, model
        size = len(edit.graph.source.data) + sum(len(tensor.raw) for tensor in edit.tensors())
        self._is_external = bool(edit.graph.companions) or size > limits.BINARY_BYTES - _SPARE_BYTES
        self._location = FreshNames(set(edit.graph.companions))("new_weights.data")
        self._parts: list[bytes] = []
        self._size = 0
        self._has_dropped_external = False

    def add(self, tensor: Any) -> None:
        """Adds a tensor as an initializer of the main graph."""
        graph = self._model.graph
        if self._model.ir_version < FIRST_IR_WITH_DEFAULTS:
            graph.input.append(protos.info_of(tensor))
        graph.initializer.append(self.placed(tensor))

    def placed(self, tensor: Any) -> Any:
        if self._is_external and len(raw := tensor.raw_data) >= _EXTERNAL_FROM_BYTES:
            tensor.ClearField("raw_data")
            _refer(tensor, self._location, self._size, len(raw))
            self._parts += [raw, _padding(len(raw))]
            self._size += len(raw) + len(self._parts[-1])
        return tensor

    def drop(self, graph: Any, names: Collection[str]) -> None:
        """Removes the named initializers, except those that can be fed, are trained or are annotated."""
        if self._model.training_info:
            return
        gone = set(names) - {
            entry.value
            for note in graph.quantization_annotation
            for entry in note.quant_parameter_tensor_names
        }
        if self._model.ir_version >= FIRST_IR_WITH_DEFAULTS:
            gone -= {info.name for info in graph.input}
        self._has_dropped_external |= any(
            tensor.data_location and tensor.name in gone and (_bytes_in(tensor) or 0) >= _EXTERNAL_FROM_BYTES
            for tensor in graph.initializer
        )
        for entries in (graph.initializer, graph.input, graph.value_info):
            protos.discard(entries, lambda entry: entry.name in gone)
        protos.discard(graph.sparse_initializer, lambda sparse: sparse.values.name in gone)

    def finish(self) -> None:
        """Attaches the file of new weights. Even an empty one says that the weights must be gathered anew."""
        if self._parts or self._has_dropped_external:
            self._edit.attached[self._location] = b"".join(self._parts)


def gather(model: Any, location: str, copy: CopyWeights, write: Callable[[Bytes], object]) -> None:
    """Copies each external tensor to the file `location`, and makes those that could be copied refer to it."""
    size = 0
    for tensor in protos.tensors_in(model):
        entries = {entry.key: entry.value for entry in tensor.external_data} if tensor.data_location else {}
        offset, stated = entries.get("offset", "0"), entries.get("length", "")
        length = int(stated) if stated.isdecimal() else _bytes_in(tensor)
        if (
            offset.isdecimal()
            and length is not None
            and copy(entries.get("location", ""), int(offset), length)
        ):
            write(padding := _padding(length))
            _refer(tensor, location, size, length)
            size += length + len(padding)


def _bytes_in(tensor: Any) -> int | None:
    return byte_size(DTYPES.get(tensor.data_type, ""), math.prod(tensor.dims))


def _padding(length: int) -> bytes:
    return bytes(-length % _ALIGNMENT)


def _refer(tensor: Any, location: str, offset: int, length: int) -> None:
    tensor.data_location = messages().TensorProto.EXTERNAL
    del tensor.external_data[:]
    for key, value in {"location": location, "offset": offset, "length": length}.items():
        tensor.external_data.add(key=key, value=str(value))
