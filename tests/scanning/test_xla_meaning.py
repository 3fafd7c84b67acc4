"""What `ml.` patterns find in the ops of StableHLO and HLO."""

import pytest
from formulas import counts
from interpreter import atoms
from support import DUMPS

import logicmatch


def count(pattern, graph):
    return len(list(logicmatch.find(pattern, graph)))


@pytest.mark.parametrize(
    ("name", "pattern", "expected"),
    [
        ("mhlo_dot.mlir", "ml.matmul(a, b)", 1),
        ("mhlo_dot.mlir", "ml.mul(a, b)", 2),
        ("composite.mlir", "@silu", 2),
        ("composite.mlir", "ml.silu(ml.tanh(x))", 1),
    ],
)
def test_what_is_found(name, pattern, expected):
    assert count(pattern, logicmatch.load(DUMPS / "meaning" / name)) == expected


def test_a_reduction_that_xla_has_split_into_tiles():
    graph = logicmatch.load(DUMPS / "meaning" / "rms_softmax_width64.hlo.txt")
    assert counts(graph) == {"rms_norm": 1, "softmax": 1}


def hlo(*instructions, reducer="add"):
    """`x` is a float32[4,6]."""
    body = "\n".join(instructions)
    return logicmatch.load(f"""HloModule m
    fold {{
      a = f32[] parameter(0)
      b = f32[] parameter(1)
      ROOT c = f32[] {reducer}(a, b)
    }}
    ENTRY main {{
      x = f32[4,6]{{1,0}} parameter(0)
      {body}
    }}""")


def last_node(graph):
    """The operation and the attributes of the last op's result, or None if it has no node."""
    id_ = graph.ops[-1].results[0].id
    attributes = {key: term for _, value, key, term in atoms(graph, "node_attribute") if value == id_}
    return next(((name, attributes) for _, value, name, *_ in atoms(graph, "node") if value == id_), None)


@pytest.mark.parametrize(
    ("reducer", "start", "name"),
    [
        ("add", "0", "reduce_sum"),
        ("add", "1", None),
        ("multiply", "1", "reduce_prod"),
        ("maximum", "-inf", "reduce_max"),
        ("maximum", "-3.40282347e+38", "reduce_max"),
        ("maximum", "0", None),
        ("minimum", "-inf", None),
    ],
)
def test_a_reduction_starts_from_what_is_neutral(reducer, start, name):
    fold = "ROOT y = f32[4] reduce(x, s), dimensions={1}, to_apply=fold"
    expected = name and (name, {"axes": (1,), "keepdims": 0})
    assert last_node(hlo(f"s = f32[] constant({start})", fold, reducer=reducer)) == expected
    converted = hlo(f"h = f64[] constant({start})", "s = f32[] convert(h)", fold, reducer=reducer)
    assert last_node(converted) == expected


@pytest.mark.parametrize(
    ("count", "window", "tiles"),
    [
        (2, "size=1x3 stride=1x3", (1, 3)),
        (2, "size=1x4 stride=1x4 pad=0_0x1_1", (1, 4)),
        (1, "size=1x4 stride=1x4", None),
        (4, "size=1x3", None),
        (2, "size=1x2 stride=1x2 rhs_dilate=1x2", None),
    ],
)
def test_tiles_cover_each_element_once(count, window, tiles):
    pool = f"ROOT y = f32[4,{count}] reduce-window(x, s), window={{{window}}}, to_apply=fold"
    name, attributes = last_node(hlo("s = f32[] constant(0)", pool))
    assert (name, attributes.get("tiles")) == ("sum_pool", tiles)


@pytest.mark.parametrize(
    ("stated", "node"),
    [
        ("f32[24]{0}", ("reshape", {})),
        ("f32[4,1,6]{1,2,0}", ("reshape", {})),
        ("f32[6,4]{0,1}", ("transpose", {"bitcast": ((1, 0), (0, 1))})),
        ("s32[4,6]{1,0}", None),
    ],
)
def test_a_bitcast_follows_the_layouts(stated, node):
    assert last_node(hlo(f"ROOT y = {stated} bitcast(x)")) == node


def test_a_bitcast_sees_its_operands_layout():
    graph = hlo("t = f32[4,6]{0,1} copy(x)", "ROOT y = f32[24]{0} bitcast(t)")
    assert last_node(graph) == ("transpose", {"bitcast": ((0, 1), (0,))})


def test_a_quotient_of_whole_numbers_is_rounded():
    graph = hlo("n = s32[4,6] convert(x)", "ROOT y = s32[4,6] divide(n, n)")
    assert last_node(graph) == ("truncate", {"dtype": "int32"})


def test_chlo_places_the_operand_with_fewer_axes():
    graph = logicmatch.load("""func.func @f(%x: tensor<4x4xf32>, %b: tensor<4xf32>) -> tensor<4x4xf32> {
      %0 = chlo.broadcast_add %x, %b {broadcast_dimensions = array<i64: 0>}
          : (tensor<4x4xf32>, tensor<4xf32>) -> tensor<4x4xf32>
      return %0 : tensor<4x4xf32>
    }""")
    assert [atom[2:] for atom in atoms(graph, "node_attribute")] == [("places", (0,))]
