"""A model is converted in part, and comes out as if ONNX's converter had seen all of it."""

import random
from importlib.metadata import version

import onnx
import pytest
from support import EXAMPLES, onnx_text

from logicmatch import LogicmatchError, diff, load
from logicmatch.formats.onnx.write import conversion
from logicmatch.formats.onnx.write.writer import WRITER

# Each makes `{y}` from `{x}`, and both are float[4,4].
STEPS = [
    "{y} = Relu ({x})",
    "{y} = Softmax ({x})",
    "{y} = Transpose ({x})",
    "{y}_s = Shape ({x}) {y} = Reshape ({x}, {y}_s)",
    "{y}_m = ReduceMean <axes = [1]> ({x}) {y} = Sub ({x}, {y}_m)",
    "{y}_m = ReduceMax <axes = [0], keepdims = 0> ({x}) {y} = Sub ({x}, {y}_m)",
    "{y}_a, {y}_b = Split <axis = 1> ({x}) {y} = Concat <axis = 1> ({y}_b, {y}_a)",
    "{y}_c = Constant <value = bool {{1}}> () {y} = If ({y}_c) <"
    "then_branch = a () => (float[4,4] u) {{ m = ReduceMin <axes = [1]> ({x}) u = Add ({x}, m) }}, "
    "else_branch = b () => (float[4,4] u) {{ m = ReduceL2 <axes = [0]> ({x}) u = Mul ({x}, m) }}>",
    "{y}_f = Constant <value = float[2] {{1, 1}}> () {y} = Resize ({x}, , {y}_f)",
    "{y}_h = Cast <to = 10> ({x}) {y} = Cast <to = 1> ({y}_h)",
    "{y}_k = Constant <value = float {{0.5}}> () {y}_q = QuantizeLinear ({x}, {y}_k) "
    "{y} = DequantizeLinear ({y}_q, {y}_k)",
]


def converted(graph, opset):
    try:
        return load(WRITER.in_opset(graph, opset)[0])
    except LogicmatchError as fault:
        return str(fault)


def both_ways(graph, opset, monkeypatch):
    """The model converted whole and as usual, and whether the converter was spared the whole model then."""
    with monkeypatch.context() as patch:
        patch.setattr(conversion, "convert_in_part", lambda *_: False)
        whole = converted(graph, opset)
    convert, seen = conversion._convert_whole, []
    monkeypatch.setattr(conversion, "_convert_whole", lambda *given: seen.append(1) or convert(*given))
    return whole, converted(graph, opset), not seen


def binary(*nodes):
    return load(onnx.parser.parse_model(onnx_text("x", "y", *nodes, opset=13)).SerializeToString())


@pytest.mark.parametrize("seed", range(25))
def test_a_part_is_converted_as_the_whole_is(seed, monkeypatch):
    draw = random.Random(seed)
    steps = [draw.choice(STEPS).format(x=f"t{at}", y=f"t{at + 1}") for at in range(8)]
    graph = binary("t0 = Neg (x)", *steps, "y = Neg (t8)")
    opset = draw.randint(14, 23)
    whole, part, is_spared = both_ways(graph, opset, monkeypatch)
    # These opsets tie a quantisation's scale to the dtype of its operand.
    assert is_spared != ("QuantizeLinear" in graph.ops_by_kind and 19 <= opset <= 22)
    assert not diff(whole, part).changes
    onnx.checker.check_model(bytes(part.source.data), full_check=True)


def test_a_real_model_is_converted_in_part(monkeypatch):
    whole, part, is_spared = both_ways(load(EXAMPLES / "bert.onnx"), 23, monkeypatch)
    assert is_spared and not diff(whole, part).changes


def test_a_new_name_is_not_one_that_the_rest_has(monkeypatch):
    graph = binary("y_m_operand = Neg (x)", STEPS[4].format(x="y_m_operand", y="y"))
    whole, part, is_spared = both_ways(graph, 18, monkeypatch)
    assert is_spared and not diff(whole, part).changes
    onnx.checker.check_model(bytes(part.source.data), full_check=True)


@pytest.mark.parametrize(
    ("nodes", "own", "opset"),
    [
        ('a, b = Split <axis = 1> (x, "") y = Concat <axis = 1> (b, a)', 13, 18),
        ('a = DFT (x, "", "") y = Neg (x)', 20, 19),
    ],
)
def test_an_omitted_operand_at_the_end_is_not_taken_for_a_given_one(nodes, own, opset):
    text = f'<ir_version: 9, opset_import: ["": {own}]> g (float[2,4,1] x) => (float[2,4,1] y) {{ {nodes} }}'
    result = converted(load(onnx.parser.parse_model(text).SerializeToString()), opset)
    onnx.checker.check_model(bytes(result.source.data), full_check=True)


@pytest.mark.skipif(version("onnx").startswith("1.23."), reason="that converter does not look at these types")
def test_a_refusal_that_rests_on_types_stays(monkeypatch):
    nodes = ["i = Cast <to = 6> (x)", "t = Neg (i)", STEPS[-1].format(x="t", y="y")]
    whole, part, _ = both_ways(binary(*nodes), 19, monkeypatch)
    assert "cannot take the model to opset 19" in whole and part == whole


def test_a_group_norm_is_not_taken_to_an_opset_that_reads_its_scale_otherwise(monkeypatch):
    nodes = "y = GroupNormalization <num_groups = 2> (x, scale, scale)", "z = Neg (y)"
    graph = load(onnx_text("x, float[2] scale", "z", *nodes))
    assert converted(graph, 20).ops_by_kind["GroupNormalization"]
    whole, part, _ = both_ways(graph, 21, monkeypatch)
    assert "a scale for each group" in whole and part == whole
