"""Reads the `#[metadata]` tail: a table of nodes that holds what `meta[kind][i]` refers to."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from logicmatch.base.errors import ParseError
from logicmatch.formats.tvm.read.lines import Lines, check_depth
from logicmatch.formats.tvm.read.saved_tensors import LAYOUT_FAULTS, Saved, saved_tensor
from logicmatch.formats.tvm.relay.read.notation import number
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute


class Metadata:
    """A module's table of nodes. The methods raise one of `LAYOUT_FAULTS` where it is corrupt."""

    def __init__(self, lines: Lines) -> None:
        self._saved = _take_json(lines)
        self._nodes: list[Any] = self._saved["nodes"]
        root = self._nodes[self._saved["root"]]
        self._entries: dict[str, int] = {
            f"meta[{kind}][{position}]": index
            for kind, array in zip(root.get("keys", ()), root.get("data", ()), strict=True)
            for position, index in enumerate(self._nodes[array]["data"])
        }
        self._listed = set(self._entries.values())
        self._values: dict[int, Attribute] = {}

    def constant(self, reference: str) -> Saved:
        node = self._nodes[self._index(reference)]
        with suppress(*LAYOUT_FAULTS):
            return saved_tensor(self._saved["b64ndarrays"][int(node["attrs"]["data"])])
        return UNKNOWN_TYPE, None

    def resolve(self, value: Attribute) -> Attribute:
        """An attribute's value, with the numbers, strings and lists that it refers to in place."""
        if isinstance(value, tuple):
            return tuple(map(self.resolve, value))
        if isinstance(value, str) and value in self._entries:
            plain = self._value(self._entries[value])
            return value if plain == self._nodes[self._entries[value]]["type_key"] else plain
        return value

    def fields(self, reference: str, defaults: Mapping[str, Attribute]) -> dict[str, Attribute]:
        """The attributes in an entry such as `meta[relay.attrs.BatchMatmulAttrs][0]`."""
        index = self._index(reference)
        texts: dict[str, str] = self._nodes[index].get("attrs", {})
        children = self._children(index, set(texts.values()))
        fields: dict[str, Attribute] = {}
        for key, text in texts.items():
            default, parsed = defaults.get(key, ""), number(text)
            if parsed is None:
                fields[key] = text
            elif isinstance(default, bool):
                fields[key] = bool(parsed[0])
            elif default is None or isinstance(default, tuple) or (default == "" and text in children):
                fields[key] = self._value(int(text))
            else:
                fields[key] = parsed[0]
        return fields

    def _children(self, index: int, texts: set[str]) -> set[str]:
        """The fields of a node that point to others. They look like numbers, but children come right after a node."""
        children = set()
        index += 1
        while str(index) in texts and index < len(self._nodes) and index not in self._listed:
            children.add(str(index))
            end = index
            while index <= end:
                end = max([end, *self._nodes[index].get("data", ())])
                index += 1
        return children

    def _index(self, reference: str) -> int:
        if reference not in self._entries:
            raise ParseError(f"the metadata that ends here has no `{reference}`")
        return self._entries[reference]

    def _value(self, index: int, depth: int = 1) -> Attribute:
        """A node as a plain value, or else the name of its kind."""
        check_depth(depth)
        node = self._nodes[index]
        if node["type_key"] == "Array":
            # Shared arrays could stand for far more items than the table has, so each is spelled out once.
            if depth > 2 and index in self._values:
                return "Array"
            if index not in self._values:
                self._values[index] = tuple([self._value(item, depth + 1) for item in node.get("data", ())])
            return self._values[index]
        if "repr_str" in node:
            return str(node["repr_str"])
        parsed = number(node.get("attrs", {}).get("value", ""))
        return parsed[0] if parsed else str(node["type_key"]) or None


def _take_json(lines: Lines) -> Any:
    parts = [lines.take_inside("the metadata")]
    closing = parts[0].replace("{", "}")
    while parts[0].strip() == "{" and parts[-1] != closing:
        parts.append(lines.take_inside("the metadata"))
    try:
        return json.loads("".join(parts))
    except (ValueError, RecursionError):
        raise ParseError("the metadata that ends here is not valid JSON") from None
