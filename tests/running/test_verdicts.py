"""`--check` catches wrong rules, and passes right ones."""

import re

import numpy
import onnx
import pytest
from support import DUMPS, EXAMPLES, onnx_text, run, run_process

from logicmatch import Comparison, DivergenceError, LogicmatchError, load, load_patterns, partition, rewrite
from logicmatch.running.runner import Runner

MAX = "y = Relu(x); replace(y, Max(x, 0))"


def model(inputs, outputs, nodes, opset=18, **reading):
    """`k:float=1,2` in `nodes` is a constant."""
    nodes = re.sub(r"(\w+):(\S+?)=([^;]+)", r"\1 = Constant<value = \2 {\3}>()", nodes)
    return load(onnx_text(inputs, outputs, *nodes.split("; "), opset=opset), **reading)


def passes(rule, graph, compare=True):
    try:
        outcome = rewrite(rule, graph, compare=compare)
    except DivergenceError:
        return False
    assert outcome.applied
    return True


def vector(dtype, nodes, length=8, result=None):
    return model(f"{dtype}[{length}] x", f"{result or dtype}[{length}] y", nodes)


@pytest.mark.parametrize("name", sorted(path.stem for path in (DUMPS / "rules" / "sound").glob("*.lm")))
def test_an_unsound_rule_fails_and_its_twin_passes(name):
    def checked(folder):
        path = DUMPS / "rules" / folder / name
        return rewrite(
            load_patterns(path.with_suffix(".lm")), load(path.with_suffix(".onnxtxt")), compare=True
        )

    assert checked("sound").applied
    with pytest.raises(LogicmatchError):
        checked("unsound")


@pytest.mark.parametrize(
    ("dtype", "nodes", "rule"),
    [
        ("float", "l:float=0; h:float=6; y = Clip(x, l, h)", "Clip(x, 0, _); replace(y, Relu(x))"),
        ("float", "l:float=0; h:float=1e9; y = Clip(x, l, h)", "Clip(x, 0, _); replace(y, Relu(x))"),
        ("float", "k:float=0.01; h:float=6; m = Mul(x, k); y = Min(m, h)", "Min(x, _); replace(y, x)"),
        (
            "float",
            "k:float=0.1; g = Greater(x, k); y = Cast<to=1>(g)",
            "Greater(a, b); replace(y, GreaterOrEqual(a, b))",
        ),
        ("float", "y = Round(x)", "Round(x); replace(y, Floor(Add(x, 0.5)))"),
        ("float", "e:float=1e-6; a = Abs(x); s = Add(a, e); y = Log(s)", "Add(a, _); replace(y, a)"),
        ("float", "y = Softplus(x)", "Softplus(x); replace(y, Log(Add(1, Exp(x))))"),
        ("float", "y = Neg(x)", "Neg(x); replace(y, Cast(Cast(Neg(x), to=10), to=1))"),
        ("float", "h = Cast<to=10>(x); n = Neg(h); y = Cast<to=1>(n)", "Neg(x); replace(y, Mul(x, -1.02))"),
        ("float", "h = Cast<to=10>(x); f = Cast<to=1>(h); y = Neg(f)", "Neg(x); replace(y, Mul(x, -1.002))"),
        ("float", "r = Relu(x); l = Log(x); s = ReduceSum(l); y = Add(r, s)", "Relu(x); replace(y, Neg(x))"),
        ("float16", "l:float16=0; h:float16=17920; y = Clip(x, l, h)", "Clip(x, 0, _); replace(y, Relu(x))"),
        ("bfloat16", "f = Cast<to=1>(x); r = Relu(f); y = Cast<to=16>(r)", "Relu(x); replace(y, Abs(x))"),
        ("int64", "y = Mul(x, x)", "Mul(x, x); replace(y, Identity(x))"),
        ("int64", "y = Abs(x)", "Abs(x); replace(y, Identity(x))"),
        ("int32", "k:int32=4; y = Mod(x, k)", "Mod(x, k); replace(y, Mod(x, k, fmod=1))"),
        (
            "int64",
            "k:int64=50256; e = Equal(x, k); n = Neg(x); y = Where(e, n, x)",
            "Where(_, _, x); replace(y, x)",
        ),
        ("int64", "m = Cast<to=6>(x); y = Cast<to=7>(m)", "Cast(Cast(x)); replace(y, Identity(x))"),
        ("float", "k:float=2000; m = Mul(x, k); y = Softmax(m)", "Mul(x, k); replace(y, Mul(Abs(x), k))"),
        ("uint8", "k:uint8=200; y = Min(x, k)", "Min(x, _); replace(y, Identity(x))"),
    ],
)
def test_wrong_rules_are_caught(dtype, nodes, rule):
    assert not passes(f"y = {rule}", vector(dtype, nodes))


