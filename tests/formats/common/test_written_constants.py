"""The numbers, computed constants and new types that a replacement writes, in Relax, Relay, PIR and GraphDef."""

import pytest

import logicmatch
from logicmatch.base.errors import LogicmatchError
from logicmatch.ir.parts import Type

DUMPS = {
    "relax": """@R.function
def main(x: R.Tensor((2,), dtype="float32")):
    with R.dataflow():
        a: R.Tensor((2,), dtype="float32") = R.negative(R.const([3, 0.1], "float32"))
        y: R.Tensor((2,), dtype="float32") = R.multiply(x, a)
        R.output(y)
    return y
""",
    "relay": """def @main(%x: Tensor[(2), float32]) {
  %0 = negative(3f) /* ty=float32 */;
  multiply(%x, %0) /* ty=Tensor[(2), float32] */
}
""",
    "pir": """{
    (%0) = "pd_op.data" () {name:"x"} : () -> tensor<2xf32>
    (%1) = "pd_op.assign_value" () {values:[3,0.1]} : () -> tensor<2xf32>
    (%2) = "pd_op.sign" (%1) {} : (tensor<2xf32>) -> tensor<2xf32>
    (%3) = "pd_op.multiply" (%0, %2) {} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    () = "builtin.shadow_output" (%3) {output_name:"y"} : (tensor<2xf32>) ->
}
""",
    "graphdef": """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 2 } } } } }
node { name: "c" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: [3, 0.1] } } } }
node { name: "a" op: "Neg" input: "c" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "y" op: "Mul" input: "x" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
versions { producer: 2000 }
""",
}
OPS = {
    "relax": ("relax.negative", "relax.multiply"),
    "relay": ("negative", "multiply"),
    "pir": ("pd_op.sign", "pd_op.multiply"),
    "graphdef": ("Neg", "Mul"),
}
SPELLINGS = {"float32": "{}", "f32": "{short}", "DT_FLOAT": "{enum}", "float_val: [3, 0.1]": ""}
DTYPES = {"int8": ("i8", "DT_INT8"), "float16": ("f16", "DT_HALF")}


def rewritten(name, rule, dtype=None):
    text, (unary, binary) = DUMPS[name], OPS[name]
    for old, new in SPELLINGS.items() if dtype else ():
        text = text.replace(old, new.format(dtype, short=DTYPES[dtype][0], enum=DTYPES[dtype][1]))
    rule = rule.replace("UNARY", unary).replace("BINARY", binary)
    graph = logicmatch.rewrite(rule, logicmatch.load(text.encode())).graph
    return graph, graph.ops_by_kind[binary]


@pytest.mark.parametrize(
    "rule",
    [
        "y = BINARY(x, UNARY(c)); replace(y, BINARY(x, const(value(c) / 7)))",
        "a = UNARY(c); replace(a, const(value(c) / 7))",
    ],
    ids=["operand", "folded"],
)
@pytest.mark.parametrize("name", DUMPS)
def test_a_computed_constant_reads_back_exactly(name, rule):
    numpy = pytest.importorskip("numpy")
    graph, (product,) = rewritten(name, rule)
    expected = (numpy.array(3 if name == "relay" else [3, 0.1], "float32").astype(float) / 7).astype(
        "float32"
    )
    assert product.operands[1].is_const and numpy.array_equal(product.operands[1].data, expected)
    assert OPS[name][0] not in graph.ops_by_kind


def test_relay_has_no_literal_for_a_tensor():
    with pytest.raises(LogicmatchError, match="literals only for scalars"):
        rewritten("relay", "a = UNARY(c); replace(a, const(stack([value(c), value(c)])))")


@pytest.mark.parametrize(
    ("dtype", "number"), [("int8", "0.5"), ("int8", "300"), ("float16", "1e-12"), ("float16", "70000.0")]
)
@pytest.mark.parametrize("name", DUMPS)
def test_a_number_that_the_dtype_cannot_hold_is_refused(name, dtype, number):
    with pytest.raises(LogicmatchError, match=f"{dtype} cannot hold"):
        rewritten(name, f"y = BINARY(x, a); replace(y, BINARY(x, {number}))", dtype)


@pytest.mark.parametrize("name", DUMPS)
def test_a_new_value_has_its_type(name):
    _, (inner, outer) = rewritten(name, "y = BINARY(x, a); replace(y, BINARY(BINARY(x, x), 2))")
    assert inner.results[0].type == Type("float32", (2,))
    assert outer.operands[1].type.dtype == "float32"


def test_an_op_that_no_rule_knows_is_typed_as_the_one_that_it_replaces():
    text = DUMPS["relax"].replace("R.multiply", "R.outer").replace("y: R.Tensor((2,)", "y: R.Tensor((2, 2)")
    rule = "y = relax.outer(x, a); replace(y, relax.abs(relax.outer(a, x)))"
    written = logicmatch.rewrite(rule, logicmatch.load(text.encode())).graph
    assert written.ops_by_kind["relax.outer"][0].results[0].type == Type("float32", (2, 2))


