"""The choice-free forms of a pattern that `explain` tries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice

from logicmatch.compiler.plan import Plan
from logicmatch.compiler.planning import compile_variants
from logicmatch.explaining.requirements import Optionals
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Call, Either, Pattern, mentioned
from logicmatch.patterns.variants import OPEN, Variant, decisions, larger_first, variant_of

MOST_VARIANTS_TRIED = 16


def variants_to_try(pattern: Pattern, graph: Graph) -> tuple[dict[Plan, Optionals], bool]:
    """The plans for `explain` to try, and whether they are all that there are.

    Where there would be many, an optional op is left to the rules, and a branch whose op the dump lacks is dropped.
    """
    optionals: dict[int, int] = {}
    variants = list(islice(_variants(pattern, {}, None), MOST_VARIANTS_TRIED + 1))
    if len(variants) > MOST_VARIANTS_TRIED:
        optionals = _plain_optionals(pattern)
        variants = list(
            islice(_variants(pattern, dict.fromkeys(optionals, 0), graph), MOST_VARIANTS_TRIED + 1)
        )
    plans = compile_variants(pattern, larger_first(variants[:MOST_VARIANTS_TRIED]), graph.ops_by_kind)
    return {plan: _positions(plan.variant, optionals) for plan in plans}, len(variants) <= MOST_VARIANTS_TRIED


def _variants(pattern: Pattern, decided: Mapping[int, int], graph: Graph | None) -> Iterator[Variant]:
    makers = {label: step for step in pattern.steps for label in step.results}

    def is_possible(label: str) -> bool:
        step = makers.get(label)
        return not (
            graph
            and isinstance(step, Call)
            and step.kinds
            and graph.ops_by_kind.keys().isdisjoint(step.kinds)
        )

    pending = [decided]
    while pending:
        variant = variant_of(pattern, decided := pending.pop())
        index = next((index for index, option in variant.taken.items() if option == OPEN), None)
        if index is None:
            yield variant
        else:
            options = decisions(pattern, decided, index)
            possible = [
                one
                for one, label in zip(options, pattern.steps[index].operands, strict=True)
                if is_possible(label)
            ]
            pending += reversed(possible or options[:1])


def _plain_optionals(pattern: Pattern) -> dict[int, int]:
    """Maps each choice between an op and its own operand to that op's step. No condition may name its result."""
    named = {label for test, _ in pattern.conditions for label in mentioned(test)}
    calls = {
        step.results[0]: index
        for index, step in enumerate(pattern.steps)
        if isinstance(step, Call) and step.results
    }
    return {
        index: calls[step.operands[0]]
        for index, step in enumerate(pattern.steps)
        if isinstance(step, Either)
        and len(step.operands) == 2
        and step.operands[0] in calls.keys() - named
        and step.operands[1] in pattern.steps[calls[step.operands[0]]].operands
    }


def _positions(variant: Variant, optionals: Mapping[int, int]) -> Optionals:
    calls = [index for index, step in variant.parts.items() if isinstance(step, Call)]
    return {
        calls.index(call): variant.names[variant.pattern.steps[choice].operands[1]]
        for choice, call in optionals.items()
        if call in calls
    }
