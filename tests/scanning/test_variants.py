"""Rarer spellings of the idioms, their attributes, and what is not exact where the dump states too little.

No shape is inferred here. An input whose name starts with `u` has no rank, one with `d` has a last axis of
symbolic size, and one with `m` holds truth values.
"""

import formulas
import pytest
from onnx import TensorProto
from support import DUMPS

import logicmatch

EXACT, INEXACT, NONE = [True], [False], []


def graph(text):
    model = formulas.model(text)
    for given in model.graph.input:
        tensor = given.type.tensor_type
        if given.name[0] == "u":
            tensor.ClearField("shape")
        elif given.name[0] == "d":
            tensor.shape.dim[3].dim_param = "width"
        elif given.name[0] == "m":
            tensor.elem_type = TensorProto.BOOL
    return logicmatch.load(model)


SCORES = "s = q @ Transpose(k, perm=[0, 1, 3, 2]); "
WIDTH = "n = Cast(Gather(Shape(d), [3]), to=1); "
CENTRED = WIDTH + "c = d - mean(d); r = mean(c * c); "
HALVES = "a = Slice(x, [0], [2], [3]); e = Slice(x, [2], [4], [3]); "
QUARTERS = "a = Slice(x, [0], [1], [3]); e = Slice(x, [1], [2], [3]); "
PAIRS = "a = Slice(x, [0], [4], [3], [2]); e = Slice(x, [1], [4], [3], [2]); "
LAYER = "{0} @ W{1} + b{1}"
QKV = "; ".join(f"{name} = {LAYER.format('{0}', name)}" for name in "qkv") + "; "
LENGTH = "Sqrt(sum(x * x))"
CONV = "c = Conv(t, K); "