@pytest.mark.parametrize("dtype", ["float16", "float", "double"])
@pytest.mark.parametrize(
    ("nodes", "rule"),
    [
        ("y = Tanh(x)", "Tanh(x); replace(y, Sub(Mul(2, Sigmoid(Mul(2, x))), 1))"),
        ("y = Sigmoid(x)", "Sigmoid(x); replace(y, Reciprocal(Add(1, Exp(Neg(x)))))"),
        ("y = Softmax(x)", "Softmax(x); replace(y, Div(e := Exp(Sub(x, ReduceMax(x))), ReduceSum(e)))"),
        (
            "e = Exp(x); s = ReduceSum(e); y = Div(e, s)",
            "Div(e := Exp(x), ReduceSum(e)); replace(y, Softmax(x))",
        ),
        ("s = Sin(x); y = Div(x, s)", "Div(a, b); replace(y, Mul(a, Reciprocal(b)))"),
        (
            "n = Neg(x); a = Exp(x); b = Exp(n); y = Mul(a, b)",
            "Mul(Exp(a), Exp(b)); replace(y, Exp(Add(a, b)))",
        ),
        (
            "s = Sigmoid(x); m = Div(x, s); y = Floor(m)",
            "Sigmoid(x); replace(y, Reciprocal(Add(1, Exp(Neg(x)))))",
        ),
    ],
)
def test_true_rules_pass_at_every_scale(dtype, nodes, rule):
    assert passes(f"y = {rule}", vector(dtype, nodes, 500))


def test_an_epsilon_outside_the_root():
    nodes = "e:float=1e-12; q = Mul(x, x); m = ReduceMean(q); r = Sqrt(m); d = Add(r, e); y = Div(x, d)"
    assert not passes("y = Add(Sqrt(m), e); replace(y, Sqrt(Add(m, e)))", vector("float", nodes))


def test_the_narrowest_dtype_inside_sets_the_tolerance():
    nodes = "a:float16=16896; b:float16=18176; h = Cast<to=10>(x); d = Div(h, a); m = Mul(d, b); y = Cast<to=1>(m)"
    rule = "y = Mul(Div(x, a), b); replace(y, Mul(x, const(value(b) / value(a))))"
    assert passes(rule, vector("float", nodes, 64))
    assert not passes(rule, vector("float", nodes, 64), Comparison(rtol=1e-6, atol=0))


def test_a_quantiser_does_not_turn_rounding_into_a_fault():
    nodes = "k:float=3; d = Div(x, k); q, s, z = DynamicQuantizeLinear(d); y = DequantizeLinear(q, s, z)"
    graph, rule = vector("float", nodes, 200_000), "y = Div(x, k); replace(y, Add(Mul(x, Reciprocal(k)), {}))"
    assert "agrees up to rounding" in rewrite(rule.format(0), graph, compare=True).checked
    with pytest.raises(DivergenceError, match="The first changed value that differs is `d`"):
        rewrite(rule.format(0.001), graph, compare=True)


def test_the_largest_error_and_the_inputs_are_shown(tmp_path):
    numpy.save(tmp_path / "x.npy", numpy.array([-1, -5, 2], "float32"))
    text = onnx_text("float[3] x", "float[3] y", "y = Abs(x)")

    def check(rule):
        return run("rewrite", rule, "-", "--dry-run", "--check", "--input", f"x={tmp_path}/x.npy", stdin=text)

    failed = check("y = Abs(x); replace(y, Relu(x))").err
    assert "2 of 3 elements differ; the largest error is 5, where [1] was 5, and is 0" in failed
    assert "`x` float32[3] = -1 -5 2" in failed
    assert (
        "the largest error in 1 run is 5e-05, in `y`"
        in check("y = Abs(x); replace(y, Mul(Abs(x), 1.00001))").out
    )


