"""The rewriters of Relay and of Relax. Each gives the outcome that `logicmatch.rewrite` does.

A callback makes new values with `logicmatch.new_op`, or with `+ - * /` on those that it is given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from logicmatch.base.errors import PatternError
from logicmatch.dpl.context import PatternContext
from logicmatch.dpl.matching import as_graph
from logicmatch.dpl.pattern_objects import DFPattern

if TYPE_CHECKING:
    from logicmatch.dpl.expressions import Expr
    from logicmatch.ir.graph import Graph
    from logicmatch.ir.parts import Value
    from logicmatch.transform.outcome import Outcome


class DFPatternCallback:
    """A rewrite rule in Relay's style.

    A subclass sets `self.pattern` and defines `callback`. Types are the dump's, whatever `require_type`.
    """

    pattern: DFPattern | None = None
    rewrite_once = False

    def __init__(self, require_type: bool = False, rewrite_once: bool = False) -> None:
        self.require_type, self.rewrite_once = require_type, rewrite_once

    def callback(self, pre: Expr, post: Expr, node_map: Mapping[Any, list[Expr]]) -> Any:
        """Gives the replacement of `pre`.

        To return `post`, which is the same value, leaves it as it is. A tuple is a list.
        """
        raise NotImplementedError("a subclass of DFPatternCallback defines callback(pre, post, node_map)")

    def rewrite(self, dump: object) -> Outcome:
        return rewrite(self, dump)


def rewrite(callbacks: DFPatternCallback | Iterable[DFPatternCallback], dump: object) -> Outcome:
    """Runs each callback in turn, until none changes anything."""
    from logicmatch.dpl.transforms import in_passes

    listed = [callbacks] if isinstance(callbacks, DFPatternCallback | DFPattern) else list(callbacks)
    if not listed or not all(isinstance(one, DFPatternCallback) and one.pattern for one in listed):
        raise PatternError(
            "rewrite takes a DFPatternCallback whose `pattern` is set, or several",
            advice="For a pattern and a function, use rewrite_call(pattern, rewriter, dump).",
        )
    return in_passes(as_graph(dump), [(partial(_called_back, one), one.rewrite_once) for one in listed])


def rewrite_call(pattern: DFPattern, rewriter: Callable[[Expr, Any], Any], func: object) -> Outcome:
    """Rewrites a pattern until nothing changes. `rewriter(value, matchings)` gives the replacement of its value."""
    from logicmatch.dpl.transforms import in_passes, rewrite_root

    return in_passes(
        as_graph(func), [(lambda graph: rewrite_root(pattern, rewriter, graph, "pattern"), False)]
    )


def rewrite_bindings(
    ctx: PatternContext, rewriter: Callable[[Any, Any], Mapping[Value, Any] | None], func: object
) -> Outcome:
    """Rewrites the matches of a context.

    `rewriter(matchings, bindings)` gives the replacements of some of the matched values.
    """
    from logicmatch.dpl.transforms import Bindings, in_passes, rewrite_values

    def one_pass(graph: Graph) -> Outcome:
        return rewrite_values(
            ctx.to_pattern(), ctx.nodes(), lambda bound: rewriter(bound, Bindings(graph)), graph
        )

    return in_passes(as_graph(func), [(one_pass, False)])


def _called_back(one: DFPatternCallback, graph: Graph) -> Outcome:
    from logicmatch.dpl.transforms import is_partitioned, rewrite_root

    def rewriter(value: Expr, bound: Mapping[Any, Expr]) -> Any:
        if value.producer and is_partitioned(value.producer):
            return value
        return one.callback(value, value, {node: [expr] for node, expr in bound.items()})

    assert one.pattern
    return rewrite_root(one.pattern, rewriter, graph, type(one).__name__)
