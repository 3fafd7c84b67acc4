"""What TensorFlow's ops mean beyond their edges."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from logicmatch.formats.graphdef import details, registry
from logicmatch.formats.graphdef.records import Module
from logicmatch.ir.dialect import Callee, Dialect, Location
from logicmatch.ir.parts import Op, Value

_RESHAPES = frozenset({"Reshape", "Squeeze", "ExpandDims"})
_LOOPS_BACK = frozenset({"NextIteration", "RefNextIteration"})
# Stateful to TensorFlow, but a read is already kept between the writes around it.
_READS = frozenset({"ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VariableShape"})
_CALLS = frozenset({"PartitionedCall", "StatefulPartitionedCall"})
TRACED_FUNCTIONS = ("__inference_", "__forward_")
_FORWARDS = frozenset(
    reference + kind
    for kind in ("Identity", "IdentityN", "Switch", "Merge", "Enter", "Exit", "NextIteration")
    for reference in ("", "Ref")
)


def has_effects(op: Op) -> bool:
    definition = registry.registered(op.kind)
    return definition is None or (definition.is_stateful and op.kind not in _READS)


def _aliases(op: Op) -> list[tuple[Value, Value]]:
    """A tensor never changes. A variable does, and a handle or a reference to it can be passed on."""
    operands = op.operands[:1] if op.kind.endswith("Switch") else op.operands
    if op.kind not in _FORWARDS:
        operands = op.writes
    elif not op.kind.startswith("Ref"):
        operands = [value for value in operands if value and value.type.dtype == "resource"]
    return [(result, operand) for result in op.results if result for operand in operands if operand]


def _callees(modules: Sequence[Module], defined: Collection[tuple[int, str]], op: Op) -> list[Callee]:
    if op.origin is None:
        return []
    if (op.region.function.module, op.kind) in defined or op.kind.startswith(TRACED_FUNCTIONS):
        return [Callee(op.kind, op.operands)]
    node = details.node_of(modules, op)
    return [Callee(name, op.operands if op.kind in _CALLS else None) for name in node.callees]


def _location(op: Op) -> Location | None:
    scope = (op.own_name or "").rpartition("/")[0]
    return Location(scope=scope) if scope else None


def dialect(modules: Sequence[Module]) -> Dialect:
    defined = {(number, body.name) for number, module in enumerate(modules) for body in module.library}
    return Dialect(
        _RESHAPES,
        _LOOPS_BACK,
        has_effects,
        _aliases,
        partial(_callees, modules, defined),
        _location,
        op_details=partial(details.of_op, modules),
        runs_in_order=False,
        fetches_by_name=True,
        restated=partial(details.restated, modules),
        naming_keys=frozenset({"shared_name"}),
        variables=frozenset({"VarHandleOp", "Variable", "VariableV2"}),
        location_keys=frozenset({"debug_name", "frame_name"}),
    )
