"""Which matches go together, and which replacements are refused or skipped."""

import json
import random

import pytest
from onnx_runs import assert_same_numbers, body, model_of, outputs
from support import EXAMPLES, ROOT, onnx_graph, onnx_text, run

from logicmatch import LogicmatchError, load, load_patterns, partition, rewrite

RULES = load_patterns(ROOT / "examples" / "onnx_rules.lm")
SUBTRACT = "y = Add(x, Neg(m)); replace(y, Sub(x, m))"


@pytest.mark.parametrize("optimal", [False, True])
def test_matches_that_only_read_an_op_are_all_replaced(optimal):
    layers = (f"h{i + 1} = Add(h{i}, n)" for i in range(6))
    graph = onnx_graph("h0, m", "h6", "n = Neg(m)", *layers)
    outcome = rewrite(SUBTRACT, graph, optimal=optimal)
    assert (len(outcome.applied), list(outcome.graph.ops_by_kind)) == (6, ["Sub"])
    assert_same_numbers(outcome)
    assert len(partition("Add(x, Neg(m))", graph, optimal=optimal).applied) == 1


OVERLAPPING = """
def subtract():
    y = Add(x, Neg(m))
    replace(y, Sub(x, m))
def negate():
    y = Neg(x)
    replace(y, Mul(x, -1))
def beside():
    y = Neg(x)
    Add(y, z)
    replace(y, Sub(0, x))
def cancel():
    y = Neg(Neg(x))
    replace(y, x)
"""


@pytest.mark.parametrize("optimal", [False, True])
def test_an_op_that_one_match_replaces_is_not_shared(optimal):
    graph = onnx_graph("a, m", "y", "n = Neg(m)", "h = Add(a, n)", "y = Add(h, n)")
    outcome = rewrite(OVERLAPPING, graph, optimal=optimal)
    assert [match.pattern.name for match in outcome.applied] == ["subtract", "subtract"]
    assert "it shares `n`" in outcome.skipped[0].reason


@pytest.mark.parametrize("seed", range(12))
def test_any_choice_of_true_rules_keeps_the_numbers(seed):
    choose, names, nodes = random.Random(seed).choice, ["a", "b"], []
    for number in range(12):
        call = choose([f"Neg({choose(names)})", f"Add({choose(names)}, {choose(names)})"])
        nodes.append(f"v{number} = {call}")
        names.append(f"v{number}")
    graph = onnx_graph("a, b", "v9, v10, v11", *nodes)
    assert_same_numbers(rewrite(OVERLAPPING, graph, optimal=seed % 2))


def test_skips_are_grouped_by_cause():
    words = "rewrite", ROOT / "examples/onnx_rules.lm", EXAMPLES / "bert.onnx", "--dry-run"
    (line,) = [line for line in run(*words).out.splitlines() if "skipped, as" in line]
    assert "and 4 more skipped, as its `LayerNormalization` needs opset 17" in line
    records = map(json.loads, run(*words, "--json").out.splitlines())
    assert sum(not record["applied"] for record in records) == 5


ZEROS = "k = Constant<value = float[2,3] {0,0,0,0,0,0}>()"


@pytest.mark.parametrize("infer", [False, True])
@pytest.mark.parametrize("successor", ["x", "Identity(x)"])
def test_a_successor_of_another_shape_is_refused(infer, successor):
    graph = onnx_graph(
        "float[3] x", "float y", ZEROS, "a = Add(x, k)", "y = ReduceSum<keepdims=0>(a)", infer=infer
    )
    with pytest.raises(LogicmatchError, match=r"`a` is float32\[2, 3\], but its replacement is float32\[3\]"):
        rewrite(f"y = Add(x, splat(0)); replace(y, {successor})", graph)


def test_but_not_where_its_readers_broadcast_it_back():
    graph = onnx_graph("float[3] x, float[2,3] z", "float[2,3] y", ZEROS, "a = Add(x, k)", "y = Mul(a, z)")
    assert_same_numbers(rewrite("y = Add(x, splat(0)); replace(y, x)", graph))


def relax(*statements):
    tensor = 'R.Tensor((2, 3), dtype="float32")'
    lines = "".join(f"        {line.replace('T =', f'{tensor} =')}\n" for line in statements)
    head = f'def main(x: {tensor}, v: R.Tensor((3,), dtype="float32")) -> {tensor}:'
    return load(
        f"@I.ir_module\nclass Module:\n    @R.function(pure=False)\n    {head}\n{lines}        return y\n"
    )


