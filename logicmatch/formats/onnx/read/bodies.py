"""Reads an ONNX graph or function, with its subgraphs, into a columnar body."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import compress, count, islice, pairwise, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from logicmatch.formats.common.details import detailed, details_in
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx import details
from logicmatch.formats.onnx.attributes import NodeAttributes
from logicmatch.formats.onnx.meaning import function_name, kind_of
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.read import constants
from logicmatch.formats.onnx.read.rows import END, Rows, split, taken_apart
from logicmatch.formats.onnx.read.subgraphs import Subgraphs, take_out
from logicmatch.ir.columnar_body import OMITTED, ColumnarBody, Keys, int_array
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import Attribute, Op, Region, Type, Value

_UNMENTIONED = -2  # in place of the number of an initializer that no node has read yet


class Model(NamedTuple):
    """The state that the bodies of one model share. `defaults` holds the attributes of each function."""

    source: Source
    lines: Iterator[int] | None
    defaults: Mapping[str, Mapping[str, Attribute]]
    may_have_weight_files: bool
    weight_files: set[str]
    can_be_fed: bool  # an initializer that is also an input is only its default


class _Nodes(NamedTuple):
    """The nodes of one graph, in columns like those of a `ColumnarBody`."""

    kinds: list[str]
    slots: array[int]
    bounds: array[int]
    pending: dict[int, str]  # the name in each slot whose value comes later, or from an outer graph


class Parts:
    """A GraphProto or FunctionProto."""

    def __init__(self, proto: Any, nodes: Rows, infos: Rows, initializers: Rows | None = None) -> None:
        self.proto, self.nodes, self.infos = proto, nodes, infos
        self.is_graph = initializers is not None
        self.initializers = initializers or _no_initializers()
        self.initializer_names = list(initializers.single("name")) if initializers else []
        self.sparse = proto.sparse_initializer if self.is_graph else ()
        name_of = attrgetter("name") if self.is_graph else lambda name: name
        self.inputs, self.outputs = list(map(name_of, proto.input[:])), list(map(name_of, proto.output[:]))
        self.arguments = set(self.inputs)

    def stated_type(self, name: str) -> Type | None:
        row = self._info_rows.get(name)
        return self._end_types.get(name) or (None if row is None else _type_in(self.infos.encoded[row]))

    def node_keys(self) -> list[Hashable]:
        return list(self.nodes.grouped("attribute", "device_configurations", "overload"))

    def value_keys(self, names: Sequence[str]) -> Iterator[Hashable]:
        """A key for each of these values, equal for those that are alike."""
        infos = list(map(_after_name, self.infos.encoded))
        keys: dict[str, Hashable] = {name: infos[row] for name, row in self._info_rows.items()}
        keys |= {name: (type_, *details_in(type_).items()) for name, type_ in self._end_types.items()}
        for name, row in zip(self.initializer_names, self.initializers.encoded, strict=True):
            keys[name] = row.replace(_name_field(name), b"", 1), keys.get(name)
        keys |= {sparse.values.name: object() for sparse in self.sparse}
        keys |= {name: ("argument", keys.get(name)) for name in self.arguments}
        return map(keys.get, names)

    def tensor_names(self) -> list[str]:
        """The names of the initializers, and then of the sparse ones."""
        return self.initializer_names + [sparse.values.name for sparse in self.sparse]

    @cached_property
    def tensor_rows(self) -> dict[str, int]:
        return dict(zip(self.tensor_names(), count()))

    @cached_property
    def _info_rows(self) -> dict[str, int]:
        return dict(zip(self.infos.single("name"), count())) if self.infos else {}

    @cached_property
    def _end_types(self) -> dict[str, Type]:
        ends = self.proto.output[:] + self.proto.input[:] if self.is_graph else ()
        return {info.name: type_ for info in ends if (type_ := _type_in(info.SerializeToString()))}


@cache
def _no_initializers() -> Rows:
    return Rows((), messages().GraphProto.DESCRIPTOR.fields_by_name["initializer"])


def graph_parts(whole: Any) -> Parts:
    proto, rows = split(whole, messages().GraphProto, "node", "value_info", "initializer")
    return Parts(proto, *rows)


def _name_field(name: str) -> bytes:
    """A short name, encoded as a TensorProto holds it."""
    encoded = name.encode()
    return b"\x42%c%b" % (min(len(encoded), 0x7F), encoded)


def _type_of(info: Any) -> Type | None:
    return details.stated_type(info.type) if info.type.ByteSize() else None


def _after_name(info: bytes) -> bytes:
    """An encoded ValueInfoProto without its leading name. The rest often repeats from one to the next."""
    return info[2 + info[1] :] if info[:1] == b"\n" and info[1] < 0x80 else info


def _type_in(info: bytes) -> Type | None:
    return _type_after_name(_after_name(info))


@lru_cache(maxsize=4096)
def _type_after_name(rest: bytes) -> Type | None:
    return _type_of(messages().ValueInfoProto.FromString(rest))


class BodyReader:
    """A builder of the columnar body of one graph or function."""

    def __init__(self, model: Model, opsets: Mapping[str, int]) -> None:
        self._model, self._opsets = model, opsets
        self._columnar = ColumnarBody()
        self._scopes: Scopes[int] = Scopes(model.source)
        self._lines: list[int] = []
        # Where each graph's values start, and where each run of its nodes does.
        self._value_starts: list[int] = []
        self._value_owners: list[Parts] = []
        self._row_starts: list[int] = []
        self._row_owners: list[tuple[Parts, int]] = []

    def read(self, parts: Parts) -> Region:
        parts.infos.check()  # the nodes and the initializers are checked as they are listed
        self._add_region(parts, take_out(parts.nodes), -1)
        self._columnar.keys = self._keys
        return lazy_body(self._columnar, self._describe_op, self._describe_value)

    def _add_region(self, parts: Parts, subgraphs: Subgraphs, parent: int) -> None:
        if self._model.may_have_weight_files:
            self._model.weight_files.update(
                constants.weight_files(parts.initializers, parts.sparse, parts.nodes)
            )
        line = self._line(parent)
        with self._scopes.nested(line):
            nodes = self._define(parts)
            arguments = [self._scopes.innermost[name] for name in parts.inputs]
            self._columnar.open(arguments, parent, parts.proto)
            self._add_nodes(parts, nodes, subgraphs)
            self._columnar.close([self._scopes.get(name, line) for name in parts.outputs])

    def _define(self, parts: Parts) -> _Nodes:
        """Numbers a graph's values as they are first mentioned, which is how a `Graph` does, and gives its nodes."""
        columnar, names, numbers = self._columnar, self._columnar.names, self._scopes.innermost
        self._value_starts.append(start := len(names))
        self._value_owners.append(parts)
        numbers.update(zip(parts.tensor_names(), repeat(_UNMENTIONED)))
        numbers |= {name: columnar.add_value(name) for name in dict.fromkeys(parts.inputs)}
        before = len(numbers)
        nodes, results = _read_nodes(parts.nodes, names, numbers)
        if len(numbers) - before != results:
            made = [
                name for (its,) in parts.nodes.columns(("output",)) for name in its if name not in ("", END)
            ]
            counts = Counter([*{*parts.tensor_names(), *parts.inputs}, *made])
            raise self._model.source.error(
                f"`{next(name for name in made if counts[name] > 1)}` is defined twice in one graph",
                advice="Give each of the graph's values its own name.",
            )
        is_whole = len(numbers) == len(names) - start
        if not is_whole:
            numbers |= {name: columnar.add_value(name) for name, at in numbers.items() if at == _UNMENTIONED}
        _check_text(names[start:])
        columnar.is_in_order = is_whole and not nodes.pending and not columnar.blocks
        return nodes

    def _add_nodes(self, parts: Parts, nodes: _Nodes, subgraphs: Subgraphs) -> None:
        columnar, kinds, start = self._columnar, nodes.kinds, 0
        if not all(kinds):
            raise self._model.source.error(f"node {kinds.index('') + 1} of a graph has no `op_type`")
        undefined = self._resolve(nodes)
        for holder in [*subgraphs, None]:
            end, offset = len(kinds) if holder is None else holder + 1, start - len(columnar.kinds)
            self._row_starts.append(len(columnar.kinds))
            self._row_owners.append((parts, offset))
            if self._model.lines:
                self._lines += islice(self._model.lines, end - start)
            if undefined and undefined[0] < end:
                self._scopes.get(undefined[1], self._line(undefined[0] - offset))
            columnar.add_ops(kinds[start:end], nodes.slots, nodes.bounds[2 * start : 2 * end + 1])
            start, row = end, len(columnar.kinds) - 1
            for encoded, inner in () if holder is None else subgraphs[holder]:
                self._add_region(graph_parts(taken_apart(encoded)), inner, row)

    def _resolve(self, nodes: _Nodes) -> tuple[int, str] | None:
        """Fills the pending slots. Gives the row and name of the first operand that is defined nowhere."""
        for slot, name in nodes.pending.items():
            if (number := self._scopes.find(name)) is None:
                return (bisect_right(nodes.bounds, slot) - 1) // 2, name
            nodes.slots[slot] = number
        return None

    def _line(self, row: int) -> int | None:
        return self._lines[row] if 0 <= row < len(self._lines) else None

    def _keys(self) -> Keys:
        columnar, ops, values = self._columnar, list[Hashable](), list[Hashable]()
        node_keys = {parts: parts.node_keys() for parts in self._value_owners}
        opsets = repeat(repr(self._opsets))
        runs = zip(self._row_owners, pairwise([*self._row_starts, len(columnar.kinds)]), strict=True)
        for (parts, offset), (start, end) in runs:
            own = node_keys[parts][start + offset : end + offset]
            ops += zip(columnar.kinds[start:end], own, opsets, strict=False)
        spans = pairwise([*self._value_starts, len(columnar.names)])
        for parts, (start, end) in zip(self._value_owners, spans, strict=True):
            values += parts.value_keys(columnar.names[start:end])
        for row in compress(count(), map("Constant".__eq__, columnar.kinds)):
            for at, number in enumerate(columnar.slots[slice(*columnar.bounds[2 * row + 1 : 2 * row + 3])]):
                if number != OMITTED:
                    values[number] = ops[row], at, values[number]
        return ops, values

    def _describe_op(self, row: int, op: Op) -> None:
        parts, offset = self._row_owners[bisect_right(self._row_starts, row) - 1]
        op.origin = node = parts.nodes[row + offset]
        functions = self._model.defaults
        defaults = (
            functions.get(function_name(node.domain, node.op_type, node.overload)) if functions else None
        )
        op.attributes = NodeAttributes(node, self._opsets, defaults)
        if self._lines:
            op.line = self._line(row)

    def _describe_value(self, number: int, value: Value) -> None:
        parts, source = self._value_owners[bisect_right(self._value_starts, number) - 1], self._model.source
        row = None if value.producer else parts.tensor_rows.get(value.name)
        value.is_arg = value.name in parts.arguments
        if row is not None and row < len(parts.initializers):
            constants.describe_tensor(value, parts.initializers[row], source)
        elif row is not None:
            constants.describe_sparse(value, parts.sparse[row - len(parts.initializers)], source)
        else:
            value.type = parts.stated_type(value.name) or value.type
            if value.producer and value.producer.kind == "Constant" and value.producer.results[0] is value:
                constants.describe_node(value, value.producer.origin, source)
        if value.is_const and (declared := parts.stated_type(value.name)):
            own = value.type
            if value.is_arg and self._model.can_be_fed and not details_in(own):
                value.type = Type(own.dtype, declared.shape)
            if _contradicts(declared, own):
                value.type = detailed(value.type, {"declared": str(declared), "held": str(own)})
        elif value.is_arg and value.is_const and self._model.can_be_fed:
            value.type = Type(value.type.dtype)


