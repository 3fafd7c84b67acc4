"""Finds what a model does with each of its inputs, which says what numbers are valid there."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy

from logicmatch.formats.onnx.tensors import DTYPES
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value


class Role(Enum):
    """The use that a model makes of an input."""

    DATA = auto()
    INDEX = auto()
    MASK = auto()
    SIZE = auto()
    SHAPE = auto()  # what a Reshape is to give


class InputUsage(NamedTuple):
    """The way in which a model uses its inputs.

    `bounds` has the length of the shortest axis that an index picks from, where that is known. `thresholds` are the
    numbers that the model compares its data with. `softmax_inputs` name the values in the main graph in which a
    mask shows. It `is_narrow` if it has floats of 16 bits or fewer. `expected` has the NaN or the infinities that
    the model looks for in an input. It `breaks_ties` if it chooses a position among numbers that may be equal.
    It `is_steered` if the inputs' numbers may choose a branch, or start or end a loop.
    """

    roles: Mapping[Value, Role]
    bounds: Mapping[Value, int]
    thresholds: list[float]
    softmax_inputs: list[str]
    is_narrow: bool
    expected: Mapping[Value, list[float]]
    is_double: bool  # whether all its floats are float64
    breaks_ties: bool
    is_steered: bool


def _kinds(*groups: str) -> frozenset[str]:
    return frozenset(" ".join(groups).split())


_GATHERS = _kinds("Gather GatherElements ScatterElements Scatter")
# The operands that are positions, sizes and masks.
_INDICES = {
    **dict.fromkeys(_GATHERS | _kinds("GatherND ScatterND MaxUnpool com.microsoft.RotaryEmbedding"), (1,)),
    **dict.fromkeys(("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss", "SequenceAt"), (1,)),
    **{"OneHot": (0,), "RotaryEmbedding": (3,), "RoiAlign": (2,), "TensorScatter": (2,), "BitShift": (1,)},
    **{"com.microsoft.EmbedLayerNormalization": (0, 1, 8), "com.microsoft.GatherBlockQuantized": (1,)},
}
_SIZES = {
    **dict.fromkeys(_kinds("Reshape Expand Tile Pad TopK Split OneHot ReverseSequence Upsample"), (1,)),
    **dict.fromkeys(_kinds("ConstantOfShape Loop"), (0,)),
    **dict.fromkeys(_kinds("LSTM GRU RNN"), (4,)),
    **{"Range": (0, 1, 2), "Resize": (2, 3), "Slice": (1, 2, 3, 4), "Attention": (6,)},
    "com.microsoft.GroupQueryAttention": (5, 6),
}
_MASKS = {"Attention": (3,), "com.microsoft.Attention": (3,), "com.microsoft.MultiHeadAttention": (4,)}

MEASURES = _kinds("Shape Size")
_LAYOUT = _kinds("Identity Cast Reshape Squeeze Unsqueeze Flatten Transpose Expand Tile Slice Split")
_COMPARISONS = _kinds("Equal Less LessOrEqual Greater GreaterOrEqual")
# Whatever these read, they give valid positions and counts.
_CHOICES = _COMPARISONS | _kinds("ArgMax ArgMin TopK NonZero NonMaxSuppression Unique Multinomial")
_SIZED_BY_DATA = _kinds("NonZero NonMaxSuppression Unique Compress")
TIE_BREAKERS = _kinds("ArgMax ArgMin TopK Hardmax MaxPool NonMaxSuppression Unique")
_PRODUCTS = _kinds("MatMul Gemm Conv Einsum MatMulInteger QLinearMatMul")
_LIMITS = _COMPARISONS | _kinds("Clip Min Max ThresholdedRelu Shrink")
_LIMIT_KEYS = ("min", "max", "alpha", "lambd")
# A cast to one of these keeps the integers only up to this one.
_WHOLE_UP_TO = {
    **{"int8": 2**7 - 1, "uint8": 2**8 - 1, "int16": 2**15 - 1, "uint16": 2**16 - 1, "int32": 2**31 - 1},
    **{"float16": 2**11, "float32": 2**24},
}

MASKING_NUMBER = 1e3
"""A constant of at least this magnitude, added to a softmax's input, hides a position."""
_INFINITY = 1e30
_FEW_ELEMENTS = 8


