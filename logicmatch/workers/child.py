"""A worker process, and the messages that pass between it and its parent.

The parent sends a folder, then a pickled task, then pickled items. The worker answers the task with an
empty message once it is ready, and each item with its pickled outcome.
"""

from __future__ import annotations

import gc
import os
import pickle
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, NamedTuple

_LENGTH_BYTES = 8
# Frees a cluster's machines when a client vanishes. A parent that still has work starts another worker.
_IDLE_SECONDS = 300


class Lost(NamedTuple):
    """A stand-in for the result of an item that no worker could finish."""

    cause: str
    advice: str

    def message(self, name: str) -> str:
        return f"{name}: {self.cause}\n{self.advice}"


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_LENGTH_BYTES))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    header = stream.read(_LENGTH_BYTES)
    length = int.from_bytes(header)
    if len(header) < _LENGTH_BYTES or len(message := stream.read(length)) < length:
        raise EOFError
    return message


def serve() -> None:
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests = SimpleQueue[bytes]()
    Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True).start()
    with suppress(OSError):  # a cluster's machine may lack the client's folder
        os.chdir(requests.get())
    task = pickle.loads(requests.get())
    modules = 0
    with suppress(Empty, BrokenPipeError):
        send(replies, b"")
        while True:
            # Graphs are cyclic, so only a collection frees them. Freezing what imports made keeps it quick.
            gc.collect()
            if modules != len(sys.modules):
                modules = len(sys.modules)
                gc.freeze()
            item = requests.get(timeout=_IDLE_SECONDS)
            try:
                reply = pickle.dumps(task(pickle.loads(item)))
            except Exception as fault:
                reply = pickle.dumps(lost_to(fault))
            send(replies, reply)
    os._exit(0)


def _listen(stream: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    """Reads the parent's requests. Runs beside the task, so that even a busy worker ends when its parent does."""
    try:
        while True:
            requests.put(receive(stream))
    finally:
        os._exit(0)


def lost_to(fault: Exception) -> Lost:
    if isinstance(fault, MemoryError):
        return Lost("out of memory", "Narrow the pattern, or use fewer --jobs.")
    return Lost(
        f"internal error: {type(fault).__name__}: {fault}",
        "This is a fault in logicmatch. Please report it with the dump and the pattern.",
    )
