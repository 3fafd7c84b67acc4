"""Counts the matches of patterns that `--at` ties to a value, whatever that value is called in each state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from logicmatch.base.errors import DumpError
from logicmatch.comparing.counts import EachAlone
from logicmatch.comparing.lineage import Name
from logicmatch.comparing.log_search import Search
from logicmatch.comparing.trails import states_of, trail
from logicmatch.dumps.passes.states import State
from logicmatch.dumps.passes.timelines import Timeline
from logicmatch.dumps.passes.wholes import WholeStates
from logicmatch.ir.graph import Graph
from logicmatch.ir.names import is_glob, values_called
from logicmatch.patterns.model import Label, Pattern
from logicmatch.querying.match import Match
from logicmatch.querying.portable import anchor_in

_Names = tuple[tuple[Name, ...], ...]
"""The names of each value that an anchor stands for in one state."""


def following_anchors(
    search: Search, timelines: Sequence[tuple[Timeline, State | None]], wholes: WholeStates
) -> EachAlone | None:
    """A counter, unless no state has some anchor's name. A name is that of the latest state which has it.

    With each timeline comes a state to look in first.
    """
    texts = sorted({text for pattern in search.patterns for text in _anchors(pattern).values()})
    names = {text: dict[State, _Names]() for text in texts}
    for (timeline, chosen), text in product(timelines, texts):
        names[text] |= _names_by_state(text, states_of(timeline), chosen, wholes)
    if not texts or not all(names.values()):
        return None

    def count(graph: Graph, asked: Sequence[_Names]) -> Counter[str]:
        graph, known = search.prepared(graph), dict(zip(texts, asked, strict=True))
        search.note_names(graph)
        return Counter(one.name for one in search.patterns for _ in _matches(one, known, graph, search))

    return EachAlone(wholes, count, lambda state: tuple(names[text].get(state, ()) for text in texts))


def _anchors(pattern: Pattern) -> dict[Label, str]:
    """A glob is about names, and stays as it is."""
    found = filter(None, map(anchor_in, pattern.conditions))
    return {label: text for label, text in found if not is_glob(text)}


def _names_by_state(
    text: str, states: Sequence[State], chosen: State | None, wholes: WholeStates
) -> dict[State, _Names]:
    for state in states:  # they are put together soonest in order
        wholes.key(state)
    for state in wholes.distinct([*filter(None, [chosen]), *reversed(states)]):
        with suppress(DumpError):
            graph = wholes.graph(state)
            if values := values_called(graph, text):
                found = trail(wholes, states, state, graph, values).names
                return {own: tuple(map(tuple, names)) for own, names in found.items()}
    return {}


def _matches(pattern: Pattern, known: Mapping[str, _Names], graph: Graph, search: Search) -> set[Hashable]:
    """The value that a kernel gives has a name inside it and one outside. A pattern may know it by either."""
    anchors = _anchors(pattern)
    free = replace(
        pattern,
        conditions=tuple(one for one in pattern.conditions if (anchor_in(one) or ("",))[0] not in anchors),
    )
    for side in (0, -1):
        wanted = {label: [names[side] for names in known[text]] for label, text in anchors.items()}
        if found := set(_places(free, wanted, graph, search)):
            return found
        if all(len(names) == 1 for text in anchors.values() for names in known[text]):
            break
    return set()


def _places(
    free: Pattern, wanted: Mapping[Label, Sequence[Name]], graph: Graph, search: Search
) -> Iterator[Hashable]:
    for texts in product(*(dict.fromkeys(one.name for one in names) for names in wanted.values())):
        at = dict(zip(wanted, texts, strict=True))
        shared = [label for label, text in at.items() if len(values_called(graph, text)) > 1]
        for match in search.matches([free.at(**at)], graph):
            if all(_lies_in(match, label, at[label], wanted[label]) for label in shared):
                bound = tuple((label, value.id) for label, value in match.bindings.items())
                yield tuple(op.id for op in match.ops), bound


def _lies_in(match: Match, label: Label, text: str, names: Sequence[Name]) -> bool:
    """Whether a label's value is of the right function, where several have its name."""
    value = match.value_of(label)
    return value is None or (text, Name.of(value.source).function) in {name[:2] for name in names}
