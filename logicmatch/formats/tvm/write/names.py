"""Tracks the name by which each value can be reached at the statement that is being written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.ir.parts import Value


def values_in(meaning: Meaning) -> Iterator[Value]:
    pending = [meaning]
    while pending:
        item = pending.pop()
        if isinstance(item, Value):
            yield item
        else:
            pending += reversed(item)


class VisibleNames:
    """The names in scope. `item_name` is the format of a tuple's item, given the tuple's spelling and an index."""

    def __init__(self, item_name: str) -> None:
        self.item_name = item_name
        self.visible: dict[str, Meaning] = {}
        # By the id of a value or a tuple: itself, its spelling, and the name and whole that it is reached by.
        self._spellings: dict[int, tuple[Meaning, str, str, Meaning]] = {}
        self._undo: list[tuple[str, Meaning | None]] = []
        self._outdated: list[tuple[int, tuple[Meaning, str, str, Meaning]]] = []

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Opens a scope. Its spellings outlive it, as a Relay temporary does, unless they replaced an outer one."""
        outer = self._undo, self._outdated
        self._undo, self._outdated = [], []
        yield
        for name, meaning in reversed(self._undo):
            if meaning is None:
                del self.visible[name]
            else:
                self.visible[name] = meaning
        self._spellings.update(reversed(self._outdated))
        self._undo, self._outdated = outer

    def declare(self, name: str, meaning: Meaning) -> None:
        self._undo.append((name, self.visible.get(name)))
        self.visible[name] = meaning

    def define(self, name: str, whole: Meaning) -> None:
        """Declares `name`, and spells `whole` and its items by it from now on."""
        self.declare(name, whole)
        pending = [(whole, name)]
        while pending:
            meaning, spelling = pending.pop()
            if id(meaning) in self._spellings:
                self._outdated.append((id(meaning), self._spellings[id(meaning)]))
            self._spellings[id(meaning)] = meaning, spelling, name, whole
            if isinstance(meaning, list):
                pending += [(item, self.item_name.format(spelling, at)) for at, item in enumerate(meaning)]

    def find(self, meaning: Meaning) -> str | None:
        """The spelling of `meaning`, or None if it is not made yet or a parameter hides its name."""
        if id(meaning) not in self._spellings:
            return None
        _, spelling, name, whole = self._spellings[id(meaning)]
        return spelling if self.visible.get(name, whole) is whole else None
