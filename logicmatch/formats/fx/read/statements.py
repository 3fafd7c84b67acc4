"""Reads the Python that FX generates for a graph. It is parsed, never run."""

from __future__ import annotations

import ast
import re
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.read.builder import Builder
from logicmatch.formats.fx.read.expressions import WORDS, dotted_name, to_argument
from logicmatch.formats.fx.read.nodes import (
    ALIAS,
    GET_ATTR,
    GETITEM,
    OUTPUT,
    PLACEHOLDER,
    Argument,
    Node,
    Ref,
    op_kind,
)
from logicmatch.formats.fx.read.quick import take_parameters
from logicmatch.formats.fx.read.sizes import detailed, parse_annotation, type_hint, with_default
from logicmatch.ir.parts import UNKNOWN_TYPE, Type

# `;  x = y = None` frees memory: it is not a use.
RELEASE = re.compile(r";  (?:\w++ = )++None$")
_PLAIN_LINE = re.compile(
    r'(\w+)(?:: "([^"]*)")? = (?!getattr\()(?:([\w.]+)\((.*)\)|(\w+)(?: ([-+*/@]) ([\w.]+)|\[(\d+)\]))'
)
_FLATTENED_MODULE = re.compile(r"^(_?operator|math)_")
_SIGNS = {
    "+": "operator.add",
    "-": "operator.sub",
    "*": "operator.mul",
    "/": "operator.truediv",
    "@": "operator.matmul",
}
_PLAIN = r"""(?:[^][(){},'"#;=]++|\[[^][(){}'"#;]*+\]|\([^][(){}"#;]*+\)|'[^'\\]*+')++"""
_PLAIN_ARGUMENT = re.compile(rf"(?:(\w+) = )?({_PLAIN})(?:, |$)|.+")
_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul", ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert", ast.Not: "not_"},
}


