"""Tells a dump's format from its content."""

from __future__ import annotations

import re
from collections.abc import Iterator

from logicmatch.base.errors import DumpError, NotADumpError
from logicmatch.formats.common.source import Source
from logicmatch.formats.table import FORMATS, NAMES, Form, Format

_HEAD_BYTES = 4096
_STRAY_BYTES = 2  # so many control bytes, such as a bell or a NUL, do not make a text binary
_TRIPLE_QUOTED = re.compile(r'""".*?"""|' r"'''.*?'''", re.DOTALL)
_CONTROL_BYTE = re.compile(rb"[\x00-\x07\x0e-\x1a\x1c-\x1f]")


def recognise(source: Source, name: str | None = None) -> Iterator[tuple[Format, Form]]:
    """The formats that `source` may be in, likeliest first; with `name`, the forms of that format."""
    if name is not None and name not in NAMES:
        raise DumpError(f"there is no format `{name}`", advice=f"The formats are {', '.join(NAMES)}.")
    head = source.data[:_HEAD_BYTES]
    if not head:
        raise NotADumpError("the file is empty", file=source.name, advice="Write the dump again.")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise DumpError("this is UTF-16 text", file=source.name, advice="Save the dump as UTF-8.")
    named = [(format, form) for format in FORMATS if name in (None, format.name) for form in format.forms]
    forms = [(format, form) for format, form in named if form.is_binary == is_binary(source)] or named
    if forms[0][1].is_binary:
        yield from ((format, form) for format, form in forms if re.match(form.signature.encode(), head))
        if name is None and len(_CONTROL_BYTE.findall(head)) <= _STRAY_BYTES:
            yield from _by_first_line(source.text, [pair for pair in named if not pair[1].is_binary])
    elif name is None and source.name.endswith(".py"):
        # A dump that a Python source quotes, in a docstring or a test, does not make it one.
        yield from _by_first_line(_TRIPLE_QUOTED.sub("", source.text), forms)
    else:
        yield from _by_first_line(source.text, forms)
    if name is not None:
        yield forms[0]


def is_binary(source: Source) -> bool:
    return bool(_CONTROL_BYTE.search(source.data[:_HEAD_BYTES]))


def _by_first_line(text: str, forms: list[tuple[Format, Form]]) -> Iterator[tuple[Format, Form]]:
    remaining = list(forms)
    while remaining:
        choices = "|".join(f"({form.signature})" for _, form in remaining)
        found = re.search(rf"^[ \t]*+(?:{choices})", text, re.MULTILINE)
        if found is None or found.lastindex is None:
            return
        yield remaining.pop(found.lastindex - 1)
