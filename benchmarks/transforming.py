"""`partition` and `rewrite`: what the check of ONNX output costs, many functions, and very many overlaps."""

import sys
from collections.abc import Iterator

import onnx
from against_peers import CHAIN, FUSE, QKV
from measuring import Bench, Row, agree, within

STANDARD = f"{CHAIN}; replace(y, Max(Gemm(x, w, b), 0))"
_UNCHECKED = (
    "from logicmatch.formats.onnx.write import validity; validity.check = lambda editor: None;"
    "from logicmatch.cli.main import main; main()"
)
_TENSOR = 'R.Tensor((4,), dtype="float32")'


def onnx_functions(count: int) -> str:
    calls = "".join(f"  v{index + 1} = local.f{index}(v{index})\n" for index in range(count))
    header = '<domain: "local", opset_import: ["" : 18]>'
    bodies = "".join(
        f"{header}\nf{index} (x) => (y) {{ e = Exp(x)  y = Neg(e) }}\n" for index in range(count)
    )
    return (
        '<ir_version: 10, opset_import: ["" : 18, "local" : 1]>\n'
        f"main (float[4] v0) => (float[4] v{count}) {{\n{calls}}}\n{bodies}"
    )


def relax_functions(count: int) -> str:
    return "@I.ir_module\nclass Module:\n" + "".join(
        f"    @R.function\n    def f{index}(x: {_TENSOR}) -> {_TENSOR}:\n"
        f"        e: {_TENSOR} = R.exp(x)\n        y: {_TENSOR} = R.negative(e)\n        return y\n\n"
        for index in range(count)
    )


def check(bench: Bench, ops: int = 100_000) -> Iterator[Row]:
    typed, output = bench.dump("onnx", ops), bench.folder / "out.onnx"
    model, untyped = onnx.load(typed, format="protobuf"), bench.folder / "untyped.onnx"
    del model.graph.value_info[:]
    onnx.save(model, untyped)
    for what, rule, dump in (
        ("a custom op", FUSE, typed),
        ("standard ops", STANDARD, typed),
        ("standard ops, with no types stated", STANDARD, untyped),
    ):
        checked = bench.command("rewrite", rule, dump, "-o", output)
        bare = bench.process(sys.executable, "-c", _UNCHECKED, "rewrite", rule, dump, "-o", output)
        agree(checked.output, bare.output, "the unchecked rewrite")
        work = f"`rewrite` to {what}, {ops:,} ops, with ONNX's checker and the new values' types"
        yield within(work, checked.seconds, "without", bare.seconds, 1.3)


def functions(bench: Bench, count: int = 10_000) -> Iterator[Row]:
    formats = (
        ("ONNX", onnx_functions, "Neg(Exp(x))"),
        ("Relax", relax_functions, "relax.negative(relax.exp(x))"),
    )
    for name, maker, pattern in formats:
        times = []
        for size in (count // 10, count):
            dump = bench.folder / f"{maker.__name__}-{size}"
            dump.write_text(maker(size))
            run = bench.command("partition", pattern, dump, "-o", bench.folder / "out")
            agree(run.output.split()[0], f"{size:,}", "the number of functions")
            times.append(run.seconds)
        yield within(
            f"`partition` over {count:,} functions, {name}", times[1], f"{count // 10:,}", times[0], 12
        )


def overlaps(bench: Bench, siblings: int = 600) -> Iterator[Row]:
    query = bench.command("query", CHAIN, bench.dump("onnx", 10_000), "--count")
    run = bench.command("partition", QKV, bench.dump("siblings", siblings), "-o", bench.folder / "out.onnx")
    agree(run.output.split()[0], str(siblings // 3), "the number of triples")
    baseline = "a 10,000-op query"
    yield within(f"`partition` of QKV on {siblings} siblings", run.seconds, baseline, query.seconds, 10)


GROUPS = {"check": check, "functions": functions, "overlaps": overlaps}
