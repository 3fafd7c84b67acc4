"""Notes whether a search met a type, a constant or an attribute that the dump leaves out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from logicmatch.ir.parts import Op, Value
from logicmatch.slicing.slicer import Slice
from logicmatch.slicing.value_facts import unstated_part

if TYPE_CHECKING:
    from logicmatch.engines.oracles.oracle import Oracle

_TOPICS = ("dtype", "rank", "shape_id", "scalar")


class Unknowns:
    """The dtypes, shapes, constants and attributes that a search needed and the dump does not state.

    If there are none, no place is undecided, and no second search is needed to show it.
    """

    def __init__(self) -> None:
        self._in_slices: dict[Value | Op, str] = {}
        self._in_answers: list[dict[Value, str]] = []

    def note(self, slices: Iterable[Slice], oracle: Oracle | None) -> None:
        """Notes what a search lacks. The oracle's part fills as it answers."""
        self._in_slices.update(_lacking(slices))
        self._in_answers += [oracle.lacking] if oracle else []

    def note_attributes(self, keys: Mapping[Op, str]) -> None:
        self._in_slices.update(keys.items())

    @property
    def lacking(self) -> dict[Value | Op, str]:
        """The candidates that lacked something, each with what that was: a value's dtype, shape or data, or an op's
        key.
        """
        answered = (pair for part in self._in_answers for pair in part.items())
        return dict([*self._in_slices.items(), *answered])


def _lacking(slices: Iterable[Slice]) -> Iterator[tuple[Value, str]]:
    for part in slices:
        for need in dict.fromkeys(part.plan.needs):
            for value in part.values.get(need.label, ()) if need.topic in _TOPICS else ():
                if about := unstated_part(need.topic, value):
                    yield value, about
        yield from _lacking(part.inner)
