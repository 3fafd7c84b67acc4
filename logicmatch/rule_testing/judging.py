"""Applies a rule to one drawn graph, and runs the graph before and after as `rewrite --check` does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy
from onnx import ModelProto, compose

from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.loading import load
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Pattern
from logicmatch.querying.match import Match
from logicmatch.rule_testing.casts import lost_rounding
from logicmatch.running.differences import is_float
from logicmatch.running.models import laid_out
from logicmatch.running.runner import Runner, Trial, described
from logicmatch.transform.entry_points import rewrite
from logicmatch.transform.outcome import Outcome

# A runtime that lacks an op says nothing about the rule.
_LACKS_THE_OP = re.compile(r"NOT_IMPLEMENTED|is not a registered function/op")


class Result(Enum):
    """What a rule did to a graph."""

    UNMATCHED = "the pattern does not match"
    SKIPPED = "the match is skipped"
    UNCOMPARED = "the numbers cannot be compared"
    AGREES = "the numbers agree"
    DIFFERS = "it changes the numbers"
    BREAKS = "the new model does not run"
    REFUSED = "rewrite refuses the result"


class Judgement(NamedTuple):
    """A result, with its cause and the inputs that showed it."""

    result: Result
    cause: str = ""
    inputs: str = ""

    @property
    def is_fault(self) -> bool:
        return self.result in (Result.DIFFERS, Result.BREAKS, Result.REFUSED)


def judged(rule: Pattern, model: bytes | str, folder: Path) -> Judgement:
    """Tries a rule on a model's bytes or text. The models are laid out in `folder`."""
    graph = load(model, format="onnx")
    return _judgement(rule, graph, _rewritten(rule, graph), folder)


def judged_together(rule: Pattern, models: Sequence[bytes], folder: Path) -> Iterator[Judgement]:
    """Tries a rule on several models of one opset, side by side in one. Only if that fails is each tried alone."""
    if len(models) > 1:
        graph = load(_side_by_side(models), format="onnx")
        outcome = _rewritten(rule, graph)
        if isinstance(outcome, Outcome) and (
            not outcome.applied or _judgement(rule, graph, outcome, folder).result is Result.AGREES
        ):
            found = {_part_of(one.match): Judgement(Result.SKIPPED, one.reason) for one in outcome.skipped}
            found |= {_part_of(match): Judgement(Result.AGREES) for match in outcome.applied}
            yield from (found.get(f"part{at}", Judgement(Result.UNMATCHED)) for at in range(len(models)))
            return
    yield from (judged(rule, model, folder) for model in models)


def _side_by_side(models: Sequence[bytes]) -> bytes:
    whole, *others = (
        compose.add_prefix(ModelProto.FromString(model), f"part{at}_") for at, model in enumerate(models)
    )
    for other in others:
        whole.graph.MergeFrom(other.graph)
        whole.opset_import.extend([one for one in other.opset_import if one not in whole.opset_import])
    return bytes(whole.SerializeToString())


def _part_of(match: Match) -> str:
    """The model that a match lies in. Converting to another opset may add values, which are named for none."""
    names = (value.name for op in match.ops for value in op.results if value)
    return next((name.partition("_")[0] for name in names if name.startswith("part")), "")


def _rewritten(rule: Pattern, graph: Graph) -> Outcome | LogicmatchError:
    try:
        return rewrite(rule, graph)
    except LogicmatchError as refusal:
        return refusal


def _judgement(rule: Pattern, graph: Graph, outcome: Outcome | LogicmatchError, folder: Path) -> Judgement:
    if isinstance(outcome, Outcome) and not outcome.applied:
        if outcome.skipped:
            return Judgement(Result.SKIPPED, outcome.skipped[0].reason)
        return Judgement(Result.UNMATCHED)
    try:
        runner = Runner(graph, folder, {}, {})
    except LogicmatchError as fault:
        return Judgement(Result.UNCOMPARED, fault.cause)
    runner.trials = list(filter(_is_finite, runner.trials))
    if not runner.trials:
        return Judgement(Result.UNCOMPARED, "the graph gives no finite numbers")
    if isinstance(outcome, LogicmatchError):
        return Judgement(
            Result.REFUSED, re.sub(rf"^`{re.escape(rule.name)}`( at `[^`]*`)?: ", "", outcome.cause)
        )
    rewritten = laid_out(outcome.source(), (), folder)
    verdict = runner.hold(rewritten, None, None)
    if not verdict.fault:
        verdict = lost_rounding(graph, runner, rewritten) or verdict
    if not verdict.fault:
        return Judgement(Result.UNCOMPARED, verdict.gaps[0]) if verdict.gaps else Judgement(Result.AGREES)
    if not verdict.runs and _LACKS_THE_OP.search(verdict.fault):
        return Judgement(Result.UNCOMPARED, f"onnxruntime lacks a new op: {verdict.fault}")
    inputs = described(verdict.trial.feeds) if verdict.trial else ""
    return Judgement(Result.DIFFERS if verdict.runs else Result.BREAKS, verdict.fault, inputs)


def _is_finite(trial: Trial) -> bool:
    return all(numpy.isfinite(array).all() for array in trial.outputs.values() if is_float(array))