def test_relax_gets_no_annotation_that_says_less_than_it_would_infer():
    rule = "y = relax.multiply(x, a); replace(y, relax.abs(relax.add(relax.cumsum(x, axis=0), a)))"
    assert (
        b"add = R.add(cumsum, a)" in logicmatch.rewrite(rule, logicmatch.load(DUMPS["relax"].encode())).data
    )


@pytest.mark.parametrize("numbers", ["[1, 2]", "const([0.5, 2])", "const(stack([0.5, 2]))"])
@pytest.mark.parametrize("name", ["relax", "pir", "graphdef"])
def test_a_list_takes_the_dtype_beside_it(name, numbers):
    _, (product,) = rewritten(name, f"y = BINARY(x, a); replace(y, BINARY(x, {numbers}))", "float16")
    assert product.operands[1].type == Type("float16", (2,))


@pytest.mark.parametrize(
    ("name", "successor", "gives"),
    [
        ("relax", 'relax.astype(x, dtype="float16")', r"float16\[2\]"),
        ("relax", 'relax.zeros_like(x, dtype="int32")', r"int32\[2\]"),
        ("relax", "relax.sum(x)", r"float32\[\]"),
        ("relax", "const(1)", r"float32\[\]"),
        ("relay", "less(x, x)", r"bool\[2\]"),
        ("pir", 'pd_op.cast(x, dtype="float16")', r"float16\[2\]"),
        ("graphdef", "Relu(ConcatV2(x, x, 0))", r"float32\[4\]"),
    ],
)
def test_a_successor_of_another_type_is_refused(name, successor, gives):
    shape = 'attr { key: "_output_shapes" value { list { shape { dim { size: 2 } } } } }'
    graph = logicmatch.load(DUMPS[name].replace('op: "Mul"', f'op: "Mul" {shape}').encode())
    with pytest.raises(LogicmatchError, match=rf"is float32\[2\], but .* {gives}"):
        logicmatch.rewrite(f"y = {OPS[name][1]}(x, a); replace(y, {successor})", graph)


def with_product_as(name, replacement):
    rule = f"y = {OPS[name][1]}(x, a); replace(y, {replacement})"
    return logicmatch.rewrite(rule, logicmatch.load(DUMPS[name].encode()))


@pytest.mark.parametrize(
    ("name", "replacement"),
    [
        ("relax", "relax.reshape(x, [4 / 2])"),
        ("relax", "relax.nn.softmax(x, axis=0 / 2)"),
        ("relax", "relax.permute_dims(x, [0 / 2])"),
        ("relay", "reshape(x, newshape=[4 / 2])"),
        ("pir", "pd_op.reshape(x, [4 / 2])"),
        ("pir", "pd_op.softmax(x, axis=0 / 2)"),
        ("graphdef", "Slice(x, [0], [4 / 2])"),
        ("graphdef", "StridedSlice(x, [0], [2], [1], end_mask=4 / 2)"),
    ],
)
def test_a_whole_quotient_is_an_integer_where_the_op_takes_one(name, replacement):
    assert (
        with_product_as(name, replacement).data == with_product_as(name, replacement.replace("/", "//")).data
    )


def test_a_fraction_is_no_size():
    with pytest.raises(LogicmatchError, match=r"at `y`: operand 1 of `relax\.reshape` takes whole numbers"):
        with_product_as("relax", "relax.reshape(x, [3 / 2])")
    assert "whole" in with_product_as("relay", "nn.softmax(x, axis=1 / 2)").warnings[0]


@pytest.mark.parametrize("name", DUMPS)
def test_operands_that_clash_are_refused(name):
    binary = OPS[name][1]
    with pytest.raises(LogicmatchError, match=r"`pattern` at .*float16"):
        with_product_as(name, f'{binary}(x, const(cast(2, "float16")))')
    with pytest.raises(LogicmatchError, match=r"cannot broadcast \[2\] with \[3\]"):
        with_product_as(name, f"{binary}(x, [1, 2, 3])")
    assert with_product_as(name, f'{binary}(x, const(cast(2, "float32")))').applied


@pytest.mark.parametrize(("later", "count"), [("", 1), ("pd_op.exp_", 0)])
def test_the_write_that_states_a_constant_is_not_held_against_it(later, count):
    zeros = '(%9) = "pd_op.full" () {shape:[2],value:0} : () -> tensor<2xf32>\n    (%1)'
    text = DUMPS["pir"].replace("(%1)", zeros, 1).replace('value" ()', 'value_" (%9)')
    text = text.replace("0.1]} : ()", "0.1]} : (tensor<2xf32>)").replace("(%0, %2)", "(%0, %1)")
    rule = "y = pd_op.multiply(x, k); replace(y, pd_op.divide(x, const(1 / value(k))))"
    graph = logicmatch.load(text.replace("pd_op.sign", later or "pd_op.sign").encode())
    assert len(logicmatch.rewrite(rule, graph).applied) == count
