"""`ml.` names in a replacement, and the shipped rules that fuse with them."""

import re
from collections import Counter

import numpy
import onnx
import pytest
from fusing import (
    DOUBLED,
    GELU,
    LOWEST,
    QKV,
    attention,
    fused,
    ints,
    kinds,
    number,
    only,
    opset,
    rms_norm,
    rotation,
)
from onnx_runs import assert_same_numbers, model_of
from support import DUMPS, EXAMPLES, onnx_text, run

import logicmatch
from logicmatch.facts import operations
from logicmatch.meaning.own_ops import own_ops
from logicmatch.meaning.view import plain_view

pytestmark = pytest.mark.filterwarnings("ignore:the model was converted")


def test_a_decoder_with_a_cache_is_fused_whole_and_keeps_its_padded_rows():
    with pytest.warns(logicmatch.LogicmatchWarning, match="from opset 17 to 23"):
        outcome = logicmatch.rewrite("@fuse", logicmatch.load(DUMPS / "llama_cached.onnx"))
    found = kinds(outcome)
    assert (found["Attention"], found["RMSNormalization"], found["RotaryEmbedding"]) == (2, 5, 4)
    assert not outcome.skipped and not found["Softmax"] and found["Slice"] == 2
    for op in outcome.graph.ops_by_kind["Attention"]:
        assert op.results[1].returned and op.results[2].returned
    ids, mask = [[5, 6, 7], [8, 9, 3]], [[0, 0, 0, 0, 1], [1, 1, 1, 1, 1]]
    assert_same_numbers(outcome, input_ids=ids, attention_mask=mask)


def test_fusing_twice_changes_nothing():
    once = logicmatch.rewrite("@fuse", logicmatch.load(EXAMPLES / "bert.onnx"), fixpoint=True)
    assert len(once.applied) == 9 and not logicmatch.rewrite("@fuse", once.graph).applied


PADDED = [[[[False, False]]], [[[True, False]]]]
MASKS = {
    "added": [
        number("low", LOWEST),
        number("zero", 0),
        "m = Where (keep, zero, low)",
        "masked = Add (scaled, m)",
    ],
    "filled": [number("low", -1e9), "masked = Where (keep, scaled, low)"],
    "inverted": [number("low", LOWEST), "hide = Not (keep)", "masked = Where (hide, low, scaled)"],
    "capped": [number("cap", 0.5), "a = Div (scaled, cap)", "t = Tanh (a)", "masked = Mul (t, cap)"],
}


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_of_keys_serves_every_query_and_a_padded_row_stays(name):
    outcome = fused(f"{QKV}, bool[b,1,1,t] keep", "float[b,4,s,8] y", attention(*MASKS[name]))
    assert kinds(outcome)["Attention"] == 1
    assert_same_numbers(outcome, keep=PADDED)


def test_a_padded_row_stays_in_float16():
    nodes = [
        node.replace("float {0.25}", "float16 {13312}") for node in attention("masked = Add (scaled, m)")
    ]
    outcome = fused(f"{QKV}, float[b,1,1,t] m".replace("float", "float16"), "float16[b,4,s,8] y", nodes)
    assert kinds(outcome)["Attention"] == 1
    assert_same_numbers(outcome, m=numpy.where(PADDED, 0, -65504))


def repeated(name, axis):
    sizes = [2, 2, 2, 3, 8]
    return [
        *(ints(f"{name}_axis", axis), ints(f"{name}_spread", *sizes), ints(f"{name}_joined", 2, 4, 3, 8)),
        f"{name}1 = Unsqueeze ({name}, {name}_axis)",
        f"{name}2 = Expand ({name}1, {name}_spread)",
        f"{name}3 = Reshape ({name}2, {name}_joined)",
    ]


