"""Turns each `ml.` op of a replacement into the format's own ops, or says why the format has none."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from logicmatch.costing.stretching import widest
from logicmatch.facts import operations
from logicmatch.facts.operations import PREFIX
from logicmatch.ir.dims import Dim
from logicmatch.ir.dtypes import checked_scalar, numpy_dtype
from logicmatch.ir.edits import NewConstant, NewOp, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Function, Op, Type, Value
from logicmatch.meaning.own_ops import OwnOp, own_ops
from logicmatch.meaning.result_types import TypeInference
from logicmatch.meaning.shapes import MisfitError, Shape, shown
from logicmatch.shapes.prover import Prover
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted
from logicmatch.transform.portable.attention_parts import NEGLIGIBLE
from logicmatch.transform.portable.repetition import without_repeated_heads
from logicmatch.transform.portable.values import Values
from logicmatch.transform.replacement_ops import as_value, new_op

Operands = Sequence[Value | None]
Options = dict[str, Attribute]
Peers = Mapping[int, Sequence[tuple[Value, int]]]
"""For some axes of a value, the values and their axes that each is broadcast against."""

NORMS = ("layer_norm", "rms_norm")
HEADS_AND_TOKENS_SWAPPED = (0, 2, 1, 3)
_BATCH, _HEADS, _TOKENS, _WIDTH = range(-4, 0)

_LOWEST = {"float16": -65504.0, "bfloat16": -3.3895313892515355e38, "float32": -3.4028234663852886e38}
_ONE_AXIS = ("softmax", "log_softmax")
NEGLIGIBLE_IN_HALF = -6e4


class Lowering:
    """The part of `rewrite` that writes portable operations in one dialect.

    This class serves a dialect whose ops take just what the operations do. One that needs more has a subclass.
    `values` is what is known of the present match's values, if it is an `ml.` match, and `taken_over` holds the
    further values of the dump that its new ops compute.
    """

    take_only_tensors: Collection[str] = ("where",)

    def __init__(self, graph: Graph, dialect: str | None, types: dict[Value, Type]) -> None:
        self.graph, self._dialect = graph, dialect
        self.values: Values | None = None
        self.ops: Sequence[Op] = ()
        self.taken_over: dict[Value, Value] = {}
        self._types = types
        self._provers: dict[Function, Prover] = {}

    def lowered(self, name: str, op: NewOp) -> Value:
        """The result of the dialect's own ops for one `ml.` op."""
        table = operations.table()
        parts, options = table.operands[name], dict(op.attributes)
        operands = [*op.operands, *[None] * (len(parts) - len(op.operands))]
        if "axis" in options and "axes" in table.options[name]:
            options["axes"] = options.pop("axis")
        if isinstance(axis := options.get("axes"), int):
            options["axes"] = (axis,)
        if name in NORMS and (eps := operands.pop()):
            options["eps"] = eps.scalar
        for key in ("fused", "exact", "domain"):
            options.pop(key, None)
        for key in (key for key, value in options.items() if value is None and key != "scale"):
            raise UnfitError(f"its `{key}` is computed, and the new `{op.kind}` needs a number")
        options = defaults_of(name) | options
        if name == "cast" and operands[0] and isinstance(dtype := op.attributes.get("dtype"), str):
            return self.typed(self.cast(operands[0], dtype), Type(dtype, self.type(operands[0]).shape))
        if not self.has_op(name):
            raise self.lacks(name)
        if name == "attention":
            q, k, v, mask = operands
            assert q and k and v
            return self.attention(q, k, v, mask, options)
        if name == "rope":
            x, cos, sin = operands
            if not (x and cos and sin):
                raise self.lacks(name, "without both cos and sin")
            return self.rope(x, cos, sin, options)
        if name in NORMS:
            assert operands[0]
            return self.norm(name, operands[0], operands[1:], options)
        if name in self.take_only_tensors:
            operands = self._with_tensors(operands, name == "where")
        return self.op(name, *operands, **options)

    def _with_tensors(self, operands: Operands, has_condition: bool) -> list[Value | None]:
        """The operands with a tensor for each number, in the dtype of the others."""
        peers = [value for value in operands[has_condition:] if value and not isinstance(value, NewConstant)]
        numbers = [value.scalar for value in operands if isinstance(value, NewConstant)]
        for number in numbers if peers and (dtype := self.type(peers[0]).dtype) else ():
            try:
                checked_scalar(str(dtype), number or 0)
            except ValueError as fault:
                raise UnfitError(
                    f"its number must have the dtype of {quoted(peers[0])}, and {fault}"
                ) from None
        return [
            self.constant(value.scalar, peers[0])
            if peers and isinstance(value, NewConstant) and value.scalar is not None
            else value
            for value in operands
        ]

    def has_op(self, name: str) -> bool:
        return bool(self._dialect and name in own_ops(self._dialect))

    def lacks(self, name: str, which: str = "") -> UnfitError:
        return UnfitError(f"this dump's format has no op for `{PREFIX}{name}` {which}")

    def cast(self, value: Value, dtype: str) -> Value:
        raise self.lacks("cast")

    # The idioms

    def attention(self, q: Value, k: Value, v: Value, mask: Value | None, options: Options) -> Value:
        raise self.lacks("attention")

    def rope(self, x: Value, cos: Value, sin: Value, options: Options) -> Value:
        raise self.lacks("rope")

    def norm(self, name: str, x: Value, parameters: Operands, options: Options) -> Value:
        """A norm of the last axes, with any others moved there and back."""
        weight, *bias = parameters
        if (offset := options.pop("offset")) and weight:
            weight = self.op("add", weight, offset)
        axes = _axes(options.pop("axes"))
        x, parameters = self._of_one_width(x, axes, [weight, *bias])
        if axes == tuple(range(-len(axes), 0)):
            return self.norm_of_last_axes(name, x, len(axes), parameters, options)
        rank = len(self.shape(x))
        last = [axis % rank for axis in axes]
        order = [*(axis for axis in range(rank) if axis not in last), *last]
        normed = self.norm_of_last_axes(name, self.transposed(x, order), len(last), parameters, options)
        return self.transposed(normed, [order.index(axis) for axis in range(rank)])

    def _of_one_width(self, x: Value, axes: Sequence[int], parameters: Operands) -> tuple[Value, Operands]:
        """A norm's `x`, weight and bias, all of one size along its axes. Repeats do not change a mean."""
        present = [value for value in parameters if value and not isinstance(value, NewConstant)]
        places = list(zip(axes, range(-len(axes), 0), strict=True))
        x = self.stretched(x, {axis: [(value, at) for value in present] for axis, at in places})
        peers = {at: [(x, axis)] for axis, at in places}
        return x, [
            self.stretched(value, peers) if value and value in present else value for value in parameters
        ]

    def norm_of_last_axes(
        self, name: str, x: Value, count: int, parameters: Operands, options: Options
    ) -> Value:
        raise self.lacks(name)

    def of_one_batch(self, q: Value, k: Value, v: Value, mask: Value | None) -> tuple[Value, Value, Value]:
        """An attention's `q`, `k` and `v`, each as large as its products and its mask would broadcast it."""
        if any(len(self.shape(value)) != 4 for value in (q, k, v)):
            raise UnfitError("an attention's `q`, `k` and `v` must be [batch, heads, tokens, width]")
        masks = [mask] if mask else []
        # An einsum also broadcasts the axes that it sums over.
        is_einsum = any("einsum" in op.kind.lower() for op in self.ops)
        if is_einsum and not self._covers(self.size(k, _TOKENS), self.size(v, _TOKENS)):
            raise UnstatedError(f"the dump does not show that there is a key for each of {quoted(v)}")
        peers = {_BATCH: [k, v, *masks], _HEADS: [q, k, v, *masks], _TOKENS: masks, _WIDTH: [k] * is_einsum}
        q = self.stretched(q, along(peers))
        k, v = self.ungrouped(k, v)
        keys = [(k, _TOKENS), *((mask, -1) for mask in masks)] * is_einsum
        v = self.stretched(v, along({_BATCH: [q], _HEADS: [k]}) | {_TOKENS: keys})
        return (
            q,
            self.stretched(k, along({_BATCH: [q], _HEADS: [v], _TOKENS: [v], _WIDTH: [q] * is_einsum})),
            v,
        )

    def ungrouped(self, k: Value, v: Value) -> tuple[Value, Value]:
        """The keys and the values from before their heads were repeated, where both have been alike."""
        if self.values:
            found = [without_repeated_heads(value, self.values) for value in (k, v)]
            if found[0] and found[1] and self.shape(found[0])[1] == self.shape(found[1])[1]:
                return found[0], found[1]
        return k, v

    def added_mask(self, mask: Value, q: Value, options: Options, keeps_truth: bool) -> Value:
        """The mask as numbers to add or, with `keeps_truth`, as what is true where a score counts.

        A row that is wholly filled with one finite number has equal weights, as it has if the lowest is added.
        """
        fill, is_inverted = options.pop("fill"), options.pop("mask_inverted")
        dtype = self.dtype(q)
        if self.dtype(mask) != "bool":
            if self.dtype(mask) != dtype:
                raise UnfitError(f"its mask {quoted(mask)} does not have the dtype of {quoted(q)}")
            return mask
        if fill == -math.inf and keeps_truth:
            return self.negation(mask) if is_inverted else mask
        if not isinstance(fill, int | float) or fill > (
            NEGLIGIBLE_IN_HALF if dtype == "float16" else NEGLIGIBLE
        ):
            raise UnfitError(f"its mask sets scores to {fill}, which is not low enough to be added instead")
        ends = [self.constant(0, q), self.constant(fill if fill == -math.inf else lowest(dtype), q)]
        added = self.op("where", mask, *ends[:: -1 if is_inverted else 1])
        return self.typed(added, Type(dtype, self.type(mask).shape))

    def negation(self, mask: Value) -> Value:
        raise NotImplementedError

    # New ops

    def op(self, name: str, /, *operands: Any, **options: Attribute) -> Value:
        """The dialect's own op for an operation. An option that is left out is at its default."""
        defaults = defaults_of(name)
        options = defaults | options
        unmet: list[str] = []
        for own in own_ops(self._dialect).get(name, ()) if self._dialect else ():
            if not (unmet := list(_unmet(own, options, defaults))):
                return self._built(name, own, operands, options)
        raise self.lacks(name, "".join(f"with `{key}={options[key]!r}`" for key in unmet[:1]))

    def _built(self, name: str, own: OwnOp, operands: Sequence[Any], options: Options) -> Value:
        given: dict[int | str, Any] = {own.slots[index]: value for index, value in enumerate(operands)}
        if name in NORMS:
            given[own.slots[len(operands)]] = options["eps"]
        for key, source in own.keys.items():
            value = options.get(key)
            if key == "axes" and value == "all":
                value = tuple(range(len(self.shape(operands[0]))))
            elif key == "axes" and name in _ONE_AXIS:
                if len(axes := _axes(value)) != 1:
                    raise self.lacks(name, "over several axes")
                value = axes[0]
            if value is not None:
                given[source] = value
        return self.written(own.kind, given)

    def written(self, kind: str, given: Mapping[int | str, Any]) -> Value:
        """A new op, with each operand at its position and each attribute by its name."""
        count = max(
            (at + 1 for at, value in given.items() if isinstance(at, int) and value is not None), default=0
        )
        attributes = {key: value for key, value in given.items() if isinstance(key, str)}
        return new_op(kind, *map(given.get, range(count)), **attributes)

    def transposed(self, value: Value, order: Sequence[int]) -> Value:
        if list(order) == sorted(order):
            return value
        dtype, shape = self.type(value)
        made = self.op("transpose", value, permutation=tuple(order))
        return self.typed(made, Type(dtype, shape and tuple(shape[axis] for axis in order)))

    def constant(self, number: float, like: Value, shape: Sequence[int] = ()) -> Value:
        """A tensor of one number, with the dtype of another."""
        import numpy

        return as_value(numpy.full(shape, number, numpy_dtype(self.dtype(like))))

    # Broadcasts

    def stretched(self, value: Value, peers: Peers) -> Value:
        """The value, as large as its peers would broadcast it. A formula broadcasts, and a fused op does not."""
        needed = {
            axis: its
            for axis, its in peers.items()
            if not all(
                self._covers(self.size(value, axis), self.size(*peer))
                for peer in its
                if peer != (value, axis)
            )
        }
        return self.expanded(value, needed) if needed else value

    def expanded(self, value: Value, peers: Peers) -> Value:
        axis, its = next(iter(peers.items()))
        other, at = next(peer for peer in its if not self._covers(self.size(value, axis), self.size(*peer)))
        raise UnstatedError(
            f"{quoted(other)} may broadcast {quoted(value)}, as the dump does not show that the sizes "
            f"{shown((self.size(other, at), self.size(value, axis)))} are equal"
        )

    def _covers(self, size: Dim, other: Dim) -> bool:
        """Whether a size stays as it is, at every run, when it is broadcast against another."""
        is_wide = isinstance(size, int) and size != 1
        return (
            is_wide
            or other == 1
            or self.are_equal(widest((size, other)), size)
            or self.are_equal(size, other)
        )

    def are_equal(self, size: Dim, other: Dim) -> bool:
        """Whether two sizes are shown to be equal, by themselves or by the ties of the match's function."""
        if size is None or other is None or size == other:
            return size is not None and size == other
        function = self.ops[0].region.function
        if function not in self._provers:
            self._provers[function] = Prover(function.scope, self.graph.file)
        return self._provers[function].equal([(size, other)])[0]

    # Types

    def typed(self, value: Value, type: Type) -> Value:
        """Notes the type of a new value, for the ops that follow. The format's writer works out its own."""
        self._types[value] = type
        return value

    def type(self, value: Value) -> Type:
        op = value.producer
        if self.values and self.values.knows(value):
            return self.values.type_of(value)
        if value not in self._types and is_new(value) and isinstance(op, NewOp):
            try:
                types = TypeInference(self.graph, [op]).result_types(op, self.type)
            except MisfitError:
                types = [value.type] * len(op.results)
            self._types |= {result: type for result, type in zip(op.results, types, strict=True) if result}
        return self._types.get(value, value.type)

    def dtype(self, value: Value) -> str:
        if (dtype := self.type(value).dtype) is None:
            raise UnstatedError(f"the dump does not state the dtype of {quoted(value)}")
        return dtype

    def shape(self, value: Value) -> Shape:
        if (shape := () if isinstance(value, NewConstant) else self.type(value).shape) is None:
            raise UnstatedError(f"the dump does not state the rank of {quoted(value)}")
        return shape

    def size(self, value: Value, axis: int) -> Dim:
        """A size, which is 1 for an axis before the first."""
        shape = () if isinstance(value, NewConstant) else self.type(value).shape
        return None if shape is None else shape[axis] if -len(shape) <= axis < len(shape) else 1

    def last_sizes(self, count: int, x: Value, *others: Value | None) -> tuple[int, ...]:
        """The last sizes of `x` as numbers, which any of the `others` that is present has too."""
        for shape in (self.type(value).shape for value in (x, *others) if value):
            sizes = tuple(size for size in (shape or ())[-count:] if isinstance(size, int))
            if len(sizes) == count:
                return sizes
        raise UnstatedError(f"the dump does not state the width of {quoted(x)} as a number")


