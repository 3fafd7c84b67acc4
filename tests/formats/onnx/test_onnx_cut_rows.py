"""An entry that claims more bytes than it has is refused on loading, though it is decoded only later."""

import onnx
import pytest

import logicmatch


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


@pytest.mark.parametrize("missing", range(1, 10))
@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize(
    ("number", "name", "other"), [(5, 8, 9), (13, 1, 3)], ids=["initializer", "value_info"]
)
def test_a_row_that_runs_into_the_next_is_refused(number, name, other, rows, missing):
    cut = field(name, b"a") + bytes([other << 3 | 2, missing])
    entries = [cut, field(name, b"b")][:rows]
    graph = onnx.GraphProto(node=[onnx.helper.make_node("RandomNormal", [], ["y"])]).SerializeToString()
    graph += b"".join(field(number, entry) for entry in entries)
    model = onnx.ModelProto(ir_version=10, opset_import=[{"version": 18}]).SerializeToString()
    with pytest.raises(logicmatch.LogicmatchError, match="corrupt"):
        logicmatch.load(model + field(7, graph), format="onnx")
