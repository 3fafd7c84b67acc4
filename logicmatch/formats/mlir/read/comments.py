"""Takes the comments out of MLIR text, and notes those that may be titles."""

from __future__ import annotations

import re

from logicmatch.formats.mlir.banners import TITLE_DECORATION
from logicmatch.formats.mlir.read.syntax.tokens import STRING

_BEFORE_COMMENT = re.compile(rf'(?>[^"/\n]++|{STRING}|/(?!/))*+(?=//)')
_TITLE_OPENINGS = ("// -----", "// ***")


def without_comments(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text that is left, and each title with its offset into that. `// -----` alone has an empty title."""
    parts, titles = [], []
    kept = searched = length = 0
    while (slashes := text.find("/", searched)) >= 0:
        start = text.rfind("\n", 0, slashes) + 1
        searched = text.find("\n", slashes) % (len(text) + 1)
        if code := _BEFORE_COMMENT.match(text, start, searched):
            parts.append(text[kept : code.end()].rstrip(" \t"))
            kept, length = searched, length + len(parts[-1])
            if text.startswith(_TITLE_OPENINGS, start):
                titles.append((length, text[start:searched].strip(TITLE_DECORATION)))
    return "".join([*parts, text[kept:]]) if parts else text, titles
