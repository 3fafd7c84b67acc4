"""The public functions that stand for a command. Each refuses what the command refuses, and warns as it does."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from logicmatch.base import collector
from logicmatch.base.errors import DumpError, LogicmatchWarning
from logicmatch.dumps import loading
from logicmatch.ir.graph import Graph, require_graph

if TYPE_CHECKING:
    from logicmatch.comparing.history import Pass
    from logicmatch.costing.job import Cost
    from logicmatch.engines.interface import EngineName
    from logicmatch.linting.finding import Finding
    from logicmatch.linting.rules import Names, Paths
    from logicmatch.patterns.model import Pattern
    from logicmatch.querying.match import Match
    from logicmatch.querying.matching import Check, Patterns
    from logicmatch.scanning.instance import Instance
    from logicmatch.transform.numeric_check import Comparison
    from logicmatch.transform.outcome import Outcome

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def warn(*messages: str) -> None:
    """Issues warnings that point at the nearest line of the caller's own code."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "logicmatch":
        frame, level = frame.f_back, level + 1
    for message in dict.fromkeys(messages):
        warnings.warn(message, LogicmatchWarning, stacklevel=level)


def warning(job: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Wraps `job` so that it issues the `warnings` that its result holds."""

    @functools.wraps(job)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        result = job(*arguments, **keywords)
        warn(*result.warnings)  # type: ignore[attr-defined]
        return result

    return call


def find(
    patterns: Patterns,
    graph: Graph,
    *,
    limit: int | None = None,
    disjoint: bool = False,
    permutations: bool = False,
    check: Check | None = None,
    engine: EngineName = "clingo",
    largest: bool = False,
) -> Iterator[Match]:
    """The matches of each pattern in turn, least first. Warnings come once they have all been read.

    `largest` is `disjoint`, but of matches that overlap it takes the larger first, whatever their patterns.
    `check` can refuse a match. It is asked before the least of symmetric matches is chosen, and a
    refused match keeps no other from being taken.
    """
    from logicmatch.querying import names
    from logicmatch.querying.matching import Options
    from logicmatch.querying.searching import search

    require_graph(graph)
    listed = _patterns(patterns)
    names.require(listed, graph, only_searches=True)
    return search(listed, graph, Options(limit, disjoint, permutations, check, engine, largest), warn)


@collector.paused()
def cost(
    graph: Graph, *, dims: Mapping[str, int] | None = None, profile: str | os.PathLike[str] | None = None
) -> Cost:
    """What one run of a graph costs, in FLOPs and bytes. Of a log of passes, it is the last state's.

    `dims` gives symbolic sizes their numbers. `profile` is the path of an onnxruntime profile.
    """
    from logicmatch.costing import job

    require_graph(graph)
    return job.cost(job.only_program(graph, warn), dims or {}, profile)


@collector.paused()
def lint(
    graph: Graph,
    *,
    select: Names = (),
    ignore: Names = (),
    catalogue: Paths = (),
    dims: Mapping[str, int] | None = None,
    baseline: str | os.PathLike[str] | None = None,
) -> list[Finding]:
    """A graph's waste and hazards, by rule and dearest first. Of a log of passes, they are the last state's.

    `catalogue` names files of your own rules. What cannot be told is a warning.
    """
    from logicmatch.costing import job as costing
    from logicmatch.linting import baseline as baselines
    from logicmatch.linting.job import Lint
    from logicmatch.linting.rules import chosen

    require_graph(graph)
    rules, accepted = chosen(select, ignore, catalogue), baseline and baselines.read(os.fspath(baseline))
    graph = costing.only_program(graph, warn)
    found = Lint(graph, rules, costing.cost(graph, dims or {}).dims)
    warn(*found.warnings)
    return accepted.new(found.findings) if accepted else found.findings


def fix(
    graph: Graph,
    *,
    select: Names = (),
    ignore: Names = (),
    catalogue: Paths = (),
    as_facts: bool = False,
    frozen: bool = False,
    compare: Comparison | bool = False,
) -> Outcome:
    """Apply the fixes of `lint` until none is left. The other keywords are as in `rewrite`."""
    from logicmatch.linting import fixing
    from logicmatch.linting.rules import chosen

    require_graph(graph)
    rules = chosen(select, ignore, catalogue)
    outcome = fixing.fix(graph, rules, as_facts=as_facts, frozen=frozen, compare=compare)
    warn(*outcome.warnings)
    return outcome


@collector.paused()
def scan(graph: Graph, *, only: str | Collection[str] = (), catalogue: Patterns = ()) -> list[Instance]:
    """The instances of each idiom in turn, and then those of the patterns in `catalogue`.

    Of a log of passes, they are those in the last state of each program.
    Raises DumpError if there are none, and most of the graph's ops have no meaning that the vocabulary knows.
    """
    from logicmatch.dumps.passes.last_states import holds_states, last_states
    from logicmatch.meaning.coverage import about_the_dump
    from logicmatch.querying import hints
    from logicmatch.querying.undecided import undecided
    from logicmatch.scanning import job

    require_graph(graph)
    own, found = _patterns(catalogue), list["Instance"]()
    load_options = loading.LoadOptions(graph.format, **graph.load_flags)
    for one, state in last_states(graph.source, load_options) if holds_states(graph) else [(graph, "")]:
        if isinstance(one, DumpError):
            raise one
        if state:
            warn(f"{graph.file} is a log, so only its last state is scanned: {state}", *one.warnings)
        found += job.scan(one, only=only, catalogue=own)
        for pattern in own:
            warn(*hints.cautions(pattern, one))
            if places := undecided(pattern, one):
                warn(f"`{pattern.name}`: {places.warning()}")
        if blind := about_the_dump(one):
            warn(f"{graph.file}: there may be more: {blind}")
    return found


def passes(
    log: object,
    patterns: Patterns = (),
    *,
    program: str | None = None,
    format: str | None = None,
    ties: Iterable[str] = (),
    nonzero: Iterable[str] = (),
    infer: bool = False,
    inline: bool = False,
    engine: EngineName = "clingo",
) -> list[Pass]:
    """The passes of a log, or of a folder of dumps, program by program. They count matches, or else ops."""
    from logicmatch.comparing.history import history

    stated = (tuple([words] if isinstance(words, str) else words) for words in (ties, nonzero))
    load_options = loading.LoadOptions(format, next(stated), next(stated), infer, inline, program=program)
    rows, found = history(log, _patterns(patterns), load_options, engine)
    warn(*found, *(str(row.fault) for row in rows if row.fault))
    return rows


def _patterns(patterns: Patterns) -> list[Pattern]:
    from logicmatch.querying import hints
    from logicmatch.querying.matching import as_patterns

    listed = as_patterns(patterns)
    warn(*(hint for pattern in listed for hint in hints.about_pattern(pattern)))
    return listed
