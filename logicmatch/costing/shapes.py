"""The shape of a step's value, from those of its operands. It serves where a dump does not state one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from logicmatch.costing.formulas import minus, over, over_rounded_up, plus, times
from logicmatch.costing.recipes import Call
from logicmatch.costing.tensors import FEW_ITEMS, Shape, Tensor
from logicmatch.ir.dims import Dim, Polynomial

Settings = Mapping[str, Any]
"""A step's settings, with the elements of each computed one in its place."""

BROADCASTING = frozenset(
    (
        *("add", "sub", "mul", "div", "pow", "maximum", "minimum", "where"),
        *("compare", "both", "remainder", "floor_divide", "pointwise"),
    )
)
UNTOLD = frozenset(
    (
        *("fold", "move", "pick", "generate", "collective", "gradient", "recurrent", "product"),
        *("cross_entropy", "nothing", "as_complex", "as_real", "sum_pool"),
    )
)
"""The operations whose steps say too little for a shape."""
_ENDLESS = 2**31 - 1
_FINEST_SCALE = 10_000


def shape_of(
    operation: str, operands: Sequence[Tensor], settings: Settings, stated: Shape | None
) -> Shape | None:
    """`stated` is what the dump says of the shape, which may leave sizes open."""
    if stated and "fills_in" in settings:
        given = iter(sizes_in(tuple(operand.item for operand in operands[settings["fills_in"] :])) or ())
        stated = tuple(next(given, None) if size is None else size for size in stated)
        if None not in stated:
            return stated
    if stated and operation == "reshape" and stated.count(None) == 1 and 0 not in stated:
        return _with_sizes(operands[0], stated)
    if "state" in settings:
        (directions, width), tokens = settings["state"], operands[0]
        return (tokens.size(0), directions, tokens.size(1), width)[settings.get("is_last", 0) :]
    if operation in ("number", "quantization_step"):
        return ()
    if operation in UNTOLD or not operands:
        return None
    if operation in BROADCASTING:
        return broadcast([operand.shape for operand in operands])
    if operation in _FROM_ALL:
        return _FROM_ALL[operation](operands, settings)
    shape = operands[0].shape
    rule = _reduced if operation.startswith("reduce_") else _FROM_FIRST.get(operation)
    return rule(shape, settings) if rule and shape is not None else None if rule else shape


def broadcast(shapes: Sequence[Shape | None]) -> Shape | None:
    known = [shape[::-1] for shape in shapes if shape is not None]
    if len(known) < len(shapes):
        return None
    return tuple(map(_widest, zip_longest(*known, fillvalue=1)))[::-1]


def _widest(sizes: Sequence[Dim]) -> Dim:
    """Sizes that are broadcast together are equal, unless one is 1."""
    wide = [size for size in sizes if size != 1]
    known = sorted((size for size in wide if size is not None), key=lambda size: not isinstance(size, int))
    return known[0] if known else None if wide else 1


def sizes_in(setting: object) -> Shape | None:
    if not isinstance(setting, tuple) or isinstance(setting, Call | Polynomial):
        return (setting,) if isinstance(setting, int | Polynomial) else None
    return tuple(size if isinstance(size, int | Polynomial) else None for size in setting)


def axes_in(setting: object, rank: int) -> list[int] | None:
    if setting == "all":
        return list(range(rank))
    if isinstance(setting, Call):
        return list(range(rank))[setting.arguments[0] :] if setting.name == "from" else None
    sizes = sizes_in(setting)
    axes = [axis % rank for axis in sizes or () if isinstance(axis, int) and -rank <= axis < rank]
    return axes if sizes is not None and len(axes) == len(sizes) else None


def _reduced(shape: Shape, settings: Settings) -> Shape | None:
    axes = axes_in(settings.get("axes"), len(shape))
    if axes is None:
        return None
    kept = (axis for axis in range(len(shape)) if settings.get("keepdims") or axis not in axes)
    return tuple(1 if axis in axes else shape[axis] for axis in kept)


