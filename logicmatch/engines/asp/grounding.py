"""Hands clingo a program, and reads its model."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import clingo

from logicmatch.base import limits
from logicmatch.base.clingo_control import new_control
from logicmatch.compiler import asp
from logicmatch.engines.interface import Key
from logicmatch.facts import library
from logicmatch.facts.terms import parse_terms, tuple_term

if TYPE_CHECKING:
    from logicmatch.engines.oracles.oracle import Oracle
    from logicmatch.engines.oracles.questions import Question

_LARGE_TABLE = 150
_PUNCTUATION = str.maketrans("(),", "   ")


def shared_text(names: Iterable[str]) -> str:
    return "".join(library.encoding(f"{name}.lp") for name in names)


def ground(
    facts: asp.Facts,
    early: str,
    late: str = "",
    oracle: Oracle | None = None,
    options: Sequence[str] = (),
) -> clingo.Control:
    """Grounds `facts` and `early`, has the oracle answer what they ask, then grounds `late` with the answers."""
    control = new_control(options)
    _ground_part(control, "base", facts, early if oracle else early + late)
    if oracle:
        _ground_part(control, "late", {("proved", 2): oracle.proved(questions(control, oracle))}, late)
    return control


def _ground_part(control: clingo.Control, part: str, facts: asp.Facts, rules: str) -> None:
    """Grounds one part. A large table goes in as one term, which clingo takes three times as fast as facts."""
    large = {signature: rows for signature, rows in facts.items() if len(rows) >= _LARGE_TABLE}
    tables = _Tables([])
    for (predicate, _), rows in large.items():
        rules += "".join(tables.rule(predicate, its) for its in _by_kind(rows))
    control.add(part, [], rules + asp.facts({key: rows for key, rows in facts.items() if key not in large}))
    control.ground([(part, [])], context=tables)


def _by_kind(rows: list[tuple[Any, ...]]) -> Iterable[list[tuple[Any, ...]]]:
    """A table of ops, in parts that have one kind, and so mostly one number of operands."""
    if len(rows[0]) < 2 or not isinstance(rows[0][1], str):
        return [rows]
    parts = defaultdict(list)
    for row in rows:
        parts[row[1]].append(row)
    return parts.values() if len(parts) * _LARGE_TABLE <= len(rows) else [rows]


class _Tables(NamedTuple):
    """The context from which clingo fetches large tables while it grounds."""

    tables: list[list[tuple[Any, ...]]]

    def rule(self, predicate: str, rows: list[tuple[Any, ...]]) -> str:
        """States the rows. A column that has one value throughout is written once, in the rule."""
        columns = list(zip(*rows, strict=True))
        varied = {
            f"Column{index}": cells
            for index, cells in enumerate(columns)
            if not index or cells[0] != cells[-1] or cells.count(cells[0]) < len(cells)
        }
        head = [
            f"Column{at}" if f"Column{at}" in varied else asp.term(its[0]) for at, its in enumerate(columns)
        ]
        self.tables.append(list(varied.values()))
        return (
            f"{predicate}({','.join(head)}) :- {tuple_term(list(varied))} = @rows({len(self.tables) - 1}).\n"
        )

    def rows(self, index: clingo.Symbol) -> list[clingo.Symbol]:
        columns = self.tables[index.number]
        row = tuple_term(["%s"] * len(columns))
        return clingo.parse_term(tuple_term(list(asp.spelled_columns(columns, row)))).arguments


def questions(control: clingo.Control, oracle: Oracle) -> list[Question]:
    atoms = list(islice(control.symbolic_atoms.by_signature("asked", 2), limits.SIZE_GOALS + 1))
    oracle.check_count(len(atoms))
    asked = (str(atom.symbol)[len("asked(") : -1] for atom in atoms)
    return [(str(tag), terms) for tag, terms in map(parse_terms, asked) if isinstance(terms, tuple)]


def shown_numbers(control: clingo.Control) -> defaultdict[str, list[Key]]:
    """The numbers in each shown atom of the first model, by predicate.

    They are read from one string, as each look at a symbol is a slow call into clingo.
    """
    with control.solve(yield_=True) as models:
        text = next((str(clingo.Tuple_(list(model.symbols(shown=True)))) for model in models), "")
    shown = defaultdict(list)
    for predicate, numbers in re.findall(r"([a-z_]+)([^a-z_]*)", text.translate(_PUNCTUATION)):
        shown[predicate].append(tuple(map(int, numbers.split())))
    return shown
