"""The lowerings for ATen, Relax and StableHLO."""

from __future__ import annotations

from typing import Any

from logicmatch.facts import operations
from logicmatch.ir.dtypes import is_lossless_cast
from logicmatch.ir.edits import is_new
from logicmatch.ir.parts import Type, Value
from logicmatch.meaning.program import COMPOSITES
from logicmatch.transform.candidates import UnfitError, quoted
from logicmatch.transform.portable.lowering import (
    HEADS_AND_TOKENS_SWAPPED,
    NEGLIGIBLE_IN_HALF,
    Lowering,
    Operands,
    Options,
    Peers,
    defaults_of,
)
from logicmatch.transform.replacement_ops import new_op, new_op_results


class AtenLowering(Lowering):
    """The lowering for FX graphs."""

    take_only_tensors = ("where", "maximum", "minimum", "pow")

    def attention(self, q: Value, k: Value, v: Value, mask: Value | None, options: Options) -> Value:
        q, k, v = self.of_one_batch(q, k, v, mask)
        result = Type(self.dtype(q), (*self.shape(q)[:3], self.shape(v)[3]))
        heads, groups = self.shape(q)[1], self.shape(k)[1]
        if mask and options["is_causal"]:
            raise self.lacks("attention", "that is causal and has a mask")
        if mask:
            given, mask = mask, self.added_mask(mask, q, options, keeps_truth=True)
            sums = [op.results[0] for op in self.ops if ".add" in op.kind]
            is_added_in_half = any(value and value.type.dtype == "float16" for value in sums)
            if self.dtype(mask) == "float16" and (mask is not given or is_added_in_half):
                # In float16 the lowest number swallows a score, but torch adds the two in float32.
                counts = new_op(
                    "aten.gt.Scalar", new_op("aten.amax.default", mask, (-1,), True), NEGLIGIBLE_IN_HALF
                )
                q = new_op("aten.mul.Tensor", q, counts)
            for _ in range(2 - len(self.shape(mask))):
                mask = new_op("aten.unsqueeze.default", mask, 0)
        stated = {key: value for key, value in options.items() if key not in ("fill", "mask_inverted")}
        y = self.op("attention", q, k, v, mask, **stated)
        assert y.producer
        attributes = {"is_causal": True} if options["is_causal"] else {}
        attributes |= {"enable_gqa": True} if heads != groups else {}
        kept = {key: value for key, value in y.producer.attributes.items() if value or key == "scale"}
        y.producer.attributes = kept | attributes
        return self.typed(y, result)

    def expanded(self, value: Value, peers: Peers) -> Value:
        """A graph with no types does not show how wide a norm's `x` is, so it gets a view as wide as the weight."""
        weight, _ = next(iter(peers.values()))[0]
        sizes = self.type(weight).shape or ()
        is_whole = list(peers) == list(range(-len(sizes), 0)) and all(
            type(one) is int and one > 1 for one in sizes
        )
        if self.type(value).shape is not None or not is_whole:
            return super().expanded(value, peers)
        wide, _ = new_op_results(2, "aten.broadcast_tensors.default", value, weight)
        return self.typed(wide, self.type(value))

    def cast(self, value: Value, dtype: str) -> Value:
        return new_op("aten._to_copy.default", value, dtype=dtype)

    def negation(self, mask: Value) -> Value:
        return self.typed(new_op("aten.logical_not.default", mask), self.type(mask))

    def norm_of_last_axes(
        self, name: str, x: Value, count: int, parameters: Operands, options: Options
    ) -> Value:
        made = self.op(name, x, *parameters, **options)
        assert made.producer
        sizes, later = self.last_sizes(count, x, *parameters), made.producer.operands[2:]
        return self.typed(new_op(made.producer.kind, x, sizes, *later, eps=options["eps"]), self.type(x))

    def op(self, name: str, /, *operands: Any, **options: Any) -> Value:
        if "keepdims" in operations.table().options[name]:
            options["keepdims"] = bool(options.get("keepdims", True))
        return super().op(name, *operands, **options)

    def constant(self, number: float, like: Value, shape: Any = ()) -> Value:
        return new_op("aten.new_full.default", like, tuple(shape), number)


