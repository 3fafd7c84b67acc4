"""The file that records a suite's matches: for each check and each dump, one line a match."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.loading import STANDARD_INPUT

Snapshot = dict[str, dict[str, Sequence[str]]]

_VERSION_KEY, _VERSION = "logicmatch_snapshot", 1
RECORD_AGAIN = "Record today's matches with --update."


def key_of(dump: str, snapshot: Path) -> str:
    """A dump's name in the snapshot, the same from any working directory."""
    return dump if dump == STANDARD_INPUT else Path(os.path.relpath(dump, snapshot.parent)).as_posix()


def read(path: Path) -> Snapshot:
    """Reads a snapshot, which is empty if there is no such file."""

    def fault(cause: str, line: int | None = None) -> LogicmatchError:
        return LogicmatchError(cause, file=str(path), line=line, advice=RECORD_AGAIN)

    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        reason = getattr(error, "msg", None) or getattr(error, "strerror", None) or "it is not JSON"
        raise fault(f"the snapshot cannot be read: {reason}", getattr(error, "lineno", None)) from None
    if not isinstance(content, dict) or content.get(_VERSION_KEY) != _VERSION:
        raise fault(f"this is no snapshot of version {_VERSION}")
    checks = content.get("checks")
    if not isinstance(checks, dict) or not all(map(_is_record, checks.values())):
        raise fault("the snapshot is damaged: it must list each dump's matches under each check")
    return checks


def write(path: Path, snapshot: Snapshot) -> None:
    text = json.dumps({_VERSION_KEY: _VERSION, "checks": snapshot}, indent=2, sort_keys=True)
    files.write_whole(path, f"{text}\n".encode())


def _is_record(dumps: object) -> bool:
    return isinstance(dumps, dict) and all(
        isinstance(lines, list) and all(isinstance(line, str) for line in lines) for lines in dumps.values()
    )
