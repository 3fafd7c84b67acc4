"""Finds the banners of Paddle's `PassManager.enable_ir_printing`: a title between two rules of dashes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from logicmatch.formats.common.logs.splitter import Banner
from logicmatch.formats.common.source import Source

_TITLE_AND_RULE = re.compile(r"(IRPrinting on \S+ (?:before|after) .*)(?:\n+(?:===-*=*(?:\n|\Z))?|\Z)")


def find_banners(source: Source) -> Iterator[Banner]:
    text = source.text
    for found in _TITLE_AND_RULE.finditer(text):
        start = text.rfind("\n", 0, found.start()) + 1
        above = text.rfind("\n", 0, max(start - 1, 0)) + 1
        yield Banner(above if text.startswith("===-", above) else start, found.end(), found[1])
