"""Writes Relay text. A lifted match is an inline `fn` with its attributes, as TVM's partitioner makes it."""

from __future__ import annotations

from logicmatch.edits import Edit
from logicmatch.writers.relay.printer import RelayPrinter, has_effects

__all__ = ["has_effects", "write"]


def write(edit: Edit) -> bytes:
    return RelayPrinter(edit).dump()