def usage_of(graph: Graph) -> InputUsage:
    flow, inputs = Flow(graph), graph.functions[0].body.arguments
    indices = flow.behind(_operands(graph, _INDICES), _CHOICES | _PRODUCTS)
    sizes = flow.behind(_operands(graph, _SIZES), _CHOICES)
    shapes = set(_operands(graph, {"Reshape": (1,)}))
    softmax_inputs = list(_operands(graph, {"Softmax": (0,)}))
    scores = flow.behind([*softmax_inputs, *_operands(graph, _MASKS)], _PRODUCTS)
    hiding = (op for op in _ops(graph, ("Mul", "Where")) if op.results[0] in scores and _hides(op, flow))
    masks = flow.behind((value for op in hiding for value in _switches(op)), _PRODUCTS)
    fused_masks = flow.behind(_operands(graph, _MASKS), _PRODUCTS)

    def role(value: Value) -> Role:
        is_float = "float" in (value.type.dtype or "")
        is_mask = not is_float and (value in fused_masks or "mask" in value.name.lower())
        if is_mask or (value in masks and value not in indices and value not in sizes):
            return Role.MASK
        if value in indices and not is_float:
            return Role.INDEX
        return Role.SHAPE if value in shapes else Role.SIZE if value in sizes else Role.DATA

    roles = {value: role(value) for value in inputs}
    codes = (op.attributes.get("to") for op in _ops(graph, ["Cast"]))
    casts = {DTYPES.get(code) for code in codes if isinstance(code, int)}
    dtypes = casts | {value.type.dtype for value in graph.values}
    thresholds = _thresholds(graph, flow)
    if any(roles[value] is Role.DATA and "int" in (value.type.dtype or "") for value in inputs):
        thresholds += [limit for dtype, limit in _WHOLE_UP_TO.items() if dtype in casts]
    return InputUsage(
        roles,
        _bounds(graph),
        thresholds,
        [
            value.name
            for value in softmax_inputs
            if value.producer and value.producer.region is graph.functions[0].body
        ],
        any(dtype and "float" in dtype and dtype not in ("float32", "float64") for dtype in dtypes),
        _expected(graph, flow),
        all(dtype == "float64" for dtype in dtypes if dtype and "float" in dtype),
        any(op.kind != "MaxPool" or len(op.results) > 1 for op in _ops(graph, TIE_BREAKERS)),
        _is_steered(graph, has_sizes=not sizes.isdisjoint(inputs)),
    )


class Flow:
    """The flow of numbers from value to value, through ops, branches, loops and calls."""

    def __init__(self, graph: Graph) -> None:
        self._passed: defaultdict[Value, list[Value | None]] = defaultdict(list)
        self._holders: set[Op] = set()
        for op in graph.ops:
            for body in (*op.regions, *(callee.body for callee in graph.callees(op) if callee.body)):
                self._holders.add(op)
                # A loop's body gives its condition first, and then a value for each result.
                outputs = body.outputs[1:] if op.kind == "Loop" else body.outputs
                for taker, given in (
                    *zip(body.arguments, op.operands, strict=False),
                    *zip(op.results, outputs, strict=False),
                ):
                    if taker:
                        self._passed[taker].append(given)

    def behind(self, values: Iterable[Value], stops: Collection[str] = ()) -> set[Value]:
        """The given values, and all that go into them without passing an op of the kinds in `stops`."""
        found = set(values)
        pending = list(found)
        while pending:
            value = pending.pop()
            op, sources = value.producer, self._passed.get(value, [])
            if op and op not in self._holders and op.kind not in stops and op.kind not in MEASURES:
                # What picks or arranges numbers does not go into them.
                skipped = (
                    *_INDICES.get(op.kind, ()),
                    *(_SIZES.get(op.kind, ()) if op.kind != "Range" else ()),
                )
                sources = [operand for slot, operand in enumerate(op.operands) if slot not in skipped]
            new = {source for source in sources if source} - found
            found |= new
            pending += new
        return found

    def numbers(self, value: Value | None) -> list[float]:
        """The few numbers of a constant, which may have been cast, rearranged or passed to a function."""
        seen = set()
        while value and not value.is_const and value not in seen:
            seen.add(value)
            op = value.producer
            is_moved = op is not None and (op.kind in _LAYOUT or op.kind == "CastLike")
            value = op.operands[0] if op and is_moved else next(iter(self._passed.get(value, ())), None)
        if not (value and value.tensor and math.prod(value.tensor.shape) <= _FEW_ELEMENTS):
            return []
        data = value.data
        return [] if data is None or data.dtype.kind in "bc" else numpy.ravel(data).astype(float).tolist()


