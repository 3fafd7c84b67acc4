"""Parses the names and literals that generated code passes as arguments."""

from __future__ import annotations

import ast
import math

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.fx.read.nodes import Argument, Ref, dictionary, refs, torch_constant, with_fields

WORDS: dict[str, Argument] = {
    "None": None,
    "True": True,
    "False": False,
    "inf": math.inf,
    "nan": math.nan,
    "Ellipsis": "Ellipsis",
    **{name: name for name in ("int", "float", "bool")},
}


def dotted_name(expression: ast.expr) -> str:
    """The dotted name in an expression, such as `a.b.0` for `getattr(a.b, "0")`. Empty if it is none."""
    parts: list[str] = []
    while True:
        match expression:
            case ast.Name(id=name):
                return ".".join([name, *reversed(parts)])
            case (
                ast.Attribute(value=owner, attr=part)
                | ast.Call(func=ast.Name(id="getattr"), args=[owner, ast.Constant(value=str(part))])
            ):
                parts.append(part)
                expression = owner
            case _:
                return ""


def to_argument(expression: ast.expr, depth: int = 0) -> Argument:
    if depth > limits.NESTING:
        raise ParseError(f"brackets nest more than {limits.NESTING} deep")
    depth += 1
    match expression:
        case ast.Name(id=name):
            return WORDS[name] if name in WORDS else Ref(name)
        case ast.Constant(value=int(number)) if number.bit_length() > 128:
            raise ParseError("this number is too large")
        case ast.Constant(value=value):
            return value if value is None or isinstance(value, int | float | str) else repr(value)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return tuple([to_argument(item, depth) for item in items])
        case ast.Dict(keys=keys, values=values):
            parts = tuple([to_argument(item, depth) for item in values])
            names = [to_argument(key, depth) if key else None for key in keys]
            return dictionary(names, parts)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            negated = to_argument(operand, depth)
            if not refs(negated):
                return -negated if isinstance(negated, int | float) else f"-{negated}"
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=ast.Constant(value=complex())):
            if not refs(to_argument(left, depth)):
                return f"({ast.unparse(expression).replace(' ', '')})"
        case ast.Call(func=function, args=arguments, keywords=keywords) if path := dotted_name(function):
            parts = tuple([to_argument(item, depth) for item in [*arguments, *(k.value for k in keywords)]])
            return constructed(path, [*[None] * len(arguments), *(k.arg for k in keywords)], parts)
        case ast.Attribute() if path := dotted_name(expression):
            return torch_constant(path)
    raise ParseError("expected a name or a literal as an argument")


def constructed(path: str, keys: list[str | None], items: tuple[Argument, ...]) -> Argument:
    """A slice, a device, a named tuple: its items if it holds values, else its text."""
    if refs(items):
        return with_fields(path, keys, items)
    if path in ("device", "torch.device") and {None, "type", "index"}.issuperset(keys):
        return ":".join(map(str, items))
    if path == "torch.Size" and len(items) == 1:
        return items[0]
    texts = (f"{key}={item!r}" if key else repr(item) for key, item in zip(keys, items, strict=True))
    return f"{path}({', '.join(texts)})"