def _reshaped(operands: Sequence[Tensor], settings: Settings) -> Shape | None:
    shape = operands[0].shape
    if "sizes" in settings:
        return _with_sizes(operands[0], sizes_in(settings["sizes"]))
    if shape is None:
        return None
    if "unsqueezes" in settings:
        rank = len(shape) + len(sizes_in(settings["unsqueezes"]) or ())
        axes, rest = axes_in(settings["unsqueezes"], rank), iter(shape)
        return (
            None if axes is None else tuple(1 if axis in axes else next(rest, None) for axis in range(rank))
        )
    if "squeezes" in settings:
        return _reduced(shape, {"axes": settings["squeezes"]})
    if isinstance(axis := settings.get("matrix_at"), int):
        return times(*shape[:axis]), times(*shape[axis:])
    if ends := axes_in(settings.get("flattens"), len(shape)):
        return *shape[: ends[0]], times(*shape[ends[0] : ends[-1] + 1]), *shape[ends[-1] + 1 :]
    return tuple(size for size in shape if size != 1) if settings.get("squeezes_all") else None


def _with_sizes(operand: Tensor, sizes: Shape | None) -> Shape | None:
    if sizes is None:
        return None
    known = [operand.size(axis) if size == 0 else size for axis, size in enumerate(sizes)]
    open_axes = [
        axis for axis, size in enumerate(known) if size is None or (isinstance(size, int) and size < 0)
    ]
    rest = times(*(size for axis, size in enumerate(known) if axis not in open_axes))
    left = over(operand.elements, rest) if len(open_axes) == 1 else None
    return tuple(left if axis in open_axes else size for axis, size in enumerate(known))


def permutation(rank: int, settings: Settings) -> list[int] | None:
    order = list(range(rank))
    if settings.get("reverses"):
        return order[::-1]
    if pair := axes_in(settings.get("swaps"), rank):
        order[pair[0]], order[pair[-1]] = pair[-1], pair[0]
        return order
    if pair := axes_in(settings.get("moves"), rank):
        order.insert(pair[-1], order.pop(pair[0]))
        return order
    stated = axes_in(settings.get("permutation"), rank)
    return stated if stated is not None and sorted(stated) == order else None


def _transposed(shape: Shape, settings: Settings) -> Shape:
    order = permutation(len(shape), settings)
    return (None,) * len(shape) if order is None else tuple(shape[axis] for axis in order)


def _stretched(shape: Shape, settings: Settings) -> Shape | None:
    sizes = sizes_in(settings.get("sizes"))
    if sizes is None or "places" in settings:
        return sizes
    return broadcast([shape, tuple(1 if size == -1 else size for size in sizes)])


def _tiled(shape: Shape, settings: Settings) -> Shape | None:
    repeats = sizes_in(settings.get("repeats"))
    pairs = zip_longest(shape[::-1], (repeats or ())[::-1], fillvalue=1)
    return None if repeats is None else tuple(times(*pair) for pair in pairs)[::-1]


def _sliced(shape: Shape, settings: Settings) -> Shape | None:
    sizes = list(shape)
    if "cut" in settings:
        for axis, *bounds in settings["cut"]:
            if not (axes := axes_in(axis, len(shape))):
                return None
            sizes[axes[0]] = _cut_length(shape[axes[0]], *bounds)
    elif "piece" in settings and (axes := axes_in(settings["piece"][0], len(shape))):
        _, index, count = settings["piece"]
        whole, lengths = shape[axes[0]], sizes_in(settings.get("lengths"))
        each = over_rounded_up(whole, count) if isinstance(count, int) else None
        last = minus(whole, times(each, index))
        sizes[axes[0]] = last if index + 1 == count else each
        if "lengths" in settings:
            sizes[axes[0]] = Tensor(None, lengths).size(index)
    else:
        sizes = [None] * len(shape)
    return _reduced(tuple(sizes), {"axes": settings.get("drops", ())})