class RelaxLowering(Lowering):
    """The lowering for Relax."""

    def cast(self, value: Value, dtype: str) -> Value:
        return new_op("relax.astype", value, dtype=dtype)

    def ungrouped(self, k: Value, v: Value) -> tuple[Value, Value]:
        return k, v

    def attention(self, q: Value, k: Value, v: Value, mask: Value | None, options: Options) -> Value:
        """An attention op that takes [batch, tokens, heads, width], as many heads in each, and a bias per key."""
        q, k, v = self.of_one_batch(q, k, v, mask)
        if self.shape(q)[1] != self.shape(k)[1]:
            raise self.lacks("attention", "with fewer heads of keys")
        if mask:
            if self.values and self.values.guards_against_nan(self.ops):
                raise UnfitError(
                    "it gives zeros for a row that is wholly masked, and Relax's attention gives NaN"
                )
            mask = self.added_mask(mask, q, options, keeps_truth=False)
            if self.shape(mask)[-1:] != self.shape(k)[2:3] or len(self.shape(mask)) > 4:
                raise UnfitError(f"its mask {quoted(mask)} does not have an entry for each key")
            if missing := tuple(range(4 - len(self.shape(mask)))):
                mask = new_op("relax.expand_dims", mask, axis=missing)
        stated = {
            key: value for key, value in options.items() if key not in ("fill", "mask_inverted", "is_causal")
        }
        parts = [self.transposed(value, HEADS_AND_TOKENS_SWAPPED) for value in (q, k, v)]
        y = self.op("attention", *parts, mask, **stated)
        assert y.producer
        y.producer.kind += "_bias" * bool(mask)
        y.producer.attributes = {
            **y.producer.attributes,
            **({"causal_mask": "TopLeft"} if options["is_causal"] else {}),
        }
        y.type = Type(self.dtype(q), (*self.shape(parts[0])[:3], self.shape(v)[3]))
        return self.transposed(self.typed(y, y.type), HEADS_AND_TOKENS_SWAPPED)

    def norm_of_last_axes(
        self, name: str, x: Value, count: int, parameters: Operands, options: Options
    ) -> Value:
        filled = [
            value or self.constant(neutral, x, self.last_sizes(count, x, *parameters))
            for value, neutral in zip(parameters, (1, 0), strict=False)
        ]
        return self.typed(self.op(name, x, *filled, **options, axes=tuple(range(-count, 0))), self.type(x))


class StablehloLowering(Lowering):
    """The lowering for StableHLO. An idiom is a composite of its portable name, with its options as attributes."""

    def cast(self, value: Value, dtype: str) -> Value:
        made = new_op("stablehlo.convert", value)
        made.type = Type(dtype, self.type(value).shape)
        return made

    def has_op(self, name: str) -> bool:
        return operations.PREFIX + name in COMPOSITES or super().has_op(name)

    def attention(self, q: Value, k: Value, v: Value, mask: Value | None, options: Options) -> Value:
        k, v = self.ungrouped(k, v)
        y = self.op("attention", q, k, v, mask, **options)
        y.type = Type(self.dtype(q), (*self.shape(q)[:3], self.shape(v)[3]))
        return self.typed(y, y.type)

    def rope(self, x: Value, cos: Value, sin: Value, options: Options) -> Value:
        return self.op("rope", x, cos, sin, **options)

    def norm(self, name: str, x: Value, parameters: Operands, options: Options) -> Value:
        return self.op(name, x, *parameters, **options)

    def op(self, name: str, /, *operands: Any, **options: Any) -> Value:
        if operations.PREFIX + name not in COMPOSITES:
            return super().op(name, *operands, **options)
        present = list(filter(None, operands))
        if present != list(operands[: len(present)]):
            raise self.lacks(name, "with a bias and no weight")
        defaults = defaults_of(name)
        stated = tuple(
            (key, value) for key, value in options.items() if value != defaults[key] or key == "eps"
        )
        # Its decomposition has the dump's own casts, so it takes a part in the dtype that the dump has.
        parts = map(self._before_widening, present)
        made = new_op(
            "stablehlo.composite", *parts, name=operations.PREFIX + name, composite_attributes=stated
        )
        made.type = self.type(present[0])
        return self.typed(made, made.type)

    def _before_widening(self, value: Value) -> Value:
        op = value.producer
        narrow = op.operands[0] if is_new(value) and op and op.kind == "stablehlo.convert" else None
        return narrow if narrow and is_lossless_cast(self.type(narrow).dtype, value.type.dtype) else value
