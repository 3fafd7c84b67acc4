"""Writes ONNX, binary or text."""

from __future__ import annotations

from logicmatch.edits import Edit
from logicmatch.graph import Op
from logicmatch.writers.onnx.model import edited_model


def write(edit: Edit) -> bytes:
    model = edited_model(edit)
    if edit.graph.source.is_binary:
        return bytes(model.SerializeToString())
    from onnx import printer

    return (printer.to_text(model) + "\n").encode()


def has_effects(op: Op) -> bool:
    return False
