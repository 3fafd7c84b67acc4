"""A comparison with what the dump leaves out is unknown, and the places that hang on one are told."""

import pytest
from support import named, onnx_graph

from logicmatch import load, parse_pattern, rewrite
from logicmatch.base import limits
from logicmatch.engines.asp import engine as asp_engine
from logicmatch.facts.of_graph import facts_text
from logicmatch.querying import hints
from logicmatch.querying import undecided as module
from logicmatch.querying.matching import find_with
from logicmatch.querying.query import Options
from logicmatch.querying.undecided import undecided
from logicmatch.querying.unknowns import Unknowns

ELIDED = """
func.func @main(%x: tensor<4xf32>, %n: tensor<?xf32>) {
  %lost = stablehlo.constant dense_resource<__elided__> : tensor<4xf32>
  %gone = stablehlo.constant dense_resource<__elided__> : tensor<f32>
  %ones = stablehlo.constant dense<1.0> : tensor<4xf32>
  %a = stablehlo.add %x, %lost : tensor<4xf32>
  %b = stablehlo.add %x, %ones : tensor<4xf32>
  %c = stablehlo.add %x, %x : tensor<4xf32>
  %d = "test.scale"(%x, %gone) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %e = stablehlo.negate %n : tensor<?xf32>
  return
}
"""


@pytest.fixture(scope="module")
def untyped():
    """`x` and `i` have types, and `a` has none."""
    return onnx_graph(
        "float[2,2] x, int64[2] i", "q", "a = Neg(x)", "p = Relu(x)", "q = Relu(a)", "r = Relu(i)"
    )


@pytest.fixture(scope="module")
def elided(tmp_path_factory):
    path = tmp_path_factory.mktemp("elided") / "elided.mlir"
    path.write_text(ELIDED)
    return load(path)


def fates(text, graph, engine="clingo"):
    """The names of `y` in the matches, and in the places that might match."""
    options = Options(engine=engine, unknowns=Unknowns())
    matches = list(find_with(text, graph, options))
    doubt, alone = undecided(text, graph, matches, options), undecided(text, graph)
    assert named(doubt.gained) == named(alone.gained)
    return tuple("".join(m["y"].name.lstrip("%") for m in part) for part in (matches, doubt.gained))


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('dtype(v) == "float32"', ("p", "q")),
        ('dtype(v) != "float32"', ("r", "q")),
        ('not dtype(v) == "float32"', ("r", "q")),
        ('dtype(v) == "float"', ("", "")),
        ("not not rank(v) == 2", ("p", "q")),
        ("dim(v, 0) * 2 == numel(v)", ("p", "q")),
        ("rank(v) == 2 or not is_arg(v)", ("pq", "")),
        ("rank(v) == 2 and is_arg(v)", ("p", "")),
        ("not (rank(v) == 2 and is_arg(v))", ("qr", "")),
        ("not (rank(v) == 2 or is_arg(v))", ("", "q")),
        ("rank(v) == 1 or not rank(v) == 2", ("r", "q")),
        ("rank(v) == 2 and not dim(v, 0) == 3", ("p", "q")),
        ("dim(v, 0) / 2 == 1", ("pr", "q")),
        ("value(v) == dim(v, 0)", ("", "")),
        ("is_arg(v)", ("pr", "")),
    ],
)
def test_a_type_that_is_not_stated(untyped, condition, expected, engine):
    assert fates(f"y = Relu(v); assert {condition}", untyped, engine) == expected


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y = stablehlo.add(_, splat(1))", ("b", "a")),
        ("y = stablehlo.add(_, [1, 1, 1, 1])", ("b", "a")),
        ("y = stablehlo.add(_, [1, 1])", ("", "")),
        ("y = stablehlo.add(_, 1)", ("", "")),
        ("y = test.scale(_, 0.1)", ("", "d")),
        ("y = test.scale(_, approx(2))", ("", "d")),
        ("y = test.scale(_, 1 | stablehlo.constant())", ("d", "d")),
        ("y = stablehlo.add(_, c); assert not all(value(c) == 1)", ("c", "a")),
        ("y = test.scale(v, _); assert exists(stablehlo.add(v, splat(2)))", ("", "d")),
        ("y = test.scale(v, _); assert exists(stablehlo.add(v, splat(1)))", ("d", "")),
        ("y = test.scale(v, _); assert not exists(stablehlo.add(v, splat(2)))", ("", "d")),
        ("y = stablehlo.negate(v); assert dim(v, 0) == 4", ("", "")),
    ],
)
def test_a_constant_without_its_data(elided, text, expected, engine):
    assert fates(text, elided, engine) == expected


