"""A graph's findings, ranked by what is at stake, and the places where it cannot be told."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from logicmatch.base import collector
from logicmatch.base.errors import DumpError
from logicmatch.costing.job import Cost, CostRow
from logicmatch.costing.walking import Work
from logicmatch.facts.terms import restore
from logicmatch.formats.writing import unwritable
from logicmatch.ir.dims import Dim
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value, op_in_dump
from logicmatch.linting import solving
from logicmatch.linting.finding import Finding
from logicmatch.linting.rules import Rule
from logicmatch.linting.subject import Subject
from logicmatch.meaning.coverage import blind_spot
from logicmatch.meaning.solving import Term


class Doubt(NamedTuple):
    """The ops where a rule may have findings, as the dump does not state what it `lacks`."""

    rule: str
    lacks: str
    ops: Sequence[Op]

    def __str__(self) -> str:
        more = f" and {len(self.ops) - 1:,} more" if len(self.ops) > 1 else ""
        return f"`{self.rule}` is undecided at `{self.ops[0].name}`{more}, as the dump does not state {self.lacks}"


class Group(NamedTuple):
    """The findings of one rule, dearest first, and what all their ops cost."""

    rule: Rule
    findings: Sequence[Finding]
    stake: CostRow


class Lint:
    """What some rules find in a graph. `warnings` say what could not be told.

    Raises DumpError if there is no finding, and most of what the graph computes cannot be seen.
    """

    def __init__(self, graph: Graph, rules: Sequence[Rule], dims: Mapping[str, int] | None = None) -> None:
        self.graph, self.rules = graph, rules
        self.findings: list[Finding] = []
        self.warnings: list[str] = []
        self._groups: list[Group] = []
        self._undecided: defaultdict[tuple[str, str], dict[Op, None]] = defaultdict(dict)
        self._costs: dict[object, tuple[Dim, Dim, float]] = {}
        with collector.paused():
            self.cost, self._subject = Cost(graph, dims or {}), Subject(graph)
            self._works: defaultdict[int, list[Work]] = defaultdict(list)
            for work in self.cost.walk.works:
                self._works[work.op].append(work)
                if work.kernel >= 0:
                    self._subject.kernel_ops.add(work.op)
            self._run_shipped([rule for rule in rules if not rule.own_file])
            for rule in (rule for rule in rules if rule.own_file):
                self._run_own(rule)
        self._groups = self.grouped(self.findings)
        self.findings = [finding for group in self._groups for finding in group.findings]
        self.doubts = [Doubt(*key, list(ops)) for key, ops in sorted(self._undecided.items())]
        self.warnings += (f"{graph.file}: {doubt}" for doubt in self.doubts)
        self.blind_spot = blind_spot(graph) if any(rule.reads_idioms for rule in rules) else None
        if self.blind_spot and not self.findings:
            cause = f"cannot tell whether it is clean: {self.blind_spot.cause}"
            raise DumpError(cause, file=graph.file, advice=self.blind_spot.advice)
        if self.blind_spot:
            self.warnings.append(f"{graph.file}: there may be more findings, as {self.blind_spot.cause}")

    def grouped(self, findings: Sequence[Finding]) -> list[Group]:
        """The dearest rule first."""
        if findings is self.findings and self._groups:
            return self._groups
        by_rule: defaultdict[str, list[Finding]] = defaultdict(list)
        for finding in sorted(findings, key=lambda finding: (-finding.share, finding.op_id)):
            by_rule[finding.rule].append(finding)
        groups = [
            Group(rule, its, self._stake(sorted({op for finding in its for op in finding.op_ids})))
            for rule in self.rules
            if (its := by_rule[rule.name])
        ]
        return sorted(groups, key=lambda group: -self._share(group.stake))

    def _run_shipped(self, rules: Sequence[Rule]) -> None:
        subject, named = self._subject, {rule.name: rule for rule in rules}
        verdicts = solving.on_ops(subject, [rule for rule in rules if not rule.reads_idioms])
        spots = verdicts.spots + solving.on_idioms(subject, [rule for rule in rules if rule.reads_idioms])
        if served := set[Op]().union(*self.cost.walk.signatures.values()):
            spots = [spot for spot in spots if self._is_served(subject.graph.op_at(spot.op), served)]
        mended = self._mended(verdicts, rules, solving.kinds_at(subject, spots))
        for spot in sorted(spots, key=lambda spot: spot[:3]):
            if spot.lacks:
                self._undecided[spot.rule, spot.lacks][subject.graph.op_at(spot.op)] = None
            else:
                message = named[spot.rule].message.format_map(
                    {key: self._worded(one) for key, one in spot.mentions}
                )
                self._add(
                    spot.rule, message, spot.op, spot.members, not mended[spot.rule].isdisjoint(spot.members)
                )

    def _is_served(self, op: Op, served: Collection[Op]) -> bool:
        """Whether a SavedModel's signature may run it. One in a function that is not inlined is taken to be."""
        return op_in_dump(op) in served or op.region.function not in self.cost.walk.entries

    def _mended(
        self, verdicts: solving.Verdicts, rules: Sequence[Rule], kinds: Mapping[str, Collection[str]]
    ) -> dict[str, set[int]]:
        """The ops that each rule has a fix for."""
        found: defaultdict[str, set[int]] = defaultdict(set)
        if not self._is_writable:
            return found
        graph, makers = self._subject.graph, self._subject.columns.producers
        replaced = [*verdicts.becomes, *(verdicts.folds if graph.format == "onnx" else ())]
        pairs = [(rule, makers[old]) for rule, old, *new in replaced if not any(map(self._is_in_call, new))]
        # What only a branch or a loop reads must stay with it.
        last = {(spot.rule, spot.op) for spot in verdicts.spots}.intersection(verdicts.drops)
        pairs += [(rule, op) for rule, op in last if not self._subject.nodes.op_samples[op].regions]
        for rule in rules:
            if fixes := rule.rewrites(graph.format, kinds.get(rule.name, ())):
                from logicmatch.querying.matching import find

                ends = (max(match.ops, key=lambda op: op.id) for match in find(fixes, self.graph))
                pairs += [(rule.name, op) for end in ends for op in self._inlined(end)]
        for name, op in pairs:
            if not (graph.viewed and graph.op_at(op).via):
                found[name].add(op)
        return found

    def _is_in_call(self, value: int) -> bool:
        maker = self._subject.graph.value_at(value).producer if self._subject.graph.viewed else None
        return bool(maker and maker.via)

    @cached_property
    def _is_writable(self) -> bool:
        return unwritable(self.graph) is None

    def _run_own(self, rule: Rule) -> None:
        from logicmatch.linting import own_rules

        if rule.pattern:
            places = own_rules.places_of_pattern(rule.pattern, self.graph)
        else:
            places = own_rules.places_of_logic(rule, self._subject.graph, self.warnings)
        for ops, match, is_undecided in places:
            ids = tuple(sorted({id_ for op in ops for id_ in self._inlined(op)}))
            if is_undecided:
                self._undecided[rule.name, "all that its conditions read"][ops[-1]] = None
            elif ids:
                is_fixable = self._is_writable and rule.has_fixes
                self._add(rule.name, rule.message, ids[-1], ids, is_fixable, match.bindings if match else {})

    def _inlined(self, op: Op) -> Iterator[int]:
        """The ops that stand for one of the dump's, or of a view's, once calls are inlined."""
        graph = self._subject.graph
        if op.id < graph.op_count and graph.op_at(op.id) is op:
            yield op.id
        else:
            yield from self._copies.get((op.source, *op.via) if op.via else op.source, ())

    @cached_property
    def _copies(self) -> Mapping[object, list[int]]:
        found: defaultdict[object, list[int]] = defaultdict(list)
        for op in self._subject.graph.ops:
            for key in (op.source, *op.via, (op.source, *op.via)):
                found[key].append(op.id)
        return found

    def _add(
        self,
        rule: str,
        message: str,
        op: int,
        ops: tuple[int, ...],
        is_fixable: bool,
        bindings: Mapping[str, Value] | None = None,
    ) -> None:
        # Like ops share their formulas, which are slow to add up and to compare.
        key = tuple([(id(one.flops), id(one.bytes)) for op in ops for one in self._works.get(op, ())])
        if key not in self._costs:
            stake = self._stake(ops)
            self._costs[key] = stake.flops, stake.bytes, self._share(stake)
        graph, costs = self._subject.graph, self._costs[key]
        self.findings.append(Finding(rule, message, op, ops, graph, is_fixable, *costs, bindings or {}))

    def _stake(self, ops: Sequence[int]) -> CostRow:
        works = [work for op in ops for work in self._works.get(op, ())]
        # `cost` does not go into the cheaper of two branches.
        return self.cost.summed("", works) if works else CostRow("", 0, None, None, None)

    def _share(self, stake: CostRow) -> float:
        shares = (
            self.cost.estimate(size) / (whole or 1)
            for size, whole in zip((stake.flops, stake.bytes), self._wholes, strict=True)
        )
        return max(shares)

    @cached_property
    def _wholes(self) -> tuple[int, int]:
        return self.cost.estimate(self.cost.total.flops), self.cost.estimate(self.cost.total.bytes)

    def _worded(self, term: Term) -> str:
        match term:
            case ("op", int(op)):
                return self._subject.graph.op_at(op).name
            case ("", *parts):
                return " ".join(map(self._worded, parts))
            case (str(name),):
                return name
        return restore(str(term))
