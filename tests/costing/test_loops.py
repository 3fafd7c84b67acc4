"""A loop's body counts once for each trip, and of branches only the dearest."""

import pytest
from support import onnx_graph

import logicmatch

ONE_TRIP = 2 * 4 * 4 * 4


def counting(start, relation, limit, step):
    """`limit` is a number, or None for an argument."""
    bound = "%n" if limit is None else "%limit"
    return logicmatch.load(f"""
func.func @main(%x: tensor<4x4xf32>, %n: tensor<i32>) -> tensor<4x4xf32> {{
  %start = stablehlo.constant dense<{start}> : tensor<i32>
  %limit = stablehlo.constant dense<{limit or 0}> : tensor<i32>
  %step = stablehlo.constant dense<{step}> : tensor<i32>
  %0:3 = stablehlo.while(%i = %start, %end = {bound}, %y = %x) : tensor<i32>, tensor<i32>, tensor<4x4xf32>
  cond {{
    %go = stablehlo.compare {relation}, %i, %end, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  }} do {{
    %next = stablehlo.add %i, %step : tensor<i32>
    %z = stablehlo.dot %y, %y : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    stablehlo.return %next, %end, %z : tensor<i32>, tensor<i32>, tensor<4x4xf32>
  }}
  return %0#2 : tensor<4x4xf32>
}}""")


@pytest.mark.parametrize(
    ("start", "relation", "limit", "step", "trips"),
    [
        (0, "LT", 5, 1, 5),
        (2, "LT", 9, 3, 3),
        (0, "LE", 6, 2, 4),
        (9, "GT", 0, -2, 5),
        (3, "GE", 0, -1, 4),
        (0, "NE", 6, 2, 3),
        (7, "LT", 5, 1, 0),
        (0, "NE", 5, 2, None),
        (0, "LT", 5, -1, None),
        (0, "LT", None, 1, None),
    ],
)
def test_a_counter(start, relation, limit, step, trips):
    cost = logicmatch.cost(counting(start, relation, limit, step))
    assert cost.total.product_flops == ONE_TRIP * (1 if trips is None else trips)
    assert len(cost.loops) == (trips is None)


@pytest.mark.parametrize(
    ("count", "goes_on", "trips"),
    [
        ("Constant<value = int64 {6}>()", "Identity(c)", 6),
        ("Identity(n)", "Identity(c)", None),
        ("Constant<value = int64 {6}>()", "Less(i, n)", None),
    ],
)
def test_onnx_loop(count, goes_on, trips):
    body = f"b (int64 i, bool c, s) => (bool d, t) {{ d = {goes_on} t = MatMul(s, s) }}"
    nodes = (f"m = {count}", "go = Constant<value = bool {1}>()", f"y = Loop<body = {body}>(m, go, x)")
    cost = logicmatch.cost(onnx_graph("x, int64 n", "y", *nodes))
    assert (cost.total.product_flops, len(cost.loops), cost.unknown) == (
        ONE_TRIP * (trips or 1),
        trips is None,
        [],
    )


def test_trips_may_be_a_formula():
    body = "b (float[4,4] s, float[4,4] row) => (float[4,4] t) { t = MatMul(s, row) }"
    graph = onnx_graph("x, float[n,4,4] rows", "y", f"y = Scan<num_scan_inputs = 1, body = {body}>(x, rows)")
    assert str(logicmatch.cost(graph).total.product_flops) == f"{ONE_TRIP}*n"


def test_only_the_dearest_branch_counts():
    branches = "then_branch = a () => (p) { p = Exp(x) }, else_branch = b () => (q) { q = MatMul(x, x) }"
    cost = logicmatch.cost(onnx_graph("x, bool c", "y", f"y = If<{branches}>(c)"))
    assert (cost.total.flops, [op.name for op in cost.branches]) == (ONE_TRIP, ["y"])


def test_a_function_that_calls_itself_is_unknown():
    graph = logicmatch.load("""
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = func.call @main(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}""")
    assert [op.kind for op, _ in logicmatch.cost(graph).unknown] == ["func.call"]