@pytest.mark.parametrize(("k_axis", "v_axis", "read"), [(2, 2, "k"), (1, 1, "k3"), (2, 1, "k3")])
def test_heads_are_grouped_only_if_both_are_repeated_in_place(k_axis, v_axis, read):
    nodes = [*repeated("k", k_axis), *repeated("v", v_axis), *attention(k="k3", v="v3")]
    outcome = fused("float[2,4,3,8] q, float[2,2,3,8] k, float[2,2,3,8] v", "float[2,4,3,8] y", nodes)
    assert only(outcome, "Attention").operands[1].name == read
    assert_same_numbers(outcome)


def test_a_cache_stays_outside_if_the_mask_is_cut_to_its_length():
    joins = ["keys = Concat <axis = 2> (k0, k)", "values = Concat <axis = 2> (v0, v)", "sizes = Shape (keys)"]
    cut = [ints("two", 2), ints("zero", 0), "stop = Gather (sizes, two)", "m = Slice (bias, zero, stop)"]
    nodes = [*joins, *cut, *attention("masked = Add (scaled, m)", k="keys", v="values")]
    outcome = fused(f"{QKV}, float[b,4,p,8] k0, float[b,4,p,8] v0, float[9] bias", "float[b,4,s,8] y", nodes)
    assert len(only(outcome, "Attention").results) == 1
    assert_same_numbers(outcome)


@pytest.mark.parametrize(
    ("x", "angles"),
    [
        ("b,4,s,8", "1,1,s,4"),
        ("b,s,4,8", "b,s,1,4"),
        ("2,4,3,8", "3,4"),
        ("b,s,8", "b,s,4"),
        ("s,4,8", "s,1,4"),
    ],
)
def test_a_rotation_is_fused_in_any_layout(x, angles):
    outcome = fused(f"float[{x}] x, float[{angles}] angles", f"float[{x}] y", rotation(*DOUBLED))
    assert kinds(outcome)["RotaryEmbedding"] == 1
    assert_same_numbers(outcome)


@pytest.mark.parametrize(("last", "is_fused"), [(4, True), (5, False)])
def test_a_stored_table_must_have_equal_halves(last, is_fused):
    table = "Constant <value = float[1,8] {%s}> ()"
    tables = ["cos = " + table % "1,2,3,4,1,2,3,4", "sin = " + table % f"5,6,7,4,5,6,7,{last}"]
    outcome = fused("float[2,4,3,8] x", "float[2,4,3,8] y", rotation(*tables))
    assert bool(outcome.applied) == is_fused
    assert_same_numbers(outcome)


@pytest.mark.parametrize(
    ("inputs", "nodes"),
    [
        ("float[2,4,3,8] x", rms_norm()),
        ("float[2,4,3,8] x, float[4,1,1] w", rms_norm(1, "y = Mul (normed, w)")),
        (
            "float[2,4,3,8] x, float[8] w",
            rms_norm(-1, number("one", 1), "g = Add (w, one)", "y = Mul (normed, g)"),
        ),
    ],
    ids=["no weight", "channels first", "offset"],
)
def test_a_norm_is_given_the_form_that_the_op_takes(inputs, nodes):
    outcome = fused(inputs, "float[2,4,3,8] y", nodes)
    assert only(outcome, "RMSNormalization").attributes["epsilon"] == pytest.approx(1e-3)
    assert_same_numbers(outcome)


@pytest.mark.parametrize(
    ("inputs", "nodes", "reason"),
    [
        ("float[2,4,3,8] x, float[3,8] cos, float[3,8] sin", rotation(), "has each angle twice"),
        (
            f"{QKV}, bool[b,1,1,t] keep",
            attention(number("low", -5), "masked = Where (keep, scaled, low)"),
            "not low enough",
        ),
        ("float[2,4,3,8] q, float[1,4,3,8] k, float[1,4,3,8] v", attention(), "layout"),
    ],
)
def test_what_the_op_would_compute_otherwise_is_skipped(inputs, nodes, reason):
    outcome = fused(inputs, "float[b,4,s,8] y", nodes)
    assert not outcome.applied and reason in outcome.skipped[0].reason and opset(outcome) == 14


