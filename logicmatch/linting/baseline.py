"""A baseline: the findings that a project has accepted, so that only new ones are reported."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.linting.finding import Finding

_KEY, _VERSION = "logicmatch_baseline", 1
KIND = files.Kind("lint baseline", rb'\s*\{\s*"' + _KEY.encode() + rb'"')


class Entry(NamedTuple):
    """An accepted finding. `file` is relative to the baseline, and `kinds` counts its ops."""

    file: str
    rule: str
    kinds: str
    name: str


class Baseline(NamedTuple):
    folder: str
    entries: tuple[Entry, ...] = ()

    def entry(self, finding: Finding) -> Entry:
        file, kinds = finding.graph.file, Counter(op.source.kind for op in finding.ops)
        place = file if file.startswith("<") else Path(os.path.relpath(file, self.folder)).as_posix()
        listed = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
        return Entry(place, finding.rule, listed, finding.op.name)

    def new(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that are not in it. Exporters renumber ops, so an entry whose name is gone takes a like one."""
        spare, entries = Counter(self.entries), {finding: self.entry(finding) for finding in findings}
        renamed = [finding for finding in findings if not _taken(spare, entries[finding])]
        unnamed = Counter(entry._replace(name="") for entry in spare.elements())
        return [finding for finding in renamed if not _taken(unnamed, entries[finding]._replace(name=""))]


def _taken(spare: Counter[Entry], entry: Entry) -> bool:
    if not spare[entry]:
        return False
    spare[entry] -= 1
    return True


def empty(path: str) -> Baseline:
    return Baseline(str(Path(path).absolute().parent))


def read(path: str) -> Baseline:
    files.note_read(path)
    advice = "Write one with `logicmatch lint DUMP --write-baseline FILE`."
    try:
        held = json.loads(Path(path).read_bytes())
        entries = tuple(Entry(**entry) for entry in held["findings"])
        is_valid = held[_KEY] == _VERSION and all(isinstance(part, str) for one in entries for part in one)
    except OSError as fault:
        raise LogicmatchError(fault.strerror or str(fault), file=path, advice=advice) from None
    except (ValueError, TypeError, KeyError, RecursionError):
        is_valid = False
    if not is_valid:
        raise LogicmatchError("this is no lint baseline", file=path, advice=advice)
    return empty(path)._replace(entries=entries)


def write(path: str, entries: Iterable[Entry]) -> None:
    """Each finding has a line, so that a change to the file is easy to review."""
    lines = ",\n".join(f"  {json.dumps(entry._asdict())}" for entry in sorted(entries))
    files.write_whole(path, f'{{"{_KEY}": {_VERSION}, "findings": [\n{lines}\n]}}\n'.encode(), KIND)
