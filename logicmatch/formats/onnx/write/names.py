"""Names the values and nodes of an edited model. A graph's outputs keep their names."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from logicmatch.formats.onnx import attributes as kinds
from logicmatch.formats.onnx.messages import messages
from logicmatch.ir.edits import Edit, FreshNames, is_new
from logicmatch.ir.parts import Value


def name_takers(edit: Edit) -> dict[Value, Value]:
    """Maps each replaced output to the older value that can take its name, if one can.

    That value must be made in the same graph, and be no output itself. Other outputs need an Identity.
    """
    taken: dict[Value, Value] = {}
    outputs = [(old.producer, old) for old in edit.replacements if old.returned and old.producer]
    returned = {region: set(region.outputs) for region in {op.region for op, _ in outputs}}
    for op, old in sorted(outputs, key=lambda pair: (pair[0].kind != "Identity", pair[0].id)):
        new = edit.replacements[old]
        is_local = not is_new(new) and new.producer is not None and new.producer.region is op.region
        if is_local and old in returned[op.region] and not new.returned:
            taken.setdefault(new, old)
    return {old: new for new, old in taken.items()}


class OutputNames:
    """The names in the written model. `renamed` holds the dump's values whose names change."""

    def __init__(self, edit: Edit, bodies: Iterable[Any], old_nodes: Iterable[Any]) -> None:
        used = {value.name for value in edit.graph.values}
        for body in bodies:
            used.update(tensor.name for tensor in getattr(body, "initializer", ()))
            used.update(tensor.values.name for tensor in getattr(body, "sparse_initializer", ()))
            used.update(info.name for info in body.value_info)
        self.fresh = FreshNames(used)
        self._fresh_node = FreshNames({node.name for node in old_nodes})
        self.name_takers = name_takers(edit)
        self.renamed = {new: old.name for old, new in self.name_takers.items()}
        for old in sorted((old for old in edit.replacements if old.returned), key=lambda old: old.id):
            if old.producer not in edit.removed:
                self.renamed[old] = self.fresh(f"{old.name}_replaced")
        self._new: dict[Value, str] = {}

    def of(self, value: Value | None) -> str:
        if value is None:
            return ""
        if not is_new(value):
            return self.renamed.get(value, value.name)
        if value not in self._new:
            self._new[value] = self.fresh(value.name)
        return self._new[value]

    def node(self, op_type: str, inputs: Sequence[str], outputs: Sequence[str], **fields: Any) -> Any:
        name = self._fresh_node("_".join([op_type, *outputs[:1]]))
        return messages().NodeProto(name=name, op_type=op_type, input=inputs, output=outputs, **fields)

    def constant(self, tensor: Any) -> Any:
        value = {"name": "value", "type": kinds.TENSOR, "t": tensor}
        node = self.node("Constant", [], [tensor.name], attribute=[value])
        node.attribute[0].t.ClearField("name")
        return node
