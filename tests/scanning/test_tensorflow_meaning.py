"""What `ml.` patterns find in the ops of TensorFlow and TFLite, and what a rewrite may drop."""

import pytest
from formulas import counts
from support import DUMPS

import logicmatch

SWAP = "y = ml.relu(ml.tanh(x)); replace(y, Tanh(Relu(x)))"


def load(name):
    return logicmatch.load(DUMPS / "meaning" / name)


def edited(name, old, new):
    text = (DUMPS / "meaning" / name).read_text()
    assert old in text
    return logicmatch.load(text.replace(old, new))


@pytest.mark.parametrize(
    ("name", "pattern", "count"),
    [
        ("reverse.pbtxt", "@silu", 0),
        ("reverse.tflite", "@silu", 0),
        ("reverse.tflite", "ml.sigmoid(ml.slice(x))", 1),
        ("composite.tflite", "@silu", 2),
        ("composite.tflite", "ml.silu(ml.tanh(x))", 1),
        ("grappler_attention.pbtxt", "@attention", 1),
        ("grappler_attention.pbtxt", "ml.attention(q, k, v, mask, scale=0.5)", 1),
        ("grappler_attention.pbtxt", "ml.attention(q, k, v, mask, scale=1)", 0),
    ],
)
def test_what_is_found(name, pattern, count):
    assert len(list(logicmatch.find(pattern, load(name)))) == count


@pytest.mark.parametrize(
    ("name", "idioms"),
    [("grappler_silu.pbtxt", {"silu": 1}), ("grappler_dense_add.pbtxt", {"linear": 1, "residual": 1})],
)
def test_grapplers_fused_ops(name, idioms):
    assert counts(load(name)) == idioms


def test_a_fused_op_with_an_unknown_step_has_no_meaning():
    assert not counts(edited("grappler_dense_add.pbtxt", '"Add"', '"Novel"'))


def test_a_slice_is_dropped_only_if_it_takes_everything_in_order():
    assert not logicmatch.rewrite(SWAP, load("bgr.pbtxt")).applied
    forwards = edited("bgr.pbtxt", r"\377\377\377\377", r"\001\000\000\000")
    assert len(logicmatch.rewrite(SWAP, forwards).applied) == 1
