"""A log of passes against one of its dumps. A ratio is how many times as long the log takes."""

from collections.abc import Iterator

import dumps
from measuring import Bench, Row, agree, within

CHAIN = "y = stablehlo.abs(stablehlo.add(stablehlo.dot_general(x, w), b))"
FUNCTIONS, OPS, PASSES = 50, 200, 100


def mlir_log(passes: int) -> str:
    """Each pass prints the whole module, with one op of one function changed."""
    function = "".join(dumps.mlir(OPS).decode().splitlines(keepends=True)[1:-1])
    functions = [function.replace("@main", f"@f{number}") for number in range(FUNCTIONS)]
    sections = []
    for number in range(passes):
        changed = number % FUNCTIONS
        functions[changed] = functions[changed].replace("stablehlo.exponential", "stablehlo.tanh", 1)
        title = f"// -----// IR Dump After Pass{number} (pass-{number}) //----- //"
        sections.append(f"{title}\nmodule @model {{\n{''.join(functions)}}}\n\n")
    return "".join(sections)


def of_mlir(bench: Bench) -> Iterator[Row]:
    one, many = bench.folder / "one-pass.log", bench.folder / "many-passes.log"
    one.write_text(mlir_log(1))
    many.write_text(mlir_log(PASSES))
    work = f"a log of {PASSES} passes that each change one function of {FUNCTIONS}, {OPS} ops each"
    short, long = (bench.command("passes", CHAIN, path, "--json") for path in (one, many))
    agree(len(long.output.splitlines()), PASSES, "the number of passes")
    yield within(f"`passes`: {work}", long.seconds, "one pass", short.seconds, 10)
    short, long = (bench.command("stats", path) for path in (one, many))
    yield within("`stats`, the same", long.seconds, "one pass", short.seconds, 10)
    short, long = (bench.command("query", CHAIN, path, "--json") for path in (one, many))
    agree(len(long.output.splitlines()), PASSES * len(short.output.splitlines()), "the count")
    yield within(
        f"`query --json`, the same: {PASSES} times the matches", long.seconds, "one pass", short.seconds
    )


def relax_log(passes: int) -> str:
    """Each pass prints the whole module, with one op of one function changed."""
    function = dumps.relax(OPS).decode().split("\n", 2)[2]
    functions = [function.replace("def main", f"def f{number}") for number in range(FUNCTIONS)]
    sections = []
    for number in range(passes):
        changed = number % FUNCTIONS
        functions[changed] = functions[changed].replace("R.nn.relu", "R.nn.gelu", 1)
        sections.append(
            f"After Running Pass: Pass{number}\n@I.ir_module\nclass Module:\n{''.join(functions)}\n"
        )
    return "".join(sections)


def of_relax(bench: Bench) -> Iterator[Row]:
    one, many = bench.folder / "one-relax-pass.log", bench.folder / "many-relax-passes.log"
    one.write_text(relax_log(1))
    many.write_text(relax_log(PASSES))
    short, long = (bench.command("stats", path) for path in (one, many))
    agree(f"{PASSES} modules" in long.output, True, "the number of passes")
    work = f"`stats`: a Relax log of {PASSES} passes that each change one function of {FUNCTIONS}"
    yield within(work, long.seconds, "one pass", short.seconds, 10)


GROUPS = {"mlir-log": of_mlir, "relax-log": of_relax}
