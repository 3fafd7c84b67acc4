"""Reads `replace(...)`: new ops, and the constants and attributes that a rewrite computes for them."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from logicmatch.ir.parts import Attribute
from logicmatch.patterns.model import (
    OMITTED,
    Apply,
    Call,
    Either,
    Expression,
    Label,
    Literal,
    Reference,
    Replacement,
    Span,
    Step,
    apply,
    attribute_labels,
    renamed_step,
)
from logicmatch.patterns.opcodes import as_written
from logicmatch.patterns.text.expressions import expression
from logicmatch.patterns.text.steps import Results, StepReader
from logicmatch.patterns.text.syntax import is_literal, listed_items

# In an operand's place, any other name is an op's: Relay has a `sqrt` and a `reshape`.
_MEASURES = ("value", "dim", "rank", "numel", "shape", "len")


def read_replacement(reader: StepReader, call: ast.Call) -> Replacement:
    span = reader.text.span(call)
    if len(call.args) != 2 or call.keywords:
        raise span.error("replace takes what to replace and what with", "Write replace(y, New(x)).")
    targets = tuple(map(reader.label, listed_items(call.args[:1])))
    inner, new = reader.sibling(_NewOps), call.args[1]
    inner.attribute_labels = {label for step in reader.steps for label in attribute_labels(step)}
    inner.literals = []
    if len(targets) == 1 and isinstance(inner.constant(new), Apply):
        sources: Results = (inner.value(new),)
    elif isinstance(new, ast.Call):
        sources = tuple(inner.hidden() for _ in targets)
        inner.bind(new, sources, True, span)
    else:
        sources = tuple(map(inner.value, listed_items([new])))
    inner.steps[:] = [
        s._replace(kinds=as_written(s.kinds)) if isinstance(s, Call) else s for s in inner.steps
    ]
    aliases = {step.results[0]: step.operands[0] for step in inner.steps if isinstance(step, Either)}
    if not all(map(_can_be_built, inner.steps)):
        raise span.error(
            "a replacement is made of plain ops, each with one name",
            "Choices, commutative, optional and through belong in the pattern.",
        )

    def rename(label: Label) -> Label:
        for _ in aliases:
            label = aliases.get(label, label)
        return label

    calls = tuple(op for step in inner.steps if isinstance(op := renamed_step(step, rename), Call))
    return Replacement(targets, tuple(map(rename, sources)), calls, tuple(inner.literals), span)


class _NewOps(StepReader):
    """Reads the ops that a replacement adds."""

    attribute_labels: set[Label]
    literals: list[tuple[Label, Attribute]]

    def constant(self, node: ast.expr) -> Expression | None:
        if isinstance(node, ast.Call) and self.form(node) in ("approx", "splat"):
            raise self.text.span(node).error(
                f"{self.form(node)} describes a constant to look for, and makes none",
                "Write the number itself, or const(...).",
            )
        return expression(self, node) if self._is_numbers(node) else None

    def _is_numbers(self, node: ast.expr) -> bool:
        match node:
            case ast.Name():
                meaning = self.meaning(node)
                return not isinstance(meaning, Reference) or meaning.label in self.attribute_labels
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return all(map(self._is_numbers, items))
            case ast.Starred(value=inner):
                return self._is_numbers(inner)
            case ast.BinOp(op=operator):
                return not isinstance(operator, ast.BitOr)
        return (
            is_literal(node) or isinstance(node, ast.UnaryOp | ast.Subscript) or self.form(node) in _MEASURES
        )

    def _constant(self, constant: Expression, span: Span) -> Label:
        label = self.hidden()
        if not isinstance(constant, Literal):
            return self.compute(label, constant, span)
        self.literals.append((label, constant.value))
        return label

    def _check_keywords(self, call: Call, keywords: Sequence[ast.keyword]) -> None:
        """Checks the keywords of a new op. A new op's attributes may be computed."""

    def _attribute(self, node: ast.expr) -> Expression:
        if self.form(node) == "const":
            return apply("value", Reference(self.value(node)))
        if not isinstance(node, ast.Name):
            return expression(self, node)
        meaning = self.meaning(node)
        if isinstance(meaning, Reference) and meaning.label in self.computed:
            return apply("value", meaning)
        return meaning if isinstance(meaning, Apply) else super()._attribute(node)


def _can_be_built(step: Step) -> bool:
    if isinstance(step, Call):
        return len(step.kinds) == 1 and not step.commutative
    return isinstance(step, Either) and step.operands[1:] in ((), (OMITTED,))
