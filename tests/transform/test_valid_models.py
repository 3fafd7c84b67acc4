"""A written model is valid and computes the same, or the match is skipped, or nothing is written."""

import onnx
import pytest
from onnx_runs import assert_same_numbers, body, model_of
from support import DUMPS, named, onnx_graph, onnx_text, run

from logicmatch import DumpError, LogicmatchError, find, load, load_patterns, partition, rewrite
from logicmatch.base import limits
from logicmatch.formats.onnx.write import excerpt, functions

FAULTS = DUMPS / "rewriting"
FUSE = "y = aten.add.Tensor(v, aten.sin.default(v)); replace(y, my.fused(v))"
BYPASS = "y = Identity(v); replace(y, v)"


def reasons(outcome):
    return [reason for _, reason in outcome.skipped]


def with_function(inputs, outputs, nodes, function, opset=18):
    text = onnx_text(inputs, outputs, *nodes, opset=opset).replace(f": {opset}]", f': {opset}, "local" : 1]')
    return load(f'{text}<domain: "local", opset_import: ["" : {opset}]>\n{function}\n')


def test_a_name_stays_in_its_branch():
    outcome = rewrite(load_patterns(FAULTS / "branch_name.lm"), load(FAULTS / "branch_name.onnxtxt"))
    assert body(outcome)[1] == "d = Add(a, neg)"
    assert_same_numbers(outcome)
    outcome = rewrite(load_patterns(FAULTS / "branch_name_relax.lm"), load(FAULTS / "branch_name.relax"))
    assert (len(outcome.applied), body(outcome)[1].split(" = ")[0]) == (2, "d")


@pytest.mark.parametrize(
    ("dtype", "literal"),
    [("int64", 0.5), ("uint8", -1), ("uint8", 256), ("float16", 1e9), ("float16", 1e-12), ("int64", 2**63)],
)
def test_a_number_that_its_type_cannot_hold_is_refused(dtype, literal):
    graph = onnx_graph(f"{dtype}[2] x", f"{dtype}[2] y", "a = Abs(x)", "y = Abs(a)")
    with pytest.raises(LogicmatchError, match=f"`scale` at `y`: .*{dtype} cannot hold"):
        rewrite(f"def scale():\n y = Abs(x := Abs(_))\n replace(y, Mul(x, {literal}))", graph)


def test_a_literal_takes_a_dtype_that_is_only_inferred():
    outcome = rewrite("y = Relu(x); replace(y, Max(Neg(Neg(x)), 0.0))", load(FAULTS / "half14.onnxtxt"))
    assert outcome.graph.ops_by_kind["Max"][0].operands[1].type.dtype == "float16"
    assert_same_numbers(outcome)


def test_a_literal_in_a_function_suits_each_caller():
    calls = ["y = local.f(x)", "j = local.f(i)"]
    graph = with_function("x, int64[2] i", "y, int64[2] j", calls, "f (a) => (b) { b = Add(a, a) }")
    assert_same_numbers(rewrite("y = Add(a, a); replace(y, Mul(a, 2))", graph))
    with pytest.raises(LogicmatchError, match=r"int64 cannot hold 0\.5"):
        rewrite("y = Add(a, a); replace(y, Div(a, 0.5))", graph)


def test_a_tensor_attribute_becomes_the_float_that_is_asked_for():
    rule = "y = Max(x, Mul(x, Constant(value=a))); replace(y, LeakyRelu(x, alpha=a))"
    outcome = rewrite(rule, load(FAULTS / "eps.onnxtxt"))
    assert body(outcome) == ["y = LeakyRelu(x)"]
    assert_same_numbers(outcome)


