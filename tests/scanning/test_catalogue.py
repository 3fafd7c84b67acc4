"""Each idiom is found once, fused or spelled out, with its parts, and what only looks like it is not."""

import pytest
from block_cases import FOUND, NOT_FOUND
from formulas import counts, graph, model
from onnx import TensorProto, helper
from support import named

import logicmatch
from logicmatch.facts import operations

CENTRED = "d = x - mean(x); "
HALVES = "x1, x2 = Split(x, axis=-1, num_outputs=2); "
PROJECTED = "q = x @ Wq; k = x @ Wk; v = x @ Wv; "
ATTENDED = "y = Softmax(q @ k * 0.5) @ v"
NORMED = "y = BatchNormalization({}, w, b, b_mean, w_variance)"

# The idiom, its parts as `part` or `part=value`, and a model that holds one instance.
FUSED = [
    ("attention", "q k v mask", "y = Attention(q, k, v, mask)"),
    ("attention", "q k v", "y = com.microsoft.MultiHeadAttention(q, k, v, num_heads=1)"),
    ("softmax", "x", "y = Softmax(x)"),
    ("layer_norm", "x weight=w bias=b", "y = LayerNormalization(x, w, b)"),
    ("layer_norm", "weight=w", "y = com.microsoft.SkipLayerNormalization(x, r, w)"),
    ("rms_norm", "x weight=w", "y = RMSNormalization(x, w)"),
    ("gelu", "x", "y = Gelu(x)"),
    ("silu", "x", "y = com.microsoft.QuickGelu(x, alpha=1.0)"),
    ("rope", "x cos sin", "y = RotaryEmbedding(x, cos, sin)"),
    ("linear", "x weight=W bias=b", "y = Gemm(x, W, b)"),
    ("linear", "x weight=W", "y = x @ W"),
    ("qkv", "x q k v wq=W", "q, k, v = Split(x @ W, axis=-1, num_outputs=3); y = Attention(q, k, v)"),
    ("residual", "x branch=h", "h = x @ W; y = com.microsoft.SkipLayerNormalization(h, x, w)"),
]
SPELLED_OUT = [
    ("attention", "q k v", ATTENDED),
    ("attention", "q k v mask", "y = Cast(Softmax((q * 0.7) @ (k * 0.7) + mask), to=1) @ v"),
    ("attention", "q k v mask", "p = Softmax(Where(mask, q @ k / 2, -1e9)); y = Where(IsNaN(p), 0, p) @ v"),
    ("attention", "q k v", "e = Exp(Tanh(q @ k / 30) * 30); y = e / sum(e) @ v"),
    ("attention", "q k v y", "p = Softmax(q @ k); y = p @ v; dv = Transpose(p * keep) @ (y * 2)"),
    ("attention", "q k=keys v", "keys = Concat(W_cache, k @ W, axis=0); y = Softmax(q @ keys) @ v"),
    ("softmax", "x", "e = Exp(x - max(x)); y = e / sum(e)"),
    ("softmax", "x", "y = Exp(x) * Reciprocal(sum(Exp(x)))"),
    ("softmax", "x", "e = Exp(x - max(x)); y = e / sum(Where(m, e, 0))"),
    ("softmax", "x", "y = Exp(x - ReduceLogSumExp(x, [-1]))"),
    ("layer_norm", "x weight=w bias=b", CENTRED + "y = d / Sqrt(mean(d ** 2) + 1e-5) * w + b"),
    ("layer_norm", "x weight=w", CENTRED + "y = d * (w / Sqrt(Max(mean(x * x) - mean(x) ** 2, 0) + 1e-5))"),
    ("layer_norm", "x", CENTRED + "y = d * (sum(d * d) / 4 + 1e-5) ** -0.5"),
    ("layer_norm", "x weight=w", CENTRED + "y = w * d / (Sqrt(mean(d * d) * 4 / 3) + 1e-6)"),
    ("layer_norm", "x", CENTRED + "y = d / Sqrt(Clip(mean(d * d), 1e-5))"),
    (
        "layer_norm",
        "x weight=w bias=b",
        CENTRED + "k = w / Sqrt(mean(d * d) + 1e-5); y = x * k + (b - mean(x) * k)",
    ),
    ("layer_norm", "x weight=w bias=b", CENTRED + "y = RMSNormalization(d, w) + b"),
    ("rms_norm", "x weight=w", "y = w * (x * (1 / Sqrt(mean(x ** 2) + 1e-6)))"),
    ("rms_norm", "x", "y = Cast(x, to=1) / Sqrt(sum(Cast(x, to=1) ** 2) * 0.25 + 1e-6)"),
    ("rms_norm", "x weight=w", "y = x / (ReduceL2(x, [-1]) * 0.5 + 1e-8) * w"),
    ("gelu", "x", "y = x * (Erf(x / 1.4142135) + 1) * 0.5"),
    ("gelu", "x", "y = 0.5 * (x + x * Erf(0.70703125 * x))"),
    ("gelu", "x", "y = 0.5 * x * (1 + Tanh(0.79788 * (x + 0.044715 * x ** 3)))"),
    ("gelu", "x", "y = x * ((Tanh(0.79788 * x * (1 + 0.044715 * x * x)) + 1) / 2)"),
    ("gelu", "x", "y = x * Sigmoid(1.59577 * (x + 0.044715 * x * x * x))"),
    ("silu", "x", "y = Sigmoid(1 * x) * x"),
    ("silu", "x", "y = x / (1 + Exp(-x))"),
    ("gated_mlp", "x w_gate=Wg w_up=Wu w_down=Wd", "g = x @ Wg; y = (g * Sigmoid(g) * (x @ Wu)) @ Wd"),
    ("gated_mlp", "x w_gate=Wg w_up=Wu w_down=Wd", "y = ((x @ Wu + bu) * Gelu(x @ Wg + bg)) @ Wd + bd"),
    (
        "gated_mlp",
        "x w_gate=W w_down=Wd",
        "g, u = Split(x @ W, axis=-1, num_outputs=2); y = (Gelu(g) * u) @ Wd",
    ),
    ("gated_mlp", "x w_gate=Kg w_up=Ku w_down=Kd", "y = (Gelu(x @ Kg) * (x @ Ku)) @ Kd"),
    ("rope", "x cos sin", HALVES + "y = x * cos + Concat(-x2, x1, axis=-1) * sin"),
    ("rope", "x cos sin", HALVES + "y = Concat(x1 * cos - x2 * sin, x2 * cos + x1 * sin, axis=-1)"),
    ("rope", "x cos sin", HALVES + "y = Concat(x1 * cos + x2 * -sin, x1 * sin + x2 * cos, axis=-1)"),
    ("linear", "x weight=W bias=b", "y = b + x @ Transpose(W)"),
    ("qkv", "x q k v wq=Wq wk=Wk wv=Wv", PROJECTED + ATTENDED),
    (
        "qkv",
        "x q k v wq=Wq wk=Wk wv=Wv",
        PROJECTED + "s = Sqrt(1 / Sqrt(Cast(Shape(q, start=-1), to=1))); y = Softmax((q * s) @ (k * s)) @ v",
    ),
    ("conv_bn", "x weight=K", NORMED.format("Conv(x, K)")),
    ("conv_bn", "x weight=K", "y = (Conv(x, K) - C_mean) / Sqrt(C_variance + 1e-5) * C_scale + C_shift"),
    ("residual", "x branch=h", "h = Relu(x @ W) @ W2; y = h + x"),
]
LOOKALIKES = [
    ("attention", "y = Relu(q @ k) @ v"),
    ("attention", "y = Softmax(x @ W) @ W2"),
    ("attention", "y = Softmax(q @ k) * v"),
    ("attention", "y = LogSoftmax(q @ k) @ v"),
    ("softmax", "d = x - max(x); y = d - Log(sum(Exp(d)))"),
    ("softmax", "y = Exp(x) / sum(Exp(z))"),
    ("softmax", "e = Exp(x); y = e / mean(e)"),
    ("softmax", "y = Exp(x - ReduceLogSumExp(z, [-1]))"),
    ("softmax", "y = Attention(q, k, v)"),
    ("layer_norm", "d = x - mean(x, [2, 3]); y = d / Sqrt(mean(d * d, [2, 3]) + 1e-5)"),
    ("layer_norm", CENTRED + "y = d / Sqrt(mean(d * d) + 1e-5) * C"),
    ("layer_norm", "d = x - mean(x, [0]); y = d / Sqrt(mean(d * d, [0]) + 1e-5) * w"),
    ("layer_norm", CENTRED + "y = d / Sqrt(sum(d * d) + 1e-5)"),
    ("layer_norm", CENTRED + "y = d / Sqrt(mean(x * x) + 1e-5)"),
    ("layer_norm", "y = InstanceNormalization(x, w, b)"),
    ("layer_norm", CENTRED + "y = (mean(style) + 1) * (d / Sqrt(mean(d * d) + 1e-5)) + max(style)"),
    ("rms_norm", CENTRED + "y = d / Sqrt(mean(d ** 2) + 1e-5) * w"),
    ("rms_norm", CENTRED + "t = Transpose(d); y = t / Sqrt(mean(t * t, [0]) + 1e-5)"),
    ("rms_norm", CENTRED + "y = RMSNormalization(d, w)"),
    ("rms_norm", "y = x / Sqrt(sum(x * x) + 1e-6)"),
    ("rms_norm", "y = x / Sqrt(sum(x * x) / 3 + 1e-6)"),
    ("rms_norm", "y = x / (Sqrt(sum(x * x)) * 0.1 + 1e-6)"),
    ("rms_norm", "y = x / Clip(ReduceL2(x, [-1]), 1e-12) * w"),
    ("rms_norm", "y = z / Sqrt(mean(x * x) + 1e-6)"),
    ("gelu", "y = x * Sigmoid(1.702 * x)"),
    ("gelu", "y = x * (Erf(x / 2) + 1) * 0.5"),
    ("gelu", "y = z * (Erf(x / 1.4142135) + 1) * 0.5"),
    ("gelu", "y = 0.5 * x * (1 + Tanh(x))"),
    ("silu", "y = x * Sigmoid(1.702 * x)"),
    ("silu", "y = com.microsoft.QuickGelu(x, alpha=1.702)"),
    ("silu", "y = x * Sigmoid(x @ W)"),
    ("silu", "y = x * Sigmoid(Transpose(x))"),
    ("gated_mlp", "y = Gelu(x @ Wg) @ Wd"),
    ("gated_mlp", "y = (Gelu(x @ Wg) * 2) @ Wd"),
    ("gated_mlp", "y = (Sigmoid(x @ Wg) * (x @ Wu)) @ Wd"),
    ("gated_mlp", "y = (Gelu(x @ Wg) * (z @ Wu)) @ Wd"),
    ("gated_mlp", "y = (Gelu(x @ Wg) + x @ Wu) @ Wd"),
    ("rope", HALVES + "y = x * cos + Concat(x2, x1, axis=-1) * sin"),
    ("rope", HALVES + "y = z * cos + Concat(-x2, x1, axis=-1) * sin"),
    ("rope", HALVES + "y = Concat(x1 * cos + x2 * sin, x2 * cos + x1 * sin, axis=-1)"),
    ("linear", "y = Relu(x) @ Relu(z) + b"),
    ("linear", "y = x * w + b"),
    ("qkv", PROJECTED + "y = q + k + v"),
    ("qkv", "q = x @ Wq; k = z @ Wk; v = z @ Wv; " + ATTENDED),
    ("conv_bn", NORMED.format("Relu(Conv(x, K))")),
    ("conv_bn", "y = InstanceNormalization(Conv(x, K), w, b)"),
    ("residual", "y = x + Relu(x)"),
    ("residual", "y = x + z @ W"),
    ("residual", "y = x * (x @ W)"),
]


