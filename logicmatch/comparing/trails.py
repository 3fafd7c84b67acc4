"""Follows some values of one state through the other states of a program."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.comparing.indexed_graph import Interner
from logicmatch.comparing.lineage import FlatState, Name, origins
from logicmatch.dumps.passes.states import State
from logicmatch.dumps.passes.timelines import Timeline
from logicmatch.dumps.passes.wholes import WholeStates
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value


class Trail(NamedTuple):
    """The names of the followed values in each state that has any, with the one to report first.

    `faults` holds the states on the way that could not be read.
    """

    names: dict[State, list[list[Name]]]
    faults: dict[State, DumpError]


def states_of(timeline: Timeline) -> list[State]:
    """A program's states in order, less those from inside a pass that has a dump of its own."""
    runs = (run for run in timeline.runs if not run.pass_dump.heading.is_nested)
    return list(dict.fromkeys(state for run in runs for state in (run.previous, run.after) if state))


def trail(
    wholes: WholeStates, states: Sequence[State], start: State, graph: Graph, values: Sequence[Value]
) -> Trail:
    """Follows `values`, which are of the `graph` of `start`, back through `states`, and on through the later ones."""
    flat, opened = FlatState(graph, numbers := Interner()), True
    if not all(map(flat.nodes_of, values)):  # opening a kernel drops its loads and stores
        flat, opened = FlatState(graph, numbers, False), False
    nodes = [node for value in values for node in flat.nodes_of(value)]
    is_of_call = not any(
        flat.names(node)[0][:2] == Name.of(value)[:2] for value in values for node in flat.nodes_of(value)
    )

    def names(state: FlatState, own: Sequence[int]) -> list[list[Name]]:
        return [state.names(node)[:: -1 if is_of_call else 1] for node in own]

    found = Trail({start: names(flat, nodes)}, {})

    def walk(others: Sequence[State], is_back: bool) -> Iterator[tuple[State, list[list[Name]]]]:
        here, own, known = flat, nodes, found.names[start]
        key: Hashable = wholes.key(start)
        for state in others:
            if wholes.key(state) != key:
                try:
                    there = FlatState(wholes.graph(state), numbers, opened)
                except DumpError as fault:
                    found.faults[state] = fault
                    continue
                own = _earlier(there, here, own) if is_back else _later(here, there, own)
                here, key, known = there, wholes.key(state), names(there, own)
            if not own:
                return
            yield state, known

    for state in states:  # they are put together soonest in order
        wholes.key(state)
    at = states.index(start) if start in states else 0
    found.names.update(walk(states[:at][::-1], is_back=True))
    found.names.update(walk(states[at + 1 :], is_back=False))
    return found


def _earlier(old: FlatState, new: FlatState, nodes: Sequence[int]) -> list[int]:
    found = map(origins(old, new).__getitem__, nodes)
    return [node for node in dict.fromkeys(found) if node is not None]


def _later(old: FlatState, new: FlatState, nodes: Sequence[int]) -> list[int]:
    wanted = set(nodes)
    return [node for node, origin in enumerate(origins(old, new)) if origin in wanted]
