"""The size arithmetic of the type rules. A shape is None where the operands do not settle it.

Operands that are known not to fit raise a MisfitError.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest

from logicmatch.ir import dims
from logicmatch.ir.dims import Dim
from logicmatch.ir.parts import Attribute

Shape = tuple[Dim, ...]


class MisfitError(Exception):
    """What an op cannot do, as the end of the sentence "It cannot ..."."""


def shown(shape: Shape) -> str:
    return f"[{', '.join('?' if size is None else str(size) for size in shape)}]"


def differ(one: Dim, other: Dim) -> bool:
    """Whether two sizes are known to be unequal."""
    return isinstance(one, int) and isinstance(other, int) and one != other


def broadcast(left: Shape, right: Shape) -> Shape:
    pairs = list(zip_longest(reversed(left), reversed(right), fillvalue=1))
    if any(differ(*pair) and 1 not in pair for pair in pairs):
        raise MisfitError(f"broadcast {shown(left)} with {shown(right)}")
    return tuple(reversed([_wider(a, b) for a, b in pairs]))


def _wider(a: Dim, b: Dim) -> Dim:
    if b in (1, a):
        return a
    return b if a == 1 else next((size for size in (a, b) if isinstance(size, int)), None)


def matmul(left: Shape, right: Shape, turns_left: Attribute = False, turns_right: Attribute = False) -> Shape:
    if not (left and right) or differ(
        left[-2 if turns_left and len(left) > 1 else -1], right[-1 if turns_right or len(right) < 2 else -2]
    ):
        raise MisfitError(f"multiply {shown(left)} by {shown(right)}")
    rows = left[-1:] if turns_left and len(left) > 1 else left[-2:-1]
    columns = () if len(right) < 2 else right[-2:-1] if turns_right else right[-1:]
    return (*broadcast(left[:-2], right[:-2]), *rows, *columns)


def permuted(shape: Shape, order: Attribute) -> Shape | None:
    """The shape with its axes in `order`, or reversed if that is None."""
    axes = range(len(shape))[::-1] if order is None else _axes(shape, order)
    if axes and sorted(axes) != list(range(len(shape))):
        raise MisfitError(f"put the axes of {shown(shape)} in the order {list(axes)}")
    return tuple(shape[axis] for axis in axes) if axes is not None and len(axes) == len(shape) else None


def swapped(shape: Shape, pair: Attribute) -> Shape | None:
    axes = _axes(shape, pair)
    if not axes or len(axes) != 2:
        return None
    return _with(_with(shape, axes[0], shape[axes[1]]), axes[1], shape[axes[0]])


def squeezed(shape: Shape, listed: Attribute) -> Shape | None:
    """The shape without these axes. It is unknown unless each is seen to be 1, as formats differ on the others."""
    axes = _axes(shape, listed)
    if axes is None or any(shape[axis] != 1 for axis in axes):
        return None
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


def unsqueezed(shape: Shape, listed: Attribute) -> Shape | None:
    """The shape with a 1 at each of these axes of the result."""
    rank = len(shape) + (len(listed) if isinstance(listed, tuple) else 1)
    axes, sizes = _axes((1,) * rank, listed), iter(shape)
    if axes is None or len(set(axes)) < len(axes):
        return None
    return tuple(1 if axis in axes else next(sizes) for axis in range(rank))


def contracted(left: Shape, right: Shape, contraction: Attribute) -> Shape | None:
    """The shape of a product that names its axes, as encodings/vocabulary/operations.lp states one."""
    match contraction:
        case "dot", left_batch, right_batch, left_summed, right_summed, *_:
            listed = (left, left_batch), (left, left_summed), (right, right_batch), (right, right_summed)
            batch, summed, its_batch, its_summed = (_axes(*pair) for pair in listed)
            if batch is None or summed is None or its_batch is None or its_summed is None:
                return None
            own, its = batch + summed, its_batch + its_summed
            is_paired = len(batch) == len(its_batch) and len(own) == len(its)
            if not is_paired or any(differ(left[a], right[b]) for a, b in zip(own, its, strict=True)):
                raise MisfitError(f"contract {shown(left)} with {shown(right)} along those axes")
            rows = (size for axis, size in enumerate(left) if axis not in own)
            columns = (size for axis, size in enumerate(right) if axis not in its)
            return (*(left[axis] for axis in batch), *rows, *columns)
        case "einsum", tuple(first), tuple(second), tuple(result) if "..." not in (*first, *second):
            if (len(first), len(second)) != (len(left), len(right)):
                raise MisfitError(f"give {shown(left)} and {shown(right)} the letters of its equation")
            sizes: dict[Attribute, Dim] = {}
            for letter, size in zip((*first, *second), (*left, *right), strict=True):
                (sizes[letter],) = broadcast((sizes.get(letter, 1),), (size,))
            return tuple(sizes[letter] for letter in result) if sizes.keys() >= set(result) else None
    return None


def sliced(shape: Shape, cuts: Sequence[Attribute], dropped: Attribute) -> Shape | None:
    """The shape after each `(axis, start, stop, step)` of `cuts`, without the `dropped` axes."""
    for one in cuts:
        axes = _axes(shape, one[0]) if isinstance(one, tuple) else None
        if not axes or not isinstance(one, tuple):
            return None
        whole = shape[axes[0]]
        match one[1:]:
            case 0, "end", 1:
                size = whole
            case int(start), int() | "end" as stop, int(step) if isinstance(whole, int) and step:
                size = len(range(whole)[start : stop if isinstance(stop, int) else None : step])
            case _:
                return None
        shape = _with(shape, axes[0], size)
    gone = _axes(shape, dropped)
    return None if gone is None or not cuts else tuple(s for axis, s in enumerate(shape) if axis not in gone)


def reduced(shape: Shape, listed: Attribute, keeps: Attribute) -> Shape | None:
    axes = range(len(shape)) if listed is None else _axes(shape, listed)
    if not axes:
        return None
    return tuple(1 if axis in axes else size for axis, size in enumerate(shape) if keeps or axis not in axes)


def reshaped(shape: Shape, listed: Attribute) -> Shape | None:
    """The listed sizes, with any -1 worked out. A 0 leaves the shape unknown, as formats differ on what it means."""
    sizes = [size for size in listed if isinstance(size, int)] if isinstance(listed, tuple) else None
    if sizes is None or tuple(sizes) != listed or any(size < 1 and size != -1 for size in sizes):
        return None
    known = [size for size in shape if size is not None]
    count = dims.product(known) if len(known) == len(shape) else None
    stated = abs(math.prod(sizes))
    if isinstance(count, int) and (count % stated if -1 in sizes else count != stated):
        raise MisfitError(f"reshape {shown(shape)} to {sizes}")
    rest = None if count is None else dims.floor_divide(count, stated)
    return tuple(rest if size == -1 else size for size in sizes)


def concatenated(shapes: Sequence[Shape], stated: Attribute) -> Shape | None:
    axes = _axes(shapes[0], stated)
    if not axes:
        return None
    for shape in shapes[1:]:
        others = (_with(one, axes[0], None) for one in (shapes[0], shape))
        if len(shape) != len(shapes[0]) or any(map(differ, *others)):
            raise MisfitError(f"join {shown(shapes[0])} and {shown(shape)} along axis {stated}")
    sizes = [size for shape in shapes if (size := shape[axes[0]]) is not None]
    return _with(shapes[0], axes[0], reduce(dims.add, sizes) if len(sizes) == len(shapes) else None)


def divided(shape: Shape, axis: Attribute, count: int) -> Shape | None:
    """The shape of one of `count` equal pieces."""
    axes = _axes(shape, axis)
    whole = shape[axes[0]] if axes else None
    if not axes or not isinstance(whole, int) or not 0 < count <= whole or whole % count:
        return None
    return _with(shape, axes[0], whole // count)


def cut(shape: Shape, axis: Attribute, start: int, stop: int | None) -> Shape | None:
    """The shape of the piece from `start` up to `stop`, or to the end of the axis."""
    axes = _axes(shape, axis)
    whole = shape[axes[0]] if axes else None
    if not axes or not isinstance(whole, int):
        return None
    stop = whole if stop is None else stop
    return _with(shape, axes[0], stop - start) if 0 <= start <= stop <= whole else None


def _with(shape: Shape, axis: int, size: Dim) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def _axes(shape: Shape, stated: Attribute) -> list[int] | None:
    listed = stated if isinstance(stated, tuple) else (stated,)
    for axis in listed if shape else ():
        if isinstance(axis, int) and not -len(shape) <= axis < len(shape):
            raise MisfitError(f"find axis {axis} in {shown(shape)}")
    axes = [axis % len(shape) for axis in listed if isinstance(axis, int) and shape]
    return axes if len(axes) == len(listed) else None
