"""What `ml.` patterns find in the ops of ONNX, onnxruntime and onnx-mlir, and what a rewrite may drop."""

import pytest
from interpreter import atoms
from onnx_runs import assert_same_numbers
from support import ROOT, named, onnx_graph, run

import logicmatch
from logicmatch.views.inlining import inlined

DUMPS = ROOT / "tests" / "dumps" / "meaning"


def load(name):
    return logicmatch.load(DUMPS / name)


def found(pattern, graph):
    return named(logicmatch.find(pattern, graph))


@pytest.mark.parametrize(
    ("name", "pattern", "count"),
    [
        ("softmax11.onnxtxt", "ml.softmax(x, axes=[1, 2])", 1),
        ("softmax11.onnxtxt", "ml.softmax(x, axes=[1])", 0),
        ("softmax11.onnxtxt", "ml.softmax(x, axis=1)", 0),
        ("reduce_all.onnxtxt", "ml.reduce_mean(x, axes=[0, 1])", 1),
        ("reduce_all.onnxtxt", "ml.reduce_mean(x, axes=[1])", 0),
        ("reduce_all.onnxtxt", "ml.reduce_sum(x)", 0),
        ("einsum.onnxtxt", "@linear", 1),
        ("einsum.onnxtxt", "ml.mul(a, b)", 1),
        ("contrib_default.onnxtxt", "ml.sigmoid(x)", 1),
        ("contrib_default.onnxtxt", "@silu", 0),
        ("contrib_norms.onnxtxt", "ml.rms_norm(x, axis=-1)", 1),
        ("contrib_norms.onnxtxt", "ml.rms_norm(x, axis=1)", 0),
        ("contrib_norms.onnxtxt", "ml.layer_norm(x, eps=approx(1e-12))", 1),
        ("contrib_norms.onnxtxt", "ml.layer_norm(x, eps=approx(1e-5))", 0),
        ("transpose_matmul.onnxtxt", "ml.matmul(x, w, transpose_b=True)", 1),
        ("transpose_matmul.onnxtxt", "ml.matmul(x, w, transpose_a=True)", 0),
        ("ort_gemm.onnx", "ml.relu(ml.add(ml.matmul(x, w), b))", 0),
        ("ort_gemm.onnx", "ml.relu(ml.add(ml.mul(ml.matmul(x, w), 2), ml.mul(b, 0.5)))", 1),
        ("ort_nchwc.onnx", "ml.conv(x, w, ...)", 1),
    ],
)
def test_what_is_found(name, pattern, count):
    assert len(found(pattern, load(name))) == count


@pytest.mark.parametrize(
    ("name", "idiom", "part", "values"),
    [
        ("dmmha.onnxtxt", "@attention", "mask", ["bias"]),
        ("attention_masks.onnxtxt", "@attention", "mask", ["bias", "pad", "bias", None]),
        ("ort_nbits.onnx", "@linear", "bias", ["b"]),
    ],
)
def test_a_part_is_the_operand_that_the_schema_says(name, idiom, part, values):
    assert [match.get(part) for match in found(idiom, load(name))] == values


PRODUCT = "y = ml.matmul(x, w); replace(y, MatMul(x, w))"
SWAP = "y = ml.relu(ml.tanh(x)); replace(y, Tanh(Relu(x)))"


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("ort_trans_batch.onnx", PRODUCT),
        ("transpose_matmul.onnxtxt", PRODUCT),
        ("ort_nbits.onnx", PRODUCT),
        ("ort_nchwc.onnx", "y = ml.relu(ml.conv(x, w, b)); replace(y, Relu(Conv(x, w, b)))"),
        ("dropout.onnxtxt", SWAP),
    ],
)
def test_a_rewrite_drops_nothing_that_changes_the_numbers(name, rule):
    assert not logicmatch.rewrite(rule, load(name)).applied


def test_a_rewrite_takes_an_op_whose_settings_are_off():
    fused = logicmatch.rewrite(PRODUCT, load("contrib_default.onnxtxt"))
    assert len(fused.applied) == 1
    assert_same_numbers(fused)
    inferring = logicmatch.rewrite(SWAP, onnx_graph("x", "y", "a = Tanh(x)", "d = Dropout(a)", "y = Relu(d)"))
    assert len(inferring.applied) == 1
    assert_same_numbers(inferring)


def test_a_slice_of_everything_does_nothing_whatever_the_shapes():
    def operation(step):
        text = f"""<ir_version: 10, opset_import: ["": 18]>
        g (float[] x) => (float[] y) <int64[1] a = {{0}}, int64[1] z = {{{2**63 - 1}}}, int64[1] s = {{{step}}}> {{
          y = Slice(x, a, z, a, s)
        }}"""
        ((_, _, name, _),) = atoms(logicmatch.load(text), "node")
        return name

    assert (operation(1), operation(2)) == ("identity", "slice")


def test_a_softmax_has_the_opset_of_its_function_in_a_view_and_in_saved_facts():
    graph = logicmatch.load("""<ir_version: 10, opset_import: ["": 13, "own": 1]>
    g (float[2,3,4] x) => (float[2,3,4] y) { s = Softmax<axis=1>(x) y = own.old(s) }
    <domain: "own", opset_import: ["": 11]>
    old (x) => (y) { y = Softmax<axis=1>(x) }""")
    for each in (graph, logicmatch.load(run("facts", "-", stdin=graph.source.data).out)):
        assert {atom[3] for atom in atoms(inlined(each), "node_attribute")} == {(1,), ("from", 1)}


ONNX_MLIR = """
func.func @f(%x: tensor<2x3x4xf32>, %w: tensor<4xf32>) -> (tensor<2x3x4xf32>, tensor<2x3x4xf16>) {
  %none = "onnx.NoValue"() {value} : () -> none
  %n, %s = "onnx.RMSLayerNormalization"(%x, %w, %none) {axis = 2 : si64, epsilon = 0.5 : f32, stash_type = 1 : si64}
      : (tensor<2x3x4xf32>, tensor<4xf32>, none) -> (tensor<2x3x4xf32>, none)
  %old = "onnx.SoftmaxV11"(%n) {onnx_node_name = "a"} : (tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  %new = "onnx.Softmax"(%n) {axis = 1 : si64} : (tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  %half = "onnx.Cast"(%new) {saturate = 1 : si64, to = f16} : (tensor<2x3x4xf32>) -> tensor<2x3x4xf16>
  return %old, %half : tensor<2x3x4xf32>, tensor<2x3x4xf16>
}
"""


def test_onnx_mlir_has_the_rows_of_onnx():
    graph = logicmatch.load(ONNX_MLIR)
    assert not atoms(graph, "unaccounted")
    assert len(found("ml.rms_norm(x, w, eps=0.5, axis=-1)", graph)) == 1
    assert found("y = ml.softmax(_, axes=[1, 2])", graph) == [{"y": "%old"}]
    assert found("y = ml.softmax(_, axes=[1])", graph) == [{"y": "%new"}]
    assert len(found('ml.cast(x, dtype="float16")', graph)) == 1
