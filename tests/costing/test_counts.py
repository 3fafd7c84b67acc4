"""FLOPs and bytes, against counts that other tools made and against small cases worked out by hand."""

import json
import math

import pytest
from support import DUMPS, onnx_graph, onnx_text

import logicmatch

TRUTHS = sorted((DUMPS / "cost").glob("*.cost.json"))
EVERY_DUMP = [path.with_name(path.name.removesuffix(".cost.json")) for path in TRUTHS]


def hlo(*lines, computations=""):
    return logicmatch.load(f"HloModule m\n\n{computations}\nENTRY main {{\n" + "\n".join(lines) + "\n}\n")


def fx(arguments, *lines):
    body = "".join(f"        {line}\n" for line in lines)
    return logicmatch.load(
        f"class GraphModule(torch.nn.Module):\n    def forward(self, {arguments}):\n{body}"
    )


@pytest.mark.parametrize("dump", EVERY_DUMP, ids=lambda path: path.name)
def test_real_exports(dump):
    truth = json.loads(dump.with_name(f"{dump.name}.cost.json").read_text())
    cost = logicmatch.cost(logicmatch.load(dump), dims=truth["dims"])
    assert (cost.total.product_flops, cost.unknown) == (truth["product_flops"], [])
    assert cost.total.bytes == truth.get("bytes", cost.total.bytes)
    for by in ("kind", "idiom", "scope", "op", "kernel"):
        rows = cost.rows(by)
        assert [row.flops for row in rows] == sorted((row.flops for row in rows), reverse=True)
        for measure in ("product_flops", "flops", "bytes"):
            assert sum(getattr(row, measure) for row in rows) == getattr(cost.total, measure)


@pytest.mark.parametrize(
    ("inputs", "node", "product_flops", "flops", "moved"),
    [
        ("float[2,3] a, float[3,5] b", "y = MatMul(a, b)", 60, 60, 4 * (6 + 15 + 10)),
        ("float[3,2] a, float[3,5] b, float[5] c", "y = Gemm<transA=1>(a, b, c)", 60, 70, 4 * 36),
        ("int8[2,3] a, int8[3,5] b", "y = MatMulInteger(a, b)", 60, 60, 6 + 15 + 40),
        ("float[1,4,5,5] a, float[6,2,3,3] b", "y = Conv<group=2>(a, b)", 1944, 1944, 4 * (100 + 108 + 54)),
        ("float[1,2,3] a, float[2,4,2] b", "y = ConvTranspose<strides=[2]>(a, b)", 96, 96, 4 * (6 + 16 + 24)),
        ("float16[2,3] a, float16[3] b", "y = Add(a, b)", 0, 6, 2 * 15),
        ("float[2,3] a", "y = ReduceMax(a)", 0, 6, 28),
        ("float[2,3] a", "y = Flatten(a)", 0, 0, 0),
        ("float[2,3] a", "y = Transpose(a)", 0, 0, 48),
        ("float[2,3] a", "y = Cast<to=10>(a)", 0, 0, 36),
        ("float[2,3] a", "y = Less(a, a)", 0, 6, 54),
        ("float[1000,3] a, int64[2] b", "y = Gather(a, b)", 0, 0, 24 + 16 + 24),
        ("float[1,4,2,2] a", "y = DepthToSpace<blocksize=2>(a)", 0, 0, 128),
    ],
)
def test_one_op_whose_result_has_no_stated_type(inputs, node, product_flops, flops, moved):
    total = logicmatch.cost(onnx_graph(inputs, "int64[?] s", node, "s = Shape(y)")).total
    assert (total.product_flops, total.flops, total.bytes, total.unknown) == (product_flops, flops, moved, 0)


def test_attention_counts_each_query_head_and_the_cache():
    inputs = "float[1,4,3,8] q, float[1,2,3,8] k, float[1,2,3,8] v, float[1,2,7,8] pk, float[1,2,7,8] pv"
    text = onnx_text(inputs, "float[1,4,3,8] y", 'y = Attention<is_causal=1>(q, k, v, "", pk, pv)', opset=23)
    assert logicmatch.cost(logicmatch.load(text)).total.product_flops == 2 * 2 * 4 * 3 * 10 * 8


def test_counts_do_not_wrap():
    graph = onnx_graph("float[3000000000,70000] a, float[70000,70000] b", "float[?,?] y", "y = MatMul(a, b)")
    assert logicmatch.cost(graph).total.flops == 2 * 3_000_000_000 * 70_000**2


def test_open_sizes_stay_formulas():
    graph = onnx_graph("float[batch,n,4] a, float[4,4] b", "float[?,?,?] y", "y = MatMul(a, b)")
    cost = logicmatch.cost(graph)
    assert (str(cost.total.flops), cost.assumed) == ("32*batch*n", {"batch": 1, "n": 128})
    assert str(logicmatch.cost(graph, dims={"batch": 2}).total.flops) == "64*n"
    with pytest.raises(logicmatch.LogicmatchError, match="no size `bach`\nDid you mean `batch`"):
        logicmatch.cost(graph, dims={"bach": 2})


