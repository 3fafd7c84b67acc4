"""Compiles each op of a pattern to a goal: the literals that an op of the dump must satisfy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection

from logicmatch.compiler.blocks import nullable_labels
from logicmatch.compiler.plan import REGION, Goal, Plan
from logicmatch.compiler.rules import ANYTHING, BodyLiteral, Comparison, Rule, Term, Variable, atom
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Call,
    Expression,
    Label,
    Literal,
    Reference,
    Span,
    Step,
    all_labels,
    mentioned,
)

KindSet = Callable[[str, tuple[str, ...], Span], str]


class CallCompiler:
    """Compiles each op of a pattern to a goal.

    `outer` are the labels that an outer pattern reads; `kind_set` states a set of kinds, and gives its tag.
    """

    def __init__(self, plan: Plan, outer: Collection[Label], kind_set: KindSet) -> None:
        self._plan, self._kind_set = plan, kind_set
        variant = plan.variant
        steps: list[Step] = [*variant.steps, *variant.eithers]
        self._mentions = Counter(label for step in steps for label in all_labels(step))
        self._mentions.update(
            [*outer, *(label for test, _ in variant.conditions for label in mentioned(test))]
        )
        self._made = {label for step in steps for label in step.results}
        self._nullable = nullable_labels(variant)

    def goal(self, call: Call, position: int) -> Goal:
        plan, op = self._plan, self._plan.ops[position]
        literals = [*self._row(call, position), *self._results(call, op)]
        for key, value in call.attributes:
            stated = plan.names.of(value.label, key) if isinstance(value, Reference) else literal_value(value)
            supposes = plan.variant.pattern.supposes
            plan.support += _possible_attribute(key, stated, call.span) if supposes else []
            literals.append(atom("possible_attribute" if supposes else "attribute", op, key, stated))
        if call.rest and call.rest != ANY and self._mentions[call.rest] > 1:
            literals.append(atom("rest", op, len(call.operands), plan.names.of(call.rest)))
        free = [label for label in call.operands if label not in self._made]
        labels = dict.fromkeys([*(() if call.any_result else call.results), *free])
        literals += [
            Comparison(self._term(label), "!=", None) for label in labels if label not in (ANY, OMITTED)
        ]
        return Goal(tuple(literals), call.span, position)

    def _term(self, label: Label) -> Term:
        return term_of(label, self._plan)

    def _row(self, call: Call, position: int) -> list[BodyLiteral]:
        """The literals that match an op's kind, region, operands and first result."""
        plan = self._plan
        filters: list[BodyLiteral] = []
        kind: Term = call.kinds[0] if len(call.kinds) == 1 else ANYTHING
        if len(call.kinds) > 1:
            kind = plan.names.fresh("kind")
            filters.append(atom("one_of", self._kind_set("kinds", call.kinds, call.span), kind))
        least, width = least_operands(call, self._nullable), len(call.operands)
        count: Term = width if call.rest is None else ANYTHING
        if least < width:
            count = plan.names.fresh("count")
            filters += [Comparison(count, ">=", least)] if least else []
            filters += [Comparison(count, "<=", width)] if call.rest is None else []
        first = self._term(call.results[0]) if call.results and not call.any_result else ANYTHING
        row = (plan.ops[position], kind, REGION, count, first)
        operands = map(self._term, _stated_operands(call))
        relation = "padded_call" if least < width else "call"
        if not call.commutative:
            return [atom(relation, *row, *operands), *filters]
        relation = "padded_swappable" if least < width else "swappable"
        return [atom(relation, *row, plan.swaps[position], *operands), *filters]

    def _results(self, call: Call, op: Variable) -> list[BodyLiteral]:
        literals: list[BodyLiteral] = [
            atom("result", op, index, self._term(label))
            for index, label in enumerate(call.results)
            if index and label != ANY
        ]
        if call.any_result and self._mentions[label := call.results[0]] > 1:
            self._plan.loose.append(label)
            literals += [
                atom("result", op, ANYTHING, self._term(label)),
                Comparison(self._term(label), "!=", None),
            ]
        if call.exact_results:
            literals.append(atom("arity", op, ANYTHING, len(call.results)))
        elif call.results[-1:] == (ANY,) and len(call.results) > 1:
            literals.append(atom("result", op, len(call.results) - 1, ANYTHING))
        return literals


def _possible_attribute(key: str, wanted: Term, span: Span) -> list[Rule]:
    """The rules for the values that an attribute may have.

    An attribute that each call sets may be anything: what the pattern wants, or what another op holds.
    """
    op, stated, guess = map(Variable, ("Op", "Stated", "Guess"))
    has = atom("attribute", op, key, stated)
    is_unstated = (atom("dump_placeholder", stated), has)
    rules = [Rule(atom("possible_attribute", op, key, stated), (has,), (span,))]
    if not isinstance(wanted, Variable):
        return [*rules, Rule(atom("possible_attribute", op, key, wanted), is_unstated, (span,))]
    held = atom("attribute", ANYTHING, ANYTHING, guess)
    return [*rules, Rule(atom("possible_attribute", op, key, guess), (*is_unstated, held), (span,))]


def term_of(label: Label, plan: Plan) -> Term:
    return ANYTHING if label == ANY else None if label == OMITTED else plan.names.of(label)


def literal_value(expression: Expression) -> Term:
    assert isinstance(expression, Literal)
    return expression.value


def least_operands(call: Call, nullable: Collection[Label] = (OMITTED,)) -> int:
    """The fewest operands that an op must have: those at the end that may be omitted may be left off too."""
    return max((index + 1 for index, label in enumerate(call.operands) if label not in nullable), default=0)


def _stated_operands(call: Call) -> tuple[Label, ...]:
    """The operands that a step's `call` atom lists. Where their count is stated, trailing `_`s need not be."""
    operands = call.operands
    while call.rest is None and not call.commutative and operands[-1:] == (ANY,):
        operands = operands[:-1]
    return operands
