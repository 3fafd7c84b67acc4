"""Resolves the names in a pattern's text, and tells which of its expressions are constants."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from logicmatch.base import limits
from logicmatch.patterns.model import (
    ANY,
    Apply,
    Computed,
    Expression,
    Label,
    Pattern,
    Reference,
    Span,
    apply,
    parts,
)
from logicmatch.patterns.text.expressions import expression
from logicmatch.patterns.text.syntax import PatternText, called_name, is_literal


class Scope(ABC):
    """The names that are in force while a pattern's text is read.

    `defined` names the sub-patterns. `names` holds what one's parameters stand for while it is read; its other
    names get `prefix` before them.
    """

    def __init__(self, text: PatternText, numbers: Iterator[int], defined: Collection[str]) -> None:
        self.text = text
        self.numbers = numbers
        self.defined = defined
        self.names: dict[str, Expression] = {}
        self.prefix = ""
        self.computed: dict[Label, Computed] = {}

    @abstractmethod
    def value(self, node: ast.expr) -> Label: ...

    @abstractmethod
    def nested(self, name: str, ops: Sequence[ast.expr], span: Span) -> Pattern: ...

    def hidden(self) -> Label:
        return f"#{next(self.numbers)}"

    def form(self, node: ast.expr) -> str | None:
        """The name `f` of a call `f(...)`, unless a sub-pattern has that name."""
        return None if (name := called_name(node)) in self.defined else name

    def meaning(self, node: ast.Name) -> Expression:
        return self.names.get(node.id) or Reference(ANY if node.id == ANY else self.prefix + node.id)

    def argument(self, node: ast.expr) -> Expression:
        """The expression that a sub-pattern's parameter stands for, given this argument."""
        if isinstance(node, ast.Name) and node.id != ANY:
            return self.meaning(node)
        meaning = self.constant(node) or Reference(self.value(node))
        # Each call may repeat its argument, so unchecked ones could grow without bound.
        if any(islice(parts(meaning), limits.NESTING, None)):
            raise self.text.span(node).error(
                f"a sub-pattern's argument may have {limits.NESTING} parts at most",
                "Write it where it is used.",
            )
        return meaning

    def constant(self, node: ast.expr) -> Expression | None:
        """The constant that `node` spells: a literal, `approx`, `splat`, or a list of the first two."""
        if isinstance(node, ast.Name):
            return None if isinstance(meaning := self.meaning(node), Reference) else meaning
        if is_literal(node) or self.form(node) == "approx":
            return expression(self, node)
        if isinstance(node, ast.Call) and self.form(node) == "splat":
            (number,) = self._arguments(node, 1, "splat(0.5)")
            return apply("splat", expression(self, number))
        if isinstance(node, ast.List | ast.Tuple):
            items = [item for item in map(self.constant, node.elts) if item]
            if len(items) == len(node.elts) and any(isinstance(item, Apply) for item in items):
                return apply("tuple", *items)
        return None

    def label(self, node: ast.expr) -> Label:
        meaning = self.meaning(node) if isinstance(node, ast.Name) else None
        if not isinstance(meaning, Reference):
            raise self.text.span(node).error("expected a label", "A label is a plain name, such as `y`.")
        return meaning.label

    def compute(self, label: Label, formula: Expression, span: Span) -> Label:
        if label in self.computed:
            raise span.error(f"`{label}` is assigned twice", "Give each constant its own label.")
        self.computed[label] = Computed(label, formula, span)
        return label

    def _is_callers(self, label: Label) -> bool:
        """Whether a label is the caller's, and not one that only a sub-pattern called from here can bind."""
        is_local = label.startswith(self.prefix) if self.prefix else False
        return is_local or not label.startswith("#") or Reference(label) in self.names.values()

    def _flattened(self, nodes: Sequence[ast.expr]) -> Iterator[ast.expr]:
        """Yields the operands of a call.

        A list written as an operand stands for its items, unless it is a constant.
        """
        for node in nodes:
            if isinstance(node, ast.List | ast.Tuple) and not self.constant(node):
                yield from self._flattened(node.elts)
            else:
                yield node

    def _arguments(self, node: ast.Call, expected: int, usage: str) -> Sequence[ast.expr]:
        if len(node.args) != expected or node.keywords:
            raise self.text.span(node).error(
                f"{called_name(node)} takes {expected} argument(s)", f"Write {usage}."
            )
        return node.args
