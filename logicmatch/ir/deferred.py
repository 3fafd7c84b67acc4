"""The interface of a function body whose ops are made only when they are first touched."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from logicmatch.ir.columnar_body import Keys
from logicmatch.ir.parts import Function, Op, Region, Value


class Numbering(NamedTuple):
    """A graph's parts by id. One that has not been made yet is None."""

    ops: list[Op | None]
    values: list[Value | None]
    regions: list[Region]


class DeferredBody(Region):
    """A function's body that makes its ops and values on first touch: see lazy_body.py."""

    __slots__ = ()

    def place(self, function: Function, numbering: Numbering) -> None:
        raise NotImplementedError

    def content(self) -> Hashable:
        """A key that is equal for bodies that differ in nothing but their line numbers."""
        raise NotImplementedError

    def again(self) -> Region:
        """A fresh copy of this body, for another graph."""
        raise NotImplementedError

    def kind_counts(self) -> Mapping[str, int]:
        raise NotImplementedError

    def has_regions(self) -> bool:
        """Whether any of its ops has one."""
        raise NotImplementedError

    def fill(self) -> None:
        """Makes all of the body's ops and values."""
        raise NotImplementedError

    def keys(self) -> Keys:
        """A key for each op and each value, in the order of their ids: see `Graph.samples`."""
        raise NotImplementedError

    def ops_of(self, kind: str) -> Iterator[Op]:
        raise NotImplementedError

    def op_in_row(self, row: int) -> Op:
        """The op at this place in the function, counted from 0."""
        raise NotImplementedError

    def op_at(self, id_: int) -> Op:
        raise NotImplementedError

    def value_at(self, id_: int) -> Value:
        raise NotImplementedError


class OpsOfKind(Sequence[Op]):
    """The ops of one kind, as a sequence that knows its length without making them."""

    def __init__(self, kind: str, made: Sequence[Op] = ()) -> None:
        self._kind, self._made = kind, made
        self.bodies: list[DeferredBody] = []
        self.length = len(made)

    @cached_property
    def _ops(self) -> list[Op]:
        ops = [op for body in self.bodies for op in body.ops_of(self._kind)]
        return sorted([*self._made, *ops], key=lambda op: op.id) if self._made else ops

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Op]:
        return iter(self._ops)

    def __getitem__(self, index: Any) -> Any:
        if index == 0 and not self._made:
            return next(self.bodies[0].ops_of(self._kind))
        return self._ops[index]
