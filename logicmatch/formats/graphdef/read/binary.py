"""Reads a binary GraphDef or SavedModel."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

from logicmatch.formats.common.logs.modules import ModuleList
from logicmatch.formats.common.source import Source
from logicmatch.formats.common.wire import parse_without_weights, with_weights
from logicmatch.formats.graphdef import messages
from logicmatch.formats.graphdef.attributes import plain
from logicmatch.formats.graphdef.read import entries
from logicmatch.formats.graphdef.read.modules import link
from logicmatch.formats.graphdef.records import Body, Module, Node
from logicmatch.ir.graph import Graph

_WEIGHTS = {
    "TensorProto": ("tensor_content", "half_val", "float_val", "double_val", "int_val", "int64_val"),
}
# A SavedModel opens with its schema version, a number; a GraphDef has no number as its first field.
_SCHEMA_VERSION_TAG = b"\x08"


class _Cache(NamedTuple):
    """Most attributes, and most nodes past their inputs, repeat an earlier one to the byte."""

    attributes: dict[tuple[str, bytes], entries.Entry]
    nodes: dict[Hashable, Node]


def read(source: Source) -> Graph:
    message = empty_message(source)
    is_saved_model = hasattr(message, "meta_graphs")
    parse_without_weights(source, message, _WEIGHTS)
    modules = (
        [_meta_graph(each, source) for each in message.meta_graphs]
        if is_saved_model
        else [_module(message, source)]
    )
    listed = ModuleList(source)
    listed.titles += [module.title for module in modules]
    return link(source, modules, listed)


def empty_message(source: Source) -> Any:
    """A SavedModel or a GraphDef, whichever `source` holds."""
    classes = messages.load(source)
    return classes.saved_model() if source.data[:1] == _SCHEMA_VERSION_TAG else classes.graph_def()


def _meta_graph(meta_graph: Any, source: Source) -> Module:
    module = _module(meta_graph.graph_def, source)
    module.title = ", ".join(meta_graph.meta_info_def.tags)
    module.fetched = set()
    module.assets = [asset.filename for asset in meta_graph.asset_file_def]
    for key, signature in meta_graph.signature_def.items():
        entries.add_signature(module, key, signature)
    entries.add_definitions(module, meta_graph.meta_info_def.stripped_op_list)
    return module


def _module(graph_def: Any, source: Source) -> Module:
    cache = _Cache({}, {})
    return Module(
        top=Body(nodes=[_node(node_def, cache, source) for node_def in graph_def.node]),
        library=[_function(function_def, cache, source) for function_def in graph_def.library.function],
        producer=graph_def.versions.producer if graph_def.HasField("versions") else None,
        min_consumer=graph_def.versions.min_consumer,
        gradients=[(one.function_name, one.gradient_func) for one in graph_def.library.gradient],
    )


def _function(function_def: Any, cache: _Cache, source: Source) -> Body:
    function = Body(
        nodes=[_node(node_def, cache, source) for node_def in function_def.node_def],
        returns=dict(function_def.ret),
        control_returns=set(function_def.control_ret.values()),
        attributes={key: plain(function_def.attr[key]) for key in sorted(function_def.attr)},
    )
    entries.set_signature(function, function_def.signature)
    for index, argument in sorted(function_def.arg_attr.items()):
        for key in sorted(argument.attr):
            entries.add_argument_attribute(function, index, key, plain(argument.attr[key]))
    for index, resource in sorted(function_def.resource_arg_unique_id.items()):
        function.details[f"resource_arg_unique_id.{index}"] = resource
    return function


def _node(node_def: Any, cache: _Cache, source: Source) -> Node:
    attributes, name, kind, inputs = node_def.attr, node_def.name, node_def.op, node_def.input[:]
    # A protobuf map's order changes from run to run.
    encoded = [(key, attributes[key].SerializeToString()) for key in sorted(attributes)]
    if like := cache.nodes.get(spelling := (node_def.device, *encoded)):
        return like.copied(name, kind, inputs, None)
    node = cache.nodes[spelling] = Node(name, kind, inputs, {}, device=node_def.device)
    for key, data in encoded:
        if (key, data) not in cache.attributes:
            whole_tensor = partial(with_weights, attributes[key].tensor, source)
            cache.attributes[key, data] = entries.entry(key, attributes[key], whole_tensor)
        entries.add_entry(node, cache.attributes[key, data])
    return node
