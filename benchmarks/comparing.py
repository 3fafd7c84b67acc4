"""`passes` against reading its log, and `diff` against loading its two dumps. All are whole processes."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import dumps
from against_peers import FUSE, RELAX_CHAIN
from measuring import Bench, Row, agree, within

PASSES = 100
LOG_OPS = 2000
DIFF_OPS = 100_000
_LOAD = (
    "import gc, sys, logicmatch; gc.disable(); graphs = list(map(logicmatch.load, sys.argv[1:])); gc.freeze()"
)


def _log(bench: Bench, every: int) -> Path:
    """One pass in `every` changes an op, and with it a match."""
    text, parts = dumps.relax(LOG_OPS).decode(), []
    for number in range(PASSES):
        if number % every == 0:
            text = text.replace("R.nn.relu(", "R.nn.gelu(", 1)
        parts.append(f'After Running Pass: transform.PassInfo(opt_level=0, name="Pass{number}")\n{text}')
    path = bench.folder / f"passes-{every}.log"
    path.write_text("".join(parts))
    return path


def passes(bench: Bench) -> Iterator[Row]:
    for every, changing in ((5, "a fifth of which change it"), (1, "all of which change it")):
        log = _log(bench, every)
        reading = bench.process(sys.executable, "-c", _LOAD, log).seconds
        for what, words in (("a 3-op chain", [RELAX_CHAIN]), ("op counts", [])):
            run = bench.command("passes", *words, log, "--json")
            agree(len(run.output.splitlines()), PASSES, "the number of passes")
            work = f"`passes`, {what}, {LOG_OPS:,} Relax ops through {PASSES} passes, {changing}"
            yield within(work, run.seconds, "reading the log", reading, 1.5)


def diffs(bench: Bench) -> Iterator[Row]:
    times = {}
    for size in (DIFF_OPS // 10, DIFF_OPS):
        old, new = bench.dump("onnx", size), bench.folder / f"fused-{size}.onnx"
        bench.command("rewrite", FUSE, old, "-o", new, repeats=1)
        run = bench.command("diff", old, new, "--json")
        agree([json.loads(line)["change"] for line in run.output.splitlines()], ["ops"], "the one entry")
        times[size] = run.seconds
    for work, other, elapsed in (
        ("the same graph", old, bench.command("diff", old, old).seconds),
        ("a fusion in every layer", new, times[DIFF_OPS]),
    ):
        loading = bench.process(sys.executable, "-c", _LOAD, old, other).seconds
        yield within(f"`diff`, {DIFF_OPS:,} ONNX ops, {work}", elapsed, "loading both", loading, 3)
    yield within("the same fusion", times[DIFF_OPS], f"{DIFF_OPS // 10:,} ops", times[DIFF_OPS // 10], 12)


GROUPS = {"passes": passes, "diff": diffs}
