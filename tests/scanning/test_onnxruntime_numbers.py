"""The nodes of onnxruntime's own ops, and of ONNX's ops in earlier opsets, give the numbers that onnxruntime does."""

import numpy
import onnx
import onnxruntime
import pytest
from interpreter import Interpreter
from onnx import helper, numpy_helper

import logicmatch

RANDOM = numpy.random.default_rng(0)


class Fed:
    """An operand that is an input of the model. Any other is an initializer."""

    def __init__(self, array):
        self.array = numpy.asarray(array)


def real(*shape):
    return Fed(RANDOM.normal(size=shape).astype("float32"))


def whole(*shape, dtype="uint8", below=4):
    return Fed(RANDOM.integers(below, size=shape).astype(dtype))


def case(kind, *operands, opset=17, results=(0,), idle=(), step=0, **attributes):
    """`step` is the scale of a result that is quantised."""
    return pytest.param(kind, operands, attributes, opset, results, idle, step, id=kind)


def own(kind, *operands, **settings):
    return case(f"com.microsoft.{kind}", *operands, **settings)


ONE, ZERO, FINE = numpy.float32(1), numpy.uint8(0), numpy.float32(1 / 256)
UNIT = (ONE, ZERO)
IMAGE, FILTERS = real(1, 4, 5, 5), real(6, 4, 2, 2)
TOKENS, GAIN = real(2, 3, 8), real(8)
ANGLES = real(3, 2), real(3, 2)
POSITIONS = numpy.tile(numpy.arange(3), (2, 1))
LENGTHS = numpy.int32([2, 2]), numpy.int32(3)
IDS, TABLE = whole(2, 3, dtype="int32"), real(5, 8)
# With so small an input the epsilon shows.
FAINT = Fed(TOKENS.array * numpy.float32(1e-3))

