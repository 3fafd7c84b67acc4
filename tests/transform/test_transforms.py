"""Partitioned and rewritten ONNX models pass the checker, and compute what they did."""

import random

import numpy
import onnx
import pytest
from onnx_runs import assert_same_numbers, body, outputs
from support import DUMPS, EXAMPLES, onnx_graph, onnx_text, run

from logicmatch import LogicmatchError, PatternError, load, new_op, partition, rewrite

SILU = "y = commutative(Mul(x, Sigmoid(x))); replace(y, Div(x, Add(1, Exp(Neg(x)))))"


@pytest.mark.parametrize(
    ("dump", "pattern", "count"),
    [
        ("resnet.onnx", "Relu(optional(Add(Conv(...), _)))", 13),
        ("bert.onnx", "q = MatMul(x, _); k = MatMul(x, _); v = MatMul(x, _)", 2),
        ("bert.onnx", "Div(Sub(x, ReduceMean(x)), _)", 0),
        ("control_flow.onnxtxt", "(Relu | LeakyRelu)(MatMul(x, w))", 4),
    ],
)
def test_partitioned_models(dump, pattern, count):
    outcome = partition(pattern, load(EXAMPLES / dump), attrs={"Composite": "test"})
    assert len(outcome.applied) == count
    assert_same_numbers(outcome)


@pytest.mark.parametrize(
    ("dump", "rule", "count"),
    [
        ("control_flow.onnxtxt", SILU, 2),
        ("control_flow.onnxtxt", "y = LeakyRelu(x, alpha=a); replace(y, Identity(LeakyRelu(x, alpha=a)))", 1),
        ("resnet.onnx", "y = Relu(x); replace(y, Max(x, 0.0))", 13),
        ("bert.onnx", "y = Pow(x, 2.0); replace(y, Mul(x, x))", 5),
        ("bert.onnx", "y = Concat(*xs, axis=k); replace(y, Identity(Concat(*xs, axis=k)))", 12),
    ],
)
def test_rewritten_models(dump, rule, count):
    outcome = rewrite(rule, load(EXAMPLES / dump))
    assert len(outcome.applied) == count
    assert_same_numbers(outcome)


RULES = """
def double_negation():
    y = Neg(Neg(x))
    replace(y, x)
def subtraction():
    y = Sub(a, b)
    replace(y, Add(a, Neg(b)))
def both():
    s = Sin(x)
    t = Tanh(x)
    replace((s, t), Split(Concat(Sin(x), Tanh(x), axis=0), num_outputs=2))
def one_of_two():
    a, b = Split(x)
    replace(a, Slice(x, [0], [4]))
"""


def random_model(rng):
    names, nodes = ["x", "w"], []
    for index in range(rng.randint(5, 14)):
        kind, (a, b) = (
            rng.choice(["Neg", "Neg", "Sin", "Tanh", "Add", "Sub", "Split"]),
            rng.choices(names[-4:], k=2),
        )
        if kind == "Split":
            nodes += [
                f"c{index} = Concat <axis=0> ({a}, {b})",
                f"v{index}, u{index} = Split <num_outputs=2> (c{index})",
            ]
        else:
            nodes.append(f"v{index} = {kind}({f'{a}, {b}' if kind in ('Add', 'Sub') else a})")
        names += [f"u{index}", f"v{index}"][kind != "Split" :]
    return load(onnx_text("x, w", ", ".join(dict.fromkeys([names[-1], *rng.sample(names[2:], 2)])), *nodes))


@pytest.mark.parametrize("seed", range(40))
def test_random_models_keep_their_numbers(seed):
    rng = random.Random(seed)
    graph = random_model(rng)
    pattern = rng.choice(
        ["_(_(...), ...)", "_(x, ...); _(x, ...)", "_(_(_(...), ...), _)", "commutative(_(a, _)); Neg(a)"]
    )
    greedy, best = partition(pattern, graph), partition(pattern, graph, optimal=True)
    assert len(best.applied) >= len(greedy.applied)
    for outcome in (greedy, best, rewrite(RULES, graph), rewrite(RULES, graph, optimal=True)):
        assert_same_numbers(outcome)


