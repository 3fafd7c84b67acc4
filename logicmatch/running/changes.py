"""The nodes in which two ONNX models differ, where one was made from the other."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from logicmatch.formats.onnx.attributes import NodeAttributes
from logicmatch.formats.onnx.write import protos
from logicmatch.running.models import nodes_in

_WITH_SETTINGS_OF_THEIR_OWN = ("Attention", "Gelu", "HardSwish")
_FEW_BITS = 2**12  # a number with no more, such as 0.5, has not been rounded


class Changes:
    """The difference between two ONNX models.

    `old` and `new` are the nodes of each main graph that the other lacks. A name means one value in both. `shared`
    names the values that both of those make: the rest of the model sees the change only through them.
    """

    def __init__(self, before: Any, after: Any) -> None:
        self._before, self._after = before, after
        tensors = {tensor.name: tensor for tensor in before.graph.initializer}
        self._altered = {one.name for one in after.graph.initializer if tensors.get(one.name, one) != one}
        is_kept = list(before.functions) == list(after.functions)[: len(before.functions)]
        self._calls = set() if is_kept else {(one.domain, one.name) for one in after.functions}
        self.old, self.new = self._lacking(before, after), self._lacking(after, before)
        made = set(made_by(self.new))
        self.shared = [name for name in made_by(self.old) if name in made]

    def is_closed(self) -> bool:
        """Whether every value that the old nodes made and that is still needed is shared."""
        graph = self._after.graph
        needed = {
            *(name for node in graph.node for name in reads(node)),
            *(info.name for info in graph.output),
        }
        gone = set(made_by(self.old)).difference(self.shared)
        return needed.isdisjoint(gone) and self._altered.isdisjoint(info.name for info in graph.output)

    def rounds_settings(self) -> bool:
        """Whether a node that changed may have a setting that was rounded to float32, even if it works in float64."""
        opsets = {one.domain: one.version for one in self._after.opset_import}
        return any(_rounds_a_setting(one, opsets) for node in (*self.old, *self.new) for one in within(node))

    def affected(self) -> set[str]:
        """The values of the new model that may have changed."""
        names = {*made_by(self.new), *self._altered}
        for node in self._after.graph.node:
            if not names.isdisjoint(reads(node)):
                names.update(node.output)
        return names

    def branches(self) -> list[Any]:
        """The new model's branches and loop bodies whose own nodes changed, or call a function that did."""
        known = {_structure(body) for body in _subgraphs(self._before)}
        functions = {_structure(one) for one in self._before.functions}
        calls = {(one.domain, one.name) for one in self._after.functions if _structure(one) not in functions}
        return [
            body
            for body in _subgraphs(self._after)
            if _structure(body) not in known
            or any((node.domain, node.op_type) in calls for node in body.node)
        ]

    def inner(self) -> tuple[list[Any], list[Any]]:
        """The nodes in each model's branches, loop bodies and functions that the other lacks."""
        return _inner_lacking(self._before, self._after), _inner_lacking(self._after, self._before)

    def _lacking(self, model: Any, other: Any) -> list[Any]:
        known = {node.SerializeToString() for node in other.graph.node}
        return [
            node
            for node in model.graph.node
            if node.SerializeToString() not in known
            or not self._altered.isdisjoint(reads(node))
            or (self._calls and any((one.domain, one.op_type) in self._calls for one in within(node)))
        ]


def within(node: Any) -> list[Any]:
    """A node, and those in its branches and bodies."""
    return [node, *nodes_in(*protos.subgraphs(node))]


def reads(node: Any) -> list[str]:
    """The names that a node reads, among them those that its branches and bodies make for themselves."""
    inner = (info.name for body in protos.bodies_in(*protos.subgraphs(node)) for info in body.output)
    return [*(name for one in within(node) for name in one.input if name), *inner]


def made_by(nodes: Sequence[Any]) -> list[str]:
    return [name for node in nodes for name in node.output if name]


def _rounds_a_setting(node: Any, opsets: Mapping[str, int]) -> bool:
    if node.domain not in ("", "ai.onnx") or node.op_type in _WITH_SETTINGS_OF_THEIR_OWN:
        return True
    settings = () if node.op_type == "Constant" else NodeAttributes(node, opsets, None).values()
    numbers = (one for value in settings for one in (value if isinstance(value, tuple) else (value,)))
    return any(isinstance(one, float) and math.frexp(one)[0] * _FEW_BITS % 1 for one in numbers)


def _subgraphs(model: Any) -> Iterator[Any]:
    return (body for node in nodes_in(model.graph, *model.functions) for body in protos.subgraphs(node))


def _inner_lacking(model: Any, other: Any) -> list[Any]:
    """Nodes are counted, as two branches may have the same one. Those that hold a graph are left out."""

    def plain(*bodies: Any) -> list[Any]:
        return [node for body in bodies for node in body.node if not any(protos.subgraphs(node))]

    def counts(one: Any) -> Counter[bytes]:
        return Counter(
            node.SerializeToString() for node in plain(one.graph, *one.functions, *_subgraphs(one))
        )

    inner = plain(*model.functions, *_subgraphs(model))
    more = counts(model) - counts(other) if inner else Counter()
    return [node for node in inner if node.SerializeToString() in more]


def _structure(body: Any) -> tuple[Any, ...]:
    """A key of what a graph computes itself, without the graphs nested in it."""
    return tuple(
        (node.op_type, *node.input, "->", *node.output)
        if any(protos.subgraphs(node))
        else node.SerializeToString()
        for node in body.node
    )
