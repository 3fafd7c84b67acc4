"""Resolves the nodes' names into a graph. Nodes may come in any order, and may form cycles.

`Op.origin` is the node's index in its list. `Region.origin` is the function's index in the library,
and None for the top graph.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from operator import eq

from logicmatch.base import limits
from logicmatch.formats.common.body_builder import describe_like
from logicmatch.formats.common.source import Source
from logicmatch.formats.graphdef import registry
from logicmatch.formats.graphdef.attributes import DTYPES, make_type
from logicmatch.formats.graphdef.records import Body, Node, Ports
from logicmatch.ir.columnar_body import ColumnarBody, Keys, int_array
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import Attribute, Op, Region, Type, Value
from logicmatch.ir.tensors import Tensor

_CONSTANTS = frozenset({"Const", "HostConst"})
_PLACEHOLDERS = frozenset({"Placeholder", "PlaceholderV2", "_Arg"})
_WRITES_FIRST_OPERAND = re.compile(
    r"Assign(Add|Sub)?(VariableOp)?|(Resource)?((Sparse)?Apply\w+|StridedSliceAssign"
    r"|Scatter(Nd)?(Update|Add|Sub|Mul|Div|Min|Max))"
)
# Up to this version of the format, a placeholder's empty shape meant an unknown one.
_LAST_PRODUCER_WITHOUT_SCALAR_PLACEHOLDERS = 21
# `node`, `node:1`, or in a function `node:output:1`, and `node:output` for all of that output.
_REFERENCE = re.compile(r"([^:]+)(?::([^:0-9][^:]*))?(?::([0-9]{1,9}))?")


@dataclass(slots=True, eq=False)
class _Layout:
    """What like nodes share: their attributes with the defaults, and a model of each result."""

    attributes: Mapping[str, Attribute]
    results: list[Value]
    ports: Ports


class Linker:
    """The op definitions, types and warnings that all the bodies of a dump share."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.warnings: dict[str, None] = {}
        self.definitions: dict[str, registry.Definition | None] = {}
        self.types: dict[tuple[str | None, Attribute], Type] = {}
        self.producer = 0
        # Of one module. Nodes that are spelled alike share one dictionary of attributes.
        self.layouts: dict[tuple[str, int], _Layout] = {}
        # A count is a few bytes, so without this a small file could ask for billions of results.
        self.spare_results = limits.RESULTS_PER_OP + len(source.data)

    def definition(self, kind: str) -> registry.Definition | None:
        if kind not in self.definitions:
            self.definitions[kind] = registry.registered(kind)
        return self.definitions[kind]

    def type(self, dtype: str | None, shape: Attribute) -> Type:
        return self.types.get((dtype, shape)) or self.types.setdefault(
            (dtype, shape), make_type(dtype, shape)
        )


