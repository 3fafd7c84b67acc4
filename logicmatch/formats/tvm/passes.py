"""Lists TVM's passes from the logs of `PrintBeforeAll` and `PrintAfterAll`, or the folder of `DumpIR`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from logicmatch.formats.common.logs.layout import Heading, LogLayout
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.banners import find_banners

_NAME = re.compile(r'name="([^"]*)"|pass name: ([^,]*)')
_FILE = re.compile(r"(\d{3,9})_(.+)\.py")
# Each function with its first parameter, as Relay calls all that it evaluates on the side `main`.
_RELAX_FUNCTION = re.compile(r"@R\.function.*\n *def ([^\s(]+)")
_RELAY_FUNCTION = re.compile(r"def (@[^\s(]+\([%\w.]*)")
_CLASS_OR_KERNEL = re.compile(r"class \w+:\n")


def headings(source: Source, spans: Sequence[Span]) -> Iterator[Heading]:
    for span in spans:
        title = span.title.partition(":")[2].removeprefix(" ")
        if name := _NAME.search(title):
            title = name[1] or name[2] or ""
        yield Heading(title, is_before=span.title.startswith("Before"))


def files(paths: Sequence[Path]) -> list[tuple[Path, Heading]]:
    named = [
        (path.parent, int(found[1]), found[2], path)
        for path in paths
        if (found := _FILE.fullmatch(path.name))
    ]
    if any("before" in title.split("_") for _, _, title, _ in named):
        return []  # a user's own names
    return [(path, Heading(title, program=folder.name)) for folder, _, title, path in sorted(named)]


def identity(text: str) -> frozenset[str]:
    """The names of a module's functions. Kernels alone have none. A cut module gets one, so that it is read."""
    if names := _RELAX_FUNCTION.findall(text) or _RELAY_FUNCTION.findall(text):
        return frozenset(names)
    is_kernels = "import relax as R" not in text and _CLASS_OR_KERNEL.search(text)
    return frozenset(() if is_kernels else ("",))


LAYOUT = LogLayout(find_banners, headings, files, identity=identity, separator="After Running Pass: Pass\n")