EARLIER = [
    case("Softmax", real(2, 3, 4), opset=11),
    case("LogSoftmax", real(2, 3, 4), opset=11, axis=-2),
    case("Clip", TOKENS, opset=10, min=0.0),
    case("Slice", TOKENS, opset=9, starts=[1, -3], ends=[2**40, -1], axes=[0, 2]),
    case("Slice", TOKENS, [2**62], [-(2**63)], [-1], [-2]),
    case("Slice", TOKENS, [-(2**63)], [2**31 - 1], [1], [2]),
    case("Slice", TOKENS, Fed([2]), Fed([5]), [-1]),
    case("Slice", TOKENS, Fed([1, 2]), [3, 7], [1, 2]),
    case("Split", TOKENS, opset=11, results=(0, 1), axis=-1, split=[3, 5]),
    case("Split", TOKENS, opset=13, results=(0, 1), axis=2),
    case("Squeeze", real(1, 3, 1), opset=11, axes=[-1]),
    case("Unsqueeze", TOKENS, opset=11, axes=[0, 2]),
    case("ReduceMean", TOKENS, opset=13, axes=[0, -1], keepdims=0),
    case("ReduceSum", TOKENS, opset=11),
    case("ReduceL2", TOKENS, opset=18, noop_with_empty_axes=1),
    case("Gather", TOKENS, -1, axis=1),
    case("Gather", TOKENS, [-2], axis=-1),
    case("Einsum", real(3, 4), real(4, 3), equation="ij,ji->ij"),
    case("Einsum", real(3, 4), real(5, 4), equation="ij,kj"),
    case("Conv", IMAGE, real(6, 2, 2, 3), real(6), group=2, auto_pad="VALID"),
    case("SimplifiedLayerNormalization", FAINT, GAIN),
    case("SimplifiedLayerNormalization", TOKENS, real(3, 8), axis=1, epsilon=0.5),
]
FUSED = [
    own("FusedMatMul", real(2, 4, 3), real(5, 4), alpha=0.5, transA=1, transB=1),
    own("TransposeMatMul", real(3, 4), real(5, 4), transB=1),
    own("FusedGemm", real(3, 4), real(4, 5), real(5), alpha=2.0, beta=0.5, activation="Relu"),
    own("FusedGemm", real(3, 4), real(5, 4), transB=1, activation="LeakyRelu", activation_alpha=0.3),
    own(
        "FusedGemm",
        real(3, 4),
        real(4, 5),
        activation="HardSigmoid",
        activation_alpha=0.3,
        activation_beta=0.1,
    ),
    own("FusedConv", IMAGE, FILTERS, real(6), real(1, 6, 4, 4), activation="Tanh"),
    own("FusedConv", IMAGE, FILTERS, activation="Clip", activation_params=[-0.5, 6.0]),
    own("FusedConv", IMAGE, FILTERS, activation="LeakyRelu", activation_params=[0.3]),
    own("FusedConv", IMAGE, FILTERS, activation="HardSigmoid", activation_params=[0.3, 0.1]),
    own("Gelu", TOKENS),
    own("BiasGelu", TOKENS, GAIN),
    own("FastGelu", TOKENS),
    own("FastGelu", TOKENS, GAIN),
    own("QuickGelu", TOKENS),
    own("QuickGelu", TOKENS, alpha=1.0),
    own("SkipLayerNormalization", FAINT, FAINT, GAIN),
    own("SkipLayerNormalization", TOKENS, real(2, 3, 8), GAIN, real(8), real(8), results=(0, 3), epsilon=0.5),
    own("SkipSimplifiedLayerNormalization", TOKENS, real(2, 3, 8), GAIN, real(8), results=(0, 3)),
    own("EmbedLayerNormalization", IDS, None, TABLE, real(5, 8), None, GAIN, real(8), None, IDS),
    own(
        "EmbedLayerNormalization",
        IDS,
        IDS,
        TABLE,
        real(5, 8),
        real(4, 8),
        GAIN,
        GAIN,
        None,
        IDS,
        results=(0, 2),
    ),
    own("MultiHeadAttention", TOKENS, real(2, 5, 8), real(2, 5, 8), num_heads=2),
    own("MultiHeadAttention", TOKENS, real(2, 3, 8), real(2, 3, 8), num_heads=2, unidirectional=1, scale=0.1),
    own(
        "MultiHeadAttention",
        TOKENS,
        TOKENS,
        real(2, 3, 8),
        None,
        None,
        real(2, 2, 3, 3),
        num_heads=2,
        scale=0.0,
    ),
    own("RotaryEmbedding", real(2, 2, 3, 4), POSITIONS, *ANGLES, idle=["gathered"]),
    own("RotaryEmbedding", TOKENS, POSITIONS, *ANGLES, idle=["gathered"], num_heads=2, interleaved=1),
    own(
        "RotaryEmbedding", TOKENS, POSITIONS, *ANGLES, idle=["gathered"], num_heads=1, rotary_embedding_dim=4
    ),
    *(
        own(
            "GroupQueryAttention",
            *(real(2, 3, 32), real(2, 3, 16), real(2, 3, 16), None, None, *LENGTHS, real(3, 8), real(3, 8)),
            idle=["cached", "gathered"],
            num_heads=2,
            kv_num_heads=1,
            **attributes,
        )
        for attributes in ({}, {"do_rotary": 1, "softcap": 2.0}, {"do_rotary": 1, "rotary_interleaved": 1})
    ),
]


def quantised(kind, *operands, **settings):
    return case(kind, *operands, idle=["quantize", "dequantize"], **settings)


