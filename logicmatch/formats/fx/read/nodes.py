"""Defines the FX node that each form of dump is first read into."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from logicmatch.formats.fx import schemas
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import UNKNOWN_TYPE, Type

# Kinds of node that are no ops. An alias and the output hold what they stand for as arguments.
PLACEHOLDER, GET_ATTR, ALIAS, OUTPUT = "<placeholder>", "<get_attr>", "<alias>", "<output>"
GETITEM = "operator.getitem"

# ExecuTorch wraps each op of torch's registry, and keeps its name and its meaning.
_EDGE_OP = re.compile(r"executorch[._]exir[._]dialects[._](?:edge|backend)[._]_ops([._])(.+)")
_NAME_WITHOUT_DOTS = re.compile(
    r"(quantized_decomposed|dim_order_ops|executorch_prim|et_vk|cortex_m|[^_]+)_(.+?)_((?:Tensor|Scalar)\w*|[^_]+)"
)


@dataclass(slots=True)
class Ref:
    """A use of the node of this name."""

    name: str


Argument = Ref | Scalar | str | tuple["Argument", ...] | None


class Fields(tuple[Argument, ...]):
    """The items of a dictionary, a slice or a named tuple that holds values. `maker` is empty for a dictionary."""

    maker: str
    keys: tuple[Argument, ...]  # None for an item that has none


def with_fields(maker: str, keys: Sequence[Argument], items: Sequence[Argument]) -> Fields:
    fields = Fields(items)
    fields.maker, fields.keys = maker, tuple(keys)
    return fields


def dictionary(keys: Sequence[Argument], values: tuple[Argument, ...]) -> Argument:
    return with_fields("", keys, values) if refs(values) else tuple(zip(keys, values, strict=True))


def template(argument: Argument) -> str:
    """The nesting of an argument as text, with `%` for each value or literal."""
    if not isinstance(argument, tuple):
        return "None" if argument is None else "%"
    if not isinstance(argument, Fields):
        return f"[{', '.join(map(template, argument))}]"
    pairs = zip(argument.keys, argument, strict=True)
    items = ", ".join(template(item) if key is None else f"{key}={template(item)}" for key, item in pairs)
    return f"{argument.maker}({items})" if argument.maker else f"{{{items}}}"


@dataclass(slots=True)
class Node:
    """One node of an FX graph.

    Only an archive states `items`, the parts of a tuple-valued node, `argument_names` and `metadata`.
    """

    name: str
    kind: str
    arguments: Sequence[Argument] = ()
    keywords: Mapping[str, Argument] = field(default_factory=dict)
    type: Type = UNKNOWN_TYPE
    line: int | None = None
    items: Sequence[tuple[str, Type]] | None = None
    argument_names: Sequence[str] = ()
    metadata: object = None


def op_kind(target: str) -> str:
    """The op kind for a node's target.

    `torch.ops.aten.add.Tensor` is `aten.add.Tensor`, and `_operator.add` is `operator.add`.
    """
    if target.startswith("torch.ops."):
        return target[10:]
    if edge := _EDGE_OP.fullmatch(target):
        return edge[2] if edge[1] == "." else _with_dots(edge[2])
    return target[1:] if target.startswith("_operator.") else target.removeprefix("builtins.")


def _with_dots(name: str) -> str:
    """Restores an edge op's dots: generated code writes `aten._softmax.default` as `aten__softmax_default`."""
    if kind := schemas.kinds_without_dots().get(name):
        return kind
    parts = _NAME_WITHOUT_DOTS.fullmatch(name)
    return ".".join(parts.groups()) if parts else name


def refs(argument: Argument) -> list[Ref]:
    if isinstance(argument, tuple):
        return [ref for item in argument for ref in refs(item)]
    return [argument] if isinstance(argument, Ref) else []


def torch_constant(text: str) -> str:
    """The plain name of a torch constant, such as `float32` for `torch.float32`."""
    if text.startswith("torch.") and text[6:].isidentifier():
        return text[6:]
    return op_kind(text) if text.startswith("torch.ops.") else text
