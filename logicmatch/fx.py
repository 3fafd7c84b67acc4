"""`rewrite` and `partition` for live FX graphs, which they change in place. This module needs torch."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from torch._inductor.custom_graph_pass import CustomGraphPass

from logicmatch import api
from logicmatch.base import limits
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.live import to_source
from logicmatch.formats.fx.write.writer import LiveWriter
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute
from logicmatch.patterns.model import Span
from logicmatch.querying.matching import Check, Patterns, as_patterns
from logicmatch.transform import entry_points
from logicmatch.transform.outcome import Outcome
from logicmatch.transform.replacement_ops import check_replacements
from logicmatch.transform.replacing import Build

__all__ = ["InductorPass", "partition", "rewrite"]


def rewrite(
    patterns: Patterns,
    target: Any,
    *,
    build: Build | None = None,
    check: Check | None = None,
    optimal: bool = False,
    fixpoint: bool = False,
    max_passes: int = limits.FIXPOINT_PASSES,
    frozen: bool = False,
) -> Outcome:
    """Replace each match in a `GraphModule`, an `fx.Graph` or an `ExportedProgram`, as `logicmatch.rewrite` does.

    If this raises, `target` is as it was. `frozen` lets the rules read the numbers of parameters and buffers.
    """
    rules, writer = as_patterns(patterns), LiveWriter(target, frozen)

    def one_pass(graph: Graph) -> Outcome:
        return entry_points.rewrite(rules, graph, build=build, check=check, optimal=optimal)

    graph = writer.read()
    outcome = (
        entry_points.to_a_fixpoint(graph, one_pass, max_passes, writer.read) if fixpoint else one_pass(graph)
    )
    return _committed(outcome, writer, target)


def partition(
    patterns: Patterns,
    target: Any,
    *,
    attrs: Mapping[str, Attribute] | None = None,
    check: Check | None = None,
    optimal: bool = False,
    merge: bool = False,
) -> Outcome:
    """Lift each match into a submodule, whose `meta` holds `attrs`. If this raises, `target` is as it was."""
    writer = LiveWriter(target)
    outcome = entry_points.partition(
        patterns, writer.read(), attrs=attrs, check=check, optimal=optimal, merge=merge
    )
    return _committed(outcome, writer, target)


class InductorPass(CustomGraphPass):  # type: ignore[misc, unused-ignore]
    """`rewrite`, as a value for `torch._inductor.config.post_grad_custom_post_pass` and Inductor's other hooks.

    `applied` counts each rule's matches. A graph that comes from Inductor's cache adds none.
    """

    def __init__(self, patterns: Patterns, *, optimal: bool = False, fixpoint: bool = False) -> None:
        self._rules, self._optimal, self._fixpoint = as_patterns(patterns), optimal, fixpoint
        for rule in self._rules:
            check_replacements(rule)
        self.applied: Counter[str] = Counter()

    def __call__(self, graph: Any) -> None:
        outcome = rewrite(self._rules, graph, optimal=self._optimal, fixpoint=self._fixpoint)
        self.applied.update(match.pattern.name for match in outcome.applied)

    def uuid(self) -> str:
        """The key for Inductor's cache. It changes with the rules, the options and logicmatch's own code."""
        stated = repr((_without_places(self._rules), self._optimal, self._fixpoint))
        return hashlib.sha256(stated.encode() + _own_digest()).hexdigest()


class _LiveOutcome(Outcome):
    """The outcome of a change in place. Its `data` is the changed object, printed when it is first asked for."""

    def __init__(self, outcome: Outcome, target: Any) -> None:
        vars(self).update({name: held for name, held in vars(outcome).items() if name != "data"})
        self._target = target

    @cached_property
    def data(self) -> bytes:
        printed = to_source(self._target)
        assert printed
        return bytes(printed.data)

    def source(self) -> Source:
        return Source(self.original.file, self.data)


def _committed(outcome: Outcome, writer: LiveWriter, target: Any) -> Outcome:
    api.warn(*outcome.warnings)  # first, as a filter may turn one into an error
    if outcome.applied:
        writer.commit()
    return _LiveOutcome(outcome, target)


def _without_places(part: Any) -> Any:
    """A part of a pattern as nested lists, less where it was written, so that moving a file keeps the cache."""
    if is_dataclass(part):
        return [_without_places(getattr(part, field.name)) for field in fields(part)]
    if isinstance(part, list | tuple):
        return None if isinstance(part, Span) else [type(part).__name__, *map(_without_places, part)]
    return part


@cache
def _own_digest() -> bytes:
    digest = hashlib.sha256()
    for folder in (Path(__file__).parent, *map(Path, import_module("logicmatch.encodings").__path__)):
        for path in sorted(folder.rglob("*.*")):
            if path.suffix in (".py", ".lp", ".lm", ".json"):
                digest.update(path.read_bytes())
    return digest.digest()
