"""Decides which of a pattern's choices are left to the rules, and which get a plan for each option.

A choice is left open unless its branches share a step with other choices' or cannot be joined to the rest, or
a symmetry moves it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from logicmatch.base import limits
from logicmatch.compiler.blocks import Choice, block_of, unreached
from logicmatch.patterns.model import (
    Call,
    Either,
    Label,
    Pattern,
    Step,
    all_labels,
    is_reported,
    labels_of,
    mentioned,
    renamed_step,
)
from logicmatch.patterns.symmetry import Ordering, symmetry_of
from logicmatch.patterns.variants import (
    OPEN,
    Variant,
    check_variant_count,
    decisions,
    larger_first,
    variant_of,
    variants_of,
)


@lru_cache(maxsize=256)
def ordered_variants(pattern: Pattern, most: int) -> dict[Variant, Ordering]:
    """The variants of a pattern, each with the ordering that breaks its symmetries.

    If breaking the symmetries would take more than `most` variants, the orderings are left incomplete.
    """
    symmetry = symmetry_of(pattern)
    if pattern.strict or not symmetry.pinned:
        return symmetry.orderings(open_choice_variants(pattern))
    variants = list(islice(_variants(pattern, symmetry.pinned), most + 1))
    if len(variants) <= most:
        return symmetry.orderings(larger_first(variants))
    return {variant: symmetry.partial_ordering(variant) for variant in open_choice_variants(pattern)}


@lru_cache(maxsize=256)
def open_choice_variants(pattern: Pattern) -> list[Variant]:
    """The fewest variants that the rules can do with, leaving the other choices open.

    Exact use counts differ with every choice, so `strict` leaves none open.
    """
    if pattern.strict:
        return variants_of(pattern)
    variants = list(islice(_variants(pattern, ()), limits.PATTERN_VARIANTS + 1))
    check_variant_count(pattern, len(variants))
    return larger_first(variants)


def _variants(pattern: Pattern, pinned: Collection[int]) -> Iterator[Variant]:
    """Yields the variants in which none of the `pinned` steps is an open choice, or lies in one."""
    pattern = _with_runs_nested(pattern)
    pending: list[dict[int, int]] = [{}]
    while pending:
        decided = pending.pop()
        variant = variant_of(pattern, decided)
        index = _choice_to_make(variant, pinned)
        if index is None:
            yield variant
        else:
            pending += decisions(pattern, decided, index)


def _choice_to_make(variant: Variant, pinned: Collection[int]) -> int | None:
    if OPEN not in variant.taken.values():
        return None
    for index, (scope, *others) in variant.scopes.items():
        if others or (scope and index in pinned):
            return scope[0][0]
        if index in pinned and variant.taken[index] == OPEN:
            return index
    block = block_of(variant)
    apart = unreached(block, {label for call in block.calls.values() for label in labels_of(call)})
    return next((part.index for part in reversed(apart) if isinstance(part, Choice)), None)


def _with_runs_nested(pattern: Pattern) -> Pattern:
    """The pattern with each run of like optional ops nested.

    Of two like optional ops in a row that nothing tells apart, the inner is there only if the outer is. Otherwise
    twelve optional casts would match six casts in 924 ways, all of them one match.
    """
    steps = list(pattern.steps)
    makers = {label: step for step in steps for label in step.results}
    mentions = Counter(label for step in steps for label in all_labels(step))
    told = {label for test, _ in pattern.conditions for label in mentioned(test)}

    def is_untold(label: Label, times: int) -> bool:
        return not is_reported(label) and label not in told and mentions[label] == times

    def optional_op(step: Step | None) -> Call | None:
        """The op of `optional(Op(inner))`, without the labels that only place it."""
        if not isinstance(step, Either) or len(step.operands) != 2 or not is_untold(step.operands[0], 2):
            return None
        call = makers.get(step.operands[0])
        if not isinstance(call, Call) or not call.conditional or call.operands[:1] != step.operands[1:]:
            return None
        blank = renamed_step(call, lambda label: "#" if label in step.operands else label)
        return blank._replace(span=pattern.span) if isinstance(blank, Call) else None

    innermost: dict[Label, Label] = {}
    for index, step in enumerate(steps):
        if (call := optional_op(step)) and is_untold(between := step.operands[1], 3):
            inner = makers.get(between)
            if inner and inner.conditional and optional_op(inner) == call:
                innermost[step.results[0]] = start = innermost.get(between, inner.operands[1])
                steps[index] = step._replace(operands=(step.operands[0], start))
    return replace(pattern, steps=tuple(steps)) if innermost else pattern