@pytest.mark.parametrize(
    ("idiom", "parts", "text", "fused"), [(*row, row in FUSED) for row in FUSED + SPELLED_OUT]
)
def test_an_instance_is_found_once_with_its_parts(idiom, parts, text, fused):
    (instance,) = logicmatch.scan(graph(text), only=idiom)
    expected = {part.partition("=")[0]: part.rpartition("=")[2] for part in parts.split()}
    assert {part: instance.bindings[part].name for part in expected} == expected
    assert instance.fused == fused


@pytest.mark.parametrize(("idiom", "text"), LOOKALIKES)
def test_a_lookalike_is_not_found(idiom, text):
    assert idiom not in counts(graph(text))


def test_every_idiom_has_a_spelling_and_a_lookalike_here():
    spelled, alike = ({row[0] for row in rows} for rows in (SPELLED_OUT + FOUND, LOOKALIKES + NOT_FOUND))
    assert spelled == alike == set(operations.table().idioms)


@pytest.mark.parametrize(("idiom", "text"), {idiom: text for idiom, _, text in SPELLED_OUT}.items())
def test_the_engines_agree(idiom, text):
    by_clingo, by_datalog = (
        named(logicmatch.find(f"@{idiom}", graph(text), engine=engine)) for engine in ("clingo", "datalog")
    )
    assert by_clingo == by_datalog != []


