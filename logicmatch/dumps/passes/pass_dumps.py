"""Finds the dumps in a log or a folder, each with its heading. Where banners tell them apart, none is parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from logicmatch.base import files
from logicmatch.base.errors import DumpError, NotADumpError
from logicmatch.dumps.passes import user_titles
from logicmatch.formats.common.logs.layout import CUT_TITLE, Heading, LogLayout, Part
from logicmatch.formats.common.logs.splitter import Excerpt, Span, at_cut_banner, split
from logicmatch.formats.common.source import Source
from logicmatch.formats.reading import open_source
from logicmatch.formats.recognition import recognise
from logicmatch.formats.table import FORMATS, SUFFIXES, Format
from logicmatch.ir.graph import Graph

Read = Callable[[Source, str | None], Graph]
"""Reads a source in the format named, and keeps the faults of a log's modules in the graph."""

_NO_LAYOUT = LogLayout()


@dataclass(eq=False)
class PassDump:
    """One dump: `span` of the text of `source`, or all of it. A folder's files are opened when needed."""

    heading: Heading
    source: Source | str
    format: str | None = None
    layout: LogLayout = _NO_LAYOUT
    span: Span | None = None
    line: int | None = None  # its heading's
    module: tuple[Graph, int] | None = None  # where it is found, if the log had to be read to find it
    # These tell which of several functions of one name it shows.
    next_module: PassDump | None = None
    repeats: int = 1  # the dumps of its heading and its function, from the last module's to the next's

    @property
    def file(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.name

    @property
    def first_line(self) -> int:
        return self.span.first_line if self.span else 1

    def opened(self) -> Source:
        if isinstance(self.source, Source):
            return self.source
        source = open_source(self.source)
        source.folder = Path(self.source).absolute().parent
        return source

    @property
    def text(self) -> str:
        text = self.opened().text
        return text[self.span.start : self.span.end] if self.span else text

    @cached_property
    def content(self) -> object:
        """A key that is equal for dumps with the same text. Most passes change nothing."""
        with suppress(DumpError):
            if self.module is None:
                data = self.text.rstrip().encode() if self.span else self.opened().data
                return sha256(data).digest()
        return self

    @cached_property
    def outline(self) -> Part | None:
        with suppress(DumpError):
            return self.layout.outline(self.text) if self.layout.outline else None
        return None

    def parts(self) -> Iterator[Part]:
        pending = [self.outline] if self.outline else []
        while pending:
            yield (part := pending.pop())
            pending += part.parts


def pass_dumps_of_file(source: Source, format: str | None, read: Read) -> list[PassDump]:
    if found := dumps_under_banners(source, format):
        above = _above_banners(found[0], read)
        return [above, *found] if above and (above.module or not found[0].heading.is_input) else found
    graph = read(source, format)
    pass_dumps = []
    for index, title in enumerate(graph.modules):
        line = graph.module_lines[index] if graph.module_lines else None
        heading = Heading(title or Path(source.name).stem)
        pass_dumps.append(PassDump(heading, source, graph.format, line=line, module=(graph, index)))
    _retitle(pass_dumps)
    return pass_dumps


def pass_dumps_of_folder(
    folder: str, paths: Sequence[Path], format: str | None, read: Read
) -> list[PassDump]:
    files.note_read(folder)
    layout, named = _compiler_files(paths, format)
    pass_dumps = [_filed(path, heading, format, layout) for path, heading in named]
    return pass_dumps or _in_natural_order(folder, paths, format)


def named_for_passes(paths: Sequence[Path], format: str | None) -> list[Path]:
    """The files that are named as some compiler names its passes' dumps."""
    return [path for path, _ in _compiler_files(paths, format)[1]] if paths[1:] else []


def _compiler_files(
    paths: Sequence[Path], format: str | None
) -> tuple[LogLayout, Sequence[tuple[Path, Heading | None]]]:
    for candidate in FORMATS:
        layout = _layout(candidate)
        if format in (None, candidate.name) and (named := layout.files(paths)):
            return layout, named
    return _NO_LAYOUT, ()


def _layout(format: Format) -> LogLayout:
    layout: LogLayout = format.module(format.passes).LAYOUT if format.passes else _NO_LAYOUT
    return layout


def dumps_under_banners(source: Source, name: str | None) -> list[PassDump]:
    """The dumps under a compiler's own banners. A log without banners gives none."""
    for format, form in recognise(source, name):
        layout = _layout(format)
        return [] if form.is_binary else _under_banners(source, format.name, layout)
    return []


def _under_banners(source: Source, format: str | None, layout: LogLayout) -> list[PassDump]:
    spans = [span for span in split(source, layout.find_banners) if span.banner]
    if not spans:
        return []
    headings = list(layout.headings(source, spans))
    if divided := at_cut_banner(source, spans):
        spans[-1:] = divided
        headings.append(Heading(CUT_TITLE, program=headings[-1].program))
    return [
        PassDump(heading, source, format, layout, span, span.title_line)
        for span, heading in zip(spans, headings, strict=True)
    ]


def _above_banners(first: PassDump, read: Read) -> PassDump | None:
    """The input, where a script printed it before it ran the passes; or the end of a dump whose head is lost."""
    source = first.opened()
    spans = split(source, first.layout.find_banners)
    heading = Heading("input", is_input=True, program=first.heading.program)
    above = PassDump(heading, source, first.format, first.layout, spans[0], 1)
    if not above.text.strip("=- \n"):
        return None
    # A reader tells a lost head from a log's other lines only with a whole dump below it.
    with suppress(DumpError):
        both = Excerpt(source, spans[:2])
        graph = read(both, first.format)
        if 0 in graph.faults and (graph.faults[0].line or 1) < spans[1].title_line:
            return replace(above, source=both, layout=_NO_LAYOUT, module=(graph, 0))
    with suppress(DumpError):
        if read(Excerpt(source, spans[:1]), first.format).functions:
            return above
    return None


def _filed(path: Path, heading: Heading | None, format: str | None, layout: LogLayout) -> PassDump:
    if heading is None:
        with suppress(DumpError):
            for inside in _under_banners(open_source(path), format, layout)[:1]:
                heading = inside.heading._replace(program="")
    return PassDump(heading or Heading(_title(path)), str(path), format, layout)


def _in_natural_order(folder: str, paths: Sequence[Path], format: str | None) -> list[PassDump]:
    """The dumps of a folder in no compiler's layout, a pass each. Each subfolder, and each log, is a program."""
    pass_dumps: list[PassDump] = []
    titled: dict[str, list[PassDump]] = {}
    for path in sorted(paths, key=user_titles.position):
        name = path.relative_to(folder)
        try:
            source = open_source(path)
            if not any(recognise(source, format)):
                raise NotADumpError("no dump")
            log = dumps_under_banners(source, format)
        except DumpError as fault:
            if isinstance(fault, NotADumpError) and not (path.name.endswith(SUFFIXES) or _is_unwritten(path)):
                continue
            log = []
        if len(log) > 1:
            for pass_dump in log:
                program = f"{name} {pass_dump.heading.program}".strip()
                pass_dump.heading = pass_dump.heading._replace(program=program)
            pass_dumps += log
        else:
            heading = log[0].heading if log else Heading(_title(path), other_titles=(path.stem, path.name))
            program = str(name.parent) if name.parent.name else ""
            layout = log[0].layout if log else _NO_LAYOUT
            pass_dumps.append(PassDump(heading._replace(program=program), str(path), format, layout))
            titled.setdefault(program, []).extend([] if log else pass_dumps[-1:])
    for own in titled.values():
        _retitle(own)
    return pass_dumps


def _is_unwritten(path: Path) -> bool:
    """Whether a file is numbered and empty, which is what a crash leaves of a pass's dump."""
    return path.name[0].isdigit() and not path.stat().st_size


def _retitle(pass_dumps: Sequence[PassDump]) -> None:
    headings = user_titles.paired([pass_dump.heading for pass_dump in pass_dumps])
    for pass_dump, heading in zip(pass_dumps, headings, strict=True):
        pass_dump.heading = heading


def _title(path: Path) -> str:
    return re.sub(r"^\d+[-_. ]+(?=.)", "", path.stem)
