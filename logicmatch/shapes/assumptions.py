"""Adds the user's assumptions to a dump's ties: `--tie`, `--nonzero`, and what `--infer` draws from reshapes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence

from logicmatch.base import limits
from logicmatch.base.errors import LogicmatchError
from logicmatch.base.spelling import did_you_mean
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Known, ShapeScope, Tie
from logicmatch.shapes import opaque
from logicmatch.shapes.reshapes import tie_reshapes

_ADVICE = "Write two sizes joined by ==, such as 'batch*seq == tokens'. Quote a name that is no identifier."


def assume(graph: Graph, ties: Sequence[str], nonzero: Sequence[str], infer: bool) -> None:
    """Add the assumptions to every scope of `graph`."""
    stated = stated_scope(ties, nonzero)
    counts = {function.scope: len(function.scope.ties) for function in graph.functions}
    if infer:
        tie_reshapes(graph)
    if ties or nonzero:
        _add(graph, stated)
    # Facts that were written with these assumptions have their ties already.
    for scope, count in counts.items():
        held = {tie._replace(line=None) for tie in scope.ties[:count]}
        scope.ties[count:] = [tie for tie in scope.ties[count:] if tie._replace(line=None) not in held]


def _add(graph: Graph, stated: ShapeScope) -> None:
    present = set().union(*symbols_by_scope(graph).values())
    for tie in stated.ties:
        graph.warnings += missing_symbols("--tie", (tie.left, tie.right), present)
    graph.warnings += missing_symbols("--nonzero", map(dims.symbol, stated.known), present)
    for scope in dict.fromkeys(function.scope for function in graph.functions):
        scope.ties += stated.ties
        for name in stated.known:
            scope.known[name] = scope.known.get(name, Known())._replace(not_zero=True)


def stated_scope(ties: Sequence[str], nonzero: Sequence[str]) -> ShapeScope:
    """A scope that holds these assumptions alone."""
    return ShapeScope(
        [Tie(*parse_equation(text, "--tie"), origin="--tie") for text in ties],
        {name: Known(not_zero=True) for text in nonzero for name in _nonzero_symbols(text)},
    )


def parse_equation(text: str, option: str) -> tuple[Size, Size]:
    """The two sides of `text`. An error names `option` as its place."""
    text = " ".join(text.splitlines()).strip()

    def fault(cause: str, column: int) -> LogicmatchError:
        return LogicmatchError(cause, file=option, line=1, column=column, excerpt=text, advice=_ADVICE)

    def column_of(node: ast.expr) -> int:
        return len(text.encode()[: node.col_offset].decode()) + 1

    if len(text) > limits.DIM_TEXT_LENGTH:
        raise fault(f"an equation may have {limits.DIM_TEXT_LENGTH} characters at most", 1)
    try:
        match ast.parse(text, mode="eval").body:
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                return dims.evaluate(left), dims.evaluate(right)
            case ast.Compare(left=left, comparators=[*_, last]):
                raise fault("expected one == and no other comparison", column_of(last))
        raise fault("expected == and a second size", len(text) + 1)
    except SyntaxError as error:
        if lone := re.search(r"(?<![=!<>])=(?!=)", text):
            raise fault("expected ==, not =", lone.end()) from None
        raise fault(error.msg, error.offset or len(text) + 1) from None
    except (RecursionError, MemoryError):
        raise fault("this is nested too deeply", 1) from None
    except ValueError as error:
        node = error.args[-1]
        if isinstance(node, ast.expr):
            raise fault(error.args[0], column_of(node)) from None
        raise fault("this is not valid text", 1) from None


def symbols_by_scope(graph: Graph) -> dict[ShapeScope, set[str]]:
    """The symbols in each scope's types, ties and flags."""
    shapes: dict[ShapeScope, set[tuple[dims.Dim, ...] | None]] = {f.scope: set() for f in graph.functions}
    _, samples = graph.samples()
    for function, span in zip(graph.functions, graph.value_spans, strict=True):
        shapes[function.scope].update(value.type.shape for value in set(samples[span.start : span.stop]))
    return {
        scope: symbols_in(scope, (dim for shape in found for dim in shape or () if dim is not None))
        for scope, found in shapes.items()
    }


def symbols_in(scope: ShapeScope, sizes: Iterable[Size] = ()) -> set[str]:
    sizes = {*sizes, *(size for tie in scope.ties for size in (tie.left, tie.right))}
    names = {name for size in sizes for name in opaque.mentioned(size) if not opaque.is_opaque(name)}
    return names | scope.known.keys()


def missing_symbols(option: str, sizes: Iterable[Size], present: set[str]) -> list[str]:
    """A warning for each symbol of `sizes` that is not `present`."""
    return [
        f"{option} names `{name}`, a symbol that the dump lacks. {did_you_mean(name, present)}".strip()
        for name in sorted(symbols_in(ShapeScope(), sizes) - present)
    ]


def _nonzero_symbols(text: str) -> tuple[str, ...]:
    match dims.terms(dims.parse(text)):
        # A dump may name a dimension anything, but a dangling operator is a slip.
        case [(names, _)] if names and not re.search(r"^\s*$|[=,]|[-+*/%]\s*$", text):
            return names
    raise LogicmatchError(
        "expected a symbol, or a product of symbols",
        file="--nonzero",
        line=1,
        column=1,
        excerpt=text,
        advice="Name one symbol each time, as in --nonzero batch --nonzero seq.",
    )
