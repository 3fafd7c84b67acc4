"""Spells new ops in the generic form, which needs no dialect's printer, with the constants that they read."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from logicmatch.formats.common.details import detailed
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.mlir.read.syntax.kinds import kind_of
from logicmatch.formats.mlir.read.syntax.templates import between_values
from logicmatch.formats.mlir.write import attributes, spelling
from logicmatch.formats.mlir.write.new_types import (
    NewTypes,
    own_attributes,
    own_operands,
    reshaped_like,
    sizes_of,
)
from logicmatch.formats.mlir.write.validity import check_op
from logicmatch.ir.edits import FreshNames, NewConstant, NewOp, NewTensor
from logicmatch.ir.parts import Attribute, Type, Value

# The op that holds a constant in each dialect, and its attribute. Any other has `arith.constant`.
_CONSTANTS = {
    **dict.fromkeys(("stablehlo", "chlo"), ("stablehlo.constant", "value")),
    "mhlo": ("mhlo.constant", "value"),
    "tosa": ("tosa.const", "values"),
    "tf": ("tf.Const", "value"),
    "tfl": ("tfl.pseudo_const", "value"),
    "onnx": ("onnx.Constant", "value"),
    "torch": ("torch.vtensor.literal", "value"),
}
_ABSENT = {"torch": ("torch.constant.none", "", "!torch.none"), "onnx": ("onnx.NoValue", "{value}", "none")}
_I32, _INDEX = detailed(Type("int32", ()), {"container": "tensor"}), Type("index", ())
_SHIFT = detailed(Type("int8", (1,)), {"container": "tensor"})
# Ops whose operands are positions from some operand on, and the type of one.
_POSITIONS = {
    "stablehlo.dynamic_slice": (1, _I32),
    "stablehlo.dynamic_update_slice": (2, _I32),
    **dict.fromkeys(("tensor.dim", "tensor.extract", "tensor.extract_slice"), (1, _INDEX)),
    **dict.fromkeys(("tensor.insert", "tensor.insert_slice"), (2, _INDEX)),
    "tensor.empty": (0, _INDEX),
}
_NEVER_BROADCAST = ("stablehlo.", "mhlo.", "arith.", "math.")
_FOLDS = re.compile(r"(?:stable|m)hlo\.(?:reduce|reduce_window)")
_HOLDS_REGIONS = re.compile(
    r"(?:stable|m)hlo\.(?:while|if|case|map|sort|scatter|select_and_scatter|all_reduce|reduce_scatter)"
    r"|linalg\.(?:generic|map|reduce)|tensor\.(?:pad|generate)|tosa\.(?:cond_if|while_loop)"
)
# In the custom form of these, the list follows the operands.
_LISTS_LAST = {"linalg.transpose": "permutation", "linalg.broadcast": "dimensions"}
_OWN_SYNTAX = ("linalg.index", "linalg.softmax", "linalg.pack", "linalg.unpack")


class Operand(NamedTuple):
    """A value as an op's text has it."""

    name: str
    type: str


def generic(kind: str, operands: Sequence[Operand], results: Sequence[Operand], middle: str = "") -> str:
    """An op in the generic form. `middle` holds its regions and its attributes."""
    signature = spelling.signature([one.type for one in operands], [one.type for one in results])
    names = ", ".join(one.name for one in operands)
    return (
        f"{assigned(results)}{spelling.string(kind)}({names}){f' {middle}' if middle else ''} : {signature}"
    )


def assigned(results: Sequence[Operand]) -> str:
    return f"{', '.join(one.name for one in results)} = " if results else ""