@pytest.mark.parametrize("opset", [13, 21])
@pytest.mark.parametrize(
    ("node", "replacement"),
    [
        ("Identity(x)", "Resize(x, None, [1, 1])"),
        ("Identity(x)", "Add(x, ConstantOfShape(Shape(x), value=0.0))"),
        ("Identity(x)", 'Cast(Add(Cast(x, to="float64"), 0), to="float32")'),
        ("Identity(x)", "Reshape(x, [dim(x, 0), -1])"),
        ("Identity(x)", "Clip(x, None, None)"),
        ("Sign(x)", "Where(Greater(x, 0), 1, -1)"),
        ("Round(x)", "DequantizeLinear(QuantizeLinear(x, 1, -3), 1, -3)"),
    ],
)
def test_literals_are_typed_by_the_schema(node, replacement, opset):
    graph = load(onnx_text("x", "y", f"y = {node}", opset=opset))
    outcome = rewrite(f"y = {node}; replace(y, {replacement})", graph)
    assert len(outcome.applied) == 1
    assert_same_numbers(outcome)


def test_an_int_is_carried_into_a_list():
    graph = load(onnx_text("x", "y", "y = Softmax <axis=1> (x)", opset=11))
    rule = "y = Softmax(x, axis=k); replace(y, Div(e := Exp(x), Mul(4, ReduceMean(e, axes=k))))"
    assert_same_numbers(rewrite(rule, graph))


@pytest.mark.parametrize("before", ["Neg(x)", "Mystery(x)", "custom.Op(x)"])
@pytest.mark.parametrize(
    ("replacement", "cause"),
    [
        ("Upsample(x, [1.0, 1.0])", "no op of this model's opset"),
        ("Gelu(x)", "no op of this model's opset"),
        ("Softmax(x, axis=0.5)", "int64 cannot hold 0.5"),
        ("Add(x, [1, 2, 3])", "checker"),
        ("Shape(x)", "checker"),
        ("Not(x)", "checker"),
    ],
)
def test_the_rule_that_breaks_a_model_is_named(before, replacement, cause, tmp_path):
    """Whether or not the input passes the checker itself."""
    text = onnx_text("x", "n, y, z", f"n = {before}", "y = Relu(x)", "z = Abs(x)").replace(
        "18]", '18, "custom" : 1]'
    )
    rules = "def fine():\n y = Abs(x)\n replace(y, Max(x, Neg(x)))\n"
    rules += f"def bad():\n y = Relu(x)\n replace(y, {replacement})"
    done = run("rewrite", rules, "-", "-o", tmp_path / "out", stdin=text)
    assert (done.status, list(tmp_path.iterdir())) == (2, [])
    assert "`bad` at `y`: " in done.err
    assert cause in done.err


def test_a_rule_that_names_a_version_skips_older_models():
    rule = 'y = Erf(x); replace(y, op("Gelu-20")(x))'
    old, new = (rewrite(rule, load(onnx_text("x", "y", "y = Erf(x)", opset=opset))) for opset in (18, 21))
    assert (reasons(old), body(new)) == (["its `Gelu` needs opset 20, and the model has 18"], ["y = Gelu(x)"])


def test_an_op_that_inference_does_not_know_is_no_fault_in_a_function():
    nodes = ["c = local.f(x)", "y = MatMul(c, x)"]
    graph = with_function("x", "y", nodes, "f (a) => (b) { s = Sigmoid(a)  m = Mul(a, s)  b = MatMul(m, a) }")
    fused = rewrite("y = Mul(x, Sigmoid(x)); replace(y, com.microsoft.QuickGelu(x, alpha=1.0))", graph)
    assert str(fused.graph.ops_by_kind["com.microsoft.QuickGelu"][0].results[0].type) == "float32[...]"
    assert partition("com.microsoft.QuickGelu(x)", fused.graph, compare=True).applied


def test_a_reduction_is_lifted_and_removed_with_its_body():
    graph = load(DUMPS / "mlir" / "attention_generic.mlir")
    count = len(graph.ops_by_kind["stablehlo.reduce"])
    lifted = partition("stablehlo.reduce(...)", graph, as_facts=True)
    assert (len(lifted.applied), len(lifted.graph.ops)) == (count, len(graph.ops) + count)
    rule = "y = stablehlo.broadcast_in_dim(stablehlo.reduce(x, _)); replace(y, my.sum(x))"
    assert len(rewrite(rule, graph, as_facts=True).graph.ops_by_kind.get("stablehlo.reduce", ())) < count


