"""`diff`, case by case."""

import json

import numpy
import onnx
import pytest
from support import DUMPS, EXAMPLES, onnx_graph, onnx_text, run, run_process

import logicmatch
from logicmatch.comparing import aligning


def entries(old, new, **options):
    return [
        (change.count, change.what, change.before, change.after)
        for change in logicmatch.diff(old, new, **options).changes
    ]


def graph(*nodes, inputs="a, b", outputs="y"):
    return onnx_graph(inputs, outputs, *nodes)


def weighted(path, *weights, **saving):
    """A chain of MatMuls, one for each weight."""
    nodes = [f"v{n + 1} = MatMul(v{n}, w{n})" for n in range(len(weights))]
    model = onnx.parser.parse_model(onnx_text("v0", f"v{len(weights)}", *nodes))
    for n, weight in enumerate(weights):
        model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.float32(weight), f"w{n}"))
    onnx.save(model, path, **saving)
    return path


def gelus(count, is_fused):
    nodes = ["r = Constant<value=float {1.4142}>()", "one = Constant<value=float {1}>()", "v0 = Add(r, one)"]
    for n in range(count):
        spelled = [
            f"d{n} = Div(m{n}, r)",
            f"e{n} = Erf(d{n})",
            f"p{n} = Add(e{n}, one)",
            f"v{n + 1} = Mul(m{n}, p{n})",
        ]
        nodes += [f"m{n} = MatMul(v{n}, a)", *([f"v{n + 1} = Gelu(m{n})"] if is_fused else spelled)]
    return onnx_text("a", f"v{count}", *nodes)


def test_one_entry_for_each_shape_with_its_count_and_first_place(tmp_path):
    (old := tmp_path / "old").write_text(gelus(6, False))
    done = run("diff", old, "-", stdin=gelus(6, True))
    assert (done.status, done.out.splitlines()[2:]) == (
        1,
        [
            "-6 Add  -6 Div  -6 Erf  -6 Mul  +6 Gelu",
            "",
            "6x  - Mul(x, Add(Erf(Div(x, 1.4142)), 1.0))  + Gelu(x)",
            "    first at v1 (line 7)",
        ],
    )
    (record,) = map(json.loads, run("diff", old, "-", "--json", stdin=gelus(6, True)).out.splitlines())
    assert (record["count"], record["removed"], record["added"]) == (
        6,
        ["Div", "Erf", "Add", "Mul"],
        ["Gelu"],
    )
    assert run("diff", old, old, "--json") == (0, "", "")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            ["y = Softmax<axis=0>(a)"],
            ["y = Softmax(a)"],
            ("attribute", "Softmax(x, axis=0)", "Softmax(x, axis=-1)"),
        ),
        (["y = Sub(a, b)"], ["y = Sub(b, a)"], ("edge", "Sub(x, y)", "Sub(y, x)")),
        (["y = Relu(a)", "z = Exp(a)"], ["z = Relu(a)", "y = Exp(a)"], ("edge", "return(x)", "return(y)")),
        (["y = Relu(a)"], ["t = Cast<to=1>(a)", "y = Relu(t)"], ("ops", "x", "Cast(x)")),
        (["y = Relu(a)", "z = Exp(a)"], ["y = Relu(a)"], ("ops", "Exp(x)", "")),
        (
            ["t = Sum(a, b)", "y = Neg(t)"],
            ["s = Neg(a)", "t = Neg(b)", "y = Sum(s, t)"],
            ("ops", "Neg(Sum(x, y))", "Sum(Neg(x), Neg(y))"),
        ),
        (
            ["c = Constant<value=float {2}>()", "y = Mul(a, c)"],
            ["c = Constant<value=float {3}>()", "y = Mul(a, c)"],
            ("constant", "2.0", "3.0"),
        ),
        (
            ["s = Exp(a)", "t = Tanh(a)", "y = Max(s, t)"],
            ["s, t = Both(a)", "y = Max(s, t)"],
            ("ops", "out1 = Exp(x); out2 = Tanh(x)", "out1, out2 = Both(x)"),
        ),
    ],
)
def test_each_sort_of_change(old, new, expected):
    assert entries(graph(*old), graph(*new)) == [(1, *expected)]


def test_a_default_that_is_written_out_is_no_change():
    assert not entries(graph("y = Softmax<axis=-1>(a)"), graph("y = Softmax(a)"))


