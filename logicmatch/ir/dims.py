"""Dimensions as normalised polynomials, so that `batch*seq` is `seq*batch` and `(n+8)-n` is 8."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from typing import NamedTuple

from logicmatch.base import limits

Monomial = tuple[str, ...]
"""Sorted symbol names, repeated for powers."""


class Polynomial(NamedTuple):
    """A sum of monomials with their factors. Never a plain number: that is an `int`."""

    terms: tuple[tuple[Monomial, int], ...]

    def __str__(self) -> str:
        text = ""
        for symbols, factor in self.terms:
            shown = [str(abs(factor))] if abs(factor) != 1 or not symbols else []
            text += (" - " if factor < 0 else " + ") + "*".join([*shown, *symbols])
        return text[3:] if text.startswith(" + ") else "-" + text[3:]


Size = int | Polynomial
Dim = Size | None
"""None is a dimension that the dump leaves unnamed: equal to no other."""


class Division(str):
    """The name of a `//` or a `%`. It keeps its operands, since a symbol in them may be any text."""

    call: tuple[str, tuple[Size, Size]]


def symbol(name: str) -> Polynomial:
    return Polynomial((((name,), 1),))


def terms(size: Size) -> tuple[tuple[Monomial, int], ...]:
    if isinstance(size, Polynomial):
        return size.terms
    return (((), size),) if size else ()


def from_terms(factors: Mapping[Monomial, int]) -> Size:
    kept = [term for term in factors.items() if term[1]]
    if not any(monomial for monomial, _ in kept):
        return kept[0][1] if kept else 0
    return Polynomial(tuple(sorted(kept, key=lambda term: (-len(term[0]), term[0]))))


def symbols(size: Dim) -> set[str]:
    return set() if size is None else {name for monomial, _ in terms(size) for name in monomial}


def add(left: Size, right: Size) -> Size:
    total = Counter(dict(terms(left)))
    total.update(dict(terms(right)))
    return from_terms(total)


def subtract(left: Size, right: Size) -> Size:
    return add(left, multiply(-1, right))


def multiply(left: Size, right: Size) -> Size:
    if isinstance(left, int) and isinstance(right, int):
        return left * right
    if len(terms(left)) * len(terms(right)) > limits.DIM_TERMS:
        return opaque("product", *sorted((left, right), key=str))
    total: Counter[Monomial] = Counter()
    for first, first_factor in terms(left):
        for second, second_factor in terms(right):
            total[tuple(sorted(first + second))] += first_factor * second_factor
    return from_terms(total)


def product(sizes: Iterable[Size]) -> Size:
    """Multiplies sizes. A shape is nearly always a product of numbers and symbols, which needs no multiplying out."""
    factor, names, sums = 1, list[str](), list[Size]()
    for size in sizes:
        if isinstance(size, int):
            factor *= size
        elif len(size.terms) == 1:
            names += size.terms[0][0]
            factor *= size.terms[0][1]
        else:
            sums.append(size)
    single = Polynomial(((tuple(sorted(names)), factor),)) if names and factor else factor
    return reduce(multiply, [single, *sums])


def floor_divide(left: Size, right: Size) -> Size:
    """Divides two sizes, rounding down.

    `(4*n + 3) // 2` is `2*n + 1`; what does not divide stays one opaque symbol.
    """
    if not isinstance(right, int) or right <= 0:
        return _infix(left, "//", right)
    whole, rest = _split(left, right)
    return whole if isinstance(rest, int) else add(whole, _infix(rest, "//", right))


def modulo(left: Size, right: Size) -> Size:
    if not isinstance(right, int) or right <= 0:
        return _infix(left, "%", right)
    _, rest = _split(left, right)
    return rest if isinstance(rest, int) else _infix(rest, "%", right)


def opaque(function: str, *arguments: Size) -> Polynomial:
    """A function that is not reasoned about: a symbol, equal wherever its arguments are."""
    return symbol(f"{function}({', '.join(map(str, arguments))})")


def apply(function: str, *arguments: Size) -> Size:
    """A named function, as TVM, SymPy and Paddle spell them."""
    name = function.lower()
    if name == "mul":
        return product(arguments)
    if name == "add" and arguments:
        return reduce(add, arguments)
    if name in ("floordiv", "cleandiv") and len(arguments) == 2:
        return floor_divide(*arguments)
    if name in ("mod", "floormod", "pythonmod") and len(arguments) == 2:
        return modulo(*arguments)
    if name in ("max", "min", "broadcast") and arguments:
        stretched = {1} if name == "broadcast" else set()
        distinct = sorted(set(arguments) - stretched or stretched, key=str)
        numbers = [size for size in distinct if isinstance(size, int)]
        if len(numbers) == len(distinct):
            return min(numbers) if name == "min" else max(numbers)
        return distinct[0] if len(distinct) == 1 else opaque(name, *distinct)
    return opaque(function, *arguments)


@lru_cache(maxsize=4096)
def parse(text: str) -> Size:
    """The size that a dump means by `text`. What is no expression, like `batch size`, is one symbol."""
    text = text.strip()
    if text.isidentifier() or len(text) > limits.DIM_TEXT_LENGTH:
        return symbol(text)
    try:
        return evaluate(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        return symbol(text)


def evaluate(node: ast.expr) -> Size:
    """The size that a parsed expression stands for. Raises ValueError(cause, node) if it is none."""
    match node:
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            return number
        case ast.Constant(value=str(text)):
            return parse(text)
        case ast.Name(id=name):
            return symbol(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return multiply(-1, evaluate(operand))
        case ast.BinOp(op=ast.Pow(), left=ast.Name(id=name), right=ast.Constant(value=int(power))) if (
            power <= limits.DIM_DEGREE
        ):
            return product([symbol(name)] * power)
        case ast.BinOp(op=operator, left=left, right=right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](evaluate(left), evaluate(right))
        case ast.Call(func=ast.Attribute(attr="int64" | "int32"), args=[argument]):
            return evaluate(argument)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments, keywords=[]):
            return apply(name, *map(evaluate, arguments))
    raise ValueError("expected integers and symbols joined by *, +, -, // or %", node)


def _split(size: Size, divisor: int) -> tuple[Size, Size]:
    """The quotient and the remainder of each factor."""
    return (
        from_terms({monomial: factor // divisor for monomial, factor in terms(size)}),
        from_terms({monomial: factor % divisor for monomial, factor in terms(size)}),
    )


def _infix(left: Size, operator: str, right: Size) -> Polynomial:
    sides = [
        text if text.isidentifier() or text.isdigit() else f"({text})" for text in map(str, (left, right))
    ]
    name = Division(f"({sides[0]} {operator} {sides[1]})")
    name.call = "mod" if operator == "%" else "floordiv", (left, right)
    return symbol(name)


_OPERATORS = {
    ast.Add: add,
    ast.Sub: subtract,
    ast.Mult: multiply,
    ast.FloorDiv: floor_divide,
    ast.Mod: modulo,
}
