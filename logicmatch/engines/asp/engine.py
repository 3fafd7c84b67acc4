"""Runs the one-model form of a program in clingo."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from logicmatch.base import limits
from logicmatch.compiler import asp, one_model
from logicmatch.compiler.plan import Plan
from logicmatch.compiler.shared_rules import encodings_for
from logicmatch.engines.asp.grounding import ground, shared_text, shown_numbers
from logicmatch.engines.interface import Found, overlap_facts
from logicmatch.facts import library

if TYPE_CHECKING:
    from logicmatch.engines.asp.search import AnswerSetSearch
    from logicmatch.engines.oracles.oracle import Oracle
    from logicmatch.ir.graph import Graph
    from logicmatch.slicing.slicer import Slice

MATCHES_AT_ONCE = limits.MATCHES_AT_ONCE
HAS_ANSWER_SETS = True


def all_matches(plans: Sequence[Plan], facts: asp.Facts, oracle: Oracle | None) -> Found:
    rules = [rule for plan in plans for rule in one_model.match_rules(plan)]
    early = shared_text(encodings_for(plans)) + asp.rules(rule for rule in rules if not rule.late)
    late = asp.rules(rule for rule in rules if rule.late)
    shown = shown_numbers(ground(facts, early, late + "#show found/1. #show passed/2.", oracle))
    passed = defaultdict(list)
    for *key, op in shown["passed"]:
        passed[tuple(key)].append(op)
    return {key: passed.get(key, ()) for key in shown["found"]}


def search(slices: Sequence[Slice], graph: Graph, facts: asp.Facts, oracle: Oracle | None) -> AnswerSetSearch:
    from logicmatch.engines.asp.search import AnswerSetSearch

    return AnswerSetSearch(slices, facts, oracle)


def disjoint(covered: Sequence[Collection[int]], spent: Collection[int]) -> list[int]:
    control = ground(overlap_facts(covered, spent), library.encoding("disjoint.lp"), "#show skipped/1.")
    skipped = {index for (index,) in shown_numbers(control)["skipped"]}
    return [index for index in range(len(covered)) if index not in skipped]
