"""The near misses of an idiom: the candidates that its rules have refuted, and what comes nearest to its formulas."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from logicmatch.explaining.causes import Cause
from logicmatch.explaining.explanation import Miss
from logicmatch.facts import library, operations
from logicmatch.ir.graph import Graph
from logicmatch.meaning.program import Depth, meaning_of
from logicmatch.patterns.model import Call, Pattern, value_labels
from logicmatch.patterns.text.parsing import parse_patterns
from logicmatch.querying.portable import anchor_in

_REASONS = {
    "placed": "reads one value in two layouts, so its steps do not agree on their axes",
    "reduced": "has steps that reduce different axes",
    "along": "has a {} that does not run along the axes that it normalises",
    "centred": "is taken of what has been centred, as in a layer norm",
    "grouped": "reduces a part of an axis, as a group norm does",
    "unweighted": "has no weight, and reduces other axes than the features, as a group or an instance norm does",
    "adaptive": "is scaled and shifted for each channel, as an adaptive instance norm is",
    "keys": "normalises an axis that is not the keys'",
    "features": "has a last product that does not sum the features",
    "one_table": "multiplies by one tensor for both cos and sin",
    "overwritten": "reads a value that has been written in place since",
    "ungrouped": "has one group, or one channel in each, as a layer or an instance norm does",
    "tokens": "is joined along another axis than the tokens",
    "heads": "repeats another axis than the heads",
    "scale": "has a scale that does not run along the weight's axes",
    "integers": "multiplies integers by integers",
    "experts": "takes its top k along another axis than the experts",
    "holds": "holds a {} whose axes do not agree",
}


def lone_idiom(pattern: Pattern) -> str | None:
    """The idiom that a pattern is, if it has nothing else but anchors."""
    first, *others = [step for step in pattern.steps if isinstance(step, Call)]
    name = first.kinds[0].removeprefix(operations.PREFIX) if len(first.kinds) == 1 and not others else ""
    is_plain = all(map(anchor_in, pattern.conditions)) and not first.attributes
    return name if is_plain and name in operations.table().idioms else None


def formulas_for(pattern: Pattern) -> list[Pattern]:
    """A lone idiom's formulas, with its anchors. Any other pattern stands for itself."""
    idiom = lone_idiom(pattern)
    labels = {anchor[0] for condition in pattern.conditions if (anchor := anchor_in(condition))}
    fitting = (
        [formula for formula in _formulas(idiom) if labels <= value_labels(formula.steps)] if idiom else []
    )
    return [
        replace(one, name=pattern.name, conditions=(*one.conditions, *pattern.conditions)) for one in fitting
    ] or [pattern]


@cache
def _formulas(idiom: str) -> list[Pattern]:
    name = f"formulas/{idiom}.lm"
    return parse_patterns(library.encoding(name), str(library.path_of(name)))


def refuted(pattern: Pattern, graph: Graph) -> Iterator[Miss]:
    """The places that have a lone idiom's formula, and are no instance."""
    if not (idiom := lone_idiom(pattern)):
        return
    meaning = meaning_of(graph, Depth.INSTANCES)
    members: dict[object, set[int]] = {}
    for result, (name,), value in meaning.rows("refuted_member", 3, values=[0, 2]):
        members.setdefault(result, set()).update([meaning.op_id(value)] * (name == idiom))
    rows = sorted(
        meaning.rows("refuted_at", 3, values=[0]), key=lambda row: (meaning.op_id(row[0]), str(row[2]))
    )
    anchors = {anchor[1] for condition in pattern.conditions if (anchor := anchor_in(condition))}
    for result, (reason, *details) in {result: why for result, (name,), why in rows if name == idiom}.items():
        op = meaning.graph.op_at(meaning.op_id(result))
        ops = tuple(map(meaning.graph.op_at, sorted(members[result] - {-1})))
        if anchors <= {value.name for one in ops for value in (*one.operands, *one.results) if value}:
            message = f"the {idiom} that ends in `{op.name}` {_REASONS[reason].format(*(one[0] for one in details))}"
            yield Miss(ops, [Cause("condition", message, pattern.span, op)])
