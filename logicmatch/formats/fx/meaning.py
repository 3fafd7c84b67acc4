"""What torch's ops mean beyond their edges.

`Region.origin` maps the names of a graph's attribute nodes to the paths that they fetch.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial

from logicmatch.formats.common.details import details_of
from logicmatch.formats.fx import schemas
from logicmatch.ir.dialect import Access, Callee, Dialect, Location
from logicmatch.ir.parts import ELEMENTS, NO_ATTRIBUTES, Attribute, Function, Op, Region, Value

OUTERMOST = "forward"

_RESHAPES = frozenset(
    [f"aten.{name}.default" for name in ("view", "view_copy", "_unsafe_view", "view_as", "_reshape_alias")]
    + [f"aten.{name}.default" for name in ("reshape", "reshape_as", "ravel", "squeeze", "unsqueeze")]
    + ["aten.flatten.using_ints", "aten.unflatten.int", "aten.squeeze.dim", "aten.squeeze.dims"]
    + [f"{owner}.{name}" for owner in ("torch", "Tensor") for name in ("reshape", "flatten", "unflatten")]
)
# Higher-order ops that run their one subgraph once, on the operands after it, less so many that are no values.
_WRAPPERS = {
    "higher_order.invoke_subgraph": 1,
    "higher_order.invoke_quant": 0,
    "higher_order.strict_mode": 0,
    "higher_order.tag_activation_checkpoint": 0,
    "higher_order.wrap": 0,
    "higher_order.wrap_activation_checkpoint": 0,
    "higher_order.wrap_with_autocast": 0,
    "higher_order.wrap_with_set_grad_enabled": 0,
}
# Python's own ways to a view, and the conversions that give back a tensor that needs none.
_PYTHON_VIEWS = re.compile(
    r"operator\.(?:getitem|pos)|getattr|torch\.(?:as_tensor|asarray)"
    r"|Tensor\.(?:bfloat16|bool|byte|char|cpu|cuda|double|float|half|int|long|short|type)"
)
_ACTS = re.compile(
    r"_?c10d\w*\..*|profiler\..*|higher_order\.(?:with_effects|print|triton_kernel_wrapper_mutation)"
    r"|torch\.(?:_assert|_check\w*|_C\._set_grad_enabled|amp\.autocast_mode\.\w+)|print"
)
_MODE_SWITCHES = frozenset(
    [f"torch.amp.autocast_mode._{way}_autocast" for way in ("enter", "exit")]
    + [f"torch.autograd.grad_mode._{way}_inference_mode" for way in ("enter", "exit")]
    + ["torch._C._set_grad_enabled", "torch._C._set_deterministic_algorithms", "torch.set_autocast_enabled"]
)
# One form of a graph prints these, and another does not.
_OPTIONAL_DETAILS = frozenset(("strides", "device", "storage_offset", "layout", "size", "hint"))


def is_literal(value: Value) -> bool:
    """Whether a value is written in place in a call.

    A node's name is a Python name, and of literals only `True` and the like are.
    """
    return value.is_const and (value.scalar is not None or not value.name.isidentifier())


def _details(value: Value) -> Mapping[str, Attribute]:
    if details := details_of(value):
        return details
    is_text = is_literal(value) and value.tensor is None and value.scalar is None
    return {ELEMENTS: value.name} if is_text else NO_ATTRIBUTES


def _state_access(op: Op) -> Access | None:
    """Random draws, collectives and assertions keep their order. Writes are ordered by their memory."""
    is_random = schemas.RANDOM in _traits(op.kind)
    return (
        "changes" if (is_random or not op.writes or _ACTS.fullmatch(op.kind)) and _has_effects(op) else None
    )


def _has_effects(op: Op) -> bool:
    if op.writes or op.kind in _MODE_SWITCHES or _ACTS.fullmatch(op.kind):
        return True
    traits, given = _traits(op.kind), op.attributes
    if schemas.RANDOM not in traits:
        return schemas.NO_RESULT in traits
    is_training = given.get("train", given.get("training", True))
    rate = given.get("dropout_p", given.get("dropout", given.get("p") if "dropout" in op.kind else None))
    return is_training is not False and rate != 0 and not ("attention" in op.kind and rate is None)


def aliases(op: Op) -> list[tuple[Value, Value]]:
    """The results of an op that may share memory with its operands, each with that operand.

    What a submodule or a subgraph does with its operands is not looked into, so it may return any.
    """
    traits = _traits(op.kind)
    if schemas.VIEWS_ANY in traits or op.kind.startswith(("higher_order.", "call_module")):
        shared = op.operands
    elif schemas.VIEWS_FIRST in traits or _PYTHON_VIEWS.fullmatch(op.kind):
        shared = [*op.operands[:1], *op.writes]
    else:
        shared = op.writes
    tensors = [value for value in dict.fromkeys(shared) if value and not (value.is_const and value.tensor)]
    return [(result, operand) for result in op.results if result for operand in tensors]


@lru_cache(maxsize=4096)
def _traits(kind: str) -> Collection[str]:
    """The traits of an op.

    `Tensor.view` and `torch.nn.functional.dropout` are taken for the ATen ops of their names.
    """
    is_python = kind.startswith(("torch.", "Tensor."))
    return schemas.traits(f"aten.{kind.rpartition('.')[2]}" if is_python else kind)


def _callees(defined: Collection[tuple[int, str]], op: Op) -> list[Callee]:
    """The functions that an op calls. Only a dump that has a submodule's own graph makes a plain call of it."""
    if not op.kind.startswith(("higher_order.", "call_module")):
        return []
    function = op.region.function
    prefix = "" if function.name == OUTERMOST else f"{function.name}."
    if op.kind == "call_module":
        name = f"{prefix}{op.attributes['target']}"
        return [Callee(name, op.operands if (function.module, name) in defined else None)]
    callees = []
    for slot, value in enumerate(op.operands):
        path = op.region.origin.get(value.name) if value else None
        if path and (function.module, prefix + path) in defined:
            arguments = op.operands[slot + 1 + _WRAPPERS[op.kind] :] if op.kind in _WRAPPERS else None
            callees.append(Callee(prefix + path, arguments))
    return callees


def dialect(
    functions: Sequence[Function],
    location: Callable[[Op], Location | None],
    restated: Callable[[Op | Region], Mapping[str, str]],
) -> Dialect:
    callees = partial(_callees, {(function.module, function.name) for function in functions})
    return Dialect(
        _RESHAPES,
        frozenset(),
        _has_effects,
        aliases,
        callees,
        location,
        details=_details,
        mode_switches=_MODE_SWITCHES,
        type_checks=frozenset({"aten._assert_tensor_metadata.default"}),
        optional_details=_OPTIONAL_DETAILS,
        state_access=_state_access,
        restated=restated,
    )
