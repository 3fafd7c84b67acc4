"""Spells rules and facts in clingo's syntax."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from logicmatch.compiler.rules import Atom, BodyLiteral, Pool, Rule, Term, Variable
from logicmatch.facts.terms import INT_RANGE, attribute_term, tuple_term
from logicmatch.patterns.model import Span

Facts = dict[tuple[str, int], list[tuple[Any, ...]]]
"""Rows of plain values, by predicate and arity."""

_LINE_WIDTH = 100


def term(value: Term) -> str:
    if isinstance(value, Variable):
        return value.name
    if isinstance(value, Pool):
        return f"({'; '.join(map(term, value.terms))})"
    if isinstance(value, tuple):
        return tuple_term([term(item) for item in value], ", ")
    return attribute_term(value)


def literal(part: BodyLiteral) -> str:
    if not isinstance(part, Atom):
        return f"{term(part.left)} {part.operator} {term(part.right)}"
    arguments = f"({', '.join(map(term, part.arguments))})" if part.arguments else ""
    return f"{'not ' if part.negated else ''}{part.predicate}{arguments}"


def statement(head: str, body: Sequence[BodyLiteral] = ()) -> str:
    parts = [literal(part) for part in body]
    if not parts:
        return f"{head}."
    line = f"{head} :- {', '.join(parts)}.".lstrip()
    return line if len(line) <= _LINE_WIDTH else f"{head} :-\n    " + ",\n    ".join(parts) + "."


def comments(sources: Iterable[Span], mark: str = "%") -> Iterator[str]:
    for span in dict.fromkeys(sources):
        if span.text:
            yield comment(f"line {span.line}: {span.text}" if span.line else span.text, mark)


def comment(text: str, mark: str = "%") -> str:
    """Spells a comment of one line, whatever `text` holds.

    The space keeps a leading `*` from opening a block comment.
    """
    return f"{mark} " + "".join(letter if letter.isprintable() else " " for letter in text)


def rules(items: Iterable[Rule]) -> str:
    blocks = (
        "\n".join([*comments(rule.sources), statement(literal(rule.head), rule.body)]) for rule in items
    )
    return "".join(f"{block}\n\n" for block in blocks)


def facts(tables: Facts) -> str:
    lines: list[str] = []
    for (predicate, arity), rows in tables.items():
        lines += spelled_columns(zip(*rows, strict=True), f"{predicate}({','.join(['%s'] * arity)}).\n")
    return "".join(lines)


def spelled_columns(columns: Iterable[tuple[Any, ...]], template: str) -> Iterator[str]:
    """Spells each row in the template. Most columns are ids, which need no spelling."""
    return map(template.__mod__, zip(*map(_column, columns), strict=True))


def _column(cells: tuple[Any, ...]) -> Iterable[object]:
    if set(map(type, cells)) == {int} and min(cells) in INT_RANGE and max(cells) in INT_RANGE:
        return cells
    spelled = {cell: attribute_term(cell) for cell in set(cells)}
    return map(spelled.__getitem__, cells)