@pytest.mark.parametrize(
    ("before", "asked", "after"), [(11, None, 20), (21, None, 21), (14, 22, 22), (22, 20, 20)]
)
def test_the_opset_is_raised_no_further_than_needed_or_asked(before, asked, after):
    outcome = fused("x", "y", GELU, model_opset=before, opset=asked)
    assert opset(outcome) == after and kinds(outcome)["Gelu"] == 1
    assert any("converted" in warning for warning in outcome.warnings) == (before != after)
    assert_same_numbers(outcome)


def test_an_opset_that_is_asked_for_is_kept_to(tmp_path):
    done = run("rewrite", "@fuse", EXAMPLES / "bert.onnx", "--opset", 20, "-o", tmp_path / "out.onnx")
    assert "its `Attention` needs opset 23, and the model has 20" in done.out
    assert "7 matches replaced, 2 skipped" in done.out
    assert onnx.load(tmp_path / "out.onnx").opset_import[0].version == 20


@pytest.mark.parametrize(
    ("dump", "asked", "message"), [("bert.onnx", 99, "and not 99"), ("llama.relax", 23, "ONNX models only")]
)
def test_an_opset_that_cannot_be_had_is_refused(dump, asked, message):
    done = run("rewrite", "@fuse", EXAMPLES / dump, "--opset", asked, "--dry-run")
    assert done.status == 2 and message in done.err


def test_conversion_keeps_metadata_and_external_weights(tmp_path):
    model = onnx.load(EXAMPLES / "bert.onnx")
    kept = next(node for node in model.graph.node if node.op_type == "MatMul")
    kept.metadata_props.add(key="scope", value="first")
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=True, location="weights", size_threshold=64)
    (tmp_path / "out").mkdir()
    assert run("rewrite", "@fuse", tmp_path / "in.onnx", "-o", tmp_path / "out/m.onnx", "--check").status == 0
    after = onnx.load(tmp_path / "out/m.onnx")
    onnx.checker.check_model(after, full_check=True)
    assert [node.name for node in after.graph.node if node.metadata_props] == [kept.name]


def replacement_of(name):
    operands = {
        "where": "c, x, z",
        "clip": "x, 0, 1",
        "transpose": "x, permutation=[1, 0]",
        "softmax": "x, axis=0",
    }
    usual = (
        "x, axes=[1]"
        if name.startswith("reduce")
        else "x, z"
        if "b" in operations.table().operands[name]
        else "x"
    )
    return f"ml.{name}({operands.get(name, usual)})"


@pytest.mark.parametrize("asked", [14, 24])
def test_each_op_that_is_written_is_read_back_as_its_operation(asked):
    """One model has a Mod for each operation, which a rule of its own replaces."""
    names = sorted(own_ops("onnx").keys() - {"attention", "rope", "layer_norm", "rms_norm", "is_nan"})
    rules = "".join(
        f"def {name}_rule():\n y = Mod(x, z); Where(c, y, x); assert name(y) == '{name}'\n"
        f" replace(y, Sum(z, {replacement_of(name)}))\n"
        for name in names
    )
    nodes = [f"{name} = Mod <fmod = 1> (x, z)\n {name}_out = Where (c, {name}, x)" for name in names]
    outcome = fused(
        "x, z, bool[4,4] c", ", ".join(f"{name}_out" for name in names), nodes, rules, opset=asked
    )
    too_new = {"gelu", "mish", "silu"} if asked == 14 else set()
    assert {skip.match.pattern.name for skip in outcome.skipped} == {f"{name}_rule" for name in too_new}
    onnx.checker.check_model(model_of(outcome.data), full_check=True)
    read = {
        op.name: op.operands[1].producer.kind
        for op in plain_view(outcome.graph).ops
        if op.name in names and op.kind == "ml.add"
    }
    assert read == {name: f"ml.{name}" for name in names if name not in too_new}


