"""TFLite models."""

import json
import random
import sys

import numpy
import pytest
import tflite
from flat_tables import ModelBuilder
from flatbuffers import flexbuffers
from support import DUMPS, named, run

from logicmatch import diff, find, load
from logicmatch.base.errors import DumpError
from logicmatch.facts.of_graph import facts_text

FOLDER = DUMPS / "tflite"
FILES = sorted(FOLDER.glob("*.tflite"))
WEIGHTS_AT = 1024


def handmade(code=tflite.BuiltinOperator.MUL, inputs=(0, 1), outputs=(2,), weights=b"\0\0\0?" * 2):
    """One op on nameless tensors, with its constant after the flatbuffer, as in a model of over 2 GB."""
    builder = ModelBuilder()
    table, tables, numbers = builder.table, builder.tables, builder.numbers

    tensors = [table("Tensor", Shape=numbers(2), Buffer=buffer) for buffer in (0, 1, 0)]
    operator = table("Operator", Inputs=numbers(*inputs), Outputs=numbers(*outputs))
    parts = {
        "Tensors": tables(*tensors),
        "Operators": tables(operator),
        "Inputs": numbers(0),
        "Outputs": numbers(2),
    }
    model = table(
        "Model",
        OperatorCodes=tables(table("OperatorCode", BuiltinCode=code)),
        Subgraphs=tables(table("SubGraph", **parts)),
        Buffers=tables(table("Buffer"), table("Buffer", Offset=WEIGHTS_AT, Size=8)),
    )
    return builder.finished(model).ljust(WEIGHTS_AT, b"\0") + weights


@pytest.mark.parametrize("name", ["cnn_int8", "while_if"])
def test_the_ops_are_those_that_tensorflow_counts(name):
    counts = {kind: len(ops) for kind, ops in load(FOLDER / f"{name}.tflite").ops_by_kind.items()}
    assert counts == json.loads((FOLDER / f"{name}.tflite.truth.json").read_text())["ops"]


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        (
            "cnn_int8",
            'CONV_2D(x, w, b, padding="SAME", fused_activation_function="RELU", dilation_h_factor=1)',
        ),
        ("cnn_int8", 'y = FULLY_CONNECTED(x, w, None); assert dtype(y) == "int8" and is_const(w)'),
        ("cnn_int8", "DEQUANTIZE(SOFTMAX(x, beta=1.0, output_scale=0.00390625, output_zero_point=-128))"),
        ("mixed", "y = MUL(GELU(x, approximate=True), 0.5); BATCH_MATMUL(y, y, adj_y=True)"),
        ("mixed", 'a, b = SPLIT(-1, x, num_splits=2); ARG_MAX(a, _, output_type="int64")'),
        ("mixed", "LRNGrad(x, x, x, depth_radius=3, beta=0.25)"),
    ],
)
def test_options_types_and_constants(name, pattern):
    assert len(named(find(pattern, load(FOLDER / f"{name}.tflite")))) == 1


def test_control_flow_names_its_subgraphs():
    graph = load(FOLDER / "while_if.tflite")
    bodies = {
        kind: [callee.body.ops[0].kind for callee in graph.callees(graph.ops_by_kind[kind][0])]
        for kind in ("WHILE", "IF")
    }
    assert bodies == {"WHILE": ["LESS", "ADD"], "IF": ["EXP", "NEG"]}
    assert graph.dialect.location(graph.ops_by_kind["TANH"][0]).scope == "while/Tanh"


def test_weights_dynamic_shapes_and_effects():
    graph = load(FOLDER / "mixed.tflite")
    x, weights, _ = graph.ops_by_kind["FULLY_CONNECTED"][0].operands
    assert (x.is_arg, x.type) == (True, ("float32", (None, 3, 4)))
    assert (weights.data == numpy.arange(16).reshape(4, 4).T / 8).all()
    effects = {op.kind for op in graph.ops if graph.dialect.has_effects(op)}
    assert effects == {"CALL_ONCE", "READ_VARIABLE", "ASSIGN_VARIABLE"}


def test_weights_after_the_flatbuffer():
    (op,) = load(handmade()).ops
    assert (str(op), op.operands[1].data.tolist()) == ("tensor#2 = MUL(tensor#0, tensor#1)", [0.5, 0.5])


def test_an_op_that_is_newer_than_the_schema():
    graph = load(handmade(code=900))
    assert graph.ops[0].kind == "BUILTIN_900" and "newer" in graph.warnings[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"inputs": (0, 7)}, "subgraph 0, operator 0: it names a tensor"),
        ({"inputs": (0, 2)}, "operator 0: `tensor#2` is made here"),
        ({"weights": b"\0"}, "subgraph 0, tensor 1: its data lies past the end"),
    ],
)
def test_faults_are_located(change, cause):
    with pytest.raises(DumpError, match=cause):
        load(handmade(**change))


