"""A `.onnx` file. Weights are not loaded, and their files may be missing."""

from logicmatch.graph import Graph
from logicmatch.readers.onnx.messages import messages
from logicmatch.readers.onnx.model import to_graph
from logicmatch.readers.source import Source
from logicmatch.readers.wire import parse_without_weights

_WEIGHTS = {
    "TensorProto": ("raw_data", "float_data", "double_data", "int32_data", "int64_data", "uint64_data"),
}


def read(source: Source) -> Graph:
    model = messages().ModelProto()
    parse_without_weights(source, model, _WEIGHTS)
    return to_graph(model, source)
