"""Works out a replacement's constants, lists and attributes for one match."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from logicmatch.base import limits
from logicmatch.ir.dtypes import checked_array
from logicmatch.ir.edits import NewConstant, NewTensor
from logicmatch.ir.parts import Attribute, Placeholder, Value, plain_attribute
from logicmatch.ir.tensors import SMALL_ELEMENTS
from logicmatch.patterns.arrays import CALCULATION_FAULTS, calculate, widened
from logicmatch.patterns.model import (
    Apply,
    Computed,
    Expression,
    Label,
    Literal,
    Reference,
    Span,
    constants_read,
    is_reported,
    needed,
)
from logicmatch.querying.match import Match
from logicmatch.transform.candidates import UnfitError, quoted

# The other arguments of these are positions and sizes, which say nothing of the result's dtype.
_REARRANGING = ("index", "reshape", "transpose", "concat", "stack")


class _Result(NamedTuple):
    """The numbers of an expression, and the dtype of the first constant behind them, if there is one."""

    numbers: Any
    dtype: str | None = None


class Evaluator:
    """Evaluates the expressions in one match's replacement.

    `values` gains each computed label. Constants that read weights stay empty until `finish`.
    `readable` is shared by all matches, and says which constants the dump holds the elements of.
    """

    def __init__(self, match: Match, values: dict[Label, Value], readable: dict[Value, bool]) -> None:
        self._match, self._values, self._readable = match, values, readable
        self._attributes = match.attributes
        self._pending: dict[Value, Computed] = {}
        self.read: list[Value] = []
        for computed in match.pattern.computed:
            if not self._is_absent(computed.expression):
                values[computed.label] = self._constant(computed)

    def attribute(self, expression: Expression, span: Span) -> Attribute:
        """The value of an attribute's expression, or None if it reads a label that is absent."""
        if self._is_absent(expression):
            return None
        with self.blaming(span):
            return _plain(self._numbers(expression))

    def finish(self, needed_values: set[Value]) -> None:
        for value in [value for value in self._pending if value in needed_values]:
            self._fill(value)

    def _is_absent(self, expression: Expression) -> bool:
        bound = (self._values, self._attributes, self._match.lists)
        return not all(any(label in labels for labels in bound) for label in needed(expression))

    def _constant(self, computed: Computed) -> Value:
        label, expression, span = computed
        if isinstance(expression, Reference) and expression.label in self._values:
            return self._values[expression.label]  # the dump passes a value by this keyword
        tensor = NewTensor(label if is_reported(label) else "constant")
        is_const = isinstance(expression, Apply) and expression.function == "const"
        reads = [self._values[name] for name in constants_read(expression) if name in self._values]
        if is_const and not all(isinstance(value, NewConstant) for value in reads):
            for value in reads:
                self._check_readable(value)
            self._pending[tensor] = computed
            return tensor
        with self.blaming(span):
            numbers, dtype = self._evaluate(expression)
            array = _array(numbers)
            # With no dtype of its own, it is typed as a literal is, by the op that reads it.
            if dtype and (is_const or array.size > SMALL_ELEMENTS):
                tensor.hold(_rounded(array, dtype))
                return tensor
            return NewConstant(_plain(array), is_computed=True)

    def _fill(self, tensor: Value) -> None:
        if isinstance(tensor, NewTensor) and tensor in self._pending:
            _, expression, span = self._pending[tensor]
            with self.blaming(span):
                numbers, dtype = self._evaluate(expression)
                tensor.hold(_rounded(_array(numbers), dtype))
            del self._pending[tensor]

    def _check_readable(self, value: Value) -> None:
        if value.id < 0:
            return
        self.read.append(value)
        if value not in self._readable:
            self._readable[value] = value.data is not None
        if not self._readable[value]:
            lacks = "the dump lacks the elements of" if value.is_const else "it needs the elements of"
            raise UnfitError(f"{lacks} {quoted(value)}{'' if value.is_const else ', which is no constant'}")

    def _numbers(self, expression: Expression) -> Any:
        return _checked(self._evaluate(expression).numbers)

    def _evaluate(self, expression: Expression) -> _Result:
        match expression:
            case Literal(literal):
                return _Result(literal)
            case Reference(label):
                if label not in self._attributes:
                    raise TypeError(f"`{label}` is a value here, and no attribute")
                if isinstance(attribute := self._attributes[label], Placeholder):
                    raise UnfitError(f"`{label}` is `{attribute}`, which each call of its function sets")
                return _Result(attribute)
            case Apply("value", (Reference(label), *default)):
                return (
                    self._elements(self._values[label]) if label in self._values else self._evaluate(*default)
                )
            case Apply("const", (inner,)):
                return self._evaluate(inner)
            case Apply("len", (Reference(label),)) if label not in self._attributes:
                return _Result(len(self._match.lists[label]))
            case Apply("len", (inner,)):
                return _Result(len(self._evaluate(inner).numbers))
            case Apply(
                "dim" | "rank" | "numel" | "shape" | "dtype" | "name" as function, (Reference(label), *at)
            ):
                return _Result(self._measure(function, self._values[label], *map(self._numbers, at)))
            case Apply("index", (Apply("shape", _) as shape, at)):
                sizes, index = self._evaluate(shape).numbers, self._numbers(at)
                # Other sizes than those picked may be symbolic.
                picked = calculate("index", tuple(range(len(sizes))), index)
                return _Result(tuple(sizes[i] for i in picked) if picked.ndim else sizes[picked])
            case Apply("cast", (inner, dtype)):
                numbers = _cast(_array(self._numbers(inner)), self._numbers(dtype))
                return _Result(numbers, numbers.dtype.name)
            case Apply(function, arguments):
                results = list(map(self._evaluate, arguments))
                numbers = calculate(function, *(_checked(result.numbers) for result in results))
                dtypes = (result.dtype for result in (results[:1] if function in _REARRANGING else results))
                return _Result(numbers, next(filter(None, dtypes), None))
        raise TypeError("this cannot be computed")

    def _elements(self, value: Value) -> _Result:
        self._fill(value)
        if isinstance(value, NewConstant):
            return _Result(value.literal)
        self._check_readable(value)
        array = value.data
        assert array is not None
        return _Result(array, array.dtype.name)

    def _measure(self, function: str, value: Value, at: Any = None) -> Any:
        self._fill(value)
        dtype, shape = (as_tensor(value, None) if isinstance(value, NewConstant) else value).type
        if function == "name":
            return value.name
        if (dtype if function == "dtype" else shape) is None:
            what = "dtype" if function == "dtype" else "shape"
            raise UnfitError(f"the dump does not state the {what} of {quoted(value)}; --infer may find it")
        if function == "dtype" or shape is None:
            return dtype
        if function == "rank":
            return len(shape)
        sizes = tuple(_Symbolic(value, size) if not isinstance(size, int) else size for size in shape)
        if function == "shape":
            return sizes
        if function == "numel":
            return math.prod(_checked(sizes))
        if not -len(sizes) <= at < len(sizes):
            raise IndexError(f"{quoted(value)} is {value.type}, and has no dimension {at}")
        return sizes[at]

    @contextmanager
    def blaming(self, span: Span) -> Iterator[None]:
        try:
            yield
        except CALCULATION_FAULTS as fault:
            match = self._match
            raise span.error(
                f"`{match.pattern.name}` at {quoted(match.ops[-1])}: this cannot be computed: {str(fault).strip()}",
                "Correct the arithmetic, or leave such matches out with an `assert`. Nothing was written.",
            ) from None