class NewOpLines:
    """The lines of one new op: those of the constants and broadcasts that it needs, and last its own.

    `name_of` names the values that stand in the dump, or that other new ops make. A fault is a ValueError.
    """

    def __init__(
        self, kind: str, types: NewTypes, fresh: FreshNames, name_of: Callable[[Value], str]
    ) -> None:
        self.lines: list[str] = []
        self._dialect = kind.partition(".")[0]
        self._types, self._fresh, self._name_of = types, fresh, name_of

    def add(self, op: NewOp, more: Mapping[str, Attribute]) -> None:
        """Adds an op, with `more` attributes than its replacement gives it."""
        results = [self.operand(value) for value in op.results if value]
        result = self._types.of(op.results[0]) if op.results[0] else Type()
        operands, stated = self.operands(op), {**own_attributes(op), **more}
        kind = kind_of(op.kind)
        if kind.has_body or kind.is_terminator or _HOLDS_REGIONS.fullmatch(op.kind):
            raise ValueError("a replacement cannot give it its regions")
        check_op(op, [self._types.of(one) for one in own_operands(op) if one], len(operands), stated, result)
        if text := _as_its_model(op, stated, operands, results):
            self.lines.append(text)
            return
        if kind.implies_body and op.kind not in _OWN_SYNTAX:
            self.lines.append(_named_linalg(op, stated, operands, results, result))
            return
        body = self._fold(stated.pop("applies", None), operands) if _FOLDS.fullmatch(op.kind) else ""
        middle = f"{body} {attributes.of_new_op(op, stated, result)}".strip()
        self.lines.append(generic(op.kind, operands, results, middle))

    def operand(self, value: Value) -> Operand:
        own = self._types.olds.get(value, value)
        text = spelling.stated_type(own) if own.id >= 0 else spelling.type_text(self._types.of(value))
        if text is None:
            raise ValueError(f"the dump does not show the type of `{own.name}`")
        return Operand(self._name_of(value), text)

    def constant(self, value: Value, stated: Type) -> Operand:
        """Adds the op that holds a literal or a computed constant."""
        if isinstance(value, NewConstant):
            literal, tensor = value.literal, literal_tensor(value.literal)
            for _ in range(len(tensor.shape), len(stated.shape or ())) if tensor and tensor.shape else ():
                literal = (literal,)  # TOSA's operands all have one rank
            held = spelling.typed_numbers(literal, stated)
        else:
            held = spelling.elements(value, stated)
        is_tensor = spelling.container_of(stated) not in ("", "vector")
        kind, key = _CONSTANTS.get(self._dialect if is_tensor else "", ("arith.constant", "value"))
        return self._made(kind, [], f"{{{key} = {held}}}", spelling.type_text(stated))

    def _made(self, kind: str, operands: Sequence[Operand], middle: str, type: str) -> Operand:
        result = Operand(self._fresh("%broadcast" if operands else "%cst"), type)
        self.lines.append(generic(kind, operands, [result], middle))
        return result

    def operands(self, op: NewOp) -> list[Operand]:
        """Adds the ops that an op's operands need, and gives those operands."""
        values, result = own_operands(op), self._types.of(op.results[0]) if op.results[0] else Type()
        chosen = values[op.kind.endswith(".select") :]  # a selection's first operand is its condition
        tensors = [value for value in chosen if value and not isinstance(value, NewConstant | NewTensor)]
        sibling = next((v for v in tensors if self._types.of(v).dtype != "bool"), next(iter(tensors), None))
        model = self._types.of(sibling) if sibling else result
        is_elementwise = self._types.inference.is_elementwise(op)
        if is_elementwise and op.kind.startswith(_NEVER_BROADCAST):
            _check_dtypes([self._types.of(v) for v in values if v and not isinstance(v, NewConstant)], op)
            models = [model] * len(values)
            if op.kind == "math.fpowi":
                models[1:] = [reshaped_like(model, "int32", model.shape)] * len(models[1:])
            pairs = zip(values, models, strict=True)
            return [self._stretched(op, value, like, result, sibling) for value, like in pairs]
        operands = []
        first_position, position = _POSITIONS.get(op.kind, (len(values), _INDEX))
        for index, value in enumerate(values):
            if value is None:
                operands.append(self._absent())
            elif isinstance(value, NewConstant) and self._dialect == "torch":
                operands.append(self._torch_literal(value.literal))
            elif isinstance(value, NewConstant) and index >= first_position:
                operands.append(self.constant(value, position))
            elif isinstance(value, NewConstant) and (op.kind, index) == ("tosa.mul", 2):
                operands.append(self.constant(value, _SHIFT))
            elif isinstance(value, NewConstant | NewTensor):
                rank = len(model.shape or ()) if is_elementwise and self._dialect == "tosa" else 0
                operands.append(self.constant(value, _constant_type(value, model, rank, is_elementwise)))
            else:
                operands.append(self.operand(value))
        return operands

    def _stretched(
        self, op: NewOp, value: Value | None, model: Type, result: Type, sibling: Value | None
    ) -> Operand:
        """An operand with the result's shape, as an op that does not broadcast needs it."""
        if value is None:
            return self._absent()
        is_static = result.shape is not None and all(isinstance(size, int) for size in result.shape)
        is_hlo = "hlo" in self._dialect
        if isinstance(value, NewConstant) and value.scalar is not None:
            if is_static:
                return self.constant(value, reshaped_like(model, model.dtype, result.shape))
            if is_hlo and sibling and sizes_of(model) == sizes_of(result):
                held = f"{{value = {spelling.typed_numbers(value.scalar, Type(model.dtype, ()))}}}"
                return self._made(
                    "chlo.constant_like", [self.operand(sibling)], held, spelling.type_text(model)
                )
            raise ValueError("a number cannot be given a shape that is only known at run time")
        is_held = isinstance(value, NewConstant | NewTensor)
        own = _constant_type(value, model, 0, True) if is_held else self._types.of(value)
        operand = self.constant(value, own) if is_held else self.operand(value)
        may_be_scalar = own.shape == () and op.kind.endswith((".select", ".clamp"))
        if sizes_of(own) == sizes_of(result) or own.shape is None or result.shape is None:
            return operand
        if may_be_scalar and (own.dtype == "bool" or op.kind.endswith(".clamp")):
            return operand
        if not (is_hlo and is_static and all(isinstance(size, int) for size in own.shape)):
            raise ValueError(f"it does not broadcast {own} to {result}")
        places = tuple(range(len(result.shape) - len(own.shape), len(result.shape)))
        broadcast = NewOp(f"{self._dialect}.broadcast_in_dim", (), (), {"broadcast_dimensions": places})
        wide = spelling.type_text(reshaped_like(own, own.dtype, result.shape))
        return self._made(
            broadcast.kind, [operand], attributes.of_new_op(broadcast, broadcast.attributes, own), wide
        )

    def _absent(self) -> Operand:
        if self._dialect not in _ABSENT:
            raise ValueError("its dialect has no way to leave an operand out")
        kind, middle, type = _ABSENT[self._dialect]
        return self._made(kind, [], middle, type)

    def _torch_literal(self, literal: Attribute) -> Operand:
        if literal is None:
            return self._absent()
        if isinstance(literal, tuple):
            items = list(map(self._torch_literal, literal))
            sort = items[0].type.removeprefix("!torch.") if items else "int"
            return self._made("torch.prim.ListConstruct", items, "", f"!torch.list<{sort}>")
        sort = type(literal).__name__
        if isinstance(literal, str):
            held = spelling.string(literal)
        else:
            held = spelling.typed_numbers(literal, Type(sort if sort == "bool" else f"{sort}64", ()))
        return self._made(f"torch.constant.{sort}", [], f"{{value = {held}}}", f"!torch.{sort}")

    def _fold(self, applied: Attribute, operands: Sequence[Operand]) -> str:
        """The region of a reduction that applies one op."""
        if not isinstance(applied, str) or len(operands) != 2:
            raise ValueError('it needs one operand, its start, and an op, as in applies="stablehlo.add"')
        left, right, result = (
            Operand(self._fresh(name), operands[1].type) for name in ("%lhs", "%rhs", "%folded")
        )
        steps = generic(applied, [left, right], [result]), generic(f"{self._dialect}.return", [result], [])
        arguments = ", ".join(f"{one.name}: {one.type}" for one in (left, right))
        return f"({{\n^bb0({arguments}):\n  {steps[0]}\n  {steps[1]}\n}})"


