"""The state that a live FX graph is to have. The graph itself changes only once every pass has succeeded."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

from torch.fx import Graph, GraphModule, Node, map_arg

from logicmatch.formats.fx.meaning import OUTERMOST

VALUE_KEYS = ("val", "example_value")
"""Where a node's metadata holds its fake result: after AOTAutograd or export, and after Dynamo."""


class NodeState(NamedTuple):
    """The parts of a node that an edit can change."""

    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    meta: dict[str, Any]


@dataclass(eq=False)
class Draft:
    """One graph's nodes, in their order. A new node belongs to `scratch`, and has its arguments in `states`.

    `owner` is the module that holds the graph's attributes, and `attributes` are those that it is to gain.
    `successors` gives the name of the node that took the place of each one that is gone.
    """

    graph: Graph
    owner: Any
    nodes: list[Node]
    states: dict[Node, NodeState] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    successors: dict[str, str] = field(default_factory=dict)
    scratch: Graph = field(default_factory=Graph)

    def copy(self) -> Draft:
        own = {name: dict(getattr(self, name)) for name in ("states", "attributes", "successors")}
        return replace(self, nodes=list(self.nodes), **own)

    def state(self, node: Node) -> NodeState | Node:
        return self.states.get(node, node)

    def inputs(self, node: Node) -> list[Node]:
        if node not in self.states:
            return list(node.all_input_nodes)
        found: list[Node] = []
        map_arg(self.states[node][:2], found.append)
        return list(dict.fromkeys(found))

    def fake(self, node: Node) -> Any:
        """A node's result on fake tensors. None if the graph does not say."""
        meta = self.state(node).meta
        return meta[VALUE_KEYS[0]] if VALUE_KEYS[0] in meta else meta.get(VALUE_KEYS[1])

    def attribute(self, path: str) -> Any:
        if path in self.attributes:
            return self.attributes[path]
        return reduce(lambda held, name: getattr(held, name, None), path.split("."), self.owner)


Drafts = dict[str, Draft]
"""The draft of a graph and of each of its subgraphs, by their functions' names. Callers come first."""


def drafts_of(graph: Graph, owner: Any) -> Drafts:
    drafts = {OUTERMOST: Draft(graph, owner, list(graph.nodes))}
    waiting, seen = [OUTERMOST], {id(graph)}
    for name in waiting:
        draft = drafts[name]
        for node in draft.nodes:
            inner = draft.attribute(node.target) if node.op in ("get_attr", "call_module") else None
            if isinstance(inner, GraphModule) and id(inner.graph) not in seen:
                seen.add(id(inner.graph))
                waiting.append(node.target if name == OUTERMOST else f"{name}.{node.target}")
                drafts[waiting[-1]] = Draft(inner.graph, inner, list(inner.graph.nodes))
    return drafts