@pytest.mark.parametrize(
    "replacement",
    [
        *("Max(Neg(x), 0)", "x", "custom.F(Neg(x), c)", "Reshape(x, s)", "Mul(x, const(value(c)))"),
        *("Shape(x)", "Reshape(x, [2, 8])", "Not(custom.F(x), x)", "Add(custom.F(x), Not(x))", "s"),
    ],
)
@pytest.mark.parametrize("types", ["", ", float[4,4] a, float[4,4] m"])
def test_checking_only_the_new_nodes_of_a_large_model_comes_to_the_same(replacement, types, monkeypatch):
    nodes = ["s = Constant <value_ints=[4, 4]> ()", "a = Reshape(x, s)", "m = Mul(a, c)", "y = Abs(m)"]
    graph = load(onnx_text("x", "y", *nodes).replace(") {", f") <float c = {{2}}{types}> {{"))

    def result():
        try:
            return rewrite(f"y = Mul(Reshape(x, s), c); replace(y, {replacement})", graph).data
        except LogicmatchError as fault:
            return str(fault)

    whole = result()
    monkeypatch.setattr(excerpt, "LARGE_OPS", 0)
    assert result() == whole


def test_a_literal_that_the_printer_would_elide():
    graph = load(onnx_text("x", "int4[4,4] y", "y = Cast <to=22> (x)", opset=21))
    outcome = rewrite("y = Cast(x); replace(y, QuantizeLinear(x, 1, -3))", graph)
    assert outcome.graph.ops[-1].operands[2].scalar == -3


def test_a_fault_further_down_is_traced_to_its_rule():
    graph = onnx_graph("int64[4,4] i, x", "y", "c = Cast <to=1> (i)", "a = Abs(x)", "y = Add(c, a)")
    rules = "def bad():\n y = Cast(x)\n replace(y, x)\ndef fine():\n y = Abs(x)\n replace(y, Max(x, Neg(x)))"
    with pytest.raises(LogicmatchError, match="`bad` at `c`: ONNX's checker"):
        rewrite(rules, graph)


def test_a_fault_of_the_input_is_only_mentioned():
    outcome = rewrite(
        "y = Relu(x); replace(y, Max(x, 0))", onnx_graph("x", "y", "r = Relu(x)", "y = Mystery(r)")
    )
    assert (len(outcome.applied), "Mystery" in outcome.warnings[0]) == (1, True)


@pytest.mark.parametrize("as_facts", [False, True])
def test_a_second_query_sees_the_new_types(as_facts):
    graph = onnx_graph("x, w", "y", "a = Exp(x)", "s = Sub(w, a)", "y = Abs(s)")
    outcome = rewrite("y = Sub(a, b); replace(y, Add(a, Mul(b, -1)))", graph, as_facts=as_facts)
    tests = " and ".join(f'dtype({v}) == "float32" and shape({v}) == (4, 4)' for v in "ym")
    assert len(list(find(f"y = Add(_, m := Mul(_, -1)); assert {tests}", outcome.graph))) == 1


def test_new_elementwise_ops_of_a_format_with_no_writer_have_types():
    rule = "y = aten.sin.default(x); replace(y, my.f(aten.mul.Tensor(aten.neg.default(x), 2)))"
    outcome = rewrite(rule, load(FAULTS / "fx_write_through_row.txt"), as_facts=True)
    assert str(outcome.graph.ops_by_kind["my.f"][0].operands[0].type) == "float32[4, 4]"


def test_new_nodes_have_names_of_their_own():
    graph = onnx_graph("x", "y, z", "[Max_y] a = Neg(x)", "y = Relu(a)", "z = Relu(y)")
    for outcome in (rewrite("y = Relu(x); replace(y, Max(x, 0))", graph), partition("Relu(x)", graph)):
        names = [node.name for node in model_of(outcome.data).graph.node]
        assert all(names)
        assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    "rule",
    [
        "y = Mul(v, 1.0); replace(y, v)",
        "y = Mul(v, g); replace(y, Div(v, const(1 / value(g))))",
    ],
)
def test_the_default_of_an_input_is_not_relied_on(rule):
    graph = load(FAULTS / "onnx_overridable_input.onnxtxt")
    assert "--frozen" in reasons(rewrite(rule, graph))[0]
    frozen = rewrite(rule, graph, frozen=True)
    assert (len(frozen.applied), model_of(frozen.data).graph.initializer[0].name) == (1, "gain")
    assert rewrite("y = Mul(v, g); assert is_const(g); replace(y, Mul(g, v))", graph).applied


