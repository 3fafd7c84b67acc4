"""The facts that encodings/vocabulary/linalg.lp reads of a kernel's body and of its affine maps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from logicmatch.facts.terms import INT_RANGE, quote
from logicmatch.ir.parts import SYNTAX, Attribute, Op, Value
from logicmatch.views.copying import ViewOp

Row = tuple[str, tuple[Attribute, ...]]
"""A fact about an op: its predicate, and the arguments that follow the op."""

_READ_IN_BODIES = ("dim", "predicate", "value", "map")
_MAP = re.compile(r"affine_map<\s*\(([^()]*)\)\s*(?:\[([^\]]*)\])?\s*->\s*\((.*)\)\s*>")
_TOKEN = re.compile(r"\w+|\S")
_LONGEST_MAP = 400  # in tokens, which bounds the depth of its brackets
_SUMS = {"+": "add", "-": "sub"}
_PRODUCTS = {"*": "mul", "floordiv": "floordiv", "mod": "mod", "ceildiv": "ceildiv"}


class KernelOp(ViewOp):
    """An op of a view, with the facts that stand for its body or for the ops around it."""

    __slots__ = ("rows",)
    rows: tuple[Row, ...]


def rows_of(op: Op) -> tuple[Row, ...]:
    while isinstance(op, ViewOp):
        if isinstance(op, KernelOp):
            return op.rows
        op = op.original
    return ()


def body_rows(op: Op) -> tuple[list[Row], list[Value]]:
    """The facts of its body, and the outer values that the body reads. Those count as further operands."""
    body, rows, outer = op.regions[0], list[Row](), list[Value]()
    steps: dict[Value, int] = {}

    def add(value: Value) -> int:
        step = steps[value] = len(steps)
        rows.append(("body_dtype", (step, value.type.dtype or "unknown")))
        return step

    def step_of(value: Value) -> int:
        if value not in steps:
            rows.append(("body_outer", (add(value), len(op.operands) + len(outer))))
            outer.append(value)
        return steps[value]

    rows.append(("own_operands", (len(op.operands),)))
    for index, value in enumerate(body.arguments):
        rows.append(("body_argument", (add(value), index)))
    for inner in body.ops:
        match inner.kind, inner.operands, inner.results:
            # A tensor with no axes that the body makes is its one element.
            case "tensor.from_elements" | "tensor.extract", [Value() as given], [Value() as result] if (
                given in steps and result.type.shape == () and given not in outer
            ):
                steps[result] = steps[given]
                continue
        reads = [step_of(value) for value in inner.operands if value] if inner.results else []
        for step in map(add, filter(None, inner.results)):
            rows.append(("body_op", (step, inner.kind)))
            rows += [("body_reads", (step, index, other)) for index, other in enumerate(reads)]
            rows += [("body_has", (step, *setting)) for setting in _settings(inner)]
    for index, value in enumerate(body.outputs):
        rows.append(("body_yields", (index, step_of(value))))
    return rows, outer


def _settings(op: Op) -> Iterator[tuple[str, Attribute]]:
    attributes = op.attributes
    yield from ((key, attributes[key]) for key in _READ_IN_BODIES if key in attributes)
    if SYNTAX in attributes and (found := _MAP.match(str(attributes[SYNTAX]))):
        yield "map", found[0]


@lru_cache(maxsize=1024)
def map_facts(text: str) -> Sequence[str]:
    """The facts of an affine map. There are none if the text is no such map, or cannot be read."""
    found = _MAP.fullmatch(text)
    if not found or len(tokens := _TOKEN.findall(found[3])) > _LONGEST_MAP:
        return ()
    dims, symbols = (re.findall(r"\w+", listed or "") for listed in (found[1], found[2]))
    try:
        results = _Expressions(tokens, [*dims, *symbols]).all()
    except (IndexError, ValueError):
        return ()
    return [
        f"affine_map({quote(text)},{len(dims)},{len(results)}).",
        *(f"affine_result({quote(text)},{index},{term})." for index, term in enumerate(results)),
    ]


class _Expressions:
    """Reads the results of an affine map as terms."""

    def __init__(self, tokens: list[str], names: list[str]) -> None:
        self._rest, self._names = [",", *reversed(tokens)], names

    def all(self) -> list[str]:
        results = []
        while self._rest[1:]:
            results.append(self._sum())
            self._expect(",")
        return results

    def _sum(self) -> str:
        term = self._product()
        while self._rest[-1] in _SUMS:
            term = f"({_SUMS[self._rest.pop()]},{term},{self._product()})"
        return term

    def _product(self) -> str:
        term = self._factor()
        while self._rest[-1] in _PRODUCTS:
            term = f"({_PRODUCTS[self._rest.pop()]},{term},{self._factor()})"
        return term

    def _factor(self) -> str:
        token = self._rest.pop()
        if token == "-":
            return f"(sub,0,{self._factor()})"
        if token == "(":
            term = self._sum()
            self._expect(")")
            return term
        if token.isdecimal() and int(token) in INT_RANGE:
            return str(int(token))
        return f"d({self._names.index(token)})"

    def _expect(self, token: str) -> None:
        if self._rest.pop() != token:
            raise ValueError(token)
