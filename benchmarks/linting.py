"""`lint` against `scan` and against itself on a larger model, and `lint --fix` against onnxslim."""

import json
from collections import Counter
from collections.abc import Iterator

from measuring import Bench, Row, agree, faster, within
from scanning import transformer

import logicmatch

# All of a layer's weights of one shape are equal, so its keys and values repeat its queries.
IN_A_LAYER = {"unfused": 4, "duplicate": 2, "no_op": 1}
REAL_MODELS = {
    "MiniLM": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "Piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
}


def linting(bench: Bench) -> Iterator[Row]:
    runs = []
    for op_count in (10_000, 100_000):
        dump, layers = transformer(bench, op_count, has_shapes=True)
        repeats = None if op_count == 10_000 else min(bench.repeats, 3)
        lines = bench.command("lint", dump, "--json", repeats=1).output.splitlines()
        planted = Counter({rule: count * layers for rule, count in IN_A_LAYER.items()})
        agree(Counter(json.loads(line)["rule"] for line in lines), planted, "the model")
        runs.append(bench.command("lint", dump, repeats=repeats))
        scan = bench.command("scan", dump, repeats=repeats)
        work = f"`lint`, a {op_count:,}-op transformer with {planted.total():,} findings, whole process"
        yield within(work, runs[-1].seconds, "`scan`", scan.seconds, 1.5)
    yield within("`lint`, 100,000 ops, whole process", runs[1].seconds, "10,000 ops", runs[0].seconds, 12)


def fixing_against_onnxslim(bench: Bench) -> Iterator[Row]:
    for name, place in REAL_MODELS.items():
        dump = bench.peer("onnxslim", "fetch", *place)[1]["answer"]
        ours, theirs, repeats = bench.folder / "fixed.onnx", bench.folder / "slim.onnx", min(bench.repeats, 3)
        slimmed, _ = bench.peer("onnxslim", "slim", dump, theirs, repeats=repeats)
        fixed = bench.command("lint", dump, "--fix", "-o", ours, repeats=repeats)
        yield faster(f"`lint --fix`, {name}, whole process", fixed.seconds, "onnxslim", slimmed.seconds, 2)
        left, its = (
            graph.op_count - graph.constant_op_count for graph in map(logicmatch.load, (ours, theirs))
        )
        yield Row("the same, ops left", f"{left:,}", f"onnxslim {its:,}", left / its, 1.05)


GROUPS = {"linting": linting}
GROUPS_WITH_PEERS = {"peers-linting": fixing_against_onnxslim}