def _cut_length(size: Dim, start: Any, stop: Any, step: Any) -> Dim:
    """A bound that is a formula is taken to lie inside the axis."""
    ends = sizes_in((start, (_ENDLESS if step != -1 else -_ENDLESS) if stop == "end" else stop))
    if not isinstance(step, int) or not step or ends is None or None in ends:
        return None
    if isinstance(size, int) and isinstance(start, int) and (stop == "end" or isinstance(stop, int)):
        count = len(range(size)[start : None if stop == "end" else stop : step])
        # Runtimes clamp a backward slice's bounds in their own ways.
        return count or (0 if step > 0 else None)
    first, last = (_position(end, size) for end in ends)
    if step < 0:
        return size if step == -1 and start == -1 and last == 0 else None
    length = over_rounded_up(minus(last, first), step)
    return max(length, 0) if isinstance(length, int) else length


def _position(bound: Dim, size: Dim) -> Dim:
    if isinstance(bound, Polynomial):
        return plus(size, bound) if all(factor < 0 for _, factor in bound.terms) else bound
    if bound is None or abs(bound) >= _ENDLESS:
        return bound and (size if bound > 0 else 0)
    return plus(size, bound) if bound < 0 else min(bound, size) if isinstance(size, int) else bound


def _joined(operands: Sequence[Tensor], settings: Settings) -> Shape | None:
    shapes = [operand.shape for operand in operands if operand.shape is not None]
    stacks = bool(settings.get("stacks"))
    axes = axes_in(settings.get("axis"), len(shapes[0]) + stacks) if shapes else None
    if not axes or len(set(map(len, shapes))) > 1:
        return None
    axis, common = axes[0], tuple(map(_widest, zip(*shapes, strict=True)))
    length = len(operands) if stacks else plus(*(operand.size(axis) for operand in operands))
    return *common[:axis], length, *common[axis + (not stacks) :]


def _gathered(operands: Sequence[Tensor], settings: Settings) -> Shape | None:
    table, indices = operands[0].shape, operands[1].shape
    if settings["indexing"] == "elements":
        return indices
    if table is None or indices is None:
        return None
    if settings["indexing"] == "coordinates":
        depth = plus(operands[1].size(-1), settings.get("batch_axes", 0))
        return (*indices[:-1], *table[depth:]) if isinstance(depth, int) else None
    axes = None if settings.get("batch_axes") else axes_in(settings["axis"], len(table))
    return (*table[: axes[0]], *indices, *table[axes[0] + 1 :]) if axes else None


def _padded(shape: Shape, settings: Settings) -> Shape:
    rank, pairs = len(shape), settings.get("pairs")
    if isinstance(pairs, tuple) and all(type(pair) is tuple for pair in pairs):
        pairs = tuple(width for pair in pairs for width in pair)
    flat = sizes_in(pairs)
    widths = (*flat[::2], *flat[1::2]) if flat else sizes_in(settings.get("widths"))
    if not widths or len(widths) != 2 * rank:
        return (None,) * rank
    return tuple(map(plus, shape, widths[:rank], widths[rank:]))


def measured(shape: Shape, settings: Settings) -> Shape:
    """The sizes that a `shape` step gives."""
    if "entry" in settings:
        return (Tensor(None, shape).size(settings["entry"]),)
    start, stop = (
        bound if isinstance(bound, int) else None for bound in map(settings.get, ("start", "stop"))
    )
    return shape[start:stop]


