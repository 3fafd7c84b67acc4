"""Turns lifted matches into a model's local functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.onnx.attributes import canonical_domain
from logicmatch.formats.onnx.meaning import FIRST_IR_WITH_DEFAULTS
from logicmatch.formats.onnx.write import protos
from logicmatch.formats.onnx.write.attributes import literal_attribute
from logicmatch.formats.onnx.write.names import OutputNames
from logicmatch.ir.edits import Edit, Lifted
from logicmatch.ir.parts import Attribute, Op, Region, Value, plain_attribute

MOST_FUNCTIONS = 10_000
"""ONNX's checker refuses a model with more."""

_DOMAIN = "logicmatch"
_FIRST_IR_WITH_FUNCTIONS = 8


class FunctionMaker:
    """Makes the function and the call of each lifted match.

    Where a function for each match would be too many, matches of one form share one.
    """

    def __init__(
        self,
        edit: Edit,
        model: Any,
        bodies: Mapping[Region, Any],
        old_nodes: Mapping[Op, Any],
        names: OutputNames,
    ) -> None:
        self._model, self._bodies, self._old_nodes, self._names = model, bodies, old_nodes, names
        count = sum(isinstance(item, Lifted) for item in edit.items())
        self._shares = len(model.functions) + count > MOST_FUNCTIONS
        self._shared: dict[object, str] = {}
        self._infos: dict[Region, dict[str, Any]] = {}
        self._tags: dict[object, Any] = {}
        if count and model.ir_version < _FIRST_IR_WITH_FUNCTIONS:
            for graph in bodies.values() if model.ir_version < FIRST_IR_WITH_DEFAULTS else ():
                _keep_weights_constant(graph)
            model.ir_version = _FIRST_IR_WITH_FUNCTIONS

    def call(self, lifted: Lifted, owners: list[Any]) -> Any:
        nodes = [self._old_nodes[op] for op in lifted.ops]
        domains = dict.fromkeys(canonical_domain(node.domain) for node in nodes)
        opsets = {domain: protos.imported(domain, owners) for domain in domains}
        references = {
            field.ref_attr_name: field.type
            for node in nodes
            for field in node.attribute
            if field.ref_attr_name
        }
        name = lifted.name
        if self._shares:
            name = self._shared.setdefault((_form(lifted, nodes), *opsets.values()), name)
        if name == lifted.name:
            self._define(lifted, nodes, opsets).attribute.extend(references)
        protos.imported(_DOMAIN, owners)
        inputs, outputs = [value.name for value in lifted.operands], [value.name for value in lifted.results]
        passed = [{"name": key, "ref_attr_name": key, "type": type_} for key, type_ in references.items()]
        return self._names.node(name, inputs, outputs, domain=_DOMAIN, attribute=passed)

    def _define(self, lifted: Lifted, nodes: Sequence[Any], opsets: Mapping[str, int]) -> Any:
        function = self._model.functions.add(
            domain=_DOMAIN,
            name=lifted.name,
            input=[value.name for value in lifted.operands],
            output=[value.name for value in lifted.results],
            node=nodes,
        )
        for domain, version in opsets.items():
            function.opset_import.add(domain=domain, version=version)
        # The text syntax has no metadata for a function, so the tags are also its attributes' defaults.
        for tag in ((key, plain_attribute(value)) for key, value in lifted.attributes.items()):
            if tag not in self._tags:
                self._tags[tag] = _tag(*tag)
            function.metadata_props.add(key=tag[0], value=str(tag[1]))
            function.attribute_proto.append(self._tags[tag])
        if not self._shares:
            infos = (self._info(value, lifted.ops[0].region) for value in _values(lifted))
            function.value_info.extend(info for info in infos if info is not None)
        return function

    def _info(self, value: Value, region: Region | None) -> Any:
        while region and (value.type.dtype or value.type.shape is not None):
            if region not in self._infos:
                body = self._bodies[region]
                is_graph = hasattr(body, "initializer")
                ends = (*map(protos.info_of, body.initializer), *body.input, *body.output) if is_graph else ()
                self._infos[region] = {info.name: info for info in (*body.value_info, *ends)}
            if value.name in self._infos[region]:
                return self._infos[region][value.name]
            region = region.parent.region if region.parent else None
        return None


def _tag(key: str, value: Attribute) -> Any:
    try:
        return literal_attribute(key, value)
    except (ValueError, OverflowError) as fault:
        raise LogicmatchError(
            f"the tag `{key}` cannot be written: {fault}", advice="Correct its value."
        ) from None


def _values(lifted: Lifted) -> list[Value]:
    return [*lifted.operands, *(value for op in lifted.ops for value in op.results if value)]


def _form(lifted: Lifted, nodes: Sequence[Any]) -> object:
    """A key that is equal for two matches that differ only in their names."""
    numbers = {value: number for number, value in enumerate([None, *_values(lifted)])}
    return (
        tuple(numbers[value] for value in lifted.results),
        *(
            (
                (node.domain, node.op_type, node.overload),
                tuple(numbers[value] for value in op.operands),
                tuple(numbers[value] for value in op.results),
                tuple(attribute.SerializeToString() for attribute in node.attribute),
            )
            for op, node in zip(lifted.ops, nodes, strict=True)
        ),
    )


def _keep_weights_constant(graph: Any) -> None:
    """Removes the initializers from a graph's inputs, because later IR versions let a caller feed those."""
    weights = {tensor.name for tensor in getattr(graph, "initializer", ())}
    if weights:
        protos.discard(graph.input, lambda info: info.name in weights)
