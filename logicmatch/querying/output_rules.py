"""Writes the rules with which a printed program shows its matches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from logicmatch.compiler import answer_sets, asp, one_model
from logicmatch.compiler.blocks import nullable_labels
from logicmatch.compiler.plan import Plan, every_requirement, own_variables
from logicmatch.compiler.rules import Atom, BodyLiteral, Comparison, Pool, Rule, Term, Variable, atom
from logicmatch.patterns.model import OMITTED, Call, Either, Pattern, Span, Through, is_reported, labels_of

_REPORT = (Span("what is reported"),)
_MATCH, _SLOT, _NEXT, _ITEMS = map(Variable, ("Match", "Slot", "Next", "Items"))


def one_model_rules(plan: Plan, title: str) -> list[Rule]:
    """Rules for `match(Pattern, Ops, Bindings)`."""
    labels = _shown(plan)
    values = list(dict.fromkeys(labels.values()))
    found = atom("found", plan.match, *values)
    if plan.has_choices:
        return [*one_model.match_rules(plan, values), *_without_the_absent(plan, title, found, labels)]
    names = {value: plan.names.fresh(f"name of {value.name}") for value in values}
    head = atom(
        "match", title, tuple(plan.ops), tuple((label, names[value]) for label, value in labels.items())
    )
    lookups = [atom("name", value, name) for value, name in names.items()]
    return [*one_model.match_rules(plan, values), Rule(head, (found, *lookups), _REPORT, True)]


def _without_the_absent(plan: Plan, title: str, found: Atom, labels: dict[str, Variable]) -> list[Rule]:
    """Builds both tuples an item at a time, passing over what the branches taken do not bind."""
    op, label, value, name = map(Variable, ("Op", "Label", "Value", "Name"))
    ops = _listing(f"{plan.name}_ops", found, [(each,) for each in plan.ops], (op,), [], op)
    bindings = _listing(
        f"{plan.name}_bindings",
        found,
        list(labels.items()),
        (label, value),
        [atom("name", value, name)],
        (label, name),
    )
    lists = Variable("Ops"), Variable("Bindings")
    body = (
        atom(f"{plan.name}_ops", _MATCH, len(plan.ops), lists[0]),
        atom(f"{plan.name}_bindings", _MATCH, len(labels), lists[1]),
    )
    return [*ops, *bindings, Rule(atom("match", title, *lists), body, _REPORT, True)]


def _listing(
    name: str,
    found: Atom,
    cells: Sequence[tuple[Term, ...]],
    cell: tuple[Variable, ...],
    lookups: Sequence[BodyLiteral],
    item: Term,
) -> list[Rule]:
    """Rules for `name(Match, Slot, Items)`: an item for each cell before the slot whose last term is not negative."""
    match = found.arguments[0]
    rules = [Rule(atom(name, match, 0, ()), (found,), _REPORT, True)]
    if not cells:
        return rules
    numbered = Pool(tuple((slot, slot + 1, *terms) for slot, terms in enumerate(cells)))
    rules.append(Rule(atom(f"{name}_cell", match, numbered), (found,), (), True))
    here = atom(f"{name}_cell", _MATCH, (_SLOT, _NEXT, *cell))
    steps: list[tuple[Term, Term, list[BodyLiteral]]] = [(_ITEMS, _ITEMS, [Comparison(cell[-1], "<", 0)])]
    for count in range(len(cells)):
        items = tuple(Variable(f"Item{number}") for number in range(count))
        steps.append((items, (*items, item), [Comparison(cell[-1], ">=", 0), *lookups]))
    return rules + [
        Rule(atom(name, _MATCH, _NEXT, after), (atom(name, _MATCH, _SLOT, before), here, *checks), (), True)
        for before, after, checks in steps
    ]


def answer_set_text(plan: Plan, title: str) -> str:
    """Rules for `match(Pattern)`, `chosen(Position, Op)` and `binding(Label, Name)`."""
    labels, active, name = _shown(plan), atom("variant", plan.number), plan.names.fresh("name")
    report = [Rule(atom("match", title), (active,), _REPORT)]
    report += [
        Rule(atom("binding", label, name), (active, answer_sets.bound(value), atom("name", value, name)))
        for label, value in labels.items()
    ]
    return "".join(answer_sets.program(plan, labels.values())) + asp.rules(report)


def one_of_the_matches(plans: Sequence[Plan]) -> str:
    """Rules that make an answer set of each `match/3`, and show it as `answer_set_text` does."""
    lines = [
        "% The same match can be reached in several ways, so all are made, and each answer set takes one.",
        "{ this_match(Pattern, Ops, Bindings) : match(Pattern, Ops, Bindings) } = 1.",
        "match(Pattern) :- this_match(Pattern, _, _).",
    ]
    for count in range(1, max(len(plan.ops) for plan in plans) + 1):
        ops = tuple(Variable(f"Op{position}") for position in range(count))
        rows = "; ".join(f"{position}, {op.name}" for position, op in enumerate(ops))
        lines.append(f"chosen({rows}) :- this_match(_, {asp.term(ops)}, _).")
    for count in range(1, max(len(_shown(plan)) for plan in plans) + 1):
        pairs = tuple((Variable(f"Label{index}"), Variable(f"Name{index}")) for index in range(count))
        rows = "; ".join(f"{label.name}, {name.name}" for label, name in pairs)
        lines.append(f"binding({rows}) :- this_match(_, _, {asp.term(pairs)}).")
    return "\n".join(lines) + "\n\n"


def may_repeat(pattern: Pattern) -> bool:
    """Whether two ways through the pattern might bind the same ops and the same reported labels."""
    calls = [step for step in pattern.steps if isinstance(step, Call)]
    choices = [step for step in pattern.steps if isinstance(step, Either)]
    told = {label for step in pattern.steps for label in labels_of(step) if is_reported(label)}
    told.update(*(call.results for call in calls if not call.any_result))
    told.update(*(call.operands for call in calls if not call.commutative and not call.conditional))
    for choice in choices:
        told.update(choice.results if told.issuperset(choice.operands) else ())
    told.discard("_")
    for step in pattern.steps:
        if isinstance(step, Through) and not told.issuperset(labels_of(step)):
            return True
        if isinstance(step, Call) and step.commutative and told.isdisjoint(step.operands):
            return True
        if isinstance(step, Call) and step.any_result and step.results[0] not in told:
            return True
    return any(len(step.operands) > 1 for step in choices) and not _ops_tell_the_branches(calls, choices)


def _ops_tell_the_branches(calls: Sequence[Call], choices: Sequence[Either]) -> bool:
    """Whether the ops of a match show which branches it took.

    They do if each branch but one has an op of a kind that no other op of the pattern can be.
    """
    kinds = Counter(kind for call in calls for kind in call.kinds)
    steps: list[Call | Either] = [*calls, *choices]
    telling = {
        label
        for call in calls
        if call.conditional and all(kinds[kind] == 1 for kind in call.kinds)
        for label in call.results
        if sum(label in step.operands for step in steps) == 1
    }
    untold = (
        [label for label in step.operands if label not in telling and label != OMITTED] for step in choices
    )
    return all(call.kinds for call in calls) and all(len(labels) <= 1 for labels in untold)


def _shown(plan: Plan) -> dict[str, Variable]:
    """The reported labels that the rules bind to values."""
    stated = {variable for each in every_requirement(plan.requirements) for variable in own_variables(each)}
    variant = plan.variant
    values = {label for step in variant.parts.values() for label in labels_of(step)} - nullable_labels(
        variant
    )
    variables = {name: plan.names.of(label) for name, label in variant.reported.items() if label in values}
    return {name: variable for name, variable in variables.items() if variable in stated}
