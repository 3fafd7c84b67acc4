"""The dump's own values for those of an `ml.` match, and the new ops that lay one out anew."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from logicmatch.costing.stretching import broadcast
from logicmatch.facts.operations import PREFIX
from logicmatch.ir import dims
from logicmatch.ir.edits import NewConstant, NewOp
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Type, Value
from logicmatch.meaning.shapes import Shape
from logicmatch.meaning.solving import Term
from logicmatch.meaning.steps import Effect, Steps
from logicmatch.meaning.view import View
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted, shortened
from logicmatch.transform.replacement_ops import new_op

# Each dialect's transposition and reshape, with the attribute that takes the list, or None if an operand does.
_LAYOUT_OPS: dict[str, tuple[tuple[str, str | None], tuple[str, str | None]]] = {
    "onnx": (("Transpose", "perm"), ("Reshape", None)),
    "relax": (("relax.permute_dims", "axes"), ("relax.reshape", None)),
    "relay": (("transpose", "axes"), ("reshape", "newshape")),
    "paddle": (("pd_op.transpose", "perm"), ("pd_op.reshape", None)),
    "tensorflow": (("Transpose", None), ("Reshape", None)),
    "tflite": (("TRANSPOSE", None), ("RESHAPE", None)),
    "aten": (("aten.permute.default", None), ("aten.reshape.default", None)),
    "stablehlo": (("stablehlo.transpose", "permutation"), ("stablehlo.reshape", "shape")),
    "hlo": (("transpose", "dimensions"), ("reshape", "shape")),
}
_FIRST_OPSET_WITH_PARTS_OF_SHAPES = 15


class Regrouping(NamedTuple):
    """A reshape that drops some axes of one element, and makes each new axis of so many others, which may be none."""

    dropped: Sequence[int]
    joined: Sequence[int]


class Values(Steps):
    """The dump's values behind the terms of one meaning. Any view of that will do."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        dialects = {dialect for _, dialect in self.meaning.nodes.vocabulary.rows.values()}
        self._terms: dict[Value, Term] = {}
        self._transposes: dict[Value, tuple[Value, Sequence[int]]] = {}
        self._types: dict[Value, Type] = {}
        self._layout_ops = next((ops for dialect, ops in _LAYOUT_OPS.items() if dialect in dialects), None)

    def quoted(self, term: Term) -> str:
        return f"`{shortened(self.view.name_of(term))}`"

    def lost(self, term: Term) -> UnfitError:
        """The error that a replacement would lose this transparent node."""
        op, effect = self.meaning.graph.op_at(self.meaning.op_id(term)), self.effect(term)
        fault = UnstatedError if effect is Effect.UNKNOWN else UnfitError
        return fault(f"it looks through {op.kind} {quoted(op)}, {effect.value} that a replacement would lose")

    def own(self, term: Term) -> Value:
        """The value of the dump that a replacement can read for this one. An op's own transpositions are made anew."""
        if type(term) is int:
            value = self._outside_calls(self.meaning.graph.value_at(term))
            self._terms[value] = term
            return value
        if self.view.arithmetic.is_number(term):
            return NewConstant(self.view.arithmetic.number(term))
        if term[0] == "subterm" and term[2][0] == "number":
            return NewConstant(self.view.arithmetic.attribute(term[2][1]))
        if term in self.passes and isinstance(order := self.attribute(term, "permutation"), tuple):
            return self.transposed(self.own(self.passes[term]), order)  # type: ignore[arg-type]
        raise UnfitError(f"{self.quoted(term)} lies inside one op of the dump")

    def number(self, term: Term) -> Value:
        """A constant for a value that is one number, however the dump computes or broadcasts it."""
        value = self.meaning.graph.value_at(term) if type(term) is int else None
        is_plain = value and value.is_const and not (value.producer and value.producer.via)
        return self.own(term) if is_plain else NewConstant(self.view.arithmetic.number(term))

    def unchanged(self, term: Term) -> Term:
        """A value before the steps that do nothing to it."""
        while term in self.passes and self.effect(term) is Effect.NOTHING:
            term = self.passes[term]
        return term

    def are_alike(self, first: Term, second: Term) -> bool:
        """Whether two terms are one value, or the same steps from one."""
        while (first := self.unchanged(first)) != (second := self.unchanged(second)):
            if (
                first not in self.passes
                or second not in self.passes
                or type(first) is not int is not type(second)
            ):
                return False
            one, other = (self.meaning.graph.op_at(self.meaning.op_id(term)) for term in (first, second))
            settings = [
                [
                    value and (value.data.tolist() if value.data is not None else value)
                    for value in op.operands[1:]
                ]
                for op in (one, other)
            ]
            if (one.kind, dict(one.attributes), settings[0], one.results[0] and one.results[0].type) != (
                other.kind,
                dict(other.attributes),
                settings[1],
                other.results[0] and other.results[0].type,
            ):
                return False
            first, second = self.passes[first], self.passes[second]
        return True

    def transposed(self, value: Value, order: Sequence[int]) -> Value:
        if list(order) == sorted(order):
            return value
        made, (dtype, shape) = self._laid_out(0, value, order), self.type_of(value)
        self._transposes[made] = value, order
        if shape and len(shape) == len(order):
            self._types[made] = Type(dtype, tuple(shape[axis] for axis in order))
        return made

    def reshaped(
        self, value: Value, sizes: Sequence[int | None], about: Term, plan: Regrouping | None
    ) -> Value:
        if list(sizes).count(None) <= 1:
            made = self._laid_out(1, value, [-1 if size is None else size for size in sizes])
        elif plan and (regrouped := self._regrouped(value, plan, about)):
            made = regrouped
        else:
            raise UnstatedError(
                f"{self.quoted(about)} would need a reshape, and two of its sizes are no numbers"
            )
        dtype, shape = self.type_of(value)
        if plan and shape and max(plan.joined) == 1:
            kept = iter([size for axis, size in enumerate(shape) if axis not in plan.dropped])
            self._types[made] = Type(dtype, tuple(next(kept) if count else 1 for count in plan.joined))
        else:
            self._types[made] = Type(dtype, tuple(sizes))
        return made

    def _regrouped(self, value: Value, plan: Regrouping, about: Term) -> Value | None:
        """A reshape by ops that name axes and no sizes, if the dialect has them."""
        graph = self.meaning.graph
        opset = graph.opset(graph.op_at(max(self.meaning.op_id(about), 0))) or 0
        is_onnx = self._layout_ops is _LAYOUT_OPS["onnx"] and opset >= _FIRST_OPSET_WITH_PARTS_OF_SHAPES
        if not is_onnx and self._layout_ops is not _LAYOUT_OPS["aten"]:
            return None
        if plan.dropped:
            value = new_op("Squeeze" if is_onnx else "aten.squeeze.dims", value, plan.dropped)
        for axis, count in enumerate(filter(None, plan.joined)):
            if count > 1 and is_onnx:
                sizes = new_op(
                    "Concat", [0] * axis + [-1], new_op("Shape", value, start=axis + count), axis=0
                )
                value = new_op("Reshape", value, sizes)
            elif count > 1:
                value = new_op("aten.flatten.using_ints", value, axis, axis + count - 1)
        for axis in (axis for axis, count in enumerate(plan.joined) if not count):
            value = (
                new_op("Unsqueeze", value, [axis])
                if is_onnx
                else new_op("aten.unsqueeze.default", value, axis)
            )
        return value

    def combined(self, operation: str, *operands: Value) -> Value:
        """A new `ml.` op that works element by element, and gives the dtype of its last tensor."""
        made = new_op(PREFIX + operation, *operands)
        types = [self.type_of(value) for value in operands if not isinstance(value, NewConstant)]
        known = [shape for _, shape in types if shape is not None]
        self._types[made] = Type(types[-1].dtype, broadcast(known) if len(known) == len(types) else None)
        return made

    def widened(self, value: Value, dtype: str) -> Value:
        made = new_op(f"{PREFIX}cast", value, dtype=dtype)
        self._types[made] = Type(dtype, self.type_of(value).shape)
        return made

    def knows(self, value: Value) -> bool:
        return value in self._terms or value in self._types

    def type_of(self, value: Value) -> Type:
        """The type of a value that this has handed out, with what the rules add to the dump's word."""
        if value not in self._terms:
            return self._types.get(value, value.type)
        return Type(self.dtype(term := self._terms[value]), self.shape_of(term))

    def shape_of(self, term: Term) -> Shape | None:
        stated = self.meaning.graph.value_at(term).type.shape if type(term) is int else None
        if stated is not None or (sizes := self.sizes(term)) is None:
            return stated
        logs = self.logs(term) or ()
        return tuple(
            size or (log and dims.symbol(f"size{log}")) for size, log in zip(sizes, logs, strict=True)
        )

    def behind_transposes(self, value: Value) -> tuple[Term | None, list[int]]:
        """What the rules call a value, before any transposition that was made anew, and the order of its axes."""
        order = list(range(len(self.type_of(value).shape or ())))
        while value in self._transposes:
            value, turn = self._transposes[value]
            order = [turn[axis] for axis in order]
        return self._terms.get(value), order

    def guards_against_nan(self, ops: Sequence[Op]) -> bool:
        """Whether any of these ops puts something else in place of NaN."""
        return any(op in self._guards or "safe_softmax" in op.kind for op in ops)

    @cached_property
    def _guards(self) -> set[Op]:
        terms = [term for term in self.passes if self.node[term][0] == "where"]
        terms += [term for _, term in self.meaning.rows("guards_rows", 2, values=[0, 1])]
        return {self.meaning.graph.op_at(self.meaning.op_id(term)).source for term in terms}

    @cached_property
    def angle_tables(self) -> tuple[dict[Term, Term], set[tuple[Term, ...]]]:
        """The atoms of encodings/idioms/tables.lp: `same_features` and `doubled`."""
        self.meaning.include("idioms/tables.lp")
        return dict(self.meaning.rows("same_features", 2, values=[0, 1])), set(
            self.meaning.rows("doubled", 2, values=[0])
        )

    def copied(self, term: Term, operand: Value) -> Value:
        """The op of a layout step, on another operand."""
        op = self.meaning.graph.op_at(self.meaning.op_id(term))
        before = self.passes[term]
        if type(term) is not int or type(before) is not int or len(op.results) > 1:
            raise self.lost(term)
        operands = [
            value and (operand if value.id == before else self.own(value.id)) for value in op.operands
        ]
        result = Value(op.name, self.meaning.graph.value_at(term).type)
        carried = {key: (op.source, key) for key in op.attributes}
        result.producer = NewOp(op.kind, operands, [result], dict(op.attributes), carried)
        self._types[result] = Type(self.dtype(term), self.shape_of(term))
        return result

    def _laid_out(self, which: int, value: Value, numbers: Sequence[int]) -> Value:
        if not self._layout_ops:
            raise UnfitError(
                f"{quoted(value)} would need another layout, and this dump's ops for that are not known"
            )
        kind, key = self._layout_ops[which]
        made = new_op(kind, value, **{key: numbers}) if key else new_op(kind, value, numbers)
        made.type = Type(value.type.dtype)
        return made

    def lies_inside_a_call(self, term: Term) -> bool:
        value = self.meaning.graph.value_at(term) if type(term) is int else None
        return bool(value and value.producer and value.producer.via and value not in self._results_of_calls)

    def _outside_calls(self, value: Value) -> Value:
        """What an inlined call returns is, in the dump, the call's result."""
        if not (value.producer and value.producer.via):
            return value.source
        call = value.producer.via[0]
        names = self._results_of_calls.get(value, ())
        for result in call.results:
            if result and result.name in names and call not in self._calls_with_effects:
                return result
        raise UnfitError(f"{quoted(value)} lies inside the call {quoted(call)}")

    @cached_property
    def _results_of_calls(self) -> dict[Value, set[str]]:
        names: dict[Value, set[str]] = {}
        for name, value in self.meaning.graph.other_names:
            names.setdefault(value, set()).add(name)
        return names

    @cached_property
    def _calls_with_effects(self) -> set[Op]:
        graph: Graph = self.meaning.graph
        return {op.via[0] for op in graph.ops if op.via and (op.writes or graph.dialect.has_effects(op))}