def _multiplied(operands: Sequence[Tensor], settings: Settings) -> Shape | None:
    left, right, form = operands[0].shape, operands[1].shape, settings["contraction"]
    if not left or not right:
        return None
    if form is None:
        rows = () if len(left) == 1 else (left[-1 if settings["transpose_a"] else -2],)
        columns = () if len(right) == 1 else (right[-2 if settings["transpose_b"] else -1],)
        return *(broadcast([left[:-2], right[:-2]]) or ()), *rows, *columns
    if form[0] == "dot":
        free = [size for axis, size in enumerate(left) if axis not in form[1] + form[3]]
        free += [size for axis, size in enumerate(right) if axis not in form[2] + form[4]]
        return *(operands[0].size(axis) for axis in form[1]), *free
    if form[0] != "einsum":
        return None
    first, second = lettered(left, form[1]), lettered(right, form[2])
    parts = (broadcast([first.get(letter, ()), second.get(letter, ())]) for letter in form[3])
    return tuple(size for part in parts for size in part or ())


def lettered(shape: Shape, letters: Sequence[str]) -> dict[str, Shape]:
    """The sizes that each letter of an einsum stands for."""
    found, at = {}, 0
    for letter in letters:
        width = len(shape) - len(letters) + 1 if letter == "..." else 1
        found[letter], at = shape[at : at + width] or (None,) * width, at + width
    return found


def _windowed(operands: Sequence[Tensor], settings: Settings, transposed: bool = False) -> Shape | None:
    shape, is_last = operands[0].shape, settings.get("channel_axis", 1) == -1
    if shape is None or len(shape) < 3 or settings.get("channel_axis", 1) not in (1, -1):
        return None
    channels, window = shape[-1 if is_last else 1], settings.get("window")
    if len(operands) > 1:
        kernel, order = operands[1].shape, settings.get("kernel")
        if kernel is None or len(kernel) != len(shape) or not order:
            channels = window = None
        elif order == "window_first":
            channels, window = kernel[-1], kernel[:-2]
        else:
            groups = settings["groups"] if isinstance(settings["groups"], int) else None
            channels, window = times(kernel[1], groups) if transposed else kernel[0], kernel[2:]
    places = _places(shape[1:-1] if is_last else shape[2:], window, settings, transposed)
    return (shape[0], *places, channels) if is_last else (shape[0], channels, *places)


def _places(sizes: Shape, window: object, settings: Settings, transposed: bool) -> Shape:
    count = len(sizes)

    def per_axis(setting: object, default: Dim) -> Shape:
        given = sizes_in(setting) or (default,)
        if len(given) == count + 2:
            return given[1:-1] if settings.get("channel_axis") == -1 else given[2:]
        return given * count if len(given) == 1 else given if len(given) == count else (None,) * count

    if settings.get("global"):
        return (1,) * count
    if settings.get("adaptive") or settings.get("output_shape"):
        return per_axis(settings.get("output_shape"), None)
    strides, dilations = (per_axis(settings.get(key), 1) for key in ("strides", "dilations"))
    pads = settings.get("pads")
    mode = pads if isinstance(pads, str) else str(settings.get("padding"))
    if mode.startswith("SAME"):
        return tuple(map(times if transposed else over_rounded_up, sizes, strides))
    widths = sizes_in(pads) or (None if pads == "EXPLICIT" else 0,)
    widths = widths if len(widths) == 2 * count else per_axis(widths, 0) * 2
    found = []
    for axis, (size, length) in enumerate(zip(sizes, per_axis(window, None), strict=True)):
        reach = plus(times(minus(length, 1), dilations[axis]), 1)
        padding = 0 if mode == "VALID" else plus(widths[axis], widths[count + axis])
        if transposed:
            extra = per_axis(settings.get("output_padding"), 0)[axis]
            found.append(minus(plus(times(minus(size, 1), strides[axis]), reach, extra), padding))
        else:
            room, before = minus(plus(size, padding), reach), 0 if mode == "VALID" else widths[axis]
            found.append(_windows(room, strides[axis], plus(size, before), bool(settings.get("rounds_up"))))
    return tuple(found)