class Body:
    """A reader of one `forward` method, a line at a time."""

    def __init__(self, source: Source, signature: str, line: int) -> None:
        self._source = source
        self.builder = Builder(source)
        self.attribute_paths: dict[str, str] = {}
        self.output: Node | None = None
        self._declared: dict[str, Type] = {}
        (definition,) = _parse(take_parameters(self.builder, signature) + "\n pass")[:1]
        if not isinstance(definition, ast.FunctionDef):
            raise ParseError("expected `def forward(self, ...):`")
        given = definition.args
        defaults = dict(zip(reversed(given.args), reversed(given.defaults), strict=False))
        for item in filter(None, (*given.args[1:], given.vararg, *given.kwonlyargs, given.kwarg)):
            stated = _type(item.annotation)
            stated = with_default(stated, to_argument(defaults[item])) if item in defaults else stated
            self.builder.add(Node(item.arg, PLACEHOLDER, type=stated, line=line))

    def add(self, text: str, line: int) -> None:
        if text.endswith(" = None") and (release := RELEASE.match(text, max(text.rfind(";"), 0))):
            text = text[: release.start()]
        node = self._plain_node(text)
        for found in [node] if node else self._statements(_parse(text)):
            found.line = line
            if found.kind == OUTPUT:
                self.output = found
            else:
                self.builder.add(found)

    def _statements(self, statements: list[ast.stmt]) -> list[Node]:
        match statements:
            case [ast.Return(value=ast.Call(func=function, args=[outputs, *_]))] if "flatten" in dotted_name(
                function
            ):
                return [Node("", OUTPUT, [to_argument(outputs)])]
            case [ast.Return(value=ast.expr() as outputs)] if not isinstance(outputs, ast.Attribute):
                return [Node("", OUTPUT, [to_argument(outputs)])]
            case [ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Call(func=function))] if (
                "flatten" in dotted_name(function)
            ):
                # The graph's own placeholders are the leaves of the signature's arguments.
                self.builder = Builder(self._source)
                names = [dotted_name(target) for target in targets]
                return [
                    Node(name, PLACEHOLDER, type=self._declared.get(name, UNKNOWN_TYPE)) for name in names
                ]
            case [ast.AugAssign(target=target, op=operator, value=value), binding]:
                kind = "operator.i" + _OPERATORS[type(operator)].rstrip("_")
                name, stated, _ = _binding(binding)
                return [Node(name, kind, [to_argument(target), to_argument(value)], type=stated)]
            case [ast.Assign(targets=[ast.Subscript(value=target, slice=index)], value=value), binding]:
                name, stated, _ = _binding(binding)
                return [
                    Node(name, "operator.setitem", [*map(to_argument, (target, index, value))], type=stated)
                ]
        nodes = []
        for statement in statements:
            if isinstance(statement, ast.AnnAssign) and statement.value is None:
                self._declared[dotted_name(statement.target)] = _type(statement.annotation)
                continue
            name, stated, value = _binding(statement)
            if not (isinstance(value, ast.Constant) and value.value is None):
                node = self._node(name, value)
                node.type = stated
                nodes.append(node)
        return nodes

    def _node(self, name: str, value: ast.expr) -> Node:
        if (path := dotted_name(value)).startswith("self."):
            self.attribute_paths[name] = path[5:]
            return Node(name, GET_ATTR)
        match value:
            case ast.Call(func=function, args=arguments, keywords=keywords):
                named = {keyword.arg or "**": to_argument(keyword.value) for keyword in keywords}
                return self._call(name, dotted_name(function), [*map(to_argument, arguments)], named)
            case ast.Name():
                return Node(name, ALIAS, [to_argument(value)])
            case ast.Attribute(value=owner, attr=attribute):
                return Node(name, "getattr", [to_argument(owner), attribute])
            case ast.Subscript(value=owner, slice=index):
                return Node(name, GETITEM, [to_argument(owner), to_argument(index)])
            case ast.UnaryOp(op=ast.USub(), operand=ast.BinOp(op=ast.Pow(), left=left, right=right)):
                # FX writes pow(-1, n) without parentheses.
                return Node(
                    name, "operator.pow", [to_argument(ast.UnaryOp(ast.USub(), left)), to_argument(right)]
                )
            case ast.UnaryOp(op=sign, operand=operand):
                return Node(name, f"operator.{_OPERATORS[type(sign)]}", [to_argument(operand)])
            case (
                ast.BinOp(left=left, op=operator, right=right)
                | ast.Compare(left=left, ops=[operator], comparators=[right])
            ) if type(operator) in _OPERATORS:
                return Node(
                    name, f"operator.{_OPERATORS[type(operator)]}", [to_argument(left), to_argument(right)]
                )
        raise ParseError("expected a call, an operator or an attribute")

    def _call(self, name: str, path: str, arguments: list[Argument], keywords: dict[str, Argument]) -> Node:
        if path.startswith("torch.ops."):
            return Node(name, op_kind(path), arguments, keywords)
        owner, _, method = path.partition(".")
        if owner == "self":
            return Node(name, "call_module", arguments, {"target": method, **keywords})
        if not path:
            raise ParseError("expected the name of a function")
        # The only dotted globals in generated code are modules of PyTorch and of Python itself.
        is_module = owner in ("torch", "operator", "_operator", "math") or "." in method
        if method and (self.builder.defines(owner) or not is_module):
            return Node(name, f"Tensor.{method}", [Ref(owner), *arguments], keywords)
        return Node(
            name, op_kind(path if method else _FLATTENED_MODULE.sub(r"\1.", path)), arguments, keywords
        )

    def _plain_node(self, text: str) -> Node | None:
        """The node on a line with flat arguments, which needs no syntax tree. None for any other line."""
        found = _PLAIN_LINE.fullmatch(text)
        if found is None:
            return None
        name, annotation, path, listed, left, sign, right, index = found.groups()
        if path:
            arguments: list[Argument] = []
            keywords: dict[str, Argument] = {}
            for keyword, item in _PLAIN_ARGUMENT.findall(listed):
                if not item:
                    return None
                if keyword:
                    keywords[keyword] = _plain_argument(item)
                else:
                    arguments.append(_plain_argument(item))
            node = self._call(name, path, arguments, keywords)
        else:
            node = Node(
                name, _SIGNS[sign] if sign else GETITEM, [*map(_plain_argument, (left, right or index))]
            )
        if annotation:
            node.type = parse_annotation(annotation)
        return node


def _plain_argument(text: str) -> Argument:
    return Ref(text) if text.isidentifier() and text not in WORDS else _parse_argument(text)


@lru_cache(maxsize=4096)
def _parse_argument(text: str) -> Argument:
    match _parse(text):
        case [ast.Expr(value=value)]:
            return to_argument(value)
    raise ParseError(f"expected an argument, not `{text[:40]}`")


def _parse(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ParseError("this is not a line of an FX graph") from None


def _binding(statement: ast.stmt) -> tuple[str, Type, ast.expr]:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name), *others], value=value) if not others or isinstance(
            value, ast.Constant
        ):
            return name, UNKNOWN_TYPE, value
        case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=ast.expr() as value):
            return name, _type(annotation), value
    raise ParseError("expected `name = ...` or `return ...`")


def _type(annotation: ast.expr | None) -> Type:
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        return parse_annotation(annotation.value)
    return detailed(UNKNOWN_TYPE, hint=type_hint(ast.unparse(annotation))) if annotation else UNKNOWN_TYPE
