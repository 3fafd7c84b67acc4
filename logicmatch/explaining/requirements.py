"""States a pattern's requirements, and its candidates' surroundings, as facts for explain.lp and gaps.lp."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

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
from logicmatch.slicing.slice_facts import FactSet
from logicmatch.slicing.slicer import Slice, values_at
from logicmatch.slicing.value_facts import Row

LONGEST_GAP = 3
"""The most ops in a row that gaps.lp takes for an insertion."""

LONGEST_BROKEN_PATH = 12
_READERS_STATED = 8
_UNLIMITED = 2**30

Optionals = Mapping[int, Label]
"""The positions that may be left out at no cost, each with the operand that then stands for its result."""


def pattern_facts(variants: Mapping[Plan, Optionals]) -> asp.Facts:
    """The facts that state a pattern's requirements, which are the same in any graph."""
    facts: asp.Facts = {}
    for plan, optionals in variants.items():
        for relation, *arguments in _about_plan(plan, optionals):
            facts.setdefault((relation, 1 + len(arguments)), []).append((plan.number, *arguments))
    return facts


def candidate_facts(slices: Collection[Slice], graph: Graph) -> asp.Facts:
    """The facts about some slices' candidates and their surroundings, in no order. A row may come twice."""
    wanted, tables = FactSet(), defaultdict[str, list[Row]](list)
    for part in slices:
        number = part.plan.number
        _ask_for_candidates(part, wanted)
        tables["near"] += [(number, position, op.id) for position, ops in part.ops.items() for op in ops]
        tables["nearly_meets"] += _nearly_met(part, graph)
        for relation, row in (*_path_seeds(part), *_dominance_seeds(part)):
            tables[relation].append(row)
    ops = wanted.ops["op"]
    tables |= _surroundings(ops, graph)
    if any(links(part.plan) for part in slices):
        ends = {value for op in ops for value in (*op.operands, *op.results) if value}
        tables["before"] = [(value.id, source.id) for value in ends for source in first_operands(value)]
    facts = wanted.tables(graph)
    for relation, rows in tables.items():
        if rows:
            facts.setdefault((relation, len(rows[0])), []).extend(rows)
    return facts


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


def named_kinds(plans: Collection[Plan]) -> set[str]:
    """The kinds of op that some plans name. Their rules cannot tell the others apart."""
    every = [inner for plan in plans for inner in plan.with_inner()]
    steps = (step for plan in every for step in plan.variant.steps if isinstance(step, Call | Through))
    return set[str]().union(
        *(step.kinds for step in steps), *(need.kinds for plan in every for need in plan.needs)
    )


def links(plan: Plan) -> dict[int, Sequence[Label]]:
    """The ends of each path and link, by its number among the requirements."""
    return {
        number: labels_of(link) if isinstance(link, Through) else mentioned(link.expression)
        for number, link in enumerate(requirements(plan))
        if isinstance(link, Through) or is_link(link)
    }


def value_flows(plan: Plan, optionals: Optionals) -> list[tuple[Label, Label]]:
    """The labels that may get their value only from another, past a call that is left out, each with that other."""
    skips = [
        (*ends, position in optionals)
        for position, call in enumerate(plan.variant.calls)
        for ends in _skips(call, optionals.get(position))
    ]
    outers = {outer for _, outer, _ in skips}
    optional_inners = {inner for inner, _, is_free in skips if is_free}
    down = [(inner, outer) for inner, outer, is_free in reversed(skips) if is_free or inner in outers]
    return down + [(outer, inner) for inner, outer, is_free in skips if is_free or outer in optional_inners]


def _skips(call: Call, optional: Label | None) -> list[tuple[Label, Label]]:
    """Each operand that may stand for a call's result if the call is left out, with that result."""
    ends = product(call.operands if optional is None else [optional], call.results[:1])
    return [pair for pair in ends if ANY not in pair and OMITTED not in pair]


