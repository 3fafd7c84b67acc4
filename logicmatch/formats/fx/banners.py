"""Finds the banners above the graphs that torch.compile logs under `TORCH_LOGS` or `TORCH_TRACE`."""

from __future__ import annotations

import re

from logicmatch.formats.common.logs.splitter import Banner
from logicmatch.formats.common.source import Source

_TRACED_GRAPH = re.compile(r"TRACED GRAPH\n+ *===== (.*?) =====(?:\n|\Z)")
# A line of JSON whose payload is a printed graph.
_RECORD = r'(?m)^\{"[^\n]*"has_payload": "\w+"\}\n(?=\s*+class \S+\(torch\.nn\.Module\):)'
_RECORD_NAME = r'\{"(\w+)": \{(?:"name": "([^"]*)")?'


def find_banners(source: Source) -> list[Banner]:
    text = source.text
    titled = [(found, found[1]) for found in _TRACED_GRAPH.finditer(text)]
    if not titled and '"has_payload"' in text:
        titled = [(found, record_title(found[0]) or "graph") for found in re.finditer(_RECORD, text)]
    return [Banner(text.rfind("\n", 0, found.start()) + 1, found.end(), title) for found, title in titled]


def record_title(line: str) -> str | None:
    """The name of the artifact that a line of a `TORCH_TRACE` log announces."""
    found = re.match(_RECORD_NAME, line) if line.startswith('{"') and '"has_payload"' in line else None
    return found and (found[2] or found[1])
