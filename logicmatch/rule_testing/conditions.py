"""Works out a pattern's conditions on a graph that is only partly drawn, so that a bad draw is dropped early.

This only steers the drawing. Whether a graph matches is for `rewrite` to say.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy

from logicmatch.patterns.arrays import CALCULATION_FAULTS, calculate
from logicmatch.patterns.functions import FUNCTIONS
from logicmatch.patterns.model import Apply, Expression, Label, Literal, Reference

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CLOSE = 1e-6


class Tensor(NamedTuple):
    """A value of a drawn graph. If it is no constant, `array` is what it held in one run."""

    array: Any
    is_const: bool = False


Bindings = Mapping[Label, Any]
"""The tensor or the attribute of each label that has been drawn."""


class _UnknownError(Exception):
    """An expression that needs what has not been drawn, or a function that is not worked out here."""


def fails(test: Expression, bindings: Bindings) -> bool:
    """Whether a condition is false already."""
    return _truth(test, bindings) is False


def worked_out(expression: Expression, bindings: Bindings) -> Any:
    """The value of an expression, or None if it has none yet."""
    try:
        return _value(expression, bindings)
    except (_UnknownError, *CALCULATION_FAULTS):
        return None


def _truth(test: Expression, bindings: Bindings) -> bool | None:
    match test:
        case Apply("and" | "or" as function, inner):
            truths, decisive = [_truth(one, bindings) for one in inner], function == "or"
            return decisive if decisive in truths else None if None in truths else not decisive
        case Apply("not", (one,)):
            truth = _truth(one, bindings)
            return None if truth is None else not truth
        case Apply("when", (_, one)):
            return _truth(one, bindings)
    try:
        return _holds(test, bindings)
    except _UnknownError:
        return None
    except CALCULATION_FAULTS:
        return False


def _holds(test: Expression, bindings: Bindings) -> bool:
    match test:
        case Apply("is_const", (subject,)):
            return _tensor(subject, bindings).is_const
        case Apply("is_arg", (subject,)):
            return not _tensor(subject, bindings).is_const
        case Apply("all" | "any_element" as function, (Apply(comparison, sides),)) if len(sides) == 2:
            each = _compared(comparison, *(_value(side, bindings) for side in sides))
            return bool(numpy.all(each) if function == "all" else numpy.any(each))
        case Apply("is_scalar" | "is_tensor", (subject, wanted)):
            array, numbers = _tensor(subject, bindings).array, numpy.asarray(_value(wanted, bindings))
            is_splat = isinstance(wanted, Apply) and wanted.function == "splat"
            return (is_splat or array.shape == numbers.shape) and bool(_compared("==", array, numbers).all())
        case Apply("in" | "not in" as function, (item, items)):
            one, among = _value(item, bindings), _value(items, bindings)
            found = one in among if isinstance(among, str) else any(_are_equal(one, each) for each in among)
            return found == (function == "in")
        case Apply("==" | "!=" as function, (left, right)):
            return _are_equal(_value(left, bindings), _value(right, bindings)) == (function == "==")
        case Apply(function, (left, right)) if function in _ORDERS:
            return bool(numpy.all(_compared(function, _value(left, bindings), _value(right, bindings))))
    raise _UnknownError


def _are_equal(left: Any, right: Any) -> bool:
    if left is ... or right is ...:
        return True
    if isinstance(left, Tensor) or isinstance(right, Tensor):
        raise _UnknownError
    if isinstance(left, tuple) and isinstance(right, tuple):
        return len(left) == len(right) and all(map(_are_equal, left, right))
    if isinstance(left, str | None) or isinstance(right, str | None):
        return isinstance(left, str | None) and isinstance(right, str | None) and left == right
    is_alike = numpy.shape(left) == numpy.shape(right) or numpy.size(left) == numpy.size(right) == 1
    return is_alike and bool(_compared("==", left, right).all())


def _compared(function: str, left: Any, right: Any) -> Any:
    left, right = numpy.asarray(left), numpy.asarray(right)
    if function in _ORDERS:
        return _ORDERS[function](left, right)
    if function not in ("==", "!="):
        raise _UnknownError
    equal = left == right
    if left.dtype.kind == "f":
        with numpy.errstate(all="ignore"):
            near = right.astype(left.dtype)
            equal = equal | ((numpy.abs(left - near) <= _CLOSE * numpy.abs(near)) & (near != 0))
    return numpy.asarray(equal == (function == "=="))


def _tensor(subject: Expression, bindings: Bindings) -> Tensor:
    if not isinstance(tensor := _value(subject, bindings), Tensor):
        raise _UnknownError
    return tensor


def _value(expression: Expression, bindings: Bindings) -> Any:
    match expression:
        case Literal(literal):
            return literal
        case Reference(label) if label in bindings:
            return bindings[label]
        case Apply("any", _):
            return ...
        case Apply("approx" | "splat" | "const", (inner, *_)):
            return _value(inner, bindings)
        case Apply("len", (inner,)):
            return len(_value(inner, bindings))
        case Apply("dim", (subject, axis)):
            return _tensor(subject, bindings).array.shape[_value(axis, bindings)]
        case Apply("value" | "dtype" | "rank" | "shape" | "numel" as function, (subject, *_)):
            array = _tensor(subject, bindings).array
            if function == "dtype":
                return array.dtype.name
            return {"value": array, "rank": array.ndim, "shape": array.shape, "numel": array.size}[function]
        case Apply(function, arguments) if FUNCTIONS[function].computes and function != "name":
            return calculate(function, *(_value(argument, bindings) for argument in arguments))
    raise _UnknownError
