"""Applies a rule to one drawn graph, and runs the graph before and after as `rewrite --check` does."""

from __future__ import annotations

import re
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy

from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.loading import load
from logicmatch.patterns.model import Pattern
from logicmatch.running.differences import is_float
from logicmatch.running.runner import Runner, Trial, described
from logicmatch.transform.entry_points import rewrite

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
    graph, refusal = load(model, format="onnx"), ""
    try:
        outcome = rewrite(rule, graph)
    except LogicmatchError as fault:
        refusal = fault.cause
    else:
        if not outcome.applied:
            return (
                Judgement(Result.SKIPPED, outcome.skipped[0].reason)
                if outcome.skipped
                else Judgement(Result.UNMATCHED)
            )
    try:
        runner = Runner(graph, folder, {}, {})
    except LogicmatchError as fault:
        return Judgement(Result.UNCOMPARED, fault.cause)
    runner.trials = list(filter(_is_finite, runner.trials))
    if not runner.trials:
        return Judgement(Result.UNCOMPARED, "the graph gives no finite numbers")
    if refusal:
        return Judgement(Result.REFUSED, re.sub(rf"^`{re.escape(rule.name)}`( at `[^`]*`)?: ", "", refusal))
    verdict = runner.compare(outcome.source())
    if not verdict.fault:
        return Judgement(Result.UNCOMPARED, verdict.gaps[0]) if verdict.gaps else Judgement(Result.AGREES)
    if not verdict.runs and _LACKS_THE_OP.search(verdict.fault):
        return Judgement(Result.UNCOMPARED, f"onnxruntime lacks a new op: {verdict.fault}")
    inputs = described(verdict.trial.feeds) if verdict.trial else ""
    return Judgement(Result.DIFFERS if verdict.runs else Result.BREAKS, verdict.fault, inputs)


def _is_finite(trial: Trial) -> bool:
    return all(numpy.isfinite(array).all() for array in trial.outputs.values() if is_float(array))
