"""Clocks, and the rows of the report."""

import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import dumps

import logicmatch
from logicmatch.patterns.symmetry import symmetry_of

HERE = Path(__file__).parent
RELEASE = "117100b"
LOGICMATCH = [sys.executable, "-m", "logicmatch"]
# A child's peak memory starts from its parent's, so commands are started by a small process of their own.
_LAUNCHER = """
import json, os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
report = [time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status)]
open(sys.argv[1], "w").write(json.dumps(report))
"""


class Row(NamedTuple):
    """`ratio` is held against `target`: at least that if `at_least`, else at most."""

    work: str
    ours: str
    other: str
    ratio: float
    target: float | None = None
    at_least: bool = False

    def __str__(self) -> str:
        goal = verdict = ""
        if self.target is not None:
            goal = f"{'≥' if self.at_least else '≤'} {self.target:,g}"
            verdict = (
                "met"
                if (self.ratio >= self.target if self.at_least else self.ratio <= self.target)
                else "**missed**"
            )
        ratio = f"{self.ratio:,.{0 if self.ratio >= 100 else 1 if self.ratio >= 2 else 2}f}"
        return f"| {self.work} | {self.ours} | {self.other} | {ratio} | {goal} | {verdict} |"


def faster(work: str, ours: float, peer: str, theirs: float, target: float | None = None) -> Row:
    return Row(work, seconds(ours), f"{peer} {seconds(theirs)}", theirs / ours, target, at_least=True)


def within(work: str, ours: float, baseline: str, its: float, target: float | None = None) -> Row:
    return Row(work, seconds(ours), f"{baseline} {seconds(its)}", ours / its, target)


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value < 1000 else f"{value:,.0f} s"


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str


@dataclass
class Bench:
    folder: Path
    peers_python: Path | None
    repeats: int
    plot: Path

    def dump(self, maker: str, *sizes: int) -> Path:
        path = self.folder / "-".join([maker, *map(str, sizes)])
        if not path.exists():
            path.write_bytes(getattr(dumps, maker)(*sizes))
        return path

    def process(self, *words: object, repeats: int | None = None) -> Process:
        """Medians of the wall time and the peak memory. Every process keeps its bytecode, as an install does."""
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
        runs = []
        for _ in range(repeats or self.repeats):
            with tempfile.NamedTemporaryFile("r") as report:
                command = [sys.executable, "-S", "-c", _LAUNCHER, report.name, *map(str, words)]
                done = subprocess.run(
                    command,
                    capture_output=True,
                    text=True,
                    env=environment | {"PYTHONPATH": str(HERE)},
                    check=True,
                )
                elapsed, megabytes, status = json.load(report)
            if status not in (0, 1) or "Traceback" in done.stderr or "No module named" in done.stderr:
                raise RuntimeError(f"{words} exited {status}:\n{done.stderr[-2000:]}")
            runs.append((elapsed, megabytes))
        return Process(*map(statistics.median, zip(*runs, strict=True)), done.stdout)

    def command(self, *words: object, repeats: int | None = None) -> Process:
        return self.process(*LOGICMATCH, *words, repeats=repeats)

    def released(self, *words: object, repeats: int | None = None) -> Process:
        """A command of the last release, which is installed from this checkout's history on first use."""
        folder = self.folder / "released"
        if not folder.exists():
            source = f"git+{HERE.parent.resolve().as_uri()}@{RELEASE}"
            install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, source]
            subprocess.run(install, check=True, stdout=sys.stderr)
        start = (
            f"import sys; sys.path.insert(0, {str(folder)!r}); from logicmatch.cli.main import main; main()"
        )
        return self.process(sys.executable, "-c", start, *words, repeats=repeats)

    def peer(self, script: str, *words: object, repeats: int = 1) -> tuple[Process, dict]:
        run = self.process(self.peers_python, HERE / "peers" / f"{script}_peer.py", *words, repeats=repeats)
        return run, json.loads(run.output.splitlines()[-1])

    def in_memory(
        self, dump: Path, job: Callable[[logicmatch.Graph], object], **reading: object
    ) -> tuple[float, object]:
        """The median time of `job` on a loaded graph, and its answer. Nothing compiled is kept between runs."""
        graph, times = logicmatch.load(dump, **reading), []
        gc.collect()
        for _ in range(self.repeats):
            symmetry_of.cache_clear()
            start = time.perf_counter()
            answer = job(graph)
            times.append(time.perf_counter() - start)
        return statistics.median(times), answer

    def bare_start(self) -> float:
        return self.process(sys.executable, "-c", "import clingo, click", repeats=5 * self.repeats).seconds


def bindings(pattern: str, **options: object) -> Callable[[logicmatch.Graph], list]:
    """A job that parses the pattern, and reads every match's bindings."""
    return lambda graph: [match.bindings for match in logicmatch.find(pattern, graph, **options)]


def agree(ours: object, theirs: object, peer: str) -> None:
    if not ours or ours != theirs:
        raise RuntimeError(f"{peer} gives another answer: {str(theirs)[:200]}, not {str(ours)[:200]}")
