"""Standard streams whose reader may leave early, as `head` does, without changing the command's exit status."""

from __future__ import annotations

import io
import os
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
    """A stream that drops what is written once nothing reads it."""

    has_reader = True

    def write(self, data: Any) -> int:
        try:
            return super().write(data) if self.has_reader else len(data)
        except BrokenPipeError:
            self.has_reader = False
            return len(data)
        except OSError:  # such as a full disk, which Python's exit would otherwise meet and report again
            self.has_reader = False
            raise


def open_missing() -> None:
    """Puts the null device in place of each stream that was closed before the start, as by `>&-`."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            number = os.open(os.devnull, os.O_RDWR)  # the lowest that is free, which is the stream's own
            os.set_inheritable(number, True)
            setattr(sys, name, os.fdopen(number, mode, closefd=False))


def guarded(stream: TextIO) -> TextIO:
    """Wraps a stream so that it fails neither on a closed pipe nor on a letter that its encoding lacks."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    buffer = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, "backslashreplace", line_buffering=by_line)


def is_closed(stream: TextIO) -> bool:
    raw = getattr(stream.buffer, "raw", None)
    return isinstance(raw, _Pipe) and not raw.has_reader
