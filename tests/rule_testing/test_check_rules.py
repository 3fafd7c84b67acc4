"""`check_rules` refutes wrong rules, passes right ones, and says when it could not test one."""

import pytest

import logicmatch
from logicmatch import DivergenceError, LogicmatchError, check_rules, load, parse_patterns, rewrite
from logicmatch.facts import library, operations
from logicmatch.rule_testing.outline import Outline
from logicmatch.rule_testing.search import OPSETS
from logicmatch.rule_testing.skeletons import Skeletons

WRONG = {
    "an attribute": ("y = Elu(x); replace(y, Elu(x))", "differs", "the `alpha` of `Elu` is"),
    "a text": (
        "y = DepthToSpace(x, blocksize=2); replace(y, DepthToSpace(x, blocksize=2))",
        "differs",
        "the `mode` of `DepthToSpace` is CRD",
    ),
    "a dtype": ("y = Mul(Div(x, k), k); assert shape(y) == shape(x); replace(y, x)", "differs", "is int"),
    "an old opset": ("y = Not(Less(a, b)); replace(y, GreaterOrEqual(a, b))", "refused", "the opset is 11"),
    "a broadcast": ("y = Where(c, x, x); replace(y, x)", "refused", "the shape of `c`"),
    "a negative index": (
        "y = Gather(x, i, axis=0); assert shape(i) == (1,) and dtype(i) == 'int64';"
        " replace(y, Slice(x, i, const(value(i) + 1), [0]))",
        "refused",
        "`i` holds a negative number: [-1]",
    ),
    "a swap": ("y = commutative(Sub(x, Relu(x))); replace(y, Min(x, 0))", None, None),
    "a chain": ("y = Relu(through(r := Relu(x), Neg | Abs)); replace(y, r)", "differs", None),
    "any op": ("y = Relu(inner := _(x)); replace(y, inner)", "differs", None),
    "onnxruntime's op": ("y = com.microsoft.QuickGelu(x); replace(y, Mul(x, Sigmoid(x)))", "differs", None),
    "an inner value's dtype": (
        "y = Cast(x, to=11); z = Cast(y, to=10); assert dtype(x) == 'float32'; replace(y, x)",
        "refused",
        None,
    ),
    "a bound": ("y = Slice(x, [0], [16]); replace(y, x)", "refused", None),
    "an idiom's offset": (
        "y = ml.rms_norm(x, w, eps=e, offset=_); replace(y, ml.rms_norm(x, w, eps=e))",
        "differs",
        None,
    ),
    "a rotation's direction": (
        "y = ml.rope(x, c, s, half_width=1, reversed=_); replace(y, ml.rope(x, c, s, half_width=1))",
        "differs",
        None,
    ),
    "an idiom": ("y = ml.rms_norm(x, w, eps=e); replace(y, ml.rms_norm(x, w))", "differs", None),
}
RIGHT = {
    "rounding": "y = Add(Mul(a, c), Mul(b, c)); replace(y, Mul(Add(a, b), c))",
    "overflow": "y = Mul(Exp(a), Exp(b)); replace(y, Exp(Add(a, b)))",
    "no finite number before": "y = Mul(Sqrt(a), Sqrt(b)); replace(y, Sqrt(Mul(a, b)))",
    "a cast that loses nothing": "y = Cast(Cast(x, to=1), to=10); assert dtype(x) == 'float16'; replace(y, x)",
    "a dtype that only a cast sees": "y = Cast(x, to=11); z = Cast(y, to=10);"
    " assert dtype(x) == 'float32' and uses(y) == 1; replace(y, x)",
    "a later cast": "y = Relu(Cast(x, to=10)); assert dtype(x) == 'float32'; replace(y, Cast(Relu(x), to=10))",
    "a cast whose numbers are not read": "y = Shape(Cast(x, to=10), **attrs); replace(y, Shape(x, **attrs))",
    "an output's name": "y = Identity(x); replace(y, x)",
    "a shared attribute": "a, b = Split(x, ..., axis=k); y = Concat(a, b, axis=k); replace(y, x)",
    "carried attributes": "(y,) = MaxPool(Relu(x), **attrs); replace(y, Relu(MaxPool(x, **attrs)))",
    "a newer op": "y = Not(Less(a, b)); replace(y, op('GreaterOrEqual-12')(a, b))",
    "stated sizes": "y = MatMul(x, w); assert shape(w) == (64, 32) and exists(Relu(y));"
    " replace(y, Identity(MatMul(x, w)))",
}


@pytest.mark.parametrize(("rule", "fault", "special"), WRONG.values(), ids=WRONG)
def test_a_wrong_rule_is_refuted_by_a_model_that_fails_the_check(rule, fault, special):
    (report,) = check_rules(rule)
    found = report.counterexample
    assert found and not report.passed
    assert fault in (None, found.fault)
    assert special is None or special in "; ".join(found.special)
    with pytest.raises(LogicmatchError if found.fault == "refused" else DivergenceError):
        rewrite(rule, load(found.text), compare=True)


@pytest.mark.parametrize("rule", RIGHT.values(), ids=RIGHT)
def test_a_right_rule_is_not(rule):
    (report,) = check_rules(rule, graphs=15)
    assert report.passed
    assert report.graphs == 15


@pytest.mark.parametrize(
    ("dtype", "steps", "replacement"),
    [
        ("float32", "Cast(Cast(x, to=10), to=1)", "x"),
        ("float64", "Cast(Cast(x, to=1), to=11)", "x"),
        ("float32", "Cast(Relu(Cast(x, to=10)), to=1)", "Relu(x)"),
        ("int64", "Cast(Cast(x, to=1), to=11)", "Cast(x, to=11)"),
        ("float64", "Less(Cast(x, to=1), Cast(z, to=1)); assert dtype(z) == dtype(x)", "Less(x, z)"),
    ],
)
def test_a_rule_must_not_drop_a_cast_that_rounds(dtype, steps, replacement):
    (report,) = check_rules(f"y = {steps}; assert dtype(x) == '{dtype}'; replace(y, {replacement})")
    assert report.counterexample.fault == "differs"