@pytest.mark.parametrize("draw", ["RandomNormalLike(b)", "Bernoulli(s)", "Dropout(b, p, t)"])
def test_random_ops_draw_the_same_before_and_after(draw):
    nodes = f"p:float=0.5; t:bool=1; a = Neg(x); b = Neg(a); s = Sigmoid(b); n = {draw}; y = Add(b, n)"
    graph = vector("float", nodes)
    assert passes("y = Neg(Neg(x)); replace(y, x)", graph)
    assert not passes("y = Neg(Neg(x)); replace(y, Abs(x))", graph)
    assert partition("Add(b, _(...))", graph, compare=True).applied


def test_two_draws_are_not_one():
    graph = vector("float", "a = RandomNormalLike(x); b = RandomNormalLike(x); y = Add(a, b)")
    assert not passes("y = Add(a, b); replace(y, Add(a, a))", graph)


@pytest.mark.parametrize(
    ("dtype", "hiding"),
    [
        ("bool", "m = Where(keep, zero, low)"),
        ("bool", "m = Where(keep, low, zero)"),
        ("int64", "f = Cast<to=1>(keep); n = Sub(one, f); m = Mul(n, low)"),
        ("float", "n = Sub(one, keep); m = Mul(n, low)"),
    ],
)
def test_masks_are_valid_and_hide_something(dtype, hiding):
    nodes = f"zero:float=0; one:float=1; low:float=-3.4028235e38; c:float=0.5; {hiding}; "
    nodes += "t = Transpose<perm=[0,1,3,2]>(k); s = MatMul(q, t); u = Mul(s, c); "
    nodes += "a = Add(u, m); p = Softmax(a); y = MatMul(p, k)"
    graph = model(f"float[B,1,S,4] q, float[B,1,S,4] k, {dtype}[B,1,S,S] keep", "float[B,1,S,4] y", nodes, 23)
    rule = "y = MatMul(Softmax(Add(Mul(MatMul(q, _), _), m)), k); replace(y, Attention(q, k, k{}))"
    assert passes(rule.format(", m"), graph)
    assert not passes(rule.format(""), graph)


def test_indices_stay_in_range_while_other_integers_do_not():
    nodes = "t:int64[5]=1,2,3,4,5; g = Gather(t, i); a = Abs(x); y = Add(g, a)"
    graph = model("int64[8] i, int64[8] x", "int64[8] y", nodes)
    assert not passes("y = Abs(x); replace(y, Min(Abs(x), 100))", graph)
    assert not passes("y = Gather(t, i); replace(y, Gather(t, Min(i, 3)))", graph)
    assert passes("y = Abs(x); replace(y, Max(x, Neg(x)))", graph)


def test_inputs_that_are_sizes_stay_small_and_valid():
    nodes = "z:float=0; o:float=1; r = Range(z, n, o); s = ReduceSum(r); v = Reshape(x, to); a = Add(v, s); y = Relu(a)"
    assert passes(MAX, model("float n, float[6] x, int64[2] to", "float[A,B] y", nodes))


CACHE = "float[past] c, float[seq] x, float[total] m", "float[total] y"
JOINED = "j = Concat<axis=0>(c, x); s = Shape(m); r = Reshape(j, s); a = Add(r, m); y = Relu(a)"


@pytest.mark.parametrize("ties", [[], ["total == past + seq"], ["total - seq == past", "past == 100*seq"]])
def test_a_mask_that_spans_a_cache(ties):
    assert passes(MAX, model(*CACHE, JOINED, ties=ties))


