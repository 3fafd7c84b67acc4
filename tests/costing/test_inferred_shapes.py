"""The shapes that `cost` works out for a model that states none are those that onnxruntime's results have."""

import numpy
import onnx
import onnxruntime
import pytest
from support import DUMPS, EXAMPLES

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
