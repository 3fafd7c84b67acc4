"""Follows a recipe for one op: the types of its results, and then its counts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from logicmatch.costing import formulas, items, shapes
from logicmatch.costing.lengths import span
from logicmatch.costing.recipes import Call, Place, Recipe, Step
from logicmatch.costing.settings import Settings, sizes_in
from logicmatch.costing.tensors import FEW_ITEMS, UNKNOWN, Tensor
from logicmatch.ir.dims import Dim, Polynomial, Size

Settle = Callable[[int, Tensor], Tensor]
"""Gives the result at a position its final type, from the one that was worked out for it."""

_DTYPES = {
    "compare": "bool",
    "is_nan": "bool",
    "shape": "int64",
    "nonzero": "int64",
    "quantization_step": "float32",
    "quantize": "uint8",
}


class Counts(NamedTuple):
    """An op's cost. If it cuts a piece, `pieces` has the position of each value that it moves, and the bytes."""

    product_flops: Dim = 0
    flops: Dim = 0
    bytes: Dim = 0
    pieces: tuple[tuple[int, Dim], ...] = ()


def _sound(count: Dim) -> Dim:
    """The count, unless it is negative, which only the settings of a broken op make it."""
    return None if isinstance(count, int) and count < 0 else count


def _needs(step: Step, place: Place) -> bool:
    operands = step.operands[: 1 if step.operation in shapes.UNTOLD else None]
    return place in operands or (place == step.value and "gradient" not in step.operation)


class Evaluation:
    def __init__(self, recipe: Recipe, values: Sequence[Tensor]) -> None:
        self.recipe = recipe
        self.values: dict[int | str, Tensor] = dict(enumerate(values))

    def infer(self, settle: Settle) -> None:
        for step in self.recipe.steps:
            operands = [self[operand] for operand in step.operands]
            settings = self.settings_of(step)
            shape = shapes.shape_of(step.operation, operands, settings, self[step.value].shape)
            shape = shape and tuple(None if isinstance(size, int) and size < 0 else size for size in shape)
            tensor = Tensor(self._dtype(step, operands, settings), shape)
            if isinstance(step.value.key, int):
                tensor = settle(step.value.key, tensor)
            elif "shaped_like" in settings and (shape is None or None in shape):
                tensor = tensor._replace(shape=settings["shaped_like"].shape or shape)
            if tensor.items is None:
                tensor = tensor._replace(items=items.items_of(step.operation, operands, settings, tensor))
            self.values[step.value.key] = tensor

    def settings_of(self, step: Step) -> Settings:
        return {key: self._setting(term) for key, term in step.settings.items()}

    def counts(self) -> Counts:
        recipe = self.recipe
        if recipe.role == "view":
            return Counts()
        traffic = []
        for place, count in recipe.traffic:
            size = self[place].bytes_of(self.count(count))
            # What no step needs and has no type is a setting, or a result that only training uses.
            if size is not None or not recipe.steps or any(_needs(step, place) for step in recipe.steps):
                traffic.append((int(place.key), size))
        moved = formulas.plus(*(size for _, size in traffic))
        pieces = tuple(traffic) if "cuts_piece" in recipe.flags else ()
        if not recipe.role:
            return Counts(None, None, moved, pieces)
        products, others = (
            _sound(formulas.plus(*map(self.count, terms))) for terms in (recipe.products, recipe.arithmetic)
        )
        return Counts(products, formulas.plus(products, others), moved, pieces)

    def __getitem__(self, place: Place | None) -> Tensor:
        return self.values.get(place.key, UNKNOWN) if place else UNKNOWN

    def count(self, term: Any) -> Dim:
        """The size that a term of encodings/cost/flops.lp stands for."""
        match term:
            case int():
                return term
            case tuple() if not isinstance(term, Call):
                return formulas.times(*map(self.count, term))
            case Call("elements", (value,)):
                return self._elements(value)
            case Call("size", (value, axis)):
                return self[value].size(axis)
            case Call("sizes", (value, axes)):
                return formulas.times(*map(self[value].size, axes))
            case Call("others", (value, int(axis))) if shape := self[value].shape:
                return formulas.times(*(size for at, size in enumerate(shape) if at != axis % len(shape)))
            case Call("summed", (value, letters, kept)) if shape := self[value].shape:
                parts = shapes.lettered(shape, letters).items()
                return formulas.times(
                    *(size for letter, part in parts if letter not in kept for size in part)
                )
            case Call("each", (sizes,)):
                return formulas.times(*sizes_in(sizes) or (None,))
            case Call("either", (first, second)):
                found = self.count(first)
                return self.count(second) if found is None else found
            case Call("content", (value,)):
                item: Size | None = self[value].item
                return item if isinstance(item, int | Polynomial) else None
            case Call("sum" | "over" | "span" as name, arguments):
                rule: Callable[..., Dim] = {"sum": formulas.plus, "over": formulas.over, "span": span}[name]  # type: ignore[assignment]
                return rule(*map(self.count, arguments))
        return None

    def _elements(self, place: Place | None) -> Dim:
        """Inside an op, a value whose layout is not known may still have as many elements as its operand."""
        count = self[place].elements
        if count is None and place and isinstance(place.key, str):
            for step in self.recipe.steps:
                if step.value == place and step.operation in ("reshape", "transpose", "dequantize", "cast"):
                    return self._elements(next(iter(step.operands), None))
        return count

    def _setting(self, term: Any) -> Any:
        match term:
            case Place():
                return self[term]
            case Call("value", (place,)):
                tensor = self[place]
                length = tensor.size(0) if len(tensor.shape or ()) == 1 else None
                blanks = (None,) * length if isinstance(length, int) and length <= FEW_ITEMS else None
                return tensor.item if tensor.shape == () else blanks if tensor.items is None else tensor.items
            case Call("value", (place, index)):
                return (self[place].items or ())[index : index + 1]
            case tuple() if not isinstance(term, Call):
                return tuple(map(self._entry, term))
        return term

    def _entry(self, term: Any) -> Any:
        found = self._setting(term)
        is_computed = isinstance(term, Call) and term.name == "value" and type(found) is tuple
        return (found[0] if len(found) == 1 else None) if is_computed else found

    def _dtype(self, step: Step, operands: Sequence[Tensor], settings: Settings) -> str | None:
        if "dtype_of" in settings:
            return str(settings["dtype_of"].dtype or "") or None
        if (
            "dtype" in settings
            or step.operation in _DTYPES
            or (step.operation in shapes.UNTOLD and "state" not in settings)
        ):
            dtype = settings.get("dtype") or _DTYPES.get(step.operation)
            return None if dtype == "unknown" else dtype
        return next(
            (operand.dtype for operand in operands[step.operation == "where" :] if operand.dtype), None
        )
