"""The rows for Paddle agree with its ops' declarations, and their nodes give the numbers that it does."""

import re
from functools import cache
from pathlib import Path

import numpy
import pytest
from typed_interpreter import assert_same_numbers

import logicmatch
from logicmatch.facts import library
from logicmatch.meaning.dialects import SHARED
from logicmatch.meaning.solving import Grounding

paddle = pytest.importorskip("paddle")
functional, ops = paddle.nn.functional, paddle._C_ops

FILE = "vocabulary/paddle.lp"
QUOTED = set(re.findall(r'"([^"\n]*)"', library.encoding(FILE)))


@cache
def declared():
    """Each op's operands, and the defaults of its attributes, from the headers that Paddle installs."""
    folder = Path(paddle.__file__).parent / "include/paddle/fluid/pir/dialect/operator/ir"
    found = {}
    for text in "".join((folder / name).read_text() for name in ("pd_op.h", "manual_op.h")).split("\nclass "):
        if name := re.search(r'return "(pd_op\.\w+)"', text):
            build = re.search(r"void Build\(.*", text)
            defaults = dict(re.findall(r"(\w+)=(\{[^}]*\}|[^,)]+)", build[0] if build else ""))
            found[name[1]] = re.findall(r"(\w+)\(\) \{ return operand_source", text), defaults
    return found


def test_each_row_is_of_a_declared_op():
    assert {word for word in QUOTED if word.startswith("pd_op.")} - declared().keys() == {"pd_op."}


def test_operands_have_their_declared_names():
    text = "".join(map(library.encoding, (*SHARED, FILE)))
    for atom in Grounding(text).texts("signature", 2):
        kind, index, name = re.fullmatch(r'signature\("(.*)",\((\d+),"(.*)"\)\)', atom).groups()
        operands, attributes = declared()[kind]
        assert operands[int(index) :][:1] == [name] or name in attributes, atom


def test_an_attribute_whose_default_is_not_empty_is_mentioned():
    empty = r'false|0(\.0f?)?|""|\{(0, )*0?\}|.*UNDEFINED'
    unmentioned = {
        (kind, key)
        for kind in QUOTED & declared().keys()
        for key, default in declared()[kind][1].items()
        if not re.fullmatch(empty, default) and key not in QUOTED
    }
    # A pad's mode is a text, and the rows of the others account for every attribute.
    assert {kind for kind, _ in unmentioned} <= {"pd_op.quantize_linear", "pd_op.dequantize_linear"}


