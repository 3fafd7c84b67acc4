"""What an ONNX graph or function holds: its nodes, and what it says of each name.

All the subgraphs under one graph or function are read together, as a parse of its own would be most of a small one's
time. Their encodings, joined, are one graph that has the entries of each in turn.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import Any, TypeVar

from logicmatch.formats.common.details import details_in
from logicmatch.formats.onnx import details
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.read.rows import Rows, split
from logicmatch.ir.parts import Type

Item = TypeVar("Item")

NODES, INFOS, INITIALIZERS, SPARSE, INPUTS, OUTPUTS = range(6)
_FIELDS = attrgetter("node", "value_info", "initializer", "sparse_initializer", "input", "output")

Counts = tuple[int, ...]
"""A number of entries for each of the fields, from NODES to OUTPUTS."""


def counts_of(graph: Any) -> Counts:
    return tuple(map(len, _FIELDS(graph)))


class Table:
    """The entries of a function, of a graph, or of several graphs one after another."""

    def __init__(self, proto: Any, nodes: Rows, infos: Rows, initializers: Rows | None = None) -> None:
        self.proto, self.nodes, self.infos = proto, nodes, infos
        self._is_graph = initializers is not None
        self.initializers = initializers or _no_initializers()
        self.initializer_names = initializers.single("name") if initializers else []
        self.sparse = proto.sparse_initializer if self._is_graph else ()
        self.sparse_names = [sparse.values.name for sparse in self.sparse]
        self.inputs, self.outputs = proto.input[:], proto.output[:]
        if self._is_graph:
            self.inputs, self.outputs = ([end.name for end in ends] for ends in (self.inputs, self.outputs))

    def whole(self) -> Contents:
        fields = self.nodes, self.infos, self.initializers, self.sparse, self.inputs, self.outputs
        return Contents(self, (0,) * len(fields), tuple(map(len, fields)))

    def node_keys(self) -> list[Hashable]:
        return list(self.nodes.grouped("attribute", "device_configurations", "overload"))

    @cached_property
    def info_names(self) -> list[str]:
        return self.infos.single("name")

    @cached_property
    def info_keys(self) -> list[bytes]:
        return list(map(_after_name, self.infos.encoded))

    @cached_property
    def end_types(self) -> dict[int, list[Type | None]]:
        """The types of the outputs, and those of the inputs, which overrule them. A function states none."""
        ends = {OUTPUTS: self.proto.output, INPUTS: self.proto.input} if self._is_graph else {}
        return {field: [_type_in(end.SerializeToString()) for end in own] for field, own in ends.items()}


class Contents:
    """One graph or function: the entries of a table from `start` to `end`."""

    def __init__(self, table: Table, start: Counts, end: Counts) -> None:
        self.table, self._start, self._end = table, start, end

    def rows(self, field: int) -> range:
        return range(self._start[field], self._end[field])

    def _own(self, field: int, column: Sequence[Item]) -> Sequence[Item]:
        return column[self._start[field] : self._end[field]]

    def inputs(self) -> Sequence[str]:
        return self._own(INPUTS, self.table.inputs)

    def outputs(self) -> Sequence[str]:
        return self._own(OUTPUTS, self.table.outputs)

    def tensor_names(self) -> list[str]:
        """The names of the initializers, and then of the sparse ones."""
        table = self.table
        return [*self._own(INITIALIZERS, table.initializer_names), *self._own(SPARSE, table.sparse_names)]

    @cached_property
    def arguments(self) -> set[str]:
        return set(self.inputs())

    @cached_property
    def initializer_rows(self) -> dict[str, int]:
        return self._rows_by_name(INITIALIZERS, self.table.initializer_names)

    @cached_property
    def sparse_rows(self) -> dict[str, int]:
        return self._rows_by_name(SPARSE, self.table.sparse_names)

    def stated_type(self, name: str) -> Type | None:
        stated = self._stated.get(name)
        return _type_in(self.table.infos.encoded[stated]) if isinstance(stated, int) else stated

    @cached_property
    def _stated(self) -> dict[str, Type | int]:
        """Each name's type, or the row that holds it."""
        stated: dict[str, Any] = self._rows_by_name(INFOS, self.table.info_names)
        stated.update(self._typed_ends())
        return stated

    def _rows_by_name(self, field: int, names: Sequence[str]) -> dict[str, int]:
        return dict(zip(self._own(field, names), self.rows(field), strict=True))

    def _typed_ends(self) -> Iterator[tuple[str, Type]]:
        for field, types in self.table.end_types.items():
            names = self.table.inputs if field == INPUTS else self.table.outputs
            for row in range(self._start[field], self._end[field]):
                if type_ := types[row]:
                    yield names[row], type_

    def value_keys(self, names: Sequence[str]) -> Iterator[Hashable]:
        """A key for each of these values, equal for those that are alike."""
        table = self.table
        infos = zip(self._own(INFOS, table.info_names), self._own(INFOS, table.info_keys), strict=True)
        keys: dict[str, Hashable] = dict(infos)
        for name, type_ in self._typed_ends():
            keys[name] = type_, *details_in(type_).items()
        for row in self.rows(INITIALIZERS):
            name = table.initializer_names[row]
            keys[name] = table.initializers.encoded[row].replace(_name_field(name), b"", 1), keys.get(name)
        for name in self._own(SPARSE, table.sparse_names):
            keys[name] = object()
        for name in set(self.inputs()):
            keys[name] = "argument", keys.get(name)
        return map(keys.get, names)


@cache
def _no_initializers() -> Rows:
    return Rows((), messages().GraphProto.DESCRIPTOR.fields_by_name["initializer"])


def graph_table(whole: Any) -> Table:
    """The table of a GraphProto that was taken apart."""
    proto, rows = split(whole, messages().GraphProto, "node", "value_info", "initializer")
    return Table(proto, *rows)


def _name_field(name: str) -> bytes:
    """A short name, encoded as a TensorProto holds it."""
    encoded = name.encode()
    return b"\x42%c%b" % (min(len(encoded), 0x7F), encoded)


def _after_name(info: bytes) -> bytes:
    """An encoded ValueInfoProto without its leading name. The rest often repeats from one to the next."""
    return info[2 + info[1] :] if info[:1] == b"\n" and info[1] < 0x80 else info


def _type_in(info: bytes) -> Type | None:
    return _type_after_name(_after_name(info))


@lru_cache(maxsize=4096)
def _type_after_name(rest: bytes) -> Type | None:
    stated = messages().ValueInfoProto.FromString(rest).type
    return details.stated_type(stated) if stated.ByteSize() else None
