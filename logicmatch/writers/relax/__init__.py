"""Writes Relax as TVMScript. A lifted match is a private function of its module."""

from __future__ import annotations

from logicmatch.edits import Edit
from logicmatch.writers.relax.calls import has_effects
from logicmatch.writers.relax.objections import objection_in
from logicmatch.writers.relax.printer import RelaxPrinter

__all__ = ["has_effects", "objection_in", "write"]


def write(edit: Edit) -> bytes:
    return RelaxPrinter(edit).dump()
