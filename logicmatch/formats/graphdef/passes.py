"""Lists Grappler's passes from the folder of `TF_DUMP_GRAPH_PREFIX`, with `TF_CPP_VMODULE=meta_optimizer=4`.

A file is named for its optimiser and the graph's address, and counted if that name is taken. Only the
files' times tell their order. Where a copy has lost those, Grappler's usual order stands in.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from logicmatch.formats.common.logs.layout import Heading, LogLayout

_FILE = re.compile(
    r"(before|after)_MetaOptimizer_(?:iteration_(\d{1,4})_(?:(.+?)_)??)?(\d{7,20})(?:_(\d{1,6}))?\.pb(?:txt)?"
)
_USUAL_ORDER = (
    *("model_pruner", "tfg_optimizer", "implementation_selector", "function_optimizer"),
    *("common_subgraph_elimination", "debug_stripper", "constant_folding", "shape_optimizer"),
    *("auto_mixed_precision", "pin_to_host_optimizer", "arithmetic_optimizer", "layout", "remapper"),
    *("loop_optimizer", "dependency_optimizer", "memory_optimizer", "autoparallel", "scoped_allocator"),
)


class _Saved(NamedTuple):
    """One of Grappler's files, and what its name says."""

    path: Path
    is_before: bool
    iteration: int | None  # None for the finished graph
    optimizer: str
    address: str
    repeat: int

    @property
    def step(self) -> tuple[bool, int, int]:
        ranks = (rank for rank, name in enumerate(_USUAL_ORDER) if self.optimizer.startswith(name))
        rank = -1 if self.is_before else next(ranks, len(_USUAL_ORDER))
        return self.iteration is None, self.iteration or 0, rank


def files(paths: Sequence[Path]) -> list[tuple[Path, Heading]]:
    # The dumps around an iteration only repeat its last optimiser's.
    saved = [
        entry
        for entry in filter(None, map(_saved, paths))
        if entry.optimizer or entry.iteration is None or (entry.is_before and entry.iteration == 0)
    ]
    by_time = sorted(saved, key=lambda entry: (entry.path.stat().st_mtime_ns, entry.repeat, entry.step))
    runs = _runs(by_time)
    if not all(run[0].is_before and _is_in_order(run) for run in runs):
        runs = _runs(_by_count(saved))
    return [
        (entry.path, Heading(_title(entry), is_input=entry.is_before, program=f"graph {number}"))
        for number, run in enumerate(runs, 1)
        for entry in run
    ]


def _saved(path: Path) -> _Saved | None:
    if (found := _FILE.fullmatch(path.name)) is None:
        return None
    when, iteration, optimizer, address, repeat = found.groups()
    number = None if iteration is None else int(iteration)
    return _Saved(path, when == "before", number, optimizer or "", address, int(repeat or 0))


def _title(entry: _Saved) -> str:
    return "input" if entry.is_before else entry.optimizer.partition("{")[0] or "MetaOptimizer"


def _runs(saved: Sequence[_Saved]) -> list[list[_Saved]]:
    """The files of each graph. Grappler enters once more to finish a graph, and may then run nothing."""
    runs: list[list[_Saved]] = []
    current: dict[str, list[_Saved]] = {}
    waiting: dict[str, _Saved] = {}
    for entry in saved:
        if entry.is_before:
            waiting[entry.address] = entry
            continue
        start = waiting.pop(entry.address, None)
        if entry.address not in current or (start and entry.optimizer):
            current[entry.address] = [start] if start else []
            runs.append(current[entry.address])
        current[entry.address].append(entry)
        if entry.iteration is None:
            del current[entry.address]
    return runs


def _is_in_order(run: Sequence[_Saved]) -> bool:
    """Whether the times are Grappler's own: a copy is made in the order of names, or in none."""
    steps = [entry.step for entry in run if entry.optimizer.startswith(_USUAL_ORDER) or not entry.optimizer]
    return len(run) > 1 and sum(left > right for left, right in pairwise(steps)) <= len(steps) // 10


def _by_count(saved: Sequence[_Saved]) -> list[_Saved]:
    entered = Counter(entry.address for entry in saved if entry.is_before)
    graphs = {
        entry.address: entry.repeat + 1 for entry in sorted(saved, key=lambda e: e.repeat) if entry.optimizer
    }
    placed = []
    for entry in saved:
        each = max(entered[entry.address] // graphs.get(entry.address, 1), 1) if entry.is_before else 1
        if entry.repeat % each == 0:
            placed.append((entry.address, entry.repeat // each, entry.step, entry.path, entry))
    return [entry for *_, entry in sorted(placed)]


LAYOUT = LogLayout(files=files)
