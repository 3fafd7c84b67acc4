"""Looks up what the dump states of the values that an oracle's question is about."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from logicmatch.engines.oracles.numbers import Elements
from logicmatch.ir.dims import Dim
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Value
from logicmatch.ir.places import place_of
from logicmatch.ir.tensors import Listed, Tensor
from logicmatch.patterns.dtypes import STRING_NAMES
from logicmatch.patterns.functions import PLACES
from logicmatch.patterns.model import Apply, Expression, Label, Reference
from logicmatch.slicing.value_facts import is_literal, may_hold_numbers, unstated_part

Costs = Callable[[Op, str], int | None]
"""Gives an op's "flops" or "bytes", or None if they are no known number."""


class NoAnswerError(Exception):
    """The comparison has no meaning here, so it is plainly false."""


class UnstatedError(Exception):
    """The dump leaves out the dtype, shape, data or location that the comparison needs."""

    def __init__(self, value: Value, about: str) -> None:
        self.value, self.about = value, about


class Subjects:
    """Looks up the values that one question is about.

    `terms` gives each label's term: a value's id, an attribute, or the ids of a list.
    """

    def __init__(self, graph: Graph, terms: Mapping[Label, Attribute], costs: Costs | None = None) -> None:
        self._graph, self._terms, self._costs = graph, terms, costs

    def term(self, subject: Expression) -> Attribute:
        assert isinstance(subject, Reference)
        return self._terms[subject.label]

    def is_absent(self, subject: Expression) -> bool:
        term = self.term(subject)
        return not isinstance(term, int) or term < 0

    def value(self, subject: Expression) -> Value:
        term = self.term(subject)
        if not isinstance(term, int) or term < 0:
            raise NoAnswerError
        return self._graph.value_at(term)

    def expect_constants(self, part: Expression) -> None:
        """Raises `NoAnswerError` if an expression reads the elements of what is no constant.

        Where one side is no constant, it does not matter what the dump leaves out of the other.
        """
        if not isinstance(part, Apply):
            return
        if part.function in ("value", "is_tensor", "is_scalar") and not self.is_absent(part.arguments[0]):
            if not may_hold_numbers(self.value(part.arguments[0])):
                raise NoAnswerError
            if part.function == "value":
                return  # its default is not read
        for argument in part.arguments:
            self.expect_constants(argument)

    def measure(self, function: str, subject: Expression, which: Any = None) -> Any:
        """One property of a value, such as its rank. `which` is the axis of a `dim`, or the key of a `detail`."""
        value = self.value(subject)
        if function == "value":
            tensor = self.tensor(value)
            if (array := tensor.array()) is None:
                raise self.without_data(value)
            return Elements(array, self.precision(tensor))
        if function in ("name", "uses"):
            return value.name if function == "name" else value.use_count
        if function in ("flops", "bytes"):
            if not (value.producer and self._costs):
                raise NoAnswerError
            if (cost := self._costs(value.producer, function)) is None:
                raise UnstatedError(value, "cost")
            return cost
        if function in PLACES:
            if (place := place_of(self._graph, value, function)) is None:
                raise UnstatedError(value, function)
            return place
        if function == "detail":
            if which not in (details := self._graph.details(value)):
                is_left_out = which in self._graph.dialect.optional_details and not is_literal(value)
                raise UnstatedError(value, which) if is_left_out else NoAnswerError
            return details[which]
        if function == "dtype":
            if value.type.dtype is None:
                raise UnstatedError(value, "dtype") if unstated_part("dtype", value) else NoAnswerError
            return STRING_NAMES[0] if value.type.dtype in STRING_NAMES else value.type.dtype
        sizes = self.sizes(subject)
        if function == "rank":
            return len(sizes)
        wanted = (
            [sizes[which.array if isinstance(which, Elements) else which]] if function == "dim" else sizes
        )
        numbers = tuple(size for size in wanted if isinstance(size, int))
        if len(numbers) < len(wanted):
            raise NoAnswerError
        return numbers if function == "shape" else math.prod(numbers)

    def sizes(self, subject: Expression) -> tuple[Dim, ...]:
        value = self.value(subject)
        if value.type.shape is None:
            raise UnstatedError(value, "shape") if unstated_part("rank", value) else NoAnswerError
        return value.type.shape

    def may_have_shape(self, value: Value, shape: tuple[int, ...]) -> bool:
        stated = value.tensor.shape if value.tensor else () if value.scalar is not None else value.type.shape
        if stated is None:
            return True
        pairs = zip(stated, shape, strict=False)
        return len(stated) == len(shape) and all(one == other for one, other in pairs if isinstance(one, int))

    def tensor(self, value: Value) -> Tensor:
        if value.tensor:
            return value.tensor
        if value.scalar is None:
            raise self.without_data(value)
        dtype = value.type.dtype or {bool: "bool", int: "int64"}.get(type(value.scalar), "float64")
        return Listed("int64" if dtype == "index" else dtype, (), partial(list, [value.scalar]))

    def precision(self, tensor: Tensor) -> str:
        """The dtype that a tensor's numbers were rounded to. Saved facts hold every float as a float32."""
        return "float32" if tensor.dtype == "float64" and self._graph.format == "facts" else tensor.dtype

    def without_data(self, value: Value) -> Exception:
        is_complex = "complex" in (value.type.dtype or "") and value.data is not None
        return NoAnswerError() if is_complex else UnstatedError(value, "data")
