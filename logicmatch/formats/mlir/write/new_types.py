"""Works out the types of a replacement's new values. MLIR spells every one, so none may stay unknown."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.clashes import ADVICE, check_results, fitting
from logicmatch.formats.common.details import detailed, details_in
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.mlir.read.syntax.kinds import kind_of
from logicmatch.formats.mlir.read.syntax.types import parse_optional_type
from logicmatch.formats.mlir.write import spelling
from logicmatch.ir import keywords
from logicmatch.ir.edits import Edit, NewConstant, NewOp, NewOpError, NewTensor, is_new
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Op, Type, Value
from logicmatch.meaning import shapes
from logicmatch.meaning.result_types import TypeInference

RESHAPE = re.compile(r"(?:stable|m)hlo\.reshape")
TRANSPOSE = re.compile(r"(?:stable|m)hlo\.transpose")
COMPOSITE = re.compile(r"(?:stable|m)hlo\.composite")

_TYPE, _SHAPE, _DTYPE = "result_type", "result_shape", "result_dtype"
_PRODUCT = re.compile(r"(?:stable|m)hlo\.(?:dot|dot_general|einsum)")
_HOW_TO_STATE = (
    f'State it, as in {_TYPE}="tensor<4x8xf32>" or {_TYPE}=x, or with {_SHAPE}=[...] and {_DTYPE}="float32".'
)


def own_operands(op: NewOp) -> list[Value | None]:
    """An op's operands, less a value that only states its result's type."""
    stating = keywords.index_in(op.attributes.get(_TYPE))
    return [value for index, value in enumerate(op.operands) if index != stating]


def own_attributes(op: Op) -> Mapping[str, Attribute]:
    """An op's attributes, less those that state its result's type."""
    stating = (_TYPE, _SHAPE, _DTYPE, "shape" if RESHAPE.fullmatch(op.kind) else None)
    return {key: value for key, value in op.attributes.items() if key not in stating}


def sizes_of(stated: Type) -> list[int | None] | None:
    """A type's sizes as MLIR spells them, with no names for those that are no numbers."""
    return (
        None if stated.shape is None else [size if isinstance(size, int) else None for size in stated.shape]
    )


def reshaped_like(model: Type, dtype: str | None, shape: shapes.Shape | None) -> Type:
    """A type with the container of `model`, and with its element and its encoding where they still apply."""
    details = details_in(model)
    kept: dict[str, Attribute] = {"container": spelling.container_of(model) or ("tensor" if shape else None)}
    kept["element"] = details.get("element") if dtype == model.dtype else None
    kept |= {key: details.get(key) for key in ("encoding", "sizes") if shape == model.shape}
    return detailed(Type(dtype, shape), {key: detail for key, detail in kept.items() if detail})


