"""`lint --fix` keeps a model's numbers, at every size that its inputs may have."""

import random

import numpy
import onnx
import onnxruntime
import pytest
from support import DUMPS, EXAMPLES, onnx_graph, onnx_text, run

import logicmatch
from logicmatch.running import folding


def kinds(outcome):
    return [op.kind for op in outcome.graph.ops if op.kind != "Constant"]


def outputs(text, feeds):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    model = onnx.parser.parse_model(text).SerializeToString()
    return onnxruntime.InferenceSession(model, options).run(None, feeds)


def ints(name, *numbers):
    return f"{name} = Constant <value = int64[{len(numbers)}] {{{', '.join(map(str, numbers))}}}> ()"


SETTINGS = [
    *(ints("zero", 0), ints("one", 1), ints("two", 2), ints("keep", 0, -1), ints("flat", 1, -1)),
    *(f"f{number} = Constant <value = float {{{number}}}> ()" for number in range(3)),
]
# Each takes matrices of floats, whose sizes may be open, and gives another.
STEPS = (
    *("{y} = Tanh({a})", "{y} = Identity({a})", "{y} = Transpose <perm = [1,0]> ({a})"),
    *(
        "{y} = Mul({a}, f1)",
        "{y} = Add(f0, {a})",
        "{y} = Sub(f0, {a})",
        "{y} = Div({a}, f2)",
        "{y} = Add({a}, {b})",
    ),
    *("{y} = Reshape({a}, keep)", "{y} = Reshape({a}, flat)", "{y} = ReduceSum({a}, one)"),
    *(
        "{y} = Slice({a}, zero, two, zero)",
        "{y} = Slice({a}, one, two, one)",
        "{y} = Concat <axis = 0> ({a}, {b})",
    ),
    "{y}d = Cast <to = 11> ({a}); {y} = Cast <to = 1> ({y}d)",
    "{y}h = Cast <to = 10> ({a}); {y} = Cast <to = 1> ({y}h)",
    "{y}c = Exp(f2); {y} = Mul({a}, {y}c)",
    "{y}s = Shape({b}); {y} = Expand({a}, {y}s)",
    "{y}s = Shape({b}); {y} = Reshape({a}, {y}s)",
    "{y}s = Shape({b}); {y}n = Gather({y}s, zero); {y} = Slice({a}, zero, {y}n, zero)",
    "{y}s = Shape({b}); {y}n = Gather({y}s, one); {y}f = Cast <to = 1> ({y}n); {y} = Mul({a}, {y}f)",
    "{y}s = Shape({b}); {y}n = Gather({y}s, zero); {y}f = Cast <to = 1> ({y}n); {y} = Add({a}, {y}f)",
    "{y}u = Unsqueeze({a}, one); {y}v = Unsqueeze({y}u, zero); {y} = Flatten <axis = 2> ({y}v)",
    "{y}u = Unsqueeze({a}, zero); {y}v = Unsqueeze({y}u, two); {y} = Flatten <axis = 3> ({y}v)",
)
SIZES = [(1, 1), (1, 3), (3, 1), (3, 3), (5, 5)]


def feeds_of(rows, other_rows):
    numbers = numpy.random.default_rng(0)
    sizes = {"p": (rows, 3), "q": (other_rows, 3), "r": (3, 3)}
    return {name: numbers.normal(size=size).astype("float32") for name, size in sizes.items()}


def random_model(seed):
    """A model that runs at each of the sizes. A step that would not is left out."""
    choose, nodes, values = random.Random(seed), list(SETTINGS), ["p", "q", "r"]

    def text(nodes, results):
        return onnx_text(
            "float[n,3] p, float[m,3] q, float[3,3] r",
            ", ".join(f"float[?,?] {one}" for one in results),
            *nodes,
        )

    for at in range(16):
        step = choose.choice(STEPS).format(y=f"v{at}", a=choose.choice(values[-4:]), b=choose.choice(values))
        try:
            for sizes in SIZES:
                outputs(text([*nodes, *step.split("; ")], [f"v{at}"]), feeds_of(*sizes))
        except Exception:
            continue
        nodes += step.split("; ")
        values.append(f"v{at}")
    return text(nodes, values[3:][::-3])


