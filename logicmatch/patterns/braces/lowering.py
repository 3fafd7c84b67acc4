"""Grappler's OpTypePattern, and the pattern that it stands for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from logicmatch.base import limits
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Call,
    Condition,
    Label,
    Pattern,
    Reference,
    Span,
    apply,
    is_reported,
)
from logicmatch.patterns.validation import validated

_COMMUTATIVE = {"Add", "AddV2", "Mul", "Maximum", "SquaredDifference"}


class NodeStatus(Enum):
    """Grappler's mark of what a rewrite does to a matched node."""

    kRemain = "kRemain"
    kRemove = "kRemove"
    kReplace = "kReplace"


class MatchingDirection(Enum):
    """Whether a Grappler node's children are its inputs or its consumers."""

    kFollowInputs = "kFollowInputs"
    kFollowOutputs = "kFollowOutputs"


@dataclass(frozen=True, eq=False)
class OpTypePattern:
    """A node of a Grappler pattern.

    `op` is a name, `"A|B"` or `"*"`. A node with no `children` ignores its inputs.
    """

    op: str
    label: str = ""
    node_status: NodeStatus = NodeStatus.kRemain
    children: Sequence[OpTypePattern] = ()
    span: Span = field(default_factory=Span, repr=False)

    def DebugString(self) -> str:
        children = "".join(f"{child.DebugString()}," for child in self.children)
        return f"{{(op: {self.op}, label: {self.label}), {{{children}}}}}"


def to_pattern(
    roots: OpTypePattern | Sequence[OpTypePattern],
    direction: MatchingDirection = MatchingDirection.kFollowInputs,
    name: str = "pattern",
) -> Pattern:
    """Turns Grappler's nodes into a pattern. Several roots match together, and meet at the labels that they share."""
    return _Lowering([roots] if isinstance(roots, OpTypePattern) else roots, direction).pattern(name)


class _Lowering:
    """Turns Grappler's nodes into the steps and conditions of a pattern."""

    def __init__(self, roots: Sequence[OpTypePattern], direction: MatchingDirection) -> None:
        self._roots = roots
        self._follows_outputs = direction is MatchingDirection.kFollowOutputs
        self._labels: dict[OpTypePattern, Label] = {}
        self._mentions: dict[Label, list[OpTypePattern]] = {}
        for node in (node for root in roots for node in self._walk(root, 0)):
            if node.label in (ANY, OMITTED) or not is_reported(node.label):
                raise node.span.error(f"`{node.label}` cannot be a label", "Choose another name.")
            label = self._labels.setdefault(node, node.label or f"#{len(self._labels)}")
            self._mentions.setdefault(label, []).append(node)
            if len(self._labels) > 2 * limits.PATTERN_OPS:
                raise node.span.error(
                    f"a pattern may have {limits.PATTERN_OPS} ops at most", "Split it into several."
                )

    def pattern(self, name: str) -> Pattern:
        calls = [call for label, nodes in self._mentions.items() if (call := self._call(label, nodes))]
        conditions = [
            Condition(apply("removable", Reference(label)), node.span)
            for label, nodes in self._mentions.items()
            for node in nodes
            if node.node_status is NodeStatus.kRemove
        ]
        conditions += [
            Condition(apply("feeds", Reference(label), Reference(self._labels[child])), child.span)
            for node, label in self._labels.items()
            for child in (node.children if self._follows_outputs else ())
        ]
        labels = tuple(filter(is_reported, self._mentions))
        span = self._roots[0].span if self._roots else Span()
        return validated(Pattern(name, tuple(calls), tuple(conditions), labels, span=span))

    def _walk(self, node: OpTypePattern, depth: int) -> Iterator[OpTypePattern]:
        """Yields the nodes, producers before their consumers, as a dump lists them."""
        if depth > limits.NESTING:
            raise node.span.error(f"the pattern nests more than {limits.NESTING} deep")
        yield from [node] if self._follows_outputs else []
        for child in node.children:
            yield from self._walk(child, depth + 1)
        yield from [] if self._follows_outputs else [node]

    def _call(self, label: Label, nodes: list[OpTypePattern]) -> Call | None:
        """The step for a label's nodes. None for a bare `"*"`, which is any value: a function's argument too."""
        kinds = {
            tuple(sorted({kind.strip() for kind in node.op.split("|")})) for node in nodes if node.op != "*"
        }
        inputs = {tuple(map(self._labels.__getitem__, node.children)) for node in nodes if node.children}
        if len(kinds) > 1 or (len(inputs) > 1 and not self._follows_outputs):
            raise nodes[-1].span.error(
                f"`{label}` is assigned twice, in two ways", "Give each node its own label."
            )
        removed = any(node.node_status is NodeStatus.kRemove for node in nodes)
        is_input = any(node not in self._roots for node in nodes) and not self._follows_outputs
        if is_input and not (kinds or inputs or removed):
            return None
        names, operands = next(iter(kinds), ()), () if self._follows_outputs else next(iter(inputs), ())
        return Call(
            names,
            operands,
            (label,),
            max(nodes, key=lambda node: (bool(node.children), node.op != "*")).span,
            rest=None if operands else ANY,
            commutative=len(operands) == 2 and bool(names) and _COMMUTATIVE.issuperset(names),
            any_result=is_input or not (self._follows_outputs or removed),
        )
