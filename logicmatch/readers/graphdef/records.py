"""What the binary and the text reader take from a dump, before its names are resolved."""

from __future__ import annotations

from dataclasses import dataclass, field

from logicmatch.graph import Attribute
from logicmatch.readers.graphdef.attributes import Shape
from logicmatch.readers.graphdef.registry import Argument, Definition


@dataclass(slots=True)
class Node:
    """A NodeDef. `callees` are the functions that its attributes name."""

    name: str
    kind: str
    inputs: list[str]
    attributes: dict[str, Attribute]
    tensor_shape: Shape = None
    callees: tuple[str, ...] = ()
    line: int | None = None


@dataclass(slots=True)
class Body:
    """The top graph or a FunctionDef. `returns` maps the names of outputs to the tensors they give."""

    name: str = ""
    nodes: list[Node] = field(default_factory=list)
    inputs: list[Argument] = field(default_factory=list)
    input_shapes: dict[int, Attribute] = field(default_factory=dict)
    definition: Definition | None = None
    returns: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    line: int | None = None


@dataclass(slots=True)
class Module:
    """A GraphDef. `producer` is None when it has no `versions`; a SavedModel brings `definitions`."""

    title: str = ""
    top: Body = field(default_factory=Body)
    library: list[Body] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    producer: int | None = None