ACTIVATIONS = [
    ("@gelu", "y = x * (Erf(x * 0.70711) * 0.5 + 0.5)", EXACT),
    ("@gelu", "y = x * (Erf(x * 0.70711) * 0.6 + 0.5)", NONE),
    (
        "ml.gelu(x, approximate='tanh')",
        "y = 0.5 * x * (1.0 + Tanh((x * x * 0.044715 + 1.0) * 0.79788 * x))",
        EXACT,
    ),
    ("@gelu", "y = 0.5 * x * (1.0 + Erf(x / Pow(2.0, 0.5)))", EXACT),
    ("@gelu", "y = 0.5 * x * (1.0 + Erf(x * (Neg(-0.70711) + 0.0)))", EXACT),
    ("@silu", "y = x * (0.5 + Tanh(x / 2.0) / 2.0)", EXACT),
    ("@silu", "y = x * (0.5 + Tanh(x) / 2.0)", NONE),
    ("@silu", "y = x / (1.0 + Exp(0.0 - (0.0 + x)))", EXACT),
    (
        "ml.erf(x)",
        "c = Clip(x, -3.8, 3.8); s = c * c; y = Clip(c * (s * (s * 0.1 + 0.2) + 1.12838)"
        " / (s * (s * 0.1 + 0.5) + 1.0), -1.0, 1.0)",
        EXACT * 2,
    ),
]
SOFTMAXES = [
    ("@softmax", "g = max(x); e = Exp(x - Where(m, g, 0.0)); y = e / sum(e)", EXACT),
    ("@softmax", "g = max(x); e = Exp(x - Where(m, 0.0, g)); y = e / sum(e)", EXACT),
    ("@softmax", "g = max(x); y = Exp(x - (Log(sum(Exp(x - g))) + g))", EXACT),
    ("@softmax", "p = Exp(x - Log(sum(Exp(x)))); y = p * sum(z)", NONE),
    ("@softmax", "e = Exp(u - max(u)); y = e / sum(e)", EXACT),
    ("ml.softmax(x, axis=1)", "e = Exp(u); y = e / sum(e, [1])", EXACT),
    ("@softmax", "e = Exp(u); y = e / Unsqueeze(sum(e, [1], keepdims=0), [1])", INEXACT),
    ("@softmax", "e = Exp(x); y = e / sum(e, Cast(z, to=7))", INEXACT),
    ("@softmax", "e = Exp(x); r = Reshape(e, [2, 4, 4, 2, 2]); y = r / sum(r)", INEXACT),
    ("@softmax", "y = Softmax(x, mystery=1)", INEXACT),
    ("@softmax", "e = Exp(Reshape(x, [1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 4, 4, 4])); y = e / sum(e)", INEXACT),
]
NORMS = [
    ("ml.rms_norm(x, eps_floor=1)", "y = x / Sqrt(Clip(mean(x * x), 0.1, 1e999))", EXACT),
    ("@rms_norm", "y = x / Sqrt(Clip(mean(x * x), 0.1, 9.0))", NONE),
    ("ml.rms_norm(x, w, offset=1)", "y = x / Sqrt(mean(x * x) + 0.1) * (w + 1.0)", EXACT),
    ("ml.rms_norm(x, w, eps=None)", "y = x / Sqrt(mean(x * x) + b) * w", EXACT),
    ("ml.rms_norm(x, eps=0)", f"y = x / {LENGTH} * 2.0", EXACT),
    ("@rms_norm", f"y = x / {LENGTH} * 3.0", NONE),
    ("@rms_norm", "y = x / (Sqrt(sum(Abs(x) ** 2.0)) * 0.5)", EXACT),
    ("@rms_norm", "y = d / (Sqrt(sum(d * d)) * 0.5)", INEXACT),
    ("@rms_norm", "y = d / Sqrt(sum(d * d) * 0.25 + 0.1)", INEXACT),
    ("@rms_norm", WIDTH + "y = d / Sqrt(sum(d * d) / n + 0.1)", EXACT),
    ("@rms_norm", "y = x / Sqrt(mean(x * x) + 0.1) * Reshape(w, Cast(z, to=7))", INEXACT),
    ("@rms_norm", "y = u / Sqrt(mean(u * u, [1]) + 0.1) * C", INEXACT),
    ("@rms_norm", "y = x / Sqrt(mean(x * x) + 0.1) * Unsqueeze(u, [0])", INEXACT),
    ("@layer_norm", "c = u - mean(u, [1]); y = c / Sqrt(mean(c * c, [1]) + 0.1)", EXACT),
    ("@layer_norm", "c = u - mean(u, [1]); y = c / Sqrt(mean(c * c, [-1]) + 0.1)", INEXACT),
    ("ml.layer_norm(x, correction=1)", CENTRED + "y = c / Sqrt(r * 1.3333 + 0.1)", INEXACT),
    ("ml.layer_norm(x, correction=1)", CENTRED + "y = c / Sqrt(r * n / (n - 1.0) + 0.1)", INEXACT),
    ("ml.variance(x, correction=0)", "c = x - mean(x); y = mean(c * c)", EXACT),
    ("@layer_norm", "a = mean(x); c = x - a; g = w / Sqrt(mean(c * c) + 0.1); y = x * g - a * g", EXACT),
    (
        "@layer_norm",
        "a = mean(x); c = x - a; g = w / Sqrt(mean(c * c) + 0.1); y = x * g + (b + Neg(a * g))",
        EXACT,
    ),
    ("ml.layer_norm(x, axes=[-2, -1])", "y = LayerNormalization(u, W, axis=-2)", EXACT),
    ("ml.reduce_sum(x, axes=[0, 1, 2, 3, 4])", "y = ReduceSum(Unsqueeze(x, [0]))", EXACT),
    ("@conv_bn", CONV + "y = (c - C1) / Sqrt(C2 + 0.1)", EXACT),
    ("@conv_bn", CONV + "y = c * (C1 / Sqrt(C2 + 0.1)) + C3", EXACT),
    ("@conv_bn", CONV + "y = (c - C1) * C2 * C3 + C4", EXACT),
    ("@conv_bn", CONV + "y = (c - C1) * C2 + C3", EXACT),
    ("ml.variance(x, correction=1)", "c = x - mean(x); y = sum(c * c) / 3.0", EXACT),
    ("ml.layer_norm(x)", "y = LayerNormalization(RMSNormalization(x - mean(x), w), w)", EXACT * 2),
    ("ml.rms_norm(x); assert not is_const(x)", "y = RMSNormalization(x - mean(x), w)", EXACT),
    ("@conv_bn", CONV + "y = BatchNormalization(c + C1, w1, b1, w2, w3)", EXACT),
    ("@conv_bn", "y = BatchNormalization(Conv(t, u), w1, b1, w2, w3)", INEXACT),
]
ATTENTIONS = [
    ("ml.attention(q, k, v, reordered=1)", SCORES + "y = Softmax(Clip(s, -9.0, 9.0)) @ v", EXACT),
    (
        "ml.attention(q, k, v, reordered=1)",
        SCORES + "y = Slice(Softmax(Concat(s, z, axis=3)), [0], [4], [3]) @ v",
        EXACT,
    ),
    (
        "ml.attention(q, k, v, reordered=0, scale=0.5)",
        SCORES + "h = s * 0.5; y = Softmax(h - max(h)) @ v",
        EXACT,
    ),
    ("ml.attention(q, k, v, reweighted=1)", SCORES + "y = (Softmax(s) / z) @ v", EXACT),
    ("ml.attention(q, k, v, reweighted=1)", SCORES + "y = Clip(Softmax(s), 0.0, 0.9) @ v", EXACT),
    ("ml.attention(q, k, v, reweighted=1)", SCORES + "y = Where(m, 0.0, Softmax(s)) @ v", EXACT),
    (
        "ml.attention(q, k, v, reweighted=0)",
        SCORES + "y = Where(Equal(Abs(max(s)), 9.0), 0.0, Softmax(s)) @ v",
        EXACT,
    ),
    ("ml.attention(q, k, v, dropout=None)", SCORES + "y = Dropout(Softmax(s), 0.1, m) @ v", INEXACT),
    (
        "ml.attention(q, k, v, m, mask_inverted=1, fill=-9)",
        SCORES + "y = Softmax(Where(m, -9.0, s)) @ v",
        EXACT,
    ),
    ("ml.attention(q, k, v, reordered=1)", SCORES + "e = Exp(s); y = (e / sum(Where(m, e, 0.0))) @ v", EXACT),
    ("@attention", WIDTH + "y = Softmax((d / Sqrt(n)) @ (k * Sqrt(n))) @ v", EXACT),
    ("@attention", "y = Softmax(Relu(u1) @ Relu(u2), axis=3) @ Relu(u3)", INEXACT),
    ("@attention", SCORES + "y = Softmax(s, mystery=1) @ v", INEXACT),
    ("@attention", "y = Softmax(Einsum(q, k, equation='...qd,...kd->...qk')) @ v", EXACT),
    ("@attention", "y = Softmax(Einsum(q, k, equation='...qd,...kd->...qk'), axis=1) @ v", NONE),
    ("@attention", SCORES + "y = Einsum(Softmax(s), v, equation='b...k,b...kd->b...d')", INEXACT),
    ("@attention", SCORES + "y = Softmax(s) @ Relu(w)", EXACT),
    ("@attention", SCORES + "y = Softmax(s) @ (w1 @ Relu(z))", EXACT),
    ("@attention", "y = Softmax(Reshape(q @ k, [128])) @ Relu(z)", NONE),
    ("ml.softmax(ml.scaled(s, f))", SCORES + "y = Softmax(s * z) @ v", EXACT),
    ("ml.masked(s, m, -9)", SCORES + "y = Softmax(Where(m, s, -9.0)) @ v", EXACT),
    (
        "@attention",
        SCORES + "h = s * 0.5; e = Exp(Where(m, (s - max(s)) * 0.5, h - max(h))); y = (e / sum(e)) @ v",
        EXACT,
    ),
]
ROPES = [
    ("ml.rope(x, reversed=1)", HALVES + "y = x * cos - Concat(-e, a, axis=3) * sin", EXACT),
    (
        "ml.rope(x, rotary_width=None)",
        QUARTERS + "y = Slice(x, [0], [2], [3]) * u1 + Concat(-e, a, axis=3) * u2",
        EXACT,
    ),
    (
        "ml.rope(x, rotary_width=None, half_width=1)",
        QUARTERS + "y = Concat(a * u1 - e * u2, e * u1 + a * u2, Slice(x, [2], [4], [3]), axis=3)",
        EXACT,
    ),
    (
        "ml.rope(x, interleaved=1)",
        PAIRS
        + "y = x * cos + Reshape(Concat(Unsqueeze(-e, [4]), Unsqueeze(a, [4]), axis=4), [0, 4, 4, 4]) * sin",
        EXACT,
    ),
    (
        "@rope",
        PAIRS
        + "y = x * cos + Reshape(Concat(Unsqueeze(-e, [3]), Unsqueeze(a, [3]), axis=3), [0, 4, 4, 4]) * sin",
        NONE,
    ),
    (
        "ml.rope(x, interleaved=1, rotary_width=None)",
        "a = Slice(x, [0], [2], [3], [2]); e = Slice(x, [1], [2], [3], [2]);"
        " y = Concat(a * u1 - e * u2, e * u1 + a * u2, axis=3)",
        EXACT,
    ),
    (
        "ml.rope(x, interleaved=1)",
        "x = Reshape(z, [2, 4, 8, 2]); " + QUARTERS + "y = Concat(a * u1 - e * u2, e * u1 + a * u2, axis=3)",
        EXACT,
    ),
    (
        "ml.rope(x, axis=-1)",
        "a, e = Split(u, axis=-1, num_outputs=2); y = u * u1 + Concat(-e, a, axis=-1) * u2",
        INEXACT,
    ),
    (
        "@rope",
        "n = Slice(Shape(x), [-1], [9]); h = n * [2] / [4]; a = Slice(x, [0], h, [3]); e = Slice(x, h, [4], [3]);"
        " y = x * cos + Concat(-e, a, axis=3) * sin",
        EXACT,
    ),
]
LAYERS = [
    ("@qkv", QKV.format("x") + "y = Softmax(Clip(q, -1.0, 1.0) @ k) @ v", EXACT),
    ("@qkv", QKV.format("x") + "y = Softmax(Concat(q, x @ W4, axis=2) @ k) @ v", EXACT),
    (
        "ml.qkv(x, packed=1)",
        "p = Identity(Reshape(x @ W, Shape(x))); q, k, v = Split(p, axis=1, num_outputs=3); y = Softmax(q @ k) @ v",
        EXACT,
    ),
    ("@gated_mlp", "g, p = Split(x @ Relu(z), axis=3, num_outputs=2); y = (g * Sigmoid(g) * p) @ W", EXACT),
    ("@residual", "y = x + Hardmax(x) @ W", EXACT),
    ("@residual", "h = x @ W1; y = x + (h + Relu(h))", EXACT),
    ("ml.product(ml.pow(x, approx(3)), z)", "y = x * x * z * x", EXACT),
    (
        "ml.rms_norm(x, w, eps=None)",
        "y = RMSNormalization(x, w, epsilon=0.1) + x / Sqrt(mean(x * x) + b) * w",
        EXACT,
    ),
    ("ml.add(ml.mul(ml.matmul(x, w), 1), b)", "y = Gemm(W1, W2, transB=1) * 1.0 + b", EXACT),
    ("ml.scaled(x, f)", WIDTH + "y = x * (n * n)", EXACT),
    ("@conv_bn", "y = BatchNormalization(Einsum(t, W, equation='bihw,oi->bohw'), w1, b1, w2, w3)", EXACT),
    ("ml.concat(a, b, axis=1)", "y = Concat(x, z, axis=1)", EXACT),
    ("ml.gather(a, b, axis=1)", "y = Gather(x, [0], axis=1)", EXACT),
    ("ml.product(a, b)", "y = (x ** 4.0) * 0.0", NONE),
    ("@qkv", "q = x @ W1; k = x @ W2; v = MatMul(x, W3, mystery=1); y = Softmax(q @ k) @ v", INEXACT),
    ("ml.add(ml.linear(x, w), p)", "p = x @ W; y = (p + b) + p", EXACT),
    (
        "ml.mul(ml.gelu(x), ml.erf(_)); assert uses(x) > 0",
        "e = Erf(x * 0.70711); y = 0.5 * x * (1.0 + e) * e",
        EXACT,
    ),
]


