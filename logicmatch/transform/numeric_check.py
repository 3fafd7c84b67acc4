"""Runs a model before and after a change and compares the outputs, for `--check`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.ir.graph import Graph
from logicmatch.transform.outcome import Outcome


@dataclass(frozen=True)
class Comparison:
    """The settings for comparing a model's outputs before and after a change.

    `dims` fixes symbolic sizes, and `inputs` gives arrays in place of seeded ones.
    Two numbers agree within `atol + rtol * abs(before)`. Left out, `rtol` is 1e-4, 1e-9 for float64, or 1e-2
    for floats of 16 bits or fewer, and `atol` is that share of the output's median magnitude. With both left out, a
    larger difference passes if each changed value agrees up to rounding. With `timed`, both models are timed too.
    """

    rtol: float | None = None
    atol: float | None = None
    dims: Mapping[str, int] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)
    timed: bool = False


class DivergenceError(LogicmatchError):
    """A changed model that does not compute what the original does."""


@contextmanager
def checker_for(
    compare: Comparison | bool, graph: Graph, as_facts: bool
) -> Iterator[Callable[[Outcome], None] | None]:
    """Gives the function that checks an outcome's numbers, or None if no comparison is asked for.

    The original is run at once, so that a rule is not blamed for a model that cannot be run.
    """
    if not compare:
        yield None
        return
    if as_facts or graph.format != "onnx":
        raise LogicmatchError(
            f"--check runs ONNX models only, and this would be written as {'facts' if as_facts else graph.format}",
            file=graph.file,
            advice="Leave out --check.",
        )
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="logicmatch-") as folder:
        yield _checker(Comparison() if compare is True else compare, graph, Path(folder))


def _checker(comparison: Comparison, graph: Graph, folder: Path) -> Callable[[Outcome], None]:
    from logicmatch.running.runner import Runner, described

    runner = Runner(graph, folder, comparison.dims, comparison.inputs)

    def check(outcome: Outcome) -> None:
        verdict = runner.compare(outcome.source(), comparison.rtol, comparison.atol)
        notes = [f"The first changed value that differs is {verdict.cause}."] if verdict.cause else []
        notes += (
            [f"The inputs: {described(verdict.trial.feeds)}."]
            if verdict.trial and verdict.trial.feeds
            else []
        )
        if not verdict.runs:
            notes.append("Correct the rule or, if the op is meant for another runtime, leave out --check.")
            cause = f"onnxruntime runs the model before, but not after: {verdict.fault}"
            raise DivergenceError(cause, advice="\n".join(notes))
        if verdict.fault:
            notes.append(
                "Correct the rule, allow for more with --rtol and --atol, or give inputs with --input."
            )
            raise DivergenceError(verdict.fault, advice="\n".join(notes))
        if verdict.gaps:
            raise LogicmatchError(
                f"--check could not compare all that changed: {verdict.gaps[0]}",
                advice="Give inputs that suit the model with --input, or leave out --check.",
            )
        outcome.checked = verdict.summary
        outcome.times = runner.times(outcome.source()) if comparison.timed else None

    return check
