"""ONNX's schemas, checker and shape inference, which the command reaches without the time that `import onnx` takes.

Each is first asked of onnx's extension. If that raises anything at all, the public function has the last word.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from logicmatch.formats.onnx.attributes import schema_of
from logicmatch.formats.onnx.messages import extension, messages


def faults() -> tuple[type[Exception], ...]:
    """The exceptions that the checker and shape inference raise."""
    from onnx import checker, shape_inference

    return (checker.ValidationError, shape_inference.InferenceError, ValueError, RuntimeError, IndexError)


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


def with_shapes(data: bytes, is_strict: bool = False) -> Any:
    """A model with the types that inference finds. If it `is_strict`, a clash of types or shapes is a fault."""
    with suppress(Exception):
        inferred = extension().shape_inference.infer_shapes(data, is_strict, is_strict, False)
        return messages().ModelProto.FromString(inferred)
    from onnx import shape_inference

    return shape_inference.infer_shapes(data, check_type=is_strict, strict_mode=is_strict)