def test_the_signature():
    old = graph("y = Relu(a)")
    assert entries(old, graph("y = Relu(a)", inputs="a")) == [(1, "signature", "argument float32[4, 4]", "")]
    assert entries(old, graph("y = Relu(a)", inputs="c, a")) == [(1, "edge", "Relu(x)", "Relu(y)")]
    assert entries(old, graph("y = Relu(a)", inputs="a, int64[4] b")) == [
        (1, "type", "argument: float32[4, 4]", "argument: int64[4]")
    ]
    assert entries(old, onnx_text("a, b", "y", "y = Relu(a)", opset=20)) == [
        (1, "opset", "opset ai.onnx 18", "opset ai.onnx 20")
    ]


def test_of_two_ops_of_a_kind_the_one_that_keeps_an_edge_stayed():
    old = graph("t = Add(a, b)", "e = Exp(t)", "y = Add(e, e)")
    new = graph("s = Neg(a)", "t = Add(s, b)", "y = Tanh(t)")
    assert entries(old, new) == [(1, "ops", "t = Exp(x); Add(t, t)", "Tanh(x)"), (1, "ops", "x", "Neg(x)")]
    facts = "old(0,add,0). old(1,add,0). new(0,add,0). settled(2,1). old_edge(2,1,0). new_edge(1,0,0)."
    assert aligning._solved(facts) == [(1, 0)]


@pytest.mark.parametrize("saving", [{}, {"save_as_external_data": True, "size_threshold": 0}])
def test_one_element_of_one_weight(tmp_path, saving):
    first, second = numpy.random.default_rng(0).integers(9, size=(2, 20, 20)) / 1024
    old = weighted(tmp_path / "old.onnx", first, second)
    assert run("diff", old, weighted(tmp_path / "same.onnx", first, second, **saving)).status == 0
    assert run("diff", old, weighted(tmp_path / "swapped.onnx", second, first, **saving)).status == 1
    second[19, 19] += 1e-3
    new = weighted(tmp_path / "new.onnx", first, second, **saving)
    done = run("diff", old, new)
    assert (done.status, "other elements, largest difference 0.001" in done.out) == (1, True)
    assert run("diff", old, new, "--no-weights").status == 0
    assert (
        run(
            "diff", old, weighted(tmp_path / "wider.onnx", first, numpy.ones((20, 21))), "--no-weights"
        ).status
        == 1
    )


def test_weights_that_the_dump_lacks_are_warned_of(tmp_path):
    path = weighted(
        tmp_path / "m.onnx", numpy.eye(4), save_as_external_data=True, size_threshold=0, location="data"
    )
    (tmp_path / "data").unlink()
    assert "1 constant(s) are not in the dump" in run("diff", path, path).err
    whole = weighted(tmp_path / "whole.onnx", numpy.eye(4))
    assert [run("diff", whole, path, *flags).status for flags in ([], ["--no-weights"])] == [1, 0]


CALLS = """module {{
  func.func @main(%a: f32) -> f32 {{
    %0 = func.call @{0}(%a) : (f32) -> f32
    return %0 : f32
  }}
  func.func private @{0}(%a: f32) -> f32 {{
    %0 = math.{1} %a : f32
    return %0 : f32
  }}
}}
"""


def test_a_callee_is_known_by_its_callers_and_inline_looks_through_them(tmp_path):
    assert not entries(CALLS.format("f", "exp"), CALLS.format("g", "exp"))
    assert entries(CALLS.format("f", "exp"), CALLS.format("g", "tanh")) == [
        (1, "ops", "math.exp(x)", "math.tanh(x)")
    ]
    (flat := tmp_path / "flat").write_text(
        "func.func @main(%a: f32) -> f32 {\n  %0 = math.exp %a : f32\n  return %0 : f32\n}\n"
    )
    assert [
        run("diff", flat, "-", *flags, stdin=CALLS.format("f", "exp")).status for flags in ([], ["--inline"])
    ] == [1, 0]


def test_a_read_that_moves_past_a_write_in_place():
    header = 'class GraphModule(torch.nn.Module):\n    def forward(self, x: "f32[2]"):\n'
    read, write = (
        "        a = torch.ops.aten.exp.default(x)\n",
        "        b = torch.ops.aten.relu_.default(x)\n",
    )
    old, new = (f"{header}{body}        return (a, b)\n" for body in (read + write, write + read))
    assert [change.remark for change in logicmatch.diff(old, new).changes] == ["runs after other ops"]


def test_placeholders_are_told_apart_by_their_names():
    inputs = 'node { name: "a" op: "Placeholder" }\nnode { name: "b" op: "Placeholder" }\n'
    old, new = (
        f'{inputs}node {{ name: "y" op: "Sub" input: "{one}" input: "{other}" }}\n'
        for one, other in ("ab", "ba")
    )
    assert entries(old, new) == [(1, "edge", "Sub(x, y)", "Sub(y, x)")]