def _contradicts(declared: Type, own: Type) -> bool:
    if declared.dtype not in (None, own.dtype):
        return True
    if declared.shape is None or own.shape is None:
        return False
    sizes = zip(declared.shape, own.shape, strict=False)
    return len(declared.shape) != len(own.shape) or any(
        type(one) is int and one != other for one, other in sizes
    )


def _read_nodes(rows: Rows, names: list[str], numbers: dict[str, int]) -> tuple[_Nodes, int]:
    """Reads a graph's nodes, and numbers the values that they first mention. Also gives how many results they name."""
    nodes, others = _Nodes([], array("i"), array("i", [0]), {}), len(names)
    for inputs, outputs, kinds, domains in rows.columns(("input", "output"), ("op_type", "domain")):
        nodes.kinds.extend(_kinds(kinds, domains))
        slots: list[int] = []
        bounds, first, results = [], len(nodes.slots), iter(outputs)
        for operand in inputs:
            if operand != END:
                number = numbers.get(operand) if operand else OMITTED
                if number is None:
                    nodes.pending[first + len(slots)], number = operand, OMITTED
                elif number == _UNMENTIONED:
                    number = numbers[operand] = len(names)
                    names.append(operand)
                    others += 1
                slots.append(number)
                continue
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
        nodes.slots.extend(int_array(slots))
        nodes.bounds.extend(int_array(bounds))
    return nodes, len(names) - others


def _kinds(op_types: list[str], domains: list[str]) -> Iterator[str]:
    """Each node's kind, which is empty if it has no `op_type`."""
    _check_text(op_types)
    if any(domains):
        _check_text(domains)
        op_types = [name and kind_of(domain, name) for domain, name in zip(domains, op_types, strict=True)]
    return map(sys.intern, op_types)


def _check_text(names: Iterable[str]) -> None:
    """Raises UnicodeError for a name that is not UTF-8, which protobuf gives as bytes."""
    try:
        "".join(names)
    except TypeError:
        raise UnicodeError from None
