"""`cost` against `scan`, and against itself on a larger model."""

import json
from collections.abc import Iterator

from measuring import Bench, Row, agree, within
from scanning import WIDTH, transformer

TOKENS = 10
# Six projections, and attention's two products.
IN_A_LAYER = 2 * TOKENS * WIDTH * (6 * WIDTH + 2 * TOKENS)


def costing(bench: Bench) -> Iterator[Row]:
    runs = []
    for op_count in (10_000, 100_000):
        dump, layers = transformer(bench, op_count, has_shapes=True)
        repeats = None if op_count == 10_000 else min(bench.repeats, 3)
        counted = bench.command("cost", dump, "--json", "--dim", f"tokens={TOKENS}", repeats=1)
        total = json.loads(counted.output.splitlines()[-1])["total"]
        agree(total["product_flops"], layers * IN_A_LAYER, "the formula")
        runs.append(bench.command("cost", dump, repeats=repeats))
        work = f"`cost`, a {op_count:,}-op transformer with a symbolic size, whole process"
        yield within(
            work, runs[-1].seconds, "`scan`", bench.command("scan", dump, repeats=repeats).seconds, 1.5
        )
    yield within("`cost`, 100,000 ops, whole process", runs[1].seconds, "10,000 ops", runs[0].seconds, 12)


GROUPS = {"costing": costing}