CUBE, IMAGE, ROW, SQUARE = (4, 4, 4), (2, 4, 4, 4), (4,), (4, 4)
CASES = {
    "products": (lambda a, b: paddle.matmul(a, b, True) - paddle.matmul(a, b, False, True), CUBE, CUBE),
    "addmm": (lambda a, b, c: paddle.addmm(a, b, c, 0.5, 3.0), SQUARE, SQUARE, SQUARE),
    "linear": (lambda x, w, b: ops.linear_v2(x, w, b, True), CUBE, SQUARE, ROW),
    "einsum": (lambda a, b: ops.einsum([a, b], "ibk,kjb->jib")[0], CUBE, CUBE),
    "convolution": (lambda x, w: functional.conv2d(x, w, groups=2), IMAGE, (4, 2, 2, 2)),
    "channels last": (lambda x, w: functional.conv2d(x, w, data_format="NHWC"), IMAGE, (4, 4, 2, 2)),
    "transposed": (functional.conv2d_transpose, IMAGE, (4, 4, 2, 2)),
    "scales": (lambda x: paddle.scale(x, 2, 3, False) * (1 - x) + paddle.add_n([x, -x / 3]), CUBE),
    "whole numbers": (lambda x: ops.divide((x * 9).astype("int32"), (x * 0 + 4).astype("int32")), CUBE),
    "rectifiers": (
        lambda x: functional.leaky_relu(x, 0.3) + functional.elu(x, 2) * functional.relu6(x * 9),
        CUBE,
    ),
    "hard": (lambda x: functional.hardsigmoid(x) + functional.hardswish(x) * functional.hardtanh(x), CUBE),
    "soft": (lambda x: functional.softplus(x) + functional.mish(x) * functional.swish(x), CUBE),
    "gelus": (lambda x: (functional.gelu(x, True) - functional.gelu(x)) * 100, CUBE),
    "softmax": (lambda x: functional.softmax(x, 1) * functional.log_softmax(x, 0), CUBE),
    "swiglu": (lambda x: ops.swiglu(x, None), CUBE),
    "reductions": (lambda x: x.max(1, True) * x.mean((0, 2)) + x.sum() - x.prod(0) * x.amin(-1), CUBE),
    "layer norm": (lambda x, w, b: functional.layer_norm(x, SQUARE, w, b), CUBE, (16,), (16,)),
    "group norm": (lambda x, w, b: functional.group_norm(x, 2, 0.1, w, b, "NHWC"), IMAGE, ROW, ROW),
    "instance norm": (lambda x, w, b: functional.instance_norm(x, weight=w, bias=b), IMAGE, ROW, ROW),
    "batch norm": (lambda x, w, b: functional.batch_norm(x, b, w * w, w, b), IMAGE, ROW, ROW),
    "training": (lambda x, w, b: functional.batch_norm(x, b * 2, w * w, w, b, True), IMAGE, ROW, ROW),
    "dropout": (lambda x: functional.dropout(x, 0.25, training=False, mode="downscale_in_infer"), CUBE),
    "layout": (lambda x: x.unsqueeze([0, 2]).squeeze(2).transpose([2, 0, 3, 1]).flatten(1, 2), CUBE),
    "unsqueezes": (lambda x: x.unsqueeze([2, 0]).reshape([0, -1, 2]).tile([1, 2, 1]), CUBE),
    "slices": (lambda x: x[1, :, 1:] + x[:, -1, :3], CUBE),
    "strides": (lambda x: paddle.strided_slice(x, [0, 2], [3, 1], [0, 4], [-2, 2]), CUBE),
    "split": (lambda x: paddle.subtract(*x.split(2, 1)), CUBE),
    "uneven split": (lambda x: paddle.concat(x.split([1, 3], -1)[::-1], -1), CUBE),
    "stacks": (lambda x: paddle.stack(x.unbind(1)[1:], -1), CUBE),
    "gather": (lambda x, y: paddle.gather(x, y.abs().astype("int64"), 1), CUBE, ROW),
}


def attention(qkv):
    parts = qkv.transpose([2, 0, 3, 1, 4])
    q, k, v = (ops.slice(parts, [0], [index], [index + 1], [1], [0]) for index in range(3))
    return (functional.softmax(q @ k.transpose([0, 1, 3, 2])) @ v).transpose([0, 2, 1, 3])


def heads(x):
    return x.reshape([0, 0, 2, 2]).transpose([0, 2, 1, 3])


