"""The work of `passes --follow`: the passes in which one value exists, with its name in each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from logicmatch.base import spelling
from logicmatch.base.errors import DumpError
from logicmatch.comparing.lineage import Name
from logicmatch.comparing.trails import Trail, states_of, trail
from logicmatch.dumps.loading import LoadOptions, open_log
from logicmatch.dumps.passes.states import State
from logicmatch.dumps.passes.timelines import PassRun, Timeline
from logicmatch.dumps.passes.wholes import WholeStates
from logicmatch.ir.graph import Graph
from logicmatch.ir.names import values_called
from logicmatch.ir.parts import Value

MADE, FIRST_SHOWN, RENAMED, MOVED = "made", "first shown", "renamed", "moved"
_LISTED = 6


class Sighting(NamedTuple):
    """A value after one pass. `change` is what the pass did to it, or is empty.

    A value is only `FIRST_SHOWN` if it is in the input, or if the log does not show what the pass was given.
    """

    run: PassRun
    program: str
    name: Name
    change: str

    def record(self) -> dict[str, Any]:
        run, name = self.run, self.name
        record = {"pass": run.number, "title": run.title, "name": name.name, "op": name.kind or None}
        record |= {"function": name.function, "within": list(name.within), "change": self.change or None}
        record |= {"file": run.pass_dump.file, "line": run.pass_dump.line}
        return record | {
            key: text for key, text in (("program", self.program), ("inside", run.inside)) if text
        }


def follow(dump: object, text: str, load_options: LoadOptions) -> tuple[list[Sighting], list[DumpError]]:
    """The sightings of the value or op called `text` in each program, and the faults of unreadable dumps."""
    log = open_log(dump, load_options.format, load_options.infer)
    wholes, sightings, faults, names = WholeStates(log.read), list[Sighting](), list[DumpError](), set[str]()
    choice = load_options.before if load_options.pass_ is None else load_options.pass_
    for timeline in log.programs_with(choice, load_options.program):
        run = log.last_run(timeline, load_options.pass_, load_options.before)
        if not (run and run.after):
            continue
        try:
            graph = wholes.graph(run.after)
        except DumpError as fault:
            faults.append(fault)
            continue
        if not (value := _value_called(graph, text)):
            names.update(one.name for one in graph.values)
            continue
        earlier = timeline._replace(runs=[one for one in timeline.runs if one.number <= run.number])
        states = list(dict.fromkeys([*states_of(earlier), run.after]))
        found = trail(wholes, states[: states.index(run.after) + 1], run.after, graph, [value])
        sightings += _sightings(earlier, found, timeline.program if log.timelines[1:] else "")
        faults += found.faults.values()
    if faults and not sightings:
        raise faults[0]
    if not sightings:
        state = "last state" if choice is None else "chosen state"
        advice = (
            spelling.did_you_mean(text, names) or "If a pass removed it, choose an earlier one with --pass."
        )
        raise DumpError(f"the {state} has no op or value `{text}`", file=log.name, advice=advice)
    return sightings, faults


def _value_called(graph: Graph, text: str) -> Value | None:
    """The value of a name. Among several, it is that of a function which nothing calls, or `FUNCTION:NAME`."""
    found = values_called(graph, text)
    if not found and ":" in text:
        function, _, rest = text.partition(":")
        found = [one for one in values_called(graph, rest) if _is_in(one, function)]
    found = list({one.producer or one: one for one in reversed(found)}.values())[::-1]
    if found[1:] and len({one.name for one in found}) == 1:
        called = {callee.name for op in graph.ops for callee in graph.dialect.callees(op)}
        found = [one for one in found if Name.of(one).function not in called] or found
        found = [one for one in found if not (one.producer and one.producer.region.parent)] or found
    if found[1:]:
        names = list(dict.fromkeys(f"{name.function}:{name.name}" for name in map(Name.of, found)))
        listed = ", ".join(names[:_LISTED] + ["..."] * (len(names) > _LISTED))
        advice = f"Name one of them: {listed}." if names[1:] else "Follow the op that holds the one you mean."
        raise DumpError(f"{len(found):,} values are called `{text}`", file=graph.file, advice=advice)
    return found[0] if found else None


def _is_in(value: Value, function: str) -> bool:
    return Name.of(value).function.lstrip("@%") == function.lstrip("@%")


def _sightings(timeline: Timeline, found: Trail, program: str) -> Iterator[Sighting]:
    last: Name | None = None
    for run in timeline.runs:
        is_inner = run.inside or run.pass_dump.heading.is_nested
        if run.after not in found.names or (is_inner and last is None and run is not timeline.runs[-1]):
            continue
        name = found.names[run.after][0][0]
        if last is None:
            yield Sighting(run, program, name, MADE if _has_made_it(run, found) else FIRST_SHOWN)
        else:
            yield Sighting(run, program, name, "" if is_inner else _change(last, name))
        last = last if is_inner and last else name


def _has_made_it(run: PassRun, found: Trail) -> bool:
    given: State | None = run.previous
    return given is not None and given not in found.names and given not in found.faults


def _change(old: Name, new: Name) -> str:
    """A call or a kernel that is only renamed still holds the same op."""
    if (old.kind, old.calls) != (new.kind, new.calls):
        return MOVED
    return RENAMED if old.name != new.name else ""
