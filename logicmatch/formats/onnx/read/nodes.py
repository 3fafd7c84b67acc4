"""Reads the kinds and edges of nodes into columns, a graph at a time."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from logicmatch.formats.onnx.meaning import kind_of
from logicmatch.formats.onnx.read.rows import END, Rows
from logicmatch.ir.columnar_body import OMITTED, int_array

UNMENTIONED = -2
"""In place of the number of an initializer that no node has read yet."""


class Nodes(NamedTuple):
    """The nodes of one graph, in columns like those of a `ColumnarBody`."""

    kinds: list[str]
    slots: array[int]
    bounds: array[int]
    pending: dict[int, str]  # the name in each slot whose value comes later, or from an outer graph


class NodeReader:
    """A reader of the nodes of a table. Each call of `read` goes on where the last one stopped."""

    def __init__(self, rows: Rows) -> None:
        self._chunks = rows.columns(("input", "output"), ("op_type", "domain"))
        # Of the present chunk: its kinds, how many of them were read, and the names that were not.
        self._kinds: list[str] = []
        self._taken = 0
        self._operands: Iterator[str] = iter(())
        self._results: Iterator[str] = iter(())

    def read(self, count: int, names: list[str], numbers: dict[str, int]) -> tuple[Nodes, int]:
        """Reads nodes, and numbers the values that they first mention. Also gives how many results they name."""
        nodes, others = Nodes([], array("i"), array("i", [0]), {}), len(names)
        while len(nodes.kinds) < count:
            kinds = self._next_kinds(count - len(nodes.kinds))
            slots: list[int] = []
            bounds, first, operands, results = [], len(nodes.slots), self._operands, self._results
            for _ in kinds:
                for operand in operands:
                    if operand == END:
                        break
                    number = numbers.get(operand) if operand else OMITTED
                    if number is None:
                        nodes.pending[first + len(slots)], number = operand, OMITTED
                    elif number == UNMENTIONED:
                        number = numbers[operand] = len(names)
                        names.append(operand)
                        others += 1
                    slots.append(number)
                bounds.append(first + len(slots))
                for result in results:
                    if result == END:
                        break
                    number = OMITTED
                    if result:
                        number = numbers[result] = len(names)
                        names.append(result)
                    slots.append(number)
                bounds.append(first + len(slots))
            nodes.kinds.extend(kinds)
            nodes.slots.extend(int_array(slots))
            nodes.bounds.extend(int_array(bounds))
        return nodes, len(names) - others

    def _next_kinds(self, most: int) -> list[str]:
        """The kinds of the next nodes, as far as one chunk holds them."""
        if self._taken == len(self._kinds):
            inputs, outputs, op_types, domains = next(self._chunks)
            self._operands, self._results = iter(inputs), iter(outputs)
            self._kinds, self._taken = list(_kinds(op_types, domains)), 0
        kinds = self._kinds[self._taken : self._taken + most]
        self._taken += len(kinds)
        return kinds


def _kinds(op_types: list[str], domains: list[str]) -> Iterator[str]:
    """Each node's kind, which is empty if it has no `op_type`."""
    check_text(op_types)
    if any(domains):
        check_text(domains)
        op_types = [name and kind_of(domain, name) for domain, name in zip(domains, op_types, strict=True)]
    return map(sys.intern, op_types)


def check_text(names: Iterable[str]) -> None:
    """Raises UnicodeError for a name that is not UTF-8, which protobuf gives as bytes."""
    try:
        "".join(names)
    except TypeError:
        raise UnicodeError from None
