"""Finds the banners of TVM's instruments `PrintBeforeAll` and `PrintAfterAll`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from logicmatch.formats.common.logs.splitter import Banner
from logicmatch.formats.common.source import Source

# The regex engine skips to the first letter, and `P` is far rarer in a dump than a space.
_TITLE_END = re.compile(r"(Pass:(?<= Running Pass:).*)\n?")
_DECORATION = "#=-*/[ \t"


def find_banners(source: Source) -> Iterator[Banner]:
    text = source.text
    for found in _TITLE_END.finditer(text):
        line_start = text.rfind("\n", 0, found.start()) + 1
        for when in ("Before Running ", "After Running "):
            if text.endswith(when, line_start, found.start()):
                # A banner may follow the last words of a dump that was cut.
                start = found.start() - len(when)
                follows_code = text[line_start:start].strip(_DECORATION)
                yield Banner(start if follows_code else line_start, found.end(), when + found[1])