def test_an_idiom_counts_those_that_it_is_made_of():
    found = counts(graph(PROJECTED + ATTENDED))
    assert found == {"attention": 1, "softmax": 1, "linear": 3, "qkv": 1}


@pytest.mark.parametrize(
    "text", ["y = RMSNormalization(x, w, epsilon=1e-3)", "y = x / Sqrt(mean(x * x) + 1e-3)"]
)
def test_epsilon_and_the_axis_are_uniform(text):
    assert list(logicmatch.find("ml.rms_norm(x, eps=approx(1e-3), axis=-1)", graph(text)))
    assert not list(logicmatch.find("ml.rms_norm(x, eps=approx(1e-5))", graph(text)))


def test_an_instance_lists_the_noise_between_its_steps():
    (instance,) = logicmatch.scan(graph("y = x * Cast(Sigmoid(x), to=1); z = Relu(y)"))
    assert [op.kind for op in instance.ops] == ["Sigmoid", "Cast", "Mul"]


@pytest.mark.parametrize(
    ("text", "idioms"),
    [
        ("d = x - mean(x, [1]); y = d / Sqrt(mean(d ** 2, [1]) + 1e-6)", {"layer_norm": 1}),
        ("d = x - mean(x, [3]); y = d / Sqrt(mean(d * d, [3]) + 1e-6) * w", {"layer_norm": 1}),
        ("e = Exp(x - max(x, [1])); y = e / sum(e, [1])", {"softmax": 1}),
        ("d = x - mean(x, [2, 3]); y = d / Sqrt(mean(d * d, [2, 3]) + 1e-5)", {}),
        ("d = x - Unsqueeze(mean(x, [1], keepdims=0), [1]); y = d / Sqrt(mean(d * d, [1]) + 1e-6) * C", {}),
    ],
)
def test_only_the_inputs_need_a_rank(text, idioms):
    assert counts(logicmatch.load(model(text))) == idioms


