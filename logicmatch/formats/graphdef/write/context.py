"""Tracks the names by which the nodes of one edited body refer to values."""

from __future__ import annotations

from typing import Any

from logicmatch.formats.graphdef import messages, registry
from logicmatch.formats.graphdef.records import Module, Node
from logicmatch.formats.graphdef.write.body_plan import FindAttribute, NodeDef, body_of
from logicmatch.ir.edits import Edit, FreshNames
from logicmatch.ir.parts import Op, Region, Value


class Context:
    """The state of one body while it is written: its op definitions, and its values' references and dtypes."""

    def __init__(
        self, edit: Edit, region: Region, library: dict[str, registry.Definition | None], find: FindAttribute
    ) -> None:
        self.edit = edit
        self.find_attribute = find
        self.module: Module = edit.graph.origin[region.function.module]
        self.body = body_of(edit.graph.origin, region)
        self.is_top = region.origin is None
        self.kinds = {op.kind for op in region.ops}
        self.fresh = FreshNames({op.name for op in region.ops} | {value.name for value in region.arguments})
        self.library = library
        self.fetched = {name.removesuffix(":0") for name in self.module.fetched or () if self.is_top}
        # Of the values that new nodes make.
        self.makers: dict[Value, str] = {}
        self.references: dict[Value, str] = {}
        self.dtypes: dict[Value, str] = {}
        self._blank = messages.load(edit.graph.source).graph_def()

    def node(self, op: Op) -> Node:
        node: Node = self.body.nodes[op.origin]
        return node

    def definition(self, kind: str) -> registry.Definition | None:
        return self.library.get(kind) or self.module.definitions.get(kind) or registry.registered(kind)

    def dtype(self, value: Value) -> str | None:
        return self.dtypes.get(value) or value.type.dtype

    def maker(self, value: Value) -> str | None:
        """The name of the node that makes `value` after the edit."""
        return self.makers.get(value) or (value.producer.name if value.producer else None)

    def reference(self, value: Value) -> str:
        if value in self.references:
            return self.references[value]
        return value.name if self.is_top else self.reference_in_function(value)

    def reference_in_function(self, value: Value) -> str:
        """The name of one of the dump's values inside a function's body: `node:output:0`."""
        if value.producer is None:
            return value.name
        index, ports = port_of(value), self.node(value.producer).ports or {}
        for output, results in ports.items():
            if index in results:
                return ":".join(filter(None, (value.producer.name, output, str(index - results.start))))
        raise ValueError(f"{value.producer.kind} is not registered, so `{value.name}` has no known name")

    def place(self, value: Value, node: str, index: int, port: str) -> None:
        self.makers[value] = node
        self.references[value] = f"{node}:{port}" if not self.is_top else f"{node}:{index}" if index else node

    def new_node(self, name: str, kind: str, inputs: list[str], device: str) -> NodeDef:
        return self._blank.node.add(name=name, op=kind, input=inputs, device=device)

    def new_function(self) -> Any:
        return self._blank.library.function.add()


def port_of(value: Value) -> int:
    """The index of one of the dump's values among its op's results."""
    is_first = value.producer is None or value.producer.results[0] is value
    return 0 if is_first else int(value.name.rpartition(":")[2])
