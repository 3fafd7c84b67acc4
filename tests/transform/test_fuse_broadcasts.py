"""A formula broadcasts a symbolic size that is 1 at run time, so a fused model must do so too."""

import os
import random
import re

import numpy
import onnxruntime
import pytest
from fusing import DOUBLED, GELU, LOWEST, QKV, attention, fused, ints, kinds, number, rms_norm, rotation
from onnx_runs import model_of
from support import DUMPS, EXAMPLES, onnx_text

import logicmatch

pytestmark = pytest.mark.filterwarnings("ignore:the model was converted")

SEEDS = int(os.environ.get("LOGICMATCH_SEEDS", "1"))
PARTS = "float[2,4,3,8] q, float[2,4,5,8] k, float[2,4,5,8] v"
ADDED = "masked = Add (scaled, m)"
LAYER_NORM = [
    *("centre = ReduceMean <axes = [-1]> (x)", "c = Sub (x, centre)"),
    *(node.replace("(x, x)", "(c, c)").replace("(x,", "(c,") for node in rms_norm()[:-1]),
    *("weighted = Mul (normed, w)", "y = Add (weighted, bias)"),
]


def of(name, nodes):
    """The nodes, with another value for their `x`."""
    return [re.sub(r"\bx\b", name, node) for node in nodes]


def einsums():
    nodes = attention(ADDED)
    nodes[1:3] = ['scores = Einsum <equation = "bhsd,bhtd->bhst"> (q, k)']
    return [*nodes[:-1], 'y = Einsum <equation = "bhst,bhtd->bhsd"> (weights, v)']


def grouped(name):
    return [
        *(ints(f"{name}_at", 2), ints(f"{name}_twice", 2, 1, 1), ints(f"{name}_joined", 0, 4, -1, 8)),
        f"{name}1 = Unsqueeze ({name}, {name}_at)",
        f"{name}2 = Expand ({name}1, {name}_twice)",
        f"{name}3 = Reshape ({name}2, {name}_joined)",
    ]


HALVES = [
    *rotation()[:6],
    *("a = Mul (x1, cos)", "b = Mul (x2, sin)", "c = Mul (x2, cos)", "d = Mul (x1, sin)"),
    *("first = Sub (a, b)", "second = Add (c, d)", "y = Concat <axis = -1> (first, second)"),
]
# Each size of an input may become a symbol, unless it ends in `!`.
CASES = {
    "attention": (PARTS, attention()),
    "added mask": (f"{PARTS}, float[2,4,3,5] m", attention(ADDED)),
    "short mask": (f"{PARTS}, float[3,5] m", attention(ADDED)),
    "two masks": (
        f"{PARTS}, bool[2,1!,1!,5] keep, float[4,3,5] m",
        attention(number("low", LOWEST), "once = Where (keep, scaled, low)", "masked = Add (once, m)"),
    ),
    "einsum": (f"{PARTS.replace('5', '5!', 1)}, float[2,1!,3,5] m", einsums()),
    "no heads": (
        "float[2,3,8] q, float[2,5,8] k, float[2,5,8] v, float[2,3,5] m",
        [node.replace("0, 1, 3, 2", "0, 2, 1") for node in attention(ADDED)],
    ),
    "grouped": (
        "float[2,4,3,8!] q, float[2,2!,5,8!] k, float[2,2!,5,8!] v, float[2,1!,3,5] m",
        [*grouped("k"), *grouped("v"), *attention(ADDED, k="k3", v="v3")],
    ),
    "expanded keys": (
        PARTS,
        ["sizes = Shape (v)", "wide = Expand (k, sizes)", *attention(k="wide")],
    ),
    "summed keys": (f"{PARTS}, float[2,4,5,8] more", ["all = Add (k, more)", *attention(k="all")]),
    "rope": ("float[2,4,3,8!] x, float[2,1!,3,4!] angles", rotation(*DOUBLED)),
    "rope by halves": ("float[2,4,3,8!] x, float[2,1!,3,4] cos, float[2,1!,3,4] sin", HALVES),
    "rms norm": ("float[2,3,8] x, float[8] w", rms_norm(-1, "y = Mul (normed, w)")),
    "channels first": ("float[2,4,3] x, float[4,1!] w", rms_norm(1, "y = Mul (normed, w)")),
    "layer norm": ("float[2,3,8] x, float[8] w, float[8] bias", LAYER_NORM),
    "skip norm": (
        "float[2!,3!,8] x, float[8] w, float[8] bias",
        ["skip = Neg (x)", "total = Add (x, skip)", *of("total", LAYER_NORM)],
    ),
    "sum before a norm": (
        "float[2,3,8!] x, float[2,3,8!] z, float[8!] w",
        ["skip = Add (x, z)", "total = Add (x, skip)", *of("total", rms_norm(-1, "y = Mul (normed, w)"))],
    ),
    "bias and GELU": ("float[2,8] x, float[8] bias", ["total = Add (x, bias)", *of("total", GELU)]),
}


def session(data):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(model_of(data).SerializeToString(), options)


def with_symbols(inputs, is_open):
    """The inputs with a symbol for some sizes, and the number that each symbol stands for unless it is 1."""
    sizes = {}

    def named(size):
        if size[2] or not is_open():
            return size[1]
        sizes[name := f"n{len(sizes)}"] = int(size[1])
        return name

    return re.sub(r"(?<=[\[,])(\d+)(!?)", named, inputs), sizes


