"""The shape of a step's value, from those of its operands. It serves where a dump does not state one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest

from logicmatch.costing.formulas import minus, over, over_rounded_up, plus, times
from logicmatch.costing.lengths import cut_length, scaled, span
from logicmatch.costing.settings import Settings, axes_in, sizes_in, whole
from logicmatch.costing.tensors import FEW_ITEMS, Shape, Tensor
from logicmatch.costing.windows import windowed
from logicmatch.ir.dims import Dim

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
            sizes[axes[0]] = cut_length(shape[axes[0]], *bounds)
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


def _resized(shape: Shape, settings: Settings) -> Shape | None:
    scales = settings.get("scales")
    if not isinstance(scales, tuple) or len(scales) != len(shape) or len(scales) > FEW_ITEMS:
        return sizes_in(settings.get("sizes"))
    return tuple(map(scaled, shape, scales))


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
    "conv": windowed,
    "conv_transpose": lambda operands, settings: windowed(operands, settings, transposed=True),
    "max_pool": windowed,
    "avg_pool": windowed,
    "attention": _attended,
    "range": _counted,
    "stft": _framed,
}
