"""A line on the terminal that counts the seconds while a command prints nothing."""

from __future__ import annotations

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

QUIET_SECONDS = 2.0
_TICK_SECONDS = 0.25
_ERASE = "\r\033[K"


@contextmanager
def seconds_shown() -> Iterator[None]:
    """Shows the line whenever the output has paused for a while, and erases it before any more."""
    counter = _Counter()
    buffers: list[Any] = [stream.buffer for stream in (sys.stdout, sys.stderr) if hasattr(stream, "buffer")]
    for buffer in buffers:
        buffer.write = partial(counter.write, buffer.write, buffer.isatty())
    counter.start()
    try:
        yield
    finally:
        counter.done.set()
        counter.join()
        for buffer in buffers:
            del buffer.write


class _Counter(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.done = threading.Event()
        self._process, self._screen = os.getpid(), threading.Lock()
        self._began = self._quiet_since = time.monotonic()
        self._is_shown = False

    def write(self, write: Callable[[bytes], int], is_terminal: bool, data: bytes) -> int:
        if os.getpid() == self._process and data:  # a forked worker has no counter
            with self._screen:
                self._erase()
                self._quiet_since = time.monotonic() if data.endswith(b"\n") else math.inf
                if not is_terminal:
                    self.done.set()  # what reads the output, such as a pager, may draw on the screen
        return write(data)

    def run(self) -> None:
        while not self.done.wait(_TICK_SECONDS):
            with self._screen:
                if (now := time.monotonic()) - self._quiet_since >= QUIET_SECONDS and not self.done.is_set():
                    self._show(f"working, {now - self._began:.0f} s")
        with self._screen:
            self._erase()

    def _erase(self) -> None:
        if self._is_shown:
            self._show("")

    def _show(self, text: str) -> None:
        self._is_shown = bool(text)
        with suppress(OSError):
            os.write(sys.stderr.fileno(), (_ERASE + text).encode())