def test_the_message_without_the_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "tflite", None)
    monkeypatch.delitem(sys.modules, "logicmatch.formats.tflite.read.subgraphs", raising=False)
    done = run("stats", FILES[0])
    assert done.status == 2 and "pip install" in done.err


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_cut_or_damaged_file_is_refused_or_read(path):
    data, chance = path.read_bytes(), random.Random(path.name)
    for length in [*range(len(data) - 12, len(data) - 3), *chance.sample(range(len(data) - 12), 30)]:
        with pytest.raises(DumpError):
            load(data[:length])
    refused = 0
    for _ in range(100):
        damaged = bytearray(data)
        for _ in range(3):
            damaged[chance.randrange(len(data))] = chance.choice([0, 127, 255, chance.randrange(256)])
        try:
            assert facts_text(load(bytes(damaged)))
        except DumpError:
            refused += 1
    assert 10 < refused < 100


def one_op(tensor=lambda builder: {}, operator=lambda builder: {}, weights=b"", shape=(2,), beyond=b""):
    """A custom op that reads a constant. The callbacks give further fields of the two."""
    builder = ModelBuilder()
    table, tables, numbers = builder.table, builder.tables, builder.numbers
    tensors = [
        table("Tensor", Shape=numbers(*shape), Buffer=1, **tensor(builder)),
        table("Tensor", Shape=numbers(2)),
    ]
    op = table("Operator", Inputs=numbers(0), Outputs=numbers(1), **operator(builder))
    model = table(
        "Model",
        OperatorCodes=tables(table("OperatorCode", BuiltinCode=tflite.BuiltinOperator.CUSTOM)),
        Subgraphs=tables(
            table("SubGraph", Tensors=tables(*tensors), Operators=tables(op), Outputs=numbers(1))
        ),
        Buffers=tables(table("Buffer"), table("Buffer", Data=numbers(*weights or bytes(8), dtype="uint8"))),
    )
    return builder.finished(model).ljust(WEIGHTS_AT, b"\0") + beyond


def test_a_sparse_constant_has_its_zeros_filled_in():
    def in_blocks_of_two(builder):
        table, numbers = builder.table, builder.numbers
        lists = {"ArraySegments": numbers(0, 1, 3), "ArrayIndices": numbers(1, 0, 1)}
        vectors = {field: table("Int32Vector", Values=values) for field, values in lists.items()}
        compressed = table("DimensionMetadata", Format=1, ArraySegmentsType=1, ArrayIndicesType=1, **vectors)
        levels = builder.tables(
            table("DimensionMetadata", DenseSize=2), compressed, table("DimensionMetadata", DenseSize=2)
        )
        stated = table(
            "SparsityParameters", TraversalOrder=numbers(0, 1, 2), BlockMap=numbers(1), DimMetadata=levels
        )
        return {"Sparsity": stated, "Type": tflite.TensorType.INT8}

    old, new = (
        one_op(in_blocks_of_two, weights=bytes([1, 2, 3, 4, 5, last]), shape=(2, 4)) for last in (6, 9)
    )
    assert load(old).ops[0].operands[0].data.tolist() == [[0, 0, 1, 2], [3, 4, 5, 6]]
    assert diff(old, new).changes[0].largest_difference == 3


@pytest.mark.parametrize(
    ("code", "dtype", "elements"),
    [(19, "int2", [0, -2]), (20, "uint4", [8, 3]), (21, "float8_e4m3fn", [1.0])],
)
def test_the_later_dtypes(code, dtype, elements):
    model = one_op(lambda builder: {"Type": code}, weights=b"\x38", shape=(len(elements),))
    weight = load(model).ops[0].operands[0]
    assert (weight.type.dtype, weight.data.tolist()) == (dtype, elements)


def test_a_dtype_that_is_newer_than_the_schema():
    assert "type 99 is newer" in load(one_op(lambda builder: {"Type": 99})).warnings[0]


def test_custom_options_after_the_flatbuffer_and_those_that_are_no_map():
    def with_options(raw):
        place = {"LargeCustomOptionsOffset": WEIGHTS_AT, "LargeCustomOptionsSize": len(raw)}
        return one_op(operator=lambda builder: place, beyond=bytes(raw))

    assert load(with_options(flexbuffers.Dumps({"k": 3}))).ops[0].attributes == {"k": 3}
    assert [bool(diff(with_options(b"abcd"), with_options(raw))) for raw in (b"abcd", b"abce")] == [
        False,
        True,
    ]


def test_options_that_are_newer_than_the_schema_cannot_be_compared():
    model = one_op(
        operator=lambda builder: {"BuiltinOptionsType": 250, "BuiltinOptions": builder.table("AddOptions")}
    )
    assert "cannot be read" in diff(model, model).uncompared[0]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_model_is_the_same_as_itself_and_as_its_facts(path):
    assert not (diff(path, path) or diff(path, facts_text(load(path))))
