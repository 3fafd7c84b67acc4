"""Runs rules that have one answer, and reads the atoms that they show."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import clingo

Runs = Iterable[tuple[str, Iterable[str]]]
"""Atoms in runs that each have one signature, with a sample of each run."""

_ROWS_AT_ONCE = 20_000
_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"({_STRING})|([a-z_]\w*)(\(?)|(\(\))|(\()|,?\)")
_NESTED = re.compile(rf"{_STRING}|\([^()\"]*\)")


class _Tables:
    """clingo takes a table as one term in a third of the time that it takes to parse it as facts."""

    def __init__(self, runs: Runs) -> None:
        by_signature: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for sample, atoms in runs:
            by_signature[_signature(sample)] += atoms
        self._terms: list[str] = []
        self.rules = ""
        for (predicate, arity), atoms in by_signature.items():
            atom, rows, first = f"{predicate}({','.join('ABCDEFGH'[:arity])})", iter(atoms), len(self._terms)
            while chunk := list(islice(rows, _ROWS_AT_ONCE)):
                self._terms.append(f"rows({','.join(chunk)})")
            self.rules += f"{atom} :- Chunk = {first} .. {len(self._terms) - 1}, {atom} = @rows(Chunk).\n"

    def rows(self, index: clingo.Symbol) -> list[clingo.Symbol]:
        return clingo.parse_term(self._terms[index.number]).arguments


def _signature(atom: str) -> tuple[str, int]:
    predicate, _, arguments = atom[:-1].partition("(")
    while (flat := _NESTED.sub("", arguments)) != arguments:
        arguments = flat
    return predicate, arguments.count(",") + 1


def _shown(program: str, runs: Runs) -> Iterator[clingo.Symbol]:
    tables = _Tables(runs)
    control = clingo.Control(["--warn=none"])
    control.add(program + tables.rules)
    control.ground(context=tables)
    with control.solve(yield_=True) as models:
        return iter(next(list(model.symbols(shown=True)) for model in models))


def shown_texts(program: str, runs: Runs = ()) -> list[str]:
    """In no fixed order."""
    return list(map(str, _shown(program, runs)))


def shown_atoms(program: str, runs: Runs = ()) -> list[list[Any]]:
    """`f(1, g, "a")` is `["f", 1, ["g"], "a"]`, and a tuple's name is empty. They come in no fixed order.

    Each call into clingo is slow, so the atoms come out as one string.
    """
    text = str(clingo.Tuple_(list(_shown(program, runs))))
    atoms: list[list[Any]] = json.loads(_TOKEN.sub(_as_json, text), strict=False)[1:]
    return atoms


def _as_json(token: re.Match[str]) -> str:
    string, name, opens, empty, tuple_opens = token.groups()
    if name:
        return f'["{name}",' if opens else f'["{name}"]'
    return string or ('[""]' if empty else '["",' if tuple_opens else "]")
