"""Runs one task over many items, in local processes or on a Dask cluster, and keeps their order."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.workers.child import Lost
from logicmatch.workers.processes import Assignment, ProcessPool

__all__ = ["Lost", "run"]

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# How far each worker may run ahead of a slow item. This bounds the results that wait in memory.
_ITEMS_AHEAD = 16


class _Workers(Protocol):
    """The protocol that local workers and a Dask cluster share."""

    width: int

    def submit(self, item: bytes) -> Callable[[], bytes]:
        """Queues an item, and returns a function that waits for its outcome."""

    def close(self) -> None: ...


def run(
    task: Callable[[_Item], _Result],
    items: Iterable[_Item],
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> Generator[tuple[_Item, _Result | Lost], None, None]:
    """Runs a task on each item, and yields the items with their results, in order.

    Closing the generator stops the workers. The task, the items and the results must pickle, and an item may be run
    more than once.
    """
    if jobs < 1 or not (timeout is None or timeout > 0):
        raise LogicmatchError("jobs and timeout must be above 0", advice="Leave them out for the defaults.")
    assignment = Assignment(pickle.dumps(partial(_with_inputs, task)), str(Path.cwd()), timeout)
    pending: deque[tuple[_Item, Callable[[], bytes]]] = deque()

    def oldest() -> tuple[_Item, _Result | Lost]:
        item, outcome = pending.popleft()
        reply = pickle.loads(outcome())
        result, inputs = (reply, ()) if isinstance(reply, Lost) else reply
        files.note_read(*inputs)
        return item, result

    with closing(_start(assignment, jobs, scheduler)) as workers:
        for item in items:
            pending.append((item, workers.submit(pickle.dumps(item))))
            if len(pending) >= _ITEMS_AHEAD * workers.width:
                yield oldest()
        while pending:
            yield oldest()


def _with_inputs(task: Callable[[_Item], _Result], item: _Item) -> tuple[_Result, list[str | int]]:
    """Runs a task, and also gives the files that it read.

    The parent writes the outputs, so it must know what a worker read.
    """
    with files.guarded() as inputs:
        return task(item), inputs


def _start(assignment: Assignment, jobs: int, scheduler: str | None) -> _Workers:
    if scheduler is None:
        return _LocalWorkers(assignment, jobs)
    try:
        from logicmatch.workers.cluster import Cluster
    except ImportError as fault:
        raise LogicmatchError(
            f"--scheduler needs Dask: {fault}", advice="Install it with: pip install 'logicmatch[dask]'"
        ) from None
    return Cluster(assignment, scheduler)


class _LocalWorkers:
    """Workers in local processes, each with a thread that only waits on it."""

    def __init__(self, assignment: Assignment, jobs: int) -> None:
        self.width = jobs
        self._assignment = assignment
        self._pool = ProcessPool()
        self._threads = ThreadPoolExecutor(jobs)

    def submit(self, item: bytes) -> Callable[[], bytes]:
        return self._threads.submit(self._pool.call, self._assignment, item).result

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)