def test_the_weights_of_an_old_model_stay_constants():
    text = (FAULTS / "onnx_overridable_input.onnxtxt").read_text().replace("ir_version: 9", "ir_version: 3")
    graph = load(text.replace(": 18", ": 8"))
    lifted, bypassed = partition("Relu(Mul(...))", graph), rewrite("y = Mul(v, 1.0); replace(y, v)", graph)
    for outcome in (lifted, bypassed):
        assert [info.name for info in model_of(outcome.data).graph.input] == ["x"]
        assert_same_numbers(outcome)
    assert not model_of(bypassed.data).graph.initializer


def test_a_rewritten_call_keeps_its_overload():
    second = '<domain: "local", overload: "b", opset_import: ["" : 18]>\nf (a) => (b) { b = Abs(a) }'
    graph = with_function(
        "x", "y, z", ["y = local.f(x)", "z = local.f:b(x)"], f"f (a) => (b) {{ b = Neg(a) }}\n{second}"
    )
    outcome = rewrite("y = local.f(x); replace(y, local.f(Identity(x)))", graph)
    assert [node.overload for node in model_of(outcome.data).graph.node if node.domain] == ["", "b"]
    assert_same_numbers(outcome)


@pytest.mark.parametrize("is_binary", [False, True])
def test_inner_types_move_into_the_function(is_binary):
    text = onnx_text("x", "y", "e = Exp(x)", "y = Neg(e)").replace(") {", ") <float[4,4] e> {")
    outcome = partition("Neg(Exp(x))", load(onnx.parser.parse_model(text) if is_binary else text))
    found = find("Neg(e := Exp(x)); assert shape(e) == shape(x)", outcome.graph)
    assert named(found) == [{"e": "e", "x": "x"}]
    assert_same_numbers(outcome)


def test_matches_share_functions_where_there_would_be_too_many(monkeypatch):
    monkeypatch.setattr(functions, "MOST_FUNCTIONS", 3)
    nodes = ["a = Add(x, w)", "b = Add(a, a)", "c = Add(b, x)", "y = Add(c, c)"]
    outcome = partition("Add(...)", onnx_graph("x, w", "y", *nodes))
    assert (len(outcome.applied), len(outcome.graph.functions)) == (4, 3)
    assert_same_numbers(outcome)


def test_a_replaced_identity_is_gone():
    one, two = (
        rewrite(BYPASS, load(FAULTS / f"onnx_identity_{name}.onnxtxt")) for name in ("output", "outputs")
    )
    assert body(one) == ["p, b = Split(x)", "a = Neg(p)"]
    assert body(two) == ["a = Identity(x)", "b = Relu(x)", "c = Identity(b)"]
    assert (len(two.applied), len(two.skipped)) == (1, 2)
    assert_same_numbers(one)
    assert_same_numbers(two)


def test_untouched_weights_keep_their_digits():
    text = (FAULTS / "weights.onnxtxt").read_text()
    graph = load(
        text.replace("<double", '<string s = {"a"}, uint4[3] u = {33,3}, complex64 k = {1.5,2}, double')
    )
    before, after = (
        model_of(graph.source.data),
        model_of(rewrite("y = Neg(x); replace(y, Mul(x, -1))", graph).data),
    )
    assert after.graph.initializer == before.graph.initializer


