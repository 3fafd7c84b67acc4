"""The ops that Paddle's predictor puts in on a CPU mean what those that they replace did."""

import pytest
from formulas import counts

import logicmatch

TYPE = "tensor<4x4xf32>"
DENSE = 'onednn_op.fc %0 %1 %2 activation_type:"{}",fuse_activation:"{}",fused_output_scale:1'
PRODUCT = 'onednn_op.fused_matmul {} fuse_activation:"",fused_output_scale:1,matmul_alpha:{}'


def program(*ops):
    """%0 is an input, and %1 and %2 are parameters. Each op is its kind, its operands and its attributes."""
    lines = [f'(%0) = "pd_op.data" () {{name:"x"}} : () -> {TYPE}']
    lines += [f'(%{n}) = "builtin.parameter" () {{parameter_name:"w{n}"}} : () -> {TYPE}' for n in (1, 2)]
    for op in ops:
        kind, *operands, attributes = op.split()
        types = ", ".join([TYPE] * len(operands))
        lines.append(
            f'(%{len(lines)}) = "{kind}" ({", ".join(operands)}) {{{attributes}}} : ({types}) -> {TYPE}'
        )
    return logicmatch.load("{\n" + "\n".join(lines) + "\n}\n")


@pytest.mark.parametrize(
    ("ops", "idioms"),
    [
        ([DENSE.format("", "")], "linear"),
        ([DENSE.format("", "gelu_erf")], "linear gelu"),
        ([DENSE.format("", "hard_swish")], "linear"),
        (["onednn_op.layer_norm %0 %1 %2 begin_norm_axis:1,epsilon:1e-05"], "layer_norm"),
        (["pd_op.silu_ %0 stop_gradient:[false]"], "silu"),
        (
            [
                PRODUCT.format("%0 %0", 0.5),
                "onednn_op.softmax %3 axis:-1",
                "pd_op.onednn_to_paddle_layout %4 dst_layout:2",
                PRODUCT.format("%5 %0", 1),
            ],
            "attention softmax",
        ),
    ],
)
def test_idioms(ops, idioms):
    assert counts(program(*ops)) == dict.fromkeys(idioms.split(), 1)


def test_attention_over_packed_parts():
    packed, result = "tensor<2x5x3x4x8xf32>", "tensor<2x5x4x8xf32>"
    graph = logicmatch.load(f"""{{
      (%0) = "pd_op.data" () {{name:"x"}} : () -> {packed}
      (%1) = "pd_op.self_dp_attention" (%0) {{alpha:0.5,head_number:4}} : ({packed}) -> {result}
    }}""")
    assert counts(graph) == {"attention": 1}
    assert list(logicmatch.find("ml.attention(q, k, v, scale=0.5)", graph))


@pytest.mark.parametrize(("activation", "approximate"), [("gelu_erf", "none"), ("gelu_tanh", "tanh")])
def test_a_fused_gelu_keeps_its_formula(activation, approximate):
    graph = program(DENSE.format("", activation))
    found = {
        each for each in ("none", "tanh") if list(logicmatch.find(f"ml.gelu(x, approximate='{each}')", graph))
    }
    assert found == {approximate}


def test_a_dense_layer_keeps_its_rectifier():
    pattern = "ml.relu(ml.linear(x, w))"
    assert list(logicmatch.find(pattern, program(DENSE.format("relu", ""))))
    assert not list(logicmatch.find(pattern, program(DENSE.format("", ""))))
