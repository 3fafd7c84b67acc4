"""Reads the constants that `show_meta=True` prints above a module."""

from __future__ import annotations

import json
from typing import Any

from logicmatch.base.errors import ParseError
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.read.saved_tensors import LAYOUT_FAULTS, Saved, saved_tensor

_CLOSING = '""")'


def read_constants(start: str, lines: Lines) -> dict[str, Saved]:
    """Takes the rest of the metadata, and gives each tensor by the text that refers to it."""
    parts = [start]
    while not parts[-1].endswith(_CLOSING):
        parts.append(lines.take_inside("the metadata"))
    escaped = "".join(parts).removesuffix(_CLOSING)
    try:
        saved = json.loads(escaped.replace('\\"', '"').replace("\\\\", "\\"), strict=False)
    except (ValueError, RecursionError):
        raise ParseError("the metadata that ends here is not valid JSON") from None
    try:
        return _tensors(saved["nodes"], saved["root_index"])
    except LAYOUT_FAULTS:
        # The layout changes between releases, and the module reads just as well without it.
        return {}


def _tensors(nodes: list[Any], root: int) -> dict[str, Saved]:
    tensors = {}
    entries = nodes[root]["data"]
    for key, array in zip(entries[::2], entries[1::2], strict=True):
        for index, constant in enumerate(nodes[array]["data"]):
            fields = nodes[constant].get("data")
            held = fields.get("value", fields.get("data")) if isinstance(fields, dict) else constant
            if isinstance(held, int) and nodes[held]["type"] == "ffi.Tensor":
                tensors[f'metadata["{nodes[key]["data"]}"][{index}]'] = saved_tensor(nodes[held]["data"])
    return tensors
