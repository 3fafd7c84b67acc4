"""Compiles a pattern to plans: a goal for each op, path and link, and a formula for each other condition."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from logicmatch.base import limits
from logicmatch.compiler import one_model
from logicmatch.compiler.binders import Binders
from logicmatch.compiler.blocks import Choice, certain_labels
from logicmatch.compiler.choices import open_choice_variants, ordered_variants
from logicmatch.compiler.conditions import ConditionCompiler
from logicmatch.compiler.goals import CallCompiler, term_of
from logicmatch.compiler.joins import Join, OpsByKind, join_order, leads_to_keyword
from logicmatch.compiler.plan import (
    REGION,
    Crossing,
    Fork,
    Formula,
    Goal,
    Guarded,
    Junction,
    Plan,
    Requirement,
    SameValue,
    Test,
)
from logicmatch.compiler.rules import Atom, Comparison, Rule, Term, atom
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Apply,
    Call,
    Condition,
    Either,
    Exists,
    Label,
    Pattern,
    Span,
    Through,
    all_labels,
    attribute_labels,
    is_reported,
    labels_of,
    needed,
)
from logicmatch.patterns.symmetry import Mirror, Ordering, symmetry_of
from logicmatch.patterns.variants import Variant, variants_of

_SYMMETRY = Span("of symmetric matches, the least")
_NO_ATTRIBUTE = "(absent)"


def compile_pattern(
    pattern: Pattern, ops_by_kind: OpsByKind, permutations: bool = False, first: int = 1
) -> list[Plan]:
    """A plan for each way of making the pattern's choices, numbered from `first`."""
    variants = variants_of(pattern)
    orderings = (
        dict.fromkeys(variants, Ordering()) if permutations else symmetry_of(pattern).orderings(variants)
    )
    return _plans(pattern, orderings, ops_by_kind, first)


def compile_variants(pattern: Pattern, variants: Sequence[Variant], ops_by_kind: OpsByKind) -> list[Plan]:
    """A plan for each of some variants, with no symmetry broken."""
    return _plans(pattern, dict.fromkeys(variants, Ordering()), ops_by_kind, 1)


def compile_open_choices(
    pattern: Pattern,
    ops_by_kind: OpsByKind,
    permutations: bool = False,
    first: int = 1,
    most: int = limits.PATTERN_VARIANTS,
) -> list[Plan]:
    """Plans that leave the choices to their rules. Up to `most` are spent on breaking symmetries.

    `ops_by_kind` only guides the order of the joins.
    """
    if permutations:
        return _plans(pattern, dict.fromkeys(open_choice_variants(pattern), Ordering()), ops_by_kind, first)
    return _plans(pattern, ordered_variants(pattern, most), ops_by_kind, first)


def _plans(
    pattern: Pattern, orderings: dict[Variant, Ordering], ops_by_kind: OpsByKind, first: int
) -> list[Plan]:
    word = re.sub("[^a-z0-9]+", "_", pattern.name.lower()).strip("_")
    word = word if word[:1].isalpha() else f"pattern{word}"
    return [
        _Compiler(
            word if number == 1 == len(orderings) else f"{word}_{number}",
            number,
            variant,
            ordering,
            ops_by_kind,
        ).plan
        for number, (variant, ordering) in enumerate(orderings.items(), first)
    ]


