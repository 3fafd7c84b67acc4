"""Wrong rewrites that ordinary inputs do not show: past a bound, at a tie, and below float32's tolerance."""

import pytest
from fusing import ints, number
from support import onnx_graph

from logicmatch import Comparison, DivergenceError, load, rewrite
from logicmatch.running.input_roles import usage_of
from logicmatch.running.models import RunnableModel


def is_caught(rule, graph, compare=True):
    try:
        assert rewrite(rule, graph, compare=compare).applied
    except DivergenceError:
        return True
    return False


def sliced(start, end, *before, x="float[b,n]"):
    nodes = [ints("s", start), ints("e", end), ints("a", -1), *(before or ["t = Neg (x)"])]
    return onnx_graph(f"{x} x", "float[?,?] y", *nodes, "cut = Slice (t, s, e, a)", "y = Abs (cut)")


NO_SLICE = "y = Slice(x, ...); replace(y, x)"
STRIDED = [ints("none", 0), ints("all", 2**62), ints("step", 8), "t = Slice (x, none, all, a, step)"]


@pytest.mark.parametrize(
    ("graph", "is_wrong"),
    [
        (sliced(0, 512), True),
        (sliced(0, 100_000), True),
        (sliced(-64, 2**62), True),
        (sliced(0, 512, x="float[2,?]"), True),
        (sliced(0, 512, "t = Concat <axis = 1> (x, x)"), True),
        (sliced(0, 2**63 - 1), False),
        (sliced(0, 512, x="float[b,8]"), False),
    ],
)
def test_a_slice_is_run_past_its_bound(graph, is_wrong):
    assert is_caught(NO_SLICE, graph) == is_wrong


def test_a_size_is_raised_far_enough_for_a_stride():
    assert is_caught("y = Slice(x, _, _, _); replace(y, x)", sliced(0, 40, *STRIDED))


def test_a_new_bound_is_passed_too():
    graph = onnx_graph("float[b,n] x", "float[b,n] y", "y = Neg (x)")
    assert is_caught("y = Neg(x); replace(y, Neg(Slice(x, [0], [300], [1])))", graph)


def test_a_size_that_the_user_fixes_stays():
    assert not is_caught(NO_SLICE, sliced(0, 512), Comparison(dims={"n": 100}))


def test_a_bound_on_a_measured_size_is_passed():
    nodes = [ints("most", 128), "n = Shape (x)", "y = Min (n, most)"]
    assert is_caught("y = Min(n, _); replace(y, Abs(n))", onnx_graph("float[n] x", "int64[1] y", *nodes))


BRANCHES = "y = If (c) <then_branch = one () => (out) {{ {} }}, else_branch = two () => (out) {{ {} }}>"


def held(place, end, *before):
    """A model whose `Slice` lies in this place. Its end is a constant of the main graph, but in a function."""
    cut = " ".join([ints("s", 0), ints("a", -1), *(before or ["t = Neg (x)"]), "cut = Slice (t, s, e, a)"])
    sliced, plain = f"{cut} out = Abs (cut)", "out = Relu (x)"
    body = f"body (int64 i, bool go, float[?,?] v) => (bool on, float[?,?] out) {{ on = Identity (go) {sliced} }}"
    nodes = {
        "then": BRANCHES.format(sliced, plain),
        "else": BRANCHES.format(plain, sliced),
        "loop": f"k = Constant <value = int64 {{2}}> () y = Loop (k, c, x) <body = {body}>",
        "function": f"y = local.f <end = [{end}]> (x)",
    }
    function = f"""<domain: "local", opset_import: ["": 18]> f <end> (x) => (out) {{
        e = Constant <value_ints: ints = @end> () {sliced} }}"""
    return load(f"""<ir_version: 9, opset_import: ["": 18, "local": 1]>
        g (float[b,n] x, bool c) => (float[?,?] y) {{ {ints("e", end)} {nodes[place]} }}
        {function if place == "function" else ""}""")


