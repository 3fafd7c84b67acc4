"""Helpers that walk, copy and trim a ModelProto."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx.attributes import GRAPH, GRAPHS, canonical_domain
from logicmatch.formats.onnx.messages import messages

# Shape inference reads the elements of smaller initializers.
_WEIGHT_ELEMENTS = 4096

FIRST_IR_WITH_PLAIN_INITIALIZERS = 4


def parsed(source: Source) -> Any:
    """A fresh copy of the model. The reader's own may lack weights, or hold inferred shapes."""
    if source.encoded or source.is_binary:
        return messages().ModelProto.FromString(source.encoded or memoryview(source.data))
    from logicmatch.formats.onnx.read.text import parse

    return parse(source)[0]


def subgraphs(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        if attribute.type in (GRAPH, GRAPHS) and not attribute.ref_attr_name:
            yield from [attribute.g] if attribute.type == GRAPH else attribute.graphs


def bodies_in(*tops: Any) -> Iterator[Any]:
    """The given graphs or functions, and the graphs nested in them."""
    pending = list(reversed(tops))
    while pending:
        yield (body := pending.pop())
        pending += [graph for node in body.node if node.attribute for graph in subgraphs(node)]


def tensors_in(model: Any) -> Iterator[Any]:
    """A model's tensors: initializers, the parts of sparse ones, and tensors in attributes."""
    for body in bodies_in(model.graph, *model.functions):
        yield from getattr(body, "initializer", ())
        sparse = list(getattr(body, "sparse_initializer", ()))
        attributes = [attribute for node in body.node for attribute in node.attribute]
        for attribute in (*attributes, *getattr(body, "attribute_proto", ())):
            yield from [attribute.t] if attribute.HasField("t") else attribute.tensors
            sparse += (
                [attribute.sparse_tensor] if attribute.HasField("sparse_tensor") else attribute.sparse_tensors
            )
        yield from (part for tensor in sparse for part in (tensor.values, tensor.indices))


def discard(entries: Any, is_gone: Callable[[Any], bool]) -> None:
    """Removes entries from a repeated field, without copying those that stay."""
    for index in reversed([index for index, entry in enumerate(entries) if is_gone(entry)]):
        del entries[index]


def set_nodes(graph: Any, nodes: list[Any]) -> None:
    """Makes these a graph's nodes. Those that it has already are moved, as a copy would take their subgraphs along."""
    own = {id(node): node for node in graph.node}
    placed = []
    for node in nodes:
        if own.pop(id(node), None) is None:
            graph.node.append(node)
            node = graph.node[-1]
        placed.append(node)
    places = {id(node): place for place, node in enumerate(placed)}
    graph.node.sort(key=lambda node: places.get(id(node), len(placed)))
    del graph.node[len(placed) :]


def info_of(tensor: Any) -> Any:
    return messages().ValueInfoProto(name=tensor.name, type=type_of(tensor))


def type_of(tensor: Any) -> Any:
    """A tensor's TypeProto. Tensors of one type share it, so it must not be changed."""
    return _tensor_type(tensor.data_type, *tensor.dims)


@lru_cache(maxsize=1024)
def _tensor_type(code: int, *sizes: int) -> Any:
    shape = {"dim": [{"dim_value": size} for size in sizes]}
    return messages().TypeProto(tensor_type={"elem_type": code, "shape": shape})


def is_weight(tensor: Any) -> bool:
    return bool(tensor.data_location) or math.prod(tensor.dims) > _WEIGHT_ELEMENTS


def weightless(model: Any, has_external: bool) -> Any:
    """The model as the checker and shape inference need it: its weights are inputs, and it names no file."""

    def fields(message: Any, left_out: str) -> dict[str, Any]:
        return {field.name: value for field, value in message.ListFields() if field.name != left_out}

    initializers = model.graph.initializer
    if not has_external and not any(map(is_weight, initializers)):
        return model
    copy = messages().ModelProto(**fields(model, "graph"), graph=fields(model.graph, "initializer"))
    inputs = {info.name for info in model.graph.input}
    copy.graph.initializer.extend(tensor for tensor in initializers if not is_weight(tensor))
    copy.graph.input.extend(
        info_of(tensor) for tensor in initializers if is_weight(tensor) and tensor.name not in inputs
    )
    for tensor in tensors_in(copy) if has_external else ():
        if tensor.data_location:
            del tensor.external_data[:]
            # The checker takes this for data in memory, and looks for no file.
            tensor.external_data.add(key="location", value="#")
    return copy


def opsets_of(owner: Any) -> dict[str, int]:
    return {canonical_domain(opset.domain): opset.version for opset in owner.opset_import}


def imported(domain: str, owners: list[Any]) -> int:
    """Makes sure that a function and its model import `domain`, and gives the version."""
    found = [opsets_of(owner).get(domain) for owner in owners]
    version = next(filter(None, found), 1)
    for owner, own_version in zip(owners, found, strict=True):
        if own_version is None:
            owner.opset_import.add(domain=domain, version=version)
    return version