@pytest.mark.parametrize(
    ("replacement", "message"),
    [
        ("ml.gleu(x)", "there is no operation `ml.gleu`"),
        ("ml.gelu(x, approx=1)", "has no attribute `approx`"),
        ("ml.attention(x)", r"does not fit `y = ml.attention\(q, k, v, mask\)`"),
    ],
)
def test_a_replacement_that_no_format_could_write_is_refused(replacement, message):
    with pytest.raises(logicmatch.LogicmatchError, match=message):
        fused("x", "y", ["y = Relu (x)"], f"y = Relu(x); replace(y, {replacement})")


def test_an_operation_that_the_format_lacks_is_skipped():
    outcome = fused("x", "y", ["y = Relu (x)"], "y = Relu(x); replace(y, ml.erfc(x))")
    assert outcome.skipped[0].reason == "this dump's format has no op for `ml.erfc`"


def test_relax_gets_its_own_attention_and_has_no_rotation():
    outcome = logicmatch.rewrite("@fuse", logicmatch.load(EXAMPLES / "llama.relax"))
    assert [match.pattern.name for match in outcome.applied] == ["attention"]
    assert {skip.reason for skip in outcome.skipped} == {"this dump's format has no op for `ml.rope`"}
    assert len(list(logicmatch.find("ml.attention(q, k, v, scale=0.25, fused=True)", outcome.graph))) == 1


# Masks and tables in other forms


@pytest.mark.parametrize("first", ["filled", "added"])
def test_several_masks_are_added_up(first):
    steps = [step.replace("masked =", "once =") for step in MASKS[first]]
    nodes = attention(*steps, "masked = Add (once, bias)")
    outcome = fused(f"{QKV}, bool[b,1,1,t] keep, float[4,s,t] bias", "float[b,4,s,8] y", nodes)
    assert kinds(outcome)["Attention"] == 1
    assert_same_numbers(outcome, keep=PADDED)


LATER = {
    "kept": [number("least", LOWEST), "masked = Where (keep, once, least)"],
    "dropped": [number("least", LOWEST), "hide = Not (keep)", "masked = Where (hide, least, once)"],
    "floor": [*MASKS["added"][:3], "twice = Add (once, m)", "masked = Max (twice, low)"],
}


@pytest.mark.parametrize("name", LATER)
def test_a_later_choice_or_floor_is_applied_to_the_first_mask(name):
    nodes = attention("once = Add (scaled, bias)", *LATER[name])
    outcome = fused(f"{QKV}, bool[b,1,1,t] keep, float[4,s,t] bias", "float[b,4,s,8] y", nodes)
    assert kinds(outcome)["Attention"] == 1
    assert_same_numbers(outcome, keep=PADDED)


def test_queries_that_are_scaled_before_their_heads_are_set_apart():
    nodes = [
        number("n", 3),
        ints("sizes", 0, 0, 4, 8),
        "more = Mul (rows, n)",
        "apart = Reshape (more, sizes)",
    ]
    nodes += ["q = Transpose <perm = [0, 2, 1, 3]> (apart)", *attention()]
    outcome = fused(QKV.replace("[b,4,s,8] q", "[b,s,32] rows"), "float[b,4,s,8] y", nodes)
    assert only(outcome, "Attention").attributes["scale"] == 0.75 and not kinds(outcome)["Mul"]
    assert_same_numbers(outcome)


def test_a_cast_is_written_by_its_dtype():
    rule = 'y = CastLike(x, _); replace(y, ml.cast(x, dtype="float16"))'
    outcome = fused("x, float16[1] h", "float16[4,4] y", ["y = CastLike (x, h)"], rule, 18)
    assert kinds(outcome) == {"Cast": 1}
    assert_same_numbers(outcome)


