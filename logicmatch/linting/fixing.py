"""Applies the fixes of `lint`, pass after pass, through the driver of `rewrite`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from logicmatch.base import collector, limits
from logicmatch.formats.writing import writer_for, writer_of
from logicmatch.ir.edits import NewTensor
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Op, Value
from logicmatch.linting import contents, own_rules, solving
from logicmatch.linting.rules import Rule, is_shipped
from logicmatch.linting.subject import Subject
from logicmatch.patterns.model import Pattern
from logicmatch.querying.match import Match
from logicmatch.transform import replacement_ops
from logicmatch.transform.candidates import Candidate, Skipped, StatedMatch, UnfitError, ops_in_dump, quoted
from logicmatch.transform.driver import Driver, Test
from logicmatch.transform.entry_points import to_a_fixpoint
from logicmatch.transform.mutable_constants import MutableConstants, with_defaults_frozen
from logicmatch.transform.numeric_check import Comparison, DivergenceError, checker_for
from logicmatch.transform.outcome import Outcome
from logicmatch.transform.stated import Removing, StatedReplacing

_LARGEST_FOLD = 1 << 30


def fix(
    graph: Graph,
    rules: Sequence[Rule],
    *,
    as_facts: bool = False,
    frozen: bool = False,
    compare: Comparison | bool = False,
) -> Outcome:
    """The dump with the fixes of these rules applied, until none is left."""
    writer_for(dump_of(graph), as_facts)
    own = [rule.pattern for rule in rules if rule.pattern and rule.has_fixes]
    own_rules.require(own, graph)
    for pattern in own:
        replacement_ops.check_replacements(pattern)

    def every_pass(test: Test | None) -> Outcome:
        def one_pass(current: Graph) -> Outcome:
            with collector.paused():
                return _Pass(with_defaults_frozen(current) if frozen else current, as_facts, frozen).run(
                    rules, test
                )

        return to_a_fixpoint(graph, one_pass, limits.FIXPOINT_PASSES)

    with checker_for(compare, dump_of(graph), as_facts) as test:
        outcome = every_pass(None)
        try:
            if test and outcome.applied:
                test(outcome)
        except DivergenceError:
            every_pass(test)  # only now is each pass run, to name the rule
            raise
    outcome.pattern_files = tuple({rule.own_file for rule in rules if rule.own_file})
    return outcome


class _Mending(StatedReplacing):
    """Keeps a shipped rewrite, which applies wherever it matches, off the ops that shard or place a value."""

    def candidate(self, match: Match) -> Candidate:
        for op in ops_in_dump(match) if is_shipped(match.pattern) else ():
            if contents.places_its_result(op, self._graph):
                raise UnfitError(f"{quoted(op)} shards or places its result")
        return super().candidate(match)


class _Pass:
    def __init__(self, graph: Graph, as_facts: bool, frozen: bool) -> None:
        self._graph, self._as_facts, self._subject = graph, as_facts, Subject(graph, frozen)
        self._has_defaults = not frozen and writer_of(graph.format).can_be_fed(graph)
        self._unfolded: list[Skipped] = []

    def run(self, rules: Sequence[Rule], test: Test | None) -> Outcome:
        """Dead ops go first, in a pass of their own, so that nothing is spent on mending them."""
        logical = [rule for rule in rules if rule.has_fixes and not (rule.own_file or rule.reads_idioms)]
        verdicts = solving.on_ops(self._subject, logical)
        named = {rule.name: Pattern(rule.name, ()) for rule in rules}
        dead, skipped = {op: rule for rule, op in verdicts.drops}, list[Skipped]()
        if dead:
            ops = (self._subject.graph.op_at(op) for op in reversed(self._subject.order) if op in dead)
            matches = [StatedMatch(named[dead[op.id]], op, {}) for op in ops if not op.via]
            if (outcome := self._drive(Removing, matches, [], test)).applied:
                return outcome
            skipped = outcome.skipped
        # A rewrite has guards of its own, so the idioms are not grounded only to say where it applies.
        kinds = solving.kinds_at(self._subject, verdicts.spots)
        kinds |= {rule.name: self._graph.ops_by_kind for rule in rules if rule not in logical}
        patterns = [
            one for rule in rules for one in rule.rewrites(self._graph.format, kinds.get(rule.name, ()))
        ]
        outcome = self._drive(_Mending, list(self._stated(verdicts, named)), patterns, test)
        outcome.skipped += [*skipped, *self._unfolded]
        return outcome

    def _drive(
        self,
        job: type[Removing | StatedReplacing],
        matches: Sequence[StatedMatch],
        patterns: Sequence[Pattern],
        test: Test | None,
    ) -> Outcome:
        driver = Driver(self._graph, self._as_facts)
        mutable = MutableConstants(self._graph, driver.regions, self._has_defaults, False)
        return driver.run(
            patterns, job(driver.regions, None, mutable, driver.writer), None, False, test, matches
        )

    def _stated(self, verdicts: solving.Verdicts, named: dict[str, Pattern]) -> Iterator[StatedMatch]:
        """A match for each op, by the first rule that has a fix for it."""
        value_at = self._subject.graph.value_at
        changes = [(rule, value_at(old), value_at(new)) for rule, old, new in verdicts.becomes]
        # Folding the copy of a weight would store that twice.
        changes += self._folded(verdicts, named, {old for _, old, _ in changes})
        by_op: defaultdict[tuple[str, Op], dict[Value, Value]] = defaultdict(dict)
        owners: dict[Op, str] = {}
        for rule, old, new in changes:
            if old.producer and not old.producer.via and owners.setdefault(old.producer, rule) == rule:
                by_op[rule, old.producer][old] = new
        return (StatedMatch(named[rule], op, replacements) for (rule, op), replacements in by_op.items())

    def _folded(
        self, verdicts: solving.Verdicts, named: dict[str, Pattern], mended: set[Value]
    ) -> Iterator[tuple[str, Value, Value]]:
        subject = self._subject
        if not verdicts.folds or self._graph.format != "onnx":
            return
        import numpy

        from logicmatch.running.folding import worked_out

        told = set(verdicts.told)

        def known(value: Value) -> Any:
            if value.id in told:
                dtype, shape, items = subject.tensors[value.id]
                return numpy.array(items, dtype).reshape(shape)
            return value.data if value.id in subject.constants else None

        rules = {subject.graph.value_at(value): rule for rule, value in reversed(verdicts.folds)}
        wanted = [value for value in reversed(rules) if value.producer and not value.producer.via]
        wanted = [value for value in wanted if value not in mended]
        arrays = worked_out(subject.graph, [value for value in wanted if self._is_small(value)], known)
        for value in wanted:
            array = arrays.get(value)
            if isinstance(array, numpy.ndarray) and array.dtype.kind not in "OU":
                tensor = NewTensor(f"{value.name}_folded")
                tensor.hold(array)
                yield rules[value], value, tensor
            elif value.producer:
                match = StatedMatch(named[rules[value]], value.producer, {})
                self._unfolded.append(Skipped(match, "its result cannot be worked out and stored"))

    def _is_small(self, value: Value) -> bool:
        tensor = self._subject.tensors[value.id]
        size = tensor.bytes_of(tensor.elements)
        return not isinstance(size, int) or size <= _LARGEST_FOLD
