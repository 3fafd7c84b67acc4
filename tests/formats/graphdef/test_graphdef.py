import contextlib
import random
import sys
from pathlib import Path

import pytest
from google.protobuf import text_format
from tensorboard.compat.proto.graph_pb2 import GraphDef

from logicmatch.base.errors import DumpError
from logicmatch.facts.of_graph import facts_text
from logicmatch.formats.common.source import Source
from logicmatch.formats.graphdef import live, messages
from logicmatch.formats.reading import open_source, read
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Type

DUMPS = Path(__file__).parents[2] / "dumps" / "graphdef"
LIBRARY = (DUMPS / "function_library.pbtxt").read_text()
LOOP = (DUMPS / "lowered_loop.pbtxt").read_text()
CNN = (DUMPS / "residual_cnn.pbtxt").read_text()
X = 'node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_HALF } } }\n'
END = "versions { producer: 2000 }\n"


def load(dump: str | bytes, format: str | None = None) -> Graph:
    return read(Source("out.txt", dump.encode() if isinstance(dump, str) else dump), format)


def encoded(text: str) -> bytes:
    return text_format.Parse(text, GraphDef()).SerializeToString()


def named(graph: Graph, name: str) -> Op:
    return next(op for op in graph.ops if op.name == name)


def outline(graph: Graph) -> list:
    return [
        (op.kind, op.name, dict(op.attributes), [v.name for v in op.operands], [v.type for v in op.results])
        for op in graph.ops
    ]


@pytest.mark.parametrize("text", [LIBRARY, LOOP, CNN], ids=["library", "loop", "cnn"])
def test_text_reads_as_protobuf_parses_it(text):
    expected = outline(load(encoded(text)))
    assert outline(load(text)) == expected
    assert outline(load(" ".join(text.split("\n")))) == expected
    assert outline(load("\ufeffthe graph:\n" + text.replace("\n", " \r\n\r\n") + "took 3 s\n")) == expected


def test_functions_follow_the_top_graph_and_return_through_ret():
    graph = load(LIBRARY)
    assert graph.functions[0].name == "main"
    assert graph.functions[0].body.outputs == []
    assert all(function.body.outputs for function in graph.functions[1:])
    assert [v.name for v in named(graph, "cond/Mul").operands] == ["cond/split", "cond/split:1"]
    assert [v.type.dtype for v in named(graph, "TopKV2").results] == ["float32", "int32"]
    assert LIBRARY.split("\n")[named(graph, "cond/Mul").line].strip() == 'name: "cond/Mul"'


def test_cycles_and_control_edges():
    graph = load(LOOP)
    assert named(graph, "while/merge/_13").operands[1].producer.kind == "NextIteration"
    last = named(graph, "Identity_1")
    assert ([v.name for v in last.operands], [op.name for op in last.control_inputs]) == (
        ["while/exit/_25"],
        ["NoOp"],
    )
    assert named(graph, "NoOp").results == []


def test_a_saved_model_gets_its_defaults_back():
    graph = read(open_source(DUMPS))
    assert (graph.format, list(graph.modules)) == ("graphdef", ["serve"])
    convolution = graph.ops_by_kind["Conv2D"][0]
    assert (convolution.attributes["data_format"], convolution.attributes["dilations"]) == (
        "NHWC",
        (1, 1, 1, 1),
    )
    assert convolution.line is None


@pytest.mark.parametrize(
    ("tensor", "value", "scalar"),
    [
        ("dtype: DT_FLOAT tensor_shape {} float_val: 0.5", 0.5, 0.5),
        ("dtype: DT_HALF tensor_shape {} half_val: 14336", 0.5, 0.5),
        ("dtype: DT_BFLOAT16 tensor_shape {} half_val: 16128", 0.5, 0.5),
        ("dtype: DT_INT64 tensor_shape {}", 0, 0),
        (
            r'dtype: DT_INT16 tensor_shape { dim { size: 2 } } tensor_content: "\001\000\377\377"',
            (1, -1),
            None,
        ),
        ("dtype: DT_INT32 tensor_shape { dim { size: 3 } } int_val: [4, 7]", (4, 7, 7), None),
        ("dtype: DT_FLOAT tensor_shape { dim { size: 999 } } float_val: 1", "float32[999]", None),
        ("dtype: DT_STRING tensor_shape {} string_val: 'a}' \"b\"", "a}b", None),
    ],
)
def test_constants(tensor, value, scalar):
    text = (
        f'node {{ name: "c" op: "Const" attr {{ key: "value" value {{ tensor {{ {tensor} }} }} }} }}\n{END}'
    )
    for graph in (load(text), load(encoded(text))):
        assert graph.ops[0].attributes["value"] == value
        assert (graph.values[0].is_const, graph.values[0].scalar) == (True, scalar)