def _check_dtypes(operands: Sequence[Type], op: NewOp) -> None:
    """Refuses mixed dtypes. A selection's first operand is its condition."""
    dtypes = sorted({one.dtype for one in operands[op.kind.endswith(".select") :] if one.dtype})
    if len(dtypes) > 1 and op.kind != "math.fpowi":
        raise ValueError(f"it cannot take both {' and '.join(dtypes)}")


def _constant_type(value: Value, model: Type, rank: int, is_elementwise: bool) -> Type:
    """A computed constant keeps its dtype, and a list of whole numbers may hold sizes. All else is like `model`."""
    tensor = literal_tensor(value.literal) if isinstance(value, NewConstant) else value.tensor
    if tensor is None:
        raise ValueError(f"{value.name} is no number, nor a list of them")
    holds_sizes = tensor.shape and tensor.dtype != "float64" and not is_elementwise
    is_own = isinstance(value, NewTensor) or holds_sizes or not model.dtype
    shape = (1,) * (rank - len(tensor.shape)) + tensor.shape
    return reshaped_like(model, tensor.dtype if is_own else model.dtype, shape)


def _as_its_model(
    op: NewOp, stated: Mapping[str, Attribute], operands: Sequence[Operand], results: Sequence[Operand]
) -> str | None:
    """An op in the text of one that it repeats on other operands, where the generic form of that is unknown."""
    model = op.like
    if (
        model is None
        or model.regions
        or not attributes.has_unknown_syntax(model)
        or stated != model.attributes
    ):
        return None
    first, *rest = between_values(model.origin[1].template)
    types = [value and spelling.stated_type(value) for value in (*model.operands, *model.results)]
    if len(rest) != len(operands) or types != [one.type for one in (*operands, *results)]:
        return None
    filled = "".join(one.name + text for one, text in zip(operands, rest, strict=True))
    return f"{assigned(results)}{op.kind}{first}{filled}"


def _named_linalg(
    op: NewOp, stated: dict[str, Attribute], operands: list[Operand], results: list[Operand], result: Type
) -> str:
    """An op such as `linalg.matmul`. Its generic form would have to spell out the region that its name implies."""
    stated.pop("operandSegmentSizes", None)
    groups = {"ins": operands[: -len(results)], "outs": operands[-len(results) :]}
    listed = " ".join(
        f"{word}({', '.join(one.name for one in own)} : {', '.join(one.type for one in own)})"
        for word, own in groups.items()
    )
    if key := _LISTS_LAST.get(op.kind):
        return f"{assigned(results)}{op.kind} {listed} {key} = {spelling.numbers(stated.get(key), 'int64')}"
    maps = attributes.of_new_op(op, {"indexing_maps": stated.pop("indexing_maps", None)}, result)[1:-1]
    kind = f"<{stated.pop('kind')}>" if op.kind == "linalg.elementwise" and "kind" in stated else ""
    head = " ".join(filter(None, [op.kind, kind, maps, attributes.of_new_op(op, stated, result)]))
    return f"{assigned(results)}{head} {listed} -> {', '.join(one.type for one in results)}"
