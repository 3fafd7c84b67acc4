"""Grounds the shipped rules of `lint`, and reads their verdicts back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logicmatch.facts import library, operations
from logicmatch.facts.terms import quote, restore
from logicmatch.linting.facts import Scope, facts_of
from logicmatch.linting.rules import COMMON, Rule
from logicmatch.linting.slices import SLICES, UNTYPED
from logicmatch.linting.subject import Subject
from logicmatch.meaning.instances import from_few_layers
from logicmatch.meaning.program import Depth, Meaning
from logicmatch.meaning.solving import Grounding, Term
from logicmatch.meaning.value_facts import ValueFacts
from logicmatch.slicing.columns import NONE


class Spot(NamedTuple):
    """Where a rule has a finding or, if it says what the dump `lacks`, may have one. Ops go by their ids."""

    rule: str
    op: int
    members: tuple[int, ...] = ()
    mentions: tuple[tuple[str, Term], ...] = ()
    lacks: str = ""


@dataclass
class Verdicts:
    """The spots, and the fixes that the logic gives, each with its rule. Values go by their ids.

    `told` holds the values whose elements follow from the dump's types.
    """

    spots: list[Spot] = field(default_factory=list)
    becomes: list[tuple[str, int, int]] = field(default_factory=list)
    folds: list[tuple[str, int]] = field(default_factory=list)
    drops: list[tuple[str, int]] = field(default_factory=list)
    told: set[int] = field(default_factory=set)


def on_ops(subject: Subject, rules: Collection[Rule], is_sliced: bool = True) -> Verdicts:
    """The verdicts of the rules that do not build on the idioms."""
    slices = {
        rule.name: set(SLICES[rule.name](subject) if is_sliced and rule.name in SLICES else subject.order)
        for rule in rules
    }
    ops = set[int]().union(*slices.values())
    if not ops:
        return Verdicts()
    typed = set[int]().union(*(its for name, its in slices.items() if name not in UNTYPED or not is_sliced))
    typed |= ops.intersection([*subject.kernels, *subject.ops_doing("dropout")])
    scope = Scope(ops, typed, slices.get("duplicate", set()))
    shared = library.encoding(operations.FILE) + library.encoding(COMMON)
    logic = "".join(rule.logic for rule in rules if slices[rule.name])
    grounding = Grounding(shared + logic, facts_of(subject, scope))

    def rows(predicate: str, arity: int) -> list[tuple[Term, ...]]:
        return sorted((rule, *rest) for (rule,), *rest in grounding.rows(predicate, arity))

    return Verdicts(
        list(_spots(grounding, int)),
        rows("becomes", 3),
        rows("folds", 2),
        rows("drops", 2),
        {value for _, value in rows("told", 2)},
    )


def on_idioms(subject: Subject, rules: Sequence[Rule], is_shortened: bool = True) -> list[Spot]:
    """The spots of the rules that build on the idioms."""
    if not rules:
        return []
    values = ValueFacts(subject.nodes)
    _add_facts(subject, values)

    def spots(meaning: Meaning) -> list[Spot]:
        meaning.grounding.add("".join(rule.logic for rule in rules))
        return list(_spots(meaning.grounding, lambda place: meaning.op_id(place[1])))

    if is_shortened and (found := from_few_layers(subject.nodes, values, Depth.INSTANCES, spots)) is not None:
        return found
    return spots(Meaning(subject.nodes, Depth.INSTANCES, values))


def _add_facts(subject: Subject, values: ValueFacts) -> None:
    """What those rules read beyond the idioms' own facts. Layers count as alike only if they agree in these too."""

    def results(*operations: str) -> Iterator[int]:
        return (
            value for op in subject.ops_doing(*operations) for value in subject.results[op] if value != NONE
        )

    for value in results("add", "maximum", "clip"):
        if dtype := subject.tensors[value].dtype:
            values.of_values[f"value_dtype(%d,{quote(dtype).replace('%', '%%')})"].append(value)
    for value in results("conv"):
        if subject.reads[value] > 1 or value in subject.returned:
            values.of_values["is_shared(%d)"].append(value)
    kernels, makers = subject.kernels, subject.columns.producers
    inner = {
        value
        for op, kernel in kernels.items()
        for value in subject.inputs[op]
        if kernels.get(makers[value]) == kernel
    }
    if inner:
        values.of_values["read_in_kernel(%d)"] += sorted(inner)


def _spots(grounding: Grounding, op_of: Callable[[Term], int]) -> Iterator[Spot]:
    members: defaultdict[tuple[Term, Term], set[int]] = defaultdict(set)
    for rule, place, other in grounding.rows("involves", 3):
        members[rule, place].add(op_of(other))
    mentions: defaultdict[tuple[Term, Term], dict[str, Term]] = defaultdict(dict)
    for rule, place, (key,), term in sorted(grounding.rows("mentions", 4), key=repr):
        mentions[rule, place][key] = term
    for rule, place in grounding.rows("finding", 2):
        ops = tuple(sorted({op_of(place), *members[rule, place]} - {NONE}))
        yield Spot(rule[0], op_of(place), ops, tuple(mentions[rule, place].items()))
    for (rule,), place, lack in grounding.rows("undecided", 3):
        yield Spot(rule, op_of(place), lacks=restore(lack))
