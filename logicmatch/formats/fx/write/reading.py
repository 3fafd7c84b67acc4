"""Reads live FX graphs node by node, which is quicker than printing them, and knows custom ops' schemas."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import lru_cache, partial
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor, unset_fake_temporarily
from torch.fx.node import _get_qualified_name

from logicmatch.formats.common.source import Source
from logicmatch.formats.fx import schemas
from logicmatch.formats.fx.meaning import OUTERMOST, dialect
from logicmatch.formats.fx.read import nodes
from logicmatch.formats.fx.read.builder import Builder
from logicmatch.formats.fx.read.expressions import constructed
from logicmatch.formats.fx.read.locations import saved_location
from logicmatch.formats.fx.read.signatures import HELD_ROLES, static_layout
from logicmatch.formats.fx.read.sizes import SCALAR, detailed, known_ranges, size_attribute
from logicmatch.formats.fx.read.subgraphs import mark_subgraphs, mark_writing_calls
from logicmatch.formats.fx.write.drafts import Draft, Drafts
from logicmatch.ir import dims
from logicmatch.ir.dialect import Location
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Function, Op, Region, ShapeScope, Type, Value
from logicmatch.ir.tensors import Packed

CONSTANT_STEM = "_tensor_constant"
"""Tracing gives this name to a tensor that the code makes, and that nothing trains or loads."""

_SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


def graph_of(drafts: Drafts, source: Source, program: Any, frozen: bool) -> Graph:
    """The graph of some drafts. The `origin` of each op is its node.

    The numbers of parameters and buffers can change later, so they are read only if they are `frozen`.
    """
    scope, types = ShapeScope(), _Types()
    regions = {name: _region(draft, source, types, frozen) for name, draft in drafts.items()}
    mark_subgraphs(regions)
    mark_writing_calls(regions)
    if program is not None:
        ranges = {
            str(size): (_bound(one.lower), _bound(one.upper))
            for size, one in program.range_constraints.items()
        }
        scope.known.update(known_ranges(ranges))
        _attach_weights(regions[OUTERMOST], drafts[OUTERMOST], program, frozen)
    functions = [Function(name, region, scope=scope) for name, region in regions.items()]
    graph = Graph(functions, dialect=dialect(functions, _location, lambda part: {}))
    graph.file, graph.format, graph.source = source.name, "fx", source
    return graph


def kind_of(node: torch.fx.Node) -> str:
    if node.op == "call_function":
        return _function_kind(node.target)
    return f"Tensor.{node.target}" if node.op == "call_method" else str(node.op)


@lru_cache(maxsize=4096)
def _function_kind(target: Any) -> str:
    if isinstance(target, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        return str(target)
    return (
        nodes.op_kind(_get_qualified_name(target)) if hasattr(target, "__name__") else type(target).__name__
    )


def argument(given: Any) -> nodes.Argument:
    """A node's argument, as the reader of printed graphs has it."""
    if isinstance(given, torch.fx.Node):
        return nodes.Ref(given.name)
    if given is None or isinstance(given, int | float | str):
        return given
    if isinstance(given, list | tuple):
        return tuple([argument(item) for item in given])
    if isinstance(given, dict):
        return nodes.dictionary(list(map(argument, given)), tuple(map(argument, given.values())))
    if isinstance(given, slice):
        return constructed("slice", [None] * 3, tuple(map(argument, (given.start, given.stop, given.step))))
    if isinstance(given, torch.Tensor):
        return f"<tensor at {id(given):#x}>"
    return nodes.torch_constant(str(given))


class _Types(dict[Hashable, Type]):
    """The type of each fake result. Few differ, and printing a symbolic size is slow."""

    def of(self, fake: Any) -> Type:
        if isinstance(fake, torch.Tensor) and not fake.is_nested:
            strides = tuple(map(_expression, fake.stride())) if fake.layout is torch.strided else None
            return self[fake.dtype, tuple(map(_expression, fake.shape)), strides, fake.device]
        return self[(_expression(fake),)] if isinstance(fake, _SYMBOLIC) else UNKNOWN_TYPE

    def __missing__(self, key: Any) -> Type:
        if len(key) == 1:
            self[key] = detailed(SCALAR, size=size_attribute(_size(key[0])))
        else:
            dtype, shape, strides, device = key
            self[key] = detailed(
                Type(dtype_name(dtype), tuple(map(_size, shape))),
                strides=strides and tuple(size_attribute(_size(stride)) for stride in strides),
                device=str(device),
            )
        return self[key]


def type_of(fake: Any) -> Type:
    return _Types().of(fake)


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _expression(size: Any) -> Any:
    return size if type(size) is int else size.node.expr


@lru_cache(maxsize=4096)
def _size(expression: Any) -> dims.Size:
    return expression if type(expression) is int else dims.parse(str(expression))


def _bound(bound: Any) -> int | str:
    return int(bound) if str(bound).lstrip("-").isdigit() else "inf"


