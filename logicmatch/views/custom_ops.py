"""What a custom op may write in place, where the dump does not say."""

from __future__ import annotations

import re
from collections.abc import Callable

from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value

# Ops that run code which the dump need not hold.
_CALLS = re.compile(
    r"custom-call|[\w.]+\.custom_call|(?:func|std|util|llvm|tt|emitc)\.call\w*|pd_op\.py_func|(?:relax|relay)\.Call"
    r"|relax\.(?:call_packed|call_py_func|call_builtin_with_ctx|invoke_closure|vm\.call_tir_dyn)|vm\.invoke_tvm_op"
)
# The namespaces whose ops the readers know. In any other, an op is custom.
_KNOWN = re.compile(
    r"(?:ai\.onnx|com\.microsoft|relax|relay|nn|dyn|image|vision|qnn|annotation|memory|pd_op|cinn_op|builtin|cf|shape"
    r"|func|std|util|affine|arith|math|scf|memref|tensor|vector|linalg|bufferization|tosa|[cm]hlo|stablehlo|sdy|flow"
    r"|tf|tfl|torch|aten|prims|operator|Tensor|higher_order|profiler)\."
)


def unstated_writes(
    graph: Graph, is_registered: Callable[[str], bool | None] = lambda kind: None
) -> dict[Op, list[Value]]:
    """The operands that each custom op may write. One whose results nothing reads is there for what it does.

    `is_registered` says whether the framework itself has a kind of op, or None if it cannot tell.
    """
    # FX's reader states them itself.
    kinds = () if graph.format == "fx" else graph.ops_by_kind
    custom = (kind for kind in kinds if _is_custom(kind, graph.format, is_registered(kind)))
    ops = (op for kind in custom for op in graph.ops_by_kind[kind])
    return {op: written for op in ops if _acts_unseen(op, graph) and (written := _writable(op, graph))}


def _is_custom(kind: str, format: str, is_registered: bool | None) -> bool:
    if is_registered is not None:
        return not is_registered
    if format == "tflite":
        return not kind.isupper()
    is_foreign = "." in kind and not _KNOWN.match(kind)
    return is_foreign or bool(_CALLS.fullmatch(kind))


def _acts_unseen(op: Op, graph: Graph) -> bool:
    if op.writes or any(value and value.use_count for value in op.results):
        return False
    callees = graph.callees(op)
    return not callees or not all(callee.body for callee in callees)


def _writable(op: Op, graph: Graph) -> list[Value]:
    operands = [value for value in op.operands if value and not value.is_const]
    if graph.format == "graphdef" and not op.region.outputs:
        # There an op that nothing reads is an output, and only variables can change.
        return [value for value in operands if value.type.dtype == "resource" or _is_variable(value, graph)]
    return operands


def _is_variable(value: Value, graph: Graph) -> bool:
    return value.producer is not None and value.producer.kind in graph.dialect.variables