def _about_plan(plan: Plan, optionals: Optionals) -> Iterator[Row]:
    ends = links(plan)
    yield from (
        ("links", number, plan.names.of(label).name) for number, labels in ends.items() for label in labels
    )
    pieces = _pieces([*map(labels_of, plan.variant.calls), *ends.values()])
    for position, call in enumerate(plan.variant.calls):
        skips = _skips(call, optionals.get(position))
        yield from (
            (relation, position, *rest) for relation, *rest in _requirements(plan, position, call, skips)
        )
        yield "piece", position, pieces[position]
        yield from [("optional", position)] if position in optionals else []


def _path_seeds(part: Slice) -> Iterator[tuple[str, Row]]:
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
            yield from ((head.predicate, (tag, op.region.id, value.id)) for op in ops)


def _dominance_seeds(part: Slice) -> Iterator[tuple[str, Row]]:
    """The facts that say which ends a `dominates` may have.

    The compiled rules take each end from one op of the pattern, which may be at fault. Here any that fits will do.
    """
    labels = {part.plan.names.of(label): label for label in part.plan.variant.labels}
    for head in (rule.head for rule in part.plan.support if rule.head.predicate in ("source", "target")):
        tag, end = head.arguments
        for position, call in enumerate(part.plan.variant.calls):
            if isinstance(end, Variable) and labels[end] in labels_of(call):
                ops = [op for op in part.ops[position] if op.kind in call.kinds]
                yield from ((head.predicate, (tag, value.id)) for value in values_at(call, labels[end], ops))


def _pieces(parts: Sequence[Collection[Label]]) -> list[int]:
    """Numbers the parts of a pattern, so that those joined by shared labels have one number."""
    numbers = connected_components([("part", index), *labels] for index, labels in enumerate(parts))
    return [numbers["part", index] for index in range(len(parts))]


def _nearly_met(part: Slice, graph: Graph) -> Iterator[Row]:
    for number, test in enumerate(requirements(part.plan)):
        if isinstance(test, Condition) and len(labels := mentioned(test.expression)) == 1:
            for value in part.values.get(labels[0], ()):
                trial = RawMiss(part.plan, {}, {labels[0]: value.id}, set(), [])
                if value.is_const and Observer(trial, graph).is_nearly_met(test.expression):
                    yield part.plan.number, number, part.plan.names.of(labels[0]).name, value.id


def _surroundings(ops: Collection[Op], graph: Graph) -> dict[str, list[Row]]:
    read = {value for op in ops for value in op.operands if value}
    made = [(op.id, value) for op in ops for value in op.results if value]
    trimmable = [op.id for op in ops if None in op.operands] if graph.dialect.trims_operands else []
    behind, frontier = set(read), read
    for _ in range(LONGEST_GAP - 1):
        makers = {value.producer for value in frontier if value.producer}
        behind |= (frontier := {value for op in makers for value in op.operands if value} - behind)
    return {
        "in_module": [(region.id, region.function.module) for region in {op.region for op in ops}],
        "operand_count": [(op.id, len(op.operands)) for op in ops]
        + [(op, count) for op in trimmable for count in columns_of(graph).trimmed_counts(op)],
        "operand": [(op.id, at, value and value.id) for op in ops for at, value in enumerate(op.operands)],
        "produced": [(value.id,) for value in read if value.producer],
        "constant": [(value.id,) for value in read if value.is_const],
        "beside": [(op, user.id) for op, value in made for user in value.users[:_READERS_STATED]]
        + [(op, "return") for op, value in made if value.returned],
        "unread": [(value.id,) for _, value in made if not value.users and not value.returned],
        "step": [
            (op.id, source.id, value.id)
            for value in behind
            if (op := value.producer)
            for source in op.operands
            if source
        ],
    }


def first_operands(value: Value) -> Iterator[Value]:
    for _ in range(LONGEST_BROKEN_PATH):
        if not (value.producer and value.producer.operands and (source := value.producer.operands[0])):
            return
        yield (value := source)


def _requirements(
    plan: Plan, position: int, call: Call, skips: Sequence[tuple[Label, Label]]
) -> Iterator[Row]:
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
