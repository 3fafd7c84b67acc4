"""Lets a portable op's axis be written from either end: `axis=1` and `axis=-1` name one axis of a matrix.

A view counts from the end where the dump states the rank. So a pattern's number is compared either way, by the
rank of a further result that the view gives such ops. Where that rank is not stated, the place is undecided.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from logicmatch.facts import operations
from logicmatch.patterns.model import (
    ANY,
    Call,
    Condition,
    Exists,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    apply,
    parts,
)
from logicmatch.patterns.portable import portable_name

_WHOLE = "#whole"


def with_axes_either_way(pattern: Pattern, hidden: Callable[[], Label]) -> Pattern:
    steps, conditions = list(pattern.steps), list(pattern.conditions)
    for index, step in enumerate(steps):
        if isinstance(step, Call) and (wanted := dict(_numbered_axes(step))):
            axes, whole = Reference(hidden()), Reference(_WHOLE + hidden())
            others = [pair for pair in step.attributes if pair[0] not in wanted]
            results = (*(step.results or [ANY]), whole.label)
            steps[index] = step._replace(results=results, attributes=(*others, ("axes", axes)))
            for numbers in wanted.values():
                tests = [
                    _is_axis(apply("index", axes, Literal(at)), axis, whole)
                    for at, axis in enumerate(numbers)
                ]
                test = apply("and", apply("==", apply("len", axes), Literal(len(numbers))), *tests)
                conditions.append(Condition(test, step.span))
    return replace(pattern, steps=tuple(steps), conditions=tuple(conditions))


def asks_for_ranks(pattern: Pattern) -> bool:
    tests = (part for condition in pattern.conditions for part in parts(condition.expression))
    return any(
        asks_for_ranks(test.pattern)
        if isinstance(test, Exists)
        else isinstance(test, Reference) and test.label.startswith(_WHOLE)
        for test in tests
    )


def _numbered_axes(call: Call) -> Iterator[tuple[str, list[int]]]:
    """The attributes in which an `ml.` op is given its axes as numbers."""
    for key, value in call.attributes if call.kinds and len(call.results) <= 1 else ():
        if key in ("axis", "axes") and isinstance(value, Literal) and all(map(_has_axes, call.kinds)):
            listed = value.value if key == "axes" and isinstance(value.value, tuple) else (value.value,)
            numbers = [axis for axis in listed if isinstance(axis, int)]
            if numbers and len(numbers) == len(listed):
                yield key, sorted(numbers, key=lambda axis: (axis < 0, axis))


def _has_axes(kind: str) -> bool:
    """Whether a portable op works along a set of axes. A concatenation has one `axis`, as the dump numbers it."""
    return "axes" in operations.table().options.get(portable_name(kind) or "", ())


def _is_axis(stated: Expression, axis: int, whole: Reference) -> Expression:
    wanted, zero = Literal(axis), Literal(0)
    is_other_way = apply("<" if axis >= 0 else ">=", stated, zero)
    converted = apply("+" if axis >= 0 else "-", stated, apply("rank", whole))
    return apply(
        "or", apply("==", stated, wanted), apply("and", is_other_way, apply("==", converted, wanted))
    )