@pytest.mark.parametrize("as_facts", [False, True])
@pytest.mark.parametrize(
    ("successor", "fault"),
    [
        ("relax.matmul(x, x)", r"cannot multiply \[2, 3\] by \[2, 3\]"),
        ("relax.concat(x, v, axis=0)", r"cannot join \[2, 3\] and \[3\]"),
        ("relax.reshape(x, [4, -1])", r"cannot reshape \[2, 3\]"),
        ("relax.permute_dims(x, axes=[0, 0])", "cannot put the axes"),
        ("relax.sum(x, axis=[2])", "cannot find axis 2"),
        ("v", r"its replacement is float32\[3\]"),
    ],
)
def test_known_clashes_in_relax(successor, fault, as_facts):
    graph = relax("a: T = R.add(x, v)", "y: T = R.exp(a)")
    with pytest.raises(LogicmatchError, match=fault):
        rewrite(f"y = relax.add(x, v); replace(y, {successor})", graph, as_facts=as_facts)


@pytest.mark.parametrize(
    ("successor", "fault"),
    [
        ("aten.mm.default(x, x)", "cannot multiply"),
        ("aten.neg.default(v)", "gives"),
        ("v", "its replacement"),
    ],
)
def test_known_clashes_where_only_facts_are_written(successor, fault):
    graph = load("""class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[2, 3]", v: "f32[3]"):
        a: "f32[2, 3]" = torch.ops.aten.add.Tensor(x, v)
        y: "f32[2, 3]" = torch.ops.aten.exp.default(a)
        return (y,)
""")
    with pytest.raises(LogicmatchError, match=fault):
        rewrite(f"y = aten.add.Tensor(x, v); replace(y, {successor})", graph, as_facts=True)


def mlir(between):
    return load(f"""func.func private @outside(memref<f32>)
func.func @f(%m: memref<f32>) -> f32 {{
  %a = memref.load %m[] : memref<f32>
  {between}
  %b = memref.load %m[] : memref<f32>
  %y = arith.addf %a, %b : f32
  return %y : f32
}}""")


def hlo(between):
    return load(f"""HloModule m
ENTRY main {{
  x = f32[4] parameter(0)
  s = f32[4] sine(x)
  {between}
  ROOT y = f32[4] add(x, s)
}}""")


def onnx_around(between):
    text = onnx_text("x", "y", "s = Sin(x)", between, "y = Add(x, s)")
    return load(text.replace('["" : 18]', '["" : 18, "kern" : 1]'))


def relax_around(between):
    return relax("s: T = R.sin(x)", between, "y: T = R.add(x, s)")


LOADS = "y = arith.addf(a := memref.load(m), b := memref.load(m)); replace(y, my.fused(m))"


@pytest.mark.parametrize(
    ("graph", "rule", "custom", "harmless"),
    [
        (mlir, LOADS, '"kern.bump"(%m) : (memref<f32>) -> ()', "%c = memref.load %m[] : memref<f32>"),
        (mlir, LOADS, "func.call @outside(%m) : (memref<f32>) -> ()", ""),
        (
            hlo,
            "y = add(x, sine(x)); replace(y, fused(x))",
            'c = () custom-call(x), custom_call_target="bump"',
            "c = f32[4] negate(x)",
        ),
        (onnx_around, "y = Add(x, Sin(x)); replace(y, my.Fused(x))", "c = kern.Bump(x)", "c = Neg(x)"),
        (
            relax_around,
            "y = relax.add(x, relax.sin(x)); replace(y, relax.cos(x))",
            'c: R.Tuple = R.call_packed("bump", x, sinfo_args=(R.Tuple,))',
            "c: T = R.exp(x)",
        ),
    ],
)
def test_a_custom_op_whose_result_nothing_reads_may_write(graph, rule, custom, harmless):
    (skip,) = rewrite(rule, graph(custom), as_facts=True).skipped
    assert "it spans" in skip.reason
    assert rewrite(rule, graph(harmless), as_facts=True).applied


