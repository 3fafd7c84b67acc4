"""Holds a dump's content, and makes errors that point into it."""

from __future__ import annotations

import mmap
import os
import weakref
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.formats.common.cleaning import clean

_ADVICE = "Check that this is a whole dump, as the framework wrote it, or write it again."
_Stamp = tuple[int, int, int]


class Source:
    """A dump's name and content. A large file is mapped, so that weights that nothing reads are never loaded.

    `infer` asks the reader for the types that its format's own tools can add.
    """

    def __init__(self, name: str, data: bytes | mmap.mmap, infer: bool = False) -> None:
        self.name = name
        self._data = data
        self._mapped: tuple[int, _Stamp] | None = None
        self._companions: dict[str, _Stamp | None] = {}
        self.infer = infer
        self.frozen = False  # whether types may rest on the defaults of inputs
        self.folder: Path | None = None  # where the files that it refers to lie, if it is a file itself
        self.attached: dict[str, bytes | bytearray] = {}  # such files that are not on disk yet
        self.is_binary = False  # set once its format is known
        self.reader = ""  # and so is this: the module that reads its form
        self.read_only_as: str | None = None  # what to call it, if no writer can give it back in this form
        self.encoded = b""  # the binary form of an ONNX text, which is quicker to parse again
        self.writer: Any = None  # its own, if it stands for a live object that is changed in place
        self.known_spans: dict[object, Any] = {}  # the cache of `logs.splitter.split`

    @classmethod
    def mapped(cls, name: str, descriptor: int, infer: bool) -> Source:
        source = cls(name, mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ), infer)
        # The file is known by a descriptor: another may take its name, and that does a mapping no harm.
        source._mapped = os.dup(descriptor), _stamp(descriptor)
        weakref.finalize(source._data, os.close, source._mapped[0])
        return source

    @property
    def data(self) -> bytes | mmap.mmap:
        self.check()
        return self._data

    def check(self) -> None:
        """Refuses a mapped file that was written since. Call it before reading a view of `data` that was kept."""
        if self._mapped and _stamp(self._mapped[0]) != self._mapped[1]:
            raise _changed(self.name)

    def note_companions(self, names: Iterable[str]) -> None:
        """Records the state of files in `folder` that are read later, so that a change to one is noticed."""
        for name in names if self.folder else ():
            try:
                self._companions[name] = _stamp(Path(self.folder or "", name))
            except (OSError, ValueError):
                self._companions[name] = None

    def check_companion(self, name: str, descriptor: int) -> None:
        if self._companions.get(name) not in (None, _stamp(descriptor)):
            raise _changed(str(Path(self.name).parent / name))

    @cached_property
    def text(self) -> str:
        """The content as cleaned text, with the file's own line numbers."""
        if len(self.data) > limits.TEXT_BYTES:
            raise self.error(
                f"a text dump may hold {limits.TEXT_BYTES >> 20} MiB at most",
                advice="Split the log, or print the dump without its weights.",
            )
        return clean(str(self.data, "utf-8-sig", "backslashreplace"))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset into `text` of each of `lines`, and of the line that would follow."""
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def line_counter(self) -> LineCounter:
        return LineCounter(self.text)

    def error(
        self, cause: str, line: int | None = None, column: int | None = None, advice: str = _ADVICE
    ) -> DumpError:
        excerpt = self.lines[line - 1] if line and line <= len(self.lines) else None
        return DumpError(cause, file=self.name, line=line, column=column, excerpt=excerpt, advice=advice)

    def error_at(self, offset: int, cause: str, advice: str = _ADVICE) -> DumpError:
        """An error at an offset into `text`."""
        line = self.line_counter().at(offset)
        return self.error(cause, line, offset - self.text.rfind("\n", 0, offset), advice)

    def cut_short(self, unfinished: str, last_line: int | None = None) -> DumpError:
        """An error at the last line, for a dump that ends inside `unfinished`, such as "function main"."""
        line = last_line or self.line_counter().at(len(self.text.rstrip()))
        return self.error(f"the dump is cut short: it ends inside {unfinished}", line)

    def too_deep(self, line: int | None = None) -> DumpError:
        return self.error(f"regions or brackets nest more than {limits.NESTING} deep", line)


def _stamp(file: int | Path) -> _Stamp:
    status = os.stat(file)  # noqa: PTH116 (takes a descriptor)
    return status.st_ino, status.st_size, status.st_mtime_ns


def _changed(file: str) -> DumpError:
    return DumpError(
        "this file was written after it was loaded, so its weights are no longer the graph's",
        file=file,
        advice="Load it again. To keep both graphs, save the new model under another name.",
    )


class LineCounter:
    """A map from offsets in a text to line numbers, which takes linear time when offsets mostly rise."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def at(self, offset: int) -> int:
        if offset >= self._offset:
            self._line += self._text.count("\n", self._offset, offset)
        else:
            self._line -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line