def test_aten_gets_its_own_norm_with_a_cast_for_a_weight_that_was_promoted():
    text = """class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[2, 8]", w: "f16[8]"):
        square: "f32[2, 8]" = torch.ops.aten.pow.Tensor_Scalar(x, 2)
        mean: "f32[2, 1]" = torch.ops.aten.mean.dim(square, [-1], True)
        total: "f32[2, 1]" = torch.ops.aten.add.Tensor(mean, 0.001)
        factor: "f32[2, 1]" = torch.ops.aten.rsqrt.default(total)
        normed: "f32[2, 8]" = torch.ops.aten.mul.Tensor(x, factor)
        y: "f32[2, 8]" = torch.ops.aten.mul.Tensor(normed, w)
        return (y,)
"""
    outcome = logicmatch.rewrite("@fuse", logicmatch.load(text), as_facts=True)
    written = 'aten.rms_norm.default(x, [8], aten._to_copy.default(w, dtype="float32"), eps=0.001)'
    assert outcome.graph.op_count == 2 and list(logicmatch.find(written, outcome.graph))


def test_an_attention_with_no_batch_gets_one_whatever_its_sizes():
    nodes = [node.replace("0, 1, 3, 2", "0, 2, 1") for node in attention()]
    outcome = fused(QKV.replace("b,4", "h"), "float[h,s,8] y", nodes)
    assert kinds(outcome)["Attention"] == 1
    assert_same_numbers(outcome)


@pytest.mark.parametrize("mask", [None, "apart", "joined"])
def test_a_batch_and_heads_that_share_an_axis_are_joined_again(mask):
    joining = [
        *(ints("any", -1), ints("two", 2), ints("four", 4)),
        *(f"{n}_all = Shape ({n})\n {n}_last = Slice ({n}_all, two, four)" for n in "qkv"),
        *(f"{n}_sizes = Concat <axis = 0> (any, {n}_last)\n {n}3 = Reshape ({n}, {n}_sizes)" for n in "qkv"),
        "turned = Transpose <perm = [0, 2, 1]> (k3)\n scores = MatMul (q3, turned)",
        "scores_last = Shape <start = 1> (scores)\n first = Slice (q_all, none, two)",
        "apart_sizes = Concat <axis = 0> (first, scores_last)\n apart = Reshape (scores, apart_sizes)",
        "weights = Softmax <axis = -1> (apart)\n joined_sizes = Concat <axis = 0> (any, scores_last)",
        "joined = Reshape (weights, joined_sizes)\n y = MatMul (joined, v3)",
    ]
    if mask == "joined":
        joining = [node.replace("Reshape (scores,", "Reshape (biased,") for node in joining]
        joining.insert(-3, "biased = Add (scores, bias)")
    if mask == "apart":
        joining[-2:] = [
            "masked = Add (apart, m)\n sizes = Concat <axis = 0> (any, scores_last)\n joined = Reshape (masked, sizes)",
            "weights = Softmax <axis = -1> (joined)\n y = MatMul (weights, v3)",
        ]
    inputs = f"{QKV}, float[b,1,s,t] m, float[h,1,t] bias"
    outcome = fused(inputs, "float[n,s,8] y", [ints("none", 0), *joining], model_opset=18)
    if mask == "joined":
        assert outcome.skipped and not outcome.applied
    else:
        assert only(outcome, "Attention").operands[0].name == "q"
        assert_same_numbers(outcome)


def neighbours(*tables):
    """A rotation of neighbours, whose `both` is made by these nodes of `pairs`, which is [3,4,1]."""
    return [
        *(ints("zero", 0), ints("one", 1), ints("two", 2), ints("end", 8), ints("last", -1)),
        *(ints("flat", 3, 8), ints("whole", 2, 4, 3, 8), "pairs = Unsqueeze (angles, last)", *tables),
        *("both = Reshape (spread, flat)", *DOUBLED[1:]),
        *(
            "x1 = Slice (x, zero, end, last, two)",
            "x2 = Slice (x, one, end, last, two)",
            "negated = Neg (x2)",
        ),
        *("a = Unsqueeze (negated, last)", "b = Unsqueeze (x1, last)", "stacked = Concat <axis = -1> (a, b)"),
        *("swapped = Reshape (stacked, whole)", *rotation()[-3:]),
    ]


