"""The public functions `partition` and `rewrite`, and the loop that rewrites to a fixpoint."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from logicmatch.base import collector, limits
from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.loading import LoadOptions
from logicmatch.formats.writing import writer_of
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Attribute
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.portable import is_portable
from logicmatch.querying import names
from logicmatch.querying.matching import Check, Patterns, as_patterns
from logicmatch.transform import replacement_ops
from logicmatch.transform.dependencies import is_self_contained
from logicmatch.transform.driver import Driver, Test, UntypedError
from logicmatch.transform.inferring import inferred
from logicmatch.transform.merging import Merging
from logicmatch.transform.mutable_constants import MutableConstants, with_defaults_frozen
from logicmatch.transform.numeric_check import Comparison, DivergenceError, checker_for
from logicmatch.transform.outcome import Outcome
from logicmatch.transform.outlining import Outlining
from logicmatch.transform.replacing import Build, Replacing


def partition(
    patterns: Patterns,
    graph: Graph,
    *,
    attrs: Mapping[str, Attribute] | None = None,
    check: Check | None = None,
    optimal: bool = False,
    merge: bool = False,
    as_facts: bool = False,
    compare: Comparison | bool = False,
) -> Outcome:
    """Lift each match into a function, tagged with `attrs`. `check` can refuse a match.

    With `merge`, the matches go into as few functions as close no cycle.
    With `compare`, the model is run before and after, and a DivergenceError is raised if they differ.
    """
    rules = as_patterns(patterns)
    names.require(rules, graph)

    def outline(current: Graph, can_infer: bool) -> Outcome:
        driver = Driver(current, as_facts, can_infer and not check)
        outlining = (Merging if merge else Outlining)(
            driver.regions,
            attrs or {},
            driver.writer.objection_in(driver.dump),
            lambda op: driver.writer.moves_regions or (driver.format == "facts" and is_self_contained(op)),
        )
        return driver.run(rules, outlining, check, optimal, test)

    with checker_for(compare, dump_of(graph), as_facts) as test:
        return _finished(rules, _with_the_types_it_needs(outline, graph))


def rewrite(
    patterns: Patterns,
    graph: Graph,
    *,
    build: Build | None = None,
    check: Check | None = None,
    optimal: bool = False,
    fixpoint: bool = False,
    max_passes: int = limits.FIXPOINT_PASSES,
    as_facts: bool = False,
    frozen: bool = False,
    opset: int | None = None,
    compare: Comparison | bool = False,
) -> Outcome:
    """Replace each match as its pattern's `replace` says, or with what `build` gives for it.

    `frozen` takes an input's default for a constant. `compare` is as in `partition`.
    An ONNX model is first converted to `opset`. Without one, its opset is raised if an `ml.` replacement needs that.
    """
    rules = as_patterns(patterns)
    names.require(rules, graph)
    for rule in () if build else rules:
        replacement_ops.check_replacements(rule)
    has_defaults = not frozen and writer_of(graph.format).can_be_fed(graph)

    def one_pass(current: Graph, test: Test | None = None) -> Outcome:
        def replace_in(typed: Graph, can_infer: bool) -> Outcome:
            typed = with_defaults_frozen(typed) if frozen else typed
            is_opaque = bool(build or check)
            driver = Driver(typed, as_facts, can_infer and not is_opaque)
            mutable = MutableConstants(typed, driver.regions, has_defaults, is_opaque)
            replacing = Replacing(driver.regions, build, mutable, driver.writer)
            return driver.run(rules, replacing, check, optimal, test)

        return _with_the_types_it_needs(replace_in, current, any(map(is_portable, rules)))

    def every_pass(first: Graph, test: Test | None) -> Outcome:
        if not fixpoint:
            return one_pass(first, test)
        outcome = to_a_fixpoint(first, one_pass, max_passes)
        try:
            if test and outcome.applied:
                test(outcome)
        except DivergenceError:
            # Only now is each pass run, to name the rule.
            to_a_fixpoint(first, lambda current: one_pass(current, test), max_passes)
            raise
        return outcome

    with checker_for(compare, dump_of(graph), as_facts) as test:
        if opset is None and (
            graph.format != "onnx" or not any(map(replacement_ops.writes_portable_ops, rules))
        ):
            return _finished(rules, every_pass(graph, test))
        from logicmatch.transform.portable.opsets import in_the_opset_it_needs

        outcome = in_the_opset_it_needs(lambda first: every_pass(first, test), rules, graph, opset)
        return _finished(rules, outcome)


def _with_the_types_it_needs(
    change: Callable[[Graph, bool], Outcome], graph: Graph, by_meaning: bool = False
) -> Outcome:
    """Runs `change`, and again on an ONNX model with inferred types if those may decide a match.

    A user's callbacks see only the graph that was given.
    """
    with collector.paused():
        is_inferred = graph.is_retyped if by_meaning else graph.load_flags.get("infer")
        with suppress(UntypedError):
            return change(graph, graph.format == "onnx" and not is_inferred)
        # Where inference fails, the places stay undecided.
        return change(inferred(graph.source, graph, by_meaning) or graph, False)


def _finished(rules: Sequence[Pattern], outcome: Outcome) -> Outcome:
    if outcome.draft:
        outcome = replace(outcome, _written=outcome.data, draft=None)
    outcome.patterns = rules
    outcome.pattern_files = tuple({str(Path(rule.span.file).absolute()) for rule in rules if rule.span.file})
    return outcome


def to_a_fixpoint(
    original: Graph,
    one_pass: Callable[[Graph], Outcome],
    max_passes: int,
    read_again: Callable[[], Graph] | None = None,
) -> Outcome:
    """Repeats a pass until nothing is applied. `read_again` gives the changed graph where there is no dump of it."""
    outcome, applied, warnings = one_pass(original), [], []
    attached: dict[str, bytes] = {}
    passes = 0
    while outcome.applied:
        passes += 1
        current = read_again() if read_again else _loaded_like(original, outcome)
        grown = current.op_count > limits.FIXPOINT_GROWTH * original.op_count + limits.FIXPOINT_SPARE_OPS
        if passes > max_passes or grown:
            firing = ", ".join(dict.fromkeys(f"`{match.pattern.name}`" for match in outcome.applied))
            growth = ", and the graph keeps growing" if grown else ""
            raise LogicmatchError(
                f"no fixpoint after {passes - 1} passes{growth}: still firing: {firing}",
                file=original.file,
                advice="Make sure that no replacement matches a pattern again, or raise --max-passes.",
            )
        applied += outcome.applied
        warnings += outcome.warnings
        attached |= outcome.attached
        outcome = one_pass(current)
    warnings = list(dict.fromkeys([*warnings, *outcome.warnings]))
    return replace(outcome, original=original, applied=applied, warnings=warnings, attached=attached)


def _loaded_like(original: Graph, outcome: Outcome) -> Graph:
    """The changed graph, with the original's flags. The driver has read a text already, but inferred nothing."""
    options = LoadOptions(outcome.format, **original.load_flags)
    if outcome.draft:  # it still has the numbers that written facts would round
        return options.prepare(outcome.draft)
    if options.infer or outcome.graph.faults:
        return options.load(outcome.source())
    return options.prepare(outcome.graph)
