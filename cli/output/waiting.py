"""A line on the terminal that counts the seconds while a command has printed nothing yet."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

QUIET_SECONDS = 2.0
_ERASE = "\r\033[K"


@contextmanager
def seconds_shown() -> Iterator[None]:
    """Shows the line once the work has lasted a while, and erases it before the first output."""
    done, process = threading.Event(), os.getpid()
    counter = threading.Thread(target=_count, args=[done], daemon=True)
    buffers: list[Any] = [stream.buffer for stream in (sys.stdout, sys.stderr) if hasattr(stream, "buffer")]

    def stop() -> None:
        if os.getpid() == process:  # a forked worker has no counter
            done.set()
            counter.join()
        for buffer in buffers:
            vars(buffer).pop("write", None)

    def first_write(write: Callable[[bytes], int], data: bytes) -> int:
        stop()
        return write(data)

    counter.start()
    for buffer in buffers:
        buffer.write = partial(first_write, buffer.write)
    try:
        yield
    finally:
        stop()


def _count(done: threading.Event) -> None:
    start = time.monotonic()
    if done.wait(QUIET_SECONDS):
        return
    with suppress(OSError):
        while not done.is_set():
            os.write(sys.stderr.fileno(), f"{_ERASE}working, {time.monotonic() - start:.0f} s".encode())
            done.wait(1)
        os.write(sys.stderr.fileno(), _ERASE.encode())