def test_branches_go_by_their_attributes_and_not_by_order_or_name():
    def branching(*branches, name="g"):
        stated = (
            f"{key}_branch = {name} () => (float[4,4] {key}_y) {{ {key}_y = {kind}(b) }}"
            for key, kind in branches
        )
        return onnx_text("bool a, b", "y", f"y = If<{', '.join(stated)}>(a)")

    old = branching(("then", "Exp"), ("else", "Neg"))
    reordered, swapped = (
        branching(("else", "Neg"), ("then", "Exp"), name="h"),
        branching(("else", "Exp"), ("then", "Neg")),
    )
    for read in (str, lambda text: run("facts", "-", stdin=text).out):
        assert not entries(old, read(reordered))
        assert entries(old, read(swapped))


def test_the_op_between_two_fusions_is_not_the_one_that_went_into_the_second():
    inputs = "a, w, b, w2, b2"
    old = graph(
        "m = Conv(a, w)",
        "s = Add(m, b)",
        "r = Relu(s)",
        "n = Conv(r, w2)",
        "t = Add(n, b2)",
        "u = Relu(t)",
        "y = Max(u, s)",
        inputs=inputs,
    )
    new = graph(
        "s = Fused(a, w, b)", "r = Relu(s)", "u = FusedRelu(r, w2, b2)", "y = Max(u, s)", inputs=inputs
    )
    expected = [("Add(Conv(x, y), z)", "Fused(x, y, z)"), ("Relu(Add(Conv(x, y), z))", "FusedRelu(x, y, z)")]
    assert [entry[2:] for entry in entries(old, new)] == expected
    assert [entry[:1:-1] for entry in entries(new, old)] == expected


SIZES = """@I.ir_module
class Module:
    @T.prim_func
    def k():
        T.evaluate(0)

    @R.function
    def main(a: R.Tensor(("{0}", "{1}"), "float32")):
        cls = Module
        {3} = T.int64()
        b: R.Tensor(("{0} * {1} + {1} // 2",), "float32") = R.unique(a)
        c: R.Tensor(("{2}",), "float32") = R.call_tir(
            cls.k, (b,), out_sinfo=R.Tensor(("{2}",), "float32"), tir_vars=R.shape([{3}])
        )
        return c
"""


@pytest.mark.parametrize(
    ("names", "is_changed"),
    [("zyxz", False), ("nmkn", False), ("nnkn", True), ("zyzz", True), ("zyxy", True), ("knmk", False)],
)
def test_size_symbols_may_be_renamed_but_not_merged(names, is_changed):
    old, new = SIZES.format(*"mnkm"), SIZES.format(*names)
    assert bool(entries(old, new)) == bool(entries(new, old)) == is_changed


def test_paddles_names_count_only_while_they_are_kept():
    def program(first, second, layer="A"):
        parameter = '(%{}) = "builtin.parameter" () {{parameter_name:"{}"}} : () -> tensor<2xf32>\n'
        subtract = f'(%2) = "pd_op.subtract" (%0, %1) {{struct_name:"/{layer}/"}}'
        subtract += " : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>\n"
        return f"{{\n{parameter.format(0, first)}{parameter.format(1, second)}{subtract}}}\n"

    assert not entries(program("w_0", "w_1"), program("w_1", "w_2", "B"))
    assert [entry[1] for entry in entries(program("w_0", "w_1"), program("w_1", "w_0"))] == ["edge"]


@pytest.mark.parametrize("others", [0, 5])
def test_a_parameters_layout_and_sharding(others):
    def module(layout, sharding):
        more = "".join(f"  q{n} = f32[] parameter({n + 1})\n" for n in range(others))
        parameter = f"  p = f32[2,2]{{{layout}}} parameter(0), sharding={{{sharding}}}\n"
        return f"HloModule m\n\nENTRY e {{\n{parameter}{more}  ROOT n = f32[2,2]{{1,0}} negate(p)\n}}\n"

    old = module("1,0", "replicated")
    assert entries(old, module("0,1", "replicated")) == [
        (1, "type", "argument: layout=[1, 0]", "argument: layout=[0, 1]")
    ]
    assert entries(old, module("1,0", "manual"))[0][3] == 'argument: sharding="{manual}"'
    facts = run("facts", "-", stdin=old).out
    assert not logicmatch.diff(old, facts)
    assert entries(module("0,1", "replicated"), facts)


