"""Where ties come from: the shape dialects, the command line and reshapes."""

from pathlib import Path

import pytest

from logicmatch import load
from logicmatch.base.errors import DumpError, LogicmatchError
from logicmatch.formats.common import shape_dialect
from logicmatch.formats.common.source import Source
from logicmatch.formats.reading import open_source, read
from logicmatch.ir import dims
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Known, Op, Region, ShapeScope, Type, Value
from logicmatch.shapes.assumptions import assume
from logicmatch.shapes.manager import SymbolicDimManager
from logicmatch.shapes.prover import Prover

ROOT = Path(__file__).parents[2]
FLATTEN = ROOT / "tests/dumps/shapes/flatten.mlir"
OPEN = "tensor<?x4xf32>"
DISC = ROOT.parent / "shared/corpus/disc/reduce_after_lowering.mlir"


def ties_of(graph):
    return [(f"{tie.left} == {tie.right}", tie.line) for tie in graph.functions[0].scope.ties]


def test_bladedisc_spelling():
    graph = read(open_source(FLATTEN))
    main = next(function for function in graph.functions if function.name == "main")
    assert all(function.scope is main.scope for function in graph.functions)
    assert ties_of(graph) == [("C16 == 16", 9), ("C64 == 64", 10), ("4*S0*S1 == S2", 16)]
    assert (main.scope.known["S0"], main.scope.known["S1"]) == (Known(not_zero=True), Known())
    types = [str(value.type) for value in (main.body.arguments[0], main.body.outputs[0])]
    assert types == ["float32[S0, S1, 64]", "float32[S2, 16]"]
    assert SymbolicDimManager.load(graph).products_equal("S0*S1*C64", "S2*C16")


@pytest.mark.skipif(not DISC.exists(), reason="needs the shared corpus")
def test_a_real_bladedisc_dump():
    manager = SymbolicDimManager.load(read(open_source(DISC)))
    assert manager.products_equal("S3*S4", "S2*S5")
    assert not manager.equal("S2", "S4")


def test_paddle_spelling():
    two, first, second = Value("%0"), Value("%1"), Value("%2")
    x = Value("%x", Type("float32", (None, None)))
    ops = [
        Op("shape.SymbolicDim", [], [], {"sym_name": "S0", "value": -100_000, "known_non_size_zero": True}),
        Op("shape.SymbolicDim", [], [], {"sym_name": "S1", "value": -100_000}),
        Op("builtin.constant", [], [two], {"value": 2}),
        Op("shape.dim", [], [first], {"name": "S0"}),
        Op("shape.dim", [], [second], {"name": "S1"}),
        Op("shape.tie_product_equal", [two, first, second], [], {"lhs_len": 2, "rhs_len": 1}, line=1),
        Op("shape.tie_shape", [x], [], {"kSymbolicDimAttr": ("S0", "S1")}),
    ]
    graph = Graph([Function("main", Region([x], ops))])
    shape_dialect.apply(graph, Source("program.pir", b"kSymbolicDimAttr"))
    assert ties_of(graph) == [("2*S0 == S1", 1)]
    assert graph.functions[0].scope.known["S0"].not_zero
    assert str(x.type) == "float32[S0, S1]"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("array<i32: 3, 1>", "array<i32: 3, 2>", 16, "add up to its 4 operands"),
        ("name = @S1", "name = @S7", 16, "no SymbolicDim declares"),
        ("arith.constant 4 : index", '"test.size"() : () -> index', 16, "neither a dim op nor"),
        ('sym_name = "S1"', 'sym_name = "S0"', 7, "a second time"),
        ("value = 16", "value = -16", 9, "no size"),
        ("[@S2, @C16]", "[@S2]", 3, "of rank 2"),
        ("knownNonNegative = true", "knownNonNegative = true, knownNegativeOne = true", 8, "contradiction"),
    ],
)
def test_malformed_ops(old, new, line, cause):
    with pytest.raises(DumpError, match=cause) as caught:
        read(Source("bad.mlir", FLATTEN.read_text().replace(old, new).encode()))
    assert caught.value.line == line