def of_both(*nodes):
    return rotation(*nodes, *DOUBLED[1:])


LONG = ["long = Concat <axis = 0> (angles, angles)", "table = Concat <axis = 1> (long, long)"]
TABLES = {
    "neighbours by a broadcast": (neighbours(ints("n", 3, 4, 2), "spread = Expand (pairs, n)"), True),
    "neighbours by a join": (
        neighbours("j = Concat <axis = -1> (pairs, pairs)", "spread = Identity (j)"),
        True,
    ),
    "halves for neighbours": (neighbours("spread = Concat <axis = 1> (pairs, pairs)"), False),
    "tiled": (of_both(ints("n", 1, 2), "both = Tile (angles, n)"), True),
    "rows cut": (of_both(*LONG, ints("a", 1), ints("b", 4), "both = Slice (table, a, b)"), True),
    "rows picked": (of_both(*LONG, ints("rows", 5, 0, 1), "both = Gather (table, rows)"), True),
    "scaled and reshaped": (
        of_both(
            number("n", 3),
            ints("s", 1, 1, 3, 8),
            "t = Concat <axis = 1> (angles, angles)",
            "u = Mul (n, t)",
            "both = Reshape (u, s)",
        ),
        True,
    ),
    "features cut": (
        of_both(
            *(ints("a", 0), ints("b", 8), ints("c", 1), ints("five", 0, 1, 2, 3, 0)),
            *(
                "odd = Gather <axis = 1> (angles, five)",
                "t = Concat <axis = 1> (odd, odd)",
                "both = Slice (t, a, b, c)",
            ),
        ),
        False,
    ),
    "two halves": (of_both("other = Abs (angles)", "both = Concat <axis = 1> (angles, other)"), False),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_computed_table_must_be_shown_to_have_each_angle_twice(name):
    nodes, is_fused = TABLES[name]
    outcome = fused("float[2,4,3,8] x, float[3,4] angles", "float[2,4,3,8] y", nodes)
    assert ["each angle twice" in skip.reason for skip in outcome.skipped] == [True] * (not is_fused)
    assert bool(outcome.applied) == is_fused
    assert_same_numbers(outcome)


def test_the_halves_of_two_features_are_neighbours():
    nodes = [node.replace("{4}", "{1}") for node in rotation(*DOUBLED)]
    outcome = fused("float[2,4,3,2] x, float[3,1] angles", "float[2,4,3,2] y", nodes)
    assert kinds(outcome)["RotaryEmbedding"] == 1
    assert_same_numbers(outcome)


def test_a_weight_runs_along_a_width_that_inference_only_names():
    graph = logicmatch.load(
        onnx_text("float[b,n] x, float[8] w", "float[b,n] y", *rms_norm(-1, "y = Mul (normed, w)"), opset=14)
    )
    assert len(list(logicmatch.find("ml.rms_norm(x, w)", graph))) == 1


# onnxruntime's own ops


def test_onnxruntime_gets_skip_norms_and_its_own_attention_and_rotation():
    outcome = logicmatch.rewrite("@fuse_onnxruntime", logicmatch.load(DUMPS / "llama_cached.onnx"))
    own = {kind.rpartition(".")[2]: count for kind, count in kinds(outcome).items() if "microsoft" in kind}
    assert own == {"SkipSimplifiedLayerNormalization": 4, "MultiHeadAttention": 2, "RotaryEmbedding": 4}
    norm = next(node for node in model_of(outcome.data).graph.node if node.op_type.startswith("Skip"))
    assert list(map(bool, norm.output)) == [True, False, False, True]
    ids, mask = [[5, 6, 7], [8, 9, 3]], [[0, 0, 0, 0, 1], [1, 1, 1, 1, 1]]
    assert_same_numbers(outcome, input_ids=ids, attention_mask=mask)


def test_onnxruntime_s_attention_keeps_the_guard_of_a_wholly_hidden_row():
    nodes = attention(number("nought", 0), "masked = Add (scaled, m)")
    nodes[-1:] = ["bad = IsNaN (weights)", "good = Where (bad, nought, weights)", "y = MatMul (good, v)"]
    outcome = fused(f"{QKV}, float[b,1,1,t] m", "float[b,4,s,8] y", nodes, "@fuse_onnxruntime")
    assert kinds(outcome)["com.microsoft.MultiHeadAttention"] == 1 and opset(outcome) == 15
    assert_same_numbers(outcome, m=numpy.where(PADDED, 0, -numpy.inf))


def test_onnxruntime_s_ops_are_not_written_in_another_format():
    assert not logicmatch.rewrite("@fuse_onnxruntime", logicmatch.load(EXAMPLES / "llama.relax")).applied


def test_a_result_that_is_passed_over_stays_if_the_op_needs_it():
    rule = "y = ArgMax(x, axis=1); replace((_, y), TopK(x, [1], axis=1))"
    outcome = fused("x", "int64[4,1] y", ["y = ArgMax <axis = 1> (x)"], rule)
    assert all(only(outcome, "TopK").results)
    assert_same_numbers(outcome)
    with pytest.raises(logicmatch.LogicmatchError, match="nothing is replaced"):
        fused("x", "y", ["y = Relu (x)"], "y = Relu(x); replace(_, Abs(x))")


# Other formats, times and sizes


def test_stablehlo_gets_composites_that_are_read_back_as_fused():
    graph = logicmatch.load(DUMPS / "idioms" / "normed_attention.mlir")
    outcome = logicmatch.rewrite("@fuse", graph, fixpoint=True)
    names = Counter(op.attributes["name"] for op in outcome.graph.ops_by_kind["stablehlo.composite"])
    assert names == Counter(f"ml.{match.pattern.name}" for match in outcome.applied) and names["ml.attention"]
    for pattern in ("ml.attention(q, k, v, ..., scale=n", "ml.layer_norm(x, ..., eps=n"):
        before, after = (
            [
                match.attributes["n"]
                for match in logicmatch.find(f"{pattern}, fused={is_fused}, exact=True)", one)
            ]
            for one, is_fused in ((graph, False), (outcome.graph, True))
        )
        assert after == pytest.approx(before)


@pytest.mark.parametrize(
    ("attributes", "is_exact"),
    [('approximate = "tanh"', True), ('approximate = "tanh", clamp = 3 : i64', False)],
)
def test_a_composite_with_an_unknown_attribute_is_not_exact(attributes, is_exact):
    text = f"""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {{
      %y = stablehlo.composite "ml.gelu" %x {{composite_attributes = {{{attributes}}}, decomposition = @f}}
        : (tensor<4xf32>) -> tensor<4xf32>
      return %y : tensor<4xf32>
    }}\n"""
    (match,) = logicmatch.find('ml.gelu(x, approximate="tanh", exact=e)', logicmatch.load(text))
    assert match.attributes["e"] == is_exact


def test_check_prints_both_times(tmp_path):
    done = run(
        "rewrite", "@fuse", EXAMPLES / "bert.onnx", "-o", tmp_path / "out.onnx", "--check", "--dim", "batch=3"
    )
    assert re.search(
        r"a run takes [\d.]+ ms before and [\d.]+ ms after, with `input_ids` \[3, \d+\]", done.out
    )


def test_large_weights_come_through_conversion_and_rewriting_as_they_were(tmp_path):
    model = onnx.parser.parse_model(onnx_text("x", "y, float[n,k] u, float[n,k] w", *GELU, opset=14))
    arrays = {
        name: numpy.random.default_rng(seed).random((2048, 1100), "float32") for seed, name in enumerate("uw")
    }
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in arrays.items()
    )
    onnx.save(model, tmp_path / "large.onnx")
    outcome = logicmatch.rewrite("@fuse", logicmatch.load(tmp_path / "large.onnx"))
    after = onnx.load_from_string(outcome.data)
    assert outcome.applied and after.SerializeToString() == outcome.data
    assert list(after.graph.initializer) == list(model.graph.initializer)


