"""Checks the arithmetic of a user's own rules, as clingo's integers wrap at 32 bits without a word."""

from __future__ import annotations

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import clingo
from clingo import ast
from clingo.ast import AST, ASTType, BinaryOperator

from logicmatch.base.clingo_control import new_control

_LEAST, _GREATEST = -(2**31), 2**31 - 1
_LITERAL = re.compile(r"(?<![\w'])(?:0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[1-9][0-9]*)")
_SUMS = (ast.AggregateFunction.Sum, ast.AggregateFunction.SumPlus)


def _power(base: int, exponent: int) -> int:
    """A power as clingo computes it, but a huge exponent is cut to one that overflows as surely."""
    return 0 if exponent < 0 else int(base ** min(exponent, 32 + exponent % 2))


_OPERATIONS: dict[int, Callable[[int, int], int]] = {
    BinaryOperator.Plus.value: operator.add,
    BinaryOperator.Minus.value: operator.sub,
    BinaryOperator.Multiplication.value: operator.mul,
    BinaryOperator.Power.value: _power,
}


class RefusedTerm(Exception):
    """A term that must not be run. Its text starts with its place, as clingo's own messages do."""

    advice = "Write plain ASP."


class Overflow(RefusedTerm):
    """A term whose value does not fit in clingo's 32 bits."""

    advice = "Count in larger units: divide each factor first, as in (M/1024) * (N/1024)."


def _overflow(line: int, column: int, what: str) -> Overflow:
    return Overflow(f"<string>:{line}:{column}: error: {what} overflows clingo's 32-bit integers")


def check_literals(code: str) -> None:
    """Refuses a number that clingo would wrap as it parses. `code` has no strings or comments."""
    for line, text in enumerate(code.split("\n"), 1):
        for found in _LITERAL.finditer(text):
            is_negative = text[: found.start()].endswith("-")
            if len(found[0]) > 40 or int(found[0], 0) > _GREATEST + is_negative:
                raise _overflow(line, found.start() + 1, "this number")


class CheckedArithmetic:
    """Rewrites rules so that grounding calls `calculate` and `weigh`, and is the context that has those."""

    def __init__(self, messages: list[str]) -> None:
        self._messages = messages
        self._terms: list[AST] = []
        self._undefined: set[int] = set()
        self._summed: dict[tuple[int, clingo.Symbol], set[clingo.Symbol]] = defaultdict(set)

    def checked(self, statements: Sequence[AST]) -> Iterator[AST]:
        constants = [statement for statement in statements if statement.ast_type == ASTType.Definition]
        for statement in statements:
            rewritten = _Rewriter(self._terms, statement, keeps_linear=False)(statement)
            # clingo can solve `p(X + 1)` for X, but not a call.
            is_rule = statement.ast_type != ASTType.Definition
            if is_rule and rewritten != statement and not _is_safe([*constants, rewritten]):
                is_safe = _is_safe([*constants, statement])
                rewritten = _Rewriter(self._terms, statement, True)(statement) if is_safe else statement
            yield rewritten

    def calculate(self, index: clingo.Symbol, *operands: clingo.Symbol) -> list[clingo.Symbol]:
        term = self._terms[index.number]
        line, column = _place(term)
        if any(operand.match("int", 1) for operand in operands):
            raise _overflow(line, column, f"an operand of {term}")
        if any(operand.type != clingo.SymbolType.Number for operand in operands):
            if index.number not in self._undefined:
                self._undefined.add(index.number)
                self._messages.append(f"<string>:{line}:{column}: info: operation undefined: {term}")
            return []
        left, right = (operand.number for operand in operands)
        result = _OPERATIONS[term.operator_type](left, right)
        if not _LEAST <= result <= _GREATEST:
            raise _overflow(line, column, f"{term}, of {left} and {right},")
        return [clingo.Number(result)]

    def weigh(self, index: clingo.Symbol, instance: clingo.Symbol, terms: clingo.Symbol) -> clingo.Symbol:
        """Notes one tuple of a `#sum`, and gives its weight."""
        weight = terms.arguments[0]
        if weight.match("int", 1):
            raise _overflow(*_place(self._terms[index.number]), "a weight of this #sum")
        if weight.type == clingo.SymbolType.Number:
            self._summed[index.number, instance].add(terms)
        return weight

    def check_sums(self) -> None:
        for (index, _), tuples in self._summed.items():
            weights = [terms.arguments[0].number for terms in tuples]
            gains = sum(weight for weight in weights if weight > 0)
            if gains > _GREATEST or sum(weights) - gains < _LEAST:
                total = gains if gains > _GREATEST else sum(weights) - gains
                raise _overflow(*_place(self._terms[index]), f"this #sum, which reaches {total},")


class _Rewriter(ast.Transformer):
    """Turns one statement's arithmetic into calls. Each call holds the index of its term in `terms`."""

    def __init__(self, terms: list[AST], statement: AST, keeps_linear: bool) -> None:
        self._terms = terms
        self._keeps_linear = keeps_linear
        self._globals = set(_variables(statement, is_global=True))

    def visit_Function(self, term: AST) -> AST:
        if term.external:
            raise RefusedTerm("<string>:{}:{}: error: scripts are not run".format(*_place(term)))
        return term.update(**self.visit_children(term))

    def visit_BinaryOperation(self, term: AST) -> AST:
        if self._keeps_linear and len(list(_variables(term))) == 1:
            return term
        inner = term.update(**self.visit_children(term))
        if term.operator_type not in _OPERATIONS:
            return inner
        return ast.Function(term.location, "calculate", [self._index(term), inner.left, inner.right], True)

    def visit_BodyAggregate(self, aggregate: AST) -> AST:
        inner = aggregate.update(**self.visit_children(aggregate))
        if aggregate.function not in [function.value for function in _SUMS]:
            return inner
        at, index = aggregate.location, self._index(aggregate)
        shared = self._globals.intersection(name for item in aggregate.elements for name in _variables(item))
        instance = ast.Function(at, "", [ast.Variable(at, name) for name in sorted(shared)], False)
        elements = []
        for element in inner.elements:
            whole = ast.Function(at, "", element.terms, False)
            weight = ast.Function(at, "weigh", [index, instance, whole], True)
            elements.append(element.update(terms=[weight, *element.terms[1:]]) if element.terms else element)
        return inner.update(elements=elements)

    def _index(self, term: AST) -> AST:
        self._terms.append(term)
        return ast.SymbolicTerm(term.location, clingo.Number(len(self._terms) - 1))


def _variables(node: AST, is_global: bool = False) -> Iterator[str]:
    """Each occurrence of a variable; with `is_global`, only those outside aggregates' elements and conditions."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.ast_type == ASTType.Variable:
            yield from [node.name] if node.name != "_" else []
        elif not (is_global and "condition" in node.child_keys):
            for child in (getattr(node, key) for key in node.child_keys):
                pending += [child] if isinstance(child, AST) else child or ()


def _is_safe(statements: Sequence[AST]) -> bool:
    control = new_control(on_message=lambda _message: None)
    try:
        with ast.ProgramBuilder(control) as builder:
            for statement in statements:
                builder.add(statement)
        control.ground([])
    except RuntimeError:
        return False
    return True


def _place(node: AST) -> tuple[int, int]:
    return node.location.begin.line, node.location.begin.column
