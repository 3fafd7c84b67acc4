"""Searches for renamings of a pattern's ops and labels that leave it as it was."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar

from logicmatch.facts.terms import attribute_term
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Apply,
    Call,
    Either,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Step,
    all_labels,
    is_reported,
    mentioned,
    renamed_step,
)

StepFilter = Callable[[int, int, bool], bool]
"""May this step become that one, with its two operands exchanged or not?"""

_Key = TypeVar("_Key")
_UNORDERED = ("and", "or", "==", "!=", "*", "+")
_MIRRORED = {">": "<", ">=": "<="}


class Automorphisms:
    """A search for the renamings that leave a pattern as it was."""

    def __init__(self, pattern: Pattern) -> None:
        # A label that only an edge binds is renamed through a step that stands for it, after the pattern's own.
        self._steps = (*pattern.steps, *(Either((), (label,), pattern.span) for label in pattern.linked))
        self._own_steps = len(pattern.steps)
        labels = {label for step in self._steps for label in all_labels(step)}
        self._conditions = [
            (expression, labels.intersection(mentioned(expression))) for expression, _ in pattern.conditions
        ]
        self._stated = {
            _canonical(expression, lambda label: label, labels) for expression, _ in self._conditions
        }
        self._labels = labels
        self._label_colours, self._colours = self._refined_colours()
        self.colours = self._colours[: self._own_steps]
        self._alike: dict[int, list[int]] = {}
        for index, colour in enumerate(self._colours):
            self._alike.setdefault(colour, []).append(index)

    def exists(
        self, allowed: StepFilter, label_allowed: Callable[[Label, Label], bool] | None = None
    ) -> bool:
        return self.first(allowed, label_allowed) is not None

    def may_flip(self, index: int, image: int) -> bool:
        """Whether a step could become another with its two operands exchanged."""
        step, other, colours = self._steps[index], self._steps[image], self._label_colours
        first, second = step.operands[-1:], other.operands[:1]
        return _commutes(step) and colours.get(*first, *first) == colours.get(*second, *second)

    def first(
        self, allowed: StepFilter, label_allowed: Callable[[Label, Label], bool] | None = None
    ) -> Mapping[Label, Label] | None:
        """The renaming of labels of one symmetry. A step is left where it is, if it can be."""
        steps = range(len(self._steps))
        options = [
            [
                (image, flip)
                for image in sorted(self._alike[self._colours[index]], key=index.__ne__)
                for flip in ((False, True) if self.may_flip(index, image) else (False,))
                if index >= self._own_steps or allowed(index, image, flip)
            ]
            for index in steps
        ]

        def extend(
            waiting: list[int], used: frozenset[int], renaming: Mapping[Label, Label]
        ) -> Mapping[Label, Label] | None:
            if not waiting:
                return renaming
            # Forced steps first, then the most constrained, so that a dead end shows at once.
            index = next((step for step in waiting if len(options[step]) == 1), None)
            if index is None:
                index = max(waiting, key=lambda step: self._bound(step, renaming))
            others = [step for step in waiting if step != index]
            for image, flip in options[index]:
                larger = None if image in used else self._unified(index, image, flip, renaming)
                if larger is None or (
                    label_allowed and not all(label_allowed(*pair) for pair in larger.items())
                ):
                    continue
                if self._keeps_conditions(renaming, larger):
                    whole = extend(others, used | {image}, larger)
                    if whole is not None:
                        return whole
            return None

        return extend(list(steps), frozenset(), {}) if all(options) else None

    def _bound(self, index: int, renaming: Mapping[Label, Label]) -> int:
        return sum(label in renaming for label in all_labels(self._steps[index]))

    def _unified(
        self, index: int, image: int, flip: bool, known: Mapping[Label, Label]
    ) -> dict[Label, Label] | None:
        renaming = dict(known)
        for label, other in zip(_slots(self._steps[index], flip), _slots(self._steps[image]), strict=True):
            if label in (ANY, OMITTED) or other in (ANY, OMITTED):
                fits = label == other
            elif label in renaming:
                fits = renaming[label] == other
            else:
                fits = (
                    self._label_colours[label] == self._label_colours[other]
                    and other not in renaming.values()
                )
                renaming[label] = other
            if not fits:
                return None
        return renaming

    def _keeps_conditions(self, before: Mapping[Label, Label], after: Mapping[Label, Label]) -> bool:
        return all(
            _canonical(expression, after.__getitem__, self._labels) in self._stated
            for expression, labels in self._conditions
            if labels <= after.keys() and not labels <= before.keys()
        )

    def _refined_colours(self) -> tuple[dict[Label, int], list[int]]:
        """Colours that any symmetry keeps. Most patterns' steps all differ in colour, which ends the search."""
        labels = _numbered({label: self._own_colour(label) for label in self._labels})
        while True:
            steps = _numbered({index: _shape(step, labels) for index, step in enumerate(self._steps)})
            places: dict[Label, list[tuple[int, int]]] = {label: [] for label in labels}
            for index, step in enumerate(self._steps):
                for slot, label in enumerate(_slots(step)):
                    if label in places:
                        places[label].append((steps[index], max(slot, 1) if _commutes(step) else slot))
            finer = _numbered({label: (labels[label], *sorted(places[label])) for label in labels})
            if len(set(finer.values())) == len(set(labels.values())):
                return labels, list(steps.values())
            labels = finer

    def _own_colour(self, label: Label) -> Hashable:
        roles = frozenset(
            _canonical(expression, lambda other: "self" if other == label else "other", self._labels)
            for expression, labels in self._conditions
            if label in labels
        )
        return is_reported(label), roles


