"""States a pattern and its candidates to encodings/explain.lp, and reads the nearest misses back in order."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from logicmatch.base import limits
from logicmatch.compiler.answer_sets import ChoiceWriter, ProgramText, bound
from logicmatch.compiler.asp import Facts
from logicmatch.compiler.joins import anchors
from logicmatch.compiler.plan import REGION, Formula, Goal, Plan, Test
from logicmatch.compiler.rules import Rule, atom, negation, variables_in
from logicmatch.compiler.shared_rules import encodings_for
from logicmatch.engines.asp import grounding
from logicmatch.engines.asp.ordered_answers import AnswerSet, OrderedAnswers
from logicmatch.explaining.raw_miss import RawMiss, requirements, spent_by
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Condition, Through, all_labels
from logicmatch.querying.matching import oracle_for
from logicmatch.slicing.slicer import Slice

_SORTED_AT_MOST = 500
# Where every miss is wanted, proving each the least costs as much as reading this many more answers.
_SORTED_FOR_A_SEED = 100
_TIES_COMPARED = 64
# The faults whose place is a plain term, and the kinds of place at which a label can disagree.
_FAULTS = (
    "attribute",
    "condition",
    "escapes",
    "swapped",
    "omitted",
    "operands",
    "results",
    "kind",
    "unmade",
    "missing",
    "nearly",
    "skipped",
    "also_missing",
)
_PLACES = ("operand", "attribute", "rest", "region")


class Relaxation:
    """A search in clingo for the matches of a pattern whose requirements may be broken.

    `facts` are those of the slices. With `at_most` among them no miss is heavier, and with `seed` each holds one.
    """

    def __init__(self, slices: Collection[Slice], facts: Facts, graph: Graph) -> None:
        plans = {part.plan.number: part.plan for part in slices}
        texts = [_conditions(plan) for plan in plans.values()]
        shared = grounding.shared_text(
            ["choice", "search", "explain", "gaps", *encodings_for(plans.values())]
        )
        early = shared + "".join(text.early for text in texts)
        late = "".join(text.late for text in texts) + _show_directives()
        oracle = oracle_for(list(plans.values()), graph)
        control = grounding.ground(facts, early, late, oracle, ["--opt-strategy=bb,dec"])
        self._answers = OrderedAnswers(control, list(slices), shortest=0)
        self._plans, self._graph = plans, graph
        self._sorted_at_most = _SORTED_AT_MOST + _SORTED_FOR_A_SEED * len(facts.get(("seed", 1), ()))
        self.gave_up = False  # proving that no miss is nearer

    def misses(self) -> Iterator[RawMiss]:
        """Yields the misses, the lightest first, and of equal weight the least.

        No two share an op that has operands.
        """
        while True:
            best, is_lightest = self._answers.keep_lightest(limits.EXPLAIN_CONFLICTS)
            self.gave_up |= not is_lightest
            if best is None:
                return
            spent: set[Op] = set()
            for tied in self._equally_light() if is_lightest else [[_read(best, self._plans, self._graph)]]:
                miss = min(tied, key=_preference)
                if spent.isdisjoint(miss.ops.values()):
                    spent.update(ops := spent_by(miss.ops.values()))
                    self._answers.exclude(op.id for op in ops)
                    yield miss
            if not spent:
                return

    def _equally_light(self) -> Iterator[list[RawMiss]]:
        """Yields the lightest misses in the order of matches, in groups that bind the same ops.

        A few are quicker to sort.
        """
        answers = self._answers
        if answers.count(self._sorted_at_most + 1) <= self._sorted_at_most:
            yield from (list(tied) for _, tied in groupby(sorted(self._read(()), key=_order), _order))
        else:
            yield from filter(
                None, (self._read(assumptions, _TIES_COMPARED) for assumptions, _ in answers.groups())
            )

    def _read(self, assumptions: Sequence[int], most: int = 0) -> list[RawMiss]:
        return [
            _read(answer, self._plans, self._graph) for answer in self._answers.answers(assumptions, most)
        ]

    def has_another(self, at_most: int) -> bool:
        """Whether a miss is left that is as light as the last one taken, or else no heavier than `at_most`."""
        with self._answers.limited(limits.EXPLAIN_CONFLICTS):
            if self._answers.first(()):
                return True
            self._answers.keep_up_to(at_most)
            return self._answers.first(()) is not None


def _order(miss: RawMiss) -> list[int]:
    """A sort key for misses: one that has no op at a position comes before one that has."""
    return [miss.ops[at].id if at in miss.ops else -1 for at in range(max(miss.ops, default=-1) + 1)]


def _preference(miss: RawMiss) -> tuple[object, ...]:
    """A sort key for misses of the same ops: operands as written, and the blame as late in the pattern as can be."""
    blamed = sorted(
        (-place[0] if isinstance(place, tuple) else -place, repr(place), kind) for kind, place in miss.faults
    )
    return miss.plan.number, sorted(miss.swapped), blamed, repr(sorted(miss.bindings.items()))


def _show_directives() -> str:
    faults = [f'#show fault("{fault}", Place) : broken({fault}, Place).' for fault in _FAULTS]
    places = [
        f'#show fault("{place} differs", (At, Slot)) : broken((edge; region), {place}(At, Slot)).'
        for place in _PLACES
    ]
    inserted = '#show fault("inserted", (At, Slot)) : broken(inserted, operand(At, Slot)).'
    shown = ("variant/1", "chosen/2", "binds/2", "swapped/1", "cut_off/1")
    return " ".join([*(f"#show {signature}." for signature in shown), *faults, *places, inserted])


def _read(answer: AnswerSet, plans: dict[int, Plan], graph: Graph) -> RawMiss:
    atoms: dict[str, list[Any]] = answer.atoms
    plan, values = plans[atoms["variant"][0][0]], dict(atoms.get("binds", ()))
    variables = {label: plan.names.of(label).name for label in plan.variant.labels}
    return RawMiss(
        plan,
        {position: graph.op_at(op) for position, op in sorted(answer.ops.items())},
        {label: values[name] for label, name in variables.items() if name in values},
        {position for (position,) in atoms.get("swapped", ())},
        sorted(atoms.get("fault", ()), key=repr),
        frozenset(position for (position,) in atoms.get("cut_off", ())),
    )


def _conditions(plan: Plan) -> ProgramText:
    """The rules by which each condition, link and path may be broken, once the labels that it speaks of are bound."""
    chooser = ChoiceWriter(plan, exact=False)
    others = [goal for goal in plan.goals if goal.position is None]
    formulas: list[Formula] = [formula for formula, _ in plan.tests] + [
        Test(goal.literals) for goal in others
    ]
    for number, (formula, part) in enumerate(zip(formulas, requirements(plan), strict=True)):
        subjects = formula.subjects
        if isinstance(part, Through):
            subjects = _offer_free_ends(chooser, part, others[number - len(plan.tests)])
        given = [atom("given", variable.name) for variable in subjects]
        holds = chooser.literal(formula, part.span)
        fails, unmet = atom(plan.tag("fails")), atom("unmet", number)
        chooser.add(Rule(atom("requirement", plan.number, number)))
        chooser.add(Rule(fails, (chooser.active, *given, negation(holds)), (part.span,), True))
        chooser.state("", [fails, negation(unmet)], part.span, late=True)
        chooser.state("", [chooser.active, unmet, negation(fails)], part.span, late=True)
        if isinstance(part, Condition) and anchors(replace(plan.variant, conditions=(part,))):
            chooser.add(Rule(atom("anchored")))
            chooser.require(holds, part.span)
    chooser.state_crossings()
    return chooser.text()


def _offer_free_ends(chooser: ChoiceWriter, path: Through, goal: Goal) -> list[Any]:
    """Lets the free ends of a path be chosen.

    An end that no op binds may be any value that the path reaches. Gives the variables that ops do bind.
    """
    plan = chooser.plan
    by_ops = {REGION, *(plan.names.of(label) for call in plan.variant.calls for label in all_labels(call))}
    ends = variables_in(goal.literals)
    for end in ends:
        if end not in by_ops:
            body = (chooser.active, *goal.literals, *(bound(other) for other in ends if other in by_ops))
            chooser.add(Rule(atom("gives", f"end {end.name}", end.name, end), body, (path.span,)))
    return [end for end in ends if end in by_ops]