class _Compiler:
    """Compiles one variant of a pattern to its plan."""

    def __init__(
        self,
        name: str,
        number: int,
        variant: Variant,
        ordering: Ordering,
        ops_by_kind: OpsByKind,
        outer: Collection[Label] = (),
    ) -> None:
        as_written = {group[0] for group in ordering.joint_swaps if len(group) == 1}
        calls = [
            call._replace(commutative=False) if p in as_written else call
            for p, call in enumerate(variant.calls)
        ]
        variant = replace(variant, calls=tuple(calls))
        joins = join_order(variant, ops_by_kind, outer)
        self.plan = plan = Plan(name, number, variant, ordering, joins, certain_labels(variant))
        self._ops_by_kind = ops_by_kind
        self._binders = Binders(plan)
        self._conditions = ConditionCompiler(plan, self._binders, self._exists)
        self._calls = CallCompiler(plan, outer, self._conditions.kind_set)
        self._name_variables()
        plan.requirements = self._requirements(joins, is_certain=True)
        self._state_conditions()
        plan.tests += [
            (test, _SYMMETRY) for group in ordering.joint_swaps for test in self._stands_as_written(group)
        ]
        plan.tests += [(test, _SYMMETRY) for mirror in ordering.mirrors for test in self._is_least(mirror)]

    def _name_variables(self) -> None:
        plan, calls = self.plan, self.plan.variant.calls
        for label in filter(is_reported, plan.variant.labels):
            plan.names.of(label)
        plan.loose += plan.variant.pattern.linked
        for position, call in enumerate(calls):
            kind = call.kinds[0].removesuffix(".default").rpartition(".")[2] if call.kinds else "any"
            word = next((label for label in call.results if is_reported(label) and label != ANY), kind)
            plan.ops.append(plan.names.fresh(f"op {word}"))
            # No two absent ops are equal, so "different ops" needs no special case.
            plan.absences[plan.ops[-1]] = -1 - position
            for label in call.results:
                if label != ANY:
                    plan.names.of(label, f"{kind} result")
            if call.commutative:
                plan.swaps[position] = plan.names.fresh(f"swapped {word}")
                plan.absences[plan.swaps[position]] = 0

    def _requirements(self, joins: Sequence[Join], is_certain: bool) -> list[Requirement]:
        """The requirement for each join.

        Links are stated last, as they start from the goals that bind their ends. A keyword's needs none.
        """
        stated: dict[int, Requirement] = {}
        for index, join in enumerate(joins):
            if not isinstance(join.part, Condition):
                stated[index] = requirement = self._requirement(join)
                if isinstance(requirement, Goal):
                    self._binders.add(requirement, join.labels, is_certain)
            elif leads_to_keyword(join):
                link = self._conditions.link(*join.part, covers=True)
                stated[index] = Goal((link,), join.part.span, None)
                literals = (*self._binders[join.labels[1]].literals, link)
                self._binders.add(Goal(literals, join.part.span, None), join.labels[:1], is_certain)
        for index, join in enumerate(joins):
            if isinstance(join.part, Condition) and index not in stated:
                stated[index] = Goal((self._conditions.link(*join.part, covers=True),), join.part.span, None)
        return [stated[index] for index in sorted(stated)]

    def _requirement(self, join: Join) -> Requirement:
        part, plan = join.part, self.plan
        if isinstance(part, Call) and join.position is not None:
            goal = self._calls.goal(part, join.position)
            plan.absences |= {plan.names.of(label): _NO_ATTRIBUTE for label in attribute_labels(part)}
            return goal
        assert join.entry
        if isinstance(part, Through):
            return self._through(part, join.entry)
        if isinstance(part, Choice):
            return self._fork(part, join.branches)
        assert isinstance(part, Either)
        other = part.operands[0] if join.entry in part.results else part.results[0]
        known = plan.names.of(join.entry)
        if other == OMITTED:
            plan.absences[known] = None
            return SameValue(known, None, part.span, True)
        is_made = any(other in step.results for step in plan.variant.parts.values())
        return SameValue(known, plan.names.of(other), part.span, not is_made)

    def _fork(self, choice: Choice, branches: Sequence[Sequence[Join]]) -> Fork:
        plan, column = self.plan, None
        witnesses = [plan.ops[min(block.calls)] if block.calls else None for block in choice.branches]
        if witnesses.count(None) > 1:
            plan.columns.append(column := plan.names.fresh("branch"))
        for option, witness in enumerate(witnesses):
            if column:
                signs = [Comparison(column, "=", option)]
            elif witness:
                signs = [Comparison(witness, ">=", 0)]
            else:
                signs = [Comparison(other, "<", 0) for other in witnesses if other]
            plan.signs[choice.index, option] = signs
        required = {
            (choice.index, option): self._requirements(joins, is_certain=False)
            for option, joins in enumerate(branches)
        }
        return Fork(required, column, choice.step.span)

    def _through(self, path: Through, entry: Label) -> Goal:
        plan = self.plan
        tag = self._conditions.kind_set("path", path.kinds, path.span)
        outer, inner = plan.names.of(path.results[0]), plan.names.of(path.operands[0])
        seed = atom("path_end" if entry in path.results else "path_start", tag, REGION, plan.names.of(entry))
        plan.support.append(Rule(seed, self._binders[entry].literals, (path.span,)))
        plan.loose += [label for label in (*path.results, *path.operands) if label not in plan.loose]
        plan.crossings.append(Crossing("crosses", tag, (outer, inner), path.span))
        return Goal((atom("through", tag, REGION, outer, inner),), path.span, None)

    def _state_conditions(self) -> None:
        plan = self.plan
        joined = [join.part for join in plan.joins if isinstance(join.part, Condition)]
        for condition in plan.variant.conditions:
            if condition in joined:
                continue
            test, span = condition
            if isinstance(test, Apply) and test.function == "dominates":
                link = Test((self._conditions.link(test, span, covers=True),))
                stated = Guarded(plan.guards(needed(test)), link, span)
            else:
                stated = self._conditions.condition(test, span)
            if stated.guards:
                plan.guarded.append(stated)
            else:
                plan.tests.append((stated.formula, span))

    def _exists(self, exists: Exists) -> Atom:
        """The atom for an `exists`.

        Its own ops may be any, the match's too. If it shares no label, it looks in the match's region.
        """
        plan, name = self.plan, self.plan.tag("exists")
        of_steps = (label for step in exists.pattern.steps for label in all_labels(step))
        named = dict.fromkeys([*of_steps, *exists.pattern.linked])
        shared = [label for label in named if label in plan.variant.labels]
        region = (REGION,) if exists.within or not shared else ()
        for number, variant in enumerate(open_choice_variants(exists.pattern), 1):
            if not certain_labels(variant).issuperset(variant.names.get(label) for label in shared):
                raise exists.pattern.span.error(
                    "inside exists, an optional part cannot use the pattern's labels",
                    "Write an exists for each branch, and join them with `or`.",
                )
            known = [variant.names[label] for label in shared]
            inner = _Compiler(f"{name}_{number}", 0, variant, Ordering(), self._ops_by_kind, known).plan
            plan.inner.append(inner)
            plan.support += one_model.rules_for(inner, atom(name, *map(inner.names.of, known), *region))
        return atom(name, *map(plan.names.of, shared), *region)

    def _stands_as_written(self, group: tuple[int, ...]) -> list[Formula]:
        if len(group) == 1:
            return []
        calls = [self.plan.variant.calls[position] for position in group]
        differ = [_differ(*(term_of(label, self.plan) for label in call.operands)) for call in calls]
        return [
            Junction("or", (*differ[:index], Test((Comparison(self.plan.swaps[position], "=", 0),))))
            for index, position in enumerate(group)
        ]

    def _is_least(self, mirror: Mirror) -> list[Formula]:
        """The tests that keep the lesser of a match and its mirror image.

        If their ops are the same, path ends decide.
        """
        plan, images, of = self.plan, dict(mirror), self.plan.names.of
        by_ops = {label for call in plan.variant.calls for label in labels_of(call)}
        differ: list[Formula] = [_differ(of(label), of(image)) for label, image in mirror if label in by_ops]
        tests: list[Formula] = []
        for label in (label for label in plan.loose if label in images and label not in by_ops):
            tests.append(Junction("or", (*differ, Test((Comparison(of(label), "<=", of(images[label])),)))))
            differ.append(_differ(of(label), of(images[label])))
        return tests


def _differ(left: Term, right: Term) -> Formula:
    return Junction("not", (Test((Comparison(left, "=", right),)),))