def test_onnxruntimes_own_ops_in_the_default_domain():
    graph = load(onnx_text("x, float[4] w", "y", "a = Mul(x, w)", "y = Relu(a)", opset=17))
    outcome = rewrite(
        "y = Mul(x, w); replace(y, SimplifiedLayerNormalization(x, w, axis=-1, epsilon=1))", graph
    )
    assert "onnxruntime's own op" in outcome.warnings[0]
    assert outputs(model_of(outcome.data))["y"].shape == (4, 4)
    assert [opset.domain for opset in model_of(outcome.data).opset_import] == [""]
    # The rest of such a model is still checked.
    assert not rewrite("y = Relu(x); replace(y, Abs(x))", outcome.graph).warnings
    with pytest.raises(LogicmatchError, match="checker would refuse"):
        rewrite("y = Relu(x); replace(y, Cast(x, to=7))", outcome.graph)


def test_an_attribute_that_the_new_op_lacks():
    graph = onnx_graph("float[1,2,3] x, float[2,1,1] w", "float[1,2,3] y", "y = Conv<group = 2>(x, w)")
    with pytest.raises(LogicmatchError, match="`Conv` has no attribute"):
        rewrite("y = ml.conv(x, w, **a); replace(y, Conv(x, w, **a))", graph)


@pytest.mark.parametrize("check", [None, bool])
def test_an_undecided_place_is_never_rewritten(check):
    text = onnx_text("x", "y", "h = kern.Cast(x)", "y = Floor(h)").replace(
        '["" : 18]', '["" : 18, "kern" : 1]'
    )
    rule = 'y = Floor(h); assert not dtype(h) == "float32"; replace(y, Identity(h))'
    outcome = rewrite(rule, load(text), check=check)
    assert not outcome.applied
    assert "undecided" in outcome.warnings[0]


def test_onnx_types_are_inferred_where_they_decide_a_place():
    graph = onnx_graph("x", "y", "h = Neg(x)", "y = Relu(h)")
    assert rewrite('y = Relu(h); assert dtype(h) == "float32"; replace(y, Max(h, 0))', graph).applied
    assert partition("y = Relu(h); assert rank(h) == 2", graph).applied


def constant(name, type_, *numbers):
    return f"{name} = Constant<value = {type_} {{{', '.join(map(str, numbers))}}}>()"


def test_batch_norm_with_numbers_for_each_position_is_not_folded():
    weights = [constant("w", "float[2,2,2]", *range(8)), constant("g", "float[2,2]", 1, 2, 3, 4)]
    nodes = "c = Conv(x, w)", "y = BatchNormalization<spatial=0>(c, g, g, g, g)"
    assert not rewrite(
        RULES, load(onnx_text("float[1,2,3] x", "float[1,2,2] y", *weights, *nodes, opset=7))
    ).applied


@pytest.mark.parametrize(("width", "count"), [(1, 0), (3, 1)])
def test_a_gain_that_broadcasts_its_input_is_no_layer_norm(width, count):
    nodes = ["h = Neg(x)", "m = ReduceMean<axes=[-1]>(h)", "c = Sub(h, m)", "q = Mul(c, c)"]
    nodes += ["v = ReduceMean<axes=[-1]>(q)", "s = Add(v, e)", "d = Sqrt(s)", "n = Div(c, d)"]
    nodes += ["t = Mul(n, g)", "y = Add(t, g)"]
    constants = constant("e", "float", 0.001), constant("g", "float[3]", 1, 2, 3)
    outcome = rewrite(
        RULES, load(onnx_text(f"float[2,{width}] x", "float[2,3] y", *constants, *nodes, opset=17))
    )
    assert len(outcome.applied) == count
    assert_same_numbers(outcome)


def test_slices_with_two_index_types_are_merged():
    first = [constant(name, "int32[1]", number) for name, number in (("s1", 1), ("e1", 3), ("a1", 0))]
    second = [
        constant(name, "int64[1]", number) for name, number in (("s2", 1), ("e2", 2**63 - 1), ("a2", 1))
    ]
    nodes = "t = Slice(x, s1, e1, a1)", "y = Slice(t, s2, e2, a2)"
    outcome = rewrite(RULES, onnx_graph("x", "float[2,3] y", *first, *second, *nodes))
    assert len(body(outcome)) == 1
    assert_same_numbers(outcome)


@pytest.mark.parametrize("dtype", ["float16", "float", "double"])
def test_the_fused_silu_runs_in_every_float_type(dtype):
    graph = onnx_graph(f"{dtype}[4] x", f"{dtype}[4] y", "s = Sigmoid(x)", "y = Mul(x, s)")
    assert_same_numbers(rewrite(load_patterns(ROOT / "examples" / "fuse_silu.lm"), graph))
