"""Lists XLA's passes from the folder of `--xla_dump_to`."""

from __future__ import annotations

import filecmp
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from logicmatch.formats.common.logs.layout import Heading, LogLayout

_FILE = re.compile(
    r"(?:\d+\.)?(?P<program>module_\d+(?:\..+?)??)\."
    r"(?:(?P<step>\d{4,9})\.(?P<pipeline>[^.]+)\.(?:after_)?(?P<title>.+?)(?:\.before_(?P<next>[^.]+))?"
    r"|(?P<input>before_optimizations)|(?P<output>(?:sm_\d+\.\w+_|\w+_)?after_optimizations))\.txt"
)
_START = "pipeline-start"


def files(paths: Sequence[Path]) -> list[tuple[Path, Heading]]:
    named = [(found, path) for path in paths if (found := _FILE.fullmatch(path.name))]
    named.sort(key=lambda entry: (entry[0]["program"], _position(entry[0])))
    paths_of = dict(named)
    programs = [
        [name for name in own if name["step"]] for _, own in groupby(paths_of, lambda name: name["program"])
    ]
    gaps = {name for steps in programs for name in _after_gaps(steps)}
    nested = {name for steps in programs for name in _inside_passes(steps, paths_of, gaps)}
    return [
        (path, _heading(found, found in gaps)._replace(is_nested=found in nested)) for found, path in named
    ]


def _inside_passes(
    steps: Sequence[re.Match[str]], paths: Mapping[re.Match[str], Path], gaps: Container[re.Match[str]]
) -> Iterator[re.Match[str]]:
    """The dumps of pipelines that a pass ran after work of its own. They come ahead of that pass's dump.

    Such a pipeline starts on a module that no earlier dump shows, and ends at the next step of an outer one.
    """
    unended: list[tuple[str, int]] = []  # each pipeline that may still be running, and where it started
    for index, step in enumerate(steps):
        if step["title"] == _START:
            unended.append((step["pipeline"], index))
        elif depths := [depth for depth, (name, _) in enumerate(unended) if name == step["pipeline"]]:
            inner, unended[depths[-1] + 1 :] = unended[depths[-1] + 1 :], []
            starts = (at for _, at in inner if not filecmp.cmp(paths[steps[at - 1]], paths[steps[at]], False))
            inside = steps[next(starts, index) : index]
            yield from () if any(one in gaps for one in (*inside, step)) else inside


def _after_gaps(steps: Sequence[re.Match[str]]) -> Iterator[re.Match[str]]:
    """The dumps that may follow passes without one.

    With `.*`, XLA dumps after each pass that changed anything. With another regex, around each that it names.
    """
    between = [step for step in steps if step["next"]]
    chained = {then: now for now, then in pairwise(between) if now["next"] == then["title"]}
    if chained and {*chained, *chained.values()} == set(between):
        yield from (step for step in between if step not in chained)
    numbers = {-1, *(int(step["step"]) for step in steps)}
    yield from (step for step in steps if int(step["step"]) - 1 not in numbers)


def _position(name: re.Match[str]) -> tuple[bool, int]:
    return bool(name["output"]), int(name["step"] or -1)


def _heading(name: re.Match[str], follows_gap: bool) -> Heading:
    title = name["title"] or name["input"] or name["output"]
    return Heading(
        title,
        is_input=bool(name["input"]),
        program=name["program"],
        follows_gap=follows_gap,
        is_marker=title == _START,
    )


LAYOUT = LogLayout(files=files, separator="")
