"""Reads the expressions of conditions and of computed replacements."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import combinations, groupby, pairwise
from typing import Protocol

from logicmatch.base.spelling import did_you_mean
from logicmatch.patterns.functions import FUNCTIONS, WRITTEN
from logicmatch.patterns.model import (
    ANY,
    Apply,
    Exists,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Span,
    apply,
)
from logicmatch.patterns.text.syntax import PatternText, called_name, is_literal

_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_ARITHMETIC = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"},
    **{ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
}


class ExpressionScope(Protocol):
    """The names and sub-patterns that an expression needs of the pattern around it."""

    text: PatternText

    def meaning(self, node: ast.Name) -> Expression: ...

    def label(self, node: ast.expr) -> Label: ...

    def nested(self, name: str, ops: Sequence[ast.expr], span: Span) -> Pattern: ...


def expression(scope: ExpressionScope, node: ast.expr) -> Expression:
    if is_literal(node):
        return Literal(scope.text.literal(node))
    match node:
        case ast.Name():
            return scope.meaning(node)
        case ast.BoolOp(op=operator, values=values):
            name = "and" if isinstance(operator, ast.And) else "or"
            return Apply(name, tuple(expression(scope, value) for value in values))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return apply("not", expression(scope, operand))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return apply("*", Literal(-1), expression(scope, operand))
        case ast.BinOp(op=operator, left=left, right=right) if type(operator) in _ARITHMETIC:
            return apply(_ARITHMETIC[type(operator)], expression(scope, left), expression(scope, right))
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return _list(scope, items)
        case ast.Subscript(value=ast.Call(func=ast.Name(id="shape"), args=[value]), slice=axis) if (
            not isinstance(axis, ast.Slice | ast.Tuple | ast.List)
        ):
            return apply("dim", expression(scope, value), expression(scope, axis))
        case ast.Subscript(value=array, slice=where):
            indices = where.elts if isinstance(where, ast.Tuple) else [where]
            return apply("index", expression(scope, array), *(_index(scope, index) for index in indices))
        case ast.Compare():
            return _comparison(scope, node)
        case ast.Call():
            return _function(scope, node)
    raise scope.text.span(node).error(
        "this has no meaning in a condition or a calculation",
        "Use labels, literals, comparisons, arithmetic and functions such as dim(x, 0) or value(c).",
    )


def _list(scope: ExpressionScope, items: Sequence[ast.expr]) -> Expression:
    """Reads a list: `[*a, 1]` is `concat([a, [1]])`."""
    pieces: list[Expression] = []
    for is_starred, run in groupby(items, lambda item: isinstance(item, ast.Starred)):
        read = [expression(scope, item.value if isinstance(item, ast.Starred) else item) for item in run]
        read = [apply("any") if item == Reference(ANY) else item for item in read]
        pieces += read if is_starred else [apply("tuple", *read)]
    if any(isinstance(item, ast.Starred) for item in items):
        return apply("concat", apply("tuple", *pieces), Literal(0))
    return pieces[0]


def _index(scope: ExpressionScope, node: ast.expr) -> Expression:
    if isinstance(node, ast.Slice):
        bounds = (node.lower, node.upper, node.step)
        return apply("slice", *(expression(scope, bound) if bound else Literal(None) for bound in bounds))
    is_ellipsis = isinstance(node, ast.Constant) and node.value is ...
    return apply("ellipsis") if is_ellipsis else expression(scope, node)


def _comparison(scope: ExpressionScope, node: ast.Compare) -> Expression:
    operators = [type(operator) for operator in node.ops]
    if operators in ([ast.In], [ast.NotIn]):
        return _membership(scope, node, operators == [ast.In])
    if not all(operator in _COMPARISONS for operator in operators):
        raise scope.text.span(node).error("this comparison is not known", "Use ==, !=, <, <=, >, >= or `in`.")
    sides = [expression(scope, side) for side in (node.left, *node.comparators)]
    if set(operators) == {ast.Eq}:
        # Every pair, so that `a == b == c` is as symmetric as it reads.
        tests = [apply("==", *pair) for pair in combinations(sides, 2)]
    else:
        tests = [apply(_COMPARISONS[op], *pair) for op, pair in zip(operators, pairwise(sides), strict=True)]
    return tests[0] if len(tests) == 1 else Apply("and", tuple(tests))


def _membership(scope: ExpressionScope, node: ast.Compare, is_in: bool) -> Expression:
    left, choices = expression(scope, node.left), node.comparators[0]
    if isinstance(choices, ast.Name | ast.Call | ast.Subscript):
        return apply("in" if is_in else "not in", left, expression(scope, choices))
    if not isinstance(choices, ast.Tuple | ast.List | ast.Set) or not choices.elts:
        raise scope.text.span(choices).error("expected a list of choices", "Write `rank(x) in (3, 4)`.")
    tests = [apply("==" if is_in else "!=", left, expression(scope, item)) for item in choices.elts]
    return Apply("or" if is_in else "and", tuple(tests))


def _function(scope: ExpressionScope, node: ast.Call) -> Expression:
    written, span = called_name(node) or ast.unparse(node.func), scope.text.span(node)
    if written not in WRITTEN:
        advice = did_you_mean(written, WRITTEN) or f"The functions are {', '.join(WRITTEN)}."
        if written == "splat":
            advice = "Write it as an operand, or as `all(value(c) == 0.5)`."
        raise span.error(f"there is no function `{written}` for conditions or calculations", advice)
    name = WRITTEN[written]
    usage = f"Write {FUNCTIONS[name].usage}."
    if name == "exists":
        if node.keywords or not node.args:
            raise span.error("exists takes an op", "Write `assert not exists(Relu(y))`.")
        return Exists(scope.nested(name, node.args, span))
    if name == "contains":
        if node.keywords or len(node.args) < 2:
            raise span.error("contains takes a label and an op", usage)
        return Exists(scope.nested(name, node.args[1:], span), scope.label(node.args[0]))
    if name == "dominates":
        via = [*node.args[2:], *(keyword.value for keyword in node.keywords)]
        if len(node.args) < 2 or len(via) > 1 or any(keyword.arg != "via" for keyword in node.keywords):
            raise span.error("dominates takes two labels and `via`", usage)
        ends = [expression(scope, end) for end in node.args[:2]]
        return apply(name, *ends, Literal(scope.text.kinds(via[0]) if via else ()))
    return Apply(name, _arguments(scope, name, node))


def _arguments(scope: ExpressionScope, name: str, node: ast.Call) -> tuple[Expression, ...]:
    """The arguments of a call, by position and with the defaults filled in.

    `value` has a second only if it is given.
    """
    function, span = FUNCTIONS[name], scope.text.span(node)
    arguments = [expression(scope, argument) for argument in node.args]
    keywords = {keyword.arg: expression(scope, keyword.value) for keyword in node.keywords}
    required = len(function.parameters) - len(function.named)
    for key, default in function.named[len(arguments) - required :] if len(arguments) >= required else ():
        if key in keywords:
            arguments.append(keywords.pop(key))
        elif default is not ...:
            arguments.append(Literal(default))
    if keywords:
        cause = (
            f"has no place for `{next(iter(keywords))}`" if function.named else "takes no keyword arguments"
        )
        raise span.error(f"{function.written} {cause}", f"Write {function.usage}.")
    return tuple(arguments)