def test_shapes_and_unregistered_ops():
    shapes = 'attr { key: "_output_shapes" value { list { shape { dim { size: -1 } dim { size: 3 } } } } }'
    graph = load(
        f'{X}node {{ name: "r" op: "Relu" input: "m:2" {shapes} }}\nnode {{ name: "m" op: "Mine" }}\n{END}'
    )
    assert (graph.values[0].is_arg, graph.values[0].type) == (True, Type("float16"))
    assert named(graph, "r").results[0].type.shape == (None, 3)
    assert [v.name for v in named(graph, "m").results] == ["m", "m:1", "m:2"]


@pytest.mark.parametrize("noted", ["dim { size: 3 }", "dim { size: -1 }", ""])
def test_a_constants_tensor_wins_over_its_output_shapes(noted):
    shapes = f'attr {{ key: "_output_shapes" value {{ list {{ shape {{ {noted} }} }} }} }}'
    tensor = "tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: 1.5 float_val: 2 }"
    graph = load(
        f'node {{ name: "c" op: "Const" {shapes} attr {{ key: "value" value {{ {tensor} }} }} }}\n{END}'
    )
    assert graph.values[0].type.shape == load(facts_text(graph)).values[0].type.shape == (2,)


@pytest.mark.parametrize("tensor", ["", "dtype: DT_FLOAT tensor_shape { dim { size: -1 } }"])
def test_a_constant_whose_tensor_states_no_shape_keeps_its_output_shapes(tensor):
    shapes = 'attr { key: "_output_shapes" value { list { shape { dim { size: 3 } } } } }'
    value = f'attr {{ key: "value" value {{ tensor {{ {tensor} }} }} }}'
    assert load(f'node {{ name: "c" op: "Const" {shapes} {value} }}\n{END}').values[0].type.shape == (3,)


def test_a_log_gives_a_module_for_each_graph():
    graph = load(f"== before ==\n{CNN}== after ==\n{LIBRARY}")
    assert list(graph.modules) == ["before", "after"]
    assert len(graph.ops) == len(load(CNN).ops) + len(load(LIBRARY).ops)


def test_a_graph_of_a_log_may_start_with_an_empty_list_of_nodes():
    graph = load(f"{CNN}node: []\n{CNN}")
    assert [len(function.body.ops) for function in graph.functions] == [len(load(CNN).ops)] * 2


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ('node { name: "y" op: "Relu" input: "z" }', "`z` is used but never defined"),
        ('node { name: "y" op: "Relu" input: "^z" }', "never defined"),
        ('node { name: "y" op: "Relu" input: "x:1" }', "no such result"),
        ('node { name: "y" op: "Relu" inptu: "x" }', "no field `inptu`"),
        ('node { name: "x" op: "NoOp" }', "two nodes"),
        ('node { name: "y" }', "lacks its `op`"),
        ("oops", "expected `node {`"),
        ('node { name: "y" op: "Split" attr { key: "num_split" value { i: 999999999 } } }', "past the limit"),
        ("node { experimental_type { " + "args { " * 5000, "nest more than"),
    ],
    ids=range(9),
)
def test_faults_are_located(second_line, cause):
    with pytest.raises(DumpError, match=cause) as fault:
        load(f"{X}{second_line}\n{END}")
    assert fault.value.line == 2


def test_a_missing_end():
    with pytest.raises(DumpError, match="cut short"):
        load(LIBRARY[: LIBRARY.index("library {")])
    assert "may be cut short" in load(X).warnings[0]
    assert load(X + END).warnings == []


@pytest.mark.parametrize("name", ["function_library.pbtxt", "residual_cnn.pb", "saved_model.pb"])
def test_cuts_are_told_and_mutations_raise_only_dump_errors(name):
    data, chance = (DUMPS / name).read_bytes(), random.Random(1)
    for _ in range(60):
        with contextlib.suppress(DumpError):
            assert load(data[: chance.randrange(len(data) - 1)], "graphdef").warnings
        at = chance.randrange(len(data))
        with contextlib.suppress(DumpError):
            load(data[:at] + bytes([chance.choice(b'{}[]<>":^\\-9x\n ')]) + data[at + 1 :], "graphdef")


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard.compat.proto", None)
    monkeypatch.setattr(messages, "_import", messages._import.__wrapped__)
    with pytest.raises(DumpError, match=r'pip install "\.\[tensorflow\]"'):
        load(X)


def test_live_messages():
    assert outline(read(live.to_source(text_format.Parse(CNN, GraphDef())))) == outline(load(CNN))
    assert live.to_source(CNN) is None


@pytest.mark.parametrize("rest", ['  op: "Relu"\n}\n', "    }\n  }\n}\n"])
def test_the_module_that_has_lost_its_head_is_a_fault(rest):
    graph = load(rest + END + X + END)
    assert (graph.op_count, "starts inside a module" in str(graph.faults[0])) == (1, True)
