"""`rewrite @fuse` against the fastest peer that fuses attention, from file to file."""

from collections.abc import Iterator

from measuring import Bench, Row, agree, faster

LAYERS = 12
PEERS = {"onnxruntime's optimiser": "fuse", "onnxscript": "fuse_by_onnxscript"}


def fusing(bench: Bench) -> Iterator[Row]:
    for width, target in ((768, 3), (48, None)):
        dump, repeats = bench.folder / f"bert-{width}.onnx", min(bench.repeats, 3)
        fused = dump.with_name(f"{dump.name}.fused")
        bench.peer("onnxruntime", "export", dump, width)
        runs = {
            name: bench.peer("onnxruntime", job, dump, width, repeats=repeats) for name, job in PEERS.items()
        }
        seconds, peer = min(
            (run.seconds, name) for name, (run, result) in runs.items() if result["answer"] == LAYERS
        )
        ours = bench.command("rewrite", "@fuse", dump, "-o", fused, repeats=repeats)
        agree(int(bench.command("query", "Attention(...)", fused, "--count", repeats=1).output), LAYERS, peer)
        yield faster(
            f"`@fuse` on a 12-layer BERT, {width} wide, file to file", ours.seconds, peer, seconds, target
        )
        dump.unlink()
        fused.unlink()


GROUPS_WITH_PEERS = {"peers-fusing": fusing}