@pytest.mark.parametrize(
    ("pattern", "text", "exact"), [*ACTIVATIONS, *SOFTMAXES, *NORMS, *ATTENTIONS, *ROPES, *LAYERS]
)
def test_a_formula(pattern, text, exact):
    assert [match.is_exact for match in logicmatch.find(pattern, graph(text))] == exact


def fx(*lines, inputs='x: "f32[2, 4, 4, 4]", z: "f32[4, 4]"'):
    body = "".join(f"        {line.replace('aten.', 'torch.ops.aten.')}\n" for line in lines)
    return (
        f"class GraphModule(torch.nn.Module):\n    def forward(self, {inputs}):\n{body}        return (y,)\n"
    )


def over_its_sum(*steps):
    """exp(x) over its sum along the last axis, with these steps from `e` to `r` before the sum."""
    total = "s = aten.sum.dim_IntList(r, [-1], True)"
    return fx("e = aten.exp.default(x)", *steps, total, "y = aten.div.Tensor(e, s)")


def hlo(*lines, before=""):
    adder = "add {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = f32[] add(a, b)\n}\n"
    return f"HloModule m\n{adder}{before}ENTRY main {{\n" + "".join(f" {line}\n" for line in lines) + "}\n"


def turned_in_memory(axis):
    return hlo(
        "x = f32[4,4]{1,0} parameter(0)",
        "zero = f32[] constant(0)",
        "e = f32[4,4]{1,0} exponential(x)",
        "t = f32[4,4]{0,1} bitcast(e)",
        "s = f32[4]{0} reduce(t, zero), dimensions={0}, to_apply=add",
        f"b = f32[4,4]{{1,0}} broadcast(s), dimensions={{{axis}}}",
        "ROOT y = f32[4,4]{1,0} divide(e, b)",
    )


