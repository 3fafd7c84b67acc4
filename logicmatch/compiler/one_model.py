"""Writes the form of program whose one model holds every match."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from logicmatch.compiler.chains import Split, Stage, chain
from logicmatch.compiler.plan import (
    Fork,
    Formula,
    Goal,
    Guarded,
    Junction,
    Plan,
    Requirement,
    SameValue,
    Test,
    every_requirement,
    own_variables,
)
from logicmatch.compiler.rules import (
    Atom,
    BodyLiteral,
    Comparison,
    Pool,
    Rule,
    Variable,
    atom,
    negation,
    variables_in,
)
from logicmatch.patterns.model import Span


def match_rules(plan: Plan, shown: Iterable[Variable] = ()) -> list[Rule]:
    """Rules for `found(Match, Shown...)`, where a match is the plan's number and then its key."""
    return rules_for(plan, atom("found", plan.match, *shown))


def rules_for(plan: Plan, head: Atom) -> list[Rule]:
    """Rules that derive `head` for each match of `plan`."""
    return _Joiner(plan).rules(head)


class _Joiner:
    """Writes the rules that join a plan's goals and test its conditions."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._rules: list[Rule] = []
        self._mentions = _mentions(plan.requirements)
        self._conditions = [
            *(Guarded((), test, span) for test, span in plan.tests),
            *(each for each in plan.guarded if all(self._mentions[guard] for guard in each.guards)),
        ]
        self._paired: set[object] = set()

    def rules(self, head: Atom) -> list[Rule]:
        plan = self._plan
        stages = self._stages(plan.requirements, set(), set(), is_branch=False)
        if self._conditions or plan.variant.removed or (plan.crossings and plan.number):
            self._through_candidates(stages, head)
        else:
            self._rules += chain(plan, stages, head)
        return [rule for rule in plan.support if not self._is_replaced(rule.head)] + self._rules

    def _through_candidates(self, stages: Sequence[Stage], head: Atom) -> None:
        plan, late = self._plan, self._conditions
        kept = [
            *variables_in([head]),
            *(variable for guards, test, _ in late for variable in (*guards, *test.subjects)),
            *(guard for removal in plan.variant.removals for guard in plan.guards(removal.labels)),
        ]
        candidate = atom(f"{plan.name}_candidate", *dict.fromkeys(kept))
        self._rules += chain(plan, stages, candidate)
        checks = [self._check(condition, candidate) for condition in late]
        sources = [condition.span for condition in late]
        if plan.number:
            checks += self._membership(candidate)
            sources += [removal.span for removal in plan.variant.removed.values()]
        self._rules.append(
            Rule(head, (candidate, *checks), tuple(sources) or (Span("every candidate matches"),), True)
        )

    def _stages(
        self, requirements: Sequence[Requirement], bound: set[Variable], met: set[Variable], is_branch: bool
    ) -> list[Stage]:
        """The stages for some requirements.

        Adds to `bound` the variables that every row has, and to `met` those that some row has.
        """
        stages: list[Stage] = []
        own = {each for each, count in _mentions(requirements).items() if count == self._mentions[each]}
        for requirement in requirements:
            variables = own_variables(requirement)
            if isinstance(requirement, Fork):
                stages.append(self._split(requirement, bound, met))
            elif isinstance(requirement, SameValue):
                stages.append(Stage(requirement, [], [requirement.span]))
            elif _is_dominance(requirement.literals[0]) and bound.issuperset(variables):
                self._conditions.append(Guarded((), Test(requirement.literals), requirement.span))
            else:
                stages.append(self._stage(requirement))
                stages[-1].filters += self._against_earlier_ops(requirement.position, met)
            bound.update(variables)
            met.update(variables)
            for condition in list(self._conditions):
                # A branch can settle a condition that is dropped wherever the branch is not taken.
                is_its_own = not is_branch or not own.isdisjoint(condition.guards)
                guards, test, span = condition
                if is_its_own and _is_early(test) and bound.issuperset([*guards, *test.subjects]):
                    self._conditions.remove(condition)
                    if isinstance(test, Test):
                        stages += [Stage(lookup, [], [span]) for lookup in test.lookups]
                    stages[-1].filters += (
                        test.checks if isinstance(test, Test) else filter(None, [_inline(test)])
                    )
                    stages[-1].sources.append(span)
        return stages

    def _split(self, fork: Fork, bound: set[Variable], met: set[Variable]) -> Stage:
        states = {branch: (set(bound), set(met)) for branch in fork.branches}
        branches = {
            branch[1]: self._stages(required, *states[branch], is_branch=True)
            for branch, required in fork.branches.items()
        }
        bound |= set.intersection(*(its for its, _ in states.values()))
        met.update(*(its for _, its in states.values()))
        return Stage(Split(branches, fork.column))

    def _stage(self, goal: Goal) -> Stage:
        relation, *others = goal.literals
        if isinstance(relation, Atom) and not any(isinstance(other, Atom) for other in others):
            return Stage(relation, others, [goal.span])
        fits = atom(self._plan.tag("fits"), *variables_in(goal.literals))
        self._rules.append(Rule(fits, goal.literals, (goal.span,)))
        return Stage(fits, [], [goal.span])

    def _against_earlier_ops(self, position: int | None, bound: set[Variable]) -> list[BodyLiteral]:
        """The filters by which different pattern ops bind different ops, and symmetric ones bind them in order."""
        if position is None:
            return []
        ops, calls, before = self._plan.ops, self._plan.variant.calls, self._plan.ordering.before
        filters: list[BodyLiteral] = []
        for other in (other for other, op in enumerate(ops) if op in bound and other != position):
            first, second = sorted((position, other))
            kinds, other_kinds = calls[position].kinds, calls[other].kinds
            if (first, second) in before:
                filters.append(Comparison(ops[first], "<", ops[second]))
            elif not kinds or not other_kinds or set(kinds) & set(other_kinds):
                filters.append(Comparison(ops[first], "!=", ops[second]))
        return filters

    def _check(self, condition: Guarded, candidate: Atom) -> BodyLiteral:
        """A literal that is true for the candidates of which the condition holds, or for which it is dropped."""
        plan, (guards, formula, span) = self._plan, condition
        if not guards:
            return self._literal(formula, candidate, span)
        applies = atom(plan.tag("applies"), *dict.fromkeys([*guards, *formula.subjects]))
        self._rules.append(Rule(applies, (candidate, *map(plan.is_bound, guards)), (span,)))
        fails = Atom(plan.tag("fails"), applies.arguments)
        holds = self._literal(formula, applies, span)
        self._rules.append(Rule(fails, (applies, negation(holds)), (span,), True))
        return negation(fails)

    def _literal(self, formula: Formula, candidate: Atom, span: Span) -> BodyLiteral:
        """A literal that is true for the candidates of which `formula` holds."""
        if isinstance(formula, Junction) and formula.connective == "not":
            return negation(self._literal(formula.parts[0], candidate, span))
        if isinstance(formula, Test):
            return self._test(formula, candidate, span)
        head = atom(self._plan.tag("holds"), *formula.subjects)
        literals = [self._literal(part, candidate, span) for part in formula.parts]
        bodies = [literals] if formula.connective == "and" else [[literal] for literal in literals]
        self._rules += [Rule(head, (candidate, *body), (span,), True) for body in bodies]
        return head

    def _test(self, test: Test, candidate: Atom, span: Span) -> BodyLiteral:
        measured = candidate
        if test.lookups:
            measured = atom(self._plan.tag("measured"), *variables_in([*test.lookups, *test.checks]))
            stages = [Stage(relation, [], [span]) for relation in (candidate, *test.lookups)]
            self._rules += chain(self._plan, stages, measured)
        if isinstance(link := test.checks[0], Atom) and _is_dominance(link):
            self._paired.add(link.arguments[0])
            self._rules.append(Rule(Atom("end_pair", link.arguments), (measured,), (span,)))
        if test.question:
            self._rules.append(Rule(test.question, (measured,), (span,)))
        if not test.lookups:
            return test.checks[0]
        head = atom(self._plan.tag("holds"), *test.subjects)
        self._rules.append(Rule(head, (measured, *test.checks), (span,), True))
        return head

    def _is_replaced(self, head: Atom) -> bool:
        """Whether a rule gives way to pairs of candidates, as it does where they bind both ends of a `dominates`."""
        return head.predicate in ("source", "target") and head.arguments[0] in self._paired

    def _membership(self, candidate: Atom) -> list[BodyLiteral]:
        """Tells escapes.lp and paths.lp what each candidate holds, and gives the checks for `del`."""
        plan = self._plan
        match, removed = plan.match, plan.variant.removed
        self._rules += [
            Rule(atom(crossing.relation, match, crossing.tag, *crossing.ends), (candidate,), (crossing.span,))
            for crossing in plan.crossings
        ]
        if not removed:
            return []
        sources = tuple(removal.span for removal in removed.values())
        for relation, ops, when in (("member", plan.ops, ()), *self._removals()):
            head = atom(relation, match, Pool(tuple(ops)) if len(ops) > 1 else ops[0])
            self._rules.append(Rule(head, (candidate, *when), sources))
        return [negation(atom("leaks", match))]

    def _removals(self) -> Iterator[tuple[str, list[Variable], tuple[Comparison, ...]]]:
        """The ops that `del` names, by what it depends on. An absent op has no users, and so needs no test."""
        plan = self._plan
        gone: dict[tuple[Comparison, ...], dict[Variable, None]] = {}
        for position, _, branches, labels in plan.variant.removals:
            guards = plan.guards(
                [label for label in labels if label not in plan.variant.calls[position].results]
            )
            when = (
                *map(plan.is_bound, guards),
                *(sign for branch in branches for sign in plan.signs[branch]),
            )
            gone.setdefault(when, {})[plan.ops[position]] = None
        return (("removes", list(ops), when) for when, ops in gone.items())


def _mentions(requirements: Sequence[Requirement]) -> Counter[Variable]:
    return Counter(variable for each in every_requirement(requirements) for variable in own_variables(each))


def _is_dominance(literal: BodyLiteral) -> bool:
    return isinstance(literal, Atom) and literal.predicate == "dominates"


def _is_early(formula: Formula) -> bool:
    """Whether a formula can prune the join as soon as its labels are bound."""
    if isinstance(formula, Test):
        return not formula.late and not _is_dominance(formula.checks[0])
    return _inline(formula) is not None


def _inline(formula: Formula) -> BodyLiteral | None:
    if isinstance(formula, Test):
        return None if formula.lookups or not _is_early(formula) else formula.checks[0]
    inner = _inline(formula.parts[0]) if formula.connective == "not" else None
    return None if inner is None else negation(inner)
