"""Estimates how much a slice's `through`s and `dominates`es will ground, which can be quadratic or cubic."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.base.errors import TooManyMatchesError
from logicmatch.compiler.joins import every_join
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Apply, Span, Through, mentioned, parts
from logicmatch.patterns.variants import via_kinds
from logicmatch.slicing.reach import downstream
from logicmatch.slicing.slicer import Slice


class _Run(NamedTuple):
    """Counts along a run from one value inwards: the values, the inner ends among them, and the steps to those ends."""

    length: int = 0
    ends: int = 0
    steps: int = 0


def passed_ops(part: Slice) -> int:
    """A bound on the ops that all the matches' `through`s pass, or on the paths themselves if they are more."""
    return sum(max(pairs, steps) for _, pairs, steps in _paths(part)) + sum(map(passed_ops, part.inner))


def check_closures(part: Slice, walks_paths: bool, prunes_pairs: bool) -> None:
    """Raises if the paths or the flows are too many to hold.

    A program that `walks_paths` never holds them. One that `prunes_pairs` follows a `dominates` whose ends are
    both bound no further than its sink.
    """
    for span, pairs, _ in () if walks_paths else _paths(part):
        _check(pairs, span)
    searched = [join.part for join in part.plan.joins if not join.known.issuperset(join.labels)]
    for condition in part.plan.variant.conditions:
        for link in parts(condition.expression) if condition in searched or not prunes_pairs else ():
            if isinstance(link, Apply) and link.function == "dominates":
                _check_dominance(part, link, condition.span)
    for inner in part.inner:
        check_closures(inner, False, prunes_pairs)


def _paths(part: Slice) -> Iterator[tuple[Span, int, int]]:
    """Counts, for each `through`, its pairs of ends and the steps between those that can match."""
    for join in every_join(part.plan.joins):
        if isinstance(path := join.part, Through):
            outer, inner = part.values[path.results[0]], part.values[path.operands[0]]
            runs = _runs(part.passed, inner)
            from_outer = [runs.get(value, _Run(1)) for value in outer]
            inwards = join.entry in path.results
            pairs = (
                sum(run.length for run in from_outer) if inwards else sum(run.ends for run in runs.values())
            )
            yield path.span, pairs, sum(run.steps for run in from_outer)


def _runs(passed: Collection[Op], ends: Collection[Value]) -> dict[Value, _Run]:
    inner_of = {op.results[0]: op.operands[0] for op in passed if op.results and op.operands}
    runs: dict[Value, _Run] = {}
    for value in inner_of:
        trail: dict[Value, None] = {}
        while value and value not in runs and value not in trail:
            trail[value] = None
            value = inner_of.get(value)
        run = runs.get(value, _Run()) if value else _Run()
        for step in reversed(trail):
            run = runs[step] = _Run(run.length + 1, run.ends + (step in ends), run.steps + run.ends)
    return runs


def _check_dominance(part: Slice, link: Apply, span: Span) -> None:
    """Raises if a `dominates` would take too many steps.

    The rules walk from each source once for each candidate sink that it reaches.
    """
    sources, targets = (part.values[mentioned(end)[0]] for end in link.arguments[:2])
    sinks, via, atoms = {value.producer for value in targets}, via_kinds(link), 0
    for source in sources:
        reached = downstream([source], via)
        atoms += len(reached) * (1 + len(reached & sinks))
        _check(atoms, span)


def _check(atoms: int, span: Span) -> None:
    if atoms > limits.PATH_STEPS:
        raise TooManyMatchesError(
            f"this follows more than {limits.PATH_STEPS:,} steps through the dump",
            file=span.file,
            line=span.line,
            column=span.column,
            excerpt=span.excerpt,
            advice="Let it pass fewer kinds of op, start it at a rarer op, or look at one place with --at.",
        )
