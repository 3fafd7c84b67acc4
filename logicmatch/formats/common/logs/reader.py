"""The loop that reads every text format: span by span, going on after a module that cannot be read."""

from __future__ import annotations

from abc import ABC, abstractmethod

from logicmatch.base.errors import DumpError
from logicmatch.formats.common.logs.modules import ModuleList
from logicmatch.formats.common.logs.splitter import FindBanners, Span, no_banners, split
from logicmatch.formats.common.source import Source


class LogReader(ABC):
    """Fills `modules` from a dump or a log. A format's subclass parses one span, and never looks past its end.

    A span may hold several modules, as where a script printed titles of its own.
    `decoration` holds the characters that such titles have around them.
    """

    def __init__(self, source: Source, find_banners: FindBanners = no_banners, decoration: str = "") -> None:
        self.source = source
        self.modules = ModuleList(source, decoration)
        self._spans = split(source, find_banners)

    def read(self) -> ModuleList:
        for span in self._spans:
            self.enter_span(span)
            if span.banner:
                self.modules.note_banner(span.title, span.title_line)
            while (line := self.next_line()) is not None:
                count = len(self.modules)
                try:
                    self.read_next()
                except DumpError as fault:
                    if len(self.modules) == count and not self.is_inside_module():
                        self.modules.begin(line)
                    self.modules.fail(fault)
                    self.skip_module(line)
            self.leave_span(is_last=span is self._spans[-1])
        return self.modules

    @abstractmethod
    def enter_span(self, span: Span) -> None:
        """Moves to the start of a span, and forgets what was pending in the last one."""

    @abstractmethod
    def next_line(self) -> int | None:
        """Moves to the next thing to read, and gives its line; None at the end of the span."""

    @abstractmethod
    def read_next(self) -> None:
        """Reads a module, an outermost part of one, or a line that is no part of any."""

    @abstractmethod
    def skip_module(self, line: int) -> None:
        """Moves to where another module may start, after a fault in what starts on `line`."""

    def is_inside_module(self) -> bool:
        """Whether an earlier `read_next` began a module that has not ended. A fault is then that module's."""
        return False

    def leave_span(self, is_last: bool) -> None:  # noqa: B027 (a format may have nothing to do)
        """Ends the module that is still open, in a format where no mark ends one."""
