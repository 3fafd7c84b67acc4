"""Writes portable operations as ONNX's standard ops, in the forms that onnxruntime's CPU provider runs."""

from __future__ import annotations

import math
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from logicmatch.costing import formulas
from logicmatch.costing.stretching import widest
from logicmatch.ir.edits import is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Type, Value
from logicmatch.meaning.own_ops import own_ops
from logicmatch.patterns.dtypes import CODES
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted
from logicmatch.transform.portable.lowering import Lowering, Operands, Options, Peers, along, lowest
from logicmatch.transform.portable.repetition import has_each_angle_twice
from logicmatch.transform.replacement_ops import new_op, new_op_results

# The first opset in which each op is as it is written here.
_SINCE = {
    "Attention": 23,
    "RotaryEmbedding": 23,
    "RMSNormalization": 23,
    "LayerNormalization": 17,
    "Gelu": 20,
}
_SINCE |= {"Swish": 24, "Mish": 18, "HardSwish": 14, "Softmax": 13, "LogSoftmax": 13, "Clip": 11}
_SINCE |= dict.fromkeys(("Where", "Erf", "IsNaN"), 9) | dict.fromkeys(("Max", "Min"), 8)
_SINCE |= dict.fromkeys(("Add", "Sub", "Mul", "Div", "Pow", "Sin", "Cos"), 7)
_AXES_AS_OPERAND_SINCE = {"ReduceSum": 13}
_USUAL_AXES_AS_OPERAND_SINCE = 18

# The number just above the lowest. onnxruntime gives zeros for a row that is wholly masked by the lowest itself.
_NEXT_TO_LOWEST = {"float16": -65472.0, "bfloat16": -3.3762391e38, "float32": -3.4028232635611926e38}
_NEXT_TO_LOWEST["float64"] = math.nextafter(-sys.float_info.max, 0)
_VERY_LOW = -1000.0
_PRODUCTS = ("MatMul", "Einsum", "Attention")
_MOST_STEPS_TO_A_PRODUCT = 8


def opset_for(name: str) -> int:
    """The first opset that has an op for this operation, or 0 if all or none have."""
    return max((_SINCE.get(own.kind, 0) for own in own_ops("onnx").get(name, ())[:1]), default=0)


