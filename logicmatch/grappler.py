"""Grappler's subgraph matcher, under its own names. docs/porting.md says where it differs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from logicmatch.base.errors import LogicmatchError, PatternError
from logicmatch.base.spelling import did_you_mean
from logicmatch.ir.graph import Graph, require_graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.braces import prefixes, syntax
from logicmatch.patterns.braces.lowering import MatchingDirection, NodeStatus, OpTypePattern, to_pattern
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.text.parsing import parse_pattern
from logicmatch.querying.match import Match
from logicmatch.querying.matching import find

__all__ = [
    "MatchingDirection",
    "NodeStatus",
    "OpTypePattern",
    "SubGraphMatcher",
    "Subgraph",
    "matched_nodes",
    "to_pattern",
]


class Subgraph(NamedTuple):
    """A match, as Grappler reports it.

    `nodes` gives each label's node by name, and `remove` names the kRemove nodes.
    """

    nodes: dict[str, str]
    remove: frozenset[str]
    match: Match


def matched_nodes(
    pattern: str | OpTypePattern | Sequence[OpTypePattern],
    graph: Graph,
    *,
    direction: MatchingDirection = MatchingDirection.kFollowInputs,
    nodes_to_preserve: Iterable[str] = (),
) -> Iterator[Subgraph]:
    """Every subgraph that matches, and whose kRemove nodes can go. Brace text states its own direction."""
    lowered = parse_pattern(pattern) if isinstance(pattern, str) else to_pattern(pattern, direction)
    return map(_subgraph, find(lowered.preserving(*nodes_to_preserve), graph))


class _Question(NamedTuple):
    """The last question that `GetMatchedNodes` was asked. Every node of `roots` has a label."""

    roots: list[OpTypePattern]
    direction: MatchingDirection
    node: Op


class SubGraphMatcher:
    """Grappler's matcher, which answers for one node at a time.

    Each pattern is searched for once, so a loop over all nodes stays linear.
    """

    def __init__(self, graph: Graph, direction: MatchingDirection = MatchingDirection.kFollowInputs) -> None:
        require_graph(graph)
        self._graph, self._direction = graph, direction
        self._nodes = {op.name: op for op in reversed(graph.ops)}
        self._matches: dict[Pattern, dict[Op, Match]] = {}
        self._last: _Question | None = None

    def GetMatchedNodes(
        self,
        pattern: str | OpTypePattern | Sequence[OpTypePattern],
        node: str | Op,
        nodes_to_preserve: Iterable[str] = (),
    ) -> Subgraph | None:
        """The least subgraph whose first root is `node`, if one matches and its kRemove nodes can go."""
        roots, direction = self._roots(pattern)
        to_pattern(roots, direction)  # a pattern that is refused is refused in the user's own labels
        self._last = asked = _Question(prefixes.labelled(roots), direction, self._node(node))
        match = self._match(asked, nodes_to_preserve)
        if match is None:
            return None
        found = _subgraph(match)
        nodes = {label: name for label, name in found.nodes.items() if not label.startswith(prefixes.UNNAMED)}
        return found._replace(nodes=nodes)

    def DebugString(self) -> str:
        """The last question's nodes, as far as they matched, in the shape of its pattern.

        The first `Non-Matched-Node` is where it failed. If there is none, only a kRemove node could not go.
        """
        if self._last is None:
            return "{Non-Matched-Node}"
        asked, order = self._last, list(prefixes.visited(self._last.roots))

        def match_of(length: int) -> Match | None:
            return self._match(asked._replace(roots=prefixes.prefix(asked.roots, length, asked.direction)))

        length = bisect_left(range(1, len(order) + 1), True, key=lambda length: match_of(length) is None)
        match, matched = match_of(length) if length else None, set(order[:length])

        def text(node: OpTypePattern) -> str:
            if match is None or node not in matched:
                return "{Non-Matched-Node}"
            children = "".join(f"{text(child)}," for child in node.children)
            return f"{{{_node_text(match, node.label)}, {{{children}}}}}"

        return ",".join(map(text, asked.roots))

    def _roots(
        self, pattern: str | OpTypePattern | Sequence[OpTypePattern]
    ) -> tuple[Sequence[OpTypePattern], MatchingDirection]:
        if not isinstance(pattern, str):
            return [pattern] if isinstance(pattern, OpTypePattern) else pattern, self._direction
        declared = syntax.declarations(pattern, "<pattern>", "pattern")
        if len(declared) != 1:
            raise PatternError(f"expected one pattern, not {len(declared)}", advice="Ask for each in turn.")
        roots, direction, _ = declared[0]
        return roots, direction if direction is MatchingDirection.kFollowOutputs else self._direction

    def _node(self, node: str | Op) -> Op:
        op = self._nodes.get(node) if isinstance(node, str) else node
        if op is None or op.id >= self._graph.op_count or self._graph.op_at(op.id) is not op:
            name = node if isinstance(node, str) else node.name
            advice = did_you_mean(name, self._nodes) or "Pass a node's name, or one of `graph.ops`."
            raise LogicmatchError(f"the graph has no node `{name}`", file=self._graph.file, advice=advice)
        return op

    def _match(self, asked: _Question, nodes_to_preserve: Iterable[str] = ()) -> Match | None:
        lowered = to_pattern(asked.roots, asked.direction).preserving(*nodes_to_preserve)
        if lowered not in self._matches:
            by_root: dict[Op, Match] = {}
            # Only another root can stand in for the first under a symmetry.
            for match in find(lowered, self._graph, permutations=len(asked.roots) > 1):
                by_root.setdefault(_ops(match)[asked.roots[0].label], match)
            self._matches[lowered] = by_root
        return self._matches[lowered].get(asked.node)


def _ops(match: Match) -> dict[str, Op]:
    """The node of each label. A function's argument has none."""
    made = {label: value.producer for label, value in match.bindings.items() if value.producer}
    calls = zip(match.variant.calls, match.ops, strict=True)
    labels = match.pattern.labels
    return made | {
        call.results[0]: op for call, op in calls if call.results[:1] and call.results[0] in labels
    }


def _subgraph(match: Match) -> Subgraph:
    nodes = {label: value.name for label, value in match.bindings.items()}
    nodes |= {label: op.name for label, op in _ops(match).items()}
    return Subgraph(nodes, frozenset(op.name for op in match.removed), match)


def _node_text(match: Match, label: str) -> str:
    op = _ops(match).get(label)
    if op is None:
        return f'name: "{match[label].name}"'
    inputs = [*(value.name for value in op.operands if value), *(f"^{its.name}" for its in op.control_inputs)]
    return " ".join([f'name: "{op.name}" op: "{op.kind}"', *(f'input: "{name}"' for name in inputs)])
