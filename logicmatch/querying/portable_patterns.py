"""What a pattern that names `ml.` operations asks of its view, and how it is matched there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from logicmatch.facts import operations
from logicmatch.facts.operations import ANY_NUMBER, PREFIX
from logicmatch.meaning.view import Request
from logicmatch.patterns.axes import asks_for_ranks
from logicmatch.patterns.model import (
    ANY,
    Apply,
    Call,
    Condition,
    Either,
    Exists,
    Expression,
    Pattern,
    Step,
    Through,
    parts,
)
from logicmatch.patterns.portable import portable_name
from logicmatch.patterns.variants import kinds_named

_RELATING = ("used_by", "only_used_by", "dominates")
# The conditions that read nothing but the values and attributes that are bound.
_LOCAL = {
    "and",
    "or",
    "not",
    "when",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "approx",
    "splat",
    "tuple",
    "len",
    "index",
}
_LOCAL |= {"is_scalar", "is_tensor", "is_const", "is_arg", "rank", "name", "dtype", "value", "+", "-"}


def request_of(pattern: Pattern) -> Request:
    kinds = kinds_named(pattern)
    names = frozenset(name for kind in kinds if (name := portable_name(kind)))
    is_idiom = names == {pattern.name} and len(list(_calls(pattern))) == 1
    return Request(
        names,
        frozenset(kind for kind in kinds if not portable_name(kind)),
        frozenset(key for call in _calls(pattern) for key, _ in call.attributes),
        joins=_joins_ops(pattern),
        whole=not _is_local(pattern),
        literal=bool(pattern.conditions or pattern.strict) and not is_idiom,
        idioms_only=is_idiom,
        ranks=asks_for_ranks(pattern),
    )


def _calls(pattern: Pattern) -> Iterator[Call]:
    yield from (step for step in pattern.steps if isinstance(step, Call))
    for test in _tests(pattern):
        yield from _calls(test.pattern) if isinstance(test, Exists) else ()


def _tests(pattern: Pattern) -> Iterator[Expression]:
    return (part for condition in pattern.conditions for part in parts(condition.expression))


def _is_local(pattern: Pattern) -> bool:
    """Whether the ops that it names will do: it names each by its kind, and never asks what else is there."""
    is_named = all(isinstance(step, Either) or step.kinds for step in pattern.steps)
    asks_more = any(
        isinstance(test, Exists) or (isinstance(test, Apply) and test.function not in _LOCAL)
        for test in _tests(pattern)
    )
    return is_named and not pattern.strict and not asks_more


def _joins_ops(pattern: Pattern) -> bool:
    """Whether transparent ops could come between two of its parts."""
    ops = [step for step in pattern.steps if isinstance(step, Call | Through)]
    reads = Counter(label for step in ops for label in step.operands if label != ANY)
    is_related = any(
        isinstance(test, Exists) or (isinstance(test, Apply) and test.function in _RELATING)
        for test in _tests(pattern)
    )
    return len(ops) > 1 or is_related or max(reads.values(), default=0) > 1


def lenient(pattern: Pattern) -> Pattern:
    """The pattern with its `ml.` ops' last operands free to be left off or named, and those of sums and products to
    swap.
    """
    conditions = tuple(Condition(_lenient_test(test), span) for test, span in pattern.conditions)
    return replace(pattern, steps=tuple(map(_lenient_step, pattern.steps)), conditions=conditions)


def _lenient_test(test: Expression) -> Expression:
    if isinstance(test, Exists):
        return test._replace(pattern=lenient(test.pattern))
    return (
        Apply(test.function, tuple(map(_lenient_test, test.arguments))) if isinstance(test, Apply) else test
    )


def _lenient_step(step: Step) -> Step:
    if not isinstance(step, Call) or not step.kinds:
        return step
    table, names = operations.table(), [name for kind in step.kinds if (name := portable_name(kind))]
    if len(names) < len(step.kinds):
        return step
    signatures = {table.operands[name] for name in names}
    if ANY_NUMBER not in signatures:
        if len(step.operands) > max(map(len, signatures)):
            usage = f"{PREFIX}{names[0]}({', '.join(table.operands[names[0]])})"
            raise step.span.error(f"{PREFIX}{names[0]} has fewer operands than this", f"Write {usage}.")
        step = step._replace(rest=step.rest or ANY)
    if table.commutative.issuperset(names) and step.rest in (None, ANY) and 1 <= len(step.operands) <= 2:
        step = step._replace(operands=(*step.operands, ANY)[:2], commutative=True)
    return step
