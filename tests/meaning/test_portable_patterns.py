"""`ml.` patterns: one spelling for every IR, through noise and calls."""

import clingo
import pytest
from support import DUMPS, EXAMPLES, named, onnx_graph, run

import logicmatch
from logicmatch import find

CALLS = """module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %first = call @silu(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %sum = stablehlo.add %first, %x : tensor<4xf32>
    %second = call @silu(%sum) : (tensor<4xf32>) -> tensor<4xf32>
    return %second : tensor<4xf32>
  }
  func.func private @silu(%a: tensor<4xf32>) -> tensor<4xf32> {
    %0 = stablehlo.logistic %a : tensor<4xf32>
    %1 = stablehlo.multiply %a, %0 : tensor<4xf32>
    return %1 : tensor<4xf32>
  }
}"""

# exp(a - b) in the IRs that tests/dumps/idioms lacks.
DIFFERENCES = {
    "relay": "def @main(%a: Tensor[(4), float32], %b: Tensor[(4), float32]) {\n  %0 = subtract(%a, %b);\n  exp(%0)\n}",
    "onnx-mlir": """func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
      %0 = "onnx.Sub"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      %1 = "onnx.Exp"(%0) : (tensor<4xf32>) -> tensor<4xf32>
      return %1 : tensor<4xf32>
    }""",
    "torch-mlir": """func.func @main(%a: T, %b: T) -> T {
      %int1 = torch.constant.int 1
      %0 = torch.aten.sub.Tensor %a, %b, %int1 : T, T, !torch.int -> T
      %1 = torch.aten.exp %0 : T -> T
      return %1 : T
    }""".replace(" T", " !torch.vtensor<[4],f32>"),
}


@pytest.mark.parametrize("ir", DIFFERENCES)
def test_operands_keep_their_order(ir):
    (match,) = named(find("ml.exp(ml.sub(left, right))", logicmatch.load(DIFFERENCES[ir])))
    assert [match[label].lstrip("%") for label in ("left", "right")] == ["a", "b"]


@pytest.mark.parametrize(
    "name", ["attention_keras.pb", "attention_keras.tflite", "normed_attention.mlir", "llama_paddle.pir"]
)
def test_one_pattern_for_every_ir(name):
    graph = logicmatch.load(DUMPS / "idioms" / name)
    assert list(find("ml.softmax(s, axis=-1)", graph))
    assert not list(find("ml.softmax(s, axis=-2)", graph))


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
def test_a_sum_takes_either_order_and_a_difference_does_not(engine):
    graph = onnx_graph("a, b", "s, d", "e = Exp(a)", "s = Add(b, e)", "d = Sub(b, e)")
    assert named(find("ml.add(ml.exp(x), y)", graph, engine=engine)) == [{"x": "a", "y": "b"}]
    assert not list(find("ml.sub(ml.exp(x), y)", graph, engine=engine))


def test_it_looks_through_the_noise_that_it_does_not_name():
    graph = onnx_graph("a", "y", "e = Exp(a)", "c = Cast <to = 1> (e)", "t = Transpose(c)", "y = Relu(t)")
    (match,) = find("ml.relu(ml.exp(x))", graph)
    assert [op.kind for op in match.passed] == ["Cast", "Transpose"]
    assert list(find("ml.relu(ml.cast(ml.exp(x)))", graph))
    assert not list(find("ml.relu(ml.exp(ml.cast(x)))", graph))


def test_one_op_may_be_several_operations():
    (match,) = find("ml.add(ml.matmul(x, w), bias)", onnx_graph("a, b, c", "y", "y = Gemm(a, b, c)"))
    assert [op.kind for op in match.ops] == ["Gemm"]
    assert match.bindings["bias"].name == "c"


