"""Finds the banners of MLIR's pass manager, such as `// -----// IR Dump After CSE (cse) //----- //`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from logicmatch.formats.common.logs.splitter import Banner
from logicmatch.formats.common.source import Source

TITLE_DECORATION = "/-*=# "
_TITLE = re.compile(r"(IR Dump (Before |After )?.*)(\n)?")
_OPENING = re.compile(r"\s*(?://[-/ *]*|\*+ )")
# Where a dump broke off, the next banner starts in the middle of a line.
_OPENING_AFTER_CODE = re.compile(r"(?://\s*-----//|(?://\s*)?\*\*\*) \Z")
_LONGEST_OPENING = 21


def find_banners(source: Source) -> Iterator[Banner]:
    text = source.text
    for found in _TITLE.finditer(text):
        if found[3] and not found[2]:
            continue  # only a log's last line can be cut before it says which
        start, title = text.rfind("\n", 0, found.start()) + 1, found[1].strip(TITLE_DECORATION)
        if _OPENING.fullmatch(text, start, found.start()):
            yield Banner(start, found.end(), title)
        elif opening := _OPENING_AFTER_CODE.search(
            text, max(start, found.start() - _LONGEST_OPENING), found.start()
        ):
            code = text[start : opening.start()]
            if "//" not in code and code.count('"') % 2 == 0:
                yield Banner(opening.start(), found.end(), title)
