"""Writes the form of program with one answer set a match. It grounds in the size of the graph, not of the matches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logicmatch.compiler import asp
from logicmatch.compiler.plan import (
    REGION,
    Fork,
    Formula,
    Goal,
    Junction,
    Plan,
    Requirement,
    SameValue,
    Test,
    every_requirement,
    own_variables,
)
from logicmatch.compiler.rules import (
    ANYTHING,
    Atom,
    BodyLiteral,
    Rule,
    Variable,
    atom,
    negation,
    variables_in,
)
from logicmatch.patterns.model import Span
from logicmatch.patterns.variants import Branch, Removal

THIS_MATCH = "this"
_SEEDS = {"path_end": "walk_end", "path_start": "walk_start"}


class ProgramText(NamedTuple):
    """A program in two parts: `late` reads the prover's answers to what `early` asks."""

    early: str
    late: str


def program(plan: Plan, shown: Iterable[Variable] = ()) -> ProgramText:
    """The rules that choice.lp reads. `shown` are variables to bind even if nothing else reads them."""
    chooser = ChoiceWriter(plan)
    chooser.pick_goals(shown)
    for formula, span in plan.tests:
        chooser.require(chooser.literal(formula, span), span)
    for guards, formula, span in plan.guarded:
        chooser.require(chooser.literal(formula, span, guards), span, guards)
    for removal in plan.variant.removals:
        chooser.remove(removal)
    if plan.variant.removed:
        chooser.require(negation(atom("leaks", THIS_MATCH)), next(iter(plan.variant.removed.values())).span)
    return chooser.text()