@pytest.mark.parametrize(
    "rules", ["@fuse", "y = ml.rms_norm(x, w, eps=e); replace(y, RMSNormalization(x, w, epsilon=e))"]
)
@pytest.mark.parametrize(
    ("inputs", "eps", "reason"),
    [
        ("float[2,4] x", ["eps = Constant <value = float[4] {1, 2, 3, 4}> ()"], "is no one number"),
        ("float[2,4] x, float eps", [], "is no one number"),
        ("float[4] x", ["eps = Constant <value = float[1,1] {1}> ()"], "may broadcast `x`"),
    ],
)
def test_a_norm_whose_eps_is_no_plain_number_is_skipped(inputs, eps, reason, rules):
    nodes = [*eps, *rms_norm(-1, "y = Mul (normed, w)")[1:]]
    outcome = fused(f"{inputs}, float[4] w", "float[n,4] y", nodes, rules, opset=23)
    assert not outcome.applied and reason in outcome.skipped[0].reason


def printed(inputs, *steps):
    """An FX graph of ATen ops, each of which is given as its result, its type and its call."""
    lines = [f'        {name}: "{type}" = torch.ops.aten.{call}' for name, type, call in steps]
    head = f"class GraphModule(torch.nn.Module):\n    def forward(self, {inputs}):\n"
    return logicmatch.load(head + "\n".join(lines) + "\n        return (y,)\n")


