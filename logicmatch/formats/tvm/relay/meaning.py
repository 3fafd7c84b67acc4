"""What Relay's ops mean beyond their edges."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from functools import partial

from logicmatch.formats.common.details import details_of
from logicmatch.ir.dialect import Access, Callee, Dialect, Location
from logicmatch.ir.edits import NewOp
from logicmatch.ir.parts import Function, Op

_RESHAPES = frozenset(
    {"reshape", "dyn.reshape", "reshape_like", "contrib_reverse_reshape"}
    | {"squeeze", "expand_dims", "nn.batch_flatten"}
)
_EFFECTS = frozenset({"ref", "ref_read", "ref_write", "debug", "memory.kill", "vm.invoke_tvm_op"})
_PRINTED_DIGITS = 6
# The comment that closes a statement. Importers put the name of the model's own node in a span.
_SPAN = re.compile(r" span=((?:(?!\*/).)+?):(\d+):\d+ \*/;?$")


def has_effects(op: Op) -> bool:
    """A call that nothing reads can only be there for what it does."""
    if op.regions and op.kind != "relay.Function":
        return any(has_effects(inner) for region in op.regions for inner in region.ops)
    is_unread = not any(value and (value.users or value.returned) for value in op.results)
    return op.kind in _EFFECTS or (op.kind == "relay.Call" and is_unread and not isinstance(op, NewOp))


def _state_access(op: Op) -> Access | None:
    return "reads" if op.kind == "ref_read" else "changes" if has_effects(op) else None


def _callees(defined: Collection[tuple[int, str]], op: Op) -> list[Callee]:
    """A call of anything but a global has the function as its first operand."""
    name = op.attributes.get("callee")
    if not isinstance(name, str):
        return []
    if op.kind != "relay.Call":
        return [Callee(name)]
    if (op.region.function.module, name) in defined:
        return [Callee(name, op.operands)]
    maker = op.operands[0].producer if op.operands and op.operands[0] else None
    if maker and maker.kind == "relay.Function":
        return [Callee(name, op.operands[1:], maker.regions[0])]
    return [Callee(name)]


def _location(lines: Sequence[str], op: Op) -> Location | None:
    line = lines[op.origin[1] - 1] if op.origin else ""
    span = _SPAN.match(line, max(line.rfind(" span="), 0))
    if span is None:
        return None
    return Location(scope=span[1]) if span[2] == "0" else Location(f"{span[1]}:{span[2]}")


def spelling(op: Op) -> Hashable:
    """Ops whose keywords have the same text share one mapping of them. What a call means depends on its edges."""
    return op if op.kind == "relay.Call" else id(op.attributes)


def dialect(functions: Sequence[Function], lines: Sequence[str]) -> Dialect:
    return Dialect(
        _RESHAPES,
        has_effects=has_effects,
        callees=partial(_callees, {(function.module, function.name) for function in functions}),
        location=partial(_location, lines),
        printed_digits=_PRINTED_DIGITS,
        details=details_of,
        state_access=_state_access,
    )
