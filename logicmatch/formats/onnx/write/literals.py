"""Chooses a literal's dtype by its op's schema, and builds the tensor that holds it."""

from __future__ import annotations

import json
from collections.abc import Container, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

from logicmatch.formats.onnx.attributes import schema_of
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import CODES, DTYPES
from logicmatch.ir.dtypes import checked_array
from logicmatch.ir.parts import Attribute
from logicmatch.ir.tensors import packed

if TYPE_CHECKING:
    from numpy.typing import NDArray

STANDARD_DOMAINS = ("", "ai.onnx.ml")
# Where a schema leaves the choice open. uint8 is what quantisation has by default.
_PREFERRED = ("int64", "int32", "float32", "uint8", "int8", "float64", "float16", "bool")


class Slot(NamedTuple):
    """An input or output of a schema. Slots with the same `variable` have one dtype, which is among those `allowed`."""

    variable: str | None
    allowed: tuple[str, ...]


class Signature(NamedTuple):
    """The parts of an op's schema that the writer needs, read once because each access to a schema is slow.

    `schema` is None for an op of onnxruntime's own, which ONNX's checker does not know.
    """

    schema: Any
    inputs: Sequence[Slot]
    outputs: Sequence[Slot]
    operand_counts: range
    result_counts: range
    attributes: dict[str, int]
    required: Sequence[str]

    def input(self, index: int) -> Slot:
        return self.inputs[min(index, len(self.inputs) - 1)]

    def output(self, index: int) -> Slot:
        return self.outputs[min(index, len(self.outputs) - 1)]


@cache
def signature_of(op_type: str, version: int, domain: str) -> Signature | None:
    if domain not in STANDARD_DOMAINS:
        return _contrib_signature(f"{domain}.{op_type}") if domain.startswith("com.microsoft") else None
    schema = schema_of(op_type, version, domain)
    if schema is None:
        return None if domain else _contrib_signature(op_type)
    fields = sorted(schema.attributes.items())
    return Signature(
        schema,
        list(map(_slot, schema.inputs)),
        list(map(_slot, schema.outputs)),
        range(schema.min_input, schema.max_input + 1),
        range(schema.min_output, schema.max_output + 1),
        {key: int(field.type.value) for key, field in fields},
        [key for key, field in fields if field.required],
    )


def is_runtime_op(kind: str, opset: int) -> bool:
    """Whether onnxruntime has this op in the default domain, though that opset of ONNX has not."""
    return "." not in kind and kind in contrib_table() and schema_of(kind, opset, "") is None


@cache
def contrib_table() -> Any:
    """The signatures of onnxruntime's own ops, as scripts/onnxruntime_op_table.py wrote them."""
    return json.loads(files(__package__).joinpath("contrib.json").read_bytes())


def _contrib_signature(kind: str) -> Signature | None:
    row = contrib_table().get(kind)
    if row is None:
        return None
    inputs, outputs = ([Slot(variable, tuple(names.split())) for variable, names in side] for side in row[:2])
    return Signature(None, inputs, outputs, range(*row[2]), range(*row[3]), *row[4:])


def _slot(parameter: Any) -> Slot:
    return Slot(parameter.type_str if parameter.is_homogeneous else None, dtypes_among(parameter.types))


def dtypes_among(types: Container[str]) -> tuple[str, ...]:
    name_of = messages().TensorProto.DataType.Name
    return tuple(dtype for code, dtype in DTYPES.items() if f"tensor({name_of(code).lower()})" in types)


def natural_dtype(literals: Iterable[Attribute]) -> str:
    pending, sorts = list(literals), set()
    while pending:
        item = pending.pop()
        if isinstance(item, tuple):
            pending += item
        else:
            sorts.add(float if isinstance(item, float) else type(item))
    return "float32" if float in sorts else "bool" if sorts == {bool} else "int64"


def chosen_dtype(literals: Sequence[Attribute], allowed: Sequence[str]) -> str:
    """The dtype of literals that no other operand settles: the first that holds them all, or else the first."""
    natural = natural_dtype(literals)
    choices = [dtype for dtype in (natural, *_PREFERRED, *allowed) if dtype in allowed] or [natural]
    for dtype in choices:
        try:
            for literal in literals:
                checked_array(literal, dtype)
        except ValueError:
            continue
        return dtype
    return choices[0]


def tensor_of(name: str, array: NDArray[Any]) -> Any:
    if array.dtype.name not in CODES:
        raise ValueError(f"ONNX has no tensors of {array.dtype.name}")
    code = CODES[array.dtype.name]
    return messages().TensorProto(name=name, data_type=code, dims=array.shape, raw_data=packed(array))
