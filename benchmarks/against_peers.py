"""The same work done by the matchers that users would pick instead. A ratio is how many times as fast we are."""

import json
from collections.abc import Iterator
from statistics import median

from measuring import HERE, Bench, Row, agree, bindings, faster

import logicmatch

CHAIN = "y = Relu(Add(MatMul(x, w), b))"
RELAX_CHAIN = "y = relax.nn.relu(relax.add(relax.matmul(x, w), b))"
QKV = "q = MatMul(x, wq); k = MatMul(x, wk); v = MatMul(x, wv)"
FUSE = f'{CHAIN}; replace(y, com.microsoft.FusedGemm(x, w, b, activation="Relu"))'
KINDS = "MatMul,Add,Relu"


def weights(matches: list) -> list[str]:
    return sorted(match["w"].name for match in matches)


def printed_weights(output: str) -> list[str]:
    return sorted(json.loads(line)["bindings"]["w"] for line in output.splitlines())


def in_memory(bench: Bench) -> Iterator[Row]:
    dump = bench.dump("onnx", 100_000)
    ours, found = bench.in_memory(dump, bindings(CHAIN))
    for peer, words, target in (("tvm", ("chain", 100_000), 3), ("onnxscript", ("memory", dump, KINDS), 2)):
        _, result = bench.peer(peer, *words)
        agree(weights(found), result["answer"], peer)
        yield faster("3-op chain, 100,000 ops in memory", ours, peer, median(result["seconds"]), target)
    _, result = bench.peer("onnxscript", "every-node", dump, KINDS)
    agree(weights(found), result["answer"], "onnxscript")
    yield faster("the same", ours, "onnxscript, trying every node", median(result["seconds"]))
    ours, found = bench.in_memory(bench.dump("onnx", 10_000), bindings(CHAIN))
    _, result = bench.peer("torch", 10_000)
    agree(weights(found), result["answer"], "torch")
    yield faster("3-op chain, 10,000 ops in memory", ours, "torch", median(result["seconds"]))
    ours, found = bench.in_memory(bench.dump("onnx", 4000), bindings(QKV))
    _, result = bench.peer("tvm", "qkv", 4000)
    agree(sorted(match["wk"].name for match in found), result["answer"], "tvm")
    yield faster("all QKV triples, 4,000 ops in memory", ours, "tvm", median(result["seconds"]), 100)


def from_files(bench: Bench) -> Iterator[Row]:
    real = HERE.parent / "examples" / "dumps"
    for work, dump, pattern, kinds, target in (
        ("100,000-node ONNX", bench.dump("onnx", 100_000), CHAIN, KINDS, 15),
        ("a real ResNet in ONNX", real / "resnet.onnx", "Relu(Conv(x, w, ...))", "Conv,Relu", None),
        ("a real BERT in ONNX", real / "bert.onnx", "Add(Erf(Div(x, w)), _)", "Div,Erf,Add", None),
    ):
        ours = bench.command("query", pattern, dump, "--json")
        theirs, result = bench.peer("onnxscript", "file", dump, kinds, repeats=min(bench.repeats, 3))
        agree(printed_weights(ours.output), result["answer"], "onnxscript")
        yield faster(f"file to matches, {work}", ours.seconds, "onnxscript", theirs.seconds, target)
        if target:
            sizes = f"{ours.megabytes:.0f} MB", f"onnxscript {theirs.megabytes:.0f} MB"
            yield Row("the same, peak memory", *sizes, theirs.megabytes / ours.megabytes, 1, at_least=True)
    dump = bench.dump("relax", 4000)
    ours = bench.command("query", RELAX_CHAIN, dump, "--json")
    theirs, result = bench.peer("tvm", "file", dump)
    agree(printed_weights(ours.output), result["answer"], "tvm")
    yield faster("file to matches, 4,000-binding Relax", ours.seconds, "tvm", theirs.seconds, 50)


def rewriting(bench: Bench) -> Iterator[Row]:
    dump, outputs = (
        bench.dump("onnx", 100_000),
        [bench.folder / name for name in ("ours.onnx", "theirs.onnx")],
    )
    ours = bench.command("rewrite", FUSE, dump, "-o", outputs[0])
    theirs, _ = bench.peer("onnxscript", "rewrite", dump, outputs[1])
    agree(*([op.kind for op in logicmatch.load(output).ops] for output in outputs), "onnxscript")
    yield faster(
        "rewrite 5,000 matches in 100,000 ONNX ops, file to file",
        ours.seconds,
        "onnxscript",
        theirs.seconds,
        1,
    )


def in_inductor(bench: Bench, layers: int = 32) -> Iterator[Row]:
    """Each run is a process of its own, so that nothing has been traced or compiled before."""

    def timed(whose: str) -> tuple[float, list[str]]:
        runs = [bench.peer("inductor", whose, layers)[1] for _ in range(min(bench.repeats, 3))]
        return median(run["seconds"] for run in runs), runs[0]["answer"]

    theirs, expected = timed("inductor")
    for whose, names in (("logicmatch-aten", "ATen's ops"), ("logicmatch", "`ml.rms_norm`")):
        ours, answer = timed(whose)
        agree(answer, expected, "Inductor")
        work = f"`InductorPass` fuses add and RMS norm in a {layers}-layer decoder, by {names}"
        yield faster(work, ours, "Inductor's matcher", theirs, 1)


def merging(bench: Bench, op_count: int = 5000) -> Iterator[Row]:
    theirs, ours = (bench.peer("partitioner", whose, op_count)[1] for whose in ("torch", "logicmatch"))
    work = f"`partition --merge` on a live FX graph of {op_count:,} ops"
    yield faster(work, ours["seconds"], "CapabilityBasedPartitioner", theirs["seconds"], 2)
    regions = f"{ours['answer']:,}", f"CapabilityBasedPartitioner {theirs['answer']:,}"
    yield Row("the same, regions", *regions, ours["answer"] / theirs["answer"], 1)


GROUPS = {
    "peers-merging": merging,
    "peers-in-memory": in_memory,
    "peers-from-files": from_files,
    "peers-rewriting": rewriting,
    "peers-inductor": in_inductor,
}
