"""Builds the NodeDefs of a replacement's ops. Raises ValueError for an op that cannot be written."""

from __future__ import annotations

import re
from collections.abc import Mapping

from logicmatch.base.spelling import did_you_mean
from logicmatch.formats.graphdef.registry import Definition
from logicmatch.formats.graphdef.write import encoding
from logicmatch.formats.graphdef.write.body_plan import NodeDef
from logicmatch.formats.graphdef.write.context import Context
from logicmatch.formats.graphdef.write.inference import Inferred, infer
from logicmatch.ir.edits import NewConstant, NewOp, NewTensor
from logicmatch.ir.parts import Attribute

_OP_NAME = re.compile(r"[A-Za-z_][\w>]*", re.ASCII)
_FRAMES = frozenset({"Enter", "RefEnter"})
# The reader's plain value says all there is to say of these.
_PLAIN_SORT = re.compile(r"(?:list\()?(?:int|float|bool|type)\)?")


def declare(context: Context, op: NewOp, name: str) -> Inferred:
    """Settles a new op's attributes, and the names and dtypes of its results."""
    if None in op.operands:
        raise ValueError("TensorFlow has no omitted operands")
    dtypes = [None if isinstance(v, NewConstant) else context.dtype(v) for v in filter(None, op.operands)]
    definition = context.definition(op.kind)
    inferred = infer(op, definition, dtypes) if definition else _as_given(context, op)
    for index, value in enumerate(op.results):
        if value:
            context.place(value, name, index, inferred.ports[index])
            context.dtypes[value] = inferred.result_dtypes[index]
    return inferred


def build(context: Context, op: NewOp, inferred: Inferred, name: str, device: str) -> list[NodeDef]:
    """The nodes of a new op: a Const for each literal, then the op itself."""
    nodes, inputs = [], []
    for value, dtype in zip(filter(None, op.operands), inferred.operand_dtypes, strict=True):
        if isinstance(value, NewConstant):
            nodes.append(
                context.new_node(context.fresh(f"{name}/Const"), "Const", _frame(context, op), device)
            )
            _set(nodes[-1], "dtype", dtype, "type")
            _set(nodes[-1], "value", value.literal, "tensor", dtype)
            inputs.append(nodes[-1].name + ("" if context.is_top else ":output:0"))
        else:
            if isinstance(value, NewTensor) and value not in context.references:
                nodes.append(constant(context, value, f"{name}/Const", _frame(context, op), device))
            inputs.append(context.reference(value))
    node = context.new_node(name, op.kind, inputs or _frame(context, op), device)
    encoding.note_shapes(node.attr, [value.type for value in op.results if value])
    _set_attributes(context, node, op, inferred.attributes, context.definition(op.kind))
    return [*nodes, node]


def constant(context: Context, value: NewTensor, stem: str, waits: list[str], device: str) -> NodeDef:
    node = context.new_node(context.fresh(stem), "Const", waits, device)
    encoding.encode_computed(node.attr["value"].tensor, value)
    _set(node, "dtype", value.type.dtype, "type")
    context.place(value, node.name, 0, "output:0")
    return node


def _as_given(context: Context, op: NewOp) -> Inferred:
    if not _OP_NAME.fullmatch(op.kind):
        raise ValueError("TensorFlow's op names hold only letters, digits and `_`")
    if not context.is_top:
        raise ValueError(
            "it is not registered, and inside a function its outputs must be named as registered"
        )
    context.edit.warnings.append(f"op `{op.kind}` is not registered, so it has only the attributes given")
    dtypes = [
        context.dtype(value)
        or (encoding.natural_dtype(value.literal) if isinstance(value, NewConstant) else "")
        for value in filter(None, op.operands)
    ]
    return Inferred(dict(op.attributes), dtypes, [""] * len(op.results), [""] * len(op.results))


def _frame(context: Context, op: NewOp) -> list[str]:
    """The control inputs that put a new node in the right loop frame.

    A node with no inputs lies outside every lowered loop, unless it waits for a node inside.
    """
    if context.kinds.isdisjoint(_FRAMES):
        return []
    for value in op.operands:
        if value and (maker := context.maker(value)):
            return [f"^{maker}"]
    raise ValueError("it reads no value, so it cannot be placed inside or outside this graph's lowered loops")


def _set_attributes(
    context: Context,
    node: NodeDef,
    op: NewOp,
    attributes: Mapping[str, Attribute],
    definition: Definition | None,
) -> None:
    sorts = definition.sorts if definition else {}
    for key, value in attributes.items():
        if definition and key not in sorts and not key.startswith("_"):
            raise ValueError(
                f"it has no attribute `{key}`. {did_you_mean(key, set(sorts)) or ''}".rstrip(". ")
            )
        sort = sorts.get(key, "")
        is_generic = isinstance(value, str) and value.startswith("$")
        if key in op.carried and (is_generic or not _PLAIN_SORT.fullmatch(sort)):
            original = context.find_attribute(*op.carried[key])
            if original is not None and (is_generic or _fits(original.WhichOneof("value"), sort)):
                node.attr[key].CopyFrom(original)
                continue
        dtype = attributes.get("dtype")
        _set(node, key, value, sort, dtype if isinstance(dtype, str) else None)


def _fits(field: str | None, sort: str) -> bool:
    return not sort or field == ("s" if sort == "string" else sort.partition("(")[0])


def _set(node: NodeDef, key: str, value: Attribute, sort: str, dtype: str | None = None) -> None:
    node.attr[key].Clear()
    try:
        encoding.encode(node.attr[key], value, sort or encoding.guessed_sort(key, value), dtype)
    except ValueError as fault:
        raise ValueError(f"`{key}` cannot be {value!r}: {fault}") from None
