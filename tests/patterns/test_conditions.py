"""Choices, constants and calls: a match and a near miss for each form, in both engines and in stock clingo."""

import clingo
import pytest
from support import onnx_graph

from logicmatch import PatternError, find, load, parse_pattern
from logicmatch.base import limits
from logicmatch.facts.of_graph import facts_text
from logicmatch.querying.encoding import encode

MODULE = """
func.func @main(%x: tensor<4xf32>, %zero: tensor<f32>) -> (tensor<f32>, tensor<4xf32>) {
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %deep = call @fused_outer(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %last = stablehlo.negate %deep : tensor<4xf32>
  return %sum, %last : tensor<f32>, tensor<4xf32>
}
func.func private @fused_outer(%a: tensor<4xf32>) -> tensor<4xf32> {
  %b = "test.wrap"(%a) ({
    %c = func.call @inner(%a) : (tensor<4xf32>) -> tensor<4xf32>
    %yielded = stablehlo.sine %c : tensor<4xf32>
    stablehlo.return %yielded : tensor<4xf32>
  }) {fused_ops = ["BiasAdd", "Relu6"]} : (tensor<4xf32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
func.func private @inner(%d: tensor<4xf32>) -> tensor<4xf32> {
  %half = stablehlo.constant dense<5.000000e-01> : tensor<4xf32>
  %e = stablehlo.maximum %d, %half : tensor<4xf32>
  %again = call @inner(%e) : (tensor<4xf32>) -> tensor<4xf32>
  return %again : tensor<4xf32>
}
"""


@pytest.fixture(scope="module")
def constants():
    return onnx_graph(
        "float[2,4] x, float16[4] h, string[1] s",
        "out",
        "axes = Constant <value=int64[1] {-1}> ()",
        "mean = ReduceMean(x, axes)",
        "root = Constant <value=float {1.4142135}> ()",
        "d = Div(x, root)",
        "halves = Constant <value=float[2,2] {0.5, 0.5, 0.5, 0.5}> ()",
        "same = Constant <value=float[2,2] {0.5, 0.5, 0.5, 0.5}> ()",
        "ramp = Constant <value=float[2,2] {0, 1, 2, 3}> ()",
        "m = Mul(d, halves)",
        "w = Where(ramp, halves, same)",
        "many = Constant <value=float[100] {" + ", ".join(["0.1"] * 100) + "}> ()",
        "a = Add(m, many)",
        "cubic = Constant <value=float16 {10681}> ()",
        "g = Pow(h, cubic)",
        "zero = Constant <value=float16 {0}> ()",
        "low = Max(h, zero)",
        "one = Constant <value=int64 {1}> ()",
        "picked = Gather(x, one)",
        "tiny = Constant <value=double {1e-60}> ()",
        "less = Less(x, tiny)",
        "c = Cast <to=10> (h)",
        "t = Transpose <perm=[1,0]> (x)",
        "text = Identity(s)",
        "out = LayerNormalization <epsilon=1e-5> (a, x)",
    )


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    path = tmp_path_factory.mktemp("calls") / "calls.mlir"
    path.write_text(MODULE)
    return load(path)


def in_stock_clingo(program):
    control = clingo.Control(["0", "--warn=none"])
    control.add("base", [], program)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return sum(atom.name == "match" for model in models for atom in model.symbols(shown=True))


WAYS = {
    "clingo": lambda text, graph: len(list(find(text, graph))),
    "datalog": lambda text, graph: len(list(find(text, graph, engine="datalog"))),
    "encoded": lambda text, graph: in_stock_clingo(encode(text, graph)),
    "answer sets": lambda text, graph: in_stock_clingo(encode(text, graph, answer_sets=True)),
}
NORM = "LayerNormalization"