class OnnxLowering(Lowering):
    """The lowering for ONNX. The ops that prepare a mask or a table are made once, and serve every layer."""

    def __init__(self, graph: Graph, dialect: str | None, types: dict[Value, Type]) -> None:
        super().__init__(graph, dialect, types)
        self._shared: dict[Hashable, Value] = {}

    def op(self, name: str, /, *operands: Any, **options: Any) -> Value:
        if name in ("gelu", "rope") and self.type(operands[0]).dtype == "float64":
            raise UnfitError(f"onnxruntime has no kernel for `ml.{name}` in float64")
        if name == "rope" and "int" in (self.type(operands[0]).dtype or ""):
            raise UnfitError("ONNX's rotation takes no integers")
        return super().op(name, *operands, **options)

    def written(self, kind: str, given: Mapping[int | str, Any]) -> Value:
        since = _AXES_AS_OPERAND_SINCE.get(kind, _USUAL_AXES_AS_OPERAND_SINCE)
        if kind.startswith("Reduce") and (self.graph.opset(self.ops[0]) or 0) >= since:
            given = {1 if key == "axes" else key: value for key, value in given.items()}
        return super().written(self._versioned(kind), given)

    def cast(self, value: Value, dtype: str) -> Value:
        if dtype not in CODES:
            raise self.lacks("cast", f"to {dtype}")
        return self._once("Cast", value, to=CODES[dtype])

    def _versioned(self, kind: str) -> str:
        """The name by which the writer skips the match in an older opset."""
        return f"{kind}-{_SINCE[kind]}" if kind in _SINCE and self.graph.format == "onnx" else kind

    def _once(self, kind: str, *operands: Any, **attributes: Any) -> Value:
        key = self.ops[0].region, kind, operands, *attributes.items()
        if key not in self._shared:
            self._shared[key] = new_op(kind, *operands, **attributes)
        return self._shared[key]

    def _size(self, value: Value, axis: int) -> Value:
        return self._once("Shape", value, start=axis, **({} if axis == -1 else {"end": axis + 1}))

    def expanded(self, value: Value, peers: Peers) -> Value:
        if self.graph.format == "onnx" and not (self.graph.is_retyped or self.graph.load_flags.get("infer")):
            # This asks for inference, which may show the sizes equal.
            return super().expanded(value, peers)
        dtype, shape = self.type(value)
        if any(axis >= 0 for axis in peers):
            peers = {axis - len(self.shape(value)) * (axis >= 0): its for axis, its in peers.items()}
        axes = range(min(peers), 0)
        sizes = [self._widest_size(peers.get(axis, ())) for axis in axes]
        if all(isinstance(size, tuple) for size in sizes):
            target: Any = tuple(size[0] for size in sizes)
        else:
            target = self._once("Concat", *sizes, axis=0) if len(sizes) > 1 else sizes[0]
        if shape is not None:
            wide = [
                widest(self.size(*peer) for peer in ((value, axis), *peers.get(axis, ()))) for axis in axes
            ]
            # An axis is its own peer if it may be a multiple of the others, as the heads of queries are.
            wide = [None if (value, axis) in peers.get(axis, ()) else wide[axis] for axis in axes]
            shape = (*shape[: axes.start], *wide)
        return self.typed(self._once("Expand", value, target), Type(dtype, shape))

    def _widest_size(self, peers: Sequence[tuple[Value, int]]) -> Any:
        """A list of one size: the largest that these values have along their axes."""
        by_size = {self.size(*peer) or peer: peer for peer in reversed(peers)}
        sizes: list[Any] = [
            (size,) if isinstance(size, int) else self._size(*peer)
            for size, peer in by_size.items()
            if size != 1
        ]
        if all(isinstance(size, tuple) for size in sizes):
            return max(sizes, default=(1,))
        return self._once("Max", *sizes) if len(sizes) > 1 else sizes[0]

    def norm_of_last_axes(
        self, name: str, x: Value, count: int, parameters: Operands, options: Options
    ) -> Value:
        weight, *bias = parameters
        weight = weight or self.constant(1, x, self.last_sizes(count, x, *bias))
        made = self.op(name, x, weight, *bias, **options)
        assert made.producer
        made.producer.attributes = {"axis": -count, "epsilon": options["eps"]}
        return self.typed(made, self.type(x))

    # Attention

    def attention(self, q: Value, k: Value, v: Value, mask: Value | None, options: Options) -> Value:
        q, k, v = self.of_one_batch(q, k, v, mask)
        scale, cap = options["scale"], options["softcap"]
        if any(isinstance(number, int | float) and number < 0 for number in (scale, cap)) or scale == 0:
            raise UnfitError("onnxruntime takes only a positive scale and cap")
        caches = [] if options["is_causal"] else self._caches(k, v, [q, mask])
        new_k, new_v = [cache.operands[1] for cache in caches] or (k, v)
        if mask:
            keys = [value for value in caches[0].operands if value] if caches else [k]
            mask = self._with_every_row(self._mask(mask, q, options), q, keys, self.shape(k)[2])
        stated = {key: value for key, value in options.items() if key not in ("fill", "mask_inverted")}
        y = self.op("attention", q, new_k, new_v, mask, **stated)
        assert y.producer
        attributes = y.producer.attributes = {
            key: value for key, value in y.producer.attributes.items() if value
        }
        if caches:
            past = [cache.operands[0] for cache in caches]
            y, *present = new_op_results(3, y.producer.kind, q, new_k, new_v, mask, *past, **attributes)
            self.taken_over |= dict(zip((k, v), present, strict=True))
        return self.typed(y, Type(self.dtype(q), (*self.shape(q)[:3], self.shape(v)[3])))

    def negation(self, mask: Value) -> Value:
        return self.typed(self._once("Not", mask), self.type(mask))

    def _mask(self, mask: Value, q: Value, options: Options) -> Value:
        key = self.ops[0].region, mask, self.dtype(q), options["fill"], options["mask_inverted"]
        if key not in self._shared:
            added = self._shared[key] = self.added_mask(mask, q, options, keeps_truth=True)
            if (dtype := self.dtype(added)) != "bool" and _may_hide_a_row(added):
                is_added_in_half = dtype == "float16" and added is mask and self.shape(mask)
                kept = _with_rows_raised(mask) if is_added_in_half else _above_the_lowest(added, dtype)
                self._shared[key] = self.typed(kept, self.type(added))
        return self._shared[key]

    def _with_every_row(self, mask: Value, q: Value, keys: Sequence[Value], key_count: object) -> Value:
        """onnxruntime broadcasts a mask over the batch and the heads, but not over the queries or the keys."""
        wanted, shape = (self.shape(q)[2], key_count), self.shape(mask)
        if len(shape) > 4:
            raise UnfitError(f"its mask {quoted(mask)} has more axes than its scores")
        has = [
            len(shape) > 1 and own is not None and (own == size or (isinstance(own, int) and own > 1))
            for own, size in zip((None, None, *shape)[-2:], wanted, strict=True)
        ]
        if all(has):
            return mask
        if all(isinstance(size, int) for size in wanted):
            return self._once("Expand", mask, wanted)
        columns: Any = (1,)
        if not has[1]:
            columns, *past = (self._size(value, 2) for value in keys)
            columns = new_op("Add", columns, *past) if past else columns
        return new_op("Expand", mask, new_op("Concat", (1,) if has[0] else self._size(q, 2), columns, axis=0))

    def _caches(self, k: Value, v: Value, others: Iterable[Value | None]) -> list[Op]:
        """The two ops that append these keys and values to earlier ones, if the attention can take their place."""
        joins = [value.producer for value in (k, v) if value.producer and self._is_appended(value)]
        if len(joins) < 2 or k is v:
            return []
        # What the attention reads must not be worked out from the joined values, as by their length.
        first, seen = min(join.id for join in joins), set[Op]()
        pending = [*others, *(value for join in joins for value in join.operands)]
        while pending:
            op = (value := pending.pop()) and value.producer
            if op in joins or (op and op.regions):
                return []
            if op and value and op not in seen and (is_new(value) or op.id > first):
                seen.add(op)
                pending += op.operands
        return joins

    def _is_appended(self, value: Value) -> bool:
        """Whether a value is tokens joined to earlier ones, which only one attention reads."""
        op = value.producer
        if is_new(value) or not op or op.kind != "Concat" or op.region is not self.ops[0].region:
            return False
        if len(op.operands) != 2 or op.attributes.get("axis") not in (2, -2) or op.via:
            return False
        # Any other join may add nothing, which onnxruntime refuses.
        if not (value.returned or (op.operands[0] and op.operands[0].is_arg)):
            return False
        for _ in range(_MOST_STEPS_TO_A_PRODUCT):
            readers = {reader for reader in value.users if reader.kind != "Shape"}
            reader = readers.pop() if len(readers) == 1 else None
            if not reader or reader.kind in _PRODUCTS or not reader.results[0]:
                return reader in self.ops
            value = reader.results[0]
        return False

    # Rotation

    def rope(self, x: Value, cos: Value, sin: Value, options: Options) -> Value:
        """The op takes `x` as [batch, heads, tokens, width], and each angle once, as [batch, tokens, width / 2]."""
        x = self.stretched(x, along(dict.fromkeys(range(-len(self.shape(x)), -1), (cos, sin))))
        shape = self.shape(x)
        padded = [(1, 1, 1, 1, *self.shape(value))[-4:] for value in (x, cos, sin)]
        free = [axis for axis in (1, 2, 0) if padded[1][axis] == padded[2][axis] == 1]
        if (
            not 1 < len(shape) <= 4
            or max(len(self.shape(cos)), len(self.shape(sin))) > len(shape)
            or not free
        ):
            raise UnfitError(
                f"{quoted(x)} has no axis of heads that share {quoted(cos)}, or has too many axes"
            )
        if options.pop("axis") not in (-1, len(shape) - 1):
            raise self.lacks("rope", "along another axis than the last")
        batch, tokens = (axis for axis in range(3) if axis != free[0])
        order, added = [batch, free[0], tokens, 3], tuple(range(4 - len(shape)))
        whole = self.typed(new_op("Unsqueeze", x, added), Type(self.dtype(x), padded[0])) if added else x
        whole = self.transposed(whole, order)
        cos, sin = (self._angles(table, whole, free[0], options) for table in (cos, sin))
        if options.pop("reversed"):
            sin = self._once("Neg", sin)
        turned = self.op("rope", whole, cos, sin, **options | {"half_width": 1})
        turned = self.transposed(
            self.typed(turned, self.type(whole)), [order.index(axis) for axis in range(4)]
        )
        return self.typed(new_op("Squeeze", turned, added), self.type(x)) if added else turned

    def _angles(self, table: Value, x: Value, heads_axis: int, options: Options) -> Value:
        shape, angles = list(self.shape(table)), table
        if self.dtype(table) != self.dtype(x):
            raise UnfitError(f"{quoted(table)} does not have the dtype of {quoted(x)}")
        if (axis := heads_axis - 4 + len(shape)) >= 0:
            del shape[axis]
            opened = table.producer.operands if table.producer and table.producer.kind == "Unsqueeze" else ()
            axes = opened[1].data if len(opened) == 2 and opened[1] and not opened[1].is_arg else None
            is_undone = axes is not None and axes.tolist() in ([axis], [heads_axis - 4])
            angles = opened[0] if is_undone and opened[0] else self._once("Squeeze", table, (axis,))
        if not options["half_width"]:
            is_interleaved = bool(options["interleaved"])
            if not (self.values and has_each_angle_twice(table, is_interleaved, self.values)):
                raise UnstatedError(f"the dump does not show that {quoted(table)} has each angle twice")
            (width,) = self.last_sizes(1, x, table)
            stop, step = (width, 2) if is_interleaved else (width // 2, 1)
            angles = self._once("Slice", angles, (0,), (stop,), (-1,), (step,))
        batch, _, tokens, features = self.shape(x)
        pairs = 1  # what the angles are expanded to, unless they are known to have one for each pair
        if options["half_width"] and (
            not shape or features is None or formulas.times(2, shape[-1]) != features
        ):
            pairs = self.last_sizes(1, x)[0] // 2
            if pairs == 1:
                raise UnstatedError(f"{quoted(table)} may broadcast {quoted(x)}")
        if len(shape) == 3 and shape[:2] == [batch, tokens] and None not in (batch, tokens) and pairs == 1:
            return angles
        if isinstance(batch, int) and isinstance(tokens, int):
            return self._once("Expand", angles, (batch, tokens, pairs))
        # Values of one shape are measured at the first, which no later one is needed for.
        key = self.ops[0].region, table, batch or x, tokens or x
        first = self._shared.setdefault(key, x)
        is_earlier = not is_new(first) and not is_new(x) and first.id <= x.id
        measured = first if is_earlier else x
        sizes = self._once("Concat", self._size(measured, 0), self._size(measured, 2), (pairs,), axis=0)
        return self._once("Expand", angles, sizes)


def _may_hide_a_row(mask: Value) -> bool:
    """Whether a mask may hold a very low number that is finite."""
    maker = mask.producer
    for choice in maker.operands[1:] if maker and maker.kind.partition("-")[0] == "Where" else [mask]:
        data = choice.data if choice and choice.is_const and not choice.is_arg else None
        if data is None or ((data < _VERY_LOW) & (data > -math.inf)).any():
            return True
    return False


def _above_the_lowest(mask: Value, dtype: str) -> Value:
    """The mask with the next number in place of the lowest, so that a padded row stays the mean of `v`."""
    least = -sys.float_info.max if dtype == "float64" else lowest(dtype)
    return new_op("Where", new_op("Equal", mask, least), _NEXT_TO_LOWEST[dtype], mask)


def _with_rows_raised(mask: Value) -> Value:
    """A float16 mask with each wholly hidden row raised to 0, which leaves its softmax as it is.

    onnxruntime works a lone Add out in float32, where the scores survive it, but an Attention's in float16.
    """
    top = new_op("ReduceMax", mask, (-1,))
    rise = new_op("Where", new_op("Less", top, _VERY_LOW), new_op("Max", top, lowest("float16")), 0.0)
    return new_op("Sub", mask, rise)
