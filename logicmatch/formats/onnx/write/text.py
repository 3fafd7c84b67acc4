"""Prints a model in ONNX's text syntax, with the parts that `onnx.printer` leaves out."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from typing import Any

from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import DTYPES
from logicmatch.formats.onnx.write import protos

# The printer writes `...` for the elements of these, so a tensor of strings stands in.
_ELIDED = ("int2", "uint2", "int4", "uint4", "float4_e2m1fn", "complex64", "complex128")
_STAND_IN = "logicmatch_stand_in_"
# A default stands among a function's attributes, and its types before its body, as a first node.
_STAND_INS = re.compile(rf"\{{\s*{_STAND_IN}(\d+) = Op ?\(\)|\b{_STAND_IN}(\d+)")
_TENSOR_STAND_INS = re.compile(
    rf'\bstring((?:\[[\d,]*\])?(?: +(?:\w+|"(?:[^"\\]|\\.)*"))? *=? *)\{{"{_STAND_IN}tensor_(\d+)"\}}'
)


def as_text(model: Any) -> str:
    """The text of a model. This spoils `model`, as placeholders replace the parts that the printer leaves out."""
    from onnx import printer

    parts: list[str] = []

    def stand_in(proto: Any, form: str) -> str:
        text = printer.to_text(proto)
        parts.append(form.format(text[text.index("<") + 1 : text.rindex(">")]))
        return f"{_STAND_IN}{len(parts) - 1}"

    elided = list(_hide_elided(model))
    for function in model.functions:
        for attribute in function.attribute_proto:
            function.attribute.append(
                stand_in(messages().NodeProto(op_type="Op", attribute=[attribute]), "{}")
            )
        del function.attribute_proto[:]
        if function.value_info:
            name = stand_in(messages().GraphProto(name="g", value_info=function.value_info), "   <{}>\n{{")
            function.node.insert(0, messages().NodeProto(op_type="Op", output=[name]))
            del function.value_info[:]
    text: str = printer.to_text(model)
    if parts:
        text = _STAND_INS.sub(lambda found: parts[int(found[1] or found[2])], text)
    if elided:
        text = _TENSOR_STAND_INS.sub(lambda found: found[1].join(elided[int(found[2])]), text)
    return text + "\n"


def _hide_elided(model: Any) -> Iterator[tuple[str, str]]:
    """Replaces the tensors that the printer would elide, and gives the text of each one's type and elements."""
    tensors = [
        t for t in protos.tensors_in(model) if DTYPES.get(t.data_type) in _ELIDED and not t.data_location
    ]
    for number, tensor in enumerate(tensors):
        type_name = tensor.DataType.Name(tensor.data_type).lower()
        code = {"complex64": "f", "complex128": "d"}.get(type_name, "B")
        numbers = [*tensor.int32_data, *tensor.float_data, *tensor.double_data, *array(code, tensor.raw_data)]
        tensor.data_type = tensor.STRING
        tensor.ClearField("raw_data")
        tensor.string_data.append(f"{_STAND_IN}tensor_{number}".encode())
        yield type_name, f"{{{','.join(map(repr, numbers))}}}"