class _Symbolic(NamedTuple):
    """A size that is no number. It may be left out of a shape, but not calculated with."""

    value: Value
    size: object


def _checked(numbers: Any) -> Any:
    for item in numbers if type(numbers) is tuple else [numbers]:
        if isinstance(item, _Symbolic):
            size = "unknown" if item.size is None else f"`{item.size}`"
            raise UnfitError(f"a size of {quoted(item.value)} is {size}, not a number")
    return numbers


def _array(numbers: Any) -> Any:
    return calculate("index", _checked(numbers), ...)


def as_tensor(constant: NewConstant, dtype: str | None) -> NewTensor:
    """A computed number as a tensor, for one that replaces a value and so has no op to type it."""
    tensor = NewTensor()
    tensor.hold(_rounded(_array(constant.literal), dtype))
    return tensor


def _cast(array: Any, name: Any) -> Any:
    """An array cast to a dtype. As in numpy it rounds and drops fractions, but it does not wrap or overflow."""
    import numpy

    dtype = calculate("cast", (), name).dtype
    if dtype.kind == "b" or array.dtype == dtype:
        return array.astype(dtype)
    array = array if array.dtype.kind in "biu" else widened(array)
    drops_fractions = "int" in dtype.name and array.dtype.kind == "f"
    return checked_array(numpy.trunc(array) if drops_fractions else array, dtype.name, each=False)


def _rounded(array: Any, dtype: str | None) -> Any:
    natural = array.dtype.name if array.dtype.kind in "bi" else "float32"
    return array if array.dtype.name == dtype else checked_array(array, dtype or natural, each=False)


def _plain(numbers: Any) -> Attribute:
    if isinstance(numbers, tuple):
        return tuple(map(_plain, numbers))
    if not hasattr(numbers, "dtype"):
        return plain_attribute(numbers)
    if numbers.size > limits.ATTRIBUTE_ELEMENTS:
        raise ValueError(f"an attribute may have {limits.ATTRIBUTE_ELEMENTS:,} elements at most")
    return plain_attribute((numbers if numbers.dtype.kind == "b" else widened(numbers)).tolist())
