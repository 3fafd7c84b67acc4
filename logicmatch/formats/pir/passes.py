"""Lists Paddle's passes from the log of `PassManager.enable_ir_printing`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.formats.common.logs.layout import Heading, LogLayout
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.pir.banners import find_banners


def headings(source: Source, spans: Sequence[Span]) -> Iterator[Heading]:
    for span in spans:
        # As in `IRPrinting on builtin.module after dce_pass pass`.
        when, name = span.title.split(" ", 4)[3:]
        yield Heading(name.removesuffix(" pass"), is_before=when == "before")


LAYOUT = LogLayout(find_banners, headings)
