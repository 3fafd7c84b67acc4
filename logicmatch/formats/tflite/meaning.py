"""What TFLite's ops mean beyond their edges."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from logicmatch.formats.common.effects import functions_with_effects
from logicmatch.ir.dialect import Access, Callee, Dialect, Location
from logicmatch.ir.parts import Attribute, Function, Op, Value

_RESHAPES = frozenset({"RESHAPE", "SQUEEZE", "EXPAND_DIMS", "STABLEHLO_RESHAPE"})
_CALLS = frozenset({"CALL", "STABLEHLO_COMPOSITE"})
_READS = frozenset({"READ_VARIABLE", "HASHTABLE_FIND", "HASHTABLE_SIZE"})
_RANDOM = frozenset({"RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL"})
_WITH_EFFECTS = _READS | _RANDOM | {"ASSIGN_VARIABLE", "CALL_ONCE", "HASHTABLE_IMPORT"}


def dialect(
    subgraphs: Sequence[Function],
    details: Callable[[Value], Mapping[str, Attribute]],
    op_details: Mapping[Op, Mapping[str, Attribute]],
) -> Dialect:
    def callees(op: Op) -> list[Callee]:
        arguments = op.operands if op.kind in _CALLS else None
        return [Callee(subgraphs[index].name, arguments) for index in subgraphs_named(op.attributes)]

    effectful = cache(lambda: functions_with_effects(subgraphs, _has_own_effects, callees))

    def has_effects(op: Op) -> bool:
        return _has_own_effects(op) or any((0, callee.name) in effectful() for callee in callees(op))

    def state_access(op: Op) -> Access | None:
        if op.kind in _READS:
            return "reads"
        # Each random op has a generator of its own.
        return "changes" if has_effects(op) and not op.writes and op.kind not in _RANDOM else None

    return Dialect(
        _RESHAPES,
        has_effects=has_effects,
        aliases=_aliases,
        callees=callees,
        location=_location,
        details=details,
        op_details=lambda op: op_details.get(op, {}),
        state_access=state_access,
    )


def subgraphs_named(options: Mapping[str, Attribute]) -> list[int]:
    named = [
        value
        for key, value in options.items()
        if key.endswith("_subgraph_index") or key in ("subgraph", "called_computations")
    ]
    indices = [index for one in named for index in (one if isinstance(one, tuple) else [one])]
    return [index for index in indices if isinstance(index, int)]


def _has_own_effects(op: Op) -> bool:
    return bool(op.writes or op.kind in _WITH_EFFECTS or op.attributes.get("has_side_effect"))


def _aliases(op: Op) -> list[tuple[Value, Value]]:
    """The runtime may let a reshape share its operand's memory."""
    pairs = zip(op.results[:1], op.operands, strict=False) if op.kind in _RESHAPES else ()
    return [(result, operand) for result, operand in pairs if result and operand]


def _location(op: Op) -> Location | None:
    """The converter names a tensor after the source ops that it came from, with `;` between them."""
    scope = op.source.name.partition(";")[0]
    return Location(scope=scope) if "/" in scope else None
