"""Writes portable operations as the ops of onnxruntime's domain `com.microsoft`."""

from __future__ import annotations

from typing import Any

from logicmatch.ir.parts import Type, Value
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted
from logicmatch.transform.portable.lowering import HEADS_AND_TOKENS_SWAPPED, Options, defaults_of
from logicmatch.transform.portable.onnx_lowering import OnnxLowering
from logicmatch.transform.replacement_ops import new_op

DOMAIN = "com.microsoft"
FIRST_OPSET = {"attention": 15, "rope": 15}
"""The opset of the standard ops that prepare their operands."""


class OnnxRuntimeLowering(OnnxLowering):
    """The lowering for an `ml.` op with `domain="com.microsoft"`."""

    def has_op(self, name: str) -> bool:
        return name in ("attention", "rope", "gelu")

    def lacks(self, name: str, which: str = "") -> UnfitError:
        return UnfitError(f"no op of `{DOMAIN}` is written for `ml.{name}` {which}")

    def op(self, name: str, /, *operands: Any, **options: Any) -> Value:
        if name == "gelu":
            return self._own("FastGelu" if options["approximate"] == "tanh" else "Gelu", name, *operands)
        if name != "rope":
            return super().op(name, *operands, **options)
        self._check_defaults(name, options, "interleaved", "half_width")
        # Its tables have a row for each position, so each token of each batch is given a position of its own.
        x, cos, sin = operands
        sizes = self._once("Shape", cos, end=2)
        count = self._once("Range", 0, self._once("Size", self._once("Gather", cos, 0, axis=2)), 1)
        rows = [self._once("Flatten", table, axis=2) for table in (cos, sin)]
        positions = self._once("Reshape", count, sizes)
        return self._own("RotaryEmbedding", name, x, positions, *rows, interleaved=options["interleaved"])

    def ungrouped(self, k: Value, v: Value) -> tuple[Value, Value]:
        return k, v

    def attention(self, q: Value, k: Value, v: Value, mask: Value | None, options: Options) -> Value:
        """An attention op that takes the queries, and gives the result, with their heads side by side."""
        self._check_defaults("attention", options, "scale", "fill", "mask_inverted")
        q, k, v = self.of_one_batch(q, k, v, mask)
        (batch, heads, queries, _), (*_, keys, _), width = self.shape(q), self.shape(k), self.shape(v)[3]
        if not isinstance(heads, int):
            raise UnstatedError(f"the dump does not state how many heads {quoted(q)} has")
        if not any(self.are_equal(width, self.shape(value)[3]) for value in (q, k)):
            fault = self.lacks("attention", "whose keys and values may differ in width")
            raise fault if isinstance(width, int) else UnstatedError(*fault.args)
        if self.shape(k)[1] != heads:
            k, v = (self._with_heads(value, heads) for value in (k, v))
        if options["scale"] == 0:
            raise self.lacks("attention", "with `scale=0`")
        if mask:
            mask = self.added_mask(mask, q, options, keeps_truth=False)
            if missing := tuple(range(4 - len(shape := self.shape(mask)))):
                opened = self._once("Unsqueeze", mask, missing)
                mask = self.typed(opened, Type(self.dtype(q), (1, 1, 1, 1, *shape)[-4:]))
            mask = self._with_every_row(mask, q, [k], keys)
        joined = new_op("Reshape", self.transposed(q, HEADS_AND_TOKENS_SWAPPED), (0, 0, -1))
        self.typed(joined, Type(self.dtype(q)))
        scale = {} if options["scale"] is None else {"scale": options["scale"]}
        y = self._own(
            "MultiHeadAttention", "attention", joined, k, v, None, None, mask, num_heads=heads, **scale
        )
        if mask and self.values and self.values.guards_against_nan(self.ops):
            y = new_op("Where", new_op("IsNaN", y), 0.0, y)
        apart = self.typed(
            new_op("Reshape", y, (0, 0, heads, -1)), Type(self.dtype(q), (batch, queries, heads, width))
        )
        return self.transposed(apart, HEADS_AND_TOKENS_SWAPPED)

    def _with_heads(self, value: Value, heads: int) -> Value:
        batch, groups, *others = self.shape(value)
        if not isinstance(groups, int):
            raise UnstatedError(f"the dump does not state how many heads {quoted(value)} has")
        repeated = new_op("Gather", value, [head * groups // heads for head in range(heads)], axis=1)
        return self.typed(repeated, Type(self.dtype(value), (batch, heads, *others)))

    def _own(self, op_type: str, name: str, *operands: Any, **attributes: Any) -> Value:
        dtype, opset = self.dtype(operands[0]), self.graph.opset(self.ops[0])
        if dtype not in ("float32", "float16"):
            raise self.lacks(name, f"in {dtype}")
        if opset and opset < FIRST_OPSET.get(name, 0):
            raise UnfitError(f"its `{op_type}` needs opset {FIRST_OPSET[name]}, and the model has {opset}")
        made = new_op(f"{DOMAIN}.{op_type}", *operands, **attributes)
        made.type = Type(dtype)
        return made

    def _check_defaults(self, name: str, options: Options, *free: str) -> None:
        defaults = defaults_of(name)
        for key in (key for key in options if key not in free and options[key] != defaults[key]):
            raise self.lacks(name, f"with `{key}={options[key]!r}`")
