"""Finds the places that might match, depending on a type, a constant or an attribute that the dump leaves out.

The rules decide them: the pattern is searched for again with each such comparison taken in the way that makes a match.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from logicmatch.base.errors import TooManyMatchesError
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.deciders import may_be_undecided
from logicmatch.querying.hints import unknown_dtypes
from logicmatch.querying.match import Match
from logicmatch.querying.matching import Patterns, as_patterns, find_with
from logicmatch.querying.query import Options
from logicmatch.querying.unknowns import Unknowns

_PLACES_SAMPLED = 100


@dataclass(frozen=True)
class Undecided:
    """The places that are no matches, but might be if the dump stated more. False if there are none."""

    gained: list[Match] = field(default_factory=list)
    cause: str = ""
    advice: str = ""
    is_complete: bool = True  # if not, there are too many to list, and `gained` holds the first

    def __len__(self) -> int:
        return len(self.gained)

    def warning(self) -> str:
        subject = "1 place is undecided" if len(self) == 1 else f"{len(self):,} places are undecided"
        subject = subject if self.is_complete else f"more than {subject}"
        return f"{subject}, and might match. {self.cause} {self.advice}"


def undecided(
    patterns: Patterns,
    graph: Graph,
    matches: Sequence[Match] | None = None,
    options: Options = Options(),  # noqa: B008 (immutable)
) -> Undecided:
    """Finds the places that would match if the dump stated more.

    `matches` are what `find_with` gave for these options. If the options held `unknowns`, a second search is seldom
    needed.
    """
    if matches is not None and options.unknowns is not None and not options.unknowns.lacking:
        return Undecided()
    written, unknowns = as_patterns(patterns), Unknowns()
    options = options._replace(unknowns=unknowns)
    # No fuller dump could make a match of a pattern that needs a dtype that does not exist.
    hopeless = [p for p in written if any(unknown.fatal for unknown in unknown_dtypes(p, graph))]
    optimistic = [
        replace(pattern, supposes=True) if pattern not in hopeless and may_be_undecided(pattern) else pattern
        for pattern in written
    ]
    if optimistic == written:
        return Undecided()
    found = _by_place(list(find_with(written, graph, options)) if matches is None else matches)
    try:
        at_best, is_complete = list(find_with(optimistic, graph, options)), True
    except TooManyMatchesError:
        sample = options._replace(limit=len(found) + _PLACES_SAMPLED)
        at_best, is_complete = list(find_with(optimistic, graph, sample)), False
    gained = [match for place, match in _by_place(at_best).items() if place not in found]
    if not gained:
        return Undecided()
    return Undecided(gained, *_explained(gained[0], unknowns.lacking, graph), is_complete)


def _by_place(matches: Sequence[Match]) -> dict[Hashable, Match]:
    return {_place(match): match for match in matches}


def _place(match: Match) -> Hashable:
    """A key for a match's place. It is made of ids, since each search may make its own view of the graph."""
    bound = frozenset((label, value.id) for label, value in match.bindings.items())
    return match.pattern.name, match.pattern.span, tuple(op.id for op in match.ops), bound


def _explained(first: Match, lacking: Mapping[Value | Op, str], graph: Graph) -> tuple[str, str]:
    """The cause at the first place, and the way to decide them all."""
    touched = {value.name for op in first.ops for value in (*op.operands, *op.results) if value}
    touched.update(op.name for op in first.ops)
    part = min(lacking, key=lambda part: (part.name not in touched, part.id))
    op = first.ops[-1]
    place = f"{op.kind} `{op.name}`" + (f" on line {op.line}" if op.line else "")
    if isinstance(part, Value) and getattr(part.source.tensor, "is_changed", False):
        return f"At {place}, the program itself changes `{part.name}`.", "No dump can state its elements."
    what = f"`{lacking[part]}`" if isinstance(part, Op) else lacking[part].replace("data", "elements")
    topics = {"attribute" if isinstance(part, Op) else about for part, about in lacking.items()}
    is_onnx, flags = graph.format.startswith("onnx"), (graph.viewed or graph).load_flags
    advice = []
    if topics & {"dtype", "shape"}:
        can_infer = is_onnx and not flags.get("infer")
        advice.append("Add --infer, which works types out." if can_infer else "Dump it again with its types.")
    if "cost" in topics:
        advice.append("Give any open sizes, as in --tie 'batch == 1'. `cost` lists the ops of unknown cost.")
    if "data" in topics:
        advice.append("Dump it again with its constants' data, or put its weights' file back beside it.")
    if topics & {"scope", "source"}:
        advice.append("Dump it again with its ops' locations.")
    if topics & graph.dialect.optional_details:
        advice.append("Dump it again in a form that states those.")
    if "attribute" in topics:
        can_inline = is_onnx and not flags.get("inline")
        advice.append(
            "Add --inline, which gives a function's ops the attributes of each call."
            if can_inline
            else "Dump it again with that attribute set in the function itself."
        )
    return f"At {place}, the dump does not state the {what} of `{part.name}`.", " ".join(advice)
