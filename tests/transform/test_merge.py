"""`partition --merge` makes as few regions as close no cycle."""

import json
import random

import pytest
from onnx_runs import assert_same_numbers
from support import EXAMPLES, onnx_graph, run

import logicmatch

SUPPORTED = "def neg():\n    Neg(x)\ndef add():\n    Add(a, b)\n"
SIDES = "then", "else"


def merged(patterns, *nodes, outputs="y"):
    outcome = logicmatch.partition(patterns, onnx_graph("x", outputs, *nodes), merge=True)
    assert_same_numbers(outcome)
    return outcome, [[op.name for op in function.ops] for function in outcome.functions]


@pytest.mark.parametrize("seed", range(12))
def test_there_are_as_many_regions_as_the_most_runs_on_one_path(seed):
    rng, nodes, runs, inside = random.Random(seed), [], {"x": 0}, set()
    for index in range(25):
        kind = rng.choice(["Neg", "Add", "Add", "Tanh", "Max"])
        operands = rng.choices(list(runs)[-6:], k=1 + (kind in ("Add", "Max")))
        inside |= {f"v{index}"} if kind in ("Neg", "Add") else set()
        runs[f"v{index}"] = max(runs[one] + (f"v{index}" in inside and one not in inside) for one in operands)
        nodes.append(f"v{index} = {kind}({', '.join(operands)})")
    outcome, regions = merged(SUPPORTED, *nodes, outputs="v24")
    assert len(regions) == max(runs.values())
    assert sorted(name for region in regions for name in region) == sorted(inside)
    assert (outcome.coverage.ops, outcome.coverage.all_ops) == (len(inside), 25)


def test_a_match_lands_in_one_region_even_if_that_delays_some_of_it():
    nodes = "a = Abs(x)", "n = Neg(x)", "t = Tanh(n)", "y = Mul(a, t)"
    _, regions = merged("def neg():\n    Neg(x)\ndef pair():\n    Mul(Abs(x), t)\n", *nodes)
    assert regions == [["n"], ["a", "y"]]


def test_matches_may_overlap():
    outcome, regions = merged("Neg(Neg(x))", "a = Neg(x)", "b = Neg(a)", "y = Neg(b)")
    assert (regions, len(outcome.applied), outcome.skipped) == ([["a", "b", "y"]], 2, [])


def test_a_supported_op_may_lie_on_a_path_through_a_match():
    nodes = "a = Abs(x)", "n = Neg(a)", "y = Mul(a, n)"
    assert merged("def neg():\n    Neg(x)\ndef pair():\n    Mul(Abs(x), t)\n", *nodes)[1] == [["a", "n", "y"]]


def test_a_match_that_would_close_a_cycle_falls_back_with_that_reason():
    nodes = "a = Abs(x)", "t = Tanh(a)", "m = Mul(a, t)", "y = Neg(m)"
    outcome, regions = merged("def neg():\n    Neg(x)\ndef pair():\n    Mul(Abs(x), t)\n", *nodes)
    reasons = {kind: reason for kind, reason, _ in outcome.coverage.fallbacks}
    assert regions == [["y"]]
    assert "cycle" in reasons["Mul"]
    assert reasons["Tanh"] == "no pattern matches it"


@pytest.mark.parametrize(
    ("pattern", "dump", "output"),
    [("ml.matmul(a, b)", "llama.relax", "out.relax"), ("Relu(x) | Add(a, b)", "resnet.onnx", "out.lp")],
)
def test_the_report_and_the_result_agree(pattern, dump, output, tmp_path):
    done = run("partition", pattern, EXAMPLES / dump, "--merge", "--json", "-o", tmp_path / output)
    report = json.loads(done.out.splitlines()[-1])["coverage"]
    functions = [one for one in logicmatch.load(tmp_path / output).functions if "region" in one.name]
    assert len(functions) == report["regions"] > 1
    assert report["ops"] + sum(len(one["ops"]) for one in report["fallbacks"]) == report["all_ops"]
    assert 0 < report["flops"] < 1


def test_only_the_dearest_branch_counts_in_the_share_of_flops():
    branches = (
        f"{side}_branch = {side}_ () => (float[4,4] {side}_y) {{ {side}_y = Neg(x) }}" for side in SIDES
    )
    graph = onnx_graph("x, bool c", "y", f"y = If(c) <{', '.join(branches)}>")
    assert logicmatch.partition("Neg(x)", graph, merge=True).coverage.flops == 1


def test_a_region_that_the_format_cannot_hold_is_split_and_not_dropped():
    def node(name, kind, *operands, key="T", dtype="FLOAT"):
        inputs = "".join(f'input: "{one}" ' for one in operands)
        return f'node {{ name: "{name}" op: "{kind}" {inputs}attr {{ key: "{key}" value {{ type: DT_{dtype} }} }} }}\n'

    text = node("x", "Placeholder", key="dtype") + node("c", "Placeholder", key="dtype", dtype="BOOL")
    text += node("s", "Switch", "x", "c") + node("a", "Neg", "s") + node("b", "Neg", "a")
    text += node("p", "Neg", "s:1") + node("q", "Neg", "p") + node("y", "Merge", "b", "q")
    outcome = logicmatch.partition("Neg(x)", logicmatch.load(text), merge=True)
    assert [[op.name for op in one.ops] for one in outcome.functions] == [["a", "b"], ["p", "q"]]
    assert outcome.skipped == []
