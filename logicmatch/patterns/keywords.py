"""Turns `Op(..., input=x)`, where `x` is a value, into an operand, as FX passes tensors by keyword.

The op keeps a hidden attribute, and a `passed_as` link ties the value to it. A label that nothing else uses as a
value stays an attribute's, as only the dump can tell.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace

from logicmatch.patterns.functions import FUNCTIONS, VALUE
from logicmatch.patterns.model import (
    ANY,
    Apply,
    Call,
    Condition,
    Exists,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Step,
    apply,
    labels_of,
    parts,
    value_labels,
)
from logicmatch.patterns.portable import portable_name

_WRAPPER = "higher_order.auto_functionalized"  # takes a kernel, and all else by keyword


def takes_keywords(call: Call) -> bool:
    """Whether a step could be an op of FX, all of which but one have a dot in their names."""
    return not any(portable_name(kind) or ("." not in kind and kind != "call_module") for kind in call.kinds)


def with_keyword_operands(
    pattern: Pattern, hidden: Callable[[], Label], outer: Set[Label] = frozenset()
) -> Pattern:
    """The pattern with each attribute that names a value turned into a link to that operand.

    `outer` are the labels that an enclosing pattern uses as values.
    """
    values = {*outer, *_used_as_values(pattern)}
    certain = {label for step in pattern.steps if not step.conditional for label in labels_of(step)}
    steps, links, linked = list[Step](), list[Condition](), list[Label]()
    for step in pattern.steps:
        passed = dict(_passed(step, values)) if isinstance(step, Call) and takes_keywords(step) else {}
        if isinstance(step, Call) and _lists_only_positional(step, passed):
            step = step._replace(rest=ANY)
        if passed and isinstance(step, Call):
            result = step.results[0] if step.results[:1] not in ((), (ANY,)) else hidden()
            attributes = [
                (key, Reference(hidden()) if key in passed else its) for key, its in step.attributes
            ]
            step = step._replace(results=(result, *step.results[1:]), attributes=tuple(attributes))
            for key, (labels, length) in passed.items():
                if step.conditional and not certain.issuperset(labels):
                    raise step.span.error(
                        f"inside a choice, `{key}` can only be given a value that an op outside it binds",
                        "Write a pattern for each branch.",
                    )
                for index, label in enumerate(labels):
                    place = Literal(key), Literal(index), Literal(length)
                    links.append(
                        Condition(apply("passed_as", Reference(label), Reference(result), *place), step.span)
                    )
                linked += [label for label in labels if label not in value_labels(pattern.steps)]
        steps.append(step)

    def inside(test: Expression) -> Expression:
        if isinstance(test, Exists):
            return test._replace(pattern=with_keyword_operands(test.pattern, hidden, values))
        return Apply(test.function, tuple(map(inside, test.arguments))) if isinstance(test, Apply) else test

    conditions = (*(Condition(inside(test), span) for test, span in pattern.conditions), *links)
    pattern = replace(pattern, steps=tuple(steps), conditions=conditions, linked=tuple(dict.fromkeys(linked)))
    return _with_values_in_replacements(pattern) if links else pattern


def _lists_only_positional(call: Call, passed: Mapping[str, tuple[list[Label], int]]) -> bool:
    """Whether a step is written as FX prints it. Its op then also has operands for the tensors that keywords pass."""
    if call.rest or not call.attributes:
        return False
    if len(call.operands) == 1 and call.kinds and all(kind.startswith(_WRAPPER) for kind in call.kinds):
        return True
    by_keyword = {label for labels, _ in passed.values() for label in labels}
    return bool(by_keyword) and by_keyword.isdisjoint(call.operands) and ANY not in call.operands


def _with_values_in_replacements(pattern: Pattern) -> Pattern:
    """The pattern with its replacements reading keyword operands as values.

    A replacement was read while these labels were attributes', of which it would make constants.
    """
    values = value_labels(pattern.steps).union(pattern.linked)
    same = {
        label: given.label
        for label, given, _ in pattern.computed
        if isinstance(given, Reference) and given.label in values
    }

    def renamed(labels: tuple[Label, ...]) -> tuple[Label, ...]:
        return tuple(same.get(label, label) for label in labels)

    replacements = tuple(
        one._replace(
            sources=renamed(one.sources),
            calls=tuple(call._replace(operands=renamed(call.operands)) for call in one.calls),
        )
        for one in pattern.replacements
    )
    computed = tuple(one for one in pattern.computed if one.label not in same)
    return replace(pattern, replacements=replacements, computed=computed)


def _passed(call: Call, values: Set[Label]) -> Iterator[tuple[str, tuple[list[Label], int]]]:
    """Each keyword that is given values: their labels, and the length of their list, which is 0 for one alone."""
    for key, given in call.attributes:
        if isinstance(given, Reference) and given.label in values:
            yield key, ([given.label], 0)
        elif isinstance(given, Apply):
            labels = [item.label for item in given.arguments if isinstance(item, Reference)]
            yield key, (labels, len(labels))


def _used_as_values(pattern: Pattern) -> Iterator[Label]:
    yield from value_labels(pattern.steps)
    lists = (given for step in pattern.steps if isinstance(step, Call) for _, given in step.attributes)
    for given in (given for given in lists if isinstance(given, Apply)):
        yield from (item.label for item in given.arguments if isinstance(item, Reference))
    expressions = [test for test, _ in pattern.conditions] + [its.expression for its in pattern.computed]
    made = (call for replacement in pattern.replacements for call in replacement.calls)
    expressions += [given for call in made for _, given in call.attributes]
    for part in (part for expression in expressions for part in parts(expression)):
        if isinstance(part, Exists):
            yield from (*_used_as_values(part.pattern), *filter(None, [part.within]))
        elif isinstance(part, Apply):
            pairs = zip(part.arguments, FUNCTIONS[part.function].parameters, strict=False)
            yield from (its.label for its, sort in pairs if sort == VALUE and isinstance(its, Reference))