def asserting(ops, holds, fails):
    return f"{ops}; assert {holds}", f"{ops}; assert {fails}"


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("hit", "miss"),
    [
        ("ReduceMean(_, [-1])", "ReduceMean(_, [1])"),
        ("ReduceMean(_, (-1.0,))", "ReduceMean(_, [-1, -1])"),
        ("Where([[0, 1], [2, approx(3.001)]], ...)", "Where([0, 1, 2, 3], ...)"),
        ("Div(_, approx(1.4142))", "Div(_, approx(1.41))"),
        ("Div(_, approx(1.41, rel=0.01))", "Div(_, [approx(1.4142)])"),
        ("Div(_, approx(2**0.5, rel=0))", "Mul(_, approx(0.5))"),
        (f"{NORM}(..., epsilon=approx(1.2e-5, rel=0.5))", f"{NORM}(..., epsilon=approx(1.2e-5))"),
        ("Mul(_, splat(0.5))", "Where(splat(0), ...)"),
        ("Add(_, splat(0.1))", "Add(_, splat(0.1001))"),
        ("Add(_, splat(approx(0.10001)))", "Add(splat(0.1), _)"),
        ("Div(_, splat(1.4142135))", "Div(splat(1.4142135), _)"),
        ("Pow(_, 0.044715)", "Pow(_, 0.0448)"),
        ("Max(_, 0)", "Max(_, 1e-9)"),
        ("Max(_, 0.0)", "Max(_, 1e-60)"),
        ("Gather(_, 1.0)", "Gather(_, 1.00000001)"),
        ("Less(_, 1e-60)", "Less(_, 0)"),
        asserting("Div(_, c)", "1.4 < value(c) < 1.5", "value(c) < 1.4142135"),
        asserting("Div(a, c)", "value(c) * value(c) == approx(2)", "value(a) != 2"),
        asserting("Div(a, c)", "value(c) == sqrt(dim(a, 0))", "value(c) == sqrt(dim(a, 1))"),
        asserting("Div(a, c)", "not value(c) / 0 > 0", "value(c) / 0 > 0"),
        asserting("Pow(_, c)", "value(c) == 0.044715 and value(c) >= 0.044715", "value(c) < 0.044715"),
        asserting("Max(_, c)", "value(c) < 1e-9", "value(c) == 1e-9"),
        asserting("Where(r, a, b)", "value(a) == value(b) != value(r)", "value(a) == value(r)"),
        asserting("Where(r, a, _)", "all(value(a) == 0.5)", "all(value(r) != 0)"),
        asserting("Where(r, a, _)", "all(0 <= value(r) < 4)", "all(value(r) > value(a))"),
        asserting("Where(r, a, _)", "any(value(r) > 2)", "any(value(r) > 3)"),
        asserting("Where(r, a, _)", "value(r)[:, 1] == [1, 3]", "value(r)[2] == [0, 0]"),
        asserting("Where(r, a, _)", "value(r) != 0 and 2 in value(r)", "value(a) == [0.5, 0.5]"),
        asserting("Where(r, a, _)", "value(r)[1] == [approx(2.001), _]", "value(r)[1] == [_, approx(2.001)]"),
        asserting("ReduceMean(_, k)", "value(k)[0] == -1 and len(value(k)) == 1", "value(k)[1] == -1"),
        asserting("Transpose(_, perm=p)", "p[0] == 1 and 0 in p and len(p) == 2", "0 not in p"),
        asserting("Transpose(a)", "shape(a)[::-1] == (4, 2) and 4 in shape(a)", "3 in shape(a)"),
        asserting("Where(*xs); Mul(d, h)", "h in xs", "d in xs"),
        asserting("y = ReduceMean(...)", 'glob(name(y), "m?a*")', 'glob(name(y), "ea*")'),
        (f"y = {NORM}(...); assert is_output(y)", "y = Add(...); assert is_output(y)"),
        ('Cast(_, to="float16")', 'Cast(_, to="float32")'),
        ('_(_, to="float16")', '_(_, to="float64")'),
        asserting("Cast(a, to=t)", 'dtype(a) == t and t == "float16"', "dtype(a) != t"),
        asserting("Identity(a)", 'dtype(a) == "string"', 'dtype(a) != "string"'),
        asserting("Identity(a)", 'dtype(a) == "object"', 'dtype(a) != "object"'),
    ],
)
def test_a_condition_on_constants_and_its_near_miss(constants, hit, miss, way):
    assert (WAYS[way](hit, constants), WAYS[way](miss, constants)) == (1, 0)


