"""Warnings about patterns that are valid, but probably not what was meant."""

from __future__ import annotations

from collections.abc import Iterator

from logicmatch import spelling
from logicmatch.graph import Graph
from logicmatch.logic.joins import anchors, is_connected
from logicmatch.logic.symmetry import symmetry_of
from logicmatch.patterns.model import Call, Pattern
from logicmatch.patterns.variants import kinds_named

_OPS_SAMPLED = 200


def about_pattern(pattern: Pattern) -> Iterator[str]:
    variants = symmetry_of(pattern).variants
    if not is_connected(variants[0]):
        yield (
            f"the parts of `{pattern.name}` share no label, so every combination of their matches is a match"
        )


def about_op_names(pattern: Pattern, graph: Graph) -> Iterator[str]:
    named = kinds_named(pattern)
    for kind in named:
        if kind not in graph.ops_by_kind and (
            hint := spelling.did_you_mean(kind, graph.ops_by_kind.keys() - named)
        ):
            yield f"the dump has no op `{kind}`. {hint}"


def about_a_miss(pattern: Pattern, graph: Graph) -> Iterator[str]:
    """Slower checks, for when nothing matched."""
    for name in anchors(symmetry_of(pattern).variants[0]).values():
        names = {value.name for value in graph.values}
        if name not in names:
            yield f"the dump has no value `{name}`. {spelling.did_you_mean(name, names)}".strip()
    for call in pattern.steps:
        if isinstance(call, Call) and call.attributes:
            ops = [op for kind in call.kinds for op in graph.ops_by_kind.get(kind, ())]
            for key, _ in call.attributes:
                if ops and not any(key in op.attributes for op in ops):
                    hint = spelling.did_you_mean(
                        key, {key for op in ops[:_OPS_SAMPLED] for key in op.attributes}
                    )
                    yield f"no {' or '.join(call.kinds)} of the dump has an attribute `{key}`. {hint}".strip()