def test_truths_that_are_added_to_the_scores_are_no_mask():
    square, part = "f32[2, 4, 3, 3]", "f32[2, 4, 3, 8]"
    graph = printed(
        f'q: "{part}", k: "f32[2, 4, 8, 3]", v: "{part}", m: "b8[2, 1, 3, 3]"',
        ("scores", square, "matmul.default(q, k)"),
        ("raised", square, "add.Tensor(scores, m)"),
        ("weights", square, "softmax.int(raised, -1)"),
        ("y", part, "matmul.default(weights, v)"),
    )
    assert "adds `m` as ones and zeros" in logicmatch.rewrite("@fuse", graph, as_facts=True).skipped[0].reason


def test_truths_that_are_cast_and_added_stay_numbers():
    nodes = attention("m = Cast <to = 1> (keep)", "masked = Add (scaled, m)")
    outcome = fused(f"{QKV}, bool[b,1,1,t] keep", "float[b,4,s,8] y", nodes)
    assert kinds(outcome)["Attention"] == 1
    assert_same_numbers(outcome, keep=PADDED)


def test_a_norm_of_integers_is_skipped():
    graph = printed(
        'x: "i64[2, 8]"',
        ("square", "i64[2, 8]", "mul.Tensor(x, x)"),
        ("total", "i64[2, 1]", "sum.dim_IntList(square, [-1], True)"),
        ("mean", "f32[2, 1]", "div.Tensor(total, 8)"),
        ("safe", "f32[2, 1]", "add.Tensor(mean, 0.01)"),
        ("factor", "f32[2, 1]", "rsqrt.default(safe)"),
        ("y", "f32[2, 8]", "mul.Tensor(x, factor)"),
    )
    assert "dtype of its result" in logicmatch.rewrite("@fuse", graph, as_facts=True).skipped[0].reason


def test_a_number_is_not_rounded_to_an_integer():
    rule = "y = Where(c, i, _); replace(y, ml.where(c, i, 0.5))"
    outcome = fused("bool[4] c, int64[4] i", "int64[4] y", ["y = Where (c, i, i)"], rule)
    assert "int64 cannot hold 0.5" in outcome.skipped[0].reason
