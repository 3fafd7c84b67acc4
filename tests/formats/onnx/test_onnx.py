import random
import subprocess
import sys

import numpy
import onnx
import pytest
from support import EXAMPLES, named, onnx_graph, onnx_text

from logicmatch import DumpError, find, load
from logicmatch.facts.of_graph import facts_text
from logicmatch.formats.onnx.read.subgraphs import whole_node

TEXT = (EXAMPLES / "control_flow.onnxtxt").read_text()


def test_text_binary_and_a_live_model_give_one_graph():
    model = onnx.parser.parse_model(TEXT)
    assert facts_text(load(TEXT)) == facts_text(load(model)) == facts_text(load(model.SerializeToString()))


def test_ops_know_their_lines_and_nested_ones_follow_their_parent():
    lines, graph = TEXT.split("\n"), load(TEXT)
    assert all(f"= {op.kind} " in lines[op.line - 1] for op in graph.ops)
    assert [op.line for op in graph.ops] == sorted(op.line for op in graph.ops)
    assert [function.name for function in graph.functions] == ["main", "local.GatedUnit"]


def test_defaults_depend_on_the_opset():
    axes = [
        load(onnx_text("x", "y", "y = Softmax(x)", opset=opset)).ops[0].attributes["axis"]
        for opset in (11, 13)
    ]
    assert axes == [1, -1]


def test_dims_are_compared_as_expressions():
    graph = onnx_graph(
        'float["batch*seq"] a, float["seq*batch"] b, float["seq+batch"] c',
        "y",
        "y = Add(a, b)",
        "z = Add(a, c)",
    )
    assert named(find("y = Add(p, q); assert shape(p) == shape(q)", graph)) == [
        {"y": "y", "p": "a", "q": "b"}
    ]


def test_infer_adds_types_and_the_ties_of_reshapes():
    nodes = "r = Reshape(x, s)", "y = Relu(r)"
    pattern = "y = Relu(Reshape(x, _)); assert numel(x) == numel(y)"
    counts = [
        len(list(find(pattern, onnx_graph("float[N,4] x, int64[2] s", "float[?,?] y", *nodes, infer=on))))
        for on in (False, True)
    ]
    assert counts == [0, 1]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int32", "int64"])
def test_scalars_of_each_width(dtype):
    model = onnx.parser.parse_model(onnx_text("x", "y", "y = Mul(x, k)"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.array(3, dtype), "k"))
    assert [len(list(find(f"Mul(_, {number})", load(model)))) for number in (3, 2)] == [1, 0]


def test_large_weights_are_not_loaded(tmp_path):
    model = onnx.parser.parse_model(onnx_text("x", "y", "y = MatMul(x, w)"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.ones((2048, 2049), "float32"), "w"))
    onnx.save(model, tmp_path / "big.onnx")
    graph = load(tmp_path / "big.onnx")
    assert (graph.ops[0].operands[1].type.shape, graph.origin.ByteSize() < 1000) == ((2048, 2049), True)
    (tmp_path / "cut.onnx").write_bytes((tmp_path / "big.onnx").read_bytes()[:-2000])
    with pytest.raises(DumpError, match="cut short"):
        load(tmp_path / "cut.onnx")


