"""A node's attributes, with its schema's defaults."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from logicmatch.formats.onnx import tensors
from logicmatch.ir.parts import Attribute, Placeholder, Referred, plain_attribute

FLOAT, INT, STRING, TENSOR, GRAPH, FLOATS, INTS, STRINGS, TENSORS, GRAPHS = range(1, 11)


class NodeAttributes(Mapping[str, Attribute]):
    """Converted on demand: most queries ask for none. A call has the `defaults` of its function."""

    __slots__ = ("_node", "_opsets", "_own_defaults")

    def __init__(
        self, node: Any, opsets: Mapping[str, int], defaults: Mapping[str, Attribute] | None
    ) -> None:
        self._node = node
        self._opsets = opsets
        self._own_defaults = defaults

    def __getitem__(self, key: str) -> Attribute:
        for attribute in self._node.attribute:
            if str(attribute.name) == key:
                if not attribute.ref_attr_name:
                    return _plain(attribute)
                reference = Referred(_plain(attribute))
                reference.default = self._defaults().get(key)
                return reference
        return self._defaults()[key]

    def __iter__(self) -> Iterator[str]:
        stated = [str(attribute.name) for attribute in self._node.attribute]
        return iter(dict.fromkeys([*stated, *self._defaults()]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return bool(self._node.attribute or self._defaults())

    def _defaults(self) -> Mapping[str, Attribute]:
        domain = canonical_domain(self._node.domain)
        return self._own_defaults or schema_defaults(self._node.op_type, self._opsets.get(domain, 0), domain)


def canonical_domain(domain: str) -> str:
    return "" if domain == "ai.onnx" else domain


def stated(attributes: Any) -> dict[str, Attribute]:
    return {str(attribute.name): _plain(attribute) for attribute in attributes}


@cache
def schema_of(op_type: str, version: int, domain: str) -> Any:
    """An op's schema, or None if the `onnx` package does not know it in this opset."""
    from onnx import defs

    try:
        return defs.get_schema(op_type, min(version, 2**31 - 1), domain)
    except (defs.SchemaError, TypeError):
        return None


@cache
def schema_defaults(op_type: str, version: int, domain: str) -> dict[str, Attribute]:
    """An op's defaults.

    They come from a table where it reaches, as `import onnx` takes longer than most queries do.
    """
    rows = _table()["runtime"].get(f"{domain}.{op_type}" if domain else op_type)
    if rows or (not domain and version <= _table()["opset"]):
        rows = rows or _table()["ops"].get(op_type, ())
        earlier = [defaults for since, defaults in rows if since <= version]
        return {name: plain_attribute(value) for name, value in earlier[-1].items()} if earlier else {}
    schema = schema_of(op_type, version, domain) if not domain or domain.startswith("ai.onnx") else None
    return defaults_in(schema) if schema else {}


@cache
def _table() -> Any:
    """Written by scripts/onnx_default_table.py."""
    return json.loads(Path(__file__).with_name("defaults.json").read_text(encoding="utf-8"))


def defaults_in(schema: Any) -> dict[str, Attribute]:
    defaults = {name: field.default_value for name, field in sorted(schema.attributes.items())}
    return {name: _plain(default) for name, default in defaults.items() if default.type}


def _plain(attribute: Any) -> Attribute:
    if attribute.ref_attr_name:
        return Placeholder(f"@{attribute.ref_attr_name}")
    kind = attribute.type
    if kind == FLOAT:
        return float(attribute.f)
    if kind == INT:
        return int(attribute.i)
    if kind == STRING:
        return str(attribute.s, "utf-8", "backslashreplace")
    if kind == TENSOR:
        return tensors.tensor_attribute(attribute.t)
    if kind in (FLOATS, INTS):
        return tuple(attribute.floats or attribute.ints)
    if kind == STRINGS:
        return tuple(str(text, "utf-8", "backslashreplace") for text in attribute.strings)
    if kind == TENSORS:
        return tuple(map(tensors.tensor_attribute, attribute.tensors))
    return str(attribute.g.name) if kind == GRAPH else type(attribute).AttributeType.Name(kind).lower()