def test_a_match_that_would_close_a_cycle_is_skipped():
    graph = onnx_graph("x, w, b", "y", "c = MatMul(x, w)", "a = Add(c, b)", "s = Sigmoid(a)", "y = Mul(a, s)")
    outcome = partition("Mul(Add(MatMul(...), _), _)", graph)
    assert [reason for _, reason in outcome.skipped] == ["it would close a cycle through `s`"]
    assert not outcome.applied


@pytest.mark.parametrize("optimal", [False, True])
def test_two_matches_that_close_a_cycle_only_together(optimal):
    graph = onnx_graph("x, y", "c, d", "a = Exp(x)", "b = Exp(y)", "c = Mul(x, b)", "d = Mul(y, a)")
    pattern = "e = Exp(v); m = Mul(v, o)"
    for outcome in (
        partition(pattern, graph, optimal=optimal),
        rewrite(f"{pattern}; replace((e, m), custom.Both(v, o))", graph, optimal=optimal),
    ):
        assert [match["e"].name for match in outcome.applied] == ["a"]
        assert "cycle" in outcome.skipped[0].reason


def test_the_larger_match_is_taken():
    graph = onnx_graph("x, w, b", "y", "m = MatMul(x, w)", "a = Add(m, b)", "y = Clip(a)")
    outcome = partition("def small():\n Add(MatMul(...), _)\ndef large():\n Clip(Add(MatMul(...), _))", graph)
    assert outcome.graph.functions[1].attributes == {"PartitionedFromPattern": "MatMul_Add_Clip_"}
    assert "`large`" in outcome.skipped[0].reason


def test_optimal_covers_more_than_greedy():
    graph = onnx_graph("x", "d", "a = Exp(x)", "b = Relu(a)", "c = Neg(b)", "d = Sin(c)")
    patterns = "def three():\n Neg(Relu(Exp(_)))\ndef head():\n Relu(Exp(_))\ndef tail():\n Sin(Neg(_))"
    assert [match.pattern.name for match in partition(patterns, graph).applied] == ["three"]
    assert [match.pattern.name for match in partition(patterns, graph, optimal=True).applied] == [
        "head",
        "tail",
    ]


def test_parameters_come_once_and_inner_values_can_leave():
    graph = onnx_graph("x", "y, z", "e = Exp(x)", "y = Add(e, x)", "z = Neg(e)")
    assert body(partition("Add(Exp(_), _)", graph))[0] == "e, y = logicmatch.fused_Exp_Add(x)"


def test_a_refused_match_does_not_block_an_overlapping_one():
    graph = onnx_graph("x", "c", "a = Relu(x)", "b = Relu(a)", "c = Relu(b)")
    outcome = partition("y = Relu(Relu(_))", graph, check=lambda match: match["y"].name == "c")
    assert body(outcome) == ["a = Relu(x)", "c = logicmatch.fused_Relu_Relu(a)"]


def test_ops_are_reordered_around_a_replacement():
    graph = onnx_graph("x, y", "s, t", "r = Relu(x)", "s = Sqrt(r)", "n = Neg(y)", "t = Add(n, r)")
    outcome = rewrite("r = Relu(x); t = Add(n, r); replace((r, t), custom.Both(x, n))", graph)
    assert body(outcome) == ["n = Neg(y)", "r, t = custom.Both(x, n)", "s = Sqrt(r)"]


def test_a_captured_value_is_not_removed():
    branches = (
        "then_branch = a () => (float[4,4] t) { t = Neg(c) }, "
        "else_branch = b () => (float[4,4] e) { e = Abs(x) }"
    )
    graph = onnx_graph("x, bool p", "r, y", "c = Exp(x)", "r = Log(c)", f"y = If (p) <{branches}>")
    outcome = rewrite("y = Log(Exp(x)); replace(y, x)", graph)
    assert body(outcome) == ["c = Exp(x)", "y = If(p)", "r = Identity(x)"]
    assert_same_numbers(outcome)


