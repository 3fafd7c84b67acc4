"""The result of `partition` and `rewrite`, and the way to save it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from logicmatch.base import files
from logicmatch.formats.common.source import Source
from logicmatch.formats.reading import read
from logicmatch.ir.edits import Lifted
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.patterns.model import Pattern
from logicmatch.querying.match import Match
from logicmatch.transform import saving
from logicmatch.transform.candidates import Skipped

if TYPE_CHECKING:
    from logicmatch.transform.coverage import Coverage


@dataclass(eq=False)
class Outcome:
    """A changed dump, with the matches that were applied and those that were skipped.

    `data` is the dump, in `format`. With nothing `applied` it is the dump as it was.
    `attached` holds the new weights of a model that keeps them in other files, until they are saved.
    `checked` says how far apart a comparison found the two models' numbers, if they were not all equal.
    `times` says how long each took, if the comparison was timed.
    `draft` is set only between passes: the changed graph, where that is facts which have not been written yet.
    """

    original: Graph
    format: str
    _written: bytes | Callable[[], bytes] = field(repr=False)
    applied: list[Match]
    skipped: list[Skipped]
    warnings: list[str] = field(default_factory=list)
    attached: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    pattern_files: tuple[str, ...] = field(default=(), repr=False)
    checked: str | None = field(default=None, repr=False)
    times: str | None = field(default=None, repr=False)
    functions: Sequence[Lifted] = field(default=(), repr=False)
    patterns: Sequence[Pattern] = field(default=(), repr=False)
    draft: Graph | None = field(default=None, repr=False)

    @cached_property
    def data(self) -> bytes:
        return self._written() if callable(self._written) else self._written

    @cached_property
    def coverage(self) -> Coverage:
        """How much of the model lies in the functions that `partition` made, and why the rest does not."""
        from logicmatch.transform.coverage import coverage

        return coverage(dump_of(self.original), self.functions, self.skipped, self.patterns)

    @cached_property
    def graph(self) -> Graph:
        return read(self.source(), self.format)

    def source(self) -> Source:
        read_from = self.original.source
        source = Source(self.original.file, self.data)
        source.folder, source.attached = read_from.folder, {**read_from.attached, **self.attached}
        source.is_binary = read_from.is_binary and self.format == self.original.format
        source.reader = read_from.reader if self.format == self.original.format else ""
        return source

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `data` whole or not at all, with its weights beside it. Warns of any that cannot follow."""
        for warning in self.saved(path):
            warnings.warn(warning, stacklevel=2)

    def saved(self, path: str | os.PathLike[str]) -> list[str]:
        """Save as `save` does, and return the warnings."""
        with files.guarded():
            files.note_read(*self.pattern_files)
            found = saving.save(self.source(), self.format, self.original, path)
        self.warnings += [warning for warning in found if warning not in self.warnings]
        return found
