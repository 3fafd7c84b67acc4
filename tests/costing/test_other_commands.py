"""Costs in `scan`, `passes`, `diff`, suites, patterns and rules."""

import json

import pytest
from support import DUMPS, EXAMPLES, onnx_graph, onnx_text, run

import logicmatch

COST = DUMPS / "cost"


def rows(table):
    return {line[2:].split()[0]: line for line in table.splitlines()[2:]}


def test_scan_stars_only_what_can_be_fused_and_matters():
    table = rows(run("scan", EXAMPLES / "llama.relax").out)
    assert [name for name, line in table.items() if line.startswith("*")] == ["attention", "rope"]
    short = rows(run("scan", EXAMPLES / "llama.relax", "--tie", "seq == 1", "--tie", "past == 1").out)
    assert not short["rope"].startswith("*")


def test_scan_has_a_row_for_dear_ops_in_no_idiom():
    assert "98%    47%  15 ops in no idiom" in rows(run("scan", EXAMPLES / "resnet.onnx").out)["conv"]


def test_scan_gives_each_instance_its_cost():
    out = run("scan", COST / "cnn.onnx", "--only", "linear", "--json").out
    assert [json.loads(line)["product_flops"] for line in out.splitlines()] == [2 * 2 * 6 * 10]


def test_passes_says_which_pass_saved_work():
    records = map(json.loads, run("passes", EXAMPLES / "mlp_passes.log", "--cost", "--json").out.splitlines())
    saved = {one["title"]: one["cost_added"]["flops"] for one in records if one["cost_added"]}
    assert {title: flops for title, flops in saved.items() if flops} == {"EliminateCommonSubexpr": -128}


@pytest.mark.parametrize(("kind", "added"), [("MatMul", "32*n"), ("my.Kernel", None)])
def test_diff_says_what_was_added_only_where_all_is_known(tmp_path, kind, added):
    for name, last in (("old", "y = Identity(t)"), ("new", f"y = {kind}(t, w)")):
        (tmp_path / name).write_text(onnx_text("float[n,4] x, w", "float[n,4] y", "t = MatMul(x, w)", last))
    words = ["diff", tmp_path / "old", tmp_path / "new", "--cost"]
    result = run(*words, "--json")
    total = next(one for one in map(json.loads, result.out.splitlines()) if one["change"] == "cost")
    assert (result.status, total["name"], total["added"]["flops"]) == (1, "total", added)
    assert ("+64" if added else "lower bounds") in run(*words, "--dim", "n=2").out


@pytest.mark.parametrize(
    ("dump", "keys", "status", "words"),
    [
        ("resnet.onnx", "max_flops = 801536\ndims = { batch = 1 }", 0, "1 passed"),
        ("resnet.onnx", "max_flops = 801535\ndims = { batch = 1 }", 1, "Conv: 786,816"),
        ("resnet.onnx", "max_bytes = 1e5\nties = ['batch == 1']", 1, "at most 100,000 bytes"),
        ("resnet.onnx", "max_weights = 2e4", 0, "1 passed"),
        ("resnet.onnx", "max_weights = 1e4", 1, "bytes of weights"),
        ("resnet.onnx", "max_flops = 1e12", 2, "sizes are open: batch"),
        ("resnet.onnx", "max_flops = '2G'", 2, "must be a number"),
        ("resnet.onnx", "allowed_ops = ['*']\ndims = { batch = 1 }", 2, "only bounds on cost"),
        ("control_flow.onnxtxt", "max_flops = 1e12", 2, "how many trips"),
        ("mlp_passes.log", "max_flops = 1e12", 2, "one state"),
        (COST / "cnn.mlir", "max_weights = 1e12", 2, "marks none"),
    ],
)
def test_a_suite_bounds_the_cost(tmp_path, dump, keys, status, words):
    (tmp_path / "suite.toml").write_text(f"[[check]]\n{keys}\n")
    result = run("verify", tmp_path / "suite.toml", EXAMPLES / dump)
    assert (result.status, words in result.out + result.err) == (status, True), result


def test_a_bound_does_not_pass_over_an_unknown_op(tmp_path):
    (tmp_path / "suite.toml").write_text("[[check]]\nmax_flops = 1e12\n")
    result = run("verify", tmp_path / "suite.toml", "-", stdin=onnx_text("x", "y", "y = my.Kernel(x)"))
    assert (result.status, "my.Kernel" in result.err) == (2, True)


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("y = _(...); assert flops(y) > 16", ["t"]),
        ("y = _(...); assert bytes(y) == 128", ["z"]),
        ("y = ml.linear(x, w, b); assert flops(y) == 128 + 16", ["u"]),
    ],
)
def test_a_pattern_reads_costs(pattern, names, engine):
    nodes = "w = Constant<value = float[4,4] {1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6}>()", "t = MatMul(x, w)"
    graph = onnx_graph(
        "x", "z", *nodes, "b = Constant<value = float[4] {1,2,3,4}>()", "u = Add(t, b)", "z = Exp(u)"
    )
    assert [match["y"].name for match in logicmatch.find(pattern, graph, engine=engine)] == names


def test_an_open_size_leaves_a_pattern_undecided():
    words = ["query", "y = Conv(...); assert flops(y) > 1e5", EXAMPLES / "resnet.onnx", "--count"]
    assert "15 places are undecided" in run(*words).err
    assert run(*words, "--tie", "batch == 1000") == (0, "15\n", "")


def test_rules_read_costs(tmp_path):
    (tmp_path / "dear.lp").write_text(
        "match(op(Op), Flops) :- ml_share(Op, flops, Part), Part > 300000, ml_cost(Op, product_flops, Flops)."
    )
    result = run("query", "--rules", tmp_path / "dear.lp", COST / "cnn.onnx")
    assert result.out.endswith("match(/net/net.8/ConvTranspose_output_0, 147456)\n")