def test_a_literal_operand_leaves_nothing_undecided(tmp_path):
    path = tmp_path / "graph.py"
    path.write_text(
        'def forward(self, x: "f32[4]"):\n'
        '    a: "f32[4]" = torch.ops.aten.mul.Tensor(x, 2)\n'
        '    b: "f32[4]" = torch.ops.aten.gelu.default(a, "tanh")\n'
        "    return (b,)\n"
    )
    for text in ('y = _(_, k); assert dtype(k) == "float64" or rank(k) == 1', "y = _(_, 0.5 | [1])"):
        assert fates(text, load(path)) == ("", "")


def test_the_warning_names_the_place_and_the_way_to_decide(untyped, elided):
    assert undecided("Relu(v); assert rank(v) == 2", untyped).warning() == (
        "1 place is undecided, and might match. At Relu `q` on line 5, the dump does not state the shape of `a`. "
        "Add --infer, which works types out."
    )
    assert "the elements of `%lost`" in undecided("stablehlo.add(_, splat(1))", elided).warning()


def test_nothing_is_searched_twice_where_all_that_is_asked_is_stated(untyped, elided, monkeypatch):
    monkeypatch.setattr(module, "find_with", None)
    for text, graph in (("Neg(v); assert rank(v) == 2", untyped), ("stablehlo.add(_, 0.5)", elided)):
        options = Options(unknowns=Unknowns())
        assert not undecided(text, graph, list(find_with(text, graph, options)), options)


@pytest.mark.parametrize(
    ("text", "fatal"),
    [
        ('Relu(v); assert dtype(v) == "float"', True),
        ('Relu(v); assert "f32" == dtype(v) and is_arg(v)', True),
        ('Relu(v); assert dtype(v) in ("FLOAT", "torch.float32")', True),
        ('Relu(v); assert not dtype(v) != "fp32"', True),
        ('Relu(Cast(v, to="float"))', True),
        ('Cast(v, to=t); assert t == "flaot32"', True),
        ('Relu(v); assert exists(Cast(v, to="float"))', True),
        ('Relu(v); assert dtype(v) in ("float", "int64")', False),
        ('Relu(v); assert dtype(v) != "float"', False),
        ('Relu(optional(Cast(v, to="float")))', False),
        ('Relu(Neg(_) | Exp(v)); assert dtype(v) == "float"', False),
        ('Relu(v); assert not exists(Cast(v, to="float"))', False),
    ],
)
def test_a_dtype_that_does_not_exist(untyped, text, fatal):
    unknown = hints.unknown_dtypes(parse_pattern(text), untyped)[0]
    assert unknown.fatal == fatal
    assert unknown.message.endswith('Did you mean "float32"? The dump has float32, int64.')


def test_a_dtype_that_the_dump_merely_lacks(untyped):
    text = 'Relu(v); assert dtype(v) in ("bfloat16", "string", "float8_e4m3fn")'
    assert not hints.unknown_dtypes(parse_pattern(text), untyped)


def test_too_many_places_to_list_are_still_told(monkeypatch):
    monkeypatch.setattr(limits, "MATCHES_SEARCHED", 10)
    monkeypatch.setattr(asp_engine, "MATCHES_AT_ONCE", 10)
    graph = onnx_graph("x", "r0", "a = Neg(x)", *(f"r{index} = Relu(a)" for index in range(30)))
    doubt = undecided("Relu(v); Relu(v); assert rank(v) == 2", graph)
    assert doubt.warning().startswith("more than 100 places are undecided")


