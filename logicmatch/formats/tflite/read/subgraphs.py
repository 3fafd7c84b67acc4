"""Reads each subgraph as a function. Its constants stay in the file until they are asked for."""

from __future__ import annotations

import struct
from collections.abc import Container
from functools import partial
from hashlib import sha256
from typing import Any

import tflite

from logicmatch.formats.common.source import Source
from logicmatch.formats.tflite.meaning import subgraphs_named
from logicmatch.formats.tflite.read import schema
from logicmatch.formats.tflite.read.sparsity import densified
from logicmatch.ir.digests import digest_of
from logicmatch.ir.parts import UNREAD, Attribute, Function, Op, Region, Type, Value
from logicmatch.ir.tensors import Bytes, Packed

_OMITTED = -1
_BLOCKWISE = 2  # among the kinds of quantisation details
# A flatbuffer has no checks of its own: a wrong offset shows as one of these.
BAD_OFFSET = (struct.error, IndexError, TypeError, ValueError, OverflowError, AttributeError)


class DamagedModelError(Exception):
    """An error in a model whose flatbuffer does parse."""


class ModelReader:
    """A reader of one model's subgraphs. `place` says how far the reading has come, for errors."""

    def __init__(self, source: Source) -> None:
        self.place = "its header"
        self.unknown_codes: set[int] = set()
        self.unknown_types: set[int] = set()
        self.op_details: dict[Op, dict[str, Attribute]] = {}
        self._source, self._data = source, memoryview(source.data)
        self._model = tflite.Model.GetRootAs(source.data)
        # Tables may share their parts, so that a small file could stand for a huge graph.
        self._spare_items = 4 * len(source.data)
        self._kinds: list[tuple[str, int]] = []
        self._tensors: dict[Value, Any] = {}
        self._values_of: dict[Region, list[Value]] = {}  # by the indices of their tensors
        self._siblings: dict[Value, list[Value]] = {}

    def functions(self) -> list[Function]:
        self._kinds = [self._kind(entry) for entry in self._tables(self._model, "OperatorCodes")]
        functions: dict[str, Function] = {}
        for index, subgraph in enumerate(self._tables(self._model, "Subgraphs")):
            self.place = f"subgraph {index}"
            name = self._name(subgraph, "subgraph", index, functions)
            functions[name] = Function(name, self._region(subgraph))
        if not functions:
            raise DamagedModelError("it has no subgraph")
        self.place = "its signatures"
        ordered = list(functions.values())
        for signature in self._tables(self._model, "SignatureDefs"):
            self._name_ends(ordered[signature.SubgraphIndex()], signature)
        return ordered

    def _name_ends(self, function: Function, signature: Any) -> None:
        """Names a function's inputs and outputs after its signature. Without one, callers go by position."""
        values, body = self._values_of[function.body], function.body
        inputs, outputs = (
            {
                values[entry.TensorIndex()]: schema.text(entry.Name())
                for entry in self._tables(signature, field)
            }
            for field in ("Inputs", "Outputs")
        )
        self._spend(len(body.arguments) + len(body.outputs))
        function.input_names = [inputs.get(value, "") for value in body.arguments]
        function.output_names = [outputs.get(value, "") for value in body.outputs]
        if self._model.SignatureDefsLength() > 1:
            function.details = {"signature": schema.text(signature.SignatureKey())}

    def details(self, value: Value) -> dict[str, Attribute]:
        """A value's details, which are read only when asked for, as a weight has a scale for each channel."""
        if (tensor := self._tensors.get(value)) is None:
            return {}
        self._source.check()
        stated = value.producer and value is value.producer.results[0] and value.producer.attributes
        try:
            found = {} if stated and "output_scale" in stated else self._quantisation(value)
            found |= {"type": tensor.Type()} if value.type.dtype is None else {}
            return found | ({"is_variable": True} if tensor.IsVariable() else {})
        except BAD_OFFSET:
            raise self._source.error(
                f"this TFLite model is corrupt, at the scales of `{value.name}`"
            ) from None

    def _quantisation(self, value: Value) -> dict[str, Attribute]:
        if (parameters := self._tensors[value].Quantization()) is None:
            return {}
        if parameters.DetailsType() == _BLOCKWISE and not schema.has_more_fields(parameters.Details(), 3):
            scales_at, zeros_at, size = (schema.integer(parameters.Details(), field) for field in range(3))
            held = [self._siblings[value][index] for index in (scales_at, zeros_at) if index >= 0]
            return {"block_size": size, "block_scales": tuple((digest_of(one) or b"").hex() for one in held)}
        if parameters.DetailsType():
            return {"quantisation": UNREAD}
        scales, zeros = schema.numbers(parameters, "Scale"), schema.numbers(parameters, "ZeroPoint")
        if len(scales) == 1:
            return {"scale": scales[0], "zero_point": zeros[0] if zeros else 0}
        axis = parameters.QuantizedDimension()
        return {"scale": scales, "zero_point": zeros, "quantized_dimension": axis} if scales else {}

    def _kind(self, entry: Any) -> tuple[str, int]:
        code = schema.builtin_code(entry)
        name = schema.enum_names("BuiltinOperator").get(code, f"BUILTIN_{code}")
        return (schema.text(entry.CustomCode()) or name if name == "CUSTOM" else name), code

    def _region(self, subgraph: Any) -> Region:
        place, tensors = self.place, self._tables(subgraph, "Tensors")
        # Before converters marked ranks, an empty shape always meant a scalar.
        marks_ranks = any(tensor.HasRank() for tensor in tensors)
        named: dict[str, Value] = {}
        for index, tensor in enumerate(tensors):
            self.place = f"{place}, tensor {index}"
            name = self._name(tensor, "tensor", index, named)
            named[name] = Value(name, self._type(tensor, marks_ranks))
        values = list(named.values())
        self.place = place
        region = Region(
            arguments=[value for value in self._values(subgraph, "Inputs", values) if value],
            outputs=[value for value in self._values(subgraph, "Outputs", values) if value],
        )
        tensor_of = dict(zip(values, tensors, strict=True))
        self._tensors |= tensor_of
        self._values_of[region] = values
        self._siblings |= dict.fromkeys(values, values)
        seen, made = set(region.arguments), set()
        for index, operator in enumerate(self._tables(subgraph, "Operators")):
            self.place = f"{place}, operator {index}"
            op = self._op(operator, values, tensor_of)
            seen.update(value for value in op.operands if value)
            for result in filter(None, op.results):
                if result in seen:
                    raise DamagedModelError(
                        f"`{result.name}` is made here, but was given, made or read before"
                    )
                seen.add(result)
                made.add(result)
            region.ops.append(op)
        for argument in region.arguments:
            argument.is_arg = True
        for index, (value, tensor) in enumerate(tensor_of.items()):
            if not (value.is_arg or value in made or tensor.IsVariable()):
                self.place = f"{place}, tensor {index}"
                self._make_constant(value, tensor)
        return region

    def _op(self, operator: Any, values: list[Value], tensor_of: dict[Value, Any]) -> Op:
        kind, code = self._kinds[operator.OpcodeIndex()]
        if code not in schema.enum_names("BuiltinOperator"):
            self.unknown_codes.add(code)
        attributes = schema.builtin_options(operator)
        if not all(0 <= index < self._model.SubgraphsLength() for index in subgraphs_named(attributes)):
            raise DamagedModelError("it names a subgraph that the model lacks")
        details: dict[str, Attribute] = {"options": UNREAD} if schema.has_newer_options(operator) else {}
        if raw := self._custom_options(operator):
            custom = schema.custom_options(raw)
            kept = {key: value for key, value in custom.items() if not subgraphs_named({key: value})}
            attributes |= kept
            if not (kept and kept == custom and schema.is_whole(tuple(kept.values()))):
                details["custom_options"] = sha256(raw).hexdigest()
        if inner := [value for value in self._values(operator, "Intermediates", values) if value]:
            details["intermediates"] = tuple(
                (str(one.type), *self._quantisation(one).values()) for one in inner
            )
        self._spend(sum(len(value) for value in attributes.values() if isinstance(value, tuple | str)))
        op = Op(kind, self._values(operator, "Inputs", values), self._values(operator, "Outputs", values))
        if op.results and op.results[0]:
            attributes |= _quantisation(tensor_of[op.results[0]].Quantization())
        op.attributes = attributes
        op.writes = [value for value in op.operands if value and tensor_of[value].IsVariable()]
        if details:
            self.op_details[op] = details
        return op

    def _custom_options(self, operator: Any) -> bytes:
        """The bytes of an op's custom options. A model of over 2 GB keeps them after its flatbuffer."""
        if (start := operator.LargeCustomOptionsOffset()) > 1:
            return bytes(self._beyond(start, self._spend(operator.LargeCustomOptionsSize())))
        return (
            operator.CustomOptionsAsNumpy().tobytes() if self._spend(operator.CustomOptionsLength()) else b""
        )

    def _type(self, tensor: Any, marks_ranks: bool) -> Type:
        sizes = schema.numbers(tensor, "ShapeSignature") or schema.numbers(tensor, "Shape")
        self._spend(len(sizes))
        if schema.dtype_of(tensor.Type()) is None:
            self.unknown_types.add(tensor.Type())
        shape = tuple(size if size >= 0 else None for size in sizes)
        return Type(
            schema.dtype_of(tensor.Type()), shape if shape or tensor.HasRank() or not marks_ranks else None
        )

    def _make_constant(self, value: Value, tensor: Any) -> None:
        if tensor.Buffer() >= max(1, self._model.BuffersLength()):
            raise DamagedModelError("it names a buffer that the model lacks")
        value.is_const, dtype, shape = True, value.type.dtype, schema.numbers(tensor, "Shape")
        raw = self._bytes(self._model.Buffers(tensor.Buffer())) if tensor.Buffer() else b""
        if dtype and min(shape, default=0) >= 0 and (raw or 0 in shape or tensor.Sparsity()):
            read = partial(self._elements, raw, tensor.Sparsity(), dtype, shape)
            value.type, value.tensor = Type(dtype, shape), Packed(dtype, shape, read)
            value.scalar = value.tensor.scalar()

    def _elements(self, raw: Bytes, sparsity: Any, dtype: str, shape: tuple[int, ...]) -> Bytes | None:
        self._source.check()
        try:
            if sparsity:
                return densified(sparsity, dtype, shape, raw)
        except (*BAD_OFFSET, KeyError):
            return None
        # An array over a mapped file would change with the file.
        return raw if isinstance(self._source.data, bytes) else bytes(raw)

    def _bytes(self, buffer: Any) -> bytes | memoryview:
        """A view of a buffer that loads none of it. A model of over 2 GB keeps buffers after its flatbuffer."""
        if buffer.Offset() <= 1:
            return memoryview(buffer.DataAsNumpy()) if buffer.DataLength() else b""
        return self._beyond(buffer.Offset(), buffer.Size())

    def _beyond(self, start: int, size: int) -> memoryview:
        if start + size > len(self._data):
            raise DamagedModelError("its data lies past the end of the file")
        return self._data[start : start + size]

    def _values(self, table: Any, field: str, values: list[Value]) -> list[Value | None]:
        indices = schema.numbers(table, field)
        self._spend(len(indices))
        if not all(_OMITTED <= index < len(values) for index in indices):
            raise DamagedModelError("it names a tensor that the subgraph lacks")
        return [None if index == _OMITTED else values[index] for index in indices]

    def _tables(self, table: Any, field: str) -> list[Any]:
        count = getattr(table, f"{field}Length")()
        self._spend(4 * count)
        return list(map(getattr(table, field), range(count)))

    def _name(self, table: Any, stem: str, index: int, taken: Container[str]) -> str:
        name = schema.text(table.Name())
        self._spend(len(name) // 16)
        while not name or name in taken:
            name = f"{name or stem}#{index}"
        return name

    def _spend(self, items: int) -> int:
        self._spare_items -= items
        if self._spare_items < 0:
            raise DamagedModelError("it lists more items than a file of its size can hold")
        return items


def _quantisation(parameters: Any) -> dict[str, Attribute]:
    """The scale and zero point of a tensor that has one scale, as every op's result has."""
    if parameters is None or parameters.ScaleLength() != 1:
        return {}
    zero_point = parameters.ZeroPoint(0) if parameters.ZeroPointLength() else 0
    return {"output_scale": parameters.Scale(0), "output_zero_point": zero_point}
