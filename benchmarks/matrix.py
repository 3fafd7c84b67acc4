"""Times every command on every shape of graph, and prints the worst cells first.

    python benchmarks/matrix.py --command explain --shape fan-out --size 1000 --size 10000

Times are CPU seconds. Each target is a ratio of two cells of one run, so it holds on any machine.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
from measuring import LOGICMATCH
from shapes_of_graph import SHAPES, Shape

import logicmatch

# Ten times the ops may take this many times the time and the memory.
MOST_GROWTH = 12
MOST_OVER_QUERY, MOST_OVER_QUERY_WITH_ONNX = 10, 15
MOST_OVER_FLAT = 3
# A child's peak memory starts from its parent's, so commands are started by a small process of their own.
_LAUNCHER = """
import json, os, resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]),) * 2)
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL).pid, 0)
print(json.dumps([usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status)]))
"""
_API = "import sys, logicmatch as lm; pattern, miss, rule, dump = sys.argv[1:]; graph = lm.load(dump); "
COMMANDS = {
    "query": "query {pattern} {dump}",
    "query-ml": "query ml.add(ml.matmul(x,w),b) {dump}",
    "explain": "explain {miss} {dump}",
    "explain-misses": "explain {miss} {dump} --misses",
    "explain-idiom": "explain @attention {dump} --misses",
    "scan": "scan {dump}",
    "cost": "cost {dump}",
    "lint": "lint {dump}",
    "lint-fix": "lint {dump} --fix -o {output}",
    "facts": "facts {dump}",
    "shapes-infer": "shapes {dump} --infer",
    "stats": "stats {dump}",
    "show": "show {dump} {name}",
    "diff": "diff {dump} {copy}",
    "diff-changed": "diff {dump} {shorter}",
    "passes": "passes {pattern} {passes}",
    "rewrite": "rewrite {rule} {dump} -o {output}",
    "rewrite-fuse": "rewrite @fuse {dump} -o {output}",
    "partition": "partition {pattern} {dump} -o {output}",
    "partition-merge": "partition {pattern} {dump} --merge -o {output}",
    "verify": "verify {suite} {dump}",
    "encode": "encode {pattern} {dump}",
}
CALLS = {
    "api-find": "[match.bindings for match in lm.find(pattern, graph)]",
    "api-explain": "lm.explain(miss, graph)",
    "api-scan": "lm.scan(graph)",
    "api-cost": "lm.cost(graph)",
    "api-lint": "lm.lint(graph)",
    "api-diff": "lm.diff(graph, lm.load(dump), weights=False)",
    "api-rewrite": "lm.rewrite(rule, graph, as_facts=graph.format in ('hlo', 'fx')).data",
}
JOBS = [*COMMANDS, *CALLS]
RATIOS = ("over a query", "over flat", "growth of time", "growth of memory")
IMPORT_ONNX = ("shapes-infer", "lint-fix", "rewrite", "partition", "api-rewrite")  # by how their names start


class Cell(NamedTuple):
    command: str
    shape: str
    size: int


class Run(NamedTuple):
    """What a cell took. One that has timed out would have taken more."""

    seconds: float
    megabytes: float
    fault: str


def inputs(shape: Shape, size: int, folder: Path) -> dict[str, object]:
    """Writes a dump and what goes with it, and gives the words that `COMMANDS` leaves open."""
    dump, copy, suite = folder / "dump", folder / "copy", folder / "suite.toml"
    dump.write_bytes(content := shape.make(size))
    copy.write_bytes(content)
    (passes := folder / "passes").mkdir(exist_ok=True)
    (passes / "0_before").write_bytes(content)
    (shorter := passes / "1_after").write_bytes(shape.make(size - size // 20))
    inner = f"m = {shape.inner}(x, w, ...)"
    pattern = f"{inner}; y = commutative({shape.outer}(m, b))"
    suite.write_text(f'[[check]]\npattern = "{pattern}"\ndumps = ["dump"]\nmin = 1\n')
    return {
        "dump": dump,
        "copy": copy,
        "shorter": shorter,
        "passes": passes,
        "suite": suite,
        "output": folder / ("output" if shape.can_be_written else "output.lp"),
        "name": next(iter(logicmatch.find(pattern, logicmatch.load(dump), limit=1))).ops[-1].name,
        "pattern": pattern,
        "miss": f"{inner}; y = {shape.outer}(m, x); z = {shape.outer}(y, y)",
        "rule": f"{pattern}; replace(y, {shape.outer}(b, m))",
    }


def measured(command: str, words: dict[str, object], timeout: int) -> Run:
    if command in CALLS:
        start, rest = [sys.executable, "-c", _API + CALLS[command]], "{pattern} {miss} {rule} {dump}"
    else:
        start, rest = LOGICMATCH, COMMANDS[command]
    line = [*start, *(word.format(**words) for word in rest.split())]
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, str(timeout)]
    done = subprocess.run([*launcher, *line], capture_output=True, text=True, check=True)
    seconds, megabytes, status = json.loads(done.stdout)
    if status < 0:
        return Run(seconds, megabytes, "timed out" if seconds > 0.9 * timeout else f"signal {-status}")
    # diff also exits 2 when it has compared all that it could, as in dumps that leave their weights out.
    is_undecided = command.startswith("diff") and "--no-weights" in done.stderr
    has_failed = (status > 1 and not is_undecided) or "Traceback" in done.stderr
    return Run(seconds, megabytes, (done.stderr.strip() or f"exit {status}").splitlines()[-1] * has_failed)


def runs_on(commands: tuple[str, ...], shape: str, size: int, timeout: int) -> dict[Cell, Run]:
    """Runs each command once on one dump. `query` has the median of three runs."""
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        words = inputs(SHAPES[shape], size, Path(folder))
        for command in dict.fromkeys(["query", *commands]):
            tries = [measured(command, words, timeout) for _ in range(3 if command == "query" else 1)]
            runs[Cell(command, shape, size)] = run = sorted(tries)[len(tries) // 2]
            click.echo(f"{command}, {shape}, {size:,} ops: {run.seconds:.2f} s {run.fault}", err=True)
    return runs


def ratios(cell: Cell, runs: dict[Cell, Run]) -> list[tuple[float, float] | None]:
    """A cell's ratios in the order of `RATIOS`, each with its target. It has none to a cell that was not run."""
    smaller = max((other.size for other in runs if other.size < cell.size), default=cell.size)
    growth = MOST_GROWTH ** math.log10(cell.size / smaller)
    over_query = MOST_OVER_QUERY_WITH_ONNX if cell.command.startswith(IMPORT_ONNX) else MOST_OVER_QUERY

    def against(other: Cell, target: float, measure: str = "seconds") -> tuple[float, float] | None:
        if other == cell or other not in runs or runs[other].fault:
            return None
        return getattr(runs[cell], measure) / getattr(runs[other], measure), target

    return [
        against(cell._replace(command="query"), over_query),
        against(cell._replace(shape="flat"), MOST_OVER_FLAT),
        against(cell._replace(size=smaller), growth),
        against(cell._replace(size=smaller), growth, "megabytes"),
    ]