def test_the_dumps_own_names_mix_with_portable_ones():
    graph = logicmatch.load(EXAMPLES / "bert.onnx")
    assert len(list(find("ml.layer_norm(Add(a, b))", graph))) == 5


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("pattern", ["ml.sigmoid(x)", "@silu"])
def test_what_a_function_holds_is_reported_once_for_each_call(pattern, inline):
    matches = list(find(pattern, logicmatch.load(CALLS, inline=inline)))
    assert [match.bindings["x"].name for match in matches] == ["%x", "%sum"]
    assert [[call.name for call in match.ops[0].via] for match in matches] == [["%first"], ["%second"]]


def test_a_pattern_reaches_across_a_call():
    assert named(find("ml.add(x, ml.silu(x))", logicmatch.load(CALLS))) == [{"x": "%x"}]


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("ml.matmull(a, b)", "Did you mean `ml.matmul`?"),
        ("ml.matmul(a, b, transposed_b=1)", "Did you mean `transpose_b`?"),
        ("ml.relu(x, slope=1)", "It has no attributes."),
    ],
)
def test_a_name_that_does_not_exist_is_an_error(pattern, hint):
    status, _, err = run("query", pattern, EXAMPLES / "qkv.relax")
    assert (status, hint in err) == (2, True)


def shown_by_stock_clingo(*programs):
    control = clingo.Control(["--warn=none"])
    control.add("".join(programs))
    control.ground()
    with control.solve(yield_=True) as models:
        return next([str(atom) for atom in model.symbols(shown=True)] for model in models)


def test_stock_clingo_runs_the_portable_view():
    facts = run("facts", "--portable", EXAMPLES / "llama.relax").out
    assert len(shown_by_stock_clingo(facts, '#show. #show Op : op(Op, "ml.matmul", _).')) == 9


def test_the_portable_view_is_a_dump_too():
    view = logicmatch.load(run("facts", "--portable", EXAMPLES / "llama.relax").out)
    assert len(list(find("@attention", view))) == 1


SUMMED = """func.func @main(%x: tensor<4x8xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<f32>) -> tensor<4x8xf32>
  %kept = stablehlo.maximum %x, %zeros : tensor<4x8xf32>
  %sum = stablehlo.reduce(%kept init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<4x8xf32>, tensor<f32>) -> tensor<4xf32>
  return %sum : tensor<4xf32>
}"""


def test_a_maximum_with_zero_is_a_relu():
    assert named(find("ml.reduce_sum(ml.relu(x))", logicmatch.load(SUMMED))) == [{"x": "%x"}]
    assert not list(find("ml.relu(x)", logicmatch.load(SUMMED.replace("0.0", "0.5"))))


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(
    ("axes", "count"),
    [("axis=1", 1), ("axis=-1", 1), ("axes=[1]", 1), ("axis=0", 0), ("axis=-2", 0), ("axes=[0, 1]", 0)],
)
def test_an_axis_counts_from_either_end(axes, count, engine):
    graph = logicmatch.load(SUMMED)
    for pattern in (f"ml.reduce_sum(x, {axes})", f"y = ml.relu(x); assert exists(ml.reduce_sum(y, {axes}))"):
        assert len(list(find(pattern, graph, engine=engine))) == count


def test_an_optional_ops_axis_binds_only_where_it_is_taken():
    graph = logicmatch.load(SUMMED)
    counts = [len(list(find(f"optional(ml.reduce_sum(ml.relu(x), axis={axis}))", graph))) for axis in (0, 1)]
    assert counts == [1, 2]


def test_an_axis_from_the_other_end_is_undecided_without_a_rank():
    model = """<ir_version: 9, opset_import: ["" : 18]>
        g (float[2, 3] a) => (float[2, 3] y) {
            b = Celu(a)
            y = Softmax <axis = 1> (b)
        }"""
    status, _, err = run("query", "ml.softmax(x, axis=-1)", "-", stdin=model)
    assert (status, "1 place is undecided" in err) == (1, True)
    assert run("query", "ml.softmax(x, axis=-1)", "-", "--infer", stdin=model).status == 0


def test_a_bound_epsilon_is_a_number():
    graph = logicmatch.load(EXAMPLES / "bert.onnx")
    counts = [len(list(find(f"ml.layer_norm(x, eps=e); assert e {test} 1e-3", graph))) for test in "<>"]
    assert counts == [5, 0]


