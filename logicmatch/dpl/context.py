"""Several patterns that match together."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar, Token
from typing import Any

from logicmatch.dpl.lowering import has_ops, lower, reachable
from logicmatch.dpl.matching import as_graph, first_match
from logicmatch.dpl.tree import Node, recorded
from logicmatch.ir.names import values_called
from logicmatch.ir.parts import Value
from logicmatch.patterns.model import Call, Pattern
from logicmatch.querying.match import Match
from logicmatch.querying.matching import find

_current: ContextVar[PatternContext | None] = ContextVar("context", default=None)


class PatternContext:
    """A `with` block that gathers patterns into one.

    Every pattern made inside its `with` block is part of one match, in the order they were made.
    """

    def __init__(self, incremental: bool = False) -> None:
        """Makes a context. An `incremental` one starts with what the open context has so far."""
        self._made: list[Node] = list(recorded.get() or ()) if incremental else []
        self._tokens: list[tuple[Token[list[Node] | None], Token[PatternContext | None]]] = []

    def __enter__(self) -> PatternContext:
        self._tokens.append((recorded.set(self._made), _current.set(self)))
        return self

    def __exit__(self, *_: object) -> None:
        nodes, context = self._tokens.pop()
        recorded.reset(nodes)
        _current.reset(context)

    @staticmethod
    def current() -> PatternContext | None:
        return _current.get()

    def nodes(self) -> list[Node]:
        return reachable(self._made)

    def to_pattern(self, name: str = "pattern") -> Pattern:
        inner = {part for node in self._made for part in node.parts}
        inner |= {
            part for node in self._made if (path := node.details.get("path")) for part in reachable([path])
        }
        roots = [node for node in self._made if node not in inner and not node.details.get("called")]
        used = set(reachable(filter(has_ops, roots)))
        # A root with no op of its own counts if it says something about a value that an op binds.
        return lower([node for node in roots if node.form == "chain" or used & set(reachable([node]))], name)

    def find(self, dump: object, **options: Any) -> Iterator[Match]:
        """Every match, with the options of `logicmatch.find`."""
        return find(self.to_pattern(), as_graph(dump), **options)

    def match_dfb(self, dump: object, start_hint: str | Value | None = None) -> Match | None:
        """The least match; with `start_hint`, the least in which an op makes that value, or a pattern binds it.

        A match whose first op makes it comes before the others.
        """
        pattern, graph = self.to_pattern(), as_graph(dump)
        if start_hint is None:
            return first_match(pattern, graph)
        name = start_hint if isinstance(start_hint, str) else start_hint.name_hint
        first = next(step for step in pattern.steps if isinstance(step, Call))
        hinted = set(values_called(graph, name))

        def holds_hint(match: Match) -> bool:
            made = (result for op in match.ops + match.passed for result in op.results)
            return not hinted.isdisjoint([*made, *match.bindings.values()])

        attempts = (pattern.at(**{first.results[0]: name}), pattern) if hinted else ()
        return next(
            (match for each in attempts for match in find(each, graph, limit=1, check=holds_hint)), None
        )