@pytest.mark.parametrize(
    ("ties", "fixed", "holds"),
    [
        (["a == 3*b + c"], {}, lambda a, b, c: a == 3 * b + c),
        (["a == b*c"], {"a": 35}, lambda a, b, c: a == b * c == 35),
        (["a % 16 == 0", "b == a // 4"], {}, lambda a, b, c: a % 16 == 0 and b == a // 4 > 0),
        (["a == b + c"], {"a": 3000, "c": 1}, lambda a, b, c: (a, b, c) == (3000, 2999, 1)),
    ],
)
def test_sizes_obey_ties(ties, fixed, holds, tmp_path):
    graph = model("float[a] x, float[b] u, float[c] v", "float[a] y", "y = Relu(x)", ties=ties)
    for trial in Runner(graph, tmp_path, fixed, {}).trials:
        assert holds(*map(len, trial.feeds.values()))


def test_ties_that_no_sizes_obey():
    with pytest.raises(LogicmatchError, match="no sizes that obey"):
        passes(
            MAX, model(*CACHE, JOINED, ties=["total == past + seq"]), Comparison(dims={"total": 2, "seq": 5})
        )


def test_a_rule_that_is_wrong_only_for_a_size_of_one():
    graph = model("float[n,1] x", "float[n] y", "a:int64[1]=1; y = Squeeze(x, a)")
    assert not passes("y = Squeeze(x, _); replace(y, Squeeze(x))", graph)


@pytest.mark.parametrize("seed", ["0", "2"])
def test_the_verdict_does_not_depend_on_the_hash_seed(seed, tmp_path):
    text = onnx_text('float["batch-size",4] x, float["a+b",4] u', 'float["batch-size",4] y', "y = Abs(x)")
    (tmp_path / "m.onnxtxt").write_text(text)
    words = "rewrite", "y = Abs(x); replace(y, Relu(x))", "m.onnxtxt", "--dry-run", "--check"
    done = run_process(*words, cwd=tmp_path, PYTHONHASHSEED=seed)
    assert (done.status, done.err) == (
        1,
        run(*words[:2], "-", *words[3:], stdin=text).err.replace("<stdin>", "m.onnxtxt"),
    )
    assert "of 28 elements" in run(*words[:2], "-", *words[3:], "--dim", "batch-size=7", stdin=text).err


def test_nothing_compared_is_no_pass():
    graph = model("x", "y, z", "o:float=-1; a = Abs(x); n = Sub(o, a); y = Log(n); z = Relu(x)")
    with pytest.raises(LogicmatchError, match="the output `y` held no finite number"):
        rewrite("y = Log(a); replace(y, Sqrt(a))", graph, compare=True)
    assert passes(MAX, graph)


@pytest.mark.parametrize(("test", "is_reached"), [("Less", True), ("Greater", False)])
def test_a_branch_that_no_run_reaches_is_no_pass(test, is_reached):
    branches = "then_branch = a () => (float[4,4] t) { t = Relu(x) }, "
    branches += "else_branch = b () => (float[4,4] e) { e = Neg(x) }"
    nodes = f"k:float=2; s = ReduceMax<keepdims=0>(x); n = Sin(s); p = {test}(n, k); y = If (p) <{branches}>"
    if is_reached:
        assert passes(MAX, model("x", "y", nodes))
    else:
        with pytest.raises(LogicmatchError, match="no run reached `a`"):
            passes(MAX, model("x", "y", nodes))


def test_branches_that_hold_only_calls_are_seen_to_run():
    graph = load(EXAMPLES / "control_flow.onnxtxt")
    assert len(partition("(Relu | LeakyRelu | Tanh)(_)", graph, compare=True).applied) == 5


def test_a_branch_inside_a_function_is_seen_to_run():
    text = onnx_text("x, bool p", "y", "y = local.f(x, p)").replace('["" : 18]', '["" : 18, "local" : 1]')
    text += """<domain: "local", opset_import: ["" : 18]> f (x, p) => (y) { y = If (p) <
        then_branch = a () => (float[4,4] t) { t = Relu(x) }, else_branch = b () => (float[4,4] e) { e = Neg(x) }> }"""
    assert passes(MAX, load(text))
    assert not passes("y = Relu(x); replace(y, Abs(x))", load(text))


@pytest.mark.parametrize("suffix", [".textproto", ".json"])
def test_onnxs_other_text_forms_are_written_back(suffix, tmp_path):
    source, target = tmp_path / f"in{suffix}", tmp_path / f"out{suffix}"
    onnx.save(onnx.parser.parse_model(onnx_text("x", "y", "y = Relu(x)")), source)
    assert run("rewrite", MAX, source, "-o", target, "--check").status == 0
    assert onnx.load(target).graph.node[-1].op_type == "Max"
