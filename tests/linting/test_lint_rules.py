"""Each shipped rule does what its own file says, and the shortcuts of `lint` change no finding."""

import random
import re

import numpy
import onnx
import pytest
from support import DUMPS, EXAMPLES, ROOT, onnx_graph, onnx_text

import logicmatch
from logicmatch.linting import rules, solving
from logicmatch.linting.job import Lint
from logicmatch.linting.subject import Subject

RULES = rules.shipped()
ON_OPS = [rule for rule in RULES if not rule.reads_idioms]


def model(example):
    return logicmatch.load(f'<ir_version: 9, opset_import: ["" : 18]>\nexample {example}\n')


def examples(section):
    cases = {
        f"{rule.name}-{at}": (rule, one) for rule in RULES for at, one in enumerate(getattr(rule, section))
    }
    return pytest.mark.parametrize(("rule", "example"), cases.values(), ids=cases)


def found(graph, rule):
    return [[op.name for op in finding.ops] for finding in logicmatch.lint(graph, select=rule)]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_has_its_words_and_both_kinds_of_example(rule):
    assert all((rule.summary, rule.message, rule.why, rule.fix, rule.reports, rule.passes))
    assert f"`{rule.name}`" in (ROOT / "docs" / "lint.md").read_text()


@examples("reports")
def test_it_reports(rule, example):
    (finding,) = Lint(model(example), [rule]).findings
    assert "{" not in finding.message
    assert finding.fixable == ("--fix" in rule.fix and "leaves it" not in rule.fix)
    if finding.fixable:
        outcome = logicmatch.fix(model(example), select=rule.name, compare=True)
        assert outcome.applied
        assert not found(outcome.graph, rule.name)


@examples("passes")
def test_it_passes(rule, example):
    lint = Lint(model(example), [rule])
    assert (lint.findings, lint.warnings) == ([], [])
    assert not logicmatch.fix(model(example), select=rule.name).applied


@pytest.mark.parametrize(
    "path",
    [EXAMPLES / "bert.onnx", EXAMPLES / "control_flow.onnxtxt", *sorted((DUMPS / "lint").iterdir())],
    ids=lambda path: path.name,
)
def test_the_slices_hide_nothing(path):
    subject = Subject(logicmatch.load(path))
    whole = solving.on_ops(subject, ON_OPS, is_sliced=False).spots
    for rule in ON_OPS:
        assert set(solving.on_ops(subject, [rule]).spots) == {
            spot for spot in whole if spot.rule == rule.name
        }


def test_like_layers_get_the_findings_that_the_whole_graph_gives():
    layer = """s{0} = Mul(x{0}, x{0}); m{0} = ReduceMean <axes = [-1]> (s{0}); g{0} = Add(m{0}, eps); r{0} = Sqrt(g{0})
        n{0} = Div(x{0}, r{0}); p{0} = Softmax(n{0}); l{0} = Log(p{0}); x{1} = Tanh(l{0})"""
    nodes = [node for at in range(70) for node in re.split(r"[;\n]", layer.format(at, at + 1))]
    constant = "eps = Constant <value = float16 {17}> ()"
    subject = Subject(onnx_graph("float16[4,4] x0", "float16[4,4] x70", constant, *nodes))
    on_idioms = [rule for rule in RULES if rule.reads_idioms]
    spots = solving.on_idioms(subject, on_idioms)
    assert sorted(spots) == sorted(solving.on_idioms(subject, on_idioms, is_shortened=False))
    assert len(spots) == 3 * 70


def test_like_parts_get_the_verdicts_that_the_whole_graph_gives():
    layer = """a{0} = Exp(x{0}); b{0} = Exp(x{0}); k{0} = Neg(two); s{0} = Shape(a{0}); r{0} = Reshape(b{0}, s{0})
        dead{0} = Abs(x{0}); m{0} = Mul(r{0}, k{0}); t{0} = Tanh(m{0}); x{1} = Relu(t{0})"""
    nodes = [node for at in range(5) for node in re.split(r"[;\n]", layer.format(at, at + 1))]
    subject = Subject(onnx_graph("x0", "x5, dead2", "two = Constant <value = float {2}> ()", *nodes))
    sliced, whole = (vars(solving.on_ops(subject, ON_OPS, is_sliced)) for is_sliced in (True, False))
    assert all(rows and sorted(rows) == sorted(whole[name]) for name, rows in sliced.items())


