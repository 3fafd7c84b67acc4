"""The same commands run by the last release. A ratio is how many times as fast, or as small, we are now."""

from collections.abc import Iterator

from against_peers import CHAIN, RELAX_CHAIN
from measuring import RELEASE, Bench, Row, agree, faster
from scanning import counts, transformer

LEVEL = 0.9  # at most a tenth worse
CHAINS = {
    "onnx": CHAIN,
    "mlir": "y = stablehlo.abs(stablehlo.add(stablehlo.dot_general(x, w), b))",
    "relax": RELAX_CHAIN,
    "fx": "y = aten.relu.default(aten.add.Tensor(aten.matmul.default(x, w), b))",
}


def smaller(work: str, ours: float, theirs: float, target: float) -> Row:
    return Row(work, f"{ours:,.0f} MB", f"{RELEASE} {theirs:,.0f} MB", theirs / ours, target, at_least=True)


def from_files(bench: Bench) -> Iterator[Row]:
    for format, pattern in CHAINS.items():
        words = ("query", pattern, bench.dump(format, 100_000), "--json")
        ours, theirs = bench.command(*words), bench.released(*words)
        agree(ours.output, theirs.output, RELEASE)
        yield faster(
            f"file to matches, 100,000 ops of {format}", ours.seconds, RELEASE, theirs.seconds, LEVEL
        )
        yield smaller("the same, peak memory", ours.megabytes, theirs.megabytes, LEVEL)


def start_up(bench: Bench) -> Iterator[Row]:
    for format in ("relax", "onnx"):
        words, repeats = ("query", CHAINS[format], bench.dump(format, 20)), 5 * bench.repeats
        ours, theirs = bench.command(*words, repeats=repeats), bench.released(*words, repeats=repeats)
        yield faster(f"a tiny query of {format}", ours.seconds, RELEASE, theirs.seconds, LEVEL)


def weights(bench: Bench) -> Iterator[Row]:
    words = ("query", CHAIN, bench.dump("heavy_onnx", 1024), "--count")
    ours, theirs = bench.command(*words, repeats=1), bench.released(*words, repeats=1)
    agree(ours.output, theirs.output, RELEASE)
    yield smaller("ONNX with 1 GB of inline weights, peak memory", ours.megabytes, theirs.megabytes, LEVEL)
    tested = bench.command("query", "_(x, w); assert all(value(w) == 0)", *words[2:], repeats=1)
    yield smaller("the same, testing every weight", tested.megabytes, theirs.megabytes, LEVEL)


def scan(bench: Bench) -> Iterator[Row]:
    dump, _ = transformer(bench, 50_000)
    ours, theirs = bench.command("scan", dump), bench.released("scan", dump)
    agree(counts(ours.output), counts(theirs.output), RELEASE)
    yield faster("`scan`, a 50,000-op transformer", ours.seconds, RELEASE, theirs.seconds, 2)
    yield smaller("the same, peak memory", ours.megabytes, theirs.megabytes, 2)


GROUPS = {
    "release-scan": scan,
    "release-from-files": from_files,
    "release-start-up": start_up,
    "release-weights": weights,
}
