"""Expands the paths and folders that a user names into dump files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.base.files import MACOS_METADATA
from logicmatch.formats.table import SUFFIXES

# Documents and C++ sources quote dumps, often in part. They are read only when named.
_QUOTING_SUFFIXES = (".md", ".rst", ".html", ".ipynb", ".cc", ".cpp", ".h", ".td")


class DumpPath(NamedTuple):
    """The path of a dump to load.

    `if_a_dump` is set for a file that was only found in a folder, and `program` for one of a log's several.
    """

    path: str
    if_a_dump: bool = False
    program: str | None = None

    @property
    def name(self) -> str:
        return f"{self.path} ({self.program})" if self.program else self.path


def dump_paths(arguments: Iterable[str]) -> Iterator[DumpPath]:
    """The dumps in argument order. A folder's files are sorted, without documents and hidden folders."""
    for argument in arguments:
        if argument != "-" and os.path.isdir(argument):  # noqa: PTH112 (never raises)
            yield from (DumpPath(path, not path.endswith(SUFFIXES)) for path in files_under(argument))
        else:
            yield DumpPath(argument)


def files_under(top: str) -> list[str]:
    def refuse(fault: OSError) -> None:
        raise DumpError(str(fault.strerror), file=fault.filename, advice="Name a folder that can be read.")

    files: list[Path] = []
    for folder, inner, names in os.walk(top, onerror=refuse):
        inner[:] = [name for name in inner if not name.startswith(".")]
        kept = (name for name in names if not name.startswith(MACOS_METADATA))
        paths = (Path(folder, name) for name in kept if not name.endswith(_QUOTING_SUFFIXES))
        files += filter(Path.is_file, paths)
    return sorted(map(str, files))
