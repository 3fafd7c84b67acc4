"""ONNX's schemas, checker, inference and converter, which the command reaches without waiting for `import onnx`.

Each is first asked of onnx's extension. If that raises anything at all, the public function has the last word.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from logicmatch.formats.onnx.attributes import schema_of
from logicmatch.formats.onnx.messages import extension, messages

# The IR version that each opset needs, from 1 on.
_IR_VERSIONS = (3, 3, 3, 3, 3, 3, 3, 3, 4, 5, 6, 7, 7, 7, 8, 8, 8, 8, 9, 9, 10, 10, 11, 12)


def faults() -> tuple[type[Exception], ...]:
    """The exceptions that these functions raise. Ask only once one has been raised."""
    from onnx import checker, shape_inference, version_converter

    own = checker.ValidationError, shape_inference.InferenceError, version_converter.ConvertError
    return (*own, ValueError, RuntimeError, IndexError)


def ir_version_for(opset: int) -> int | None:
    """The first IR version that has this opset, or None if the installed onnx does not know it."""
    if 0 < opset <= len(_IR_VERSIONS):
        return _IR_VERSIONS[opset - 1]
    from onnx import defs, helper

    if not 0 < opset <= defs.onnx_opset_version():
        return None
    return helper.find_min_ir_version_for([helper.make_opsetid("", opset)], ignore_unknown=True)


def schema(op_type: str, version: int, domain: str) -> Any:
    """An op's schema, or None if this opset lacks it. Its attributes may lack their defaults."""
    with suppress(Exception):
        return extension().defs.get_schema(op_type, min(version, 2**31 - 1), domain)
    return schema_of(op_type, version, domain)


def check_model(data: bytes) -> None:
    with suppress(Exception):
        extension().checker.check_model(data)
        return
    from onnx import checker

    checker.check_model(data)


def check_nodes(nodes: Sequence[Any], ir_version: int, opsets: Mapping[str, int]) -> None:
    """Raises for a node that does not fit its op's schema."""

    def context_in(module: Any) -> Any:
        context = module.CheckerContext()
        context.ir_version, context.opset_imports = ir_version, dict(opsets)
        return context

    with suppress(Exception):
        own = extension().checker
        context, scope = context_in(own), own.LexicalScopeContext()
        for node in nodes:
            own.check_node(node.SerializeToString(), context, scope)
        return
    from onnx import checker

    context = context_in(checker.C)
    for node in nodes:
        checker.check_node(node, context)


def with_shapes(data: bytes, is_strict: bool = False, follows_sizes: bool = False) -> bytes:
    """A model with the types that inference finds.

    If it `is_strict`, a clash is a fault. If it `follows_sizes`, it also works out the numbers in computed shapes.
    """
    with suppress(Exception):
        return bytes(extension().shape_inference.infer_shapes(data, is_strict, is_strict, follows_sizes))
    from onnx import shape_inference

    model = shape_inference.infer_shapes(data, is_strict, is_strict, follows_sizes)
    return bytes(model.SerializeToString())


def in_opset(model: Any, opset: int) -> Any:
    with suppress(Exception):
        return parsed(extension().version_converter.convert_version(model.SerializeToString(), opset))
    from onnx import version_converter

    return version_converter.convert_version(model, opset)


def parsed(data: bytes) -> Any:
    return messages().ModelProto.FromString(data)
