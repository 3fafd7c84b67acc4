"""What a dump says of a node beyond the plain values of its attributes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from logicmatch.formats.graphdef.attributes import dtype_name, make_type, plain, shape_of
from logicmatch.formats.graphdef.records import Body, Module, Node, WholeAttribute
from logicmatch.formats.graphdef.tensors import Stored
from logicmatch.ir.digests import digest
from logicmatch.ir.parts import ELEMENTS, UNREAD, Attribute, Op, Region
from logicmatch.ir.tensors import SMALL_ELEMENTS

FIRST_REFERENCE_DTYPE = 101


def node_of(modules: Sequence[Module], op: Op) -> Node:
    node: Node = _body_of(modules, op).nodes[op.origin]
    return node


def _body_of(modules: Sequence[Module], op: Op) -> Body:
    module, index = modules[op.region.function.module], op.region.origin
    return module.top if index is None else module.library[index]


def of_op(modules: Sequence[Module], op: Op) -> dict[str, Attribute]:
    if op.origin is None:
        return {}
    node, module = node_of(modules, op), modules[op.region.function.module]
    found: dict[str, Attribute] = {"device": node.device} if node.device else {}
    if op.region.origin is not None and node.name in _body_of(modules, op).control_returns:
        found["control_ret"] = True
    if op.region.origin is None and node.name in module.signatures:
        found["signature"] = tuple(sorted(module.signatures[node.name]))
    if node.guessed_outputs:
        found["outputs"] = node.guessed_outputs
    for whole in node.whole_attributes:
        found.update(_of_attribute(op, whole))
    return found


def restated(modules: Sequence[Module], owner: Op | Region) -> dict[str, str]:
    is_node = isinstance(owner, Op) and owner.origin is not None
    full_type = node_of(modules, owner).full_type if is_node and isinstance(owner, Op) else ""
    return {"experimental_type": full_type} if full_type else {}


def _of_attribute(op: Op, whole: WholeAttribute) -> Iterator[tuple[str, Attribute]]:
    key, value, whole_tensor = whole
    functions = [value.func] if value.HasField("func") else value.list.func
    if bound := tuple((name, plain(one.attr[name])) for one in functions for name in sorted(one.attr)):
        yield f"{key}.attributes", bound
    if value.type >= FIRST_REFERENCE_DTYPE:
        yield f"{key}.is_ref", True
    if value.list.tensor:
        # The elements of a large one were left in the file, with no way back to them.
        stated = tuple((_type(tensor), _elements(tensor)) for tensor in value.list.tensor)
        is_read = all(len(tensor.ListFields()) > 2 for tensor in value.list.tensor)
        yield f"{key}.{ELEMENTS}", stated if is_read else UNREAD
    if not value.HasField("tensor"):
        return
    result = next(iter(op.results), None)
    if not (key == "value" and result and result.is_const):
        yield from ((f"{key}.type", _type(value.tensor)), (f"{key}.{ELEMENTS}", _elements(whole_tensor())))
        return
    if _type(value.tensor) != str(result.type):
        yield "value.type", _type(value.tensor)
    if not _holds_numbers(value.tensor):
        yield ELEMENTS, _elements(whole_tensor())


def _type(tensor: Any) -> str:
    return str(make_type(dtype_name(tensor.dtype), shape_of(tensor.tensor_shape)))


def _holds_numbers(tensor: Any) -> bool:
    dtype = dtype_name(tensor.dtype)
    return not tensor.tensor_shape.unknown_rank and (dtype == "bool" or "int" in dtype or "float" in dtype)


def _elements(tensor: Any) -> Attribute:
    """A few as they are, and else a digest."""
    if _holds_numbers(tensor):
        stored = Stored(dtype_name(tensor.dtype), shape_of(tensor.tensor_shape) or (), lambda: tensor)
        if (numbers := stored.small()) is not None:
            return numbers
        if (held := digest(stored)) is not None:
            return held.hex()
    elif 0 < len(tensor.string_val) <= SMALL_ELEMENTS and not tensor.tensor_content:
        return tuple(str(item, "utf-8", "backslashreplace") for item in tensor.string_val)
    return sha256(tensor.SerializeToString(deterministic=True)).hexdigest()


def of_function(body: Body) -> dict[str, Attribute]:
    """A function's details: its signature, without the names of its arguments and results."""
    found = dict(body.details)
    if definition := body.definition:
        for key, ends in (("input_arg", definition.inputs), ("output_arg", definition.outputs)):
            found[key] = tuple(":".join(end[1:]).rstrip(":") for end in ends)
        found |= {
            f"attr.{key}": (sort, definition.defaults.get(key)) for key, sort in definition.sorts.items()
        }
        found |= {"is_stateful": definition.is_stateful, "is_ref": definition.has_references}
    return found
