"""The elements of a small tensor that a step computes. Exporters build shapes, and loops their counters, that way."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from logicmatch.costing import formulas, shapes
from logicmatch.costing.recipes import Call
from logicmatch.costing.settings import Settings, sizes_in, whole
from logicmatch.costing.tensors import FEW_ITEMS, Comparison, Tensor, fixed, has_counter, whole_numbers
from logicmatch.ir import dims
from logicmatch.ir.dims import Polynomial

Index = Sequence[int]

RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    **{"LT": operator.lt, "LE": operator.le, "EQ": operator.eq},
    **{"GT": operator.gt, "GE": operator.ge, "NE": operator.ne},
}
_AFFINE_NAMES = {"floordiv": "floor_divide", "mod": "remainder"}
_ARITIES = {"neg": 1, "where": 3}
_KEEP_ITEMS = ("identity", "reshape", "alias")


def items_of(
    operation: str, operands: Sequence[Tensor], settings: Settings, result: Tensor
) -> tuple[Any, ...] | None:
    shape = fixed(result.shape)
    if shape is None or not 0 <= math.prod(shape) <= FEW_ITEMS or max(shape, default=0) > FEW_ITEMS:
        return None
    items = _items(operation, operands, settings, result, shape)
    return tuple(items) if items is not None and len(items) == math.prod(shape) else None


def _items(
    operation: str, operands: Sequence[Tensor], settings: Settings, result: Tensor, shape: tuple[int, ...]
) -> Sequence[Any] | None:
    if operation == "number":
        return [settings["number"] if isinstance(settings["number"], int | float) else None]
    if operation == "shape":
        return None if operands[0].shape is None else shapes.measured(operands[0].shape, settings)
    if not any(operand.items is not None for operand in operands):
        return None
    first, places = operands[0], list(product(*map(range, shape)))
    if operation in _KEEP_ITEMS:
        return first.items
    if operation in ("cast", "truncate"):
        return first.items and [_cast(item, result.dtype or "") for item in first.items]
    if operation in _ELEMENTWISE and len(operands) == _ARITIES.get(operation, 2):
        rule, is_whole = _ELEMENTWISE[operation], "float" not in (result.dtype or "")
        rule = _quotient if operation == "div" and is_whole else rule
        relation = [settings.get("relation")] if operation == "compare" else []
        return [rule(*relation, *(_at(operand, place) for operand in operands)) for place in places]
    if operation == "affine":
        return [_affine(settings.get("expression"), [operand.item for operand in operands])]
    if operation == "broadcast" and not settings.get("places"):
        return [_at(first, place) for place in places]
    if operation == "reduce_prod" and len(places) == 1 and first.items is not None:
        return [formulas.times(*sizes_in(first.items) or ())]
    if operation == "range":
        return [_sum(first.item, _product(index, operands[2].item)) for (index,) in places]
    if operation == "concat" and (len(shape) == 1 or settings.get("axis") == 0):
        return [item for one in operands for item in one.items or _blanks(one)]
    return _moved(operation, operands, settings, places) if first.items is not None else None


def _moved(
    operation: str, operands: Sequence[Tensor], settings: Settings, places: Sequence[Index]
) -> list[Any] | None:
    first = operands[0]
    own = fixed(first.shape) or ()
    if operation == "transpose" and (order := shapes.permutation(len(own), settings)):
        return [_at(first, [place[order.index(axis)] for axis in range(len(own))]) for place in places]
    if operation == "gather" and len(own) == 1 and operands[1].items is not None:
        picks = (
            index if isinstance(index, int) and -own[0] <= index < own[0] else None
            for index in operands[1].items
        )
        return [None if index is None else _at(first, [index % own[0]]) for index in picks]
    if operation == "slice" and "cut" in settings:
        ranges = list(map(range, own))
        for axis, start, stop, step in settings["cut"]:
            bounds = (axis, start, 0 if stop == "end" else stop, step)
            if (
                not all(isinstance(one, int) for one in bounds)
                or not step
                or not -len(own) <= axis < len(own)
            ):
                return None
            ranges[axis] = ranges[axis][start : None if stop == "end" else stop : step]
        return [_at(first, place) for place in product(*ranges)]
    return None


def _affine(expression: Any, items: Sequence[Any]) -> Any:
    match expression:
        case Call("d", (int(index),)):
            return items[index] if index < len(items) else None
        case (str(name), left, right) if rule := _ELEMENTWISE.get(_AFFINE_NAMES.get(name, name)):
            return rule(_affine(left, items), _affine(right, items))
    return expression if isinstance(expression, int) else None


def _blanks(tensor: Tensor) -> list[None]:
    count = tensor.elements
    return [None] * min(count, FEW_ITEMS + 1) if isinstance(count, int) else []


def _at(tensor: Tensor, place: Index) -> Any:
    """The element at a place of the shape that the tensor is broadcast to."""
    shape, offset = fixed(tensor.shape), 0
    if not tensor.items or shape is None or len(shape) > len(place):
        return None
    for size, index in zip(shape, place[len(place) - len(shape) :], strict=True):
        offset = offset * size + (index if size > 1 else 0)
    return tensor.items[offset] if offset < len(tensor.items) else None


def _cast(item: Any, dtype: str) -> Any:
    if dtype == "bool":
        return item != 0 if isinstance(item, int | float) else item if isinstance(item, Comparison) else None
    if isinstance(item, float) and "int" in dtype:
        item = int(item) if math.isfinite(item) else None
    least, most = whole_numbers(dtype)
    if least is None or most is None or not isinstance(item, int | Polynomial):
        return None if dtype.startswith(("float8", "float4")) else item
    # An open size is taken to fit in 32 bits.
    return item if (least <= item <= most if isinstance(item, int) else most >= 2**24) else None


def _on_sizes(rule: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(*items: Any) -> Any:
        sizes = list(map(whole, items))
        if not all(isinstance(size, int | Polynomial) for size in sizes):
            return None
        found = rule(*sizes)
        return None if _is_huge(found) else found

    return guarded


def _is_huge(item: Any) -> bool:
    """A chain of products would otherwise double its digits, or its terms, at each op."""
    terms = dims.terms(item) if isinstance(item, int | Polynomial) else ()
    return len(terms) > FEW_ITEMS or any(abs(factor) > 2**64 or len(names) > 8 for names, factor in terms)


def _whole_quotient(left: dims.Size, right: dims.Size) -> Any:
    """Rounded towards zero."""
    if isinstance(left, int) and isinstance(right, int) and right and (left < 0) != (right < 0):
        return -(-left // right)
    return formulas.over(left, right)


def _exact_quotient(left: dims.Size, right: dims.Size) -> Any:
    quotient = formulas.over(left, right)
    return quotient if formulas.times(quotient, right) == left else None


def _compared(*given: Any) -> Any:
    relation, *items = given
    difference = _difference(*items) if len(items) == 2 else None
    if relation not in RELATIONS or difference is None:
        return None
    if isinstance(difference, int):
        return RELATIONS[relation](difference, 0)
    # A size is never negative, which is how an exporter tells it from a -1.
    is_size = not has_counter(difference) and all(factor > 0 for _, factor in difference.terms)
    if is_size and (() in dict(difference.terms) or relation in ("LT", "GE")):
        return RELATIONS[relation](1, 0)
    return Comparison(relation, difference)


def _both(*items: Any) -> Any:
    open_items = [item for item in items if item is not True]
    return (
        False if False in items else open_items[0] if len(open_items) == 1 else None if open_items else True
    )


def _chosen(*items: Any) -> Any:
    condition, first, second = items
    return (
        (first if condition else second) if isinstance(condition, int) else first if first == second else None
    )


_sum, _difference, _product = _on_sizes(formulas.plus), _on_sizes(formulas.minus), _on_sizes(formulas.times)
_quotient = _on_sizes(_whole_quotient)
_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "add": _sum,
    "sub": _difference,
    "mul": _product,
    "div": _on_sizes(_exact_quotient),
    "floor_divide": _on_sizes(formulas.over),
    "remainder": _on_sizes(dims.modulo),
    "neg": _on_sizes(lambda size: formulas.times(-1, size)),
    "maximum": _on_sizes(lambda *sizes: dims.apply("max", *sizes)),
    "minimum": _on_sizes(lambda *sizes: dims.apply("min", *sizes)),
    "compare": _compared,
    "both": _both,
    "where": _chosen,
}
