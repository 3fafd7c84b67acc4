"""Writes printed PIR, by patching the dump's lines."""

from __future__ import annotations

from logicmatch.formats.pir.write.printer import Printer
from logicmatch.formats.writing import Writer
from logicmatch.ir.edits import Edit


class PirWriter(Writer):
    def write(self, edit: Edit) -> bytes:
        return "\n".join(Printer(edit).log()).encode()


WRITER = PirWriter()
