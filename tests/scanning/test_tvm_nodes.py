"""What the ops of Relax and Relay mean."""

import pytest
from interpreter import atoms
from support import ROOT

import logicmatch

INPUTS = "%x: Tensor[(4, 4, 4), float32], %w: Tensor[(4), float32], %q: Tensor[(4, 4), int8]"


def relay(call):
    return logicmatch.load(f"def @main({INPUTS}) {{\n  {call}\n}}")


@pytest.mark.parametrize(("start", "stop", "step", "count"), [(3, -5, -1, 0), (0, 4, 1, 1)])
def test_a_slice_that_reverses_is_no_identity(start, stop, step, count):
    text = (ROOT / "tests" / "dumps" / "meaning" / "reverse.relax").read_text()
    bounds = "(R.prim_value({}),), (R.prim_value({}),), (R.prim_value({}),)"
    graph = logicmatch.load(text.replace(bounds.format(3, -5, -1), bounds.format(start, stop, step)))
    assert len(list(logicmatch.find("ml.mul(x, ml.sigmoid(x))", graph))) == count


@pytest.mark.parametrize(
    ("call", "attributes"),
    [
        ("sum(%x, axis=[1], exclude=True)", {("axes", (0, 2)), ("keepdims", 0)}),
        ("mean(%x, keepdims=True)", set()),
        ("nn.bias_add(%x, %w)", {("places", (1,))}),
        ("nn.bias_add(%x, %w, axis=2)", set()),
        ("nn.layer_norm(%x, %w, %w, axis=1, center=False)", {("axes", (1,))}),
        ("expand_dims(%x, axis=-1, num_newaxis=2)", {("unsqueezes", (-2, -1))}),
        ("reshape(%x, newshape=[0, -1])", {("sizes", (0, -1))}),
        ("reshape(%x, newshape=[-3, 0])", set()),
        ("take(%x, 1, axis=1)", {("cut", (1, 1, 2, 1)), ("drops", (1,)), ("index", ("value", 3))}),
        ("reverse(%x, axis=1)", {("cut", (1, -1, "end", -1))}),
        (
            "strided_slice(%x, begin=[0], end=[2147483647], strides=[2], axes=[-1])",
            {("cut", (-1, 0, "end", 2))},
        ),
        (
            'strided_slice(%x, begin=[1, 2], end=[2, -1], strides=[1], slice_mode="size")',
            {("cut", (0, 1, 3, 1)), ("cut", (1, 2, "end", 1))},
        ),
        ('qnn.dense(%q, %q, 0, 0, 0.5f, 0.25f, units=4, out_dtype="int32")', {("transpose_b", 1)}),
        ('nn.dense(%q, %q, units=4, out_dtype="int32")', {("transpose_b", 1), ("dtype", "int32")}),
    ],
)
def test_a_relay_op_states_its_axes_and_leaves_nothing_out(call, attributes):
    graph = relay(call)
    assert atoms(graph, "node")
    assert {atom[2:] for atom in atoms(graph, "node_attribute")} == attributes
    assert not atoms(graph, "unaccounted")


@pytest.mark.parametrize(
    ("call", "key"),
    [
        ("sum(%x, axis=[])", "axes"),
        ('nn.conv1d(%x, %x, kernel_layout="WIO")', "kernel_layout"),
        ('layout_transform(%x, src_layout="NCW", dst_layout="NCW2c")', "dst_layout"),
    ],
)
def test_what_a_relay_op_does_beyond_its_row_is_unaccounted(call, key):
    assert key in {atom[2] for atom in atoms(relay(call), "unaccounted")}
