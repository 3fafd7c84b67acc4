"""The shape of a convolution or a pooling: how many places its window has along each axis."""

from __future__ import annotations

from collections.abc import Sequence

from logicmatch.costing.formulas import minus, over, over_rounded_up, plus, times
from logicmatch.costing.settings import Settings, sizes_in
from logicmatch.costing.tensors import Shape, Tensor
from logicmatch.ir.dims import Dim


def windowed(operands: Sequence[Tensor], settings: Settings, transposed: bool = False) -> Shape | None:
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
