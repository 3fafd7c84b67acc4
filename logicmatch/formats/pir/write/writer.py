"""Writes printed PIR, by patching the dump's lines."""

from __future__ import annotations

from logicmatch.formats.pir.write.printer import patched_log
from logicmatch.formats.writing import Writer
from logicmatch.ir.edits import Edit


class PirWriter(Writer):
    """The writer of printed PIR."""

    def write(self, edit: Edit) -> bytes:
        return patched_log(edit).encode()


WRITER = PirWriter()