def test_a_size_that_depends_on_the_data_gets_a_symbol():
    graph = onnx_graph("float[9] a", "float[?,?] y", "i = NonZero(a)", "f = Cast<to=1>(i)", "y = Exp(f)")
    assert logicmatch.cost(graph).made_up == {"i_dim1": "axis 1 of i"}
    assert logicmatch.cost(graph, dims={"i_dim1": 5}).total.flops == 9 + 5


def test_an_unknown_op_is_listed_and_is_not_free():
    graph = onnx_graph("a", "y", "u = my.Relu(a)", "v = Exp(u)", "y = Exp(a)")
    cost = logicmatch.cost(graph)
    assert [op.name for op, _ in cost.unknown] == ["u", "v"]
    assert {row.name: row.flops for row in cost.rows("op")} == {"y": 16, "u": None, "v": None}
    assert (cost.total.flops, cost.total.unknown) == (16, 2)


def test_in_torch_a_transpose_is_a_view_and_a_clone_copies():
    graph = fx(
        'a: "f32[2, 3]"',
        't: "f32[3, 2]" = torch.ops.aten.t.default(a)',
        'c: "f32[3, 2]" = torch.ops.aten.clone.default(t)',
        'h: "f16[3, 2]" = torch.ops.aten._to_copy.default(c, dtype = torch.float16)',
        "r: \"f16[3, 2]\" = torch.ops._c10d_functional.all_reduce.default(h, 'sum', '0')",
        "return (r,)",
    )
    cost = logicmatch.cost(graph)
    assert {row.name: row.bytes for row in cost.rows("op")} == {"t": 0, "c": 48, "h": 36, "r": 24}
    assert {name: row.bytes for name, row in cost.moved.items()} == {
        "copies": 48,
        "casts": 36,
        "collectives": 24,
    }


def test_a_kernel_counts_at_its_boundary():
    inside = """inside {
      p = f32[100] parameter(0)
      s = f32[10] slice(p), slice={[0:10]}
      e = f32[10] exponential(s)
      ROOT m = f32[10] multiply(e, e)
    }"""
    graph = hlo(
        "x = f32[100] parameter(0)",
        "ROOT f = f32[10] fusion(x), kind=kLoop, calls=inside",
        computations=inside,
    )
    cost = logicmatch.cost(graph)
    (row,) = cost.rows("op")
    assert (row.flops, row.bytes, row.holds) == (20, 80, {"exponential": 1, "multiply": 1, "slice": 1})
    assert cost.of(graph.ops_by_kind["fusion"]).bytes == 80
    assert cost.of(graph.ops_by_kind["multiply"]).flops == 10


def test_the_ops_of_a_match_have_a_cost():
    graph = logicmatch.load(DUMPS / "cost" / "cnn.mlir")
    cost = logicmatch.cost(graph)
    relus = [cost.of(match.ops).flops for match in logicmatch.find("ml.relu(x)", graph)]
    assert relus == [2 * 10 * 8 * 8, 2 * 8 * 6 * 12, 2 * 8 * 6 * 12]


def test_weights_are_counted_by_their_types():
    assert logicmatch.cost(logicmatch.load(DUMPS / "cost" / "cnn_dynamic.relax.txt")).weights == 4 * 2_584
    assert logicmatch.cost(logicmatch.load(DUMPS / "cost" / "cnn.mlir")).weights == 0


def test_a_nest_of_loops_costs_its_rounds_times_its_body():
    graph = logicmatch.load("""
func.func @main(%a: tensor<?x3xf32>, %b: tensor<3x5xf32>, %c: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %0 = linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %b : tensor<?x3xf32>, tensor<3x5xf32>) outs(%c : tensor<?x5xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %e = math.exp %x : f32
    %p = arith.mulf %e, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}""")
    total = logicmatch.cost(graph, dims={"a_dim0": 2, "c_dim0": 2}).total
    assert (total.product_flops, total.flops, total.bytes) == (60, 90, 4 * (6 + 15 + 10 + 10))


def test_a_saved_model_costs_its_default_signature_and_weighs_its_variables():
    cost = logicmatch.cost(logicmatch.load(DUMPS / "graphdef" / "saved_model.pb"))
    assert [row.count for row in cost.rows() if row.name == "Conv2D"] == [2]
    assert (list(cost.assumed), cost.unknown) == (["serving_default_keras_tensor_6_dim0"], [])
    held = (op.attributes["shape"] for op in cost.graph.ops_by_kind["VarHandleOp"])
    assert 0 <= cost.weights - 4 * sum(map(math.prod, held)) < 50
