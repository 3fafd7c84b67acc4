"""Runs a model on many inputs once, and then holds other models to what it gave."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx.attributes import TENSOR
from logicmatch.formats.onnx.write.attributes import literal_attribute
from logicmatch.ir.graph import Graph
from logicmatch.running import bounds, rounding
from logicmatch.running.changes import Changes
from logicmatch.running.differences import (
    COARSE_DOUBLE_SHARE,
    DOUBLE_SHARE,
    Tolerance,
    ValueDifference,
    difference,
    is_float,
    magnitudes,
)
from logicmatch.running.input_roles import MASKING_NUMBER, TIE_BREAKERS, Role
from logicmatch.running.inputs import FIRST, ORDINARY, POSITIVE, InputMaker, InputStyle
from logicmatch.running.models import RunnableModel, laid_out, run_times
from logicmatch.running.runtime import Arrays, RunError
from logicmatch.running.sizes import Sizes

_USUAL_SIZE, _OTHER_SIZES = 2, (1, 9)
_MOST_PROBED, _FARTHEST, _FARTHEST_IF_SQUARED = 12, 2**20, 4200
_PAST_BOUNDS = InputStyle(2)
_SHOWN_ELEMENTS, _SHOWN_INPUTS = 16, 4
_MARK = "logicmatch_branch_"


class Trial(NamedTuple):
    """One run of the first model."""

    style: InputStyle
    feeds: Arrays
    outputs: Arrays


class Verdict(NamedTuple):
    """The outcome of holding a second model to the first.

    `fault` says how the second model differs or fails, on the inputs of `trial`; `cause`, where that starts.
    Without a fault, `gaps` name what changed and was not compared, and `summary` gives the largest error, if any.
    """

    fault: str | None = None
    trial: Trial | None = None
    cause: str | None = None
    runs: bool = True
    gaps: Sequence[str] = ()
    summary: str | None = None


class Runner:
    """Runs an ONNX model, and compares other models with it.

    The models are laid out in `folder`. `sizes` fixes symbolic sizes, and `given` holds inputs.
    """

    def __init__(
        self, graph: Graph, folder: Path, sizes: Mapping[str, int], given: Mapping[str, Any]
    ) -> None:
        if not find_spec("onnxruntime"):
            raise LogicmatchError(
                "--check needs onnxruntime",
                advice='Install it, or install logicmatch with its extra "[check]".',
            )
        self._graph, self._folder, self._maker = graph, folder, InputMaker(graph, sizes, given)
        self.model = laid_out(graph.source, graph.companions, folder)
        self._seeds = self.model.seed({})
        try:
            self.trials = self._trials()
        except RunError as fault:
            raise LogicmatchError(
                f"onnxruntime cannot run the model as it is: {fault}",
                file=graph.file,
                advice="Give sizes that suit it with --dim or --tie, or inputs with --input; or leave out --check.",
            ) from None

    def compare(self, source: Source, rtol: float | None = None, atol: float | None = None) -> Verdict:
        """Compares a second model with the first.

        The second model was made from the first, and reads the same files of weights, or attached ones.
        """
        return self.hold(laid_out(source, (), self._folder), rtol, atol)

    def hold(
        self, other: RunnableModel, rtol: float | None, atol: float | None, excuses_rounding: bool = True
    ) -> Verdict:
        """Compares any model with the first. Unless it `excuses_rounding`, outputs must agree on ordinary inputs."""
        other.seed(self._seeds)
        changes = Changes(self.model.proto, other.proto)
        try:
            trials = [*self.trials, *self._past_bounds(other, changes)]
            results, gaps = self._run_second(other, changes, trials)
        except RunError as fault:
            return Verdict(str(fault), runs=False)
        compared: dict[str, list[ValueDifference]] = {name: [] for name in trials[0].outputs}
        rounded, is_default = 0, (rtol, atol) == (None, None)
        for trial, result in zip(trials, results, strict=True):
            if isinstance(result, RunError):
                return Verdict(str(result), trial, runs=False)
            found, is_clear = {}, False
            for name, old in trial.outputs.items():
                tolerance = self.tolerance(trial, name, rtol, atol)
                found[name] = difference(old, result.get(name), tolerance)
                is_clear |= bool(found[name].fault)
                # A float64 may have been narrower on its way, which only the changed nodes can tell.
                is_double = isinstance(old, numpy.ndarray) and old.dtype == "float64"
                if is_double and is_default and excuses_rounding and not found[name].fault:
                    found[name] = difference(old, result[name], tolerance._replace(double_share=DOUBLE_SHARE))
                compared[name].append(found[name])
            if name := next((name for name, one in found.items() if one.fault), ""):
                verdict = Verdict(f"the output `{name}` diverges: {found[name].fault}", trial)
                # A tolerance that the user gave has the last word on ordinary inputs.
                if trial.style.is_ordinary and not (is_default and excuses_rounding):
                    return verdict
                try:
                    cause = rounding.first_fault(
                        self.model, other, changes, trial.feeds, trial.style.is_ordinary
                    )
                except rounding.UnclearError:
                    if is_clear:
                        return verdict
                    continue
                if cause:
                    return verdict._replace(cause=None if cause.startswith(f"`{name}`") else cause)
                rounded += is_clear
        if is_default and excuses_rounding and (cause := self._fault_at_ties(other, changes)):
            return Verdict(f"where numbers are equal, the new ops choose otherwise, in {cause}")
        affected = changes.affected()
        gaps += [
            f"the output `{name}` held no finite number"
            for name, differences in compared.items()
            if name in affected and not any(one.compared for one in differences)
        ]
        return Verdict(gaps=gaps, summary=_summary(compared, len(trials), rounded))

    def times(self, source: Source) -> str:
        """How long the first model and a second take on the first inputs, as a sentence."""
        feeds = self.trials[0].feeds
        times = run_times([self.model, laid_out(source, (), self._folder)], feeds)
        if times is None:
            return "the models could not be timed with onnxruntime's own rewrites on"
        before, after = (f"{time * 1000:.3g} ms" if time < 1 else f"{time * 1000:,.0f} ms" for time in times)
        first = "".join(f", with `{name}` {list(numpy.shape(feeds[name]))}" for name in islice(feeds, 1))
        return f"a run takes {before} before and {after} after{first}"

    def _trials(self) -> list[Trial]:
        """The runs that the first model can make. An input that it fails on is not valid, and is left out."""
        self._way, sizes = self._sizes_that_run()
        if self._maker.has(Role.MASK) and self._hides_whole_rows(sizes):
            self._maker.keeps = 0
        plans = [(style, sizes) for style in self._maker.styles()]
        others = map(self._sizes, _OTHER_SIZES)
        plans[POSITIVE.seed : POSITIVE.seed] = [
            (InputStyle(1), one) for one in others if one and one != sizes
        ]
        distinct: list[tuple[InputStyle, Arrays]] = []
        for style, chosen in plans:
            with suppress(LogicmatchError):  # too large at these sizes
                feeds = self._maker.feeds(style, chosen)
                if not any(_are_equal(feeds, earlier) for _, earlier in distinct):
                    distinct.append((style, feeds))
        results = self.model.run([feeds for _, feeds in distinct])
        trials = [
            Trial(*plan, result)
            for plan, result in zip(distinct, results, strict=True)
            if isinstance(result, dict)
        ]
        if not trials:
            raise next(result for result in results if isinstance(result, RunError))
        return trials

    def _sizes(self, least: int, raised: str | None = None, rise: int = 0) -> Sizes | None:
        """Sizes of the way that the model runs with."""
        return next(islice(self._maker.sizes.choices(least, raised, rise), self._way, None))

    def _past_bounds(self, other: RunnableModel, changes: Changes) -> list[Trial]:
        """Further runs, at sizes that pass the fixed bounds of the nodes that changed."""

        def bounding(old: Sequence[Any], new: Sequence[Any]) -> list[tuple[RunnableModel, list[Any]]]:
            sides = (self.model, bounds.bounding(old)), (other, bounds.bounding(new))
            return [(model, nodes) for model, nodes in sides if nodes]

        outer, inner = bounding(changes.old, changes.new), bounding(*changes.inner())
        probes = self._probes() if outer or inner else {}
        if not probes:
            return []
        # An attention's memory grows with the square of a size.
        most = _FARTHEST_IF_SQUARED if "Softmax" in self._graph.ops_by_kind else _FARTHEST
        found = (one for side in outer for one in bounds.rises(*side, self.trials[0].feeds, probes))
        rises = sorted({(rise, str(symbol), symbol) for symbol, rise in found if rise <= most})
        # The largest for a symbol passes every bound, unless the model fails there.
        ends = {symbol: rise for rise, _, symbol in rises}, {symbol: rise for rise, _, symbol in rises[::-1]}
        wanted = [(_PAST_BOUNDS, *pair) for end in ends for pair in end.items()]
        # So may the work of a loop or a fused attention, and an inner bound is only a guess.
        if any(kind in ("Loop", "Scan") or "Attention" in kind for kind in self._graph.ops_by_kind):
            most = _FARTHEST_IF_SQUARED
        further = [rise for side in inner for rise in bounds.inner_rises(*side, most, _FARTHEST_IF_SQUARED)]
        # Such runs are long, so other numbers are only tried if they may take another way through the model.
        wanted += product(ORDINARY if self._maker.usage.is_steered else [_PAST_BOUNDS], probes, further)
        plans = [(plan[0], feeds) for plan in dict.fromkeys(wanted) if (feeds := self._raised(*plan))]
        results = zip(plans, self.model.run([feeds for _, feeds in plans]) if plans else (), strict=True)
        return [Trial(*plan, result) for plan, result in results if isinstance(result, dict)]

    def _probes(self) -> dict[str | None, Arrays]:
        """For each symbol that can be raised, the first inputs with it raised a little."""
        usual, probes = self.trials[0].feeds, dict[str | None, Arrays]()
        for symbol in islice(self._sizes(_USUAL_SIZE) or (), _MOST_PROBED):
            feeds = self._raised(FIRST, symbol, bounds.PROBE)
            if feeds and not any(_are_equal(feeds, earlier) for earlier in (usual, *probes.values())):
                probes[symbol] = feeds
        return probes

    def _raised(self, style: InputStyle, symbol: str | None, rise: int) -> Arrays | None:
        sizes = self._sizes(_USUAL_SIZE, symbol, rise)
        with suppress(LogicmatchError):  # too large at these sizes
            return self._maker.feeds(style, sizes) if sizes else None
        return None

    def _fault_at_ties(self, other: RunnableModel, changes: Changes) -> str | None:
        with suppress(rounding.UnclearError):
            if any(node.op_type in TIE_BREAKERS for node in changes.old):
                return rounding.first_fault(
                    self.model, other, changes, self.trials[0].feeds, True, with_ties=True
                )
        return None

    def _sizes_that_run(self) -> tuple[int, Sizes]:
        ways: list[tuple[int, Sizes]] = []
        for way, sizes in enumerate(self._maker.sizes.choices(_USUAL_SIZE)):
            ways += [(way, sizes)] if sizes and all(sizes != earlier for _, earlier in ways) else []
        if not ways:
            raise LogicmatchError(
                "--check found no sizes that obey all the ties",
                file=self._graph.file,
                advice="Give sizes that do with --dim, or drop a tie.",
            )
        faults = []
        # Most models take the first. Each load takes time, so the others are tried several at once.
        for batch in (ways[:1], ways[1:-4], *([way] for way in ways[1:][-4:])) if len(ways) > 1 else ():
            tried = [(way, style) for way in batch for style in (FIRST, POSITIVE)]
            results = self.model.run([self._maker.feeds(style, sizes) for (_, sizes), style in tried])
            for (choice, _), result in zip(tried, results, strict=True):
                if not isinstance(result, RunError):
                    return choice
                faults.append(result)
        if faults:
            raise faults[0]
        self._maker.feeds(FIRST, ways[0][1])  # raises if they cannot be made up
        return ways[0]

    def _hides_whole_rows(self, sizes: Sizes) -> bool:
        """Whether a mask of ones hides every position, as one does that marks the padding."""
        names = self._maker.usage.softmax_inputs
        with suppress(RunError):
            values = self.model.values(self._maker.feeds(FIRST, sizes), names) if names else {}
            return any(values[name].size and (values[name] < -MASKING_NUMBER).all() for name in names)
        return False

    def _run_second(
        self, model: RunnableModel, changes: Changes, trials: Sequence[Trial]
    ) -> tuple[list[Arrays | RunError], list[str]]:
        """Runs the second model. Gives its outputs in each trial, and the changed branches that no trial reached."""
        feeds, branches = [trial.feeds for trial in trials], changes.branches()
        if not branches:
            return model.run(feeds), []
        # onnxruntime's profile names each node that ran, so each branch gets one of a known name.
        for number, body in enumerate(branches):
            mark, zero = f"{_MARK}{number}_", literal_attribute("value", 0.0, TENSOR)
            body.node.add(op_type="Constant", output=[f"{mark}zero"], attribute=[zero])
            body.node.add(name=mark, op_type="Neg", input=[f"{mark}zero"], output=[mark])
        profile, usual, reached = (self._folder / ".profile").absolute(), len(self.trials), set[int]()
        try:
            results = model.run(feeds[:usual], profile=profile)
            reached.update(self._marks_in_profiles())
            # The profile of a long loop takes far more time than the loop, so it is only made if it can tell more.
            if far := feeds[usual:]:
                results += model.run(far, profile=profile if len(reached) < len(branches) else None)
        finally:
            reached.update(self._marks_in_profiles())
            for body in branches:
                del body.node[-2:]
        return results, [
            f"no run reached `{body.name}`, the branch or loop body that gives `{body.output[-1].name}`"
            for number, body in enumerate(branches)
            if number not in reached
        ]

    def _marks_in_profiles(self) -> Iterator[int]:
        for path in self._folder.glob(".profile*.json"):
            with path.open("rb") as lines:
                yield from (
                    int(mark) for line in lines for mark in re.findall(rb"%b(\d+)_" % _MARK.encode(), line)
                )
            path.unlink()

    def tolerance(self, trial: Trial, name: str, rtol: float | None, atol: float | None) -> Tolerance:
        """The tolerance for one output of one trial.

        An absolute tolerance is meant for ordinary inputs, and grows with the output on others.
        """
        if atol and not trial.style.is_ordinary:
            now, usual = (magnitudes(one.outputs[name]).max(initial=0) for one in (trial, self.trials[0]))
            atol *= max(now / usual, 1) if usual else 1
        tolerance = Tolerance(rtol, atol, is_strict=trial.style.is_ordinary)
        return (
            tolerance._replace(double_share=COARSE_DOUBLE_SHARE) if self._maker.usage.is_double else tolerance
        )


def _summary(compared: Mapping[str, Sequence[ValueDifference]], count: int, rounded: int) -> str | None:
    runs = f"{count} run{'s' * (count > 1)}"
    differences = ((name, one) for name, each in compared.items() for one in each if one.error)
    name, worst = max(differences, key=lambda pair: pair[1].relative, default=("", None))
    summary = f"the outputs differ in {runs}" if rounded else None
    if worst:
        summary = f"the largest error in {runs} is {worst.error:.2g}, in `{name}`"
        summary += f", whose numbers are about {worst.size:.2g}"
    if summary and rounded:
        summary += f". In {rounded} it is past the tolerance, but each changed value agrees up to rounding"
    return summary


def described(feeds: Arrays) -> str:
    """The inputs of a run, in short."""

    def one(name: str, given: Any) -> str:
        array = numpy.asarray(given)
        text = f"`{name}` {array.dtype}{list(array.shape)}"
        numbers = array.astype(float) if is_float(array) else array
        if array.size <= _SHOWN_ELEMENTS:
            shown = (
                f"{item:.6g}" if isinstance(item, float) else str(item) for item in numbers.ravel().tolist()
            )
            return f"{text} = {' '.join(shown)}"
        return (
            f"{text} from {numbers.min():.3g} to {numbers.max():.3g}" if numbers.dtype.kind in "fiu" else text
        )

    more = f"; and {len(feeds) - _SHOWN_INPUTS} more" if len(feeds) > _SHOWN_INPUTS else ""
    return "; ".join(one(*pair) for pair in islice(feeds.items(), _SHOWN_INPUTS)) + more


def _are_equal(one: Arrays, other: Arrays) -> bool:
    return all(one[name] is other[name] or numpy.array_equal(one[name], other[name]) for name in one)
