"""Grounds rules that have one answer, and reads its atoms."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice
from typing import Any

import clingo

from logicmatch.base.clingo_control import new_control
from logicmatch.facts.terms import attribute_term, restore, tuple_term

Runs = Iterable[tuple[str, Iterable[str]]]
"""Atoms in runs that each have one signature, with a sample of each run."""

Term = Any
"""A number, a string, or a tuple that starts with its name: `f(1, g, "a")` is `("f", 1, ("g",), "a")`."""

_ROWS_AT_ONCE = 5_000
_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"({_STRING})|([a-z_]\w*)(\(?)|(\(\))|(\()|,?\)")
_NESTED = re.compile(rf"{_STRING}|\([^()\"]*\)")


class Grounding:
    """The rules are stratified, so grounding alone makes every true atom a fact. More rules can build on those."""

    def __init__(self, rules: str, runs: Runs = ()) -> None:
        self._control = new_control()
        self._parts = count()
        self.add("#show." + rules, runs)

    def add(self, rules: str, runs: Runs = ()) -> None:
        part, tables = f"part{next(self._parts)}", _Tables(runs)
        self._control.add(part, [], rules + tables.rules)
        self._control.ground([(part, [])], context=tables)

    def texts(self, predicate: str, arity: int) -> list[str]:
        return [str(atom.symbol) for atom in self._control.symbolic_atoms.by_signature(predicate, arity)]

    def rows(self, predicate: str, arity: int) -> list[tuple[Term, ...]]:
        """The arguments of each atom, in no fixed order. Each call into clingo is slow, so they come as one string."""
        atoms = self._control.symbolic_atoms.by_signature(predicate, arity)
        text = str(clingo.Tuple_([atom.symbol for atom in atoms]))
        return [_frozen(atom)[1:] for atom in json.loads(_TOKEN.sub(_as_json, text), strict=False)[1:]]


class _Tables:
    """Facts as tables. clingo takes a table as one term in a third of the time that it takes to parse it as facts."""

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


def term_text(term: Term) -> str:
    if not isinstance(term, tuple):
        return attribute_term(restore(term) if isinstance(term, str) else term)
    name, *arguments = term
    return (
        tuple_term(list(map(term_text, arguments)))
        if not name
        else name + f"({','.join(map(term_text, arguments))})" * bool(arguments)
    )


def _as_json(token: re.Match[str]) -> str:
    string, name, opens, empty, tuple_opens = token.groups()
    if name:
        return f'["{name}",' if opens else f'["{name}"]'
    return string or ('[""]' if empty else '["",' if tuple_opens else "]")


def _frozen(term: list[Any]) -> tuple[Term, ...]:
    return tuple([_frozen(part) if type(part) is list else part for part in term])