def tables(runs: dict[Cell, Run]) -> Iterator[str]:
    """The cells that miss a target, the worst first; then each command's worst ratios. A miss is bold."""
    figures = {cell: ratios(cell, runs) for cell in runs}

    def badness(cell: Cell) -> tuple[bool, float]:
        shares = (ratio / target for ratio, target in filter(None, figures[cell]))
        return bool(runs[cell].fault), max(shares, default=0)

    def shown(ratio: float, target: float) -> str:
        return f"**{ratio:.1f}**" if ratio > target else f"{ratio:.1f}"

    def worst(cells: list[Cell], column: int) -> str:
        found = [(*figures[cell][column], cell.shape) for cell in cells if figures[cell][column]]
        ratio, target, shape = max(found, default=(0, 0, ""))
        return shape and f"{shown(ratio, target)}, {shape}"

    missed = sorted((cell for cell in runs if badness(cell) > (False, 1)), key=badness, reverse=True)
    yield f"{len(missed)} of {len(runs)} cells miss a target.\n"
    yield from _heading("command", "shape", "ops", "CPU s", "MB", *RATIOS, "fault")
    for cell in missed:
        seconds, megabytes, fault = runs[cell]
        sizes = f"{cell.size:,}", f"{seconds:.2f}", f"{megabytes:,.0f}"
        yield _row(*cell[:2], *sizes, *(shown(*pair) if pair else "" for pair in figures[cell]), fault)
    yield ""
    yield from _heading("command", "CPU s on the largest flat graph", *RATIOS)
    for command in dict.fromkeys(cell.command for cell in runs):
        cells = [cell for cell in runs if cell.command == command]
        flat = max((cell for cell in cells if cell.shape == "flat"), default=None)
        seconds = f"{runs[flat].seconds:.2f}" if flat else ""
        yield _row(command, seconds, *(worst(cells, column) for column in range(len(RATIOS))))


def _heading(*titles: str) -> tuple[str, str]:
    return _row(*titles), _row(*["---"] * len(titles))


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


@click.command()
@click.option("--command", "commands", multiple=True, type=click.Choice(JOBS), default=JOBS)
@click.option("--shape", "shapes", multiple=True, type=click.Choice(list(SHAPES)), default=list(SHAPES))
@click.option("--size", "sizes", multiple=True, default=[5000, 50_000], show_default=True, help="Ops, about.")
@click.option("--timeout", default=60, show_default=True, help="CPU seconds for one cell.")
@click.option("--jobs", default=1, show_default=True, help="Cells to run at once.")
def main(
    commands: tuple[str, ...], shapes: tuple[str, ...], sizes: tuple[int, ...], timeout: int, jobs: int
) -> None:
    """Time these commands on these shapes, or all on all. `query` always runs, as the others are held against it."""
    with ProcessPoolExecutor(jobs) as pool:
        rows = [pool.submit(runs_on, commands, shape, size, timeout) for shape in shapes for size in sizes]
    click.echo("\n".join(tables({cell: run for one in rows for cell, run in one.result().items()})))


if __name__ == "__main__":
    main()