def _windows(room: Dim, stride: Dim, end: Dim, rounds_up: bool) -> Dim:
    """How many windows there are, if one can move by `room`. Rounding up adds none that starts past `end`."""
    if isinstance(room, int) and room < 0:
        return None  # runtimes differ on a window that does not fit
    steps = (over_rounded_up if rounds_up else over)(room, stride)
    spare = minus(end, times(steps, stride))
    return steps if rounds_up and isinstance(spare, int) and spare <= 0 else plus(steps, 1)


def _attended(operands: Sequence[Tensor], settings: Settings) -> Shape | None:
    query, key, value = operands[:3]
    if not query.shape:
        return None
    if "packed_heads" in settings:
        heads, shared = settings["packed_heads"]
        width = over(times(settings["packed"].size(-1), heads), heads + 2 * shared)
    elif "projected_by" in settings:
        width = over(settings["projected_by"].elements, times(3, query.size(-1)))
    elif len(query.shape) == len(value.shape or ()) == 3:
        width = over(times(query.size(-1), value.size(-1)), key.size(-1))
    else:
        width = value.size(-1) if len(query.shape) == len(value.shape or ()) else query.size(-1)
    return *query.shape[:-1], width


def _framed(operands: Sequence[Tensor], _: Settings) -> Shape:
    """A short-time Fourier transform has a complex number for each frame and each frequency."""
    signal, step, window, length = (*operands, Tensor(), Tensor(), Tensor())[:4]
    hop, frame = sizes_in((step.item, length.item or window.size(0))) or (None, None)
    return signal.size(0), plus(over(minus(signal.size(1), frame), hop), 1), plus(over(frame, 2), 1), 2


def _counted(operands: Sequence[Tensor], _: Settings) -> Shape:
    bounds = sizes_in(tuple(whole(operand.item) for operand in operands)) or ()
    return (span(*bounds) if len(bounds) == 3 else None,)


def whole(item: Any) -> Any:
    """A float counts as a size if it has no fraction."""
    return int(item) if isinstance(item, float) and item.is_integer() else item


def span(start: Dim, stop: Dim, step: Dim) -> Dim:
    """How many numbers a range has."""
    if not isinstance(step, int) or not step:
        return None
    length = over_rounded_up(minus(stop, start) if step > 0 else minus(start, stop), abs(step))
    return max(length, 0) if isinstance(length, int) else length


def _resized(shape: Shape, settings: Settings) -> Shape | None:
    scales = settings.get("scales")
    if not isinstance(scales, tuple) or len(scales) != len(shape) or len(scales) > FEW_ITEMS:
        return sizes_in(settings.get("sizes"))
    return tuple(map(_scaled, shape, scales))


def _scaled(size: Dim, scale: object) -> Dim:
    """A float32 stands for the simple fraction that is nearest, such as 1/300."""
    if not (isinstance(scale, float) and 0 < scale < _ENDLESS):
        return None
    ratio = Fraction(scale).limit_denominator(_FINEST_SCALE)
    return over(times(size, ratio.numerator), ratio.denominator)


_FROM_FIRST: dict[str, Callable[[Shape, Settings], Shape | None]] = {
    "variance": _reduced,
    "transpose": _transposed,
    "broadcast": _stretched,
    "tile": _tiled,
    "slice": _sliced,
    "pad": _padded,
    "nonzero": lambda shape, _: (len(shape), None),
    "interpolate": _resized,
    "shape": lambda shape, settings: () if "entry" in settings else (len(measured(shape, settings)),),
}
_FROM_ALL: dict[str, Callable[[Sequence[Tensor], Settings], Shape | None]] = {
    "reshape": _reshaped,
    "concat": _joined,
    "gather": _gathered,
    "matmul": _multiplied,
    "conv": _windowed,
    "conv_transpose": lambda operands, settings: _windowed(operands, settings, transposed=True),
    "max_pool": _windowed,
    "avg_pool": _windowed,
    "attention": _attended,
    "range": _counted,
    "stft": _framed,
}