@pytest.mark.parametrize("seed", range(12))
def test_a_random_model_keeps_its_numbers(seed):
    text = random_model(seed)
    outcome = logicmatch.fix(logicmatch.load(text))
    assert outcome.applied
    for sizes in SIZES:
        before, after = (outputs(one, feeds_of(*sizes)) for one in (text, outcome.data.decode()))
        for old, new in zip(before, after, strict=True):
            numpy.testing.assert_allclose(new, old, rtol=1e-6, strict=True)
    assert not [finding for finding in logicmatch.lint(outcome.graph) if finding.fixable]


def test_a_stated_size_that_the_inputs_contradict_is_not_folded():
    text = """<ir_version: 9, opset_import: ["" : 18]>
    main (float[n,3] x) => (int64[2] y) <float[1,3] e> { e = Exp(x)  y = Shape(e) }"""
    assert not logicmatch.fix(logicmatch.load(text)).applied


def test_an_input_with_a_default_is_folded_only_if_frozen():
    text = """<ir_version: 9, opset_import: ["" : 18]>
    main (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1,2}> { e = Exp(w)  y = Mul(x, e) }"""
    assert not logicmatch.fix(logicmatch.load(text)).applied
    assert kinds(logicmatch.fix(logicmatch.load(text), frozen=True)) == ["Mul"]


def test_a_constant_that_cannot_be_run_stays_and_the_others_are_folded():
    nodes = [
        ints("a", 1, 2),
        ints("b", 7),
        "bad = Gather(a, b)",
        "good = Neg(a)",
        "y = Mul(x, bad)",
        "z = Mul(x, good)",
    ]
    outcome = logicmatch.fix(onnx_graph("int64[2] x", "int64[2] y, int64[2] z", *nodes))
    assert kinds(outcome) == ["Gather", "Mul", "Mul"]
    assert [skip.match.ops[0].name for skip in outcome.skipped] == ["bad"]


def test_without_onnxruntime_the_reference_folds(monkeypatch):
    monkeypatch.setattr(folding, "find_spec", lambda name: None)
    graph = onnx_graph("int64[2] x", "int64[2] y", ints("a", 1, 2), "n = Neg(a)", "y = Mul(x, n)")
    (product,) = logicmatch.fix(graph).graph.ops
    assert product.operands[1].data.tolist() == [-1, -2]


def test_a_branch_is_mended_too():
    body = "g() => (float[4,4] {0}) {{ {0}1 = Exp(x)  {0}2 = Exp(x)  {0}3 = Neg(k)  {0} = Sum({0}1, {0}2, {0}3) }}"
    branch = f"y = If <then_branch = {body.format('t')}, else_branch = {body.format('e')}> (c)"
    graph = onnx_graph("x, bool c", "y", "k = Constant <value = float {2}> ()", branch)
    assert kinds(logicmatch.fix(graph, compare=True)) == ["If", "Exp", "Sum", "Exp", "Sum"]


def test_relax_is_mended_in_its_own_format():
    outcome = logicmatch.fix(logicmatch.load(DUMPS / "lint" / "wasteful.relax.txt"))
    assert kinds(outcome) == ["relax.exp", "relax.add"]


def test_the_command_exits_as_rewrite_does(tmp_path):
    first, second = tmp_path / "first.onnx", tmp_path / "second.onnx"
    result = run("lint", EXAMPLES / "bert.onnx", "--fix", "--check", "-o", first)
    assert (result.status, first.exists()) == (0, True), result.err
    assert logicmatch.load(first).op_count < logicmatch.load(EXAMPLES / "bert.onnx").op_count
    assert (run("lint", first, "--fix", "-o", second).status, second.exists()) == (1, False)
    assert "never written over" in run("lint", first, "--fix", "-o", first).err


def test_check_names_a_rule_of_the_users_that_changes_the_numbers(tmp_path):
    (tmp_path / "wrong.lm").write_text("def wrong():\n    y = Relu(x)\n    replace(y, Abs(x))\n")
    words = "--catalogue", tmp_path, "--fix", "--check", "-o", tmp_path / "out.onnxtxt"
    result = run("lint", "-", *words, stdin=onnx_text("x", "y", "a = Identity(x)", "y = Relu(a)"))
    assert (result.status, "`wrong`" in result.err, (tmp_path / "out.onnxtxt").exists()) == (1, True, False)


