"""Made-up inputs that suit a model, and that differ in the ways in which rules go wrong."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import ml_dtypes
import numpy

from logicmatch.base import limits
from logicmatch.base.errors import LogicmatchError
from logicmatch.base.spelling import did_you_mean
from logicmatch.ir import dims
from logicmatch.ir.dtypes import numpy_dtype
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.running.input_roles import Role, usage_of
from logicmatch.running.runtime import Arrays
from logicmatch.running.sizes import SizeChooser, Sizes, evaluate, symbols_in

_SCALES = (10.0, 1e3, 1e-3, 1e-6)
_NARROW_SCALES = (8.0, 64.0, 1e-2)
_TIES = ((1,), (0,), (1, 1, -1, -1, 1, -1, -1, -1, 1, 1, 1))
_PAST_SMALL_WEIGHTS = 1e5
_MOST_THRESHOLD_RUNS = 24
_SMALL_INTEGERS = 8
_FEW_ELEMENTS = 8


class InputStyle(NamedTuple):
    """The way in which one run's numbers are drawn. The `seed` also chooses among masks, and among branches."""

    seed: int
    scale: float = 1.0
    is_positive: bool = False
    among: tuple[float, ...] = ()  # to take in turn, in place of random ones
    has_expected: bool = False  # whether inputs hold the NaN and infinities that the model looks for

    @property
    def is_ordinary(self) -> bool:
        return self.scale == 1 and not (self.among or self.has_expected)


FIRST = InputStyle(0)
"""Its masks hide nothing, and its integers are all 0 or 1."""
ORDINARY = tuple(map(InputStyle, range(4)))
"""Between them, these choose each branch."""
POSITIVE = InputStyle(4, is_positive=True)


class InputMaker:
    """Makes up the inputs of a model.

    `fixed` has the symbolic sizes that the user chose, and `given` the inputs. A mask keeps the positions that hold
    `keeps`.
    """

    def __init__(self, graph: Graph, fixed: Mapping[str, int], given: Mapping[str, Any]) -> None:
        self._graph, self._given, self.usage, self.keeps = graph, given, usage_of(graph), 1
        inputs = graph.functions[0].body.arguments
        self._inputs = [value for value in inputs if not value.is_const and value.name not in given]
        _check_names("--input", "input", given, [value.name for value in inputs], graph)
        shapes = [value.type.shape or () for value in inputs]
        self.sizes = SizeChooser(shapes, list(self._equations(inputs, fixed)))

    def has(self, role: Role) -> bool:
        return any(self.usage.roles[value] is role for value in self._inputs)

    def styles(self) -> Iterator[InputStyle]:
        """The styles of the runs. The ordinary ones come first, as a difference on those says the most."""
        yield from ORDINARY
        yield POSITIVE
        if not self.has(Role.DATA):
            return
        yield InputStyle(5, among=(0, 1, -1, 0.5, 2, -0.5, 1.5, 0, 2.5, -2, 3))
        if self.usage.breaks_ties:
            yield from (InputStyle(5, among=numbers) for numbers in _TIES)
        scales = _NARROW_SCALES if self.usage.is_narrow else _SCALES
        yield from (InputStyle(seed, scale) for seed, scale in enumerate(scales, 6))
        yield InputStyle(10, scales[0], is_positive=True)
        thresholds = self.usage.thresholds
        if (largest := max(map(abs, thresholds), default=0)) > max(scales) / 4:
            yield InputStyle(11, 4 * largest)
        if largest and not self.usage.is_narrow:
            # Small weights may stand between an input and what is compared.
            yield InputStyle(11, _PAST_SMALL_WEIGHTS * largest)
        if any(value in self.usage.expected for value in self._inputs):
            yield from (InputStyle(seed, has_expected=True) for seed in range(3))
        near = [*thresholds, *(one for at in thresholds for one in (at + 1, at - 1, at * 2, at / 2, -at))]
        yield from self._through(tuple(dict.fromkeys(near)))

    def feeds(self, style: InputStyle, sizes: Sizes) -> Arrays:
        feeds, singles = {}, 0
        for place, value in enumerate(self._inputs):
            dtype, shape = (
                numpy_dtype(value.type.dtype or ""),
                [evaluate(size, sizes) for size in value.type.shape or ()],
            )
            if (
                dtype is None
                or value.type.shape is None
                or not 0 <= math.prod(shape) <= limits.SEEDED_ELEMENTS
            ):
                raise LogicmatchError(
                    f"--check cannot make up the input `{value.name}`, which is {value.type}",
                    file=self._graph.file,
                    advice=f"Give it with --input {value.name}=FILE.npy.",
                )
            random, role = numpy.random.default_rng([style.seed, place]), self.usage.roles[value]
            is_float = "float" in dtype.name or dtype.kind == "c"
            is_switch = role is Role.DATA and math.prod(shape) == 1 and not is_float
            if is_switch and (dtype.kind == "b" or style.seed < POSITIVE.seed):
                # These choose branches, so each is both 0 and 1, and so is each with its neighbour.
                numbers, singles = numpy.full(shape, 1 - (style.seed >> singles % 2) % 2), singles + 1
            elif role is Role.MASK:
                numbers = _mask(random, shape, style) == bool(self.keeps)
            elif dtype.kind == "b":
                numbers = random.integers(0, 2, shape)
            elif role is Role.INDEX:
                numbers = _indices(random, shape, style, self.usage.bounds.get(value))
            elif role is Role.DATA:
                numbers = _data(random, shape, style, is_float, place)
            else:
                numbers = _sizes(random, shape, style, is_float, role)
            feeds[value.name] = array = _held(numpy.asarray(numbers), dtype)
            expected = self.usage.expected.get(value) if style.has_expected and role is Role.DATA else None
            if expected and array.size:
                array.flat[random.integers(array.size)] = expected[style.seed % len(expected)]
        return {**feeds, **self._given}

    def _through(self, numbers: tuple[float, ...]) -> Iterator[InputStyle]:
        """The styles of enough runs for the smallest input to hold each of these numbers."""
        shapes = (value.type.shape or () for value in self._inputs if self.usage.roles[value] is Role.DATA)
        step = min(math.prod(size if isinstance(size, int) else 2 for size in shape) for shape in shapes) or 1
        for seed, start in enumerate(range(0, len(numbers), step)[:_MOST_THRESHOLD_RUNS], 12):
            yield InputStyle(seed, among=numbers[start:] + numbers[:start])

    def _equations(
        self, inputs: Sequence[Value], fixed: Mapping[str, int]
    ) -> Iterator[tuple[dims.Size, dims.Size]]:
        stated = [
            size for value in inputs for size in value.type.shape or () if isinstance(size, dims.Polynomial)
        ]
        symbols = {name: dims.symbol(name) for size in stated for name in symbols_in(size)}
        named = {**{str(size): size for size in stated}, **symbols}
        chosen = {name if name in named else str(dims.parse(name)): size for name, size in fixed.items()}
        _check_names("--dim", "symbolic size", chosen, list(named), self._graph)
        # A formula may be only a name, so a given input need not obey it.
        seen = {
            str(size): number
            for value in inputs
            if value.name in self._given
            for size, number in zip(
                value.type.shape or (), numpy.shape(self._given[value.name]), strict=False
            )
            if size in symbols.values()
        }
        yield from ((named[name], size) for name, size in (seen | chosen).items())
        for left, right, origin, _ in self._graph.functions[0].scope.ties:
            if origin == "--tie" or symbols.keys() >= {*symbols_in(left), *symbols_in(right)}:
                yield left, right


