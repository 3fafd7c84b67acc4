"""A pattern with some or all of its choices (`optional`, `|`, `maybe`) made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Apply,
    Call,
    Condition,
    Either,
    Exists,
    Label,
    Literal,
    Pattern,
    Reference,
    Step,
    Through,
    all_labels,
    apply,
    is_reported,
    labels_of,
    mentioned,
    parts,
    renamed,
    renamed_step,
    settled,
)

OPEN = -1
"""In place of an option: the choice is left to the rules."""

Branch = tuple[int, int]
"""The index of a choice's step, and one of its options."""

Scope = tuple[Branch, ...]
"""The open branches that lead to a step, outermost first. A step with none is in every match."""


class Removal(NamedTuple):
    """A `del` that names the call at `position` where all of `branches` are taken and all of `labels` are bound."""

    position: int
    condition: Condition
    branches: tuple[Branch, ...]
    labels: tuple[Label, ...]


@dataclass(eq=False, repr=False)
class Variant:
    """A pattern in which each choice is made or open, and the choices made have left every value one label.

    By the index of each step that can be present, `taken` gives the option chosen there (0 if it has none),
    `parts` the step unless renaming has done its work, and `scopes` where it is present. `names` maps the
    pattern's labels to the ones used here, and lacks those that are absent.
    """

    pattern: Pattern
    taken: Mapping[int, int]
    parts: Mapping[int, Step]
    scopes: Mapping[int, tuple[Scope, ...]]
    names: Mapping[Label, Label]
    calls: tuple[Call, ...]
    paths: tuple[Through, ...]
    conditions: tuple[Condition, ...]
    removals: tuple[Removal, ...]

    @property
    def steps(self) -> tuple[Call | Through, ...]:
        return self.calls + self.paths

    @cached_property
    def eithers(self) -> list[Either]:
        """The open choices, and the second names inside their branches."""
        return [step for step in self.parts.values() if isinstance(step, Either)]

    @cached_property
    def labels(self) -> list[Label]:
        steps: list[Step] = [*self.steps, *self.eithers]
        of_steps = (label for step in steps for label in all_labels(step))
        return list(dict.fromkeys([*of_steps, *self.pattern.linked]))

    @cached_property
    def reported(self) -> dict[Label, Label]:
        return {label: self.names[label] for label in self.pattern.labels if label in self.names}

    @cached_property
    def removed(self) -> dict[int, Condition]:
        """The `del` of each position in `calls` that has one."""
        return {removal.position: removal.condition for removal in self.removals}

    @property
    def order(self) -> tuple[int, ...]:
        """A sort key for variants with as many ops, in the order that `variants_of` gives them."""
        return tuple(self.taken.values())


def variants_of(pattern: Pattern) -> list[Variant]:
    """The variants of a pattern with every choice made.

    Those with more ops come first, and one that is left with no op is no variant.
    """
    made: list[dict[int, int]] = []
    pending: list[dict[int, int]] = [{}]
    while pending:
        decided = pending.pop()
        index = next((index for index, option in _present(pattern, decided).items() if option == OPEN), None)
        if index is None:
            made.append(decided)
            check_variant_count(pattern, len(made))
        else:
            pending += reversed(decisions(pattern, decided, index))
    return larger_first(variant_of(pattern, decided) for decided in made)


def decisions(pattern: Pattern, decided: Mapping[int, int], index: int) -> list[dict[int, int]]:
    """Extends `decided` by each option of one more choice."""
    return [{**decided, index: option} for option in range(len(pattern.steps[index].operands))]


def larger_first(variants: Iterable[Variant]) -> list[Variant]:
    return sorted((each for each in variants if each.calls), key=lambda each: (-len(each.calls), each.order))


def check_variant_count(pattern: Pattern, count: int) -> None:
    if count > limits.PATTERN_VARIANTS:
        raise pattern.span.error(
            f"the choices would have to be tried one by one, in more than {limits.PATTERN_VARIANTS} ways",
            "Use through() for runs of optional ops, or split the pattern.",
        )


def variant_of(pattern: Pattern, decided: Mapping[int, int]) -> Variant:
    """The variant in which some choices are made.

    `decided` gives the option of some choices, by their steps' indexes. The others stay open.
    """
    taken = _present(pattern, decided)
    scopes = _scopes(pattern, taken)
    steps, aliases = {}, {}
    for index, option in sorted(taken.items()):
        step = pattern.steps[index]
        if isinstance(step, Either) and option != OPEN and scopes[index] == ((),):
            aliases[step.results[0]] = step.operands[option]
        else:
            steps[index] = step
    names = _names(steps.values(), aliases, pattern.linked)
    omitted = {label: OMITTED for label in aliases if _root(label, aliases) == OMITTED}

    def rename(label: Label) -> Label:
        return names.get(label) or omitted.get(label, label)

    steps = {index: renamed_step(step, rename) for index, step in steps.items()}
    calls = [step for step in steps.values() if isinstance(step, Call)]
    paths = tuple(step for step in steps.values() if isinstance(step, Through))
    absent = {label for step in pattern.steps for label in all_labels(step)} - names.keys()
    conditions = [
        Condition(renamed(test, rename), span)
        for expression, span in pattern.conditions
        if (test := settled(expression, absent)) is not None
    ]
    if pattern.strict:
        calls = [_exact(call) for call in calls]
        conditions += _use_counts(calls, paths)
    kept = tuple(condition for condition in conditions if not _is_removal(condition))
    removals = tuple(_removals(filter(_is_removal, conditions), steps))
    return Variant(pattern, taken, steps, scopes, names, tuple(calls), paths, kept, removals)


def _makers(steps: Iterable[tuple[int, Step]]) -> dict[Label, int]:
    return {label: index for index, step in steps for label in step.results if label != ANY}