class BodyLinker:
    """A builder of the columnar body of one graph or function. The `named` nodes have details by their names."""

    def __init__(self, linker: Linker, body: Body, library_index: int | None, named: Iterable[str]) -> None:
        self._linker = linker
        self._error = linker.source.error
        self._body, self._named = body, named
        self._library_index = library_index
        self.absent: list[str] | None = None  # the inputs that no node makes, where that is allowed
        self._columnar = ColumnarBody()
        self._rows: dict[str, int] = {}
        self._layouts: list[_Layout] = []  # for each row
        self._first_results: list[int] = []  # for each row, and one past the last
        self._models: list[Value] = []  # for each value
        self._tensors: dict[str, int] = {}  # by the references that need no parsing
        self._controls: dict[int, list[int]] = {}  # the rows that each row waits for

    def region(self) -> Region:
        body, columnar, outputs = self._body, self._columnar, list[int]()
        columnar.open(self._arguments(), origin=self._library_index)
        for node in body.nodes:
            self._define(node)
        self._first_results.append(len(self._models))
        self._add_edges()
        for output in body.definition.outputs if body.definition else ():
            if output.name not in body.returns:
                raise self._error(f"function `{body.name}` has no `ret` for `{output.name}`", body.line)
            outputs += (
                self._tensor(name, body.line) for name in self._spelled_out(body.returns[output.name])
            )
        columnar.close(outputs)
        named = [self._rows[name] for name in self._named if name in self._rows]
        columnar.keys = partial(_keys, columnar, self._layouts, self._models, named)
        describe_op = partial(_describe_op, body.nodes, self._layouts)
        self._region = lazy_body(columnar, describe_op, partial(describe_like, self._models))
        return self._region

    def control_edges(self) -> Iterator[tuple[Op, list[Op]]]:
        """Each op that has control inputs, with them. Columns hold no such edges, so ask once the graph is made."""
        op_in = self._region.op_in_row
        return ((op_in(row), list(map(op_in, sources))) for row, sources in self._controls.items())

    def _add_edges(self) -> None:
        firsts, slots, bounds = self._first_results, list[int](), [0]
        for row, node in enumerate(self._body.nodes):
            if self._library_index is not None:
                node.inputs = [each for name in node.inputs for each in self._spelled_out(name)]
            for name in node.inputs:
                if name[:1] != "^":
                    slots.append(self._tensor(name, node.line))
            if len(slots) - bounds[-1] < len(node.inputs):
                self._controls[row] = self._control_inputs(node)
            bounds.append(len(slots))
            slots += range(firsts[row], firsts[row + 1])
            bounds.append(len(slots))
        self._columnar.add_ops([node.kind for node in self._body.nodes], int_array(slots), int_array(bounds))

    def _ports(self, node: str) -> Ports:
        """Only a function's references name the outputs of a node."""
        is_known = self._library_index is not None and node in self._rows
        return self._layouts[self._rows[node]].ports if is_known else {}

    def _spelled_out(self, name: str) -> list[str]:
        """The name of each tensor that a reference such as `node:output` stands for."""
        node, _, output = name.partition(":")
        ports = self._ports(node).get(output) if output else None
        if ports is None:
            return [name]
        self._linker.spare_results -= len(ports)
        if self._linker.spare_results < 0:
            raise self._error("the lists stand for far more tensors than the dump has text", self._body.line)
        return [f"{name}:{index}" for index in range(len(ports))]

    def _arguments(self) -> list[int]:
        body, arguments = self._body, []
        for index, argument in enumerate(body.inputs):
            shape = _item(body.input_shapes.get(index), 0)
            if shape is None:
                shape = _item(body.attributes.get("_input_shapes"), index)
            value = Value(argument.name, self._linker.type(argument.dtype or None, shape), is_arg=True)
            arguments.append(number := self._add_value(argument.name, value))
            self._tensors[argument.name] = self._tensors[f"{argument.name}:0"] = number
        return arguments

    def _add_value(self, name: str, model: Value) -> int:
        self._models.append(model)
        return self._columnar.add_value(name)

    def _define(self, node: Node) -> None:
        name, kind, row = node.name, node.kind, len(self._layouts)
        if not name or not kind:
            raise self._error(f"node {name or row} lacks its `{'op' if name else 'name'}`", node.line)
        if self._rows.setdefault(name, row) != row:
            raise self._error(f"two nodes are named `{name}`", node.line)
        layout = self._linker.layouts.get((kind, id(node.attributes))) or self._layout(node)
        node.ports, first = layout.ports, len(self._models)
        self._layouts.append(layout)
        self._first_results.append(first)
        if results := layout.results:
            self._models += results
            self._columnar.names.append(name)
            if len(results) > 1:
                self._columnar.names += (f"{name}:{port}" for port in range(1, len(results)))
            if self._library_index is None:
                self._tensors[name] = first

    def _layout(self, node: Node) -> _Layout:
        definition, attributes = self._linker.definition(node.kind), node.attributes
        if definition and definition.defaults:
            attributes = {**definition.defaults, **attributes}
        defined = self._defined_results(node, definition, attributes) if definition else None
        dtypes, ports = defined or self._guessed_results(node)
        shapes = attributes.get("_output_shapes")
        results = [
            Value("", self._linker.type(dtype, _item(shapes, port))) for port, dtype in enumerate(dtypes)
        ]
        if results and (node.kind in _CONSTANTS or node.kind in _PLACEHOLDERS):
            self._mark_leaf(node, results[0])
        layout = _Layout(attributes, results, ports)
        # Longer lists of results must each be counted against the limit.
        if defined and len(results) <= 1:
            self._linker.layouts[node.kind, id(node.attributes)] = layout
        return layout

    def _mark_leaf(self, node: Node, result: Value) -> None:
        if node.kind in _CONSTANTS:
            result.is_const = True
            result.tensor = node.tensor
            shape: Attribute = node.tensor and node.tensor.shape
            if node.tensor and shape == ():
                number = node.attributes["value"]
                result.scalar = number if isinstance(number, int | float) else node.tensor.scalar()
        else:
            result.is_arg = True
            shape = node.attributes.get("shape")
            if shape == () and self._linker.producer <= _LAST_PRODUCER_WITHOUT_SCALAR_PLACEHOLDERS:
                shape = None
        # A constant's tensor wins over its `_output_shapes`, which may be stale.
        if result.type.shape is None or (result.tensor and _states_shape(result.tensor)):
            result.type = self._linker.type(result.type.dtype, shape)

    def _defined_results(
        self, node: Node, definition: registry.Definition, attributes: Mapping[str, Attribute]
    ) -> tuple[list[str | None], Ports] | None:
        """A node's result dtypes and ports, from its op's definition. None if a count is missing or generic."""
        dtypes: list[str | None] = []
        ports = {}
        for name, fixed, dtype_key, count_key, dtypes_key in definition.outputs:
            first = len(dtypes)
            dtype = fixed or _dtype(attributes.get(dtype_key))
            if dtypes_key:
                if not isinstance(listed := attributes.get(dtypes_key), tuple):
                    return None
                self._allow_results(node, len(listed))
                dtypes += map(_dtype, listed)
            elif count_key:
                if not isinstance(count := attributes.get(count_key), int):
                    return None
                self._allow_results(node, count)
                dtypes += [dtype] * count
            else:
                dtypes.append(dtype)
            ports[name] = range(first, len(dtypes))
        return dtypes, ports

    def _guessed_results(self, node: Node) -> tuple[list[str | None], Ports]:
        """The results of an op with no definition: those that the dump shows a trace of, and at least one."""
        used = self._used_outputs.get(node.name, {})
        if len(used) > 1:
            self._linker.warnings[f"op `{node.kind}` is not registered, so its results' order is a guess"] = (
                None
            )
        node.guessed_outputs = tuple(filter(None, sorted(used)))
        ports, count = {}, 0
        for output, length in sorted(used.items()):
            ports[output] = range(count, count + length)
            count += length
        shapes = node.attributes.get("_output_shapes")
        count = max(count, len(shapes) if isinstance(shapes, tuple) else 1)
        self._allow_results(node, count)
        return [None] * count, ports

    @cached_property
    def _used_outputs(self) -> dict[str, dict[str, int]]:
        """The number of tensors that each output of each node must have."""
        used: dict[str, dict[str, int]] = {}
        names = [name for node in self._body.nodes for name in node.inputs]
        for name in (*names, *self._body.returns.values()):
            if reference := _REFERENCE.fullmatch(name):
                lengths, output = used.setdefault(reference[1], {}), reference[2] or ""
                lengths[output] = max(lengths.get(output, 0), int(reference[3] or 0) + 1)
        return used

    def _allow_results(self, node: Node, count: int) -> None:
        self._linker.spare_results -= count
        if not 0 <= count <= limits.RESULTS_PER_OP or self._linker.spare_results < 0:
            raise self._error(f"`{node.name}` claims {count} results, which is past the limit", node.line)

    def _tensor(self, name: str, line: int | None) -> int:
        if name in self._tensors:
            return self._tensors[name]
        reference = _REFERENCE.fullmatch(name)
        if reference is None or reference[1] not in self._rows:
            if reference and self.absent is not None:
                self.absent.append(name)
                self._tensors[name] = self._add_value(name, Value(name, is_const=True))
                return self._tensors[name]
            raise self._error(f"`{name}` is used but never defined", line)
        node, output, index = reference[1], reference[2], int(reference[3] or 0)
        row = self._rows[node]
        results = range(*self._first_results[row : row + 2])
        ports = self._ports(node).get(output, range(0)) if output else range(len(results))
        if index >= len(ports):
            kind = self._body.nodes[row].kind
            raise self._error(f"`{name}` is used, but {kind} `{node}` has no such result", line)
        return results[ports[index]]

    def _control_inputs(self, node: Node) -> list[int]:
        sources = []
        for name in dict.fromkeys(name[1:] for name in node.inputs if name[:1] == "^"):
            if name in self._rows:
                sources.append(self._rows[name])
            elif name not in self._tensors:  # waiting for a function's argument orders nothing
                raise self._error(f"`^{name}` is used but never defined", node.line)
        return sources