@pytest.mark.parametrize(
    ("dump", "rule", "reason"),
    [
        ("fx_clone_then_write.txt", "y = aten.clone.default(x); replace(y, x)", "share memory"),
        (
            "fx_clone_then_write.txt",
            "y = aten.clone.default(x); replace(y, aten.view.default(x))",
            "share memory",
        ),
        ("pir_copy_then_write.pir", "y = pd_op.assign(x); replace(y, x)", "share memory"),
        ("fx_write_through_row.txt", FUSE, "in-place write"),
        ("fx_write_through_view.txt", FUSE, "in-place write"),
        (
            "fx_write_through_view.txt",
            "y = aten.view.default(x, ...); replace(y, my.flat(x))",
            "no longer be a view",
        ),
        ("list_write.pir", "y = pd_op.add(pd_op.exp(x), x); replace(y, pd_op.relu(x))", "in-place write"),
    ],
)
def test_a_write_through_shared_memory_is_seen(dump, rule, reason):
    graph = load(FAULTS / dump)
    for source in (graph, load(run("facts", FAULTS / dump).out)):
        (found,) = reasons(rewrite(rule, source, as_facts=True))
        assert reason in found
    assert bool(partition(rule, graph, as_facts=True).applied) == (reason != "in-place write")


@pytest.mark.parametrize("as_facts", [False, True])
def test_an_op_with_effects_stays_whatever_is_written(as_facts):
    outcome = rewrite(
        "y = Mul(x, p); replace(y, Square(x))", load(FAULTS / "check_numerics.pbtxt"), as_facts=as_facts
    )
    assert [op.kind for op in outcome.graph.ops] == ["Placeholder", "CheckNumerics", "Square"]


@pytest.mark.parametrize("as_facts", [False, True])
def test_others_wait_for_the_op_that_takes_over(as_facts):
    rule = "y = Maximum(m := Mul(i := Identity(v), 0.25), i); del m; replace(y, LeakyRelu(i, alpha=0.25))"
    graph = load(FAULTS / "graphdef_control_out.pbtxt")
    edges = [(a.kind, a.name, b.name) for a, b in rewrite(rule, graph, as_facts=as_facts).graph.controls]
    assert edges == [("NoOp", "gate", "i"), ("LeakyRelu", "y", "after")]
    assert reasons(rewrite("y = Maximum(_, i); replace(y, i)", graph)) == ["`y` has a control edge"]


def test_a_cycle_in_the_dump_is_named_by_its_ops():
    graph = onnx_graph("x", "y, z", "y = Neg(b)", "a = Add(x, b)", "b = Exp(a)", "z = Relu(x)")
    with pytest.raises(DumpError, match="`a`, `b` form a cycle"):
        partition("Relu(x)", graph)


def test_a_reason_is_one_short_line():
    name = "n" * 5000
    outcome = partition(
        "Relu(Relu(_))", onnx_graph("x", "y", "a = Relu(x)", f"{name} = Relu(a)", f"y = Relu({name})")
    )
    assert len(reasons(outcome)[0]) < 200


def test_a_match_inside_a_call_is_skipped():
    nodes = ["n = Neg(x)", "c = local.f(n)", "y = Neg(c)"]
    text = with_function("x", "y", nodes, "f (a) => (d) { b = Neg(a)  d = Abs(b) }").source.data
    graph = load(text, inline=True)
    for outcome in (partition("Neg(x)", graph), rewrite("y = Neg(x); replace(y, Mul(x, -1))", graph)):
        assert (len(outcome.applied), reasons(outcome)) == (2, ["`b` lies inside the call `c`"])
        assert "c = local.f(n)" in body(outcome)
        assert_same_numbers(outcome)


def test_a_match_that_covers_a_call_takes_the_call():
    text = with_function("x", "y", ["y = local.f(x)"], "f (a) => (d) { b = Neg(a)  d = Abs(b) }").source.data
    outcome = rewrite("y = Abs(Neg(x)); replace(y, Abs(x))", load(text, inline=True))
    assert "y = Abs(x)" in body(outcome)
    assert_same_numbers(outcome)


