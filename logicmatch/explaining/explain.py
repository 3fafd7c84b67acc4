"""The `explain` command's work: finds a pattern's nearest misses, or says that it matches."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from logicmatch.base import collector
from logicmatch.base.errors import TooManyMatchesError
from logicmatch.explaining.explanation import Explanation, Miss
from logicmatch.explaining.grouping import by_cause, distance
from logicmatch.explaining.raw_miss import spent_by
from logicmatch.explaining.searching import MissFinder
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Call, Pattern
from logicmatch.patterns.opcodes import as_written
from logicmatch.patterns.portable import is_portable, portable_name
from logicmatch.patterns.text.parsing import parse_pattern
from logicmatch.querying import hints
from logicmatch.querying.match import Match
from logicmatch.querying.matching import as_patterns, find

_NEAREST_SHOWN, _CAUSES_SHOWN = 3, 20


def explain(
    pattern: str | Pattern, graph: Graph, *, limit: int | None = None, misses: bool = False
) -> Explanation:
    """Explains why `pattern` does not match, by its `limit` nearest misses; or says that it does.

    With `misses`, the near misses among the ops that its matches leave, as up to `limit` causes.
    """
    (pattern,) = [parse_pattern(pattern)] if isinstance(pattern, str) else as_patterns(pattern)
    if misses:
        return _by_cause(pattern, graph, _CAUSES_SHOWN if limit is None else limit)
    limit = _NEAREST_SHOWN if limit is None else limit
    if matches := list(find(pattern, graph, limit=(shown := max(limit, 1)) + 1)):
        return Explanation(pattern, graph, matches[:shown], [], [], len(matches) > shown)
    with collector.paused():
        finders = _finders(pattern, graph, shown)
        nearest = [*_refuted(pattern, graph), *_merged(finders)][: 1 if finders[0].is_anchored else limit]
    is_cut = any(finder.has_more for finder in finders)
    return Explanation(pattern, graph, [], nearest, _notes(pattern, graph, finders), is_cut)


def next_miss(
    pattern: Pattern, graph: Graph, matches: Sequence[Match], is_inside: Callable[[Op], bool] | None = None
) -> Explanation:
    """Explains why there is not one more match, among the ops that pass `is_inside`.

    `matches` may hold those of other patterns too.
    """
    own = [match for match in matches if match.pattern == pattern]
    with collector.paused():
        nearest = [miss for miss in _refuted(pattern, graph) if all(map(is_inside or bool, miss.ops))][:1]
        nearest = nearest or _merged(_finders(pattern, graph, 1, own, is_inside))[:1]
    return Explanation(pattern, graph, [], nearest, [] if own else _notes(pattern, graph, ()))


def _by_cause(pattern: Pattern, graph: Graph, limit: int) -> Explanation:
    try:
        matches = list(find(pattern, graph))
    except TooManyMatchesError:
        matches = list(find(pattern, graph, disjoint=True))
    with collector.paused():
        finders = _finders(pattern, graph, None, matches)
        misses = [*_refuted(pattern, graph), *([] if finders[0].is_anchored else _merged(finders))]
        if not misses and not matches:
            finders += (nearest := _finders(pattern, graph, 1))
            misses = _merged(nearest)[:1]
    groups = by_cause(misses, {kind for finder in finders for kind in finder.graph.ops_by_kind})
    notes = _own_notes(finders) if matches else _notes(pattern, graph, finders)
    firsts, counts = [miss for miss, _ in groups[:limit]], [count for _, count in groups[:limit]]
    return Explanation(pattern, graph, matches, firsts, notes, len(groups) > limit, counts)


def _finders(
    pattern: Pattern,
    graph: Graph,
    count: int | None,
    matches: Sequence[Match] = (),
    is_inside: Callable[[Op], bool] | None = None,
) -> list[MissFinder]:
    """The finders of a pattern's misses: one, or for an idiom one for each of its formulas."""

    def outside(searched: Graph) -> list[Op]:
        return [op for op in searched.ops if not is_inside(op)] if is_inside else []

    if not is_portable(pattern):
        spent = [op for match in matches for op in spent_by(match.ops)]
        return [MissFinder(pattern, graph, count, spent + outside(graph))]
    from logicmatch.explaining.idioms import formulas_for
    from logicmatch.querying.portable import on_its_view

    taken = {_identity(op) for match in matches for op in spent_by(match.ops + match.passed)}
    taken |= {_identity(op) for miss in _refuted(pattern, graph) for op in miss.ops}
    views = (on_its_view(formula, graph) for formula in formulas_for(pattern))
    return [
        MissFinder(formula, view, count, [op for op in view.ops if _identity(op) in taken] + outside(view))
        for formula, view in views
    ]


def _refuted(pattern: Pattern, graph: Graph) -> list[Miss]:
    """The misses where an idiom's formula stands and its axes disagree. No other miss is nearer."""
    if not is_portable(pattern):
        return []
    from logicmatch.explaining.idioms import refuted

    return list(refuted(pattern, graph))


def _merged(finders: Sequence[MissFinder]) -> list[Miss]:
    """Merges the misses of several formulas, keeping the nearest at each place.

    A small formula is quick to search. Once it has enough near misses, the larger need look no further off.
    """
    if len(finders) == 1:
        return finders[0].misses()
    found, has_enough = {}, False
    for finder in sorted(finders, key=lambda finder: finder.width):
        finder.has_enough = has_enough
        found[finder], has_enough = finder.misses(), finder.has_enough
    merged, seen = [], set[Hashable]()
    for miss in sorted((miss for finder in finders for miss in found[finder]), key=distance):
        if seen.isdisjoint(ops := set(map(_identity, spent_by(miss.ops)))):
            seen |= ops
            merged.append(miss)
    return merged


def _identity(op: Op) -> Hashable:
    return op.source, op.via


def _own_notes(finders: Sequence[MissFinder]) -> list[str]:
    return list(dict.fromkeys(note for finder in finders for note in finder.notes))


def _notes(pattern: Pattern, graph: Graph, finders: Sequence[MissFinder]) -> list[str]:
    hinted = list(hints.about_op_names(pattern, graph))
    calls = [step for step in pattern.steps if isinstance(step, Call) and not step.conditional]
    kinds = (call.kinds for call in calls if call.kinds and not any(map(portable_name, call.kinds)))
    absent = [as_written(names) for names in kinds if graph.ops_by_kind.keys().isdisjoint(names)]
    plain = [f"the dump has no op `{'` or `'.join(kinds)}`." for kinds in dict.fromkeys(absent)]
    unhinted = [note for note in plain if not any(hint.startswith(note) for hint in hinted)]
    return [
        *hinted,
        *unhinted,
        *hints.about_a_miss(pattern, graph),
        *_own_notes(finders),
    ]
