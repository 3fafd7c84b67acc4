"""Finds the calls of a pattern that no op can fit, by their number of operands or the text of an attribute.

A check that expects no match would pass on any dump, so it is refused. A search is only warned.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from logicmatch.base import spelling
from logicmatch.compiler.goals import least_operands
from logicmatch.facts.operations import PREFIX
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import OMITTED, Apply, Call, Either, Exists, Literal, Pattern, parts
from logicmatch.patterns.opcodes import CustomName
from logicmatch.querying.names import Name, UnknownName, UnknownNames
from logicmatch.registries.registry import FORMATS, choices, registry_for, registry_of

# Their registries allow what any release takes, and one dump mostly has one count for each op.
_LOOSELY_COUNTED = ("relay", "pir", "tflite")

_Misfit = tuple[Name, UnknownName, bool]
"""A call, why nothing fits it, and whether that is sure of every dump of the format."""


class Misfits(NamedTuple):
    """The calls that no op of the dump fits: those that the registry rules out, and a warning for each other."""

    ruled_out: UnknownNames
    warnings: list[str]


def misfits(patterns: Iterable[Pattern], graph: Graph) -> Misfits:
    found = [one for pattern in patterns for one in _misfits(pattern, graph)]
    return Misfits(
        {name: why for name, why, is_sure in found if is_sure},
        [f"{why.cause}. {why.hint}" for _, why, is_sure in found if not is_sure],
    )


def warnings(pattern: Pattern, graph: Graph) -> Iterator[str]:
    """A search's warning for each misfit that is not right in another format."""
    for _, why, is_sure in _misfits(pattern, graph):
        if not (is_sure and why.is_foreign):
            yield f"{why.cause}. {why.hint}"


def _misfits(pattern: Pattern, graph: Graph) -> Iterator[_Misfit]:
    choices_made = [step for step in pattern.steps if isinstance(step, Either)]
    has_maybe = any(OMITTED in step.operands for step in choices_made)
    nullable = {OMITTED, *(step.results[0] for step in choices_made if has_maybe)}
    tests = [part for test, _ in pattern.conditions for part in parts(test)]
    for call in (step for step in pattern.steps if isinstance(step, Call) and step.kinds):
        if any(isinstance(kind, CustomName) for kind in call.kinds):
            continue
        yield from _wrong_count(call, least_operands(call, nullable), graph)
        for key, value in call.attributes:
            compared = (
                side
                for test in tests
                if isinstance(test, Apply) and test.function in ("==", "!=") and value in test.arguments
                for side in test.arguments
            )
            for text in [value] if isinstance(value, Literal) else compared:
                if isinstance(text, Literal) and isinstance(text.value, str):
                    yield from _wrong_text(call, key, text.value, graph)
    for test in tests:
        if isinstance(test, Exists):
            yield from _misfits(test.pattern, graph)


def _wrong_count(call: Call, least: int, graph: Graph) -> Iterator[_Misfit]:
    given = range(least, sys.maxsize if call.rest else len(call.operands) + 1)
    # An `ml.` call may leave parts out, and is refused elsewhere if it has too many.
    is_portable = any(kind.startswith(PREFIX) for kind in call.kinds)
    if is_portable or _some_op(call, graph, lambda op: len(op.operands) in given):
        return
    registry, kinds = registry_for(graph.format, graph.ops_by_kind), _own_kinds(call, graph)
    known = {kind: counts for kind in kinds if registry and (counts := registry.operand_counts(kind))}
    # In FX, an argument that is given by its name is an attribute.
    spare = len(call.attributes) if registry and registry.format == "fx" else 0

    def fits(counts: range | None) -> bool:
        return counts is not None and given.start < counts.stop and given.stop + spare > counts.start

    may_fit = any(map(fits, known.values()))
    if not kinds or (may_fit and graph.format not in _LOOSELY_COUNTED):
        return
    name, hint = Name(call.kinds, call=call), "Write `_` for any operand, and `...` for any further ones."
    if len(known) == len(kinds) and not may_fit:
        takes = ", and ".join(f"`{kind}` takes {_worded(counts)}" for kind, counts in known.items())
        cause = f"the pattern has {_worded(given)} where {takes}, so it can never match"
        is_foreign = any(
            fits(registry_of(one).operand_counts(kind)) for one in FORMATS for kind in call.kinds
        )
        yield name, UnknownName(call.span, cause, hint, is_foreign), True
    elif held := [len(op.operands) for op in _ops(call, graph)]:
        has = _worded(range(min(held), max(held) + 1))
        cause = f"the pattern has {_worded(given)} where each {_listed(kinds)} of the dump has {has}"
        yield name, UnknownName(call.span, cause, hint), False


def _wrong_text(call: Call, key: str, text: str, graph: Graph) -> Iterator[_Misfit]:
    if _some_op(call, graph, lambda op: op.attributes.get(key) == text):
        return
    registry, kinds = registry_for(graph.format, graph.ops_by_kind), _own_kinds(call, graph)
    known = [
        choices("ml" if kind.startswith(PREFIX) else registry.format if registry else "", kind, key)
        for kind in kinds
    ]
    name = Name(call.kinds, key, call=call)
    if kinds and all(known):
        texts = list(dict.fromkeys(one for its in known for one in its or ()))
        if text not in texts:
            cause = f'the `{key}` of {_listed(kinds)} is never "{text}", so it can never match'
            hint = spelling.did_you_mean(text, texts) or f"It is one of {', '.join(texts)}."
            is_foreign = any(
                text in (choices(one, kind, key) or ()) for one in FORMATS for kind in call.kinds
            )
            yield name, UnknownName(call.span, cause, hint, is_foreign), True
        return
    held = {value for op in _ops(call, graph) if isinstance(value := op.attributes.get(key), str)}
    for other in sorted(one for one in held if spelling.is_a_slip_of(text, one))[:1]:
        cause = f'no {_listed(kinds)} of the dump has `{key}="{text}"`'
        yield name, UnknownName(call.span, cause, f"Did you mean `{other}`?"), False


def _own_kinds(call: Call, graph: Graph) -> list[str]:
    """The call's op names, less those that the dump's format is known not to have."""
    registry = registry_for(graph.format, graph.ops_by_kind)
    return [
        kind
        for kind in call.kinds
        if kind in graph.ops_by_kind
        or kind.startswith(PREFIX)
        or not registry
        or registry.has(kind)
        or not registry.rules_on(kind)
    ]


def _some_op(call: Call, graph: Graph, fits: Callable[[Op], bool]) -> bool:
    """Whether an op of the dump fits. The first of its kind nearly always does, which spares making the others."""
    groups = [graph.ops_by_kind[kind] for kind in call.kinds if kind in graph.ops_by_kind]
    return any(fits(ops[0]) for ops in groups) or any(map(fits, _ops(call, graph)))


def _ops(call: Call, graph: Graph) -> list[Op]:
    is_there = any(kind in graph.ops_by_kind for kind in call.kinds)
    return [op for op in set(graph.samples()[0]) if op.kind in call.kinds] if is_there else []


def _listed(kinds: Sequence[str]) -> str:
    return " or ".join(f"`{kind}`" for kind in kinds)


def _worded(counts: range) -> str:
    most = "" if len(counts) == 1 else " or more" if counts.stop == sys.maxsize else f" to {counts[-1]}"
    return f"{counts.start}{most} operand{'s' * (counts != range(1, 2))}"