class ChoiceWriter:
    """Writes the rules that choose one match of a plan.

    Unless `exact`, an op's labels may be bound though the op does not fit, as in a near miss.
    """

    def __init__(self, plan: Plan, exact: bool = True) -> None:
        self.exact = exact
        self.plan = plan
        self.active = atom("variant", plan.number)
        self._early = [asp.rules([Rule(atom("possible", plan.number))])]
        self._late: list[str] = []
        self._paths = [crossing.tag for crossing in plan.crossings if crossing.relation == "crosses"]
        self._chosen = "picked" if plan.has_choices else "chosen"
        self._homes: dict[Variable, list[Atom]] = {}
        for rule in plan.support:
            self.add(self._walked(rule) if exact else rule)

    def text(self) -> ProgramText:
        return ProgramText("".join(self._early), "".join(self._late))

    def add(self, rule: Rule) -> None:
        (self._late if rule.late else self._early).append(asp.rules([rule]))

    def state(self, head: str, body: Sequence[BodyLiteral], span: Span, late: bool = False) -> None:
        lines = [*asp.comments([span]), asp.statement(head, body), "\n"]
        (self._late if late else self._early).append("\n".join(lines))

    def require(self, literal: BodyLiteral, span: Span, guards: Sequence[Variable] = ()) -> None:
        self.state("", [self.active, *map(self._is_bound, guards), negation(literal)], span, late=True)

    def takes(self, branch: Branch) -> Atom:
        return atom("takes", self.plan.number, *branch)

    def pick_goals(self, shown: Iterable[Variable]) -> None:
        plan = self.plan
        mentions = Counter(
            each for part in every_requirement(plan.requirements) for each in own_variables(part)
        )
        tested = [
            *(variable for formula, _ in plan.tests for variable in formula.subjects),
            *(variable for guards, formula, _ in plan.guarded for variable in (*guards, *formula.subjects)),
            *(guard for removal in plan.variant.removals for guard in plan.guards(removal.labels)),
        ]
        read = {variable for variable, count in mentions.items() if count > 1}
        read.update(shown, plan.key[len(plan.ops) :], tested)
        self._meet(plan.requirements, self.active, read)
        certain = set(map(plan.names.of, plan.variant.names.keys() & plan.certain))
        for variable in dict.fromkeys(tested) if plan.has_choices else ():
            if variable not in certain and self.active not in self._homes.get(variable, ()):
                body = (self.active, *map(negation, dict.fromkeys(self._homes.get(variable, ()))))
                head = atom("binds", variable.name, plan.absence(variable))
                self.add(Rule(head, body, (Span("no branch that binds it is taken"),)))
        self.state_order()
        self.state_crossings()

    def state_order(self) -> None:
        relation = "slot_precedes" if self.plan.has_choices else "precedes"
        for pair in self.plan.ordering.before:
            self.add(Rule(atom(relation, *pair), (self.active,), (Span("of symmetric matches, the least"),)))

    def state_crossings(self) -> None:
        """Adds the rules for a match's paths and `dominates`.

        In an exact program, walks.lp says what a path passes.
        """
        for relation, tag, ends, span in self.plan.crossings:
            path = (
                atom("through", tag, REGION, *ends) if tag in self._paths else atom("dominates", tag, *ends)
            )
            if not (self.exact and tag in self._paths):
                self.add(
                    Rule(
                        atom(relation, THIS_MATCH, tag, *ends),
                        (self.active, path, *map(bound, ends)),
                        (span,),
                    )
                )

    def remove(self, removal: Removal) -> None:
        op = self.plan.ops[removal.position]
        when = [*map(self._is_bound, self.plan.guards(removal.labels)), *map(self.takes, removal.branches)]
        body = (self.active, atom(self._chosen, removal.position, op), *when)
        self.add(Rule(atom("removes", THIS_MATCH, op), body, (removal.condition.span,)))

    def _is_bound(self, variable: Variable) -> BodyLiteral:
        return negation(atom("binds", variable.name, self.plan.absence(variable)))

    def _meet(self, requirements: Sequence[Requirement], active: Atom, read: set[Variable]) -> None:
        for requirement in requirements:
            for variable in own_variables(requirement):
                self._homes.setdefault(variable, []).append(active)
            if isinstance(requirement, Fork):
                self._fork(requirement, active, read)
            elif isinstance(requirement, SameValue):
                self._same(requirement, active)
            elif isinstance(path := requirement.literals[0], Atom) and path.predicate == "through":
                ends = [variable.name for variable in variables_in([path]) if variable != REGION]
                self.add(Rule(atom("walks", path.arguments[0], *ends), (active,), (requirement.span,)))
            else:
                self._pick(requirement, active, read)

    def _fork(self, fork: Fork, active: Atom, read: set[Variable]) -> None:
        options = "; ".join(asp.literal(self.takes(branch)) for branch in fork.branches)
        self.state(f"{{ {options} }} = 1", [active], fork.span)
        for branch, requirements in fork.branches.items():
            if fork.column:
                self.add(
                    Rule(atom("binds", fork.column.name, branch[1]), (self.takes(branch),), (fork.span,))
                )
            self._meet(requirements, self.takes(branch), read)

    def _same(self, same: SameValue, active: Atom) -> None:
        is_none = atom("binds", same.known.name, None)
        if same.may_be_none:
            self.state("", [active, is_none if same.other else negation(is_none)], same.span)
        if same.other:
            head = atom("gives", self.plan.tag("same"), same.other.name, same.known)
            self.add(Rule(head, (active, bound(same.known)), (same.span,)))

    def _pick(self, goal: Goal, active: Atom, read: set[Variable]) -> None:
        own_op = [] if goal.position is None else [self.plan.ops[goal.position]]
        given = [variable for variable in variables_in(goal.literals) if variable in read]
        pick = atom(self.plan.tag("pick"), *own_op, *given)
        choice = f"{{ {asp.literal(pick)} : {', '.join(map(asp.literal, goal.literals))} }} = 1"
        self.state(choice, [active], goal.span)
        heads = [atom("gives", pick.predicate, variable.name, variable) for variable in given]
        heads += [atom(self._chosen, goal.position, op) for op in own_op]
        lines = [asp.statement(asp.literal(head), [pick]) for head in heads]
        self._early.append("\n".join([*asp.comments([goal.span]), *lines, "\n"]))

    def _walked(self, rule: Rule) -> Rule:
        """A supporting rule, in the terms of walks.lp, which knows the values on a path and not its pairs of ends."""
        head, body = rule.head, rule.body
        if head.predicate in _SEEDS and head.arguments[0] in self._paths:
            head = head._replace(predicate=_SEEDS[head.predicate])
        match body:
            case (Atom("through", (tag, region, *ends)),) if tag in self._paths:
                wanted = next((end for end in ends if end in variables_in([head])), ANYTHING)
                body = (atom("on_walk", tag, region, wanted),)
        return rule._replace(head=head, body=body)

    def literal(self, formula: Formula, span: Span, guards: Sequence[Variable] = ()) -> BodyLiteral:
        """A literal that is true when `formula` holds of the answer set's match, given that `guards` are bound."""
        if isinstance(formula, Junction) and formula.connective == "not":
            return negation(self.literal(formula.parts[0], span, guards))
        head = atom(self.plan.tag("holds"))
        if isinstance(formula, Test):
            bodies = [[*self._subjects(formula, span, guards), *formula.checks]]
        else:
            parts = [self.literal(part, span, guards) for part in formula.parts]
            bodies = [parts] if formula.connective == "and" else [[part] for part in parts]
        for body in bodies:
            self.add(Rule(head, tuple(body), (span,), True))
        return head

    def _subjects(self, test: Test, span: Span, guards: Sequence[Variable]) -> list[BodyLiteral]:
        """The literals that bind a test's subjects. Tests pair the looked-up properties, which take fewer values."""
        found = [atom(self.plan.tag("has"), lookup.arguments[-1]) for lookup in test.lookups]
        for head, lookup in zip(found, test.lookups, strict=True):
            self.add(Rule(head, (bound(variables_in([lookup])[0]), lookup), (span,)))
        body: list[BodyLiteral] = [
            *found,
            *(bound(v) for v in variables_in(test.checks) if v in test.subjects),
            *(self.plan.is_bound(v) for v in variables_in(test.checks) if v in guards),
        ]
        if test.question:
            self.add(Rule(test.question, tuple(self._within_one_goal(test) or body), (span,)))
        return body

    def _within_one_goal(self, test: Test) -> list[BodyLiteral]:
        """The literals of one goal that binds all of a test's labels.

        Labels of one op need not be asked about in every combination.
        """
        for goal in self.plan.requirements if self.exact else ():
            if (
                isinstance(goal, Goal)
                and goal.position is not None
                and set(variables_in(goal.literals)).issuperset(test.subjects)
            ):
                together = atom(self.plan.tag("together"), *test.subjects)
                self.add(Rule(together, goal.literals, (goal.span,)))
                return [together, *test.lookups]
        return []


def bound(variable: Variable) -> Atom:
    return atom("binds", variable.name, variable)