def test_a_counterexample_is_shrunk():
    (report,) = check_rules("y = Gemm(a, b, transA=0, transB=0); replace(y, MatMul(a, b))")
    text = report.counterexample.text
    assert "(float[1,1] y)" in text
    assert '"" : 23' in text
    assert "alpha" in text
    assert "beta" not in text


def test_a_seed_gives_the_same_again_and_another_does_not():
    rule = "y = Add(x, k); assert is_const(k) and rank(k) == 0; replace(y, x)"
    first, again, *others = (check_rules(rule, seed=seed)[0].counterexample for seed in (0, 0, 1, 2))
    assert first == again
    assert any(other != first for other in others)


def test_the_report_says_what_was_reached():
    told = []
    (report,) = check_rules(
        "y = Relu(Abs(x) | Gelu(x)); replace(y, Abs(x))",
        graphs=5,
        opset=13,
        progress=lambda *now: told.append(now),
    )
    assert (report.opsets, report.unreached) == ((13,), ("Gelu at line 1",))
    assert told[-1] == (report.rule, 5, 5)


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("y = relax.add(x, x)\n    replace(y, x)", 2, "`relax.add` is no op of ONNX"),
        ("y = If(x)\n    replace(y, x)", 2, "`If` cannot be drawn"),
        ("y = ml.moe(x, s)\n    replace(y, x)", 2, "no spelling of `ml.moe`"),
        (
            "y = ml.rope(x, c, s, interleaved=_)\n    replace(y, ml.rope(x, c, s))",
            2,
            "drops the `interleaved`",
        ),
        ("y = Relu(x, x)\n    replace(y, x)", 1, "take no such operands"),
        ("y = Not(x)\n    assert dtype(x) == 'float32'\n    replace(y, x)", 1, "take no such operands"),
        ("y = Abs(x)\n    assert rank(x) < rank(y)\n    replace(y, x)", 2, "conditions were never met"),
        ("y = Abs(x)\n    assert name(x) == 'other'\n    replace(y, x)", 1, "the pattern does not match"),
        ("y = Abs(x)\n    replace(y, my.Abs(x))", 1, "onnxruntime lacks a new op"),
    ],
)
def test_a_rule_that_is_never_tested_is_an_error(body, line, cause):
    (report,) = check_rules(f"def rule():\n    {body}\n", graphs=2)
    assert not report.passed
    assert cause in report.error.cause
    assert report.error.line == line


def test_a_pattern_that_replaces_nothing_is_refused():
    with pytest.raises(logicmatch.PatternError, match="replace"):
        check_rules("y = Relu(x)")


def test_every_spelling_is_of_a_known_operation_and_has_a_skeleton():
    for spelling in parse_patterns(library.encoding("spellings.lm")):
        assert spelling.name.removeprefix("ml_").partition("__")[0] in operations.table().operands
        Skeletons(Outline(spelling), OPSETS)


def test_two_transposes_of_a_scalar_are_composed():
    rule = "y = Transpose(Transpose(x, perm=a), perm=b); replace(y, Transpose(x, perm=a[b]))"
    model = """<ir_version: 8, opset_import: ["" : 18]>
        g (float x) => (float y) { t = Transpose <perm: ints = []> (x) y = Transpose <perm: ints = []> (t) }"""
    assert len(rewrite(rule, load(model), compare=True).applied) == 1


def test_graphs_that_are_tried_together_count_only_if_the_rule_fired_on_them():
    (report,) = check_rules("y = ml.relu(x); assert name(x) == 'other'; replace(y, x)", graphs=8)
    assert "the pattern does not match" in report.error.cause
    (report,) = check_rules("y = ml.neg(ml.neg(x)); replace(y, x)", graphs=8)
    assert (report.passed, report.graphs) == (True, 8)


@pytest.mark.parametrize(
    ("rules", "signature", "body", "reason"),
    [
        (
            "fuse",
            "(int32[1,1,2] x, int32[1,1] c, int32[1,1] s) => (int32[1,1,2] y)"
            " <int64[1] i0 = {0}, int64[1] i1 = {1}, int64[1] i2 = {2}>",
            "a = Slice(x, i0, i1, i2) b = Slice(x, i1, i2, i2) ac = Mul(a, c) bs = Mul(b, s) bc = Mul(b, c)"
            " sa = Mul(a, s) l = Sub(ac, bs) r = Add(bc, sa) y = Concat<axis = -1>(l, r)",
            "no integers",
        ),
        (
            "fuse_onnxruntime",
            "(float[1,1,3,2] q, float[1,1,5,2] k, float[1,1,5,4] v) => (float[1,1,3,4] y)",
            "t = Transpose<perm = [0, 1, 3, 2]>(k) p = MatMul(q, t) w = Softmax(p) y = MatMul(w, v)",
            "differ in width",
        ),
    ],
)
def test_shipped_rules_skip_what_the_fused_op_cannot_take(rules, signature, body, reason):
    graph = load(f'<ir_version: 11, opset_import: ["" : 23]>\ng {signature} {{ {body} }}', infer=True)
    outcome = rewrite(parse_patterns(library.encoding(f"rules/{rules}.lm")), graph)
    assert not outcome.applied
    assert any(reason in skipped.reason for skipped in outcome.skipped)