def test_past_the_bound_the_same_matches_are_taken_and_overlaps_are_not_listed(monkeypatch):
    nodes = [f"v{index} = Mul(x, {'v0' if index == 1 else 'w'})" for index in range(12)]
    nodes[2:2] = ["e = Exp(v1)", "u = Mul(x, e)"]
    graph, pattern = onnx_graph("x, w", "v11", *nodes), "Mul(x, _); Mul(x, _); Mul(x, _)"
    listed = partition(pattern, graph)
    monkeypatch.setattr(limits, "OVERLAPS_LISTED", 10)
    unlisted = partition(pattern, graph)
    assert unlisted.data == listed.data
    assert "no longer listed" in unlisted.warnings[0]
    assert 0 < len(unlisted.skipped) < len(listed.skipped)
    assert all("cycle through" in reason for reason in reasons(unlisted))


def past_onnxruntimes_ops(opset=18):
    nodes = ("a = com.microsoft.Gelu(x)", "b = Relu(a)", "c = com.microsoft.Gelu(b)", "y = Mul(c, s)")
    text = onnx_text("float16[2,4] x", "float16[2,4] y", "s = Sigmoid(x)", *nodes, opset=opset)
    return load(text.replace(f": {opset}]", f': {opset}, "com.microsoft" : 1]'))


@pytest.mark.parametrize("opset", [14, 18])
@pytest.mark.parametrize(
    "rule",
    [
        "y = com.microsoft.Gelu(x); replace(y, com.microsoft.BiasGelu(x, [0, 0, 0, 0]))",
        "y = Relu(x); replace(y, Max(x, const([0.0])))",
        "y = Relu(x); replace(y, Max(com.microsoft.QuickGelu(x, alpha=60000), const([[0]])))",
    ],
)
def test_onnxruntimes_own_ops_type_their_literals_and_those_after_them(rule, opset):
    outcome = rewrite(rule, past_onnxruntimes_ops(opset), compare=True)
    assert (bool(outcome.applied), outcome.warnings, "CastLike" in outcome.graph.ops_by_kind) == (
        True,
        [],
        False,
    )


@pytest.mark.parametrize("kind", ["Max", "com.microsoft.BiasGelu"])
def test_two_dtypes_are_refused_where_the_checker_sees_none(kind):
    rule = f'y = Relu(x); replace(y, {kind}(x, const(cast([0], "float32"))))'
    with pytest.raises(LogicmatchError, match="is given float16 and float32"):
        rewrite(rule, past_onnxruntimes_ops())


@pytest.mark.parametrize(
    ("call", "words"),
    [("QuickGelu(x, alfa=1)", "no attribute alfa"), ("BiasGelu(x)", "cannot have 1 operand")],
)
def test_a_misfit_of_onnxruntimes_own_op_gets_a_warning(call, words):
    (warning,) = rewrite(f"y = Relu(x); replace(y, com.microsoft.{call})", past_onnxruntimes_ops()).warnings
    assert words in warning


ACCUMULATED = """{
    (%0) = "pd_op.data" () {name:"x"} : () -> tensor<3xf32>
    (%1) = "pd_op.full" () {dtype:float32,shape:[3],value:0} : () -> tensor<3xf32>
    (%2) = "pd_op.add_" (%1, %0) {} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
    (%3) = "pd_op.add" (%0, %1) {} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
    (%4) = "pd_op.tanh" (%3) {} : (tensor<3xf32>) -> tensor<3xf32>
}
"""


@pytest.mark.parametrize(
    "rule",
    [
        "y = pd_op.add(x, splat(0)); replace(y, x)",
        "y = pd_op.add(x, pd_op.full(value=0)); replace(y, x)",
        "y = pd_op.add(x, k); replace(y, pd_op.subtract(x, const(-value(k))))",
        "y = pd_op.tanh(x); assert exists(pd_op.add(_, splat(0))); replace(y, pd_op.relu(x))",
    ],
)
def test_a_constant_that_is_written_in_place_is_not_relied_on(rule):
    outcome = rewrite(rule, load(ACCUMULATED), frozen=True)
    assert not outcome.applied and "place" in reasons(outcome)[0]
    assert rewrite(rule, load(ACCUMULATED.replace("add_", "subtract"))).applied


