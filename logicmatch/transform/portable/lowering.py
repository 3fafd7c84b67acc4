"""Turns each `ml.` op of a replacement into the format's own ops, or says why the format has none."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from logicmatch.facts import operations
from logicmatch.facts.operations import PREFIX
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim
from logicmatch.ir.dtypes import numpy_dtype
from logicmatch.ir.edits import NewConstant, NewOp, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Type, Value
from logicmatch.meaning.own_ops import OwnOp, own_ops
from logicmatch.meaning.result_types import TypeInference
from logicmatch.meaning.shapes import MisfitError, Shape
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted
from logicmatch.transform.portable.parts import NEGLIGIBLE
from logicmatch.transform.portable.repetition import without_repeated_heads
from logicmatch.transform.portable.values import Values
from logicmatch.transform.replacement_ops import as_value, new_op

Operands = Sequence[Value | None]
Options = dict[str, Attribute]

NORMS = ("layer_norm", "rms_norm")
HEADS_AND_TOKENS_SWAPPED = (0, 2, 1, 3)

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
        own = self.type(x).shape
        for sizes in (self.type(value).shape for value in parameters if value and own):
            pairs = zip((own[axis] for axis in axes if own), sizes or (), strict=False)
            if any(self.may_broadcast(size, its) and not isinstance(size, int) for size, its in pairs):
                raise UnfitError(f"its weight or its bias may broadcast {quoted(x)}")
        if axes == tuple(range(-len(axes), 0)):
            return self.norm_of_last_axes(name, x, len(axes), [weight, *bias], options)
        rank = len(self.shape(x))
        last = [axis % rank for axis in axes]
        order = [*(axis for axis in range(rank) if axis not in last), *last]
        normed = self.norm_of_last_axes(name, self.transposed(x, order), len(last), [weight, *bias], options)
        return self.transposed(normed, [order.index(axis) for axis in range(rank)])

    def norm_of_last_axes(
        self, name: str, x: Value, count: int, parameters: Operands, options: Options
    ) -> Value:
        raise self.lacks(name)

    def ungrouped(self, k: Value, v: Value) -> tuple[Value, Value]:
        """The keys and the values from before their heads were repeated, where both have been alike."""
        if self.values:
            found = [without_repeated_heads(value, self.values) for value in (k, v)]
            if found[0] and found[1] and self.shape(found[0])[1] == self.shape(found[1])[1]:
                return found[0], found[1]
        return k, v

    def check_heads(self, q: Value, k: Value, v: Value) -> None:
        """A product broadcasts its operands, and a fused attention does not."""
        if any(len(self.shape(value)) != 4 for value in (q, k, v)):
            raise UnfitError("an attention's `q`, `k` and `v` must be [batch, heads, tokens, width]")
        (batch, heads, *_), keys, values = (self.shape(value) for value in (q, k, v))
        if (
            len({size == 1 for size in (batch, keys[0], values[0]) if isinstance(size, int)}) > 1
            or (keys[1] == 1) != (values[1] == 1)
            or (heads == 1 and isinstance(keys[1], int) and keys[1] != 1)
        ):
            raise UnfitError(f"{quoted(q)}, {quoted(k)} and {quoted(v)} are broadcast against each other")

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

    def may_broadcast(self, *sizes: Dim) -> bool:
        """Whether these sizes differ, and only by what a caller chooses, so that one may be 1 while another is not."""
        is_chosen = all(size is not None and dims.symbols(size) <= self._input_symbols for size in sizes)
        return is_chosen and len(set(sizes)) > 1

    @cached_property
    def _input_symbols(self) -> set[str]:
        arguments = (value for function in self.graph.functions for value in function.body.arguments)
        return {name for value in arguments for size in value.type.shape or () for name in dims.symbols(size)}

    def last_sizes(self, count: int, x: Value, *others: Value | None) -> tuple[int, ...]:
        """The last sizes of `x` as numbers, which any of the `others` that is present has too."""
        for shape in (self.type(value).shape for value in (x, *others) if value):
            sizes = tuple(size for size in (shape or ())[-count:] if isinstance(size, int))
            if len(sizes) == count:
                return sizes
        raise UnstatedError(f"the dump does not state the width of {quoted(x)} as a number")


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
