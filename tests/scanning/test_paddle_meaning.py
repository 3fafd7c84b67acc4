"""What `ml.` patterns find in Paddle's ops, and what a rewrite may drop."""

import pytest
from support import DUMPS, named

import logicmatch

SWAP = "y = ml.relu(ml.tanh(x)); replace(y, pd_op.tanh(pd_op.relu(x)))"
UNFUSE = (
    "y = ml.add(ml.matmul(x, w), b);"
    "replace(y, pd_op.add(pd_op.matmul(x, w, transpose_x=False, transpose_y=False), b))"
)


def load(name, old="", new=""):
    text = (DUMPS / "meaning" / name).read_text()
    assert old in text
    return logicmatch.load(text.replace(old, new))


@pytest.mark.parametrize(
    ("name", "pattern", "count"),
    [
        ("paddle_reverse.pir", "@silu", 0),
        ("paddle_epilogue_t.pir", "ml.matmul(x, w, transpose_b=True)", 1),
        ("paddle_epilogue_t.pir", "ml.matmul(x, w, transpose_a=True)", 0),
        ("paddle_linear_t.pir", "ml.matmul(x, w, transpose_b=True)", 1),
    ],
)
def test_what_is_found(name, pattern, count):
    assert len(list(logicmatch.find(pattern, load(name)))) == count


def test_the_rms_norm_of_paddle_3_2_has_its_weight_fourth():
    (match,) = named(logicmatch.find("@rms_norm", load("paddle32_rms_norm.pir")))
    assert (match["x"], match["weight"]) == ("%0", "%1")


@pytest.mark.parametrize(
    ("name", "rule", "setting", "plain"),
    [
        ("paddle_linear_t.pir", UNFUSE, "transpose_weight:true", "transpose_weight:false"),
        ("paddle_dropout.pir", SWAP, "downgrade_in_infer", "upscale_in_train"),
    ],
)
def test_a_rewrite_drops_no_setting_that_changes_the_numbers(name, rule, setting, plain):
    assert not logicmatch.rewrite(rule, load(name)).applied
    assert len(logicmatch.rewrite(rule, load(name, setting, plain)).applied) == 1


def test_a_rewrite_keeps_a_dropout_in_training():
    training = load("paddle_dropout.pir", 'true,mode:"downgrade_in_infer"', 'false,mode:"upscale_in_train"')
    assert not logicmatch.rewrite(SWAP, training).applied
