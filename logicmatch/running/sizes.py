"""Numbers for a model's symbolic sizes, which obey its ties."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, count, islice

from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Size

Sizes = dict[str | None, int]
"""A number for each symbol, and under None for the sizes that have no name."""

_LARGEST_TRIED = 256
_SEARCH_STEPS = 50_000
_MOST_SUMS = 60
_IMAGE_SIDES = (32, 64, 224)


class SizeChooser:
    """Chooses numbers for symbolic sizes.

    `shapes` are those of the inputs, and each of the `equations` holds two sizes that must be equal.
    """

    def __init__(self, shapes: Sequence[Sequence[Dim]], equations: Sequence[tuple[Size, Size]]) -> None:
        stated = [size for shape in shapes for size in shape if isinstance(size, dims.Polynomial)]
        self._zeros = [dims.subtract(left, right) for left, right in equations]
        self._formulas = [size for size in dict.fromkeys(stated) if size != dims.symbol(str(size))]
        self._names = list(
            dict.fromkeys(name for size in (*stated, *self._zeros) for name in symbols_in(size))
        )
        self._leading = {name for shape in shapes for size in shape[:1] for name in symbols_in(size)}

    def choices(self, least: int, raised: str | None = None, rise: int = 0) -> Iterator[Sizes | None]:
        """The ways to size the inputs, best first. None stands for one that no numbers fit.

        The nth way is the same whatever `least` is. Sizes differ where they can, so that none is mistaken for another.
        The symbol that is `raised` is greater by `rise`, and so are those that go with it.
        """
        apart: Sizes = {
            name: least + (place % 4 if least > 1 else 0) for place, name in enumerate(self._names)
        }
        apart[None] = least
        apart[raised] += rise
        yield self._nearest(apart)
        # A mask often spans the cache and the new tokens, or is named as if there were one new token.
        sums = (
            {**apart, total: apart[one] + apart[other]}
            for one, other in combinations(reversed(self._names), 2)
            for total in self._names
            if total not in (one, other)
        )
        yield from map(self._nearest, islice(sums, _MOST_SUMS))
        yield from (self._nearest({**apart, name: 1}) for name in self._names[:_MOST_SUMS])
        yield self._nearest(dict.fromkeys(apart, least + rise))
        for side in _IMAGE_SIDES:
            image = {name: min(least, 2) if name in self._leading else side for name in apart}
            yield self._nearest(image | {raised: image[raised] + rise})
        yield self._nearest(dict.fromkeys(apart, 1))

    def _nearest(self, wanted: Sizes) -> Sizes | None:
        """The sizes nearest to the wanted ones that obey the equations.

        A formula is a size too, and so is kept above 1 where it can be.
        """
        found = (self._search(wanted, least) for least in (min(2, wanted[None]), 1, 0))
        return next(filter(None, found), None)

    def _search(self, wanted: Sizes, least: int) -> Sizes | None:
        """Searches depth first for sizes that obey the equations.

        Symbols that an equation gives come last, so that the others get the numbers wanted.
        """
        bound = [(size, set(symbols_in(size))) for size in (*self._zeros, *self._formulas)]
        alone = {name for zero in self._zeros if (name := _given_by(zero))}
        names = [name for name in self._names if any(name in used for _, used in bound)]
        fixed = {name for zero in self._zeros if len(used := set(symbols_in(zero))) == 1 for name in used}
        names.sort(key=lambda name: (name not in fixed, name in alone))
        sizes = dict(wanted)
        if not names:
            return None if any(self._zeros) else sizes
        # Each is tested as soon as its last symbol has a number.
        due = {
            name: [size for size, used in bound if used and max(used, key=names.index) == name]
            for name in names
        }

        def candidates(name: str) -> Iterator[int]:
            solved = [root for zero in due[name] if zero in self._zeros for root in _roots(zero, name, sizes)]
            for number in (
                wanted[name],
                *(root for root in solved if root >= least),
                *range(least, _LARGEST_TRIED),
            ):
                sizes[name] = number
                values = ((size, evaluate(size, sizes)) for size in due[name])
                if all(value == 0 if size in self._zeros else value >= least for size, value in values):
                    yield number

        path, steps = [candidates(names[0])], count()
        while path and next(steps) < _SEARCH_STEPS // _LARGEST_TRIED * len(names):
            if next(path[-1], None) is None:
                path.pop()
            elif len(path) == len(names):
                return None if any(evaluate(zero, sizes) for zero in self._zeros) else sizes
            else:
                path.append(candidates(names[len(path)]))
        return None


def symbols_in(size: Dim) -> list[str]:
    """The symbols of a size, with those inside its divisions, in an order that is the same in every process."""
    names: list[str] = []
    for name in sorted(dims.symbols(size)):
        names += chain(*map(symbols_in, name.call[1])) if isinstance(name, dims.Division) else [name]
    return names


def evaluate(size: Dim, sizes: Mapping[str | None, int]) -> int:
    def number(name: str) -> int:
        if not isinstance(name, dims.Division):
            return sizes[name]
        function, (left, right) = name.call
        quotient, remainder = divmod(evaluate(left, sizes), evaluate(right, sizes) or 1)
        return remainder if function == "mod" else quotient

    if size is None:
        return sizes[None]
    return sum(factor * math.prod(map(number, names)) for names, factor in dims.terms(size))


def _given_by(zero: Size) -> str | None:
    """The symbol that stands alone on one side of the equation."""
    for sign in (1, -1):
        side = [(names, factor) for names, factor in dims.terms(zero) if factor * sign > 0]
        if len(side) == 1 and len(side[0][0]) == 1 and side[0][1] == sign:
            return side[0][0][0]
    return None


def _roots(zero: Size, name: str, sizes: Sizes) -> list[int]:
    """The number for a symbol that makes `zero` 0, if it is linear in that symbol."""
    at_0, at_1 = (evaluate(zero, {**sizes, name: number}) for number in (0, 1))
    return [root] if at_0 != at_1 and (root := at_0 // (at_0 - at_1)) >= 0 else []