def _ops(graph: Graph, kinds: Iterable[str]) -> Iterator[Op]:
    return (op for kind in sorted(kinds) for op in graph.ops_by_kind.get(kind, ()))


def _operands(graph: Graph, slots: Mapping[str, tuple[int, ...]]) -> Iterator[Value]:
    for op in _ops(graph, slots):
        yield from (value for slot, value in enumerate(op.operands) if value and slot in slots[op.kind])


def _is_steered(graph: Graph, has_sizes: bool) -> bool:
    """False only if there is no `If`, and each loop's trips follow from constants and the inputs' shapes.

    A model `has_sizes` if an input's numbers go into a size.
    """
    kinds, loops = graph.ops_by_kind, list(_ops(graph, ["Loop"]))
    if "If" in kinds or (loops and (has_sizes or not _SIZED_BY_DATA.isdisjoint(kinds))):
        return True
    bodies = [body for loop in loops for body in loop.regions]
    pending = [*_operands(graph, {"Loop": (0, 1)}), *(flag for body in bodies for flag in body.outputs[:1])]
    # A body's counter and flag follow from those.
    seen = {value for body in bodies for value in body.arguments[:2]}
    for value in pending:
        op = value.producer
        if value in seen or value.is_const or (op and op.kind in MEASURES):
            continue
        if op is None or op.regions:
            return True
        seen.add(value)
        pending += filter(None, op.operands)
    return False


def _hides(op: Op, flow: Flow) -> bool:
    """Whether an op masks, as in `where(mask, x, -1e9)`, `(1 - mask) * -1e9` and `(mask - 1) * 1e9`."""
    is_shifted = any(value and value.producer and value.producer.kind == "Sub" for value in op.operands)
    numbers = (number for value in op.operands for number in flow.numbers(value))
    return any(number <= -MASKING_NUMBER or (is_shifted and number >= MASKING_NUMBER) for number in numbers)


def _switches(op: Op) -> Iterator[Value]:
    """The operands that say which positions an op hides. Floats that are compared to say so are data."""
    for value in op.operands[:1] if op.kind == "Where" else op.operands:
        if value and not (value.producer and value.producer.kind in _COMPARISONS - {"Equal"}):
            yield value


def _bounds(graph: Graph) -> dict[Value, int]:
    bounds: dict[Value, int] = {}
    for op in _ops(graph, _GATHERS):
        table, index = (*op.operands, None, None)[:2]
        shape, axis = (table.type.shape if table else None) or (), op.attributes.get("axis", 0)
        length = shape[axis] if isinstance(axis, int) and -len(shape) <= axis < len(shape) else None
        while index and index.producer and index.producer.kind in _LAYOUT:
            index = index.producer.operands[0]
        if index and isinstance(length, int) and length:
            bounds[index] = min(length, bounds.get(index, length))
    return bounds


def _expected(graph: Graph, flow: Flow) -> dict[Value, list[float]]:
    """The NaN and infinities that each value is tested for. A test past a product guards the model's own numbers."""
    expected: dict[Value, list[float]] = defaultdict(list)
    for kind, numbers in (("IsNaN", [math.nan]), ("IsInf", [math.inf, -math.inf])):
        for value in flow.behind(_operands(graph, {kind: (0,)}), _PRODUCTS | {"Softmax"}):
            if "float" in (value.type.dtype or ""):
                expected[value] += numbers
    return dict(expected)


def _thresholds(graph: Graph, flow: Flow) -> list[float]:
    numbers: list[float] = []
    for op in _ops(graph, _LIMITS):
        numbers += (number for value in op.operands for number in flow.numbers(value))
        numbers += (number for key in _LIMIT_KEYS if isinstance(number := op.attributes.get(key), float))
    return [number for number in dict.fromkeys(numbers) if abs(number) < _INFINITY]
