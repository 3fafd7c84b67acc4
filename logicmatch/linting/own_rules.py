"""Runs the user's own lint rules: patterns, and logic over the public facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from logicmatch.base.errors import LogicmatchError
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.linting.rules import Rule
from logicmatch.patterns.model import Pattern
from logicmatch.querying import names, own_rules
from logicmatch.querying.match import Match
from logicmatch.querying.matching import find
from logicmatch.querying.misfits import misfits
from logicmatch.querying.rule_names import derives, unknown_in_rules
from logicmatch.querying.undecided import undecided

_SHOWN = "\n#defined involves/2. #show finding/1. #show involves/2.\n"


class Place(NamedTuple):
    """Where a rule of the user's has a finding or, if it `is_undecided`, may have one."""

    ops: tuple[Op, ...]
    match: Match | None = None
    is_undecided: bool = False


def require(patterns: list[Pattern], graph: Graph) -> None:
    """Refuses a misspelt name, and a call that no op can fit."""
    _refuse(names.unknown_names(patterns, graph) | misfits(patterns, graph).ruled_out)


def _refuse(unknown: names.UnknownNames) -> None:
    """A rule for another IR only has no finding."""
    if refusal := names.refusal((), [{name: why for name, why in unknown.items() if not why.is_foreign}]):
        raise refusal


def places_of_pattern(pattern: Pattern, graph: Graph) -> Iterator[Place]:
    require([pattern], graph)
    matches = list(find(pattern, graph))
    for found, is_undecided in ((matches, False), (undecided([pattern], graph, matches).gained, True)):
        for match in found:
            yield Place(tuple(sorted(match.ops + match.passed, key=lambda op: op.id)), match, is_undecided)


def places_of_logic(rule: Rule, inlined: Graph, warnings: list[str]) -> Iterator[Place]:
    file = str(rule.own_file)
    atoms = own_rules.run(file, rule.logic + _SHOWN, inlined, warnings)
    if not derives(rule.logic, ("finding", 1)):
        raise LogicmatchError("the rules derive no finding", file=file, advice="Derive `finding(Op)`.")
    _refuse(unknown_in_rules(file, rule.logic, inlined))
    members: defaultdict[int, set[int]] = defaultdict(set)
    for atom in (atom for atom in atoms if atom.predicate in ("finding", "involves")):
        if not all(type(op) is int and 0 <= op < inlined.op_count for op in atom.arguments):
            advice = "Derive `finding(Op)` and `involves(Op, Other)`, of ops as op/3 numbers them."
            raise LogicmatchError(f"`{atom.text}` names no op", file=file, advice=advice)
        members[atom.arguments[0]].update(atom.arguments)
    for op in dict.fromkeys(atom.arguments[0] for atom in atoms if atom.predicate == "finding"):
        yield Place(tuple(map(inlined.op_at, sorted(members[op]))))
