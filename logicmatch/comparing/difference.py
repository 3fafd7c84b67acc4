"""Finds what changed between two graphs of one IR, blind to names and to the order of ops."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

from logicmatch.comparing import change_wording, fusions
from logicmatch.comparing.aligning import align
from logicmatch.comparing.changes import Change, Difference, by_importance
from logicmatch.comparing.constant_keys import without_weights
from logicmatch.comparing.definitions import PairedDefinitions
from logicmatch.comparing.indexed_graph import ComparisonTerms, IndexedGraph, Interner
from logicmatch.comparing.interfaces import interfaces
from logicmatch.comparing.node_pairs import Pairs
from logicmatch.comparing.occurrences import Occurrences
from logicmatch.comparing.pairing import paired
from logicmatch.comparing.symbols import Renaming
from logicmatch.comparing.uncompared import uncompared
from logicmatch.describing.summary import op_counts
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.digests import digest
from logicmatch.ir.dims import Polynomial
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import VERSIONS, ShapeScope, Type


class _Comparison(NamedTuple):
    """Two graphs once they are paired, with what differs between them."""

    pairs: Pairs
    found: Occurrences
    reordered: list[str]


def structural(old: Graph, new: Graph, weights: bool) -> Difference:
    facts = [graph for graph in (old, new) if graph.format == "facts"]
    with_details = old.dialect.states_details and new.dialect.states_details
    # Saved facts keep attributes only as the rules compare them.
    in_full = attribute_term if facts else repr
    spell = in_full if weights else lambda value: without_weights(in_full(value))
    dialect = min(facts or [old], key=lambda graph: graph.dialect.states_details).dialect
    terms = ComparisonTerms(Interner(), weights, with_details, spell, dialect, cache(digest))
    held = (
        [one for one in graph.definitions if with_details and one.kind != VERSIONS] for graph in (old, new)
    )
    definitions = PairedDefinitions(next(held), next(held), weights, spell)
    compared = _compared(old, new, terms, definitions)
    changes = [*_changes(compared, terms, definitions), *change_wording.of_versions(old, new)]
    changes += change_wording.of_definitions(definitions)
    # These echo every change of a type, so they count only by themselves.
    changes = changes or list(change_wording.of_restatements(compared.pairs))
    counts = Counter(op_counts(new))
    counts.subtract(op_counts(old))
    moved = {kind: counts[kind] for kind in sorted(counts) if counts[kind]}
    lacking = list(uncompared(compared.pairs, definitions, terms))
    warnings = lacking.copy()
    if (untyped := compared.found.types_unstated) and not changes:
        warnings.append(f"only one dump states the types of {untyped:,} value(s), so those are not compared")
    partners = compared.pairs.to_new[: old.op_count]
    return Difference(by_importance(changes), moved, warnings, None, lacking, compared.reordered, partners)


def _compared(old: Graph, new: Graph, terms: ComparisonTerms, definitions: PairedDefinitions) -> _Comparison:
    first, second = interfaces(old, new, terms.dialect)
    pairs = paired(
        IndexedGraph(old, terms, first, {}, {}), IndexedGraph(new, terms, second, {}, definitions.to_old)
    )
    if renamings := _renamings(pairs):
        pairs = paired(pairs.old, IndexedGraph(new, terms, second, renamings, definitions.to_old))
    reordered = ["inputs"] * bool(second.arguments) + ["outputs"] * bool(second.outputs)
    return _Comparison(pairs, Occurrences(pairs, align(pairs)), reordered)


def _changes(compared: _Comparison, terms: ComparisonTerms, definitions: PairedDefinitions) -> list[Change]:
    """The changes of a comparison.

    If ops went into calls or came out of them, the rest is found with calls inlined.
    """
    pairs, found, _ = compared
    if flat := fusions.inlined_if_regrouped(pairs, found.hunks):
        inner = _compared(*flat, terms, definitions)
        if moves := list(fusions.of_calls(inner.pairs)):
            own = change_wording.of_hunks(
                pairs, [hunk for hunk in found.hunks if fusions.only_alters_calls(pairs, hunk)]
            )
            rest = change_wording.of_hunks(inner.pairs, inner.found.hunks)
            return [*own, *rest, *change_wording.of_values(inner.found.restated), *moves]
    fused, others = fusions.of_regions(pairs, found.hunks)
    return [*fused, *change_wording.of_hunks(pairs, others), *change_wording.of_values(found.restated)]


def _renamings(pairs: Pairs) -> dict[ShapeScope, Renaming]:
    old, new = pairs.old, pairs.new
    symbolic = {type_ for type_ in set(new.types) if Polynomial in map(type, type_.shape or ())}
    types: dict[ShapeScope, Counter[tuple[Type, Type, bool]]] = defaultdict(Counter)
    for other, node in enumerate(pairs.to_old if symbolic else ()):
        if node is not None and new.types[other] in symbolic:
            types[new.scope(other)][old.types[node], new.types[other], not new.inputs[other]] += 1
    return {scope: renaming for scope, own in types.items() if (renaming := Renaming(own)).names}
