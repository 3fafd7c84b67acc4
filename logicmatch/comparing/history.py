"""Works out what each pass of a log did to the ops, or to a pattern's matches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from logicmatch.base.errors import DumpError
from logicmatch.comparing.counts import Counts, EachAlone, StateCounter, counter_for
from logicmatch.comparing.log_search import Search
from logicmatch.dumps.loading import LoadOptions, open_log
from logicmatch.dumps.passes.log import PassLog
from logicmatch.dumps.passes.pass_dumps import Read
from logicmatch.dumps.passes.timelines import PassRun, Timeline
from logicmatch.dumps.passes.wholes import WholeStates
from logicmatch.engines.interface import EngineName
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.portable import is_portable

if TYPE_CHECKING:
    from logicmatch.costing.changes import Summary


@dataclass(frozen=True)
class Pass:
    """One pass, and the whole program after it.

    `counts` go by op, or by pattern, and are None if the log does not show that state, or it has a `fault`.
    `change` is what this pass added, or took away; None if the log does not show what it was given.
    `unlogged` is what has changed since the last counts in passes that the log leaves out or that cannot be read,
    or, if `change` is None, perhaps in this one. `destroyed` and `made` count a pattern's matches, so a pass
    that has as many of each has no `change`.
    """

    number: int
    title: str
    counts: Mapping[str, int] | None
    change: Mapping[str, int] | None
    file: str
    line: int | None = None
    program: str = ""
    function: str = ""  # what it ran on, if not the whole program
    is_aside: bool = False  # it ran on a module that is not the program
    has_failed: bool = False
    fault: DumpError | None = None
    unlogged: Mapping[str, int] = field(default_factory=dict)
    destroyed: Mapping[str, int] = field(default_factory=dict)
    made: Mapping[str, int] = field(default_factory=dict)
    inside: int | None = None  # the later pass that ran it, and is credited with its work
    cost: Summary | None = None  # if it was asked for, and the log shows this state
    cost_before: Summary | None = None  # that of the last state which the log shows before it

    @property
    def count(self) -> int | None:
        return None if self.counts is None else sum(self.counts.values())

    def record(self, of_ops: bool) -> dict[str, Any]:
        record: dict[str, Any] = {"pass": self.number, "title": self.title}
        change = None if self.change is None else self.change if of_ops else sum(self.change.values())
        record |= {"ops": self.counts} if of_ops else {"count": self.count}
        record |= {"change": change, "file": self.file, "line": self.line}
        stated: dict[str, object] = {
            "program": self.program,
            "function": self.function,
            "aside": self.is_aside,
            "inside": self.inside,
        }
        stated |= {"destroyed": sum(self.destroyed.values()), "made": sum(self.made.values())}
        stated |= {"failed": self.has_failed, "error": self.fault.cause if self.fault else ""}
        if self.cost:
            from logicmatch.costing.changes import changes

            total = changes(self.cost_before or self.cost, self.cost)[0].record()
            record |= {"cost": total["new"], "cost_added": total["added"] if self.cost_before else None}
        return record | {key: value for key, value in stated.items() if value}


class History(NamedTuple):
    """The passes of a log, with the warnings about it."""

    passes: list[Pass]
    warnings: list[str]


def history(
    dump: object,
    patterns: Sequence[Pattern],
    load_options: LoadOptions,
    engine: EngineName = "clingo",
    dims: Mapping[str, int] | None = None,
    rules: tuple[str, str] | None = None,
) -> History:
    """A log's passes, with the warnings. With `dims`, even empty, each pass gets its cost for those sizes.

    `rules` are a user's own, as a file's name and its text. What they show is counted, in place of matches.
    """
    log = open_log(dump, load_options.format, load_options.infer)
    choice = load_options.before if load_options.pass_ is None else load_options.pass_
    timelines = log.programs_with(choice, load_options.program)
    search = Search(patterns, load_options, engine)
    counter = _of_rules(*rules, search, log.read) if rules else _counter(search, log, timelines, load_options)
    found = []
    for timeline in timelines:
        rows = list(_passes(timeline, counter, timeline.program if len(log.timelines) > 1 else ""))
        if any(map(is_portable, patterns)):
            search.warnings += _blind_spots(timeline, rows, log.read)
        if dims is not None:
            rows = list(_with_costs(timeline, rows, log.read, load_options, dims))
        if choice is not None:
            numbers = [run.number for run in log.runs(timeline, choice)]
            numbers = [min(numbers) - 1] if load_options.pass_ is None else numbers
            rows = [row for row in rows if row.number in numbers]
        else:
            rows = [
                row
                for row, run in zip(rows, timeline.runs, strict=True)
                if not run.pass_dump.heading.is_nested
            ]
        found += rows
    search.finish()
    return History(found, list(dict.fromkeys(search.warnings)))


def _counter(
    search: Search, log: PassLog, timelines: Sequence[Timeline], options: LoadOptions
) -> StateCounter:
    if any(pattern.conditions for pattern in search.patterns):
        from logicmatch.comparing.anchors import following_anchors

        runs = (log.last_run(timeline, options.pass_, options.before) for timeline in timelines)
        chosen = [(timeline, run and run.after) for timeline, run in zip(timelines, runs, strict=True)]
        if counter := following_anchors(search, chosen, WholeStates(log.read)):
            return counter
    return counter_for(search, timelines, log.read)


def _of_rules(file: str, text: str, search: Search, read: Read) -> StateCounter:
    from logicmatch.querying import own_rules

    def count(graph: Graph, _: object) -> Counter[str]:
        return Counter(file for _ in own_rules.run(file, text, search.prepared(graph), search.warnings))

    return EachAlone(WholeStates(read), count)


def _with_costs(
    timeline: Timeline, rows: Sequence[Pass], read: Read, load_options: LoadOptions, dims: Mapping[str, int]
) -> Iterator[Pass]:
    """Each distinct state is costed once."""
    from logicmatch.costing.changes import summary
    from logicmatch.costing.job import Cost

    wholes = WholeStates(read)
    known: dict[object, Summary] = {}
    last = None
    for row, run in zip(rows, timeline.runs, strict=True):
        if not run.after or row.fault or row.is_aside or row.inside:
            yield row
            continue
        key = wholes.key(run.after)
        try:
            if key not in known:
                known[key] = summary(Cost(load_options.prepare(wholes.graph(run.after)), dims))
        except DumpError as fault:
            yield replace(row, fault=fault)
            continue
        yield replace(row, cost=known[key], cost_before=last)
        last = last if run.pass_dump.heading.is_nested else known[key]


def _blind_spots(timeline: Timeline, rows: Sequence[Pass], read: Read) -> Iterator[str]:
    """Warnings about passes after which no pattern can see the ops.

    A lowering to kernels, or to ops with no vocabulary, would look as if it destroyed matches.
    """
    from logicmatch.meaning.coverage import about_the_dump, gone_out_of_sight

    shown = [
        (row, run, run.after)
        for row, run in zip(rows, timeline.runs, strict=True)
        if run.after and not (row.fault or row.inside)
    ]
    wholes, has_matches = WholeStates(read), any(row.count for row in rows)
    for index, (row, run, state) in enumerate(shown if has_matches else shown[:1]):
        is_unlogged = min(row.unlogged.values(), default=0) < 0
        if has_matches and not is_unlogged and min((row.change or {}).values(), default=0) >= 0:
            continue
        lead = f"after pass {row.number}, {row.title}, matches may only be out of sight"
        earlier = shown[index - 1][2] if is_unlogged and index else run.previous
        with suppress(DumpError):
            graph = wholes.graph(state)
            if spot := about_the_dump(graph):
                yield f"{lead}: {spot}"
                return
            if has_matches and earlier and (added := gone_out_of_sight(wholes.graph(earlier), graph)):
                yield f"{lead}: {added}"


def _passes(timeline: Timeline, counter: StateCounter, program: str) -> Iterator[Pass]:
    last: Mapping[str, int] | None = None
    for run in timeline.runs:
        counts, fault = _sound(counter.of(run.after)) if run.after else (None, None)
        if run.inside:
            # A function that has been inlined is still there, and its matches would count twice.
            held, own = last if counter.has_matches and not fault else counts, run.pass_dump
            row = Pass(run.number, run.title, held, None if fault else {}, own.file, own.line, program)
            yield replace(row, function=run.function, fault=fault, inside=run.inside)
            continue
        previous, earlier_fault = _sound(counter.of(run.previous)) if run.previous else (None, None)
        # What a gap or an unreadable dump hides is put down to no pass.
        since = counts if earlier_fault or run.follows_gap else previous
        change = _difference(counts, previous)
        yield Pass(
            run.number,
            run.title,
            counts,
            change,
            run.pass_dump.file,
            run.pass_dump.line,
            program,
            run.function if run.number else "",
            run.is_aside,
            run.pass_dump.heading.has_failed,
            fault or (earlier_fault if _was_given_it(run) else None),
            _difference(since, last) or {} if not _has_revealed(run) else {},
            *(
                _turnover(run, previous or {}, change, counter)
                if counter.has_matches and change is not None
                else ()
            ),
        )
        if not run.pass_dump.heading.is_nested:
            last = previous or last if counts is None else counts


def _turnover(
    run: PassRun, previous: Mapping[str, int], change: Mapping[str, int], counter: StateCounter
) -> tuple[dict[str, int], dict[str, int]]:
    """The matches that a pass destroyed, and those that it made."""
    net = Counter(change)
    destroyed = -net
    if run.previous and run.after and run.previous is not run.after and Counter(previous) - destroyed:
        destroyed |= counter.destroyed(run.previous, run.after)
    return dict(sorted(destroyed.items())), dict(sorted((destroyed + net).items()))


def _was_given_it(run: PassRun) -> bool:
    """Whether the state before a pass's end is its own "before" dump, which no other row stands for."""
    return (
        run.previous is not None
        and run.previous.shown.pass_dump.heading.is_before
        and run.previous is run.before
    )


def _has_revealed(run: PassRun) -> bool:
    if run.pass_dump.heading.is_nested:
        return True
    return run.previous.reveals if run.previous else not run.follows_gap


def _sound(counts: Counts) -> tuple[dict[str, int] | None, DumpError | None]:
    for key in counts:
        if isinstance(key, DumpError):
            return None, key
    return {str(name): counts[name] for name in sorted(counts, key=str)}, None


def _difference(now: Mapping[str, int] | None, then: Mapping[str, int] | None) -> dict[str, int] | None:
    if now is None or then is None:
        return None
    changes = {name: now.get(name, 0) - then.get(name, 0) for name in sorted({*now, *then})}
    return {name: change for name, change in changes.items() if change}
