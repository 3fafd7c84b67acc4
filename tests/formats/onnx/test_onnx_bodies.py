"""Subgraphs are read together, and like functions once. Each must still come out as the onnx package parses it."""

import random

import onnx
import pytest

import logicmatch

HEADER = '<ir_version: 10, opset_import: ["" : 18, "local" : 1]>\n'
FUNCTION = '<domain: "local", opset_import: ["" : {}]> {} (i) => (j) {{ j = Softmax(i) }}\n'
TEXT = f"""{HEADER}
main (float[2,N] x, bool c, float[2] w) => (float[2,N] y) <float[2] w = {{1,2}}, float[2,N] a, float[2,N] b> {{
  a = Add(x, w)
  b = If(c) <then_branch = t () => (float[2,N] p) <float[1] u = {{4}}, float[2,N] o> {{
    o = Mul(a, u)
    p = If(c) <then_branch = tt () => (float[2,N] q) {{ q = Neg(o) }}, else_branch = te () => (float[2,N] o) {{ }}>
  }}, else_branch = e () => (float[3] p) <int64 u = {{5}}, int8[7] o> {{ o = Cast<to = 3>(u) p = Clip(a, , o) }}>
  d = local.f(b)
  y = local.g(d)
}}
{FUNCTION.format(18, "f")}{FUNCTION.format(18, "g")}{FUNCTION.format(11, "h")}"""
ENCODED = onnx.parser.parse_model(TEXT).SerializeToString()


def rows_of(nodes):
    for node in nodes:
        kind = f"{node.domain}.{node.op_type}" if node.domain else node.op_type
        yield kind, list(node.input), list(node.output)
        for attribute in node.attribute:
            if attribute.type == attribute.GRAPH and not attribute.ref_attr_name:
                yield from rows_of(attribute.g.node)


def assert_read_as_by_onnx(encoded):
    graph, model = logicmatch.load(encoded, format="onnx"), onnx.ModelProto.FromString(encoded)
    read = [
        (op.kind, *([value.name if value else "" for value in side] for side in (op.operands, op.results)))
        for op in graph.ops
    ]
    assert read == [row for body in (model.graph, *model.functions) for row in rows_of(body.node)]
    op_samples, value_samples = graph.samples()
    assert [repr(dict(op.attributes)) for op in graph.ops] == [repr(dict(op.attributes)) for op in op_samples]
    assert [value.type for value in graph.values] == [value.type for value in value_samples]


def test_sibling_subgraphs_keep_their_own_types_and_constants():
    values = logicmatch.load(ENCODED).values
    found = {name: [str(value.type) for value in values if value.name == name] for name in "uop"}
    assert found == {
        "u": ["float32[1]", "int64[]"],
        "o": ["float32[2, N]", "int8[7]"],
        "p": ["float32[2, N]", "float32[3]"],
    }
    assert_read_as_by_onnx(ENCODED)


def test_subgraphs_may_start_and_end_anywhere_in_a_chunk_of_rows():
    def branch(length):
        return f"g () => (float x) {{ {' '.join(f'v{at} = Op{length}(x)' for at in range(length))} }}"

    lengths = [(1000, 24), (0, 1), (2500, 3)]
    ifs = " ".join(f"y{a} = If(x) <then_branch = {branch(a)}, else_branch = {branch(b)}>" for a, b in lengths)
    model = onnx.parser.parse_model(f"{HEADER}main (float x) => (float y0) {{ {ifs} }}")
    assert_read_as_by_onnx(model.SerializeToString())


@pytest.mark.parametrize("dump", [ENCODED, TEXT], ids=["binary", "text"])
def test_functions_with_one_body_keep_their_own_ops_names_and_opsets(dump):
    graph = logicmatch.load(dump)
    ops = list(graph.ops_by_kind["Softmax"])
    found = [(op.region.function.name, op.region.origin.name, op.attributes["axis"]) for op in ops]
    assert found == [("local.f", "f", -1), ("local.g", "g", -1), ("local.h", "h", 1)]
    assert [op.line for op in ops] == ([12, 13, 14] if dump is TEXT else [None] * 3)


@pytest.mark.parametrize("padded", [b"\xa0\x81\x00\x05", b"\xa0\x01\x85\x00"])
def test_a_subgraph_is_found_behind_a_padded_varint(padded):
    text = "main (float x) => (float y) { y = Loop(x) <bodyQ = b () => (float z) { z = Neg(x) }> }"
    encoded = onnx.parser.parse_model(HEADER + text).SerializeToString()
    # The attribute's name gives up the byte that its type gains.
    assert_read_as_by_onnx(encoded.replace(b"\x05bodyQ", b"\x04body").replace(b"\xa0\x01\x05", padded))


def test_a_type_stated_for_a_nul_name_is_passed_over():
    assert_read_as_by_onnx(ENCODED.replace(b"\n\x01a\x12\x0f", b"\n\x01\x00\x12\x0f"))


@pytest.mark.filterwarnings("ignore::logicmatch.LogicmatchWarning")
def test_a_damaged_file_is_refused_or_read_as_by_onnx():
    rng, accepted = random.Random(0), 0
    for _ in range(1500):
        damaged, at = bytearray(ENCODED), rng.randrange(len(ENCODED))
        damaged[at] = rng.choice([0, rng.randrange(256), damaged[at] ^ 1 << rng.randrange(8)])
        try:
            assert_read_as_by_onnx(bytes(damaged))
        except logicmatch.LogicmatchError:
            continue
        accepted += 1
    assert accepted > 100


def test_each_of_like_functions_is_an_undecided_place_in_a_pass(tmp_path):
    for name in ("0_before.onnx", "1_after.onnx"):
        (tmp_path / name).write_bytes(ENCODED)
    with pytest.warns(logicmatch.LogicmatchWarning, match="3 places are undecided"):
        logicmatch.passes(tmp_path, "y = Softmax(x); assert rank(x) == 2")
