"""Worker processes that can be killed one at a time.

The standard library's pools cannot do that: a hung call cannot be stopped, and one dead worker breaks
the pool. Plain subprocesses also need no `__main__` guard in the caller's script, are safe to start from
a program with threads, and may be started by Dask's daemonic workers.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from threading import Event, Lock, Timer
from typing import NamedTuple

from logicmatch.workers.child import Lost, receive, send

# An item is blamed only for this many deaths in a row, since something else may have killed the worker.
_ATTEMPTS = 3
_START = "import sys; sys.path[:] = sys.argv[1:]; from logicmatch.workers.child import serve; serve()"


class Assignment(NamedTuple):
    """The setup that all workers of one run share: the pickled task, where it runs, and the seconds an item may
    take.
    """

    task: bytes
    folder: str
    timeout: float | None


class ProcessPool:
    """A pool with a worker process for each thread that is calling it. Items and outcomes are pickled."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._closed = False

    def call(self, assignment: Assignment, item: bytes) -> bytes:
        for _ in range(_ATTEMPTS):
            if (process := self._take()) is None:
                break
            try:
                outcome = process.call(assignment, item)
            except (EOFError, OSError):
                self._discard(process)
                if process.timed_out.is_set():
                    cause = f"timed out after {assignment.timeout:g} s"
                    return pickle.dumps(Lost(cause, "Raise --timeout, or narrow the pattern."))
            else:
                self._give_back(process)
                return outcome
        advice = "It may have run out of memory: use fewer --jobs, or narrow the pattern."
        return pickle.dumps(Lost(f"its worker died, on each of {_ATTEMPTS} tries", advice))

    def close(self) -> None:
        """Stops every process, busy or not. Calls under way return at once."""
        with self._lock:
            self._closed = True
            for process in self._busy:
                process.kill()
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> _Process | None:
        with self._lock:
            if self._closed:
                return None
            process = self._idle.pop() if self._idle else _Process()
            self._busy.add(process)
            return process

    def _give_back(self, process: _Process) -> None:
        with self._lock:
            self._busy.remove(process)
            if self._closed or process.timed_out.is_set():
                process.close()
            else:
                self._idle.append(process)

    def _discard(self, process: _Process) -> None:
        with self._lock:
            self._busy.remove(process)
        process.close()


class _Process:
    """One worker process, as its parent sees it."""

    def __init__(self) -> None:
        self.timed_out = Event()
        self._is_ready = False
        # In a session of its own it never sees Ctrl-C, which is the parent's to handle.
        self._child = subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._child.stdin and self._child.stdout
        self._requests, self._replies = self._child.stdin, self._child.stdout

    def call(self, assignment: Assignment, item: bytes) -> bytes:
        if not self._is_ready:
            send(self._requests, os.fsencode(assignment.folder))
            self._ask(assignment.task)
            self._is_ready = True
        if assignment.timeout is None:
            return self._ask(item)
        timer = Timer(assignment.timeout, self._expire)
        timer.start()
        try:
            return self._ask(item)
        finally:
            timer.cancel()
            timer.join()

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        self._replies.close()
        with suppress(OSError):  # it may hold a request that was never read
            self._requests.close()

    def _ask(self, message: bytes) -> bytes:
        send(self._requests, message)
        return receive(self._replies)

    def _expire(self) -> None:
        self.timed_out.set()
        self.kill()