@pytest.mark.parametrize("place", ["then", "else", "loop", "function"])
def test_a_bound_outside_the_main_graph_is_passed(place):
    assert is_caught(NO_SLICE, held(place, 512))
    assert not is_caught(NO_SLICE, held(place, 2**63 - 1))


def test_a_bound_in_a_branch_is_passed_behind_a_stride_or_when_new():
    assert is_caught("y = Slice(x, _, _, _); replace(y, x)", held("else", 40, *STRIDED))
    assert is_caught("y = Relu(x); replace(y, Relu(Slice(x, [0], [300], [1])))", held("then", 1))
    assert not is_caught("y = Slice(Neg(x), *rest); replace(y, Neg(Slice(x, *rest)))", held("then", 300))


def test_a_loop_is_not_run_far_past_a_bound(monkeypatch):
    """Its trips may grow with the size, and the work of each trip too."""
    sizes, run = [], RunnableModel.run

    def noting(model, all_feeds, *rest, **options):
        sizes.extend(max(feeds["x"].shape) for feeds in all_feeds)
        return run(model, all_feeds, *rest, **options)

    monkeypatch.setattr(RunnableModel, "run", noting)
    assert is_caught(NO_SLICE, held("loop", 4096)) and 4096 < max(sizes) < 5000


def looped(start, *before, inputs=""):
    cut = " ".join([ints("s", 0), ints("a", -1), ints("e", 512), "t = Neg (v) cut = Slice (t, s, e, a)"])
    body = f"body (int64 i, bool go, float[?] v) => (bool on, float[?] out) {{ on = Not (go) {cut} out = Abs (cut) }}"
    nodes = ["k = Constant <value = int64 {2}> ()", *before, f"y = Loop (k, {start}, x) <body = {body}>"]
    return onnx_graph(f"float[n] x{inputs}", "float[?] y", *nodes)


def test_a_loop_that_no_number_steers_is_run_at_each_large_size_only_once(monkeypatch):
    sizes, run = [], RunnableModel.run

    def noting(model, all_feeds, *rest, **options):
        sizes.extend(feeds["x"].size for feeds in all_feeds)
        return run(model, all_feeds, *rest, **options)

    monkeypatch.setattr(RunnableModel, "run", noting)
    assert not is_caught("y = Slice(Neg(x), *rest); replace(y, Neg(Slice(x, *rest)))", looped(""))
    assert {sizes.count(size) for size in sizes if size > 512} == {2}  # once in each model


@pytest.mark.parametrize(
    ("inputs", "start"),
    [
        (", bool c", "go_on = Not (c)"),
        (", bool c", "go_on = Identity (c)"),
        (", int64[3] w", "h = ReduceMax <keepdims = 0> (w) go_on = GreaterOrEqual (h, k)"),
        (", int64[3] w", "h = ReduceL1 <keepdims = 0> (w) m = Add (k, k) go_on = Less (h, m)"),
        ("", "m = Constant <value = int64 {1000}> () n = Size (x) go_on = Less (n, m)"),
    ],
    ids=["false flag", "true flag", "large numbers", "small numbers", "short input"],
)
def test_a_bound_is_passed_in_a_loop_that_only_some_inputs_start(inputs, start):
    assert is_caught(NO_SLICE, looped("go_on", start, inputs=inputs))


def test_a_bound_is_passed_where_the_model_fails_far_past_it():
    limit = [ints("one", 1000), "table = ConstantOfShape (one)", "n = Size (x)", "picked = Gather (table, n)"]
    assert is_caught(NO_SLICE, looped("go_on", *limit, "go_on = Equal (picked, picked)"))