def reshaping():
    batch, seq = dims.symbol("batch"), dims.symbol("seq")
    shapes = {"x": (batch, seq, 12, 64), "y": (None, 768), "z": (None, None), "w": (None, 768)}
    x, y, z, w = values = [Value(name, Type("float32", shape)) for name, shape in shapes.items()]
    ops = [Op("Reshape", [x], [y], line=2), Op("Reshape", [y], [z], line=3), Op("Relu", [y], [w])]
    scope = ShapeScope()
    functions = [Function("main", Region([x], ops), scope=scope), Function("other", Region(), scope=scope)]
    return Graph(functions, reshapes=frozenset({"Reshape"})), scope, values


def test_reshapes_tie_element_counts_when_inferring():
    graph, scope, (x, y, z, w) = reshaping()
    assume(graph, [], [], infer=False)
    assert not scope.ties
    assume(graph, [], [], infer=True)
    assert [(tie.origin, tie.line) for tie in scope.ties] == [("Reshape y", 2), ("Reshape z", 3)]
    assert w.type.shape == (None, 768)
    goals = [
        (dims.product(x.type.shape), dims.product(z.type.shape)),
        (y.type.shape[0], dims.parse("batch*seq")),
        (y.type.shape[0], z.type.shape[0]),
    ]
    assert Prover(scope).equal(goals) == [True, True, False]


def test_a_shared_scope_takes_an_assumption_once_and_strangers_are_called_out():
    graph, scope, _ = reshaping()
    assume(graph, ["bacth == 2*seq"], ["seq"], infer=False)
    assert ties_of(graph) == [("bacth == 2*seq", None)]
    assert scope.known == {"seq": Known(not_zero=True)}
    assert graph.warnings == ["--tie names `bacth`, a symbol that the dump lacks. Did you mean `batch`?"]


@pytest.mark.parametrize(
    ("tie", "column"),
    [("a = b", 3), ("a*b", 4), ("a == b / 2", 6), ("a == 1.5", 6), ("a == (b", 6), ("a < b", 5), ("", 1)],
)
def test_a_malformed_tie_points_at_the_place(tie, column):
    with pytest.raises(LogicmatchError) as caught:
        assume(reshaping()[0], [tie], [], infer=False)
    assert str(caught.value).startswith(f"--tie:1:{column}: ")


@pytest.mark.parametrize("text", ["", "a + b", "3", "a*", "a,b", "a != 0"])
def test_malformed_nonzero(text):
    with pytest.raises(LogicmatchError, match="expected a symbol"):
        assume(reshaping()[0], [], [text], infer=False)


def test_a_name_that_inference_gives_one_value_is_not_taken_for_another_s():
    body = "".join(f"  %r{n} = tensor.reshape %{n}(%s) : ({OPEN}, tensor<2xindex>) -> {OPEN}\n" for n in "ab")
    text = f"func.func @main(%a: {OPEN}, %b: {OPEN}, %s: tensor<2xindex>) {{\n{body}  return\n}}\n"
    graph = load(text, infer=True)
    assert {str(value.type) for value in graph.values} >= {"float32[?%a[0], 4]", "float32[?%b[0], 4]"}
    assert [sample.type for sample in graph.samples()[1]] == [value.type for value in graph.values]


def test_a_tied_value_is_no_sample_of_those_that_had_its_type():
    tensor = "tensor<?xf32>"
    graph = load(
        f"""func.func @main(%a: {tensor}, %b: {tensor}) -> {tensor} {{
  %0 = "disc_shape.tie_shape"(%a) {{kDiscSymbolicDimAttr = [@S0]}} : ({tensor}) -> {tensor}
  return %b : {tensor}
}}
"disc_shape.SymbolicDim"() {{sym_name = "S0", value = -1 : i64}} : () -> ()
""".encode()
    )
    tied, other = graph.functions[0].body.arguments
    assert tied.type != other.type
    assert [sample.type for sample in graph.samples()[1]] == [value.type for value in graph.values]