def test_nothing_is_fused_across_a_write():
    def program(written):
        return load(
            "class GraphModule(torch.nn.Module):\n"
            '    def forward(self, x: "f32[4]", y: "f32[4]"):\n'
            "        s = torch.ops.aten.sin.default(x)\n"
            f"        copy_ = torch.ops.aten.copy_.default({written})\n"
            "        add = torch.ops.aten.add.Tensor(x, s)\n"
            "        return (add,)\n"
        )

    pattern = "aten.add.Tensor(x, aten.sin.default(x))"
    assert "in-place write" in partition(pattern, program("x, y"), as_facts=True).skipped[0].reason
    assert partition(pattern, program("y, x"), as_facts=True).applied


def test_a_callback_builds_the_replacement():
    def power(match):
        return {match["y"]: new_op("Pow", match["x"], 2.0)} if match["y"].name == "b" else None

    outcome = rewrite("y = Mul(x, x)", onnx_graph("x", "b", "a = Mul(x, x)", "b = Mul(a, a)"), build=power)
    assert [op.kind for op in outcome.graph.ops if op.kind in ("Mul", "Pow")] == ["Mul", "Pow"]
    assert_same_numbers(outcome)


def test_a_fixpoint_is_reached_or_its_rules_are_named():
    graph = onnx_graph("x", "e", "a = Relu(x)", "b = Relu(a)", "c = Relu(b)", "d = Relu(c)", "e = Relu(d)")
    assert body(rewrite("y = Relu(Relu(x)); replace(y, Relu(x))", graph, fixpoint=True)) == ["e = Relu(x)"]
    with pytest.raises(LogicmatchError, match="after 4 passes: still firing: `spin`"):
        rewrite("def spin():\n y = Relu(x)\n replace(y, Relu(x))", graph, fixpoint=True, max_passes=4)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("y = Relu(x); replace(y, Neg(z))", "does not bind `z`"),
        ("y = Relu(x); replace(y, Neg(_))", "does not bind `_`"),
        ("y = Relu(x); replace(y, Softmax(x, axis=k))", "does not bind `k`"),
        ("y = Relu(x); replace(x, y)", "not the result of an op"),
        ("y = Relu(x); replace(y, (x, x))", "1 value(s) are replaced by 2"),
        ("y = Relu(x := Exp(v)); replace((x, y), Neg(v))", "cannot have 2 result(s)"),
        ("y = Relu(x); replace(y, Neg(x, alpha=1))", "no attribute alpha"),
        ("y = Relu(x)", "no replace"),
    ],
)
def test_a_bad_replacement_is_refused_before_anything_is_written(rule, cause, tmp_path):
    result = run(
        "rewrite", rule, "-", "-o", tmp_path / "out", stdin=onnx_text("x", "b", "a = Exp(x)", "b = Relu(a)")
    )
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert cause in result.err


def test_query_ignores_a_replacement():
    assert run("query", "y = Relu(x); replace(y, Neg(z))", EXAMPLES / "resnet.onnx").status == 0
    with pytest.raises(PatternError):
        rewrite("y = Relu(x); replace(y, Neg(z))", load(EXAMPLES / "resnet.onnx"))


def test_the_command_line(tmp_path):
    dump, out = tmp_path / "in.onnx", tmp_path / "out.onnx"
    dump.write_bytes(original := (EXAMPLES / "resnet.onnx").read_bytes())
    assert (
        run("partition", "Relu(Conv(...))", dump, "--dry-run", "-o", out).out.count("would be lifted") == 10
    )
    assert run("partition", "Tanh(_)", dump, "-o", out).status == 1
    assert run("partition", "Relu(Conv(...))", dump, "-o", dump).status == 2
    assert run("partition", "Relu(Conv(...))", dump, "-o", tmp_path / "no" / "out.onnx").status == 2
    assert (list(tmp_path.iterdir()), dump.read_bytes()) == ([dump], original)
    assert run("partition", "Relu(Conv(...))", dump, "-o", out, "--attr", "Composite=a.b").status == 0
    assert load(out).functions[1].attributes == {"PartitionedFromPattern": "Conv_Relu_", "Composite": "a.b"}