def _present(pattern: Pattern, decided: Mapping[int, int]) -> dict[int, int]:
    """The option at each step that can be present, in the order that they are met from the last step back."""
    steps, makers = pattern.steps, _makers(enumerate(pattern.steps))
    taken: dict[int, int] = {}
    needed = [index for index, step in enumerate(steps) if not step.conditional]
    while needed:
        if (index := needed.pop()) not in taken:
            step = steps[index]
            is_choice = isinstance(step, Either) and len(step.operands) > 1
            option = taken[index] = decided.get(index, OPEN) if is_choice else 0
            reads = [step.operands[option]] if is_choice and option != OPEN else step.operands
            needed += [makers[label] for label in reads if label in makers]
    return taken


def _scopes(pattern: Pattern, taken: Mapping[int, int]) -> dict[int, tuple[Scope, ...]]:
    """The branches in which each step is present.

    A conditional step is present wherever one that reads it is. Only its first two scopes are kept.
    """
    if OPEN not in taken.values():
        return dict.fromkeys(taken, ((),))
    steps, makers = pattern.steps, _makers(enumerate(pattern.steps))
    readers: dict[int, list[tuple[int, Scope]]] = {index: [] for index in taken}
    for index, option in taken.items():
        for slot, label in enumerate(steps[index].operands):
            if label in makers and (option in (OPEN, slot) or not isinstance(steps[index], Either)):
                readers[makers[label]].append((index, ((index, slot),) if option == OPEN else ()))
    scopes: dict[int, tuple[Scope, ...]] = {}
    order = TopologicalSorter({index: [reader for reader, _ in its] for index, its in readers.items()})
    for index in order.static_order():
        found = {(*outer, *branch) for reader, branch in readers[index] for outer in scopes[reader]}
        scopes[index] = _merged(found, pattern)[:2] if steps[index].conditional else ((),)
    return scopes


def _merged(scopes: set[Scope], pattern: Pattern) -> tuple[Scope, ...]:
    """Simplifies the scopes of a step. To be in every branch of a choice is to be wherever the choice is."""
    for depth in range(max(map(len, scopes)), 0, -1):
        choices = Counter((scope[:-1], scope[-1][0]) for scope in scopes if len(scope) == depth)
        scopes |= {
            outer for (outer, index), count in choices.items() if count == len(pattern.steps[index].operands)
        }
    return tuple(sorted(s for s in scopes if not any(s[:depth] in scopes for depth in range(len(s)))))


def _names(
    steps: Iterable[Step], aliases: Mapping[Label, Label], linked: Iterable[Label]
) -> dict[Label, Label]:
    bound = [*(label for step in steps for label in all_labels(step)), *linked]
    roots = {label: _root(label, aliases) for label in [*aliases, *aliases.values(), *bound]}
    bound_roots = {roots[label] for label in bound} - {OMITTED}
    # Rules read better with the user's name for a value than with a hidden one.
    preferred = {
        root: label for label, root in reversed(roots.items()) if is_reported(label) and not is_reported(root)
    }
    return {label: preferred.get(root, root) for label, root in roots.items() if root in bound_roots}


def _root(label: Label, aliases: Mapping[Label, Label]) -> Label:
    while label in aliases:
        label = aliases[label]
    return label


def _is_removal(condition: Condition) -> bool:
    return isinstance(condition.expression, Apply) and condition.expression.function == "removable"


def _removals(conditions: Iterable[Condition], steps: Mapping[int, Step]) -> Iterator[Removal]:
    """The removals of a variant.

    The `del` of an open choice's result names whichever op the branch that is taken leads to.
    """
    makers = _makers(steps.items())
    calls = [index for index, step in steps.items() if isinstance(step, Call)]
    for condition in conditions:
        labels = tuple(mentioned(condition.expression))
        waiting: list[tuple[Label, Scope]] = [(labels[0], ())]
        while waiting:
            label, branches = waiting.pop()
            index = makers.get(label, OPEN)
            if isinstance(step := steps.get(index), Call):
                yield Removal(calls.index(index), condition, branches, labels)
            elif isinstance(step, Either):
                for option, operand in enumerate(step.operands):
                    waiting.append((operand, (*branches, (index, option)) if step.operands[1:] else branches))


def _exact(call: Call) -> Call:
    rest = None if call.rest == ANY else call.rest
    return call._replace(rest=rest, results=call.results or (ANY,), exact_results=True)


def _use_counts(calls: list[Call], paths: tuple[Through, ...]) -> list[Condition]:
    """The conditions on use counts that `strict` adds.

    DRR's rule: a value that the pattern both makes and reads is used exactly as often as it is there.
    """
    steps: list[Call | Through] = [*calls, *paths]
    reads = Counter(label for step in steps for label in step.operands)
    return [
        Condition(
            apply("==", apply("uses", Reference(label)), Literal(reads[label])),
            call.span._replace(text=f"strict use count of {call.span.text}"),
        )
        for call in calls
        for label in call.results
        if reads[label] and label in labels_of(call)
    ]


def kinds_named(pattern: Pattern) -> list[str]:
    """Every op name in a pattern's steps and conditions."""
    kinds = [kind for step in pattern.steps if not isinstance(step, Either) for kind in step.kinds]
    for condition in pattern.conditions:
        for part in parts(condition.expression):
            if isinstance(part, Exists):
                kinds += kinds_named(part.pattern)
            elif isinstance(part, Apply) and part.function == "dominates":
                kinds += via_kinds(part)
    return list(dict.fromkeys(kinds))


def via_kinds(dominance: Apply) -> tuple[str, ...]:
    via = dominance.arguments[2]
    assert isinstance(via, Literal) and isinstance(via.value, tuple)
    return tuple(map(str, via.value))