class NewTypes:
    """The type of each value that an edit's new ops read or make.

    A result that takes an old value's place has that value's type. Any other has the one that its replacement
    states, or else the one that the type rules give.
    """

    def __init__(self, edit: Edit, new_ops: Sequence[NewOp]) -> None:
        self.olds = {new: old for old, new in edit.replacements.items() if is_new(new)}
        self._types = {new: old.type for new, old in self.olds.items() if not isinstance(new, NewTensor)}
        self.inference = TypeInference(edit.graph, new_ops, own_attributes)
        self._needed: dict[Value | None, Type] = {}
        for op in reversed(new_ops):
            self._follow_back(op)
        for op in new_ops:
            self._type_results(op)
        for old, new in edit.replacements.items():
            self._check_replacement(old, new)

    def of(self, value: Value) -> Type:
        return self._types.get(value, value.type)

    def _check_replacement(self, old: Value, new: Value) -> None:
        """Refuses a replacement of any other type, as each reader spells the types of its operands."""
        after = self.of(new)
        if (old.type.dtype, sizes_of(old.type)) != (after.dtype, sizes_of(after)):
            raise LogicmatchError(
                f"`{old.name}` is {old.type}, but its replacement is {after}", advice=ADVICE
            )

    def _is_old(self, value: Value) -> bool:
        return value in self.olds or not is_new(value)

    def _follow_back(self, op: NewOp) -> None:
        """Notes the type that a transposition needs of its operand, to give a type that is known."""
        result, order = op.results[0], op.attributes.get("permutation")
        if result and op.operands and TRANSPOSE.fullmatch(op.kind) and isinstance(order, tuple):
            after = self.of(result) if self._is_old(result) else self._needed.get(result, UNKNOWN_TYPE)
            if after.shape is not None and set(order) == set(range(len(after.shape))):
                before = tuple(after.shape[order.index(axis)] for axis in range(len(after.shape)))
                self._needed[op.operands[0]] = reshaped_like(after, after.dtype, before)

    def _type_results(self, op: NewOp) -> None:
        tensors = [self.of(v) for v in own_operands(op) if v and not isinstance(v, NewConstant)]
        model = next((one for one in tensors if one.dtype != "bool"), tensors[0] if tensors else None)
        with fitting(op):
            inferred = self.inference.result_types(op, self.of)
            found = [self._result(op, index, inferred[index], model) for index in range(len(op.results))]
        check_results(op, found, self.olds)
        for value, known in zip(op.results, found, strict=True):
            if value and not self._is_old(value):
                self._types[value] = self._completed(op, value, known, tensors)

    def _result(self, op: NewOp, index: int, inferred: Type, model: Type | None) -> Type:
        """The type that the replacement states for a result, with what the rules add to it."""
        whole = self._whole_type(op, index)
        dtype, shape = whole or inferred
        sizes = op.attributes.get(_SHAPE)
        if RESHAPE.fullmatch(op.kind) and "shape" in op.attributes and model and model.shape is not None:
            shape = shapes.reshaped(model.shape, op.attributes["shape"])
        elif isinstance(sizes, tuple) and all(type(size) is int for size in sizes):
            shape = tuple(size if isinstance(size, int) and size >= 0 else None for size in sizes)
        elif sizes is not None:
            raise NewOpError(op, f"the {_SHAPE} of the new `{op.kind}` is no list of sizes", _HOW_TO_STATE)
        dtype = str(op.attributes.get(_DTYPE) or dtype or "") or None
        if whole is not None and (dtype, shape) == whole:
            return whole
        return reshaped_like(whole or model or Type(dtype, (1,)), dtype, shape)

    def _whole_type(self, op: NewOp, index: int) -> Type | None:
        stated = op.attributes.get(_TYPE)
        if stated is None:
            return None
        if value := keywords.value_in(stated, op):
            return self.of(value)
        text = stated[index] if isinstance(stated, tuple) and len(stated) == len(op.results) else stated
        try:
            parsed = parse_optional_type(text) if isinstance(text, str) else None
        except ValueError:
            parsed = None
        if parsed is None:
            raise NewOpError(op, f"the {_TYPE} of the new `{op.kind}` is no type of MLIR", _HOW_TO_STATE)
        return parsed

    def _completed(self, op: NewOp, value: Value, known: Type, operands: Sequence[Type]) -> Type:
        """The type of a value inside a replacement, which is refused if a part of it stays unknown."""
        if _TYPE in op.attributes:
            return known
        needed = self._needed.get(value, value.type)
        dtype, shape = known.dtype or needed.dtype, needed.shape if known.shape is None else known.shape
        if _PRODUCT.fullmatch(op.kind) and len({one.dtype for one in operands}) == 1:
            dtype = dtype or operands[0].dtype  # it may have any, and this is XLA's default
        elif COMPOSITE.fullmatch(op.kind) and operands and shape is None:
            dtype, shape = dtype or operands[0].dtype, operands[0].shape  # its decomposition checks this
        elif kind_of(op.kind).is_constant and shape is None:
            tensor = literal_tensor(op.attributes.get("value", op.attributes.get("values")))
            shape = tensor.shape if tensor else None
        if dtype is None or shape is None:
            what = "dtype" if shape is not None else "shape" if dtype else "type"
            raise NewOpError(op, f"the {what} of the new `{op.kind}` cannot be known", _HOW_TO_STATE)
        return reshaped_like(known, dtype, shape)
