"""What is known of a value while a graph is costed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from logicmatch.costing import formulas
from logicmatch.ir.dims import Dim, Size
from logicmatch.ir.dtypes import NARROW_FLOATS, byte_size
from logicmatch.ir.parts import Value

Shape = tuple[Dim, ...]

FEW_ITEMS = 64
"""The elements of a tensor are followed up to this many, as sizes may be computed from them."""

COUNTER = "trip "
"""Starts the symbols that stand for the whole numbers which a loop carries."""

_WITHOUT_BYTES = ("resource", "variant", "token", "string")


class Comparison(NamedTuple):
    """A truth value that is not known yet: `difference` stands in `relation`, such as "LT", to 0."""

    relation: str
    difference: Size


class Tensor(NamedTuple):
    """`items` are the elements of a small one, in row-major order: sizes, floats, comparisons, or None."""

    dtype: str | None = None
    shape: Shape | None = None
    items: tuple[Any, ...] | None = None

    @property
    def elements(self) -> Dim:
        return None if self.shape is None else formulas.times(*self.shape)

    @property
    def item(self) -> Any:
        """The tensor's only element."""
        return self.items[0] if self.items and len(self.items) == 1 else None

    def size(self, axis: object) -> Dim:
        """A vector's only axis serves as both of a matrix's."""
        if not (self.shape and isinstance(axis, int)):
            return None
        axis = -1 if axis == -2 and len(self.shape) == 1 else axis
        return self.shape[axis] if -len(self.shape) <= axis < len(self.shape) else None

    def bytes_of(self, count: Dim) -> Dim:
        """What so many of its elements take. A number of the host language has no dtype, and takes none."""
        bits = bits_of(self.dtype) if self.dtype else None
        if bits is None:
            return 0 if self.shape == () or self.items or count == 0 else None
        return (
            formulas.times(count, bits // 8)
            if bits % 8 == 0
            else formulas.over_rounded_up(formulas.times(count, bits), 8)
        )


UNKNOWN = Tensor()


@cache
def bits_of(dtype: str) -> int | None:
    return 0 if dtype in _WITHOUT_BYTES else 64 if dtype == "index" else byte_size(dtype.removeprefix("q"), 8)


def is_literal(value: Value, format: str) -> bool:
    """Whether it is a setting that is written in a call, such as a text or a list of sizes, and no tensor."""
    is_in_call = not value.name.isidentifier() if format == "fx" else value.name.startswith("const#")
    return value.is_const and (is_in_call or format == "mlir") and not value.type.dtype


def has_counter(size: Dim) -> bool:
    return any(name.startswith(COUNTER) for name in formulas.symbols(size))


def fixed(shape: Sequence[Dim] | None) -> tuple[int, ...] | None:
    """The shape, if every size is a number."""
    numbers = tuple(size for size in shape or () if isinstance(size, int))
    return numbers if shape is not None and len(numbers) == len(shape) else None


def whole_numbers(dtype: str) -> tuple[int, int] | tuple[None, None]:
    """The ends of the run of whole numbers that a dtype holds."""
    kind, bits = dtype.rstrip("0123456789"), dtype.lstrip("uint")
    if dtype == "bool":
        return 0, 1
    if kind in ("int", "uint") and bits.isdecimal():
        return (
            (0, 2 ** int(bits) - 1) if kind == "uint" else (-(2 ** (int(bits) - 1)), 2 ** (int(bits) - 1) - 1)
        )
    if dtype in ("float16", "bfloat16", "float32", "float64"):
        most = 2 ** (NARROW_FLOATS[dtype].fraction_bits + 1 if dtype in NARROW_FLOATS else 53)
        return -most, most
    return None, None