def test_a_program_that_names_no_output_is_not_dead():
    text = """{
    (%0) = "pd_op.data" () {dtype:float32,name:"x",shape:[4]} : () -> tensor<4xf32>
    (%1) = "pd_op.exp" (%0) {stop_gradient:[true]} : (tensor<4xf32>) -> tensor<4xf32>
}
"""
    with pytest.warns(logicmatch.LogicmatchWarning, match="does not state its outputs"):
        assert logicmatch.lint(logicmatch.load(text)) == []
    assert not logicmatch.fix(logicmatch.load(text)).applied


def test_a_shared_weight_is_not_stored_twice():
    graph = onnx_graph(
        "int64[2] x", "int64[2] y", ints("w", 2, 3), "v = Identity(w)", "m = Mul(x, w)", "y = Add(m, v)"
    )
    assert sum(value.is_const for value in logicmatch.fix(graph).graph.values) == 1


@pytest.mark.parametrize(("first", "second"), [(0, 0), (2, 1), (0, 2), (1, -1)])
def test_unsqueezes_are_merged(first, second):
    nodes = ints("i", first), ints("j", second), "a = Unsqueeze(x, i)", "y = Unsqueeze(a, j)"
    graph = onnx_graph("float[n,m] x", "float[?,?,?,?] y", *nodes)
    assert kinds(logicmatch.fix(graph, compare=True)) == ["Unsqueeze"]


@pytest.mark.parametrize("name", ["chains.mlir", "chains.relax.txt", "chains.relay"])
def test_transposes_are_composed_in_other_formats(name):
    (op,) = logicmatch.fix(logicmatch.load(DUMPS / "lint" / name)).graph.ops
    assert (1, 2, 0) in op.attributes.values()


def test_a_folded_constant_that_nothing_reads_is_not_stored():
    nodes = "s = Shape(x)", "r = Reshape(x, s)", "y = Relu(r)"
    model = onnx.parser.parse_model(logicmatch.fix(onnx_graph("x", "y", *nodes)).data.decode())
    assert ([node.op_type for node in model.graph.node], len(model.graph.initializer)) == (["Relu"], 0)


def test_the_sizes_that_a_loop_states_for_its_first_trip_are_not_folded():
    text = """<ir_version: 9, opset_import: ["" : 18]>
    main (float[1] x, int64 n, bool go) => (float[?] y, int64[?,1] sizes) {
      y, sizes = Loop(n, go, x) <body = trip (int64 i, bool c, float[1] v) => (bool d, float[?] w, int64[1] s) {
        d = Identity(c)  w = Concat <axis = 0> (v, v)  s = Shape(v) }> }"""
    assert not logicmatch.fix(logicmatch.load(text)).applied


@pytest.mark.parametrize(("code", "size"), [(10, 2049), (2, 300)])
def test_a_size_that_a_cast_changes_is_folded_as_it_is_changed(code, size):
    nodes = "s = Shape(x)", f"n = Cast <to = {code}> (s)", "w = Cast <to = 7> (n)", "y = Neg(w)"
    assert logicmatch.fix(onnx_graph(f"float[{size}] x", "int64[1] y", *nodes), compare=True).applied


def test_a_graph_def_keeps_no_name_for_a_value_that_is_gone():
    def node(name, kind, *inputs):
        keys = {"Placeholder": ["dtype"], "Cast": ["SrcT", "DstT"]}.get(kind, ["T"])
        fields = [f'input: "{one}"' for one in inputs]
        fields += [f'attr {{ key: "{key}" value {{ type: DT_FLOAT }} }}' for key in keys]
        return f'node {{ name: "{name}" op: "{kind}" {" ".join(fields)} }}\n'

    branches = (
        node(f"e{at}", "Exp", "x") + node(f"c{at}", "Cast", f"e{at}") + node(f"n{at}", "Neg", f"c{at}")
        for at in (1, 2)
    )
    text = node("x", "Placeholder") + "".join(branches) + node("y", "AddV2", "n1", "n2")
    outcome = logicmatch.fix(logicmatch.load(text + "versions { producer: 1882 }\n"))
    assert [kind for kind in kinds(outcome) if kind != "Identity"] == ["Placeholder", "Exp", "Neg", "AddV2"]
