"""The plan of an edited body: which nodes are kept and which are new. Both the binary and the text writer follow it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logicmatch.formats.graphdef.records import Body, Module, Node
from logicmatch.ir.parts import Op, Region

COLOCATION = "_class"

NodeDef = Any
AttrValue = Any
FindAttribute = Callable[[Op, str], AttrValue | None]
"""An op's attribute as the dump spells it; None if it is left to its default."""


class Kept(NamedTuple):
    """A node of the dump that stays. `inputs` is None if its inputs do not change."""

    op: Op
    inputs: list[str] | None = None


class NewFunction(NamedTuple):
    """A new FunctionDef: its header, and the nodes that move into it.

    The nodes lose their colocations, which name nodes left outside.
    """

    header: Any
    nodes: list[Kept]


@dataclass
class BodyPlan:
    """The nodes of an edited body, the `ret`s that change, and the functions that it adds to the library."""

    region: Region
    nodes: list[Kept | NodeDef] = field(default_factory=list)
    returns: dict[str, str] = field(default_factory=dict)
    functions: list[NewFunction] = field(default_factory=list)


def body_of(modules: list[Module], region: Region) -> Body:
    module = modules[region.function.module]
    body: Body = module.top if region.origin is None else module.library[region.origin]
    return body


def node_of(modules: list[Module], op: Op) -> Node:
    node: Node = body_of(modules, op.region).nodes[op.origin]
    return node
