"""Grounds the shipped rules of `lint`, and reads their verdicts back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from logicmatch.facts import library, operations
from logicmatch.facts.terms import quote, restore
from logicmatch.linting.facts import Facts, Scope
from logicmatch.linting.parts import Part, like_copies, like_parts
from logicmatch.linting.rules import COMMON, Rule
from logicmatch.linting.slices import SLICES, UNTYPED, look_alikes
from logicmatch.linting.subject import Subject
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

    def moved(self, ops: Mapping[int, int]) -> Spot:
        """The same, at the ops that stand for its own. An op that it only mentions may have none."""
        mentions = (
            (key, ("op", ops.get(term[1], term[1])) if term[:1] == ("op",) else term)
            for key, term in self.mentions
        )
        return Spot(
            self.rule, ops[self.op], tuple(map(ops.__getitem__, self.members)), (*mentions,), self.lacks
        )


@dataclass
class Verdicts:
    """The spots, and the fixes that the logic gives, each with its rule. Values go by their ids.

    `told` holds the values whose elements follow from the dump's types.
    """

    spots: list[Spot] = field(default_factory=list)
    becomes: list[tuple[str, int, int]] = field(default_factory=list)
    folds: list[tuple[str, int]] = field(default_factory=list)
    drops: list[tuple[str, int]] = field(default_factory=list)
    told: list[int] = field(default_factory=list)


def on_ops(subject: Subject, rules: Collection[Rule], is_sliced: bool = True) -> Verdicts:
    """The verdicts of the rules that do not build on the idioms."""
    slicers = SLICES if is_sliced else {}
    slices = {rule.name: set(slicers.get(rule.name, _every_op)(subject)) for rule in rules}
    links = look_alikes(subject) if is_sliced and "duplicate" in slices else None
    if links is not None:
        slices["duplicate"] = {op for pair in links for op in pair}
    ops = set[int]().union(*slices.values())
    if not ops:
        return Verdicts()
    typed = set[int]().union(*(its for name, its in slices.items() if name not in UNTYPED or not is_sliced))
    typed |= ops.intersection([*subject.kernel_ops, *subject.ops_doing("dropout", "broadcast")])
    facts = Facts(subject, Scope(ops, typed, slices.get("duplicate", set())))
    copies = like_copies(subject, links or (), facts)
    shown = _only_firsts(ops, copies)
    groups = like_parts(subject, shown, links or (), facts.of_op, facts.of_value) if is_sliced else []
    shown = _only_firsts(shown, groups)
    shared = library.encoding(operations.FILE) + library.encoding(COMMON)
    grounding = Grounding(
        shared + "".join(rule.logic for rule in rules if slices[rule.name]), facts.runs(shown)
    )

    def rows(predicate: str, arity: int) -> list[tuple[Term, ...]]:
        return [(rule, *rest) for (rule,), *rest in grounding.rows(predicate, arity)]

    told = [value for _, value in rows("told", 2)]
    verdicts = Verdicts(
        list(_spots(grounding.rows, int)), rows("becomes", 3), rows("folds", 2), rows("drops", 2), told
    )
    _fill_in(verdicts, groups, subject.columns.producers)
    _fill_in(verdicts, copies, subject.columns.producers)
    return verdicts


def kinds_at(subject: Subject, spots: Iterable[Spot]) -> dict[str, Collection[str]]:
    """The kinds of the ops in each rule's findings."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    for spot in spots:
        found[spot.rule].update(map(subject.columns.kinds.__getitem__, spot.members))
    return {**found}


def _every_op(subject: Subject) -> Iterable[int]:
    return subject.order


def _only_firsts(ops: set[int], groups: Sequence[Sequence[Part]]) -> set[int]:
    return ops.difference(op for _, *others in groups for part in others for op in part.ops)


def _fill_in(verdicts: Verdicts, groups: Sequence[Sequence[Part]], makers: Sequence[int]) -> None:
    """Gives each part the verdicts of the first of its group."""
    copies: dict[int, list[tuple[dict[int, int], dict[int, int]]]] = defaultdict(list)
    for first, *others in groups:
        maps = [
            (dict(zip(first.ops, part.ops, strict=True)), dict(zip(first.values, part.values, strict=True)))
            for part in others
        ]
        copies |= dict.fromkeys(first.ops, maps)
    verdicts.spots += [spot.moved(ops) for spot in verdicts.spots for ops, _ in copies[spot.op]]
    verdicts.drops += [(rule, ops[op]) for rule, op in verdicts.drops for ops, _ in copies[op]]
    verdicts.becomes += [
        (rule, values[old], values.get(new, new))
        for rule, old, new in verdicts.becomes
        for _, values in copies[makers[old]]
    ]
    verdicts.folds += [
        (rule, values[one]) for rule, one in verdicts.folds for _, values in copies[makers[one]]
    ]
    verdicts.told += [values[one] for one in verdicts.told for _, values in copies[makers[one]]]
    for rows in (verdicts.becomes, verdicts.folds, verdicts.drops):
        rows.sort()


def on_idioms(subject: Subject, rules: Sequence[Rule], is_shortened: bool = True) -> list[Spot]:
    """The spots of the rules that build on the idioms."""
    if not rules:
        return []
    values = ValueFacts(subject.nodes)
    _add_facts(subject, values)
    meaning = Meaning(subject.nodes, Depth.FORMULAS, values, is_shortened)
    meaning.add("".join(rule.logic for rule in rules))
    return list(_spots(partial(meaning.rows, values=()), lambda place: meaning.op_id(place[1])))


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


def _spots(
    rows: Callable[[str, int], list[tuple[Term, ...]]], op_of: Callable[[Term], int]
) -> Iterator[Spot]:
    members: defaultdict[tuple[Term, Term], set[int]] = defaultdict(set)
    for rule, place, other in rows("involves", 3):
        members[rule, place].add(op_of(other))
    mentions: defaultdict[tuple[Term, Term], dict[str, Term]] = defaultdict(dict)
    for rule, place, (key,), term in sorted(rows("mentions", 4), key=repr):
        mentions[rule, place][key] = term
    for rule, place in rows("finding", 2):
        ops = tuple(sorted({op_of(place), *members[rule, place]} - {NONE}))
        yield Spot(rule[0], op_of(place), ops, tuple(mentions[rule, place].items()))
    for (rule,), place, lack in rows("undecided", 3):
        yield Spot(rule, op_of(place), lacks=restore(lack))