def test_one_scale_of_a_tflite_weight(tmp_path):
    tflite = pytest.importorskip("tflite")
    data = bytearray((old := DUMPS / "tflite" / "cnn_int8.tflite").read_bytes())
    subgraph = tflite.Model.GetRootAs(data).Subgraphs(0)
    tensor = subgraph.Tensors(subgraph.Operators(1).Inputs(1))
    tensor.Quantization().ScaleAsNumpy()[-1] = 0.125
    (new := tmp_path / "new.tflite").write_bytes(data)
    ((_, found, before, after),) = entries(old, new)
    assert (found, "0.125" in before, "0.125" in after) == ("constant", False, True)


def test_a_list_that_is_written_as_an_operand_equals_its_facts():
    header = 'class GraphModule(torch.nn.Module):\n    def forward(self, x: "f32[2]"):\n'
    dump = f"{header}        y = torch.ops.my.op.default(x, [True, False], [1.0, 2.0])\n        return (y,)\n"
    facts = run("facts", "-", stdin=dump).out
    assert not entries(dump, facts)
    assert entries(dump.replace("True, False", "True, True"), facts)


def test_one_pass_or_several():
    log = DUMPS / "logs" / "mlir_both.log"
    assert entries(log, None, pass_=2) == [(1, "ops", "arith.addf(x, y)", "z")]
    assert [
        run("diff", log, *flags).status for flags in (["--pass", 1], ["--before", 1, "--pass", 2], [])
    ] == [0, 1, 2]


def test_a_dump_and_its_facts_are_the_same():
    assert (
        run("diff", EXAMPLES / "bert.onnx", "-", stdin=run("facts", EXAMPLES / "bert.onnx").out).status == 0
    )


def test_two_irs_are_compared_by_meaning():
    exp = CALLS.format("f", "exp").replace("math.exp", "stablehlo.exponential")
    assert not entries(graph("y = Exp(a)"), exp)
    assert entries(graph("y = Tanh(a)"), exp) == [
        (1, "meaning", "", "ml.exp(...)"),
        (1, "meaning", "ml.tanh(...)", ""),
    ]


def test_a_picture_is_drawn_and_replaces_nothing_else(tmp_path):
    (old := tmp_path / "old.dot").write_text(gelus(2, False))
    words = ["diff", old, "-", "--picture"]
    assert run(*words, tmp_path / "change.dot", stdin=gelus(2, True)).status == 1
    assert all(word in (tmp_path / "change.dot").read_text() for word in ("digraph", "Erf", "Gelu", "2x"))
    assert run(*words, old, stdin=gelus(2, True)).status == 2
    assert old.read_text() == gelus(2, False)


def test_the_output_is_the_same_whatever_the_hash_seed():
    words = ["diff", EXAMPLES / "bert.onnx", EXAMPLES / "resnet.onnx"]
    assert run_process(*words, PYTHONHASHSEED="1") == run_process(*words, PYTHONHASHSEED="2")


def test_a_function_is_the_same_in_mlirs_two_forms():
    custom = "func.func private @f(%x: f32) -> f32 {\n  %0 = arith.negf %x : f32\n  return %0 : f32\n}\n"
    generic = """"func.func"() <{function_type = (f32) -> f32, sym_name = "f", sym_visibility = "private"}> ({
^bb0(%x: f32):
  %0 = "arith.negf"(%x) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
  "func.return"(%0) : (f32) -> ()
}) : () -> ()
"""
    assert entries(custom, generic) == []
    assert entries(custom, generic.replace("f32", "f64"))


def test_a_renamed_variable_of_tensorflows_is_the_same():
    text = """node { name: "NAME" op: "VarHandleOp" attr { key: "shared_name" value { s: "NAME" } }
      attr { key: "debug_name" value { s: "NAME/" } } attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "y" op: "ReadVariableOp" input: "NAME" attr { key: "dtype" value { type: DT_FLOAT } } }
    """
    difference = logicmatch.diff(text.replace("NAME", "dense/kernel"), text.replace("NAME", "dense_1/kernel"))
    assert not difference.changes and "1 variable(s) are in a checkpoint" in difference.uncompared[0]


def test_an_argument_whose_type_one_dump_leaves_out_is_no_change():
    code = (
        'def forward(self, x: "f32[4]"):\n    y = torch.ops.aten.sin.default(x);  x = None\n    return (y,)\n'
    )
    difference = logicmatch.diff(code, code.replace(': "f32[4]"', ""))
    assert not difference and "only one dump states the types" in difference.warnings[0]
    assert entries(code, code.replace("[4]", "[8]"))
