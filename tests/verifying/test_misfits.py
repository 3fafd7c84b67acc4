"""A check whose pattern no op can fit is refused, as it would pass on any dump."""

import pytest
from support import DUMPS, EXAMPLES, onnx_graph, run

import logicmatch
from logicmatch import testing
from logicmatch.registries.registry import choices, registry_for

RESNET, RELAX = EXAMPLES / "resnet.onnx", EXAMPLES / "qkv.relax"
MLIR = DUMPS / "meaning" / "silu_call.mlir"
RELAY, PIR = DUMPS / "lint" / "chains.relay", DUMPS / "pir" / "decode_loop.pir"
TFLITE = DUMPS / "tflite" / "mixed.tflite"
FX = DUMPS / "cost" / "decoder_sdpa_dynamic.fx.txt"


@pytest.fixture
def never(tmp_path):
    def verified(pattern, dump):
        (tmp_path / "checks.txt").write_text(f"// MATCH-NOT: {pattern}\n")
        return run("verify", tmp_path / "checks.txt", dump)

    return verified


@pytest.mark.parametrize(
    ("pattern", "dump", "message"),
    [
        ("Conv(x)", RESNET, "has 1 operand where `Conv` takes 2 to 3 operands"),
        ("Erf(x, y)", RESNET, "`Erf` takes 1 operand"),
        ("Relu(x, y, ...)", RESNET, "has 2 or more operands"),
        ("(Erf | Tanh)()", RESNET, "and `Tanh` takes"),
        ("y = Relu(x); assert exists(Erf(y, y))", RESNET, "`Erf` takes"),
        ("arith.muli(x)", MLIR, "takes 2 operands"),
        ("relax.nn.conv2d(x, w, b)", RELAX, "takes 2 operands"),
        ("aten.convolution.default(x, w)", FX, "takes 9 or more operands"),
        ("MatMul(x)", EXAMPLES / "outside_consumer.pb", "takes 2 operands"),
        ("nn.conv2d(x, w, b)", RELAY, "takes 2 operands"),
        ("pd_op.conv2d(x, w, b)", PIR, "takes 2 operands"),
        ("pd_op.layer_norm(x)", PIR, "takes 3 operands"),
        ("MEAN(x)", TFLITE, "takes 2 operands"),
        ('Conv(..., auto_pad="SAME_UPER")', RESNET, "Did you mean `SAME_UPPER`?"),
        ('Gelu(x, approximate="erf")', RESNET, "It is one of none, tanh."),
        ('Pad(..., mode=m); assert m == "reflekt"', RESNET, "Did you mean `reflect`?"),
        ('ml.gelu(x, approximate="Tanh")', RESNET, "Did you mean `tanh`?"),
        ('stablehlo.compare(a, b, comparison_direction="lt")', MLIR, "Did you mean `LT`?"),
    ],
)
def test_a_check_that_can_never_match_is_refused(never, pattern, dump, message):
    done = never(pattern, dump)
    assert done.status == 2 and message in done.err and "warning" not in done.err


@pytest.mark.parametrize(
    ("pattern", "dump"),
    [
        ("Erf(x)", RESNET),
        ("Erf(x, None)", RESNET),
        ("Erf(x, maybe(y))", RESNET),
        ("Gemm(...)", RESNET),
        ("(Erf | Pow)(x, y)", RESNET),
        ("Transpose(x) | Transpose(x, order)", RESNET),
        ('op("Erf", custom=True)(x, y)', RESNET),
        ("(Erf | my.domain.Erf)(x, y)", RESNET),
        ('Conv(..., auto_pad="SAME_LOWER")', RESNET),
        ("concatenate(a, b, c, d, e)", RELAY),
        ("RESHAPE(x)", TFLITE),
        ("aten.select.int(x, dim=7, index=9)", FX),
    ],
)
def test_a_check_that_some_dump_could_fail_passes(never, pattern, dump):
    done = never(pattern, dump)
    assert done.status == 0 and "never match" not in done.err


def test_an_assertion_is_refused_too():
    with pytest.raises(logicmatch.LogicmatchError, match="`Conv` takes 2 to 3 operands"):
        testing.assert_no_match("Conv(x)", RESNET)


def test_the_dump_s_own_op_outweighs_the_registry():
    testing.assert_count("Relu(a, b)", onnx_graph("x", "y", "y = Relu (x, x)"), 1)


def test_a_search_is_only_warned():
    done = run("query", "Conv(x)", RESNET)
    assert done.status == 1 and "`Conv` takes 2 to 3 operands" in done.err


@pytest.mark.parametrize(
    ("pattern", "warning"),
    [
        ("my.Mix(x)", "each `my.Mix` of the dump has 2 operands"),
        ('my.Mix(..., mode="blnd")', "Did you mean `blend`?"),
    ],
)
def test_what_only_the_dump_shows_is_a_warning(never, tmp_path, pattern, warning):
    text = '<ir_version: 9, opset_import: ["" : 18, "my" : 1]>\ng (float[2] x) => (float[2] y) {\n'
    (tmp_path / "m.onnxtxt").write_text(text + 'y = my.Mix <mode = "blend"> (x, x)\n}\n')
    done = never(pattern, tmp_path / "m.onnxtxt")
    assert done.status == 0 and warning in done.err


@pytest.mark.parametrize("dump", [path for path in sorted(EXAMPLES.iterdir()) if path.is_file()], ids=str)
def test_the_registries_allow_every_op_of_the_examples(dump):
    graph = logicmatch.load(dump)
    registry = registry_for(graph.format, graph.ops_by_kind)
    for op in set(graph.samples()[0]) if registry else ():
        assert len(op.operands) in (registry.operand_counts(op.kind) or [len(op.operands)]), op
        for key, value in op.attributes.items():
            assert value in (choices(registry.format, op.kind, key) or [value]), op
