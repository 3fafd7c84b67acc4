"""A name that can never match is an error everywhere, and a real one that a dump only lacks is not."""

import random
import warnings

import pytest
from support import DUMPS, EXAMPLES, onnx_text, run

import logicmatch
from logicmatch import LogicmatchWarning, PatternError
from logicmatch.base.errors import DumpError
from logicmatch.formats.table import NAMES
from logicmatch.registries.registry import FORMATS, registry_of
from logicmatch.testing import assert_no_match

ONNX = onnx_text("x, w", "y", "c = Conv(x, w)", "m = my.kernels.Fused(c)", "y = Relu(m)")
MLIR = """func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.logistic %x : tensor<4xf32>
  %1 = "mine.rotate"(%0) {turns = 2} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
"""
FX = """class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4]"):
        relu: "f32[4]" = torch.ops.aten.relu.default(x);  x = None
        return (relu,)
"""
TEXTS = {
    "onnx": ONNX,
    "mlir": MLIR,
    "fx": FX,
    "hlo": "HloModule m\nENTRY e {\n  a = f32[] parameter(0)\n  ROOT b = f32[] negate(a)\n}\n",
    "relax": (EXAMPLES / "qkv.relax").read_bytes(),
    "relay": "def @main(%x: Tensor[(4), float32]) {\n  nn.relu(%x)\n}\n",
    "graphdef": (EXAMPLES / "outside_consumer.pb").read_bytes(),
    "pir": '{\n    (%0) = "pd_op.data" () {name:"x"} : () -> tensor<4xf32>\n'
    '    (%1) = "pd_op.relu" (%0) {} : (tensor<4xf32>) -> tensor<4xf32>\n}\n',
    "tflite": (DUMPS / "tflite" / "cnn_int8.tflite").read_bytes(),
}


@pytest.mark.parametrize(
    ("format", "wrong", "meant", "absent"),
    [
        ("onnx", "ReLU(x)", "`Relu`", "Elu(x)"),
        ("onnx", "Sofmax(x)", "`Softmax`", "LogSoftmax(x)"),
        ("onnx", "Conv2D(x, w)", "`Conv`", "ConvInteger(x, w)"),
        ("onnx", "relax.nn.relu(x)", "`Relu`", "other.domain.Relu(x)"),
        ("onnx", "com.microsft.Gelu(x)", "`com.microsoft.Gelu`", "com.microsoft.Gelu(x)"),
        ("onnx", "my.kernels.Fussed(x)", "`my.kernels.Fused`", "my.kernels.Split(x)"),
        ("onnx", "Conv(x, w, groups=1)", "`group`", "Conv(x, w, group=2)"),
        ("onnx", "Gemm(x, w, trans_b=1)", "`transB`", "Gemm(x, w, transB=1)"),
        ("onnx", "_(x, ..., epsilom=1)", "no op has", "_(x, ..., epsilon=1)"),
        ("onnx", "Neg((Conv | Cnv)(x, w))", "`Conv`", "Neg((Conv | Conv2D)(x, w))"),
        ("onnx", "y = Neg(x); assert not exists(Tanhh(y))", "`Tanh`", "y = Neg(x); assert exists(Tanh(y))"),
        ("onnx", "Neg(through(x, Reshap))", "`Reshape`", "Neg(through(x, Reshape))"),
        ("onnx", 'Neg(x); assert dtype(x) == "float"', '"float32"', 'Cast(x, to="int4")'),
        ("mlir", "stablehlo.matmul(x, w)", "no op", "stablehlo.log(x)"),
        ("mlir", "stabelhlo.add(x, w)", "`stablehlo.add`", "tt.dot(...)"),
        ("mlir", "func.func(...)", "not read as an op", "func.call(...)"),
        (
            "mlir",
            "stablehlo.transpose(x, perm=[0])",
            "permutation",
            "stablehlo.transpose(x, permutation=[0])",
        ),
        ("mlir", "mine.rotate(x, turn=2)", "`turns`", "mine.scale(x, turn=2)"),
        ("fx", "aten.relu(x)", "`aten.relu.default`", "aten.relu_.default(x)"),
        ("fx", "torch.ops.aten.relu.default(x)", "`aten.relu.default`", "vllm.rotary.default(x)"),
        ("fx", "aten.add.Tensor(x, w, alfa=1)", "alpha", "aten.add.Tensor(x, w, alpha=1)"),
        ("hlo", "allreduce(x)", "`all-reduce`", "all_reduce(x)"),
        ("hlo", "get_tuple_element(x)", "not read as an op", "reduce_window(...)"),
        ("hlo", "transpose(x, dims=[0])", "dimensions", "transpose(x, dimensions=[0])"),
        ("relax", "relax.relu(x)", "`relax.nn.relu`", "relax.nn.softmax(x, axis=1)"),
        ("relay", "nn.rellu(x)", "`nn.relu`", "nn.prelu(x, w, axis=1)"),
        ("graphdef", "Conv2d(x, w)", "`Conv2D`", "Conv3D(x, w)"),
        ("graphdef", "Conv2D(x, w, stride=1)", "`strides`", 'Conv3D(x, w, _class="a")'),
        ("pir", "pd_op.mat_mul(x, w)", "`pd_op.matmul`", "pd_op.relu6(x)"),
        ("pir", "pd_op.matmul(x, w, trans_x=1)", "transpose_x", "pd_op.matmul(x, w, transpose_x=1)"),
        ("tflite", "CONV2D(...)", "`CONV_2D`", "CONV_3D(..., stride_w=1)"),
        ("tflite", "Conv2D(...)", "`CONV_2D`", "FlexErf(x)"),
    ],
)
def test_a_wrong_name_beside_an_absent_one(format, wrong, meant, absent):
    done = run("query", wrong, "-", "--count", stdin=TEXTS[format])
    assert (done.status, done.out, meant in done.err) == (2, "", True), done.err
    assert run("query", absent, "-", stdin=TEXTS[format]) == (1, "", "")
    with pytest.raises(PatternError):
        logicmatch.find(wrong, logicmatch.load(TEXTS[format]))
    with pytest.raises(PatternError):
        assert_no_match(wrong, TEXTS[format])
    assert_no_match(absent, TEXTS[format])