REFERRING = """<ir_version: 10, opset_import: ["" : 18, "local" : 1]>
main (float[2,3] x) => (float16[2,3] y) { y = local.F<a = 0, t = 10>(x) }
<domain: "local", opset_import: ["" : 18]>
F <a, t> (x) => (c) {
  p = Softmax<axis: int = @a>(x)
  q = Softmax<axis = 1>(x)
  r = LogSoftmax<axis: int = @a>(x)
  c = Cast<to: int = @t>(p)
}
"""


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y = Softmax(x, axis=k)", ("pq", "")),
        ("y = Softmax(x, axis=1)", ("q", "p")),
        ('y = Softmax(x, axis="@a")', ("p", "")),
        ("y = Softmax(x, axis=k); assert k != 0", ("q", "p")),
        ("y = Softmax(x, axis=k); assert k not in (0, 1)", ("", "p")),
        ("y = Softmax(x, axis=k); assert not k == 0", ("q", "p")),
        ("y = Softmax(x, axis=k); assert k + 1 > k", ("q", "p")),
        ("y = Softmax(x, axis=k); assert k != approx(3)", ("q", "p")),
        ("y = Softmax(x, axis=k); LogSoftmax(x, axis=k)", ("p", "q")),
        ("y = Softmax(x, axis=k); assert exists(LogSoftmax(x, axis=k))", ("p", "q")),
        ("y = LogSoftmax(x); assert not exists(Softmax(x, axis=0))", ("", "r")),
        ("y = Cast(optional(Softmax(_, axis=k))); assert k != 0", ("c", "c")),
        ('y = Cast(x, to="float16")', ("", "c")),
        ('y = Cast(x, to=t); assert t != "float16"', ("", "c")),
    ],
)
def test_an_attribute_that_each_call_sets(text, expected, saved, engine):
    graph = load(facts_text(load(REFERRING)) if saved else REFERRING)
    assert fates(text, graph, engine) == expected


def test_inlining_decides_such_an_attribute():
    text = 'y = Cast(x, to="float16")'
    assert "the `to` of `c`. Add --inline" in undecided(text, load(REFERRING)).warning()
    assert fates(text, load(REFERRING, inline=True)) == ("c", "")


def test_a_text_that_only_looks_like_a_reference_is_stated():
    graph = onnx_graph("x", "y", 'y = Pad<mode = "@a">(x, x)')
    assert fates('y = Pad(..., mode=m); assert m != "edge"', graph) == ("y", "")


def test_a_placeholder_in_a_tensorflow_function():
    graph = load("""library { function {
  signature { name: "f" input_arg { name: "x" type_attr: "T" } attr { name: "T" type: "type" } }
  node_def { name: "y" op: "Neg" input: "x" attr { key: "T" value { placeholder: "T" } } }
} }
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_HALF } } }
""")
    for text in ('y = Neg(x, T=t); assert t != "float16"', 'y = Neg(x); assert dtype(y) != "float16"'):
        assert fates(text, graph) == ("", "y")


@pytest.mark.parametrize("check", [None, bool])
@pytest.mark.parametrize(
    ("condition", "applied", "warning"),
    [
        ('not dtype(x) == "int32"', 1, "1 place is undecided, and might match"),
        ('dtype(x) != "int32"', 1, "1 place is undecided, and might match"),
        ("not is_const(x)", 3, None),
    ],
)
def test_a_rewrite_warns_of_undecided_places(condition, applied, warning, check):
    graph = onnx_graph("x, int32[4,4] i", "q", "a = my.Neg(x)", "p = Relu(x)", "q = Relu(a)", "r = Relu(i)")
    outcome = rewrite(
        f"y = Relu(x); assert {condition}; replace(y, Abs(x))", graph, check=check, as_facts=True
    )
    assert len(outcome.applied) == applied
    assert [text.partition(".")[0] for text in outcome.warnings] == ([warning] if warning else [])


def test_a_rewrite_carries_such_an_attribute_but_does_not_compute_with_it():
    rule = "y = LogSoftmax(x, axis=k); replace(y, Hardmax(x, axis={}))"
    graph = load(REFERRING.replace("(p)", "(r)"))
    assert rewrite(rule.format("k"), graph).graph.ops_by_kind["Hardmax"][0].attributes["axis"] == "@a"
    assert "each call" in rewrite(rule.format("k * 1"), graph).skipped[0].reason
