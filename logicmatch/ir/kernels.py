"""A kernel in a language of loops and buffers, such as TVM's TIR, as its text states it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from logicmatch.ir.dims import Size
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import Type


class Step(NamedTuple):
    """One scalar of a block's body.

    `what` is an index's loop, the number, a symbolic size, a load's buffer or a call's function. `operands` are earlier
    steps: a call's arguments, or a load's subscripts.
    """

    form: Literal["index", "number", "symbol", "load", "call"]
    what: Scalar | Size | str
    operands: tuple[int, ...] = ()
    dtype: str | None = None


class Store(NamedTuple):
    """An assignment of a step to an element of a buffer. `start` is the step that a reduction starts from."""

    buffer: str
    subscripts: tuple[int, ...]
    value: int
    start: int | None = None


class Block(NamedTuple):
    """A nest of loops around stores that all happen after its loads. `reduced` holds the loops that it calls so."""

    line: int  # counted from the kernel's first
    extents: tuple[Size, ...]
    reduced: frozenset[int]
    steps: tuple[Step, ...]
    stores: tuple[Store, ...]


class Kernel(NamedTuple):
    """A kernel, whose blocks run one after another. A parameter that is not among the buffers is a size."""

    parameters: tuple[str, ...]
    buffers: Mapping[str, Type]
    blocks: tuple[Block, ...]
