"""Finds where two ONNX models' numbers part, for `diff --run`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from logicmatch.base.errors import LogicmatchError
from logicmatch.comparing.changes import Change, Difference
from logicmatch.formats.onnx.write import protos
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.running.differences import Tolerance, ValueDifference, difference
from logicmatch.running.models import RunnableModel, laid_out
from logicmatch.running.runner import Runner, described
from logicmatch.running.runtime import Arrays, RunError

_TENSORS_AT_ONCE = 512  # of each model

Pair = tuple[Value, Value]


class Parting(NamedTuple):
    """Paired results that differ, though all the results that they read agree. `changes` are those that lie there."""

    old: Value
    new: Value
    fault: str
    max_error: float | None  # None if their types differ
    changes: Sequence[Change]

    def record(self) -> dict[str, Any]:
        there = [change.record() for change in self.changes]
        names = {"change": "numbers", "old": self.old.name, "new": self.new.name}
        return names | {"max_error": self.max_error, "detail": self.fault, "changes": there}


@dataclass(frozen=True)
class Divergence:
    """How two models' outputs differ. It is false if they agree, and `summary` then gives the largest error."""

    fault: str | None = None
    inputs: str = ""
    partings: Sequence[Parting] = ()
    summary: str | None = None

    def __bool__(self) -> bool:
        return self.fault is not None


def divergence(
    old: Graph,
    new: Graph,
    structural: Difference,
    tolerance: Tolerance,
    sizes: Mapping[str, int],
    given: Mapping[str, Any],
) -> Divergence:
    for graph in (graph for graph in (old, new) if graph.format != "onnx" or graph.viewed):
        advice = "Leave out --run, or --inline."
        raise LogicmatchError("--run compares ONNX models as they stand", file=graph.file, advice=advice)
    inputs, outputs = (_ports(old, new, side) for side in ("inputs", "outputs"))
    with (
        TemporaryDirectory(prefix="logicmatch-") as first,
        TemporaryDirectory(prefix="logicmatch-") as second,
    ):
        runner = Runner(old, Path(first), sizes, given)
        other = laid_out(new.source, new.companions, Path(second))
        names = _rename(other, inputs, outputs)
        verdict = runner.hold(other, tolerance.rtol, tolerance.atol, excuses_rounding=False)
        if verdict.fault and not verdict.trial:
            advice = "Leave out --run, if it is meant for another runtime."
            raise LogicmatchError(f"onnxruntime cannot run it: {verdict.fault}", file=new.file, advice=advice)
        if not (verdict.fault and verdict.trial):
            for gap in verdict.gaps:
                advice = "Give inputs that suit the model with --input."
                raise LogicmatchError(f"--run could not compare all that changed: {gap}", advice=advice)
            return Divergence(summary=verdict.summary)
        feeds = verdict.trial.feeds
        if not verdict.runs:
            return Divergence(f"only the old model runs on these inputs: {verdict.fault}", described(feeds))
        pairing = _Pairing(old, new, structural)
        tolerance = runner.tolerance(verdict.trial, outputs[0][0].name, tolerance.rtol, tolerance.atol)
        found = _compared(pairing.upstream_of(outputs), runner.model, other, names, feeds, tolerance)
        return Divergence(verdict.fault, described(feeds), list(pairing.partings(outputs, found)))


def _ports(old: Graph, new: Graph, side: str) -> list[Pair]:
    """The models' inputs or outputs, paired by name where both have it, and the rest by place."""
    bodies = (graph.functions[0].body for graph in (old, new))
    ours, theirs = (
        body.outputs if side == "outputs" else [one for one in body.arguments if not one.is_const]
        for body in bodies
    )
    named = {value.name: value for value in theirs}
    if named.keys() == {value.name for value in ours}:
        return [(value, named[value.name]) for value in ours]
    if len(ours) != len(theirs):
        cause = f"it has {len(theirs)} {side}, and {old.file} has {len(ours)}, so --run cannot pair them"
        raise LogicmatchError(
            cause, file=new.file, advice="Export both with the same ones, or leave out --run."
        )
    # An exporter numbers the values that have no name, so such a name may have passed to another value.
    kept = {value.name for value in ours if value.name in named and not value.name[-1:].isdigit()}
    rest = (value for value in theirs if value.name not in kept)
    return [(value, named[value.name] if value.name in kept else next(rest, theirs[-1])) for value in ours]


def _rename(model: RunnableModel, inputs: Sequence[Pair], outputs: Sequence[Pair]) -> dict[str, str]:
    """Gives a model's inputs and outputs the other's names, and returns each name that changed."""
    ports = {theirs.name: ours.name for ours, theirs in (*outputs, *inputs)}
    names = {name: f"{name} (own)" for name in set(ports.values()).difference(ports)}
    names |= {name: new_name for name, new_name in ports.items() if name != new_name}
    for body in protos.bodies_in(model.proto.graph) if names else ():
        for named in (*body.input, *body.output, *body.value_info, *body.initializer):
            named.name = names.get(named.name, named.name)
        for ends in (ends for node in body.node for ends in (node.input, node.output)):
            ends[:] = [names.get(name, name) for name in ends]
    # A value has one name, so one that is also an input or another output is given out as a copy.
    graph = model.proto.graph
    for name, source in {ours.name: ports[theirs.name] for ours, theirs in outputs}.items():
        if name != source:
            graph.node.add(op_type="Identity", input=[source], output=[name])
            graph.output.add(name=name)
    return names


