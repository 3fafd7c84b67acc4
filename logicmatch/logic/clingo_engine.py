"""Runs the one-model form of a program in clingo."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

import clingo

from logicmatch import limits
from logicmatch.logic import asp, library, one_model
from logicmatch.logic.plan import Plan
from logicmatch.logic.shared_rules import encodings_for
from logicmatch.terms import parse_terms

if TYPE_CHECKING:
    from logicmatch.graph import Graph
    from logicmatch.logic.search import Search
    from logicmatch.logic.slicing import Slice
    from logicmatch.logic.sizes import Question, SizeOracle

MATCHES_AT_ONCE = limits.MATCHES_AT_ONCE

Key = tuple[int, ...]
"""A match: its plan's number, then a number for each variable of the plan's key."""

Found = dict[Key, Sequence[int]]
"""Matches, each with the ops that its paths pass."""


def all_matches(plans: Sequence[Plan], facts: asp.Facts, oracle: SizeOracle | None) -> Found:
    rules = [rule for plan in plans for rule in one_model.match_rules(plan)]
    early = shared_text(encodings_for(plans)) + asp.rules(rule for rule in rules if not rule.late)
    late = asp.rules(rule for rule in rules if rule.late)
    control = ground(early + asp.facts(facts), late + "#show found/1. #show passed/2.", oracle)
    keys, passed = [], defaultdict(list)
    for text in shown_atoms(control):
        if text.startswith("found"):
            keys.append(numbers(text[len("found((") : -2]))
        else:
            *key, op = numbers(text[len("passed((") : -1].replace(")", ""))
            passed[tuple(key)].append(op)
    return {key: passed.get(key, ()) for key in keys}


def search(slices: Sequence[Slice], graph: Graph, facts: asp.Facts, oracle: SizeOracle | None) -> Search:
    from logicmatch.logic.search import Search

    return Search(slices, facts, oracle)


def disjoint(covered: Sequence[Collection[int]], spent: Collection[int]) -> list[int]:
    """The indexes of the matches that are taken, given the ops that each covers and those already `spent`."""
    control = ground(
        library.encoding("disjoint.lp") + asp.facts(overlap_facts(covered, spent)), "#show skipped/1."
    )
    skipped = {int(text[len("skipped(") : -1]) for text in shown_atoms(control)}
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
    early: str, late: str, oracle: SizeOracle | None = None, options: Sequence[str] = ()
) -> clingo.Control:
    """Grounds `early`, has the oracle answer what it asks, then grounds `late` with the answers."""
    control = clingo.Control(["--warn=none", *options])
    if oracle is None:
        control.add("base", [], early + late)
        control.ground([("base", [])])
        return control
    control.add("base", [], early)
    control.ground([("base", [])])
    control.add("late", [], asp.facts({("proved", 2): oracle.proved(questions(control, oracle))}) + late)
    control.ground([("late", [])])
    return control


def questions(control: clingo.Control, oracle: SizeOracle) -> list[Question]:
    oracle.check_count(sum(1 for _ in control.symbolic_atoms.by_signature("asked", 2)))
    asked = (str(atom.symbol)[len("asked(") : -1] for atom in control.symbolic_atoms.by_signature("asked", 2))
    return [(str(tag), terms) for tag, terms in map(parse_terms, asked) if isinstance(terms, tuple)]


def shown_atoms(control: clingo.Control) -> list[str]:
    """Those of the first model, as text: one call into clingo an atom, where its arguments would take one each."""
    with control.solve(yield_=True) as models:
        return next(([str(symbol) for symbol in model.symbols(shown=True)] for model in models), [])


def numbers(text: str) -> Key:
    return tuple(map(int, text.split(",")))