def along(peers: Mapping[int, Sequence[Value]]) -> dict[int, list[tuple[Value, int]]]:
    """Peers that have each axis in the same place."""
    return {axis: [(value, axis) for value in values] for axis, values in peers.items()}


@cache
def defaults_of(name: str) -> Options:
    return {key: _default(term) for key, term in operations.table().options[name].items()}


def lowest(dtype: str) -> float:
    return _LOWEST.get(dtype, _LOWEST["float32"])


def _axes(stated: Attribute) -> tuple[int, ...]:
    axes = tuple(axis for axis in stated if isinstance(axis, int)) if isinstance(stated, tuple) else ()
    if not axes or axes != stated:
        raise UnstatedError(f"its axes are {stated!r}, and the new op needs them as numbers")
    return axes


def _unmet(own: OwnOp, options: Options, defaults: Options) -> Iterator[str]:
    """The options that a kind of op can neither be given nor has."""
    for key, value in options.items():
        has = _default(own.settings[key]) if key in own.settings else defaults.get(key)
        is_near = (
            isinstance(value, float) and isinstance(has, float) and math.isclose(value, has, rel_tol=1e-6)
        )
        if key not in own.keys and key != "eps" and value != has and not is_near:
            yield key


def _default(term: str) -> Attribute:
    """The value of an option's term in operations.lp."""
    if number := re.fullmatch(r'float\("(.*)"\)', term):
        return float(number[1])
    value: Attribute = None if term == "none" else term if term.isalpha() else ast.literal_eval(term)
    return value
