"""States a pattern and its candidates to encodings/explain.lp, and reads the nearest misses back in order."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

import clingo

from logicmatch.base import limits
from logicmatch.compiler.answer_sets import ChoiceWriter, ProgramText, bound
from logicmatch.compiler.asp import Facts
from logicmatch.compiler.joins import anchors
from logicmatch.compiler.plan import REGION, Formula, Goal, Plan, Test
from logicmatch.compiler.rules import Rule, atom, negation, variables_in
from logicmatch.compiler.shared_rules import encodings_for
from logicmatch.engines.asp import grounding
from logicmatch.engines.asp.ordered_answers import OrderedAnswers
from logicmatch.explaining.raw_miss import RawMiss, requirements, spent_by
from logicmatch.facts.terms import parse_terms
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Condition, Through, all_labels
from logicmatch.querying.matching import oracle_for
from logicmatch.slicing.slice_facts import op_order
from logicmatch.slicing.slicer import Slice

ANY_WEIGHT = 2**30
"""A ceiling that no miss reaches."""

NEAR_ENOUGH = 120
"""In the weights of explain.lp: two faults, or one op that is not there at all."""

# The searches are short, so clasp's usual preprocessing would cost more than it saves.
_OPTIONS = ("--opt-strategy=bb,dec", "--heuristic=Domain", "--trans-ext=no", "--eq=1")
_LISTED_AT_MOST = 1000
# Where every miss is wanted, proving each the least costs as much as reading this many more answers.
_LISTED_FOR_A_SEED = 100
_RANK = attrgetter("rank")
_TIES_COMPARED = 64
_FEW_CANDIDATES = 2000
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

_Weighed = tuple[int, Sequence[clingo.Symbol]]


class Relaxation:
    """A search in clingo for the matches of a pattern whose requirements may be broken.

    `facts` are those of the pattern and the slices. With `seed` among them, each miss holds one.
    """

    def __init__(self, slices: Collection[Slice], facts: Facts, graph: Graph, ceiling: int) -> None:
        plans = {part.plan.number: part.plan for part in slices}
        texts = [_conditions(plan) for plan in plans.values()]
        shared = grounding.shared_text(["choice", "explain", "gaps", *encodings_for(plans.values())])
        early = shared + "".join(text.early for text in texts)
        late = "".join(text.late for text in texts) + _show_directives()
        oracle = oracle_for(list(plans.values()), graph)
        # Where a search is cut short, what it has found depends on the order of the facts.
        facts = {signature: sorted(set(facts[signature]), key=repr) for signature in sorted(facts)}
        self._control = grounding.ground(facts | op_order(slices), early, late, oracle, _OPTIONS)
        self._answers = OrderedAnswers(self._control, list(slices), shortest=0)
        seeds = len(facts["seed", 1]) if ("listing", 1) in facts else 0
        self._listed_at_most = _LISTED_AT_MOST + _LISTED_FOR_A_SEED * seeds
        # A conflict takes time in proportion to the candidates, and a miss that is far off is not worth minutes.
        candidates = max(len(facts.get(("near", 3), ())), _FEW_CANDIDATES)
        self._far_conflicts = max(1, limits.EXPLAIN_CONFLICTS * _FEW_CANDIDATES // candidates)
        self._plans, self._graph = plans, graph
        self._parsed = cache(_parsed)
        self.questions = grounding.questions(self._control, oracle) if oracle else []
        self.ceiling = ceiling  # the most that a miss may weigh, which may be lowered between two misses
        self._can_list_all = True
        self.gave_up = False  # proving that no miss is nearer

    def all_misses(self) -> list[RawMiss] | None:
        """Every miss under the ceiling, by rank; None if they are too many. To list them takes only one proof."""
        if self.ceiling > NEAR_ENOUGH or not self._can_list_all:
            return None
        listed = self._listed(self.ceiling, limits.EXPLAIN_CONFLICTS + 2 * self._listed_at_most)
        self._can_list_all = listed is not None
        return listed

    def disjoint_misses(self) -> Iterator[RawMiss]:
        """Yields the misses by rank. No two share an op that has operands."""
        spent: set[Op] = set()
        while True:
            listed, known = self.all_misses(), len(spent)
            for miss in self._lightest() if listed is None else listed:
                if miss.weight <= self.ceiling and spent.isdisjoint(miss.ops.values()):
                    spent.update(ops := spent_by(miss.ops.values()))
                    self._answers.exclude(op.id for op in ops)
                    yield miss
            if listed is not None or len(spent) == known:
                return

    def _lightest(self) -> Iterator[RawMiss]:
        """Yields the misses that weigh least, in order; or else the best that is found in time."""
        found, is_whole = self._optimised()
        if not found or not is_whole:
            yield from self._read_all(found[-1:])
        elif listed := self._listed(weight := found[-1][0]):
            yield from listed
        else:
            for assumptions, _ in self._answers.groups():
                if tied := self._answers.answers(assumptions, _TIES_COMPARED):
                    yield min((self._read(answer.atoms, weight) for answer in tied), key=_preference)

    def _optimised(self) -> tuple[list[_Weighed], bool]:
        """Ever lighter answer sets, and whether the last is proved the lightest.

        Those that are near enough come first, as a search with no bound may run out of time before it meets them.
        """
        found, is_whole = self._solve(f"opt,{min(self.ceiling, NEAR_ENOUGH)}", 0, limits.EXPLAIN_CONFLICTS)
        if not found and self.ceiling > NEAR_ENOUGH:
            found, is_whole = self._solve(f"opt,{self.ceiling}", 0, self._far_conflicts)
        self.gave_up |= not is_whole
        return found, is_whole

    def _listed(self, weight: int, conflicts: int | None = None) -> list[RawMiss] | None:
        """The misses of at most this weight, in order. None if they are too many, or take too long."""
        found, is_whole = self._solve(f"enum,{weight}", self._listed_at_most + 1, conflicts)
        if not is_whole:
            return None
        misses = sorted(self._read_all(found), key=_RANK)
        return [min(tied, key=_preference) for _, tied in groupby(misses, _RANK)]

    def _solve(self, mode: str, most: int, conflicts: int | None) -> tuple[list[_Weighed], bool]:
        """Up to `most` answer sets, and whether there is no other. The mode stays for later solves.

        Unlike a clock, a limit on conflicts stops every run at the same point.
        """
        settings: Any = self._control.configuration.solve
        settings.opt_mode, settings.models, settings.solve_limit = mode, most, str(conflicts or "umax")
        found: list[_Weighed] = []

        def goes_on(model: clingo.Model) -> bool:
            found.append((sum(model.cost), model.symbols(shown=True)))
            # Many of several weights are better taken a weight at a time, as the lighter rule most others out.
            return len(found) <= _LISTED_AT_MOST or found[-1][0] == found[0][0]

        result = self._control.solve(on_model=goes_on)
        settings.solve_limit = "umax"
        return found, bool(result.exhausted)

    def _read_all(self, found: Iterable[_Weighed]) -> Iterator[RawMiss]:
        for weight, symbols in found:
            atoms: dict[str, list[Any]] = {}
            for predicate, arguments in map(self._parsed, symbols):
                atoms.setdefault(predicate, []).append(arguments)
            yield self._read(atoms, weight)

    def _read(self, atoms: dict[str, list[Any]], weight: int) -> RawMiss:
        plan, values = self._plans[atoms["variant"][0][0]], dict(atoms.get("binds", ()))
        variables = {label: plan.names.of(label).name for label in plan.variant.labels}
        return RawMiss(
            plan,
            {position: self._graph.op_at(op) for position, op in sorted(atoms.get("chosen", ()))},
            {label: values[name] for label, name in variables.items() if name in values},
            {position for (position,) in atoms.get("swapped", ())},
            sorted(atoms.get("fault", ()), key=repr),
            frozenset(position for (position,) in atoms.get("cut_off", ())),
            weight,
        )


def _parsed(symbol: clingo.Symbol) -> tuple[str, tuple[Any, ...]]:
    predicate, _, arguments = str(symbol).partition("(")
    return predicate, parse_terms(arguments[:-1])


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
