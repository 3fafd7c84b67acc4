"""Answers questions about constants' elements, texts and attributes. Only what is asked about is read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import reduce
from typing import Any

from logicmatch.compiler.plan import SizeTest
from logicmatch.engines.oracles.numbers import (
    RELATIONS,
    Approximate,
    Elements,
    each_compared,
    is_number,
    plain,
)
from logicmatch.engines.oracles.subjects import Costs, NoAnswerError, Subjects, UnstatedError
from logicmatch.facts.terms import as_float32, attribute_term
from logicmatch.ir.graph import Graph
from logicmatch.ir.names import values_called
from logicmatch.ir.parts import Attribute, Value
from logicmatch.ir.tensors import SMALL_ELEMENTS, Tensor
from logicmatch.patterns.arrays import CALCULATION_FAULTS, TooLargeError, calculate
from logicmatch.patterns.dtypes import CODES
from logicmatch.patterns.functions import FUNCTIONS, VALUE
from logicmatch.patterns.model import Apply, Expression, Literal, Reference

_LAYOUT = ("tuple", "index", "transpose", "reshape", "concat", "stack")


class DataOracle:
    """Decides conditions on a dump's data.

    `lacking` gains each value that a question needed more of than the dump states.
    """

    def __init__(self, graph: Graph, costs: Costs | None = None) -> None:
        self._graph, self._costs = graph, costs
        self._digits = graph.dialect.printed_digits
        self._called: dict[str, set[Value]] = {}
        self._subjects = Subjects(graph, {})
        self.lacking: dict[Value, str] = {}

    def holds(self, test: SizeTest, terms: Sequence[Attribute]) -> bool:
        labels = {label: term for (_, label), term in zip(test.keys, terms, strict=True)}
        self._subjects = Subjects(self._graph, labels, self._costs)
        asks_if_unstated = test.comparison.function == "unstated"
        comparison = test.comparison.arguments[0] if asks_if_unstated else test.comparison
        assert isinstance(comparison, Apply)
        try:
            self._subjects.expect_constants(comparison)
            return self._truth(comparison) and not asks_if_unstated
        except UnstatedError as unstated:
            self.lacking[unstated.value] = unstated.about
            return asks_if_unstated
        except TooLargeError as fault:
            raise test.span.error(
                str(fault), "Index the constants, so that they broadcast to less."
            ) from None
        except (NoAnswerError, *CALCULATION_FAULTS):
            return False

    def _truth(self, test: Apply) -> bool:
        match test:
            case Apply("is_tensor" | "is_scalar", (subject, wanted)):
                return self._is_tensor(self._subjects.value(subject), wanted)
            case Apply("is_called", (subject, Literal(str(text)))):
                if text not in self._called:
                    self._called[text] = set(values_called(self._graph, text))
                return self._subjects.value(subject) in self._called[text]
            case Apply("all" | "any_element", (inner,)):
                each = self._each(inner)
                return bool(each.all() if test.function == "all" else each.any())
            case Apply("in" | "not in", (item, whole)):
                return self._is_in(item, whole, test.function == "in")
        left, right = map(self._measure, test.arguments)
        if test.function == "glob":
            return isinstance(left, str) and isinstance(right, str) and fnmatchcase(left, right)
        return self._compared(test.function, left, right)

    def _compared(self, relation: str, left: Any, right: Any) -> bool:
        """Compares two sides as wholes: every element must bear the relation out, and `!=` is the opposite of `==`."""
        if relation == "!=":
            return not self._compared("==", left, right)
        if isinstance(left, Approximate):
            left, right = right, left
        if isinstance(left, int | float) and isinstance(right, Approximate) and _shape(right) == ():
            return is_number(
                left, _leaves(right)[0], "float32" if isinstance(left, float) else None, self._digits
            )
        if not any(isinstance(side, Elements | Approximate) for side in (left, right)):
            return self._plainly_compared(relation, left, right)
        shapes = [_shape(side) for side in (left, right) if _shape(side) or isinstance(side, Elements)]
        if relation == "==" and len(set(shapes)) > 1 and any(size != 1 for shape in shapes for size in shape):
            return False
        each = each_compared(relation, left, right, self._digits)
        return bool(each.all()) and (each.size > 0 or len(shapes) > 1)

    def _plainly_compared(self, relation: str, left: Any, right: Any) -> bool:
        if relation != "==":
            sides = (as_float32(side) if isinstance(side, float) else side for side in (left, right))
            return bool(RELATIONS[relation](*sides))
        if type(left) is tuple and type(right) is tuple:
            pairs = zip(left, right, strict=False)
            return len(left) == len(right) and all(self._compared("==", *pair) for pair in pairs)
        if type(left) is tuple or type(right) is tuple:
            return False
        return ... in (left, right) or attribute_term(left) == attribute_term(right)

    def _each(self, test: Expression) -> Any:
        assert isinstance(test, Apply)
        if test.function == "not":
            return ~self._each(test.arguments[0])
        if test.function in ("and", "or"):
            each = map(self._each, test.arguments)
            return reduce(lambda one, other: one & other if test.function == "and" else one | other, each)
        left, right = map(self._measure, test.arguments)
        return each_compared(test.function, left, right, self._digits)

    def _is_in(self, item: Expression, whole: Expression, wanted: bool) -> bool:
        sought = self._measure(item)
        if isinstance(whole, Apply) and whole.function == "shape":
            # A symbolic size may be any number, so it is never known to differ.
            sizes = self._subjects.sizes(whole.arguments[0])
            if any(str(size) == str(sought) for size in sizes if size is not None):
                return wanted
            return not wanted and isinstance(sought, int) and all(isinstance(size, int) for size in sizes)
        items = self._measure(whole)
        if isinstance(items, Elements):
            return bool(each_compared("==", items, sought, self._digits).any()) == wanted
        if isinstance(items, str):
            return (sought in items) == wanted
        return any(self._compared("==", other, sought) for other in items) == wanted

    def _is_tensor(self, value: Value, wanted: Expression) -> bool:
        """Whether a value is a constant with the wanted elements.

        The shapes are compared first, so that a constant of another shape is not read.
        """
        is_splat = isinstance(wanted, Apply) and wanted.function == "splat"
        numbers = self._measure(wanted.arguments[0] if is_splat and isinstance(wanted, Apply) else wanted)
        if not is_splat and not self._subjects.may_have_shape(value, _shape(numbers)):
            return False
        tensor, leaves = self._subjects.tensor(value), _leaves(numbers)
        found = _extremes(tensor) if is_splat else tensor.numbers()
        if found is None:
            raise self._subjects.without_data(value)
        dtype = self._subjects.precision(tensor)
        pairs = zip(found, leaves * len(found) if is_splat else leaves, strict=True)
        return (bool(found) or not is_splat) and all(
            number is ... or is_number(element, number, dtype, self._digits) for element, number in pairs
        )

    def _measure(self, expression: Expression) -> Any:
        if isinstance(expression, Literal):
            return expression.value
        if isinstance(expression, Reference):
            return self._subjects.term(expression)
        assert isinstance(expression, Apply)
        name, arguments = expression
        if name == "value" and len(arguments) > 1 and self._subjects.is_absent(arguments[0]):
            return self._measure(arguments[1])
        if FUNCTIONS[name].parameters[:1] == (VALUE,):
            which = self._measure(arguments[1]) if name in ("dim", "detail") else None
            return self._subjects.measure(name, arguments[0], which)
        return _applied(name, [self._measure(argument) for argument in arguments])


def _applied(name: str, items: list[Any]) -> Any:
    match name, items:
        case "any", _:
            return ...
        case "approx", (centre, rel):
            return Approximate(centre, float(plain(rel)))
        case "dtype_named", (code,):
            return next((dtype for dtype, number in CODES.items() if code in (number, dtype)), None)
        case "len", (whole,):
            return len(plain(whole))
        case "slice", bounds if not any(isinstance(bound, Elements) for bound in bounds):
            return slice(*bounds)
        case "index", (tuple() | str() as whole, int() | slice() as index):
            return whole[index]
    sources = [item for item in items if isinstance(item, Elements)]
    if name == "tuple" and not sources:
        return tuple(items)
    result = calculate(name, *map(plain, items))
    if name in ("slice", "ellipsis"):
        return result
    if name == "cast":
        return Elements(result, items[1])
    if not sources:
        return _python(result.tolist())
    return Elements(result, sources[0].dtype, name not in _LAYOUT or any(s.calculated for s in sources))


def _python(item: Any) -> Any:
    return tuple(map(_python, item)) if isinstance(item, list) else item


def _shape(item: Any) -> tuple[int, ...]:
    if isinstance(item, Approximate):
        return _shape(item.centre)
    if isinstance(item := plain(item), tuple):
        inner = set(map(_shape, item)) or {()}
        if len(inner) > 1:
            raise ValueError("the rows differ in length")
        return len(item), *inner.pop()
    return tuple(getattr(item, "shape", ()))


def _leaves(item: Any) -> list[Any]:
    def walk(part: Any) -> Iterator[Any]:
        if isinstance(part, Approximate):
            yield from (Approximate(centre, part.rel) for centre in walk(part.centre))
        elif isinstance(part, Elements):
            yield from walk(part.array)
        elif hasattr(part, "tolist"):
            yield from walk(_python(part.tolist()))
        elif isinstance(part, tuple):
            yield from (leaf for inner in part for leaf in walk(inner))
        else:
            yield part

    return list(walk(item))


def _extremes(tensor: Tensor) -> Sequence[Any] | None:
    """Elements between which all the others lie."""
    if tensor.size <= SMALL_ELEMENTS:
        return tensor.numbers()
    array = tensor.array()
    if array is None:
        return None
    ends = (array.min(), array.max()) if any(array.strides) else (array.flat[0],)
    return [int(end) if "int" in tensor.dtype else float(end) for end in ends]
