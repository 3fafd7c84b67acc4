"""Answers a program's questions about sizes: states each as goals for the shape prover."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from logicmatch.compiler.plan import SizeTest
from logicmatch.engines.oracles.numbers import RELATIONS
from logicmatch.engines.oracles.questions import Question
from logicmatch.facts.terms import as_float32, attribute_term
from logicmatch.ir import dims
from logicmatch.ir.dims import Polynomial, Size
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, ShapeScope
from logicmatch.patterns.model import Apply, Expression, Label, Literal, Reference
from logicmatch.shapes.prover import Prover

_ARITHMETIC = {
    "+": dims.add,
    "-": dims.subtract,
    "*": dims.multiply,
    "//": dims.floor_divide,
    "%": dims.modulo,
}
_ON_NUMBERS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod},
    **RELATIONS,
}


class UnknownSizeError(Exception):
    """The dump does not state what a test asks about, so the test does not hold."""


class SizeClaim(NamedTuple):
    """The claim that `relation` holds between each pair of sizes; for `!=`, between some pair."""

    relation: str
    pairs: list[tuple[Size, Size]]
    scope: ShapeScope | None


class SizeJudge:
    """Decides questions about sizes with the shape prover."""

    def __init__(self, tests: Mapping[str, SizeTest], graph: Graph) -> None:
        self.tests = tests
        self._graph = graph

    def proved(self, questions: Sequence[Question]) -> list[Question]:
        batches: defaultdict[tuple[ShapeScope | None, str], list[tuple[Question, SizeClaim]]] = defaultdict(
            list
        )
        for question in questions:
            if claim := self.claim(question):
                batches[claim.scope, claim.relation].append((question, claim))
        answers = []
        for (scope, relation), batch in batches.items():
            goals = list(dict.fromkeys(pair for _, claim in batch for pair in claim.pairs))
            verdicts = dict(zip(goals, self._decide(scope, relation, goals), strict=True))
            combine = any if relation == "!=" else all
            answers += [
                question for question, claim in batch if combine(map(verdicts.__getitem__, claim.pairs))
            ]
        return answers

    def claim(self, question: Question) -> SizeClaim | None:
        test = self.tests[question[0]]
        try:
            return Measurer(test, question[1], self._graph).claim()
        except UnknownSizeError:
            return None

    def proof(self, question: Question) -> list[str]:
        """The proof of a proved question, in lines for people."""
        claim = self.claim(question)
        assert claim is not None
        lines = [
            f"{attribute_term(question)}: " + ", ".join(f"{a} {claim.relation} {b}" for a, b in claim.pairs)
        ]
        for left, right in claim.pairs if claim.relation == "==" else ():
            if left != right:
                lines += [
                    f"    {line}" for line in str(self.prover(claim.scope).prove(left, right)).splitlines()
                ]
        return lines

    def prover(self, scope: ShapeScope | None) -> Prover:
        return Prover(scope or ShapeScope(), self._graph.file)

    def _decide(self, scope: ShapeScope | None, relation: str, goals: list[tuple[Size, Size]]) -> list[bool]:
        prover = self.prover(scope)
        if relation in ("==", "!="):
            return prover.equal(goals) if relation == "==" else prover.different(goals)
        gaps = prover.constants([dims.subtract(left, right) for left, right in goals])
        return [gap is not None and _ON_NUMBERS[relation](gap, 0) for gap in gaps]


class Measurer:
    """Evaluates the two sides of one question."""

    def __init__(self, test: SizeTest, terms: Sequence[Attribute], graph: Graph) -> None:
        self._comparison = test.comparison
        self._terms: Mapping[tuple[str, Label], Any] = dict(zip(test.keys, terms, strict=True))
        self._graph = graph
        self._scope: ShapeScope | None = None

    def claim(self) -> SizeClaim:
        relation = self._comparison.function
        left, right = map(self.measure, self._comparison.arguments)
        if isinstance(left, tuple) and not isinstance(left, Polynomial):
            if type(right) is not tuple or relation not in ("==", "!="):
                raise UnknownSizeError
            pairs = list(zip(left, right, strict=True)) if len(left) == len(right) else [(0, 1)]
            stated = [
                (_size(one), _size(other)) for one, other in pairs if one is not ... and other is not ...
            ]
            return SizeClaim(relation, stated, self._scope)
        if (
            isinstance(left, int | float)
            and isinstance(right, int | float)
            and float in (type(left), type(right))
        ):
            holds = _ON_NUMBERS[relation](as_float32(left), as_float32(right))
            return SizeClaim("==", [(1, int(holds))], None)
        return SizeClaim(relation, [(_size(left), _size(right))], self._scope)

    def measure(self, expression: Expression) -> object:
        if isinstance(expression, Literal):
            return expression.value
        if isinstance(expression, Reference):
            return self._terms["label", expression.label]
        assert isinstance(expression, Apply)
        function, arguments = expression
        if function in _ARITHMETIC:
            return _calculate(function, *map(self.measure, arguments))
        if function in ("tuple", "any"):
            return tuple(map(self.measure, arguments)) if function == "tuple" else ...
        if function in ("index", "slice", "len"):
            return _of_sequence(function, list(map(self.measure, arguments)))
        assert isinstance(arguments[0], Reference)
        label = arguments[0].label
        if function == "uses":
            return self._terms["uses", label]
        if ("shape_id", label) not in self._terms:
            raise UnknownSizeError
        shape = self._shape(self._terms["shape_id", label])
        if function != "dim":
            return shape if function == "shape" else len(shape) if function == "rank" else dims.product(shape)
        axis = self.measure(arguments[1])
        if not isinstance(axis, int) or not -len(shape) <= axis < len(shape):
            raise UnknownSizeError
        return shape[axis]

    def _shape(self, value_id: int) -> tuple[Size, ...]:
        value = self._graph.value_at(value_id)
        self._scope = value.scope
        shape = enumerate(value.type.shape or ())
        return tuple(dims.symbol(f"?{value_id}.{axis}") if dim is None else dim for axis, dim in shape)


def _of_sequence(function: str, items: list[Any]) -> object:
    if function == "slice":
        return slice(*items)
    whole, *indices = items
    if type(whole) not in (tuple, str) or len(indices) > 1:
        raise UnknownSizeError
    try:
        return whole[indices[0]] if indices else len(whole)
    except (IndexError, TypeError, ValueError):
        raise UnknownSizeError from None


def _size(value: object) -> Size:
    if isinstance(value, str):
        return dims.parse(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, int | Polynomial):
        return value
    raise UnknownSizeError


def _calculate(function: str, left: object, right: object) -> object:
    if function in ("//", "%") and right == 0:
        raise UnknownSizeError
    if isinstance(left, int | float) and isinstance(right, int | float):
        return _ON_NUMBERS[function](left, right)
    return _ARITHMETIC[function](_size(left), _size(right))
