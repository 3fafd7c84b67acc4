"""What HLO's ops mean beyond their edges."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from logicmatch.formats.common.details import details_of
from logicmatch.formats.common.effects import functions_with_effects
from logicmatch.ir.dialect import Callee, Dialect, Location
from logicmatch.ir.parts import Attribute, Function, Op, Value

COMPUTATION_KEYS = (
    *("to_apply", "calls", "condition", "body", "select", "scatter", "true_computation"),
    *("false_computation", "branch_computations", "called_computations"),
)
"""The attributes that name computations."""

_RESHAPES = frozenset({"reshape", "dynamic-reshape"})
_PLAIN_CALLS = ("call", "fusion")
_WITH_EFFECTS = frozenset(
    {"infeed", "outfeed", "send", "send-done", "recv", "recv-done", "rng", "rng-get-and-update-state"}
)
# With a channel, other programs or partitions wait for these.
_COLLECTIVES = ("all-", "collective-", "reduce-scatter", "ragged-all-to-all")


def dialect(functions: Sequence[Function], location: Callable[[Op], Location | None]) -> Dialect:
    effectful = cache(lambda: functions_with_effects(functions, _has_own_effects, _callees))

    def has_effects(op: Op) -> bool:
        return _has_own_effects(op) or any(
            (op.region.function.module, name) in effectful() for name in computations_named(op.attributes)
        )

    return Dialect(
        _RESHAPES,
        has_effects=has_effects,
        aliases=_aliases,
        callees=_callees,
        location=location,
        details=details_of,
        location_keys=frozenset({"origin"}),
    )


def computations_named(attributes: Mapping[str, Attribute]) -> list[str]:
    named = [attributes[key] for key in COMPUTATION_KEYS if key in attributes]
    return [str(name) for one in named for name in (one if isinstance(one, tuple) else [one])]


def _callees(op: Op) -> list[Callee]:
    arguments = op.operands if op.kind in _PLAIN_CALLS else None
    return [Callee(name, arguments) for name in computations_named(op.attributes)]


def _has_own_effects(op: Op) -> bool:
    return (
        op.kind in _WITH_EFFECTS
        or op.attributes.get("custom_call_has_side_effect") is True
        or (op.kind.startswith(_COLLECTIVES) and "channel_id" in op.attributes)
    )


def _aliases(op: Op) -> list[tuple[Value, Value]]:
    pairs = zip(op.results, op.operands, strict=False) if op.kind == "bitcast" else ()
    return [(result, operand) for result, operand in pairs if result and operand]
