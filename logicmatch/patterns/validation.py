"""Refuses patterns that cannot mean anything, whichever syntax they came from."""

from __future__ import annotations

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from logicmatch.patterns.functions import ATTRIBUTE, ATTRIBUTES, LIST, TRUTH, VALUE
from logicmatch.patterns.model import (
    ANY,
    Apply,
    Call,
    Exists,
    Label,
    Pattern,
    Step,
    all_labels,
    attribute_labels,
    labels_of,
    mentioned,
    parts,
)
from logicmatch.patterns.typecheck import TypeChecker, shown


def validated(pattern: Pattern, outer: Mapping[Label, str] | None = None) -> Pattern:
    if not any(isinstance(step, Call) for step in pattern.steps):
        raise pattern.span.error("the pattern has no op", "Name at least one, as in `y = Relu(x)`.")
    makers = _makers(pattern)
    _refuse_cycles(makers)
    sorts = _sorts(pattern, outer or {})
    for expression, span in pattern.conditions:
        TypeChecker(sorts, makers, span).expect(expression, TRUTH)
        for part in parts(expression):
            if isinstance(part, Exists):
                _validate_nested(part.pattern, sorts)
    _validate_computed(pattern, sorts, makers)
    return pattern


def _validate_nested(inner: Pattern, sorts: Mapping[Label, str]) -> None:
    validated(inner, sorts)
    own = {label for step in inner.steps for label in all_labels(step)}.union(inner.linked)
    for expression, span in inner.conditions:
        for label in mentioned(expression):
            if label in sorts and label not in own:
                raise span.error(
                    f"no op inside {inner.name} reads `{shown(label)}`", f"Assert this outside {inner.name}."
                )


def _validate_computed(pattern: Pattern, bound: Mapping[Label, str], makers: Mapping[Label, Step]) -> None:
    sorts = dict(bound)
    for label, expression, span in pattern.computed:
        if label in sorts:
            raise span.error(
                f"`{shown(label)}` is a new constant, so no op of the pattern can read or make it",
                'Use it inside replace(...). For the dump\'s own op, write op("const")(...).',
            )
        TypeChecker(sorts, makers, span, computes=True).expect_numbers(expression)
        sorts[label] = VALUE
    for call in (call for replacement in pattern.replacements for call in replacement.calls):
        checker = TypeChecker(sorts, makers, call.span, computes=True)
        for _, expression in call.attributes:
            if isinstance(expression, Apply):
                checker.expect_plain(expression)
        if call.other_attributes and sorts.get(call.other_attributes) != ATTRIBUTES:
            name = shown(call.other_attributes)
            raise call.span.error(
                f"the pattern does not bind `{name}` to {ATTRIBUTES}", f"Bind it first: `Op(x, **{name})`."
            )


def _makers(pattern: Pattern) -> dict[Label, Step]:
    makers: dict[Label, Step] = {}
    for step in pattern.steps:
        for label in step.results:
            if label in makers:
                raise step.span.error(f"`{shown(label)}` is assigned twice", "Give each value its own label.")
            if label != ANY:
                makers[label] = step
    return makers


def _refuse_cycles(makers: Mapping[Label, Step]) -> None:
    try:
        TopologicalSorter({label: step.operands for label, step in makers.items()}).prepare()
    except CycleError as fault:
        label = max(fault.args[1], key=lambda name: not name.startswith("#"))
        raise makers[label].span.error(
            f"the pattern is cyclic: `{shown(label)}` is computed from itself",
            "Give the operand and the result different labels.",
        ) from None


def _sorts(pattern: Pattern, outer: Mapping[Label, str]) -> dict[Label, str]:
    sorts = dict(outer) | dict.fromkeys(pattern.linked, VALUE)
    for step in pattern.steps:
        uses = [(label, VALUE) for label in labels_of(step)]
        uses += [(label, ATTRIBUTE) for label in attribute_labels(step)]
        if isinstance(step, Call) and step.rest and step.rest != ANY:
            uses.append((step.rest, LIST))
        if isinstance(step, Call) and (others := step.other_attributes):
            if sorts.get(others) == ATTRIBUTES:
                raise step.span.error(f"`**{shown(others)}` is bound twice", "Give each op's its own label.")
            uses.append((others, ATTRIBUTES))
        for label, sort in uses:
            if sorts.setdefault(label, sort) != sort:
                raise step.span.error(
                    f"`{shown(label)}` is both {sorts[label]} and {sort}", "Give them different labels."
                )
    return sorts
