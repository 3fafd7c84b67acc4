"""Turns what follows `assert` into conditions."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from logicmatch.patterns.model import Apply, Condition
from logicmatch.patterns.text.expressions import ExpressionScope, expression


def conditions(scope: ExpressionScope, node: ast.expr) -> Iterator[Condition]:
    """Reads an `assert` as one condition for each part of a conjunction, so that each can fail on its own."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for part in node.values:
            yield from conditions(scope, part)
        return
    span, test = scope.text.span(node), expression(scope, node)
    for part_ in test.arguments if isinstance(test, Apply) and test.function == "and" else [test]:
        yield Condition(part_, span._replace(text=f"assert {span.text}"))