def test_an_axis_counts_from_either_end_where_a_rank_is_worked_out():
    untyped = logicmatch.load(model("y = mean(Exp(x - 1), [1])"))
    found = {
        axis: len(list(logicmatch.find(f"ml.reduce_mean(e, axis={axis})", untyped))) for axis in (1, -3, -1)
    }
    assert found == {1: 1, -3: 1, -1: 0}


def with_arguments(text, **shapes):
    """Its weights are arguments too, as XLA has them."""
    onnx = model(text)
    for argument in onnx.graph.input:
        argument.CopyFrom(
            helper.make_tensor_value_info(argument.name, TensorProto.FLOAT, shapes[argument.name])
        )
    return logicmatch.load(onnx, infer=True)


@pytest.mark.parametrize(
    "layer",
    [
        "Einsum(x, u{0}, equation='bsd,dhk->bshk') + a{0}",
        "Transpose(Reshape(x @ Reshape(u{0}, [8, 8]), [2, 5, 2, 4]), perm=[0, 1, 2, 3]) + a{0}",
    ],
)
def test_weights_and_biases_by_head_may_be_arguments(layer):
    text = "".join(f"{name} = {layer.format(name)}; " for name in "qkv")
    text += (
        "p = Softmax(Einsum(q, k, equation='bshk,bthk->bhst')); y = Einsum(p, v, equation='bhst,bthk->bshk')"
    )
    shapes = {f"u{name}": [8, 2, 4] for name in "qkv"} | {f"a{name}": [2, 4] for name in "qkv"}
    heads = with_arguments(text, x=[2, 5, 8], **shapes)
    assert counts(heads) == {"attention": 1, "softmax": 1, "linear": 3, "qkv": 1}
    assert [one.bindings["bias"].name for one in logicmatch.scan(heads, only="linear")] == ["aq", "ak", "av"]


@pytest.mark.parametrize("scores", ["q @ k", "Squeeze(q, [0]) @ Squeeze(k, [0])"])
def test_a_lone_attention_on_arguments_has_no_layers(scores):
    shapes = {"q": [1, 5, 8], "k": [1, 8, 5], "v": [1, 5, 8], "mask": [5, 5]}
    lone = with_arguments(f"y = Softmax({scores} * 0.5 + mask) @ v", **shapes)
    assert counts(lone) == {"attention": 1, "softmax": 1}
    assert not counts(with_arguments("y = q @ k + mask", **shapes))


def test_matrices_that_are_arguments_are_told_by_the_scaling():
    shapes = {name: [4, 4] for name in "qkv"}
    assert "linear" not in counts(with_arguments(ATTENDED, **shapes))
    for router in ("y = Softmax(q @ k)", "y = Softmax(q @ k * 0.5)"):
        assert counts(with_arguments(router, **shapes))["linear"] == 1


def test_a_similarity_of_two_inputs_is_no_layer():
    text = "y = max(Einsum(q, d, equation='bqe,cke->bcqk'))"
    assert not counts(with_arguments(text, q=[2, 5, 8], d=[3, 6, 8]))


def test_an_rms_norm_may_follow_a_centring_along_another_axis():
    text = "t = Transpose(x - mean(x), perm=[0, 2, 1]); y = t / Sqrt(mean(t * t) + 1e-5)"
    assert counts(with_arguments(text, x=[2, 8, 5])) == {"rms_norm": 1}
