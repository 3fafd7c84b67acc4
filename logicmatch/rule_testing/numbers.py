"""Draws shapes, elements and attributes near what a graph and its rule have already."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

import numpy

Shape = tuple[int, ...]

# Few sizes to a graph make operands agree, and hide a wrong axis from all but the numbers.
_PALETTES = (
    *((2,), (3,), (1, 2), (1, 3), (2, 3), (2, 3), (2, 4), (1, 2, 3), (2, 3, 4), (1, 2, 3, 4)),
    *((3, 4, 5), (2, 4, 6), (1, 2, 8), (2, 4, 8)),
)
_RANKS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4)
# The lengths of a list that speaks of a value's axes, from that value's rank.
_LENGTHS: tuple[Callable[[int], int], ...] = (
    *(
        lambda rank: rank,
        lambda rank: 2 * rank,
        lambda rank: rank - 2,
        lambda rank: 2 * rank - 4,
        lambda _: 1,
    ),
)
_FAR = 2**31 - 1
_SMALL = 8
_LARGEST_SIZE = 4096


class Seed(NamedTuple):
    """One way in which an op is known to run: its operands' shapes, and its attributes and lists by name."""

    shapes: Sequence[Sequence[int] | None]
    settings: dict[str, list[Any]]


@cache
def _table() -> dict[str, list[Seed]]:
    """The seeds, as scripts/onnx_seed_table.py wrote them."""
    rows = json.loads(files(__package__).joinpath("seeds.json").read_bytes())
    return {kind: [Seed(*seed) for seed in seeds] for kind, seeds in rows.items()}


def seeds_of(kind: str) -> list[Seed]:
    return _table().get(kind) or [Seed([], {})]


@cache
def examples(kind: str, name: str) -> list[tuple[int, list[Any]]]:
    """The known values of a setting, each with the rank that it went with. Other ops' serve if this one has none."""
    for seeds in (seeds_of(kind), [seed for each in _table().values() for seed in each]):
        if found := [
            (len(next(iter(shapes), None) or ()), known[name]) for shapes, known in seeds if name in known
        ]:
            return found
    return []


@cache
def known_items(name: str) -> list[Any]:
    """Every item that a setting of this name has in any op."""
    return list(dict.fromkeys(item for _, items in examples("", name) for item in items))