def _numbered(colours: Mapping[_Key, Hashable]) -> dict[_Key, int]:
    numbers: dict[Hashable, int] = {}
    return {key: numbers.setdefault(colour, len(numbers)) for key, colour in colours.items()}


def _commutes(step: Step) -> bool:
    return isinstance(step, Call) and step.commutative


def _slots(step: Step, flip: bool = False) -> list[Label]:
    """Every place in a step that holds a label, operands first."""
    slots = [*(step.operands[::-1] if flip else step.operands), *_results(step)]
    if isinstance(step, Call):
        attributes = sorted(step.attributes, key=lambda pair: pair[0])
        slots += [
            step.rest or OMITTED,
            step.other_attributes or OMITTED,
            *(value.label for _, value in attributes if isinstance(value, Reference)),
        ]
    return slots


def _results(step: Step) -> tuple[Label, ...]:
    """The result labels of a step, such that `Op(x)` and `_ = Op(x)` say the same."""
    return () if step.results == (ANY,) else step.results


def _shape(step: Step, colours: Mapping[Label, Hashable]) -> Hashable:
    slots = [colours.get(label, label) for label in _slots(step)]
    layout = (type(step).__name__, len(step.operands), len(_results(step)), step.conditional)
    if not isinstance(step, Call):
        return layout, None if isinstance(step, Either) else step.kinds, *slots
    attributes = frozenset(
        (key, attribute_term(value.value) if isinstance(value, Literal) else None)
        for key, value in step.attributes
    )
    pair = frozenset(slots[:2]) if step.commutative else tuple(slots[:2])
    counted = len(step.results) if step.exact_results else None
    return layout, step.kinds, attributes, counted, step.any_result, pair, *slots[2:]


def _canonical(expression: Expression, rename: Callable[[Label], Hashable], outer: set[Label]) -> Hashable:
    """A key that is equal for conditions that differ only in the order of what commutes, or in `exists`' own labels."""
    if isinstance(expression, Reference):
        return "label", rename(expression.label)
    if isinstance(expression, Literal):
        return "literal", attribute_term(expression.value)
    if isinstance(expression, Apply):
        function = expression.function
        arguments = [_canonical(part, rename, outer) for part in _operands(expression)]
        if function in _MIRRORED:
            return _MIRRORED[function], *reversed(arguments)
        return (
            (function, frozenset(Counter(arguments).items()))
            if function in _UNORDERED
            else (function, *arguments)
        )
    names = {
        label: str(rename(label)) if label in outer else f"local {number}"
        for number, label in enumerate(mentioned(expression))
    }
    inner = expression.pattern
    steps = [_shape(renamed_step(step, lambda label: names.get(label, label)), {}) for step in inner.steps]
    return (
        tuple(steps),
        expression.within and names[expression.within],
        frozenset(_canonical(part, names.__getitem__, set(names)) for part, _ in inner.conditions),
    )


def _operands(expression: Apply) -> list[Expression]:
    """The arguments, with `(a * b) * c` taken as one product."""
    flat: list[Expression] = []
    for part in expression.arguments:
        nested = (
            isinstance(part, Apply) and part.function == expression.function and part.function in ("*", "+")
        )
        flat += _operands(part) if nested and isinstance(part, Apply) else [part]
    return flat