@pytest.mark.parametrize("seed", range(12))
def test_copies_of_one_branch_get_the_verdicts_that_the_whole_graph_gives(seed):
    draw = random.Random(seed)
    branches = [
        [
            f"a{at} = LeakyRelu <alpha = {draw.choice([0.1] + [0.2] * 5 * bool(at))}> (x)",
            f"b{at} = Mul(a{at}, {draw.choice(['one', *['two'] * 8, 'same'])})",
            f"y{at} = Exp(b{at})",
        ]
        for at in range(12)
    ]
    turns = [at for at in range(12) for _ in range(3)]
    nodes = [branches[at].pop(0) for at in (draw.sample(turns, len(turns)) if seed % 3 == 0 else turns)]
    numbers = {"one": 1, "two": 2, "same": 2}
    constants = [f"{name} = Constant <value = float {{{number}}}> ()" for name, number in numbers.items()]
    subject = Subject(onnx_graph("x", ", ".join(f"y{at}" for at in range(11)), *constants, *nodes))
    sliced, whole = (vars(solving.on_ops(subject, ON_OPS, is_sliced)) for is_sliced in (True, False))
    assert sliced["becomes"]
    assert all(sorted(rows) == sorted(whole[name]) for name, rows in sliced.items())


@pytest.mark.parametrize(("other", "expected"), [("Neg(x)", [["r"]]), ("Concat <axis = 0> (x, x)", [])])
def test_a_branch_gives_the_sizes_that_both_its_sides_agree_on(other, expected):
    sides = f"then_branch = t () => (a) {{ a = Exp(x) }}, else_branch = e () => (b) {{ b = {other} }}"
    body = f"i = If (c) <{sides}>  r = Reshape(i, s)  y = Relu(r)"
    graph = model(f"(float[2,3] x, bool c) => (float[2,3] y) <int64[2] s = {{2,3}}> {{ {body} }}")
    assert found(graph, "no_op") == expected


def test_no_rule_derives_what_another_file_does():
    def heads(path):
        statements = re.split(r"\.\s", re.sub(r"%.*|#\w+ .*", "", path.read_text()))
        return {name for one in statements for name in re.findall(r"^\s*(\w+)\(", one)}

    folder, given = (
        ROOT / "encodings",
        {"finding", "involves", "wasted", "mentions", "undecided", "becomes", "could_become", "folds"},
    )
    for builds_on in (False, True):
        below = sorted(folder.glob("idioms/*.lp")) if builds_on else [folder / "lints" / "common.lp"]
        taken = set().union(*map(heads, [*below, folder / "vocabulary" / "operations.lp"]))
        for rule in (rule for rule in RULES if rule.reads_idioms == builds_on):
            own = heads(folder / "lints" / f"{rule.name}.lp") - given
            assert not own & taken, rule.name
            taken |= own


@pytest.mark.parametrize("path", sorted((DUMPS / "lint").glob("wasteful.*")), ids=lambda path: path.name)
def test_one_program_has_the_same_findings_in_every_ir(path):
    findings = logicmatch.lint(logicmatch.load(path))
    assert sorted(finding.rule for finding in findings) == [
        "cast_round_trip",
        "dead",
        "duplicate",
        "layout_chain",
        "no_op",
    ]


def test_a_write_keeps_equal_ops_apart():
    graph = logicmatch.load(DUMPS / "lint" / "writes.fx.txt")
    assert found(graph, "duplicate") == [["cos_1"]]
    assert found(graph, ["no_op", "dead"]) == []


def test_an_op_that_nothing_lists_may_be_random():
    graph = onnx_graph("x", "y", "a = my.Noise(x)", "b = my.Noise(x)", "y = Add(a, b)")
    assert found(graph, "duplicate") == []


@pytest.mark.parametrize(("second", "expected"), [("Neg", [["b"]]), ("Abs", []), ("RandomNormalLike", [])])
def test_branches_are_duplicates_only_if_their_bodies_are_pure_and_equal(second, expected):
    def branch(name, kind):
        bodies = [
            f"{side}_branch = g() => (float[4,4] {name}{side}) {{ {name}{side} = {kind}(x) }}"
            for side in ("then", "else")
        ]
        return f"{name} = If <{', '.join(bodies)}> (c)"

    first = "Neg" if second == "Abs" else second
    graph = onnx_graph("x, bool c", "y", branch("a", first), branch("b", second), "y = Add(a, b)")
    assert found(graph, "duplicate") == expected


def test_weights_that_differ_only_at_their_end_are_not_equal():
    def weight(name, last):
        return f"{name} = Constant <value = float[400] {{{'2,' * 399}{last}}}> ()"

    nodes = [
        weight("u", 3),
        weight("v", 4),
        weight("w", 3),
        "a = Mul(x, u)",
        "b = Mul(x, v)",
        "c = Mul(x, w)",
    ]
    assert found(onnx_graph("float[400] x", "float[400] y", *nodes, "y = Sum(a, b, c)"), "duplicate") == [
        ["c"]
    ]


