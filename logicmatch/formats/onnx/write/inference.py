"""Finds the types that a model does not state, with ONNX's shape inference."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from logicmatch.base import limits
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import CODES, DTYPES
from logicmatch.formats.onnx.write import large_weights, protos
from logicmatch.formats.onnx.write.calls import calls_by_function
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Value

Types = dict[str, Any]
"""TypeProtos by name. None where two branches give one name different types."""

Signature = tuple[str | None, ...]

_FEW_FUNCTIONS = 200


def faults() -> tuple[type[Exception], ...]:
    """The exceptions that the checker, shape inference and the converter raise."""
    from onnx import checker, shape_inference, version_converter

    own = checker.ValidationError, shape_inference.InferenceError, version_converter.ConvertError
    return (*own, ValueError, RuntimeError, IndexError)


def check_nodes(nodes: Iterable[Any], ir_version: int, opsets: Mapping[str, int]) -> None:
    """Raises for a node that does not fit its op's schema."""
    from onnx import checker

    context = checker.C.CheckerContext()
    context.ir_version, context.opset_imports = ir_version, dict(opsets)
    for node in nodes:
        checker.check_node(node, context)


def inlined_if_many_functions(model: Any) -> Any:
    """The model with its functions inlined, if it has many: inference copies their table at each call."""
    if len(model.functions) > _FEW_FUNCTIONS:
        from onnx import inliner

        with suppress(*faults()):
            return inliner.inline_local_functions(model)
    return model


def types_in(graph: Any, is_nested: bool = True, only: Container[str] | None = None) -> Types:
    def wanted(entries: Any) -> Any:
        return entries if only is None else [entry for entry in entries if entry.name in only]

    types: Types = {}
    for body in protos.bodies_in(graph) if is_nested else [graph]:
        own = {tensor.name: protos.type_of(tensor) for tensor in wanted(body.initializer)}
        infos = (info for group in (body.value_info, body.input, body.output) for info in wanted(group))
        own |= {info.name: type_ for info in infos if (type_ := info.type).WhichOneof("value")}
        own |= dict.fromkeys(name for name in own.keys() & types.keys() if own[name] != types[name])
        types |= own
    return types


def inferred(model: Any, only: Container[str] | None = None) -> Types:
    """The types that inference finds in the main graph of a model without weights."""
    from onnx import shape_inference

    with suppress(*faults()):
        model = shape_inference.infer_shapes(inlined_if_many_functions(model))
    return types_in(model.graph, only=only)


def dtype_of(type_: Any) -> str | None:
    return DTYPES.get(type_.tensor_type.elem_type) if type_ else None


def tensor_type(dtype: str) -> Any:
    return messages().TypeProto(tensor_type={"elem_type": CODES[dtype]})


class Functions:
    """Infers a model's functions one at a time, each as if it were a graph."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._by_name = {(f.domain, f.name, f.overload): f for f in model.functions}

    def types(self, function: Any, signature: Signature) -> Types:
        stated = {info.name: info.type for info in function.value_info}
        inputs = [
            {"name": name, "type": stated.get(name) or (tensor_type(dtype) if dtype else None)}
            for name, dtype in zip(function.input, signature, strict=True)
        ]
        graph = {"node": function.node, "input": inputs, "value_info": function.value_info}
        opsets = protos.opsets_of(self._model) | protos.opsets_of(function)
        model = messages().ModelProto(
            ir_version=self._model.ir_version,
            opset_import=[{"domain": domain, "version": version} for domain, version in opsets.items()],
            graph=graph,
            functions=self._called_by(function),
        )
        types = inferred(model)
        nodes = (node for body in protos.bodies_in(function) for node in body.node)
        if any(attribute.ref_attr_name for node in nodes for attribute in node.attribute):
            # Inference reads a reference as zero, so only the dtypes can be trusted.
            return {name: tensor_type(dtype) for name in types if (dtype := dtype_of(types[name]))}
        return types

    def _called_by(self, function: Any) -> list[Any]:
        found, pending = {}, [function]
        while pending:
            for node in (node for body in protos.bodies_in(pending.pop()) for node in body.node):
                key = (node.domain, node.op_type, node.overload)
                if key in self._by_name and key not in found:
                    found[key] = self._by_name[key]
                    pending.append(found[key])
        return list(found.values())


class InputTypes:
    """The types of the model as it was read. Nothing is inferred until an unstated dtype is needed."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._tables: dict[Function, list[Types]] = {}
        self._depth = 0

    def dtypes(self, value: Value, function: Function) -> list[str | None]:
        """The dtypes of a value: in a function, one for each way in which the function is called."""
        if value.type.dtype:
            return [value.type.dtype]
        return list(dict.fromkeys(dtype_of(types.get(value.name)) for types in self._tables_of(function)))

    def of(self, value: Value, function: Function) -> Any:
        """The TypeProto of a value, if it has just one."""
        first, *others = self._tables_of(function)
        return None if others else first.get(value.name)

    def of_early(self, values: Iterable[Value]) -> dict[Value, Any]:
        """The TypeProtos of those of these values that the main graph makes. No later node is inferred."""
        main = self._graph.functions[0]
        made = {value: op.id for value in values if (op := value.producer) and op.region is main.body}
        if main in self._tables or not made or len(self._graph.regions) > len(self._graph.functions):
            return {}
        model = self._fresh_model()
        del model.graph.node[max(made.values()) + 1 :]
        types = inferred(model, {value.name for value in made})
        return {value: types.get(value.name) for value in made}

    def signatures(self, function: Function) -> list[Signature]:
        """The dtypes of a function's arguments, for each way in which it is called."""
        arguments = function.body.arguments
        unknown = [(None,) * len(arguments)]
        if all(value.type.dtype for value in arguments):
            return [tuple(value.type.dtype for value in arguments)]
        found = (
            (*_dtypes_in(types, call.operands), *unknown[0])[: len(arguments)]
            for call in self._calls[function]
            for types in self._tables_of(call.region.function)
        )
        return list(dict.fromkeys(found)) or list(unknown)

    def _tables_of(self, function: Function) -> list[Types]:
        if function not in self._tables:
            self._tables[function] = [{}]  # what a recursive call finds
            if function is self._graph.functions[0]:
                self._tables[function] = [inferred(self.model)]
            elif self._depth < limits.NESTING:
                self._depth += 1
                proto, signatures = self._protos[function], self.signatures(function)
                self._tables[function] = [self._functions.types(proto, each) for each in signatures]
                self._depth -= 1
        return self._tables[function]

    @cached_property
    def model(self) -> Any:
        return self._fresh_model()

    def _fresh_model(self) -> Any:
        return protos.weightless(large_weights.parsed(self._graph.source), bool(self._graph.companions))

    @cached_property
    def _functions(self) -> Functions:
        return Functions(self.model)

    @cached_property
    def _protos(self) -> dict[Function, Any]:
        return dict(zip(self._graph.functions[1:], self.model.functions, strict=True))

    @cached_property
    def _calls(self) -> defaultdict[Function, list[Op]]:
        return calls_by_function(self._graph)


def _dtypes_in(types: Types, values: Iterable[Value | None]) -> Sequence[str | None]:
    return [value.type.dtype or dtype_of(types.get(value.name)) if value else None for value in values]