def _region(draft: Draft, source: Source, types: _Types, frozen: bool) -> Region:
    builder, paths = Builder(source), {}
    items: dict[str, list[str]] = {}  # the names of the results of each node that is seen to give several
    taken = _items_taken(draft)
    for node in draft.nodes:
        fake = draft.fake(node)
        if node.op == "placeholder":
            builder.add(nodes.Node(node.name, nodes.PLACEHOLDER, type=types.of(fake)))
        elif node.op == "get_attr":
            held, paths[node.name] = draft.attribute(node.target), node.target
            builder.add(nodes.Node(node.name, nodes.GET_ATTR, type=types.of(held if fake is None else fake)))
            if frozen or node.target.startswith(CONSTANT_STEM):
                _attach(builder.value(node.name), held)
        elif node.op == "output":
            builder.add(nodes.Node("", nodes.OUTPUT, [argument(draft.state(node).args[0])]))
        elif (item := item_of(draft, node)) and item[0].name in items:
            if (name := items[item[0].name][item[1]]) != node.name:
                builder.add(nodes.Node(node.name, nodes.ALIAS, [nodes.Ref(name)]))
        else:
            own, results = taken.get(node, {}), None
            if isinstance(fake, list | tuple) and own is not None:
                items[node.name] = [own.get(index, f"{node.name}[{index}]") for index in range(len(fake))]
                results = list(zip(items[node.name], map(types.of, fake), strict=True))
            _add_call(builder, draft, node, types.of(fake), results)
    builder.region.origin = paths
    return builder.region


def item_of(draft: Draft, node: torch.fx.Node) -> tuple[torch.fx.Node, int] | None:
    """The node and the index, if this one takes an item of another."""
    if node.op != "call_function" or kind_of(node) != nodes.GETITEM:
        return None
    whole, index = draft.state(node).args
    return (whole, index) if isinstance(whole, torch.fx.Node) and type(index) is int and index >= 0 else None


def _items_taken(draft: Draft) -> dict[torch.fx.Node, dict[int, str] | None]:
    """For each node with several results, the first node that takes each; or None if one reads them as a whole."""
    taken: dict[torch.fx.Node, dict[int, str] | None] = {}
    several = {node for node in draft.nodes if isinstance(draft.fake(node), list | tuple)}
    for node in draft.nodes if several else ():
        for whole in several.intersection(draft.inputs(node)):
            item, own = item_of(draft, node), taken.setdefault(whole, {})
            if item is None or own is None:
                taken[whole] = None
            else:
                own.setdefault(item[1], node.name)
    return taken


def _add_call(
    builder: Builder, draft: Draft, node: torch.fx.Node, stated: Type, results: list[tuple[str, Type]] | None
) -> None:
    state, kind, count = draft.state(node), kind_of(node), len(builder.region.ops)
    arguments = [argument(given) for given in state.args]
    keywords = {key: argument(given) for key, given in state.kwargs.items()}
    if node.op == "call_module":
        keywords["target"] = node.target
    schema = None if schemas.find(kind) else getattr(node.target, "_schema", None)
    names = [one.name for one in schema.arguments] if schema else []
    builder.add(nodes.Node(node.name, kind, arguments, keywords, stated, None, results, names, node))
    written: list[nodes.Argument] = []
    if schema and schema.is_mutable:
        given = dict(zip(names, arguments, strict=False)) | keywords
        written = [
            given.get(one.name) for one in schema.arguments if one.alias_info and one.alias_info.is_write
        ]
    elif node.op == "call_module" and getattr(draft.attribute(node.target), "inplace", False):
        written = arguments[:1]
    if written and count < len(builder.region.ops):
        op, named = builder.region.ops[-1], {ref.name for ref in nodes.refs(tuple(written))}
        op.writes = [builder.value(name) for name in sorted(named) if builder.defines(name)]


def _attach_weights(body: Region, draft: Draft, program: Any, frozen: bool) -> None:
    signature, held = program.graph_signature, program.state_dict | program.constants
    specs = {spec.arg.name: spec for spec in signature.input_specs if spec.kind.name in HELD_ROLES}
    changed = {spec.target for spec in signature.output_specs if spec.kind.name.endswith("_MUTATION")}
    for value in body.arguments:
        if value.name in draft.attributes:
            _attach(value, draft.attributes[value.name])
        elif spec := specs.get(value.name):
            is_made = spec.kind.name == "CONSTANT_TENSOR" and "lifted_tensor" in spec.target
            is_made = is_made or spec.target.startswith(CONSTANT_STEM)
            _attach(
                value, held.get(spec.target) if (frozen or is_made) and spec.target not in changed else None
            )


def _attach(value: Value, tensor: Any) -> None:
    """Gives a weight the way to its elements. Without a tensor, it is a weight whose elements are not shown."""
    if layout := static_layout(value):
        value.tensor = Packed(*layout, partial(_elements, tensor))
        value.scalar = value.tensor.scalar() if value.is_const else None


def _elements(tensor: Any) -> bytes | None:
    is_real = isinstance(tensor, torch.Tensor) and not isinstance(tensor, FakeTensor) and not tensor.is_meta
    if not is_real or tensor.layout is not torch.strided or tensor.is_quantized:
        return None
    with unset_fake_temporarily():
        return bytes(tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().tobytes())


def _location(op: Op) -> Location | None:
    meta: Mapping[str, Any] = op.source.origin.meta
    modules = [f",{path}" for path, _ in (meta.get("nn_module_stack") or {}).values()]
    saved = {"stack_trace": meta.get("stack_trace") or "", "nn_module_stack": ";".join(modules)}
    return saved_location(Op(op.kind, (), (), origin=saved))
