"""Pairs a program's dumps into passes, and numbers them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.dumps.passes.pass_dumps import PassDump
from logicmatch.dumps.passes.states import DumpPart, State, StateTracker, assembled
from logicmatch.formats.common.logs.layout import MODULE

_CALL = re.compile(r'call(?:ee =)? (@[\w$.-]+|@"[^"]*")')


class PassRun(NamedTuple):
    """One pass as it ran. A state is None where the log does not show it.

    `before` is what it was given. `previous` is the last state ahead of `after`, which is a later one if it
    ran other passes. A pass `is_aside` if it ran on another module, and so left the program as it was.
    """

    number: int
    pass_dump: PassDump
    before: State | None
    previous: State | None
    after: State | None
    is_aside: bool = False
    follows_gap: bool = False  # what it was given is not shown, though an earlier state is
    inside: int | None = None  # the later pass that ran it, if its state shows that pass half done

    @property
    def title(self) -> str:
        heading = self.pass_dump.heading
        return "input" if self.number == 0 and heading.is_before else heading.title

    @property
    def function(self) -> str:
        """The name of the function that the pass ran on. Empty if it ran on the whole program."""
        part, own = self.pass_dump.outline, self.before if self.pass_dump.heading.is_before else self.after
        is_part = part and (part.kind != MODULE or (own and not own.is_whole))
        return (part.name or part.kind) if part and is_part else self.pass_dump.heading.function


class Timeline(NamedTuple):
    """The passes of one program, in the order in which they ended."""

    program: str
    runs: list[PassRun]
    pass_dumps: list[PassDump]  # all but those of side modules


def timelines(pass_dumps: Sequence[PassDump]) -> list[Timeline]:
    programs: dict[str, list[PassDump]] = {}
    for pass_dump in pass_dumps:
        programs.setdefault(pass_dump.heading.program, []).append(pass_dump)
    found = []
    for program, whole in programs.items():
        inputs = _inputs(whole)
        for number, own in enumerate(inputs, 1):
            name, aside = (
                f"{program} input {number}".strip() if inputs[1:] else program,
                _side_module_dumps(own),
            )
            _count_repeats(own)
            runs = _with_inliners_work(list(_runs(own, aside)))
            found.append(Timeline(name, runs, [one for one in own if one not in aside]))
    return found


def _is_module(pass_dump: PassDump) -> bool:
    return pass_dump.outline is None or pass_dump.outline.kind == MODULE


def _inputs(pass_dumps: list[PassDump]) -> list[list[PassDump]]:
    """The dumps of each input of `--split-input-file`. One starts where the first pass runs on other functions."""
    modules = [
        (index, names)
        for index, pass_dump in enumerate(pass_dumps)
        if _is_module(pass_dump)
        and not pass_dump.heading.is_aside
        and (names := {part.name for part in pass_dump.parts() if part.kind != MODULE} - {""})
    ]
    starts, first = [0], pass_dumps[0].heading
    for at, ((last, old), (index, new)) in enumerate(pairwise(modules), 2):
        if old.isdisjoint(new) and not any(names & old and names & new for _, names in modules[at:]):
            again = (
                start for start in range(last + 1, index + 1) if pass_dumps[start].heading[:2] == first[:2]
            )
            others = (
                start for start in again if not any(part.name in old for part in pass_dumps[start].parts())
            )
            starts += islice(others, 1)
    return [pass_dumps[start:end] for start, end in pairwise([*starts, len(pass_dumps)])]


def _count_repeats(pass_dumps: Sequence[PassDump]) -> None:
    stretch: dict[PassDump, object] = {}
    for module in (*pass_dumps, None):
        if module and module.outline and not _is_module(module):
            stretch[module] = module.heading, module.outline[:2]
            continue
        counts = Counter(stretch.values())
        for pass_dump, key in stretch.items():
            pass_dump.next_module, pass_dump.repeats = module, counts[key]
        stretch = {}


def _runs(pass_dumps: Sequence[PassDump], aside: set[PassDump]) -> Iterator[PassRun]:
    """Pairs a program's dumps into passes.

    A pass is numbered when it ends, so a log of "after" dumps numbers them as one of both does.
    """
    opening = _before_dumps(pass_dumps)
    closed = set(opening.values())
    outcomes = _outcomes([pass_dump for pass_dump in pass_dumps if pass_dump not in aside])
    tracker, number = StateTracker(), 0
    given: dict[PassDump, State | None] = {}
    inside: State | None = None  # the last state within a pass that has yet to end
    for pass_dump in pass_dumps:
        heading, previous = pass_dump.heading, tracker.state
        if heading.is_nested:
            number += 1
            own = State(DumpPart(pass_dump, None))
            yield PassRun(number, pass_dump, inside or own, inside, own)
            inside = own
            continue
        inside = None
        state = previous if pass_dump in aside else tracker.show(DumpPart(pass_dump, pass_dump.outline))
        if previous is None and state and number == 0 and (heading.is_before or heading.is_input):
            yield PassRun(0, pass_dump, None, None, state)
            if heading.is_input:
                continue
        if pass_dump in closed:
            given[pass_dump] = state
            continue
        number += 1
        if pass_dump in aside:
            yield PassRun(number, pass_dump, state, state, state, is_aside=True)
        elif heading.is_before:
            yield PassRun(number, pass_dump, state, state, tracker.run_unseen(outcomes.get(pass_dump, ())))
        elif heading.is_marker:
            yield PassRun(number, pass_dump, state, state, state)
        else:
            assert state is not None
            follows_gap = state.follows_gap or heading.follows_gap
            known = None if state.reveals or follows_gap else previous
            before = given[opening[pass_dump]] if pass_dump in opening else known
            yield PassRun(number, pass_dump, before, known, state, follows_gap=follows_gap)


def _with_inliners_work(runs: list[PassRun]) -> list[PassRun]:
    """The runs, with what MLIR's inliner did put down to it, and not to the pass that it runs on each function.

    Those dumps come ahead of its own. From the first that has lost a call, they show its work half done.
    """
    for end, inliner in enumerate(runs):
        heading, first = inliner.pass_dump.heading, end
        if heading.is_before or "inline" not in heading.other_titles:
            continue
        while first > 1 and runs[first - 1].function and runs[first - 1].title == runs[end - 1].title:
            first -= 1
        calls = [_calls(run.after) for run in runs[first - 1 : end]] if first < end else []
        lost = (at for at, (old, new) in enumerate(pairwise(calls), first) if old - new and runs[at].after)
        if (start := next(lost, end)) < end:
            given = runs[start - 1].after
            runs[start:end] = [run._replace(inside=inliner.number) for run in runs[start:end]]
            before = given if inliner.before is inliner.previous else inliner.before
            runs[end] = inliner._replace(previous=given, before=before)
    return runs


def _calls(state: State | None) -> Counter[str]:
    """How often a state calls each function."""
    pieces = assembled(state.history()) if state else []
    texts = ("\n".join(pass_dump.text.split("\n")[first:last]) for pass_dump, first, last in pieces)
    return Counter(callee for text in texts for callee in _CALL.findall(text))


def _before_dumps(pass_dumps: Sequence[PassDump]) -> dict[PassDump, PassDump]:
    """The "before" dump of each "after" dump that has one. Passes nest, and threads interleave."""
    waiting: dict[object, list[PassDump]] = {}
    opening = {}
    for pass_dump in pass_dumps:
        heading, part = pass_dump.heading, pass_dump.outline
        target = part.name if part and part.kind != MODULE else heading.function
        stack = waiting.setdefault((heading.other_titles[:1] or heading.title, target), [])
        if heading.is_before:
            stack.append(pass_dump)
        elif stack:
            opening[pass_dump] = stack.pop()
    return opening


def _outcomes(pass_dumps: Sequence[PassDump]) -> dict[PassDump, list[DumpPart]]:
    """The result of each pass that has no "after" dump, taken from the "before" dumps of later passes."""
    outcomes: dict[PassDump, list[DumpPart]] = {}
    if not any(pass_dump.heading.is_before for pass_dump in pass_dumps):
        return outcomes
    following: dict[object, DumpPart] = {}
    for pass_dump in reversed(pass_dumps):
        part = pass_dump.outline
        key = part[:2] if part and part.kind != MODULE else MODULE
        later = [following[key]] if key in following else []
        if key == MODULE and not later and not pass_dump.heading.runs_others:
            later = [shown for shown in following.values() if shown.part and not shown.part.parts]
        outcomes[pass_dump] = [shown for shown in later if shown.pass_dump.heading.is_before]
        if key == MODULE:
            following = {MODULE: DumpPart(pass_dump, part)}
        else:
            following.pop(MODULE, None)
        following.update((inner[:2], DumpPart(pass_dump, inner)) for inner in pass_dump.parts())
    return outcomes


def _side_module_dumps(pass_dumps: Sequence[PassDump]) -> set[PassDump]:
    """The dumps of modules that have none of the program's functions, while it has yet to end."""
    names: dict[PassDump, frozenset[str]] = {}
    known: dict[object, frozenset[str]] = {}
    for pass_dump in pass_dumps:
        with suppress(DumpError):
            if pass_dump.layout.identity:
                if pass_dump.content not in known:
                    known[pass_dump.content] = pass_dump.layout.identity(pass_dump.text)
                names[pass_dump] = known[pass_dump.content]
    last_seen = {name: index for index, own in enumerate(names.values()) for name in own}
    aside, current = {one for one in pass_dumps if one.heading.is_aside}, frozenset[str]()
    for index, (pass_dump, own) in enumerate(names.items()):
        if "" in own:
            continue
        if not own or (own.isdisjoint(current) and any(last_seen[name] > index for name in current)):
            aside.add(pass_dump)
        else:
            current = own
    return aside
