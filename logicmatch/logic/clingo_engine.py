"""Runs the one-model form of a program in clingo."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import clingo

from logicmatch import limits
from logicmatch.logic import asp, library, one_model
from logicmatch.logic.plan import Plan
from logicmatch.logic.shared_rules import encodings_for
from logicmatch.terms import parse_terms, tuple_term

if TYPE_CHECKING:
    from logicmatch.graph import Graph
    from logicmatch.logic.search import Search
    from logicmatch.logic.sizes import Question, SizeOracle
    from logicmatch.logic.slicing import Slice

MATCHES_AT_ONCE = limits.MATCHES_AT_ONCE
_LARGE_TABLE = 150
_PUNCTUATION = str.maketrans("(),", "   ")

Key = tuple[int, ...]
"""A match: its plan's number, then a number for each variable of the plan's key."""

Found = dict[Key, Sequence[int]]
"""Matches, each with the ops that its paths pass."""


def all_matches(plans: Sequence[Plan], facts: asp.Facts, oracle: SizeOracle | None) -> Found:
    rules = [rule for plan in plans for rule in one_model.match_rules(plan)]
    early = shared_text(encodings_for(plans)) + asp.rules(rule for rule in rules if not rule.late)
    late = asp.rules(rule for rule in rules if rule.late)
    shown = shown_numbers(ground(facts, early, late + "#show found/1. #show passed/2.", oracle))
    passed = defaultdict(list)
    for *key, op in shown["passed"]:
        passed[tuple(key)].append(op)
    return {key: passed.get(key, ()) for key in shown["found"]}


def search(slices: Sequence[Slice], graph: Graph, facts: asp.Facts, oracle: SizeOracle | None) -> Search:
    from logicmatch.logic.search import Search

    return Search(slices, facts, oracle)


def disjoint(covered: Sequence[Collection[int]], spent: Collection[int]) -> list[int]:
    """The indexes of the matches that are taken, given the ops that each covers and those already `spent`."""
    control = ground(overlap_facts(covered, spent), library.encoding("disjoint.lp"), "#show skipped/1.")
    skipped = {index for (index,) in shown_numbers(control)["skipped"]}
    return [index for index in range(len(covered)) if index not in skipped]


def overlap_facts(covered: Sequence[Collection[int]], spent: Collection[int]) -> asp.Facts:
    """What disjoint.lp reads. A match that shares no op needs no fact."""
    last: dict[int, int] = {}
    follows, reuses = [], []
    for index, ops in enumerate(covered):
        for op in ops:
            if op in last:
                follows.append((index, op, last[op]))
            elif op in spent:
                reuses.append((index, op))
            last[op] = index
    return {("follows", 3): follows, ("reuses", 2): reuses}


def shared_text(names: Iterable[str]) -> str:
    return "".join(library.encoding(f"{name}.lp") for name in names)


def ground(
    facts: asp.Facts,
    early: str,
    late: str = "",
    oracle: SizeOracle | None = None,
    options: Sequence[str] = (),
) -> clingo.Control:
    """Grounds `facts` and `early`, has the oracle answer what they ask, then grounds `late` with the answers."""
    control = clingo.Control(["--warn=none", *options])
    _ground_part(control, "base", facts, early if oracle else early + late)
    if oracle:
        _ground_part(control, "late", {("proved", 2): oracle.proved(questions(control, oracle))}, late)
    return control


def _ground_part(control: clingo.Control, part: str, facts: asp.Facts, rules: str) -> None:
    """clingo takes a large table as one term in a third of the time that it takes to parse it as facts."""
    large = {signature: rows for signature, rows in facts.items() if len(rows) >= _LARGE_TABLE}
    for index, (predicate, arity) in enumerate(large):
        columns = [f"Column{column}" for column in range(arity)]
        rules += f"{predicate}({','.join(columns)}) :- {tuple_term(columns)} = @rows({index}).\n"
    control.add(part, [], rules + asp.facts({key: rows for key, rows in facts.items() if key not in large}))
    control.ground([(part, [])], context=_Tables(list(large.values())))


class _Tables(NamedTuple):
    tables: list[list[tuple[object, ...]]]

    def rows(self, index: clingo.Symbol) -> list[clingo.Symbol]:
        table = self.tables[index.number]
        row = tuple_term(["%s"] * len(table[0]))
        return clingo.parse_term(tuple_term(list(asp.spelled_rows(table, row)))).arguments


def questions(control: clingo.Control, oracle: SizeOracle) -> list[Question]:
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
