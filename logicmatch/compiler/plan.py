"""The `Plan` that a pattern's variant compiles to, from which either form of program is written."""

from __future__ import annotations

import builtins
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from logicmatch.compiler.joins import Join
from logicmatch.compiler.rules import Atom, BodyLiteral, Comparison, Rule, Term, Variable, variables_in
from logicmatch.patterns.model import Apply, Label, Span, is_reported
from logicmatch.patterns.symmetry import Ordering
from logicmatch.patterns.variants import Branch, Variant

REGION = Variable("Region")
ABSENT = -1
"""What a value's variable, or a choice's, holds where the branches taken do not bind it."""


class Goal(NamedTuple):
    """The literals that one op, path or link requires, whatever the rest of the pattern binds."""

    literals: tuple[BodyLiteral, ...]
    span: Span
    position: int | None  # among the variant's calls


class SameValue(NamedTuple):
    """The requirement that `other` is the value that `known` holds.

    With no `other`, that value must be `none`. If it `may_be_none`, nothing else in the pattern checks that.
    """

    known: Variable
    other: Variable | None
    span: Span
    may_be_none: bool


class Fork(NamedTuple):
    """An open choice: what each branch requires. `column` says which is taken, if the ops bound do not."""

    branches: dict[Branch, list[Requirement]]
    column: Variable | None
    span: Span


Requirement = Goal | SameValue | Fork


class Test(NamedTuple):
    """A plain condition. Each of `lookups` finds something about one bound value, for `checks` to compare.

    `question` is what the shape prover must be asked first. A `late` test reads verdicts, if only indirectly.
    """

    checks: tuple[BodyLiteral, ...]
    lookups: tuple[Atom, ...] = ()
    question: Atom | None = None
    late: bool = False

    @property
    def subjects(self) -> list[Variable]:
        found = [lookup.arguments[-1] for lookup in self.lookups]
        return [variable for variable in variables_in([*self.lookups, *self.checks]) if variable not in found]


class Junction(NamedTuple):
    """The `and`, `or` or `not` of some formulas."""

    connective: str  # and, or, not
    parts: tuple[Formula, ...]

    @property
    def subjects(self) -> list[Variable]:
        return list(dict.fromkeys(variable for part in self.parts for variable in part.subjects))


Formula = Test | Junction


class Guarded(NamedTuple):
    """A condition that is dropped unless all of `guards` are bound."""

    guards: tuple[Variable, ...]
    formula: Formula
    span: Span


class FactNeed(NamedTuple):
    """Facts that the rules read about a label's values, beyond the ops themselves."""

    topic: str
    label: Label
    kinds: tuple[str, ...] = ()


class SizeTest(NamedTuple):
    """A comparison for the prover. `keys` says what each part of a question is: (topic, label)."""

    comparison: Apply
    keys: tuple[tuple[str, Label], ...]
    span: Span


class Crossing(NamedTuple):
    """A path whose ops belong to the match: `relation` is `crosses` or `spans` of paths.lp."""

    relation: str
    tag: str
    ends: tuple[Variable, Variable]
    span: Span


class VariableNames:
    """The names of a plan's variables, which are whole words: `wq` becomes `Wq`, and the op that makes `q` is `OpQ`."""

    def __init__(self) -> None:
        # pyDatalog reads its clauses as Python, where these names are taken.
        self._used = {REGION.name, *vars(builtins)}
        self._of_label: dict[Label, Variable] = {}

    def fresh(self, wanted: str) -> Variable:
        words = re.findall("[A-Za-z0-9]+", wanted)
        base = "".join(word[0].upper() + word[1:] for word in words)
        name = base = base if base[:1].isalpha() else f"Value{base}"
        number = 1
        while name in self._used:
            number += 1
            name = f"{base}{number}"
        self._used.add(name)
        return Variable(name)

    def of(self, label: Label, otherwise: str = "Value") -> Variable:
        if label not in self._of_label:
            self._of_label[label] = self.fresh(label if is_reported(label) else otherwise)
        return self._of_label[label]


