"""Resolves the nodes' names into a graph. Nodes may come in any order, and may form cycles.

`Op.origin` is the node's index in its list. `Region.origin` is the function's index in the library,
and None for the top graph.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, cached_property

from logicmatch.base import limits
from logicmatch.formats.common.source import Source
from logicmatch.formats.graphdef import registry
from logicmatch.formats.graphdef.attributes import make_type
from logicmatch.formats.graphdef.records import Body, Node, Ports
from logicmatch.ir.parts import Attribute, Op, Region, Type, Value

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

_Layout = tuple[Mapping[str, Attribute], list[Type], Ports]
"""A node's attributes with their defaults, and its results."""


class Linker:
    """The op definitions, types and warnings that all the bodies of a dump share."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.warnings: dict[str, None] = {}
        self.definitions: dict[str, registry.Definition | None] = {}
        self.types: dict[tuple[str | None, Attribute], Type] = {}
        self.producer = 0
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
    """A builder of the region of one graph or function."""

    def __init__(self, linker: Linker, body: Body, library_index: int | None) -> None:
        self._linker = linker
        self._error = linker.source.error
        self._body = body
        self._library_index = library_index
        self.absent: list[str] | None = None  # the inputs that no node makes, where that is allowed
        self._ops: dict[str, Op] = {}
        self._ports: dict[str, Ports] = {}
        self._tensors: dict[str, Value] = {}  # by the references that need no parsing
        # Nodes that are spelled alike share one dictionary of attributes.
        self._layouts: dict[tuple[str, int], _Layout] = {}

    def region(self) -> Region:
        body, tensors = self._body, self._tensors
        region = Region(self._arguments(), origin=self._library_index)
        region.ops = [self._op(node, index) for index, node in enumerate(body.nodes)]
        for node, op in zip(body.nodes, region.ops, strict=True):
            if self._library_index is not None:
                node.inputs = [each for name in node.inputs for each in self._spelled_out(name)]
            op.operands = [
                tensors.get(name) or self._tensor(name, node.line) for name in node.inputs if name[:1] != "^"
            ]
            if len(op.operands) < len(node.inputs):
                op.control_inputs = self._control_inputs(node)
            if _writes_first_operand(op.kind):
                op.writes = [value for value in op.operands[:1] if value is not None]
        for output in body.definition.outputs if body.definition else ():
            if output.name not in body.returns:
                raise self._error(f"function `{body.name}` has no `ret` for `{output.name}`", body.line)
            for name in self._spelled_out(body.returns[output.name]):
                region.outputs.append(tensors.get(name) or self._tensor(name, body.line))
        return region

    def _spelled_out(self, name: str) -> list[str]:
        """The name of each tensor that a reference such as `node:output` stands for."""
        node, _, output = name.partition(":")
        ports = self._ports.get(node, {}).get(output) if output else None
        if ports is None:
            return [name]
        self._linker.spare_results -= len(ports)
        if self._linker.spare_results < 0:
            raise self._error("the lists stand for far more tensors than the dump has text", self._body.line)
        return [f"{name}:{index}" for index in range(len(ports))]

    def _arguments(self) -> list[Value]:
        body, arguments = self._body, []
        for index, argument in enumerate(body.inputs):
            shape = _item(body.input_shapes.get(index), 0)
            if shape is None:
                shape = _item(body.attributes.get("_input_shapes"), index)
            value = Value(argument.name, self._linker.type(argument.dtype or None, shape), is_arg=True)
            self._tensors[argument.name] = self._tensors[f"{argument.name}:0"] = value
            arguments.append(value)
        return arguments

    def _op(self, node: Node, index: int) -> Op:
        name, kind = node.name, node.kind
        if not name or not kind:
            raise self._error(f"node {name or index} lacks its `{'op' if name else 'name'}`", node.line)
        if name in self._ops:
            raise self._error(f"two nodes are named `{name}`", node.line)
        attributes, types, node.ports = self._layouts.get((kind, id(node.attributes))) or self._layout(node)
        results = [Value(f"{name}:{port}" if port else name, type) for port, type in enumerate(types)]
        if results and (kind in _CONSTANTS or kind in _PLACEHOLDERS):
            self._mark_leaf(node, results[0])
        op = self._ops[name] = Op(kind, (), results, attributes, node.line, index)
        op.own_name = name
        if self._library_index is not None:
            self._ports[name] = node.ports
        elif results:
            self._tensors[name] = results[0]
        return op

    def _layout(self, node: Node) -> _Layout:
        definition, attributes = self._linker.definition(node.kind), node.attributes
        if definition and definition.defaults:
            attributes = {**definition.defaults, **attributes}
        defined = self._defined_results(node, definition, attributes) if definition else None
        dtypes, ports = defined or self._guessed_results(node)
        shapes = attributes.get("_output_shapes")
        types = [self._linker.type(dtype, _item(shapes, port)) for port, dtype in enumerate(dtypes)]
        # Longer lists of results must each be counted against the limit.
        if defined and len(types) <= 1:
            self._layouts[node.kind, id(node.attributes)] = attributes, types, ports
        return attributes, types, ports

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
        if result.type.shape is None:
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

    def _tensor(self, name: str, line: int | None) -> Value:
        reference = _REFERENCE.fullmatch(name)
        if reference is None or reference[1] not in self._ops:
            if reference and self.absent is not None:
                self.absent.append(name)
                return self._tensors.setdefault(name, Value(name, is_const=True))
            raise self._error(f"`{name}` is used but never defined", line)
        node, output, index = reference[1], reference[2], int(reference[3] or 0)
        op = self._ops[node]
        ports = self._ports.get(node, {}).get(output, range(0)) if output else range(len(op.results))
        result = op.results[ports[index]] if index < len(ports) else None
        if result is None:
            raise self._error(f"`{name}` is used, but {op.kind} `{node}` has no such result", line)
        return result

    def _control_inputs(self, node: Node) -> list[Op]:
        sources = []
        for name in dict.fromkeys(name[1:] for name in node.inputs if name[:1] == "^"):
            if name in self._ops:
                sources.append(self._ops[name])
            elif name not in self._tensors:  # waiting for a function's argument orders nothing
                raise self._error(f"`^{name}` is used but never defined", node.line)
        return sources


def _item(items: Attribute, index: int) -> Attribute:
    return items[index] if isinstance(items, tuple) and index < len(items) else None


def _dtype(value: Attribute) -> str | None:
    return value if isinstance(value, str) and not value.startswith("$") else None


@cache
def _writes_first_operand(kind: str) -> bool:
    return bool(_WRITES_FIRST_OPERAND.fullmatch(kind))
