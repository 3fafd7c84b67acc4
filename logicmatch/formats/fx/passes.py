"""Lists torch.compile's passes from `TORCH_LOGS`, `TORCH_TRACE` or the folder of `TORCH_COMPILE_DEBUG=1`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from logicmatch.formats.common.cleaning import without_terminal_codes
from logicmatch.formats.common.logs.layout import Heading, LogLayout
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.banners import find_banners

# Cleaning takes the prefix off that says which graph this is: `[frame/recompilation_attempt]`.
_COMPILE_ID = re.compile(r"\[([\d/!-]+)(?:_\d+)?\] (?:\[__\w+\] )?")
_TRACED_NUMBER = re.compile(r'"(frame_id|frame_compile_id|compiled_autograd_id)": (\d+)')
_DEBUG_FOLDER = re.compile(r".*\.(\d{1,9})")
_DEBUG_FILES = ("fx_graph_readable", "fx_graph_transformed")


def headings(source: Source, spans: Sequence[Span]) -> Iterator[Heading]:
    programs = _Programs()
    for span, compile_id in zip(spans, _compile_ids(source, spans), strict=True):
        is_input = span.title.startswith(("__compiled_fn", "dynamo_output_graph"))
        title = "input" if is_input else span.title
        yield Heading(title, is_input=is_input, program=programs.of(compile_id, title))


def _compile_ids(source: Source, spans: Sequence[Span]) -> Iterator[str]:
    if spans[0].banner.startswith("{"):
        yield from (_traced_id(span.banner) for span in spans)
        return
    raw_lines = without_terminal_codes(str(source.data, "utf-8", "replace")).split("\n")
    for span in spans:
        found = _COMPILE_ID.search(raw_lines[span.title_line - 1])
        yield found[1] if found else ""


def _traced_id(record: str) -> str:
    """The compile id of a `TORCH_TRACE` record, as `TORCH_LOGS` would print it."""
    numbers = dict(_TRACED_NUMBER.findall(record))
    parts = [f"!{numbers[key]}" for key in ["compiled_autograd_id"] if key in numbers]
    return "/".join([*parts, *(numbers[key] for key in ("frame_id", "frame_compile_id") if key in numbers)])


class _Programs:
    """Tells apart the programs of one compile id.

    Inductor gets a forward graph, then its backward graph, under one id and title. Any other title that comes
    again starts another program: a piece of a graph that was split, or the same function after a reset.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._seen: defaultdict[str, set[str]] = defaultdict(set)

    def of(self, compile_id: str, title: str) -> str:
        stage, number = (
            title.rstrip("0123456789 ").lower().replace("_", " "),
            self._numbers.get(compile_id, 1),
        )
        forward = f"{compile_id} #{number}".strip() if number > 1 else compile_id
        backward = f"{forward} backward".strip()
        is_lowered_again = "post grad" in stage and stage in self._seen[forward] and self._seen[backward]
        program = backward if "backward" in stage or is_lowered_again else forward
        if stage in self._seen[program]:
            self._numbers[compile_id] = number + 1
            return self.of(compile_id, title)
        self._seen[program].add(stage)
        return program


def files(paths: Sequence[Path]) -> list[tuple[Path, Heading]]:
    saved = sorted(
        (path.parent.parent, int(found[1]), _DEBUG_FILES.index(path.stem), path)
        for path in map(Path.absolute, paths)
        if path.stem in _DEBUG_FILES and (found := _DEBUG_FOLDER.fullmatch(path.parent.name))
    )
    given = {path.absolute(): path for path in paths}
    has_many_runs = len({run for run, *_ in saved}) > 1
    return [
        (
            given[path],
            Heading(
                path.stem,
                is_input=not step,
                program=f"{run.parent.name}/{path.parent.name}" if has_many_runs else path.parent.name,
            ),
        )
        for run, _, step, path in saved
    ]


LAYOUT = LogLayout(find_banners, headings, files)