def test_a_type_that_is_not_stated_is_undecided():
    graph = onnx_graph("x", "y", "a = my.Thing(x)", "b = Cast <to = 1> (a)", "y = Relu(b)")
    with pytest.warns(logicmatch.LogicmatchWarning, match="`no_op` is undecided at `b`"):
        assert logicmatch.lint(graph, select="no_op") == []


def test_a_long_chain_is_one_finding():
    nodes = [f"v{at + 1} = Exp(v{at})" for at in range(3000)]
    (finding,) = logicmatch.lint(onnx_graph("v0", "y", *nodes, "y = Relu(v0)"), select="dead")
    assert (len(finding.ops), finding.flops) == (3000, 3000 * 16)


@pytest.mark.parametrize("is_external", [False, True])
def test_weights_that_start_differently_are_left_on_disk(tmp_path, monkeypatch, is_external):
    weights = numpy.random.default_rng(0).random((2, 1500, 1500), "float32")
    nodes = "a = MatMul(x, u)", "b = MatMul(x, v)", "c = Add(a, b)", "y = Mul(c, u)"
    saved = onnx.parser.parse_model(onnx_text("float[1500,1500] x", "float[1500,1500] y", *nodes))
    saved.graph.initializer.extend(map(onnx.numpy_helper.from_array, weights, "uv"))
    onnx.save(saved, tmp_path / "model.onnx", save_as_external_data=is_external)
    graph = logicmatch.load(tmp_path / "model.onnx")
    for value, array in zip((op.operands[1] for op in graph.ops), weights, strict=False):
        assert value.tensor.start(8) == array.tobytes()[:8]
        monkeypatch.setattr(value.tensor, "read", pytest.fail)
    assert logicmatch.lint(graph) == []


def test_a_spelled_out_group_norm_is_unfused():
    graph = logicmatch.load(DUMPS / "idioms" / "group_norms_keras.pb")
    (finding,) = logicmatch.lint(graph, select="unfused")
    assert finding.message == "group_norm is spelled out"


def test_an_idiom_that_one_kernel_holds_is_not_unfused():
    graph = logicmatch.load(DUMPS / "cost" / "block.opt.hlo")
    spelled = [
        one
        for one in logicmatch.scan(graph, only=["attention", "layer_norm", "rms_norm", "gelu"])
        if not one.fused
    ]
    assert (
        {one.op.id for one in logicmatch.lint(graph, select="unfused")}
        == {one.op.id for one in spelled}
        != set()
    )


def test_the_saver_of_a_saved_model_is_not_linted():
    lint = Lint(logicmatch.load(DUMPS / "graphdef" / "saved_model.pb"), RULES)
    assert (lint.findings, lint.warnings) == ([], [])


def test_an_identity_that_a_function_returns_is_needed():
    function = '<domain: "local", opset_import: ["" : 18]> f (a) => (b) { i = Identity(a)  b = Identity(i) }'
    main = "main (float[2] x) => (float[2] y) { c = local.f(x)  y = Relu(c) }"
    graph = logicmatch.load(f'<ir_version: 9, opset_import: ["" : 18, "local" : 1]>\n{main}\n{function}\n')
    assert found(graph, "no_op") == [["i"]]


@pytest.mark.parametrize(
    ("call", "before", "after", "findings", "doubts"),
    [
        ("torch.ops.aten._to_copy.default(x, dtype = torch.float32)", "", "", 1, 0),
        ("torch.ops.aten._to_copy.default(x, memory_format = torch.channels_last)", "", "", 0, 1),
        ("torch.ops.aten.to.dtype(x, torch.float32, False, True)", "", "", 0, 0),
        ("x.to(torch.float32)", "", "", 1, 0),
        ("x.to('cuda')", "", "", 0, 1),
        ("x.to('cuda')", "[1]cpu", "[1]cuda:0", 0, 0),
        ("x.to('cuda')", "[1]cuda:0", "[1]cuda:0", 1, 0),
    ],
)
def test_a_cast_that_may_move_or_copy_is_no_no_op(call, before, after, findings, doubts):
    graph = logicmatch.load(f"""class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4]{before}"):
        a: "f32[4]{after}" = {call}
        b: "f32[4]{after}" = torch.ops.aten.relu.default(a)
        return (b,)
""")
    lint = Lint(graph, rules.chosen("no_op"))
    assert (len(lint.findings), len(lint.doubts)) == (findings, doubts)