class Numbers:
    """The draws for one graph. `literals` are the rule's own numbers."""

    def __init__(self, random: Random, literals: Sequence[float]) -> None:
        self._random, self._literals = random, literals
        self._palette = random.choice(_PALETTES)
        # A number may be a size that the rule needs, or a bound that a size must pass to show a fault.
        named = (abs(one) + more for one in literals if isinstance(one, int) for more in (0, 1))
        self._large_sizes = [one for one in named if _SMALL < one <= _LARGEST_SIZE + 1]
        self._generator = numpy.random.default_rng(random.getrandbits(32))

    def size(self, near: Sequence[Shape] = ()) -> int:
        used = [size for shape in near for size in shape]
        return self._random.choice(used if used and self._random.random() < 0.6 else self._palette)

    def shape(self, near: Sequence[Shape], rank: int | None) -> Shape:
        """A shape that may suit an op whose other operands have the shapes `near`."""
        random, chance = self._random, self._random.random()
        if near and chance < 0.2:
            return random.choice(near)
        if near and chance < 0.5:
            shape = [1 if random.random() < 0.3 else size for size in random.choice(near)]
            shape = [self.size() if size == 1 and random.random() < 0.4 else size for size in shape]
            return (
                (random.choice((1, self.size())), *shape)
                if chance < 0.25
                else tuple(shape[random.randint(0, len(shape)) :])
            )
        if near and chance < 0.57:
            return (1,) * random.choice(_RANKS)
        rank = random.choice(_RANKS) if rank is None or random.random() < 0.5 else rank
        return self._with_a_large_size(tuple(self.size(near) for _ in range(rank)))

    def _with_a_large_size(self, shape: Shape) -> Shape:
        """The shape, perhaps with a size that the rule names: a later operand may have to agree with it."""
        if not (shape and self._large_sizes) or self._random.random() < 0.5:
            return shape
        at = self._random.randrange(len(shape))
        return (*shape[:at], self._random.choice(self._large_sizes), *shape[at + 1 :])

    def shape_like(self, seeded: Sequence[int], sizes: dict[int, int], near: Sequence[Shape]) -> Shape:
        """A seed's shape in this graph's sizes. `sizes` has those that stand for the seed's so far, and gains more."""
        return tuple(
            self._random.choice((1, self.size(near))) if size == 1 else sizes.setdefault(size, self.size())
            for size in seeded
        )

    def elements(self, shape: Shape, dtype: str) -> Any:
        """An array of data. Quarters have exact sums, and often tie."""
        step, chance = 0.25 if "float" in dtype else 1, self._random.random()
        if chance < 0.15:
            return numpy.full(shape, held(self.element(dtype), dtype))
        lowest = 1 if chance < 0.5 or dtype.startswith("u") else -_SMALL
        items = self._generator.integers(*((0, 2) if dtype == "bool" else (lowest, _SMALL + 1)), size=shape)
        return numpy.array(items * step, dtype)

    def element(self, dtype: str) -> float:
        random, step = self._random, 0.25 if "float" in dtype else 1
        if self._literals and random.random() < 0.5:
            return random.choice(self._literals) + random.choice((0, 0, 0, step, -step))
        return random.choice((0, 0, 1, -1, 2, step, random.randint(-_SMALL, _SMALL) * step, 100))

    def length(self, kind: str, name: str, rank: int) -> int:
        """The length of a list for a value of this rank."""
        if (known := examples(kind, name)) and self._random.random() < 0.8:
            seeded_rank, items = self._random.choice(known)
            fitting = [length(rank) for length in _LENGTHS if length(seeded_rank) == len(items)]
            return max(self._random.choice(fitting or [len(items)]), 1)
        return self._random.randint(1, rank + 1)

    def integers(self, kind: str, name: str, length: int, near: Sequence[Shape]) -> list[int]:
        """A list of axes, sizes, positions or counts."""
        random, shape = self._random, near[0] if near else (self.size(),)
        rank, chance = len(shape), random.random()
        if name in ("axes", "axis", "perm") and length <= rank + 1:
            # An op may add axes, and then counts those too.
            rank += length if length > rank or (name != "perm" and chance < 0.25) else 0
            share = 0 if name == "perm" else random.choice((0, 0.5, 1))
            return [axis - rank * (random.random() < share) for axis in random.sample(range(rank), length)]
        known = examples(kind, name)
        if chance < 0.2 and known:
            items = [
                item for item in random.choice(known)[1] if isinstance(item, int) and abs(item) <= _SMALL
            ]
            return random.choices(items or [1], k=length)
        if chance < (0.8 if name == "shape" else 0.22):
            return self._sizes(shape, length)
        if chance < (0.6 if name == "kernel_shape" else 0.3):
            return self._tail(random.choice(near or [shape]), length)
        if chance < (0.8 if name == "split" else 0.32):
            return self._parts(random.choice(shape or (1,)), length)
        if chance < 0.6:
            return random.choices(
                random.choice(((0, 0, 1), (0, 1, 2), (1, 1, 2), (-1, 1), (1, 2, 3))), k=length
            )
        return self._edges(random.choice(shape or (1,)), length)

    def _edges(self, size: int, length: int) -> list[int]:
        """Numbers at which an op's behaviour turns, along an axis of this size."""
        whole = [
            int(literal) for literal in self._literals if abs(literal) < _FAR and literal == int(literal)
        ]
        edges = (0, 1, -1, -1, -1, 2, -2, size, size - 1, -size, -size - 1, _FAR, -_FAR, -_FAR, *whole[:4])
        if self._random.random() < 0.6:
            return [self._random.choice(edges)] * length
        return self._random.choices(edges, k=length)

    def _tail(self, shape: Shape, length: int) -> list[int]:
        return [*(self.size() for _ in range(length - len(shape))), *shape[-length:]]

    def _parts(self, total: int, length: int) -> list[int]:
        parts = [1] * length
        for _ in range(total - length):
            parts[self._random.randrange(length)] += 1
        return parts

    def _sizes(self, shape: Shape, length: int) -> list[int]:
        """Another shape with as many elements, in which a 0 may copy a size and a -1 take what is left."""
        random, sizes, left = self._random, [1] * length, math.prod(shape)
        copied = [at for at in range(min(length - 1, len(shape))) if random.random() < 0.3]
        for at in copied:
            sizes[at], left = random.choice((0, shape[at])), left // shape[at]
        free, factor = [at for at in range(length) if at not in copied], 2
        while left > 1:
            if left % factor:
                factor += 1
            else:
                sizes[random.choice(free)] *= factor
                left //= factor
        if random.random() < 0.3:
            sizes[random.choice(free)] = -1
        return sizes

    def integer_attribute(self, name: str, rank: int, results: int) -> int:
        if "axis" in name or name in ("start", "end"):
            return self._random.randint(-rank, rank)
        known = [item for item in known_items(name) if isinstance(item, int) and abs(item) <= _SMALL]
        if name == "num_outputs":
            return results
        return self._random.choice((0, 1) if set(known) <= {0, 1} else (*known, 1, 2, 2))

    def float_attribute(self, name: str) -> float:
        known = [item for item in known_items(name) if isinstance(item, float)]
        number = self._random.choice((0.25, 0.5, 1.0, 2.0, -0.5, self.element("float32"), *known[:2]))
        return float(numpy.float32(abs(number) if name == "epsilon" else number))


def held(numbers: Any, dtype: str) -> Any:
    """Numbers as an array of a dtype. One that does not fit becomes the nearest that does."""
    array = numpy.asarray(numbers)
    if array.dtype == dtype:
        return array
    with numpy.errstate(all="ignore"):
        if "int" in dtype and array.dtype.kind != "b":
            limits = numpy.iinfo(dtype)
            array = numpy.clip(array, limits.min, min(limits.max, 2**63 - 1))
        return numpy.array(array).astype(dtype)
