"""States a pattern's requirements, and its candidates' surroundings, as facts for explain.lp and gaps.lp."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from logicmatch.base.graphs import connected_components
from logicmatch.compiler import asp
from logicmatch.compiler.goals import least_operands, literal_value
from logicmatch.compiler.joins import is_link
from logicmatch.compiler.plan import Plan
from logicmatch.compiler.rules import Variable
from logicmatch.explaining.observations import Observer
from logicmatch.explaining.raw_miss import RawMiss, requirements
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Call,
    Condition,
    Label,
    Reference,
    Through,
    all_labels,
    labels_of,
    mentioned,
)
from logicmatch.slicing.columns import columns_of
from logicmatch.slicing.slice_facts import FactSet, op_order
from logicmatch.slicing.slicer import Slice

LONGEST_GAP = 3
"""The most ops in a row that gaps.lp takes for an insertion."""

LONGEST_BROKEN_PATH = 12
_READERS_STATED = 8
_UNLIMITED = 2**30

Optionals = Mapping[int, Label]
"""The positions that may be left out at no cost, each with the operand that then stands for its result."""


def facts_for(slices: Mapping[Slice, Optionals], graph: Graph) -> asp.Facts:
    wanted, rows = FactSet(), list[tuple[Any, ...]]()
    for part, optionals in slices.items():
        _ask_for_candidates(part, wanted)
        rows += (
            (relation, part.plan.number, *arguments)
            for relation, *arguments in _about_plan(part, optionals, graph)
        )
        rows += _path_seeds(part)
    has_links = any(row[0] == "links" for row in rows)
    facts = wanted.tables(graph)
    for relation, *arguments in dict.fromkeys([*rows, *_surroundings(wanted.ops["op"], has_links, graph)]):
        facts.setdefault((relation, len(arguments)), []).append(tuple(arguments))
    return {key: sorted(table, key=repr) for key, table in sorted(facts.items())} | op_order(slices)


def _ask_for_candidates(part: Slice, wanted: FactSet) -> None:
    has_paths = len(part.plan.goals) > len(part.plan.ops)
    (wanted.add if has_paths else wanted.add_surroundings)(part)
    for position, call in enumerate(part.plan.variant.calls):
        ops = part.ops[position]
        for relation in ("op", "arity", "result"):
            wanted.ops[relation].update(ops)
        for key, _ in call.attributes:
            wanted.attributes[key].update(ops)
        if call.rest not in (None, ANY):
            wanted.rests[len(call.operands)].update(ops)


def _about_plan(part: Slice, optionals: Optionals, graph: Graph) -> Iterator[tuple[Any, ...]]:
    plan = part.plan
    ends = {
        number: labels_of(link) if isinstance(link, Through) else mentioned(link.expression)
        for number, link in enumerate(requirements(plan))
        if isinstance(link, Through) or is_link(link)
    }
    yield from (
        ("links", number, plan.names.of(label).name) for number, labels in ends.items() for label in labels
    )
    pieces = _pieces([*map(labels_of, plan.variant.calls), *ends.values()])
    for position, call in enumerate(plan.variant.calls):
        inners = [optionals[position]] if position in optionals else call.operands
        skips = [
            (inner, outer)
            for inner in inners
            for outer in call.results[:1]
            if {inner, outer}.isdisjoint((ANY, OMITTED))
        ]
        yield from (
            (relation, position, *rest) for relation, *rest in _requirements(plan, position, call, skips)
        )
        yield from (("near", position, op.id) for op in part.ops[position])
        yield "piece", position, pieces[position]
        yield from [("optional", position)] if position in optionals else []
    yield from _nearly_met(part, graph)


def _path_seeds(part: Slice) -> Iterator[tuple[Any, ...]]:
    """The facts that say where a path may start.

    The compiled rules start a path only from an op that fits. Here it may start from any candidate.
    """
    labels = {part.plan.names.of(label): label for label in part.plan.variant.labels}
    for head in (
        rule.head for rule in part.plan.support if rule.head.predicate in ("path_end", "path_start")
    ):
        tag, _, end = head.arguments
        for value in part.values[labels[end]] if isinstance(end, Variable) else ():
            ops = filter(None, (value.producer, *value.users[:_READERS_STATED]))
            yield from ((head.predicate, tag, op.region.id, value.id) for op in ops)


def _pieces(parts: Sequence[Collection[Label]]) -> list[int]:
    """Numbers the parts of a pattern, so that those joined by shared labels have one number."""
    numbers = connected_components([("part", index), *labels] for index, labels in enumerate(parts))
    return [numbers["part", index] for index in range(len(parts))]


def _nearly_met(part: Slice, graph: Graph) -> Iterator[tuple[Any, ...]]:
    for number, test in enumerate(requirements(part.plan)):
        if isinstance(test, Condition) and len(labels := mentioned(test.expression)) == 1:
            for value in part.values.get(labels[0], ()):
                trial = RawMiss(part.plan, {}, {labels[0]: value.id}, set(), [])
                if value.is_const and Observer(trial, graph).is_nearly_met(test.expression):
                    yield "nearly_meets", number, part.plan.names.of(labels[0]).name, value.id


def _surroundings(ops: Collection[Op], has_links: bool, graph: Graph) -> Iterator[tuple[Any, ...]]:
    for op in ops:
        yield "in_module", op.region.id, op.region.function.module
        trimmed = (
            columns_of(graph).trimmed_counts(op.id)
            if graph.dialect.trims_operands and None in op.operands
            else ()
        )
        yield from (("operand_count", op.id, count) for count in (len(op.operands), *trimmed))
        for index, value in enumerate(op.operands):
            yield "operand", op.id, index, value and value.id
            yield from [("produced", value.id)] if value and value.producer else []
            yield from [("constant", value.id)] if value and value.is_const else []
        for value in filter(None, op.results):
            yield from (("beside", op.id, user.id) for user in value.users[:_READERS_STATED])
            yield from [("beside", op.id, "return")] if value.returned else []
            yield from [] if value.use_count else [("unread", value.id)]
    frontier = {value for op in ops for value in op.operands if value}
    if has_links:
        ends = frontier.union(value for op in ops for value in op.results if value)
        yield from (("before", value.id, source.id) for value in ends for source in _first_operands(value))
    for _ in range(LONGEST_GAP):
        steps = [
            (value.producer, source, value)
            for value in frontier
            if value.producer
            for source in value.producer.operands
            if source
        ]
        yield from (("step", op.id, source.id, value.id) for op, source, value in steps)
        frontier = {source for _, source, _ in steps}


def _first_operands(value: Value) -> Iterator[Value]:
    for _ in range(LONGEST_BROKEN_PATH):
        if not (value.producer and value.producer.operands and (source := value.producer.operands[0])):
            return
        yield (value := source)


def _requirements(
    plan: Plan, position: int, call: Call, skips: Sequence[tuple[Label, Label]]
) -> Iterator[tuple[Any, ...]]:
    def name(label: Label) -> str:
        return plan.names.of(label).name

    variant = plan.variant
    mentions = Counter(label for step in variant.steps for label in all_labels(step))
    mentions.update(label for condition in variant.conditions for label in mentioned(condition.expression))
    yield from (("may_skip", *map(name, ends)) for ends in skips)
    yield from (("wants_kind", kind) for kind in call.kinds)
    yield "wants_operands", least_operands(call), _UNLIMITED if call.rest else len(call.operands)
    least = 0 if call.results == (ANY,) and not call.exact_results else len(call.results)
    yield "wants_results", least, least if call.exact_results else _UNLIMITED
    for index, label in enumerate(call.operands):
        if label != ANY:
            yield "wants_omitted" if label == OMITTED else "wants_present", index
        if mentions[label] > 1:
            yield "wants_operand", index, name(label)
    for index, label in enumerate(call.results):
        if label != ANY:
            yield "wants_result", "any" if call.any_result else index, name(label)
    for key, value in call.attributes:
        yield (
            ("names_attribute", key, name(value.label))
            if isinstance(value, Reference)
            else ("wants_attribute", key, literal_value(value))
        )
    if call.rest and call.rest != ANY:
        yield "names_rest", len(call.operands), name(call.rest)
    flags = {
        "pair": len(call.operands) == 2,
        "commutes": call.commutative,
        "wants_removed": position in variant.removed,
    }
    yield from ((flag,) for flag, holds in flags.items() if holds)
