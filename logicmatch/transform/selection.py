"""Chooses among overlapping matches with clingo, by the rules in encodings/selection.lp and optimal.lp."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from logicmatch.base import limits
from logicmatch.base.errors import LogicmatchError
from logicmatch.base.graphs import strongly_connected_components
from logicmatch.compiler import asp
from logicmatch.engines.asp import grounding
from logicmatch.engines.interface import overlap_facts
from logicmatch.transform.aliasing import AliasAnalysis
from logicmatch.transform.candidates import Candidate, Skipped, UnfitError, quoted
from logicmatch.transform.cycles import Component, cycle_reason, cyclic_components_among
from logicmatch.transform.dependencies import RegionDependencies, reads

_OpIds = Sequence[Sequence[int]]
"""The ids of some ops of each match, listed by the match's rank."""


def select(
    candidates: Sequence[Candidate | Skipped], regions: RegionDependencies, optimal: bool
) -> tuple[list[Candidate], list[Skipped]]:
    """The matches that are taken and those that are skipped, each in the order given."""
    ranked = sorted(
        (candidate for candidate in candidates if isinstance(candidate, Candidate)),
        key=lambda candidate: -len(candidate.ops),
    )
    covered = [[op.id for op in candidate.ops] for candidate in ranked]
    hazards = _write_facts(ranked, regions.aliases) if ranked and regions.aliases else {}
    components = list(cyclic_components_among(ranked, regions))
    readers = Counter(op for candidate in ranked for op in candidate.only_read)
    shared = [sorted(op.id for op in candidate.only_read if readers[op] > 1) for candidate in ranked]
    facts = overlap_facts(covered, ()) | hazards | _cycle_facts(components)
    facts["only_reads", 2] = [(rank, op) for rank, ops in enumerate(shared) for op in ops]
    rules = grounding.shared_text(["selection"]) + "#show skipped/1. #show crosses_write/2."
    verdicts = grounding.shown_numbers(grounding.ground(facts, rules))
    skipped = {rank for (rank,) in verdicts["skipped"]}
    crossed = {row[0]: row[1] for row in sorted(verdicts["crosses_write"], reverse=True)}
    if optimal:
        skipped = set(range(len(ranked))) - _best(covered, shared, components, set(crossed))
    taken = [candidate for rank, candidate in enumerate(ranked) if rank not in skipped]
    owners = {op: candidate for candidate in reversed(taken) for op in candidate.ops}
    supernodes = {supernode for candidate in taken for supernode in candidate.supernodes}
    component_of = {node: component for component in components for node in component.followers}

    def reason(candidate: Candidate, write: int | None) -> str:
        if write is not None:
            writer = regions.graph.op_at(write)
            if regions.aliases.is_presumed(writer):
                return f"it spans {quoted(writer)}, a custom op whose result nothing reads, so it may write in place"
            return f"it spans {quoted(writer)}, an in-place write to a value that it reads"
        for op in candidate.ops:
            if (owner := owners.get(op)) and not (op in candidate.only_read and op in owner.only_read):
                rival = owner.match
                return f"it shares {quoted(op)} with `{rival.pattern.name}` at {quoted(rival.ops[-1])}, which was taken"
        return cycle_reason(candidate, component_of, supernodes)

    refusals = {
        ranked[rank]: UnfitError(reason(ranked[rank], crossed.get(rank))).about(ranked[rank].match)
        for rank in skipped
    }
    decided = [
        refusals.get(candidate, candidate) if isinstance(candidate, Candidate) else candidate
        for candidate in candidates
    ]
    return [each for each in decided if isinstance(each, Candidate)], [
        each for each in decided if isinstance(each, Skipped)
    ]


