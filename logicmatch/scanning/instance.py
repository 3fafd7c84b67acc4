"""One instance of an idiom, as `scan` reports it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property

from logicmatch.ir.parts import Op, Value
from logicmatch.querying.match import Match


class Instance:
    """An instance of an idiom.

    `fused` says that one op or one kernel of the dump does it all, and `kernels` are the fusions, dispatches or
    calls of kernels that hold any of it. It is `exact` unless the dump states too little to show that its steps
    agree on their axes. `op` is the one that gives its result.
    """

    def __init__(self, idiom: str, fused: bool, exact: bool, op: Op, match: Callable[[], Match]) -> None:
        self.idiom, self.fused, self.exact, self.op, self._match = idiom, fused, exact, op, match
        self.kernels: tuple[Op, ...] = ()
        self.members: tuple[int, ...] | None = (
            None  # the ids of its ops in the inlined graph, if they are at hand
        )

    @cached_property
    def match(self) -> Match:
        """The instance's ops and parts. Most scans only count, so they are worked out when asked for."""
        return self._match()

    @property
    def ops(self) -> tuple[Op, ...]:
        return self.match.ops

    @property
    def bindings(self) -> Mapping[str, Value]:
        return self.match.bindings

    def __repr__(self) -> str:
        return f"<Instance {self.idiom}, {'fused' if self.fused else 'spelled out'}, at {self.op.name}>"