def test_a_constant_that_is_written_in_place_may_still_be_read():
    assert rewrite("y = pd_op.add(x, k); replace(y, pd_op.add(k, x))", load(ACCUMULATED)).applied


def calling(call, *functions):
    header = '<domain: "local", opset_import: ["" : 18, "local" : 1]>\n'
    text = onnx_text("x, float m", "y", f"y = {call}").replace(": 18]", ': 18, "local" : 1]')
    return load(text + "".join(f"{header}{function}\n" for function in functions))


CLIP = "f (a, lo) => (c) { c = Clip(a, lo) }"
ELU = "f <w> (a) => (c) { c = Elu <alpha: float = @w> (a) }"


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        ("local.f()", "needs its input `a`"),
        ("local.g(None, x)", "needs its input `p`"),
        ("local.f(x, x, x)", "cannot have 3 operand"),
        ("local.h(x)", "needs the attribute t"),
    ],
)
def test_a_new_call_must_fit_its_function(call, fault):
    others = ["g (p, q) => (r) { r = local.f(p, q) }", "h <t> (a) => (c) { c = Cast <to: int = @t> (a) }"]
    graph = calling("Abs(x)", CLIP, *others)
    with pytest.raises(LogicmatchError, match=f"at `y`: .*{fault}"):
        rewrite(f"y = Abs(x); replace(y, {call})", graph)


@pytest.mark.parametrize(
    ("call", "warning"),
    [
        ("local.f(x)", ""),
        ("custom.Gelu(x)", ""),
        ("local.ff(x)", "Did you mean `local.f`?"),
        ("com.microsoft.Gleu(x)", "Did you mean `com.microsoft.Gelu`?"),
        ("local.f(x, axis=1)", "has no attribute axis"),
    ],
)
def test_a_near_miss_of_a_function_or_a_contrib_op_is_warned_of(call, warning):
    outcome = rewrite(f"y = Abs(x); replace(y, {call})", calling("Abs(x)", CLIP))
    assert outcome.applied and [warning in found for found in outcome.warnings] == [True] * bool(warning)


@pytest.mark.parametrize("call", ["local.f(x)", 'local.f(x, "")', "local.g(x)"])
def test_an_input_that_a_call_omits_goes_only_where_it_may_be_omitted(call):
    functions = [CLIP, *["g (p, q) => (r) { r = local.f(p, q) }"] * ("g" in call)]
    graph, rule = calling(call, *functions), "y = Clip(x, l); replace(y, Max(x, l))"
    assert reasons(rewrite(rule, graph)) == ["its replacement needs `lo`, which a call of the function omits"]
    assert rewrite("y = Clip(x, l); replace(y, Clip(Identity(x), l))", graph).applied
    assert_same_numbers(rewrite(rule, calling("local.f(x, m)", CLIP)))


def test_a_reference_that_a_call_leaves_unset_keeps_its_default():
    rule = "y = Elu(x, **a); replace(y, {}(x, **a))"
    assert "leaves `@w` unset" in reasons(rewrite(rule.format("Selu"), calling("local.f(x)", ELU)))[0]
    assert rewrite(rule.format("Celu"), calling("local.f(x)", ELU)).applied
    assert rewrite(rule.format("Selu"), calling("local.f <w = 2.0> (x)", ELU)).applied
    assert rewrite(rule.format("Selu"), calling("local.f(x)", ELU.replace("<w>", "<w: float = 2>"))).applied


@pytest.mark.parametrize("successor", ["x", "Identity(x)"])
def test_an_op_that_stays_for_another_result_is_warned_of(successor):
    rule, nodes = f"d, *_ = Dropout(x); replace(d, {successor})", ("d, m = Dropout(x)", "y = Relu(d)")
    outcome = rewrite(rule, onnx_graph("x", "y, bool[4,4] m", *nodes), fixpoint=True)
    assert len(outcome.applied) == 1
    assert "leaves the Dropout `d`, as its result `m` is still used" in outcome.warnings[0]
    assert reasons(outcome) == ["nothing reads `d`, and its op stays for another result"]
    assert not rewrite(rule, onnx_graph("x", "y", *nodes)).warnings
