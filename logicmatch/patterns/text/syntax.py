"""Python's syntax tree for a pattern's text, with positions, and its smallest pieces. Nothing is executed."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator, Sequence

from logicmatch.base import limits
from logicmatch.base.errors import PatternError
from logicmatch.ir.parts import Attribute
from logicmatch.patterns.model import ANY, Span
from logicmatch.patterns.opcodes import CustomName, spellings

_KEYWORD_IN_NAME = re.compile(r"\b([\w.]+\.(?:and|or|not|if|while|for|return|yield|assert|lambda))\s*\(")


class PatternText:
    """The text of a pattern, which parses itself and gives the position of each node."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self._shown = re.split(r"\r\n?|\n", text)
        self._lines = list(self._shown)
        if text[:1].isspace():
            from textwrap import dedent

            self._lines = dedent("\n".join(self._shown)).split("\n")

    def parse(self) -> list[ast.stmt]:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n".join(self._lines))
        except SyntaxError as fault:
            raise self._syntax_error(fault) from None
        except (ValueError, RecursionError, MemoryError):
            raise Span(file=self.file).error("the pattern nests too deeply, or is not text") from None
        self._check_depth(tree)
        return tree.body

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> Span:
        # The tree counts bytes; people count characters.
        lines = [line.encode() for line in self._lines[node.lineno - 1 : node.end_lineno]]
        before = lines[0][: node.col_offset].decode()
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return self._at(" ".join(line.decode().strip() for line in lines), node.lineno, len(before) + 1)

    def kinds(self, node: ast.expr) -> tuple[str, ...]:
        """The op names in `A`, `a.b`, `op("a.b")` or `A | B`; none for `_`, which is any op."""
        match node:
            case ast.BinOp(op=ast.BitOr(), left=left, right=right):
                first, second = self.kinds(left), self.kinds(right)
                return tuple(sorted({*first, *second})) if first and second else ()
            case ast.Call(func=ast.Name(id="op"), args=[ast.Constant(value=str(name))], keywords=[]):
                return (name,)
            case ast.Call(
                func=ast.Name(id="op"),
                args=[ast.Constant(value=str(name))],
                keywords=[ast.keyword(arg="custom", value=ast.Constant(value=True))],
            ):
                return (CustomName(name),)
        dotted = dotted_name(node)
        if dotted is None:
            raise self.span(node).error(
                "expected an op's name", 'Write it as `Relu`, `nn.relu`, `(A | B)` or `op("any.name")`.'
            )
        return () if dotted == ANY else spellings(dotted)

    def literal(self, node: ast.expr) -> Attribute:
        match node:
            case ast.Constant(value=bool() | int() | float() | str() | None as value):
                return value
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand) if is_literal(node):
                number = self.literal(operand)
                if isinstance(number, int | float):
                    return -number if isinstance(sign, ast.USub) else number
            case ast.Call(
                func=ast.Name(id="float"), args=[ast.Constant(value="inf" | "-inf" | "nan" as word)]
            ):
                return float(word)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return tuple(map(self.literal, items))
        raise self.span(node).error(
            "expected a literal", "Write a number, a quoted string, True, False, None or a list of those."
        )

    def _at(self, text: str, line: int, column: int) -> Span:
        shown = self._shown[line - 1]
        return Span(text, self.file, line, column + len(shown) - len(self._lines[line - 1]), shown)

    def _syntax_error(self, fault: SyntaxError) -> PatternError:
        line = min(max(fault.lineno or 1, 1), len(self._lines))
        span = self._at("", line, max(fault.offset or 1, 1))
        if keyword := _KEYWORD_IN_NAME.search(self._lines[line - 1]):
            return span.error(fault.msg, f'`{keyword[1]}` is no Python name: write op("{keyword[1]}")(...).')
        return span.error(
            fault.msg, "A pattern is written in Python's syntax, as in `y = Relu(Conv(x, ...))`."
        )

    def _check_depth(self, tree: ast.AST) -> None:
        level = [tree]
        for _ in range(limits.NESTING):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        for node in level:
            if isinstance(node, ast.expr | ast.stmt):
                raise self.span(node).error(
                    f"the pattern nests more than {limits.NESTING} deep",
                    "Give inner parts labels of their own.",
                )


def dotted_name(node: ast.expr) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    owner = dotted_name(node.value) if isinstance(node, ast.Attribute) else None
    return f"{owner}.{node.attr}" if owner and isinstance(node, ast.Attribute) else None


def is_literal(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=value):
            return value is not ...
        case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
            return is_literal(operand)
        case ast.Call(func=ast.Name(id="float"), args=[ast.Constant()]):
            return True
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return all(map(is_literal, items))
    return False


def called_name(node: ast.expr) -> str | None:
    """The name `f` of a call `f(...)`, or None for any other node."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def listed_items(nodes: Sequence[ast.expr]) -> Iterator[ast.expr]:
    for node in nodes:
        yield from node.elts if isinstance(node, ast.Tuple | ast.List) else [node]