ACTIVATIONS = {
    "gelu": functional.gelu,
    "tanh gelu": lambda x: functional.gelu(x, True),
    "leaky": lambda x: functional.leaky_relu(x, 0.3),
    "swish": functional.swish,
    "relu6": functional.relu6,
    "clip": lambda x: x.clip(-0.5, 1),
    "hard sigmoid": functional.hardsigmoid,
    "hard swish": functional.hardswish,
}
# The passes, the kind that they make, and the case.
FUSED = {
    **{
        name: (
            "matmul_activation_fuse_pass",
            "fused_matmul",
            lambda a, b, after=after: after(a @ b),
            CUBE,
            CUBE,
        )
        for name, after in ACTIVATIONS.items()
    },
    "scaled": ("scale_matmul_fuse_pass", "fused_matmul", lambda a, b: (a * 3) @ b, CUBE, CUBE),
    "scaled after": ("operator_scale_onednn_fuse_pass", "fused_matmul", lambda a, b: a @ b * 3, CUBE, CUBE),
    "summed": ("matmul_elementwise_add_fuse_pass", "fused_matmul", lambda a, b: a @ b + b, CUBE, CUBE),
    "heads apart": (
        "reshape_transpose_matmul_fuse_pass",
        "fused_matmul",
        lambda a, b: heads(a) @ b,
        CUBE,
        (4, 2, 2, 3),
    ),
    "heads together": (
        *("matmul_transpose_reshape_fuse_pass", "fused_matmul"),
        *(lambda a, b: (a @ b).transpose([0, 2, 1, 3]).reshape([0, 0, 16]), IMAGE, IMAGE),
    ),
    "dense": (
        *("matmul_add_act_fuse_pass fc_onednn_enable_pass fc_activation_fuse_pass", "fc"),
        *(lambda x, w, b: functional.gelu(x @ w + b), CUBE, SQUARE, ROW),
    ),
    "difference": (
        "elementwise_act_onednn_fuse_pass",
        "fused_elementwise_sub",
        lambda a, b: (a - b).tanh(),
        CUBE,
        CUBE,
    ),
    "convolution": (
        *("conv_activation_onednn_fuse_pass", "fused_conv2d"),
        *(lambda x, w: functional.hardswish(functional.conv2d(x, w)), IMAGE, (4, 4, 2, 2)),
    ),
    "squeezed": (
        *("squeeze_transpose_onednn_fuse_pass", "fused_transpose"),
        *(lambda x: x.squeeze(1).transpose([2, 0, 1]), (4, 1, 4, 4)),
    ),
    "unsqueezed": (
        *("operator_unsqueeze_onednn_fuse_pass", "fused_transpose"),
        *(lambda x: x.transpose([2, 0, 1]).unsqueeze(1), CUBE),
    ),
    "placed": (
        "onednn_placement_pass",
        "softmax",
        lambda x: functional.softmax(x.transpose([1, 0, 2]) + x, 1),
        CUBE,
    ),
}


def checked(function, *shapes, passes=""):
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program()):
        result = function(*(paddle.static.data(f"x{index}", shape) for index, shape in enumerate(shapes)))
        paddle._pir_ops.set_persistable_value(result, "y")
    manager = paddle.pir.PassManager(4)
    for name in passes.split():
        manager.add_pass(name, {})
    manager.run(program)
    graph, random = logicmatch.load(program), numpy.random.default_rng(0)
    inputs = [random.normal(size=shape).astype("float32") for shape in shapes]
    paddle.disable_static()
    assert_same_numbers(graph, inputs, function(*map(paddle.to_tensor, inputs)).numpy())
    return graph


@pytest.mark.parametrize("name", CASES)
def test_numbers(name):
    checked(*CASES[name])


@pytest.fixture(scope="module")
def onednn(tmp_path_factory):
    """Only a predictor registers oneDNN's ops."""
    stem = str(tmp_path_factory.mktemp("paddle") / "model")
    paddle.jit.save(paddle.nn.Linear(4, 4), stem, [paddle.static.InputSpec(SQUARE)])
    config = paddle.inference.Config(f"{stem}.json", f"{stem}.pdiparams")
    config.enable_onednn()
    paddle.inference.create_predictor(config)


@pytest.mark.parametrize("name", FUSED)
def test_numbers_after_fusion(name, onednn):
    passes, kind, *case = FUSED[name]
    assert f"onednn_op.{kind}" in checked(*case, passes=passes).ops_by_kind


def test_packed_attention():
    graph = checked(attention, (2, 3, 3, 3, 3), passes="self_attention_fuse_pass")
    if "pd_op.self_dp_attention" not in graph.ops_by_kind:
        pytest.skip("this build has no kernel for AVX-512")