def test_a_cast_to_whole_numbers_is_no_noise():
    graph = onnx_graph(
        "a", "y", "i = Cast <to = 6> (a)", "f = Cast <to = 1> (i)", "s = Sigmoid(f)", "y = Mul(a, s)"
    )
    assert not list(find("@silu", graph))
    assert len(list(find("ml.cast(x)", graph))) == 2


def test_an_idioms_near_miss_is_told_in_words():
    (miss, *_) = logicmatch.explain("@rms_norm", logicmatch.load(EXAMPLES / "bert.onnx")).misses
    assert miss.causes[0].message.endswith("is taken of what has been centred, as in a layer norm")


def test_a_part_may_be_given_by_name():
    graph = logicmatch.load(EXAMPLES / "bert.onnx")
    assert len(list(find("ml.layer_norm(x, bias=b); assert is_const(b)", graph))) == 5
    assert not list(find("ml.layer_norm(x, bias=ml.exp(_))", graph))


FUSED = """HloModule m
sum { a = f32[] parameter(0)  b = f32[] parameter(1)  ROOT s = f32[] add(a, b) }
body { p = f32[4] parameter(0)  ROOT e = f32[4] exponential(p) }
ENTRY main {
  x = f32[4] parameter(0)
  f = f32[4] fusion(x), kind=kLoop, calls=body
  z = f32[] constant(0)
  ROOT r = f32[] reduce(f, z), dimensions={0}, to_apply=sum
}"""


@pytest.mark.parametrize(
    ("outer", "inner", "count"),
    [("reduce", "add", 1), ("reduce", "exp", 0), ("fusion", "exp", 1), ("fusion", "add", 0)],
)
def test_contains_looks_into_reducers_and_fusions(outer, inner, count):
    graph = logicmatch.load(FUSED)
    assert len(list(find(f"y = {outer}(...); assert contains(y, ml.{inner}(...))", graph))) == count


def test_an_inlined_calls_result_keeps_its_name():
    graph = logicmatch.load(CALLS, inline=True)
    assert len(list(find(logicmatch.parse_pattern("stablehlo.add(a, b)").at(a="%first"), graph))) == 1
    assert len(logicmatch.show(graph, "%first")) == 1


def test_facts_that_state_no_calls_say_so(tmp_path):
    facts = run("facts", "-", stdin=CALLS).out.replace("logicmatch_facts(3)", "logicmatch_facts(1)")
    assert run("query", "stablehlo.add(a, b)", "-", stdin=facts)[::2] == (0, "")
    status, _, err = run("query", "stablehlo.add(a, b)", "-", "--inline", stdin=facts)
    assert (status, "version 1" in err) == (2, True)
    (tmp_path / "old.lp").write_text(facts)
    (tmp_path / "suite.toml").write_text('[[check]]\npattern = "ml.exp(ml.add(a, b))"\ncount = 0\n')
    assert run("verify", tmp_path / "suite.toml", tmp_path / "old.lp").status == 2


@pytest.mark.parametrize(
    ("pattern", "warns"), [("Relu(x)", False), ("Mul(x, approx(0.5))", True), ("ml.relu(x)", True)]
)
def test_rules_that_a_facts_file_cannot_serve_say_so(pattern, warns):
    assert ("Name the DUMP" in run("encode", pattern).err) == warns


def test_a_path_is_no_graph_and_no_pattern():
    with pytest.raises(TypeError, match=r"logicmatch\.load"):
        logicmatch.scan("model.onnx")
    with pytest.raises(TypeError, match="load_patterns"):
        logicmatch.scan(logicmatch.load(CALLS), catalogue=["mine.lm"])


def test_a_stored_pattern_may_call_eps_epsilon():
    matches = logicmatch.find("ml.layer_norm(x, epsilon=e)", logicmatch.load(EXAMPLES / "bert.onnx"))
    assert [match.attributes["e"] for match in matches] == [pytest.approx(1e-12)] * 5
