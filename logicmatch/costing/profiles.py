"""The time that onnxruntime's profiler measured for each node, and the ops of the dump that it belongs to."""

from __future__ import annotations

import json
import math
import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.costing.walking import Walk, Work

_SUFFIX = "_kernel_time"
_ADVICE = "Run a session with `enable_profiling` set, and pass the file that its `end_profiling()` names."
# What onnxruntime adds to the name of a node, or of its result, when it changes the node.
_CHANGED = ("_nchwc", "_nhwc", "_quant")


class Profile(NamedTuple):
    """`seconds` has the time of each node in a run, by its name and its kind. It is the median of `runs` runs."""

    file: str
    seconds: dict[tuple[str, str], float]
    runs: int


class _Event(NamedTuple):
    start: float
    end: float
    name: str
    kind: str
    thread: object


def read(path: str | os.PathLike[str]) -> Profile:
    """The first of several runs is left out, as it also allocates memory and fills caches."""
    name = os.fspath(path)
    try:
        files.note_read(name)
        entries = json.loads(Path(name).read_bytes())
    except OSError as fault:
        raise LogicmatchError(f"cannot read it: {fault.strerror}", file=name, advice=_ADVICE) from None
    except (ValueError, RecursionError) as fault:
        line = getattr(fault, "lineno", None)
        raise LogicmatchError("this is no whole JSON profile", file=name, line=line, advice=_ADVICE) from None
    entries = entries.get("traceEvents") if isinstance(entries, dict) else entries
    events = sorted(
        _events(entries if isinstance(entries, list) else ()), key=lambda one: (one.start, -one.end)
    )
    starts = [event.start for event in events if event.name == "model_run"][1:] or [-math.inf]
    runs: defaultdict[int, list[_Event]] = defaultdict(list)
    for event in events:
        if event.name.endswith(_SUFFIX) and event.start >= starts[0]:
            runs[bisect_right(starts, event.start)].append(event)
    if not runs:
        raise LogicmatchError("this profile times no node", file=name, advice=_ADVICE)
    from statistics import median

    times = list(map(_own_times, runs.values()))
    nodes = dict.fromkeys(node for run in times for node in run)
    return Profile(name, {node: median(run.get(node, 0) for run in times) / 1e6 for node in nodes}, len(runs))


def _events(entries: Iterable[Any]) -> Iterator[_Event]:
    for entry in entries:
        match entry:
            case {"name": str(name), "ts": int(start) | float(start), "dur": int(length) | float(length)}:
                kind = entry["args"].get("op_name", "") if isinstance(entry.get("args"), dict) else ""
                if math.isfinite(start + length):
                    yield _Event(start, start + length, name, str(kind), str(entry.get("tid")))


def _own_times(events: Iterable[_Event]) -> dict[tuple[str, str], float]:
    """The time of a loop or a branch includes that of its nodes, which is taken away."""
    times: defaultdict[tuple[str, str], float] = defaultdict(float)
    running: defaultdict[object, list[_Event]] = defaultdict(list)
    for event in events:
        outer = running[event.thread]
        while outer and outer[-1].end < event.end:
            outer.pop()
        times[event.name.removesuffix(_SUFFIX), event.kind] += event.end - event.start
        if outer:
            times[outer[-1].name.removesuffix(_SUFFIX), outer[-1].kind] -= event.end - event.start
        outer.append(event)
    return times


class Timing:
    """`unmatched` has the nodes that are no op of the dump, as onnxruntime made them when it optimised the model."""

    def __init__(self, profile: Profile, walk: Walk) -> None:
        self.profile, self.total = profile, sum(profile.seconds.values())
        self._seconds: defaultdict[Work, float] = defaultdict(float)
        self.unmatched: dict[tuple[str, str], float] = {}
        named = _by_name(walk)
        for (name, kind), seconds in profile.seconds.items():
            if work := next(filter(None, map(named.get, _former_names(name))), None):
                self._seconds[work] += seconds
            else:
                self.unmatched[name, kind] = seconds
        if not self._seconds:
            raise LogicmatchError(
                f"none of its nodes is an op of {walk.graph.file}",
                file=profile.file,
                advice="Profile this model, or cost the one that was profiled.",
            )

    def of(self, works: Iterable[Work]) -> float | None:
        times = [self._seconds[work] for work in works if work in self._seconds]
        return sum(times) if times else None

    def strays(self) -> Iterator[tuple[str, int, float]]:
        """A row for each kind of the unmatched nodes: its name, count and time."""
        counts, seconds = Counter[str](), defaultdict[str, float](float)
        for (_, kind), time in self.unmatched.items():
            counts[kind] += 1
            seconds[kind] += time
        return ((f"{kind} (only in the profile)", counts[kind], seconds[kind]) for kind in counts)


def _by_name(walk: Walk) -> dict[str, Work]:
    """onnxruntime calls a node with no name by its kind and its place among the nodes that are no constants."""
    named: dict[str, Work] = {}
    places = Counter[object]()
    for work in walk.works:
        op = walk.graph.op_at(work.op).source
        location = walk.graph.dialect.location(op)
        named.setdefault(op.name, work)
        if location and location.node:
            named[location.node] = work
        elif op.kind != "Constant":
            named.setdefault(f"{op.kind.rpartition('.')[2]}_{places[op.region]}", work)
        places[op.region] += op.kind != "Constant"
    return named


def _former_names(name: str) -> Iterator[str]:
    """The name itself, and then those of the node that onnxruntime may have made it from."""
    yield name
    name = name.removeprefix("fused ")
    yield from (name.removesuffix(suffix) for suffix in _CHANGED)
    while "/" in name.rstrip("/") and (name := name.rstrip("/").rpartition("/")[0]):
        yield name
