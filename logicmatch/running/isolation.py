"""Calls a function in a process of its own, so that a runtime's crash is not logicmatch's."""

from __future__ import annotations

import atexit
import os
import pickle
from collections.abc import Callable
from functools import cache, partial
from operator import call
from typing import Any

from logicmatch.workers.child import Lost
from logicmatch.workers.processes import Assignment, ProcessPool


class CrashError(Exception):
    """The process that ran a model died."""


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function in a worker process.

    The function, its arguments and its result must pickle, and it must not raise.
    """
    pool, assignment = _pool(os.getpid()), Assignment(pickle.dumps(call), os.sep, None)
    try:
        result = pickle.loads(pool.call(assignment, pickle.dumps(partial(function, *arguments))))
    except BaseException:
        _pool.cache_clear()
        pool.close()
        raise
    if isinstance(result, Lost):
        raise CrashError
    return result


@cache
def _pool(owner: int) -> ProcessPool:
    """The pool that runs models for one process.

    It is kept, as starting a runtime takes longer than most runs do. A forked process gets its own.
    """
    pool = ProcessPool()
    atexit.register(lambda: pool.close() if os.getpid() == owner else None)
    return pool