def test_hlo_can_only_be_written_as_facts(tmp_path):
    dump = DUMPS / "hlo" / "cnn.opt.hlo"
    refused = run("partition", "_(_(...), ...)", dump, "-o", tmp_path / "out.hlo")
    assert (refused.status, "only facts" in refused.err) == (2, True)
    assert run("partition", "_(_(...), ...)", dump, "-o", tmp_path / "out.lp").status == 0
    assert len(load(tmp_path / "out.lp").functions) > len(load(dump).functions)


def test_external_weights_follow_the_model(tmp_path):
    (tmp_path / "in").mkdir(), (tmp_path / "out").mkdir()
    model = onnx.load(EXAMPLES / "resnet.onnx")
    onnx.helper.set_model_props(model, {"owner": "tests"})
    expected = outputs(model)
    onnx.save(model, tmp_path / "in/m.onnx", save_as_external_data=True, location="m.data", size_threshold=0)
    partition("Relu(Conv(...))", load(tmp_path / "in/m.onnx")).save(tmp_path / "out/m.onnx")
    written = onnx.load(tmp_path / "out/m.onnx")
    assert written.metadata_props[0].value == "tests"
    numpy.testing.assert_array_equal(*(next(iter(found.values())) for found in (outputs(written), expected)))


def test_optimal_is_quick_when_some_siblings_must_be_left_over():
    graph = onnx_graph("x", "v0", *(f"v{index} = Relu(x)" for index in range(25)))
    assert len(partition("Relu(x); Relu(x)", graph, optimal=True).applied) == 12


def test_skipped_matches_come_in_order_whatever_the_reason():
    graph = onnx_graph("x", "d", "a = Relu(x)", "b = Exp(a)", "c = Exp(b)", "d = Exp(c)")

    def build(match):
        return None if match["y"].name == "b" else {match["y"]: match["v"]}

    outcome = rewrite("y = Exp(_(v))", graph, build=build)
    assert [match["y"].name for match, _ in outcome.skipped] == ["b", "d"]


def test_a_name_that_promises_the_other_form_earns_a_warning(tmp_path):
    done = run("partition", "Relu(x)", EXAMPLES / "resnet.onnx", "-o", tmp_path / "out.onnxtxt")
    assert (done.status, "is binary, as the input is" in done.err) == (0, True)


def test_an_identity_that_names_an_output_does_not_keep_a_fixpoint_away():
    graph = onnx_graph("x", "y, z", "a = Identity(x)", "y = Identity(a)", "z = Identity(y)")
    outcome = rewrite("y = Identity(x); replace(y, x)", graph, fixpoint=True)
    assert len(body(outcome)) == 2
    assert {reason for _, reason in outcome.skipped} == {"it is needed to keep the name of an output"}
    assert_same_numbers(outcome)


def test_an_assertion_of_a_type_goes_with_the_value_that_it_is_about():
    text = """class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4]"):
        neg: "f32[4]" = torch.ops.aten.neg.default(x)
        check = torch.ops.aten._assert_tensor_metadata.default(neg, dtype = torch.float32)
        y: "f32[4]" = torch.ops.aten.abs.default(neg)
        kept = torch.ops.aten._assert_tensor_metadata.default(y, dtype = torch.float32)
        return (y,)
"""
    rule = "y = aten.abs.default(aten.neg.default(x)); replace(y, aten.abs.default(x))"
    ops = rewrite(rule, load(text), as_facts=True).graph.ops
    assert [(op.name, op.operands[0].name) for op in ops] == [("y", "x"), ("kept", "y")]
