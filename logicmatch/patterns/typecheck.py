"""Checks that the parts of an expression fit together."""

from __future__ import annotations

from collections.abc import Mapping

from logicmatch.base.spelling import did_you_mean
from logicmatch.patterns.dtypes import KNOWN
from logicmatch.patterns.functions import (
    ANYTHING,
    ARITHMETIC,
    ATTRIBUTE,
    ATTRIBUTES,
    COMPARISONS,
    CONNECTIVES,
    ELEMENTS,
    FUNCTIONS,
    LIST,
    NUMBER,
    SHAPE,
    TEXT,
    TOLERANCE,
    TRUTH,
    VALUE,
)
from logicmatch.patterns.misspelt_dtypes import dtype_hint
from logicmatch.patterns.model import (
    Apply,
    Call,
    Either,
    Exists,
    Expression,
    Label,
    Literal,
    Reference,
    Span,
    Step,
)

_NUMBERS = (NUMBER, SHAPE, ATTRIBUTE, ELEMENTS)
_FOR_ELEMENTS = "For a constant's elements, write value(c)."


def shown(label: Label) -> str:
    return label.rpartition("#")[2].rpartition(".")[2] if label.startswith("#") else label


class TypeChecker:
    """Checks the types in an expression.

    `sorts` says what each label is. With `computes`, the expression is part of a replacement.
    """

    def __init__(
        self, sorts: Mapping[Label, str], makers: Mapping[Label, Step], span: Span, computes: bool = False
    ) -> None:
        self._sorts = sorts
        self._makers = makers
        self._span = span
        self._computes = computes

    def expect(self, expression: Expression, wanted: str) -> str:
        found = self._sort(expression)
        if not _fits(expression, found, wanted):
            raise self._misfit(f"expected {wanted} here, not {found}", found, wanted)
        return found

    def expect_numbers(self, expression: Expression) -> None:
        self.expect(expression, ELEMENTS)

    def expect_plain(self, expression: Expression) -> None:
        """Refuses an expression unless an attribute could hold its result."""
        if self._sort(expression) != TEXT:
            self.expect_numbers(expression)

    def _misfit(self, cause: str, *sorts: str) -> Exception:
        if VALUE in sorts and set(sorts) & set(_NUMBERS):
            return self._span.error(cause, _FOR_ELEMENTS)
        return self._span.error(cause)

    def _sort(self, expression: Expression) -> str:
        match expression:
            case Literal(value=str()):
                return TEXT
            case Literal(value=value):
                return SHAPE if isinstance(value, tuple) else ATTRIBUTE if value is None else NUMBER
            case Reference(label=label):
                if label not in self._sorts:
                    raise self._span.error(
                        f"no op of the pattern binds `{shown(label)}`",
                        did_you_mean(label, self._sorts) or "Use it as an operand or a result, or quote it.",
                    )
                if self._sorts[label] == ATTRIBUTES:
                    raise self._span.error(
                        f"`{shown(label)}` can only be carried over, as `**{shown(label)}`",
                        "To read one attribute, bind it by its key: `Op(x, axis=k)`.",
                    )
                return self._sorts[label]
            case Exists(within=within) if not self._computes:
                if within:
                    self.expect(Reference(within), VALUE)
                return TRUTH
            case Apply(name, arguments) if FUNCTIONS[name].computes or not self._computes:
                return self._applied(name, arguments)
        usable = (function.written for function in FUNCTIONS.values() if function.computes and function.usage)
        raise self._span.error(
            "a replacement cannot compute this", f"It has arithmetic, indexing, {', '.join(usable)}."
        )

    def _applied(self, name: str, arguments: tuple[Expression, ...]) -> str:
        if name in COMPARISONS:
            return self._compared(name, *arguments)
        if name in ("is_scalar", "is_tensor"):
            return self._constant_operand(arguments[1])
        if name in ("in", "not in"):
            return self._membership(*arguments)
        if name == "index":
            return self._indexed(*arguments)
        if name in ("tuple", *ARITHMETIC):
            return self._combined(name, arguments)
        function = FUNCTIONS[name]
        wanted = function.parameters * len(arguments) if function.variadic else function.parameters
        if len(arguments) != len(wanted) and (name, len(arguments)) != ("value", 1):
            raise self._span.error(
                f"{function.written} takes {1 if name == 'value' else len(wanted)} argument(s), "
                f"not {len(arguments)}",
                f"Write {function.usage}.",
            )
        for argument, sort in zip(arguments, wanted, strict=False):
            if not (name == "len" and self._sort(argument) in (SHAPE, ATTRIBUTE, ELEMENTS)):
                self.expect(argument, sort)
        self._check_literals(Apply(name, arguments))
        if name == "removable":
            self._expect_op(arguments[0])
        if name in ("all", "any_element") and not self._is_elementwise(arguments[0]):
            raise self._span.error(f"{function.written} takes comparisons", f"Write {function.usage}.")
        return function.result

    def _check_literals(self, call: Apply) -> None:
        match call:
            case Apply("approx", (_, Literal(int(rel) | float(rel)))) if not rel >= 0:
                raise self._span.error(
                    "`rel` cannot be negative", "Write rel=0.01 for one part in a hundred."
                )
            case Apply("cast", (_, Literal(str(dtype)))) if dtype not in KNOWN:
                advice = dtype_hint(dtype) or "Dtypes are spelled as in NumPy: float32, int64, bool."
                raise self._span.error(f'there is no dtype "{dtype}"', advice)

    def _compared(self, relation: str, left: Expression, right: Expression) -> str:
        first, second = sorts = self._sort(left), self._sort(right)
        is_equality = relation in ("==", "!=")
        if TOLERANCE in sorts:
            fits = is_equality and (first in _NUMBERS or second in _NUMBERS)
        elif ELEMENTS in sorts:
            fits = first in _NUMBERS and second in _NUMBERS
        elif is_equality:
            fits = TRUTH not in sorts and (_fits(left, first, second) or _fits(right, second, first))
        else:
            fits = all(self.expect(side, NUMBER) for side in (left, right))
        if not fits:
            raise self._misfit(f"{first} cannot be compared with {second}", *sorts)
        return TRUTH

    def _constant_operand(self, constant: Expression) -> str:
        match constant:
            case Apply("splat", (number,)):
                if self._sort(number) not in (NUMBER, TOLERANCE, ATTRIBUTE, ELEMENTS):
                    raise self._span.error("splat takes one number", "Write splat(0.5).")
            case Literal(value=value) if not _is_numeric(value):
                raise self._span.error(
                    "only numbers can stand for a constant operand", "Write `_` or a label."
                )
            case Literal(value=value) if _dimensions(value) is None:
                raise self._span.error("the rows of this list differ in length", "Make them alike.")
            case _:
                self._sort(constant)
        return TRUTH

    def _membership(self, item: Expression, whole: Expression) -> str:
        first, second = self._sort(item), self._sort(whole)
        members = {
            **{LIST: (VALUE,), TEXT: (TEXT, ATTRIBUTE), ATTRIBUTE: (*_NUMBERS, TEXT, TOLERANCE)},
            **dict.fromkeys((SHAPE, ELEMENTS), (*_NUMBERS, TEXT, TOLERANCE)),
        }
        if first not in members.get(second, ()):
            raise self._misfit(f"{first} cannot be in {second}", first, second)
        return TRUTH

    def _indexed(self, array: Expression, *indices: Expression) -> str:
        found = self.expect(array, ELEMENTS)
        if found == NUMBER:
            raise self._span.error("a number cannot be indexed", "Index a list, a shape or value(c).")
        for index in indices:
            self.expect_numbers(index)
        return ELEMENTS if found == ELEMENTS else ATTRIBUTE

    def _combined(self, name: str, arguments: tuple[Expression, ...]) -> str:
        """The type of arithmetic's result.

        Numbers give a number or a shape. With arrays among them, they give an array.
        """
        sorts = [self._sort(argument) for argument in arguments]
        is_nested = name == "tuple" and SHAPE in sorts
        is_array = ELEMENTS in sorts or is_nested or (self._computes and SHAPE in sorts)
        for argument, found in zip(arguments, sorts, strict=True):
            is_item = name == "tuple" and (found == TOLERANCE or (self._computes and found == TEXT))
            if not is_item and not _fits(argument, found, ELEMENTS if is_array else NUMBER):
                raise self._misfit(f"expected a number here, not {found}", found, NUMBER)
        return ELEMENTS if is_array else FUNCTIONS[name].result

    def _is_elementwise(self, test: Expression) -> bool:
        if not isinstance(test, Apply) or test.function not in (*CONNECTIVES, *COMPARISONS):
            return False
        if test.function in CONNECTIVES:
            return all(map(self._is_elementwise, test.arguments))
        return all(self._sort(side) in (*_NUMBERS, TOLERANCE) for side in test.arguments)

    def _expect_op(self, argument: Expression) -> None:
        assert isinstance(argument, Reference)
        if not isinstance(self._makers.get(argument.label), Call | Either):
            label = shown(argument.label)
            raise self._span.error(
                f"`{label}` is not the result of an op of the pattern",
                f"Assign it first: `{label} = Op(...)`.",
            )


def _fits(expression: Expression, found: str, wanted: str) -> bool:
    """Whether an expression of one type can stand where another is wanted.

    An attribute can hold anything plain, and a quoted text can be a symbolic size.
    """
    if wanted in (ANYTHING, ELEMENTS):
        return wanted == ANYTHING or found in _NUMBERS
    if found == ATTRIBUTE:
        return wanted in (ATTRIBUTE, NUMBER, TEXT, SHAPE)
    is_symbol = isinstance(expression, Literal) and found == TEXT
    return found == wanted or (wanted == NUMBER and (is_symbol or found == ELEMENTS))


def _is_numeric(value: object) -> bool:
    return all(map(_is_numeric, value)) if isinstance(value, tuple) else isinstance(value, int | float)


def _dimensions(value: object) -> tuple[object, ...] | None:
    """The shape of a nested list, or None if it is ragged."""
    if not isinstance(value, tuple):
        return ()
    inner = set(map(_dimensions, value))
    return None if len(inner) > 1 or None in inner else (len(value), *inner)
