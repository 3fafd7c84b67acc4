"""Runs the compiled rules in pyDatalog. Verdicts on sizes still come from the ASP prover."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from logicmatch.base import limits
from logicmatch.compiler import asp, datalog, one_model
from logicmatch.compiler.plan import Plan
from logicmatch.compiler.rules import Atom, Rule
from logicmatch.compiler.shared_rules import encodings_for
from logicmatch.engines.datalog.store import Store
from logicmatch.engines.datalog.windows import WindowedSearch
from logicmatch.engines.interface import Found, overlap_facts
from logicmatch.facts import library
from logicmatch.ir.graph import Graph
from logicmatch.slicing.slicer import Slice

if TYPE_CHECKING:
    from logicmatch.engines.oracles.oracle import Oracle

MATCHES_AT_ONCE = limits.DATALOG_MATCHES_AT_ONCE
HAS_ANSWER_SETS = False


def all_matches(plans: Sequence[Plan], facts: asp.Facts, oracle: Oracle | None) -> Found:
    rules = [rule for plan in plans for rule in one_model.match_rules(plan)]
    store = Store([*datalog.signatures(rules), ("asked", 2)])
    for (predicate, _), rows in facts.items():
        store.state(predicate, rows)
    for name in encodings_for(plans):
        store.load(library.encoding(f"{name}.dl"))
    for number, rule in enumerate(rules):
        if not rule.late:
            _fire(store, rule, number)
    if oracle:
        store.state("proved", oracle.proved([(tag, terms) for tag, terms in store.ask("asked(Tag, Terms)")]))
    for number, rule in enumerate(rules):
        if rule.late:
            _fire(store, rule, number)
    passed = defaultdict(list)
    for key, op in store.ask("passed(Match, Op)") if any(plan.crossings for plan in plans) else ():
        passed[key].append(op)
    return {key: passed.get(key, ()) for (key,) in store.ask("found(Match)")}


def _fire(store: Store, rule: Rule, number: int) -> None:
    """Runs one rule, and stores its answers.

    Rules come in the order they depend on each other. Storing each one's answers spares the next a search.
    """
    for index, head in enumerate(datalog.heads(rule)):
        if not rule.body:
            store.state(head.predicate, [head.arguments])
            continue
        if any(isinstance(part, Atom) and part.predicate == head.predicate for part in rule.body):
            store.load(datalog.clause(head, rule.body))  # recursive: pyDatalog finds its fixpoint when asked
            continue
        derived = Atom(f"derived_{number}_{index}", (0, *head.arguments))
        store.load(datalog.clause(derived, rule.body))
        columns = ", ".join(f"Column{column}" for column in range(len(derived.arguments)))
        store.state(head.predicate, [row[1:] for row in store.ask(f"{derived.predicate}({columns})")])


def search(slices: Sequence[Slice], graph: Graph, facts: asp.Facts, oracle: Oracle | None) -> WindowedSearch:
    return WindowedSearch(
        [part.plan for part in slices], graph, lambda plans, part: all_matches(plans, part, oracle)
    )


def disjoint(covered: Sequence[Collection[int]], spent: Collection[int]) -> list[int]:
    facts = overlap_facts(covered, spent)
    store = Store([*facts, ("taken", 1), ("gone", 2)])
    store.load(library.encoding("disjoint.dl"))
    for (predicate, _), rows in facts.items():
        store.state(predicate, rows)
    contested = {row[0] for rows in facts.values() for row in rows}
    taken = []
    for index in range(len(covered)):
        lost = store.ask(f"lost({index}, Op)") if index in contested else []
        store.state("gone", [(index, op) for (op,) in lost])
        if not lost:
            store.state("taken", [(index,)])
            taken.append(index)
    return taken
