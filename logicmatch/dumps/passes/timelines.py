"""Pairs a program's dumps into passes, and numbers them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.dumps.passes.printouts import Printout
from logicmatch.dumps.passes.states import Carrier, Shown, State
from logicmatch.formats.common.headings import MODULE


class Run(NamedTuple):
    """One pass as it ran. A state is None where the log does not show it.

    `before` is what it was given. `previous` is the last state ahead of `after`, which is a later one if it
    ran other passes. A pass `is_aside` if it ran on another module, and so left the program as it was.
    """

    number: int
    printout: Printout
    before: State | None
    previous: State | None
    after: State | None
    is_aside: bool = False
    follows_gap: bool = False  # what it was given is not shown, though an earlier state is

    @property
    def title(self) -> str:
        heading = self.printout.heading
        return "input" if self.number == 0 and heading.is_before else heading.title

    @property
    def function(self) -> str:
        """What it ran on, if that was not the whole program."""
        part, own = self.printout.outline, self.before if self.printout.heading.is_before else self.after
        is_part = part and (part.kind != MODULE or (own and not own.is_whole))
        return (part.name or part.kind) if part and is_part else self.printout.heading.function


class Timeline(NamedTuple):
    program: str
    runs: list[Run]
    printouts: list[Printout]  # all but those of side modules


def timelines(printouts: Sequence[Printout]) -> list[Timeline]:
    programs: dict[str, list[Printout]] = {}
    for printout in printouts:
        programs.setdefault(printout.heading.program, []).append(printout)
    found = []
    for program, whole in programs.items():
        inputs = _inputs(whole)
        for number, own in enumerate(inputs, 1):
            name, aside = f"{program} input {number}".strip() if inputs[1:] else program, _aside(own)
            _note_stretches(own)
            found.append(Timeline(name, list(_runs(own, aside)), [one for one in own if one not in aside]))
    return found


def _is_module(printout: Printout) -> bool:
    return printout.outline is None or printout.outline.kind == MODULE


def _inputs(printouts: list[Printout]) -> list[list[Printout]]:
    """As with `--split-input-file`: another starts where the first pass runs again, on other functions."""
    modules = [
        (index, names)
        for index, printout in enumerate(printouts)
        if _is_module(printout)
        and (names := {part.name for part in printout.parts() if part.kind != MODULE} - {""})
    ]
    starts, first = [0], printouts[0].heading
    for at, ((last, old), (index, new)) in enumerate(pairwise(modules), 2):
        if old.isdisjoint(new) and not any(names & old and names & new for _, names in modules[at:]):
            again = (
                start for start in range(last + 1, index + 1) if printouts[start].heading[:2] == first[:2]
            )
            others = (
                start for start in again if not any(part.name in old for part in printouts[start].parts())
            )
            starts += islice(others, 1)
    return [printouts[start:end] for start, end in pairwise([*starts, len(printouts)])]


def _note_stretches(printouts: Sequence[Printout]) -> None:
    stretch: dict[Printout, object] = {}
    for module in (*printouts, None):
        if module and module.outline and not _is_module(module):
            stretch[module] = module.heading, module.outline[:2]
            continue
        counts = Counter(stretch.values())
        for printout, key in stretch.items():
            printout.next_module, printout.repeats = module, counts[key]
        stretch = {}


def _runs(printouts: Sequence[Printout], aside: set[Printout]) -> Iterator[Run]:
    """A pass is numbered when it ends, so a log of "after" dumps numbers them as one of both does."""
    opening = _openings(printouts)
    closed = set(opening.values())
    outcomes = _outcomes([printout for printout in printouts if printout not in aside])
    carrier, number = Carrier(), 0
    given: dict[Printout, State | None] = {}
    inside: State | None = None  # the last state within a pass that has yet to end
    for printout in printouts:
        heading, previous = printout.heading, carrier.state
        if heading.is_nested:
            number += 1
            own = State(Shown(printout, None))
            yield Run(number, printout, inside or own, inside, own)
            inside = own
            continue
        inside = None
        state = previous if printout in aside else carrier.show(Shown(printout, printout.outline))
        if previous is None and state and number == 0 and (heading.is_before or heading.is_input):
            yield Run(0, printout, None, None, state)
            if heading.is_input:
                continue
        if printout in closed:
            given[printout] = state
            continue
        number += 1
        if printout in aside:
            yield Run(number, printout, state, state, state, is_aside=True)
        elif heading.is_before:
            yield Run(number, printout, state, state, carrier.run_unseen(outcomes.get(printout, ())))
        elif heading.is_marker:
            yield Run(number, printout, state, state, state)
        else:
            assert state is not None
            follows_gap = state.follows_gap or heading.follows_gap
            known = None if state.reveals or follows_gap else previous
            before = given[opening[printout]] if printout in opening else known
            yield Run(number, printout, before, known, state, follows_gap=follows_gap)


def _openings(printouts: Sequence[Printout]) -> dict[Printout, Printout]:
    """The "before" dump of each "after" dump that has one. Passes nest, and threads interleave."""
    waiting: dict[object, list[Printout]] = {}
    opening = {}
    for printout in printouts:
        heading, part = printout.heading, printout.outline
        target = part.name if part and part.kind != MODULE else heading.function
        stack = waiting.setdefault((heading.other_titles[:1] or heading.title, target), [])
        if heading.is_before:
            stack.append(printout)
        elif stack:
            opening[printout] = stack.pop()
    return opening


def _outcomes(printouts: Sequence[Printout]) -> dict[Printout, list[Shown]]:
    """For a pass with no "after" dump: what it ran on, as the next pass to get that, or each part, was given it."""
    outcomes: dict[Printout, list[Shown]] = {}
    if not any(printout.heading.is_before for printout in printouts):
        return outcomes
    following: dict[object, Shown] = {}
    for printout in reversed(printouts):
        part = printout.outline
        key = part[:2] if part and part.kind != MODULE else MODULE
        later = [following[key]] if key in following else []
        if key == MODULE and not later and not printout.heading.runs_others:
            later = [shown for shown in following.values() if shown.part and not shown.part.parts]
        outcomes[printout] = [shown for shown in later if shown.printout.heading.is_before]
        if key == MODULE:
            following = {MODULE: Shown(printout, part)}
        else:
            following.pop(MODULE, None)
        following.update((inner[:2], Shown(printout, inner)) for inner in printout.parts())
    return outcomes


def _aside(printouts: Sequence[Printout]) -> set[Printout]:
    """The dumps of modules that have none of the program's functions, while it has yet to end."""
    names: dict[Printout, frozenset[str]] = {}
    known: dict[object, frozenset[str]] = {}
    for printout in printouts:
        with suppress(DumpError):
            if printout.layout.identity:
                if printout.content not in known:
                    known[printout.content] = printout.layout.identity(printout.text)
                names[printout] = known[printout.content]
    last_seen = {name: index for index, own in enumerate(names.values()) for name in own}
    aside, current = set(), frozenset[str]()
    for index, (printout, own) in enumerate(names.items()):
        if "" in own:
            continue
        if not own or (own.isdisjoint(current) and any(last_seen[name] > index for name in current)):
            aside.add(printout)
        else:
            current = own
    return aside
