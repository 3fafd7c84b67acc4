"""Refuses a replacement whose types are known not to go together."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.ir.edits import Edit, NewConstant, NewOp, NewOpError
from logicmatch.ir.parts import Op, Type, Value
from logicmatch.meaning.shapes import MisfitError, Shape, broadcast, differ

ADVICE = "Cast or reshape it back, or extend the pattern to a value whose type stays the same."

# Elementwise ops that broadcast as numpy does. HLO's are among the bare lower-case names, and do not.
_BROADCASTING = re.compile(
    r"(?:aten\.|relax\.|pd_op\.|tf\.|(?=[A-Z]))"
    r"(?i:add(?:v2)?|sub(?:tract)?|mul(?:tiply)?|(?:real)?div(?:ide)?|pow(?:er)?|m(?:ax|in)imum|where|and|or"
    r"|(?:not_?)?equal|less|greater)(?:\.(?:Tensor\w*|default|self))?"
)
_RELAY_BROADCASTING = frozenset(
    {"add", "subtract", "multiply", "divide", "power", "maximum", "minimum", "where"}
)

Agreeing = Callable[[Op], Iterable[Value | None]]
"""The operands that must have one dtype."""


class ClashError(NewOpError):
    """A new op whose shapes do not fit, whatever the format that it is written in."""


def check_operands(edit: Edit, broadcasts: Callable[[Op], bool], agreeing: Agreeing) -> None:
    """Refuses a new op that `broadcasts` two operands whose dtypes or shapes do not go together."""
    for op in edit.items():
        if not (isinstance(op, NewOp) and broadcasts(op) and len(op.operands) == 2):
            continue
        dtypes = _dtypes(agreeing(op))
        # A mix that the dump has already is one that its producer takes.
        if len(dtypes) > 1 and not (op.like and _dtypes(op.like.operands) == dtypes):
            cause = f"the new `{op.kind}` cannot take both {' and '.join(dtypes)}"
            raise NewOpError(op, cause, "Cast one of them; a constant, with const(cast(value(k), dtype(x))).")
        with fitting(op):
            broadcast(*map(_shape, op.operands))


def check_replacements(edit: Edit, type_of: Callable[[Value], Type] = lambda value: value.type) -> None:
    """Refuses a replacement of another shape, unless all that reads it broadcasts it back."""
    for old, new in edit.replacements.items():
        check_replacement(edit, old, type_of(old), type_of(new), type_of)


def check_replacement(
    edit: Edit, old: Value, before: Type, after: Type, type_of: Callable[[Value], Type]
) -> None:
    """Refuses a replacement whose type does not fit.

    `before` is the type of a replaced value, and `after` that of its replacement.
    """
    if old.returned and clash(before, after):
        raise LogicmatchError(
            f"the output `{old.name}` is {before}, but its replacement is {after}", advice=ADVICE
        )
    if after.shape is None or not clash(Type(None, before.shape), after):
        return
    for reader in old.users:
        others = [type_of(edit.replacements.get(v, v)).shape for v in reader.operands if v and v is not old]
        is_relay = edit.graph.format == "relay"
        broadcasts = reader.kind in _RELAY_BROADCASTING if is_relay else _BROADCASTING.fullmatch(reader.kind)
        if not (broadcasts and _restores(others, before.shape, after.shape)):
            raise LogicmatchError(f"`{old.name}` is {before}, but its replacement is {after}", advice=ADVICE)


def _restores(others: Sequence[Shape | None], before: Shape | None, after: Shape) -> bool:
    """Whether an elementwise op with these other operands gives the same shape for either."""
    known = [shape for shape in others if shape is not None]
    try:
        return before is not None and reduce(broadcast, known, before) == reduce(broadcast, known, after)
    except MisfitError:
        return False


def clash(stated: Type, found: Type) -> bool:
    """Whether two types are known to differ."""
    if stated.dtype and found.dtype and stated.dtype != found.dtype:
        return True
    if stated.shape is None or found.shape is None:
        return False
    return len(stated.shape) != len(found.shape) or any(map(differ, stated.shape, found.shape))


def check_results(op: NewOp, types: Sequence[Type], olds: Mapping[Value, Value]) -> None:
    """Refuses an op that gives `types` where its results have others. `olds` has the value that each succeeds."""
    for value, type in zip(op.results, types, strict=False):
        if value and clash(value.type, type):
            cause = f"`{olds.get(value, value).name}` is {value.type}, but the new `{op.kind}` gives {type}"
            raise ClashError(op, cause, ADVICE)


@contextmanager
def fitting(op: NewOp) -> Iterator[None]:
    """Blames the op for shapes that do not fit."""
    try:
        yield
    except MisfitError as misfit:
        advice = "Reshape or cast its operands, or leave such matches out with an `assert`."
        raise ClashError(op, f"the new `{op.kind}` cannot {misfit}", advice) from None


def _dtypes(values: Iterable[Value | None]) -> Sequence[str]:
    """The dtypes that must agree. A literal takes its neighbour's, and booleans and complex may be promoted."""
    stated = (value.type.dtype for value in values if value and not isinstance(value, NewConstant))
    return sorted({dtype for dtype in stated if dtype and not dtype.startswith(("bool", "complex"))})


def _shape(value: Value | None) -> Shape:
    if isinstance(value, NewConstant):
        tensor = literal_tensor(value.literal)
        return tensor.shape if tensor else ()
    return (value and value.type.shape) or ()
