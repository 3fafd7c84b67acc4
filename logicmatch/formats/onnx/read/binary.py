"""Reads a `.onnx` file. Weights are not loaded, and their files may be missing."""

from logicmatch.formats.common.source import Source
from logicmatch.formats.common.wire import without_weights
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.read.model import to_graph
from logicmatch.ir.graph import Graph

_WEIGHTS = {
    "TensorProto": ("raw_data", "float_data", "double_data", "int32_data", "int64_data", "uint64_data"),
}


def read(source: Source) -> Graph:
    return to_graph(without_weights(source, messages().ModelProto.DESCRIPTOR, _WEIGHTS), source)