@pytest.mark.parametrize("format", FORMATS)
def test_no_registered_name_is_refused_and_no_garbled_one_passes(format):
    assert set(FORMATS) == set(NAMES) - {"facts"}
    registry, graph, rng = registry_of(format), logicmatch.load(TEXTS[format]), random.Random(format)
    for kind in rng.sample(registry.kinds(), 8):
        keys = ", ".join(f'**{{"{key}": 1}}' for key in (registry.attributes(kind) or [])[:1])
        logicmatch.find(f'op("{kind}")(..., {keys})', graph)
        if registry.rules_on(garbled := kind + "QQ"):
            with pytest.raises(PatternError):
                logicmatch.find(f'op("{garbled}")(...)', graph)


def test_the_registries_list_the_ops_of_real_dumps():
    unlisted = set()
    for path in sorted(EXAMPLES.iterdir()):
        try:
            graph = logicmatch.load(path)
        except DumpError:
            continue
        registry = registry_of(graph.format)
        unlisted |= {kind for kind in graph.ops_by_kind if registry.rules_on(kind) and not registry.has(kind)}
    assert not unlisted


def test_a_custom_op_can_be_vouched_for():
    assert run("query", "MyKernel(x)", "-", stdin=ONNX).status == 2
    assert run("query", 'op("MyKernel", custom=True)(x, mode=1)', "-", stdin=ONNX) == (1, "", "")


def test_a_misspelt_rule_is_refused_though_another_would_fire():
    rules = "def good():\n    y = Relu(x)\n    replace(y, Abs(x))\n"
    graph = logicmatch.load(ONNX)
    with pytest.raises(PatternError, match="Tanhh"):
        logicmatch.rewrite(rules + rules.replace("good", "bad").replace("Relu", "Tanhh"), graph)


def test_a_name_is_right_if_any_dump_can_have_it(tmp_path):
    (tmp_path / "a.onnxtxt").write_text(onnx_text("x", "y", "y = MyKernel(x)"))
    (tmp_path / "b.onnxtxt").write_text(ONNX)
    (tmp_path / "c.mlir").write_text(MLIR)
    for jobs in (1, 2):
        assert run("query", "MyKernel(x)", tmp_path, "--jobs", jobs)[::2] == (0, "")
        assert run("query", "MyKernal(x)", tmp_path, "--jobs", jobs).status == 2
    assert run("query", "Elu(x)", tmp_path) == (1, "", "")
    assert run("query", "relax.nn.relu(x)", tmp_path).status == 2


def test_saved_facts_go_by_the_format_that_they_came_from():
    facts = run("facts", "-", stdin=ONNX).out
    assert [run("query", name, "-", stdin=facts).status for name in ("ReLU(x)", "Elu(x)")] == [2, 1]


@pytest.mark.parametrize(
    ("pattern", "is_warned_of"),
    [
        ("a = Concat(*xs); b = Concat(*xs)", False),
        ("a = Softmax(x, axis=k); b = Softmax(w, axis=k)", False),
        ("a = Neg(x); b = Abs(w); assert shape(a) == shape(b)", False),
        ("a = Concat(*xs); b = Concat(*ys)", True),
    ],
)
def test_only_parts_that_nothing_ties_are_warned_of(pattern, is_warned_of):
    assert ("share no label" in run("query", pattern, "-", stdin=ONNX).err) == is_warned_of


@pytest.mark.parametrize(
    "pattern",
    ['y = Relu(x); assert dtype(x) == "int8"', "Neg(x); Abs(w)", 'Relu(x); assert name(x) == "n"', "Relu(x)"],
)
def test_python_warns_as_the_command_does(pattern):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        list(logicmatch.find(pattern, logicmatch.load(ONNX, ties="a == a")))
    printed = run("query", pattern, "-", "--tie", "a == a", stdin=ONNX).err.splitlines()
    assert sorted(f"warning: {one.message}" for one in caught) == sorted(set(printed))
    assert {(one.category, one.filename) for one in caught} == {(LogicmatchWarning, __file__)}


def test_a_real_op_without_its_domain_fails_a_gate_and_not_a_search(tmp_path):
    dump = DUMPS / "idioms" / "bert_ort_transformers.onnx"
    searched = run("query", "BiasGelu(x, b)", dump)
    assert (searched.status, "`com.microsoft.BiasGelu`" in searched.err) == (1, True)
    with pytest.raises(PatternError, match="can never match"):
        assert_no_match("BiasGelu(x, b)", logicmatch.load(dump))
