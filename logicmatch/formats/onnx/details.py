"""What a model says of a value or a node beyond what its type and its attributes show."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from logicmatch.formats.common.details import detailed
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx import tensors
from logicmatch.formats.onnx.attributes import (
    FLOAT,
    FLOATS,
    GRAPH,
    GRAPHS,
    INT,
    INTS,
    STRING,
    STRINGS,
    canonical_domain,
)
from logicmatch.ir.digests import digest
from logicmatch.ir.parts import ELEMENTS, UNREAD, Attribute, Op, Type
from logicmatch.ir.tensors import SMALL_ELEMENTS

_PLAIN = frozenset({FLOAT, INT, STRING, GRAPH, FLOATS, INTS, STRINGS, GRAPHS})
_CONSTANT_KEYS = ("value", "sparse_value")


def stated_type(proto: Any) -> Type:
    """A sequence, a map, an optional or a sparse tensor has its text as the detail `type`."""
    type_ = tensors.value_type(proto)
    is_whole = proto.HasField("tensor_type") and (type_.dtype or not proto.tensor_type.elem_type)
    return type_ if is_whole else detailed(type_, {"type": _type_text(proto)})


def _type_text(proto: Any) -> str:
    kind = proto.WhichOneof("value") or ""
    inner: Any = getattr(proto, kind, None)
    name = kind.removesuffix("_type")
    if name in ("sequence", "optional"):
        return f"{name}({_type_text(inner.elem_type)})"
    if name == "map":
        return f"map({_dtype(inner.key_type)}, {_type_text(inner.value_type)})"
    if name.endswith("tensor"):
        text = str(Type(_dtype(inner.elem_type), tensors.shape_of(inner)))
        return text if name == "tensor" else f"{name}({text})"
    return f"{name}({inner.domain}.{inner.name})" if name == "opaque" else "?"


def _dtype(code: int) -> str:
    return tensors.DTYPES.get(code, f"dtype{code}")


def strings(items: Any) -> Attribute:
    """A few short ones as they are, and else their digest."""
    if len(items) <= SMALL_ELEMENTS:
        return tuple(str(item, "utf-8", "backslashreplace") for item in items)
    from hashlib import sha256  # which loads OpenSSL

    return sha256(repr(list(items)).encode()).hexdigest()


def of_op(source: Source, opsets: Mapping[str, int], op: Op) -> dict[str, Attribute]:
    """The details of an op. `opsets` are the model's, which a function may depart from."""
    if (node := op.origin) is None:
        return {}
    found: dict[str, Attribute] = {}
    for attribute in node.attribute:
        if attribute.type not in _PLAIN and (op.kind != "Constant" or attribute.name not in _CONSTANT_KEYS):
            found |= of_attribute(source, attribute)
    domain = canonical_domain(node.domain)
    for entry in getattr(op.region.function.body.origin, "opset_import", ()):
        if canonical_domain(entry.domain) == domain and entry.version != opsets.get(domain, entry.version):
            found["opset"] = entry.version
    if node.overload:
        found["overload"] = str(node.overload)
    if node.device_configurations:
        found["sharding"] = _sharding(node)
    return found


def _sharding(node: Any) -> str:
    """A node's device configurations, with each tensor's place among its operands and results for its name."""
    copy = type(node)(device_configurations=node.device_configurations)
    rename_in_sharding(copy, {name: f"#{place}" for place, name in enumerate([*node.input, *node.output])})
    return " ".join(str(copy).split())


def rename_in_sharding(node: Any, names: Mapping[str, str]) -> None:
    for configuration in node.device_configurations:
        for spec in configuration.sharding_spec:
            spec.tensor_name = names.get(spec.tensor_name, spec.tensor_name)


def of_attribute(source: Source, attribute: Any) -> dict[str, Attribute]:
    """The plain value of an attribute leaves out a tensor's dtype or its elements, and all of a type."""
    held = [attribute.t] * attribute.HasField("t") + [*attribute.tensors]
    sparse = [attribute.sparse_tensor] * attribute.HasField("sparse_tensor") + [*attribute.sparse_tensors]
    held += [part for one in sparse for part in (one.values, one.indices)]
    types = [*map(_type_text, [attribute.tp] * attribute.HasField("tp") + [*attribute.type_protos])]
    types += [*(str(tensors.tensor_type(one)) for one in held), *(str([*one.dims]) for one in sparse)]
    found: dict[str, Attribute] = {f"{attribute.name}.type": ", ".join(types)} if types else {}
    if held:
        elements = tuple(_elements(source, one) for one in held)
        found[f"{attribute.name}.{ELEMENTS}"] = (
            UNREAD if None in elements else elements[0] if len(held) == 1 else elements
        )
    return found


def _elements(source: Source, proto: Any) -> Attribute:
    if proto.string_data:
        return strings(proto.string_data)
    tensor = tensors.elements(proto, source)
    if tensor and (numbers := tensor.small()) is not None:
        return numbers
    held = digest(tensor) if tensor else None
    return None if held is None else held.hex()