def _describe_op(nodes: list[Node], layouts: list[_Layout], row: int, op: Op) -> None:
    node = nodes[row]
    op.attributes, op.line, op.origin, op.own_name = layouts[row].attributes, node.line, row, node.name
    if _writes_first_operand(op.kind):
        op.writes = [value for value in op.operands[:1] if value is not None]


def _keys(columnar: ColumnarBody, layouts: list[_Layout], models: list[Value], named: list[int]) -> Keys:
    """Nodes of one layout are alike, but for the `named` rows."""
    bounds = columnar.bounds
    lacks_operands = map(eq, bounds[::2], bounds[1::2])  # such a node writes nothing, whatever its kind
    ops: list[Hashable] = list(zip(layouts, lacks_operands, strict=True))
    values: list[Hashable] = list(models)
    for row in named:
        ops[row] = object()
        for number in columnar.slots[bounds[2 * row + 1] : bounds[2 * row + 2]]:
            values[number] = object()
    return ops, values


def _states_shape(tensor: Tensor) -> bool:
    """A tensor that was cleared to strip the weights has no dtype, and only looks like a scalar."""
    return tensor.dtype != DTYPES[0] and all(size >= 0 for size in tensor.shape)


def _item(items: Attribute, index: int) -> Attribute:
    return items[index] if isinstance(items, tuple) and index < len(items) else None


def _dtype(value: Attribute) -> str | None:
    return value if isinstance(value, str) and not value.startswith("$") else None


@cache
def _writes_first_operand(kind: str) -> bool:
    return bool(_WRITES_FIRST_OPERAND.fullmatch(kind))
