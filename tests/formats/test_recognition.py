"""Formats are told from their content, whatever opens the file."""

import pytest
from support import EXAMPLES
from tensorboard.compat.proto.graph_pb2 import GraphDef

from logicmatch import load
from logicmatch.base.errors import DumpError, NotADumpError
from logicmatch.dumps.folders import dump_paths

ONNX_GRAPH = "g (float[2] x) => (float[2] y) {\n  y = Relu(x)\n}\n"
NODES = 'node { name: "x" op: "Placeholder" }\nnode { name: "y" op: "Relu" input: "x" }\n'
MLIR_OPS = "%0 = arith.constant 1 : i32\n%1 = arith.addi %0, %0 : i32\n"


@pytest.mark.parametrize(
    ("dump", "kind"),
    [
        (f'<producer_name: "a", ir_version: 8, opset_import: ["": 17]>\n{ONNX_GRAPH}', "Relu"),
        (f'<\n  domain: "a",\n  ir_version: 8,\n  opset_import: ["": 17]\n>\n{ONNX_GRAPH}', "Relu"),
        (f'<\n  # by hand\n  ir_version: 8, opset_import: ["": 17]>\n{ONNX_GRAPH}<end of log>\n', "Relu"),
        (f"versions {{ producer: 27 }}\n{NODES}", "Relu"),
        (NODES.replace("{", "<").replace("}", ">"), "Relu"),
        ('node: [{ name: "x" op: "NoOp" }]\n', "NoOp"),
        (MLIR_OPS, "arith.addi"),
        (f"node {{fused}} count: 3\n{MLIR_OPS}", "arith.addi"),
        (f"builtin.module {{\n{MLIR_OPS}}}\n", "arith.addi"),
        (f"module {{ // entry\n{MLIR_OPS}}}\n", "arith.addi"),
    ],
)
def test_unusual_openings(dump, kind):
    graph = load(dump)
    assert len(graph.ops_by_kind[kind]) == 1
    assert len(graph.functions) == 1


def test_binary_graphdefs_that_open_with_other_fields():
    versions = GraphDef(versions={"producer": 2000, "min_consumer": 12}).SerializeToString()
    nodes = GraphDef(node=[{"name": "x", "op": "NoOp"}]).SerializeToString()
    function = {"signature": {"name": "f"}, "node_def": [{"name": "x", "op": "NoOp"}]}
    for dump in (versions + nodes, GraphDef(library={"function": [function]})):
        assert list(load(dump).ops_by_kind) == ["NoOp"]


def test_an_onnx_graph_without_its_model_says_what_to_print():
    with pytest.raises(DumpError, match=r"onnx\.printer\.to_text"):
        load(ONNX_GRAPH)


@pytest.mark.parametrize(
    "text",
    ['node {\n  stage("build") {\n  }\n}\n', 'node {\n  calculator: "a"\n}\n', "() = tree.leaves(x)\n"],
)
def test_other_languages_are_no_dumps(text):
    with pytest.raises(NotADumpError):
        load(text)


def test_a_python_source_that_quotes_a_dump_is_none(tmp_path):
    script = tmp_path / "test_pass.py"
    script.write_text(f'EXPECTED = """\n{MLIR_OPS}"""\n')
    with pytest.raises(NotADumpError):
        load(script)
    assert "arith.addi" in load(script, format="mlir").ops_by_kind


def test_documents_are_read_only_when_named(tmp_path):
    readme = tmp_path / "README.md"
    readme.write_text(f"# Notes\n```python\n{(EXAMPLES / 'qkv.relax').read_text()}```\n")
    assert not list(dump_paths([str(tmp_path)]))
    assert load(readme).format == "relax"


def test_a_bell_does_not_make_a_log_binary():
    text = b"done\a\nfunc.func @f(%a: f32) -> f32 {\n  %0 = arith.negf %a : f32\n  return %0 : f32\n}\n"
    assert load(text).op_count == 1


def test_onnx_json_with_sorted_keys():
    text = b"""{"graph": {"input": [{"name": "x"}], "output": [{"name": "y"}],
      "node": [{"input": ["x"], "op_type": "Relu", "output": ["y"]}]},
      "ir_version": "8", "opset_import": [{"version": "17"}]}"""
    assert [op.kind for op in load(text).ops] == ["Relu"]