def _compared(
    pairs: Sequence[Pair],
    old: RunnableModel,
    new: RunnableModel,
    names: Mapping[str, str],
    feeds: Arrays,
    tolerance: Tolerance,
) -> dict[Pair, ValueDifference]:
    """How far apart each pair is. Both models run once for each batch, so that few tensors are held at once."""
    found = {}
    for start in range(0, len(pairs), _TENSORS_AT_ONCE):
        batch = pairs[start : start + _TENSORS_AT_ONCE]
        wanted = [(ours.name, names.get(theirs.name, theirs.name)) for ours, theirs in batch]
        try:
            before, after = (
                model.values(feeds, its)
                for model, its in zip((old, new), zip(*wanted, strict=True), strict=True)
            )
        except RunError as fault:
            raise LogicmatchError(f"onnxruntime cannot give the models' inner values: {fault}") from None
        for pair, (ours, theirs) in zip(batch, wanted, strict=True):
            found[pair] = difference(before[ours], after[theirs], tolerance)
    return found


class _Pairing:
    """The pairs of results of two main graphs, by `diff`'s pairing of their ops."""

    def __init__(self, old: Graph, new: Graph, structural: Difference) -> None:
        self._changes: dict[object, Change] = {
            changed: change
            for change in reversed(structural.changes)
            if change.what != "type"
            for removed, added, values in change.occurrences
            for changed in (*removed, *added, *values)
        }
        ids = ((op, structural.partners[op.id]) for op in old.functions[0].body.ops)
        partners = {op: new.op_at(id_) for op, id_ in ids if id_ is not None}
        self._partners = {op: other for op, other in partners.items() if not other.region.parent}
        self._paired = set(self._partners.values())
        self._read: dict[Pair, tuple[list[Pair], set[Op]]] = {}

    def upstream_of(self, outputs: Sequence[Pair]) -> list[Pair]:
        pairs = list(dict.fromkeys(outputs))
        seen = set(pairs)
        for pair in pairs:
            self._read[pair] = self._read_by(*pair)
            pairs += (one for one in self._read[pair][0] if one not in seen)
            seen.update(self._read[pair][0])
        return pairs

    def partings(self, outputs: Sequence[Pair], found: Mapping[Pair, ValueDifference]) -> Iterator[Parting]:
        """Goes up from the outputs through the pairs that differ, so a difference that has gone is not reached."""
        reached = [pair for pair in dict.fromkeys(outputs) if found[pair].fault]
        seen, firsts = set(reached), []
        for pair in reached:
            differing = [one for one in self._read[pair][0] if found[one].fault]
            if not differing and not self._changes_at(pair):
                # An op that is as it was can only enlarge an error, however small that is.
                inexact = [one for one in self._read[pair][0] if found[one].error]
                differing = sorted(inexact, key=lambda one: found[one].relative)[-1:]
            firsts += [] if differing else [pair]
            reached += (one for one in differing if one not in seen)
            seen.update(differing)
        for pair in sorted(firsts, key=lambda pair: pair[0].id):
            fault, compared, error, _ = found[pair]
            fault = fault or f"the largest error is only {error:.3g}, but later ops enlarge it"
            yield Parting(
                *pair, fault, error if compared and error < float("inf") else None, self._changes_at(pair)
            )

    def _changes_at(self, pair: Pair) -> list[Change]:
        """The changes to the ops that lead to a pair from those above it, or to the constants that they read."""
        ops = sorted(self._read[pair][1], key=lambda op: op.id)
        constants = [value for op in ops for value in op.operands if value and value.is_const]
        inner = (one for op in ops for region in op.regions for one in region.walk())
        near = [*ops, *inner, *constants, *(value.producer for value in constants)]
        return list({id(change): change for change in map(self._changes.get, near) if change}.values())

    def _read_by(self, ours: Value, theirs: Value) -> tuple[list[Pair], set[Op]]:
        """The nearest pairs above a pair, and the ops between."""
        op, other = ours.producer, theirs.producer
        if op and other and self._partners.get(op) is other and self._reads_alike(op, other):
            pairs = zip(_operands(op), _operands(other), strict=True)
            return list(dict.fromkeys(pair for pair in pairs if all(map(_is_computed, pair)))), {op, other}
        found: dict[Pair, None] = {}
        between = [op] if op else []
        seen = set(between)
        for value in (value for one in between for value in _operands(one) if _is_computed(value)):
            if (partner := self._partner_of(value)) and partner is not theirs:
                found[value, partner] = None
            elif value.producer and value.producer not in seen:
                between.append(value.producer)
                seen.add(value.producer)
        return list(found), seen | ({other} if other else set())

    def _reads_alike(self, op: Op, other: Op) -> bool:
        """Whether two ops' operands pair by place. They do not if one has been swapped or rewired."""
        ours, theirs = _operands(op), _operands(other)
        return len(ours) == len(theirs) and all(
            _is_computed(value) == _is_computed(its)
            and (
                (partner := self._partner_of(value)) is its
                or not partner
                or its.producer not in self._paired
                or partner not in theirs
            )
            for value, its in zip(ours, theirs, strict=True)
        )

    def _partner_of(self, value: Value) -> Value | None:
        if not (value.producer and (other := self._partners.get(value.producer))):
            return None
        return dict(zip(value.producer.results, other.results, strict=False)).get(value)


def _operands(op: Op) -> list[Value]:
    """An op's operands, and what its branches read of the main graph."""
    inner = (value for region in op.regions for one in region.walk() for value in one.operands if value)
    outer = (value for value in inner if value.producer and value.producer.region is op.region)
    return [*filter(None, op.operands), *dict.fromkeys(outer)]


def _is_computed(value: Value) -> bool:
    return bool(value.producer) and not value.is_const