@dataclass(eq=False, repr=False)
class Plan:
    """The compiled form of one variant of a pattern.

    `name` starts its predicates and `number` its matches. `support` holds the rules that its tests rest on. A match
    is told by `ops`, then `swaps`, `loose`, which holds the labels that cannot be read off the ops, and `columns`.
    An op in a branch that is not taken is negative. `certain` are the labels that every match binds, and `signs`
    tell of each branch, given that its choice is there, whether it is taken.
    """

    name: str
    number: int
    variant: Variant
    ordering: Ordering
    joins: list[Join]
    certain: set[Label]
    names: VariableNames = field(default_factory=VariableNames)
    ops: list[Variable] = field(default_factory=list)
    swaps: dict[int, Variable] = field(default_factory=dict)
    loose: list[Label] = field(default_factory=list)
    columns: list[Variable] = field(default_factory=list)
    signs: dict[Branch, list[Comparison]] = field(default_factory=dict)
    absences: dict[Variable, Term] = field(default_factory=dict)
    requirements: list[Requirement] = field(default_factory=list)
    tests: list[tuple[Formula, Span]] = field(default_factory=list)
    guarded: list[Guarded] = field(default_factory=list)
    crossings: list[Crossing] = field(default_factory=list)
    support: list[Rule] = field(default_factory=list)
    needs: list[FactNeed] = field(default_factory=list)
    size_tests: dict[str, SizeTest] = field(default_factory=dict)
    inner: list[Plan] = field(default_factory=list)
    tags: int = 0

    @property
    def goals(self) -> list[Goal]:
        """The plan's goals, with those in branches."""
        return [each for each in every_requirement(self.requirements) if isinstance(each, Goal)]

    @property
    def has_choices(self) -> bool:
        return bool(self.signs)

    @property
    def fewest_ops(self) -> int:
        """The number of ops that lie in no branch."""
        return sum(join.position is not None for join in self.joins)

    @property
    def may_tie(self) -> bool:
        """Whether two of its keys can hold the same ops."""
        return self.has_choices or len(self.key) > len(self.ops)

    @property
    def key(self) -> tuple[Variable, ...]:
        return (*self.ops, *self.swaps.values(), *map(self.names.of, self.loose), *self.columns)

    @property
    def match(self) -> Term:
        """The term that stands for one match in the rules."""
        return (self.number, *self.key)

    def absence(self, variable: Variable) -> Term:
        return self.absences.get(variable, ABSENT)

    def is_bound(self, variable: Variable) -> Comparison:
        return Comparison(variable, "!=", self.absence(variable))

    def guards(self, labels: Collection[Label]) -> tuple[Variable, ...]:
        """The variables of those labels that a match may lack."""
        known = self.variant.labels
        return tuple(self.names.of(label) for label in labels if label in known and label not in self.certain)

    def without(self, branches: Collection[Branch]) -> Plan:
        """The plan for a graph in which these branches cannot be taken. Its matches have the same keys."""
        return replace(self, requirements=_without(self.requirements, branches)) if branches else self

    def tag(self, role: str) -> str:
        """A new name for a predicate, or for a part of the pattern in the shared encodings."""
        self.tags += 1
        return f"{self.name}_{role}{self.tags}"

    def with_inner(self) -> list[Plan]:
        return [self, *(plan for inner in self.inner for plan in inner.with_inner())]


def every_requirement(requirements: Sequence[Requirement]) -> Iterator[Requirement]:
    for requirement in requirements:
        yield requirement
        for branch in requirement.branches.values() if isinstance(requirement, Fork) else ():
            yield from every_requirement(branch)


def own_variables(requirement: Requirement) -> list[Variable]:
    """The variables of a requirement, without those of a fork's branches."""
    if isinstance(requirement, Goal):
        return variables_in(requirement.literals)
    ends = [requirement.column] if isinstance(requirement, Fork) else [requirement.known, requirement.other]
    return list(filter(None, ends))


def _without(requirements: Sequence[Requirement], gone: Collection[Branch]) -> list[Requirement]:
    return [
        each._replace(branches={b: _without(its, gone) for b, its in each.branches.items() if b not in gone})
        if isinstance(each, Fork)
        else each
        for each in requirements
    ]