def _write_facts(ranked: Sequence[Candidate], aliases: AliasAnalysis) -> asp.Facts:
    regions = dict.fromkeys(candidate.ops[0].region for candidate in ranked)
    written = [
        (op.id, alias_set.id)
        for region in regions
        for op in region.ops
        for alias_set in aliases.written_by(op)
    ]
    facts: asp.Facts = {("writes", 2): written, ("reads", 2): [], ("covers", 2): [], ("extent", 3): []}
    for rank, candidate in enumerate(ranked):
        if alias_sets := {
            aliases.alias_set(v).id for op in candidate.ops for v in reads(op) if aliases.is_written(v)
        }:
            positions = [op.id for op in candidate.ops]
            facts["reads", 2] += [(rank, alias_set) for alias_set in sorted(alias_sets)]
            facts["covers", 2] += [(rank, position) for position in positions]
            facts["extent", 3].append((rank, min(positions), max(positions)))
    return facts


def _cycle_facts(components: Iterable[Component]) -> asp.Facts:
    facts: asp.Facts = {("edge", 2): [], ("supernode", 2): []}
    for edges, supernodes, _ in components:
        facts["edge", 2] += edges
        facts["supernode", 2] += supernodes
    return facts


def _best(covered: _OpIds, shared: _OpIds, components: Sequence[Component], barred: set[int]) -> set[int]:
    """The ranks of the best set of matches. Groups that share no op and no component are solved apart."""
    links: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for rank, ops in enumerate(covered):
        links[rank] += [] if rank in barred else [("op", op) for op in ops]
    for index, component in enumerate(components):
        for _, rank in component.supernodes:
            links[rank] += [] if rank in barred else [("component", index)]
    for rank in range(len(covered)):
        for link in links[rank]:
            links[link].append(rank)
    taken = set()
    for group in strongly_connected_components(range(len(covered)), links):
        ranks = sorted(node for node in group if isinstance(node, int))
        local = [components[node[1]] for node in group if isinstance(node, tuple) and node[0] == "component"]
        taken |= {ranks[index] for index in _optimum(_group_facts(ranks, covered, shared, local))}
    return taken


def _group_facts(
    ranks: Sequence[int], covered: _OpIds, shared: _OpIds, components: Sequence[Component]
) -> str:
    """The facts of one group of matches, numbered from 0 so that a model's repeated layers are solved once."""
    index = {rank: number for number, rank in enumerate(ranks)}
    ops: dict[int, int] = {}
    nodes: dict[int, int] = {}
    covers = [(index[rank], ops.setdefault(op, len(ops))) for rank in ranks for op in covered[rank]]
    edges = [
        tuple(nodes.setdefault(node, len(nodes)) for node in edge)
        for component in components
        for edge in component.edges
    ]
    supernodes = [
        (nodes[node], index.get(rank, -1)) for component in components for node, rank in component.supernodes
    ]
    only_reads = [(index[rank], ops[op]) for rank in ranks for op in shared[rank]]
    uncounted = {op for rank in ranks for op in shared[rank]}
    divisor = math.gcd(*(len(set(covered[rank]) - uncounted) for rank in ranks))
    remainder = (len(ops) - len(uncounted)) % (divisor or 1)
    return asp.facts(
        {
            ("covers", 2): covers,
            ("only_reads", 2): only_reads,
            ("edge", 2): edges,
            ("supernode", 2): supernodes,
            ("remainder", 1): [(remainder,)],
        }
    )


@lru_cache(maxsize=256)
def _optimum(facts: str) -> list[int]:
    options = ["--opt-strategy=usc", f"--solve-limit={limits.OPTIMAL_CONFLICTS}"]
    control = grounding.ground(
        {}, grounding.shared_text(["optimal"]) + facts, "#show taken/1.", options=options
    )
    best: list[list[int]] = []
    result = control.solve(
        on_last=lambda model: best.append([atom.arguments[0].number for atom in model.symbols(shown=True)])
    )
    if not result.exhausted:
        raise LogicmatchError(
            f"the best choice among these matches was not found in {limits.OPTIMAL_CONFLICTS:,} conflicts",
            advice="Leave out --optimal, or narrow the pattern so that fewer matches overlap.",
        )
    return best[0]