ON_CALLS = [
    asserting(
        "r = stablehlo.reduce(...)", "contains(r, stablehlo.add(...))", "contains(r, stablehlo.maximum(...))"
    ),
    asserting(
        "stablehlo.negate(r)", "contains(r, stablehlo.maximum(...))", "contains(r, stablehlo.add(...))"
    ),
    asserting("r = test.wrap(a)", "contains(r, func.call(a))", "contains(r, stablehlo.sine(a))"),
    asserting("r = stablehlo.negate(_)", "not contains(r, _(...))", "contains(r, stablehlo.negate(_))"),
    ("y = stablehlo.negate(_); assert is_output(y)", "y = stablehlo.sine(_); assert is_output(y)"),
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("hit", "miss"),
    [
        *ON_CALLS,
        asserting(
            "stablehlo.negate(r)",
            "contains(r, stablehlo.maximum(_, splat(0.5)))",
            "contains(r, stablehlo.maximum(_, splat(0)))",
        ),
        asserting(
            "stablehlo.negate(r)",
            "contains(r, stablehlo.add(...) | stablehlo.sine(_))",
            "contains(r, stablehlo.add(...) | stablehlo.negate(_))",
        ),
        asserting(
            "a = _(x, ...); b = _(x, ...)",
            "contains(a, stablehlo.sine(_)) and contains(b, stablehlo.add(...))",
            "contains(a, stablehlo.add(...)) and contains(b, stablehlo.add(...))",
        ),
        asserting("func.call(_, callee=f)", 'glob(f, "fused_*")', 'glob(f, "fused")'),
        asserting("test.wrap(_, fused_ops=ops)", '"Relu6" in ops', '"Relu" in ops'),
        asserting("test.wrap(_, fused_ops=ops)", 'ops[-1] != "BiasAdd"', 'ops[0] != "BiasAdd"'),
    ],
)
def test_a_condition_on_calls_and_its_near_miss(calls, hit, miss, way):
    assert (WAYS[way](hit, calls), WAYS[way](miss, calls)) == (1, 0)


def test_rules_that_saw_no_dump_run_beside_its_whole_facts(calls, constants):
    literals = [("Pow(_, 0.044715)", "Pow(_, 0.0448)")]
    for graph, pairs in ((calls, ON_CALLS), (constants, literals)):
        for pair in pairs:
            assert [in_stock_clingo(encode(text) + facts_text(graph)) for text in pair] == [1, 0]


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
def test_an_anchor_takes_a_node_or_a_glob_and_name_does_not(engine):
    graph = onnx_graph("x", "b", "[first] a1 = Relu(x)", "a2 = Relu(a1)", "b = Relu(a2)")
    for name, found in (("a2", ["a2"]), ("first", ["a1"]), ("a*", ["a1", "a2"]), ("c*", [])):
        matches = find(parse_pattern("y = Relu(_)").at(y=name), graph, engine=engine)
        assert [match["y"].name for match in matches] == found
    assert not list(find('y = Relu(_); assert name(y) == "a*"', graph, engine=engine))


def test_arithmetic_past_the_limit_is_refused_and_not_false(constants, monkeypatch):
    monkeypatch.setattr(limits, "COMPUTED_ELEMENTS", 50)
    assert WAYS["clingo"]("Add(_, c); assert all(value(c) > 0)", constants) == 1
    with pytest.raises(PatternError, match="10,000 elements"):
        list(find("Add(_, c); assert all(value(c)[:, None] == value(c))", constants))


@pytest.mark.parametrize(
    ("number", "condition", "count"),
    [
        (256, 'cast(value(k), "int8") == 0', 0),
        (256, 'cast(value(k), "int16") == 256', 1),
        (-1, 'cast(value(k), "uint8") == 255', 0),
        (127.9, 'cast(value(k), "int8") == 127', 1),
        (9, 'cast(value(k), "int4") < 0', 0),
        (9, 'cast(value(k), "float4_e2m1fn") == 6', 0),
        (65519, 'cast(value(k), "float16") == 65504', 1),
        (65520, 'cast(value(k), "float16") > 0', 0),
        (1000, 'cast(value(k), "float8_e4m3fn") != 0', 0),
    ],
)
def test_a_cast_does_not_wrap(number, condition, count):
    graph = onnx_graph("x", "y", f"k = Constant<value_float = {float(number)}>()", "y = Add(x, k)")
    assert len(list(find(f"Add(x, k); assert {condition}", graph))) == count
