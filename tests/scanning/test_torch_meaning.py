"""What PyTorch's ops mean, in each of the ways that a dump can give their arguments."""

import pytest
from support import ROOT

import logicmatch

DUMPS = ROOT / "tests" / "dumps" / "meaning"
INPUTS = 'x: "f32[4, 4]", y: "f32[4, 4]", w: "f32[4]", b: "f32[4]", s: "Sym(s0)"'


def fx(*lines):
    """A graph of these statements, each of which gives a matrix unless it states another type."""
    typed = [line if ': "' in line else line.replace(" =", ': "f32[4, 4]" =', 1) for line in lines]
    body = "".join(f"        {line}\n" for line in [*typed, f"return ({typed[-1].split(':')[0]},)"])
    return logicmatch.load(f"class GraphModule(torch.nn.Module):\n    def forward(self, {INPUTS}):\n{body}")


def matches(pattern, graph):
    return list(logicmatch.find(pattern, logicmatch.load(DUMPS / graph) if isinstance(graph, str) else graph))


@pytest.mark.parametrize(
    ("pattern", "name", "count"),
    [
        ("ml.layer_norm(x, axis=-1)", "layer_norm_dynamic.fx", 0),
        ("ml.layer_norm(x, axes=[-2, -1])", "layer_norm_dynamic.fx", 1),
        ("@linear", "einsum_elementwise.fx", 0),
        ("@silu", "as_strided.fx", 0),
        ("ml.clip(x, -1, 1)", "clips.fx", 2),
        ("@softmax", "edge_program.txt", 1),
        ("@silu", "frozen_mlp.fx.txt", 1),
        ("@gated_mlp", "frozen_mlp.fx.txt", 1),
        ("@linear", "frozen_mlp.fx.txt", 3),
    ],
)
def test_counts(pattern, name, count):
    assert len(matches(pattern, name)) == count


def test_a_list_of_computed_sizes_does_not_shift_a_norms_weights():
    (match,) = matches("@layer_norm", "layer_norm_dynamic.fx")
    assert (match["weight"].name, match["bias"].name) == ("w", "b")


def test_a_mask_that_is_passed_by_keyword_is_bound():
    (match,) = matches("@attention", "flash_mask.fx")
    assert match["mask"].name == "mask"


def test_keywords_may_come_in_any_order():
    (match,) = matches("@layer_norm", fx("n = torch.nn.functional.layer_norm(x, (4,), bias = b, weight = w)"))
    assert (match["weight"].name, match["bias"].name) == ("w", "b")


@pytest.mark.parametrize(
    ("gate", "count"),
    [
        ("torch.ops.aten.as_strided.default(x, [4, 4], [4, 1])", 1),
        ("torch.ops.aten.as_strided.default(x, [4, 4], [1, 4])", 0),
        ("torch.ops.aten.slice.Tensor(x, 1, 0, 9223372036854775807)", 1),
        ("torch.ops.aten.flip.default(x, [1])", 0),
        ("x[(slice(None, None, None), Ellipsis)]", 1),
        ("x[[3, 2, 1, 0]]", 0),
        ("x.T", 0),
        ("x.view(torch.float32)", 0),
        ("torch.nn.functional.dropout(x, p = s, training = False)", 1),
        ("torch.nn.functional.dropout(x, 0.5)", 0),
    ],
)
def test_a_gate_must_be_the_value_itself(gate, count):
    assert len(matches("@silu", fx(f"g = {gate}", "t = torch.sigmoid(g)", "z = x * t"))) == count


@pytest.mark.parametrize(
    ("call", "pattern", "other"),
    [
        ("torch.nn.functional.softmax(x, dim = 0)", "ml.softmax(x, axis=0)", "ml.softmax(x, axis=1)"),
        (
            "torch._C._nn.gelu(x, approximate = 'tanh')",
            "ml.gelu(x, approximate='tanh')",
            "ml.gelu(x, approximate='none')",
        ),
        ("torch.max(x, y)", "ml.maximum(x, y)", "ml.reduce_max(x)"),
        ("torch.add(x, y, alpha = 2)", "ml.add(x, ml.mul(y, 2))", "ml.add(x, ml.mul(y, 1))"),
        (
            "torch.ops.aten.var.correction(x, [1], keepdim = True)",
            "ml.variance(x, correction=1)",
            "ml.variance(x, correction=0)",
        ),
        (
            "torch._C._nn.linear(x, y)",
            "ml.matmul(x, y, transpose_b=True)",
            "ml.matmul(x, y, transpose_b=False)",
        ),
    ],
)
def test_a_call_is_told_from_its_neighbour(call, pattern, other):
    graph = fx(f"z = {call}")
    assert (len(matches(pattern, graph)) > 0, len(matches(other, graph))) == (True, 0)


def test_a_division_that_rounds_is_no_division():
    assert not matches("ml.div(x, y)", fx("t = x.exp()", "z = torch.div(t, y, rounding_mode = 'floor')"))


def test_torch_mlir_gives_settings_as_operands():
    text = """func.func @main(%x: T, %w: V) -> T {
      %none = torch.constant.none
      %int4 = torch.constant.int 4
      %eps = torch.constant.float 1.0e-03
      %false = torch.constant.bool false
      %str = torch.constant.str "tanh"
      %sizes = torch.prim.ListConstruct %int4 : (!torch.int) -> !torch.list<int>
      %0 = torch.aten.layer_norm %x, %sizes, %w, %none, %eps, %false
          : T, !torch.list<int>, V, !torch.none, !torch.float, !torch.bool -> T
      %1 = torch.aten.gelu %0, %str : T, !torch.str -> T
      return %1 : T
    }"""
    graph = logicmatch.load(
        text.replace(" T", " !torch.vtensor<[4,4],f32>").replace(" V", " !torch.vtensor<[4],f32>")
    )
    assert len(matches("ml.gelu(ml.layer_norm(x, w, axis=-1), approximate='tanh')", graph)) == 1
    assert not matches("ml.gelu(x, approximate='none')", graph)


@pytest.mark.parametrize(("written", "count"), [("x", 0), ("y", 1)])
def test_a_value_that_is_written_in_place_is_another_value_afterwards(written, count):
    assert len(matches("@silu", fx("t = x.sigmoid()", f"a = {written}.add_(1)", "z = x * t"))) == count
