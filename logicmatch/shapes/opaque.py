"""Looks inside the symbols that stand for divisions and functions, such as `(n // 2)` and `max(a, b)`."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from functools import lru_cache

from logicmatch.base import limits
from logicmatch.ir import dims
from logicmatch.ir.dims import Size


def mentioned(size: Size) -> list[str]:
    """The symbols of a size, each followed by those inside it."""
    found = []
    for names, _ in dims.terms(size):
        for name in names:
            found.append(name)
            if name[-1:] == ")" and (inside := call(name)):
                found += [inner for argument in inside[1] for inner in mentioned(argument)]
    return found


def is_opaque(name: str) -> bool:
    return name[-1:] == ")" and call(name) is not None


def substitute(size: Size, values: Mapping[str, Size]) -> Size:
    """The size with each symbol replaced by its value, inside opaque symbols too."""
    if values.keys().isdisjoint(mentioned(size)):
        return size
    total: Size = 0
    for names, factor in dims.terms(size):
        replaced = [values[name] if name in values else _substitute_inside(name, values) for name in names]
        total = dims.add(total, dims.product([factor, *replaced]))
    return total


def _substitute_inside(name: str, values: Mapping[str, Size]) -> Size:
    inside = call(name)
    if inside is None:
        return dims.symbol(name)
    function, arguments = inside[0], tuple(substitute(argument, values) for argument in inside[1])
    if arguments == inside[1]:
        return dims.symbol(name)
    if function == "broadcast":
        # 1 gives way to any size, 0 included.
        arguments = tuple(argument for argument in arguments if argument != 1) or (1,)
    return dims.apply(function, *arguments)


@lru_cache(maxsize=4096)
def may_be_negative(name: str) -> bool:
    """Whether a symbol may be negative, as `min(a - b, c)` and any function that is not known may."""
    inside = call(name)
    if inside is None:
        return "(" in name and ("-" in name or len(name) > limits.DIM_TEXT_LENGTH)
    function, arguments = inside
    natural = list(map(is_natural, arguments))
    if function == "max":
        return not any(natural)
    return function not in ("floordiv", "mod", "min", "broadcast") or not all(natural)


def is_natural(size: Size) -> bool:
    """Whether the form of a size shows that it is not negative."""
    return all(factor > 0 and not any(map(may_be_negative, names)) for names, factor in dims.terms(size))


def signed(sizes: Iterable[Size]) -> list[str]:
    """The symbols of some sizes that may be negative."""
    names = (name for size in sizes for monomial, _ in dims.terms(size) for name in monomial)
    return [name for name in names if "(" in name and may_be_negative(name)]


def call(name: str) -> tuple[str, tuple[Size, ...]] | None:
    """The function and the arguments that a symbol stands for, if it does."""
    if not name.endswith(")") or len(name) > limits.DIM_TEXT_LENGTH:
        return None
    return name.call if isinstance(name, dims.Division) else _parsed(name)


@lru_cache(maxsize=4096)
def _parsed(name: str) -> tuple[str, tuple[Size, ...]] | None:
    try:
        match ast.parse(name, mode="eval").body:
            case ast.BinOp(op=ast.FloorDiv() | ast.Mod() as operator, left=left, right=right):
                function = "mod" if isinstance(operator, ast.Mod) else "floordiv"
                return function, (dims.evaluate(left), dims.evaluate(right))
            case ast.Call(func=ast.Name(id=function), args=arguments, keywords=[]):
                return function, tuple(map(dims.evaluate, arguments))
    except (SyntaxError, ValueError, RecursionError):
        pass
    return None
