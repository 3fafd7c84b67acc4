"""Describes a compiler's pass logs. A format that has any states a `LAYOUT` in its `passes.py`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from logicmatch.formats.common.logs.splitter import FindBanners, Span, no_banners
from logicmatch.formats.common.source import Source

CUT_TITLE = "?"
"""The title of a pass whose banner is cut short."""


class Heading(NamedTuple):
    """The title and role of a dump, as its banner or its file's name gives them."""

    title: str
    is_before: bool = False
    is_input: bool = False  # it shows what the first pass was given, and is no pass
    program: str = ""
    function: str = ""  # what the pass ran on, if the heading says
    has_failed: bool = False
    other_titles: tuple[str, ...] = ()
    follows_gap: bool = False  # passes that have no dump may have run since the last one
    runs_others: bool = False  # the dumps that follow its "before" dump may be from inside it
    is_marker: bool = False  # it marks a place in the pipeline, and changes nothing itself
    is_nested: bool = False  # it is from inside a later pass, whose own dump shows all that it did
    is_aside: bool = False  # it shows another module, which a later pass compiles for its own use


class Part(NamedTuple):
    """A module or function, which a pass can print alone. Lines count from 0, and `last` is left out."""

    kind: str
    name: str
    first: int
    last: int
    parts: Sequence[Part] = ()


MODULE = "module"
"""The kind of a part that may be a whole program."""


class LogLayout(NamedTuple):
    """The way in which a compiler lays out the dumps of its passes, in a log and in a folder."""

    find_banners: FindBanners = no_banners
    headings: Callable[[Source, Sequence[Span]], Iterable[Heading]] = lambda source, spans: ()
    """What the banner of each of these spans says."""
    files: Callable[[Sequence[Path]], Sequence[tuple[Path, Heading | None]]] = lambda paths: ()
    """Of a folder's files, the passes' dumps in the order of running. None stands for a heading inside."""
    outline: Callable[[str], Part | None] | None = None
    """What a dump shows, where that can be less than the whole program."""
    identity: Callable[[str], frozenset[str]] | None = None
    """Where passes compile modules on the side: what the dumps of one module have in common."""
    separator: str | None = None
    """The text that goes above each of several dumps so that they read as one log, if there is any."""