@pytest.mark.parametrize(
    ("trips", "goes_on", "is_steered"),
    [
        ("k = Size (x)", "on = Identity (go)", False),
        ("k = Size (x)", "on = Less (i, k)", False),
        ("k = ArgMax <keepdims = 0> (x)", "on = Identity (go)", True),
        ("found = NonZero (x) k = Size (found)", "on = Identity (go)", True),
        ("made = ConstantOfShape (w) k = Size (made)", "on = Identity (go)", True),
        ("k = Size (x)", "most = ReduceMax <keepdims = 0> (v) on = IsNaN (most)", True),
    ],
)
def test_a_loop_is_steered_by_numbers_that_go_into_its_trips(trips, goes_on, is_steered):
    body = f"body (int64 i, bool go, float[?] v) => (bool on, float[?] out) {{ {goes_on} out = Abs (v) }}"
    graph = onnx_graph("float[n] x, int64[1] w", "float[?] y", trips, f"y = Loop (k, , x) <body = {body}>")
    assert usage_of(graph).is_steered == is_steered


def test_a_bound_on_a_measured_size_is_passed_in_a_branch():
    inner = f"{ints('most', 128)} n = Shape (x) m = Min (n, most) out = Neg (m)"
    graph = onnx_graph("float[n] x, bool c", "int64[1] y", BRANCHES.format(inner, "out = Shape (x)"))
    assert is_caught("y = Min(n, _); replace(y, Abs(n))", graph)


WEIGHTED = [
    "w = Constant <value = float[4,3] {1.5, 2.1, -3, 0.4, 5.3, 0.6, -0.7, 1.8, 0.9, 1, 0.11, -1.2}> ()",
    "c = Constant <value = float[3] {0.1, 0.2, 0.3}> ()",
    "t = Gemm (x, w, c)",
]


@pytest.mark.parametrize("before", [["t = Identity (x)"], WEIGHTED], ids=["an input", "behind weights"])
@pytest.mark.parametrize("kind", ["ArgMax", "ArgMin"])
def test_a_tie_is_broken_as_before(kind, before):
    graph = onnx_graph("x", "int64[4,1] y", *before, f"y = {kind} <axis = 1> (t)")
    rule = f"y = {kind}(t, axis=1); replace(y, {kind}(t, axis=-1, select_last_index=%d))"
    assert is_caught(rule % 1, graph) and not is_caught(rule % 0, graph)


def test_ties_do_not_refute_a_right_rule():
    graph = onnx_graph("x", "int64[4,1] y", *WEIGHTED, "p = Add (t, t)", "y = ArgMax <axis = 1> (p)")
    assert not is_caught("y = ArgMax(Add(t, t), axis=1); replace(y, ArgMax(t, axis=1))", graph)


def in_double(*nodes, inputs="double[4,4] x"):
    return onnx_graph(inputs, "double[4,4] y", *nodes)


@pytest.mark.parametrize(
    ("replacement", "is_wrong"),
    [
        ("Mul(x, 3.00003)", True),
        ("Mul(x, 3.0000003)", True),
        ("Add(Mul(x, 3), 1e-5)", True),
        ('Mul(Cast(Cast(x, to="float32"), to="float64"), 3)', True),
        ("Add(Add(x, x), x)", False),
        ("Div(Mul(x, 0.3), 0.1)", False),
    ],
)
@pytest.mark.parametrize("inputs", ["double[4,4] x", "double[4,4] x, float[1] other"])
def test_float64_has_a_tolerance_of_its_own(replacement, is_wrong, inputs):
    graph = in_double(number("three", 3, "double"), "y = Mul (x, three)", inputs=inputs)
    assert is_caught(f"y = Mul(x, 3); replace(y, {replacement})", graph) == is_wrong


@pytest.mark.parametrize(("alpha", "is_wrong"), [(0.1, False), (0.100002, True)])
def test_an_attribute_is_a_float32_in_any_model(alpha, is_wrong):
    graph = in_double(number("tenth", 0.1, "double"), "p = MatMul (x, x)", "y = Mul (p, tenth)")
    assert is_caught(f"y = Mul(MatMul(a, b), _); replace(y, Gemm(a, b, alpha={alpha}))", graph) == is_wrong


def test_a_float64_that_was_narrower_is_not_held_to_float64():
    nodes = [number("three", 3), "t = Div (x, three)", "y = Cast <to = 11> (t)"]
    assert not is_caught("y = Div(x, 3); replace(y, Mul(x, 0.33333334))", in_double(*nodes, inputs="x"))
