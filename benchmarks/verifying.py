"""Checks in comments against a query, and `diff --run` against two plain runs."""

from collections.abc import Iterator

from linting import REAL_MODELS
from measuring import HERE, Bench, Row, agree, within

FIVE_CHECKS = """
// MATCH-LABEL: @fold
// MATCH: arith.addi(x, 1)
// MATCH: arith.muli(x, 1)
// MATCH-NOT: arith.subi(...)
// MATCH-COUNT-2: arith.addi(a, b)
// MATCH-COUNT-2: arith.constant()
"""
WRONG_GELU = 'y = ml.gelu(x); assert glob(name(y), "*layer.3*"); replace(y, com.microsoft.QuickGelu(x))'


def comment_checks(bench: Bench) -> Iterator[Row]:
    checks, dump = bench.folder / "checks.mlir", HERE.parent / "examples" / "fold.mlir"
    checks.write_text(FIVE_CHECKS)
    verified, query = bench.command("verify", checks, dump), bench.command("query", "arith.addi(x, 1)", dump)
    agree(verified.output.splitlines()[-1], "6 checks on 1 dump: 6 passed, 0 failed", "the dump")
    yield within("`verify`, five checks in comments", verified.seconds, "a tiny query", query.seconds, 1.5)


def running(bench: Bench) -> Iterator[Row]:
    old, new = (
        bench.peer("onnxslim", "fetch", *REAL_MODELS["MiniLM"])[1]["answer"],
        bench.folder / "wrong.onnx",
    )
    bench.command("rewrite", WRONG_GELU, old, "-o", new, repeats=1)
    plain = sum(bench.peer("plain_run", model, repeats=bench.repeats)[0].seconds for model in (old, new))
    ours = bench.command("diff", old, new, "--run")
    agree(ours.output.count("the numbers part at `/encoder/layer.3/"), 1, "the change")
    yield within("`diff --run`, MiniLM", ours.seconds, "two plain runs", plain, 5)


GROUPS = {"comment-checks": comment_checks}
GROUPS_WITH_PEERS = {"peers-running": running}