def test_a_binary_query_does_not_import_onnx_and_does_not_spoil_it():
    script = f"""
import sys, logicmatch
graph = logicmatch.load({str(EXAMPLES / "bert.onnx")!r})
assert list(logicmatch.find("Erf(_)", graph)) and "onnx" not in sys.modules
import onnx
assert isinstance(graph.origin, onnx.ModelProto)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_cut_anywhere_in_the_main_graph_is_refused():
    rng, binary = (
        random.Random(0),
        onnx.parser.parse_model(TEXT[: TEXT.index('<\n  domain: "local"')]).SerializeToString(),
    )
    for _ in range(100):
        with pytest.raises(DumpError):
            load(TEXT[: rng.randrange(40, TEXT.index('}\n<\n  domain: "local"'))])
    for length in range(0, len(binary) - len(b"B\x09\x0a\x05local\x10\x01") - 1, 7):
        with pytest.raises(DumpError):
            load(binary[:length])


def test_mutants_give_only_dump_errors():
    rng, refused = random.Random(1), 0
    for data in [TEXT.encode(), onnx.parser.parse_model(TEXT).SerializeToString()] * 300:
        at = rng.randrange(len(data))
        try:
            facts_text(load(data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :]))
        except DumpError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (onnx_text("x", "y", "y = Relu(nothing)"), "never defined", 3),
        (onnx_text("x", "y", "y = Relu(x)", "y = Neg(x)"), "defined twice", None),
        (onnx_text("x", "y", "y = Relu x"), "not ONNX text", 3),
        (onnx_text("x", "y", "y = Relu(x)") * 2, "second model", 5),
        (onnx_text("x", "y", "y = If(x) " + "<g = h () => (float t) { t = If(x) " * 60), "nest more than", 3),
    ],
)
def test_errors_are_located(text, cause, line):
    with pytest.raises(DumpError, match=cause) as caught:
        load(text)
    assert caught.value.line == line


@pytest.mark.parametrize("name", ["", "\0"])
@pytest.mark.parametrize("where", ["graph", "subgraph", "function"])
def test_an_output_with_no_name_is_undefined(name, where):
    branch = "g = h () => (float t) { t = Neg(x) }"
    model = onnx.parser.parse_model(onnx_text("x", "y", f"y = If(x) <{branch}>"))
    if where == "function":
        model.functions.add(name="f", domain="local", input=["a"], output=[name])
    else:
        (model.graph if where == "graph" else model.graph.node[0].attribute[0].g).output.add(name=name)
    with pytest.raises(DumpError, match="never defined"):
        load(model)


@pytest.mark.parametrize("name", ["", "\0"])
def test_an_input_with_no_name_is_no_other_value(name):
    model = onnx.parser.parse_model(onnx_text("x", "y", 'y = Clip(x, "", x)'))
    model.graph.input.add(name=name)
    model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.ones(1), ""))
    (clip,) = load(model).ops
    assert [value.name for value in clip.region.arguments] == ["x", name]
    assert clip.operands[1] is None
    assert not clip.results[0].is_arg


@pytest.mark.parametrize("suffix", ["textproto", "json"])
def test_the_other_forms_that_onnx_saves(tmp_path, suffix):
    onnx.save(onnx.parser.parse_model(TEXT), path := tmp_path / f"model.{suffix}")
    assert facts_text(load(path)) == facts_text(load(TEXT))
    text = path.read_text()
    assert facts_text(load(f"```\n{text}\n```\n")) == facts_text(load(TEXT))
    for length in range(40, text.rindex("opset_import"), 97):
        with pytest.raises(DumpError):
            load(text[:length].encode())


def test_a_node_without_an_op_type_is_refused():
    model = onnx.parser.parse_model(TEXT)
    model.graph.node[0].ClearField("op_type")
    with pytest.raises(DumpError, match="node 1 of a graph has no `op_type`"):
        load(model)


def test_onnxruntimes_ops_have_their_defaults():
    header = '<ir_version: 10, opset_import: ["" : 18, "com.microsoft" : 1]>\n'
    graph = load(
        header + "g (float[2,2] a) => (float[2,2] y) { y = com.microsoft.FusedMatMul<transB=1>(a, a) }"
    )
    assert [graph.ops[0].attributes[key] for key in ("transA", "transB", "alpha")] == [0, 1, 1.0]


def test_a_model_that_lost_an_exporters_function_is_refused():
    header = '<ir_version: 10, opset_import: ["" : 18, "pkg.torch" : 1]>\n'
    with pytest.raises(DumpError, match=r"2: the dump is cut short: g calls `pkg\.torch\.f`"):
        load(header + "g (float[2] a) => (float[2] y) { y = pkg.torch.f(a) }\n")


def test_a_node_keeps_no_copy_of_what_its_subgraphs_hold():
    body = "r0 = Neg(x)"
    for level in range(1, 21):
        then = f"then_branch = t{level} () => (float[2] r{level - 1}) {{ {body} }}"
        other = f"else_branch = e{level} () => (float[2] a{level}) {{ a{level} = Abs(x) }}"
        body = f"r{level} = If(c) <{then}, {other}>"
    header = '<ir_version: 10, opset_import: ["" : 18]>\nmain (float[2] x, bool c) => (float[2] r20)'
    graph = load(f"{header} {{ {body} }}\n".encode())
    assert [op.kind for op in graph.ops] == ["If"] * 20 + ["Neg"] + ["Abs"] * 20
    assert graph.ops[0].attributes["then_branch"] == "t20"
    assert max(op.origin.ByteSize() for op in graph.ops) < 200
    original = onnx.parser.parse_model(f"{header} {{ {body} }}").graph.node[0]
    assert whole_node(graph.ops[0]).SerializeToString() == original.SerializeToString()
