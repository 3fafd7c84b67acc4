"""Compiles conditions to formulas over the facts and the shared encodings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.compiler.literals import has_a_term, number_rules, roundings
from logicmatch.compiler.plan import (
    Crossing,
    FactNeed,
    Formula,
    Goal,
    Guarded,
    Junction,
    Plan,
    SizeTest,
    Test,
)
from logicmatch.compiler.rules import ANYTHING, Atom, Comparison, Pool, Rule, Term, Variable, atom
from logicmatch.facts.terms import INT_RANGE
from logicmatch.ir import keywords
from logicmatch.patterns.deciders import asked_of, decider
from logicmatch.patterns.dtypes import STRING_NAMES
from logicmatch.patterns.functions import DATA, FUNCTIONS, LINKS, NUMBER, TRUTH
from logicmatch.patterns.model import (
    Apply,
    Exists,
    Expression,
    Label,
    Literal,
    Reference,
    Span,
    apply,
    attribute_labels,
    comparisons,
    mentioned,
    needed,
    parts,
    settled,
)
from logicmatch.patterns.variants import via_kinds

Keys = tuple[tuple[str, Label], ...]

_PROPERTIES = [name for name, function in FUNCTIONS.items() if function.fact and function.result != TRUTH]
_COUNTS = [name for name in _PROPERTIES if FUNCTIONS[name].result == NUMBER]


class _Context(NamedTuple):
    """The context in which a part of a condition is compiled. Each `not` turns both truths round."""

    optional: frozenset[Label]  # the labels that a match may lack
    supposes: bool  # what a comparison comes to if the dump does not state enough
    if_absent: bool  # what the part comes to if nothing is left of it


class ConditionCompiler:
    """Compiles the conditions of one plan to formulas.

    `binders` gives a goal that binds each label; `exists` compiles a nested pattern to an atom.
    """

    def __init__(self, plan: Plan, binders: Mapping[Label, Goal], exists: Callable[[Exists], Atom]) -> None:
        self._plan = plan
        self._binders = binders
        self._exists = exists
        self._attributes = {label for call in plan.variant.calls for label in attribute_labels(call)}

    def condition(self, test: Expression, span: Span) -> Guarded:
        """Compiles one condition. Its guards are the labels without which no part of it is left."""
        uncertain = [label for label in mentioned(test) if self._plan.guards([label])]
        guards = [label for label in uncertain if settled(test, [label]) is None]
        context = _Context(frozenset(uncertain).difference(guards), self._plan.variant.pattern.supposes, True)
        return Guarded(self._plan.guards(guards), self._formula(test, span, context), span)

    def _formula(self, test: Expression, span: Span, context: _Context) -> Formula:
        match test:
            case Apply("when", (_, inner)):
                return self._formula(inner, span, context)
            case Apply("not", (inner,)):
                opposite = _Context(context.optional, not context.supposes, not context.if_absent)
                return _not(self._formula(inner, span, opposite))
            case Apply("and" | "or" as connective, tests):
                # A part that falls away leaves the others to decide.
                neutral = context._replace(if_absent=connective == "and")
                formula: Formula = Junction(connective, tuple(self._formula(t, span, neutral) for t in tests))
                if neutral == context:
                    return formula
            case _:
                cases = [
                    _all([*signs, self._comparison_as_read(rest, span, context.supposes)])
                    for signs, rest in self._cases(test, span, context.optional)
                ]
                formula = _any(cases)
                if not context.if_absent:
                    return formula
        if settled(test, context.optional) is not None:
            return formula
        is_left = _any(
            [
                _all(signs)
                for part in comparisons(test)
                for signs, _ in self._cases(part, span, context.optional)
            ]
        )
        return _any([_not(is_left), formula]) if context.if_absent else _all([is_left, formula])

    def _cases(
        self, test: Expression, span: Span, optional: Set[Label]
    ) -> Iterator[tuple[list[Formula], Expression]]:
        """Yields each case in which part of a test is left: which labels are bound then, and what is left."""
        labels = [label for label in mentioned(test) if label in optional]
        essential = [label for label in labels if settled(test, [label]) is None]
        varying = [label for label in labels if label not in essential]
        if set(varying).isdisjoint(needed(test)):
            varying = []  # the oracle puts a plain default in by itself
        if 2 ** len(varying) > limits.PATTERN_VARIANTS:
            raise span.error(
                "this compares too many optional labels at once", "Write an `all` or an `any` for each."
            )
        for count in range(len(varying) + 1):
            for absent in combinations(varying, count):
                if rest := settled(test, absent):
                    bound = [label for label in (*essential, *varying) if label not in absent]
                    yield [*map(self._is_bound, bound), *map(_not, map(self._is_bound, absent))], rest

    def _is_bound(self, label: Label) -> Formula:
        return Test((self._plan.is_bound(self._plan.names.of(label)),))

    def _comparison_as_read(self, test: Expression, span: Span, supposes: bool) -> Formula:
        if isinstance(test, Exists):
            found = self._exists(test._replace(pattern=replace(test.pattern, supposes=supposes)))
            return Test((self._contains(test.within, found, span) if test.within else found,), late=True)
        assert isinstance(test, Apply)
        return _any([self._stated(test, span), *(self._unstated(test, span) if supposes else ())])

    def _stated(self, expression: Apply, span: Span) -> Formula:
        """The formula that an expression holds, by what the dump states."""
        function, arguments = expression
        if function in LINKS:
            return Test((self.link(expression, span, covers=False),))
        if function == "is_scalar":
            return self._number(expression, span)
        if function == "is_called":
            # A value's own name needs no oracle, so rules that saw no dump still find it.
            own = self._comparison("==", apply("name", arguments[0]), arguments[1])
            return Junction("or", (own, self._question("data", expression, _data_keys(expression), span)))
        if fact := FUNCTIONS[function].fact:
            return self._flag(fact, arguments[0])
        # A placeholder equals itself, and nothing else is known of it.
        is_identity = function == "==" and all(map(_is_plain, arguments))
        stated = [_not(test) for test in self._placeholders(expression) if not is_identity]
        return _all([*stated, self._compared(expression, span)])

    def _compared(self, test: Apply, span: Span) -> Formula:
        function, arguments = test
        if decider(test) == DATA:
            return self._question("data", test, _data_keys(test), span)
        if all(map(_is_count, arguments)) or (function in ("==", "!=") and all(map(_is_plain, arguments))):
            return self._by_any_name(function, *arguments)
        # Sizes outgrow clingo's integers and may be symbolic, so the shape prover is asked about them.
        return self._question("sizes", test, _size_keys(test), span)

    def _placeholders(self, test: Apply) -> list[Test]:
        """A test for each attribute that a comparison reads, which holds if a call sets that attribute."""
        labels = [label for label in mentioned(test) if label in self._attributes]
        return [Test((atom("dump_placeholder", self._plan.names.of(label)),)) for label in labels]

    def link(self, expression: Expression, span: Span, covers: bool) -> Atom:
        """The atom for a link between two values, such as `feeds`.

        With `covers`, the ops between a value and its dominator belong to the match.
        """
        assert isinstance(expression, Apply)
        function, (source, target, *_) = expression
        self._need("producer", target)
        if function == "passed_as":
            return self._passed_as(expression, span)
        if function != "dominates":
            self._need("consumers" if function == "feeds" else "uses", source)
            return atom(function, *map(self._term, expression.arguments))
        plan, kinds = self._plan, via_kinds(expression)
        labels = [mentioned(end)[0] for end in (source, target)]
        ends = plan.names.of(labels[0]), plan.names.of(labels[1])
        tag = self.kind_set("via", kinds, span)
        plan.needs.append(FactNeed("downstream", labels[0], kinds))
        for role, label, end in zip(("source", "target"), labels, ends, strict=True):
            plan.support.append(Rule(atom(role, tag, end), self._binders[label].literals, (span,)))
        if covers:
            plan.loose += [label for label in dict.fromkeys(labels) if label not in plan.loose]
            plan.crossings.append(Crossing("spans", tag, ends, span))
        return atom("dominates", tag, *ends)

    def _passed_as(self, link: Apply, span: Span) -> Atom:
        key, index, length = map(self._term, link.arguments[2:])
        assert isinstance(length, int)
        op, value, result = map(Variable, ("Op", "Operand", "Result"))
        items = [
            (keywords.VALUE, value) if at == index else Variable(f"Item{at}") for at in range(length or 1)
        ]
        body = (
            atom("attribute", op, key, tuple(items) if length else items[0]),
            atom("result", op, ANYTHING, result),
        )
        name = self._plan.tag("passed")
        self._plan.support.append(Rule(atom(name, value, result), body, (span,)))
        return atom(name, *map(self._term, link.arguments[:2]))

    def kind_set(self, role: str, kinds: tuple[str, ...], span: Span) -> str:
        """States a set of op kinds, and gives its tag. No kinds means any."""
        tag = self._plan.tag(role)
        head = (
            atom("one_of", tag, Pool(kinds) if len(kinds) > 1 else kinds[0])
            if kinds
            else atom("any_kind", tag)
        )
        self._plan.support.append(Rule(head, (), (span,)))
        return tag

    def _term(self, expression: Expression) -> Term:
        if isinstance(expression, Reference):
            return self._plan.names.of(expression.label)
        assert isinstance(expression, Literal)
        return expression.value

    def _need(self, topic: str, subject: Expression) -> None:
        self._plan.needs.append(FactNeed(topic, mentioned(subject)[0]))

    def _lookup(self, topic: str, subject: Expression, expected: Literal | None = None) -> Atom:
        self._need(topic, subject)
        value = self._plan.names.of(mentioned(subject)[0])
        found = expected.value if expected else self._plan.names.fresh(f"{topic} of {value.name}")
        return atom(topic, value, found)

    def _comparison(self, operator: str, left: Expression, right: Expression) -> Formula:
        if operator == "==" and isinstance(left, Literal) and isinstance(right, Apply):
            left, right = right, left
        if operator == "==" and isinstance(left, Apply) and isinstance(right, Literal):
            return Test((self._lookup(left.function, left, right),))
        lookups = {
            side: self._lookup(side.function, side) for side in (left, right) if isinstance(side, Apply)
        }
        first, second = (
            lookups[side].arguments[-1] if isinstance(side, Apply) else self._term(side)
            for side in (left, right)
        )
        if operator == "!=" and not lookups:
            # As a negated equality, this grounds in linear space when each match is an answer set.
            return Junction("not", (Test((Comparison(first, "=", second),)),))
        check = Comparison(first, "=" if operator == "==" else operator, second)
        return Test((check,), tuple(lookups.values()))

    def _by_any_name(self, operator: str, left: Expression, right: Expression) -> Formula:
        """Compiles a comparison, in which either name of the dtype of strings stands for both."""
        for subject, name in ((left, right), (right, left)):
            is_dtype = isinstance(subject, Apply) and subject.function == "dtype"
            if is_dtype and isinstance(name, Literal) and name.value in STRING_NAMES:
                each = tuple(self._comparison(operator, subject, Literal(other)) for other in STRING_NAMES)
                return Junction("or" if operator == "==" else "and", each)
        return self._comparison(operator, left, right)

    def _flag(self, fact: str, subject: Expression) -> Test:
        self._need(fact, subject)
        return Test((atom(fact, self._term(subject)),))

    def _number(self, test: Apply, span: Span) -> Test:
        subject, literal = test.arguments
        assert isinstance(literal, Literal) and isinstance(literal.value, int | float)
        number = literal.value
        if not has_a_term(number):
            return self._question("data", apply("is_tensor", subject, literal), _data_keys(test), span)
        self._need("scalar", subject)
        if not roundings(number):
            return Test((atom("scalar", self._term(subject), number),))
        self._need("scalar_precision", subject)
        name = self._plan.tag("number")
        self._plan.support += number_rules(name, number, span)
        return Test((atom(name, self._term(subject)),))

    def _unstated(self, test: Apply, span: Span) -> list[Formula]:
        """The ways in which the dump may lack what a comparison needs.

        Only reading a constant shows whether its data is there. A missing type is a plain fact.
        """
        asked, flags = asked_of(test), list[Formula](self._placeholders(test))
        if test.function == "is_scalar":
            return [self._flag("lacks_scalar", test.arguments[0])]
        if asked and decider(test) == DATA:
            return [*flags, self._question("data", apply("unstated", test), _data_keys(test), span)]
        return [*flags, *(self._flag(f"lacks_{about}", Reference(label)) for about, label in asked)]

    def _contains(self, label: Label, found: Atom, span: Span) -> Atom:
        """The atom that says that the op of `label` contains an inner match.

        `found` ends in the region of an inner match. From there the rules go outwards, op by op.
        """
        plan, shared = self._plan, found.arguments[:-1]
        op, inner, outer, result = map(plan.names.fresh, ("opener", "inner", "outer", "opener result"))
        reaches, contains = plan.tag("reaches"), plan.tag("contains")
        inside = atom(reaches, *shared, inner)
        plan.needs += [FactNeed("opens", label), FactNeed("producer", label)]
        bodies = {
            inside: (atom(found.predicate, *shared, inner),),
            atom(reaches, *shared, outer): (inside, atom("opens", op, outer, inner)),
            atom(contains, *shared, result): (
                inside,
                atom("opens", op, outer, inner),
                atom("result", op, ANYTHING, result),
            ),
        }
        plan.support += [Rule(head, body, (span,), True) for head, body in bodies.items()]
        return atom(contains, *shared, plan.names.of(label))

    def _question(self, role: str, comparison: Apply, keys: Keys, span: Span) -> Test:
        """A test in which the rules ask an oracle.

        The rules ask an oracle about their candidates, and then read its verdicts.
        """
        lookups = {key: self._lookup(key[0], Reference(key[1])) for key in keys if key[0] != "label"}
        question = tuple(
            lookups[key].arguments[-1] if key in lookups else self._plan.names.of(key[1]) for key in keys
        )
        tag = self._plan.tag(role)
        self._plan.size_tests[tag] = SizeTest(comparison, keys, span)
        return Test(
            (atom("proved", tag, question),), tuple(lookups.values()), atom("asked", tag, question), True
        )


def _not(formula: Formula) -> Formula:
    return Junction("not", (formula,))


def _all(formulas: Sequence[Formula]) -> Formula:
    return formulas[0] if len(formulas) == 1 else Junction("and", tuple(formulas))


def _any(formulas: Sequence[Formula]) -> Formula:
    return formulas[0] if len(formulas) == 1 else Junction("or", tuple(formulas))


def _is_count(expression: Expression) -> bool:
    if isinstance(expression, Literal):
        return isinstance(expression.value, int) and expression.value in INT_RANGE
    return isinstance(expression, Apply) and expression.function in _COUNTS


def _is_plain(expression: Expression) -> bool:
    return not isinstance(expression, Apply) or expression.function in _PROPERTIES


def _data_keys(comparison: Apply) -> Keys:
    return tuple(("label", label) for label in mentioned(comparison))


def _size_keys(comparison: Apply) -> Keys:
    """The keys of a question about sizes. Values of one shape share a question."""
    keys: list[tuple[str, Label]] = []
    for part in parts(comparison):
        if isinstance(part, Apply):
            function = FUNCTIONS[part.function]
            topic = "shape_id" if function.about == "shape" else function.fact or "label"
            for index, argument in enumerate(part.arguments):
                if isinstance(argument, Reference):
                    keys.append(("label" if index else topic, argument.label))
    return tuple(dict.fromkeys(keys))
