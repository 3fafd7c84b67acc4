"""The functions that start a pattern, under TVM's names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from logicmatch.dpl.pattern_objects import DFPattern, as_operand, with_condition
from logicmatch.dpl.tree import SELF
from logicmatch.patterns.model import Apply, Literal, Reference, apply

if TYPE_CHECKING:
    from logicmatch.dpl.expressions import Expr
    from logicmatch.querying.match import Match
    from logicmatch.transform.outcome import Outcome

Fields = Iterable[DFPattern] | DFPattern | None
"""A call's arguments: a list or a tuple pattern; None is any."""

_ITSELF = Reference(SELF)


def wildcard() -> DFPattern:
    return DFPattern("value")


def is_op(name: str) -> DFPattern:
    """A pattern for an op. Call it with the operands; left uncalled, it is that op with any."""
    return DFPattern("kinds", kinds=(name,))


def is_var(name: str = "") -> DFPattern:
    """The value of that name; with none, any argument."""
    return _input(_is_named(name) if name else apply("is_arg", _ITSELF))


def is_dfv(name: str = "") -> DFPattern:
    """A value that an op makes and that its function does not return. Dumps are read without their blocks."""
    inner = apply("not", apply("or", *(apply(test, _ITSELF) for test in ("is_arg", "is_const", "is_output"))))
    return with_condition(wildcard(), apply("and", inner, _is_named(name)) if name else inner)


def is_gv(name: str = "") -> DFPattern:
    """A function of the module: call it, or pass it as a call's first operand. Alone, it is any call of it."""
    return DFPattern(
        "function", kinds=("relax.Call", "relay.Call"), attributes={"callee": name} if name else {}
    )


def is_tuple(fields: Iterable[DFPattern] | None, unordered: bool = False) -> DFPattern:
    """A pattern for a tuple. As an operand it stands for its fields, or with None for any."""
    parts = [as_operand(field) for field in fields or ()]
    listed = [...] if fields is None else parts
    return DFPattern("tuple", parts, fields=listed, unordered=unordered and fields is not None, called=True)


def is_const() -> DFPattern:
    return _input(apply("is_const", _ITSELF))


def is_tuple_get_item(tuple_value: DFPattern, index: int | None = None) -> DFPattern:
    """A pattern for one result of an op; with no index, for any of its results."""
    return tuple_value[None if index == -1 else index]


def has_attr(attrs: Mapping[str, Any], pattern: DFPattern | None = None) -> DFPattern:
    return (pattern or wildcard()).has_attr(attrs)


def has_dtype(dtype: str, pattern: DFPattern | None = None) -> DFPattern:
    return (pattern or wildcard()).has_dtype(dtype)


def has_shape(shape: Iterable[int | str | None], pattern: DFPattern | None = None) -> DFPattern:
    return (pattern or wildcard()).has_shape(shape)


def dominates(parent: DFPattern, path: DFPattern, child: DFPattern) -> DFPattern:
    return child.dominates(parent, path)


def used_by(producer: DFPattern, consumer: DFPattern, index: int = -1) -> DFPattern:
    return producer.used_by(consumer, index)


def only_used_by(producer: DFPattern, consumer: DFPattern, index: int = -1) -> DFPattern:
    return producer.only_used_by(consumer, index)


def is_call_tir(func_name: str, args: Fields = None) -> DFPattern:
    return _call("relax.call_tir", func_name, args)


def is_call_dps_packed(func_name: str, args: Fields = None) -> DFPattern:
    return _call("relax.call_dps_packed", func_name, args)


def is_call_packed(func_name: str, args: Fields = None) -> DFPattern:
    return _call("relax.call_packed", func_name, args)


def match(pattern: DFPattern, dump: object, *, root: bool = False) -> Match | None:
    return pattern.match(dump, root=root)


def partition(
    pattern: DFPattern,
    dump: object,
    attrs: Mapping[str, Any] | None = None,
    check: Callable[[Expr], Any] | None = None,
) -> Outcome:
    return pattern.partition(dump, attrs, check)


def _input(test: Apply) -> DFPattern:
    return with_condition(DFPattern("value", is_input=True), test)


def _call(kind: str, name: str, args: Fields) -> DFPattern:
    operands = args if isinstance(args, DFPattern) else is_tuple(args)
    return is_op(kind)(is_gv(name), operands)


def _is_named(name: str) -> Apply:
    """The condition that a value has a name, with or without the `%` that Relay prints before it."""
    spellings = dict.fromkeys([name, f"%{name.removeprefix('%')}"])
    return apply("or", *(apply("==", apply("name", _ITSELF), Literal(one)) for one in spellings))