ROWS, COLUMNS, BIAS = whole(3, 4), whole(4, 5), whole(5, dtype="int32")
PIXELS, KERNEL = whole(1, 2, 4, 4), whole(5, 2, 2, 2)
QUANTISED = [
    quantised("MatMulInteger", ROWS, COLUMNS, ZERO, ZERO),
    quantised("ConvInteger", PIXELS, KERNEL),
    quantised("QLinearMatMul", ROWS, *UNIT, COLUMNS, *UNIT, *UNIT),
    quantised("QLinearConv", PIXELS, *UNIT, KERNEL, *UNIT, *UNIT, BIAS),
    quantised("QLinearConv", PIXELS, *UNIT, KERNEL, *UNIT, *UNIT),
    quantised("DequantizeLinear", numpy.uint8(7), numpy.float32(0.5), numpy.uint8(3)),
    quantised("com.microsoft.MatMulIntegerToFloat", ROWS, COLUMNS, ONE, ONE, ZERO, ZERO, real(5)),
    quantised(
        "com.microsoft.DynamicQuantizeMatMul", Fed(numpy.float32([[0, 255, 3, 9]])), COLUMNS, *UNIT, real(5)
    ),
    quantised(
        "com.microsoft.MatMulNBits",
        *(
            real(3, 16),
            whole(5, 1, 16).array,
            numpy.ones(5, "float32"),
            numpy.zeros(5, "uint8"),
            None,
            real(5),
        ),
        **{"K": 16, "N": 5, "bits": 8, "block_size": 16},
    ),
    quantised("com.microsoft.QGemm", ROWS, *UNIT, whole(5, 4), *UNIT, transB=1, alpha=2.0),
    quantised("com.microsoft.QGemm", ROWS, *UNIT, COLUMNS, *UNIT, BIAS, *UNIT),
    quantised("com.microsoft.QLinearAdd", ROWS, *UNIT, whole(4), *UNIT, *UNIT),
    quantised(
        "com.microsoft.QLinearMul", ROWS, *UNIT, numpy.uint8(7), numpy.float32(0.5), numpy.uint8(3), *UNIT
    ),
    quantised(
        "com.microsoft.QLinearWhere",
        whole(3, 4, dtype="bool", below=2),
        ROWS,
        *UNIT,
        whole(3, 4),
        *UNIT,
        *UNIT,
    ),
    quantised("com.microsoft.QLinearConcat", *UNIT, ROWS, *UNIT, whole(3, 2), *UNIT, ROWS, *UNIT, axis=1),
    quantised("com.microsoft.QLinearSigmoid", ROWS, *UNIT, FINE, ZERO, step=FINE),
    quantised("com.microsoft.QLinearSoftmax", PIXELS, *UNIT, FINE, ZERO, step=FINE, axis=2, opset_=13),
    quantised("com.microsoft.QLinearSoftmax", PIXELS, *UNIT, FINE, ZERO, step=FINE, axis=2, opset_=11),
    quantised("com.microsoft.QLinearGlobalAveragePool", PIXELS, *UNIT, FINE * 8, ZERO, step=FINE * 8),
]


def model_of(kind, operands, attributes, opset, results):
    graph, fed = onnx.GraphProto(name="case"), {}
    names = ["" if operand is None else f"x{index}" for index, operand in enumerate(operands)]
    for name, operand in zip(names, operands, strict=True):
        if isinstance(operand, Fed):
            dtype, fed[name] = helper.np_dtype_to_tensor_dtype(operand.array.dtype), operand.array
            graph.input.append(helper.make_tensor_value_info(name, dtype, operand.array.shape))
        elif name:
            graph.initializer.append(numpy_helper.from_array(numpy.asarray(operand), name))
    domain, _, op_type = kind.rpartition(".")
    outputs = [
        f"y{index}" for index in range(3 if op_type == "EmbedLayerNormalization" else max(results) + 1)
    ]
    attributes = {key.rstrip("_"): setting for key, setting in attributes.items()}
    graph.node.append(helper.make_node(op_type, names, outputs, domain=domain, **attributes))
    graph.output.extend(onnx.ValueInfoProto(name=outputs[index]) for index in results)
    imports = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=imports, ir_version=10), fed


@pytest.mark.parametrize(
    "kind, operands, attributes, opset, results, idle, step", [*EARLIER, *FUSED, *QUANTISED]
)
def test_an_op_gives_what_onnxruntime_does(kind, operands, attributes, opset, results, idle, step):
    model, fed = model_of(kind, operands, attributes, opset, results)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    interpreter = Interpreter(logicmatch.load(model), fed, idle)
    for index, numbers in zip(results, session.run(None, fed), strict=True):
        found = interpreter.named(f"y{index}")
        assert found.shape == numbers.shape
        numpy.testing.assert_allclose(found, numbers * (step or 1), rtol=1e-5, atol=step or 1e-5)
