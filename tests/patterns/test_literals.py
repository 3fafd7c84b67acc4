"""A literal is rounded as the constant was, in every format, and only candidates' constants are read."""

import random
import struct
import subprocess
import sys

import ml_dtypes
import numpy
import onnx
import pytest
from onnx import helper, numpy_helper

from logicmatch import find, load
from logicmatch.ir.dtypes import NARROW_FLOATS, rounded
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Type, Value
from logicmatch.ir.tensors import Packed
from logicmatch.patterns.dtypes import CODES
from logicmatch.patterns.rounding import PRINTED_DIGITS

BFLOAT = """func.func @main(%x: tensor<bf16>) -> tensor<bf16> {
  %c = stablehlo.constant dense<4.467770e-02> : tensor<bf16>
  %y = stablehlo.multiply %x, %c : tensor<bf16>
  return %y : tensor<bf16>
}"""
RELAY = "def @main(%x: Tensor[(4), float32]) {\n  multiply(%x, 0.797885f)\n}"
FX = """class GraphModule(torch.nn.Module):
    def forward(self, k: "f32[4, 4, 4]"):
        a: "f32[4, 4, 4]" = torch.ops.aten.permute.default(k, [0, 2, 1])
        return (a,)
"""
FORMS = ("OP(x, N)", "OP(x, splat(N))", "OP(x, approx(N, rel=0))", "OP(x, c); assert value(c) == N")


def counts(graph, op, number):
    return {len(list(find(form.replace("OP", op).replace("N", number), graph))) for form in FORMS}


def saved(tmp_path, text):
    (tmp_path / "dump").write_text(text)
    return load(tmp_path / "dump")


@pytest.mark.parametrize("dtype", NARROW_FLOATS)
def test_rounding_agrees_with_ml_dtypes(dtype):
    chance, kind = random.Random(dtype), getattr(ml_dtypes, dtype, None) or getattr(numpy, dtype)
    largest = float(ml_dtypes.finfo(kind).max)
    for _ in range(500):
        number = float(numpy.float32(chance.uniform(-1, 1) * min(largest, 2.0 ** chance.randint(-30, 20))))
        assert rounded(number, dtype) == (float(kind(number)) or number)
    assert rounded(largest * 2, dtype) == largest * 2


def test_the_numbers_of_dtypes_are_onnx_s():
    known = set(onnx.TensorProto.DataType.values()) - {0, onnx.TensorProto.STRING}
    codes = {name: code for name, code in CODES.items() if code in known}
    assert codes == {helper.tensor_dtype_to_np_dtype(code).name: code for code in codes.values()}


@pytest.mark.parametrize(
    ("text", "op", "same", "other"),
    [(BFLOAT, "stablehlo.multiply", "0.044715", "0.045"), (RELAY, "multiply", "0.7978845608", "0.797884")],
)
def test_a_printed_constant(tmp_path, text, op, same, other):
    graph = saved(tmp_path, text)
    assert graph.dialect.printed_digits in (None, *PRINTED_DIGITS)
    assert (counts(graph, op, same), counts(graph, op, other)) == ({1}, {0})


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize(
    ("dtype", "same", "other"),
    [
        ("float16", "0.044715", "0.0448"),
        ("float16", "0", "1e-9"),
        ("float16", 'float("inf")', "1e6"),
        ("float32", "16777217", "16777218"),
        ("float8_e4m3fn", "0.3", "0.27"),
        ("int4", "-3", "-3.2"),
        ("uint4", "0", "0.4"),
        ("int64", "16777217.0", "16777216.0"),
    ],
)
def test_a_stored_constant(tmp_path, dtype, same, other, external):
    number = float("inf" if "inf" in same else same)
    array = numpy.array(int(number) if "int" in dtype else number, getattr(ml_dtypes, dtype, dtype))
    x, y = (helper.make_tensor_value_info(name, CODES[dtype], []) for name in "xy")
    nodes = [helper.make_node("Mul", ["x", "c"], ["y"])]
    model = helper.make_model(helper.make_graph(nodes, "g", [x], [y], [numpy_helper.from_array(array, "c")]))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=external, size_threshold=0)
    graph = load(tmp_path / "m.onnx")
    assert (counts(graph, "Mul", same), counts(graph, "Mul", other)) == ({1}, {0})


def test_a_list_as_the_dump_prints_it(tmp_path):
    graph = saved(tmp_path, FX)
    for dims, count in (("[0, 2, 1]", 1), ("[0, 1, 2]", 0), ("[0, 2]", 0)):
        assert len(list(find(f"aten.permute.default(k, {dims})", graph))) == count


def test_only_a_candidate_s_constant_is_read():
    reads, x = [], Value("x", is_arg=True)

    def scaled(name, source, size):
        tensor = Packed("float32", (size,), lambda: reads.append(name) or struct.pack("f", 1) * size)
        weight = Value(name, Type("float32", (size,)), is_const=True, tensor=tensor)
        return Op("Mul", [source, weight], [Value(f"by {name}")])

    negated = Op("Neg", [x], [Value("n")])
    ops = [negated, scaled("fitting", negated.results[0], 1000), scaled("elsewhere", x, 1000)]
    graph = Graph([Function("main", Region([x], ops))])
    assert not list(find("Mul(_, [1, 1])", graph))
    assert len(list(find("Mul(Neg(_), w); assert all(value(w) == 1)", graph))) == 1
    assert reads == ["fitting"]


def test_small_constants_need_no_numpy(tmp_path):
    (tmp_path / "dump").write_text(BFLOAT)
    script = (
        "import sys, logicmatch as lm;"
        "text = 'stablehlo.multiply(_, approx(0.0447) | splat(2) | [1] | 0.3)';"
        "print(len(list(lm.find(text, lm.load(sys.argv[1])))), 'numpy' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "dump"], capture_output=True, text=True, check=True
    )
    assert done.stdout == "1 False\n"
