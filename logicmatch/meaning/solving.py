"""Grounds rules that have one answer, and reads its atoms."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from hashlib import blake2b
from itertools import count, islice
from typing import Any

import clingo

from logicmatch.base.clingo_control import new_control
from logicmatch.facts.terms import attribute_term, restore, tuple_term
from logicmatch.meaning.agenda import Agenda
from logicmatch.meaning.outlines import STRING, Signature, atoms_of

Runs = Iterable[Sequence[str]]
"""Atoms in runs. Those of a run have one signature, and any argument that is a plain name is the same in all."""

Term = Any
"""A number, a string, or a tuple that starts with its name: `f(1, g, "a")` is `("f", 1, ("g",), "a")`."""

_Spelling = Callable[[list[clingo.Symbol]], Iterable[str]]
_READ: dict[tuple[bytes, str, int, _Spelling], tuple[str, ...]] = {}
_MOST_KEPT, _LONGEST_KEPT = 300, 200_000
_ROWS_AT_ONCE = 5_000
_TOKEN = re.compile(rf"({STRING}|[a-z_]\w*\(?|\(\)?|,?\))")
_PART_NUMBERS = count()
# clingo checks all earlier rules again at each step. With so few facts, that costs more than the unread atoms do.
_FEW_FACTS = 20_000


class Grounding:
    """The rules are stratified, so grounding alone makes every true atom a fact. More rules can build on those.

    Models of one architecture give the same program, as do many states of a log. So the atoms that have been read are
    kept by the program's digest, and clingo starts only when others are asked for.

    A lazy one grounds only the rules that could fire. With many facts, it also waits until their atoms are read.
    """

    def __init__(self, rules: str, runs: Runs = (), is_lazy: bool = False) -> None:
        self._digest, self._is_lazy = blake2b(), is_lazy
        self._parts: list[tuple[str, _Tables]] = []
        self._grounded: tuple[clingo.Control, Agenda, int] | None = None  # and how many parts it has
        self.add("#show." + rules, runs)

    def add(self, rules: str, runs: Runs = ()) -> None:
        tables = _Tables(runs)
        self._parts.append((rules, tables))
        for text in (rules, tables.rules, *tables.terms):
            self._digest.update(text.encode(errors="surrogatepass") + b"\0")

    @property
    def control(self) -> clingo.Control:
        """clingo, with all that has been added grounded."""
        return self._control_for(None)

    def _control_for(self, wanted: Signature | None) -> clingo.Control:
        control, agenda, done = self._grounded or (new_control(), Agenda(), 0)
        self._grounded = None  # if this is interrupted, the next call starts again
        for rules, tables in self._parts[done:]:
            due = agenda.add(rules, tables.samples) if self._is_lazy else rules
            if sum(its.count for _, its in self._parts) < _FEW_FACTS:
                due += agenda.take(None)
            _ground(control, f"{due}\n{tables.rules}", tables)
        if due := agenda.take(wanted):
            _ground(control, due)
        self._grounded = control, agenda, len(self._parts)
        return control

    def texts(self, predicate: str, arity: int) -> list[str]:
        return list(self._read(predicate, arity, _as_texts))

    def rows(self, predicate: str, arity: int) -> list[tuple[Term, ...]]:
        """The arguments of each atom, in no fixed order."""
        (text,) = self._read(predicate, arity, _as_one_text)
        return [_frozen(atom)[1:] for atom in json.loads(text, strict=False)[1:]]

    def _read(self, predicate: str, arity: int, spell: _Spelling) -> tuple[str, ...]:
        key = self._digest.digest(), predicate, arity, spell
        if (texts := _READ.get(key)) is None:
            atoms = self._control_for((predicate, arity)).symbolic_atoms.by_signature(predicate, arity)
            texts = tuple(spell([atom.symbol for atom in atoms]))
            if len(_READ) > _MOST_KEPT:
                _READ.clear()
            if sum(map(len, texts)) < _LONGEST_KEPT:
                _READ[key] = texts
        return texts


def _ground(control: clingo.Control, rules: str, tables: _Tables | None = None) -> None:
    name = f"part{next(_PART_NUMBERS)}"
    control.add(name, [], rules)
    control.ground([(name, [])], context=tables)


def _as_texts(atoms: list[clingo.Symbol]) -> Iterable[str]:
    return map(str, atoms)


def _as_one_text(atoms: list[clingo.Symbol]) -> Iterable[str]:
    """JSON. Each call into clingo is slow, so all the atoms come as one string."""
    pieces = _TOKEN.split(str(clingo.Tuple_(atoms)))
    pieces[1::2] = map(cache(_as_json), pieces[1::2])
    return ["".join(pieces)]


class _Tables:
    """Facts as tables. clingo takes a table as one term in a third of the time that it takes to parse it as facts."""

    def __init__(self, runs: Runs) -> None:
        listed = list(filter(None, runs))
        self.count = sum(map(len, listed))
        self.samples = atoms_of(atoms[0] for atoms in listed)
        by_signature: defaultdict[Signature, list[str]] = defaultdict(list)
        for sample, atoms in zip(self.samples, listed, strict=True):
            by_signature[sample.signature] += atoms
        self.terms: list[str] = []
        self.rules = ""
        for (predicate, arity), atoms in by_signature.items():
            atom, rows, first = f"{predicate}({','.join('ABCDEFGH'[:arity])})", iter(atoms), len(self.terms)
            while chunk := list(islice(rows, _ROWS_AT_ONCE)):
                self.terms.append(f"rows({','.join(chunk)})")
            self.rules += f"{atom} :- Chunk = {first} .. {len(self.terms) - 1}, {atom} = @rows(Chunk).\n"

    def rows(self, index: clingo.Symbol) -> list[clingo.Symbol]:
        return clingo.parse_term(self.terms[index.number]).arguments


def term_text(term: Term) -> str:
    if not isinstance(term, tuple):
        return attribute_term(restore(term) if isinstance(term, str) else term)
    name, *arguments = term
    return (
        tuple_term(list(map(term_text, arguments)))
        if not name
        else name + f"({','.join(map(term_text, arguments))})" * bool(arguments)
    )


def _as_json(token: str) -> str:
    if token[0] == '"':
        return token
    if token in (")", ",)"):
        return "]"
    return f'["{token[:-1]}",' if token[-1] == "(" else f'["{token.removesuffix("()")}"]'


def _frozen(term: list[Any]) -> tuple[Term, ...]:
    return tuple([_frozen(part) if type(part) is list else part for part in term])
