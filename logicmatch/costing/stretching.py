"""The size that a broadcast gives at every run. Any symbol may be 1, so two that differ are not taken for equal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar

from logicmatch.base import limits
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Polynomial, Size

_MOST_PARTS = 16


class _Widest(str):
    """The name of the size that its `parts` are broadcast to."""

    parts: frozenset[Size]


class _Cut(str):
    """The name of a slice's length, which is `most` unless the axis ends before that."""

    most: Size


_Name = TypeVar("_Name", _Widest, _Cut)


def broadcast(shapes: Iterable[Sequence[Dim]]) -> tuple[Dim, ...]:
    return tuple(map(widest, zip_longest(*map(reversed, shapes), fillvalue=1)))[::-1]


def widest(sizes: Iterable[Dim]) -> Dim:
    """The size that these are broadcast to. The same sizes give the same symbol, in any order and grouping."""
    met = set(sizes) - {1}
    if numbers := [size for size in met if isinstance(size, int)]:
        return max(numbers)
    if None in met or len(met) < 2:
        return None if None in met else next(iter(met), 1)
    parts = {part for size in filter(None, met) for part in _parts(size)}
    # A shorter slice is either 1 or an error.
    parts = {size for size in parts if not ((cut := _name(size, _Cut)) and _parts(cut.most) <= parts)}
    if len(parts) == 1:
        return parts.pop()
    name = _Widest(f"broadcast({', '.join(sorted(map(str, parts)))})")
    name.parts = frozenset(parts)
    return _symbol(name) if len(parts) <= _MOST_PARTS else None


def cut_length(size: Dim, start: object, stop: object, most: Size) -> Dim:
    """The length of a slice that has `most` elements if its bounds lie inside the axis."""
    name = _Cut(f"len({size}[{start}:{stop}])")
    name.most = most
    return None if size is None else _symbol(name)


def _symbol(name: str) -> Dim:
    return dims.symbol(name) if len(name) <= limits.DIM_TEXT_LENGTH else None


def _parts(size: Size) -> frozenset[Size]:
    name = _name(size, _Widest)
    return name.parts if name else frozenset((size,))


def _name(size: Size, kind: type[_Name]) -> _Name | None:
    """The name of a size that is just one symbol of this kind."""
    names = size.terms[0][0] if isinstance(size, Polynomial) else ()
    return names[0] if names and isinstance(names[0], kind) and size == dims.symbol(names[0]) else None
