"""TVM's ways to partition and rewrite, on top of `logicmatch.partition` and `logicmatch.rewrite`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from logicmatch.base import limits
from logicmatch.base.errors import LogicmatchError
from logicmatch.dpl.expressions import Expr, unwrapped
from logicmatch.dpl.lowering import lower, reachable
from logicmatch.dpl.matching import as_graph, expression_at, refuse_lone_inputs
from logicmatch.dpl.tree import Node
from logicmatch.dumps.loading import load
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Value, plain_attribute
from logicmatch.patterns.model import Pattern
from logicmatch.querying.match import Match
from logicmatch.transform import entry_points
from logicmatch.transform.candidates import quoted
from logicmatch.transform.outcome import Outcome
from logicmatch.transform.replacing import Build

_LIFTED = "PartitionedFromPattern"


def partition(
    pattern: Pattern,
    root: Node,
    dump: object,
    attrs: Mapping[str, Any] | None,
    check: Callable[[Expr], Any] | None,
) -> Outcome:
    graph = as_graph(dump)
    tags: dict[str, Attribute] = {key: plain_attribute(value) for key, value in (attrs or {}).items()}
    refuse_lone_inputs(root, graph)

    def accepts(match: Match) -> bool:
        return not is_partitioned(match.ops[0]) and (check is None or bool(check(_expr(match[root], graph))))

    return entry_points.partition(pattern, graph, attrs=tags, check=accepts)


def is_partitioned(op: Op) -> bool:
    """Whether an op lies in a function that a partition made.

    Relay leaves alone what a partition has lifted, so that a table of patterns can run in turn.
    """
    while op.region.parent:
        op = op.region.parent
        if _LIFTED in op.attributes:
            return True
    return _LIFTED in op.region.function.attributes


def rewrite_root(
    pattern: Node, rewriter: Callable[[Expr, dict[Node, Expr]], Any], graph: Graph, name: str
) -> Outcome:
    """Runs one pass, in which `rewriter` gives the replacement of the pattern's own value."""
    refuse_lone_inputs(pattern, graph)

    def replacements(bound: dict[Node, Expr]) -> dict[Value, Any]:
        return {bound[pattern]: rewriter(bound[pattern], bound)}

    return rewrite_values(lower([pattern], name), reachable([pattern]), replacements, graph)


def rewrite_values(
    pattern: Pattern,
    nodes: Iterable[Node],
    rewriter: Callable[[dict[Node, Expr]], Mapping[Value, Any] | None],
    graph: Graph,
) -> Outcome:
    """Runs one pass of a rewriter. A match that `rewriter` leaves as it is keeps no other from being taken."""
    nodes, built = list(nodes), dict[tuple[object, ...], dict[Value, Any]]()

    def changes(match: Match) -> dict[Value, Any]:
        key = (*match.ops, *match.bindings.items())
        if key not in built:
            given = rewriter({node: _expr(match[node], graph) for node in nodes if node in match}) or {}
            pairs = _by_result({unwrapped(old): unwrapped(new) for old, new in given.items()}, nodes, match)
            built[key] = {old: new for old, new in pairs if new is not old and new is not None}
        return built[key]

    build: Build = changes
    return entry_points.rewrite(pattern, graph, build=build, check=lambda match: bool(changes(match)))


def _by_result(given: Mapping[Value, Any], nodes: list[Node], match: Match) -> Iterator[tuple[Value, Any]]:
    """Pairs each replaced result with its replacement.

    An op is replaced whole, or its users would read a mix of the old op and the new.
    """
    for old, new in given.items():
        if not isinstance(old, Value) or new is old or new is None:
            yield old, new
            continue
        results, is_list = expression_at(old, nodes, match), isinstance(new, list | tuple)
        if is_list and len(new) == len(results):
            yield from zip(results, map(unwrapped, new), strict=True)
        elif is_list or any(value.use_count and value not in given for value in results):
            raise LogicmatchError(
                f"`{match.pattern.name}` gives {len(new) if is_list else 1} value(s) "
                f"for the {len(results)} result(s) at {quoted(old)}",
                advice=f"Give one for each, as new_op_results({len(results)}, ...) does, "
                "or match one result with is_tuple_get_item.",
            )
        else:
            yield old, new


def in_passes(graph: Graph, passes: list[tuple[Callable[[Graph], Outcome], bool]]) -> Outcome:
    """Runs each pass in turn, and again until none changes anything. One marked true stops once it has."""
    original, outcomes = graph, list[Outcome]()
    for _ in range(limits.FIXPOINT_PASSES):
        fired = []
        for one_pass, _once in passes:
            outcomes.append(outcome := one_pass(graph))
            if outcome.applied:
                fired.append(one_pass)
                graph = load(outcome.source(), **{**original.load_flags, "format": outcome.format})
        passes = [(one_pass, once) for one_pass, once in passes if not (once and one_pass in fired)]
        if not (fired and passes):
            return _joined(original, outcomes)
        if graph.op_count > limits.FIXPOINT_GROWTH * original.op_count + limits.FIXPOINT_SPARE_OPS:
            break
    raise LogicmatchError(
        "the rewriting does not end: what a callback gives keeps matching",
        file=original.file,
        advice="Return the matched value to leave a match alone, or pass rewrite_once=True to the callback.",
    )


def _joined(original: Graph, outcomes: list[Outcome]) -> Outcome:
    return replace(
        outcomes[-1],
        original=original,
        applied=[match for outcome in outcomes for match in outcome.applied],
        warnings=list(dict.fromkeys(warning for outcome in outcomes for warning in outcome.warnings)),
        attached={name: data for outcome in outcomes for name, data in outcome.attached.items()},
    )


class Bindings(Mapping[Value, Expr]):
    """TVM's map from a variable to the call that makes it. Here a value is both."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __getitem__(self, value: Value) -> Expr:
        if value.producer is None:
            raise KeyError(value)
        return _expr(unwrapped(value), self._graph)

    def __iter__(self) -> Iterator[Value]:
        return (value for value in self._graph.values if value.producer)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _expr(value: Value, graph: Graph) -> Expr:
    return Expr(value, "relax." if graph.format == "relax" else "")
