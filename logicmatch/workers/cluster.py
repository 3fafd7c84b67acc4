"""Workers on a Dask cluster.

Each thread of a Dask worker hands its item to a process of its own, as a local run does. Dask cannot stop
a running task, and this way a dump that hangs or crashes takes no Dask worker with it.
"""

from __future__ import annotations

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any
from uuid import uuid4

import distributed

from logicmatch.base.errors import LogicmatchError
from logicmatch.workers.child import Lost
from logicmatch.workers.processes import Assignment, ProcessPool

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 60
_POLL_SECONDS = 5

# Dask runs again what a lost worker held, so that is nothing for a user to act on.
logging.getLogger("distributed.client").addFilter(lambda record: "rescheduling" not in record.getMessage())

# On a Dask worker, the pool of each run. A closed one stays, to turn away the run's late tasks.
_pools: dict[str, ProcessPool] = {}


class Cluster:
    """The workers of a Dask cluster, for one run."""

    def __init__(self, assignment: Assignment, address: str) -> None:
        self._address = address
        self._run = uuid4().hex
        self._call = partial(_call, self._run, pickle.dumps(assignment))
        self._numbers = count()
        connect: Callable[..., Any] = distributed.Client
        try:
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as fault:
            raise self._error(
                f"no Dask scheduler answers: {fault}",
                "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786.",
            ) from None
        self.width = 1

    def submit(self, item: bytes) -> Callable[[], bytes]:
        number = next(self._numbers)
        with self._located_faults():
            if number == 0:
                self._count_threads()
            future = self._client.submit(self._call, item, key=f"logicmatch-{self._run}-{number}")
        return partial(self._outcome, future)

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be gone, and its processes with it
            if self._client.status == "running":
                self._client.run(_close, self._run, on_error="ignore")
        self._client.close()

    def _outcome(self, future: Any) -> bytes:
        with self._located_faults():
            while True:
                try:
                    return bytes(future.result(timeout=_POLL_SECONDS))
                except TimeoutError:
                    self._count_threads()
                except distributed.KilledWorker:
                    return pickle.dumps(Lost("every Dask worker that took it died", "See the workers' logs."))

    def _count_threads(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            raise self._error(
                f"the scheduler has had no worker for {_SECONDS_WITHOUT_WORKERS} s",
                f"Start one with: dask worker {self._address}",
            ) from None
        self.width = max(self.width, sum(self._client.nthreads().values()))

    @contextmanager
    def _located_faults(self) -> Iterator[None]:
        """Turns whatever Dask raises into an error about the cluster, as our tasks raise nothing."""
        try:
            yield
        except LogicmatchError:
            raise
        except (CancelledError, OSError):
            raise self._error("the scheduler was lost", "See its log, and start it again.") from None
        except Exception as fault:
            raise self._error(
                f"the cluster cannot run the task: {type(fault).__name__}: {fault}",
                "Check that the scheduler and the workers are up, with the same logicmatch and Dask as here.",
            ) from None

    def _error(self, cause: str, advice: str) -> LogicmatchError:
        return LogicmatchError(cause, file=self._address, advice=advice)


def _call(run: str, assignment: bytes, item: bytes) -> bytes:
    return _pools.setdefault(run, ProcessPool()).call(pickle.loads(assignment), item)


def _close(run: str) -> None:
    _pools.setdefault(run, ProcessPool()).close()
