"""What Relax's ops mean beyond their edges."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from logicmatch.formats.common.details import details_of
from logicmatch.formats.tvm.read.definitions import KernelText
from logicmatch.ir.dialect import Access, Callee, Dialect
from logicmatch.ir.edits import NewOp
from logicmatch.ir.parts import Definition, Function, Op, Value

if TYPE_CHECKING:
    from logicmatch.ir.kernels import Kernel

_SIZE_KEYS = frozenset(
    {"tir_vars", "begin", "end", "tir_var_upper_bound", "tir_var_lower_bound", "elements", "type"}
)
_RESHAPES = frozenset({"relax.reshape", "relax.flatten", "relax.squeeze", "relax.expand_dims"})
_IMPURE = tuple(
    f"relax.{name}"
    for name in (
        "print",
        "assert_op",
        "call_packed",
        "call_py_func",
        "call_builtin_with_ctx",
        "invoke_closure",
    )
)
_RUNTIME = ("relax.vm.", "relax.memory.alloc", "relax.memory.kill", "relax.builtin.alloc")
_VIEWS = _RESHAPES | {
    *("relax.match_cast", "relax.to_vdevice", "relax.hint_on_device", "relax.builtin.stop_lift_params"),
    *(
        "relax.memory.view",
        "relax.memory.ensure_zero_offset",
        "relax.memory.alloc_tensor",
        "relax.vm.alloc_tensor",
    ),
}


def has_effects(op: Op) -> bool:
    """The graph does not say whether a callee is pure, but only a pure one may be called by a pure function."""
    if op.kind == "relax.If":
        return any(has_effects(inner) for region in op.regions for inner in region.ops)
    if op.kind == "relax.Call" and not isinstance(op, NewOp):
        return not op.results or allows_effects(op)
    return bool(op.writes) or is_impure(op.kind)


def _state_access(op: Op) -> Access | None:
    return "changes" if has_effects(op) else None


def is_impure(kind: str) -> bool:
    return kind in _IMPURE or kind.startswith(_RUNTIME)


def allows_effects(op: Op) -> bool:
    """Whether the innermost function around it may be impure."""
    parent = op.region.parent
    while parent and parent.kind != "relax.Function":
        parent = parent.region.parent
    attributes = (parent or op.region.function).attributes
    return attributes.get("pure") is False or bool(attributes.get("relax.force_pure"))


def _aliases(op: Op) -> list[tuple[Value, Value]]:
    is_view = op.kind in _VIEWS or op.attributes.get("callee") == "vm.builtin.reshape"
    shared = op.operands[:1] if is_view else op.writes
    return [(result, operand) for result in op.results if result for operand in shared if operand]


def _callees(defined: Collection[tuple[int, str]], op: Op) -> list[Callee]:
    """Kernels and packed functions are in other languages, so they are only named."""
    name = op.attributes.get("callee")
    if not isinstance(name, str):
        return []
    if op.kind != "relax.Call":
        return [Callee(name)]
    is_global = (op.region.function.module, name) in defined
    first = op.operands[0] if op.operands else None
    maker = first and first.producer
    if first and maker and maker.kind == "relax.Function" and (first.name == name or not is_global):
        return [Callee(name, op.operands[1:], maker.regions[0])]
    return [Callee(name, op.operands if is_global else None)]


def _read_kernel(definition: Definition) -> Kernel | None:
    from logicmatch.formats.tvm.relax.read.kernels import read_kernel

    text = definition.attributes
    return read_kernel("\n".join(text.lines)) if isinstance(text, KernelText) else None


def dialect(functions: Sequence[Function]) -> Dialect:
    callees = partial(_callees, {(function.module, function.name) for function in functions})
    return Dialect(
        _RESHAPES,
        has_effects=has_effects,
        aliases=_aliases,
        callees=callees,
        details=details_of,
        read_kernel=_read_kernel,
        state_access=_state_access,
        size_keys=_SIZE_KEYS,
    )
