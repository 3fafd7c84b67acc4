"""The shapes that `cost` works out for a model that states none are those that onnxruntime's results have."""

import numpy
import onnx
import onnxruntime
import pytest
from support import DUMPS, EXAMPLES, onnx_text

import logicmatch

MODELS = [
    EXAMPLES / "bert.onnx",
    EXAMPLES / "resnet.onnx",
    DUMPS / "cost" / "cnn.onnx",
    DUMPS / "cost" / "cnn_int8.onnx",
    DUMPS / "cost" / "products.onnx",
    DUMPS / "idioms" / "bert_ort_transformers.onnx",
    DUMPS / "idioms" / "decoys_legacy13.onnx",
]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_every_value(path):
    model = onnx.load(path)
    del model.graph.value_info[:]
    graph = logicmatch.load(model.SerializeToString())
    symbols = sorted(
        {one.dim_param for entry in model.graph.input for one in entry.type.tensor_type.shape.dim} - {""}
    )
    sizes = dict(zip(symbols, (3, 7), strict=False))
    cost = logicmatch.cost(graph, dims=sizes)

    values = [op.results[0] for op in graph.ops]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=value.name) for value in values)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    feeds = {
        one.name: numpy.ones([sizes.get(str(size), size) for size in one.type.shape], one.type.dtype)
        for one in graph.functions[0].body.arguments
    }
    arrays = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)

    inferred = {value.name: cost.walk.inference.tensors[value.id][:2] for value in values}
    assert inferred == {
        value.name: (array.dtype.name, array.shape) for value, array in zip(values, arrays, strict=True)
    }
    assert not cost.unknown


@pytest.mark.parametrize("size", range(3, 8))
@pytest.mark.parametrize("pad", [0, 1])
def test_rounding_up_adds_no_window_that_starts_in_the_padding(size, pad):
    pool = f"y = MaxPool <kernel_shape = [2], strides = [3], pads = [{pad}, {pad}], ceil_mode = 1> (x)"
    model = onnx.parser.parse_model(onnx_text(f"float[1,1,{size}] x", "y", pool))
    model.graph.output[0].ClearField("type")
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (pooled,) = session.run(None, {"x": numpy.ones((1, 1, size), "float32")})
    assert logicmatch.cost(logicmatch.load(model.SerializeToString())).total.bytes == 4 * (size + pooled.size)


def test_ops_that_differ_only_in_an_attribute_that_onnx_reads():
    nodes = "a = SpaceToDepth <blocksize = 2> (x)", "b = SpaceToDepth <blocksize = 4> (x)"
    sizes = "s = Constant <value = int64[4] {1,4,4,4}> ()"
    text = onnx_text("float[1,1,8,8] x", "y", *nodes, sizes, "r = Reshape(b, s)", "y = Add(a, r)")
    graph = logicmatch.load(text)
    tensors = logicmatch.cost(graph).walk.inference.tensors
    assert [tensors[op.results[0].id].shape for op in graph.ops[:2]] == [(1, 4, 4, 4), (1, 16, 2, 2)]
    assert logicmatch.lint(graph, select="no_op") == []
