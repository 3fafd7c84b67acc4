"""Reads an ONNX graph or function, with its subgraphs, into a columnar body."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import compress, count, islice, pairwise, repeat
from operator import add
from typing import Any, NamedTuple

from logicmatch.formats.common.details import detailed, details_in
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx.attributes import NodeAttributes
from logicmatch.formats.onnx.meaning import function_name
from logicmatch.formats.onnx.read import constants
from logicmatch.formats.onnx.read.contents import NODES, Contents, Table, graph_table
from logicmatch.formats.onnx.read.nodes import UNMENTIONED, NodeReader, Nodes, check_text
from logicmatch.formats.onnx.read.rows import taken_apart
from logicmatch.formats.onnx.read.subgraphs import Holders, Subgraph, take_out
from logicmatch.ir.columnar_body import OMITTED, ColumnarBody, Keys
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import Attribute, Op, Region, Type, Value


class Model(NamedTuple):
    """The state that the bodies of one model share. `defaults` holds the attributes of each function."""

    source: Source
    lines: Iterator[int] | None
    defaults: Mapping[str, Mapping[str, Attribute]]
    may_have_weight_files: bool
    weight_files: set[str]
    can_be_fed: bool  # an initializer that is also an input is only its default


class _Unread(NamedTuple):
    """A graph or function whose nodes are the next that `reader` reads."""

    contents: Contents
    holders: Holders
    reader: NodeReader


class BodyReader:
    """A builder of the columnar body of one graph or function."""

    def __init__(self, model: Model, opsets: Mapping[str, int], table: Table) -> None:
        self._model, self._opsets = model, opsets
        self._columnar = ColumnarBody()
        self._scopes: Scopes[int] = Scopes(model.source)
        self._lines: list[int] = []
        # Where each graph's values start, and where each run of its nodes does.
        self._value_starts: list[int] = []
        self._value_owners: list[Contents] = []
        self._row_starts: list[int] = []
        self._row_owners: list[tuple[Table, int]] = []
        holders, subgraphs = take_out(table.nodes)
        self._add_region(_Unread(table.whole(), holders, self._reader(table)), self._inner(subgraphs), -1)
        self._columnar.keys = self._keys

    def body(self, origin: Any) -> Region:
        """The body, afresh for each function that has it."""
        body = lazy_body(self._columnar, self._describe_op, self._describe_value)
        body.origin = origin
        return body

    def _reader(self, table: Table) -> NodeReader:
        table.infos.check()  # the nodes and the initializers are checked as they are listed
        if self._model.may_have_weight_files:
            self._model.weight_files.update(
                constants.weight_files(table.initializers, table.sparse, table.nodes)
            )
        return NodeReader(table.nodes)

    def _inner(self, subgraphs: list[Subgraph]) -> Iterator[_Unread]:
        """Yields each subgraph in the order in which `_add_region` meets them: parents first."""
        table = graph_table(taken_apart(b"".join([subgraph.encoded for subgraph in subgraphs])))
        reader, start = self._reader(table), (0,) * len(subgraphs[0].counts)
        for _, counts, holders in subgraphs:
            end = tuple(map(add, start, counts))
            yield _Unread(Contents(table, start, end), holders, reader)
            start = end

    def _add_region(self, graph: _Unread, inner: Iterator[_Unread], parent: int) -> None:
        line, scopes, inputs = self._line(parent), self._scopes, graph.contents.inputs()
        with scopes.nested(line):
            nodes = self._define(graph, inputs)
            self._columnar.open(tuple(map(scopes.innermost.__getitem__, inputs)), parent)
            self._add_nodes(graph, nodes, inner)
            self._columnar.close(tuple([scopes.get(name, line) for name in graph.contents.outputs()]))

    def _define(self, graph: _Unread, inputs: Sequence[str]) -> Nodes:
        """Numbers a graph's values as they are first mentioned, which is how a `Graph` does, and gives its nodes."""
        columnar, names, numbers = self._columnar, self._columnar.names, self._scopes.innermost
        contents, rows = graph.contents, graph.contents.rows(NODES)
        self._value_starts.append(start := len(names))
        self._value_owners.append(contents)
        numbers.update(zip(contents.tensor_names(), repeat(UNMENTIONED)))
        for name in dict.fromkeys(inputs):
            numbers[name] = columnar.add_value(name)
        before = len(numbers)
        nodes, results = graph.reader.read(len(rows), names, numbers)
        if len(numbers) - before != results:
            made = [name for row in rows for name in contents.table.nodes[row].output if name]
            counts = Counter([*{*contents.tensor_names(), *inputs}, *made])
            raise self._model.source.error(
                f"`{next(name for name in made if counts[name] > 1)}` is defined twice in one graph",
                advice="Give each of the graph's values its own name.",
            )
        is_whole = len(numbers) == len(names) - start
        if not is_whole:
            numbers |= {name: columnar.add_value(name) for name, at in numbers.items() if at == UNMENTIONED}
        check_text(names[start:])
        columnar.is_in_order = is_whole and not nodes.pending and not columnar.blocks
        return nodes

    def _add_nodes(self, graph: _Unread, nodes: Nodes, inner: Iterator[_Unread]) -> None:
        columnar, kinds, start = self._columnar, nodes.kinds, 0
        if not all(kinds):
            raise self._model.source.error(f"node {kinds.index('') + 1} of a graph has no `op_type`")
        undefined, first = self._resolve(nodes), graph.contents.rows(NODES).start
        # The nodes are added in runs, each up to one that holds subgraphs.
        runs = dict(graph.holders)
        runs.setdefault(len(kinds) - 1, 0)
        for last, held in runs.items():
            end, offset = last + 1, start - len(columnar.kinds)
            self._row_starts.append(len(columnar.kinds))
            self._row_owners.append((graph.contents.table, first + offset))
            if self._model.lines:
                self._lines += islice(self._model.lines, end - start)
            if undefined and undefined[0] < end:
                self._scopes.get(undefined[1], self._line(undefined[0] - offset))
            columnar.add_ops(kinds[start:end], nodes.slots, nodes.bounds[2 * start : 2 * end + 1])
            start, row = end, len(columnar.kinds) - 1
            for subgraph in islice(inner, held):
                self._add_region(subgraph, inner, row)

    def _resolve(self, nodes: Nodes) -> tuple[int, str] | None:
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
        node_keys = {table: table.node_keys() for table in {table for table, _ in self._row_owners}}
        runs = zip(self._row_owners, pairwise([*self._row_starts, len(columnar.kinds)]), strict=True)
        for (table, offset), (start, end) in runs:
            ops += node_keys[table][start + offset : end + offset]
        ops = list(zip(columnar.kinds, ops, repeat(repr(self._opsets))))
        spans = pairwise([*self._value_starts, len(columnar.names)])
        for contents, (start, end) in zip(self._value_owners, spans, strict=True):
            values += contents.value_keys(columnar.names[start:end])
        for row in compress(count(), map("Constant".__eq__, columnar.kinds)):
            for at, number in enumerate(columnar.slots[slice(*columnar.bounds[2 * row + 1 : 2 * row + 3])]):
                if number != OMITTED:
                    values[number] = ops[row], at, values[number]
        return ops, values

    def _describe_op(self, row: int, op: Op) -> None:
        table, offset = self._row_owners[bisect_right(self._row_starts, row) - 1]
        op.origin = node = table.nodes[row + offset]
        functions = self._model.defaults
        defaults = (
            functions.get(function_name(node.domain, node.op_type, node.overload)) if functions else None
        )
        op.attributes = NodeAttributes(node, self._opsets, defaults)
        if self._lines:
            op.line = self._line(row)

    def _describe_value(self, number: int, value: Value) -> None:
        contents = self._value_owners[bisect_right(self._value_starts, number) - 1]
        table, source, name, is_given = contents.table, self._model.source, value.name, not value.producer
        value.is_arg = is_given and name in contents.arguments
        if is_given and name in contents.sparse_rows:
            constants.describe_sparse(value, table.sparse[contents.sparse_rows[name]], source)
        elif is_given and name in contents.initializer_rows:
            constants.describe_tensor(value, table.initializers[contents.initializer_rows[name]], source)
        else:
            value.type = contents.stated_type(name) or value.type
            if value.producer and value.producer.kind == "Constant" and value.producer.results[0] is value:
                constants.describe_node(value, value.producer.origin, source)
        if value.is_const and (declared := contents.stated_type(name)):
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
