"""A rewrite by meaning puts back what its match looked through, or says what it would lose."""

import pytest
from onnx_runs import assert_same_numbers, body
from support import DUMPS, onnx_graph, run

import logicmatch

MEANING = DUMPS / "meaning"
ATTENTION = "y = ml.attention(q, k, v); replace(y, Attention(q, k, v))"
SCALED_ATTENTION = "y = ml.attention(q, k, v, scale=s); replace(y, Attention(q, k, v, scale=s))"
LAYER_NORM = "y = ml.layer_norm(x, w, b, eps=e, axis=-1); replace(y, LayerNormalization(x, w, b, epsilon=e))"
RMS_NORM = "y = ml.rms_norm(x, w, eps=e, axis=-1); replace(y, RMSNormalization(x, w, epsilon=e))"


@pytest.mark.parametrize(
    ("rule", "dump"),
    [
        ("y = ml.add(a, a); replace(y, Mul(a, 2.0))", "outer"),
        (ATTENTION, "attention_over_heads"),
        (ATTENTION, "attention_axis0"),
        (LAYER_NORM, "norm_drops_axis"),
        (RMS_NORM, "ml_rms_wrong_count"),
        (RMS_NORM, "row_gain"),
        ("y = ml.softmax(x, axis=-1); replace(y, Softmax(x, axis=-1))", "ml_softmax_bound"),
        ("y = ml.softmax(x, axis=1); replace(y, Softmax(x, axis=1))", "ml_softmax_op11"),
    ],
)
def test_a_lookalike_is_no_match(rule, dump):
    outcome = logicmatch.rewrite(rule, logicmatch.load(MEANING / f"{dump}.onnxtxt"))
    assert (outcome.applied, outcome.skipped) == ([], [])


@pytest.mark.parametrize(
    ("rule", "dump", "reason"),
    [
        ("y = ml.linear(x, w, b); replace(y, Gemm(x, w, b))", "ml_linear_left", "layout"),
        ("y = ml.linear(x, w); replace(y, MatMul(x, w))", "ml_linear_nobias", "bias"),
        (ATTENTION, "attention_own_scale", "`scale`"),
        (LAYER_NORM, "eps_outside_root", "`eps_outside`"),
        (LAYER_NORM, "ml_ln_unbiased", "`correction`"),
    ],
)
def test_a_skip_names_what_would_be_lost(rule, dump, reason):
    outcome = logicmatch.rewrite(rule, logicmatch.load(MEANING / f"{dump}.onnxtxt"))
    assert not outcome.applied
    assert reason in outcome.skipped[0].reason


@pytest.mark.parametrize(
    ("rule", "dump"),
    [
        (SCALED_ATTENTION, "attn_square"),
        (SCALED_ATTENTION, "attention_own_scale"),
        ("y = ml.relu(ml.add(x, b)); replace(y, Relu(Add(x, b)))", "dropped_scale"),
        ("y = ml.leaky_relu(x, **a); replace(y, LeakyRelu(x, **a))", "ml_leaky"),
        ("y = ml.scaled(x, f); replace(y, Mul(x, f))", "div"),
    ],
)
def test_a_true_rule_keeps_the_numbers(rule, dump):
    outcome = logicmatch.rewrite(rule, logicmatch.load(MEANING / f"{dump}.onnxtxt"))
    assert len(outcome.applied) == 1, outcome.skipped
    assert_same_numbers(outcome)


def test_a_layout_between_two_ops_is_put_back():
    graph = onnx_graph("a", "y", "e = Exp(a)", "t = Transpose(e)", "y = Log(t)")
    outcome = logicmatch.rewrite("y = ml.log(ml.exp(x)); replace(y, Identity(x))", graph)
    assert any("Transpose" in line for line in body(outcome))
    assert_same_numbers(outcome)


def test_a_norms_own_upcast_belongs_to_it():
    graph = logicmatch.load(
        """<ir_version: 10, opset_import: ["" : 23]>
        main (bfloat16[2,4] x, bfloat16[4] w) => (bfloat16[2,4] y)
        <float two = {2}, float eps = {1e-6}, int64[1] last = {-1}> {
          wide = Cast <to = 1> (x)
          square = Pow(wide, two)
          mean = ReduceMean(square, last)
          guarded = Add(mean, eps)
          root = Sqrt(guarded)
          unit = Div(wide, root)
          narrow = Cast <to = 16> (unit)
          y = Mul(w, narrow)
        }"""
    )
    (op,) = logicmatch.rewrite(RMS_NORM, graph).graph.ops
    assert (op.kind, [value.name for value in op.operands]) == ("RMSNormalization", ["x", "w"])


def test_a_silu_that_jax_keeps_in_a_function_is_replaced_at_its_call():
    rule = "y = ml.silu(x); replace(y, my.silu(x))"
    outcome = logicmatch.rewrite(rule, logicmatch.load(MEANING / "silu_call.mlir"), as_facts=True)
    kinds = [op.kind for op in outcome.graph.ops if op.region.function.name == "main"]
    assert kinds == ["stablehlo.tanh", "my.silu", "stablehlo.negate"]


@pytest.mark.parametrize(
    ("pattern", "dump", "count"),
    [
        ("ml.add(ml.exp(x), ml.exp(x))", "twins.onnxtxt", 1),
        ("ml.add(ml.mul(x, 1), 0)", "waste.onnxtxt", 1),
        ("ml.softmax(x, axis=1)", "softmax_opset11.onnxtxt", 0),
        ("ml.softmax(x, axes=[1, 2])", "softmax_opset11.onnxtxt", 1),
        ("@silu", "two_reads.pbtxt", 0),
        ("@softmax", "twice.hlo", 2),
        ("@layer_norm", "layer_norm_eps0.onnxtxt", 1),
        ("@gelu", "gelu_grad.mlir", 1),
        ("@gated_mlp", "gated_mlp_grad.hlo.txt", 1),
    ],
)
def test_counts(pattern, dump, count):
    assert run("query", pattern, MEANING / dump, "--count").out == f"{count}\n"


def test_a_strided_convolution_and_its_batch_norm_are_exact():
    inputs = "float[1,4,8,8] x, float[4,4,3,3] w, float[4] s, float[4] b, float[4] m, float[4] v"
    nodes = "c = Conv <strides = [2, 2]> (x, w)", "y = BatchNormalization(c, s, b, m, v)"
    (instance,) = logicmatch.scan(onnx_graph(inputs, "float[1,4,3,3] y", *nodes))
    assert (instance.idiom, instance.exact) == ("conv_bn", True)


def test_a_training_step_gives_the_forward_instance():
    (match,) = logicmatch.find("@layer_norm", logicmatch.load(MEANING / "layer_norm_grad.mlir"))
    assert match.bindings["y"].name == "%46"


def test_a_gather_of_one_index_is_a_gather_too():
    graph = onnx_graph(
        "a", "float[4] y", "i = Constant <value = int64 {2}> ()", "y = Gather <axis = 1> (a, i)"
    )
    assert_same_numbers(
        outcome := logicmatch.rewrite(
            "y = ml.gather(x, i, axis=n); replace(y, Neg(Gather(Neg(x), i, axis=n)))", graph
        )
    )
    assert len(outcome.applied) == 1
    assert not logicmatch.rewrite("y = ml.gather(x, i); replace(y, Gather(x, i))", graph).applied
