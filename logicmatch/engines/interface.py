"""The protocol that every engine implements, and the look-up of an engine by its name."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal, Protocol

from logicmatch.base.errors import LogicmatchError

if TYPE_CHECKING:
    from logicmatch.compiler import asp
    from logicmatch.compiler.plan import Plan
    from logicmatch.engines.oracles.oracle import Oracle
    from logicmatch.ir.graph import Graph
    from logicmatch.slicing.slicer import Slice

EngineName = Literal["clingo", "datalog"]
_FOLDERS = {"clingo": "asp", "datalog": "datalog"}

Key = tuple[int, ...]
"""A match: its plan's number, then a number for each variable of the plan's key."""

Found = dict[Key, Sequence[int]]
"""Matches, each with the ops that its paths pass."""


class Search(Protocol):
    """A search for one pattern's matches, for when there could be too many to make them all."""

    def exclude(self, ops: Iterable[int]) -> None:
        """Rules out every later match that covers any of these ops."""

    def in_order(self, size: int | None = None) -> Iterator[Found]:
        """The matches, or those that bind `size` ops, in groups that bind the same ops."""

    def everything(self, most: int) -> Found | None:
        """Finds all the matches, or gives None if there are more than `most`."""


class NoMatches:
    """The search of a slice that is empty."""

    def exclude(self, ops: Iterable[int]) -> None:
        pass

    def in_order(self, size: int | None = None) -> Iterator[Found]:
        return iter(())

    def everything(self, most: int) -> Found | None:
        return {}


class Engine(Protocol):
    """A module that runs compiled plans."""

    MATCHES_AT_ONCE: int
    HAS_ANSWER_SETS: bool
    """Without them, a search needs plans that have every choice made."""

    def all_matches(self, plans: Sequence[Plan], facts: asp.Facts, oracle: Oracle | None) -> Found: ...

    def search(
        self, slices: Sequence[Slice], graph: Graph, facts: asp.Facts, oracle: Oracle | None
    ) -> Search: ...

    def disjoint(self, covered: Sequence[Collection[int]], spent: Collection[int]) -> list[int]:
        """The indexes of the matches that are taken, given the ops that each covers and those already `spent`."""


def engine_named(name: str) -> Engine:
    if name not in _FOLDERS:
        raise LogicmatchError(f"there is no engine `{name}`", advice="The engines are clingo and datalog.")
    engine: Engine = import_module(f"{__package__}.{_FOLDERS[name]}.engine")
    return engine


def overlap_facts(covered: Sequence[Collection[int]], spent: Collection[int]) -> asp.Facts:
    """The facts that disjoint.lp reads. A match that shares no op needs no fact."""
    last: dict[int, int] = {}
    follows, reuses = [], []
    for index, ops in enumerate(covered):
        for op in ops:
            if op in last:
                follows.append((index, op, last[op]))
            elif op in spent:
                reuses.append((index, op))
            last[op] = index
    return {("follows", 3): follows, ("reuses", 2): reuses}
