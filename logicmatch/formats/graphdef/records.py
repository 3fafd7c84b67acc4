"""What the binary and the text reader take from a dump, before its names are resolved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logicmatch.formats.graphdef.registry import Argument, Definition
from logicmatch.formats.graphdef.tensors import Stored
from logicmatch.ir.parts import Attribute

Span = tuple[int, int]
"""Where a field starts and ends in pbtxt."""

Ports = dict[str, range]
"""The results that each of an op's output arguments stands for."""


class WholeAttribute(NamedTuple):
    """An AttrValue that says more than its plain value. `whole_tensor` gives its tensor with the elements."""

    key: str
    value: Any
    whole_tensor: Callable[[], Any]


@dataclass(slots=True)
class Node:
    """A NodeDef. `callees` are the functions that its attributes name. Linking fills in `ports`."""

    name: str
    kind: str
    inputs: list[str]
    attributes: dict[str, Attribute]
    tensor: Stored | None = None
    callees: tuple[str, ...] = ()
    line: int | None = None
    device: str = ""
    whole_attributes: tuple[WholeAttribute, ...] = ()
    full_type: str = ""  # only from pbtxt
    span: Span = (0, 0)
    ports: Ports | None = None
    guessed_outputs: tuple[str, ...] = ()  # of an op with no definition: the names that its users ask for

    def copied(self, name: str, kind: str, inputs: list[str], line: int | None) -> Node:
        """A node that is spelled as this one past its inputs. The two share their attributes."""
        stated = self.attributes, self.tensor, self.callees, line, self.device, self.whole_attributes
        return Node(name, kind, inputs, *stated, self.full_type)


@dataclass(slots=True)
class Body:
    """The top graph or a FunctionDef. `returns` maps the names of outputs to the tensors they give."""

    name: str = ""
    nodes: list[Node] = field(default_factory=list)
    inputs: list[Argument] = field(default_factory=list)
    input_shapes: dict[int, Attribute] = field(default_factory=dict)
    definition: Definition | None = None
    returns: dict[str, str] = field(default_factory=dict)
    return_spans: dict[str, Span] = field(default_factory=dict)
    control_returns: set[str] = field(default_factory=set)
    details: dict[str, Attribute] = field(default_factory=dict)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    line: int | None = None


@dataclass(slots=True)
class Module:
    """A GraphDef. `producer` is None when it has no `versions`; a SavedModel brings `definitions`.

    `fetched` holds the tensors that a SavedModel's signatures name, and is None for a bare GraphDef.
    `library_end` is where the library's closing bracket stands in pbtxt.
    """

    title: str = ""
    top: Body = field(default_factory=Body)
    library: list[Body] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    producer: int | None = None
    fetched: set[str] | None = None
    library_end: int | None = None
    min_consumer: int = 0
    signatures: dict[str, list[str]] = field(
        default_factory=dict
    )  # by node: what signatures call its results
    assets: list[str] = field(default_factory=list)
    gradients: list[tuple[str, str]] = field(default_factory=list)
