"""Applies an edit to a fresh copy of the ModelProto, which keeps all that the edit does not touch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.onnx.details import rename_in_sharding
from logicmatch.formats.onnx.write import large_weights, protos
from logicmatch.formats.onnx.write.functions import FunctionMaker
from logicmatch.formats.onnx.write.literals import tensor_of
from logicmatch.formats.onnx.write.names import OutputNames
from logicmatch.formats.onnx.write.nodes import NodeMaker
from logicmatch.formats.onnx.write.weights import Weights
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp, NewTensor
from logicmatch.ir.parts import Op, Region, Value


class Editor:
    """Applies one edit. `model` is the edited model, and `maker` knows its new nodes."""

    def __init__(self, edit: Edit) -> None:
        self.edit, self.model = edit, large_weights.parsed(edit.graph.source)
        self._bodies: dict[Region, Any] = {}
        self._nodes: dict[Op, Any] = {}
        self.tops = dict(zip(edit.graph.functions, [self.model.graph, *self.model.functions], strict=True))
        self._holders = {region.parent for region in edit.graph.regions}
        for function, proto in self.tops.items():
            self._index(function.body, proto)
        self.names = OutputNames(edit, self._bodies.values(), self._nodes.values())
        self._weights = Weights(edit, self.model)
        self._functions = FunctionMaker(edit, self.model, self._bodies, self._nodes, self.names)
        self.maker = NodeMaker(edit, self.model, self._nodes, self.names, self._weights)
        self.new_nodes: list[Any] = []
        self._rename()
        self._drop_unused()
        constants = self._add_tensors()
        # Inner regions first: lifting a node copies it, subgraphs and all.
        for region in sorted(self._bodies, key=lambda region: -region.id):
            outputs = [value for value in dict.fromkeys(region.outputs) if value in edit.replacements]
            if region in edit.bodies or region in constants or outputs:
                self._refill(region, constants.get(region, []), outputs)
        self._weights.finish()

    def node_of(self, op: Op) -> Any:
        return self._nodes[op]

    def _index(self, region: Region, proto: Any) -> None:
        self._bodies[region] = proto
        self._nodes.update(zip(region.ops, proto.node, strict=True))
        for op in filter(self._holders.__contains__, region.ops):
            for inner, graph in zip(op.regions, protos.subgraphs(self._nodes[op]), strict=True):
                self._index(inner, graph)

    def _rename(self) -> None:
        edit, names = self.edit, self.names
        readers = edit.rewired().union(*(value.users for value in names.renamed))
        for op in sorted(readers - edit.removed, key=lambda op: op.id):
            node, inputs = self._nodes[op], [names.of(v and edit.replacements.get(v, v)) for v in op.operands]
            if node.device_configurations:
                rename_in_sharding(node, dict(zip(node.input, inputs, strict=False)))
            node.input[:] = inputs
        for value, name in names.renamed.items():
            if value.producer:
                node, index = self._nodes[value.producer], value.producer.results.index(value)
                rename_in_sharding(node, {node.output[index]: name})
                node.output[index] = name

    def _drop_unused(self) -> None:
        dead: defaultdict[Region, set[str]] = defaultdict(set)
        declared: dict[Region, set[str]] = {}
        for value in self.edit.unused:
            for region in value.users[0].region.outwards():
                if region not in declared:
                    body = self._bodies[region]
                    declared[region] = {tensor.name for tensor in getattr(body, "initializer", ())}
                    declared[region] |= {t.values.name for t in getattr(body, "sparse_initializer", ())}
                if value.name in declared[region]:
                    dead[region].add(value.name)
                    break
        for region, names in dead.items():
            self._weights.drop(self._bodies[region], names)

    def _add_tensors(self) -> dict[Region, list[Any]]:
        """Adds the computed constants as initializers. A function has none, so this gives Constant nodes for those."""
        edit = self.edit
        readers = {new: old.producer for old, new in edit.replacements.items() if isinstance(new, NewTensor)}
        for op in edit.items():
            if isinstance(op, NewOp):
                readers |= {value: op for value in op.operands if isinstance(value, NewTensor)}
        constants: defaultdict[Region, list[Any]] = defaultdict(list)
        for value in edit.tensors():
            reader, array = readers[value], value.data
            assert reader is not None and array is not None
            try:
                tensor = tensor_of(self.names.of(value), array)
            except ValueError as fault:
                raise LogicmatchError(str(fault), advice="Cast the constant to another dtype.") from None
            if reader.region.function is edit.graph.functions[0]:
                self._weights.add(tensor)
            else:
                constants[reader.region.function.body].append(
                    self.names.constant(self._weights.placed(tensor))
                )
        return constants

    def _refill(self, region: Region, nodes: list[Any], outputs: list[Value]) -> None:
        proto, names, edit = self._bodies[region], self.names, self.edit
        is_main = region.function is edit.graph.functions[0]
        owners = [self.model] if is_main else [self.tops[region.function], self.model]
        items: Iterable[Item] = edit.bodies.get(region, region.ops)
        made: set[Value | None] = set(outputs)
        for item in items:
            if isinstance(item, Lifted):
                nodes.append(self._functions.call(item, owners))
                made.update(item.results)
            elif isinstance(item, NewOp):
                new = self.maker.nodes(item, owners)
                nodes += new
                self.new_nodes += new
                made.update(item.results)
            else:
                nodes.append(self._nodes[item])
        for value in outputs:
            if value not in names.name_takers:
                protos.imported("", owners)
                nodes.append(names.node("Identity", [names.of(edit.replacements[value])], [value.name]))
        protos.set_nodes(proto, nodes)
        if proto.value_info:
            kept = set(items)
            gone = {v.name for op in region.ops if op not in kept for v in op.results if v and v not in made}
            gone |= {names.name_takers[value].name for value in outputs if value in names.name_takers}
            old_count = len(proto.value_info)
            proto.value_info.extend([info for info in proto.value_info if info.name not in gone])
            del proto.value_info[:old_count]