SILU_KERNEL = """{0} {{
 p = f32[4] parameter(0)
 g = f32[4] logistic(p)
 m = f32[4] multiply(p, g)
 ROOT r = f32[4] {1}(m)
}}
"""
OTHER_IRS = [
    ("@softmax", over_its_sum("f = aten.movedim.int(e, 1, 3)", "r = aten.movedim.int(f, 3, 1)"), EXACT),
    ("@softmax", over_its_sum("r = aten.movedim.int(e, 1, 3)"), NONE),
    (
        "@softmax",
        over_its_sum("f = aten.flatten.using_ints(e, 1, 2)", "r = aten.view.default(f, [2, 4, 4, 4])"),
        EXACT,
    ),
    (
        "@softmax",
        over_its_sum("n = aten.sym_size.int(z, -1)", "r = aten.view.default(e, [2, 4, 4, n])"),
        INEXACT,
    ),
    (
        "ml.rms_norm(x, w, eps=None)",
        fx("n = aten.item.default(z)", "y = aten.rms_norm.default(x, [4], z, n)"),
        EXACT,
    ),
    ("ml.softmax(x); assert rank(x) == 4", fx("y = aten.softmax.int(x, -1, torch.float64)"), EXACT),
    ("@softmax", DUMPS / "meaning" / "computed_transpose.pbtxt", NONE),
    ("@conv_bn", DUMPS / "meaning" / "channels_last.pbtxt", EXACT),
    ("@softmax", turned_in_memory(0), EXACT),
    ("@softmax", turned_in_memory(1), NONE),
    (
        "ml.log(ml.exp(x))",
        hlo(
            "x = f32[4] parameter(0)",
            "p = pred[4] parameter(1)",
            "n = f32[] constant(nan)",
            "b = f32[4] broadcast(n), dimensions={}",
            "e = f32[4] exponential(x)",
            "c = f32[4] select(p, e, b)",
            "ROOT y = f32[4] log(c)",
        ),
        EXACT,
    ),
    (
        "@silu",
        hlo(
            "x = f32[4] parameter(0)",
            "a = f32[4] fusion(x), kind=kLoop, calls=first",
            "b = f32[4] fusion(x), kind=kLoop, calls=second",
            "ROOT y = f32[4] add(a, b)",
            before=SILU_KERNEL.format("first", "sine") + SILU_KERNEL.format("second", "cosine"),
        ),
        EXACT,
    ),
    (
        "ml.rope(x, as_complex=1)",
        fx(
            "c = aten.view_as_complex.default(x)",
            "m = aten.mul.Tensor(c, z)",
            "y = aten.view_as_real.default(m)",
            inputs='x: "f32[4, 4, 2]", z: "c64[4, 4]"',
        ),
        EXACT,
    ),
    ("ml.reduce_sum(ml.square(x), axis=-1)", DUMPS / "meaning" / "rms_softmax_width64.hlo.txt", EXACT),
]


@pytest.mark.parametrize(("pattern", "dump", "exact"), OTHER_IRS, ids=range(len(OTHER_IRS)))
def test_a_spelling_of_another_ir(pattern, dump, exact):
    assert [match.is_exact for match in logicmatch.find(pattern, logicmatch.load(dump))] == exact
