"""Reads a .pt2 archive. Its pickles are never opened, and its weights only when they are asked for."""

from __future__ import annotations

import io
import json
import lzma
import mmap
import re
import zipfile
import zlib
from functools import cached_property
from typing import IO, cast

from logicmatch.base import limits
from logicmatch.base.errors import NotADumpError
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.meaning import dialect
from logicmatch.formats.fx.read.locations import saved_location
from logicmatch.formats.fx.read.saved import read_program
from logicmatch.formats.fx.read.signatures import Signatures
from logicmatch.formats.fx.read.weights import Weights
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function

_PROGRAM = re.compile(r"(?:[^/]+/)?(?:models/([^/]+)|serialized_exported_program)\.json")
_PT2_ENTRY = re.compile(rb"/(?:data/(?:weights|constants|sample_inputs)|models)/|serialized_|/archive_format")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError, RuntimeError)
_NAME_OFFSET = 30
_ADVICE = "Save the program again with torch.export.save."


def read(source: Source) -> Graph:
    functions: list[Function] = []
    programs, read_entry, signatures = _programs(source), _EntryReader(source), Signatures()
    for module, (entry, content) in enumerate(programs.items()):
        try:
            functions += read_program(
                json.loads(content), module, source, Weights(entry, read_entry), signatures
            )
        except json.JSONDecodeError as fault:
            raise source.error(f"{entry} is not valid JSON: {fault}", advice=_ADVICE) from None
        except RecursionError:
            raise source.too_deep() from None
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as fault:
            raise source.error(f"{entry} is no exported program: {fault!r}", advice=_ADVICE) from None
    titles = [entry.rpartition("/")[2].removesuffix(".json") for entry in programs]
    return Graph(
        functions, titles if len(titles) > 1 else [""], dialect=dialect(functions, saved_location, signatures)
    )


def _programs(source: Source) -> dict[str, bytes]:
    data = source.data
    try:
        with _open(source) as archive:
            entries = [entry for entry in archive.infolist() if _PROGRAM.fullmatch(entry.filename)]
            if not any(name.endswith(("archive_format", "_program.json")) for name in archive.namelist()):
                entries = []
            if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
                raise source.error(
                    f"an archive's graphs may unpack to {limits.UNPACKED_BYTES >> 20} MiB at most"
                )
            # Asking for the stated size stops the unpacking there, even if the directory lies.
            programs = {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (*_ZIP_FAULTS, OverflowError):
        name_length = int.from_bytes(data[26:28], "little")
        if source.name.endswith(".pt2") or _PT2_ENTRY.search(data[_NAME_OFFSET : _NAME_OFFSET + name_length]):
            raise source.error("this archive is cut short or corrupt", advice=_ADVICE) from None
        programs = {}
    if not programs:
        raise NotADumpError("this zip archive holds no exported program", file=source.name, advice=_ADVICE)
    return programs


def _open(source: Source) -> zipfile.ZipFile:
    data = source.data
    return zipfile.ZipFile(io.BytesIO(data) if isinstance(data, bytes) else _Mapped.of(data))


class _EntryReader:
    """A reader of the archive's entries, by name."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __call__(self, name: str) -> bytes | None:
        try:
            size = self._archive.getinfo(name).file_size
            return self._archive.open(name).read(size) if size <= limits.BINARY_BYTES else None
        except (*_ZIP_FAULTS, KeyError, OverflowError):
            return None

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        return _open(self._source)


class _Mapped:
    """A mapped file with the one method that `zipfile` wants and `mmap` lacks."""

    def __init__(self, data: mmap.mmap) -> None:
        self.read, self.seek, self.tell = data.read, data.seek, data.tell

    @classmethod
    def of(cls, data: mmap.mmap) -> IO[bytes]:
        return cast(IO[bytes], cls(data))

    def seekable(self) -> bool:
        return True
