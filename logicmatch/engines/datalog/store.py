"""A pyDatalog database of its own. pyDatalog keeps its state in globals, so each use swaps this one in."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pyDatalog import pyDatalog, pyParser

from logicmatch.compiler import datalog

_IN_USE = threading.RLock()


class Store:
    """A pyDatalog database that shares nothing with any other."""

    def __init__(self, signatures: Iterable[datalog.Signature] = ()) -> None:
        self._logic: Any = None
        with self._current():
            for name, arity in signatures:
                pyDatalog.assert_fact(datalog.predicate(name), *[-1] * arity)
                pyDatalog.retract_fact(datalog.predicate(name), *[-1] * arity)

    def state(self, predicate: str, rows: Iterable[tuple[Any, ...]]) -> None:
        with self._current():
            for row in rows:
                pyDatalog.assert_fact(datalog.predicate(predicate), *map(datalog.constant, row))

    def load(self, clauses: str) -> None:
        with self._current():
            pyParser.load(clauses)

    def ask(self, query: str) -> list[tuple[Any, ...]]:
        """The answers to a query, in no fixed order."""
        with self._current():
            answer = pyDatalog.ask(query)
        return [tuple(map(datalog.plain, row)) for row in answer.answers] if answer else []

    @contextmanager
    def _current(self) -> Iterator[None]:
        with _IN_USE:
            # Whatever the thread's own program has in pyDatalog is put back afterwards.
            previous = pyDatalog.Logic(True)
            pyDatalog.Logic.tl.logic = self._logic = self._logic or pyDatalog.Logic()
            try:
                yield
            finally:
                pyDatalog.Logic.tl.logic = previous