def assert_alike_at_any_sizes(outcome, sizes, choices):
    before, after = session(bytes(outcome.original.source.data)), session(outcome.data)
    rng = numpy.random.default_rng(0)
    ones = [
        [],
        *([name] for name in sizes),
        *(choices.sample([*sizes], len(sizes) // n) for n in (2, 3) * 30),
    ]
    for narrow in ones:
        feeds, now = {}, sizes | dict.fromkeys(narrow, 1)
        for given in before.get_inputs():
            numbers = rng.normal(size=[now.get(size, size) for size in given.shape])
            feeds[given.name] = numbers > -1 if "bool" in given.type else numbers.astype("float32")
        try:
            (expected,) = before.run(None, feeds)
        except Exception:
            assert narrow
            continue
        (found,) = after.run(None, feeds)
        assert found.shape == expected.shape, narrow
        numpy.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4, err_msg=str(narrow))


def fused_with_symbols(name, rules, is_open):
    inputs, nodes = CASES[name]
    rank = inputs.partition("]")[0].count(",") + 1
    inputs, sizes = with_symbols(inputs, is_open)
    return fused(inputs, f"float[{','.join('?' * rank)}] y", nodes, rules), sizes


@pytest.mark.parametrize("name", CASES)
def test_every_size_may_be_1(name):
    outcome, sizes = fused_with_symbols(name, "@fuse", lambda: True)
    assert outcome.applied
    assert_alike_at_any_sizes(outcome, sizes, random.Random(0))


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("name", CASES)
def test_some_sizes_may_be_1(name, seed):
    choices = random.Random(f"{name} {seed}")
    rules = "@fuse" if seed % 2 else "@fuse_onnxruntime"
    outcome, sizes = fused_with_symbols(name, rules, lambda: choices.random() < 0.4)
    assert outcome.applied or outcome.skipped
    assert_alike_at_any_sizes(outcome, sizes, choices)


def test_an_einsum_that_may_sum_many_values_for_one_key_is_skipped():
    inputs = "float[2,4,3,8] q, float[2,4,t,8] k, float[2,4,u,8] v, float[3,t] m"
    assert "a key for each of `v`" in fused(inputs, "float[2,4,3,8] y", einsums()).skipped[0].reason


def test_a_rule_that_writes_an_idiom_for_another_op_expands_too():
    rule = "y = Mul(RMSNormalization(x, _, epsilon=e), w); replace(y, ml.rms_norm(x, w, eps=e))"
    nodes = ["one = Constant <value = float[1] {1}> ()", "n = RMSNormalization (x, one)", "y = Mul (n, w)"]
    outcome = fused("float[2,u] x, float[4] w", "float[2,4] y", nodes, rule, 23)
    assert outcome.applied
    assert_alike_at_any_sizes(outcome, {"u": 4}, random.Random(0))


@pytest.mark.parametrize(
    ("inputs", "nodes"),
    [
        (f"{QKV}, float[b,1,s,t] m", attention(ADDED)),
        (
            f"{QKV}, float[64,64] table",
            [
                *(ints("none", 0, 0), ints("two", 2), "of_q = Shape (q)", "of_k = Shape (k)"),
                *("rows = Gather (of_q, two)", "columns = Gather (of_k, two)"),
                *("ends = Concat <axis = 0> (rows, columns)", "cut = Slice (table, none, ends)"),
                *("both = Expand (cut, ends)", "m = Neg (both)", *attention(ADDED)),
            ],
        ),
    ],
    ids=["stated", "cut from a table"],
)
def test_sizes_that_are_known_to_agree_get_no_further_ops(inputs, nodes):
    found = kinds(fused(inputs, "float[b,4,s,8] y", nodes))
    assert found["Attention"] == 1 and found["Expand"] == "".join(nodes).count("Expand")


def test_a_tie_shows_that_sizes_agree():
    text = onnx_text(QKV.replace("[b,4,t", "[u,4,t"), "float[b,4,s,8] y", *attention(), opset=14)
    found = kinds(logicmatch.rewrite("@fuse", logicmatch.load(text, ties=["b == u"])))
    assert (found["Attention"], found["Expand"]) == (1, 0)


@pytest.mark.parametrize("dump", [DUMPS / "llama_cached.onnx", EXAMPLES / "bert.onnx"], ids=str)
def test_an_export_s_queries_keys_and_values_are_not_expanded(dump):
    outcome = logicmatch.rewrite("@fuse", logicmatch.load(dump))
    parts = [value for op in outcome.graph.ops_by_kind["Attention"] for value in op.operands[:3]]
    assert len(parts) == 6 and all(value.producer.kind != "Expand" for value in parts)


RELAX_NORM = """@R.function
def main(x: R.Tensor((2, "n"), dtype="float32"), w: R.Tensor(("SIZE",), dtype="float32")):
    n = T.int64()
    m = T.int64()
    with R.dataflow():
        square: R.Tensor((2, n), dtype="float32") = R.multiply(x, x)
        mean: R.Tensor((2, 1), dtype="float32") = R.mean(square, axis=[-1], keepdims=True)
        total: R.Tensor((2, 1), dtype="float32") = R.add(mean, R.const(0.001, "float32"))
        root: R.Tensor((2, 1), dtype="float32") = R.sqrt(total)
        normed: R.Tensor((2, n), dtype="float32") = R.divide(x, root)
        y: R.Tensor((2, n), dtype="float32") = R.multiply(normed, w)
        R.output(y)
    return y
"""


@pytest.mark.parametrize(("size", "is_fused"), [("n", True), ("m", False)])
def test_another_format_skips_what_may_be_broadcast(size, is_fused):
    outcome = logicmatch.rewrite("@fuse", logicmatch.load(RELAX_NORM.replace("SIZE", size)))
    assert bool(outcome.applied) == is_fused
    assert ["`w` may broadcast `x`" in skip.reason for skip in outcome.skipped] == [True] * (not is_fused)