def _check_names(flag: str, what: str, named: Mapping[str, Any], known: Sequence[str], graph: Graph) -> None:
    for name in (name for name in named if name not in known):
        advice = did_you_mean(name, known) or f"It has: {', '.join(known[:20]) or 'none'}."
        raise LogicmatchError(f"{flag}: the model has no {what} `{name}`", file=graph.file, advice=advice)


def _data(random: Any, shape: list[int], style: InputStyle, is_float: bool, place: int) -> Any:
    if style.among:
        numbers = numpy.resize(numpy.array(style.among, float), math.prod(shape))
        # Two inputs are then equal in some positions, and not in all.
        moved = random.random(numbers.size) < (0.5 if place and numbers.size > 1 else 0)
        numbers[moved] = random.permutation(numbers[moved])
        return numbers.reshape(shape)
    if is_float:
        numbers = numpy.asarray(random.standard_normal(shape)) * style.scale
        return numpy.abs(numbers) if style.is_positive else numbers
    if style.seed < 2:
        return random.integers(0, 2, shape)
    most = int(min(max(style.scale, 1) * _SMALL_INTEGERS, 2**62))
    return random.integers(1 if style.is_positive else -most, most, shape, endpoint=True)


def _mask(random: Any, shape: list[int], style: InputStyle) -> Any:
    """A mask that keeps all positions, those before some padding, or some here and there. No row is wholly hidden."""
    if not shape or not shape[-1] or style.seed % 4 == 0:
        return numpy.ones(shape, bool)
    positions = numpy.arange(shape[-1])
    if style.seed % 2:
        return positions < random.integers(1, max(shape[-1], 2), [*shape[:-1], 1])
    return (random.random(shape) < 0.5) | (positions == 0)


def _indices(random: Any, shape: list[int], style: InputStyle, bound: int | None) -> Any:
    """Random indices. Where some are out of range after all, the model fails, and that run is left out."""
    if style.seed == FIRST.seed or (bound is None and style.seed != 3):
        return random.integers(0, min(bound or 2, 2), shape)
    return random.integers(-bound if bound and style.seed == 3 else 0, bound or 4, shape)


def _sizes(random: Any, shape: list[int], style: InputStyle, is_float: bool, role: Role) -> Any:
    """Random sizes. They are small, as the model's memory may grow with them."""
    if is_float:
        return (
            random.uniform(0.5, 1.5, shape)
            if math.prod(shape) <= _FEW_ELEMENTS
            else random.standard_normal(shape)
        )
    if role is Role.SHAPE and style.seed % 2 == 0:
        return numpy.where(
            numpy.arange(math.prod(shape)) == style.seed // 2 % (math.prod(shape) or 1), -1, 1
        ).reshape(shape)
    return random.integers(0, 2, shape) if style.seed < 2 else random.integers(1, 4, shape)


def _held(numbers: Any, dtype: Any) -> Any:
    """The numbers in a dtype. Those that it cannot hold give way to ones that it can."""
    if "int" in dtype.name and numbers.dtype.kind != "b":
        span = ml_dtypes.iinfo(dtype)  # type: ignore[no-untyped-call]
        numbers = numpy.abs(numbers) if span.min == 0 else numbers
        numbers = numpy.clip(numbers, max(int(span.min), -(2**62)), min(int(span.max), 2**62))
    elif "float" in dtype.name:
        most = float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call]
        numbers = numpy.clip(numbers.astype(float), -most, most)
    return numpy.asarray(numbers).astype(dtype)
